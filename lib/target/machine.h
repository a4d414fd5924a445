/* The machine model that the scheduler and the timing simulator share. It is the same for every
 * family: routes come from the pipeline's row, and times from the described rates and latencies. */
#ifndef GPUTD_TARGET_MACHINE_H
#define GPUTD_TARGET_MACHINE_H

#include "target/tables.h"

#include <gputd/target.h>

/* A Route with its times, for one whole wave. All zeros if the hardware lacks the class. */
typedef struct SchedInfo {
  uint16_t latency_cycles; /* From issue until a dependent instruction can issue. */
  uint16_t busy_cycles;    /* Until its pipe takes the next instruction. */
  uint8_t pipe, other_pipe, slots;
  bool takes_all;
} SchedInfo;

typedef struct Machine {
  SchedInfo classes[NUM_SCHED_CLASSES];
  uint8_t issue_cycles, num_slots;
} Machine;

Machine gt_build_machine(const gputd_subtarget *st);

#endif
