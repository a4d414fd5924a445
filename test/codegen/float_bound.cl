// A loop whose bound comes from a uniform float counts in scalar registers.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc --verify %t.bc | FileCheck %s

// CHECK:     v_cvt_i32_f32
// CHECK:     v_readfirstlane_b32
// CHECK-NOT: v_cmp
kernel void k(global float *p, float radius) {
  p += __builtin_amdgcn_workitem_id_x();
#pragma nounroll
  for (int i = 0; i < (int)radius; i++)
    p[64 * i] *= radius;
}
