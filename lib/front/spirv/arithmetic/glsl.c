/* GLSL.std.450. */
#include "front/spirv/arithmetic/arithmetic.h"
#include "front/spirv/memory/memory.h"

#include <spirv/unified1/AMD_shader_trinary_minmax.h>
#include <spirv/unified1/GLSL.std.450.h>

enum { WHICH = 4, FIRST = 5 };

/* On each component */

static Scalar integer_magnitude(const Math *m, const Scalar *in) {
  return binary(m->fe, GPUTD_OP_SMAX, *in,
                binary(m->fe, GPUTD_OP_ISUB, imm_like(m->fe, *in, 0), *in));
}

static Scalar integer_sign(const Math *m, const Scalar *in) {
  return binary_imm(m->fe, GPUTD_OP_SMIN, binary_imm(m->fe, GPUTD_OP_SMAX, *in, -1), 1);
}

static Scalar float_sign(const Math *m, const Scalar *in) {
  Scalar zero = real_like(m, *in, 0);
  Scalar unless_negative = select_if(m->fe, is_less(m, zero, *in), real_like(m, *in, 1), *in);
  return select_if(m->fe, is_less(m, *in, zero), real_like(m, *in, -1), unless_negative);
}

static Scalar radians(const Math *m, const Scalar *in) {
  return scale(m, *in, 0.017453292519943295);
}

static Scalar degrees(const Math *m, const Scalar *in) {
  return scale(m, *in, 57.29577951308232);
}

static Scalar clamp(const Math *m, const Scalar *in) {
  uint32_t which = m->im->inst[WHICH];
  gputd_op least = which == GLSLstd450UClamp   ? GPUTD_OP_UMIN
                   : which == GLSLstd450SClamp ? GPUTD_OP_SMIN
                                               : GPUTD_OP_FMIN;
  unsigned flags = which == GLSLstd450FClamp ? GPUTD_NO_NANS : 0;
  /* Each maximum is numbered after its minimum. */
  return flagged_op(m->fe, least, flags, flagged_op(m->fe, least + 1, flags, in[0], in[1], 0),
                    in[2], 0);
}

/* It is exactly x at 0, and exactly y at 1. */
static Scalar mix(const Math *m, const Scalar *in) {
  return multiply_add(m, in[1], in[2], multiply_add(m, negated(m, in[0]), in[2], in[0]));
}

static Scalar step(const Math *m, const Scalar *in) {
  return select_if(m->fe, is_less(m, in[1], in[0]), real_like(m, *in, 0), real_like(m, *in, 1));
}

static Scalar smooth_step(const Math *m, const Scalar *in) {
  Scalar distance = subtract(m, in[2], in[0]);
  Scalar t = clamped(m, quotient(m, distance, subtract(m, in[1], in[0])), 0, 1);
  Scalar rest = multiply_add(m, t, real_like(m, t, -2), real_like(m, t, 3));
  return multiply(m, multiply(m, t, t), rest);
}

static Scalar load_exponent(const Math *m, const Scalar *in) {
  Frontend *fe = m->fe;
  Scalar exponent = in[1];
  if (width_of(fe, exponent) > 32)
    exponent = binary_imm(fe, GPUTD_OP_SMAX, binary_imm(fe, GPUTD_OP_SMIN, exponent, INT16_MAX),
                          INT16_MIN);
  return binary(fe, GPUTD_OP_FLDEXP, in[0], gt_fe_resize(fe, GPUTD_OP_SEXT, 32, exponent));
}

typedef struct Function {
  Recipe *recipe;
  uint8_t op, arity;
  bool takes_singles;
  unsigned flags;
} Function;

/* clang-format off */
#define BY_OP(name, op, arity) [GLSLstd450##name] = {NULL, GPUTD_OP_##op, arity, false, 0}
#define BY_RECIPE(name, recipe, arity) [GLSLstd450##name] = {recipe, 0, arity, false, 0}
#define IN_SINGLES(name, recipe, arity) [GLSLstd450##name] = {gt_sp_##recipe, 0, arity, true, 0}

