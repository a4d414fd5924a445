/* Rebuilds a reducible graph as nested ifs and loops (structure.h), without copying code.
 *
 * The walk keeps the exits of the code placed so far: for each block that lanes are heading for, a
 * predicate that says which lanes, and their operands for its phis. A block is placed once all its
 * forward edges are among the exits. It goes straight on if it is the only exit, and otherwise into
 * an `if` on its predicate, whose join merges the exits of both arms through phis. A loop's body
 * grows until nothing more can be placed in it; the exit towards its header then is its condition.
 *
 * A structured graph comes out as it went in. The cost is linear, plus the exits carried past each
 * join. */
#include "ir/emit.h"
#include "ir/graph.h"
#include "ir/passes.h"
#include "ir/structure.h"

typedef struct Exit {
  uint32_t target; /* An old block. The entry block stands for the end of the kernel. */
  uint32_t edges;  /* How many old edges it stands for. */
  Value predicate; /* Among the active lanes, exactly one exit's is true. */
  Value *operands; /* One for each phi of the target. */
} Exit;

typedef LIST(Exit) Exits;

/* An open `if` or loop. */
typedef struct Frame {
  enum { IN_THEN, IN_ELSE, IN_LOOP } state;
  uint32_t first;    /* The new fork or header. */
  uint32_t then_end; /* Once in the else arm. */
  uint32_t outer_loop;
  Value condition;
  Exits waiting; /* The exits of the other arm. */
} Frame;

typedef struct Structurizer {
  Kernel *fn;
  Arena *scratch;
  Emitter e; /* Its block is the one being filled. */
  const Block *old;
  Loops loops;
  uint32_t *forward_edges; /* Into each old block. */
  uint32_t *exit_index;    /* Scratch: an old block's place in a list of exits, plus 1. */
  Value *renamed;          /* Each old value's latest name; 0 until it is placed. */
  /* For each new block: the construct around it, by the first block of its arm or body; and for
   * such a first block, the join or exit that closed it. */
  IndexList region, closed_by;
  uint32_t loop; /* The old header of the innermost open loop. */
  Exits exits;
  LIST(Frame) frames;
  LIST(InstList) phis; /* For each new block. They join it at the end. */
} Structurizer;

static const Value ALL_LANES = 0;

static uint32_t start_block(Structurizer *s, uint32_t region) {
  uint32_t block = s->e.block = gt_add_block(s->fn);
  LIST_PUSH(s->scratch, s->region, region);
  LIST_PUSH(s->scratch, s->closed_by, 0);
  LIST_PUSH(s->scratch, s->phis, (InstList){0});
  return block;
}

static uint32_t start_region(Structurizer *s, uint32_t from) {
  uint32_t block = start_block(s, s->fn->blocks.count);
  gt_add_edge(s->fn, LANE, from, block);
  return block;
}

static uint32_t region_of(const Structurizer *s, Value value) {
  return s->region.items[info_of(s->fn, value)->block];
}

static bool is_visible(const Structurizer *s, Value value) {
  return is_constant(value) || !s->closed_by.items[region_of(s, value)];
}

/* `second` is 0 for the phi of a loop exit. */
static Value add_phi(Structurizer *s, uint32_t block, Value first, Value second) {
  Inst *phi = new_inst(s->fn, OP_PHI, 1, second ? 2 : 1);
  Value result = new_value(s->fn, bits_of(s->fn, first), VARIANCE_UNKNOWN);
  defs_of(phi)->value = result;
  uses_of(phi)[0].value = first;
  if (second)
    uses_of(phi)[1].value = second;
  info_of(s->fn, result)->def = phi;
  info_of(s->fn, result)->block = block;
  LIST_PUSH(&s->fn->arena, s->phis.items[block], phi);
  return result;
}

/* Carries a value out of every construct that has closed around it. */
static Value export(Structurizer *s, Value value) {
  while (!is_visible(s, value)) {
    uint32_t region = region_of(s, value), closer = s->closed_by.items[region];
    Value nothing = undefined(bits_of(s->fn, value));
    if (block_at(s->fn, closer)->preds[LANE].count == 1)
      value = add_phi(s, closer, value, 0);
    else if (region <= pred_of(s->fn, closer, 0))
      value = add_phi(s, closer, value, nothing);
    else
      value = add_phi(s, closer, nothing, value);
  }
  return value;
}

