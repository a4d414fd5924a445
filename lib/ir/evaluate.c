/* Integer operations on constants. An undefined operand counts as 0. */
#include "ir/emit.h"

static uint64_t shift(unsigned op, uint64_t a, uint64_t amount, unsigned bits) {
  uint64_t count = amount % bits;
  if (op == OP_SHL)
    return a << count;
  return op == OP_LSHR ? a >> count : (uint64_t)sign_extend(a >> count, bits - (unsigned)count);
}

bool gt_compare_numbers(unsigned op, uint64_t a, uint64_t b, unsigned bits) {
  int64_t signed_a = sign_extend(a, bits), signed_b = sign_extend(b, bits);
  switch (op) {
  case OP_IEQ:
    return a == b;
  case OP_INE:
    return a != b;
  case OP_ULT:
    return a < b;
  case OP_ULE:
    return a <= b;
  case OP_SLT:
    return signed_a < signed_b;
  default:
    assert(op == OP_SLE);
    return signed_a <= signed_b;
  }
}

/* What dividing by zero gives is left to the code that would do it. */
static Value divide(Function *fn, unsigned op, uint64_t a, uint64_t b, unsigned bits) {
  if (!b)
    return 0;
  if (op == OP_UDIV || op == OP_UREM)
    return constant(fn, bits, op == OP_UDIV ? a / b : a % b);
  int64_t dividend = sign_extend(a, bits), divisor = sign_extend(b, bits);
  if (divisor == -1)
    return constant(fn, bits, op == OP_SDIV ? 0 - a : 0);
  return constant(fn, bits, (uint64_t)(op == OP_SDIV ? dividend / divisor : dividend % divisor));
}

static Value count_bits(Function *fn, unsigned op, uint64_t a, unsigned bits) {
  if (op == OP_CTPOP)
    return constant(fn, bits, count_ones(a));
  return constant(fn, bits,
                  op == OP_CTLZ ? bits - bit_length(a) : MIN(count_trailing_zeros(a), bits));
}

Value gt_fold_constants(Function *fn, const Expr *x) {
  unsigned op = x->op, bits = bits_of(fn, x->use[0]);
  uint64_t a = constant_value(fn, x->use[0]), b = x->use[1] ? constant_value(fn, x->use[1]) : 0;
  uint64_t sign = UINT64_C(1) << (bits - 1);
  switch (op) {
  case OP_IADD:
    return constant(fn, bits, a + b);
  case OP_ISUB:
    return constant(fn, bits, a - b);
  case OP_IMUL:
  case OP_UMUL_WIDE:
    return constant(fn, x->bits, a * b);
  case OP_UDIV:
  case OP_UREM:
  case OP_SDIV:
  case OP_SREM:
    return divide(fn, op, a, b, bits);
  case OP_CTPOP:
  case OP_CTLZ:
  case OP_CTTZ:
    return count_bits(fn, op, a, bits);
  case OP_AND:
    return constant(fn, bits, a & b);
  case OP_OR:
    return constant(fn, bits, a | b);
  case OP_XOR:
    return constant(fn, bits, a ^ b);
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR:
    return constant(fn, bits, shift(op, a, b, bits));
  case OP_UMIN:
  case OP_SMIN:
    return constant(fn, bits,
                    gt_compare_numbers(op == OP_UMIN ? OP_ULT : OP_SLT, a, b, bits) ? a : b);
  case OP_UMAX:
  case OP_SMAX:
    return constant(fn, bits,
                    gt_compare_numbers(op == OP_UMAX ? OP_ULT : OP_SLT, a, b, bits) ? b : a);
  case OP_ZEXT:
  case OP_TRUNC:
  case OP_LOW:
  case OP_PREFER_SCALAR:
    return constant(fn, x->bits, a);
  case OP_SEXT:
    return constant(fn, x->bits, (uint64_t)sign_extend(a, bits));
  case OP_HIGH:
    return constant(fn, 32, a >> 32);
  case OP_PACK:
    return constant(fn, 64, a | b << 32);
  case OP_FNEG:
    return constant(fn, bits, a ^ sign);
  case OP_FABS:
    return constant(fn, bits, a & ~sign);
  default:
    return compares_integers(op) ? boolean(gt_compare_numbers(op, a, b, bits)) : 0;
  }
}
