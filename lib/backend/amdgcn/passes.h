/* AMDGCN's own passes, and its answers to ir/target.h. */
#ifndef GPUTD_BACKEND_AMDGCN_PASSES_H
#define GPUTD_BACKEND_AMDGCN_PASSES_H

#include "ir/ir.h"

void gt_lower_calls(Function *fn, Arena *scratch);
void gt_lower_atomics(Function *fn, Arena *scratch);
void gt_choose_indexing(Function *fn, Arena *scratch);
void gt_select(Function *fn, Arena *scratch);
void gt_keep_sums_in_agprs(Function *fn, Arena *scratch);
void gt_lower(Function *fn, Arena *scratch);
void gt_simplify_branches(Function *fn, Arena *scratch);
void gt_assemble_inline(Function *fn, Arena *scratch);
void gt_insert_waits(Function *fn, Arena *scratch);
void gt_form_pairs(Function *fn, Arena *scratch);
void gt_cure_hazards(Function *fn, Arena *scratch);
/* How many wait states the VALU needs between writing an SGPR and reading it. */
uint8_t gt_mask_wait_states(const gputd_subtarget *st);
void gt_add_hints(Function *fn, Arena *scratch);
void gt_encode_kernel(Function *fn, Arena *scratch);

extern const TargetOps gt_amdgcn_ops;
extern const TargetRegisters gt_amdgcn_registers;

void gt_add_up_resources(Module *module, Arena *scratch);
BuiltinSet gt_amdgcn_builtins_of(const Function *fn, const Inst *intrinsic);
void gt_amdgcn_read_assembly(Function *fn, InlineAssembly *assembly);
void gt_describe_classes(Module *module);
void gt_amdgcn_precolor(Function *fn, uint32_t block, uint16_t *colors);
bool gt_has_scalar_form(const Function *fn, const Inst *inst);
bool gt_amdgcn_has_atomic(const Function *fn, gputd_atomic atomic, gputd_space space,
                          unsigned bits);
bool gt_amdgcn_has_packed_op(const gputd_subtarget *st, Op op, unsigned bits);
bool gt_amdgcn_has_intrinsic(const gputd_subtarget *st, gputd_intrinsic intrinsic);
unsigned gt_amdgcn_intrinsic_dwords(const gputd_subtarget *st, gputd_intrinsic intrinsic,
                                    int source);
bool gt_amdgcn_are_apart(const Function *fn, const Inst *first, const Inst *second);
SchedRole gt_amdgcn_sched_role(const Inst *inst);
const char *gt_amdgcn_fault(const Function *fn, const Inst *inst);

#endif
