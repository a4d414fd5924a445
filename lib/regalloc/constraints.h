/* Fixed operands and clobbers, for the allocator. */
#ifndef GPUTD_REGALLOC_CONSTRAINTS_H
#define GPUTD_REGALLOC_CONSTRAINTS_H

#include "regalloc/register_file.h"

/* A summary of a function's fixed operands and clobbers. */
typedef struct Constraints {
  RegSet pinned[MAX_REG_CLASSES]; /* By any instruction. */
  Demand reach;                   /* The end of the highest fixed operand. */
  uint16_t *hints;                /* For each value: where a fixed use wants it, plus 1; or 0. */
  bool *crosses; /* For each value: whether it lives through such an instruction. */
  bool has_clobbers[MAX_REG_CLASSES];
} Constraints;

Constraints gt_find_constraints(const Function *fn, Arena *scratch);

/* Whether an instruction is a value's last user, and reads it only from fixed registers. */
bool gt_ends_in_copies(const Inst *inst, Value value);
/* How far into each file an instruction reaches, if it needs `others` beside the pinned ones. */
Demand gt_constrained_demand(const Function *fn, const Inst *inst, Demand others);
/* Whether values fit between the pinned registers. `counts` has how many there are of each size. */
bool gt_fit_around(const Function *fn, const Inst *inst, RegClassId rc,
                   const uint16_t counts[MAX_TUPLE_DWORDS + 1]);

/* Moves the values that are in the instruction's way, and chooses the registers of its results in
 * this file. They are not yet occupied. */
void gt_make_way(RegFile *file, const Inst *inst);
/* Frees the registers of the last uses that gt_make_way had to keep. */
void gt_release_dying(RegFile *file, const Inst *inst);

#endif
