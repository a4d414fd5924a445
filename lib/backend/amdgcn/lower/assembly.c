/* Brings the operands of inline assembly to the registers that it names, where the allocator could
 * not. Nothing else lives in those, so the moves can go in any order. */
#include "backend/amdgcn/assembly/assembly.h"
#include "backend/amdgcn/lower/lower.h"

static void count_as_used(Function *fn, Operand regs) {
  RegClassId rc = class_of_reg(regs.reg);
  if (is_special_reg(regs.reg))
    fn->code.info.uses_vcc |= overlaps(regs, physical(REG_VCC, 2));
  else
    fn->named_regs[rc] =
        (uint16_t)MAX(fn->named_regs[rc], regs.reg + regs.dwords - first_reg(fn, rc));
}

/* Returns the registers that the allocator gave an operand. */
static Operand take_named(Function *fn, const Inst *inst, unsigned index) {
  const AssemblyOperand *described = &inst->assembly->operands.items[index];
  Operand *operand = operand_of_assembly(inst, index), given = *operand;
  if (described->is_named)
    *operand = named_registers(described);
  if (!operand->value)
    count_as_used(fn, *operand);
  return given;
}

static void move_input(Lowerer *l, const Inst *inst, unsigned index) {
  Operand from = take_named(l->fn, inst, index), to = *operand_of_assembly(inst, index);
  if (is_same(to, from))
    return;
  if (is_reserved(l->fn, to))
    gt_fail_in(l->fn, GPUTD_ERROR_UNSUPPORTED,
               "operand %u of its inline assembly names a register that holds the stack or its "
               "descriptor",
               index);
  if (to.reg == REG_SCC)
    PUT(l, AMD_s_bitcmp1_b32, (Operand){0}, from, immediate(l->fn, 1, 0));
  else
    gt_put_move(l, to, from);
}

void gt_lower_assembly(Lowerer *l, Inst *inst) {
  Function *fn = l->fn;
  const InlineAssembly *assembly = inst->assembly;
  bool loses_m0 = false;
  for (unsigned i = assembly->num_results; i < assembly->operands.count; i++)
    move_input(l, inst, i);
  append_inst(fn, l->block, inst);
  for (unsigned i = 0; i < assembly->num_results; i++) {
    Operand to = take_named(fn, inst, i);
    if (defs_of(inst)[i].reg == REG_SCC)
      PUT(l, AMD_s_cselect_b32, to, immediate(fn, 1, 1), immediate(fn, 1, 0));
    else if (!is_same(to, defs_of(inst)[i]))
      gt_put_move(l, to, defs_of(inst)[i]);
  }
  FOR_EACH_IN (const Operand, clobber, assembly->clobbers.items, assembly->clobbers.count) {
    count_as_used(fn, *clobber);
    loses_m0 |= clobber->reg == REG_M0;
  }
  FOR_EACH_OPERAND (operand, inst)
    loses_m0 |= overlaps(*operand, physical(REG_M0, 1));
  if (loses_m0)
    gt_put_lds_bound(l);
  l->spill_base = -1;
}
