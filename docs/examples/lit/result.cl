// The kernel computes the right values, on any target that gputd compiles for.
//
// REQUIRES: gputd-llc, gputd-native || gputd-modelled
// RUN: %to-bitcode %s -o %t.bc
// RUN: %gputd-llc %t.bc %if gputd-native %{-filetype=hsaco%} -o %t
// RUN: %gputd run %t --global 4 --local 4 --arg f32[]:1,2,3,4 --arg f32[]:10,20,30,40 --arg f32:2 \
// RUN:   --print 1:f32 | FileCheck %s
// CHECK: 12 24 36 48

kernel void saxpy(global const float *x, global float *y, float a) {
  uint i = __builtin_amdgcn_workitem_id_x();
  y[i] += a * x[i];
}
