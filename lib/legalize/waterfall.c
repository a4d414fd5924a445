/* A descriptor, and a buffer's scalar offset, must be the same in all lanes. Where one is
 * divergent, a loop serves the lanes of one value at a time. The code is then structured and
 * classified again. */
#include "ir/waterfall.h"
#include "ir/intrinsics.h"
#include "legalize/passes.h"
#include "opt/passes.h"

/* A bit for each operand that must be uniform and is not. */
static uint64_t divergent_operands(const Function *fn, const Inst *inst) {
  uint64_t divergent = 0;
  if (inst->op != OP_INTRINSIC)
    return 0;
  for (IntrinsicOperand o = {0}; gt_next_intrinsic_operand(fn, inst, &o);) {
    if (!is_descriptor(o.letter) && o.letter != 'o')
      continue;
    assert(o.first + o.count <= 64);
    for (unsigned i = o.first; i < o.first + o.count; i++)
      if (uniformity_of(fn, use_of(inst, i)) == DIVERGENT)
        divergent |= UINT64_C(1) << i;
  }
  return divergent;
}

static bool needs_loop(const Function *fn, const Inst *inst) {
  return divergent_operands(fn, inst) != 0;
}

static void add_loop(Subdivision *parts, Emitter *e, Inst *access) {
  gt_append_waterfall(parts, e, access, divergent_operands(e->fn, access));
}

void gt_add_waterfall_loops(Function *fn, Arena *scratch) {
  Expansion waterfall = {.applies = needs_loop, .expand = add_loop};
  uint32_t first = first_block_to_expand(fn, waterfall);
  if (first == fn->blocks.count)
    return;
  gt_expand_into_blocks(fn, scratch, first, waterfall);
  gt_structurize(fn, scratch);
  fn->form = FORM_STRUCTURED;
  gt_remove_dead_code(fn, scratch); /* A phi would make an unused result seem wanted. */
  gt_find_uniformity(fn, scratch);
}
