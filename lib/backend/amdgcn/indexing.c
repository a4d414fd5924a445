/* A wave has one index for its vector registers. So an OP_EXTRACT or an OP_INSERT stays only if its
 * index is uniform and its elements are not. The others become selects. */
#include "ir/indexing.h"

#include "backend/amdgcn/passes.h"
#include "opt/passes.h"

static bool has_indexing(const Function *fn) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      if (is_indexing(inst))
        return true;
  return false;
}

static bool suits_registers(const Emitter *e, const Inst *inst) {
  return e->fn->module->optimize && is_variable(rewritten(e, use_of(inst, 0))) &&
         uniformity_of(e->fn, use_of(inst, 0)) != DIVERGENT &&
         uniformity_of(e->fn, result_of(inst)) == DIVERGENT;
}

static void visit(Emitter *e, Inst *inst) {
  if (!is_indexing(inst) || suits_registers(e, inst)) {
    gt_keep(e, inst);
    return;
  }
  Value values[MAX_TUPLE_DWORDS], index = rewritten(e, use_of(inst, 0));
  unsigned count = inst->num_uses - first_element(inst);
  for (unsigned i = 0; i < count; i++)
    values[i] = rewritten(e, use_of(inst, first_element(inst) + i));
  if (inst->op == OP_INSERT)
    gt_insert_by_selects(e, values, count, index, rewritten(e, use_of(inst, 1)));
  else
    values[0] = gt_extract_by_selects(e, values, count, index);
  for (unsigned i = 0; i < inst->num_defs; i++)
    replace_value(e, defs_of(inst)[i].value, values[i]);
}

void gt_choose_indexing(Function *fn, Arena *scratch) {
  if (!has_indexing(fn))
    return;
  gt_find_uniformity(fn, scratch);
  gt_rewrite(&(Emitter){.fn = fn, .scratch = scratch}, visit);
  gt_forget_uniformity(fn);
}
