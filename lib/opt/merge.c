/* Joins accesses to neighbouring elements from one base, within a block: bytes and words before
 * widening, which packs them, and dwords once uniformity is known. Loads move up to the first of
 * them and stores down to the last, never past an access that may overlap. */
#include "ir/aliasing.h"
#include "opt/passes.h"

enum { MAX_GROUPS = 8, MAX_MEMBERS = 32, MAX_VECTOR_DWORDS = 4, MAX_SCALAR_DWORDS = 16 };

/* Accesses that could all be made at one place, by their positions in the block, in the order of
 * their offsets. */
typedef struct AccessGroup {
  uint32_t count, members[MAX_MEMBERS];
} AccessGroup;

typedef struct Merger {
  Function *fn;
  uint32_t block;
  Inst **insts;
  Value *same_as; /* For a result that was loaded twice. */
  bool has_duplicates, is_narrow, has_merged;
  uint32_t num_groups;
  AccessGroup groups[MAX_GROUPS];
} Merger;

static int32_t end_of(const Inst *access) {
  return access->offset + (int32_t)access_bytes(access);
}

static bool is_scalar_load(const Function *fn, const Inst *inst) {
  return inst->op == OP_LOAD && uniformity_of(fn, result_of(inst)) == SCALAR;
}

/* Every dword among the arguments can be read, so one load may cover some that nothing needs. */
static int32_t allowed_gap(const Function *fn, const Inst *inst) {
  return is_scalar_load(fn, inst) && op_of(fn, use_of(inst, 0)) == OP_BUILTIN ? 12 : 0;
}

static void copy_results(Merger *m, Inst *merged, const Inst *load) {
  Operand *slot = defs_of(merged) + (load->offset - merged->offset) / load->bytes;
  assert(slot >= defs_of(merged) && slot + load->num_defs <= uses_of(merged));
  FOR_EACH_DEF (def, load) {
    if (slot->value) {
      m->same_as[def->value] = slot->value;
      m->has_duplicates = true;
    } else {
      *slot = *def;
    }
    slot++;
  }
}

static void adopt_results(const Merger *m, Inst *merged, Uniformity uniformity) {
  FOR_EACH_DEF (def, merged) {
    if (!def->value)
      def->value = new_value(m->fn, 32, uniformity);
    info_of(m->fn, def->value)->def = merged;
    info_of(m->fn, def->value)->block = m->block;
  }
}

static void merge_run(Merger *m, const uint32_t *members, uint32_t count, int32_t end) {
  const Inst *first = m->insts[members[0]];
  unsigned elements = (unsigned)(end - first->offset) / first->bytes;
  bool loads = first->op == OP_LOAD;
  Inst *merged = gt_new_inst_like(m->fn, first, loads ? elements : 0, loads ? 1 : 1 + elements);
  *uses_of(merged) = *uses_of(first);
  uint32_t place = members[0];
  for (uint32_t i = 0; i < count; i++) {
    const Inst *member = m->insts[members[i]];
    if (loads)
      copy_results(m, merged, member);
    else
      memcpy(uses_of(merged) + 1 + (member->offset - first->offset) / first->bytes,
             uses_of(member) + 1, (member->num_uses - 1U) * sizeof(Operand));
    place = loads ? MIN(place, members[i]) : MAX(place, members[i]);
    m->insts[members[i]] = NULL;
  }
  if (loads)
    adopt_results(m, merged, uniformity_of(m->fn, result_of(first)));
  m->insts[place] = merged;
  m->has_merged = true;
}

static void close_group(Merger *m, uint32_t index) {
  assert(index < m->num_groups);
  const AccessGroup *group = &m->groups[index];
  for (uint32_t start = 0, next; start < group->count; start = next) {
    const Inst *first = m->insts[group->members[start]];
    int32_t end = end_of(first), gap = allowed_gap(m->fn, first);
    int32_t most = 4 * (is_scalar_load(m->fn, first) ? MAX_SCALAR_DWORDS : MAX_VECTOR_DWORDS);
    for (next = start + 1; next < group->count; next++) {
      const Inst *member = m->insts[group->members[next]];
      if (member->offset > end + gap || end_of(member) - first->offset > most)
        break;
      end = MAX(end, end_of(member));
    }
    if (next > start + 1)
      merge_run(m, &group->members[start], next - start, end);
  }
  m->num_groups--;
  memmove(&m->groups[index], &m->groups[index + 1], (m->num_groups - index) * sizeof(AccessGroup));
}

