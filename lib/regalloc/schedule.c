/* Orders the instructions within each block, by the policy of lib/sched. This file builds a block's
 * dependence graph, and holds each new order to the block's exact demand. */
#include "ir/aliasing.h"
#include "regalloc/liveness.h"
#include "regalloc/passes.h"
#include "sched/policy.h"

typedef struct BlockScheduler {
  SchedClient client;
  Function *fn;
  Arena *scratch;
  LiveSet live;
  SchedGraph graph;
  uint32_t *graph_value, *graph_stamp; /* For each value. */
  bool has_spills;
  uint32_t block;
  Inst **insts; /* The `count` instructions of the block that may move. */
  uint32_t count;
  InstList nodes;  /* Their order when the graph was built. */
  InstList best;   /* Their order before the one that is being tried. */
  IndexList loads; /* Since the last store. */
  IndexList stores;
  uint32_t last_store[NUM_REGIONS]; /* Positions in `stores`, plus 1. */
                                    /* Only for a function that has directives. */
  bool has_directives;
  bool places_groups; /* Until that is done, a group holds nothing in place. */
  LIST(SchedRole) roles;
  uint16_t grouped_kinds; /* By any group of the block. */
  Barriers barriers;
} BlockScheduler;

static inline uint32_t graph_value(BlockScheduler *s, Value value) {
  if (s->graph_stamp[value] != s->live.stamp) {
    s->graph_stamp[value] = s->live.stamp;
    s->graph_value[value] =
        sched_add_value(&s->graph, class_of(s->fn, value), (unsigned)footprint(s->fn, value),
                        is_live(&s->live, value));
  }
  return s->graph_value[value];
}

/* How many of the stores so far a load must follow. */
static uint32_t stores_to_follow(const BlockScheduler *s, const Inst *load, MemoryRegions regions) {
  enum { MOST_PASSED = 16 };
  const TargetRegisters *target = registers_of_target(s->fn);
  uint32_t count = 0;
  for (MemoryRegions left = regions; left; left &= left - 1)
    count = MAX(count, s->last_store[count_trailing_zeros(left)]);
  for (unsigned passed = 0; target->are_apart && count && passed < MOST_PASSED; passed++) {
    const Inst *store = s->insts[s->stores.items[count - 1]];
    if ((regions_of(s->fn, store) & regions) && !target->are_apart(s->fn, store, load))
      break;
    count--;
  }
  return count;
}

/* Stores keep their order, and loads stay before the next store. What matters is that a load can
 * rise past the stores that it cannot overlap. */
static void add_memory_order(BlockScheduler *s, const Inst *inst, uint32_t node) {
  MemoryRegions regions = regions_of(s->fn, inst);
  uint32_t followed = 0;
  if (orders_memory(s->fn, inst)) {
    for (uint32_t i = 0; i < s->loads.count; i++)
      sched_add_order(&s->graph, s->loads.items[i], 0);
    s->loads.count = 0;
    followed = s->stores.count;
    LIST_PUSH(s->scratch, s->stores, node);
    for (; regions; regions &= regions - 1)
      s->last_store[count_trailing_zeros(regions)] = s->stores.count;
  } else if (regions) {
    LIST_PUSH(s->scratch, s->loads, node);
    followed = stores_to_follow(s, inst, regions);
  }
  if (followed)
    sched_add_order(&s->graph, s->stores.items[followed - 1], 0);
}

static bool share_a_slot(const Inst *a, const Inst *b) {
  return a->slot.first < b->slot.first + b->operands->dwords &&
         b->slot.first < a->slot.first + a->operands->dwords;
}

/* A reload follows only the spill that filled its slot, and stays before the next store. */
static void add_reload_order(BlockScheduler *s, const Inst *reload, uint32_t node) {
  enum { MOST_PASSED = 64 };
  uint32_t count = s->stores.count;
  for (unsigned passed = 0; count && passed < MOST_PASSED; passed++, count--) {
    const Inst *store = s->insts[s->stores.items[count - 1]];
    if (store->op == OP_SPILL && share_a_slot(store, reload))
      break;
  }
  if (count)
    sched_add_order(&s->graph, s->stores.items[count - 1], 0);
  LIST_PUSH(s->scratch, s->loads, node);
}

static bool takes_over_tuple(const Function *fn, const Inst *inst) {
  const Operand *tuple = uses_of(inst);
  return inst->op == OP_COPY && tuple->dwords > 1 && (tuple->flags & OPERAND_LAST) &&
         class_of(fn, tuple->value) == class_of(fn, result_of(inst));
}

/* A split, a tuple's last copy or a loop counter's update reuses its operand's registers. That
 * needs moves unless it comes after the operand's other uses. */
static void add_takeover_order(BlockScheduler *s, const Inst *inst, Value value, uint32_t index) {
  uint32_t last_user = s->graph.values.items[index].last_user;
  if (last_user && last_user != s->graph.num_nodes && inst->num_defs &&
      (inst->op == OP_SPLIT || takes_over_tuple(s->fn, inst) ||
       is_next_value(s->fn, result_of(inst), value)))
    sched_add_order(&s->graph, last_user - 1, 0);
}

