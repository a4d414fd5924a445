/* What the timing model found in one run. docs/timing.md describes the model. */
#ifndef GPUTD_SIM_TIMING_TIMING_H
#define GPUTD_SIM_TIMING_TIMING_H

#include "sim/launch.h"
#include "sim/timing/site.h"

#include <gputd/occupancy.h>

/* Why a wave does not issue. X(enumerator, name, explanation) */
#define STALLS(X)                                                                                  \
  X(STALL_DEPENDENCY, "dependency", "for the result of an ALU instruction")                        \
  X(STALL_MEMORY, "memory", "for global or private memory, or a texture")                          \
  X(STALL_LDS, "lds", "for LDS")                                                                   \
  X(STALL_SCALAR_MEMORY, "scalar-memory", "for a scalar or constant load")                         \
  X(STALL_BARRIER, "barrier", "for the other waves of its workgroup")                              \
  X(STALL_BRANCH, "branch", "after a jump or a change of clause")                                  \
  X(STALL_PIPE, "pipe", "ready, while its pipe or the issue port is taken")
#define AS_STALL(id, ...) id,
typedef enum { STALLS(AS_STALL) NUM_STALLS } Stall;
#undef AS_STALL

/* What can be kept busy, besides the pipes, which come first. X(enumerator, name) */
#define SERVERS(X)                                                                                 \
  X(SERVER_ISSUE, "issue")                                                                         \
  X(SERVER_BANKS, "lds-banks")                                                                     \
  X(SERVER_TEXTURE, "texture")                                                                     \
  X(SERVER_BUS, "unit-bus")                                                                        \
  X(SERVER_DRAM, "dram")
enum { LAST_PIPE = NUM_PIPES - 1, SERVERS(AS_CHOICE) NUM_SERVERS };

#define CACHE_LEVELS(X)                                                                            \
  X(CACHE_L1, "l1")                                                                                \
  X(CACHE_L2, "l2")                                                                                \
  X(CACHE_INFINITY, "infinity-cache")
enum { CACHE_LEVELS(AS_CHOICE) NUM_CACHE_LEVELS };

extern const char *const gt_stall_names[NUM_STALLS], *const gt_stall_explanations[NUM_STALLS];
extern const char *const gt_server_names[NUM_SERVERS], *const gt_work_names[NUM_WORK_KINDS];
extern const char *const gt_cache_names[NUM_CACHE_LEVELS];

typedef struct Traffic {
  uint64_t transactions, bytes;
  uint64_t bank_steps, conflict_steps;
} Traffic;

/* Cycles are summed over the waves. */
typedef struct SiteTiming {
  Site site;
  const char *source; /* Its line and its frames, or NULL. */
  uint64_t issues, lanes;
  uint64_t stalls[NUM_STALLS]; /* Before it issued. */
  Traffic traffic;
} SiteTiming;

/* One issue on the first unit. Its wave stalled from `start` to `ready` for `stall`, and from there
 * to `issue` for STALL_PIPE. */
typedef struct TimelineEvent {
  uint64_t start, ready, issue;
  const Site *site;
  uint16_t simd, slot; /* The slot tells the resident waves of the unit apart. */
  uint8_t stall;
} TimelineEvent;

enum { MAX_TIMELINE_EVENTS = 100000 };

typedef struct Roofline {
  uint64_t flops, bytes; /* Bytes that reach DRAM; without a board, those that leave the unit. */
  double peak_flops_per_cycle, peak_bytes_per_cycle;
  double roof; /* The flops a cycle that those two allow. */
} Roofline;

typedef struct Timing {
  gputd_subtarget st;
  const char *kernel;
  gputd_launch resources; /* What the occupancy follows from. */
  uint64_t cycles;
  uint32_t units, workgroups_per_unit;
  uint64_t workgroups, waves;
  uint64_t wave_cycles; /* For which waves were resident, summed. */

  uint64_t issues, instructions;
  uint64_t alu_issues, alu_slots, alu_lanes;
  uint64_t work[NUM_WORK_KINDS];
  uint64_t stalls[NUM_STALLS];
  double busy_cycles[NUM_SERVERS]; /* Averaged over those of a kind that the chip has. */

  Traffic traffic;
  uint64_t lookups[NUM_CACHE_LEVELS], hits[NUM_CACHE_LEVELS];
  uint64_t outside_bytes; /* Those that no cache served. */
  uint64_t upload_bytes, download_bytes;

  LIST(const SiteTiming *) sites; /* Those that ran, in the program's order. */
  LIST(TimelineEvent) timeline;
} Timing;

/* Whether the description is of a whole board, with its clock and its memory. */
static inline bool has_board(const gputd_subtarget *st) {
  return st->units && st->clock_mhz && st->memory_bus_bits && st->memory_mtps;
}

static inline double dram_bytes_per_cycle(const gputd_subtarget *st) {
  return (double)st->memory_bus_bits / 8 * st->memory_mtps / st->clock_mhz;
}

static inline double share_of(double part, double whole) {
  return whole > 0 ? part / whole : 0;
}

uint64_t gt_total_stalls(const uint64_t stalls[NUM_STALLS]);
/* 0 without a clock. */
double gt_timing_seconds(const Timing *timing);
/* The name of the busiest server, or "latency" if none is busy for most of the time. */
const char *gt_timing_bound(const Timing *timing);
Roofline gt_timing_roofline(const Timing *timing);
/* The slots of the vector ALU that an issue can fill. */
unsigned gt_alu_slots(const gputd_subtarget *st);

/* The time for `batches` launches, each between its upload and its download. */
double gt_batches_seconds(const Timing *timing, uint32_t batches);
double gt_copy_seconds(const Timing *timing, uint64_t bytes);

#endif
