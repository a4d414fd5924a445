#include "sched/policy.h"

#include "sched/search.h"

/* The heuristics of graph.h start from the order of the nodes, so they get the graph renumbered by
 * `base`, the region's present order. */
typedef struct QuickTry {
  SchedGraph graph;
  const uint32_t *base;
  uint32_t *order;
} QuickTry;

static QuickTry start_try(const SchedClient *client, OrderedGraph region) {
  return (QuickTry){
      region.order ? gt_renumber(region.graph, region.order, client->scratch) : *region.graph,
      region.order, NEW_UNINITIALIZED(client->scratch, uint32_t, region.graph->num_nodes)};
}

static bool finish_try(SchedClient *client, const QuickTry *try, Demand most) {
  for (uint32_t at = 0; try->base && at < try->graph.num_nodes; at++)
    try->order[at] = try->base[try->order[at]];
  return client->adopt(client, try->order, most);
}

/* What a new order may demand, if it is to lower one class's peak. */
static Demand less_than(Demand peak, unsigned rc, Demand goal) {
  assert(peak.in[rc] > goal.in[rc]);
  Demand most = max_demand(peak, goal);
  most.in[rc]--;
  return most;
}

/* The top-down order suits many results that are summed up; the bottom-up one, deep expressions. */
static void lower_region(SchedClient *client, uint32_t index, unsigned rc, Demand goal) {
  const Demand *peak = client->peak(client, index);
  OrderedGraph region =
      peak->in[rc] > goal.in[rc] ? client->open(client, index) : (OrderedGraph){0};
  if (!region.graph)
    return;
  if (client->is_thorough) {
    client->adopt(client, gt_search_for_demand(region, rc, goal, client->scratch),
                  less_than(*peak, rc, goal));
    return;
  }
  int32_t least = MAX(goal.in[rc], region.graph->at_start.in[rc]);
  QuickTry try = start_try(client, region);
  if (peak->in[rc] > least) {
    gt_order_for_early_release(&try.graph, rc, client->scratch, try.order);
    finish_try(client, &try, less_than(*peak, rc, goal));
  }
  if (peak->in[rc] > least) {
    gt_order_for_pressure(&try.graph, rc, client->scratch, try.order);
    finish_try(client, &try, less_than(*peak, rc, goal));
  }
}

static uint32_t worst_region(const SchedClient *client, unsigned rc) {
  uint32_t worst = 0;
  int32_t most = 0;
  for (uint32_t i = 0; i < client->num_regions; i++) {
    int32_t demand = client->peak(client, i)->in[rc];
    worst = demand > most ? i : worst;
    most = MAX(most, demand);
  }
  return worst;
}

/* Starts with the region that demands most, since the others need go no lower than it can. A
 * thorough effort lowers them all the same, which shows its client the regions that are really in
 * the way. */
static Demand lower_class(SchedClient *client, unsigned rc, Demand goal) {
  uint32_t worst = worst_region(client, rc);
  if (client->peak(client, worst)->in[rc] <= goal.in[rc])
    return goal;
  lower_region(client, worst, rc, goal);
  if (!client->is_thorough && client->peak(client, worst)->in[rc] > goal.in[rc]) {
    Demand reached = goal;
    reached.in[rc] = client->peak(client, worst)->in[rc];
    goal = client->budget(client, reached);
  }
  for (uint32_t i = 0; i < client->num_regions; i++)
    if (i != worst)
      lower_region(client, i, rc, goal);
  return goal;
}

Demand gt_lower_demand(SchedClient *client) {
  Demand goal = client->budget(client, (Demand){0}), peak = {0};
  if (!client->num_regions)
    return goal;
  goal = lower_class(client, client->lane_class, goal);
  for (unsigned rc = 0; rc < client->num_classes; rc++)
    if (rc != client->lane_class)
      goal = lower_class(client, rc, goal);
  for (uint32_t i = 0; i < client->num_regions; i++)
    peak = max_demand(peak, *client->peak(client, i));
  return exceeds(peak, goal) ? client->budget(client, peak) : goal;
}

void gt_avoid_spills(SchedClient *client, Demand limit) {
  bool was_thorough = client->is_thorough;
  client->is_thorough = true;
  for (uint32_t i = 0; !was_thorough && i < client->num_regions; i++)
    lower_region(client, i, client->lane_class, limit);
  client->is_thorough = was_thorough;
}

/* A graph's view of the demand need not be exact, so a second try keeps further from the budget. */
static void hide_latency_in(SchedClient *client, uint32_t index, Demand budget) {
  enum { SECOND_MARGIN = 6 };
  Demand most = max_demand(*client->peak(client, index), budget);
  Demand aim = subtract_demand(budget, client->slack);
  OrderedGraph region = client->open(client, index);
  if (!region.graph)
    return;
  if (client->is_thorough) {
    client->adopt(client, gt_search_for_cycles(region, aim, client->scratch), most);
    return;
  }
  QuickTry try = start_try(client, region);
  gt_order_for_latency(&try.graph, aim, client->scratch, try.order);
  if (finish_try(client, &try, most))
    return;
  for (unsigned rc = 0; rc < client->num_classes; rc++)
    aim.in[rc] -= SECOND_MARGIN;
  gt_order_for_latency(&try.graph, aim, client->scratch, try.order);
  finish_try(client, &try, most);
}

void gt_hide_latency(SchedClient *client, Demand budget) {
  for (uint32_t i = 0; i < client->num_regions; i++)
    hide_latency_in(client, i, budget);
}
