/* What the timing model knows of one place in a program: an instruction, or those that issue
 * together. An executor describes each site once, so the model knows no instruction set. */
#ifndef GPUTD_SIM_TIMING_SITE_H
#define GPUTD_SIM_TIMING_SITE_H

#include "mc/counters.h"
#include "target/subtarget.h"

#include <assert.h>

/* Pipes are timed in fractions of a cycle, since two schedulers can share three ALUs. */
enum { TICKS_PER_CYCLE = 12 };
enum { MAX_SITE_PIPES = 3, MAX_SITE_READS = 24, MAX_SITE_WRITES = 12 };

/* X(enumerator, name) */
#define WORK_KINDS(X)                                                                              \
  X(WORK_FP16, "fp16")                                                                             \
  X(WORK_FP32, "fp32")                                                                             \
  X(WORK_FP64, "fp64")                                                                             \
  X(WORK_MATRIX, "matrix")                                                                         \
  X(WORK_TRANSCENDENTAL, "transcendental") /* Counts operations, and is no part of the flops. */
typedef enum { WORK_KINDS(AS_CHOICE) NUM_WORK_KINDS } WorkKind;

typedef struct PipeUse {
  uint8_t pipe, other_pipe; /* Either will do. */
  uint32_t ticks;
} PipeUse;

/* A latency that only the access can tell. */
enum { WHEN_LOADED = 0 };

/* In the executor's own numbering, below its num_registers. */
typedef struct RegisterRange {
  uint16_t first, count;
  uint16_t latency; /* Of a write. */
} RegisterRange;

typedef struct Site {
  const char *place, *text;
  uint64_t address; /* 0 in a listing. */
  uint8_t instructions;
  uint8_t alu_slots;             /* How many of the vector ALU's slots it fills. */
  uint16_t cycles;               /* Until its wave can issue again. */
  uint16_t jump_cycles;          /* Replaces `cycles` if it jumps. */
  uint16_t least_latency;        /* Of its access, and all of it if no address is recorded. */
  uint32_t work[NUM_WORK_KINDS]; /* For each active lane. */

  bool takes_port; /* A wait or a hint needs no place in the arbiter's choice. */
  bool changes_clause, arrives_at_barrier, waits_at_barrier;
  bool outlives_wave; /* Its wave can end, and give up its place, before its access is done. */
  uint8_t counters;   /* A bit for each Counter that its access raises. */
  uint8_t awaited;    /* A bit for each Counter that it waits for. */
  Wait wait;          /* How many accesses each of those may still have in flight. */

  uint8_t num_pipes, num_reads, num_writes;
  PipeUse pipes[MAX_SITE_PIPES];
  RegisterRange reads[MAX_SITE_READS], writes[MAX_SITE_WRITES];
} Site;

static inline void site_takes(Site *site, unsigned pipe, unsigned other_pipe, uint32_t ticks) {
  assert(site->num_pipes < MAX_SITE_PIPES);
  site->pipes[site->num_pipes++] = (PipeUse){(uint8_t)pipe, (uint8_t)other_pipe, ticks};
  site->takes_port = true;
}

static inline void site_reads(Site *site, unsigned first, unsigned count) {
  assert(site->num_reads < MAX_SITE_READS);
  site->reads[site->num_reads++] = (RegisterRange){(uint16_t)first, (uint16_t)count, 0};
}

static inline void site_writes(Site *site, unsigned first, unsigned count, unsigned latency) {
  assert(site->num_writes < MAX_SITE_WRITES);
  site->writes[site->num_writes++] =
      (RegisterRange){(uint16_t)first, (uint16_t)count, (uint16_t)latency};
}

#endif
