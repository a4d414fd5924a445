/* Brings the register demand within the limit, one class after the other. Each class says whether
 * it spills to scratch or to the lanes of vector registers.
 *
 * A spilled value is stored where it is made, crosses blocks only in its slot, and is reloaded
 * under a new name where a block needs it, so the code stays in SSA. A spilled phi becomes stores
 * at the ends of its predecessors. Within a block it follows Belady's MIN rule, and evicts whatever
 * is needed last, as Braun and Hack do in "Register spilling and live-range splitting for SSA-form
 * programs" (2009). It lacks their global next-use distances: between blocks a value is spilled
 * everywhere or nowhere, by its weight. It walks twice: first only to find the values to spill, and
 * then, knowing them all, to write the code. */
#include "regalloc/constraints.h"
#include "regalloc/liveness.h"
#include "regalloc/passes.h"
#include "regalloc/spill_limit.h"
#include "regalloc/spill_slots.h"

typedef struct SpillValue {
  Value name;        /* What it is called in registers now, or 0 while it is not in any. */
  uint32_t next_use; /* A position in this block, plus 1; 0 for none. */
  uint32_t slot;     /* Plus 1. */
  uint32_t weight;   /* What spilling it would cost. */
  bool spilled;
} SpillValue;

typedef struct Spiller {
  Function *fn;
  Arena *scratch;
  RegClassId rc;
  int32_t limit, demand;
  bool writing;
  uint32_t block, old_count;
  LiveSet live_out;
  SpillValue *values;
  IndexList resident;
  IndexList later_uses; /* For each use in the block, last first: its value's next use after it. */
  SpillSlots slots;
} Spiller;

static bool is_ours(const Spiller *s, Value value) {
  return is_variable(value) && value < s->old_count && class_of(s->fn, value) == s->rc;
}

/* Slots */

/* A constant is made again instead of being stored. */
static const Inst *constant_source(const Spiller *s, Value value) {
  const Inst *copy = defined_by(s->fn, value, OP_COPY);
  return copy && copy->num_uses == 1 && is_constant(use_of(copy, 0)) ? copy : NULL;
}

static uint32_t slot_of(Spiller *s, Value value) {
  if (!s->values[value].slot)
    s->values[value].slot = gt_add_slot(&s->slots, dwords_of(s->fn, value)) + 1;
  return s->values[value].slot - 1;
}

static void emit_store(Spiller *s, Operand source, uint32_t slot) {
  Inst *store = append_op(s->fn, s->block, OP_SPILL, (Operand){0}, &source, 1);
  store->space = s->fn->classes[s->rc].spills == SPILLS_TO_SCRATCH ? GPUTD_SPACE_PRIVATE : 0;
  gt_use_slot(&s->slots, store, slot);
}

static Operand emit_constant(Spiller *s, const Operand *source) {
  Operand result = new_register(s->fn, s->rc, source->dwords);
  append_op(s->fn, s->block, OP_COPY, result, source, 1);
  return result;
}

static Operand emit_load(Spiller *s, unsigned dwords, uint32_t slot) {
  Operand result = new_register(s->fn, s->rc, dwords);
  gt_use_slot(&s->slots, append_op(s->fn, s->block, OP_RELOAD, result, NULL, 0), slot);
  return result;
}

static Operand emit_reload(Spiller *s, Value value) {
  assert(s->writing && s->values[value].spilled);
  const Inst *copy = constant_source(s, value);
  return copy ? emit_constant(s, uses_of(copy))
              : emit_load(s, dwords_of(s->fn, value), slot_of(s, value));
}

/* Registers */

static void admit(Spiller *s, Value value, Value name) {
  assert(!s->values[value].name && "a value is resident once");
  s->values[value].name = name;
  s->demand += footprint(s->fn, value);
  LIST_PUSH(s->scratch, s->resident, value);
}

static void drop(Spiller *s, Value value) {
  uint32_t at = s->resident.count - 1;
  while (s->resident.items[at] != value) {
    assert(at && "only a resident value is dropped");
    at--;
  }
  s->resident.items[at] = s->resident.items[--s->resident.count];
  s->values[value].name = 0;
  s->demand -= footprint(s->fn, value);
}

