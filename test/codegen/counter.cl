// A pointer that a loop advances stays in its registers.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc --verify %t.bc -o - | FileCheck %s

// CHECK:     global_store_b32 v{{\[}}[[LOW:[0-9]+]]:[[HIGH:[0-9]+]]]
// CHECK:     v_add_co_u32 v[[LOW]],
// CHECK:     v_add_co_ci_u32{{.*}} v[[HIGH]],
// CHECK-NOT: mov_b32
// CHECK:     s_cbranch
kernel void k(global float *p, long stride, int n) {
  p += __builtin_amdgcn_workitem_id_x();
#pragma nounroll
  for (int i = 0; i < n; i++, p += stride)
    *p *= *p;
}
