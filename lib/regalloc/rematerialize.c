/* Trades instructions for waves. A vector value that one instruction makes from a constant, or from
 * one other value and constants, can be made again right before each use in another block. It then
 * holds no register on the way there. That is done only if it gives the kernel its next wave or
 * saves spills, and for no more values than that takes. */
#include "opt/passes.h"
#include "regalloc/liveness.h"
#include "regalloc/passes.h"

/* Making a value again in more places than this costs more than its register. */
enum { MOST_USES = 4 };
/* Registers to free beyond the need: for the values as they are made again, and for scheduling. */
enum { SPARE = 8 };

typedef struct RematInfo {
  Value source;      /* Its one operand that is not a constant, or 0. */
  uint32_t siblings; /* How many candidates have this value for their source. */
  uint8_t uses;      /* Above MOST_USES for a value that must stay. */
  bool is_cheap, is_chosen;
} RematInfo;

typedef struct Rematerializer {
  Function *fn;
  RematInfo *candidates;
  uint32_t *stamps, stamp; /* A value that has the stamp keeps its register in the current block. */
  Arena *scratch;
  IndexList crossing;
} Rematerializer;

static RematInfo describe(const Function *fn, const Inst *inst) {
  if (inst->num_defs != 1 || (inst->flags & IS_CONSTRAINED) ||
      class_of(fn, result_of(inst)) != lane_class(fn) || defs_of(inst)->dwords != 1 ||
      !registers_of_target(fn)->is_cheap(inst))
    return (RematInfo){0};
  RematInfo candidate = {.is_cheap = true};
  FOR_EACH_USE (use, inst) {
    if (is_constant(use->value) || (use->value && use->value == candidate.source))
      continue;
    if (!use->value || candidate.source || class_of(fn, use->value) != lane_class(fn) ||
        dwords_of(fn, use->value) != 1)
      return (RematInfo){0};
    candidate.source = use->value;
  }
  return candidate;
}

static bool can_remake(const Rematerializer *s, Value value) {
  return s->candidates[value].is_cheap && s->candidates[value].uses <= MOST_USES;
}

static void find_candidates(const Rematerializer *s) {
  FOR_EACH_BLOCK (block, s->fn) {
    FOR_EACH_INST (inst, block->insts) {
      RematInfo candidate = describe(s->fn, inst);
      if (candidate.is_cheap)
        s->candidates[result_of(inst)] = candidate;
    }
  }
}

/* A walk of its own, because a loop's phis use values that come later. */
static void count_uses(const Rematerializer *s) {
  const Function *fn = s->fn;
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    FOR_EACH_INST (inst, block_at(fn, b)->insts) {
      FOR_EACH_USE (use, inst) {
        if (is_variable(use->value) && can_remake(s, use->value) &&
            (inst->op == OP_PHI || info_of(fn, use->value)->block != b))
          s->candidates[use->value].uses += inst->op == OP_PHI ? MOST_USES + 1 : 1;
      }
    }
  }
}

/* The values that enter a block, and those that it makes for others. */
static const IndexList *find_crossing(Rematerializer *s, uint32_t b) {
  const IndexList *live_in = &s->fn->liveness->blocks[b].live_in[lane_class(s->fn)];
  const InstList *insts = &block_at(s->fn, b)->insts;
  s->crossing.count = 0;
  for (uint32_t i = 0; i < live_in->count; i++)
    LIST_PUSH(s->scratch, s->crossing, live_in->items[i]);
  FOR_EACH_INST (inst, *insts)
    if (inst->num_defs && s->candidates[result_of(inst)].uses)
      LIST_PUSH(s->scratch, s->crossing, result_of(inst));
  return &s->crossing;
}

/* Stamps the values that cannot be made again, and counts the siblings of the others. */
static void survey(Rematerializer *s, const IndexList *crossing) {
  s->stamp++;
  FOR_EACH_IN (const Value, value, crossing->items, crossing->count) {
    s->stamps[*value] = can_remake(s, *value) ? 0 : s->stamp;
    s->candidates[s->candidates[*value].source].siblings = 0;
  }
  FOR_EACH_IN (const Value, value, crossing->items, crossing->count)
    if (can_remake(s, *value))
      s->candidates[s->candidates[*value].source].siblings++;
}

static bool stays(const Rematerializer *s, Value value) {
  return s->stamps[value] == s->stamp;
}

/* Whether making it again keeps no other value alive that is not already. */
static bool is_free(const Rematerializer *s, Value value) {
  return !s->candidates[value].source || stays(s, s->candidates[value].source);
}

