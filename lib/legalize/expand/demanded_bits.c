/* Finds how many low bits of each value matter, and drops the work on the others: the upper half of
 * a 64-bit sum, or a mask before a narrow store. The phis of a loop header demand everything of
 * what comes round the loop, so one backward walk is enough. */
#include "ir/buffers.h"
#include "ir/structure.h"
#include "legalize/expand/expand.h"

enum { ALL_BITS = 64 };

static unsigned demand_of_shifted(const Function *fn, const Inst *inst, unsigned wanted) {
  if (!is_constant(use_of(inst, 1)))
    return inst->op == OP_SHL ? wanted : ALL_BITS;
  unsigned count = (unsigned)(constant_value(fn, use_of(inst, 1)) % bits_of(fn, result_of(inst)));
  /* Never 0, which would call the operand dead while its user lives. */
  return inst->op == OP_SHL ? MAX(wanted, count + 1) - count : MIN(wanted + count, ALL_BITS);
}

static unsigned demand_of_use(const Function *fn, const Inst *inst, unsigned index,
                              unsigned wanted) {
  switch (inst->op) {
  case OP_AND:
    return is_constant(use_of(inst, 1)) ? MIN(wanted, MAX(active_bits(fn, use_of(inst, 1)), 1))
                                        : wanted;
  case OP_IADD:
  case OP_ISUB:
  case OP_IMUL:
  case OP_OR:
  case OP_XOR:
  case OP_SELECT:
  case OP_PHI:
  case OP_ZEXT:
  case OP_SEXT:
  case OP_TRUNC:
  case OP_LOW:
    return wanted;
  case OP_UMUL24:
  case OP_SMUL24:
    return MIN(wanted, 24);
  case OP_FROM_HALF:
  case OP_HALF_FMA:
    return 16;
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR:
    return index ? bit_length(bits_of(fn, result_of(inst)) - 1U)
                 : demand_of_shifted(fn, inst, wanted);
  case OP_FSHL:
  case OP_FSHR:
    return index == 2 ? bit_length(bits_of(fn, result_of(inst)) - 1U) : ALL_BITS;
  case OP_STORE:
    return index ? 8U * inst->bytes : ALL_BITS;
  case OP_INTRINSIC:
    return is_buffer_access(inst) && !inst->num_defs && !index ? 8U * inst->bytes : ALL_BITS;
  default:
    return ALL_BITS;
  }
}

static void demand(const Function *fn, uint8_t *demanded, Value value, unsigned bits) {
  if (is_variable(value) && bits > demanded[value])
    demanded[value] = (uint8_t)MIN(bits, bits_of(fn, value));
}

static void demand_back_edge(const Function *fn, uint8_t *demanded, uint32_t back) {
  FOR_EACH_PHI (phi, block_at(fn, succ_of(fn, back, 0))) {
    demand(fn, demanded, result_of(phi), ALL_BITS);
    demand(fn, demanded, use_of(phi, 1), ALL_BITS);
  }
}

uint8_t *gt_find_demanded_bits(const Function *fn, Arena *scratch) {
  assert(is_structured(fn) && "uses must come after their definitions");
  uint8_t *demanded = NEW_ARRAY(scratch, uint8_t, fn->values.count);
  for (uint32_t b = fn->blocks.count; b-- > 0;) {
    if (is_back_block(fn, b))
      demand_back_edge(fn, demanded, b);
    const InstList *insts = &block_at(fn, b)->insts;
    for (uint32_t i = insts->count; i-- > 0;) {
      const Inst *inst = insts->items[i];
      unsigned wanted = is_pure(inst->op) || inst->op == OP_PHI ? demanded[result_of(inst)] : 1;
      for (unsigned u = 0; wanted && u < inst->num_uses; u++)
        demand(fn, demanded, use_of(inst, u), demand_of_use(fn, inst, u, wanted));
    }
  }
  return demanded;
}

Value gt_narrow(Emitter *e, const Inst *inst, unsigned wanted) {
  const Function *fn = e->fn;
  assert(wanted && wanted < bits_of(fn, result_of(inst)));
  if (inst->num_uses != 2)
    return 0;
  Value a = rewritten(e, use_of(inst, 0)), b = rewritten(e, use_of(inst, 1));
  unsigned op = inst->op;
  if (op == OP_AND && is_constant(b) && !(~constant_value(fn, b) & low_mask(wanted)))
    return a;
  if (bits_of(fn, a) != 64 || wanted > 32)
    return 0;
  if ((op == OP_LSHR || op == OP_ASHR) && is_constant(b) && constant_value(fn, b) + wanted <= 32)
    return pack(e, op2k(e, OP_LSHR, low_half(e, a), constant_value(fn, b)), dword(e, 0));
  bool is_small_shift = op == OP_SHL && is_constant(b) && constant_value(fn, b) < 32;
  if (op != OP_IADD && op != OP_ISUB && op != OP_IMUL && !is_small_shift)
    return 0;
  Value low = low_half(e, a);
  return pack(e, op2(e, op, low, is_small_shift ? b : low_half(e, b)), dword(e, 0));
}
