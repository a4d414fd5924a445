// The widest SIMD whose values fit the 128 registers.
// RUN: %bitcode %s -o %t.bc
// RUN: gputd-llc --verify -mcpu=gen9 %t.bc | FileCheck %s
// RUN: gputd-llc --verify -mcpu=gen9 --set wave-size=8 %t.bc | FileCheck %s --check-prefix=GIVEN
// RUN: gputd-llc --verify -mcpu=gen7.5 %t.bc | FileCheck %s --check-prefix=HASWELL
// GIVEN-NOT: wave_size={{16|32}}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define HOLD(name, count)                                                                          \
  kernel void name(volatile global int *v) {                                                       \
    int held[count];                                                                               \
    _Pragma("unroll") for (int i = 0; i < count; i++) held[i] = *v;                                \
    _Pragma("unroll") for (int i = 0; i < count; i++) *v = held[i];                                \
  }

// CHECK: .kernel few wave_size=32
// CHECK: .kernel more wave_size=16
// CHECK: .kernel many wave_size=8
// CHECK-NOT: scratch
// CHECK: .kernel too_many wave_size=8 {{.*}} private_bytes=
// CHECK: scratch_write
HOLD(few, 20)
HOLD(more, 50)
HOLD(many, 100)
HOLD(too_many, 140)

// CHECK-LABEL: .kernel halves
// CHECK: mul (32|M0) r{{[0-9]+}}<2>:hf
// HASWELL-LABEL: .kernel halves
// HASWELL: mul (32|M0) r{{[0-9]+}}:f
kernel void halves(global half *v) {
  v[0] *= v[1];
}

// CHECK-LABEL: .kernel product
// CHECK: mul (32|M0) r{{[0-9]+}}:d r{{[0-9]+}}:d r{{[0-9]+}}:d
// HASWELL-LABEL: .kernel product
// HASWELL-COUNT-2: mul {{.*}}:uw
kernel void product(global int *v) {
  v[0] *= v[1];
}
