/* Follows the accesses that are in flight. Each takes effect at once, but its registers stay out of
 * reach until a wait proves that the hardware, too, would have finished it. */
#include "sim/amdgcn/wave.h"

#include "mc/print.h"

static void mark(Scoreboard *board, const McOperand *operand, unsigned what, Pending pending,
                 unsigned counters) {
  if (operand->kind != MC_REG || operand->reg == REG_NULL)
    return;
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++)
    if (counters >> counter & 1)
      pending.tickets[counter] = board->issued[counter][pending.queue];
  for (unsigned reg = operand->reg; reg < operand->reg + operand->dwords; reg++) {
    board->marks[reg] |= what;
    (what == AWAITS_RESULT ? board->results : board->reads)[reg] = pending;
  }
}

void gt_issue(Wave *wave, const Op *op, MemoryEvent event) {
  Scoreboard *board = &wave->scoreboard;
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++)
    board->issued[counter][event.queue] += event.counters >> counter & 1;
  Pending pending = {.op = op, .lanes = wave->exec, .queue = event.queue};
  mark(board, &op->inst.defs[0], AWAITS_RESULT, pending, event.counters & ~event.source_counters);
  if (event.source_counters)
    mark(board, &op->inst.uses[data_use(op->desc)], AWAITS_READ, pending, event.source_counters);
}

/* With at most n events left on a counter, all but the last n of any ordered queue are done. */
void gt_sim_wait(Wave *wave, const Op *op) {
  Scoreboard *board = &wave->scoreboard;
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++) {
    unsigned left = op->wait.count[counter];
    for (unsigned queue = left ? QUEUE_NONE + 1 : 0; left != NO_WAIT && queue < NUM_QUEUES; queue++)
      if (board->issued[counter][queue] > board->finished[counter][queue] + left)
        board->finished[counter][queue] = board->issued[counter][queue] - left;
  }
}

/* The loosest wait that would end an access. False if it has ended. */
static bool missing_wait(const Wave *wave, const Pending *pending, Wait *wait) {
  const Scoreboard *board = &wave->scoreboard;
  bool is_missing = false;
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++) {
    wait->count[counter] = NO_WAIT;
    uint64_t ticket = pending->tickets[counter];
    if (ticket <= board->finished[counter][pending->queue])
      continue;
    uint64_t later =
        pending->queue == QUEUE_NONE ? 0 : board->issued[counter][pending->queue] - ticket;
    /* A full counter stalls the wave. */
    if (later >= gt_mc_counter_max(wave->st, counter))
      continue;
    wait->count[counter] = (uint8_t)later;
    is_missing = true;
  }
  return is_missing;
}

static _Noreturn void report(const Wave *wave, unsigned reg, const char *verb,
                             const Pending *pending, Wait wait) {
  Arena *arena = &wave->kernel->launch->run_arena;
  Text access = {.arena = arena}, cure = {.arena = arena};
  gt_describe_op(wave, pending->op, &access);
  McInst insts[MAX_WAIT_INSTS];
  unsigned count = gt_mc_build_wait(wave->st, wait, insts);
  for (unsigned i = 0; i < count; i++) {
    gt_text_string(&cure, i ? "' and '" : "");
    gt_mc_print(&cure, wave->st, &insts[i], NULL);
  }
  uint64_t lanes = pending->lanes & wave->exec ? pending->lanes & wave->exec : pending->lanes;
  gt_fault(&wave->state, reg >= REG_VGPR0 && lanes ? (int)count_trailing_zeros(lanes) : NO_LANE,
           "%s %s before %s has finished; the wait '%s' is missing", verb,
           gt_register_name(wave, reg, 1).text, access.data, cure.data);
}

/* Whether the result of `op` is sure to arrive after that of an earlier access. */
static bool lands_after(const Wave *wave, const Op *op, const Pending *earlier) {
  unsigned queue = op->desc->space == SPACE_FLAT ? QUEUE_VECTOR : op->event.queue;
  return queue != QUEUE_NONE && queue == earlier->queue &&
         (queue == QUEUE_LDS || gt_has_feature(wave->st, FEATURE_VMEM_WRITE_VGPR_IN_ORDER));
}

static void check_marked(Wave *wave, const Op *op, unsigned reg, bool writes) {
  Scoreboard *board = &wave->scoreboard;
  Wait wait;
  if (board->marks[reg] & AWAITS_RESULT) {
    const Pending *pending = &board->results[reg];
    if (!missing_wait(wave, pending, &wait))
      board->marks[reg] &= ~AWAITS_RESULT;
    else if (!writes || !lands_after(wave, op, pending))
      report(wave, reg, writes ? "overwrites" : "reads", pending, wait);
  }
  if (writes && (board->marks[reg] & AWAITS_READ)) {
    if (missing_wait(wave, &board->reads[reg], &wait))
      report(wave, reg, "overwrites", &board->reads[reg], wait);
    board->marks[reg] &= ~AWAITS_READ;
  }
}

static inline void check_range(Wave *wave, const Op *op, unsigned first, unsigned dwords,
                               bool writes) {
  for (unsigned reg = first; reg < first + dwords; reg++)
    if (wave->scoreboard.marks[reg])
      check_marked(wave, op, reg, writes);
}

void gt_check_read(Wave *wave, unsigned reg) {
  check_range(wave, wave->op, reg, 1, false);
}

void gt_check_waits(Wave *wave, const Op *op) {
  const McInst *inst = &op->inst;
  uint32_t flags = op->desc->flags;
  /* A load into half of a register does not read the other half. */
  unsigned merged = op->desc->space && (flags & INST_ACCUMULATES) ? data_use(op->desc) : UINT8_MAX;
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (inst->uses[i].kind == MC_REG && i != merged)
      check_range(wave, op, inst->uses[i].reg, inst->uses[i].dwords, false);
  if (flags & INST_READS_VCC)
    check_range(wave, op, REG_VCC, wave->st->wave_size / 32, false);
  for (unsigned i = 0; i < inst->num_defs; i++)
    check_range(wave, op, inst->defs[i].reg, inst->defs[i].dwords, true);
}
