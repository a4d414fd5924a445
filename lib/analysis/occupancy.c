/* Each resource allows some number of workgroups on a unit, and the smallest number wins. One set
 * of rules serves every family: they differ only in their fields. */
#include "analysis/occupancy.h"

enum { FIRST_HALF_STEP_BYTES = KIB(24), MAX_NAMED_BARRIERS = 32 };

const char *gputd_resource_name(const gputd_subtarget *st, gputd_resource resource) {
  static const char names[GPUTD_NUM_RESOURCES][16] = {
      "workgroup_size", "regs", "agprs", "sgprs", "lds", "barriers", "waves", "workgroups"};
  if (resource == GPUTD_REGS && st->max_sgprs)
    return "vgprs";
  return (unsigned)resource < GPUTD_NUM_RESOURCES ? names[resource] : "";
}

gputd_launch gputd_launch_make(unsigned workgroup_size, unsigned regs) {
  return (gputd_launch){.opaque = {[GPUTD_WORKGROUP_SIZE] = workgroup_size, [GPUTD_REGS] = regs}};
}

void gputd_launch_set(gputd_launch *launch, gputd_resource resource, unsigned amount) {
  if ((unsigned)resource <= GPUTD_BARRIERS)
    *launch = launch_with(*launch, resource, amount);
}

unsigned gputd_launch_get(const gputd_launch *launch, gputd_resource resource) {
  return (unsigned)resource <= GPUTD_BARRIERS ? asked(launch, resource) : 0;
}

unsigned gt_resource_cap(const gputd_subtarget *st, const gputd_launch *launch,
                         gputd_resource resource) {
  switch (resource) {
  case GPUTD_WORKGROUP_SIZE:
    return st->max_workgroup_size;
  case GPUTD_REGS: {
    bool may_be_total = st->agprs == AGPRS_UNIFIED && !asked(launch, GPUTD_AGPRS);
    return st->max_regs_per_wave * (may_be_total ? 2 : 1);
  }
  case GPUTD_AGPRS:
    return st->agprs ? st->max_regs_per_wave : 0;
  case GPUTD_SGPRS:
    return st->fixed_sgprs ? st->fixed_sgprs : st->max_sgprs;
  case GPUTD_LDS:
    return st->max_lds_per_workgroup;
  case GPUTD_BARRIERS:
    return st->barriers_on_demand ? MAX_NAMED_BARRIERS : GPUTD_UNLIMITED;
  default:
    return GPUTD_UNLIMITED;
  }
}

static uint64_t allocated_regs(const gputd_subtarget *st, const gputd_launch *launch) {
  uint64_t regs = MAX(asked(launch, GPUTD_REGS), 1);
  if (st->agprs == AGPRS_UNIFIED && asked(launch, GPUTD_AGPRS))
    regs = align_up(asked(launch, GPUTD_REGS), gputd_get_arch_vgpr_alloc_granule(st)) +
           asked(launch, GPUTD_AGPRS);
  return align_up(regs, st->reg_granule);
}

static uint64_t allocated_sgprs(const gputd_subtarget *st, const gputd_launch *launch) {
  return st->sgprs_per_simd ? gt_allocated_sgprs(st, asked(launch, GPUTD_SGPRS)) : st->max_sgprs;
}

static uint64_t allocated_lds(const gputd_subtarget *st, const gputd_launch *launch) {
  uint64_t bytes = align_up((uint64_t)asked(launch, GPUTD_LDS) + st->reserved_lds, st->lds_granule);
  if (st->lds_rounding == LDS_TO_GRANULE || bytes == 0)
    return bytes;
  uint64_t power = UINT64_C(1) << bit_length(bytes - 1);
  uint64_t half_step = power / 4 * 3;
  bool takes_half_step = st->lds_rounding == LDS_TO_HALF_STEP &&
                         half_step >= FIRST_HALF_STEP_BYTES && bytes <= half_step;
  return takes_half_step ? half_step : power;
}

static uint64_t allocated(const gputd_subtarget *st, const gputd_launch *launch,
                          gputd_resource resource) {
  switch (resource) {
  case GPUTD_WORKGROUP_SIZE:
    return (uint64_t)waves_per_group(st, launch) * st->wave_size;
  case GPUTD_REGS:
    return allocated_regs(st, launch);
  case GPUTD_AGPRS:
    if (st->agprs == AGPRS_SEPARATE)
      return align_up(asked(launch, GPUTD_AGPRS), st->reg_granule);
    return asked(launch, GPUTD_AGPRS);
  case GPUTD_SGPRS:
    return allocated_sgprs(st, launch);
  case GPUTD_LDS:
    return allocated_lds(st, launch);
  case GPUTD_BARRIERS:
    return st->barriers_on_demand ? asked(launch, GPUTD_BARRIERS) : waves_per_group(st, launch) > 1;
  case GPUTD_WAVE_SLOTS:
    return waves_per_group(st, launch);
  default:
    return resource == GPUTD_WORKGROUP_SLOTS;
  }
}

unsigned gputd_allocated(const gputd_subtarget *st, const gputd_launch *launch,
                         gputd_resource resource) {
  uint64_t amount = allocated(st, launch, resource);
  return (unsigned)MIN(amount, UINT32_MAX);
}

