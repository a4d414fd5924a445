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

static void cure(Curer *c, uint32_t block, const McInst *mc) {
  Hazard hazard;
  while (gt_hazard_check(c->fn->st, &c->now, mc, &hazard)) {
    append_inst(c->fn, block, gt_from_mc(c->fn, &hazard.cure));
    gt_hazard_advance(c->fn->st, &c->now, &hazard.cure);
  }
}

static void visit(void *pass, uint32_t block, const InstList *insts) {
  Curer *c = pass;
  Kernel *fn = c->fn;
  c->now = c->at_start[block] ? *c->at_start[block] : (HazardState){0};
  for (uint32_t i = 0, count; i < insts->count; i += count) {
    McInst halves[2];
    count = insts->items[i]->flags & STARTS_PAIR ? 2 : 1;
    for (uint32_t half = 0; half < count; half++) {
      gt_to_mc(fn, insts->items[i + half], &halves[half]);
      cure(c, block, &halves[half]);
    }
    if (count == 2)
      gt_hazard_advance_pair(fn->st, &c->now, &halves[0], &halves[1]);
    else
      gt_hazard_advance(fn->st, &c->now, &halves[0]);
    for (uint32_t half = 0; half < count; half++)
      LIST_PUSH(&fn->arena, block_at(fn, block)->insts, insts->items[i + half]);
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
