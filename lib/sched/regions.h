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

static inline Pressure larger(Pressure a, Pressure b) {
  return (Pressure){{MAX(a.in[0], b.in[0]), MAX(a.in[1], b.in[1])}};
}

static inline bool is_within(Pressure pressure, Pressure most) {
  return pressure.in[0] <= most.in[0] && pressure.in[1] <= most.in[1];
}

/* More ways to few registers, beside gt_order_for_pressure. Each suits other code. */

/* Finishes what it has started. Registers up to `free_up_to` count as costing nothing. */
void gt_order_eagerly(const SchedGraph *g, Pressure free_up_to, Arena *scratch, uint32_t *order);
/* Keeps the given order, but for the nodes that fill `file`, which wait for their first user. */
void gt_order_lazily(const SchedGraph *g, unsigned file, Arena *scratch, uint32_t *order);
void gt_order_depth_first(const SchedGraph *g, Arena *scratch, uint32_t *order);

SchedCost gt_measure_order(const SchedGraph *g, const uint32_t *order, Arena *scratch);
/* Takes finished graphs, and gives each region its order and its cost. Resets `scratch`. */
void gt_order_regions(Region *regions, uint32_t count, const SchedGoal *goal, Arena *scratch);

#endif
