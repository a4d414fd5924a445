/* Inline assembly, from its constraints to its instructions. */
#ifndef GPUTD_BACKEND_AMDGCN_ASSEMBLY_ASSEMBLY_H
#define GPUTD_BACKEND_AMDGCN_ASSEMBLY_ASSEMBLY_H

#include "backend/amdgcn/machine.h"
#include "ir/assembly.h"

/* Which use of a machine instruction an input is. Ties go by order, so the tied inputs come first,
 * as their results do. */
static inline unsigned use_of_input(const InlineAssembly *assembly, unsigned index) {
  const AssemblyOperand *all = assembly->operands.items;
  unsigned use = 0;
  for (unsigned i = assembly->num_results; i < assembly->operands.count; i++) {
    if (all[index].partner)
      use += all[i].partner && all[i].partner < all[index].partner;
    else
      use += all[i].partner || i < index;
  }
  return use;
}

/* The operand of a machine instruction that stands for one of its assembly's. */
static inline Operand *operand_of_assembly(const Inst *inst, unsigned index) {
  return index < inst->assembly->num_results ? &defs_of(inst)[index]
                                             : &uses_of(inst)[use_of_input(inst->assembly, index)];
}

/* VCC, M0, EXEC or SCC, which no value has for its own. */
static inline bool is_special_reg(unsigned reg) {
  return reg >= REG_VCC && reg < REG_VGPR0;
}

static inline Operand named_registers(const AssemblyOperand *operand) {
  assert(operand->is_named);
  return physical(operand->reg, assembly_dwords(operand));
}

/* Whether a register holds something of the function's own, which no value may displace. */
static inline bool is_reserved(const Function *fn, Operand regs) {
  return (uses_scratch(fn) && keeps_scratch_descriptor(fn) &&
          overlaps(regs, physical(REG_SGPR0, SCRATCH_DESCRIPTOR_DWORDS))) ||
         (has_stack(fn) && overlaps(regs, physical(REG_STACK_POINTER, 1))) ||
         (!fn->is_kernel && fn->moves_stack && overlaps(regs, physical(REG_FRAME_POINTER, 1)));
}

/* constraints.c */

void gt_read_constraints(Function *fn, InlineAssembly *assembly);
bool gt_takes_constant(const Function *fn, const AssemblyOperand *operand, uint64_t bits);

/* template.c */

/* The text of a lowered instruction, with its operands in their places. */
Text gt_expand_assembly(const Function *fn, const Inst *inst, Arena *scratch);
/* Fails with the line and the column, as they were written, of a place in the expanded text. */
_Noreturn void gt_fail_in_assembly(const Function *fn, const Inst *inst, uint32_t offset,
                                   const char *problem);

#endif
