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

#endif