/* Gives up a value's register, which keeps its source in one. Returns the registers saved. */
static int32_t give_up(const Rematerializer *s, Value value) {
  int32_t saved = is_free(s, value) ? 1 : 0;
  s->stamps[s->candidates[value].source] = s->stamp;
  return saved;
}

/* What a block would save at its peak, which is taken to be where all the crossing values are
 * alive. It starts with the values that other blocks have chosen, and adds more until it saves
 * `needed`. */
static int32_t relieve(Rematerializer *s, uint32_t b, int32_t needed, bool commits) {
  const IndexList *crossing = find_crossing(s, b);
  survey(s, crossing);
  int32_t saved = 0;
  FOR_EACH_IN (const Value, value, crossing->items, crossing->count)
    if (s->candidates[*value].is_chosen && !stays(s, *value))
      saved += give_up(s, *value);
  for (uint32_t i = 0; i < crossing->count && saved < needed; i++) {
    Value value = crossing->items[i];
    RematInfo *candidate = &s->candidates[value];
    if (!can_remake(s, value) || stays(s, value) || candidate->is_chosen ||
        (!is_free(s, value) && s->candidates[candidate->source].siblings < 2))
      continue;
    saved += give_up(s, value);
    candidate->is_chosen = commits;
  }
  return saved;
}

static int32_t vector_peak(const Function *fn, uint32_t b) {
  return fn->liveness->blocks[b].peak.in[lane_class(fn)];
}

static Operand make_again(Function *fn, uint32_t b, Operand use) {
  const Inst *model = info_of(fn, use.value)->def;
  assert(model->num_defs == 1 && defs_of(model)->dwords == 1);
  Inst *copy = gt_new_inst_like(fn, model, 1, model->num_uses);
  memcpy(copy->operands, model->operands, (1U + model->num_uses) * sizeof(Operand));
  use.value = defs_of(copy)->value = new_register(fn, lane_class(fn), 1).value;
  append_inst(fn, b, copy);
  return use;
}

static void remake_in(const Rematerializer *s, uint32_t b, Value num_old) {
  Function *fn = s->fn;
  InstList insts = take_insts(fn, b);
  FOR_EACH_INST (inst, insts) {
    FOR_EACH_USE (use, inst)
      if (is_variable(use->value) && use->value < num_old && s->candidates[use->value].is_chosen &&
          info_of(fn, use->value)->block != b)
        *use = make_again(fn, b, *use);
    append_inst(fn, b, inst);
  }
}

/* The most vector registers that allow more waves than now, or 0 if none do. */
static int32_t next_step(const Function *fn) {
  RegClassId rc = lane_class(fn);
  Demand demand = gt_peak_demand(fn), least = demand;
  least.in[rc] = 0;
  int32_t now = MIN(demand_budget(fn, demand).in[rc], demand.in[rc]);
  /* With over half of the waves, one more is not worth more instructions. */
  if (2 * demand_budget(fn, least).in[rc] > now)
    return 0;
  demand.in[rc] = now;
  while (demand_budget(fn, demand).in[rc] >= now)
    demand.in[rc]--;
  assert(demand.in[rc] >= 0);
  return demand_budget(fn, demand).in[rc];
}

bool gt_rematerialize(Function *fn, Arena *scratch) {
  int32_t limit = demand_limit(fn).in[lane_class(fn)];
  bool would_spill = gt_peak_demand(fn).in[lane_class(fn)] > limit;
  int32_t goal = would_spill ? limit : next_step(fn);
  if (!goal)
    return false;
  Rematerializer s = {.fn = fn,
                      .candidates = NEW_ARRAY(scratch, RematInfo, fn->values.count),
                      .stamps = NEW_ARRAY(scratch, uint32_t, fn->values.count),
                      .scratch = scratch};
  find_candidates(&s);
  count_uses(&s);
  for (uint32_t b = 0; !would_spill && b < fn->blocks.count; b++)
    if (vector_peak(fn, b) > goal && vector_peak(fn, b) - relieve(&s, b, INT32_MAX, false) > goal)
      return false;
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    if (vector_peak(fn, b) > goal)
      relieve(&s, b, vector_peak(fn, b) - goal + SPARE, true);
  Value num_old = fn->values.count;
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    remake_in(&s, b, num_old);
  if (fn->values.count == num_old)
    return false;
  gt_remove_dead_code(fn, scratch);
  fn->liveness = NULL;
  return true;
}
