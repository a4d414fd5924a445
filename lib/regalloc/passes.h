/* The passes that give the machine code of any target its order and its registers. Each file opens
 * with its contract. */
#ifndef GPUTD_REGALLOC_PASSES_H
#define GPUTD_REGALLOC_PASSES_H

#include "ir/ir.h"

void gt_split_tuples(Function *fn, Arena *scratch);
void gt_schedule(Function *fn, Arena *scratch);
void gt_spill(Function *fn, Arena *scratch);
void gt_allocate_registers(Function *fn, Arena *scratch);

/* Makes cheap values again where they are used, for gt_schedule. Needs the liveness, and returns
 * whether it changed the code. */
bool gt_rematerialize(Function *fn, Arena *scratch);
/* Orders the blocks again, for gt_spill, so that reloads start well before their uses. */
void gt_schedule_reloads(Function *fn, Arena *scratch);
/* Fails with `status` unless every use reads the value that it names. */
void gt_check_allocation(Function *fn, Arena *scratch, gputd_status status);

#endif
