/* One walk from the end of the kernel: a value joins the web of the last instruction to want it. */
#include "regalloc/hints.h"

#include "regalloc/liveness.h"
#include "regalloc/register_file.h"

typedef struct WebBuilder {
  const Function *fn;
  Arena *scratch;
  bool prefers_chains;
  RegisterHints hints;
} WebBuilder;

static void attach(WebBuilder *f, const Operand *use, Value result, unsigned offset) {
  const Function *fn = f->fn;
  WebMember *members = f->hints.members;
  if (!is_variable(use->value) || use->dwords != dwords_of(fn, use->value) ||
      class_of(fn, use->value) != class_of(fn, result))
    return;
  if (members[use->value].web) {
    /* The value on a loop's back edge often feeds a phi after the loop too. */
    if (!members[result].web && op_of(fn, result) == OP_PHI) {
      members[result] = members[use->value];
      f->hints.webs.items[members[result].web - 1].unplaced++;
    }
    return;
  }
  if (!members[result].web) {
    LIST_PUSH(f->scratch, f->hints.webs, (Web){1, NO_REG, (uint16_t)dwords_of(fn, result)});
    members[result].web = f->hints.webs.count;
  }
  if (use->value == result)
    return;
  assert(offset + use->dwords <= dwords_of(fn, result) && "the part lies within the result");
  members[use->value] = (WebMember){members[result].web, members[result].offset + offset};
  f->hints.webs.items[members[result].web - 1].unplaced++;
}

static void attach_phi_operands(WebBuilder *f, uint32_t b) {
  for (RegClassId rc = 0; rc < f->fn->num_classes; rc++) {
    const IndexList *succs = &block_at(f->fn, b)->succs[path_of(f->fn, rc)];
    const Block *target = succs->count == 1 ? block_at(f->fn, succs->items[0]) : NULL;
    for (uint32_t i = target ? count_phis(target) : 0; i-- > 0;) {
      const Inst *phi = target->insts.items[i];
      if (class_of(f->fn, result_of(phi)) == rc)
        attach(f, phi_operand(f->fn, phi, b, succs->items[0]), result_of(phi), 0);
    }
  }
}

/* An operand that dies here, so that a chain of arithmetic can stay in a variable's register.
 * Chains that end in a tuple would crowd its few channels. */
static const Operand *chained_use(const WebBuilder *f, const Inst *inst) {
  uint32_t web = inst->num_defs && !inst->space ? f->hints.members[result_of(inst)].web : 0;
  if (!web || f->hints.webs.items[web - 1].dwords != defs_of(inst)->dwords)
    return NULL;
  for (unsigned i = inst->num_uses; i-- > 0;)
    if ((uses_of(inst)[i].flags & OPERAND_LAST) && op_of(f->fn, use_of(inst, i)) != OP_COPY)
      return &uses_of(inst)[i];
  return NULL;
}

/* A tuple whose pieces all go on side by side belongs where they do. */
static void attach_split_tuple(WebBuilder *f, const Inst *split) {
  WebMember *members = f->hints.members, first = members[result_of(split)];
  unsigned offset = first.offset;
  FOR_EACH_DEF (def, split) {
    if (!first.web || members[def->value].web != first.web || members[def->value].offset != offset)
      return;
    offset += def->dwords;
  }
  const Operand *tuple = uses_of(split);
  if ((tuple->flags & OPERAND_LAST) && tuple->dwords == dwords_of(f->fn, tuple->value) &&
      !members[tuple->value].web) {
    members[tuple->value] = first;
    f->hints.webs.items[first.web - 1].unplaced++;
  }
}

static void attach_operands(WebBuilder *f, const Inst *inst) {
  if (inst->op == OP_SPLIT) {
    attach_split_tuple(f, inst);
    return;
  }
  if (inst->op == OP_COLLECT || inst->op == OP_COPY) {
    unsigned offset = 0;
    FOR_EACH_USE (part, inst) {
      if (inst->num_defs == 1 && (part->flags & OPERAND_LAST))
        attach(f, part, result_of(inst), offset);
      offset += part->dwords;
    }
    return;
  }
  for (unsigned i = 0; (inst->flags & HAS_ASSEMBLY) && i < inst->num_defs; i++) {
    const Operand *def = &defs_of(inst)[i];
    if ((def->flags & OPERAND_TIED) && f->hints.members[def->value].web)
      attach(f, tied_use_of(inst, def), def->value, 0);
  }
  const Operand *accumulator = f->prefers_chains && is_target_op(inst->op)
                                   ? chained_use(f, inst)
                                   : in_place_use(f->fn, inst, TIES_LAST_USE | ADDS_IN_PLACE);
  if (accumulator && (accumulator->flags & OPERAND_LAST) && f->hints.members[result_of(inst)].web &&
      accumulator->dwords == defs_of(inst)->dwords)
    attach(f, accumulator, result_of(inst), 0);
}

RegisterHints gt_find_hints(const Function *fn, Arena *scratch) {
  WebBuilder f = {fn,
                  scratch,
                  registers_of_target(fn)->prefers_chains,
                  {.members = NEW_ARRAY(scratch, WebMember, fn->values.count)}};
  for (uint32_t b = fn->blocks.count; b-- > 0;) {
    attach_phi_operands(&f, b);
    const InstList *insts = &block_at(fn, b)->insts;
    for (uint32_t i = insts->count; i-- > 0;)
      attach_operands(&f, insts->items[i]);
  }
  return f.hints;
}
