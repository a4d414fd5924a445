/* Copies ifs and loops. An `if` on a constant is only its arm. A loop is unrolled, or else rotated
 * if it starts with its only test, so that each round has one branch and not two. */
#include "opt/simplify/simplify.h"

static void copy_region(Simplifier *s, uint32_t first);

/* New blocks */

static uint32_t start_block(Simplifier *s, uint32_t from) {
  Function *fn = s->e.fn;
  s->e.block = gt_add_block(fn);
  block_at(fn, s->e.block)->scope_end = UINT32_MAX;
  LIST_PUSH(s->e.scratch, s->in_scope, s->e.block);
  if (s->e.block)
    gt_add_edge(fn, LANE, from, s->e.block);
  return s->e.block;
}

/* Of the blocks from `first` on. */
static void close_scopes(Simplifier *s, uint32_t first) {
  for (; LIST_LAST(s->in_scope) >= first; s->in_scope.count--)
    block_at(s->e.fn, LIST_LAST(s->in_scope))->scope_end = s->e.fn->blocks.count;
}

/* `second` is 0 for the phi of a loop's exit. */
static Value add_phi(Simplifier *s, Value first, Value second) {
  Inst *phi = new_inst(s->e.fn, OP_PHI, 1, second ? 2 : 1);
  defs_of(phi)->value = new_value(s->e.fn, bits_of(s->e.fn, first), UNCLASSIFIED);
  uses_of(phi)[0].value = first;
  if (second)
    uses_of(phi)[1].value = second;
  return gt_keep_phi(&s->e, phi);
}

/* The copies of one operand of each phi of an old block. */
static Value *phi_operands(const Simplifier *s, uint32_t old_block, unsigned index) {
  const Block *block = block_at(&s->old, old_block);
  Value *values = NEW_UNINITIALIZED(s->e.scratch, Value, count_phis(block)), *next = values;
  FOR_EACH_PHI (phi, block)
    *next++ = copy_of(s, use_of(phi, index));
  return values;
}

static Value *phi_results(const Simplifier *s, uint32_t old_block) {
  const Block *block = block_at(&s->old, old_block);
  Value *values = NEW_UNINITIALIZED(s->e.scratch, Value, count_phis(block)), *next = values;
  FOR_EACH_PHI (phi, block)
    *next++ = copy_of(s, result_of(phi));
  return values;
}

static void define_phis(const Simplifier *s, uint32_t old_block, const Value *values) {
  FOR_EACH_PHI (phi, block_at(&s->old, old_block))
    s->copies[result_of(phi)] = *values++;
}

static void follow_edge(const Simplifier *s, uint32_t old_block, unsigned index) {
  define_phis(s, old_block, phi_operands(s, old_block, index));
}

/* Ifs */

typedef struct OpenIf {
  uint32_t fork, then_end;
  const Value *in_then, *in_else; /* For the phis of the join. */
} OpenIf;

static OpenIf open_if(Simplifier *s, Value condition) {
  OpenIf open = {.fork = s->e.block};
  gt_append_branch(s->e.fn, open.fork, condition);
  start_block(s, open.fork);
  LIST_PUSH(s->e.scratch, s->conditions, (KnownCondition){condition, true});
  s->loop.open_ifs++;
  return open;
}

static void open_else(Simplifier *s, OpenIf *open) {
  open->then_end = s->e.block;
  close_scopes(s, open->fork + 1);
  start_block(s, open->fork);
  LIST_LAST(s->conditions).holds = false;
}

/* The join stands for an old block, whose phis it defines. */
static void close_if(Simplifier *s, const OpenIf *open, uint32_t old_block) {
  uint32_t else_end = s->e.block, index = 0;
  Value condition = LIST_LAST(s->conditions).condition;
  close_scopes(s, open->fork + 1);
  gt_add_edge(s->e.fn, LANE, else_end, start_block(s, open->then_end));
  s->conditions.count--;
  s->loop.open_ifs--;
  FOR_EACH_PHI (phi, block_at(&s->old, old_block)) {
    Value a = open->in_then[index], b = open->in_else[index];
    bool repeats_condition = a == boolean(true) && b == boolean(false);
    s->copies[result_of(phi)] = repeats_condition ? condition : add_phi(s, a, b);
    index++;
  }
}

