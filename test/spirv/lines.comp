// The simulator names the line of GLSL at which a shader goes wrong.
// REQUIRES: glslang
// RUN: glslangValidator -V -g %s -o %t.spv && gputd compile -mcpu=gfx1100 -filetype=obj %t.spv -o %t.o
// RUN: %status 1 gputd run %t.o --groups 2 --bind 0.0=zeros:4 2>&1 | FileCheck %s
#version 450
layout(binding = 0) buffer Data { uint last; };

void main() {
  // CHECK: lines.comp:[[#@LINE+1]]
  last = gl_WorkGroupID.x + 1;
}
