/* Removes the instructions that no effect depends on, dead cycles of phis included. In structured
 * code, an `if` that nothing depends on loses its condition. Works on generic and machine SSA, in
 * linear time. It is the mark and sweep of Cytron et al., "Efficiently computing static single
 * assignment form and the control dependence graph" (1991), section 7.1, but keeps every loop. */
#include "ir/structure.h"
#include "opt/passes.h"

typedef struct Marker {
  const Function *fn;
  bool *needed; /* For each value. */
  Value *work;
  uint32_t num_work;
  /* Only for structured code. For each block: the fork around it plus 1, or 0; and for a fork,
   * whether its branch is needed. */
  uint32_t *guard;
  bool *decides;
} Marker;

static inline void mark_uses(Marker *m, const Inst *inst) {
  FOR_EACH_USE (use, inst) {
    if (is_variable(use->value) && !m->needed[use->value]) {
      m->needed[use->value] = true;
      assert(m->num_work < m->fn->values.count && "a value is marked once");
      m->work[m->num_work++] = use->value;
    }
  }
}

static void mark_guards(Marker *m, uint32_t block) {
  for (uint32_t at = m->guard[block]; at && !m->decides[at - 1]; at = m->guard[at - 1]) {
    m->decides[at - 1] = true;
    mark_uses(m, LIST_LAST(block_at(m->fn, at - 1)->insts));
  }
}

/* A join's phi also depends on the branch that chooses its operand. */
static inline void mark(Marker *m, const Inst *inst, uint32_t block) {
  mark_uses(m, inst);
  if (m->guard)
    mark_guards(m, inst->op == OP_PHI ? pred_of(m->fn, block, 0) : block);
}

static void find_guards(Marker *m, Arena *scratch) {
  const Function *fn = m->fn;
  m->guard = NEW_ARRAY(scratch, uint32_t, fn->blocks.count);
  m->decides = NEW_ARRAY(scratch, bool, fn->blocks.count);
  for (uint32_t b = 1; b < fn->blocks.count; b++) {
    uint32_t before = is_join(fn, b) ? fork_of(fn, b) : pred_of(fn, b, 0);
    m->guard[b] = !is_join(fn, b) && is_fork(fn, before) ? before + 1 : m->guard[before];
  }
}

static void mark_effects(Marker *m, uint32_t b) {
  const InstList *insts = &block_at(m->fn, b)->insts;
  /* A fork's branch is needed only if something in its arms is. */
  uint32_t count = m->guard && is_fork(m->fn, b) ? insts->count - 1 : insts->count;
  for (uint32_t i = 0; i < count; i++)
    if (has_effect(m->fn, insts->items[i]))
      mark(m, insts->items[i], b);
}

static bool is_needed(const Marker *m, const Inst *inst) {
  FOR_EACH_DEF (def, inst)
    if (m->needed[def->value])
      return true;
  return has_effect(m->fn, inst);
}

static void sweep(const Marker *m, uint32_t b) {
  InstList *insts = &block_at(m->fn, b)->insts;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < insts->count; i++)
    if (is_needed(m, insts->items[i]))
      insts->items[kept++] = insts->items[i];
  insts->count = kept;
  if (m->guard && is_fork(m->fn, b) && !m->decides[b])
    uses_of(LIST_LAST(*insts))->value = boolean(true);
}

void gt_remove_dead_code(Function *fn, Arena *scratch) {
  Marker m = {.fn = fn,
              .needed = NEW_ARRAY(scratch, bool, fn->values.count),
              .work = NEW_UNINITIALIZED(scratch, Value, fn->values.count)};
  if (fn->form == FORM_STRUCTURED)
    find_guards(&m, scratch);
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    mark_effects(&m, b);
  while (m.num_work) {
    const ValueInfo *info = info_of(fn, m.work[--m.num_work]);
    mark(&m, info->def, info->block);
  }
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    sweep(&m, b);
}
