/* Float operations that take several instructions. The machine's reciprocal and roots are good to
 * 1 ulp, and take denormals for zero. Correctly rounded division is left to selection, because the
 * instructions that help with it belong to one family. */
#include "legalize/expand/expand.h"

static Flush flush_of_singles(const Emitter *e) {
  return e->fn->code.info.flush_f32_denormals;
}

/* For an expansion that ends in its own operation, on operands that the machine can take. */
static Value emit_unexpanded(Emitter *e, Expr x) {
  Value (*lower)(Emitter *, const Expr *) = e->lower;
  e->lower = NULL;
  Value result = gt_emit(e, x);
  e->lower = lower;
  return result;
}

/* Division */

static bool is_one(Emitter *e, Value value) {
  return value == float_constant(e, bits_of(e->fn, value), 1);
}

static Value times(Emitter *e, Value a, Value b) {
  return is_one(e, a) ? b : op2(e, OP_FMUL, a, b);
}

/* Divides the mantissas, which can neither overflow nor underflow, and scales afterwards. */
static Value divide_relaxed(Emitter *e, Value a, Value b) {
  Value reciprocal = op1(e, OP_NATIVE_RCP, op1(e, OP_FREXP_MANT, b));
  Value b_exponent = convert(e, OP_FREXP_EXP, 32, b);
  if (is_one(e, a))
    return op2(e, OP_FLDEXP, reciprocal, negate(e, b_exponent));
  Value quotient = op2(e, OP_FMUL, op1(e, OP_FREXP_MANT, a), reciprocal);
  return op2(e, OP_FLDEXP, quotient, op2(e, OP_ISUB, convert(e, OP_FREXP_EXP, 32, a), b_exponent));
}

/* Without denormals, only a divisor so large that its reciprocal would be flushed needs care. */
static Value divide_relaxed_flushing(Emitter *e, Value a, Value b) {
  if (is_one(e, a))
    return op1(e, OP_NATIVE_RCP, b);
  Value is_moderate = op2f(e, OP_FULE, op1(e, OP_FABS, b), 0x1p96);
  Value scale = choose(e, is_moderate, float_constant(e, 32, 1), float_constant(e, 32, 0x1p-32));
  Value quotient = op2(e, OP_FMUL, a, op1(e, OP_NATIVE_RCP, op2(e, OP_FMUL, b, scale)));
  return op2(e, OP_FMUL, scale, quotient);
}

static Value divide_double_approximately(Emitter *e, Value a, Value b) {
  Value estimate = op1(e, OP_NATIVE_RCP, b), reciprocal = estimate;
  for (unsigned step = 0; step < 2; step++) {
    Value error = residual(e, b, reciprocal, float_constant(e, 64, 1));
    reciprocal = op3(e, OP_FMA, error, reciprocal, reciprocal);
  }
  Value quotient = times(e, a, reciprocal);
  quotient = op3(e, OP_FMA, residual(e, b, quotient, a), reciprocal, quotient);
  /* The steps make a NaN of any infinity, and lose the sign of a zero. */
  return choose(e, op2f(e, OP_FONE, quotient, 0), quotient, times(e, a, estimate));
}

/* Scaling a rounded quotient down to a denormal rounds it again. Where that would be a tie, this
 * moves the quotient one place towards the true one. Even if results are flushed, a tie decides
 * between 0 and the least normal number. */
static Value avoid_false_tie(Emitter *e, Value quotient, Value exponent, Value a, Value b) {
  enum { LEAST_PLACE = -1074 };
  Value units = op2(e, OP_FLDEXP, quotient, op2k(e, OP_ISUB, exponent, (uint64_t)LEAST_PLACE));
  Value is_tie = op2f(e, OP_FOEQ, op1(e, OP_FFRACT, op1(e, OP_FABS, units)), 0.5);
  Value rest = residual(e, quotient, b, a), sign = sign_of(e, op2(e, OP_XOR, rest, a));
  Value moves = op2(e, OP_AND, is_tie, op2f(e, OP_FONE, rest, 0));
  return choose(e, moves, op2(e, OP_IADD, quotient, op2k(e, OP_OR, sign, 1)), quotient);
}

