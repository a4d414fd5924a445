/* The passes that improve or analyse code of any target. Each file opens with its contract. */
#ifndef GPUTD_OPT_PASSES_H
#define GPUTD_OPT_PASSES_H

#include "ir/ir.h"

/* The pass "inline", on every kernel and function. */
void gt_inline_module(Module *module);
void gt_bypass_long_divisions(Function *fn, Arena *scratch);
void gt_simplify(Function *fn, Arena *scratch);
void gt_promote_variables(Function *fn, Arena *scratch);
/* Only those whose every access is at a known place. Returns whether there were any. */
bool gt_split_variables(Function *fn, Arena *scratch);
void gt_flatten(Function *fn, Arena *scratch);
void gt_reduce_strength(Function *fn, Arena *scratch);
void gt_merge_buffer_accesses(Function *fn, Arena *scratch);
void gt_merge_narrow_accesses(Function *fn, Arena *scratch);
void gt_remove_dead_code(Function *fn, Arena *scratch);
void gt_find_uniformity(Function *fn, Arena *scratch);
void gt_sink(Function *fn, Arena *scratch);
void gt_merge_accesses(Function *fn, Arena *scratch);

#endif
