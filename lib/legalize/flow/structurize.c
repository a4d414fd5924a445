/* Rebuilds a reducible graph as nested ifs and loops (structure.h), without copying code.
 * Unstructured exits become auxiliary predicates, as in the restructuring of Bahmann et al.,
 * "Perfect reconstructability of control flow from demand dependence graphs" (2015). The paper
 * recurses over subgraphs; this is one walk over SSA.
 *
 * The walk keeps the exits of the code placed so far: for each block that lanes are heading for, a
 * predicate that says which lanes, and their operands for its phis. A block is placed once all its
 * forward edges are among the exits. It goes straight on if it is the only exit, and otherwise into
 * an `if` on its predicate, whose join merges the exits of both arms through phis. A loop's body
 * grows until nothing more can be placed in it; the exit towards its header then is its condition.
 *
 * Each exit costs phis at every join that it is carried past, so two bounds keep the result linear.
 * Many exits are pooled (exits.h). And a block that would lie too deep in ifs is postponed until
 * half of them have closed, which turns a long chain of early exits into a row of short ones.
 * Within those bounds, a structured graph comes out as it went in. */
#include "ir/calls.h"
#include "ir/structure.h"
#include "legalize/flow/exits.h"
#include "legalize/passes.h"

/* Of ifs within the innermost loop. */
enum { MAX_DEPTH = 32, SHALLOW_DEPTH = MAX_DEPTH / 2 };

/* A value needs a phi at each loop that it leaves, which no bound on ifs can keep linear. */
enum { PHIS_FOR_ANY_KERNEL = 1 << 16, PHIS_PER_OPERAND = MAX_DEPTH };

/* Each active lane takes one of the exits, or is in the pool. */
typedef struct Exits {
  Exit *items;
  uint32_t count, capacity;
  Pool pool;
} Exits;

/* What the walk knows of an old block. */
typedef struct Destination {
  uint32_t forward_edges; /* 0 once it is placed. */
  uint32_t exit_index;    /* Scratch: its place in a list of exits, plus 1. */
  uint32_t pooled_edges;  /* In all pools together. */
  uint32_t pooled_since;  /* The new block in which the first of them was pooled. */
  /* Each loop has a stack of its blocks whose forward edges are all pooled. */
  uint32_t top_complete, next_complete;
  bool is_postponed;
} Destination;

/* An open `if` or loop. */
typedef struct OpenConstruct {
  enum { IN_THEN, IN_ELSE, IN_LOOP } state;
  uint32_t first;    /* The new fork or header. */
  uint32_t then_end; /* Once in the else arm. */
  uint32_t outer_loop, outer_depth;
  Value condition;
  Exits waiting; /* The exits of the other arm. */
} OpenConstruct;

typedef struct Structurizer {
  Function *fn;
  Arena *scratch;
  Emitter e; /* Its block is the one being filled. */
  const Block *old;
  Loops loops;
  Destination *targets;
  Value *renamed; /* Each old value's latest name; 0 until it is placed. */
  /* For each new block: the construct around it, by the first block of its arm or body; and for
   * such a first block, the join or exit that closed it. */
  IndexList region, closed_by;
  uint32_t loop;      /* The old header of the innermost open loop. */
  uint32_t depth;     /* The ifs that are open in it. */
  uint64_t phis_left; /* Grows with each operand placed. */
  uint32_t pooled_targets;
  Exits exits;
  LIST(OpenConstruct) frames;
  LIST(InstList) phis; /* For each new block. They join it at the end. */
} Structurizer;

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
  if (!s->phis_left)
    gt_fail_in(s->fn, GPUTD_ERROR_LIMIT,
               "too many values leave too many nested loops: the limit is %u phis, and %u more "
               "for each operand",
               PHIS_FOR_ANY_KERNEL, PHIS_PER_OPERAND);
  s->phis_left--;
  assert(!second || bits_of(s->fn, first) == bits_of(s->fn, second));
  Value result = new_value(s->fn, bits_of(s->fn, first), UNCLASSIFIED);
  Inst *phi = gt_new_phi(s->fn, block, result, second ? 2 : 1);
  uses_of(phi)[0].value = first;
  if (second)
    uses_of(phi)[1].value = second;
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