static const Function functions[] = {
    BY_OP(Round, FRINT, 1), BY_OP(RoundEven, FRINT, 1), BY_OP(Trunc, FTRUNC, 1),
    BY_OP(Floor, FFLOOR, 1), BY_OP(Ceil, FCEIL, 1), BY_OP(Fract, FFRACT, 1),
    BY_OP(FAbs, FABS, 1), BY_RECIPE(SAbs, integer_magnitude, 1),
    BY_RECIPE(FSign, float_sign, 1), BY_RECIPE(SSign, integer_sign, 1),

    BY_RECIPE(Radians, radians, 1), BY_RECIPE(Degrees, degrees, 1),
    IN_SINGLES(Sin, sin, 1), IN_SINGLES(Cos, cos, 1), IN_SINGLES(Tan, tan, 1),
    IN_SINGLES(Asin, asin, 1), IN_SINGLES(Acos, acos, 1), IN_SINGLES(Atan, atan, 1),
    IN_SINGLES(Sinh, sinh, 1), IN_SINGLES(Cosh, cosh, 1), IN_SINGLES(Tanh, tanh, 1),
    IN_SINGLES(Asinh, asinh, 1), IN_SINGLES(Acosh, acosh, 1), IN_SINGLES(Atanh, atanh, 1),
    IN_SINGLES(Atan2, atan2, 2),

    IN_SINGLES(Pow, pow, 2), IN_SINGLES(Exp, exp, 1), BY_RECIPE(Log, gt_sp_log, 1),
    BY_RECIPE(Exp2, gt_sp_exp2, 1), BY_RECIPE(Log2, gt_sp_log2, 1),
    BY_RECIPE(Sqrt, gt_sp_sqrt, 1), BY_RECIPE(InverseSqrt, gt_sp_inverse_sqrt, 1),

    [GLSLstd450FMin] = {NULL, GPUTD_OP_FMIN, 2, false, GPUTD_NO_NANS},
    [GLSLstd450FMax] = {NULL, GPUTD_OP_FMAX, 2, false, GPUTD_NO_NANS},
    BY_OP(NMin, FMIN, 2), BY_OP(NMax, FMAX, 2), BY_OP(UMin, UMIN, 2), BY_OP(UMax, UMAX, 2),
    BY_OP(SMin, SMIN, 2), BY_OP(SMax, SMAX, 2),
    BY_RECIPE(FClamp, clamp, 3), BY_RECIPE(NClamp, clamp, 3), BY_RECIPE(UClamp, clamp, 3),
    BY_RECIPE(SClamp, clamp, 3),

    BY_RECIPE(FMix, mix, 3), BY_RECIPE(Step, step, 2), BY_RECIPE(SmoothStep, smooth_step, 3),
    BY_OP(Fma, FMULADD, 3), BY_RECIPE(Ldexp, load_exponent, 2),
    BY_RECIPE(FindILsb, gt_sp_find_lsb, 1), BY_RECIPE(FindSMsb, gt_sp_find_signed_msb, 1),
    BY_RECIPE(FindUMsb, gt_sp_find_msb, 1)};
/* clang-format on */

/* Its steps would lose too much as halves, or overflow. */
static Scalar compute_in_singles(const Math *m, const Scalar *in) {
  const Function *row = &functions[m->im->inst[WHICH]];
  unsigned bits = width_of(m->fe, *in);
  expect(m->im, bits <= 32, "it takes no doubles");
  Scalar singles[2];
  for (unsigned i = 0; i < row->arity; i++)
    singles[i] = float_convert(m->fe, 32, in[i]);
  return float_convert(m->fe, bits, row->recipe(m, singles));
}

/* Two results */

static void split(const Math *m, bool is_frexp, Scalar x, Scalar *first, Scalar *second) {
  Frontend *fe = m->fe;
  *second = unary(fe, is_frexp ? GPUTD_OP_FREXP_EXP : GPUTD_OP_FTRUNC, x);
  if (is_frexp) {
    *first = unary(fe, GPUTD_OP_FREXP_MANT, x);
    return;
  }
  Scalar is_infinite = binary_imm(fe, GPUTD_OP_FCLASS, x, FCLASS_INFINITY);
  Scalar fraction =
      select_if(fe, is_infinite, real_like(m, x, 0), binary(fe, GPUTD_OP_FSUB, x, *second));
  *first = binary(fe, GPUTD_OP_FCOPYSIGN, fraction, x);
}

