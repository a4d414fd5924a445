/* Gives registers to the values that the allocator does not choose for: the kernel's inputs, and
 * lane masks that are best in VCC or discarded. */
#include "backend/amdgcn/machine.h"
#include "target/properties.h"

static uint32_t scratch_inputs(const Function *fn) {
  if (!uses_scratch(fn) || gt_has_feature(fn->st, FEATURE_ARCHITECTED_FLAT_SCRATCH))
    return 0;
  return 1U << INPUT_SCRATCH_WAVE_OFFSET |
         (has_opcode(fn, AMD_flat_load_b32) ? 1U << INPUT_FLAT_SCRATCH_INIT : 0) |
         (keeps_scratch_descriptor(fn) ? 1U << INPUT_SCRATCH_DESCRIPTOR : 0);
}

EntryLayout gt_lay_out_inputs(Function *fn) {
  fn->code.info.inputs |= scratch_inputs(fn);
  return gt_mc_entry_layout(fn->st, &fn->code.info);
}

static void fix_inputs(Function *fn, const Inst *entry, uint16_t *colors) {
  EntryLayout layout = gt_lay_out_inputs(fn);
  uint32_t inputs = entry->inputs, user_sgprs = entry->user_sgprs;
  FOR_EACH_DEF (def, entry) {
    assert((inputs || user_sgprs) && "each result has a bit");
    if (!inputs) {
      colors[def->value] = (uint16_t)(REG_SGPR0 + count_trailing_zeros(user_sgprs) + 1);
      user_sgprs &= user_sgprs - 1;
      continue;
    }
    unsigned input = count_trailing_zeros(inputs);
    inputs &= inputs - 1;
    unsigned reg = input < NUM_INPUTS ? layout.reg[input] : REG_VGPR0 + input - INPUT_LOCAL_ID_X;
    colors[def->value] = (uint16_t)(reg + 1);
  }
}

static bool is_vector_mask(const Inst *inst, unsigned index) {
  return is_machine_op(inst->op) && inst_desc(inst)->unit == UNIT_VALU &&
         inst_desc(inst)->defs[index] == TYPE_MASK;
}

static bool suits_vcc(const Function *fn, const Operand *use, uint32_t block) {
  if (!(use->flags & OPERAND_LAST) || info_of(fn, use->value)->block != block)
    return false;
  const Inst *def = info_of(fn, use->value)->def;
  return is_vector_mask(def, result_of(def) == use->value ? 0 : 1);
}

/* VCC gives the short forms, and v_div_fmas needs it. Walking up, it goes to one mask at a time
 * whose whole life is in the block. Nothing holds it across a v_div_fmas, so lowering can load it
 * there. */
void gt_amdgcn_precolor(Function *fn, uint32_t block, uint16_t *colors) {
  const InstList *insts = &block_at(fn, block)->insts;
  bool has_null = has_null_register(fn->st);
  Value holder = 0;
  for (uint32_t i = insts->count; i-- > 0 && insts->items[i]->op != OP_PHI;) {
    const Inst *inst = insts->items[i];
    if (inst->flags & (IS_CONSTRAINED | HAS_ASSEMBLY)) {
      holder = 0;
      continue;
    }
    if (inst->op == OP_ENTRY)
      fix_inputs(fn, inst, colors);
    for (unsigned d = 0; d < inst->num_defs && d < 2; d++) {
      const Operand *def = &defs_of(inst)[d];
      bool is_unused = (def->flags & OPERAND_LAST) && is_vector_mask(inst, d);
      if (holder ? def->value == holder : is_unused) {
        colors[def->value] = REG_VCC + 1;
        holder = 0;
      } else if (is_unused && has_null) {
        colors[def->value] = REG_NULL + 1;
      }
    }
    if (is_machine_op(inst->op) && inst_desc(inst)->kind == KIND_DIV_FMAS)
      holder = 0;
    for (unsigned u = inst->op == OP_SPLIT ? 0 : inst->num_uses; u-- > 0 && !holder;)
      if (suits_vcc(fn, &uses_of(inst)[u], block))
        holder = use_of(inst, u);
  }
}