static inline Value lookup(Structurizer *s, Value old) {
  if (is_constant(old))
    return old;
  if (!s->renamed[old])
    gt_fail_in(s->fn, GPUTD_ERROR_INVALID, "value %u is used before it is defined", old);
  if (!is_visible(s, s->renamed[old]))
    s->renamed[old] = export(s, s->renamed[old]);
  return s->renamed[old];
}

static bool has_one_exit(const Exits *exits) {
  return exits->count == 1 && !exits->pool.edges;
}

/* The exits of one block */

/* The exit to block 0 is the end, and its operands are a function's results. */
static void add_end(Structurizer *s, const InstList *insts) {
  const Inst *way_out = s->fn->is_kernel ? NULL : LIST_LAST(*insts);
  uint32_t count = way_out ? way_out->num_uses : 0;
  Value *results = NEW_UNINITIALIZED(s->scratch, Value, count);
  for (uint32_t i = 0; i < count; i++)
    results[i] = lookup(s, use_of(way_out, i));
  LIST_PUSH(s->scratch, s->exits, (Exit){0, 1, boolean(true), count, results});
}

static void add_exit(Structurizer *s, uint32_t from, uint32_t target, Value predicate) {
  if (s->targets[target].exit_index) {
    Exit *twin = &s->exits.items[s->targets[target].exit_index - 1];
    twin->predicate = op2(&s->e, OP_OR, twin->predicate, predicate);
    return;
  }
  const Block *block = &s->old[target];
  uint32_t num_phis = count_phis(block), edge = gt_pred_index(block, LANE, from);
  Value *operands = NEW_UNINITIALIZED(s->scratch, Value, num_phis);
  for (uint32_t i = 0; i < num_phis; i++)
    operands[i] = lookup(s, use_of(block->insts.items[i], edge));
  LIST_PUSH(s->scratch, s->exits, (Exit){target, 1, predicate, num_phis, operands});
  s->targets[target].exit_index = s->exits.count;
}

static void forget_exit_indexes(const Structurizer *s, const Exits *exits) {
  for (uint32_t i = 0; i < exits->count; i++)
    s->targets[exits->items[i].target].exit_index = 0;
}

static void add_exits(Structurizer *s, uint32_t from) {
  const Block *block = &s->old[from];
  const IndexList *succs = &block->succs[LANE];
  assert(!s->exits.pool.edges);
  s->exits.count = 0;
  if (!succs->count) {
    add_end(s, &block->insts);
  } else if (succs->count == 1) {
    add_exit(s, from, succs->items[0], boolean(true));
  } else {
    Value condition = lookup(s, use_of(LIST_LAST(block->insts), 0));
    add_exit(s, from, succs->items[0], condition);
    s->fn->location = LIST_LAST(block->insts)->location;
    Value opposite = invert(&s->e, condition);
    s->fn->location = 0;
    add_exit(s, from, succs->items[1], opposite);
  }
  forget_exit_indexes(s, &s->exits);
}

static void place_block(Structurizer *s, uint32_t old, const Value *phi_values) {
  const InstList *insts = &s->old[old].insts;
  assert((old == 0 || s->targets[old].forward_edges) && "a block is placed once");
  s->targets[old].forward_edges = 0;
  LIST_RESERVE(&s->fn->arena, block_at(s->fn, s->e.block)->insts, insts->count + 1);
  for (uint32_t i = 0; i < insts->count; i++) {
    Inst *inst = insts->items[i];
    s->phis_left += (uint64_t)PHIS_PER_OPERAND * inst->num_uses;
    if (inst->op == OP_PHI) {
      s->renamed[result_of(inst)] = phi_values[i];
    } else if (!has_trait(inst->op, ENDS_BLOCK) && inst->op != OP_RETURN) {
      FOR_EACH_USE (use, inst)
        use->value = lookup(s, use->value);
      FOR_EACH_DEF (def, inst)
        s->renamed[def->value] = def->value;
      append_inst(s->fn, s->e.block, inst);
    }
  }
  add_exits(s, old);
}

static Exit remove_exit(Exits *exits, uint32_t index) {
  assert(index < exits->count);
  Exit exit = exits->items[index];
  exits->count--;
  memmove(&exits->items[index], &exits->items[index + 1], (exits->count - index) * sizeof exit);
  return exit;
}

