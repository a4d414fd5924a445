/* Reads or replaces one register of a tuple, by an index that the pass "indexing" found uniform. */
#include "ir/indexing.h"

#include "backend/amdgcn/select/select.h"

/* No index may reach beyond the tuple, into the registers of other values. Where it passes through
 * M0, lowering bounds it on the way. */
static Operand bounded_index(Selector *s, const Inst *inst, unsigned count) {
  Operand index = gt_operand_tuple(s, CLASS_SGPR, inst, 0, 1);
  if (has_opcode(s->fn, AMD_v_movrels_b32) || low_mask(active_bits(s->in, use_of(inst, 0))) < count)
    return index;
  return ALU(s, AMD_s_min_u32, index, number(s, count - 1));
}

void gt_select_indexing(Selector *s, const Inst *inst) {
  unsigned first = first_element(inst), count = inst->num_uses - first;
  Operand index = bounded_index(s, inst, count);
  Operand tuple = gt_operand_tuple(s, CLASS_VGPR, inst, first, count);
  Operand result = new_register(s->fn, CLASS_VGPR, inst->num_defs);
  if (inst->op == OP_EXTRACT) {
    append(s, PSEUDO_READ_INDEXED, result, OPERANDS(index, tuple));
  } else {
    Operand value = gt_operand_tuple(s, CLASS_VGPR, inst, 1, 1);
    Operand old = gt_copy(s, CLASS_VGPR, tuple);
    append(s, PSEUDO_WRITE_INDEXED, result, OPERANDS(index, value, old));
  }
  gt_locate_dwords(s, inst, 0, result);
}
