#include "regalloc/register_file.h"

#include "regalloc/liveness.h"

RegSet gt_regs_outside(RegRange range) {
  assert(range.end <= MAX_CLASS_REGS && range.begin < 64 && range.banks <= MAX_BANKS);
  RegSet outside;
  for (unsigned i = 0; i < COUNT_OF(outside.words); i++) {
    uint64_t below_end = low_mask(range.end - MIN(range.end, 64 * i));
    outside.words[i] = ~below_end | (i ? 0 : low_mask(range.begin));
  }
  change_regs(&outside, range.hole, range.hole_size, true);
  return outside;
}

void gt_init_file(RegFile *file, const Function *fn, RegClassId rc, RegRange range) {
  file->fn = fn;
  file->rc = rc;
  file->range = range;
  file->outside = gt_regs_outside(range);
  file->keeps_runs = rc == lane_class(fn) && fn->liveness->has_long_tuples;
}

static bool is_inside(const RegFile *file, unsigned reg) {
  return reg >= file->range.begin && reg < file->range.end;
}

static inline void occupy(RegFile *file, Value value, unsigned reg) {
  unsigned dwords = dwords_of(file->fn, value);
  file->reg[value] = (uint16_t)reg;
  if (!is_inside(file, reg))
    return;
  assert_from_passes(file->fn, !has_any_reg(&file->busy, reg, dwords) && "values never overlap");
  for (unsigned end = reg + dwords; reg < end; reg++) {
    file->busy.words[reg / 64] |= UINT64_C(1) << reg % 64;
    file->owner[reg] = value;
  }
}

void gt_occupy(RegFile *file, Value value, unsigned reg) {
  occupy(file, value, reg);
}

void gt_refill(RegFile *file, const IndexList *values, const uint16_t *regs) {
  file->busy = file->outside;
  for (uint32_t i = 0, count = values->count; i < count; i++)
    occupy(file, values->items[i], regs[i]);
}

void gt_release(RegFile *file, Value value) {
  if (!is_inside(file, file->reg[value]))
    return;
  assert_from_passes(file->fn, file->owner[file->reg[value]] == value);
  change_regs(&file->busy, file->reg[value], dwords_of(file->fn, value), false);
}

/* As a buddy allocator would: in the smallest aligned run, of up to LONG_TUPLE_DWORDS, that is
 * already broken. */
static unsigned gap_in_runs(const RegFile *file, const RegSet *taken, unsigned dwords) {
  unsigned size = MIN(1U << bit_length(dwords - 1), LONG_TUPLE_DWORDS);
  unsigned best = NO_REG, least_run = NO_REG;
  for (unsigned reg = 0; reg + dwords <= file->range.end && least_run > size; reg += size) {
    if (has_any_reg(taken, reg, dwords))
      continue;
    unsigned run = size;
    while (run < LONG_TUPLE_DWORDS && !has_any_reg(taken, reg & -(2 * run), 2 * run))
      run *= 2;
    if (run < least_run) {
      best = reg;
      least_run = run;
    }
  }
  return best;
}

unsigned gt_gap_among(const RegFile *file, const RegSet *taken, unsigned dwords) {
  unsigned fitting = file->keeps_runs ? gap_in_runs(file, taken, dwords) : NO_REG;
  if (fitting != NO_REG)
    return fitting;
  unsigned mask = tuple_alignment(file->fn, file->rc, dwords) - 1;
  for (unsigned word = 0; 64 * word < file->range.end; word++) {
    for (uint64_t free = ~taken->words[word]; free; free &= free - 1) {
      unsigned reg = 64 * word + count_trailing_zeros(free);
      if (!(reg & mask) && !has_any_reg(taken, reg, dwords))
        return reg;
    }
  }
  return NO_REG;
}

unsigned gt_find_gap(const RegFile *file, unsigned dwords, bool spare_hinted) {
  RegSet taken = spare_hinted ? either(file->busy, &file->hinted) : file->busy;
  if (spare_hinted && file->pinned)
    taken = either(taken, file->pinned);
  return gt_gap_among(file, &taken, dwords);
}

