#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Push { float factor; };

void main() {
  data[gl_GlobalInvocationID.x] *= factor;
}
