/* The barrier of a cooperative launch. cg.cl in ROCm's device libraries counts the workgroups in
 * memory on some chips, which needs nothing more of the host. On the others it uses the hardware's
 * global wave sync, which the runtime sets to the number of workgroups. */
#include "sim/races/races.h"
#include "sim/services/services.h"

/* A launch is given as a group of one grid, so that it may also be one of "multiple devices". */
typedef struct GridSync {
  uint64_t grids_counter_address;
  uint32_t grid, num_grids;
  uint64_t earlier_work_items, all_work_items;
  uint32_t counter[2], num_workgroups;
  /* The device finds this only through its address. */
  uint32_t grids_counter[2];
} GridSync;

size_t gt_grid_sync_bytes(void) {
  return sizeof(GridSync);
}

void gt_reset_grid_sync(Services *services, const Region *region, const Grid *grid) {
  GridSync sync = {.grids_counter_address = region->address + offsetof(GridSync, grids_counter),
                   .num_grids = 1,
                   .all_work_items = (uint64_t)grid->global[0] * grid->global[1] * grid->global[2],
                   .num_workgroups = (uint32_t)gt_count_workgroups(grid)};
  memcpy(region->data, &sync, sizeof sync);
  services->grid_barrier.missing = sync.num_workgroups - 1;
}

/* Any other launch has a null pointer in its place. */
const char *gt_grid_sync_hint(const gputd_sim_launch *launch, uint64_t address) {
  bool fits =
      launch->services->has_grid_sync && !launch->options[GPUTD_SIM_COOPERATIVE] &&
      (address == offsetof(GridSync, counter) || address == offsetof(GridSync, num_workgroups));
  return fits ? "; if this is a grid barrier, it needs a cooperative launch" : "";
}

static GridBarrier *barrier_of(const WaveState *wave) {
  if (!is_allowed(wave, GPUTD_SIM_COOPERATIVE))
    gt_fault(wave, NO_LANE, "uses a grid barrier, which needs a cooperative launch");
  return &wave->group->launch->services->grid_barrier;
}

void gt_set_grid_barrier(const WaveState *wave, uint32_t others) {
  barrier_of(wave)->missing = others;
}

/* The last to arrive opens it, and sets it for the next time. */
void gt_arrive_at_grid_barrier(WaveState *wave, uint32_t others) {
  GridBarrier *barrier = barrier_of(wave);
  Workgroup *group = wave->group;
  wave->grid_barrier = barrier->opened + 1;
  wave->status = WAVE_POLLING;
  group->has_progressed = true;
  if (barrier->missing) {
    barrier->missing--;
    return;
  }
  barrier->missing = others;
  barrier->opened++;
  if (group->history)
    barrier->horizon = gt_publish_history(group);
}

bool gt_pass_grid_barrier(WaveState *wave) {
  const GridBarrier *barrier = barrier_of(wave);
  if (barrier->opened < wave->grid_barrier)
    return false;
  wave->grid_barrier = 0;
  if (wave->group->history)
    gt_acquire_horizon(wave, barrier->horizon);
  return true;
}