/* Going round a bank leaves a register alone for long, so few writes wait for an earlier read. */
static unsigned next_gap_in_bank(const RegFile *file, const RegSet *taken, unsigned first,
                                 unsigned dwords) {
  assert(first < file->range.banks);
  unsigned banks = file->range.banks, rows = file->range.end / banks;
  for (unsigned i = 0; i < rows; i++) {
    unsigned reg = (file->next_row[first] + i) % rows * banks + first;
    if (!has_any_reg(taken, reg, dwords))
      return reg;
  }
  return NO_REG;
}

unsigned gt_find_gap_in_turn(const RegFile *file, unsigned dwords) {
  RegSet taken = either(file->busy, &file->hinted);
  unsigned banks = file->range.banks, step = tuple_alignment(file->fn, file->rc, dwords);
  unsigned best = NO_REG;
  for (unsigned first = 0; first < banks; first += step) {
    if (best != NO_REG && file->last_turn[first] >= file->last_turn[best % banks])
      continue;
    unsigned reg = next_gap_in_bank(file, &taken, first, dwords);
    best = reg != NO_REG ? reg : best;
  }
  return best;
}

unsigned gt_plan_in_bank(RegFile *file, uint32_t count) {
  RegSet taken = either(file->busy, &file->hinted);
  unsigned banks = file->range.banks, best = NO_REG;
  uint64_t least = UINT64_MAX;
  for (unsigned first = 0; first < banks; first++) {
    /* By the planned results first, and then by the time of the last. */
    uint64_t load = (uint64_t)file->planned[first] << 32 | file->last_turn[first];
    unsigned reg = load < least ? next_gap_in_bank(file, &taken, first, 1) : NO_REG;
    if (reg != NO_REG) {
      best = reg;
      least = load;
    }
  }
  if (best != NO_REG)
    file->planned[best % banks] += count;
  return best;
}

/* The copy is parallel, so a value that moves twice still comes from where it began. */
void gt_note_move(RegFile *file, Value value) {
  for (uint32_t i = 0; i < file->moves.count; i++)
    if (file->moves.items[i].value == value)
      return;
  LIST_PUSH(file->scratch, file->moves, (Move){value, file->reg[value]});
}

/* Finds a gap for each value in a window, and with `commit` moves it there. Returns the number of
 * dwords moved, or NO_REG. */
static unsigned clear_window(RegFile *file, unsigned start, unsigned dwords, bool commit) {
  RegSet taken = either(file->busy, &file->dying);
  change_regs(&taken, start, dwords, true);
  unsigned moved = 0;
  for (unsigned reg = start; reg < start + dwords; reg++) {
    if (!has_any_reg(&file->busy, reg, 1))
      continue;
    Value value = file->owner[reg];
    unsigned size = dwords_of(file->fn, value), gap = gt_gap_among(file, &taken, size);
    if (gap == NO_REG)
      return NO_REG;
    change_regs(&taken, gap, size, true);
    moved += size;
    reg = file->reg[value] + size - 1;
    if (commit) {
      gt_note_move(file, value);
      gt_release(file, value);
      gt_occupy(file, value, gap);
    }
  }
  return moved;
}

unsigned gt_evict(RegFile *file, unsigned dwords) {
  unsigned best = NO_REG, least = NO_REG, step = tuple_alignment(file->fn, file->rc, dwords);
  for (unsigned start = file->range.begin; start + dwords <= file->range.end && least > 1;
       start += step) {
    unsigned moved =
        has_any_reg(&file->results, start, dwords) || has_any_reg(&file->outside, start, dwords)
            ? NO_REG
            : clear_window(file, start, dwords, false);
    if (moved < least) {
      least = moved;
      best = start;
    }
  }
  if (best != NO_REG)
    clear_window(file, best, dwords, true);
  assert_from_passes(file->fn, best == NO_REG || !has_any_reg(&file->busy, best, dwords));
  return best;
}

