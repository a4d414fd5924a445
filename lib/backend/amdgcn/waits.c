/* Waits for each memory access as late as possible, and for no more accesses than it must. For
 * every register that an access has yet to write, or to read, it keeps how many later accesses have
 * joined the same queue; where paths meet, the smaller number holds. */
#include "isa/amdgcn/waits.h"

#include "backend/amdgcn/flow.h"
#include "backend/amdgcn/machine.h"
#include "ir/assembly.h"

/* Stands for memory that a scalar load is reading, which a vector store must not overtake. */
enum { SCALAR_READ_MEMORY = NUM_SCALAR_REGS };
/* Likewise for the LDS that a load goes straight to. */
enum { FILLED_LDS = SCALAR_READ_MEMORY + 1 };

/* Registers that an access has yet to write, or to read if `is_source`. */
typedef struct PendingRegs {
  uint16_t reg;
  uint8_t dwords, counter, queue, route;
  bool is_source;
  uint8_t later; /* The accesses that have joined its queue since. */
} PendingRegs;

typedef struct WaitState {
  LIST(PendingRegs) pending;
  uint8_t busy; /* The counters that may be above zero. */
} WaitState;

typedef struct WaitInserter {
  Function *fn;
  Arena *scratch;
  uint32_t block;
  WaitState now, *at_start;
  uint16_t num_pending[NUM_REGS];
  Wait needed; /* By the current instruction. */
} WaitInserter;

static void count_pending(WaitInserter *w, const PendingRegs *pending, int change) {
  for (unsigned reg = pending->reg; reg < pending->reg + pending->dwords; reg++)
    w->num_pending[reg] = (uint16_t)(w->num_pending[reg] + change);
}

static void add_pending(WaitInserter *w, PendingRegs pending) {
  count_pending(w, &pending, 1);
  LIST_PUSH(w->scratch, w->now.pending, pending);
}

static bool is_pending(const WaitInserter *w, Operand operand) {
  for (unsigned i = 0; (operand.flags & OPERAND_PLACED) && i < operand.dwords; i++)
    if (w->num_pending[operand.reg + i])
      return true;
  return false;
}

/* `writer` is the event of an instruction that writes the operand; NULL for one that reads it. */
static void need_operand(WaitInserter *w, Operand operand, const MemoryEvent *writer) {
  if (!is_pending(w, operand))
    return;
  /* ACO lets one read of LDS overwrite the result of another, but LLVM does not. */
  unsigned route = writer && writer->route != RETURN_LDS ? writer->route : RETURN_UNORDERED;
  FOR_EACH_IN (PendingRegs, pending, w->now.pending.items, w->now.pending.count) {
    if (!overlaps(operand, physical(pending->reg, pending->dwords)) ||
        (pending->is_source && !writer))
      continue;
    if (route && route == pending->route && !pending->is_source)
      continue;
    uint8_t *count = &w->needed.count[pending->counter];
    assert(pending->later < NO_WAIT);
    *count = MIN(*count, pending->later);
  }
}

/* Drops what `needed` waits for. */
static void note_wait(WaitInserter *w) {
  uint32_t kept = 0;
  FOR_EACH_IN (PendingRegs, pending, w->now.pending.items, w->now.pending.count) {
    if (pending->later >= w->needed.count[pending->counter])
      count_pending(w, pending, -1);
    else
      w->now.pending.items[kept++] = *pending;
  }
  w->now.pending.count = kept;
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++)
    if (w->needed.count[counter] == 0)
      w->now.busy &= (uint8_t)~(1U << counter);
}

static void put_wait(WaitInserter *w) {
  McInst waits[MAX_WAIT_INSTS];
  unsigned count = gt_mc_build_wait(w->fn->st, w->needed, waits);
  assert(count <= MAX_WAIT_INSTS);
  for (unsigned i = 0; i < count; i++)
    append_inst(w->fn, w->block, gt_from_mc(w->fn, &waits[i]));
  note_wait(w);
}

/* A wait of the program's own spares one of ours. */
static void follow_assembly(WaitInserter *w, const Inst *inst) {
  if (inst_desc(inst)->kind != KIND_WAIT)
    return;
  w->needed = gt_mc_wait_of(w->fn->st, inst->assembly->line);
  note_wait(w);
}

static void add_event(WaitInserter *w, const Inst *inst, MemoryEvent event, Counter counter) {
  unsigned most = gt_mc_counter_max(w->fn->st, counter) - 1;
  FOR_EACH_IN (PendingRegs, pending, w->now.pending.items, w->now.pending.count)
    if (event.queue && pending->queue == event.queue && pending->counter == counter &&
        pending->later < most)
      pending->later++;
  PendingRegs pending = {.counter = (uint8_t)counter, .queue = event.queue, .route = event.route};
  pending.is_source = event.source_counters >> counter & 1;
  const Operand *guarded = pending.is_source ? &uses_of(inst)[inst->num_uses - 1] : defs_of(inst);
  for (unsigned left = pending.is_source ? 1 : inst->num_defs; left; left--, guarded++) {
    pending.reg = guarded->reg;
    pending.dwords = guarded->dwords;
    add_pending(w, pending);
  }
  if (inst_desc(inst)->kind == KIND_TO_LDS)
    add_pending(w, (PendingRegs){FILLED_LDS, 1, (uint8_t)counter, event.queue, 0, false, 0});
  if (inst_desc(inst)->unit == UNIT_SMEM && !(inst->flags & GPUTD_INVARIANT) &&
      !w->num_pending[SCALAR_READ_MEMORY])
    add_pending(w, (PendingRegs){.reg = SCALAR_READ_MEMORY,
                                 .dwords = 1,
                                 .counter = (uint8_t)counter,
                                 .is_source = true});
}

