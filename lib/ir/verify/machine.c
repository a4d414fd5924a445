/* The operands of machine code, and of the pseudo operations that every target has. A target checks
 * its own operations, and its encoder refuses what is left. */
#include "ir/verify/verify.h"

const char gt_wrong_operands[] = "it has the wrong number or size of operands";

/* NO_CLASS for a constant. */
static RegClassId class_of_operand(const Function *fn, const Operand *operand) {
  if (operand->value)
    return is_variable(operand->value) ? class_of(fn, operand->value) : NO_CLASS;
  for (RegClassId rc = 0; rc < MAX_REG_CLASSES; rc++)
    if (fn->classes[rc].name && operand->reg - (unsigned)fn->classes[rc].first_reg < MAX_CLASS_REGS)
      return rc;
  return NO_CLASS;
}

bool gt_is_per_lane(const Function *fn, const Operand *operand) {
  RegClassId rc = class_of_operand(fn, operand);
  return rc != NO_CLASS && operand->dwords && path_of(fn, rc) == LANE;
}

static const char *register_fault(const Function *fn, const Operand *operand, bool is_def) {
  bool is_placed = operand->flags & OPERAND_PLACED;
  bool should_be = fn->form == FORM_ALLOCATED || (operand->flags & OPERAND_FIXED);
  if (fn->form >= FORM_LOWERED || is_placed != should_be)
    return is_placed ? "an operand has both a value and registers" : "an operand has no registers";
  if (class_of(fn, operand->value) == NO_CLASS || bits_of(fn, operand->value) % 32)
    return "a value is not whole registers of some class";
  unsigned dwords = dwords_of(fn, operand->value);
  bool fits = is_def ? operand->dwords == dwords
                     : operand->dwords && operand->first + operand->dwords <= (int)dwords;
  if (!fits)
    return "an operand names dwords that its value lacks";
  unsigned first = fn->classes[class_of(fn, operand->value)].first_reg;
  return !(operand->flags & OPERAND_FIXED) || operand->reg - first < MAX_CLASS_REGS
             ? NULL
             : "an operand is fixed to a register of another class";
}

static const char *operand_fault(const Function *fn, const Inst *inst, const Operand *operand) {
  bool is_def = operand < uses_of(inst);
  if (is_variable(operand->value))
    return register_fault(fn, operand, is_def);
  if (operand->flags & OPERAND_FIXED)
    return "only a value can be fixed";
  if (is_symbol(operand->value) && !is_target_op(inst->op))
    return "it cannot name a symbol";
  if (operand->value)
    return bits_of(fn, operand->value) == 32U * MIN(operand->dwords, 2U)
               ? NULL
               : "a constant is not 1 or 2 dwords";
  bool is_clobber = is_target_op(inst->op) && operand >= defs_of(inst) + count_results(fn, inst);
  return is_def && fn->form < FORM_LOWERED && !is_clobber ? "a result has no value" : NULL;
}

/* The results must have as many dwords as the uses, and no vector may be copied to a scalar. */
static bool is_copy(const Function *fn, const Inst *inst) {
  int32_t balance = 0;
  FOR_EACH_DEF (def, inst)
    balance += def->dwords;
  for (unsigned i = 0; inst->num_defs && i < inst->num_uses; i++) {
    const Operand *use = &uses_of(inst)[i], *def = &defs_of(inst)[inst->op == OP_COPY ? i : 0];
    if ((gt_is_per_lane(fn, use) && !gt_is_per_lane(fn, def)) ||
        (inst->op == OP_COPY && use->dwords != def->dwords))
      return false;
    balance -= use->dwords;
  }
  return inst->num_defs && !balance;
}

static bool is_phi(const Function *fn, const Inst *inst) {
  if (inst->num_defs != 1 || fn->form != FORM_MACHINE || (inst->flags & IS_CONSTRAINED))
    return false;
  FOR_EACH_USE (use, inst)
    if (use->dwords != defs_of(inst)->dwords ||
        (!is_constant(use->value) && class_of_operand(fn, use) != class_of(fn, result_of(inst))))
      return false;
  return true;
}

