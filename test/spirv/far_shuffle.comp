// A shuffle reaches the other half of a wave of 64, whether or not the chip's crossbar does.
// REQUIRES: glslang
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// DEFINE: %{compile} = gputd compile -mattr=+wavefrontsize64 -filetype=obj %t.spv -o %t.o
// DEFINE: %{run} = gputd run %t.o --groups 1 --bind '0.0=u32[]:40,0,0' --print 0.0 | grep -x '40 40 16'
// RUN: %{compile} -mcpu=gfx900 && %{run}
// RUN: %{compile} -mcpu=gfx1030 && %{run}
// RUN: %{compile} -mcpu=gfx1100 && %{run}
// RUN: %{compile} -mcpu=gfx1201 && %{run}
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint distance, seen[2]; };

void main() {
  uint lane = gl_LocalInvocationID.x, other = subgroupShuffle(lane, (lane + distance) % 64);
  if (lane % 40 == 0)
    seen[lane / 40] = other;
}