static void drop_if_finished(Spiller *s, Value value) {
  const SpillValue *state = &s->values[value];
  if (state->name && !state->next_use && (state->spilled || !is_live(&s->live_out, value)))
    drop(s, value);
}

/* Among values that this block has finished with, the cheapest goes first. */
static uint64_t distance(const SpillValue *state) {
  return state->next_use ? state->next_use : UINT64_MAX - state->weight;
}

/* `s->limit` would mislead: it leaves out reserved registers, which a caller's cap counts. */
static _Noreturn void refuse_limit(const Spiller *s) {
  enum { MANY_HOLDERS = 8 };
  const Function *fn = s->fn;
  const char *name = fn->classes[s->rc].name;
  if (s->rc == lane_class(fn) && fn->lane_slots > MANY_HOLDERS * fn->st->wave_size)
    gt_fail_in(fn, GPUTD_ERROR_LIMIT, "%u spilled %ss take the lanes of too many %ss",
               fn->lane_slots, fn->classes[0].name, name);
  uint32_t cap = register_cap(fn, path_of(fn, s->rc));
  if (cap)
    gt_fail_in(s->fn, GPUTD_ERROR_LIMIT, "the %s limit of %u leaves too few for one instruction",
               name, cap);
  gt_fail_in(s->fn, GPUTD_ERROR_LIMIT, "the launch leaves too few %ss for one instruction", name);
}

static bool may_evict(const Spiller *s, Value value) {
  return s->values[value].spilled || !s->writing;
}

static void evict(Spiller *s, Value victim) {
  const RegClass *described = &s->fn->classes[s->rc];
  if (described->spills == SPILLS_NEVER)
    gt_fail_in(s->fn, GPUTD_ERROR_LIMIT, "it needs more than the %d %ss that %s has", s->limit,
               described->name, s->fn->st->name);
  if (!victim)
    refuse_limit(s);
  s->values[victim].spilled = true;
  drop(s, victim);
}

/* Values whose next use is at or before `keep_until` stay. */
static void make_room(Spiller *s, int32_t dwords, uint32_t keep_until) {
  while (s->demand + dwords > s->limit) {
    Value victim = 0;
    uint64_t furthest = keep_until;
    for (uint32_t i = 0; i < s->resident.count; i++) {
      const SpillValue *state = &s->values[s->resident.items[i]];
      if (distance(state) > furthest && may_evict(s, s->resident.items[i])) {
        furthest = distance(state);
        victim = s->resident.items[i];
      }
    }
    evict(s, victim);
  }
}

/* Constraints */

/* The values that need registers beside the pinned ones, while an instruction runs. */
typedef struct Crowd {
  uint16_t counts[MAX_TUPLE_DWORDS + 1]; /* By size. */
  Demand demand;
} Crowd;

static void add_to_crowd(const Spiller *s, Crowd *crowd, Value value) {
  crowd->counts[dwords_of(s->fn, value)]++;
  crowd->demand.in[s->rc] += footprint(s->fn, value);
}

/* The instruction's uses have their new names by now. */
static bool is_read_in_place(const Inst *inst, Value name) {
  FOR_EACH_USE (use, inst)
    if (use->value == name && !(use->flags & OPERAND_FIXED))
      return true;
  return false;
}

static Crowd unfixed_operands(const Spiller *s, const Inst *inst) {
  Crowd crowd = {0};
  FOR_EACH_OPERAND (operand, inst) {
    if (!is_variable(operand->value) || class_of(s->fn, operand->value) != s->rc ||
        (operand->flags & OPERAND_FIXED) ||
        (operand < uses_of(inst) && (operand->flags & OPERAND_TIED)))
      continue;
    const Operand *first = inst->operands;
    while (first->value != operand->value || (first->flags & OPERAND_FIXED))
      first++;
    if (first == operand)
      add_to_crowd(s, &crowd, operand->value);
  }
  return crowd;
}

