/* Liveness by walking from each use up to the definition, one value at a time. The cost is the size
 * of the answer (Brandner et al., "Computing liveness sets for SSA-form programs", 2011). */
#include "regalloc/liveness.h"

#include "regalloc/constraints.h"

enum { USUAL_LIVE_IN = 16 };

/* A block that needs a value from another, in a list for that value. */
typedef struct Need {
  uint32_t block, next;
} Need;

typedef struct LivenessBuilder {
  Function *fn;
  Arena *scratch;
  uint32_t *first_need, *last_block;
  LIST(Need) needs;
} LivenessBuilder;

static void add_need(LivenessBuilder *f, Value value, uint32_t block) {
  if (!is_variable(value) || info_of(f->fn, value)->block == block)
    return;
  uint32_t first = f->first_need[value];
  if (first && f->needs.items[first - 1].block == block)
    return;
  LIST_PUSH(f->scratch, f->needs, (Need){block, first});
  f->first_need[value] = f->needs.count;
  f->last_block[value] = MAX(f->last_block[value], block);
}

static void find_needs(LivenessBuilder *f, uint32_t b) {
  const Block *block = block_at(f->fn, b);
  FOR_EACH_INST (inst, block->insts) {
    for (unsigned u = 0; u < inst->num_uses; u++)
      add_need(f, use_of(inst, u),
               inst->op == OP_PHI ? block->preds[phi_path(f->fn, inst)].items[u] : b);
  }
}

/* Follows first predecessors until the value is known to be live. The others go to `work`. */
static void mark_chain(const LivenessBuilder *f, Value value, uint32_t b, IndexList *work) {
  Function *fn = f->fn;
  RegClassId rc = class_of(fn, value);
  Path path = path_of(fn, rc);
  int32_t size = footprint(fn, value);
  for (uint32_t home = info_of(fn, value)->block; b != home;) {
    IndexList *live_in = &fn->liveness->blocks[b].live_in[rc];
    if (!live_in->count)
      LIST_RESERVE(&fn->arena, *live_in, USUAL_LIVE_IN);
    else if (LIST_LAST(*live_in) == value)
      return;
    assert_from_passes(fn, b != 0 && "a definition dominates its uses");
    LIST_PUSH(&fn->arena, *live_in, value);
    fn->liveness->blocks[b].at_start.in[rc] += size;
    const IndexList *preds = &block_at(fn, b)->preds[path];
    if (!preds->count)
      return;
    for (uint32_t i = 1; i < preds->count; i++)
      LIST_PUSH(f->scratch, *work, preds->items[i]);
    b = preds->items[0];
  }
}

static void mark_upwards(const LivenessBuilder *f, Value value, IndexList *work) {
  for (uint32_t need = f->first_need[value]; need; need = f->needs.items[need - 1].next)
    LIST_PUSH(f->scratch, *work, f->needs.items[need - 1].block);
  while (work->count)
    mark_chain(f, value, work->items[--work->count], work);
}

Liveness *gt_liveness(Function *fn, Arena *scratch, RegClassId first_unspilled) {
  assert(fn->form == FORM_MACHINE);
  if (fn->liveness)
    return fn->liveness;
  fn->liveness = NEW(&fn->arena, Liveness);
  fn->liveness->blocks = NEW_ARRAY(&fn->arena, BlockLiveness, fn->blocks.count);
  LivenessBuilder f = {fn,
                       scratch,
                       NEW_ARRAY(scratch, uint32_t, fn->values.count),
                       NEW_ARRAY(scratch, uint32_t, fn->values.count),
                       {0}};
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    find_needs(&f, b);
  for (RegClassId rc = first_unspilled; rc < fn->num_classes; rc++)
    gt_choose_far_values(fn, scratch, rc, f.last_block);
  IndexList work = {0};
  for (Value value = 1; value < fn->values.count; value++) {
    if (f.first_need[value] && !is_far(fn, value))
      mark_upwards(&f, value, &work);
    if (dwords_of(fn, value) >= LONG_TUPLE_DWORDS && class_of(fn, value) == lane_class(fn))
      fn->liveness->has_long_tuples = true;
  }
  LiveSet live = new_live_set(fn, scratch);
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    BlockLiveness *block = &fn->liveness->blocks[b];
    if (block_at(fn, b)->insts.count)
      gt_measure_block(&live, b);
    else
      block->peak = block->at_start;
  }
  return fn->liveness;
}

