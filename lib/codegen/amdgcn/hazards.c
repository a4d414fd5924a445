/* Cures the hazards of td/amdgcn/hazards.def, across blocks and around loops. */
#include "mc/hazards.h"

#include "codegen/amdgcn/flow.h"
#include "codegen/amdgcn/machine.h"
#include "codegen/passes.h"

typedef struct Curer {
  Kernel *fn;
  Arena *scratch;
  HazardState now;
  HazardState **at_start; /* NULL where no cause is in force. */
} Curer;

static void visit(void *pass, uint32_t block, const InstList *insts) {
  Curer *c = pass;
  Kernel *fn = c->fn;
  if (c->at_start[block])
    c->now = *c->at_start[block];
  else
    c->now = (HazardState){0};
  for (uint32_t i = 0; i < insts->count; i++) {
    McInst mc;
    Hazard hazard;
    gt_to_mc(fn, insts->items[i], &mc);
    while (gt_hazard_check(fn->st, &c->now, &mc, &hazard)) {
      append_inst(fn, block, gt_from_mc(fn, &hazard.cure));
      gt_hazard_advance(fn->st, &c->now, &hazard.cure);
    }
    gt_hazard_advance(fn->st, &c->now, &mc);
    LIST_PUSH(&fn->arena, block_at(fn, block)->insts, insts->items[i]);
  }
}

static bool merge(void *pass, uint32_t block) {
  Curer *c = pass;
  if (!c->now.live)
    return false;
  if (!c->at_start[block])
    c->at_start[block] = NEW(c->scratch, HazardState);
  return gt_hazard_merge(c->at_start[block], &c->now);
}

void gt_cure_hazards(Kernel *fn, Arena *scratch) {
  Curer c = {.fn = fn,
             .scratch = scratch,
             .at_start = NEW_ARRAY(scratch, HazardState *, fn->blocks.count)};
  gt_flow_forward(fn, scratch, (FlowPass){visit, merge}, &c);
}