static void copy_if(Simplifier *s, uint32_t fork) {
  const Function *old = &s->old;
  uint32_t join = join_of(old, fork);
  Value condition = gt_copy_condition(s, condition_of(old, fork));
  if (is_constant(condition)) {
    unsigned arm = constant_value(old, condition) ? 0 : 1;
    copy_region(s, succ_of(old, fork, arm));
    follow_edge(s, join, arm);
    return;
  }
  s->e.fn->location = LIST_LAST(block_at(old, fork)->insts)->location;
  OpenIf open = open_if(s, condition);
  copy_region(s, fork + 1);
  open.in_then = phi_operands(s, join, 0);
  open_else(s, &open);
  copy_region(s, succ_of(old, fork, 1));
  open.in_else = phi_operands(s, join, 1);
  close_if(s, &open, join);
}

/* Loops */

/* Whether a loop's phi only ever has its first value. */
static bool is_invariant_phi(const Inst *phi) {
  return use_of(phi, 1) == result_of(phi) || use_of(phi, 1) == use_of(phi, 0);
}

/* `initial` has the first value of each phi of the old header. Returns the loop around this one. */
static OpenLoop open_loop(Simplifier *s, uint32_t old_header, const Value *initial) {
  Function *fn = s->e.fn;
  OpenLoop outer = s->loop;
  s->loop =
      (OpenLoop){.header = start_block(s, s->e.block), .written = s->loops[old_header].written};
  gt_forget_memory(s, s->loop.written);
  FOR_EACH_PHI (old, block_at(&s->old, old_header)) {
    Value value = *initial++;
    if (!is_invariant_phi(old)) {
      Inst *phi = new_inst(fn, OP_PHI, 1, 2);
      uses_of(phi)->value = value;
      value = gt_emit_result(&s->e, phi, bits_of(fn, value));
    }
    s->copies[result_of(old)] = value;
  }
  return outer;
}

static void close_loop(Simplifier *s, uint32_t old_header, const Value *next, Value repeats) {
  Function *fn = s->e.fn;
  uint32_t header = s->loop.header, latch = s->e.block;
  Inst **phi = block_at(fn, header)->insts.items;
  FOR_EACH_PHI (old, block_at(&s->old, old_header)) {
    if (!is_invariant_phi(old))
      uses_of(*phi++)[1].value = *next;
    next++;
  }
  fn->location = LIST_LAST(block_at(&s->old, latch_of(&s->old, old_header))->insts)->location;
  gt_append_branch(fn, latch, repeats);
  gt_add_edge(fn, LANE, start_block(s, latch), header);
  close_scopes(s, header);
  start_block(s, latch);
}

/* Carries the operands of an old exit's phis out of the loop that has just closed. */
static Value *leave_loop(Simplifier *s, uint32_t old_exit) {
  Value *values = phi_operands(s, old_exit, 0);
  for (uint32_t i = 0, count = count_phis(block_at(&s->old, old_exit)); i < count; i++)
    values[i] = add_phi(s, values[i], 0);
  return values;
}

static Value copy_body(Simplifier *s, uint32_t header) {
  copy_region(s, header);
  return gt_copy_condition(s, condition_of(&s->old, latch_of(&s->old, header)));
}

static void keep_loop(Simplifier *s, uint32_t header) {
  uint32_t exit = exit_of_loop(&s->old, header);
  OpenLoop outer = open_loop(s, header, phi_operands(s, header, 0));
  Value repeats = copy_body(s, header);
  close_loop(s, header, phi_operands(s, header, 1), repeats);
  s->loop = outer;
  define_phis(s, exit, leave_loop(s, exit));
}

/* A round that may be the last has the later ones in an `if`. */
static void unroll(Simplifier *s, uint32_t header, uint32_t rounds) {
  uint32_t exit = exit_of_loop(&s->old, header);
  LIST(OpenIf) open = {0};
  follow_edge(s, header, 0);
  for (Value repeats = copy_body(s, header); --rounds; repeats = copy_body(s, header)) {
    if (is_constant(repeats) && !constant_value(&s->old, repeats))
      break;
    if (!is_constant(repeats)) {
      OpenIf rest = open_if(s, repeats);
      rest.in_else = phi_operands(s, exit, 0);
      LIST_PUSH(s->e.scratch, open, rest);
    }
    follow_edge(s, header, 1);
  }
  follow_edge(s, exit, 0);
  for (; open.count; open.count--) {
    LIST_LAST(open).in_then = phi_results(s, exit);
    open_else(s, &LIST_LAST(open));
    close_if(s, &LIST_LAST(open), exit);
  }
}

