/* Structured control flow. Every family can run it, with a mask register or with a mask stack.
 * Blocks stand in this order, so a construct is a range of indexes and no edge is critical:
 *
 *   fork -> then ... -> join        preheader -> header ... latch -> back -> header
 *   fork -> else ... -> join                                latch -> exit
 *
 * The fork and the latch end in a branch, which takes `then` or `back` when true. A value leaves an
 * arm only through a phi of the join, and a loop only through a phi of the exit. */
#ifndef GPUTD_IR_STRUCTURE_H
#define GPUTD_IR_STRUCTURE_H

#include "ir/ir.h"

/* Whether it is generic code with this layout. */
static inline bool is_structured(const Function *fn) {
  return fn->form == FORM_STRUCTURED || fn->form == FORM_CLASSIFIED;
}

static inline uint32_t pred_of(const Function *fn, uint32_t block, unsigned index) {
  assert(index < block_at(fn, block)->preds[LANE].count);
  return block_at(fn, block)->preds[LANE].items[index];
}

static inline uint32_t succ_of(const Function *fn, uint32_t block, unsigned index) {
  assert(index < block_at(fn, block)->succs[LANE].count);
  return block_at(fn, block)->succs[LANE].items[index];
}

static inline bool is_loop_header(const Function *fn, uint32_t block) {
  return block_at(fn, block)->preds[LANE].count == 2 && pred_of(fn, block, 1) > block;
}

static inline bool is_join(const Function *fn, uint32_t block) {
  return block_at(fn, block)->preds[LANE].count == 2 && pred_of(fn, block, 1) < block;
}

static inline bool is_back_block(const Function *fn, uint32_t block) {
  return block_at(fn, block)->succs[LANE].count == 1 && succ_of(fn, block, 0) < block;
}

static inline bool is_latch(const Function *fn, uint32_t block) {
  return block_at(fn, block)->succs[LANE].count == 2 && is_back_block(fn, block + 1);
}

static inline bool is_fork(const Function *fn, uint32_t block) {
  return block_at(fn, block)->succs[LANE].count == 2 && !is_back_block(fn, block + 1);
}

static inline bool is_loop_exit(const Function *fn, uint32_t block) {
  return block > 0 && is_back_block(fn, block - 1);
}

static inline uint32_t latch_of(const Function *fn, uint32_t header) {
  return pred_of(fn, header, 1) - 1;
}

static inline uint32_t exit_of_loop(const Function *fn, uint32_t header) {
  assert(is_loop_header(fn, header));
  return latch_of(fn, header) + 2;
}

static inline uint32_t preheader_of_exit(const Function *fn, uint32_t exit) {
  assert(is_loop_exit(fn, exit));
  return succ_of(fn, exit - 1, 0) - 1;
}

static inline uint32_t join_of(const Function *fn, uint32_t fork) {
  return succ_of(fn, succ_of(fn, fork, 1) - 1, 0);
}

static inline uint32_t fork_of(const Function *fn, uint32_t join) {
  return pred_of(fn, pred_of(fn, join, 0) + 1, 0);
}

/* Of a fork or a latch. */
static inline Value condition_of(const Function *fn, uint32_t block) {
  return use_of(LIST_LAST(block_at(fn, block)->insts), 0);
}

/* The condition that decides when a lane reaches a join or a loop exit; 0 for other blocks. */
static inline Value control_of(const Function *fn, uint32_t block) {
  if (is_join(fn, block))
    return condition_of(fn, fork_of(fn, block));
  return is_loop_exit(fn, block) ? condition_of(fn, block - 2) : 0;
}

/* The block that always follows `block` at the same depth of nesting, or 0 if `block` ends an arm,
 * a loop or the function. */
uint32_t gt_next_at_depth(const Function *fn, uint32_t block);
/* Sets every block's scope_end. */
void gt_find_scopes(Function *fn);
/* For each block: the preheader of the innermost loop around it, plus 1; or 0. */
uint32_t *gt_find_preheaders(const Function *fn, Arena *scratch);
/* Of ifs and loops, with the function itself. */
uint32_t gt_deepest_nest(const Function *fn);
/* The first block that breaks the layout above, or the number of blocks. */
uint32_t gt_find_unstructured_block(const Function *fn, Arena *scratch);

#endif
