/* The operands that AMDGCN's operations take. The encoder refuses the combinations that a chip
 * cannot hold. */
#include "ir/verify/verify.h"

#include "backend/amdgcn/assembly/assembly.h"

static bool is_all_scalar(const Function *fn, const Inst *inst) {
  for (unsigned i = 0; i < count_results(fn, inst); i++)
    if (gt_is_per_lane(fn, &defs_of(inst)[i]))
      return false;
  FOR_EACH_USE (use, inst)
    if (gt_is_per_lane(fn, use))
      return false;
  return true;
}

static bool has_scalar_test(const Inst *inst) {
  unsigned op = payload_of(inst)->test;
  const InstDesc *desc = is_machine_op(op) ? &gt_inst_descs[opcode_of(op)] : NULL;
  return desc && desc->unit == UNIT_SALU && !desc->defs[0] && (desc->flags & INST_WRITES_SCC);
}

static bool has_scalar_shape(const Function *fn, const Inst *inst) {
  switch (inst->op) {
  case PSEUDO_SCALAR_SELECT:
    return has_counts(inst, 1, 4) && has_scalar_test(inst);
  case PSEUDO_SCALAR_BRANCH:
    return has_counts(inst, 0, 2) && has_scalar_test(inst);
  case PSEUDO_SCALAR_ADD64:
  case PSEUDO_SCALAR_SUB64:
    return has_counts(inst, 1, 4) && defs_of(inst)->dwords == 2;
  case PSEUDO_ADDRESS_OF:
    return has_counts(inst, 1, 1) && defs_of(inst)->dwords == 2 && is_symbol(use_of(inst, 0));
  case PSEUDO_READ_STACK:
    return has_counts(inst, 1, 0) && defs_of(inst)->dwords == 1 && fn->moves_stack;
  case PSEUDO_GROW_STACK:
    return has_counts(inst, 0, 1) && uses_of(inst)->dwords == 1 && fn->moves_stack;
  case PSEUDO_DIRECTIVE:
  case PSEUDO_DRAIN:
    return has_counts(inst, 0, 0);
  case PSEUDO_SAVE_LANES:
    return has_counts(inst, 1, 0) && defs_of(inst)->dwords == mask_dwords(fn);
  default:
    return has_counts(inst, 0, 1) && uses_of(inst)->dwords == mask_dwords(fn);
  }
}

static bool has_call_shape(const Function *fn, const Inst *inst) {
  FOR_EACH_OPERAND (operand, inst)
    if (operand->value ? !(operand->flags & OPERAND_FIXED) : operand >= uses_of(inst))
      return false;
  if (inst->op == PSEUDO_RECEIVE)
    return !fn->is_kernel && !inst->num_uses;
  bool has_address =
      inst->num_uses && uses_of(inst)->dwords == 2 && !gt_is_per_lane(fn, uses_of(inst));
  return has_address &&
         (inst->op == PSEUDO_CALL ? fn->moves_stack : !fn->is_kernel && !inst->num_defs);
}

static bool has_indexed_shape(const Function *fn, const Inst *inst) {
  bool writes = inst->op == PSEUDO_WRITE_INDEXED;
  if (!has_counts(inst, 1, writes ? 3 : 2))
    return false;
  FOR_EACH_OPERAND (operand, inst)
    if (gt_is_per_lane(fn, operand) == (operand == uses_of(inst)))
      return false;
  return uses_of(inst)->dwords == 1 && (writes ? &uses_of(inst)[1] : defs_of(inst))->dwords == 1;
}

static bool has_pseudo_shape(const Function *fn, const Inst *inst) {
  if (inst->op >= PSEUDO_RECEIVE && inst->op <= PSEUDO_RETURN)
    return has_call_shape(fn, inst);
  FOR_EACH_USE (use, inst)
    if (!use->dwords)
      return false;
  if (count_results(fn, inst) != inst->num_defs)
    return false;
  if (inst->op == PSEUDO_READ_INDEXED || inst->op == PSEUDO_WRITE_INDEXED)
    return has_indexed_shape(fn, inst);
  if (inst->op == PSEUDO_DPP_MOVE)
    return has_counts(inst, 1, 2) && gt_is_per_lane(fn, &uses_of(inst)[1]);
  return has_scalar_shape(fn, inst) && is_all_scalar(fn, inst);
}

