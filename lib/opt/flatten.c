/* If-conversion. An `if` whose arms only compute a few cheap values becomes straight code and
 * selects, the innermost first. An `if` that nothing depends on goes the same way. */
#include "ir/structure.h"
#include "opt/passes.h"

/* A longer arm is worth a jump over it. */
enum { MOST_SPECULATED = 5 };

typedef struct Flattener {
  Function *fn;
  Function old;
  uint32_t *moved_to; /* For each old block. */
  uint32_t *ends_as;  /* For each new block: the last old one in it. */
} Flattener;

static bool is_cheap(const Function *fn, const Inst *inst) {
  return has_trait(inst->op, CHEAP) ||
         (has_trait(inst->op, CHEAP_IF_NARROW) && bits_of(fn, result_of(inst)) <= 32);
}

static bool is_all_cheap(const Function *fn, const InstList *insts) {
  FOR_EACH_INST (inst, *insts)
    if (!is_cheap(fn, inst))
      return false;
  return true;
}

static uint32_t count_selects(const Function *fn, const Block *join) {
  uint32_t count = 0;
  FOR_EACH_PHI (phi, join)
    if (!is_undefined(use_of(phi, 0)) && !is_undefined(use_of(phi, 1)))
      count += (bits_of(fn, result_of(phi)) + 31) / 32;
  return count;
}

/* Selects may cost what the exec masks would: an instruction for each arm that has code, and one
 * for the join. */
static bool is_worth_flattening(const Flattener *f, uint32_t join) {
  const Function *fn = f->fn;
  uint32_t fork = f->moved_to[fork_of(&f->old, join)];
  if (fork + 3 != fn->blocks.count)
    return false;
  const InstList *a = &block_at(fn, fork + 1)->insts, *b = &block_at(fn, fork + 2)->insts;
  return a->count + b->count <= MOST_SPECULATED && is_all_cheap(fn, a) && is_all_cheap(fn, b) &&
         count_selects(fn, block_at(&f->old, join)) <= 1U + (a->count > 0) + (b->count > 0);
}

static void append_all(Function *fn, uint32_t block, InstList insts, uint32_t first) {
  for (uint32_t i = first; i < insts.count; i++)
    append_inst(fn, block, insts.items[i]);
}

static void flatten(const Flattener *f, const Block *join) {
  Function *fn = f->fn;
  uint32_t fork = fn->blocks.count - 3, num_phis = count_phis(join);
  assert(LIST_LAST(block_at(fn, fork)->insts)->op == OP_BRANCH && "each arm is one block");
  Value condition = condition_of(fn, fork);
  fn->location = LIST_LAST(block_at(fn, fork)->insts)->location;
  block_at(fn, fork)->insts.count--;
  append_all(fn, fork, block_at(fn, fork + 1)->insts, 0);
  append_all(fn, fork, block_at(fn, fork + 2)->insts, 0);
  fn->blocks.count -= 2;
  FOR_EACH_PHI (phi, join) {
    Inst *select = new_inst(fn, OP_SELECT, 1, 3);
    *defs_of(select) = *defs_of(phi);
    uses_of(select)->value = condition;
    memcpy(uses_of(select) + 1, uses_of(phi), 2 * sizeof(Operand));
    append_inst(fn, fork, select);
  }
  fn->location = 0;
  append_all(fn, fork, join->insts, num_phis);
}

static void link_blocks(const Flattener *f) {
  for (uint32_t b = 0; b < f->fn->blocks.count; b++) {
    IndexList *succs = &block_at(f->fn, b)->succs[LANE];
    *succs = block_at(&f->old, f->ends_as[b])->succs[LANE];
    for (uint32_t i = 0; i < succs->count; i++)
      succs->items[i] = f->moved_to[succs->items[i]];
  }
  gt_find_preds(f->fn);
  gt_find_scopes(f->fn);
}

static bool has_any_effect(const Function *fn, const Block *block) {
  FOR_EACH_INST (inst, block->insts)
    if (has_effect(fn, inst))
      return true;
  return false;
}

static bool has_candidate(const Function *fn) {
  for (uint32_t b = 3; b < fn->blocks.count; b++)
    if (is_join(fn, b) && fork_of(fn, b) == b - 3 && !has_any_effect(fn, block_at(fn, b - 2)) &&
        !has_any_effect(fn, block_at(fn, b - 1)))
      return true;
  return false;
}

void gt_flatten(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_STRUCTURED);
  if (!has_candidate(fn))
    return;
  gt_remove_dead_code(fn, scratch);
  Flattener f = {fn, *fn, NEW_UNINITIALIZED(scratch, uint32_t, fn->blocks.count),
                 NEW_UNINITIALIZED(scratch, uint32_t, fn->blocks.count)};
  memset(&fn->blocks, 0, sizeof fn->blocks);
  LIST_RESERVE(&fn->arena, fn->blocks, f.old.blocks.count);
  for (uint32_t b = 0; b < f.old.blocks.count; b++) {
    const Block *block = block_at(&f.old, b);
    if (is_join(&f.old, b) && is_worth_flattening(&f, b)) {
      flatten(&f, block);
    } else {
      uint32_t added = gt_add_block(fn);
      LIST_RESERVE(&fn->arena, block_at(fn, added)->insts, block->insts.count);
      append_all(fn, added, block->insts, 0);
    }
    f.moved_to[b] = fn->blocks.count - 1;
    f.ends_as[fn->blocks.count - 1] = b;
  }
  link_blocks(&f);
}