static MemoryEvent event_of(const Function *fn, const Inst *inst) {
  unsigned unit = is_machine_op(inst->op) ? inst_desc(inst)->unit : UNIT_SALU;
  if (unit == UNIT_SALU || unit == UNIT_VALU)
    return (MemoryEvent){0};
  McInst mc;
  gt_to_mc(fn, inst, &mc);
  return gt_mc_memory_event(fn->st, &mc);
}

static bool wait_before(WaitInserter *w, const Inst *inst, const MemoryEvent *event) {
  static const Wait nothing = {{NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT}};
  w->needed = nothing;
  FOR_EACH_USE (use, inst)
    need_operand(w, *use, NULL);
  FOR_EACH_DEF (def, inst)
    need_operand(w, *def, event);
  if (event->counters && (inst_desc(inst)->flags & INST_STORES) &&
      inst->space != GPUTD_SPACE_LOCAL && inst->space != GPUTD_SPACE_PRIVATE)
    need_operand(w, physical(SCALAR_READ_MEMORY, 1), event);
  if (inst->op == PSEUDO_DRAIN
          ? payload_of(inst)->counters >> COUNTER_LDS & 1
          : inst->space == GPUTD_SPACE_LOCAL || inst->space == GPUTD_SPACE_FLAT)
    need_operand(w, physical(FILLED_LDS, 1), NULL);
  for (unsigned counter = 0; inst->op == PSEUDO_DRAIN && counter < NUM_COUNTERS; counter++)
    if ((payload_of(inst)->counters & w->now.busy) >> counter & 1)
      w->needed.count[counter] = 0;
  return memcmp(&w->needed, &nothing, sizeof nothing) != 0;
}

static void forget_pending(WaitInserter *w) {
  for (; w->now.pending.count; w->now.pending.count--)
    count_pending(w, &LIST_LAST(w->now.pending), -1);
}

/* A callee waits for this code's accesses, and for its own. */
static void return_from_call(WaitInserter *w) {
  forget_pending(w);
  w->now.busy = (uint8_t)(ALL_COUNTERS & ~counters_at_calls(w->fn));
}

static void visit(void *pass, uint32_t block, const InstList *insts) {
  WaitInserter *w = pass;
  const WaitState *start = &w->at_start[block];
  forget_pending(w);
  for (uint32_t i = 0; i < start->pending.count; i++)
    add_pending(w, start->pending.items[i]);
  assert(w->num_pending[SCALAR_READ_MEMORY] <= start->pending.count &&
         "the last block is forgotten");
  w->now.busy = start->busy;
  w->block = block;
  FOR_EACH_INST (inst, *insts) {
    MemoryEvent event = event_of(w->fn, inst);
    if ((w->now.pending.count || inst->op == PSEUDO_DRAIN) && wait_before(w, inst, &event))
      put_wait(w);
    /* Nothing can go between the halves of a pair. */
    if ((inst->flags & ISSUES_WITH_NEXT) && inst_at + 1 != inst_end &&
        wait_before(w, inst_at[1], &event))
      put_wait(w);
    if (inst->flags & HAS_ASSEMBLY)
      follow_assembly(w, inst);
    if (inst->op != PSEUDO_DRAIN)
      LIST_PUSH(&w->fn->arena, block_at(w->fn, block)->insts, inst);
    if (is_opcode(inst, AMD_s_swappc_b64))
      return_from_call(w);
    w->now.busy |= event.counters;
    for (unsigned left = event.counters; left; left &= left - 1)
      add_event(w, inst, event, (Counter)count_trailing_zeros(left));
  }
}

static bool merge_pending(WaitInserter *w, WaitState *into, const PendingRegs *pending) {
  FOR_EACH_IN (PendingRegs, twin, into->pending.items, into->pending.count) {
    if (twin->reg == pending->reg && twin->dwords == pending->dwords &&
        twin->counter == pending->counter && twin->queue == pending->queue &&
        twin->route == pending->route && twin->is_source == pending->is_source) {
      bool is_sooner = pending->later < twin->later;
      twin->later = MIN(twin->later, pending->later);
      return is_sooner;
    }
  }
  LIST_PUSH(w->scratch, into->pending, *pending);
  return true;
}

static bool merge(void *pass, uint32_t block) {
  WaitInserter *w = pass;
  WaitState *into = &w->at_start[block];
  bool changed = w->now.busy & ~into->busy;
  into->busy |= w->now.busy;
  for (uint32_t i = 0; i < w->now.pending.count; i++)
    changed |= merge_pending(w, into, &w->now.pending.items[i]);
  return changed;
}

void gt_insert_waits(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_LOWERED);
  WaitInserter w = {
      .fn = fn, .scratch = scratch, .at_start = NEW_ARRAY(scratch, WaitState, fn->blocks.count)};
  w.at_start[0].busy = fn->is_kernel ? 0 : ALL_COUNTERS;
  gt_flow_forward(fn, scratch, (FlowPass){visit, merge}, &w);
}