/* Compaction. Survivors go to the bottom, the most aligned first, which leaves no holes. Operands
 * that die and results then each start from the top, and so may overlap. A target whose range has a
 * hole keeps its limit low enough for what that wastes. */

static bool meets_hole(const RegFile *file, unsigned reg, Value value) {
  return reg < file->range.hole + file->range.hole_size &&
         file->range.hole < reg + (unsigned)footprint(file->fn, value);
}

static unsigned alignment_of(const RegFile *file, Value value) {
  return tuple_alignment(file->fn, file->rc, dwords_of(file->fn, value));
}

/* What it can have without leaving a hole, if the more aligned come first. */
static unsigned best_alignment(const RegFile *file, Value value) {
  unsigned size = (unsigned)footprint(file->fn, value);
  return file->keeps_runs ? MIN(size & -size, LONG_TUPLE_DWORDS) : alignment_of(file, value);
}

static unsigned pack_survivors(RegFile *file) {
  Value survivors[MAX_CLASS_REGS];
  unsigned count = 0, next = file->range.begin;
  for (unsigned reg = file->range.begin; reg < file->range.end; reg++)
    if (owner_of(file, reg) && !has_any_reg(&file->results, reg, 1) &&
        file->reg[file->owner[reg]] == reg)
      survivors[count++] = file->owner[reg];
  file->busy = file->outside;
  for (unsigned alignment = LONG_TUPLE_DWORDS; alignment; alignment /= 2) {
    for (unsigned i = 0; i < count; i++) {
      if (best_alignment(file, survivors[i]) == alignment) {
        if (meets_hole(file, next, survivors[i]))
          next = (unsigned)align_up(file->range.hole + file->range.hole_size, alignment);
        gt_note_move(file, survivors[i]);
        gt_occupy(file, survivors[i], next);
        next += (unsigned)footprint(file->fn, survivors[i]);
      }
    }
  }
  return next;
}

typedef struct TopPacker {
  RegFile *file;
  const uint16_t *colors;
  unsigned floor, top;
} TopPacker;

static void pack_from_top(TopPacker p, const Operand *operands, unsigned count, bool are_results) {
  RegFile *file = p.file;
  for (unsigned alignment = 4; alignment; alignment /= 2) {
    for (const Operand *operand = operands; operand < operands + count; operand++) {
      Value value = operand->value;
      if (!is_variable(value) || class_of(file->fn, value) != file->rc ||
          alignment_of(file, value) != alignment ||
          (!are_results && !(operand->flags & OPERAND_LAST)) || (operand->flags & OPERAND_TIED) ||
          (p.colors[value] &&
           !is_inside(file, p.colors[value] - 1U - first_reg(file->fn, file->rc))))
        continue;
      if (meets_hole(file, p.top - (unsigned)footprint(file->fn, value), value))
        p.top = file->range.hole;
      if (p.top < p.floor + (unsigned)footprint(file->fn, value))
        gt_fail_in(file->fn, GPUTD_ERROR_INTERNAL, "the values do not fit their registers");
      p.top -= (unsigned)footprint(file->fn, value);
      if (are_results) {
        gt_occupy(file, value, p.top);
      } else {
        gt_note_move(file, value);
        file->reg[value] = (uint16_t)p.top;
      }
    }
  }
}

void gt_compact(RegFile *file, const Inst *inst, const uint16_t *colors) {
  unsigned top = file->range.end & ~(tuple_alignment(file->fn, file->rc, 4) - 1);
  TopPacker packer = {file, colors, pack_survivors(file), top};
  if (inst->op != OP_PHI && !inst_has(file->fn, inst, CLOBBERS_EARLY))
    pack_from_top(packer, uses_of(inst), inst->num_uses, false);
  pack_from_top(packer, defs_of(inst), inst->num_defs, true);
}
