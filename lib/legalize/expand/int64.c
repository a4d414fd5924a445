/* 64-bit integers. Sums, shifts and comparisons stay whole unless 32 bits will do; the rest is done
 * on halves. */
#include "legalize/expand/emulate.h"

typedef struct Halves {
  Value low, high;
} Halves;

static Halves halves(Emitter *e, Value value) {
  Value low = low_half(e, value);
  return (Halves){low, high_half(e, value)};
}

static Value zero_extend(Emitter *e, Value low) {
  return pack(e, low, dword(e, 0));
}

static Value on_low_halves(Emitter *e, unsigned op, Value a, Value b) {
  Value first = low_half(e, a);
  return op2(e, op, first, low_half(e, b));
}

static Value expand_bitwise(Emitter *e, const Expr *x) {
  Halves a = halves(e, x->use[0]), b = halves(e, x->use[1]);
  Value low = op2(e, x->op, a.low, b.low);
  return pack(e, low, op2(e, x->op, a.high, b.high));
}

static Value expand_select(Emitter *e, const Expr *x) {
  Halves a = halves(e, x->use[1]), b = halves(e, x->use[2]);
  Value low = choose(e, x->use[0], a.low, b.low);
  return pack(e, low, choose(e, x->use[0], a.high, b.high));
}

static bool has_zero_low_half(const Function *fn, Value value) {
  if (is_constant(value))
    return (uint32_t)constant_value(fn, value) == 0;
  const Inst *parts = defined_by(fn, value, OP_PACK);
  return parts && is_number(fn, use_of(parts, 0), 0);
}

/* Redoes the additions by which `high` comes from `old`, from `fresh`. 0 if it does not. */
static Value redo_additions(Emitter *e, Value high, Value old, Value fresh, unsigned depth) {
  const Inst *half = defined_by(e->fn, high, OP_HIGH), *sum = defined_by(e->fn, high, OP_IADD);
  if (half && use_of(half, 0) == old)
    return high_half(e, fresh);
  for (unsigned i = 0; sum && depth && i < 2; i++) {
    Value redone = redo_additions(e, use_of(sum, i), old, fresh, depth - 1);
    if (redone)
      return op2(e, OP_IADD, redone, other_use(sum, i));
  }
  return 0;
}

/* The wide part of a product can take an addend for nothing, before the cross terms. */
static Value add_into_product(Emitter *e, Value product, Value addend) {
  const Inst *parts = defined_by(e->fn, product, OP_PACK);
  const Inst *low = parts ? defined_by(e->fn, use_of(parts, 0), OP_LOW) : NULL;
  if (!low || op_of(e->fn, use_of(low, 0)) != OP_UMUL_WIDE ||
      op_of(e->fn, use_of(parts, 1)) != OP_IADD || info_of(e->fn, product)->block != e->block)
    return 0;
  Value sum = op2(e, OP_IADD, use_of(low, 0), addend);
  Value high = redo_additions(e, use_of(parts, 1), use_of(low, 0), sum, 2);
  return high ? pack(e, low_half(e, sum), high) : 0;
}

static Value expand_sum(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  if (gt_active_bits(fn, x) <= 32)
    return zero_extend(e, on_low_halves(e, x->op, x->use[0], x->use[1]));
  bool cannot_carry =
      has_zero_low_half(fn, x->use[1]) || (x->op == OP_IADD && has_zero_low_half(fn, x->use[0]));
  if (cannot_carry)
    return expand_bitwise(e, x);
  if (x->op != OP_IADD)
    return 0;
  Value sum = add_into_product(e, x->use[0], x->use[1]);
  return sum ? sum : add_into_product(e, x->use[1], x->use[0]);
}

static Value expand_product(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Halves a = halves(e, x->use[0]), b = halves(e, x->use[1]);
  if (gt_active_bits(fn, x) <= 32)
    return zero_extend(e, op2(e, OP_IMUL, a.low, b.low));
  bool is_unsigned = active_bits(fn, x->use[0]) <= 32 && active_bits(fn, x->use[1]) <= 32;
  if (!is_unsigned && gt_is_sign_extended(fn, x->use[0]) && gt_is_sign_extended(fn, x->use[1]))
    return op2(e, OP_SMUL_WIDE, a.low, b.low);
  Value product = op2(e, OP_UMUL_WIDE, a.low, b.low);
  if (is_unsigned)
    return product;
  Halves sum = halves(e, product);
  sum.high = op2(e, OP_IADD, sum.high, op2(e, OP_IMUL, a.low, b.high));
  return pack(e, sum.low, op2(e, OP_IADD, sum.high, op2(e, OP_IMUL, a.high, b.low)));
}

