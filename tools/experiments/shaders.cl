/* Graphics-style code on four-component vectors. */
#define SHADER(name)                                                                               \
  kernel void name(const global float4 *in, global float4 *out, constant float4 *uniforms)

static float4 transform(constant float4 *matrix, float4 v) {
  return matrix[0] * v.x + matrix[1] * v.y + matrix[2] * v.z + matrix[3] * v.w;
}

static float3 unit(float3 v) {
  return v * __builtin_amdgcn_rsqf(dot(v, v));
}

static float raised(float base, float power) {
  return __builtin_amdgcn_exp2f(power * __builtin_amdgcn_logf(base));
}

/* A vertex, blended between two bones and projected. */
SHADER(skinning) {
  uint id = get_global_id(0);
  float4 position = in[2 * id], weights = in[2 * id + 1];
  float4 blended =
      weights.x * transform(uniforms, position) + weights.y * transform(uniforms + 4, position);
  out[id] = transform(uniforms + 8, blended);
}

/* A pixel under two lights, by Blinn and Phong's model. */
SHADER(lighting) {
  uint id = get_global_id(0);
  float3 position = in[3 * id].xyz, normal = unit(in[3 * id + 1].xyz);
  float3 to_eye = unit(uniforms[0].xyz - position);
  float4 surface = in[3 * id + 2], colour = surface * uniforms[1];
  for (int light = 1; light <= 2; light++) {
    float3 to_light = unit(uniforms[2 * light].xyz - position);
    float diffuse = fmax(dot(normal, to_light), 0);
    float specular = raised(fmax(dot(normal, unit(to_light + to_eye)), 0), uniforms[0].w);
    colour += uniforms[2 * light + 1] * (surface * diffuse + specular);
  }
  out[id] = colour;
}

/* Two layers, mixed by alpha and then graded. */
SHADER(blending) {
  uint id = get_global_id(0);
  float4 top = in[2 * id], bottom = in[2 * id + 1];
  float4 mixed = mix(bottom, top * uniforms[4], top.w);
  out[id] = clamp(transform(uniforms, mixed) + uniforms[5], 0, 1);
}
