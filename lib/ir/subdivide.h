/* Splits blocks of an arbitrary graph into parts, and keeps the phis of their successors right.
 * Between start and finish, the caller sets successors and leaves predecessors alone. */
#ifndef GPUTD_IR_SUBDIVIDE_H
#define GPUTD_IR_SUBDIVIDE_H

#include "ir/ir.h"

typedef struct Subdivision {
  Function *fn;
  Arena *scratch;
  Block *old;
  uint32_t num_old;
  IndexList origin; /* For each block, the old one that it is a part of. */
} Subdivision;

Subdivision gt_start_subdividing(Function *fn, Arena *scratch);
/* A new block, whose edges to old blocks stand for those of `sibling`. */
uint32_t gt_add_part(Subdivision *s, uint32_t sibling);
/* A new part that takes over the successors of `block`. */
uint32_t gt_split_after(Subdivision *s, uint32_t block);
/* Finds the predecessors, and gives the phis of the old blocks an operand for each. */
void gt_finish_subdividing(const Subdivision *s);

/* Ends a part with a branch. */
void gt_branch_to(Function *fn, uint32_t from, Value condition, uint32_t taken, uint32_t other);

/* For a pass that replaces some instructions by blocks. `expand` leaves `e` in the last of them. */
typedef struct Expansion {
  bool (*applies)(const Function *fn, const Inst *inst);
  void (*expand)(Subdivision *parts, Emitter *e, Inst *inst);
  void *pass; /* For the emitter. */
} Expansion;

/* The first block that has such an instruction, or the number of blocks. */
static inline uint32_t first_block_to_expand(const Function *fn, Expansion expansion) {
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    FOR_EACH_INST (inst, block_at(fn, b)->insts)
      if (expansion.applies(fn, inst))
        return b;
  }
  return fn->blocks.count;
}

/* Leaves code on any graph, and without uniformities. */
void gt_expand_into_blocks(Function *fn, Arena *scratch, uint32_t first, Expansion expansion);

#endif