/* The exact sequence needs denormals on the way, but not for mantissas. */
static Value divide_double_flushing(Emitter *e, Value a, Value b) {
  Value dividend = op1(e, OP_FREXP_MANT, a), divisor = op1(e, OP_FREXP_MANT, b);
  Value exponent = convert(e, OP_FREXP_EXP, 32, a);
  exponent = op2(e, OP_ISUB, exponent, convert(e, OP_FREXP_EXP, 32, b));
  Value quotient = emit_unexpanded(e, (Expr){OP_FDIV, 0, 64, {dividend, divisor}});
  quotient = avoid_false_tie(e, quotient, exponent, dividend, divisor);
  return op2(e, OP_FLDEXP, quotient, exponent);
}

/* The rounded reciprocal of a constant single, if both are normal; else 0. */
static Value constant_reciprocal(Emitter *e, Value divisor) {
  if (!is_constant(divisor) || bits_of(e->fn, divisor) != 32)
    return 0;
  double number = single_of(e->fn, divisor), magnitude = number < 0 ? -number : number;
  return magnitude >= 0x1p-126 && magnitude <= 0x1p126 ? float_constant(e, 32, 1 / number) : 0;
}

static Value expand_division(Emitter *e, const Expr *x) {
  Value a = x->use[0], b = x->use[1], reciprocal = constant_reciprocal(e, b);
  /* The product is within 1.5 ulp, and exact for a power of two. */
  if (reciprocal && ((x->flags & (GPUTD_APPROXIMATE | GPUTD_RELAXED)) ||
                     !(constant_value(e->fn, b) & low_mask(23))))
    return op2(e, OP_FMUL, a, reciprocal);
  if (x->flags & GPUTD_APPROXIMATE)
    return x->bits == 32 ? times(e, a, op1(e, OP_NATIVE_RCP, b))
                         : divide_double_approximately(e, a, b);
  if (x->bits == 64)
    return e->fn->code.info.flush_f64_denormals ? divide_double_flushing(e, a, b) : 0;
  if (x->flags & GPUTD_RELAXED)
    return flush_of_singles(e) == FLUSH_ALL ? divide_relaxed_flushing(e, a, b)
                                            : divide_relaxed(e, a, b);
  if (flush_of_singles(e) == FLUSH_NONE)
    return 0;
  /* The exact sequence needs denormals on the way. A double quotient rounds to the same single. */
  a = convert(e, OP_FCONVERT, 64, a);
  b = convert(e, OP_FCONVERT, 64, b);
  return convert(e, OP_FCONVERT, 32, emit_unexpanded(e, (Expr){OP_FDIV, 0, 64, {a, b}}));
}

/* Square roots */

/* Goldschmidt's iteration refines the root and half its reciprocal together. */
static Value refine_root(Emitter *e, Value a, unsigned corrections) {
  Value estimate = op1(e, OP_NATIVE_RSQ, a);
  Value root = op2(e, OP_FMUL, a, estimate), half_inverse = op2f(e, OP_FMUL, estimate, 0.5);
  Value error = residual(e, half_inverse, root, float_constant(e, bits_of(e->fn, a), 0.5));
  root = op3(e, OP_FMA, root, error, root);
  half_inverse = op3(e, OP_FMA, half_inverse, error, half_inverse);
  for (unsigned step = 0; step < corrections; step++)
    root = op3(e, OP_FMA, residual(e, root, root, a), half_inverse, root);
  return root;
}

/* The estimate is within 1 ulp, so the sign of a residual tells whether a neighbour is nearer. */
static Value round_root(Emitter *e, Value a) {
  Value estimate = op1(e, OP_NATIVE_SQRT, a), zero = dword(e, 0);
  Value below = op2k(e, OP_ISUB, estimate, 1), above = op2k(e, OP_IADD, estimate, 1);
  Value root = choose(e, op2(e, OP_FOLE, residual(e, below, estimate, a), zero), below, estimate);
  return choose(e, op2(e, OP_FOLT, zero, residual(e, above, estimate, a)), above, root);
}