/* The second goes through a pointer, or else both are a structure. */
static const Object *split_floats(Importer *im, bool is_frexp, bool has_pointer) {
  Math m = {im, &im->fe, 0};
  const Type *type = result_type(im);
  ScalarSpan in = components_at(im, FIRST), out = new_scalars(m.fe, 2 * in.count, in.bits);
  Pointer pointer = has_pointer ? gt_sp_pointer_at(im, FIRST + 1) : (Pointer){0};
  expect(im, has_pointer || (type->members && type->length == 2 && type->count == out.count),
         "its type is not a structure of two results");
  const Type *second_type = has_pointer ? pointer.type : type->members[1].type;
  expect(im, is_numeric(second_type), "its second result is not a number or a vector");
  ScalarSpan second = {out.scalars + in.count, in.count, second_type->bits};
  for (uint64_t i = 0; i < in.count; i++) {
    split(&m, is_frexp, in.scalars[i], &out.scalars[i], &second.scalars[i]);
    second.scalars[i] = gt_fe_resize(m.fe, GPUTD_OP_SEXT, second.bits, second.scalars[i]);
  }
  if (!has_pointer)
    return gt_sp_copy_scalars(im, type, out.scalars);
  gt_sp_store(im, &pointer, gt_sp_from_components(im, second_type, second));
  return result_of_components(im, (ScalarSpan){out.scalars, in.count, in.bits});
}

/* Geometry */

static Scalar length_of_vector(const Math *m, ScalarSpan a) {
  return a.count == 1 ? unary(m->fe, GPUTD_OP_FABS, *a.scalars)
                      : apply(m, gt_sp_sqrt, gt_sp_dot(m, a, a));
}

static ScalarSpan scaled(const Math *m, ScalarSpan a, Scalar factor) {
  return gt_sp_elementwise(m, GPUTD_OP_FMUL, a, gt_sp_splat(m->fe, factor, a.count),
                           (ScalarSpan){0});
}

static ScalarSpan difference(const Math *m, ScalarSpan a, ScalarSpan b) {
  return gt_sp_elementwise(m, GPUTD_OP_FSUB, a, b, (ScalarSpan){0});
}

static ScalarSpan cross(const Math *m, ScalarSpan a, ScalarSpan b) {
  expect(m->im, a.count == 3, "its vectors do not have three components");
  ScalarSpan out = new_scalars(m->fe, 3, a.bits);
  for (unsigned i = 0; i < 3; i++) {
    unsigned next = (i + 1) % 3, last = (i + 2) % 3;
    Scalar forward = multiply(m, a.scalars[next], b.scalars[last]);
    out.scalars[i] = subtract(m, forward, multiply(m, a.scalars[last], b.scalars[next]));
  }
  return out;
}

static ScalarSpan face_forward(const Math *m, ScalarSpan normal, ScalarSpan incident) {
  Scalar cosine = gt_sp_dot(m, exact_components_at(m->im, FIRST + 2, normal.count), incident);
  Scalar faces = is_less(m, cosine, real_like(m, cosine, 0));
  ScalarSpan out = new_scalars(m->fe, normal.count, normal.bits);
  for (uint64_t i = 0; i < out.count; i++)
    out.scalars[i] = select_if(m->fe, faces, normal.scalars[i], negated(m, normal.scalars[i]));
  return out;
}

