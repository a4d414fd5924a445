/* One register file while it is being allocated: who holds what, and how to make room. Registers
 * count from the file's first. */
#ifndef GPUTD_REGALLOC_REGISTER_FILE_H
#define GPUTD_REGALLOC_REGISTER_FILE_H

#include "regalloc/classes.h"

enum { NO_REG = UINT16_MAX, MAX_BANKS = 4 };

typedef struct RegSet {
  uint64_t words[MAX_CLASS_REGS / 64 + 1]; /* The last lets a tuple be tested at any start. */
} RegSet;

/* A tuple may straddle two words. Shifting by 64 - n in two steps is defined for n = 0 too. */
static inline void change_regs(RegSet *set, unsigned first, unsigned count, bool present) {
  uint64_t low = low_mask(count) << first % 64, high = low_mask(count) >> 1 >> (63 - first % 64);
  uint64_t *words = &set->words[first / 64];
  words[0] = present ? words[0] | low : words[0] & ~low;
  words[1] = present ? words[1] | high : words[1] & ~high;
}

static inline bool has_any_reg(const RegSet *set, unsigned first, unsigned count) {
  const uint64_t *words = &set->words[first / 64];
  return (words[0] >> first % 64 | words[1] << 1 << (63 - first % 64)) & low_mask(count);
}

static inline RegSet either(RegSet a, const RegSet *b) {
  for (unsigned i = 0; i < COUNT_OF(a.words); i++)
    a.words[i] |= b->words[i];
  return a;
}

/* A value that leaves its registers just before the current instruction. */
typedef struct Move {
  Value value;
  uint16_t from;
} Move;

typedef struct RegFile {
  const Function *fn;
  Arena *scratch;
  RegClassId rc;
  RegRange range;
  bool keeps_runs; /* Whether short values crowd together, and leave whole runs to long tuples. */
  uint16_t *reg;   /* For each value. All files share it. */
  Value owner[MAX_CLASS_REGS];
  RegSet outside, busy; /* What is outside the range is always busy. */
  RegSet hinted;        /* Kept for values to come, while there is room elsewhere. */
  /* For the current result, if it lives through constraints: the registers that those name. */
  const RegSet *pinned;
  /* For gt_evict and gt_compact: what the current instruction's last uses have released, and what
   * its results hold so far. */
  RegSet dying, results;
  LIST(Move) moves;
  /* For each of the range's banks, which take results round-robin. */
  uint32_t clock, last_turn[MAX_BANKS]; /* When it last took one. */
  uint32_t next_row[MAX_BANKS];         /* Where in it the search for a gap starts. */
  uint32_t planned[MAX_BANKS];          /* The results that webs are yet to put in it. */
} RegFile;

RegSet gt_regs_outside(RegRange range);
void gt_init_file(RegFile *file, const Function *fn, RegClassId rc, RegRange range);
/* A register outside the range is only recorded. */
void gt_occupy(RegFile *file, Value value, unsigned reg);
/* Empties the file, and then gives each of the values its place in `regs`. */
void gt_refill(RegFile *file, const IndexList *values, const uint16_t *regs);
void gt_release(RegFile *file, Value value);

/* 0 for a register that is free, or outside the range. */
static inline Value owner_of(const RegFile *file, unsigned reg) {
  return has_any_reg(&file->busy, reg, 1) && !has_any_reg(&file->outside, reg, 1) ? file->owner[reg]
                                                                                  : 0;
}

/* For a hint, so a pinned register will not do. */
static inline bool can_take(const RegFile *file, unsigned reg, unsigned dwords) {
  return reg < MAX_CLASS_REGS && !(reg & (tuple_alignment(file->fn, file->rc, dwords) - 1)) &&
         !has_any_reg(&file->busy, reg, dwords) &&
         !(file->pinned && has_any_reg(file->pinned, reg, dwords));
}

/* Records that a value leaves its present registers before the current instruction. */
void gt_note_move(RegFile *file, Value value);

/* The lowest aligned register from which `dwords` are not `taken`, or NO_REG. */
unsigned gt_gap_among(const RegFile *file, const RegSet *taken, unsigned dwords);
/* The lowest gap among the busy registers, and with `spare_hinted` the hinted and pinned ones. */
unsigned gt_find_gap(const RegFile *file, unsigned dwords, bool spare_hinted);
/* A gap that no web wants, in the bank that has waited longest; or NO_REG. */
unsigned gt_find_gap_in_turn(const RegFile *file, unsigned dwords);

/* One register for `count` results to come, in the bank that expects the fewest; or NO_REG. */
unsigned gt_plan_in_bank(RegFile *file, uint32_t count);

static inline void note_planned_result(RegFile *file, unsigned reg) {
  if (file->range.banks && file->planned[reg % file->range.banks])
    file->planned[reg % file->range.banks]--;
}

static inline void note_turn(RegFile *file, unsigned reg, unsigned dwords) {
  for (unsigned i = 0; i < MIN(dwords, file->range.banks); i++) {
    file->last_turn[(reg + i) % file->range.banks] = ++file->clock;
    file->next_row[(reg + i) % file->range.banks] = (reg + i) / file->range.banks + 1;
  }
}

/* Frees a place by moving a few values into gaps. NO_REG if they do not fit. */
unsigned gt_evict(RegFile *file, unsigned dwords);
/* Packs the whole file anew, with a place for each of the instruction's operands and results.
 * Always works if the demand is within the range. `inst` is not yet given its registers. */
void gt_compact(RegFile *file, const Inst *inst, const uint16_t *colors);

#endif