/* A pool of 0 is one that the hardware does not have, so nothing runs out. */
static unsigned shares_of(unsigned pool, uint64_t share) {
  return pool && share ? (unsigned)(pool / share) : GPUTD_UNLIMITED;
}

/* A wave lives on one SIMD, but the waves of a workgroup spread over the unit. */
static unsigned groups_by_waves(const gputd_subtarget *st, const gputd_launch *launch,
                                unsigned waves_per_simd) {
  if (waves_per_simd == GPUTD_UNLIMITED)
    return GPUTD_UNLIMITED;
  return waves_per_simd * simds_per_unit(st) / waves_per_group(st, launch);
}

static uint64_t workgroup_regs(const gputd_subtarget *st, const gputd_launch *launch) {
  return align_up(waves_per_group(st, launch), st->wave_granule) * allocated_regs(st, launch);
}

bool gt_workgroup_regs_fit(const gputd_subtarget *st, const gputd_launch *launch) {
  return !st->max_regs_per_workgroup || workgroup_regs(st, launch) <= st->max_regs_per_workgroup;
}

static unsigned groups_by_regs(const gputd_subtarget *st, const gputd_launch *launch) {
  unsigned pool = st->regs_per_simd - st->reserved_regs;
  if (!pool || !gt_workgroup_regs_fit(st, launch))
    return 0;
  if (st->workgroup_reg_granule)
    return shares_of(pool * simds_per_unit(st),
                     align_up(workgroup_regs(st, launch), st->workgroup_reg_granule));
  return groups_by_waves(st, launch, shares_of(pool, allocated_regs(st, launch)));
}

static unsigned groups_by_agprs(const gputd_subtarget *st, const gputd_launch *launch) {
  if (st->agprs == AGPRS_UNIFIED && asked(launch, GPUTD_AGPRS))
    return groups_by_regs(st, launch);
  uint64_t agprs = allocated(st, launch, GPUTD_AGPRS);
  return groups_by_waves(st, launch, shares_of(st->regs_per_simd, agprs));
}

unsigned gputd_workgroups_allowed_by(const gputd_subtarget *st, const gputd_launch *launch,
                                     gputd_resource resource) {
  if (gputd_launch_get(launch, resource) > gt_resource_cap(st, launch, resource))
    return 0;
  switch (resource) {
  case GPUTD_WORKGROUP_SIZE:
    return asked(launch, resource) ? GPUTD_UNLIMITED : 0;
  case GPUTD_REGS:
    return groups_by_regs(st, launch);
  case GPUTD_AGPRS:
    return groups_by_agprs(st, launch);
  case GPUTD_SGPRS:
    return groups_by_waves(st, launch, shares_of(st->sgprs_per_simd, allocated_sgprs(st, launch)));
  case GPUTD_LDS: {
    uint64_t bytes = allocated_lds(st, launch);
    return bytes > st->lds_per_unit ? 0 : shares_of(st->lds_per_unit, bytes);
  }
  case GPUTD_BARRIERS:
    return shares_of(st->barriers_per_unit, allocated(st, launch, resource));
  case GPUTD_WAVE_SLOTS:
    return groups_by_waves(st, launch, st->max_waves_per_simd);
  case GPUTD_WORKGROUP_SLOTS:
    return shares_of(st->max_workgroups_per_unit, 1);
  default:
    return GPUTD_UNLIMITED;
  }
}

unsigned gputd_workgroups_per_unit(const gputd_subtarget *st, const gputd_launch *launch) {
  unsigned groups = GPUTD_UNLIMITED;
  for (gputd_resource resource = 0; resource < GPUTD_NUM_RESOURCES; resource++) {
    unsigned allowed = gputd_workgroups_allowed_by(st, launch, resource);
    groups = MIN(groups, allowed);
  }
  return groups;
}

double gputd_waves_per_simd(const gputd_subtarget *st, const gputd_launch *launch) {
  unsigned waves = gputd_workgroups_per_unit(st, launch) * waves_per_group(st, launch);
  return (double)waves / simds_per_unit(st);
}

bool gputd_is_limiter(const gputd_subtarget *st, const gputd_launch *launch,
                      gputd_resource resource) {
  if (gputd_workgroups_allowed_by(st, launch, GPUTD_WORKGROUP_SIZE) == 0)
    return resource == GPUTD_WORKGROUP_SIZE;
  unsigned groups = gputd_workgroups_per_unit(st, launch);
  if (groups > 0 && gputd_workgroups_allowed_by(st, launch, GPUTD_WAVE_SLOTS) == groups)
    return resource == GPUTD_WAVE_SLOTS;
  return gputd_workgroups_allowed_by(st, launch, resource) == groups;
}

unsigned gputd_llvm_occupancy(const gputd_subtarget *st, const gputd_launch *launch) {
  if (!st->encoding)
    return 0;
  unsigned vgprs = gputd_allocated(st, launch, GPUTD_REGS);
  if (st->agprs == AGPRS_SEPARATE)
    vgprs = MAX(vgprs, asked(launch, GPUTD_AGPRS));
  unsigned size = asked(launch, GPUTD_WORKGROUP_SIZE);
  return gt_llvm_occupancy(st, vgprs, asked(launch, GPUTD_SGPRS), asked(launch, GPUTD_LDS), size,
                           size);
}
