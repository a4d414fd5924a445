/* Scheduling all the regions of a kernel under one register budget. */
#ifndef GPUTD_SCHED_REGIONS_H
#define GPUTD_SCHED_REGIONS_H

#include "sched/graph.h"

typedef struct SchedCost {
  Pressure peak;
  uint32_t cycles;
} SchedCost;

typedef struct Region {
  SchedGraph graph;
  uint32_t *order;
  SchedCost cost; /* Of `order`. */
  int32_t excess_vectors;
} Region;

typedef struct SchedGoal {
  const gputd_subtarget *st;
  unsigned min_waves, max_waves; /* Both within the target's range. */
  Pressure spare;
} SchedGoal;

/* Two more ways to few registers, beside graph.h's. Each suits other code. */

/* Keeps the given order, but for the nodes that fill `file`, which wait for their first user. */
void gt_order_lazily(const SchedGraph *g, unsigned file, Arena *scratch, uint32_t *order);
/* Ignores the given order. */
void gt_order_depth_first(const SchedGraph *g, Arena *scratch, uint32_t *order);

/* A way to few cycles. */
void gt_order_by_height(const SchedGraph *g, Arena *scratch, uint32_t *order);

SchedCost gt_measure_order(const SchedGraph *g, const uint32_t *order, Arena *scratch);
/* Takes finished graphs, and gives each region its order and its cost. Resets `scratch`. */
void gt_order_regions(Region *regions, uint32_t count, const SchedGoal *goal, Arena *scratch);

#endif
