/* What the passes of this folder ask of register classes and of instructions. */
#ifndef GPUTD_REGALLOC_CLASSES_H
#define GPUTD_REGALLOC_CLASSES_H

#include "ir/operands.h"

static inline const TargetRegisters *registers_of_target(const Function *fn) {
  return fn->module->target->registers;
}

static inline RegClassId lane_class(const Function *fn) {
  return registers_of_target(fn)->lane_class;
}

static inline Demand demand_limit(const Function *fn) {
  return registers_of_target(fn)->demand_limit(fn);
}

static inline Demand demand_budget(const Function *fn, Demand demand) {
  return registers_of_target(fn)->demand_budget(fn, demand);
}

static inline unsigned first_reg(const Function *fn, RegClassId rc) {
  return fn->classes[rc].first_reg;
}

static inline unsigned tuple_alignment(const Function *fn, RegClassId rc, unsigned dwords) {
  return dwords == 1 ? 1 : fn->classes[rc].alignment[dwords == 2 ? 0 : 1];
}

/* A whole value, in the registers from its class's `reg` on. */
static inline Operand placed(const Function *fn, Value value, unsigned reg) {
  return (Operand){.value = value,
                   .reg = first_reg(fn, class_of(fn, value)) + reg,
                   .dwords = dwords_of(fn, value),
                   .flags = OPERAND_PLACED};
}

/* What a value adds to the demand. Padding it to its alignment lets any set of values be packed
 * tightly. */
static inline int32_t footprint(const Function *fn, Value value) {
  unsigned dwords = dwords_of(fn, value);
  if (dwords == 1)
    return 1;
  unsigned mask = tuple_alignment(fn, class_of(fn, value), dwords) - 1;
  return (int32_t)((dwords + mask) & ~mask);
}

/* What the results of an instruction need beside the registers of its uses, if it clobbers early.
 */
static inline Demand untied_results(const Function *fn, const Inst *inst) {
  Demand demand = {0};
  FOR_EACH_DEF (def, inst)
    if (def->value && !(def->flags & OPERAND_TIED))
      demand.in[class_of(fn, def->value)] += footprint(fn, def->value);
  return demand;
}

/* The tighter of the limits that the caller and the kernel itself set; 0 if there is none. */
static inline uint32_t register_cap(const Function *fn, Path path) {
  uint32_t callers = fn->module->max_regs[path], own = fn->max_regs[path];
  return callers && own ? MIN(callers, own) : MAX(callers, own);
}

/* The last operand, if the instruction has one of these traits and a result; else NULL. */
static inline Operand *in_place_use(const Function *fn, const Inst *inst, unsigned traits) {
  return inst_has(fn, inst, traits) && inst->num_defs && inst->num_uses
             ? &uses_of(inst)[inst->num_uses - 1]
             : NULL;
}

void gt_drop_clobbers(Inst *inst);

/* For lowering: leaves an allocated instruction with plain registers, and no constraints. */
static inline void strip_operands(Inst *inst) {
  if (inst->flags & IS_CONSTRAINED)
    gt_drop_clobbers(inst);
  FOR_EACH_OPERAND (operand, inst) {
    assert(!is_variable(operand->value) || (operand->flags & OPERAND_PLACED));
    if (is_variable(operand->value))
      operand->value = operand->first = 0;
    operand->flags &= OPERAND_MODIFIERS | OPERAND_PLACED;
  }
}

#endif