/* Whether a block is short, and can be done once more than the program says. */
static bool can_repeat(const Function *fn, uint32_t b) {
  enum { LONGEST = 16 };
  const Block *block = block_at(fn, b);
  uint32_t first = count_phis(block), end = block->insts.count - 1;
  for (uint32_t i = first; i < end; i++) {
    const Inst *inst = block->insts.items[i];
    if (!is_pure(inst->op) && !(inst->space && (inst->flags & GPUTD_INVARIANT)))
      return false;
  }
  return end - first <= LONGEST;
}

/* loop { header; if (c) { body }; latch } while (c) */
static bool starts_with_test(const Function *fn, uint32_t header) {
  uint32_t latch = latch_of(fn, header);
  return is_fork(fn, header) && join_of(fn, header) == latch &&
         condition_of(fn, header) == condition_of(fn, latch) &&
         succ_of(fn, header, 1) == latch - 1 && !block_at(fn, latch - 1)->insts.count &&
         can_repeat(fn, header) && can_repeat(fn, latch);
}

/* Gives the condition for a round that starts with these values. The exit's operands are then those
 * for the case that it is false. */
static Value copy_test(Simplifier *s, uint32_t header, const Value *values) {
  uint32_t latch = latch_of(&s->old, header);
  define_phis(s, header, values);
  gt_copy_instructions(s, header);
  follow_edge(s, latch, 1);
  gt_copy_instructions(s, latch);
  return gt_copy_condition(s, condition_of(&s->old, header));
}

/* Returns the operands of the exit's phis. */
static Value *copy_rotated_loop(Simplifier *s, uint32_t header, const Value *initial) {
  uint32_t latch = latch_of(&s->old, header);
  OpenLoop outer = open_loop(s, header, initial);
  gt_copy_instructions(s, header);
  copy_region(s, header + 1);
  follow_edge(s, latch, 0);
  gt_copy_instructions(s, latch);
  const Value *next = phi_operands(s, header, 1);
  close_loop(s, header, next, copy_test(s, header, next));
  s->loop = outer;
  return leave_loop(s, latch + 2);
}

/* if (c) { loop { body } while (c) } */
static void rotate(Simplifier *s, uint32_t header) {
  uint32_t exit = exit_of_loop(&s->old, header);
  const Value *initial = phi_operands(s, header, 0);
  Value enters = copy_test(s, header, initial);
  const Value *skipped = phi_operands(s, exit, 0);
  if (is_constant(enters)) {
    bool runs = constant_value(&s->old, enters);
    define_phis(s, exit, runs ? copy_rotated_loop(s, header, initial) : skipped);
    return;
  }
  OpenIf guard = open_if(s, enters);
  guard.in_then = copy_rotated_loop(s, header, initial);
  guard.in_else = skipped;
  open_else(s, &guard);
  close_if(s, &guard, exit);
}

static void copy_loop(Simplifier *s, uint32_t header) {
  uint32_t rounds = gt_plan_unrolling(s, header);
  if (rounds)
    unroll(s, header, rounds);
  else if (starts_with_test(&s->old, header))
    rotate(s, header);
  else
    keep_loop(s, header);
}

/* An arm, a loop's body or the whole function. */
static void copy_region(Simplifier *s, uint32_t first) {
  const Function *old = &s->old;
  uint32_t b = first;
  do {
    gt_copy_instructions(s, b);
    if (is_latch(old, b))
      return;
    uint32_t next = gt_next_at_depth(old, b);
    if (is_fork(old, b))
      copy_if(s, b);
    else if (next && is_loop_header(old, b + 1))
      copy_loop(s, b + 1);
    b = next;
  } while (b);
}

void gt_copy_function(Simplifier *s) {
  start_block(s, 0);
  copy_region(s, 0);
  assert(!s->conditions.count && !s->loop.header && "every construct has closed");
  gt_find_scopes(s->e.fn);
}
