/* Moves work into the arm of an `if` that holds all its uses, so that it is skipped with the arm.
 * Nothing moves into a loop, no load past a write, and nothing whose operands would hold more
 * vector registers on the way than its result. One walk from the end. */
#include "ir/buffers.h"
#include "ir/intrinsics.h"
#include "ir/structure.h"
#include "opt/passes.h"

/* Looking no further out than this keeps the time linear in a deep nest. */
enum { MAX_LEVELS = 12 };

typedef struct BlockRange {
  uint32_t first, end;
} BlockRange;

typedef struct Sinker {
  Function *fn;
  Arena *scratch;
  BlockRange *users;      /* For each value. Empty for none. */
  uint8_t *num_uses;      /* For each value. */
  uint32_t *region;       /* For each block: the first of the arm or the loop around it, or 0. */
  InstList *arrivals;     /* For each block: what sinks into it, in reverse order. */
  uint32_t first_written; /* The first block after this point that has an effect. */
} Sinker;

static uint32_t *find_regions(const Function *fn, Arena *scratch) {
  uint32_t *region = NEW_ARRAY(scratch, uint32_t, fn->blocks.count);
  for (uint32_t b = 1; b < fn->blocks.count; b++) {
    if (is_join(fn, b))
      region[b] = region[fork_of(fn, b)];
    else if (is_loop_exit(fn, b))
      region[b] = region[preheader_of_exit(fn, b)];
    else
      region[b] = is_back_block(fn, b) ? region[b - 1] : b;
  }
  return region;
}

static void add_user(BlockRange *range, BlockRange user) {
  *range = (BlockRange){range->end ? MIN(range->first, user.first) : user.first,
                        MAX(range->end, user.end)};
}

/* Whether `*wanted` more operations serve nothing but this value. */
static bool is_costly(const Sinker *s, Value value, unsigned *wanted) {
  const Inst *def = s->num_uses[value] <= 2 ? info_of(s->fn, value)->def : NULL;
  if (!def || !is_pure(def->op))
    return false;
  if (!--*wanted)
    return true;
  FOR_EACH_USE (use, def)
    if (is_variable(use->value) && is_costly(s, use->value, wanted))
      return true;
  return false;
}

/* A phi counts as a user in its own block, so that an empty arm gains code only if that is worth
 * a branch. */
static void note_uses(const Sinker *s, const Inst *inst, uint32_t b) {
  enum { WORTH_A_BRANCH = 10 };
  FOR_EACH_USE (use, inst) {
    if (!is_variable(use->value))
      continue;
    unsigned wanted = WORTH_A_BRANCH;
    bool is_on_edge = inst->op == OP_PHI && is_join(s->fn, b) && s->num_uses[use->value] == 1 &&
                      is_costly(s, use->value, &wanted);
    uint32_t at = is_on_edge ? pred_of(s->fn, b, (uint32_t)(use - uses_of(inst))) : b;
    add_user(&s->users[use->value], (BlockRange){at, at + 1});
  }
}

/* The innermost arm after block `b` that holds all the users and is in no other loop; or 0. */
static uint32_t find_arm(const Sinker *s, BlockRange users, uint32_t b) {
  const Function *fn = s->fn;
  uint32_t best = 0, region = s->region[users.first];
  for (unsigned level = 0; region > b; level++) {
    if (level == MAX_LEVELS)
      return 0;
    uint32_t before = pred_of(fn, region, 0);
    if (is_loop_header(fn, region))
      best = 0;
    else if (!best &&
             users.end <= (region == before + 1 ? succ_of(fn, before, 1) : join_of(fn, before)))
      best = region;
    region = s->region[before];
  }
  return best;
}

/* The arguments are best loaded together. */
static bool is_movable_load(const Function *fn, const Inst *inst) {
  if (inst->op == OP_INTRINSIC)
    return is_image_intrinsic(inst->intrinsic) || is_buffer_access(inst);
  return inst->op == OP_LOAD &&
         (inst->space != GPUTD_SPACE_CONSTANT || op_of(fn, use_of(inst, 0)) != OP_BUILTIN);
}

/* The vector values that would newly have to live until `arm`, if `inst` took along all that only
 * it needs. Looks at no more than `*budget` instructions. */