Demand gt_peak_demand(const Function *fn) {
  Demand peak = {0};
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    peak = max_demand(peak, fn->liveness->blocks[b].peak);
  return peak;
}

/* Returns whether it was dead until now. */
static inline bool make_live(LiveSet *live, Value value) {
  if (!is_variable(value) || is_live(live, value))
    return false;
  live->stamps[value] = live->stamp;
  RegClassId rc = class_of(live->fn, value);
  int32_t demand = live->demand.in[rc] += footprint(live->fn, value);
  live->peak.in[rc] = MAX(live->peak.in[rc], demand);
  return true;
}

/* None of the class is live before the first edge. */
static void add_live_on_edge(LiveSet *live, RegClassId rc, uint32_t from, uint32_t to) {
  const Function *fn = live->fn;
  const BlockLiveness *target = &fn->liveness->blocks[to];
  if (live->demand.in[rc]) {
    FOR_EACH_IN (const Value, value, target->live_in[rc].items, target->live_in[rc].count)
      make_live(live, *value);
  } else {
    uint32_t *stamps = live->stamps, stamp = live->stamp;
    FOR_EACH_IN (const Value, value, target->live_in[rc].items, target->live_in[rc].count)
      stamps[*value] = stamp;
    live->peak.in[rc] = live->demand.in[rc] = target->at_start.in[rc];
  }
  FOR_EACH_PHI (phi, block_at(fn, to))
    if (class_of(fn, result_of(phi)) == rc)
      make_live(live, phi_operand(fn, phi, from, to)->value);
}

void gt_start_at_end(LiveSet *live, uint32_t block) {
  live->stamp++;
  live->demand = live->peak = (Demand){0};
  for (RegClassId rc = 0; rc < live->fn->num_classes; rc++) {
    const IndexList *succs = &block_at(live->fn, block)->succs[path_of(live->fn, rc)];
    for (uint32_t i = 0; i < succs->count; i++)
      add_live_on_edge(live, rc, block, succs->items[i]);
  }
}

static inline void set_last(Operand *operand, bool is_last) {
  operand->flags = (operand->flags & ~(unsigned)OPERAND_LAST) | (is_last ? OPERAND_LAST : 0);
}

/* What is live before it, less what only goes to its fixed uses, plus its other results. */
static Demand constrained_demand(const LiveSet *live, const Inst *inst) {
  const Function *fn = live->fn;
  Demand others = live->demand;
  FOR_EACH_USE (use, inst)
    if ((use->flags & OPERAND_LAST) && gt_ends_in_copies(inst, use->value))
      others.in[class_of(fn, use->value)] -= footprint(fn, use->value);
  FOR_EACH_DEF (def, inst)
    if (def->value && !(def->flags & (OPERAND_FIXED | OPERAND_TIED)))
      others.in[class_of(fn, def->value)] += footprint(fn, def->value);
  return gt_constrained_demand(fn, inst, others);
}

static inline void step_up(LiveSet *live, Inst *inst) {
  const Function *fn = live->fn;
  FOR_EACH_DEF (def, inst)
    if (def->value)
      set_last(def, make_live(live, def->value));
  FOR_EACH_DEF (def, inst) {
    if (def->value) {
      live->demand.in[class_of(fn, def->value)] -= footprint(fn, def->value);
      live->stamps[def->value] = 0;
    }
  }
  assert(!exceeds((Demand){0}, live->demand));
  if (inst->op == OP_PHI)
    return;
  FOR_EACH_USE (use, inst)
    set_last(use, make_live(live, use->value));
  if (inst->flags & IS_CONSTRAINED) {
    fn->liveness->has_constraints = true;
    live->peak = max_demand(live->peak, constrained_demand(live, inst));
  } else if (inst_has(fn, inst, CLOBBERS_EARLY)) {
    live->peak = max_demand(live->peak, add_demand(live->demand, untied_results(fn, inst)));
  }
}

void gt_step_up(LiveSet *live, Inst *inst) {
  step_up(live, inst);
}

void gt_measure_block(LiveSet *live, uint32_t block) {
  const InstList *insts = &block_at(live->fn, block)->insts;
  gt_start_at_end(live, block);
  for (uint32_t i = insts->count; i-- > 0;)
    step_up(live, insts->items[i]);
  live->fn->liveness->blocks[block].peak = live->peak;
}
