/* The passes that leave only the control flow, widths and operations that a target can select. Each
 * file opens with its contract. */
#ifndef GPUTD_LEGALIZE_PASSES_H
#define GPUTD_LEGALIZE_PASSES_H

#include "ir/ir.h"

void gt_make_reducible(Function *fn, Arena *scratch);
void gt_structurize(Function *fn, Arena *scratch);
void gt_form_addresses(Function *fn, Arena *scratch);
void gt_widen(Function *fn, Arena *scratch);
void gt_expand(Function *fn, Arena *scratch);
void gt_add_waterfall_loops(Function *fn, Arena *scratch);

/* Turns every switch into a tree of branches, which gt_structurize does first. */
void gt_lower_switches(Function *fn, Arena *scratch);

/* For gt_form_addresses. Takes the function's variables, and returns them with their places. */
const Variable *gt_lay_out_variables(Function *fn, Arena *scratch);
/* What a variable, or a builtin that depends on the layout, comes to; 0 for anything else. */
Value gt_resolve_input(Emitter *e, const Expr *x, const Variable *variables);

static inline Action action_for(const Function *fn, unsigned op, Widths widths) {
  return (Action)fn->module->legality.actions[op][widths];
}

#endif
