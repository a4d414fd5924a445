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
} Region;

typedef struct SchedGoal {
  const gputd_subtarget *st;
  unsigned min_waves, max_waves; /* Both within the target's range. */
  Pressure spare;
} SchedGoal;

SchedCost gt_measure_order(const SchedGraph *g, const uint32_t *order, Arena *scratch);
/* Takes finished graphs, and gives each region its order and its cost. Resets `scratch`. */
void gt_order_regions(Region *regions, uint32_t count, const SchedGoal *goal, Arena *scratch);

#endif
