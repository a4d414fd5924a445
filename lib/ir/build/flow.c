/* Building blocks, phis and branches. A gputd_block is the block's index plus 1. */
#include "ir/build/building.h"

static uint32_t checked_block(const Function *fn, gputd_block block) {
  require(fn, block - 1 < fn->blocks.count, "%u is not one of its blocks", block);
  return block - 1;
}

gputd_block gputd_add_block(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, 0);
  return gt_add_block(kernel) + 1;
}

gputd_block gputd_current_block(const gputd_kernel *kernel) {
  return kernel && kernel->form == FORM_BUILDING ? kernel->builder->block + 1 : 0;
}

void gputd_set_block(gputd_kernel *kernel, gputd_block block) {
  GUARD_KERNEL(kernel, );
  kernel->builder->block = checked_block(kernel, block);
}

gputd_value gputd_build_phi(gputd_kernel *kernel, unsigned bits) {
  GUARD_KERNEL(kernel, 0);
  Emitter *e = open_builder(kernel);
  const InstList *insts = &block_at(kernel, e->block)->insts;
  check_width(kernel, bits);
  require(kernel, e->block && (!insts->count || LIST_LAST(*insts)->op == OP_PHI),
          "a phi must come first in its block, and not in the entry block");
  return gt_emit_result(e, new_inst(kernel, OP_PHI, 1, 0), bits);
}

void gputd_add_incoming(gputd_kernel *kernel, gputd_value phi, gputd_block from,
                        gputd_value value) {
  GUARD_KERNEL(kernel, );
  require(kernel, checked_bits(kernel, phi) == checked_bits(kernel, value),
          "a phi and its incoming value differ in width");
  require(kernel, defined_by(kernel, phi, OP_PHI), "%u is not a phi", phi);
  LIST_PUSH(&kernel->arena, kernel->incoming, (Incoming){phi, value, checked_block(kernel, from)});
}

static void end_block(Function *fn) {
  block_at(fn, open_builder(fn)->block)->closed = true;
}

static void add_successor(Function *fn, gputd_block target) {
  require(fn, checked_block(fn, target) != 0, "a branch leads to the entry block");
  gt_add_successor(fn, LANE, fn->builder->block, target - 1);
}

void gputd_build_jump(gputd_kernel *kernel, gputd_block target) {
  GUARD_KERNEL(kernel, );
  end_block(kernel);
  add_successor(kernel, target);
}

void gt_end_with_branch(Function *fn, Value condition) {
  require(fn, checked_bits(fn, condition) == 1, "a condition must have 1 bit");
  end_block(fn);
  gt_append_branch(fn, fn->builder->block, condition);
}

void gputd_build_branch(gputd_kernel *kernel, gputd_value condition, gputd_block if_true,
                        gputd_block if_false) {
  GUARD_KERNEL(kernel, );
  gt_end_with_branch(kernel, condition);
  add_successor(kernel, if_true);
  add_successor(kernel, if_false);
}

static Inst *new_switch(Function *fn, Value value, size_t count, const uint64_t *cases) {
  unsigned bits = checked_bits(fn, value);
  if (count >= MAX_OPERANDS)
    gt_fail_in(fn, GPUTD_ERROR_LIMIT, "a switch with %zu cases", count);
  Inst *jump = new_inst(fn, OP_SWITCH, 0, (unsigned)count + 1);
  uses_of(jump)->value = value;
  for (size_t i = 0; i < count; i++)
    uses_of(jump)[i + 1].value = constant(fn, bits, cases[i]);
  return jump;
}

void gputd_build_switch(gputd_kernel *kernel, gputd_value value, gputd_block otherwise,
                        size_t count, const uint64_t *cases, const gputd_block *targets) {
  GUARD_KERNEL(kernel, );
  require(kernel, !count || (cases && targets), "a switch lacks its cases or its targets");
  if (count)
    append_inst(kernel, open_builder(kernel)->block, new_switch(kernel, value, count, cases));
  end_block(kernel);
  add_successor(kernel, otherwise);
  for (size_t i = 0; i < count; i++)
    add_successor(kernel, targets[i]);
}

void gt_end_with_return(Function *fn) {
  end_block(fn);
  if (fn->construct)
    fn->builder->block = gt_add_block(fn);
}

void gputd_build_return(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, );
  if (!kernel->is_kernel)
    gt_return_anything(kernel, open_builder(kernel)->block);
  gt_end_with_return(kernel);
}

static void size_phis(Function *fn, uint32_t b) {
  const Block *block = block_at(fn, b);
  for (uint32_t i = count_phis(block); i-- > 0;)
    block->insts.items[i] =
        gt_new_phi(fn, b, result_of(block->insts.items[i]), block->preds[LANE].count);
}

static void place_incoming(const Function *fn, const Incoming *incoming) {
  const ValueInfo *phi = info_of(fn, incoming->phi);
  uint32_t edge = gt_pred_index(block_at(fn, phi->block), LANE, incoming->block);
  assert(phi->def->num_uses == block_at(fn, phi->block)->preds[LANE].count);
  require(fn, edge < phi->def->num_uses,
          "a phi of block %u names block %u, which does not lead to it", phi->block + 1,
          incoming->block + 1);
  uses_of(phi->def)[edge].value = incoming->value;
}

void gt_finish_building(Function *fn) {
  fn->location = 0;
  require(fn, !fn->construct, "an if or a loop has no end");
  gt_find_preds(fn);
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    const Block *block = block_at(fn, b);
    require(fn, block->closed || (b && !block->preds[LANE].count), "block %u has no end", b + 1);
    if (!block->closed && !fn->is_kernel)
      gt_return_anything(fn, b);
    size_phis(fn, b);
  }
  for (uint32_t i = 0; i < fn->incoming.count; i++)
    place_incoming(fn, &fn->incoming.items[i]);
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    FOR_EACH_PHI (phi, block_at(fn, b))
      FOR_EACH_USE (use, phi)
        require(fn, use->value, "a phi of block %u lacks an incoming value", b + 1);
  if (fn->bindings)
    gt_finish_variables(fn);
  fn->form = FORM_GENERIC;
}
