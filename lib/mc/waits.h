/* The counters of outstanding memory accesses: one model for the compiler and the simulator. */
#ifndef GPUTD_MC_WAITS_H
#define GPUTD_MC_WAITS_H

#include "mc/inst.h"

typedef enum {
  COUNTER_LOAD,   /* vmcnt */
  COUNTER_STORE,  /* vscnt */
  COUNTER_LDS,    /* lgkmcnt */
  COUNTER_SCALAR, /* kmcnt */
  COUNTER_EXPORT,
  COUNTER_SAMPLE,
  NUM_COUNTERS
} Counter;

enum { NO_WAIT = 0xff };
typedef struct Wait {
  uint8_t count[NUM_COUNTERS];
} Wait;

enum { QUEUE_NONE, QUEUE_VECTOR, QUEUE_LDS, QUEUE_SAMPLE, NUM_QUEUES };
typedef struct MemoryEvent {
  uint8_t counters;        /* A bit for each Counter it raises on this chip; 0 if it is no event. */
  uint8_t source_counters; /* Those of them that guard its data registers (gfx6 stores). */
  /* Events on one counter finish in order only if they have the same queue, and it is not
   * QUEUE_NONE (scalar loads, flat accesses). */
  uint8_t queue;
} MemoryEvent;

MemoryEvent gt_mc_memory_event(const gputd_subtarget *st, const McInst *inst);
/* The event of a flat access whose lanes all turn out to be in LDS, or all outside it. */
MemoryEvent gt_mc_flat_event(const gputd_subtarget *st, const McInst *inst, bool in_lds);
/* 0 for a counter that the chip lacks. */
unsigned gt_mc_counter_max(const gputd_subtarget *st, Counter counter);

enum { MAX_WAIT_INSTS = NUM_COUNTERS };
/* The instructions, formats chosen, that wait for `wait`. Returns how many. A count for a counter
 * that the chip lacks applies to the counter that does its work. */
unsigned gt_mc_build_wait(const gputd_subtarget *st, Wait wait, McInst insts[MAX_WAIT_INSTS]);
/* What an instruction of KIND_WAIT waits for. */
Wait gt_mc_wait_of(const gputd_subtarget *st, const McInst *inst);

#endif
