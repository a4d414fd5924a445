/* The verifier, and its parts. */
#ifndef GPUTD_IR_VERIFY_VERIFY_H
#define GPUTD_IR_VERIFY_VERIFY_H

#include "ir/ir.h"

/* Fails with `status` unless the function keeps the rules of its form. */
void gt_verify(Function *fn, Arena *scratch, gputd_status status);

/* For targets' own checks. */
extern const char gt_wrong_operands[];

static inline bool has_counts(const Inst *inst, unsigned num_defs, unsigned num_uses) {
  return inst->num_defs == num_defs && inst->num_uses == num_uses;
}

/* The results without the clobbers, which come last. */
static inline unsigned count_results(const Function *fn, const Inst *inst) {
  unsigned count = inst->num_defs;
  while (fn->form < FORM_LOWERED && count && !defs_of(inst)[count - 1].value)
    count--;
  return count;
}

/* Whether an operand is in registers that each lane has its own of. */
bool gt_is_per_lane(const Function *fn, const Operand *operand);

/* Each returns what is wrong with one instruction by itself, or NULL. */
const char *gt_generic_fault(const Function *fn, const Inst *inst);
/* For the operations that have CONCERNS_CALLS. */
const char *gt_call_fault(const Function *fn, const Inst *inst);
/* The width of a parameter, an input register or the frame's address; 0 if it has no such thing. */
unsigned gt_function_input_bits(const Function *fn, unsigned op, uint64_t which);
const char *gt_machine_fault(const Function *fn, const Inst *inst);

#endif
