// Short loops unroll, their array stays in registers, and neighbouring accesses become one.
// REQUIRES: glslang
// RUN: glslangValidator -V %s -o %t.spv && gputd compile -mcpu=gfx1100 --in-bounds %t.spv | FileCheck %s \
// RUN:   --implicit-check-not=s_cbranch --implicit-check-not=scratch_load --implicit-check-not=buffer_
// CHECK: buffer_load_b128
// CHECK: buffer_store_b128
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
  float row[4];
  for (uint i = 0; i < 4; i++)
    row[i] = data[4 * gl_LocalInvocationID.x + i];
  for (uint i = 0; i < 4; i++)
    data[4 * gl_LocalInvocationID.x + i] = row[3 - i];
}