/* A tuple that fits nowhere goes first, then what is needed last. */
static uint64_t urgency(const Spiller *s, const Inst *inst, Value value) {
  uint16_t alone[MAX_TUPLE_DWORDS + 1] = {0};
  alone[dwords_of(s->fn, value)] = 1;
  bool is_too_long = dwords_of(s->fn, value) > 1 && !gt_fit_around(s->fn, inst, s->rc, alone);
  return is_too_long ? UINT64_MAX : distance(&s->values[value]);
}

/* Evicts until the values that outlive an instruction fit between the registers that it pins. */
static void clear_pinned(Spiller *s, const Inst *inst) {
  for (;;) {
    Crowd crowd = unfixed_operands(s, inst);
    Value victim = 0;
    uint64_t most = 0;
    FOR_EACH_IN (const Value, value, s->resident.items, s->resident.count) {
      if (is_read_in_place(inst, s->values[*value].name))
        continue;
      add_to_crowd(s, &crowd, *value);
      uint64_t rank = may_evict(s, *value) ? urgency(s, inst, *value) : 0;
      victim = rank > most ? *value : victim;
      most = MAX(most, rank);
    }
    if (gt_constrained_demand(s->fn, inst, crowd.demand).in[s->rc] <= s->limit &&
        gt_fit_around(s->fn, inst, s->rc, crowd.counts))
      return;
    evict(s, victim);
  }
}

/* Instructions */

static int32_t result_demand(const Spiller *s, const Inst *inst) {
  int32_t demand = 0;
  FOR_EACH_DEF (def, inst)
    demand += is_ours(s, def->value) ? footprint(s->fn, def->value) : 0;
  return demand;
}

static void bring_operands(Spiller *s, const Inst *inst, uint32_t now) {
  FOR_EACH_USE (use, inst) {
    if (is_ours(s, use->value) && !s->values[use->value].name) {
      make_room(s, footprint(s->fn, use->value), now);
      admit(s, use->value, s->writing ? emit_reload(s, use->value).value : use->value);
    }
  }
  if (inst_has(s->fn, inst, CLOBBERS_EARLY) && !(inst->flags & IS_CONSTRAINED))
    make_room(s, untied_results(s->fn, inst).in[s->rc], now);
}

static void pass_operands(Spiller *s, const Inst *inst) {
  FOR_EACH_USE (use, inst) {
    Value value = use->value;
    if (!is_ours(s, value))
      continue;
    assert(s->values[value].name && s->later_uses.count && "the operands are all in registers");
    use->value = s->values[value].name;
    s->values[value].next_use = s->later_uses.items[--s->later_uses.count];
    drop_if_finished(s, value);
  }
}

static void visit_instruction(Spiller *s, Inst *inst, uint32_t now) {
  bring_operands(s, inst, now);
  pass_operands(s, inst);
  if (inst->flags & IS_CONSTRAINED)
    clear_pinned(s, inst);
  make_room(s, result_demand(s, inst), 0);
  if (s->writing)
    append_inst(s->fn, s->block, inst);
  FOR_EACH_DEF (def, inst) {
    if (!is_ours(s, def->value))
      continue;
    admit(s, def->value, def->value);
    if (s->writing && s->values[def->value].spilled && !constant_source(s, def->value))
      emit_store(s, whole_value(s->fn, def->value), slot_of(s, def->value));
    drop_if_finished(s, def->value);
  }
  assert(s->demand <= s->limit);
}

/* Phis */

static bool is_spilled(const Spiller *s, Value value) {
  return is_ours(s, value) && s->values[value].spilled;
}

/* A loop's phi may be the operand of another. Its slot is about to change, so its value moves to a
 * slot of its own, which this returns plus 1; or 0 if there is no need. */
static uint32_t set_aside(Spiller *s, const Inst *phi, Value operand, uint32_t target) {
  if (!is_spilled(s, operand) || operand == result_of(phi) || op_of(s->fn, operand) != OP_PHI ||
      info_of(s->fn, operand)->block != target)
    return 0;
  uint32_t slot = gt_add_slot(&s->slots, dwords_of(s->fn, operand));
  emit_store(s, emit_reload(s, operand), slot);
  return slot + 1;
}

