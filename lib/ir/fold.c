/* Constant folding and algebraic identities. An undefined operand counts as 0. Commutative
 * operations arrive with any constant on the right.
 *
 * A shift takes its amount modulo its width, as the hardware does. Later passes drop the masks that
 * this makes needless, so an amount that turns out to be constant must fold by the same rule. */
#include "ir/emit.h"

/* (x op c) op d is x op (c op d). */
static Value join_constants(Emitter *e, const Expr *x) {
  const Inst *inner = defined_with_constant(e->fn, x->use[0], x->op);
  if (!inner || !is_constant(x->use[1]))
    return 0;
  Value joined = op2(e, x->op, use_of(inner, 1), x->use[1]);
  uint16_t flags = x->flags & inner->flags & GPUTD_NO_UNSIGNED_WRAP;
  return gt_emit(e, (Expr){x->op, flags, x->bits, {use_of(inner, 0), joined}});
}

static Value fold_subtraction(Emitter *e, const Expr *x) {
  Value a = x->use[0], b = x->use[1];
  if (a == b)
    return like(e, a, 0);
  if (!is_constant(b))
    return 0;
  Value opposite = negate(e, b);
  uint16_t flags = opposite == b ? 0 : x->flags & GPUTD_NO_SIGNED_WRAP;
  return gt_emit(e, (Expr){OP_IADD, flags, x->bits, {a, opposite}});
}

static Value fold_product(Emitter *e, const Expr *x) {
  if (!is_constant(x->use[1]))
    return 0;
  uint64_t factor = constant_value(e->fn, x->use[1]);
  if (factor == 0)
    return like(e, x->use[0], 0);
  if (factor == low_mask(x->bits))
    return negate(e, x->use[0]);
  if (!is_power_of_two(factor))
    return join_constants(e, x);
  unsigned count = count_trailing_zeros(factor);
  uint16_t flags = count + 1 < x->bits ? x->flags : 0;
  return gt_emit(e, (Expr){OP_SHL, flags, x->bits, {x->use[0], dword(e, count)}});
}

static Value fold_unsigned_division(Emitter *e, const Expr *x) {
  if (!is_constant(x->use[1]) || !is_power_of_two(constant_value(e->fn, x->use[1])))
    return 0;
  uint64_t divisor = constant_value(e->fn, x->use[1]);
  return x->op == OP_UDIV ? op2k(e, OP_LSHR, x->use[0], count_trailing_zeros(divisor))
                          : op2k(e, OP_AND, x->use[0], divisor - 1);
}

static Value fold_and(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Value a = x->use[0], b = x->use[1];
  if (a == b)
    return a;
  if (!is_constant(b))
    return uninverted(fn, b) == a ? like(e, a, 0) : 0;
  uint64_t possible = low_mask(active_bits(fn, a)), kept = constant_value(fn, b) & possible;
  if (kept == 0)
    return like(e, a, 0);
  return kept == possible ? a : join_constants(e, x);
}

static Value fold_or(Emitter *e, const Expr *x) {
  Value a = x->use[0], b = x->use[1];
  if (a == b || is_number(e->fn, b, 0))
    return a;
  if (is_number(e->fn, b, UINT64_MAX) || uninverted(e->fn, b) == a)
    return like(e, a, UINT64_MAX);
  /* A vector's narrow elements, taken out of a dword and put back. */
  const Inst *first = defined_with_constant(e->fn, a, OP_AND);
  const Inst *second = first ? defined_with_constant(e->fn, b, OP_AND) : NULL;
  if (second && use_of(first, 0) == use_of(second, 0))
    return op2(e, OP_AND, use_of(first, 0), op2(e, OP_OR, use_of(first, 1), use_of(second, 1)));
  return join_constants(e, x);
}

/* The comparison that is true exactly when `inst` is false. */
static Value opposite_comparison(Emitter *e, const Inst *inst) {
  static const struct {
    uint8_t op;
    bool swaps;
  } opposites[NUM_IR_OPS] = {
      [OP_IEQ] = {OP_INE, false},   [OP_INE] = {OP_IEQ, false},   [OP_ULT] = {OP_ULE, true},
      [OP_ULE] = {OP_ULT, true},    [OP_SLT] = {OP_SLE, true},    [OP_SLE] = {OP_SLT, true},
      [OP_FOEQ] = {OP_FUNE, false}, [OP_FUNE] = {OP_FOEQ, false}, [OP_FONE] = {OP_FUEQ, false},
      [OP_FUEQ] = {OP_FONE, false}, [OP_FOLT] = {OP_FULE, true},  [OP_FULE] = {OP_FOLT, true},
      [OP_FOLE] = {OP_FULT, true},  [OP_FULT] = {OP_FOLE, true},  [OP_FORD] = {OP_FUNO, false},
      [OP_FUNO] = {OP_FORD, false}};
  Op op = opposites[inst->op].op;
  assert(op && "every comparison has an opposite");
  Value a = use_of(inst, 0), b = use_of(inst, 1);
  return opposites[inst->op].swaps ? op2(e, op, b, a) : op2(e, op, a, b);
}