static bool is_mergeable(const Merger *m, const Inst *inst) {
  return (inst->op == OP_LOAD || inst->op == OP_STORE) &&
         (m->is_narrow ? inst->bytes < 4 : inst->bytes == 4) && !(inst->flags & GPUTD_VOLATILE);
}

static bool can_join(const Merger *m, const AccessGroup *group, const Inst *inst) {
  const Inst *model = m->insts[group->members[0]];
  if (!is_mergeable(m, inst) || inst->op != model->op || use_of(inst, 0) != use_of(model, 0) ||
      inst->space != model->space || inst->flags != model->flags ||
      inst->alias_class != model->alias_class || inst->bytes != model->bytes ||
      (inst->offset - model->offset) % inst->bytes ||
      is_scalar_load(m->fn, inst) != is_scalar_load(m->fn, model) || group->count == MAX_MEMBERS)
    return false;
  for (uint32_t i = 0; inst->op == OP_STORE && i < group->count; i++) {
    const Inst *member = m->insts[group->members[i]];
    if (inst->offset < end_of(member) && member->offset < end_of(inst))
      return false;
  }
  return true;
}

static void join(Merger *m, AccessGroup *group, uint32_t position) {
  assert(group->count < MAX_MEMBERS);
  uint32_t at = group->count++;
  for (; at && m->insts[group->members[at - 1]]->offset > m->insts[position]->offset; at--)
    group->members[at] = group->members[at - 1];
  group->members[at] = position;
}

static void visit_access(Merger *m, uint32_t position) {
  const Inst *inst = m->insts[position];
  bool joined = false;
  for (uint32_t i = m->num_groups; i-- > 0;) {
    const Inst *model = m->insts[m->groups[i].members[0]];
    if (!joined && can_join(m, &m->groups[i], inst)) {
      join(m, &m->groups[i], position);
      joined = true;
    } else if ((regions_of(m->fn, model) & regions_of(m->fn, inst)) &&
               (model->op == OP_STORE || orders_memory(m->fn, inst))) {
      close_group(m, i);
    }
  }
  if (joined || !is_mergeable(m, inst))
    return;
  if (m->num_groups == MAX_GROUPS)
    close_group(m, 0);
  m->groups[m->num_groups].count = 0;
  join(m, &m->groups[m->num_groups++], position);
}

static void merge_in_block(Merger *m) {
  InstList *insts = &block_at(m->fn, m->block)->insts;
  m->insts = insts->items;
  for (uint32_t i = 0; i < insts->count; i++)
    if (!is_pure(insts->items[i]->op) && insts->items[i]->op != OP_PHI)
      visit_access(m, i);
  while (m->num_groups)
    close_group(m, m->num_groups - 1);
  if (!m->has_merged)
    return;
  m->has_merged = false;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < insts->count; i++)
    if (insts->items[i])
      insts->items[kept++] = insts->items[i];
  insts->count = kept;
}

static void merge_all(Function *fn, Arena *scratch, bool is_narrow) {
  Merger *m = NEW(scratch, Merger);
  m->fn = fn;
  m->is_narrow = is_narrow;
  m->same_as = NEW_ARRAY(scratch, Value, fn->values.count);
  for (; m->block < fn->blocks.count; m->block++)
    merge_in_block(m);
  if (m->has_duplicates)
    gt_replace_uses(fn, m->same_as);
}

void gt_merge_narrow_accesses(Function *fn, Arena *scratch) {
  merge_all(fn, scratch, true);
}

void gt_merge_accesses(Function *fn, Arena *scratch) {
  merge_all(fn, scratch, false);
}
