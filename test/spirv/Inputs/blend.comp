#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { float weight; uint step; };
layout(binding = 0) readonly buffer In { float x[]; };
layout(binding = 1) buffer Out { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
#ifdef IDLE
  if (step > 1000)
#endif
    y[i] += weight * x[i * step];
}
