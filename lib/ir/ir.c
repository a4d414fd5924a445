#include "ir/ir.h"

#include <stdio.h>

void gt_fail_in(const Function *fn, gputd_status status, const char *format, ...) {
  char cause[sizeof(gputd_diagnostic)];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  const char *kind = fn->is_kernel ? "kernel" : "function";
  const Sources *sources = &fn->module->sources;
  Location at = source_location(sources, fn->location);
  if (!at.line)
    gt_fail(&fn->module->trap, status, "in %s '%.200s': %s", kind, fn->code.info.name, cause);
  gt_fail(&fn->module->trap, status, "in %s '%.200s', at %.100s:%u:%u: %s", kind,
          fn->code.info.name, file_name(sources, at.file), at.line, at.column, cause);
}

const char *gt_op_name(const Module *module, unsigned op) {
  return is_target_op(op) ? module->target->ops->name(module, op) : gt_op_infos[op].name;
}

unsigned gt_find_traits(const Function *fn, unsigned op) {
  unsigned traits =
      is_target_op(op) ? fn->module->target->ops->traits(fn, op) : gt_op_infos[op].traits;
  return fn->op_traits[op] = (uint16_t)((traits & TARGET_TRAITS) | IS_CACHED);
}

Value gt_pooled_constant(Function *fn, unsigned bits, uint64_t value) {
  uint32_t hash = hash_of_bits(value);
  HashSlot *slot = hash_first(&fn->constant_table, &fn->arena, hash);
  while (slot->item && fn->constants.items[slot->item - 1] != value)
    slot = hash_next(&fn->constant_table, slot);
  if (!slot->item) {
    if (fn->constants.count == low_mask(CONSTANT_PAYLOAD_BITS))
      gt_fail_in(fn, GPUTD_ERROR_LIMIT, "too many different constants");
    LIST_PUSH(&fn->arena, fn->constants, value);
    hash_store(&fn->constant_table, slot, hash, fn->constants.count);
  }
  return make_constant(bits, CONSTANT_POOLED, slot->item - 1);
}

Inst *gt_new_inst_like(Function *fn, const Inst *model, unsigned num_defs, unsigned num_uses) {
  Inst *inst = new_inst(fn, model->op, num_defs, num_uses);
  *inst = *model;
  inst->num_defs = (uint16_t)num_defs;
  inst->num_uses = (uint16_t)num_uses;
  return inst;
}

Inst *gt_new_phi(Function *fn, uint32_t block, Value result, unsigned num_uses) {
  Inst *phi = new_inst(fn, OP_PHI, 1, num_uses);
  defs_of(phi)->value = result;
  info_of(fn, result)->def = phi;
  info_of(fn, result)->block = block;
  return phi;
}

bool gt_has_constraints(const Inst *inst) {
  FOR_EACH_OPERAND (operand, inst)
    if ((operand->flags & OPERAND_FIXED) || (operand < uses_of(inst) && !operand->value))
      return true;
  return false;
}

void gt_replace_uses(Function *fn, const Value *replacements) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      FOR_EACH_USE (use, inst)
        if (is_variable(use->value) && replacements[use->value])
          use->value = replacements[use->value];
}

void gt_forget_uniformity(Function *fn) {
  for (Value value = 1; value < fn->values.count; value++)
    info_of(fn, value)->uniformity = UNCLASSIFIED;
}

uint8_t *gt_count_uses(const Function *fn, Arena *scratch) {
  uint8_t *counts = NEW_ARRAY(scratch, uint8_t, fn->values.count);
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      FOR_EACH_USE (use, inst)
        if (is_variable(use->value) && counts[use->value] < UINT8_MAX)
          counts[use->value]++;
  return counts;
}

uint32_t gt_add_block(Function *fn) {
  enum { USUAL_EDGES = 2 };
  uint32_t index = fn->blocks.count;
  uint32_t (*edges)[2][USUAL_EDGES] = arena_alloc(&fn->arena, NUM_PATHS, sizeof *edges);
  LIST_RESERVE(&fn->arena, fn->blocks, (size_t)index + 1);
  Block *block = &fn->blocks.items[fn->blocks.count++];
  block->insts = (InstList){0};
  for (unsigned path = 0; path < NUM_PATHS; path++) {
    block->preds[path] = (IndexList){edges[path][0], 0, USUAL_EDGES};
    block->succs[path] = (IndexList){edges[path][1], 0, USUAL_EDGES};
  }
  block->scope_end = index ? index + 1 : UINT32_MAX;
  block->closed = false;
  return index;
}

void gt_append_branch(Function *fn, uint32_t block, Value condition) {
  assert(bits_of(fn, condition) == 1);
  Inst *branch = new_inst(fn, OP_BRANCH, 0, 1);
  uses_of(branch)->value = condition;
  /* A branch that a pass makes belongs where its condition does. */
  if (!branch->location && is_variable(condition) && info_of(fn, condition)->def)
    branch->location = info_of(fn, condition)->def->location;
  append_inst(fn, block, branch);
}

void gt_add_successor(Function *fn, unsigned path, uint32_t from, uint32_t to) {
  assert(to < fn->blocks.count);
  LIST_PUSH(&fn->arena, block_at(fn, from)->succs[path], to);
}

void gt_add_edge(Function *fn, unsigned path, uint32_t from, uint32_t to) {
  IndexList *preds = &block_at(fn, to)->preds[path];
  assert(!preds->count || LIST_LAST(*preds) < from);
  LIST_PUSH(&fn->arena, *preds, from);
  gt_add_successor(fn, path, from, to);
}

static void find_preds_on(Function *fn, unsigned path) {
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    block_at(fn, b)->preds[path].count = 0;
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    const IndexList *succs = &block_at(fn, b)->succs[path];
    for (uint32_t i = 0; i < succs->count; i++) {
      IndexList *preds = &block_at(fn, succs->items[i])->preds[path];
      if (!preds->count || LIST_LAST(*preds) != b)
        LIST_PUSH(&fn->arena, *preds, b);
    }
  }
}

void gt_find_preds(Function *fn) {
  find_preds_on(fn, WAVE);
  find_preds_on(fn, LANE);
}

uint32_t gt_pred_index(const Block *block, unsigned path, uint32_t pred) {
  const IndexList *preds = &block->preds[path];
  uint32_t low = 0, high = preds->count;
  if (high && preds->items[0] == pred)
    return 0;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (preds->items[middle] < pred)
      low = middle + 1;
    else
      high = middle;
  }
  return low < preds->count && preds->items[low] == pred ? low : preds->count;
}
