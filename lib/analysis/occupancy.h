/* What the occupancy arithmetic shares with the text that explains it. */
#ifndef GPUTD_ANALYSIS_OCCUPANCY_H
#define GPUTD_ANALYSIS_OCCUPANCY_H

#include "target/subtarget.h"

#include <gputd/occupancy.h>

static inline unsigned asked(const gputd_launch *launch, gputd_resource resource) {
  return launch->opaque[resource];
}

static inline gputd_launch launch_with(gputd_launch launch, gputd_resource resource,
                                       unsigned amount) {
  launch.opaque[resource] = amount;
  return launch;
}

static inline unsigned waves_per_group(const gputd_subtarget *st, const gputd_launch *launch) {
  return gputd_get_waves_per_work_group(st, asked(launch, GPUTD_WORKGROUP_SIZE));
}

/* The most that one wave or workgroup can ask for, however empty the unit is. */
unsigned gt_resource_cap(const gputd_subtarget *st, const gputd_launch *launch,
                         gputd_resource resource);
/* Whether the launch passes the limit on the registers of one whole workgroup. */
bool gt_workgroup_regs_fit(const gputd_subtarget *st, const gputd_launch *launch);

#endif
