/* First lowers the pressure of the regions that keep the kernel from more waves. Then spends the
 * registers that are free at that occupancy on hiding latency. An order stays only if it measures
 * better. */
#include "sched/regions.h"
#include "target/subtarget.h"

#include <gputd/sched.h>

static int32_t capacity(const SchedGoal *goal, unsigned file, unsigned waves) {
  const gputd_subtarget *st = goal->st;
  if (file == GPUTD_SCHED_VECTOR)
    return (int32_t)MIN(gputd_get_max_num_vgprs(st, waves),
                        gputd_get_addressable_num_arch_vgprs(st));
  if (!gputd_get_addressable_num_sgprs(st))
    return INT32_MAX / 2;
  return (int32_t)gputd_get_max_num_sgprs(st, waves, true);
}

/* What each file has at the most waves that `peak` allows in it, less the spare registers. */
static Pressure budget_for(const SchedGoal *goal, Pressure peak) {
  Pressure budget;
  for (unsigned file = 0; file < SCHED_FILES; file++) {
    unsigned waves = goal->max_waves;
    while (waves > goal->min_waves && capacity(goal, file, waves) < peak.in[file])
      waves--;
    budget.in[file] = capacity(goal, file, waves) - goal->spare.in[file];
  }
  return budget;
}

static Pressure larger(Pressure a, Pressure b) {
  return (Pressure){{MAX(a.in[0], b.in[0]), MAX(a.in[1], b.in[1])}};
}

static bool is_within(Pressure pressure, Pressure most) {
  return pressure.in[0] <= most.in[0] && pressure.in[1] <= most.in[1];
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

/* `order` is of the renumbered graph. Takes it if it needs no more than `most`. */
static bool try_order(Region *region, uint32_t *order, Pressure most, uint32_t most_cycles,
                      Arena *scratch) {
  for (uint32_t at = 0; at < region->graph.num_nodes; at++)
    order[at] = region->order[order[at]];
  SchedCost cost = gt_measure_order(&region->graph, order, scratch);
  if (!is_within(cost.peak, most) || cost.cycles > most_cycles)
    return false;
  memcpy(region->order, order, region->graph.num_nodes * sizeof *order);
  region->cost = cost;
  return true;
}

static void reduce_pressure(Region *region, unsigned file, Pressure goal, Arena *scratch) {
  if (region->cost.peak.in[file] <= goal.in[file])
    return;
  SchedGraph g = renumbered(&region->graph, region->order, scratch);
  uint32_t *order = NEW_UNINITIALIZED(scratch, uint32_t, g.num_nodes);
  Pressure most = larger(region->cost.peak, goal);
  most.in[file]--;
  gt_order_for_pressure(&g, file, scratch, order);
  try_order(region, order, most, UINT32_MAX, scratch);
}

/* The orderer's view of the pressure is not exact, so further tries keep further away. */
static void hide_latency(Region *region, Pressure budget, Arena *scratch) {
  enum { WIDEST_MARGIN = 16 };
  SchedGraph g = renumbered(&region->graph, region->order, scratch);
  uint32_t *order = NEW_UNINITIALIZED(scratch, uint32_t, g.num_nodes);
  Pressure most = larger(region->cost.peak, budget);
  for (int32_t margin = 0; margin <= WIDEST_MARGIN; margin = 3 * margin + 1) {
    gt_order_for_latency(&g, (Pressure){{most.in[0] - margin, most.in[1] - margin}}, scratch,
                         order);
    if (try_order(region, order, most, region->cost.cycles, scratch))
      return;
  }
}

static void keep_given_order(Region *region, Arena *scratch) {
  region->order = NEW_ARRAY(region->graph.arena, uint32_t, region->graph.num_nodes + 1);
  for (uint32_t node = 0; node < region->graph.num_nodes; node++)
    region->order[node] = node;
  region->cost = gt_measure_order(&region->graph, region->order, scratch);
}

void gt_order_regions(Region *regions, uint32_t count, const SchedGoal *goal, Arena *scratch) {
  Pressure peak = {0}, ideal = budget_for(goal, peak);
  for (uint32_t i = 0; i < count; i++) {
    keep_given_order(&regions[i], scratch);
    for (unsigned file = 0; file < SCHED_FILES; file++)
      reduce_pressure(&regions[i], file, ideal, scratch);
    peak = larger(peak, regions[i].cost.peak);
    gt_arena_reset(scratch);
  }
  Pressure budget = budget_for(goal, peak);
  for (uint32_t i = 0; i < count; i++) {
    hide_latency(&regions[i], budget, scratch);
    gt_arena_reset(scratch);
  }
}
