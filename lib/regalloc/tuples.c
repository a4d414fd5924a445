/* A tuple holds all its registers for as long as any part is needed, so this makes tuples no larger
 * than their uses ask. A `collect` that nothing uses across its parts goes away, and any other
 * tuple is split, right after its definition, wherever no use spans. Afterwards a phi's operands
 * are whole values. */
#include "regalloc/classes.h"
#include "regalloc/passes.h"

typedef struct Tuple {
  uint32_t spanned;  /* Bit i: some use covers both dword i - 1 and dword i. */
  Value first_piece; /* The pieces are consecutive values. */
} Tuple;

typedef struct Splitter {
  Function *fn;
  Tuple *tuples;
  Value old_count;
  bool *changes; /* For each block: it loses a collect, or gains a split. */
} Splitter;

/* The bits of Tuple.spanned for one use. */
static uint32_t inner_bounds(unsigned first, unsigned dwords) {
  return (uint32_t)(low_mask(dwords - 1) << (first + 1));
}

static void find_spans(const Splitter *s) {
  FOR_EACH_BLOCK (block, s->fn)
    FOR_EACH_INST (inst, block->insts)
      FOR_EACH_USE (use, inst)
        if (use->dwords > 1 && is_variable(use->value))
          s->tuples[use->value].spanned |= inner_bounds(use->first, use->dwords);
}

/* The dwords at which a piece starts. */
static uint32_t piece_starts(const Splitter *s, Value value) {
  return ~s->tuples[value].spanned & (uint32_t)low_mask(dwords_of(s->fn, value));
}

static inline bool is_dispensable_collect(const Splitter *s, const Inst *inst) {
  if (inst->op != OP_COLLECT || (inst->flags & IS_CONSTRAINED))
    return false;
  unsigned offset = 0;
  FOR_EACH_USE (part, inst) {
    if (!is_variable(part->value) ||
        class_of(s->fn, part->value) != class_of(s->fn, result_of(inst)) ||
        (s->tuples[result_of(inst)].spanned >> offset & 1))
      return false;
    offset += part->dwords;
  }
  return true;
}

static void look_through_collects(const Splitter *s, Operand *use) {
  while (is_dispensable_collect(s, info_of(s->fn, use->value)->def)) {
    const Operand *part = uses_of(info_of(s->fn, use->value)->def);
    for (; use->first >= part->dwords; part++)
      use->first -= part->dwords;
    use->value = part->value;
    use->first += part->first;
  }
}

static void create_pieces(const Splitter *s, Value value) {
  uint32_t starts = piece_starts(s, value);
  unsigned dwords = dwords_of(s->fn, value);
  s->tuples[value].first_piece = s->fn->values.count;
  s->changes[info_of(s->fn, value)->block] = true;
  for (unsigned start = 0, end; start < dwords; start = end) {
    starts &= starts - 1;
    end = starts ? count_trailing_zeros(starts) : dwords;
    new_register(s->fn, class_of(s->fn, value), end - start);
  }
}

static bool is_split(const Splitter *s, Value value) {
  return is_variable(value) && value < s->old_count && piece_starts(s, value) > 1;
}

static void redirect(const Splitter *s, Operand *use) {
  look_through_collects(s, use);
  if (!is_split(s, use->value))
    return;
  if (!s->tuples[use->value].first_piece)
    create_pieces(s, use->value);
  uint32_t starts = piece_starts(s, use->value) & (uint32_t)low_mask(use->first + 1U);
  use->value = s->tuples[use->value].first_piece + count_ones(starts) - 1;
  use->first -= bit_length(starts) - 1;
}

static void redirect_block(const Splitter *s, uint32_t b) {
  FOR_EACH_INST (inst, block_at(s->fn, b)->insts) {
    if (is_dispensable_collect(s, inst)) {
      s->changes[b] = true;
      continue;
    }
    FOR_EACH_USE (use, inst)
      if (is_variable(use->value) && dwords_of(s->fn, use->value) > 1)
        redirect(s, use);
  }
}

static void add_splits(const Splitter *s, uint32_t b, const Inst *inst) {
  FOR_EACH_DEF (def, inst) {
    if (def->dwords == 1 || !is_split(s, def->value) || !s->tuples[def->value].first_piece)
      continue;
    Inst *split = new_inst(s->fn, OP_SPLIT, count_ones(piece_starts(s, def->value)), 1);
    *uses_of(split) = whole_value(s->fn, def->value);
    for (unsigned i = 0; i < split->num_defs; i++)
      defs_of(split)[i] = whole_value(s->fn, s->tuples[def->value].first_piece + i);
    append_inst(s->fn, b, split);
  }
}

static void rebuild_block(const Splitter *s, uint32_t b) {
  InstList insts = take_insts(s->fn, b);
  uint32_t head = 0;
  for (; head < insts.count && is_at_head(s->fn, insts.items[head]); head++)
    LIST_PUSH(&s->fn->arena, block_at(s->fn, b)->insts, insts.items[head]);
  for (uint32_t i = 0; i < insts.count; i++) {
    if (i >= head && !is_dispensable_collect(s, insts.items[i]))
      LIST_PUSH(&s->fn->arena, block_at(s->fn, b)->insts, insts.items[i]);
    add_splits(s, b, insts.items[i]);
  }
}

static void make_phi_operands_whole(Function *fn, const Block *block, Inst *phi) {
  for (unsigned i = 0; i < phi->num_uses; i++) {
    Operand *use = &uses_of(phi)[i];
    bool is_whole = is_variable(use->value) && use->dwords == dwords_of(fn, use->value);
    if (is_whole || is_constant(use->value))
      continue;
    Operand copy = new_register(fn, class_of(fn, result_of(phi)), use->dwords);
    append_op(fn, block->preds[phi_path(fn, phi)].items[i], OP_COPY, copy, use, 1);
    *use = copy;
  }
}

void gt_split_tuples(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_MACHINE && !fn->liveness);
  Splitter s = {fn, NEW_ARRAY(scratch, Tuple, fn->values.count), fn->values.count,
                NEW_ARRAY(scratch, bool, fn->blocks.count)};
  find_spans(&s);
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    redirect_block(&s, b);
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    if (s.changes[b])
      rebuild_block(&s, b);
  FOR_EACH_BLOCK (block, fn)
    for (uint32_t i = count_phis(block); i-- > 0;)
      make_phi_operands_whole(fn, block, block->insts.items[i]);
}