static bool has_pseudo_shape(const Function *fn, const Inst *inst) {
  FOR_EACH_USE (use, inst)
    if (!use->dwords)
      return false;
  switch (inst->op) {
  case OP_PHI:
    return is_phi(fn, inst);
  case OP_ENTRY:
    return has_counts(inst, count_ones(inst->inputs) + count_ones(inst->user_sgprs), 0) &&
           !(inst->flags & IS_CONSTRAINED);
  case OP_COPY:
    return inst->num_defs == inst->num_uses && is_copy(fn, inst);
  case OP_COLLECT:
    return inst->num_defs == 1 && is_copy(fn, inst);
  case OP_SPLIT:
    return inst->num_uses == 1 && is_copy(fn, inst);
  case OP_SPILL:
    return has_counts(inst, 0, 1) && inst->slot.first <= INT32_MAX / 8 &&
           (is_variable(use_of(inst, 0)) || is_undefined(use_of(inst, 0)));
  default:
    assert(inst->op == OP_RELOAD);
    return has_counts(inst, 1, 0) && inst->slot.first <= INT32_MAX / 8;
  }
}

/* For each register, the dword of a value that some operand fixes to it. */
typedef struct Claims {
  uint64_t holders[NUM_REG_NUMBERS + MAX_TUPLE_DWORDS];
} Claims;

static bool claim_registers(Claims *claims, const Operand *operands, unsigned count) {
  FOR_EACH_IN (const Operand, operand, operands, count) {
    for (unsigned i = 0; (operand->flags & OPERAND_FIXED) && i < operand->dwords; i++) {
      uint64_t dword = (uint64_t)operand->value * MAX_TUPLE_DWORDS + operand->first + i;
      uint64_t *holder = &claims->holders[operand->reg + i];
      if (*holder && *holder != dword)
        return false;
      *holder = dword;
    }
  }
  return true;
}

/* Constraints that no allocation could meet. */
static const char *constraint_fault(const Function *fn, const Inst *inst) {
  Claims read = {0}, written = {0};
  Claims *results = inst_has(fn, inst, CLOBBERS_EARLY) ? &read : &written;
  if (!claim_registers(&read, uses_of(inst), inst->num_uses) ||
      !claim_registers(results, defs_of(inst), inst->num_defs))
    return "two values are fixed to one register at the same time";
  return NULL;
}

static const char *tie_fault(const Function *fn, const Inst *inst) {
  const Operand *result = defs_of(inst), *tied = &uses_of(inst)[inst->num_uses - 1];
  if (!is_variable(tied->value) || tied->dwords < result->dwords ||
      class_of_operand(fn, tied) != class_of_operand(fn, result))
    return "its result is tied to an operand that is no value of its class and size";
  bool is_fixed_alike = (tied->flags & OPERAND_FIXED) && tied->reg == result->reg;
  return (result->flags & OPERAND_FIXED) && !is_fixed_alike
             ? "a result is fixed to other registers than the operand that it is tied to"
             : NULL;
}

static bool is_whole_and_free(const Function *fn, const Operand *operand) {
  return is_variable(operand->value) && operand->dwords == dwords_of(fn, operand->value) &&
         !(operand->flags & OPERAND_FIXED);
}

static const char *marked_ties_fault(const Function *fn, const Inst *inst) {
  int unmatched = 0;
  FOR_EACH_OPERAND (operand, inst)
    if (operand->flags & OPERAND_TIED)
      unmatched += operand < uses_of(inst) ? 1 : -1;
  if (unmatched)
    return "its tied results and its tied uses differ in number";
  FOR_EACH_DEF (def, inst) {
    const Operand *use = tied_use_of(inst, def);
    if (use &&
        !(is_target_op(inst->op) && is_whole_and_free(fn, def) && is_whole_and_free(fn, use) &&
          use->dwords == def->dwords && class_of(fn, use->value) == class_of(fn, def->value)))
      return "a result is tied to an operand that is no value of its class and size";
  }
  return NULL;
}

const char *gt_machine_fault(const Function *fn, const Inst *inst) {
  FOR_EACH_OPERAND (operand, inst) {
    const char *fault = operand_fault(fn, inst, operand);
    if (fault)
      return fault;
  }
  const char *contradiction = inst->flags & IS_CONSTRAINED ? constraint_fault(fn, inst) : NULL;
  if (!contradiction && fn->form < FORM_LOWERED && inst->num_defs && inst->num_uses &&
      inst_has(fn, inst, TIES_LAST_USE))
    contradiction = tie_fault(fn, inst);
  contradiction = contradiction ? contradiction : marked_ties_fault(fn, inst);
  if (contradiction)
    return contradiction;
  if ((inst->flags & HAS_ASSEMBLY) && !is_target_op(inst->op))
    return "it cannot have a text";
  if (is_target_op(inst->op) || inst->op == OP_BRANCH)
    return fn->module->target->ops->fault(fn, inst);
  if (fn->form >= FORM_LOWERED || !(inst->op == OP_PHI || has_trait(inst->op, IS_PSEUDO)))
    return "it belongs to an earlier form";
  return has_pseudo_shape(fn, inst) ? NULL : gt_wrong_operands;
}
