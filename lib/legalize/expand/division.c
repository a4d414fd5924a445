/* Integer division, as a multiplication by the divisor's reciprocal. */
#include "legalize/expand/expand.h"

/* Granlund and Montgomery, "Division by invariant integers using multiplication", 1994. */
static Value divide_by_constant(Emitter *e, Value a, uint64_t divisor) {
  assert(divisor && !is_power_of_two(divisor) && "folding makes that a shift");
  unsigned bits = bits_of(e->fn, a), shift = bit_length(divisor) - 1;
  /* 2^(bits + shift) / divisor, by long division. */
  uint64_t factor = 0, remainder = UINT64_C(1) << shift;
  for (unsigned i = 0; i < bits; i++) {
    bool fits = remainder >= divisor - remainder;
    factor = 2 * factor + (fits ? 1 : 0);
    remainder = fits ? remainder - (divisor - remainder) : 2 * remainder;
  }
  if (divisor - remainder < UINT64_C(1) << shift || active_bits(e->fn, a) < bits)
    return op2k(e, OP_LSHR, op2k(e, OP_UMULH, a, factor + 1), shift);
  /* The factor needs one bit more than a register has, so its top bit is added separately. */
  factor = 2 * factor + (remainder >= divisor - remainder ? 1 : 0);
  Value partial = op2k(e, OP_UMULH, a, factor + 1);
  Value half_rest = op2k(e, OP_LSHR, op2(e, OP_ISUB, a, partial), 1);
  return op2k(e, OP_LSHR, op2(e, OP_IADD, half_rest, partial), shift);
}

/* A little under 2^32 / b, to about 22 bits. */
static Value estimate_inverse_32(Emitter *e, Value b) {
  Value reciprocal = op1(e, OP_NATIVE_RCP, convert(e, OP_UITOFP, 32, b));
  Value inverse = convert(e, OP_FPTOUI, 32, op2f(e, OP_FMUL, reciprocal, 0x1.fffffcp31));
  return op1(e, OP_PREFER_SCALAR, inverse);
}

/* A little under 2^64 / b, to about 22 bits. */
static Value estimate_inverse_64(Emitter *e, Value b) {
  Value low = convert(e, OP_UITOFP, 32, low_half(e, b));
  Value high = convert(e, OP_UITOFP, 32, high_half(e, b));
  Value whole = op3(e, OP_FMULADD, high, float_constant(e, 32, 0x1p32), low);
  Value inverse = op2f(e, OP_FMUL, op1(e, OP_NATIVE_RCP, whole), 0x1.fffff8p63);
  high = op1(e, OP_FTRUNC, op2f(e, OP_FMUL, inverse, 0x1p-32));
  low = op3(e, OP_FMULADD, high, float_constant(e, 32, -0x1p32), inverse);
  low = op1(e, OP_PREFER_SCALAR, convert(e, OP_FPTOUI, 32, low));
  return pack(e, low, op1(e, OP_PREFER_SCALAR, convert(e, OP_FPTOUI, 32, high)));
}

/* Rodeheffer, "Software integer division", 2008: Newton's steps on the inverse leave a quotient
 * that is at most 2 short. */
static Value divide_by_variable(Emitter *e, Value a, Value b, bool wants_remainder) {
  unsigned bits = bits_of(e->fn, a);
  Value inverse = bits == 32 ? estimate_inverse_32(e, b) : estimate_inverse_64(e, b);
  for (unsigned step = 0; step < bits / 32; step++) {
    Value error = op2(e, OP_IMUL, negate(e, b), inverse);
    inverse = op2(e, OP_IADD, inverse, op2(e, OP_UMULH, inverse, error));
  }
  Value quotient = op2(e, OP_UMULH, a, inverse);
  Value remainder = op2(e, OP_ISUB, a, op2(e, OP_IMUL, quotient, b));
  for (unsigned step = 0; step < 2; step++) {
    Value is_short = op2(e, OP_ULE, b, remainder);
    if (!wants_remainder)
      quotient = choose(e, is_short, op2k(e, OP_IADD, quotient, 1), quotient);
    Value less = op2(e, OP_ISUB, remainder, b);
    remainder =
        bits == 32 ? op2(e, OP_UMIN, less, remainder) : choose(e, is_short, less, remainder);
  }
  return wants_remainder ? remainder : quotient;
}

/* The pass "bypass" has made a long division rare, so no part of it moves out of its loop. */
static Value divide_in_place(Emitter *e, const Expr *x) {
  const uint32_t *preheaders = e->preheaders;
  e->preheaders = NULL;
  Value result = divide_by_variable(e, x->use[0], x->use[1], x->op == OP_UREM);
  e->preheaders = preheaders;
  return result;
}

