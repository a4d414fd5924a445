/* Decides which loops to unroll. The rounds are counted by running the loop's counters, on
 * constants, until its condition is sure to be false. */
#include "opt/simplify/simplify.h"

/* Summaries */

static void note_instruction(const Function *fn, LoopSummary *loop, const Inst *inst) {
  if (inst->op == OP_UNROLL) {
    loop->hint = is_number(fn, use_of(inst, 0), 0) ? UNROLL_NEVER : UNROLL_IF_POSSIBLE;
  } else if (is_pure(inst->op)) {
    loop->size++;
  } else if (inst->op != OP_PHI) {
    loop->size++;
    loop->uses_private_memory |= inst->space == GPUTD_SPACE_PRIVATE;
    if (orders_memory(fn, inst))
      loop->written |= inst->space ? regions_of(fn, inst) : ALL_REGIONS;
  }
}

const LoopSummary *gt_summarize_loops(const Function *fn, Arena *scratch) {
  LoopSummary *loops = NEW_ARRAY(scratch, LoopSummary, fn->blocks.count);
  const uint32_t *headers = gt_find_preheaders(fn, scratch);
  for (uint32_t b = 1; b < fn->blocks.count; b++) {
    LoopSummary *loop = &loops[headers[b]];
    if (!headers[b])
      continue;
    FOR_EACH_INST (inst, block_at(fn, b)->insts)
      note_instruction(fn, loop, inst);
    if (is_loop_exit(fn, b)) {
      const LoopSummary *inner = &loops[headers[b - 1]];
      loop->size += inner->size;
      loop->written |= inner->written;
      loop->uses_private_memory |= inner->uses_private_memory;
    }
  }
  return loops;
}

/* Counting rounds */

enum { MOST_COUNTERS = 4, STEPS_PER_VALUE = 48 };

typedef struct Trial {
  const Simplifier *s;
  uint32_t header;
  uint32_t first_unseen; /* The old blocks from here on have no copy yet. */
  uint32_t round, steps_left;
  bool has_compared; /* A comparison has had a known outcome. */
  unsigned num_counters;
  Value counters[MOST_COUNTERS], values[MOST_COUNTERS];
} Trial;

/* These give a constant, or 0 for a value that is not known. */
static Value evaluate(Trial *t, Value value);

static Value evaluate_counter(Trial *t, const Inst *phi) {
  for (unsigned i = 0; i < t->num_counters; i++)
    if (t->counters[i] == result_of(phi))
      return t->values[i];
  Value initial = t->round == 1 ? evaluate(t, use_of(phi, 0)) : 0;
  if (!initial || t->num_counters == MOST_COUNTERS)
    return 0;
  t->counters[t->num_counters] = result_of(phi);
  return t->values[t->num_counters++] = initial;
}

static Value evaluate_choice(Trial *t, Value condition, Value if_true, Value if_false) {
  if (is_undefined(if_true) || is_undefined(if_false))
    return evaluate(t, is_undefined(if_true) ? if_false : if_true);
  Value holds = evaluate(t, condition);
  if (holds)
    return evaluate(t, constant_value(t->s->e.fn, holds) ? if_true : if_false);
  Value first = evaluate(t, if_true);
  return first && first == evaluate(t, if_false) ? first : 0;
}

static Value evaluate_operation(Trial *t, const Inst *inst) {
  Expr x = expr_of(&t->s->old, inst);
  bool is_known = true;
  for (unsigned i = 0; i < inst->num_uses; i++) {
    x.use[i] = evaluate(t, x.use[i]);
    is_known &= x.use[i] != 0;
    if (x.use[i] == boolean(x.op == OP_OR) && (x.op == OP_AND || x.op == OP_OR))
      return x.use[i];
  }
  t->has_compared |= is_known && is_comparison(x.op);
  return is_known ? gt_fold_constants(t->s->e.fn, &x) : 0;
}

static Value evaluate(Trial *t, Value value) {
  const Function *old = &t->s->old;
  if (is_constant(value))
    return value;
  const ValueInfo *info = info_of(old, value);
  if (info->block < t->first_unseen)
    return is_constant(t->s->copies[value]) ? t->s->copies[value] : 0;
  if (!t->steps_left)
    return 0;
  t->steps_left--;
  const Inst *inst = info->def;
  if (inst->op == OP_SELECT)
    return evaluate_choice(t, use_of(inst, 0), use_of(inst, 1), use_of(inst, 2));
  if (inst->op != OP_PHI)
    return is_pure(inst->op) ? evaluate_operation(t, inst) : 0;
  if (is_join(old, info->block))
    return evaluate_choice(t, control_of(old, info->block), use_of(inst, 0), use_of(inst, 1));
  return info->block == t->header ? evaluate_counter(t, inst) : 0;
}

