// One kernel with divergence, a table and 64-bit division gives the same on every modelled chip.
// RUN: %bitcode %s -o %t.bc
// RUN: gputd targets | awk '$3 == "modelled" {print $1}' > %t.chips
// RUN: FileCheck %s --check-prefix=CHIPS < %t.chips
// RUN: for chip in $(cat %t.chips); do \
// RUN:   gputd-llc --verify -mcpu=$chip %t.bc | gputd run - --global 4 --local 4 --arg zeros:16 \
// RUN:     --arg u64:1000000000000 --print 0:u32 | FileCheck %s || exit; \
// RUN: done
// CHIPS-DAG: r600
// CHIPS-DAG: xe-hpg
// CHIPS-DAG: sm_10

constant uint divisors[] = {1000, 999, 65537, 4000000000};

// The sums of the digits of 1000000000, 1001001001, 15258556 and 250.
// CHECK: 1{{[[:space:]]}}4{{[[:space:]]}}37{{[[:space:]]}}7
kernel void digits(global uint *out, ulong dividend) {
  uint id = __builtin_amdgcn_workitem_id_x(), sum = 0;
  for (uint rest = dividend / divisors[id]; rest; rest /= 10)
    sum += rest % 10;
  out[id] = sum;
}
