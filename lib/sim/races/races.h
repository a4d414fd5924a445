/* Finds races between waves, in LDS and in global memory, and reads through a stale scalar cache.
 *
 * Two waves race if they touch one byte, neither access happens before the other (order.h), and
 * their order could matter (traits.h). */
#ifndef GPUTD_SIM_RACES_RACES_H
#define GPUTD_SIM_RACES_RACES_H

#include "sim/dispatch.h"
#include "sim/races/checkpoint.h"
#include "sim/races/order.h"
#include "sim/races/traits.h"

/* A load of data from LDS, whose check is put off. */
typedef struct PendingRead {
  const WaveState *wave;
  uint64_t lanes;
  uint32_t site, time;
  uint16_t traits, bytes;
  uint32_t addresses[MAX_LANES];
} PendingRead;

/* Of the workgroups that one thread has run. */
struct History {
  Order order;
  Shadow shadow;
  ShadowPage *lds; /* NULL if a workgroup is one wave. */
  /* Between two barriers, most kernels only read LDS or only write it. While it is settled, a
   * barrier has followed all its writes, so a read matters only if another write comes soon. */
  bool lds_is_settled, has_late_access; /* The second: after its wave had signalled the barrier. */
  LIST(PendingRead) pending_reads;
  IndexList lds_lines;     /* Those that have footprints. */
  uint32_t fenced_below;   /* One more than the last workgroup that ran a fence for the device. */
  uint32_t invalidated_at; /* When this one last emptied the scalar cache, or 0. */
  /* Set while other threads run too. Workgroups that depend on each other then end the run. */
  Checkpoint *checkpoint;
};

/* One instruction's accesses to one kind of memory. */
typedef struct LaneAccesses {
  unsigned traits; /* READS, WRITES or UPDATES, and what the instruction shows of its scope. */
  bool in_lds;
  bool skips_caches; /* It sees what other workgroups wrote even with no fence. */
  bool is_scalar;    /* It goes through a cache that stores do not update. */
  uint32_t site;
  uint64_t lanes;
  const uint64_t *addresses; /* By lane. */
  unsigned offset, bytes;
  /* Of a store. A lane's next dword is MAX_LANES later, and its first is shifted right. */
  const uint32_t *data;
  unsigned shift;
} LaneAccesses;

History *gt_create_history(const Workgroup *group, unsigned max_waves);
void gt_start_history(const Workgroup *group);
/* Around the time in which other workgroups run. */
void gt_suspend_history(Workgroup *group);
void gt_resume_history(const Workgroup *group);
/* For a barrier across the grid: the horizon that comes after all that has happened so far, and
 * before all that follows. */
uint32_t gt_publish_history(Workgroup *group);
void gt_acquire_horizon(const WaveState *wave, uint32_t horizon);

void gt_note_open_barrier(const Workgroup *group);

/* Call it before the accesses are made. It passes over those that are out of bounds. */
void gt_check_races(const WaveState *wave, const LaneAccesses *accesses);
/* Checks the access to one texel, which `data` holds if it is written. */
void gt_check_texel_races(const WaveState *wave, unsigned lane, uint32_t site, unsigned traits,
                          uint64_t address, const uint8_t *data, unsigned bytes);

void gt_note_device_fence(const WaveState *wave);
void gt_note_scalar_invalidation(const WaveState *wave);

/* Whether a workgroup of the first wrote what one of the second touched. */
bool gt_disturbs(const History *writer, const History *other);

#endif
