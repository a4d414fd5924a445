/* Occupancy backwards. Asking for more never allows more workgroups, so each budget is a binary
 * search over the forward rule, and the two cannot disagree. */
#include "analysis/occupancy.h"

static unsigned least_amount(gputd_resource resource) {
  return resource == GPUTD_REGS;
}

static bool allows(const gputd_subtarget *st, const gputd_launch *launch, gputd_resource resource,
                   unsigned amount, unsigned groups) {
  gputd_launch trial = launch_with(*launch, resource, amount);
  return gputd_workgroups_allowed_by(st, &trial, resource) >= groups;
}

static bool budget_for_groups(const gputd_subtarget *st, const gputd_launch *launch,
                              gputd_resource resource, unsigned groups, unsigned *amount) {
  unsigned low = least_amount(resource);
  unsigned high = gt_resource_cap(st, launch, resource);
  if (!allows(st, launch, resource, low, groups))
    return false;
  while (low < high) {
    unsigned middle = high - (high - low) / 2;
    if (allows(st, launch, resource, middle, groups))
      low = middle;
    else
      high = middle - 1;
  }
  *amount = low;
  return true;
}

bool gputd_budget(const gputd_subtarget *st, const gputd_launch *launch, gputd_resource resource,
                  double waves, unsigned *amount) {
  if (resource < GPUTD_REGS || resource > GPUTD_LDS || !gt_resource_cap(st, launch, resource) ||
      !(waves > 0 && waves <= st->max_waves_per_simd))
    return false;
  /* The slack keeps a quotient such as 10/3 from asking for one workgroup too many. */
  double exact = waves * simds_per_unit(st) / waves_per_group(st, launch);
  unsigned groups = (unsigned)(exact * (1 - 1e-9)) + 1;
  gputd_launch lightest = gputd_launch_make(asked(launch, GPUTD_WORKGROUP_SIZE), 1);
  gputd_launch_set(&lightest, GPUTD_BARRIERS, asked(launch, GPUTD_BARRIERS));
  return gputd_workgroups_per_unit(st, &lightest) >= groups &&
         budget_for_groups(st, launch, resource, groups, amount);
}

static unsigned waves_per_unit(const gputd_subtarget *st, const gputd_launch *launch) {
  return gputd_workgroups_per_unit(st, launch) * waves_per_group(st, launch);
}

static unsigned waves_at_size(const gputd_subtarget *st, const gputd_launch *launch,
                              unsigned size) {
  gputd_launch trial = launch_with(*launch, GPUTD_WORKGROUP_SIZE, size);
  return waves_per_unit(st, &trial);
}

/* Sizes go up in whole waves, and end at the largest workgroup. 0 follows the last. */
static unsigned next_size(const gputd_subtarget *st, unsigned size) {
  return size < st->max_workgroup_size ? MIN(size + st->wave_size, st->max_workgroup_size) : 0;
}

unsigned gputd_best_workgroup_size(const gputd_subtarget *st, const gputd_launch *launch) {
  unsigned best_size = 0;
  unsigned best_waves = 1;
  for (unsigned size = next_size(st, 0); size; size = next_size(st, size)) {
    unsigned waves = waves_at_size(st, launch, size);
    if (waves >= best_waves) {
      best_waves = waves;
      best_size = size;
    }
  }
  return best_size;
}

static bool ask_for_less(const gputd_subtarget *st, const gputd_launch *launch,
                         gputd_launch *better) {
  unsigned goal = gputd_workgroups_per_unit(st, launch) + 1;
  *better = *launch;
  /* AGPRs first, because the room for VGPRs depends on them. */
  for (gputd_resource resource = GPUTD_BARRIERS; resource >= GPUTD_REGS; resource--) {
    unsigned cap = gt_resource_cap(st, better, resource);
    gputd_launch_set(better, resource, MIN(asked(better, resource), cap));
  }
  for (gputd_resource resource = GPUTD_REGS; resource <= GPUTD_BARRIERS; resource++) {
    unsigned amount;
    if (gputd_workgroups_allowed_by(st, better, resource) < goal &&
        budget_for_groups(st, better, resource, goal, &amount))
      gputd_launch_set(better, resource, amount);
  }
  return gputd_workgroups_per_unit(st, better) >= goal;
}

static bool change_size(const gputd_subtarget *st, const gputd_launch *launch,
                        gputd_launch *better) {
  unsigned waves = waves_per_unit(st, launch);
  unsigned current = asked(launch, GPUTD_WORKGROUP_SIZE);
  unsigned nearest = UINT32_MAX;
  for (unsigned size = next_size(st, 0); size; size = next_size(st, size)) {
    unsigned distance = MAX(size, current) - MIN(size, current);
    if (distance < nearest && waves_at_size(st, launch, size) > waves) {
      nearest = distance;
      *better = launch_with(*launch, GPUTD_WORKGROUP_SIZE, size);
    }
  }
  return nearest != UINT32_MAX;
}

bool gputd_next_step(const gputd_subtarget *st, const gputd_launch *launch, gputd_launch *better) {
  gputd_launch found;
  if (!ask_for_less(st, launch, &found) && !change_size(st, launch, &found))
    return false;
  *better = found;
  return true;
}
