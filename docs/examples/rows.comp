#version 450
// Sums each row of a picture, with one workgroup for a row.
layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Sums { float sums[]; };
layout(push_constant) uniform Push { float gain; };
shared float texels[4];

void main() {
  uint x = gl_LocalInvocationID.x, y = gl_WorkGroupID.x;
  vec2 centre = (vec2(x, y) + 0.5) / textureSize(picture, 0);
  texels[x] = textureLod(picture, centre, 0).r;
  barrier();
  if (x == 0)
    sums[y] = gain * (texels[0] + texels[1] + texels[2] + texels[3]);
}