static Value fold_xor(Emitter *e, const Expr *x) {
  Value a = x->use[0], b = x->use[1];
  if (a == b)
    return like(e, a, 0);
  if (is_number(e->fn, b, 0))
    return a;
  if (b == boolean(true) && is_comparison(op_of(e->fn, a)))
    return opposite_comparison(e, info_of(e->fn, a)->def);
  return join_constants(e, x);
}

/* (x >> n) << n only clears the low bits, with or without a mask between the shifts. A mask that
 * no bit field stands for also lets a shorter shift to the left go. */
static Value fold_shift_back(Emitter *e, const Expr *x, uint64_t count) {
  const Inst *masked = defined_with_constant(e->fn, x->use[0], OP_AND);
  const Inst *inner = defined_with_constant(e->fn, masked ? use_of(masked, 0) : x->use[0], OP_LSHR);
  if (!inner)
    return 0;
  uint64_t mask = masked ? constant_value(e->fn, use_of(masked, 1)) : UINT64_MAX;
  uint64_t right = constant_value(e->fn, use_of(inner, 1)) % x->bits;
  if (right != count && (right < count || (mask & 1)))
    return 0;
  return op2k(e, OP_AND, op2k(e, OP_LSHR, use_of(inner, 0), right - count), mask << count);
}

static Value fold_shift_by_constant(Emitter *e, const Expr *x, uint64_t count) {
  const Function *fn = e->fn;
  Value a = x->use[0];
  assert(count < x->bits);
  if (count == 0)
    return a;
  if (x->op == OP_LSHR && count >= active_bits(fn, a))
    return like(e, a, 0);
  if (x->use[1] != dword(e, (uint32_t)count))
    return gt_emit(e, (Expr){x->op, x->flags, x->bits, {a, dword(e, (uint32_t)count)}});

  const Inst *inner = defined_with_constant(fn, a, x->op);
  if (inner) {
    uint64_t total = count + constant_value(fn, use_of(inner, 1)) % x->bits;
    if (total >= x->bits && x->op != OP_ASHR)
      return like(e, a, 0);
    return op2k(e, x->op, use_of(inner, 0), MIN(total, x->bits - 1));
  }
  if (x->op == OP_SHL)
    return fold_shift_back(e, x, count);
  inner = defined_with_constant(fn, a, OP_SHL);
  if (!inner || use_of(inner, 1) != x->use[1])
    return 0;
  /* (x << n) >> n extends the low bits. */
  unsigned kept = x->bits - (unsigned)count;
  if (x->op == OP_LSHR)
    return op2k(e, OP_AND, use_of(inner, 0), low_mask(kept));
  return kept == 32 && x->bits == 64
             ? convert(e, OP_SEXT, 64, convert(e, OP_TRUNC, 32, use_of(inner, 0)))
             : 0;
}

static Value fold_shift(Emitter *e, const Expr *x) {
  Value a = x->use[0], amount = x->use[1];
  if (is_number(e->fn, a, 0))
    return like(e, a, 0);
  if (x->op == OP_ASHR && active_bits(e->fn, a) < x->bits)
    return op2(e, OP_LSHR, a, amount);
  if (!is_constant(amount))
    return 0;
  return fold_shift_by_constant(e, x, constant_value(e->fn, amount) % x->bits);
}

/* All ones or none, by a number's sign, is a shift. */
static Value fold_sign_mask(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  const Inst *test = defined_by(fn, x->use[0], OP_SLT);
  if (!test || bits_of(fn, use_of(test, 0)) != 32 || !is_number(fn, x->use[1], UINT32_MAX) ||
      !is_number(fn, x->use[2], 0))
    return 0;
  if (is_number(fn, use_of(test, 1), 0))
    return op2k(e, OP_ASHR, use_of(test, 0), 31);
  return is_number(fn, use_of(test, 0), UINT32_MAX)
             ? op2k(e, OP_ASHR, invert(e, use_of(test, 1)), 31)
             : 0;
}

static Value fold_select(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Value condition = x->use[0], a = x->use[1], b = x->use[2];
  if (is_constant(condition))
    return constant_value(fn, condition) ? a : b;
  if (a == b || is_undefined(b))
    return a;
  if (is_undefined(a))
    return b;
  const Inst *inversion = defined_with_constant(fn, condition, OP_XOR);
  if (inversion)
    return choose(e, use_of(inversion, 0), b, a);
  if (x->bits != 1)
    return x->bits == 32 && is_constant(a) && is_constant(b) ? fold_sign_mask(e, x) : 0;
  if (a == boolean(true))
    return op2(e, OP_OR, condition, b);
  if (b == boolean(false))
    return op2(e, OP_AND, condition, a);
  return 0;
}

