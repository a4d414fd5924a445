/* Identities of integers. Most move a constant outward, so that the rounds of an unrolled loop
 * share the rest of an index, and differ only in what an access can add by itself. */
#include "opt/simplify/simplify.h"

/* A value as rest + offset. */
typedef struct Displaced {
  Value rest;
  uint64_t offset;
} Displaced;

/* A promise not to wrap would be lost, and "addresses" can use it better. */
static Displaced displaced(const Function *fn, Value value) {
  const Inst *sum = defined_with_constant(fn, value, OP_IADD);
  if (!sum || sum->flags || bits_of(fn, value) != 32)
    return (Displaced){value, 0};
  return (Displaced){use_of(sum, 0), constant_value(fn, use_of(sum, 1))};
}

static uint64_t zeros_mask(const Function *fn, Value value) {
  return low_mask(MIN(gt_low_zeros(fn, value), bits_of(fn, value)));
}

/* The largest that a value can be, without sign. It is finer than active_bits. */
static uint64_t largest(const Function *fn, Value value, unsigned depth) {
  if (is_constant(value))
    return is_undefined(value) ? low_mask(bits_of(fn, value)) : constant_value(fn, value);
  uint64_t coarse = low_mask(active_bits(fn, value));
  const Inst *inst = info_of(fn, value)->def;
  if (!depth || !is_pure(inst->op) || inst->num_uses != 2 || bits_of(fn, value) != 32 ||
      bits_of(fn, use_of(inst, 0)) != 32)
    return coarse;
  Value second = use_of(inst, 1);
  uint64_t a = largest(fn, use_of(inst, 0), depth - 1), b = largest(fn, second, depth - 1);
  bool is_exact = is_constant(second) && !is_undefined(second) && b;
  switch (inst->op) {
  case OP_IADD:
    return MIN(a + b, coarse);
  case OP_IMUL:
    return MIN(a * b, coarse);
  case OP_SHL:
    return b < 32 ? MIN(a << b, coarse) : coarse;
  case OP_AND:
  case OP_UMIN:
    return MIN(a, b);
  case OP_LSHR:
    return is_exact ? a >> b % 32 : a;
  case OP_UDIV:
    return is_exact ? a / b : coarse;
  case OP_UREM:
    return is_exact ? MIN(a, b - 1) : coarse;
  default:
    return coarse;
  }
}

static uint64_t upper_bound(const Function *fn, Value value) {
  enum { DEPTH = 3 };
  return largest(fn, value, DEPTH);
}

/* Sums and products */

static Value cancel(const Function *fn, const Expr *x, Op inner_op) {
  const Inst *inner = defined_by(fn, x->use[0], inner_op);
  Value left = inner ? use_beside(inner, x->use[1]) : 0;
  if (left || x->op != OP_XOR)
    return left;
  inner = defined_by(fn, x->use[1], OP_XOR);
  return inner ? use_beside(inner, x->use[0]) : 0;
}

static Value simplify_sum(Emitter *e, const Expr *x) {
  if (x->flags || is_constant(x->use[1]))
    return 0;
  Displaced a = displaced(e->fn, x->use[0]), b = displaced(e->fn, x->use[1]);
  if (!a.offset && !b.offset)
    return x->op == OP_ISUB ? cancel(e->fn, x, OP_IADD) : 0;
  if (is_constant(a.rest))
    return op2(e, OP_ISUB, op2k(e, OP_ISUB, a.rest, b.offset), b.rest);
  uint64_t offset = x->op == OP_IADD ? a.offset + b.offset : a.offset - b.offset;
  return op2k(e, OP_IADD, op2(e, x->op, a.rest, b.rest), offset);
}

/* What a product or a shift by a constant multiplies by. */
static uint64_t factor_of(const Function *fn, unsigned op, Value second, unsigned bits) {
  uint64_t number = constant_value(fn, second);
  return op == OP_SHL ? UINT64_C(1) << number % bits : number;
}