/* Pools */

static void pool_exit(Structurizer *s, const Exit *exit) {
  Destination *target = &s->targets[exit->target];
  gt_pool_exit(&s->e, &s->exits.pool, exit);
  if (!target->pooled_edges) {
    target->pooled_since = s->e.block;
    s->pooled_targets++;
  }
  target->pooled_edges += exit->edges;
  if (target->pooled_edges == target->forward_edges) {
    Destination *loop = &s->targets[s->loops.parent[exit->target]];
    target->next_complete = loop->top_complete;
    loop->top_complete = exit->target;
  }
}

/* Once one edge to a block is pooled, all must be. Other exits are pooled only when there are many,
 * and the kernel's end and the loop's header never are by that rule. */
static void pool_exits(Structurizer *s, bool is_crowded) {
  is_crowded |= s->exits.count > (s->pooled_targets ? MOST_EXITS_BESIDE_POOL : MOST_EXITS);
  uint32_t kept = 0;
  FOR_EACH_IN (const Exit, exit, s->exits.items, s->exits.count) {
    if (s->targets[exit->target].pooled_edges ||
        (is_crowded && exit->target && exit->target != s->loop))
      pool_exit(s, exit);
    else
      s->exits.items[kept++] = *exit;
  }
  s->exits.count = kept;
}

static void unpool_exit(Structurizer *s, uint32_t old) {
  assert(s->pooled_targets);
  Exit exit =
      gt_unpool_exit(&s->e, &s->exits.pool, old, &s->old[old], s->targets[old].pooled_edges);
  s->targets[old].pooled_edges = 0;
  s->pooled_targets--;
  LIST_PUSH(s->scratch, s->exits, exit);
}

/* Takes out a target whose edges are all in the current pool. A pool never enters a construct, so
 * that holds exactly what was pooled since this one began. */
static bool unpool_complete_exit(Structurizer *s) {
  uint32_t *top = &s->targets[s->loop].top_complete, old = *top;
  if (!old || s->depth > SHALLOW_DEPTH ||
      s->targets[old].pooled_since < s->region.items[s->e.block])
    return false;
  *top = s->targets[old].next_complete;
  unpool_exit(s, old);
  return true;
}

/* Ifs */

static void open_if(Structurizer *s, uint32_t index) {
  Exit taken = remove_exit(&s->exits, index);
  uint32_t fork = s->e.block;
  gt_append_branch(s->fn, s->e.block, taken.predicate);
  LIST_PUSH(s->scratch, s->frames,
            (OpenConstruct){IN_THEN, fork, .condition = taken.predicate, .waiting = s->exits});
  start_region(s, fork);
  s->depth++;
  s->exits = (Exits){0};
  LIST_PUSH(s->scratch, s->exits, taken);
}

static void open_else(Structurizer *s, OpenConstruct *frame) {
  assert(frame->state == IN_THEN);
  Exits rest = frame->waiting;
  pool_exits(s, s->exits.pool.edges);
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
  assert(!in_then || !in_else || in_then->target == in_else->target);
  Exit joined = in_then ? *in_then : *in_else;
  joined.edges += in_then && in_else ? in_else->edges : 0;
  joined.predicate = join_predicates(s, condition, in_then ? in_then->predicate : boolean(false),
                                     in_else ? in_else->predicate : boolean(false));
  for (uint32_t i = 0; i < joined.num_operands; i++) {
    Value nothing = undefined(bits_of(s->fn, joined.operands[i]));
    joined.operands[i] = join_operands(s, in_then ? in_then->operands[i] : nothing,
                                       in_else ? in_else->operands[i] : nothing);
  }
  return joined;
}

