/* The parts of the pass "inline". */
#ifndef GPUTD_OPT_CALLS_CALLS_H
#define GPUTD_OPT_CALLS_CALLS_H

#include "ir/calls.h"
#include "ir/subdivide.h"

/* Replaces a call, which would have come next in `block`, by a copy of its function. Returns the
 * block in which the caller goes on. That takes over the successors of `block`. */
uint32_t gt_copy_callee(Subdivision *parts, uint32_t block, const Inst *call);
/* Inlines what is worth it, or on a target with no calls everything. */
void gt_inline_calls(Module *module, Arena *scratch);
/* Removes the functions that nothing can reach, and finds those whose address is taken. */
void gt_prune_functions(Module *module, Arena *scratch);
/* Tells each function the limits of its callers, and each caller what its callees need. */
void gt_propagate_needs(const CallGraph *graph, Arena *scratch);
/* Turns the globals in local memory into variables of the kernels, and constants. */
void gt_share_local_memory(const CallGraph *graph, Arena *scratch);

/* A kernel that was compiled ahead has none, and needs nothing of this pass. */
static inline bool has_ir(const Function *fn) {
  return fn && fn->form != FORM_ENCODED;
}

#endif