/* Wait states that other work does not fill become instructions that do nothing. */
static void add_crossing_delay(BlockScheduler *s, uint32_t index) {
  SchedGraph *g = &s->graph;
  const SchedValue *value = &g->values.items[index];
  unsigned states = s->fn->classes[value->rc].vector_wait_states;
  if (states && value->def && g->nodes.items[value->def - 1].sched_class == SCHED_VALU &&
      g->nodes.items[g->num_nodes - 1].sched_class == SCHED_VALU)
    sched_add_order(g, value->def - 1, (1 + states) * g->machine->issue_cycles);
}

static void add_node(BlockScheduler *s, const Inst *inst) {
  uint32_t node = sched_add_node(&s->graph, registers_of_target(s->fn)->sched_class(s->fn, inst));
  FOR_EACH_USE (use, inst) {
    if (is_variable(use->value)) {
      uint32_t index = graph_value(s, use->value);
      add_takeover_order(s, inst, use->value, index);
      sched_add_use(&s->graph, index);
      add_crossing_delay(s, index);
    }
  }
  FOR_EACH_DEF (def, inst)
    if (def->value)
      sched_add_def(&s->graph, graph_value(s, def->value));
  Directive directive = {0};
  if (s->has_directives) {
    directive = s->roles.items[node].directive;
    uint16_t held = !directive.size ? directive.kinds : s->places_groups ? 0 : s->grouped_kinds;
    gt_add_barrier_order(&s->graph, &s->barriers, s->roles.items, held);
  }
  if (inst->op == OP_RELOAD)
    add_reload_order(s, inst, node);
  else if (inst->space || (!inst->num_defs && !directive.kinds))
    add_memory_order(s, inst, node);
}

static void find_roles(BlockScheduler *s) {
  s->barriers = (Barriers){0};
  s->roles.count = s->grouped_kinds = 0;
  for (uint32_t i = 0; i < s->count; i++) {
    SchedRole role = registers_of_target(s->fn)->sched_role(s->insts[i]);
    LIST_PUSH(s->scratch, s->roles, role);
    s->grouped_kinds |= role.directive.size ? role.directive.kinds : 0;
  }
}

/* What is live at the end of the region, less what it makes, plus what it consumes. */
static void find_start_pressure(BlockScheduler *s) {
  Demand *pressure = &s->graph.at_start;
  *pressure = s->live.demand;
  FOR_EACH_IN (SchedValue, value, s->graph.values.items, s->graph.values.count) {
    if (value->def && value->live_out)
      pressure->in[value->rc] -= value->size;
    else if (!value->def && !value->live_out)
      pressure->in[value->rc] += value->size;
  }
  assert(!exceeds((Demand){0}, *pressure));
}

static OrderedGraph build_graph(SchedClient *client, uint32_t b) {
  enum { FEWEST_NODES = 3 };
  BlockScheduler *s = (BlockScheduler *)client;
  const InstList *insts = &block_at(s->fn, b)->insts;
  uint32_t first = 0, end = insts->count;
  if (end < FEWEST_NODES)
    return (OrderedGraph){0};
  /* The head may have needed scalars to be reloaded or spilled. */
  for (uint32_t i = 0; i < end && (is_at_head(s->fn, insts->items[i]) || s->has_spills); i++)
    first = is_at_head(s->fn, insts->items[i]) ? i + 1 : first;
  while (end > first && inst_has(s->fn, insts->items[end - 1], ENDS_BLOCK | STAYS_WITH_BRANCH))
    end--;
  if (end - first < FEWEST_NODES)
    return (OrderedGraph){0};
  gt_start_at_end(&s->live, b);
  for (uint32_t i = insts->count; i-- > end;)
    gt_step_up(&s->live, insts->items[i]);

  s->block = b;
  s->insts = insts->items + first;
  s->count = end - first;
  s->loads.count = s->stores.count = 0;
  memset(s->last_store, 0, sizeof s->last_store);
  sched_clear(&s->graph);
  if (s->has_directives)
    find_roles(s);
  for (uint32_t i = 0; i < s->count; i++)
    add_node(s, s->insts[i]);
  sched_finish(&s->graph);
  find_start_pressure(s);
  LIST_RESERVE(s->scratch, s->nodes, s->count);
  LIST_RESERVE(s->scratch, s->best, s->count);
  memcpy((void *)s->nodes.items, (void *)s->insts, s->count * sizeof(Inst *));
  return (OrderedGraph){&s->graph, NULL};
}

static bool try_order(SchedClient *client, const uint32_t *order, Demand most) {
  BlockScheduler *s = (BlockScheduler *)client;
  assert(s->count == s->graph.num_nodes);
  memcpy((void *)s->best.items, (void *)s->insts, s->count * sizeof(Inst *));
  for (uint32_t i = 0; i < s->count; i++)
    s->insts[i] = s->nodes.items[order[i]];
  if (memcmp((void *)s->best.items, (void *)s->insts, s->count * sizeof(Inst *)) != 0)
    gt_measure_block(&s->live, s->block);
  if (!exceeds(s->fn->liveness->blocks[s->block].peak, most))
    return true;
  memcpy((void *)s->insts, (void *)s->best.items, s->count * sizeof(Inst *));
  gt_measure_block(&s->live, s->block);
  return false;
}

