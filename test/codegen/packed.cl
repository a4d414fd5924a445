// Packed instructions give what the single ones give.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc --verify %t.bc | FileCheck %s
// RUN: gputd-llc -filetype=hsaco %t.bc -o %t.hsaco
// RUN: gputd run %t.hsaco --kernel singles --global 1 --local 1 --arg f32[]:1,2,3,5 --arg f32:10 \
// RUN:   --print 0:f32 | FileCheck %s --check-prefix=RESULT
// RUN: gputd run %t.hsaco --kernel halves --global 1 --local 1 --arg f16[]:1,2,3,5 --arg f16:10 \
// RUN:   --print 0:f16 | FileCheck %s --check-prefix=RESULT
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
