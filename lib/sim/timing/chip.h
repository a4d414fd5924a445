/* The state of the timed chip: units, their SIMDs, and the waves and workgroups that they hold. */
#ifndef GPUTD_SIM_TIMING_CHIP_H
#define GPUTD_SIM_TIMING_CHIP_H

#include "sim/dispatch.h"
#include "sim/timing/hierarchy.h"

#define NEVER (UINT64_MAX >> 8)

/* A cycle, with the Stall of waiting for it in the low bits, so the larger of two is the later. */
typedef uint64_t Deadline;

enum { STALL_BITS = 3 };
_Static_assert(NUM_STALLS <= 1 << STALL_BITS, "a deadline holds any stall");

static inline Deadline deadline(uint64_t cycle, Stall stall) {
  return cycle << STALL_BITS | stall;
}

static inline uint64_t cycle_of(Deadline deadline) {
  return deadline >> STALL_BITS;
}

/* No counter of any chip goes higher. */
enum { COUNTER_DEPTH = 64 };

typedef struct TimedGroup TimedGroup;
typedef struct Simd Simd;

typedef struct TimedWave {
  RecordedStep step; /* The next to issue. */
  SiteTiming *site;
  uint64_t free_at; /* When it could issue, if that depended on nothing. */
  Deadline ready;
  uint64_t drained_at; /* When its last access is done. */
  uint32_t arrivals;   /* At barriers. */
  Recording *recording;
  TimedGroup *group;
  Simd *simd;
  uint16_t slot;
  Deadline *registers;
  uint32_t raised[NUM_COUNTERS];
  Deadline lowered[NUM_COUNTERS][COUNTER_DEPTH]; /* By the access's number, as a ring. */
} TimedWave;

struct TimedGroup {
  TimedWave *waves;
  Recording *recordings;
  unsigned num_waves, running;
  uint64_t started_at, ends_at; /* Once none is running. An empty place ends NEVER. */
  uint32_t barriers_opened;
  uint64_t opened_at;
};

/* A wave in its SIMD's list, with the first cycle at which it is worth a look. */
typedef struct Candidate {
  uint64_t cycle;
  const Site *site;
  TimedWave *wave;
} Candidate;

enum { MAX_PORTS = 8 };

struct Simd {
  uint64_t wakes_at;
  Candidate *candidates; /* From the one that has waited longest since its last issue. */
  unsigned num_candidates;
  uint32_t cu;
  uint16_t index;                /* In its unit. */
  uint64_t *free_at[NUM_PIPES];  /* In ticks. Some pipes are the CU's. */
  uint64_t own_pipes[NUM_PIPES]; /* What those point at. */
  uint64_t ports[MAX_PORTS];     /* When each is free, as a ring. */
  unsigned next_port;
};

typedef struct Unit {
  uint64_t wakes_at, retires_at;
  Simd *simds;
  unsigned
      first_simd; /* The next to choose an issue: the one after the last that took a shared pipe. */
  TimedGroup *groups;
} Unit;

typedef struct Chip {
  Timing *timing;
  const gputd_subtarget *st;
  Arena *arena; /* Lasts as long as `timing`. */
  Executor *executor;
  Hierarchy *hierarchy;
  SiteMap sites; /* Of SiteTiming, once described. */
  uint64_t now;
  unsigned ports;
  uint64_t busy_ticks[NUM_PIPES];
  bool keeps_timeline;
} Chip;

/* The SIMDs of a CU share the way to memory. */
static inline bool is_shared_pipe(unsigned pipe) {
  return pipe == PIPE_VMEM || pipe == PIPE_LDS;
}

/* issue.c */
/* Adds a wave, whose recording is complete, to its SIMD. */
void gt_admit_wave(Chip *chip, TimedWave *wave);
/* Issues what the SIMD can in this cycle, and sets when it wakes again. */
void gt_step_simd(Chip *chip, Unit *unit, Simd *simd);

#endif