static Value lookup(Structurizer *s, Value old) {
  if (is_constant(old))
    return old;
  if (!s->renamed[old])
    gt_kernel_fail(s->fn, GPUTD_ERROR_INVALID, "value %u is used before it is defined", old);
  s->renamed[old] = export(s, s->renamed[old]);
  return s->renamed[old];
}

static Value predicate_of(const Exit *exit) {
  return exit->predicate == ALL_LANES ? boolean(true) : exit->predicate;
}

/* The exits of one block */

static void add_exit(Structurizer *s, uint32_t from, uint32_t target, Value predicate) {
  if (s->exit_index[target]) {
    Exit *twin = &s->exits.items[s->exit_index[target] - 1];
    twin->predicate = op2(&s->e, OP_OR, twin->predicate, predicate);
    return;
  }
  const Block *block = &s->old[target];
  uint32_t num_phis = count_phis(block), edge = gt_pred_index(block, LANE, from);
  Value *operands = NEW_UNINITIALIZED(s->scratch, Value, num_phis);
  for (uint32_t i = 0; i < num_phis; i++)
    operands[i] = lookup(s, use_of(block->insts.items[i], edge));
  LIST_PUSH(s->scratch, s->exits, (Exit){target, 1, predicate, operands});
  s->exit_index[target] = s->exits.count;
}

static void forget_exit_indexes(const Structurizer *s, const Exits *exits) {
  for (uint32_t i = 0; i < exits->count; i++)
    s->exit_index[exits->items[i].target] = 0;
}

static void add_exits(Structurizer *s, uint32_t from) {
  const Block *block = &s->old[from];
  const IndexList *succs = &block->succs[LANE];
  s->exits.count = 0;
  if (succs->count < 2) {
    add_exit(s, from, succs->count ? succs->items[0] : 0, ALL_LANES);
  } else {
    Value condition = lookup(s, use_of(LIST_LAST(block->insts), 0));
    add_exit(s, from, succs->items[0], condition);
    add_exit(s, from, succs->items[1], invert(&s->e, condition));
  }
  forget_exit_indexes(s, &s->exits);
}

static void place_block(Structurizer *s, uint32_t old, const Value *phi_values) {
  const InstList *insts = &s->old[old].insts;
  LIST_RESERVE(&s->fn->arena, block_at(s->fn, s->e.block)->insts, insts->count + 1);
  for (uint32_t i = 0; i < insts->count; i++) {
    Inst *inst = insts->items[i];
    if (inst->op == OP_PHI) {
      s->renamed[result_of(inst)] = phi_values[i];
    } else if (!has_trait(inst->op, ENDS_BLOCK)) {
      FOR_EACH_USE (use, inst)
        use->value = lookup(s, use->value);
      FOR_EACH_DEF (def, inst)
        s->renamed[def->value] = def->value;
      append_inst(s->fn, s->e.block, inst);
    }
  }
  add_exits(s, old);
}

static void add_branch(Structurizer *s, Value condition) {
  Inst *branch = new_inst(s->fn, OP_BRANCH, 0, 1);
  uses_of(branch)->value = condition;
  append_inst(s->fn, s->e.block, branch);
}

static Exit remove_exit(Exits *exits, uint32_t index) {
  Exit exit = exits->items[index];
  exits->count--;
  memmove(&exits->items[index], &exits->items[index + 1], (exits->count - index) * sizeof exit);
  return exit;
}

/* Ifs */

static void open_if(Structurizer *s, uint32_t index) {
  Exit taken = remove_exit(&s->exits, index);
  uint32_t fork = s->e.block;
  add_branch(s, taken.predicate);
  LIST_PUSH(s->scratch, s->frames,
            (Frame){IN_THEN, fork, .condition = taken.predicate, .waiting = s->exits});
  start_region(s, fork);
  s->exits = (Exits){0};
  LIST_PUSH(s->scratch, s->exits, taken);
}

