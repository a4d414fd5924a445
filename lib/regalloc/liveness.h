/* Which values of machine SSA are alive where. Each class is followed along its own path. */
#ifndef GPUTD_REGALLOC_LIVENESS_H
#define GPUTD_REGALLOC_LIVENESS_H

#include "regalloc/classes.h"

typedef struct BlockLiveness {
  IndexList live_in[MAX_REG_CLASSES]; /* Without the block's own phis. */
  Demand at_start;                    /* Of those values. */
  Demand peak;
} BlockLiveness;

enum { LONG_TUPLE_DWORDS = 8 };

struct Liveness {
  BlockLiveness *blocks;
  /* A far value must be spilled, and is in no block's set. For each value: the last block that may
   * need it if it is far, else 0. NULL if none is. */
  uint32_t *far_until;
  bool has_far[MAX_REG_CLASSES];
  bool has_constraints;
  bool has_long_tuples;             /* In the lanes' class: the fragments of matrices. */
  RegRange widest[MAX_REG_CLASSES]; /* A cache: the registers at the limit of the demand. */
};

/* The kernel's liveness, found anew if it is out of date. Every OPERAND_LAST flag is then right,
 * apart from those of phi operands. Reordering a block keeps it true after gt_measure_block.
 * The classes from `first_unspilled` on may have far values. */
Liveness *gt_liveness(Function *fn, Arena *scratch, RegClassId first_unspilled);
/* For gt_liveness. `last_need` has, for each value, the last block but its own that uses it. */
void gt_choose_far_values(Function *fn, Arena *scratch, RegClassId rc, const uint32_t *last_need);

static inline bool is_far(const Function *fn, Value value) {
  return fn->liveness->far_until && fn->liveness->far_until[value];
}

/* Long tuples leave gaps between them, and in a full file each new one would move all the rest. So
 * the passes that choose how full the file is leave this much of it free. */
static inline int32_t packing_room(const Function *fn, int32_t registers) {
  return fn->liveness->has_long_tuples ? registers / 16 : 0;
}

/* The demand is what LLVM calls register pressure. */
Demand gt_peak_demand(const Function *fn);

/* The values alive at one point, for a walk up a block. */
typedef struct LiveSet {
  const Function *fn;
  uint32_t *stamps, stamp;
  Demand demand, peak; /* Here, and the most since the block's end. */
} LiveSet;

static inline LiveSet new_live_set(const Function *fn, Arena *scratch) {
  return (LiveSet){.fn = fn, .stamps = NEW_ARRAY(scratch, uint32_t, fn->values.count)};
}

static inline bool is_live(const LiveSet *live, Value value) {
  return live->stamps[value] == live->stamp;
}

void gt_start_at_end(LiveSet *live, uint32_t block);
/* Moves above an instruction, and sets its OPERAND_LAST flags. */
void gt_step_up(LiveSet *live, Inst *inst);
/* Steps through a whole block, and records its peak. */
void gt_measure_block(LiveSet *live, uint32_t block);

/* The operand that a phi of `to` takes from `from`. */
static inline Operand *phi_operand(const Function *fn, const Inst *phi, uint32_t from,
                                   uint32_t to) {
  uint32_t edge = gt_pred_index(block_at(fn, to), phi_path(fn, phi), from);
  assert(edge < phi->num_uses);
  return &uses_of(phi)[edge];
}

#endif
