#version 450
layout(local_size_x = 2) in;
layout(set = 0, binding = 0) buffer Out { uint results[]; };
layout(set = 1, binding = 3) buffer In { uint inputs[]; };
layout(push_constant) uniform Push { uint terms[2]; };

void main() {
  uint id = gl_GlobalInvocationID.x;
  results[id] = inputs[id] + terms[id % 2] + 1000 * gl_NumWorkGroups.x;
}
