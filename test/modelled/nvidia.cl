// RUN: %bitcode %s -o %t.bc
// RUN: gputd-llc --verify -mcpu=sm_13 %t.bc | FileCheck %s --check-prefix=TESLA
// RUN: gputd-llc --verify -mcpu=sm_86 %t.bc | FileCheck %s --check-prefix=AMPERE

// The special-function unit takes a product or its own work, beside another instruction.
// TESLA-LABEL: .kernel pairs
// TESLA:      { {{FMAD|IADD}}
// TESLA-NEXT: FMUL {{.*}} }
// TESLA:      { {{FMAD|IADD}}
// TESLA-NEXT: MUFU.RCP {{.*}} }
// AMPERE-LABEL: .kernel pairs
// AMPERE-NOT: {
// AMPERE: EXIT
kernel void pairs(global float4 *v) {
  float4 a = v[0];
#pragma nounroll
  for (int i = 0; i < 99; i++)
    a.xy = (float2)(a.x * a.x + a.w, a.y * a.w);
#pragma nounroll
  for (int i = 0; i < 99; i++)
    a.xz = (float2)(a.x * a.x + a.w, __builtin_amdgcn_rcpf(a.z));
  v[0] = a;
}

// Tesla multiplies 24 bits, and its shifts do not wrap.
// TESLA-LABEL: .kernel integers
// TESLA-DAG: IMAD.U24
// TESLA-DAG: LOP.AND {{.*}}, 0x1f
// AMPERE-LABEL: .kernel integers
// AMPERE: IMUL
// AMPERE: SHL.W
kernel void integers(global int *v) {
  v[0] = v[0] * v[1] << v[2];
}

// The special-function unit takes radians as they come.
// AMPERE-LABEL: .kernel sine
// AMPERE-NOT: FMUL
// AMPERE: MUFU.SIN
kernel void sine(global float *v) {
  v[0] = __builtin_elementwise_sin(v[0]);
}