static Value add_wide_product(Emitter *e, Value a, Value b, Value addend) {
  return op2(e, OP_IADD, op2(e, OP_UMUL_WIDE, a, b), zero_extend(e, addend));
}

static Value expand_high_product(Emitter *e, const Expr *x) {
  Halves a = halves(e, x->use[0]), b = halves(e, x->use[1]);
  Halves first = halves(e, add_wide_product(e, a.high, b.low, op2(e, OP_UMULH, a.low, b.low)));
  Halves second = halves(e, add_wide_product(e, a.low, b.high, first.low));
  Value high = add_wide_product(e, a.high, b.high, first.high);
  high = op2(e, OP_IADD, high, zero_extend(e, second.high));
  return x->op == OP_SMULH ? signed_high_product(e, high, x->use[0], x->use[1]) : high;
}

static Value expand_shift(Emitter *e, const Expr *x) {
  Value amount = x->use[1];
  if (!is_constant(amount))
    return 0;
  uint64_t count = constant_value(e->fn, amount);
  assert(count < x->bits && "folding has reduced it");
  bool stays_narrow = MAX(gt_active_bits(e->fn, x), active_bits(e->fn, x->use[0])) <= 32;
  if (count < 32)
    return stays_narrow ? zero_extend(e, op2(e, x->op, low_half(e, x->use[0]), amount)) : 0;
  if (x->op == OP_SHL)
    return pack(e, dword(e, 0), op2k(e, OP_SHL, low_half(e, x->use[0]), count - 32));
  Value high = high_half(e, x->use[0]), low = op2k(e, x->op, high, count - 32);
  return pack(e, low, x->op == OP_ASHR ? sign_of(e, high) : dword(e, 0));
}

/* The result is two neighbouring 32-bit funnel shifts over the four dwords. */
static Value expand_funnel_shift(Emitter *e, const Expr *x) {
  Halves high = halves(e, x->use[0]), low = halves(e, x->use[1]);
  Value amount = low_half(e, x->use[2]), words[] = {low.low, low.high, high.low, high.high};
  Value is_upper = op2k(e, x->op == OP_FSHR ? OP_INE : OP_IEQ, op2k(e, OP_AND, amount, 32), 0);
  for (unsigned i = 0; i < 3; i++)
    words[i] = choose(e, is_upper, words[i + 1], words[i]);
  Value first = op3(e, x->op, words[1], words[0], amount);
  return pack(e, first, op3(e, x->op, words[2], words[1], amount));
}

static Value expand_zero_count(Emitter *e, const Expr *x) {
  Halves a = halves(e, x->use[0]);
  bool leading = x->op == OP_CTLZ;
  Op find = leading ? OP_FIND_MSB : OP_FIND_LSB;
  /* The OR adds 32 to a position, and leaves "none" at all ones. */
  Value far = op2k(e, OP_OR, op1(e, find, leading ? a.low : a.high), 32);
  Value count = op2(e, OP_UMIN, op1(e, find, leading ? a.high : a.low), far);
  return zero_extend(e, x->flags & GPUTD_NOT_ZERO ? count : op2k(e, OP_UMIN, count, 64));
}

static Value expand_unary(Emitter *e, const Expr *x) {
  Halves a = halves(e, x->use[0]);
  Value of_low = op1(e, x->op, a.low), of_high = op1(e, x->op, a.high);
  if (x->op == OP_CTPOP)
    return zero_extend(e, op2(e, OP_IADD, of_low, of_high));
  return pack(e, of_high, of_low);
}