static Demand budget_of(const SchedClient *client, Demand demand) {
  return demand_budget(((const BlockScheduler *)client)->fn, demand);
}

static const Demand *peak_of(const SchedClient *client, uint32_t b) {
  return &((const BlockScheduler *)client)->fn->liveness->blocks[b].peak;
}

static bool has_directives(const Function *fn) {
  SchedRole (*role_of)(const Inst *inst) = registers_of_target(fn)->sched_role;
  for (uint32_t b = 0; role_of && b < fn->blocks.count; b++) {
    FOR_EACH_INST (inst, block_at(fn, b)->insts)
      if ((!inst->num_defs || (inst->flags & HAS_ASSEMBLY)) && !role_of(inst).kind)
        return true;
  }
  return false;
}

/* The program's wish comes before the demand. From then on, groups hold their members in place. */
static void place_groups(BlockScheduler *s) {
  s->places_groups = true;
  for (uint32_t b = 0; b < s->fn->blocks.count; b++) {
    if (!build_graph(&s->client, b).graph || !s->grouped_kinds)
      continue;
    uint32_t *order = NEW_UNINITIALIZED(s->scratch, uint32_t, s->count);
    gt_order_for_groups(&s->graph, s->roles.items, s->scratch, order);
    for (uint32_t i = 0; i < s->count; i++)
      s->insts[i] = s->nodes.items[order[i]];
    gt_measure_block(&s->live, b);
  }
  s->places_groups = false;
}

static BlockScheduler new_scheduler(Function *fn, Arena *scratch) {
  gt_liveness(fn, scratch, 0);
  BlockScheduler s = {
      .client = {.scratch = scratch,
                 .num_regions = fn->blocks.count,
                 .num_classes = fn->num_classes,
                 .lane_class = lane_class(fn),
                 .is_thorough = fn->module->schedules_thoroughly,
                 .budget = budget_of,
                 .peak = peak_of,
                 .open = build_graph,
                 .adopt = try_order},
      .fn = fn,
      .scratch = scratch,
      .live = new_live_set(fn, scratch),
      .graph = {.arena = scratch, .machine = fn->st->machine, .num_classes = fn->num_classes},
      .graph_value = NEW_UNINITIALIZED(scratch, uint32_t, fn->values.count),
      .graph_stamp = NEW_ARRAY(scratch, uint32_t, fn->values.count)};
  for (RegClassId rc = 0; rc < fn->num_classes; rc++)
    s.client.slack.in[rc] = fn->classes[rc].slack;
  return s;
}

/* Matrix code gives up a wave if that is the only way to fetch some fragments ahead. */
static Demand leave_packing_room(BlockScheduler *s, Demand budget) {
  RegClassId lanes = lane_class(s->fn);
  if (!s->fn->liveness->has_long_tuples)
    return budget;
  Demand wanted = gt_peak_demand(s->fn);
  wanted.in[lanes] += packing_room(s->fn, wanted.in[lanes]) + 2 * LONG_TUPLE_DWORDS;
  budget = max_demand(budget, demand_budget(s->fn, wanted));
  s->client.slack.in[lanes] += packing_room(s->fn, budget.in[lanes]);
  return budget;
}

void gt_schedule(Function *fn, Arena *scratch) {
  enum { MOST_ROUNDS = 3 }; /* Each makes one more link of a chain again. */
  BlockScheduler s = new_scheduler(fn, scratch);
  s.has_directives = has_directives(fn);
  if (s.has_directives)
    place_groups(&s);
  Demand budget = gt_lower_demand(&s.client);
  RegClassId lanes = lane_class(fn);
  /* Making a value again would take it across the barriers. */
  bool may_remake = !s.has_directives && registers_of_target(fn)->is_cheap;
  for (unsigned round = 0; may_remake && round < MOST_ROUNDS; round++) {
    may_remake = gt_peak_demand(fn).in[lanes] > budget.in[lanes];
    if (!gt_rematerialize(fn, scratch))
      break;
    s = new_scheduler(fn, scratch);
    budget = gt_lower_demand(&s.client);
  }
  if (gt_peak_demand(fn).in[lanes] > budget.in[lanes])
    gt_avoid_spills(&s.client, budget);
  gt_hide_latency(&s.client, leave_packing_room(&s, budget));
}

void gt_schedule_reloads(Function *fn, Arena *scratch) {
  /* The spiller has fitted the values around each constraint as they stand. */
  if (gt_liveness(fn, scratch, 0)->has_constraints || has_directives(fn))
    return;
  BlockScheduler s = new_scheduler(fn, scratch);
  s.has_spills = true;
  gt_hide_latency(&s.client, leave_packing_room(&s, demand_budget(fn, gt_peak_demand(fn))));
}
