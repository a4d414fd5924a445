/* Makes operands uniform that may differ between lanes. */
#ifndef GPUTD_IR_WATERFALL_H
#define GPUTD_IR_WATERFALL_H

#include "ir/emit.h"
#include "ir/subdivide.h"

/* The first active lane's, of a value of 32 or 64 bits. */
Value gt_emit_first_lane(Emitter *e, Value value);
/* Appends a loop that runs an instruction once for each set of values that some of its uses have,
 * with the lanes that have them. `uses` has a bit for each of those. The instruction stays inside,
 * where they are scalars. Leaves `e` after the loop. */
void gt_append_waterfall(Subdivision *parts, Emitter *e, Inst *inst, uint64_t uses);

#endif
