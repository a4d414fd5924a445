// Two independent chains are interleaved, though each is over a thousand instructions long.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc --verify %t.bc | FileCheck %s

__attribute__((always_inline)) static unsigned chain(unsigned x, unsigned first_key) {
#pragma unroll
  for (unsigned key = first_key; key < first_key + 600; key++)
    x = (x ^ key) + (x >> 3);
  return x;
}

// CHECK-DAG: 0x1001,
// CHECK-DAG: 0x2001,
// CHECK:     0x1200,
kernel void k(global unsigned *p) {
  p += 2 * __builtin_amdgcn_workitem_id_x();
  p[0] = chain(p[0], 0x1000) * chain(p[1], 0x2000);
}
