// Both loads start before the first wait. gputd-update-checks writes the lines at the end.
//
// REQUIRES: gputd-llc, gputd-gfx1100, gputd-wave32
// RUN: %to-bitcode %s -o - | %gputd-llc - | FileCheck %s

kernel void add_squares(global const float *a, global const float *b, global float *sum) {
  uint i = __builtin_amdgcn_workitem_id_x();
  float first = a[i] * a[i];
  sum[i] = first + b[i] * b[i];
}

// CHECK-LABEL: add_squares:
// CHECK-NEXT: s_load_b256 s[0:7], s[0:1], 0x0
// CHECK-NEXT: v_lshlrev_b32_e32 v0, 2, v0
// CHECK-NEXT: s_waitcnt lgkmcnt(0)
// CHECK-NEXT: s_clause 0x1
// CHECK-NEXT: global_load_b32 v1, v0, s[0:1]
// CHECK-NEXT: global_load_b32 v2, v0, s[2:3]
// CHECK-NEXT: s_waitcnt vmcnt(1)
// CHECK-NEXT: v_mul_f32_e32 v1, v1, v1
// CHECK-NEXT: s_waitcnt vmcnt(0)
// CHECK-NEXT: s_delay_alu instid0(VALU_DEP_1)
// CHECK-NEXT: v_fmac_f32_e32 v1, v2, v2
// CHECK-NEXT: global_store_b32 v0, v1, s[4:5]
// CHECK-NEXT: s_endpgm
