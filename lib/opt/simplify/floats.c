/* Identities of floats, and arithmetic on constants. That is done only where operands and result
 * are normal numbers or zeros, so that the chip's modes and its NaNs cannot matter. */
#include "support/floats.h"
#include "opt/simplify/simplify.h"

#include <math.h>

static double number_of(const Function *fn, Value value) {
  return gt_float_from_bits(constant_value(fn, value), bits_of(fn, value));
}

static bool is_ordinary(double number, unsigned bits) {
  return number == 0 || (isfinite(number) && fabs(number) >= gt_least_normal(bits));
}

static bool is_float(const Function *fn, Value value, double number) {
  return is_constant(value) && number_of(fn, value) == number;
}

/* 0 unless the rounded number is ordinary. */
static Value float_constant(Function *fn, unsigned bits, double number) {
  uint64_t rounded = gt_float_to_bits(number, bits);
  bool is_safe = is_ordinary(number, bits) && isfinite(gt_float_from_bits(rounded, bits));
  return is_safe ? constant(fn, bits, rounded) : 0;
}

/* A double holds twice the digits of a single, so rounding twice does no harm to the five basic
 * operations. NAN for what is left to the chip. */
static double compute(unsigned op, unsigned bits, double a, double b, double c) {
  switch (op) {
  case OP_FADD:
    return a + b;
  case OP_FSUB:
    return a - b;
  case OP_FMUL:
    return a * b;
  case OP_FDIV:
    return a / b;
  case OP_FMA:
  case OP_FMULADD:
    return bits == 64 ? fma(a, b, c) : bits == 32 ? fmaf((float)a, (float)b, (float)c) : NAN;
  case OP_FSQRT:
  case OP_NATIVE_SQRT:
    return sqrt(a);
  case OP_NATIVE_RCP:
    return 1 / a;
  case OP_NATIVE_RSQ:
    return 1 / sqrt(a);
  case OP_FMIN:
    return a == b ? NAN : fmin(a, b);
  case OP_FMAX:
    return a == b ? NAN : fmax(a, b);
  case OP_FFLOOR:
    return floor(a);
  case OP_FCEIL:
    return ceil(a);
  case OP_FTRUNC:
    return trunc(a);
  case OP_FCONVERT:
    return a;
  default:
    return NAN;
  }
}

static Value compare_constants(unsigned op, double a, double b) {
  switch (op) {
  case OP_FOEQ:
  case OP_FUEQ:
    return boolean(a == b);
  case OP_FONE:
  case OP_FUNE:
    return boolean(a != b);
  case OP_FOLT:
  case OP_FULT:
    return boolean(a < b);
  case OP_FOLE:
  case OP_FULE:
    return boolean(a <= b);
  default:
    return boolean(op == OP_FORD);
  }
}

static Value from_integer(Function *fn, const Expr *x) {
  enum { EXACT_BITS = 53 };
  int64_t number =
      x->op == OP_SITOFP ? signed_value(fn, x->use[0]) : (int64_t)constant_value(fn, x->use[0]);
  bool is_exact = number == sign_extend((uint64_t)number, EXACT_BITS);
  return is_exact && (number >= 0 || x->op == OP_SITOFP)
             ? float_constant(fn, x->bits, (double)number)
             : 0;
}

static Value to_integer(Function *fn, const Expr *x, double number) {
  bool is_signed = x->op == OP_FPTOSI;
  double end = ldexp(1, (int)MIN(x->bits, 63) - is_signed);
  bool fits = number < end && number >= (is_signed ? -end : 0);
  return fits ? constant(fn, x->bits, (uint64_t)(int64_t)number) : 0;
}

static Value evaluate(Function *fn, const Expr *x) {
  if (x->op == OP_UITOFP || x->op == OP_SITOFP)
    return from_integer(fn, x);
  double in[3] = {0};
  for (unsigned i = 0; i < 3 && x->use[i]; i++) {
    in[i] = number_of(fn, x->use[i]);
    if (!is_ordinary(in[i], bits_of(fn, x->use[i])))
      return 0;
  }
  if (is_comparison(x->op))
    return compare_constants(x->op, in[0], in[1]);
  if (x->op == OP_FPTOUI || x->op == OP_FPTOSI)
    return to_integer(fn, x, in[0]);
  double result = compute(x->op, x->bits, in[0], in[1], in[2]);
  return isnan(result) ? 0 : float_constant(fn, x->bits, result);
}