static Value expand_comparison(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Value a = x->use[0], b = x->use[1];
  if (gt_is_sign_extended(fn, a) && gt_is_sign_extended(fn, b))
    return on_low_halves(e, x->op, a, b);
  if (active_bits(fn, a) <= 32 && active_bits(fn, b) <= 32)
    return on_low_halves(e, unsigned_comparison(x->op), a, b);
  /* x < 0, -1 < x, x <= -1 and 0 <= x test the sign. */
  bool is_strict = x->op == OP_SLT;
  if ((!is_strict && x->op != OP_SLE) || !(is_number(fn, b, is_strict ? 0 : UINT64_MAX) ||
                                           is_number(fn, a, is_strict ? UINT64_MAX : 0)))
    return 0;
  Value high = high_half(e, a);
  return op2(e, x->op, high, high_half(e, b));
}

Value gt_expand_64_bits(Emitter *e, const Expr *x) {
  Value a = x->use[0], b = x->use[1];
  switch (x->op) {
  case OP_IADD:
  case OP_ISUB:
    return expand_sum(e, x);
  case OP_IMUL:
    return expand_product(e, x);
  case OP_UMULH:
  case OP_SMULH:
    return expand_high_product(e, x);
  case OP_UMIN:
  case OP_SMIN:
    return choose(e, op2(e, x->op == OP_UMIN ? OP_ULT : OP_SLT, a, b), a, b);
  case OP_UMAX:
  case OP_SMAX:
    return choose(e, op2(e, x->op == OP_UMAX ? OP_ULT : OP_SLT, a, b), b, a);
  case OP_AND:
  case OP_OR:
  case OP_XOR:
    return expand_bitwise(e, x);
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR:
    return expand_shift(e, x);
  case OP_FSHL:
  case OP_FSHR:
    return expand_funnel_shift(e, x);
  case OP_CTLZ:
  case OP_CTTZ:
    return expand_zero_count(e, x);
  case OP_CTPOP:
  case OP_BITREVERSE:
  case OP_BSWAP:
    return expand_unary(e, x);
  case OP_SELECT:
    return expand_select(e, x);
  default:
    return is_comparison(x->op) ? expand_comparison(e, x) : 0;
  }
}

/* For a chip with no 64-bit sums, shifts or comparisons */

static Value split_sum(Emitter *e, const Expr *x) {
  Value a = low_half(e, x->use[0]), b = low_half(e, x->use[1]), low = op2(e, x->op, a, b);
  Value a_high = high_half(e, x->use[0]), high = op2(e, x->op, a_high, high_half(e, x->use[1]));
  bool adds = x->op == OP_IADD;
  Value carries = adds ? op2(e, OP_ULT, low, b) : op2(e, OP_ULT, a, b);
  Value minus_carry = dword_if(e, carries, -1);
  return pack(e, low, op2(e, adds ? OP_ISUB : OP_IADD, high, minus_carry));
}

static Value split_shift(Emitter *e, const Expr *x) {
  Value low = low_half(e, x->use[0]), high = high_half(e, x->use[0]);
  Value amount = op2k(e, OP_AND, x->use[1], 31);
  Value is_far = op2k(e, OP_INE, op2k(e, OP_AND, x->use[1], 32), 0);
  Value across = op3(e, x->op == OP_SHL ? OP_FSHL : OP_FSHR, high, low, amount);
  Value within = op2(e, x->op, x->op == OP_SHL ? low : high, amount);
  Value filling = x->op == OP_ASHR ? sign_of(e, high) : dword(e, 0);
  Value filled = choose(e, is_far, filling, within), crossed = choose(e, is_far, within, across);
  return x->op == OP_SHL ? pack(e, filled, crossed) : pack(e, crossed, filled);
}

static Value split_comparison(Emitter *e, const Expr *x) {
  Halves a = halves(e, x->use[0]), b = halves(e, x->use[1]);
  Value of_low = op2(e, unsigned_comparison(x->op), a.low, b.low);
  Value of_high = op2(e, x->op, a.high, b.high);
  if (is_equality(x->op))
    return op2(e, x->op == OP_IEQ ? OP_AND : OP_OR, of_low, of_high);
  return choose(e, op2(e, OP_IEQ, a.high, b.high), of_low, of_high);
}

Value gt_split_64_bits(Emitter *e, const Expr *x) {
  assert(bits_of(e->fn, x->use[0]) == 64);
  if (x->op == OP_IADD || x->op == OP_ISUB)
    return split_sum(e, x);
  if (gt_op_infos[x->op].signature == SIGNATURE_SHIFT)
    return split_shift(e, x);
  return is_comparison(x->op) ? split_comparison(e, x) : 0;
}