static Operand fetch_phi_operand(Spiller *s, const Operand *operand, uint32_t aside) {
  if (aside)
    return emit_load(s, operand->dwords, aside - 1);
  if (is_constant(operand->value))
    return emit_constant(s, operand);
  return is_spilled(s, operand->value) ? emit_reload(s, operand->value) : *operand;
}

/* An undefined operand is stored too, though by no instruction: the slot's life starts there. */
static void store_phi_operand(Spiller *s, const Inst *phi, const Operand *operand, uint32_t aside) {
  Operand source = is_undefined(operand->value) ? *operand : fetch_phi_operand(s, operand, aside);
  emit_store(s, source, slot_of(s, result_of(phi)));
}

/* The stores come before the reloads, because they free registers. */
static void write_phi_edge(Spiller *s, uint32_t target) {
  const Block *block = block_at(s->fn, target);
  uint32_t num_phis = count_phis(block), *aside = NEW_ARRAY(s->scratch, uint32_t, num_phis);
  enum { SET_ASIDE, STORE, RELOAD, NUM_STEPS };
  for (unsigned step = 0; step < NUM_STEPS; step++) {
    for (uint32_t i = 0; i < num_phis; i++) {
      const Inst *phi = block->insts.items[i];
      if (!is_ours(s, result_of(phi)))
        continue;
      Operand *operand = phi_operand(s->fn, phi, s->block, target);
      bool in_memory = is_spilled(s, result_of(phi));
      if (step == SET_ASIDE)
        aside[i] = set_aside(s, phi, operand->value, target);
      else if (step == STORE && in_memory && operand->value != result_of(phi))
        store_phi_operand(s, phi, operand, aside[i]);
      else if (step == RELOAD && !in_memory && is_spilled(s, operand->value))
        *operand = fetch_phi_operand(s, operand, aside[i]);
    }
  }
}

static void leave_block(Spiller *s) {
  const IndexList *succs = &block_at(s->fn, s->block)->succs[path_of(s->fn, s->rc)];
  if (succs->count == 1 && s->writing)
    write_phi_edge(s, succs->items[0]);
  else if (succs->count == 1)
    FOR_EACH_PHI (phi, block_at(s->fn, succs->items[0]))
      make_room(s, result_demand(s, phi), 0);
  while (s->resident.count)
    drop(s, LIST_LAST(s->resident));
  assert(!s->demand && !s->later_uses.count && "every use has been passed");
  gt_end_slot_block(&s->slots);
}

/* The walks */

static void find_next_uses(Spiller *s, const InstList *insts) {
  for (uint32_t i = insts->count; i-- > 0 && insts->items[i]->op != OP_PHI;) {
    for (unsigned u = insts->items[i]->num_uses; u-- > 0;) {
      Value value = use_of(insts->items[i], u);
      if (is_ours(s, value)) {
        LIST_PUSH(s->scratch, s->later_uses, s->values[value].next_use);
        s->values[value].next_use = i + 1;
      }
    }
  }
}

static void admit_on_entry(Spiller *s, Value value) {
  if (is_ours(s, value) && !s->values[value].spilled)
    admit(s, value, value);
}

static void walk_block(Spiller *s) {
  uint32_t num_phis = count_phis(block_at(s->fn, s->block));
  InstList insts = s->writing ? take_insts(s->fn, s->block) : block_at(s->fn, s->block)->insts;
  const IndexList *live_in = &s->fn->liveness->blocks[s->block].live_in[s->rc];
  gt_start_at_end(&s->live_out, s->block);
  find_next_uses(s, &insts);
  for (uint32_t i = 0; i < live_in->count; i++)
    admit_on_entry(s, live_in->items[i]);
  for (uint32_t i = 0; i < num_phis; i++) {
    admit_on_entry(s, result_of(insts.items[i]));
    if (s->writing)
      append_inst(s->fn, s->block, insts.items[i]);
  }
  make_room(s, 0, 0);
  for (uint32_t i = num_phis; i < insts.count; i++)
    visit_instruction(s, insts.items[i], i + 1);
  leave_block(s);
}

