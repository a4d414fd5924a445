/* Ifs and loops, in terms of blocks. A block is made only when building reaches it, so that blocks
 * are in the source's order. Until then, the edges that lead to it wait in a list. */
#include "ir/build/building.h"

struct Construct {
  Construct *outer;
  uint32_t header;    /* Of a loop; 0 for an if. */
  bool in_later_part; /* The else, or the loop's step. */
  /* Blocks whose last successor is still to come: the later part, or what follows the end. */
  IndexList to_later_part, to_end;
};

/* Ends the current block, unless a jump or a return has. */
static void leave(Function *fn, IndexList *waiting) {
  Block *block = block_at(fn, fn->builder->block);
  if (!block->closed)
    LIST_PUSH(&fn->arena, *waiting, fn->builder->block);
  block->closed = true;
}

static void lead_to(Function *fn, IndexList *waiting, uint32_t target) {
  for (uint32_t i = 0; i < waiting->count; i++)
    gt_add_successor(fn, LANE, waiting->items[i], target);
  waiting->count = 0;
}

static void enter_new_block(Function *fn, IndexList *waiting) {
  fn->builder->block = gt_add_block(fn);
  lead_to(fn, waiting, fn->builder->block);
}

static Construct *open_construct(Function *fn) {
  Construct *construct = NEW(&fn->arena, Construct);
  construct->outer = fn->construct;
  return fn->construct = construct;
}

static Construct *innermost(const Function *fn, bool is_loop, const char *what) {
  require(fn, fn->construct && (fn->construct->header != 0) == is_loop,
          "%s needs %s as the innermost open construct", what, is_loop ? "a loop" : "an if");
  return fn->construct;
}

/* Ifs */

void gputd_build_if(gputd_kernel *kernel, gputd_value condition) {
  GUARD_KERNEL(kernel, );
  uint32_t fork = kernel->builder->block;
  gt_end_with_branch(kernel, condition);
  Construct *construct = open_construct(kernel);
  LIST_PUSH(&kernel->arena, construct->to_later_part, fork);
  enter_new_block(kernel, &construct->to_later_part);
  LIST_PUSH(&kernel->arena, construct->to_later_part, fork);
}

void gputd_build_else(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  Construct *construct = innermost(kernel, false, "an else");
  require(kernel, !construct->in_later_part, "an if has a second else");
  leave(kernel, &construct->to_end);
  enter_new_block(kernel, &construct->to_later_part);
  construct->in_later_part = true;
}

void gputd_build_end_if(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  Construct *construct = innermost(kernel, false, "the end of an if");
  assert(construct->to_later_part.count == (construct->in_later_part ? 0 : 1) && "only the fork");
  if (!construct->in_later_part)
    LIST_PUSH(&kernel->arena, construct->to_end, construct->to_later_part.items[0]);
  leave(kernel, &construct->to_end);
  enter_new_block(kernel, &construct->to_end);
  kernel->construct = construct->outer;
}

/* Loops */

void gputd_build_loop(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  require_open_block(kernel);
  Construct *loop = open_construct(kernel);
  leave(kernel, &loop->to_later_part);
  enter_new_block(kernel, &loop->to_later_part);
  loop->header = kernel->builder->block;
}

static Construct *enclosing_loop(const Function *fn, const char *what) {
  require_open_block(fn);
  Construct *loop = fn->construct;
  while (loop && !loop->header)
    loop = loop->outer;
  require(fn, loop, "a %s is in no loop", what);
  return loop;
}

void gputd_build_break(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  leave(kernel, &enclosing_loop(kernel, "break")->to_end);
  kernel->builder->block = gt_add_block(kernel);
}

void gputd_build_continue(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  leave(kernel, &enclosing_loop(kernel, "continue")->to_later_part);
  kernel->builder->block = gt_add_block(kernel);
}

void gputd_build_step(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  Construct *loop = innermost(kernel, true, "a step");
  require(kernel, !loop->in_later_part, "a loop has a second step");
  leave(kernel, &loop->to_later_part);
  enter_new_block(kernel, &loop->to_later_part);
  loop->in_later_part = true;
}

void gputd_set_unrolling(gputd_kernel *kernel, bool is_wanted) {
  GUARD_KERNEL(kernel, );
  Inst *hint = new_inst(kernel, OP_UNROLL, 1, 1);
  uses_of(hint)->value = constant(kernel, 32, is_wanted);
  gt_emit_result(open_builder(kernel), hint, 32);
}

void gputd_build_end_loop(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  Construct *loop = innermost(kernel, true, "the end of a loop");
  leave(kernel, &loop->to_later_part);
  lead_to(kernel, &loop->to_later_part, loop->header);
  enter_new_block(kernel, &loop->to_end);
  kernel->construct = loop->outer;
}
