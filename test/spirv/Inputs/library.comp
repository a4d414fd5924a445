// GLSL's library on the floats of type T. The inputs are from 1/8 to 2 in size, of either sign.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;

#define JOIN(a, b, c) a##b##c
#define NAMED(a, b, c) JOIN(a, b, c)
#define T NAMED(float, BITS, _t)
#define V2 NAMED(f, BITS, vec2)
#define V3 NAMED(f, BITS, vec3)
#define V4 NAMED(f, BITS, vec4)
#define M2 NAMED(f, BITS, mat2)
#define M3 NAMED(f, BITS, mat3)
#define M4 NAMED(f, BITS, mat4)

layout(binding = 0) readonly buffer In { V4 inputs[]; };
layout(binding = 1) writeonly buffer Out { V4 floats[]; };
layout(binding = 2) writeonly buffer Bits { uvec4 words[]; };

uint next;
void put(V4 value) { floats[next++ * 32 + gl_LocalInvocationIndex] = value; }
void put(V3 value) { put(V4(value, 0)); }
void put(T value) { put(V4(value)); }
void putBits(uvec4 value) { words[next++ * 32 + gl_LocalInvocationIndex] = value; }

void main() {
  uint i = gl_LocalInvocationIndex * 4;
  V4 a = inputs[i], b = inputs[i + 1], c = inputs[i + 2], d = inputs[i + 3], whole;
  next = 0;
  put(round(floor(a * T(8)) * T(0.25) + T(0.125)));
  put(roundEven(floor(a * T(4)) * T(0.5)));
  put(trunc(a)); put(floor(a)); put(ceil(a)); put(fract(a)); put(sign(a));
  put(mod(floor(a * T(8)) + T(0.5), ceil(abs(b)) * sign(b))); put(modf(a, whole)); put(whole);
  put(sqrt(abs(a))); put(inversesqrt(abs(a))); put(a / b);
  put(clamp(a, -abs(b), abs(c))); put(mix(a, b, c)); put(step(a, b));
  put(smoothstep(-abs(a), abs(b), c)); put(fma(a, b, c));
  ivec4 exponent;
  put(frexp(a, exponent)); putBits(uvec4(exponent)); put(ldexp(b, exponent));
  put(length(a)); put(distance(a.xyz, b.xyz)); put(cross(a.xyz, b.xyz)); put(normalize(a));
  put(faceforward(a, b, V4(c.x, 0, 0, 0))); put(reflect(a, normalize(b)));
  put(refract(normalize(a), normalize(b), T(0.7)));
  put(refract(V4(0.8, 0.6, 0, 0), V4(0, 1, 0, 0), T(2) + abs(a.x)));
#if BITS < 64
  put(radians(a)); put(degrees(a)); put(sin(a)); put(cos(a)); put(tan(a * T(0.5)));
  // lavapipe has these two to only 11 bits.
  put(asin(a * T(0.5)) * T(0.125)); put(acos(a * T(0.5)) * T(0.125));
  put(atan(a)); put(atan(a, b));
  put(sinh(a)); put(cosh(a)); put(tanh(a)); put(tanh(a * T(100)));
  put(asinh(a)); put(acosh(abs(a) + T(1))); put(atanh(a * T(0.45)));
  put(pow(abs(a), b)); put(exp(a)); put(log(abs(a))); put(exp2(a)); put(log2(abs(a)));
#endif
  // A heavy diagonal keeps the inverses well conditioned.
  M4 m = M4(a, b, c, d) * T(0.125) + M4(1);
  put(determinant(m)); put(determinant(M3(m))); put(determinant(M2(m)));
  put(inverse(m) * a); put(inverse(M3(m)) * a.xyz); put((inverse(M2(m)) * a.xy).xyxy);
#if BITS == 32
  vec4 e = floor(a * 64.0) / 128.0 + 1.0 / 1024.0; // No product lies halfway between integers.
  uvec4 bits = floatBitsToUint(b);
  putBits(uvec4(packSnorm4x8(e), packUnorm4x8(e), packSnorm2x16(e.xy), packUnorm2x16(e.zw)));
  putBits(uvec4(packHalf2x16(e.xy)));
  put(unpackSnorm4x8(bits.x)); put(unpackUnorm4x8(bits.y));
  put(vec4(unpackSnorm2x16(bits.z), unpackUnorm2x16(bits.w)));
  put(unpackHalf2x16(bits.x & 0xbfffbfffu | 0x20002000u).xyxy);
#endif
}
