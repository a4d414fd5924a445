/* Generic code has a phi for each dword of a matrix sum. The allocator would place those one by
 * one, and then copy the whole sum into and out of a tuple in every iteration. So where the dwords
 * of one sum reach a block side by side, their phis become one. */
#include "backend/amdgcn/select/select.h"

typedef struct PhiJoiner {
  Function *fn;
  Operand *slices; /* For each old phi that has been joined: what takes its place. */
  Value num_old;
} PhiJoiner;

static Operand resolved(const PhiJoiner *j, Operand use) {
  if (is_variable(use.value) && use.value < j->num_old && j->slices[use.value].value) {
    use.first += j->slices[use.value].first;
    use.value = j->slices[use.value].value;
  }
  return use;
}

static bool is_sum(const PhiJoiner *j, Value value) {
  const Inst *def = is_variable(value) ? info_of(j->fn, value)->def : NULL;
  if (!def || dwords_of(j->fn, value) == 1)
    return false;
  return value >= j->num_old ? def->op == OP_PHI : inst_desc(def) && inst_desc(def)->matrix.side;
}

/* For each dword of `sum`, finds a phi that takes it on this edge. False if one has none. */
static bool find_parts(const PhiJoiner *j, const Block *block, unsigned edge, Value sum,
                       Inst **parts) {
  uint64_t found = 0;
  FOR_EACH_PHI (phi, block) {
    Operand use = resolved(j, uses_of(phi)[edge]);
    if (use.value == sum && use.dwords == 1 && !j->slices[result_of(phi)].value) {
      parts[use.first] = phi;
      found |= UINT64_C(1) << use.first;
    }
  }
  return found == low_mask(dwords_of(j->fn, sum));
}

/* A block that leads to a phi has no branch at its end. */
static Inst *join(const PhiJoiner *j, uint32_t b, Inst *const *parts, unsigned dwords) {
  Function *fn = j->fn;
  Operand whole = new_register(fn, CLASS_VGPR, dwords), uses[MAX_TUPLE_DWORDS];
  Inst *phi = gt_new_phi(fn, b, whole.value, parts[0]->num_uses);
  *defs_of(phi) = whole;
  for (unsigned edge = 0; edge < phi->num_uses; edge++) {
    for (unsigned i = 0; i < dwords; i++)
      uses[i] = uses_of(parts[i])[edge];
    uses_of(phi)[edge] = new_register(fn, CLASS_VGPR, dwords);
    append_op(fn, block_at(fn, b)->preds[LANE].items[edge], OP_COLLECT, uses_of(phi)[edge], uses,
              dwords);
  }
  for (unsigned i = 0; i < dwords; i++)
    j->slices[result_of(parts[i])] = slice_of(whole, i, 1);
  return phi;
}

/* The old phis stay behind, dead. Returns whether it joined any. */
static bool join_in_block(const PhiJoiner *j, uint32_t b, InstList *joined, Arena *scratch) {
  uint32_t before = joined->count;
  FOR_EACH_PHI (phi, block_at(j->fn, b)) {
    for (unsigned edge = 0; edge < phi->num_uses && !j->slices[result_of(phi)].value; edge++) {
      Operand use = resolved(j, uses_of(phi)[edge]);
      Inst *parts[MAX_TUPLE_DWORDS];
      if (!use.first && is_sum(j, use.value) &&
          find_parts(j, block_at(j->fn, b), edge, use.value, parts))
        LIST_PUSH(scratch, *joined, join(j, b, parts, dwords_of(j->fn, use.value)));
    }
  }
  return joined->count != before;
}

/* The tuple that a collect only takes apart and puts together again, or an absent operand. */
static Operand recollected(const PhiJoiner *j, const Inst *collect) {
  Value whole = resolved(j, *uses_of(collect)).value;
  if (!is_sum(j, whole) || dwords_of(j->fn, whole) != defs_of(collect)->dwords)
    return (Operand){0};
  for (unsigned i = 0; i < collect->num_uses; i++) {
    Operand part = resolved(j, uses_of(collect)[i]);
    if (part.value != whole || part.first != i || part.dwords != 1)
      return (Operand){0};
  }
  return whole_value(j->fn, whole);
}

static void rewrite_use(const PhiJoiner *j, Operand *use) {
  *use = resolved(j, *use);
  const Inst *collect = defined_by(j->fn, use->value, OP_COLLECT);
  Operand whole = collect ? recollected(j, collect) : (Operand){0};
  use->value = is_absent(whole) ? use->value : whole.value;
}

static void rewrite_block(const PhiJoiner *j, uint32_t b, const InstList *joined) {
  InstList insts = take_insts(j->fn, b);
  FOR_EACH_INST (phi, *joined)
    append_inst(j->fn, b, phi);
  FOR_EACH_INST (inst, insts)
    append_inst(j->fn, b, inst);
  FOR_EACH_INST (inst, block_at(j->fn, b)->insts)
    FOR_EACH_USE (use, inst)
      rewrite_use(j, use);
}

void gt_join_sum_phis(Function *fn, Arena *scratch) {
  PhiJoiner j = {fn, NEW_ARRAY(scratch, Operand, fn->values.count), fn->values.count};
  InstList *joined = NEW_ARRAY(scratch, InstList, fn->blocks.count);
  /* An outer loop's phis take their sums from later blocks. */
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t b = 0; b < fn->blocks.count; b++)
      changed |= join_in_block(&j, b, &joined[b], scratch);
  }
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    rewrite_block(&j, b, &joined[b]);
}
