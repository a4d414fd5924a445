// Scalar loads start early only while the hardware keeps its waves. LLVM's rules allow 16 SGPRs more.
// REQUIRES: llvm
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -c -emit-llvm %s -o %t.bc
// RUN: gputd-llc --verify -filetype=obj %t.bc -o %t.o
// RUN: gputd inspect %t.o | FileCheck %s

// CHECK: 10/10 {{.*}} sum
kernel void sum(global float *out, constant float *weights) {
  float total = *out;
#pragma unroll
  for (int i = 0; i < 100; i++)
    total = total * total + weights[8 * i];
  out[__builtin_amdgcn_workitem_id_x()] = total;
}
