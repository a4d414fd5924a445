/* What is known of a value's bits. Only facts that follow from the operations count, never
 * their no-wrap flags: those hold only where the result matters. */
#include "ir/emit.h"

enum { FRAME_ADDRESS_BITS = 24 }; /* No chip gives a lane 16 MiB. */

static unsigned builtin_bits(const Function *fn, gputd_builtin builtin) {
  if (!is_local_id(builtin))
    return 64;
  const KernelInfo *info = &fn->code.info;
  uint32_t required = info->required_workgroup_size[gt_builtin_info(builtin).axis];
  return bit_length((required ? required : info->max_workgroup_size) - 1);
}

static unsigned shifted_bits(const Function *fn, const Expr *x, unsigned a) {
  Value amount = x->use[1];
  if (!is_constant(amount))
    return x->op == OP_SHL ? a + (unsigned)low_mask(MIN(active_bits(fn, amount), 6)) : a;
  unsigned count = (unsigned)(constant_value(fn, amount) % x->bits);
  return x->op == OP_SHL ? a + count : a - MIN(a, count);
}

/* Folding reads an undefined operand as 0, but its register may hold anything. */
static unsigned operand_bits(const Function *fn, Value value) {
  if (!value)
    return 0;
  return is_undefined(value) ? bits_of(fn, value) : active_bits(fn, value);
}

static unsigned bound(const Function *fn, const Expr *x) {
  unsigned a = operand_bits(fn, x->use[0]), b = operand_bits(fn, x->use[1]);
  switch (x->op) {
  case OP_IADD:
    return MAX(a, b) + 1;
  case OP_IMUL:
  case OP_UMUL24:
  case OP_UMUL_WIDE:
    return a + b;
  case OP_UMULH:
    return a + b - MIN(a + b, x->bits);
  case OP_UDIV:
  case OP_UREM:
    return is_constant(x->use[1]) && !is_number(fn, x->use[1], 0)
               ? (x->op == OP_UREM ? MIN(a, b) : a - MIN(a, b - 1))
               : x->bits;
  case OP_AND:
  case OP_UMIN:
    return MIN(a, b);
  case OP_OR:
  case OP_XOR:
  case OP_UMAX:
  case OP_SMIN:
    return MAX(a, b);
  case OP_SMAX:
    return MIN(a, b) < x->bits ? MIN(MAX(a, b), x->bits - 1) : x->bits;
  case OP_SHL:
  case OP_LSHR:
    return shifted_bits(fn, x, a);
  case OP_SELECT:
    return MAX(b, operand_bits(fn, x->use[2]));
  case OP_CTPOP:
    return bit_length(x->bits);
  case OP_ZEXT:
  case OP_TRUNC:
  case OP_LOW:
  case OP_USUB_SAT:
  case OP_PREFER_SCALAR:
    return a;
  case OP_HIGH:
    return a - MIN(a, 32);
  case OP_PACK:
    return b ? 32 + b : a;
  case OP_FRAME:
    return FRAME_ADDRESS_BITS;
  case OP_BUILTIN:
    return builtin_bits(fn, (gputd_builtin)constant_value(fn, x->use[0]));
  default:
    return x->bits;
  }
}

unsigned gt_active_bits(const Function *fn, const Expr *x) {
  unsigned bits = bound(fn, x);
  return MIN(bits, x->bits);
}

void gt_bound_phi(const Function *fn, const Inst *phi) {
  assert(phi->op == OP_PHI && fn->form < FORM_MACHINE);
  unsigned active = 0;
  FOR_EACH_USE (use, phi)
    active = MAX(active, operand_bits(fn, use->value));
  info_of(fn, result_of(phi))->active_bits = (uint8_t)active;
}

static void bound_results(const Function *fn, const Inst *inst) {
  if (inst->op == OP_PHI) {
    gt_bound_phi(fn, inst);
  } else if (is_pure(inst->op)) {
    Expr x = expr_of(fn, inst);
    info_of(fn, result_of(inst))->active_bits = (uint8_t)gt_active_bits(fn, &x);
  } else if (inst->op == OP_LOAD) {
    FOR_EACH_DEF (def, inst)
      info_of(fn, def->value)->active_bits = (uint8_t)(8 * inst->bytes);
  }
}

void gt_find_ranges(Function *fn) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      bound_results(fn, inst);
}

static unsigned low_zeros(const Function *fn, Value value, unsigned depth) {
  enum { MAX_DEPTH = 6 };
  if (is_constant(value))
    return is_undefined(value) ? 0 : count_trailing_zeros(constant_value(fn, value) | 1U << 31);
  const Inst *inst = info_of(fn, value)->def;
  if (depth == MAX_DEPTH || inst->num_uses != 2 || !is_pure(inst->op))
    return 0;
  Value a = use_of(inst, 0), b = use_of(inst, 1);
  if (inst->op == OP_SHL && is_constant(b))
    return low_zeros(fn, a, depth + 1) + constant_value(fn, b) % bits_of(fn, value);
  bool multiplies = inst->op == OP_IMUL;
  if (!multiplies && inst->op != OP_IADD && inst->op != OP_ISUB && !has_trait(inst->op, IS_BITWISE))
    return 0;
  unsigned first = low_zeros(fn, a, depth + 1), second = low_zeros(fn, b, depth + 1);
  return multiplies ? first + second : inst->op == OP_AND ? MAX(first, second) : MIN(first, second);
}

unsigned gt_low_zeros(const Function *fn, Value value) {
  return low_zeros(fn, value, 0);
}

bool gt_is_sign_extended(const Function *fn, Value value) {
  if (is_constant(value))
    return signed_value(fn, value) == (int32_t)signed_value(fn, value);
  if (active_bits(fn, value) < 32)
    return true;
  const Inst *halves = defined_by(fn, value, OP_PACK);
  const Inst *sign = halves ? defined_by(fn, use_of(halves, 1), OP_ASHR) : NULL;
  if (!sign || !is_number(fn, use_of(sign, 1), 31))
    return false;
  /* The sign of a value shifted right is taken from the value before the shift. */
  const Inst *shifted = defined_by(fn, use_of(halves, 0), OP_ASHR);
  return use_of(sign, 0) == use_of(halves, 0) || (shifted && use_of(shifted, 0) == use_of(sign, 0));
}