static Value evaluate_afresh(Trial *t, Value value) {
  t->steps_left = STEPS_PER_VALUE;
  return evaluate(t, value);
}

static void step_counters(Trial *t) {
  Value next[MOST_COUNTERS];
  for (unsigned i = 0; i < t->num_counters; i++)
    next[i] = evaluate_afresh(t, use_of(info_of(&t->s->old, t->counters[i])->def, 1));
  memcpy(t->values, next, t->num_counters * sizeof *next);
}

/* The most times that the header runs, or 0 if that may be more than `most`. */
static uint32_t count_rounds(const Simplifier *s, uint32_t header, uint32_t first_unseen,
                             uint32_t most) {
  Value repeats = condition_of(&s->old, latch_of(&s->old, header));
  Trial t = {.s = s, .header = header, .first_unseen = first_unseen};
  for (t.round = 1; t.round <= most; t.round++) {
    t.has_compared = false;
    if (evaluate_afresh(&t, repeats) == boolean(false))
      return t.round;
    if (!t.has_compared || !t.num_counters)
      return 0;
    step_counters(&t);
  }
  return 0;
}

/* Planning */

typedef struct Allowance {
  uint32_t rounds, size;
} Allowance;

/* An array stays in registers only if the loops over it go. */
static Allowance allowance_for(const LoopSummary *loop) {
  if (loop->hint != UNROLL_IF_SHORT)
    return loop->hint == UNROLL_NEVER ? (Allowance){0} : (Allowance){256, 1 << 16};
  return loop->uses_private_memory ? (Allowance){64, 4096} : (Allowance){32, 640};
}

typedef struct Unrolling {
  uint32_t rounds; /* 0 if the loop stays. */
  uint64_t size;   /* Of all that it becomes. */
  bool keeps_loops;
} Unrolling;

static Unrolling plan(const Simplifier *s, uint32_t header, uint32_t first_unseen);

/* One round, with the loops in it unrolled as they would be. */
static Unrolling plan_round(const Simplifier *s, uint32_t header, uint32_t first_unseen) {
  const Function *old = &s->old;
  Unrolling round = {1, s->loops[header].size, false};
  for (uint32_t b = header + 1; b < latch_of(old, header); b++) {
    if (is_loop_header(old, b)) {
      Unrolling inner = plan(s, b, first_unseen);
      round.size += inner.size - s->loops[b].size;
      round.keeps_loops |= inner.keeps_loops;
      b = latch_of(old, b);
    }
  }
  return round;
}

/* Copies of a loop that stays save next to nothing. */
static bool is_worth_copying(const LoopSummary *loop, Unrolling round) {
  return !round.keeps_loops || loop->uses_private_memory || loop->hint == UNROLL_IF_POSSIBLE;
}

/* A loop that starts with its test has a last round in which it does nothing else. */
static Unrolling plan(const Simplifier *s, uint32_t header, uint32_t first_unseen) {
  const LoopSummary *loop = &s->loops[header];
  Allowance allowed = allowance_for(loop);
  uint32_t most = MAX(MIN(allowed.rounds, allowed.size / loop->size), 1) + 1;
  uint32_t rounds = count_rounds(s, header, first_unseen, allowed.rounds ? most : 1);
  if (!rounds && header == first_unseen)
    return (Unrolling){0, loop->size, true};
  Unrolling round = plan_round(s, header, first_unseen);
  uint32_t full_rounds = rounds > 1 && is_fork(&s->old, header) ? rounds - 1 : rounds;
  bool fits = full_rounds * round.size <= MIN(allowed.size, s->spare_size);
  if (!rounds || (full_rounds > 1 && !(fits && is_worth_copying(loop, round))))
    return (Unrolling){0, round.size, true};
  return (Unrolling){rounds, full_rounds * round.size, round.keeps_loops};
}

uint32_t gt_plan_unrolling(Simplifier *s, uint32_t header) {
  uint32_t rounds = plan(s, header, header).rounds;
  uint64_t growth = rounds ? (rounds - 1) * (uint64_t)s->loops[header].size : 0;
  if (growth > s->spare_size)
    return 0;
  s->spare_size -= growth;
  return rounds;
}
