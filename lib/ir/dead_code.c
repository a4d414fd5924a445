/* Removes the instructions that no effect depends on, dead cycles of phis included. Works on
 * generic and machine SSA, in linear time. */
#include "ir/passes.h"

typedef struct Marker {
  const Kernel *fn;
  bool *needed; /* For each value. */
  const Inst **work;
  uint32_t num_work;
} Marker;

static void mark_uses(Marker *m, const Inst *inst) {
  FOR_EACH_USE (use, inst) {
    if (is_variable(use->value) && !m->needed[use->value]) {
      m->needed[use->value] = true;
      m->work[m->num_work++] = info_of(m->fn, use->value)->def;
    }
  }
}

static bool is_needed(const Marker *m, const Inst *inst) {
  FOR_EACH_DEF (def, inst)
    if (!is_variable(def->value) || m->needed[def->value])
      return true;
  return gt_has_effect(inst);
}

void gt_remove_dead_code(Kernel *fn, Arena *scratch) {
  Marker m = {fn, NEW_ARRAY(scratch, bool, fn->values.count),
              NEW_UNINITIALIZED(scratch, const Inst *, fn->values.count), 0};
  FOR_EACH_IN (Block, block, fn->blocks.items, fn->blocks.count) {
    for (uint32_t i = 0; i < block->insts.count; i++)
      if (gt_has_effect(block->insts.items[i]))
        mark_uses(&m, block->insts.items[i]);
  }
  while (m.num_work)
    mark_uses(&m, m.work[--m.num_work]);

  FOR_EACH_IN (Block, block, fn->blocks.items, fn->blocks.count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->insts.count; i++)
      if (is_needed(&m, block->insts.items[i]))
        block->insts.items[kept++] = block->insts.items[i];
    block->insts.count = kept;
  }
}
