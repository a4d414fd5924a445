/* The rules that software must keep because the hardware has no interlock for them. They are rows
 * of td/amdgcn/hazards.def; the compiler cures them and the simulator checks them. */
#ifndef GPUTD_MC_HAZARDS_H
#define GPUTD_MC_HAZARDS_H

#include "mc/inst.h"

enum { MAX_RECENT = 32 };

/* Registers that a recent instruction touched, in a way that some row cares about. */
typedef struct RecentAccess {
  uint16_t reg;
  uint8_t dwords;
  uint8_t cause;
  uint8_t age;     /* In the unit of its cause. */
  uint8_t passes;  /* Of a matrix instruction. */
  uint16_t opcode; /* Where a row compares opcodes; otherwise 0. */
} RecentAccess;

/* All zeros is a state with no hazard. */
typedef struct HazardState {
  uint32_t num_recent;
  RecentAccess recent[MAX_RECENT];
} HazardState;

typedef struct Hazard {
  const char *name;
  McInst cure;
} Hazard;

/* True if `inst` may not come next. The compiler inserts hazard->cure (format chosen), advances
 * over it and asks again. */
bool gt_hazard_check(const gputd_subtarget *st, const HazardState *state, const McInst *inst,
                     Hazard *hazard);
void gt_hazard_advance(const gputd_subtarget *st, HazardState *state, const McInst *inst);
/* Joins `from` into `into`; true if `into` changed. Reaches a fixed point. */
bool gt_hazard_merge(HazardState *into, const HazardState *from);

#endif