static void open_else(Structurizer *s, Frame *frame) {
  Exits rest = frame->waiting;
  frame->state = IN_ELSE;
  frame->then_end = s->e.block;
  frame->waiting = s->exits;
  s->exits = rest;
  start_region(s, frame->first);
}

static Value join_operands(Structurizer *s, Value in_then, Value in_else) {
  if (is_undefined(in_else) && is_visible(s, in_then))
    return in_then;
  if ((is_undefined(in_then) || in_then == in_else) && is_visible(s, in_else))
    return in_else;
  return add_phi(s, s->e.block, in_then, in_else);
}

static Value join_predicates(Structurizer *s, Value condition, Value in_then, Value in_else) {
  bool both_visible = is_visible(s, in_then) && is_visible(s, in_else);
  if (!both_visible)
    return add_phi(s, s->e.block, in_then, in_else);
  if (in_then == boolean(false) && in_else == boolean(true))
    return invert(&s->e, condition);
  return choose(&s->e, condition, in_then, in_else);
}

/* Either exit may be NULL. */
static Exit join_exits(Structurizer *s, Value condition, const Exit *in_then, const Exit *in_else) {
  Exit joined = in_then ? *in_then : *in_else;
  joined.edges += in_then && in_else ? in_else->edges : 0;
  joined.predicate = join_predicates(s, condition, in_then ? predicate_of(in_then) : boolean(false),
                                     in_else ? predicate_of(in_else) : boolean(false));
  for (uint32_t i = 0, count = count_phis(&s->old[joined.target]); i < count; i++) {
    Value nothing = undefined(bits_of(s->fn, joined.operands[i]));
    joined.operands[i] = join_operands(s, in_then ? in_then->operands[i] : nothing,
                                       in_else ? in_else->operands[i] : nothing);
  }
  return joined;
}

/* `else_is_empty`: the exits of the else arm are still the fork's, and true for no lane of `then`.
 */
static void merge_exits(Structurizer *s, const Frame *frame, bool else_is_empty) {
  const Exits *in_then = &frame->waiting;
  for (uint32_t i = 0; i < in_then->count; i++)
    s->exit_index[in_then->items[i].target] = i + 1;
  for (uint32_t i = 0; i < s->exits.count; i++) {
    Exit *exit = &s->exits.items[i];
    uint32_t twin = s->exit_index[exit->target];
    s->exit_index[exit->target] = 0;
    if (twin || !else_is_empty)
      *exit = join_exits(s, frame->condition, twin ? &in_then->items[twin - 1] : NULL, exit);
  }
  for (uint32_t i = 0; i < in_then->count; i++)
    if (s->exit_index[in_then->items[i].target])
      LIST_PUSH(s->scratch, s->exits, join_exits(s, frame->condition, &in_then->items[i], NULL));
  forget_exit_indexes(s, in_then);
}

static void close_if(Structurizer *s, const Frame *frame, bool else_is_empty) {
  uint32_t else_end = s->e.block, join = start_block(s, s->region.items[frame->first]);
  gt_add_edge(s->fn, LANE, frame->then_end, join);
  gt_add_edge(s->fn, LANE, else_end, join);
  s->closed_by.items[frame->first + 1] = s->closed_by.items[frame->then_end + 1] = join;
  merge_exits(s, frame, else_is_empty);
}

/* Loops */

static void open_loop(Structurizer *s, const Exit *entry) {
  uint32_t header = start_region(s, s->e.block);
  LIST_PUSH(s->scratch, s->frames, (Frame){IN_LOOP, header, .outer_loop = s->loop});
  s->loop = entry->target;
  for (uint32_t i = 0, count = count_phis(&s->old[s->loop]); i < count; i++)
    entry->operands[i] = add_phi(s, header, entry->operands[i], entry->operands[i]);
}