static Value expand_root(Emitter *e, const Expr *x) {
  Value a = x->use[0];
  bool is_single = x->bits == 32, is_relaxed = is_single && (x->flags & GPUTD_RELAXED);
  if ((is_single && (x->flags & GPUTD_APPROXIMATE)) ||
      (is_relaxed && flushes_inputs(flush_of_singles(e))))
    return op1(e, OP_NATIVE_SQRT, a);

  /* Small operands are scaled up, so that neither they nor the residuals are denormal. */
  int32_t single_scale = is_relaxed ? 32 : 64, scale = is_single ? single_scale : 256;
  double smallest = is_relaxed ? 0x1p-126 : 0x1p-96;
  Value is_small = op2f(e, OP_FOLT, a, is_single ? smallest : 0x1p-767);
  Value scaled = op2(e, OP_FLDEXP, a, dword_if(e, is_small, scale)), root;
  if (is_relaxed)
    root = op1(e, OP_NATIVE_SQRT, scaled);
  else if (is_single && flush_of_singles(e) == FLUSH_NONE)
    root = round_root(e, scaled);
  else
    root = refine_root(e, scaled, x->bits / 32);
  root = op2(e, OP_FLDEXP, root, dword_if(e, is_small, -scale / 2));
  if (is_relaxed)
    return root;
  return choose(e, op2k(e, OP_FCLASS, scaled, FCLASS_ZERO | FCLASS_POSITIVE_INFINITY), scaled,
                root);
}

/* Rounding */

static Value copy_sign(Emitter *e, Value magnitude, Value sign) {
  Value mask = dword(e, INT32_MAX);
  if (bits_of(e->fn, magnitude) == 32)
    return op3(e, OP_BIT_SELECT, mask, magnitude, sign);
  Value low = low_half(e, magnitude), high = high_half(e, magnitude);
  return pack(e, low, op3(e, OP_BIT_SELECT, mask, high, high_half(e, sign)));
}

static Value expand_round(Emitter *e, const Expr *x) {
  Value a = x->use[0], whole = op1(e, OP_FTRUNC, a);
  Value stays = op2f(e, OP_FULT, op1(e, OP_FABS, op2(e, OP_FSUB, a, whole)), 0.5);
  Value step = choose(e, stays, like(e, a, 0), float_constant(e, x->bits, 1));
  return op2(e, OP_FADD, whole, copy_sign(e, step, a));
}

/* For chips that cannot round a double. Adding 2^52 pushes the fraction out. */
static Value round_double(Emitter *e, unsigned op, Value a) {
  Value magnitude = op1(e, OP_FABS, a);
  if (op == OP_FTRUNC)
    return copy_sign(e, op1(e, OP_FFLOOR, magnitude), a);
  if (op == OP_FRINT) {
    Value rounded = op2f(e, OP_FADD, op2f(e, OP_FADD, magnitude, 0x1p52), -0x1p52);
    return choose(e, op2f(e, OP_FULT, magnitude, 0x1p52), copy_sign(e, rounded, a), a);
  }
  assert(op == OP_FFLOOR || op == OP_FCEIL);
  Value nearest = op1(e, OP_FRINT, a);
  Value overshot = op == OP_FFLOOR ? op2(e, OP_FOLT, a, nearest) : op2(e, OP_FOLT, nearest, a);
  Value stepped = op2f(e, OP_FADD, nearest, op == OP_FFLOOR ? -1 : 1);
  return choose(e, overshot, copy_sign(e, stepped, a), nearest);
}

