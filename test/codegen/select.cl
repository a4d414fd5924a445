// One instruction for what the source spells as several.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc --verify %t.bc | FileCheck %s
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define ID __builtin_amdgcn_workitem_id_x()

// CHECK-LABEL: saturated_sum:
// CHECK:       v_add_f32_e64 {{.*}} clamp
kernel void saturated_sum(global float *p, float a) {
  p[ID] = __builtin_fminf(__builtin_fmaxf(p[ID] + a, 0), 1);
}

// CHECK-LABEL: signed_index:
// CHECK:       v_mad_i64_i32 {{.*}}, 4, s[
kernel void signed_index(global float *p, int first) { p[first - (int)ID] = 0; }

// CHECK-LABEL: short_product:
// CHECK-NOT:   v_bfe_i32
// CHECK:       v_mul_i32_i24
kernel void short_product(global int *p, int a) { p[ID] = (p[ID] << 8 >> 8) * (a << 8 >> 8); }

// CHECK-LABEL: half_product:
// CHECK-NOT:   v_cvt
// CHECK:       v_mul_f16
// CHECK-NOT:   v_cvt
kernel void half_product(global half *p) { p[ID] *= 3.0h; }

// CHECK-LABEL: four_bytes:
// CHECK:       global_load_b32
// CHECK:       v_cvt_f32_ubyte2
kernel void four_bytes(global float *out, global uchar *in) {
  global uchar *mine = in + 4 * ID;
  out[ID] = (float)mine[0] * mine[1] + (float)mine[2] * mine[3];
}

// CHECK-LABEL: one_flag:
// CHECK:       s_bitcmp{{[01]}}_b32 s{{[0-9]+}}, 3
kernel void one_flag(global int *p, int flags) {
  if (flags & 8)
    p[ID] = 1;
}

// CHECK-LABEL: third:
// CHECK-NOT:   v_rcp
// CHECK:       v_mul_f32_e32 v{{[0-9]+}}, 0x3eaaaaab
kernel void third(global float *p) { p[ID] /= 3; }

// The second index is the first plus 1, although no value of the source says so.
// CHECK-LABEL: neighbours:
// CHECK:       global_load_b64
kernel void neighbours(global float *p, int row) {
  int x = 2 * ID;
  p[0] = p[x + row] * p[(x + 1) + row];
}
