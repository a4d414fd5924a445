/* First lowers the pressure of the regions that keep the kernel from more waves. Then spends the
 * registers that are free at that occupancy on hiding latency. An order stays only if it measures
 * better. */
#include "sched/regions.h"
#include "target/subtarget.h"

#include <gputd/sched.h>

/* A gain of under one cycle in this many is not worth a risk. */
enum { LEAST_GAIN_IN = 32 };

typedef struct Candidate {
  uint32_t *order;
  SchedCost cost;
} Candidate;

static Pressure larger(Pressure a, Pressure b) {
  return (Pressure){{MAX(a.in[0], b.in[0]), MAX(a.in[1], b.in[1])}};
}

static bool is_within(Pressure pressure, Pressure most) {
  return pressure.in[0] <= most.in[0] && pressure.in[1] <= most.in[1];
}

static int32_t capacity(const SchedGoal *goal, unsigned file, unsigned waves) {
  const gputd_subtarget *st = goal->st;
  if (file == GPUTD_SCHED_VECTOR)
    return (int32_t)MIN(gputd_get_max_num_vgprs(st, waves),
                        gputd_get_addressable_num_arch_vgprs(st));
  if (!gputd_get_addressable_num_sgprs(st))
    return INT32_MAX / 8;
  return (int32_t)gputd_get_max_num_sgprs(st, waves, true);
}

static unsigned waves_with(const SchedGoal *goal, unsigned file, int32_t registers) {
  unsigned waves = goal->max_waves;
  while (waves > goal->min_waves && capacity(goal, file, waves) < registers)
    waves--;
  return waves;
}

/* What each file has at the most waves that `peak` allows in it, less the spare registers. */
static Pressure budget_for(const SchedGoal *goal, Pressure peak) {
  Pressure budget;
  for (unsigned file = 0; file < SCHED_FILES; file++)
    budget.in[file] =
        capacity(goal, file, waves_with(goal, file, peak.in[file])) - goal->spare.in[file];
  return budget;
}

/* The largest step of the vector file that `peak` does not fit. */
static int32_t next_step(const SchedGoal *goal, Pressure peak) {
  for (unsigned waves = goal->min_waves; waves <= goal->max_waves; waves++)
    if (capacity(goal, GPUTD_SCHED_VECTOR, waves) < peak.in[GPUTD_SCHED_VECTOR])
      return capacity(goal, GPUTD_SCHED_VECTOR, waves);
  return INT32_MAX;
}

/* The same graph, with its nodes numbered as `order` has them. The orderers start from that. */
static SchedGraph renumbered(const SchedGraph *g, const uint32_t *order, Arena *scratch) {
  SchedGraph copy = {.arena = scratch,
                     .machine = g->machine,
                     .num_nodes = g->num_nodes,
                     .values = g->values,
                     .at_start = g->at_start};
  uint32_t *place = NEW_UNINITIALIZED(scratch, uint32_t, g->num_nodes);
  for (uint32_t at = 0; at < g->num_nodes; at++) {
    place[order[at]] = at;
    sched_push_node(&copy, g->nodes.items[order[at]].sched_class);
    FOR_EACH_OF_NODE (i, g, order[at], first_pred)
      sched_add_order(&copy, place[g->preds.items[i].node], g->preds.items[i].latency_cycles);
    FOR_EACH_OF_NODE (i, g, order[at], first_use)
      LIST_PUSH(scratch, copy.uses, g->uses.items[i]);
    FOR_EACH_OF_NODE (i, g, order[at], first_def)
      LIST_PUSH(scratch, copy.defs, g->defs.items[i]);
  }
  sched_finish(&copy);
  return copy;
}

/* Turns an order of the graph that `base` renumbers into one of the region's own nodes. */
static Candidate candidate(const Region *region, const uint32_t *base, uint32_t *order,
                           Arena *scratch) {
  for (uint32_t at = 0; base && at < region->graph.num_nodes; at++)
    order[at] = base[order[at]];
  return (Candidate){order, gt_measure_order(&region->graph, order, scratch)};
}

static void take(Region *region, Candidate chosen) {
  memcpy(region->order, chosen.order, region->graph.num_nodes * sizeof *chosen.order);
  region->cost = chosen.cost;
}

static uint32_t *new_order(const Region *region, Arena *arena) {
  return NEW_UNINITIALIZED(arena, uint32_t, region->graph.num_nodes);
}

static Candidate depth_first(const Region *region, Arena *scratch) {
  uint32_t *order = new_order(region, scratch);
  gt_order_depth_first(&region->graph, scratch, order);
  return candidate(region, NULL, order, scratch);
}

static Candidate lazily(const Region *region, unsigned file, Arena *scratch) {
  uint32_t *order = new_order(region, scratch);
  gt_order_lazily(&region->graph, file, scratch, order);
  return candidate(region, NULL, order, scratch);
}

