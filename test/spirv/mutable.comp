// One binding may be a buffer or an image, whichever the launch gives it.
// REQUIRES: glslang
// RUN: glslangValidator -V %s -o %t.spv && gputd compile -mcpu=gfx1100 -filetype=obj %t.spv -o %t.o
// DEFINE: %{run} = gputd run %t.o --groups 1 --bind 0.1=zeros:4 --print 0.1:f32
// RUN: %{run} --push u32:0 --bind '0.0=f32[]:3' | grep -x 3
// RUN: %{run} --push u32:1 --bind '0.0=image2d:1x1:r:float:f32[]:5' | grep -x 5
//
// In a driver's set, its place fits the larger descriptor.
// RUN: gputd compile -mcpu=gfx1100 --place 0=address:0 --place push=sgprs:2 --reflect %t.json %t.spv
// RUN: FileCheck %s < %t.json
// CHECK-COUNT-2: "offset": 0,
// CHECK: "offset": 32,
#version 450
layout(binding = 0) buffer Buffer { float number; };
layout(binding = 0, r32f) uniform image2D picture;
layout(binding = 1) buffer Out { float result; };
layout(push_constant) uniform Push { bool is_image; };

void main() {
  if (is_image)
    result = imageLoad(picture, ivec2(0)).r;
  else
    result = number;
}