/* Whether an operation that changes no number may go, though it would flush denormals and make a
 * signalling NaN quiet. */
static bool may_skip(const Function *fn, const Expr *x, unsigned bits) {
  const KernelInfo *info = &fn->code.info;
  Flush flush = bits == 32 ? info->flush_f32_denormals : info->flush_f64_denormals;
  bool spares_nans = info->no_ieee_mode || (x->flags & GPUTD_NO_NANS);
  return (flush == FLUSH_NONE && spares_nans) || (x->flags & GPUTD_NO_SIGNED_ZEROS);
}

/* Adding -0 changes nothing, and adding +0 changes only -0. */
static bool adds_nothing(const Function *fn, const Expr *x, Value term) {
  if (!is_float(fn, term, 0) || !may_skip(fn, x, x->bits))
    return false;
  return (x->flags & GPUTD_NO_SIGNED_ZEROS) || is_number(fn, term, 0) == (x->op == OP_FSUB);
}

static Value with_flags(Emitter *e, const Expr *model, Op op, Value a, Value b) {
  return gt_emit(e, (Expr){(uint16_t)op, model->flags, model->bits, {a, b}});
}

static Value simplify_product(Emitter *e, const Expr *x) {
  if (!may_skip(e->fn, x, x->bits))
    return 0;
  if (is_float(e->fn, x->use[1], 1))
    return x->use[0];
  return is_float(e->fn, x->use[1], -1) ? op1(e, OP_FNEG, x->use[0]) : 0;
}

/* By a power of two it is exactly a product. */
static Value simplify_quotient(Emitter *e, const Expr *x) {
  double divisor = is_constant(x->use[1]) ? number_of(e->fn, x->use[1]) : 0;
  int exponent;
  if (!is_ordinary(divisor, x->bits) || fabs(frexp(divisor, &exponent)) != 0.5)
    return 0;
  Value inverse = float_constant(e->fn, x->bits, 1 / divisor);
  return inverse ? with_flags(e, x, OP_FMUL, x->use[0], inverse) : 0;
}

static Value simplify_multiply_add(Emitter *e, const Expr *x) {
  if (adds_nothing(e->fn, x, x->use[2]))
    return gt_emit(e, (Expr){OP_FMUL,
                             x->op == OP_FMA ? x->flags & ~GPUTD_CONTRACT : x->flags,
                             x->bits,
                             {x->use[0], x->use[1]}});
  return is_float(e->fn, x->use[1], 1) ? with_flags(e, x, OP_FADD, x->use[0], x->use[2]) : 0;
}

/* There and back again. */
static Value simplify_conversion(const Function *fn, const Expr *x) {
  const Inst *there = defined_by(fn, x->use[0], OP_FCONVERT);
  bool returns = there && bits_of(fn, use_of(there, 0)) == x->bits &&
                 bits_of(fn, x->use[0]) > x->bits && may_skip(fn, x, x->bits);
  return returns ? use_of(there, 0) : 0;
}

Value gt_simplify_float(Emitter *e, const Expr *x) {
  Function *fn = e->fn;
  if (x->op == OP_PK_FADD)
    return is_number(fn, x->use[1], 0) && (x->flags & GPUTD_NO_SIGNED_ZEROS) ? x->use[0] : 0;
  if (!is_variable(x->use[0]) && !is_variable(x->use[1]) && !is_variable(x->use[2])) {
    bool rounds_otherwise = fn->code.info.rounds_f32_to_zero || fn->code.info.rounds_f64_to_zero;
    return rounds_otherwise ? 0 : evaluate(fn, x);
  }
  switch (x->op) {
  case OP_FADD:
  case OP_FSUB:
    return adds_nothing(fn, x, x->use[1]) ? x->use[0] : 0;
  case OP_FMUL:
    return simplify_product(e, x);
  case OP_FDIV:
    return simplify_quotient(e, x);
  case OP_FMA:
  case OP_FMULADD:
    return simplify_multiply_add(e, x);
  case OP_FCONVERT:
    return simplify_conversion(fn, x);
  default:
    return 0;
  }
}
