/* The time that accesses take: LDS banks, texture units, a unit's bus, the caches and DRAM. */
#ifndef GPUTD_SIM_TIMING_HIERARCHY_H
#define GPUTD_SIM_TIMING_HIERARCHY_H

#include "sim/timing/recording.h"
#include "sim/timing/timing.h"

typedef struct Hierarchy Hierarchy;

/* For `cus` CUs. It keeps its totals in `timing`. */
Hierarchy *gt_create_hierarchy(Arena *arena, Timing *timing, uint32_t cus);
/* The cycle at which a transfer that CU `cu` starts in cycle `now` is done. Calls must come in
 * order of `now`. */
uint64_t gt_serve(Hierarchy *hierarchy, uint32_t cu, uint64_t now, Transfer transfer,
                  Traffic *traffic);
void gt_total_hierarchy(const Hierarchy *hierarchy);

#endif