/* With `else_is_empty`, the else arm's exits are still the fork's, and false in `then`. */
static void merge_exits(Structurizer *s, const OpenConstruct *frame, bool else_is_empty) {
  const Exits *in_then = &frame->waiting;
  for (uint32_t i = 0; i < in_then->count; i++)
    s->targets[in_then->items[i].target].exit_index = i + 1;
  for (uint32_t i = 0; i < s->exits.count; i++) {
    Exit *exit = &s->exits.items[i];
    uint32_t twin = s->targets[exit->target].exit_index;
    s->targets[exit->target].exit_index = 0;
    if (twin || !else_is_empty)
      *exit = join_exits(s, frame->condition, twin ? &in_then->items[twin - 1] : NULL, exit);
  }
  for (uint32_t i = 0; i < in_then->count; i++)
    if (s->targets[in_then->items[i].target].exit_index)
      LIST_PUSH(s->scratch, s->exits, join_exits(s, frame->condition, &in_then->items[i], NULL));
  forget_exit_indexes(s, in_then);
}

static void merge_pools(Structurizer *s, const Pool *in_then, bool else_is_empty) {
  Pool *pool = &s->exits.pool;
  if (!in_then->edges && (else_is_empty || !pool->edges))
    return;
  pool->label = join_operands(s, label_of(&s->e, in_then), label_of(&s->e, pool));
  pool->edges += in_then->edges;
  uint32_t count = MAX(in_then->slots.count, else_is_empty ? 0 : pool->slots.count);
  for (uint32_t i = 0; i < count; i++)
    gt_set_slot(&s->e, pool, i, join_operands(s, slot_of(in_then, i), slot_of(pool, i)));
}

static void close_if(Structurizer *s, const OpenConstruct *frame, bool else_is_empty) {
  if (!else_is_empty)
    pool_exits(s, s->exits.pool.edges || frame->waiting.pool.edges);
  uint32_t else_end = s->e.block, join = start_block(s, s->region.items[frame->first]);
  gt_add_edge(s->fn, LANE, frame->then_end, join);
  gt_add_edge(s->fn, LANE, else_end, join);
  s->closed_by.items[frame->first + 1] = s->closed_by.items[frame->then_end + 1] = join;
  assert(s->depth);
  s->depth--;
  merge_exits(s, frame, else_is_empty);
  merge_pools(s, &frame->waiting.pool, else_is_empty);
  pool_exits(s, false);
}

/* Loops */

static void open_loop(Structurizer *s, const Exit *entry) {
  uint32_t header = start_region(s, s->e.block);
  LIST_PUSH(s->scratch, s->frames,
            (OpenConstruct){IN_LOOP, header, .outer_loop = s->loop, .outer_depth = s->depth});
  s->loop = entry->target;
  s->depth = 0;
  for (uint32_t i = 0; i < entry->num_operands; i++)
    entry->operands[i] = add_phi(s, header, entry->operands[i], entry->operands[i]);
}

static void export_all(Structurizer *s, Value *values, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    values[i] = export(s, values[i]);
}

static void export_exits(Structurizer *s) {
  FOR_EACH_IN (Exit, exit, s->exits.items, s->exits.count) {
    exit->predicate = export(s, exit->predicate);
    export_all(s, exit->operands, exit->num_operands);
  }
  Pool *pool = &s->exits.pool;
  pool->label = export(s, label_of(&s->e, pool));
  export_all(s, pool->slots.items, pool->slots.count);
}

static void close_loop(Structurizer *s, const OpenConstruct *frame) {
  if (s->targets[s->loop].pooled_edges)
    unpool_exit(s, s->loop);
  uint32_t index = 0, latch = s->e.block, header = frame->first;
  assert(!s->depth && "the ifs in it have closed");
  while (index < s->exits.count && s->exits.items[index].target != s->loop)
    index++;
  Exit again = remove_exit(&s->exits, index);
  for (uint32_t i = 0; i < again.num_operands; i++)
    uses_of(s->phis.items[header].items[i])[1].value = again.operands[i];
  gt_append_branch(s->fn, s->e.block, again.predicate);
  gt_add_edge(s->fn, LANE, latch, start_block(s, header));
  gt_add_edge(s->fn, LANE, latch + 1, header);
  gt_add_edge(s->fn, LANE, latch, start_block(s, s->region.items[header - 1]));
  s->closed_by.items[header] = latch + 2;
  s->loop = frame->outer_loop;
  s->depth = frame->outer_depth;
  export_exits(s);
}

/* The walk */

