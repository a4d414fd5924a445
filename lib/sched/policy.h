/* The scheduling policy, for gputd's own pipeline and for <gputd/sched.h>. It first lowers the
 * demand of the regions that keep a kernel from more waves, and then spends the registers that are
 * free at that occupancy on hiding latency. The effort only decides how many orders it tries. */
#ifndef GPUTD_SCHED_POLICY_H
#define GPUTD_SCHED_POLICY_H

#include "sched/graph.h"

/* A region's graph, and its present order: NULL if that is the order of the nodes. */
typedef struct OrderedGraph {
  const SchedGraph *graph;
  const uint32_t *order;
} OrderedGraph;

/* The owner of the regions. It measures their demand itself, and may know better than a graph. */
typedef struct SchedClient SchedClient;
struct SchedClient {
  Arena *scratch;
  uint32_t num_regions;
  unsigned num_classes;
  unsigned lane_class; /* Its demand is lowered first. */
  bool is_thorough;
  Demand slack; /* Left unspent when hiding latency. */
  /* The most demand that runs as many waves as `demand` does. */
  Demand (*budget)(const SchedClient *client, Demand demand);
  const Demand *(*peak)(const SchedClient *client, uint32_t region);
  /* No graph if the region has too little to reorder. It lasts until the next call. */
  OrderedGraph (*open)(SchedClient *client, uint32_t region);
  /* Gives the open region this order, unless it would then demand more than `most`. */
  bool (*adopt)(SchedClient *client, const uint32_t *order, Demand most);
};

/* Returns the budget for the second step. */
Demand gt_lower_demand(SchedClient *client);
/* Tries all that it knows on the regions whose demand in the lanes' class is above `limit`. */
void gt_avoid_spills(SchedClient *client, Demand limit);
void gt_hide_latency(SchedClient *client, Demand budget);

#endif