static bool takes_symbol(const Function *fn, const Inst *inst, const Operand *use) {
  if (symbol_of(fn->module, use->value)->kind != SYMBOL_GLOBAL)
    return false;
  if (!relocation_of(use->value))
    return inst->op == PSEUDO_ADDRESS_OF;
  return fn->form >= FORM_LOWERED && use == uses_of(inst) + 1 &&
         is_opcode(inst,
                   relocation_of(use->value) == RELOCATION_LOW ? AMD_s_add_u32 : AMD_s_addc_u32);
}

static const char *opcode_fault(const Function *fn, const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  unsigned num_defs = count_results(fn, inst);
  if (!has_opcode(fn, opcode_of(inst->op)))
    return "the target has no such instruction";
  unsigned most_uses = MAX_USES + (desc->space == SPACE_IMAGE ? MAX_SCATTERED : 0);
  if (num_defs > MAX_DEFS || inst->num_uses > most_uses)
    return gt_wrong_operands;
  if ((desc->flags & INST_HAS_TARGET) &&
      (fn->form < FORM_LOWERED || payload_of(inst)->target >= fn->blocks.count))
    return "it has no block to branch to";
  if ((desc->unit != UNIT_SALU && desc->unit != UNIT_VALU) || (desc->flags & INST_READS_M0))
    return NULL;
  for (unsigned i = 0; i < MAX_DEFS; i++)
    if ((i < num_defs) != (desc->defs[i] != TYPE_NONE))
      return gt_wrong_operands;
  for (unsigned i = 0; i < MAX_USES; i++)
    if ((i < inst->num_uses) != (desc->uses[i] != TYPE_NONE))
      return gt_wrong_operands;
  return desc->unit == UNIT_VALU || is_all_scalar(fn, inst) ? NULL
                                                            : "the scalar unit has no vectors";
}

static bool suits_constraint(const Function *fn, const Operand *operand,
                             const AssemblyOperand *described) {
  if (is_constant(operand->value))
    return described->constants && !is_symbol(operand->value);
  RegClassId rc = operand->value ? class_of(fn, operand->value) : class_of_reg(operand->reg);
  return rc == described->rc && operand->dwords == assembly_dwords(described);
}

static const char *assembly_fault(const Function *fn, const Inst *inst) {
  const InlineAssembly *assembly = inst->assembly;
  if (!(inst->flags & HAS_ASSEMBLY))
    return "it needs a text and constraints";
  if (!is_assembly(inst))
    return assembly->line && is_opcode(inst, assembly->line->opcode) && !is_branch(inst) &&
                   fn->form >= FORM_LOWERED
               ? NULL
               : "it cannot have this text";
  if (!assembly->constraints || fn->form > FORM_LOWERED ||
      count_results(fn, inst) != assembly->num_results ||
      inst->num_uses != assembly->operands.count - assembly->num_results)
    return gt_wrong_operands;
  for (unsigned i = 0; i < assembly->operands.count; i++)
    if (!suits_constraint(fn, operand_of_assembly(inst, i), &assembly->operands.items[i]))
      return "an operand does not suit its constraint";
  return NULL;
}

const char *gt_amdgcn_fault(const Function *fn, const Inst *inst) {
  if (is_assembly(inst) || (inst->flags & HAS_ASSEMBLY))
    return assembly_fault(fn, inst);
  FOR_EACH_OPERAND (operand, inst)
    if (operand->flags & OPERAND_TIED)
      return "only inline assembly has tied operands";
  FOR_EACH_USE (use, inst)
    if (is_symbol(use->value) && !takes_symbol(fn, inst, use))
      return "it cannot take this symbol or relocation";
  if (is_machine_op(inst->op))
    return opcode_fault(fn, inst);
  Form last = inst->op == PSEUDO_DRAIN ? FORM_LOWERED : FORM_ALLOCATED;
  if (fn->form > last || inst->op == OP_BRANCH)
    return "it belongs to an earlier form";
  return has_pseudo_shape(fn, inst) ? NULL : gt_wrong_operands;
}
