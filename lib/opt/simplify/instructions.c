/* Copies one instruction after another, unless its result is known. */
#include "ir/indexing.h"
#include "opt/simplify/simplify.h"

Value gt_copy_condition(const Simplifier *s, Value old) {
  enum { MOST_IFS = 8 };
  Value condition = copy_of(s, old);
  for (uint32_t i = s->conditions.count, seen = 0; i-- > 0 && seen < MOST_IFS; seen++)
    if (s->conditions.items[i].condition == condition)
      return boolean(s->conditions.items[i].holds);
  return condition;
}

static void copy_pure(Simplifier *s, const Inst *old) {
  Expr x = {old->op, old->flags, info_of(&s->old, result_of(old))->bits, {0}};
  for (unsigned i = 0; i < old->num_uses; i++)
    x.use[i] = copy_of(s, use_of(old, i));
  if (old->op == OP_SELECT)
    x.use[0] = gt_copy_condition(s, use_of(old, 0));
  s->copies[result_of(old)] = gt_emit_expr(&s->e, &x);
}

static void copy_indexing(Simplifier *s, const Inst *old) {
  Value values[MAX_TUPLE_DWORDS], index = copy_of(s, use_of(old, 0));
  unsigned count = old->num_uses - first_element(old);
  for (unsigned i = 0; i < count; i++)
    values[i] = copy_of(s, use_of(old, first_element(old) + i));
  if (old->op == OP_EXTRACT)
    values[0] = gt_emit_extract(&s->e, values, count, index);
  else
    gt_emit_insert(&s->e, values, count, index, copy_of(s, use_of(old, 1)));
  for (unsigned i = 0; i < old->num_defs; i++)
    s->copies[defs_of(old)[i].value] = values[i];
}

/* Returns whether it is a vote whose outcome is known. */
static bool fold_ballot(const Simplifier *s, const Inst *old, uint32_t old_block) {
  if (old->op != OP_INTRINSIC || old->intrinsic != s->ballot)
    return false;
  Value vote = copy_of(s, use_of(old, 0));
  bool is_none = is_number(s->e.fn, vote, 0);
  if (!is_none && !(is_constant(vote) && s->has_every_lane && s->has_every_lane[old_block]))
    return false;
  FOR_EACH_DEF (def, old)
    s->copies[def->value] = constant(s->e.fn, 32, is_none ? 0 : UINT32_MAX);
  return true;
}

static bool is_known_uniform(const Simplifier *s, Value old) {
  return is_constant(copy_of(s, old)) || uniformity_of(&s->old, old) != DIVERGENT;
}

static void copy_other(Simplifier *s, const Inst *old) {
  Inst *inst = gt_new_inst_like(s->e.fn, old, old->num_defs, old->num_uses);
  for (unsigned i = 0; i < old->num_uses; i++)
    uses_of(inst)[i].value = copy_of(s, use_of(old, i));
  gt_append_unless_known(s, inst, old);
  for (unsigned i = 0; i < old->num_defs; i++)
    s->copies[defs_of(old)[i].value] = defs_of(inst)[i].value;
}

void gt_copy_instructions(Simplifier *s, uint32_t old_block) {
  FOR_EACH_INST (old, block_at(&s->old, old_block)->insts) {
    if (old->op == OP_PHI || old->op == OP_BRANCH || old->op == OP_UNROLL)
      continue;
    s->e.fn->location = old->location;
    if (is_pure(old->op))
      copy_pure(s, old);
    else if (old->op == OP_EXTRACT || old->op == OP_INSERT)
      copy_indexing(s, old);
    else if (old->op == OP_KNOWN_UNIFORM)
      s->copies[result_of(old)] = boolean(is_known_uniform(s, use_of(old, 0)));
    else if (!fold_ballot(s, old, old_block))
      copy_other(s, old);
  }
}