static void close_loop(Structurizer *s, const Frame *frame) {
  uint32_t index = 0, latch = s->e.block, header = frame->first;
  while (s->exits.items[index].target != s->loop)
    index++;
  Exit again = remove_exit(&s->exits, index);
  for (uint32_t i = 0, count = count_phis(&s->old[s->loop]); i < count; i++)
    uses_of(s->phis.items[header].items[i])[1].value = again.operands[i];
  add_branch(s, predicate_of(&again));
  gt_add_edge(s->fn, LANE, latch, start_block(s, header));
  gt_add_edge(s->fn, LANE, latch + 1, header);
  gt_add_edge(s->fn, LANE, latch, start_block(s, s->region.items[header - 1]));
  s->closed_by.items[header] = latch + 2;
  s->loop = frame->outer_loop;

  FOR_EACH_IN (Exit, exit, s->exits.items, s->exits.count) {
    exit->predicate = export(s, exit->predicate);
    for (uint32_t i = 0, count = count_phis(&s->old[exit->target]); i < count; i++)
      exit->operands[i] = export(s, exit->operands[i]);
  }
}

/* The walk */

/* The first exit whose target can be placed now, or the number of exits. */
static uint32_t first_ready(const Structurizer *s) {
  uint32_t index = 0;
  for (; index < s->exits.count; index++) {
    const Exit *exit = &s->exits.items[index];
    if (exit->target && s->loops.parent[exit->target] == s->loop &&
        exit->edges == s->forward_edges[exit->target])
      break;
  }
  return index;
}

static void advance(Structurizer *s, uint32_t index) {
  if (s->exits.count > 1) {
    open_if(s, index);
    return;
  }
  Exit only = s->exits.items[0];
  if (s->loops.is_header[only.target])
    open_loop(s, &only);
  place_block(s, only.target, only.operands);
}

static void close_innermost(Structurizer *s) {
  Frame *frame = &LIST_LAST(s->frames);
  if (frame->state == IN_THEN) {
    open_else(s, frame);
    /* With several exits left, an else arm would nest them ever deeper: they follow the join. */
    if (s->exits.count == 1)
      return;
    close_if(s, frame, true);
  } else if (frame->state == IN_ELSE) {
    close_if(s, frame, false);
  } else {
    close_loop(s, frame);
  }
  s->frames.count--;
}

static void count_forward_edges(Structurizer *s) {
  const Search *search = &s->loops.search;
  for (uint32_t i = 0; i < search->count; i++) {
    uint32_t b = search->preorder[i];
    const IndexList *preds = &s->old[b].preds[LANE];
    for (uint32_t p = 0; p < preds->count; p++)
      s->forward_edges[b] +=
          search->number[preds->items[p]] && !is_ancestor(search, b, preds->items[p]);
  }
}

static void install_phis(const Structurizer *s) {
  for (uint32_t b = 0; b < s->fn->blocks.count; b++) {
    InstList *insts = &block_at(s->fn, b)->insts, all = s->phis.items[b];
    if (!all.count)
      continue;
    for (uint32_t i = 0; i < insts->count; i++)
      LIST_PUSH(&s->fn->arena, all, insts->items[i]);
    *insts = all;
  }
}

void gt_structurize(Kernel *fn, Arena *scratch) {
  gt_lower_switches(fn, scratch);
  Structurizer s = {.fn = fn,
                    .scratch = scratch,
                    .e = {.fn = fn, .scratch = scratch},
                    .old = fn->blocks.items,
                    .loops = gt_find_loops(fn, scratch),
                    .forward_edges = NEW_ARRAY(scratch, uint32_t, fn->blocks.count),
                    .exit_index = NEW_ARRAY(scratch, uint32_t, fn->blocks.count),
                    .renamed = NEW_ARRAY(scratch, Value, fn->values.count)};
  if (s.loops.irreducible)
    gt_kernel_fail(fn, GPUTD_ERROR_INVALID, "an irreducible loop needs the pass 'reducible' first");
  count_forward_edges(&s);
  memset(&fn->blocks, 0, sizeof fn->blocks);
  start_block(&s, 0);
  place_block(&s, 0, NULL);
  for (;;) {
    if (s.exits.count == 1)
      s.exits.items[0].predicate = ALL_LANES;
    uint32_t ready = first_ready(&s);
    if (ready < s.exits.count)
      advance(&s, ready);
    else if (s.frames.count)
      close_innermost(&s);
    else
      break;
  }
  install_phis(&s);
  gt_find_scopes(fn);
}
