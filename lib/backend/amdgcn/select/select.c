/* Turns classified code into machine instructions, from the top down. An instruction that absorbs
 * its operands' producers leaves them behind for the next removal of dead code. */
#include "backend/amdgcn/select/select.h"

/* Phis and branches are left to flow.c. */
static void select_instruction(Selector *s, const Inst *inst) {
  static void (*const selectors[NUM_IR_OPS])(Selector *s, const Inst *inst) = {
      [OP_LOAD] = gt_select_load,         [OP_STORE] = gt_select_store,
      [OP_ATOMIC] = gt_select_atomic,     [OP_FENCE] = gt_select_fence,
      [OP_BARRIER] = gt_select_barrier,   [OP_INTRINSIC] = gt_select_intrinsic,
      [OP_ABI_CALL] = gt_select_call,     [OP_RETURN] = gt_select_return,
      [OP_ASSEMBLY] = gt_select_assembly, [OP_STACK] = gt_select_stack,
      [OP_GROW_STACK] = gt_select_stack,  [OP_EXTRACT] = gt_select_indexing,
      [OP_INSERT] = gt_select_indexing};
  assert(is_pure(inst->op) || selectors[inst->op] || inst->op == OP_PHI || inst->op == OP_BRANCH);
  s->fn->location = inst->location;
  if (selectors[inst->op])
    selectors[inst->op](s, inst);
  else if (is_pure(inst->op) && s->num_uses[result_of(inst)])
    s->located[result_of(inst)] = gt_select_pure(s, inst);
  if (selectors[inst->op] && has_effect(s->in, inst))
    s->first_since_effect = s->fn->values.count;
}

void gt_select(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_CLASSIFIED);
  const Function generic = *fn;
  Selector *s = NEW(scratch, Selector);
  s->fn = fn;
  s->in = &generic;
  s->scratch = scratch;
  gt_plan_stack(s);
  /* The widest load may take half the SGPRs. */
  s->widest_scalar_load = demand_limit(fn).in[CLASS_SGPR] < 2 * 16 ? 4 : 16;
  s->located = NEW_ARRAY(scratch, Operand, generic.values.count);
  s->num_uses = gt_count_uses(fn, scratch);
  s->set_early = NEW_ARRAY(scratch, Operand, generic.values.count);
  s->phis = NEW_ARRAY(scratch, Inst *, generic.values.count);
  if (fn->module->optimize)
    gt_note_loops(s);

  memset(&fn->values, 0, sizeof fn->values);
  memset(&fn->blocks, 0, sizeof fn->blocks);
  LIST_RESERVE(&fn->arena, fn->values, generic.values.count);
  LIST_RESERVE(&fn->arena, fn->blocks, 2 * (size_t)generic.blocks.count);
  new_value(fn, 0, UNCLASSIFIED);
  gt_create_blocks(s);
  gt_select_entry(s);
  for (; s->generic_block < generic.blocks.count; s->generic_block++) {
    const InstList *insts = &block_at(&generic, s->generic_block)->insts;
    gt_start_block(s);
    LIST_RESERVE(&fn->arena, block_at(fn, s->block)->insts, insts->count + insts->count / 2 + 4);
    for (s->position = 0; s->position < insts->count; s->position++)
      select_instruction(s, insts->items[s->position]);
    gt_finish_block(s);
    fn->location = 0;
  }
  if (s->has_slices_in_phis && fn->module->optimize)
    gt_join_tuple_phis(fn, scratch);
}
