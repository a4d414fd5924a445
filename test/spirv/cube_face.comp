// A direction mostly along -Y meets face 3, where Vulkan has s = x / |y| and t = -z / |y|.
// REQUIRES: glslang
// RUN: glslangValidator -V %s -o %t.spv && gputd compile -mcpu=gfx900 -filetype=obj %t.spv -o %t.o
// RUN: gputd run %t.o --groups 1 --bind '0.0=f32[]:1,-4,2' --print 0.0 | grep -x '0.625 0.25 3'
#version 450
#extension GL_AMD_gcn_shader : require
layout(binding = 0) buffer Data { vec3 v; };

void main() {
  v = vec3(cubeFaceCoordAMD(v), cubeFaceIndexAMD(v));
}