static bool is_ready(const Structurizer *s, const Exit *exit) {
  const Destination *target = &s->targets[exit->target];
  return exit->target && s->loops.parent[exit->target] == s->loop &&
         exit->edges == target->forward_edges &&
         (!target->is_postponed || s->depth <= SHALLOW_DEPTH);
}

/* The first exit whose target can be placed now, or the number of exits. */
static uint32_t first_ready(const Structurizer *s) {
  uint32_t index = 0;
  while (index < s->exits.count && !is_ready(s, &s->exits.items[index]))
    index++;
  return index;
}

static void advance(Structurizer *s, uint32_t index) {
  Exit exit = s->exits.items[index];
  if (has_one_exit(&s->exits)) {
    if (s->loops.is_header[exit.target])
      open_loop(s, &exit);
    place_block(s, exit.target, exit.operands);
    return;
  }
  s->targets[exit.target].is_postponed = s->depth == MAX_DEPTH;
  if (s->depth < MAX_DEPTH)
    open_if(s, index);
}

static void close_innermost(Structurizer *s) {
  OpenConstruct *frame = &LIST_LAST(s->frames);
  if (frame->state == IN_THEN) {
    open_else(s, frame);
    /* With several exits left, an else arm would nest them ever deeper: they follow the join. */
    if (has_one_exit(&s->exits))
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
  const DfsTree *search = &s->loops.search;
  for (uint32_t i = 0; i < search->count; i++) {
    uint32_t b = search->preorder[i];
    const IndexList *preds = &s->old[b].preds[LANE];
    for (uint32_t p = 0; p < preds->count; p++)
      if (search->number[preds->items[p]] && !is_ancestor(search, b, preds->items[p]))
        s->targets[b].forward_edges++;
  }
}

static void walk(Structurizer *s) {
  start_block(s, 0);
  place_block(s, 0, NULL);
  for (;;) {
    if (has_one_exit(&s->exits))
      s->exits.items[0].predicate = boolean(true);
    uint32_t ready = first_ready(s);
    if (ready < s->exits.count)
      advance(s, ready);
    else if (unpool_complete_exit(s))
      continue;
    else if (s->frames.count)
      close_innermost(s);
    else
      break;
  }
  assert(!s->exits.pool.edges && "every block is placed");
}

/* With no exit left, the function never gets here. */
static void append_return(const Structurizer *s) {
  Inst *inst = new_inst(s->fn, OP_RETURN, 0, gt_result_dwords(type_of_function(s->fn)));
  assert(!s->exits.count || s->exits.items[0].num_operands == inst->num_uses);
  for (unsigned i = 0; i < inst->num_uses; i++)
    uses_of(inst)[i].value = s->exits.count ? s->exits.items[0].operands[i] : undefined(32);
  append_inst(s->fn, s->e.block, inst);
}

void gt_structurize(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_GENERIC);
  if (!fn->is_kernel && has_typed_calls(fn))
    gt_fail_in(fn, GPUTD_ERROR_INVALID, "a function needs the pass 'calls' first");
  gt_lower_switches(fn, scratch);
  Loops loops = gt_find_loops(fn, scratch);
  if (loops.irreducible)
    gt_fail_in(fn, GPUTD_ERROR_INVALID, "an irreducible loop needs the pass 'reducible' first");
  gt_close_loop_exits(fn, &loops, scratch);
  Structurizer s = {.fn = fn,
                    .scratch = scratch,
                    .e = {.fn = fn, .scratch = scratch},
                    .old = fn->blocks.items,
                    .loops = loops,
                    .targets = NEW_ARRAY(scratch, Destination, fn->blocks.count),
                    .renamed = NEW_ARRAY(scratch, Value, fn->values.count),
                    .phis_left = PHIS_FOR_ANY_KERNEL};
  count_forward_edges(&s);
  uint32_t expected = fn->blocks.count + fn->blocks.count / 2 + 2;
  memset(&fn->blocks, 0, sizeof fn->blocks);
  LIST_RESERVE(&fn->arena, fn->blocks, expected);
  walk(&s);
  if (!fn->is_kernel)
    append_return(&s);
  gt_prepend_phis(fn, s.phis.items);
  assert(!s.loop && !s.depth && "every construct has closed");
  gt_find_scopes(fn);
}
