/* Checks the graph, and that every value is defined once and before its uses. */
#include "ir/verify/verify.h"

#include "ir/graph.h"
#include "ir/structure.h"

/* The dominator tree in preorder: a block dominates the `size` blocks from its `start` on. Size 0
 * marks an unreachable block. */
typedef struct Dominance {
  uint32_t *start, *size;
} Dominance;

typedef struct Verifier {
  Function *fn;
  Arena *scratch;
  gputd_status status;
  uint32_t block;
  const Inst *inst;
  Dominance dominance[NUM_PATHS];
  uint32_t *home; /* For each value, the block that defines it plus 1. */
  bool *passed;   /* The walk has come by its definition. */
} Verifier;

static void check(const Verifier *v, bool holds, const char *fault) {
  if (holds)
    return;
  const Inst *inst = v->inst;
  Text where = {.arena = v->scratch};
  gt_text_format(&where, "block %u", v->block);
  if (inst && inst->num_defs && is_variable(result_of(inst)))
    gt_text_format(&where, ", %%%u = %s", result_of(inst), gt_op_name(v->fn->module, inst->op));
  else if (inst)
    gt_text_format(&where, ", %s", gt_op_name(v->fn->module, inst->op));
  if (v->fn->last_pass)
    gt_text_format(&where, ", after '%s'", v->fn->last_pass);
  v->fn->location = inst ? inst->location : 0;
  gt_fail_in(v->fn, v->status, "%s: %s", where.data, fault);
}

/* The graph */

static bool has_critical_edge(const Function *fn, const Block *block, unsigned path) {
  const IndexList *succs = &block->succs[path];
  for (uint32_t i = 0; succs->count > 1 && i < succs->count; i++)
    if (block_at(fn, succs->items[i])->preds[path].count > 1)
      return true;
  return false;
}

static void check_machine_edges(const Verifier *v, const Block *block) {
  const IndexList *succs = &block->succs[WAVE];
  for (Path path = 0; path < NUM_PATHS; path++) {
    const IndexList *preds = &block->preds[path];
    check(v, !has_critical_edge(v->fn, block, path), "a critical edge leaves it");
    check(v, preds->count ? preds->items[0] < v->block : !v->block || path != WAVE,
          "no earlier block leads to it");
  }
  check(v, !v->block || block->preds[LANE].count || !block->succs[LANE].count,
        "lanes leave it, but none enter");
  check(v, succs->count < 2 || succs->items[0] == v->block + 1,
        "its first successor is not the next block");
  check(v, (succs->count == 0) == (v->block + 1 == v->fn->blocks.count),
        "only the last block ends the kernel");
}

static void check_edges(const Verifier *v, const Block *block) {
  const Function *fn = v->fn;
  bool is_machine = fn->form >= FORM_MACHINE;
  const Inst *last = block->insts.count ? LIST_LAST(block->insts) : NULL;
  uint32_t num_succs = block->succs[is_machine ? WAVE : LANE].count;
  check(v, is_machine || !block->succs[WAVE].count, "only machine code has edges of the wave");
  if (fn->form >= FORM_LOWERED)
    return;
  check(v, v->block || (!block->preds[WAVE].count && !block->preds[LANE].count),
        "it has a predecessor");
  if (!fn->is_kernel && !is_machine)
    check(v, !num_succs == (last && last->op == OP_RETURN), "it needs a successor or a return");
  if (last && inst_has(fn, last, ENDS_BLOCK))
    check(v, num_succs == (last->op == OP_SWITCH ? last->num_uses : 2),
          "its successors do not match its branch");
  else
    check(v, num_succs < 2, "it has several successors, but no branch");
  if (is_machine)
    check_machine_edges(v, block);
}

static void check_graph(Verifier *v) {
  Function *fn = v->fn;
  for (v->block = 0; v->block < fn->blocks.count; v->block++)
    check_edges(v, block_at(fn, v->block));
  if (is_structured(fn)) {
    v->block = gt_find_unstructured_block(fn, v->scratch);
    check(v, v->block == fn->blocks.count, "it is not part of a nest of ifs and loops");
    gt_find_scopes(fn);
  }
}

static Dominance find_dominance(const Function *fn, unsigned path, Arena *scratch) {
  DfsTree search = gt_depth_first_search(fn, path, scratch);
  const uint32_t *parent = gt_find_dominators(fn, path, &search, scratch);
  Dominance d = {NEW_ARRAY(scratch, uint32_t, fn->blocks.count),
                 NEW_ARRAY(scratch, uint32_t, fn->blocks.count)};
  uint32_t *taken = NEW_ARRAY(scratch, uint32_t, fn->blocks.count);
  d.size[0] = 1;
  for (uint32_t i = 0; i + 1 < search.count; i++) {
    uint32_t b = search.postorder[i];
    d.size[b]++;
    d.size[parent[b]] += d.size[b];
  }
  assert(d.size[0] == search.count && "the entry dominates every reachable block");
  for (uint32_t i = search.count - 1; i-- > 0;) {
    uint32_t b = search.postorder[i];
    d.start[b] = d.start[parent[b]] + 1 + taken[parent[b]];
    taken[parent[b]] += d.size[b];
  }
  return d;
}