static Value fold_comparison(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Value a = x->use[0], b = x->use[1];
  unsigned bits = bits_of(fn, a);
  if (a == b)
    return boolean(gt_compare_numbers(x->op, 0, 0, bits));
  if (!is_constant(b))
    return 0;
  uint64_t limit = constant_value(fn, b);
  if (!has_trait(x->op, SIGN_EXTENDS) && limit > low_mask(active_bits(fn, a)))
    return boolean(x->op != OP_IEQ);
  const Inst *select = defined_by(fn, a, OP_SELECT);
  if (!select || !is_constant(use_of(select, 1)) || !is_constant(use_of(select, 2)))
    return 0;
  bool if_true = gt_compare_numbers(x->op, constant_value(fn, use_of(select, 1)), limit, bits);
  bool if_false = gt_compare_numbers(x->op, constant_value(fn, use_of(select, 2)), limit, bits);
  if (if_true == if_false)
    return boolean(if_true);
  return if_true ? use_of(select, 0) : invert(e, use_of(select, 0));
}

static Value fold_resize(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Value a = x->use[0];
  if (bits_of(fn, a) == x->bits)
    return a;
  if (x->op == OP_SEXT && active_bits(fn, a) < bits_of(fn, a))
    return convert(e, OP_ZEXT, x->bits, a);
  unsigned inner = op_of(fn, a);
  if (inner != x->op && (x->op != OP_TRUNC || (inner != OP_ZEXT && inner != OP_SEXT)))
    return 0;
  Value source = use_of(info_of(fn, a)->def, 0);
  return convert(e, bits_of(fn, source) > x->bits ? OP_TRUNC : inner, x->bits, source);
}

static Value fold_half(Emitter *e, const Expr *x) {
  const Inst *halves = defined_by(e->fn, x->use[0], OP_PACK);
  if (halves)
    return use_of(halves, half_taken_by(x->op));
  return x->op == OP_HIGH && active_bits(e->fn, x->use[0]) <= 32 ? dword(e, 0) : 0;
}

static Value fold_pack(const Function *fn, const Expr *x) {
  const Inst *low = defined_by(fn, x->use[0], OP_LOW), *high = defined_by(fn, x->use[1], OP_HIGH);
  return low && high && use_of(low, 0) == use_of(high, 0) ? use_of(low, 0) : 0;
}

static Value fold_sign_change(Emitter *e, const Expr *x) {
  unsigned inner = op_of(e->fn, x->use[0]);
  if (inner != OP_FNEG && (inner != OP_FABS || x->op != OP_FABS))
    return 0;
  Value source = use_of(info_of(e->fn, x->use[0])->def, 0);
  return x->op == OP_FNEG ? source : op1(e, OP_FABS, source);
}

/* In IEEE mode arithmetic leaves no signalling NaN. It flushes its result if the mode says so, but
 * some chips' minimum and maximum do not. */
static Value fold_canonicalize(const Function *fn, const Expr *x) {
  const KernelInfo *info = &fn->code.info;
  if (info->no_ieee_mode)
    return 0;
  Flush flush = x->bits == 32 ? info->flush_f32_denormals : info->flush_f64_denormals;
  unsigned inner = op_of(fn, x->use[0]);
  bool is_flushed = flushes_results(flush) && !has_trait(inner, PICKS_OPERAND);
  return has_trait(inner, MAKES_FLOAT) && (flush == FLUSH_NONE || is_flushed) ? x->use[0] : 0;
}

static Value apply_identities(Emitter *e, const Expr *x) {
  switch (x->op) {
  case OP_IADD:
    return is_number(e->fn, x->use[1], 0) ? x->use[0] : join_constants(e, x);
  case OP_ISUB:
    return fold_subtraction(e, x);
  case OP_IMUL:
    return fold_product(e, x);
  case OP_UMULH:
  case OP_UMUL_WIDE:
    return is_number(e->fn, x->use[1], 0) ? constant(e->fn, x->bits, 0) : 0;
  case OP_UDIV:
  case OP_UREM:
    return fold_unsigned_division(e, x);
  case OP_AND:
    return fold_and(e, x);
  case OP_OR:
    return fold_or(e, x);
  case OP_XOR:
    return fold_xor(e, x);
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR:
    return fold_shift(e, x);
  case OP_SELECT:
    return fold_select(e, x);
  case OP_ZEXT:
  case OP_SEXT:
  case OP_TRUNC:
    return fold_resize(e, x);
  case OP_LOW:
  case OP_HIGH:
    return fold_half(e, x);
  case OP_PACK:
    return fold_pack(e->fn, x);
  case OP_FNEG:
  case OP_FABS:
    return fold_sign_change(e, x);
  case OP_FCONVERT:
    return bits_of(e->fn, x->use[0]) == x->bits ? x->use[0] : 0;
  case OP_FCANONICALIZE:
    return fold_canonicalize(e->fn, x);
  default:
    return compares_integers(x->op) ? fold_comparison(e, x) : 0;
  }
}

Value gt_fold(Emitter *e, const Expr *x) {
  if (!is_variable(x->use[0]) && !is_variable(x->use[1]) && !is_variable(x->use[2])) {
    Value result = gt_fold_constants(e->fn, x);
    if (result)
      return result;
  }
  return apply_identities(e, x);
}
