/* Circular and hyperbolic functions, by the formulas from which Vulkan takes their accuracy. */
#include "front/spirv/arithmetic/arithmetic.h"

static const double pi = 3.14159265358979323846;

static Scalar magnitude(const Math *m, Scalar a) {
  return unary(m->fe, GPUTD_OP_FABS, a);
}

static Scalar plus(const Math *m, Scalar a, double number) {
  return add(m, a, real_like(m, a, number));
}

Scalar gt_sp_sin(const Math *m, const Scalar *in) {
  return unary(m->fe, GPUTD_OP_NATIVE_SIN, scale(m, *in, 0.5 / pi));
}

Scalar gt_sp_cos(const Math *m, const Scalar *in) {
  return unary(m->fe, GPUTD_OP_NATIVE_COS, scale(m, *in, 0.5 / pi));
}

Scalar gt_sp_tan(const Math *m, const Scalar *in) {
  Scalar sine = gt_sp_sin(m, in);
  return quotient(m, sine, gt_sp_cos(m, in));
}

/* From 0 to 1, within 2e-8: Abramowitz and Stegun, 4.4.49. */
static Scalar small_atan(const Math *m, Scalar x) {
  static const double coefficients[] = {0.0028662257, -0.0161657367, 0.0429096138, -0.0752896400,
                                        0.1065626393, -0.1420889944, 0.1999355085, -0.3333314528};
  Scalar square = multiply(m, x, x), sum = real_like(m, x, coefficients[0]);
  for (size_t i = 1; i < COUNT_OF(coefficients); i++)
    sum = multiply_add(m, sum, square, real_like(m, x, coefficients[i]));
  return multiply_add(m, multiply(m, sum, square), x, x);
}

/* Of y over x, neither negative. The reciprocal of a huge number would be flushed, so both shrink.
 */
static Scalar first_quadrant(const Math *m, Scalar y, Scalar x) {
  Frontend *fe = m->fe;
  Scalar is_steep = is_less(m, x, y);
  Scalar lesser = select_if(fe, is_steep, x, y), greater = select_if(fe, is_steep, y, x);
  Scalar is_huge = is_less(m, real_like(m, x, 0x1p100), greater);
  Scalar factor = select_if(fe, is_huge, real_like(m, x, 0x1p-32), real_like(m, x, 1));
  Scalar ratio = quotient(m, multiply(m, lesser, factor), multiply(m, greater, factor));
  Scalar is_zero = binary(fe, GPUTD_OP_FOEQ, y, real_like(m, y, 0));
  ratio = select_if(fe, binary(fe, GPUTD_OP_FOEQ, x, y), real_like(m, x, 1), ratio);
  Scalar angle = small_atan(m, select_if(fe, is_zero, y, ratio));
  return select_if(fe, is_steep, subtract(m, real_like(m, x, pi / 2), angle), angle);
}

Scalar gt_sp_atan2(const Math *m, const Scalar *in) {
  Scalar y = magnitude(m, in[0]), angle = first_quadrant(m, y, magnitude(m, in[1]));
  Scalar mirrored = subtract(m, real_like(m, angle, pi), angle);
  angle = select_if(m->fe, is_less(m, in[1], real_like(m, y, 0)), mirrored, angle);
  return binary(m->fe, GPUTD_OP_FCOPYSIGN, angle, in[0]);
}

Scalar gt_sp_atan(const Math *m, const Scalar *in) {
  Scalar x = magnitude(m, *in), one = real_like(m, x, 1), is_steep = is_less(m, one, x);
  Scalar angle = small_atan(m, select_if(m->fe, is_steep, quotient(m, one, x), x));
  angle = select_if(m->fe, is_steep, subtract(m, real_like(m, x, pi / 2), angle), angle);
  return binary(m->fe, GPUTD_OP_FCOPYSIGN, angle, *in);
}

/* Half an angle's tangent is its sine over one plus its cosine, which is at most 1 here. */
Scalar gt_sp_asin(const Math *m, const Scalar *in) {
  Scalar below = plus(m, negated(m, *in), 1);
  Scalar cosine = apply(m, gt_sp_sqrt, multiply(m, below, plus(m, *in, 1)));
  return scale(m, small_atan(m, quotient(m, *in, plus(m, cosine, 1))), 2);
}

Scalar gt_sp_acos(const Math *m, const Scalar *in) {
  Scalar x = magnitude(m, *in), below = plus(m, negated(m, x), 1);
  Scalar angle =
      scale(m, small_atan(m, apply(m, gt_sp_sqrt, quotient(m, below, plus(m, x, 1)))), 2);
  Scalar mirrored = subtract(m, real_like(m, x, pi), angle);
  return select_if(m->fe, is_less(m, *in, real_like(m, x, 0)), mirrored, angle);
}

static Scalar half_of_exponentials(const Math *m, Scalar x,
                                   Scalar combine(const Math *, Scalar, Scalar)) {
  Scalar rising = apply(m, gt_sp_exp, x);
  return scale(m, combine(m, rising, apply(m, gt_sp_exp, negated(m, x))), 0.5);
}

Scalar gt_sp_sinh(const Math *m, const Scalar *in) {
  return half_of_exponentials(m, *in, subtract);
}

Scalar gt_sp_cosh(const Math *m, const Scalar *in) {
  return half_of_exponentials(m, *in, add);
}

/* Beyond 10 it is 1, and the exponential would overflow later. */
Scalar gt_sp_tanh(const Math *m, const Scalar *in) {
  Scalar limit = real_like(m, *in, 10), is_large = is_less(m, limit, *in);
  Scalar power = apply(m, gt_sp_exp, scale(m, select_if(m->fe, is_large, limit, *in), 2));
  Scalar below = plus(m, power, -1);
  return quotient(m, below, plus(m, power, 1));
}

static Scalar log_of_root(const Math *m, Scalar x, double term) {
  Scalar root = apply(m, gt_sp_sqrt, multiply_add(m, x, x, real_like(m, x, term)));
  return apply(m, gt_sp_log, add(m, x, root));
}

Scalar gt_sp_asinh(const Math *m, const Scalar *in) {
  return binary(m->fe, GPUTD_OP_FCOPYSIGN, log_of_root(m, magnitude(m, *in), 1), *in);
}

Scalar gt_sp_acosh(const Math *m, const Scalar *in) {
  return log_of_root(m, *in, -1);
}

Scalar gt_sp_atanh(const Math *m, const Scalar *in) {
  Scalar above = plus(m, *in, 1);
  return scale(m, apply(m, gt_sp_log, quotient(m, above, plus(m, negated(m, *in), 1))), 0.5);
}
