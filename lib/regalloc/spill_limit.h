/* How far the spiller lowers a class's demand. */
#ifndef GPUTD_REGALLOC_SPILL_LIMIT_H
#define GPUTD_REGALLOC_SPILL_LIMIT_H

#include "regalloc/classes.h"

/* At most `limit`, which is what fits. Needs the liveness. */
int32_t gt_spill_limit(const Function *fn, RegClassId rc, int32_t limit);

#endif