/* Each level of loops, up to the fifth, makes an access 8 times as costly. */
static void weigh_values(const Spiller *s) {
  static const uint32_t weights[] = {1, 8, 64, 512, 4096, 32768};
  unsigned depth = 0;
  for (uint32_t b = 0; b < s->fn->blocks.count; b++) {
    const Block *block = block_at(s->fn, b);
    if (block->preds[WAVE].count && LIST_LAST(block->preds[WAVE]) > b)
      depth++;
    FOR_EACH_INST (inst, block->insts)
      FOR_EACH_OPERAND (operand, inst)
        if (is_ours(s, operand->value) && !constant_source(s, operand->value))
          s->values[operand->value].weight += weights[MIN(depth, COUNT_OF(weights) - 1)];
    if (block->succs[WAVE].count && block->succs[WAVE].items[0] < b)
      depth--;
  }
  assert_from_passes(s->fn, !depth && "every loop has one back edge");
}

/* A value that is alive at the start of a block needs its slot until the last way in has ended. */
static void keep_slot_into(Spiller *s, Value value, const Block *block) {
  if (s->values[value].slot)
    gt_keep_slot_through(&s->slots, slot_of(s, value),
                         LIST_LAST(block->preds[path_of(s->fn, s->rc)]));
}

/* Removes the spilled phis, and keeps each slot for as long as its value crosses blocks. */
static void finish_block(Spiller *s, uint32_t b) {
  Block *block = block_at(s->fn, b);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < block->insts.count; i++) {
    Inst *inst = block->insts.items[i];
    if (inst->op == OP_PHI && is_spilled(s, result_of(inst)))
      keep_slot_into(s, result_of(inst), block);
    else
      block->insts.items[kept++] = inst;
  }
  block->insts.count = kept;
  const IndexList *live_in = &s->fn->liveness->blocks[b].live_in[s->rc];
  for (uint32_t i = 0; i < live_in->count; i++)
    keep_slot_into(s, live_in->items[i], block);
}

static void spill_class(Function *fn, Arena *scratch, RegClassId rc, int32_t limit) {
  Spiller s = {.fn = fn,
               .scratch = scratch,
               .rc = rc,
               .limit = limit,
               .old_count = fn->values.count,
               .live_out = new_live_set(fn, scratch),
               .values = NEW_ARRAY(scratch, SpillValue, fn->values.count)};
  weigh_values(&s);
  for (Value value = 1; value < s.old_count; value++)
    s.values[value].spilled = is_far(fn, value);
  for (unsigned walk = 0; walk < 2; walk++) {
    s.writing = walk == 1;
    s.slots = (SpillSlots){.arena = scratch};
    for (s.block = 0; s.block < fn->blocks.count; s.block++)
      walk_block(&s);
  }
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    finish_block(&s, b);
  for (Value value = 1; value < s.old_count; value++)
    if (is_far(fn, value) && s.values[value].slot)
      gt_keep_slot_through(&s.slots, slot_of(&s, value), fn->liveness->far_until[value]);
  gt_place_slots(&s.slots, fn, rc);
  fn->liveness = NULL;
}

void gt_spill(Function *fn, Arena *scratch) {
  bool has_room = false;
  for (RegClassId rc = 0; rc < fn->num_classes; rc++) {
    bool has_far = gt_liveness(fn, scratch, rc)->has_far[rc];
    int32_t most = demand_limit(fn).in[rc], limit = gt_spill_limit(fn, rc, most);
    if (has_far || fn->liveness->has_constraints || gt_peak_demand(fn).in[rc] > limit)
      spill_class(fn, scratch, rc, limit);
    has_room |= rc == lane_class(fn) && limit < most;
  }
  if (has_room)
    gt_schedule_reloads(fn, scratch);
}
