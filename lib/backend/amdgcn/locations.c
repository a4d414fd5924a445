/* Gives each finished instruction its place in the source. What passes add has none of its own, and
 * takes that of the code it serves: a wait, a reload or a hint that of the next instruction, and a
 * jump or a phi's copy that of the last. No location crosses into another block. */
#include "backend/amdgcn/machine.h"

static void locate_block(const Function *fn, const Block *block, uint32_t *locations) {
  uint32_t count = block->insts.count, next = block->succs[WAVE].count ? 0 : fn->code.closing;
  for (uint32_t i = count; !next && i-- > 0;)
    next = block->insts.items[i]->location;
  for (uint32_t i = count; i-- > 0;) {
    uint32_t own = block->insts.items[i]->location;
    locations[i] = next = own ? own : next;
  }
}

/* It lasts until the first instruction that has a location. */
static void locate_prologue(const Function *fn, uint32_t *locations) {
  const InstList *insts = &block_at(fn, 0)->insts;
  for (uint32_t i = 0; i < insts->count && !insts->items[i]->location; i++)
    locations[i] = fn->code.opening;
}

const uint32_t *gt_locate_instructions(const Function *fn) {
  uint32_t *locations = NEW_UNINITIALIZED(&fn->module->arena, uint32_t, fn->code.num_insts);
  uint32_t start = 0;
  FOR_EACH_BLOCK (block, fn) {
    locate_block(fn, block, locations + start);
    start += block->insts.count;
  }
  assert(start == fn->code.num_insts && "each instruction has become one McInst");
  if (fn->code.opening)
    locate_prologue(fn, locations);
  return locations;
}
