/* Generic code has a phi for each dword of a matrix sum, a wide load or a pair. The allocator would
 * place those one by one, and then copy them all into and out of a tuple in every iteration. So
 * where the dwords of one tuple reach a block side by side, their phis become one. */
#include "backend/amdgcn/select/select.h"

typedef struct Takers {
  uint32_t stamp, found; /* A bit for each dword. */
  Inst **phis;
} Takers;

typedef struct PhiJoiner {
  Function *fn;
  Operand *slices; /* For each old phi that has been joined: what takes its place. */
  Value num_old;
  Arena *scratch;
  /* For each tuple, the phis that take its dwords on the edge that is being looked at. */
  LIST(Takers) takers;
  uint32_t stamp;
} PhiJoiner;

static Operand resolved(const PhiJoiner *j, Operand use) {
  if (is_variable(use.value) && use.value < j->num_old && j->slices[use.value].value) {
    use.first += j->slices[use.value].first;
    use.value = j->slices[use.value].value;
  }
  return use;
}

/* One that is born whole, and not just collected. */
static bool is_tuple(const PhiJoiner *j, Value value) {
  const Inst *def = is_variable(value) ? info_of(j->fn, value)->def : NULL;
  return def && dwords_of(j->fn, value) > 1 && class_of(j->fn, value) == CLASS_VGPR &&
         (def->op == OP_PHI || def->op == PSEUDO_WRITE_INDEXED || is_machine_op(def->op));
}

/* Returns the phis for all the dwords of the tuple, once this one completes them. */
static Inst **add_taker(PhiJoiner *j, Inst *phi, Operand use) {
  unsigned dwords = dwords_of(j->fn, use.value);
  while (j->takers.count <= use.value)
    LIST_PUSH(j->scratch, j->takers, (Takers){0});
  Takers *takers = &j->takers.items[use.value];
  if (!takers->phis)
    takers->phis = NEW_UNINITIALIZED(j->scratch, Inst *, dwords);
  takers->found = (takers->stamp == j->stamp ? takers->found : 0) | 1U << use.first;
  takers->stamp = takers->found == low_mask(dwords) ? 0 : j->stamp;
  takers->phis[use.first] = phi;
  return takers->stamp ? NULL : takers->phis;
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

/* The old phis stay behind, dead. A loop's go by what comes round. Returns whether it joined any.
 */
static bool join_in_block(PhiJoiner *j, uint32_t b, InstList *joined) {
  const Block *block = block_at(j->fn, b);
  const IndexList *preds = &block->preds[LANE];
  uint32_t before = joined->count;
  for (uint32_t edge = preds->count && LIST_LAST(*preds) > b ? 1 : 0; edge < preds->count; edge++) {
    j->stamp++;
    FOR_EACH_PHI (phi, block) {
      if (class_of(j->fn, result_of(phi)) != CLASS_VGPR || j->slices[result_of(phi)].value)
        continue;
      Operand use = resolved(j, uses_of(phi)[edge]);
      Inst **parts = use.dwords == 1 && is_tuple(j, use.value) ? add_taker(j, phi, use) : NULL;
      if (parts)
        LIST_PUSH(j->scratch, *joined, join(j, b, parts, dwords_of(j->fn, use.value)));
    }
  }
  return joined->count != before;
}

/* The part of a tuple that a collect only takes apart and puts together again, or an absent
 * operand. */
static Operand recollected(const PhiJoiner *j, const Inst *collect) {
  Operand first = resolved(j, *uses_of(collect));
  unsigned dwords = defs_of(collect)->dwords;
  if (!is_tuple(j, first.value) || first.first % tuple_alignment(j->fn, CLASS_VGPR, dwords))
    return (Operand){0};
  for (unsigned i = 0; i < collect->num_uses; i++) {
    Operand part = resolved(j, uses_of(collect)[i]);
    if (part.value != first.value || part.first != first.first + i || part.dwords != 1)
      return (Operand){0};
  }
  return slice_of(first, 0, dwords);
}

static void rewrite_use(const PhiJoiner *j, Operand *use) {
  *use = resolved(j, *use);
  const Inst *collect = defined_by(j->fn, use->value, OP_COLLECT);
  Operand same = collect ? recollected(j, collect) : (Operand){0};
  if (!is_absent(same)) {
    use->value = same.value;
    use->first += same.first;
  }
}

static void rewrite_block(const PhiJoiner *j, uint32_t b, const InstList *joined) {
  if (joined->count) {
    InstList insts = take_insts(j->fn, b);
    FOR_EACH_INST (phi, *joined)
      append_inst(j->fn, b, phi);
    FOR_EACH_INST (inst, insts)
      append_inst(j->fn, b, inst);
  }
  FOR_EACH_INST (inst, block_at(j->fn, b)->insts)
    FOR_EACH_USE (use, inst)
      rewrite_use(j, use);
}

void gt_join_tuple_phis(Function *fn, Arena *scratch) {
  enum { MOST_ROUNDS = 8 };
  PhiJoiner j = {.fn = fn,
                 .slices = NEW_ARRAY(scratch, Operand, fn->values.count),
                 .num_old = fn->values.count,
                 .scratch = scratch};
  InstList *joined = NEW_ARRAY(scratch, InstList, fn->blocks.count);
  /* An outer loop's phis take their tuples from later blocks. */
  for (unsigned round = 0, changed = true; changed && round < MOST_ROUNDS; round++) {
    changed = false;
    for (uint32_t b = 0; b < fn->blocks.count; b++)
      changed |= join_in_block(&j, b, &joined[b]);
  }
  for (uint32_t b = 0; b < fn->blocks.count && fn->values.count > j.num_old; b++)
    rewrite_block(&j, b, &joined[b]);
}