/* Instructions */

static bool moves_scalar(const Function *fn, const Inst *inst) {
  return (inst->op == OP_RELOAD || inst->op == OP_COPY) && !gt_is_per_lane(fn, defs_of(inst));
}

static void check_position(const Verifier *v, const Block *block, uint32_t index) {
  const Inst *inst = v->inst;
  /* Until the lanes are restored only scalars may move, to bring back the mask itself. */
  if (is_target_op(inst->op) && inst_has(v->fn, inst, STARTS_BLOCK))
    for (uint32_t i = count_phis(block); i < index; i++)
      check(v, moves_scalar(v->fn, block->insts.items[i]), "work comes before it");
  else if (is_at_head(v->fn, inst))
    check(v, !index || block->insts.items[index - 1]->op == OP_PHI, "only phis may come before it");
  if (inst_has(v->fn, inst, ENDS_BLOCK) || inst->op == OP_RETURN)
    check(v, index + 1 == block->insts.count, "it must end its block");
  if (inst->flags & ISSUES_WITH_NEXT)
    check(v, v->fn->form >= FORM_LOWERED && index + 1 < block->insts.count,
          "it has no second half");
  if (inst->op == OP_ENTRY)
    check(v, !v->block, "it belongs in block 0");
  if (inst->op == OP_PHI) {
    uint32_t num_preds = block->preds[phi_path(v->fn, inst)].count;
    check(v, inst->num_uses == num_preds && num_preds >= (v->fn->form < FORM_MACHINE ? 1 : 2),
          "it needs one operand for each predecessor");
  }
  if (inst->op == OP_PHI && is_structured(v->fn))
    check(v, inst->num_uses == 2 || is_loop_exit(v->fn, v->block), "its block joins nothing");
}

static void check_instruction(Verifier *v, const Block *block, uint32_t index) {
  const Function *fn = v->fn;
  const char *fault =
      fn->form < FORM_MACHINE ? gt_generic_fault(fn, v->inst) : gt_machine_fault(fn, v->inst);
  check(v, !fault, fault);
  check_position(v, block, index);
  FOR_EACH_DEF (def, v->inst) {
    if (!def->value || fn->form >= FORM_ALLOCATED)
      continue;
    const ValueInfo *info = info_of(fn, def->value);
    check(v, !v->home[def->value] && info->def == v->inst && info->block == v->block,
          "its result is also defined elsewhere");
    v->home[def->value] = v->block + 1;
  }
}

static void check_use(const Verifier *v, Value value, uint32_t block) {
  const Function *fn = v->fn;
  const Dominance *d =
      &v->dominance[fn->form < FORM_MACHINE ? LANE : path_of(fn, class_of(fn, value))];
  if (fn->form == FORM_GENERIC && !d->size[block])
    return;
  check(v, v->home[value], "an operand has no definition");
  uint32_t home = v->home[value] - 1;
  bool dominates = d->size[block] && d->start[block] - d->start[home] < d->size[home];
  check(v, dominates && (home != block || v->passed[value] || v->inst->op == OP_PHI),
        "an operand is not defined on every path to it");
  if (is_structured(fn))
    check(v, block < block_at(fn, home)->scope_end, "an operand leaves its loop without a phi");
}

static void check_uses(Verifier *v, const Block *block, uint32_t index) {
  const Inst *inst = block->insts.items[index];
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (is_variable(use_of(inst, i)))
      check_use(v, use_of(inst, i),
                inst->op == OP_PHI ? block->preds[phi_path(v->fn, inst)].items[i] : v->block);
  FOR_EACH_DEF (def, inst)
    v->passed[def->value] = true;
}

static void walk(Verifier *v, void (*visit)(Verifier *v, const Block *block, uint32_t index)) {
  for (v->block = 0; v->block < v->fn->blocks.count; v->block++) {
    const Block *block = block_at(v->fn, v->block);
    for (uint32_t i = 0; i < block->insts.count; i++) {
      v->inst = block->insts.items[i];
      visit(v, block, i);
    }
  }
}

void gt_verify(Function *fn, Arena *scratch, gputd_status status) {
  Verifier v = {.fn = fn,
                .scratch = scratch,
                .status = status,
                .home = NEW_ARRAY(scratch, uint32_t, fn->values.count),
                .passed = NEW_ARRAY(scratch, bool, fn->values.count)};
  check_graph(&v);
  walk(&v, check_instruction);
  if (fn->form >= FORM_ALLOCATED)
    return;
  for (Path path = 0; path < NUM_PATHS; path++)
    v.dominance[path] = find_dominance(fn, path, scratch);
  walk(&v, check_uses);
}