static unsigned count_stretched(const Sinker *s, const Inst *inst, uint32_t arm, unsigned *budget) {
  unsigned count = 0;
  FOR_EACH_USE (use, inst) {
    if (uniformity_of(s->fn, use->value) == SCALAR || s->users[use->value].end > arm)
      continue;
    const Inst *def = info_of(s->fn, use->value)->def;
    if (*budget && s->num_uses[use->value] == 1 && is_pure(def->op)) {
      --*budget;
      count += count_stretched(s, def, arm, budget);
    } else {
      count++;
    }
  }
  return count;
}

static uint32_t destination_of(const Sinker *s, const Inst *inst, uint32_t b) {
  bool loads = !is_pure(inst->op);
  if (loads && (has_effect(s->fn, inst) || !is_movable_load(s->fn, inst)))
    return 0;
  BlockRange users = {0};
  FOR_EACH_DEF (def, inst)
    if (s->users[def->value].end)
      add_user(&users, s->users[def->value]);
  uint32_t arm = users.first > b ? find_arm(s, users, b) : 0;
  if (!arm || (loads && arm > s->first_written && !(inst->flags & GPUTD_INVARIANT)))
    return 0;
  assert(arm > b && arm <= users.first && !count_phis(block_at(s->fn, arm)));
  unsigned budget = MAX_LEVELS, allowed = loads ? inst->num_defs + 1U : inst->num_defs;
  /* Straight into an arm of this block's own `if`, the operands have little to outlive. */
  if (pred_of(s->fn, arm, 0) == b && arm <= b + 2)
    allowed += 3;
  return count_stretched(s, inst, arm, &budget) <= allowed ? arm : 0;
}

/* A counter's step goes after the test that still reads the old value, so both need one register.
 */
static void delay_steps(const Sinker *s, uint32_t latch) {
  enum { REACH = 16 };
  InstList *insts = &block_at(s->fn, latch)->insts;
  uint32_t end = insts->count - 1;
  for (uint32_t i = end; i-- > 0 && i + REACH > end;) {
    Inst *inst = insts->items[i];
    if (inst->op != OP_IADD || s->num_uses[result_of(inst)] != 1 ||
        (!is_next_value(s->fn, result_of(inst), use_of(inst, 0)) &&
         !is_next_value(s->fn, result_of(inst), use_of(inst, 1))))
      continue;
    memmove((void *)&insts->items[i], (void *)&insts->items[i + 1], (--end - i) * sizeof(Inst *));
    insts->items[end] = inst;
  }
}

static void visit_block(Sinker *s, uint32_t b) {
  InstList *insts = &block_at(s->fn, b)->insts;
  uint32_t kept = insts->count;
  for (uint32_t i = insts->count; i-- > 0;) {
    Inst *inst = insts->items[i];
    uint32_t arm = destination_of(s, inst, b);
    note_uses(s, inst, arm ? arm : b);
    if (arm)
      LIST_PUSH(s->scratch, s->arrivals[arm], inst);
    else
      insts->items[--kept] = inst;
    if (!is_pure(inst->op) && inst->op != OP_BRANCH && has_effect(s->fn, inst))
      s->first_written = b;
  }
  if (kept)
    *insts = (InstList){insts->items + kept, insts->count - kept, insts->capacity - kept};
}

static void note_back_edge(const Sinker *s, uint32_t back) {
  FOR_EACH_PHI (phi, block_at(s->fn, succ_of(s->fn, back, 0)))
    note_uses(s, phi, back);
}

static void admit_arrivals(const Sinker *s, uint32_t b) {
  InstList residents = take_insts(s->fn, b);
  for (uint32_t i = s->arrivals[b].count; i-- > 0;)
    append_inst(s->fn, b, s->arrivals[b].items[i]);
  for (uint32_t i = 0; i < residents.count; i++)
    append_inst(s->fn, b, residents.items[i]);
}

void gt_sink(Function *fn, Arena *scratch) {
  assert(is_structured(fn));
  if (fn->blocks.count == 1)
    return;
  Sinker s = {fn,
              scratch,
              NEW_ARRAY(scratch, BlockRange, fn->values.count),
              gt_count_uses(fn, scratch),
              find_regions(fn, scratch),
              NEW_ARRAY(scratch, InstList, fn->blocks.count),
              UINT32_MAX};
  for (uint32_t b = fn->blocks.count; b-- > 0;) {
    if (is_back_block(fn, b))
      note_back_edge(&s, b);
    if (is_latch(fn, b))
      delay_steps(&s, b);
    visit_block(&s, b);
  }
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    if (s.arrivals[b].count)
      admit_arrivals(&s, b);
}
