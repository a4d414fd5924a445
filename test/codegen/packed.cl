// Packed instructions give what the single ones give.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc --verify %t.bc | FileCheck %s
// RUN: gputd-llc -filetype=hsaco %t.bc -o %t.hsaco
// RUN: gputd run %t.hsaco --kernel singles --global 1 --local 1 --arg f32[]:1,2,3,5 --arg f32:10 \
// RUN:   --print 0:f32 | FileCheck %s --check-prefix=RESULT
// RUN: gputd run %t.hsaco --kernel halves --global 1 --local 1 --arg f16[]:1,2,3,5 --arg f16:10 \
// RUN:   --print 0:f16 | FileCheck %s --check-prefix=RESULT
//
// gfx950 misreads an upper single in the lower side of a later source.
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx950 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc --verify -filetype=hsaco %t.bc -o %t.hsaco
// RUN: gputd run %t.hsaco --kernel upper --global 1 --local 1 --arg f32[]:1,2,3,5,7,11 \
// RUN:   --print 0:f32 | FileCheck %s --check-prefix=UPPER
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef float float2 __attribute__((ext_vector_type(2)));
typedef half half2 __attribute__((ext_vector_type(2)));

// RESULT: 26 102 3 5
#define BODY(type)                                                                                 \
  p += 2 * __builtin_amdgcn_workitem_id_x();                                                       \
  p[0] = (p[1] - p[0]) * (type){1, 3} * a + p[0] * (type){6, 6}

// CHECK-LABEL: singles:
// CHECK-DAG:   v_pk_add_f32 {{.*}} neg_hi
// CHECK-DAG:   v_pk_fma_f32 {{.*}} op_sel_hi
kernel void singles(global float2 *p, float a) { BODY(float2); }

// CHECK-LABEL: halves:
// CHECK-DAG:   v_pk_add_f16 {{.*}} neg_hi
// CHECK-DAG:   v_pk_fma_f16
kernel void halves(global half2 *p, half a) { BODY(half2); }

// UPPER: 2 4 11 20 82 126
kernel void upper(global float2 *p) {
  p += 3 * __builtin_amdgcn_workitem_id_x();
  float2 a = p[0], b = p[1], c = p[2];
  p[0] = a * a.yy;
  p[1] = b * a.yy + b.yy * (float2){1, 2};
  p[2] = c * c.yy + b.yy;
}