static ScalarSpan refract(const Math *m, ScalarSpan incident, ScalarSpan normal) {
  Scalar ratio = float_convert(m->fe, incident.bits, scalar_at(m->im, FIRST + 2));
  Scalar cosine = gt_sp_dot(m, normal, incident), one = real_like(m, ratio, 1),
         zero = real_like(m, ratio, 0);
  Scalar sine_squared = multiply_add(m, negated(m, cosine), cosine, one);
  Scalar k = multiply_add(m, negated(m, multiply(m, ratio, ratio)), sine_squared, one);
  ScalarSpan bent = scaled(m, normal, multiply_add(m, ratio, cosine, apply(m, gt_sp_sqrt, k)));
  ScalarSpan out = difference(m, scaled(m, incident, ratio), bent);
  for (uint64_t i = 0; i < out.count; i++)
    out.scalars[i] = select_if(m->fe, is_less(m, k, zero), zero, out.scalars[i]);
  return out;
}

static const Object *geometry(Importer *im, uint32_t which) {
  ScalarSpan a = components_at(im, FIRST);
  Math m = gt_sp_math(im, a.bits);
  if (which == GLSLstd450Length)
    return scalar_result(im, length_of_vector(&m, a));
  if (which == GLSLstd450Normalize)
    return result_of_components(im,
                                scaled(&m, a, apply(&m, gt_sp_inverse_sqrt, gt_sp_dot(&m, a, a))));
  ScalarSpan b = exact_components_at(im, FIRST + 1, a.count);
  switch (which) {
  case GLSLstd450Distance:
    return scalar_result(im, length_of_vector(&m, difference(&m, a, b)));
  case GLSLstd450Cross:
    return result_of_components(im, cross(&m, a, b));
  case GLSLstd450FaceForward:
    return result_of_components(im, face_forward(&m, a, b));
  case GLSLstd450Reflect:
    return result_of_components(
        im, difference(&m, a, scaled(&m, b, scale(&m, gt_sp_dot(&m, b, a), 2))));
  default:
    return result_of_components(im, refract(&m, a, b));
  }
}

const Object *gt_sp_glsl(Importer *im) {
  uint32_t which = word_at(im, WHICH);
  const Function *row = which < COUNT_OF(functions) ? &functions[which] : NULL;
  if (row && row->op)
    return gt_sp_apply_op(im, row->op, row->flags, FIRST, row->arity);
  if (row && row->recipe)
    return gt_sp_apply_recipe(im, row->takes_singles ? compute_in_singles : row->recipe, FIRST,
                              row->arity);
  if (which == GLSLstd450Determinant || which == GLSLstd450MatrixInverse)
    return gt_sp_determinant(im, which == GLSLstd450MatrixInverse);
  if (which == GLSLstd450Modf || which == GLSLstd450ModfStruct)
    return split_floats(im, false, which == GLSLstd450Modf);
  if (which == GLSLstd450Frexp || which == GLSLstd450FrexpStruct)
    return split_floats(im, true, which == GLSLstd450Frexp);
  if (which >= GLSLstd450PackSnorm4x8 && which <= GLSLstd450UnpackDouble2x32)
    return gt_sp_packing(im, which);
  if (which >= GLSLstd450Length && which <= GLSLstd450Refract)
    return geometry(im, which);
  UNSUPPORTED(im, "the instruction %u of GLSL.std.450 is not for compute shaders", which);
}

/* AMD's three operands. Its numbers go by floats, unsigned and signed; for the least, the greatest
 * and the middle one. */

static Scalar of_three(const Math *m, const Scalar *in) {
  static const gputd_op minima[] = {GPUTD_OP_FMIN, GPUTD_OP_UMIN, GPUTD_OP_SMIN};
  Frontend *fe = m->fe;
  uint32_t number = m->im->inst[WHICH] - AMD_shader_trinary_minmaxFMin3AMD;
  gputd_op least = minima[number % 3], most = least + 1;
  Scalar low = binary(fe, least, in[0], in[1]), high = binary(fe, most, in[0], in[1]);
  if (number / 3 == 2)
    return binary(fe, most, low, binary(fe, least, high, in[2]));
  return number / 3 ? binary(fe, most, high, in[2]) : binary(fe, least, low, in[2]);
}

const Object *gt_sp_trinary(Importer *im) {
  uint32_t which = word_at(im, WHICH);
  expect(im, which && which <= AMD_shader_trinary_minmaxSMid3AMD, "its set has no instruction %u",
         which);
  return gt_sp_apply_recipe(im, of_three, FIRST, 3);
}