/* Takes an order that lowers the file's peak. Returns whether that is still above the goal. */
static bool offer(Region *region, Candidate offered, unsigned file, Pressure goal) {
  Pressure most = larger(region->cost.peak, goal);
  most.in[file] = region->cost.peak.in[file] - 1;
  if (is_within(offered.cost.peak, most))
    take(region, offered);
  return region->cost.peak.in[file] > goal.in[file];
}

/* Each orderer breaks its ties by the order that it starts from, so they take turns. */
static void refine(Region *region, Candidate next, unsigned file, Pressure goal, Arena *scratch) {
  enum { TURNS = 4 };
  for (unsigned turn = 0; offer(region, next, file, goal) && turn < TURNS; turn++) {
    SchedGraph g = renumbered(&region->graph, next.order, scratch);
    uint32_t *order = new_order(region, scratch);
    (turn % 2 ? gt_order_for_pressure : gt_order_for_early_release)(&g, file, scratch, order);
    next = candidate(region, next.order, order, scratch);
  }
}

static void reduce_pressure(Region *region, unsigned file, Pressure goal, Arena *scratch) {
  if (region->cost.peak.in[file] > goal.in[file])
    refine(region, (Candidate){region->order, region->cost}, file, goal, scratch);
  if (region->cost.peak.in[file] > goal.in[file])
    refine(region, lazily(region, file, scratch), file, goal, scratch);
  if (region->cost.peak.in[file] > goal.in[file])
    refine(region, depth_first(region, scratch), file, goal, scratch);
}

/* Spends the free registers in steps. The last one must pay for itself, because
 * whatever the pressure comes close to, the allocator may pass. */
static void hide_latency(Region *region, Pressure most, Arena *scratch) {
  enum { STEPS = 4 };
  Candidate best = {region->order, region->cost};
  SchedGraph g = renumbered(&region->graph, region->order, scratch);
  Pressure least = region->cost.peak;
  for (int32_t step = 0; step <= STEPS; step++) {
    Pressure allowed;
    for (unsigned file = 0; file < SCHED_FILES; file++)
      allowed.in[file] = most.in[file] - (most.in[file] - least.in[file]) * (STEPS - step) / STEPS;
    uint32_t *order = new_order(region, scratch);
    gt_order_for_latency(&g, allowed, scratch, order);
    Candidate next = candidate(region, region->order, order, scratch);
    bool is_free = step < STEPS || is_within(next.cost.peak, best.cost.peak);
    uint32_t price = is_free ? 0 : best.cost.cycles / LEAST_GAIN_IN;
    if (is_within(next.cost.peak, most) && next.cost.cycles <= best.cost.cycles - price)
      best = next;
  }
  if (best.order != region->order)
    take(region, best);
}

/* Starts from the given order, and changes it only as far as the goal demands. */
static void order_within(Region *region, Pressure goal, Arena *scratch) {
  for (uint32_t node = 0; node < region->graph.num_nodes; node++)
    region->order[node] = node;
  region->cost = gt_measure_order(&region->graph, region->order, scratch);
  for (unsigned file = 0; file < SCHED_FILES; file++)
    reduce_pressure(region, file, goal, scratch);
}

/* Takes what hiding latency makes of `start`, if that fits and is quicker. */
static void try_start(Region *region, Region *start, Pressure most, Arena *scratch) {
  if (!is_within(start->cost.peak, most))
    return;
  hide_latency(start, most, scratch);
  if (start->cost.cycles < region->cost.cycles)
    take(region, (Candidate){start->order, start->cost});
}

/* The order with the fewest registers tends to be serial, so the budget may allow better starts. */
static void spend_budget(Region *region, Pressure budget, Arena *scratch) {
  Pressure most = larger(region->cost.peak, budget);
  Region start = {.graph = region->graph, .order = new_order(region, scratch)};
  order_within(&start, most, scratch);
  bool is_other = memcmp(start.order, region->order, region->graph.num_nodes * sizeof *start.order);
  hide_latency(region, most, scratch);
  if (is_other)
    try_start(region, &start, most, scratch);
  gt_order_by_height(&start.graph, scratch, start.order);
  start.cost = gt_measure_order(&start.graph, start.order, scratch);
  try_start(region, &start, most, scratch);
}

void gt_order_regions(Region *regions, uint32_t count, const SchedGoal *goal, Arena *scratch) {
  Pressure peak = {0}, ideal = budget_for(goal, peak);
  for (uint32_t i = 0; i < count; i++) {
    regions[i].order = new_order(&regions[i], regions[i].graph.arena);
    order_within(&regions[i], ideal, scratch);
    peak = larger(peak, regions[i].cost.peak);
    gt_arena_reset(scratch);
  }
  Pressure budget = budget_for(goal, peak);
  int32_t step = next_step(goal, peak);
  for (uint32_t i = 0; i < count; i++) {
    regions[i].excess_vectors = MAX(regions[i].cost.peak.in[GPUTD_SCHED_VECTOR] - step, 0);
    spend_budget(&regions[i], budget, scratch);
    gt_arena_reset(scratch);
  }
}
