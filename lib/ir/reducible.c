/* Gives every loop a single entry. Where a loop has several, all edges that enter it or return to
 * its header go to one new block, which switches on a phi that says where each was going. No code
 * is copied. Linear for a reducible kernel, and once more for each irreducible loop. */
#include "ir/graph.h"
#include "ir/passes.h"

/* An edge that is sent through the dispatch block, by way of a block of its own. */
typedef struct Detour {
  uint32_t from, via, entry; /* `entry` indexes the entries. */
} Detour;

typedef struct Dispatch {
  Kernel *fn;
  Arena *scratch;
  uint32_t block, old_blocks;
  IndexList entries;
  LIST(Detour) detours;
} Dispatch;

static bool *find_members(const Kernel *fn, const Loops *loops, Arena *scratch) {
  bool *member = NEW_ARRAY(scratch, bool, fn->blocks.count);
  for (uint32_t i = 1; i < loops->search.count; i++) {
    uint32_t b = loops->search.preorder[i];
    member[b] = b == loops->irreducible || member[loops->parent[b]];
  }
  return member;
}

static void add_detour(Dispatch *d, uint32_t from, uint32_t to) {
  Kernel *fn = d->fn;
  if (!d->entries.count || LIST_LAST(d->entries) != to)
    LIST_PUSH(d->scratch, d->entries, to);
  uint32_t via = gt_add_block(fn);
  LIST_PUSH(d->scratch, d->detours, (Detour){from, via, d->entries.count - 1});
  gt_add_edge(fn, LANE, via, d->block);
  IndexList *succs = &block_at(fn, from)->succs[LANE];
  for (uint32_t i = 0; i < succs->count; i++)
    if (succs->items[i] == to)
      succs->items[i] = via;
}

static void add_detours(Dispatch *d, const Loops *loops) {
  const bool *member = find_members(d->fn, loops, d->scratch);
  d->block = gt_add_block(d->fn);
  for (uint32_t b = 0; b < d->old_blocks; b++) {
    IndexList preds = block_at(d->fn, b)->preds[LANE];
    for (uint32_t i = 0; member[b] && i < preds.count; i++)
      if (b == loops->irreducible || !member[preds.items[i]])
        add_detour(d, preds.items[i], b);
  }
}

static Inst *add_dispatch_phi(const Dispatch *d, unsigned bits) {
  Inst *phi = new_inst(d->fn, OP_PHI, 1, d->detours.count);
  defs_of(phi)->value = new_value(d->fn, bits, VARIANCE_UNKNOWN);
  FOR_EACH_USE (use, phi)
    use->value = undefined(bits);
  append_inst(d->fn, d->block, phi);
  return phi;
}

/* Moves the operands of detoured edges to a phi of the dispatch block. That block is newer than
 * every remaining predecessor, so it comes last. */
static void split_phi(const Dispatch *d, uint32_t entry, Inst *phi) {
  Inst *outer = add_dispatch_phi(d, bits_of(d->fn, result_of(phi)));
  const Block *block = block_at(d->fn, d->entries.items[entry]);
  for (uint32_t i = 0; i < d->detours.count; i++) {
    if (d->detours.items[i].entry == entry) {
      Operand *use = &uses_of(phi)[gt_pred_index(block, LANE, d->detours.items[i].from)];
      uses_of(outer)[i] = *use;
      use->value = 0;
    }
  }
  unsigned kept = 0;
  FOR_EACH_USE (use, phi)
    if (use->value)
      uses_of(phi)[kept++] = *use;
  uses_of(phi)[kept] = *defs_of(outer);
  phi->num_uses = (uint16_t)(kept + 1);
}

static void add_switch(const Dispatch *d) {
  Kernel *fn = d->fn;
  Inst *selector = add_dispatch_phi(d, 32);
  for (uint32_t i = 0; i < d->detours.count; i++)
    uses_of(selector)[i].value = constant(fn, 32, d->detours.items[i].entry);
  Inst *jump = new_inst(fn, OP_SWITCH, 0, d->entries.count);
  for (uint32_t i = 0; i < d->entries.count; i++) {
    uses_of(jump)[i].value = i ? constant(fn, 32, i) : result_of(selector);
    LIST_PUSH(&fn->arena, block_at(fn, d->block)->succs[LANE], d->entries.items[i]);
  }
  append_inst(fn, d->block, jump);
}

void gt_make_reducible(Kernel *fn, Arena *scratch) {
  for (Loops loops; (loops = gt_find_loops(fn, scratch)).irreducible; gt_arena_reset(scratch)) {
    Dispatch d = {.fn = fn, .scratch = scratch, .old_blocks = fn->blocks.count};
    add_detours(&d, &loops);
    for (uint32_t entry = 0; entry < d.entries.count; entry++) {
      const Block *block = block_at(fn, d.entries.items[entry]);
      for (uint32_t i = count_phis(block); i-- > 0;)
        split_phi(&d, entry, block->insts.items[i]);
    }
    add_switch(&d);
    gt_find_preds(fn);
  }
}