/* (a + 1/2) / b is at least 1/2b from any integer, which is more than the error of floats. */
static Value divide_short(Emitter *e, Value a, Value b) {
  Value reciprocal = op1(e, OP_NATIVE_RCP, convert(e, OP_UITOFP, 32, b));
  Value dividend = op2f(e, OP_FADD, convert(e, OP_UITOFP, 32, a), 0.5);
  Value quotient = convert(e, OP_FPTOUI, 32, op2(e, OP_FMUL, dividend, reciprocal));
  return op1(e, OP_PREFER_SCALAR, quotient);
}

/* A divisor that needs more than 32 bits leaves the whole dividend over. */
static Value divide_dword(Emitter *e, Op op, Value a, Value wide_divisor) {
  Value fits = op2k(e, OP_IEQ, high_half(e, wide_divisor), 0);
  Value result = op2(e, op, a, low_half(e, wide_divisor));
  return pack(e, choose(e, fits, result, op == OP_UDIV ? dword(e, 0) : a), dword(e, 0));
}

static Value expand_unsigned(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Value a = x->use[0], b = x->use[1];
  if (x->bits == 64 && active_bits(fn, a) <= 32)
    return divide_dword(e, x->op, low_half(e, a), b);
  enum { SHORT_BITS = 19 };
  if (!is_constant(b) && (x->bits == 64 || active_bits(fn, a) > SHORT_BITS))
    return x->bits == 64 ? divide_in_place(e, x) : divide_by_variable(e, a, b, x->op == OP_UREM);
  if (is_number(fn, b, 0))
    return like(e, a, 0);
  Value quotient =
      is_constant(b) ? divide_by_constant(e, a, constant_value(fn, b)) : divide_short(e, a, b);
  return x->op == OP_UDIV ? quotient : op2(e, OP_ISUB, a, op2(e, OP_IMUL, quotient, b));
}

/* The quotient by a positive constant. */
static Value divide_signed_by_constant(Emitter *e, Value a, uint64_t divisor) {
  unsigned bits = bits_of(e->fn, a), shift = bit_length(divisor) - 1;
  assert(divisor > 1);
  if (is_power_of_two(divisor)) {
    Value bias = op2k(e, OP_LSHR, sign_of(e, a), bits - shift);
    return op2k(e, OP_ASHR, op2(e, OP_IADD, a, bias), shift);
  }
  if (bits == 64)
    return 0;
  /* The short factor fits a signed register; the long one wraps, and `a` makes up for that. The
   * most negative dividend bears the greatest error that is still harmless. */
  uint64_t power = UINT64_C(1) << (31 + shift);
  bool is_short = divisor - power % divisor <= UINT64_C(1) << shift;
  while (is_short && shift > 1 && divisor - power / 2 % divisor <= UINT64_C(1) << (shift - 1)) {
    power /= 2;
    shift--;
  }
  Value product = op2k(e, OP_SMULH, a, (is_short ? power : 2 * power) / divisor + 1);
  Value floor = is_short ? op2k(e, OP_ASHR, product, shift - 1)
                         : op2k(e, OP_ASHR, op2(e, OP_IADD, product, a), shift);
  return op2(e, OP_IADD, floor, op2k(e, OP_LSHR, a, 31));
}

static Value expand_signed(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Value a = x->use[0], b = x->use[1];
  bool divides = x->op == OP_SDIV;
  if (is_constant(b) && signed_value(fn, b) > 1 && active_bits(fn, a) == x->bits) {
    Value quotient = divide_signed_by_constant(e, a, constant_value(fn, b));
    if (quotient)
      return divides ? quotient : op2(e, OP_ISUB, a, op2(e, OP_IMUL, quotient, b));
  }
  Value sign_a = sign_of(e, a), sign_b = sign_of(e, b), magnitude[2];
  for (unsigned i = 0; i < 2; i++) {
    Value value = x->use[i], sign = i ? sign_b : sign_a;
    if (is_constant(sign) || (x->bits == 64 && !gt_is_sign_extended(fn, value))) {
      magnitude[i] = apply_sign(e, value, sign);
    } else {
      Value low = x->bits == 64 ? low_half(e, value) : value;
      magnitude[i] = convert(e, OP_ZEXT, x->bits, op2(e, OP_SMAX, low, negate(e, low)));
    }
  }
  Value result = op2(e, divides ? OP_UDIV : OP_UREM, magnitude[0], magnitude[1]);
  return apply_sign(e, result, divides ? sign_of(e, op2(e, OP_XOR, a, b)) : sign_a);
}

Value gt_expand_division(Emitter *e, const Expr *x) {
  return has_trait(x->op, SIGN_EXTENDS) ? expand_signed(e, x) : expand_unsigned(e, x);
}