static Value simplify_scaling(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  if (x->flags || !is_constant(x->use[1]))
    return 0;
  uint64_t factor = factor_of(fn, x->op, x->use[1], x->bits);
  Displaced a = displaced(fn, x->use[0]);
  if (a.offset)
    return op2k(e, OP_IADD, op2k(e, OP_IMUL, a.rest, factor), a.offset * factor);
  const Inst *inner = defined_with_constant(fn, x->use[0], x->op == OP_SHL ? OP_IMUL : OP_SHL);
  if (!inner || inner->flags)
    return 0;
  factor *= factor_of(fn, inner->op, use_of(inner, 1), x->bits);
  return op2k(e, OP_IMUL, use_of(inner, 0), factor);
}

/* Bits */

static Value simplify_and(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  if (!is_constant(x->use[1]) || is_constant(x->use[0]))
    return 0;
  uint64_t mask = constant_value(fn, x->use[1]);
  Displaced a = displaced(fn, x->use[0]);
  uint64_t zeros = zeros_mask(fn, a.rest), reach = low_mask(bit_length(mask));
  if (a.offset && !(a.offset & reach & ~zeros))
    return op2k(e, OP_IADD, op2k(e, OP_AND, a.rest, mask), a.offset & mask);
  if (a.offset || !zeros)
    return 0;
  uint64_t possible = low_mask(active_bits(fn, a.rest)) & ~zeros;
  if (!(mask & possible))
    return like(e, a.rest, 0);
  return (mask & possible) == possible ? a.rest : 0;
}

static Value simplify_or(Emitter *e, const Expr *x) {
  bool adds = x->bits == 32 && !x->flags && is_constant(x->use[1]) && is_variable(x->use[0]) &&
              active_bits(e->fn, x->use[1]) <= 8 &&
              constant_value(e->fn, x->use[1]) <= zeros_mask(e->fn, x->use[0]);
  return adds ? op2(e, OP_IADD, x->use[0], x->use[1]) : 0;
}

/* Of an `or` whose other operand has only bits below `bits`: the one that has the rest. */
static Value upper_part(const Function *fn, Value value, unsigned bits) {
  const Inst *both = defined_by(fn, value, OP_OR);
  for (unsigned i = 0; both && i < 2; i++)
    if (active_bits(fn, use_of(both, i)) <= bits && !is_undefined(use_of(both, i)))
      return other_use(both, i);
  return 0;
}

static Value simplify_right_shift(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  if (!is_constant(x->use[1]))
    return 0;
  unsigned count = (unsigned)(constant_value(fn, x->use[1]) % x->bits);
  Displaced a = displaced(fn, x->use[0]);
  if (a.offset) {
    uint64_t zeros = zeros_mask(fn, a.rest);
    bool carries = a.offset & low_mask(count) & ~zeros;
    bool wraps = a.offset > zeros && upper_bound(fn, a.rest) + a.offset > UINT32_MAX;
    return carries || wraps ? 0
                            : op2k(e, OP_IADD, op2k(e, OP_LSHR, a.rest, count), a.offset >> count);
  }
  Value upper = upper_part(fn, a.rest, count);
  if (upper)
    return op2k(e, OP_LSHR, upper, count);
  const Inst *raised = defined_with_constant(fn, a.rest, OP_SHL);
  unsigned left = raised ? (unsigned)(constant_value(fn, use_of(raised, 1)) % x->bits) : 0;
  if (!raised || active_bits(fn, use_of(raised, 0)) + left > x->bits)
    return 0;
  return left > count ? op2k(e, OP_SHL, use_of(raised, 0), left - count)
                      : op2k(e, OP_LSHR, use_of(raised, 0), count - left);
}

/* A narrow value that has been packed beside others. */
static Value simplify_truncation(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  const Inst *mask = defined_with_constant(fn, x->use[0], OP_AND);
  if (mask && !(~constant_value(fn, use_of(mask, 1)) & low_mask(x->bits)))
    return convert(e, OP_TRUNC, x->bits, use_of(mask, 0));
  const Inst *both = defined_by(fn, x->use[0], OP_OR);
  for (unsigned i = 0; both && i < 2; i++)
    if (gt_low_zeros(fn, use_of(both, i)) >= x->bits)
      return convert(e, OP_TRUNC, x->bits, other_use(both, i));
  return 0;
}