/* The difference rounds up to 1 for a small negative operand. */
static Value expand_fraction(Emitter *e, const Expr *x) {
  Value a = x->use[0], fraction = op2(e, OP_FSUB, a, op1(e, OP_FFLOOR, a));
  Value below_one = op2k(e, OP_ISUB, float_constant(e, x->bits, 1), 1);
  return choose(e, op2(e, OP_FOLT, below_one, fraction), below_one, fraction);
}

/* Angles */

/* Taking off the nearest number of whole turns is exact, and leaves a small angle as it is. Adding
 * 0 to that number does the same for -0. */
static Value reduce_angle(Emitter *e, const Expr *x) {
  Value whole = op2f(e, OP_FADD, op1(e, OP_FRINT, x->use[0]), 0);
  return emit_unexpanded(e, (Expr){x->op, x->flags, 32, {op2(e, OP_FSUB, x->use[0], whole)}});
}

/* Minimum and maximum */

static bool is_quiet(const Function *fn, Value value, unsigned depth) {
  if (is_constant(value)) {
    unsigned bits = bits_of(fn, value);
    uint64_t infinity = bits == 32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    return (constant_value(fn, value) & low_mask(bits - 1)) <= infinity;
  }
  const Inst *def = info_of(fn, value)->def;
  if (depth && (def->op == OP_FNEG || def->op == OP_FABS))
    return is_quiet(fn, use_of(def, 0), depth - 1);
  if (depth && def->op == OP_SELECT)
    return is_quiet(fn, use_of(def, 1), depth - 1) && is_quiet(fn, use_of(def, 2), depth - 1);
  return has_trait(def->op, MAKES_FLOAT);
}

/* In IEEE mode, the machine answers a signalling NaN with a NaN, not with the other operand. */
static Value expand_min_max(Emitter *e, const Expr *x) {
  enum { DEPTH = 3 };
  bool needs_no_flush = x->flags & GPUTD_NO_SIGNED_ZEROS;
  if ((x->flags & GPUTD_NO_NANS) || (e->fn->code.info.no_ieee_mode && needs_no_flush))
    return 0;
  Expr quiet = *x;
  for (unsigned i = 0; i < 2; i++)
    if (!is_quiet(e->fn, x->use[i], DEPTH))
      quiet.use[i] = op1(e, OP_FCANONICALIZE, x->use[i]);
  return quiet.use[0] == x->use[0] && quiet.use[1] == x->use[1] ? 0 : gt_emit(e, quiet);
}

static Value expand_minimum_maximum(Emitter *e, const Expr *x) {
  Value a = x->use[0], b = x->use[1];
  uint16_t op = x->op == OP_FMINIMUM ? OP_FMIN : OP_FMAX;
  Value number = gt_emit(e, (Expr){op, GPUTD_NO_NANS, x->bits, {a, b}});
  if (x->flags & GPUTD_NO_NANS)
    return number;
  Value nan = like(e, a, x->bits == 32 ? 0x7fc00000 : UINT64_C(0x7ff8) << 48);
  return choose(e, op2(e, OP_FORD, a, b), number, nan);
}

Value gt_expand_float(Emitter *e, const Expr *x) {
  switch (x->op) {
  case OP_FDIV:
    return expand_division(e, x);
  case OP_FSQRT:
    return expand_root(e, x);
  case OP_FCOPYSIGN:
    return copy_sign(e, x->use[0], x->use[1]);
  case OP_FMIN:
  case OP_FMAX:
    return expand_min_max(e, x);
  case OP_FMINIMUM:
  case OP_FMAXIMUM:
    return expand_minimum_maximum(e, x);
  case OP_FROUND:
    return expand_round(e, x);
  case OP_FFRACT:
    return expand_fraction(e, x);
  case OP_NATIVE_SIN:
  case OP_NATIVE_COS:
    return reduce_angle(e, x);
  case OP_FFLOOR:
  case OP_FCEIL:
  case OP_FTRUNC:
  case OP_FRINT:
    return x->bits == 64 ? round_double(e, x->op, x->use[0]) : 0;
  default:
    return 0;
  }
}
