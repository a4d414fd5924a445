#include "ir/subdivide.h"

#include "ir/emit.h"

Subdivision gt_start_subdividing(Function *fn, Arena *scratch) {
  uint32_t count = fn->blocks.count;
  Subdivision s = {fn, scratch, NEW_UNINITIALIZED(scratch, Block, count), count, {0}};
  for (uint32_t b = 0; b < count; b++) {
    s.old[b] = *block_at(fn, b);
    block_at(fn, b)->preds[LANE] = (IndexList){0};
    LIST_PUSH(scratch, s.origin, b);
  }
  return s;
}

uint32_t gt_add_part(Subdivision *s, uint32_t sibling) {
  assert(s->origin.count == s->fn->blocks.count && "every new block is a part");
  uint32_t origin = s->origin.items[sibling];
  LIST_PUSH(s->scratch, s->origin, origin);
  return gt_add_block(s->fn);
}

uint32_t gt_split_after(Subdivision *s, uint32_t block) {
  uint32_t after = gt_add_part(s, block);
  block_at(s->fn, after)->succs[LANE] = block_at(s->fn, block)->succs[LANE];
  block_at(s->fn, block)->succs[LANE] = (IndexList){0};
  return after;
}

void gt_branch_to(Function *fn, uint32_t from, Value condition, uint32_t taken, uint32_t other) {
  gt_append_branch(fn, from, condition);
  gt_add_successor(fn, LANE, from, taken);
  gt_add_successor(fn, LANE, from, other);
}

static void follow_new_edges(const Subdivision *s, uint32_t b) {
  Function *fn = s->fn;
  const Block *block = block_at(fn, b);
  const IndexList *preds = &block->preds[LANE];
  uint32_t num_phis = count_phis(block);
  uint32_t *old_edge = NEW_UNINITIALIZED(s->scratch, uint32_t, preds->count);
  for (uint32_t p = 0; num_phis && p < preds->count; p++)
    old_edge[p] = gt_pred_index(&s->old[b], LANE, s->origin.items[preds->items[p]]);
  for (uint32_t i = 0; i < num_phis; i++) {
    const Inst *model = block->insts.items[i];
    Inst *phi = block->insts.items[i] = gt_new_phi(fn, b, result_of(model), preds->count);
    for (uint32_t p = 0; p < preds->count; p++) {
      assert(old_edge[p] < model->num_uses && "a part leads only where its block did");
      uses_of(phi)[p] = uses_of(model)[old_edge[p]];
    }
  }
}

void gt_finish_subdividing(const Subdivision *s) {
  gt_find_preds(s->fn);
  for (uint32_t b = 0; b < s->num_old; b++)
    follow_new_edges(s, b);
}

static void expand_block(Subdivision *parts, Emitter *e, uint32_t b, Expansion expansion) {
  Function *fn = e->fn;
  InstList insts = take_insts(fn, b);
  block_at(fn, b)->succs[LANE] = (IndexList){0};
  e->block = b;
  FOR_EACH_INST (inst, insts) {
    if (expansion.applies(fn, inst)) {
      fn->location = inst->location;
      expansion.expand(parts, e, inst);
    } else {
      append_inst(fn, e->block, inst);
    }
  }
  block_at(fn, e->block)->succs[LANE] = parts->old[b].succs[LANE];
}

void gt_expand_into_blocks(Function *fn, Arena *scratch, uint32_t first, Expansion expansion) {
  fn->form = FORM_GENERIC;
  Subdivision parts = gt_start_subdividing(fn, scratch);
  Emitter e = {.fn = fn, .scratch = scratch, .pass = expansion.pass};
  for (uint32_t b = first; b < parts.num_old; b++)
    expand_block(&parts, &e, b, expansion);
  gt_finish_subdividing(&parts);
  gt_forget_uniformity(fn);
}
