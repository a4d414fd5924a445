// The masked copies of the counter are made again after the `if`, which frees registers for more
// waves. The next counter is as cheap, but the loop's phi needs it where it is.
// REQUIRES: llvm
// RUN: clang -O2 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -emit-llvm -c %s -o %t.bc
// RUN: gputd-llc --verify --stats=- -filetype=obj %t.bc -o %t.o | FileCheck %s
// RUN: gputd run %t.o --global 4 --local 4 --arg zeros:16 --arg u32:9 --print 0:u32 \
// RUN:   | FileCheck %s --check-prefix=RESULT
// CHECK: "regs": {{([1-5]?[0-9]|60)}},
// RESULT: 9 9 9 9

#define STORE_3(k) *p = i ^ k##1, *p = i ^ k##2, *p = i ^ k##3
#define STORE_15(k) STORE_3(k##1), STORE_3(k##2), STORE_3(k##3), STORE_3(k##4), STORE_3(k##5)
#define STORE_60 STORE_15(1), STORE_15(2), STORE_15(3), STORE_15(4)

kernel void k(volatile global uint *out, uint n) {
  uint i = __builtin_amdgcn_workitem_id_x();
  volatile global uint *p = out + i;
  do {
    if (n > 3)
      *p = 0;
    uint next = i + 1;
    *p = next;
    STORE_60;
    if (n > 2)
      *p = i;
    STORE_60;
    *p = i;
    *p = i = next;
  } while (i < n);
}
