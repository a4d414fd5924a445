// Both loads start before the first wait, which is only for the first. To pin every instruction
// instead, run gputd-update-checks on this file.
//
// REQUIRES: gputd-llc, gputd-gfx1100, gputd-wave32
// RUN: %to-bitcode %s -o - | %gputd-llc - | FileCheck %s
// CHECK-LABEL: add_squares:
// CHECK:      global_load_b32
// CHECK-NEXT: global_load_b32
// CHECK-NEXT: s_waitcnt vmcnt(1)

kernel void add_squares(global const float *a, global const float *b, global float *sum) {
  uint i = __builtin_amdgcn_workitem_id_x();
  float first = a[i] * a[i];
  sum[i] = first + b[i] * b[i];
}
