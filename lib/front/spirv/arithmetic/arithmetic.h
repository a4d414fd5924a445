/* Operations on numbers, vectors and matrices. Each gt_sp_ function here translates the current
 * instruction. */
#ifndef GPUTD_FRONT_SPIRV_ARITHMETIC_ARITHMETIC_H
#define GPUTD_FRONT_SPIRV_ARITHMETIC_ARITHMETIC_H

#include "front/spirv/importer.h"
#include "support/floats.h"

/* One instruction's arithmetic. */
typedef struct Math {
  Importer *im;
  Frontend *fe;
  unsigned flags; /* What its floats may do. */
} Math;

/* Computes one component, from one of each operand. */
typedef Scalar Recipe(const Math *m, const Scalar *in);

/* operations.c */

/* For floats of this width. */
Math gt_sp_math(Importer *im, unsigned bits);
/* The operands start at word `first`. One that is a scalar stands for each component. */
const Object *gt_sp_apply_recipe(Importer *im, Recipe *recipe, uint32_t first, unsigned arity);
const Object *gt_sp_apply_op(Importer *im, gputd_op op, unsigned flags, uint32_t first,
                             unsigned arity);
/* On each component. The spans have one length, and the last may have no scalars. */
ScalarSpan gt_sp_elementwise(const Math *m, gputd_op op, ScalarSpan a, ScalarSpan b, ScalarSpan c);
ScalarSpan gt_sp_splat(Frontend *fe, Scalar scalar, uint64_t count);
/* The core's arithmetic, or else NULL. */
const Object *gt_sp_arithmetic(Importer *im);

/* integers.c */

Recipe gt_sp_signed_modulo, gt_sp_find_lsb, gt_sp_find_signed_msb, gt_sp_find_msb;
const Object *gt_sp_bit_field(Importer *im);
/* A structure of two: a sum and its carry, and the like. */
const Object *gt_sp_extended(Importer *im);
const Object *gt_sp_integer_dot(Importer *im);
/* SPV_INTEL_shader_integer_functions2. */
const Object *gt_sp_integer_function(Importer *im);

/* floats.c */

Recipe gt_sp_divide, gt_sp_float_modulo, gt_sp_float_remainder, gt_sp_sqrt, gt_sp_inverse_sqrt;
Recipe gt_sp_exp2, gt_sp_exp, gt_sp_log2, gt_sp_log, gt_sp_pow;

/* trigonometry.c. These take singles. */

Recipe gt_sp_sin, gt_sp_cos, gt_sp_tan, gt_sp_asin, gt_sp_acos, gt_sp_atan, gt_sp_atan2;
Recipe gt_sp_sinh, gt_sp_cosh, gt_sp_tanh, gt_sp_asinh, gt_sp_acosh, gt_sp_atanh;

/* conversions.c */

const Object *gt_sp_convert(Importer *im);
const Object *gt_sp_bit_cast(Importer *im);

/* matrices.c */

Scalar gt_sp_dot(const Math *m, ScalarSpan a, ScalarSpan b);
/* Products, OpDot and OpTranspose. */
const Object *gt_sp_linear_algebra(Importer *im);
const Object *gt_sp_determinant(Importer *im, bool inverts);

/* glsl.c and packing.c */

const Object *gt_sp_glsl(Importer *im);
/* SPV_AMD_shader_trinary_minmax. */
const Object *gt_sp_trinary(Importer *im);
const Object *gt_sp_packing(Importer *im, uint32_t which);

/* Shorthands */

/* A constant as wide as `model`. */
static inline Scalar real_like(const Math *m, Scalar model, double number) {
  unsigned bits = width_of(m->fe, model);
  return imm(m->fe, bits, (int64_t)gt_float_to_bits(number, bits));
}

static inline Scalar apply(const Math *m, Recipe *recipe, Scalar a) {
  return recipe(m, &a);
}

static inline Scalar quotient(const Math *m, Scalar a, Scalar b) {
  return gt_sp_divide(m, (Scalar[]){a, b});
}

static inline Scalar add(const Math *m, Scalar a, Scalar b) {
  return flagged_op(m->fe, GPUTD_OP_FADD, m->flags, a, b, 0);
}

static inline Scalar subtract(const Math *m, Scalar a, Scalar b) {
  return flagged_op(m->fe, GPUTD_OP_FSUB, m->flags, a, b, 0);
}

static inline Scalar multiply(const Math *m, Scalar a, Scalar b) {
  return flagged_op(m->fe, GPUTD_OP_FMUL, m->flags, a, b, 0);
}

static inline Scalar scale(const Math *m, Scalar a, double factor) {
  return multiply(m, a, real_like(m, a, factor));
}

static inline Scalar multiply_add(const Math *m, Scalar a, Scalar b, Scalar c) {
  return m->flags & GPUTD_CONTRACT ? flagged_op(m->fe, GPUTD_OP_FMULADD, m->flags, a, b, c)
                                   : add(m, multiply(m, a, b), c);
}

static inline Scalar negated(const Math *m, Scalar a) {
  return unary(m->fe, GPUTD_OP_FNEG, a);
}

static inline Scalar is_less(const Math *m, Scalar a, Scalar b) {
  return binary(m->fe, GPUTD_OP_FOLT, a, b);
}

static inline Scalar clamped(const Math *m, Scalar a, double least, double most) {
  Scalar raised = flagged_op(m->fe, GPUTD_OP_FMAX, m->flags, a, real_like(m, a, least), 0);
  return flagged_op(m->fe, GPUTD_OP_FMIN, m->flags, raised, real_like(m, a, most), 0);
}

#endif