static Value simplify_extension(Emitter *e, const Expr *x) {
  const Inst *cut = defined_by(e->fn, x->use[0], OP_TRUNC);
  if (!cut || bits_of(e->fn, use_of(cut, 0)) != x->bits)
    return 0;
  return op2k(e, OP_AND, use_of(cut, 0), low_mask(bits_of(e->fn, x->use[0])));
}

/* Divisions and comparisons */

static bool are_both_positive(const Function *fn, const Expr *x) {
  unsigned bits = bits_of(fn, x->use[0]);
  return active_bits(fn, x->use[0]) < bits && active_bits(fn, x->use[1]) < bits &&
         !is_undefined(x->use[0]) && !is_undefined(x->use[1]);
}

static Value simplify_signed(Emitter *e, const Expr *x, Op unsigned_op) {
  return are_both_positive(e->fn, x) ? op2(e, unsigned_op, x->use[0], x->use[1]) : 0;
}

static Value simplify_division(Emitter *e, const Expr *x) {
  if (!is_constant(x->use[1]) || upper_bound(e->fn, x->use[0]) >= constant_value(e->fn, x->use[1]))
    return 0;
  return x->op == OP_UREM ? x->use[0] : like(e, x->use[0], 0);
}

static Value simplify_order(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  bool is_strict = x->op == OP_ULT;
  if (is_constant(x->use[1])) {
    uint64_t limit = constant_value(fn, x->use[1]);
    if (is_strict && !limit)
      return boolean(false);
    return gt_compare_numbers(x->op, upper_bound(fn, x->use[0]), limit, 64) ? boolean(true) : 0;
  }
  if (!is_constant(x->use[0]))
    return 0;
  uint64_t limit = constant_value(fn, x->use[0]);
  if (!is_strict && !limit)
    return boolean(true);
  return gt_compare_numbers(x->op, limit, upper_bound(fn, x->use[1]), 64) ? 0 : boolean(false);
}

/* A truth that has been through memory, or through arithmetic. */
static Value simplify_equality(Emitter *e, const Expr *x) {
  const Inst *extension = defined_by(e->fn, x->use[0], OP_ZEXT);
  Value truth = extension ? use_of(extension, 0) : x->use[0];
  if (bits_of(e->fn, truth) != 1 || !is_constant(x->use[1]) || constant_value(e->fn, x->use[1]) > 1)
    return 0;
  return (x->op == OP_IEQ) == (constant_value(e->fn, x->use[1]) == 1) ? truth : invert(e, truth);
}

static Value simplify_minimum(const Function *fn, const Expr *x) {
  bool is_below =
      is_constant(x->use[1]) && upper_bound(fn, x->use[0]) <= constant_value(fn, x->use[1]);
  return is_below || x->use[0] == x->use[1] ? x->use[0] : 0;
}

Value gt_simplify_integer(Emitter *e, const Expr *x) {
  switch (x->op) {
  case OP_IADD:
  case OP_ISUB:
    return simplify_sum(e, x);
  case OP_IMUL:
  case OP_SHL:
    return simplify_scaling(e, x);
  case OP_AND:
    return simplify_and(e, x);
  case OP_OR:
    return simplify_or(e, x);
  case OP_XOR:
    return cancel(e->fn, x, OP_XOR);
  case OP_LSHR:
    return simplify_right_shift(e, x);
  case OP_TRUNC:
    return simplify_truncation(e, x);
  case OP_ZEXT:
    return simplify_extension(e, x);
  case OP_SDIV:
  case OP_SREM:
    return simplify_signed(e, x, x->op == OP_SDIV ? OP_UDIV : OP_UREM);
  case OP_SLT:
  case OP_SLE:
    return simplify_signed(e, x, unsigned_comparison(x->op));
  case OP_UDIV:
  case OP_UREM:
    return simplify_division(e, x);
  case OP_ULT:
  case OP_ULE:
    return simplify_order(e, x);
  case OP_IEQ:
  case OP_INE:
    return simplify_equality(e, x);
  case OP_UMIN:
    return simplify_minimum(e->fn, x);
  default:
    return 0;
  }
}
