/* Quotients, roots and powers. The chips' own approximations have the accuracy that Vulkan asks of
 * halves and singles, but flush denormal singles. */
#include "front/spirv/arithmetic/arithmetic.h"

static bool may_approximate(const Math *m, Scalar a) {
  unsigned bits = width_of(m->fe, a);
  return bits == 16 || (bits == 32 && !m->im->keeps_f32_denormals);
}

/* A quotient that is `precise` is rounded correctly, as its author would expect. */
Scalar gt_sp_divide(const Math *m, const Scalar *in) {
  if (!(m->flags & GPUTD_CONTRACT))
    return binary(m->fe, GPUTD_OP_FDIV, in[0], in[1]);
  if (!may_approximate(m, in[0]))
    return flagged_op(m->fe, GPUTD_OP_FDIV, GPUTD_RELAXED, in[0], in[1], 0);
  return multiply(m, in[0], unary(m->fe, GPUTD_OP_NATIVE_RCP, in[1]));
}

/* With an approximate quotient, mod(x, x) could be x. */
static Scalar remainder_after(const Math *m, gputd_op rounding, const Scalar *in) {
  Scalar whole = unary(m->fe, rounding, binary(m->fe, GPUTD_OP_FDIV, in[0], in[1]));
  return multiply_add(m, negated(m, in[1]), whole, in[0]);
}

Scalar gt_sp_float_modulo(const Math *m, const Scalar *in) {
  return remainder_after(m, GPUTD_OP_FFLOOR, in);
}

Scalar gt_sp_float_remainder(const Math *m, const Scalar *in) {
  return remainder_after(m, GPUTD_OP_FTRUNC, in);
}

Scalar gt_sp_sqrt(const Math *m, const Scalar *in) {
  return may_approximate(m, *in) ? unary(m->fe, GPUTD_OP_NATIVE_SQRT, *in)
                                 : flagged_op(m->fe, GPUTD_OP_FSQRT, GPUTD_RELAXED, *in, 0, 0);
}

Scalar gt_sp_inverse_sqrt(const Math *m, const Scalar *in) {
  return may_approximate(m, *in) ? unary(m->fe, GPUTD_OP_NATIVE_RSQ, *in)
                                 : quotient(m, real_like(m, *in, 1), gt_sp_sqrt(m, in));
}

Scalar gt_sp_exp2(const Math *m, const Scalar *in) {
  return unary(m->fe, may_approximate(m, *in) ? GPUTD_OP_NATIVE_EXP2 : GPUTD_OP_FEXP2, *in);
}

Scalar gt_sp_log2(const Math *m, const Scalar *in) {
  return unary(m->fe, may_approximate(m, *in) ? GPUTD_OP_NATIVE_LOG2 : GPUTD_OP_FLOG2, *in);
}

Scalar gt_sp_exp(const Math *m, const Scalar *in) {
  static const double log2_e = 1.4426950408889634;
  return apply(m, gt_sp_exp2, scale(m, *in, log2_e));
}

Scalar gt_sp_log(const Math *m, const Scalar *in) {
  static const double log_2 = 0.6931471805599453;
  return scale(m, gt_sp_log2(m, in), log_2);
}

/* Shaders square negative numbers this way, though that is undefined, since drivers allow it. */
Scalar gt_sp_pow(const Math *m, const Scalar *in) {
  uint64_t exponent;
  if (is_known(m->im, in[1], &exponent) &&
      gt_float_from_bits(exponent, width_of(m->fe, in[1])) == 2)
    return multiply(m, in[0], in[0]);
  return apply(m, gt_sp_exp2, multiply(m, in[1], gt_sp_log2(m, in)));
}
