/* The rules that software must keep because the hardware has no interlock for them. They are rows
 * of td/amdgcn/hazards.def; the compiler cures them and the simulator checks them. */
#ifndef GPUTD_ISA_AMDGCN_HAZARDS_HAZARDS_H
#define GPUTD_ISA_AMDGCN_HAZARDS_HAZARDS_H

#include "isa/amdgcn/clauses.h"
#include "isa/amdgcn/inst.h"

/* Registers that an instruction touched lately, in a way that some rule cares about. */
typedef struct RecentAccess {
  uint16_t reg, dwords;
  uint16_t opcode; /* Where a rule asks for it. 0 if entries of several were merged. */
  uint8_t cause, age;
  uint16_t marks;
} RecentAccess;

enum { MAX_RECENT = 40, MAX_LASTING = 18 };

/* All zeros is a state with no hazard. Equal histories give equal bytes. */
typedef struct HazardState {
  uint64_t live; /* A bit for each cause that is in force. */
  uint32_t num_recent;
  /* Set at the start: where sources differ, demand only what LLVM keeps; and with the second, only
   * what its version 22 does. */
  bool as_llvm, as_llvm_22;
  Clause clause;                    /* For the simulator. The compiler forms clauses last. */
  uint64_t lasting[MAX_LASTING][2]; /* For the causes that do not age: sets of scalar registers. */
  RecentAccess recent[MAX_RECENT];
} HazardState;

typedef struct Hazard {
  const char *name;
  McInst cure; /* AMD_INVALID if a pair must become two instructions. */
} Hazard;

/* True if `inst` may not come next. The compiler inserts hazard->cure (format chosen), advances
 * over it and asks again. */
bool gt_hazard_check(const gputd_subtarget *st, const HazardState *state, const McInst *inst,
                     Hazard *hazard);
void gt_hazard_advance(
    const gputd_subtarget *st, HazardState *state,
    const McInst *inst); /* Both in one: it advances, unless it returns true for a hazard. */
bool gt_hazard_step(const gputd_subtarget *st, HazardState *state, const McInst *inst,
                    Hazard *hazard);

/* A dual-issue pair is one instruction. */
bool gt_hazard_check_pair(const gputd_subtarget *st, const HazardState *state, const McInst *x,
                          const McInst *y, Hazard *hazard);
void gt_hazard_advance_pair(const gputd_subtarget *st, HazardState *state, const McInst *x,
                            const McInst *y);
/* As gt_hazard_check, for whatever code may follow a jump out of a function. */
bool gt_hazard_check_beyond(const gputd_subtarget *st, const HazardState *state, const McInst *jump,
                            Hazard *hazard);
/* What a caller or a callee may leave in force as it jumps here, even if LLVM made it. */
HazardState gt_hazards_of_unknown_code(const gputd_subtarget *st);
/* Joins `from` into `into`; true if `into` changed. Reaches a fixed point. */
bool gt_hazard_merge(HazardState *into, const HazardState *from);

/* Why the chip gets this instruction or this pair wrong wherever it stands, or NULL. LLVM 22 knows
 * none of these rules. */
const char *gt_form_erratum(const gputd_subtarget *st, const McInst *inst);
const char *gt_pair_erratum(const gputd_subtarget *st, const McInst *x, const McInst *y);
bool gt_half_overwrites_source(const McInst *half, const McInst *other);

/* Whether the chip takes a branch over this many dwords to the wrong place. */
bool gt_misses_branch_target(const gputd_subtarget *st, int64_t distance);

/* The passes of a matrix instruction, the most of any for opcode 0, and otherwise 0. */
unsigned gt_hazard_passes(const gputd_subtarget *st, unsigned opcode);

/* Whether the elements that it chooses are so narrow that it needs only half of those. */
bool gt_takes_half_the_passes(const McInst *inst);

/* The fewest VGPRs that a kernel with this instruction must allocate, or 0. gfx90a misreads the
 * amount of a 64-bit shift from the last one. */
unsigned gt_hazard_min_vgprs(const gputd_subtarget *st, const McInst *inst);

#endif
