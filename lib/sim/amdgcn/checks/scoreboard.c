/* Follows the accesses that are in flight. Each takes effect at once, but its registers stay out of
 * reach until a wait proves that the hardware, too, would have finished it. */
#include "sim/amdgcn/wave.h"

#include "isa/amdgcn/syntax/syntax.h"
#include "target/properties.h"

#include <assert.h>

static uint64_t digest_operand(const McOperand *operand) {
  if (operand->kind != MC_REG)
    return 0;
  /* The low SGPRs and the low VGPRs are the busiest, so they get different bits. */
  unsigned shift = (operand->reg + (operand->reg < REG_VGPR0 ? 32 : 0)) % 64;
  uint64_t bits = low_mask(operand->dwords);
  return bits << shift | bits >> 1 >> (63 - shift);
}

uint64_t gt_digest_registers(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  uint64_t digest = desc->space == SPACE_IMAGE || (desc->flags & INST_READS_VCC) ? UINT64_MAX : 0;
  for (unsigned i = 0; i < inst->num_uses; i++)
    digest |= digest_operand(&inst->uses[i]);
  for (unsigned i = 0; i < inst->num_defs; i++)
    digest |= digest_operand(&inst->defs[i]);
  return digest;
}

/* Counts an event, and enters in `pending` its place on the counters that guard a register. */
static void count(Scoreboard *board, MemoryEvent event, unsigned guards, PendingAccess *pending) {
  for (unsigned left = event.counters; left; left &= left - 1) {
    unsigned counter = count_trailing_zeros(left);
    uint64_t ticket = ++board->issued[counter][event.queue];
    if (guards >> counter & 1) {
      pending->counters |= 1U << counter;
      pending->queues[counter] = event.queue;
      pending->tickets[counter] = ticket;
    }
  }
}

static void mark(Scoreboard *board, const McOperand *operand, unsigned what,
                 const PendingAccess *pending) {
  if (operand->kind != MC_REG || operand->reg == REG_NULL)
    return;
  PendingAccess *accesses = what == AWAITS_RESULT ? board->results : board->reads;
  for (unsigned reg = operand->reg; reg < operand->reg + operand->dwords; reg++) {
    board->marks[reg] |= what;
    if (&accesses[reg] != pending)
      accesses[reg] = *pending;
  }
  uint64_t digest = digest_operand(operand);
  for (unsigned left = pending->counters; left; left &= left - 1)
    board->guarded[count_trailing_zeros(left)] |= digest;
  board->any_guarded |= digest;
}

void gt_issue(Wave *wave, const Op *op) {
  Scoreboard *board = &wave->scoreboard;
  MemoryEvent event = op->event;
  if (event.source_counters) {
    PendingAccess data = {.op = op, .lanes = wave->exec};
    count(board, (MemoryEvent){.counters = event.source_counters, .queue = event.queue}, UINT8_MAX,
          &data);
    mark(board, &op->inst.uses[data_use(op->desc)], AWAITS_READ, &data);
    event.counters &= ~event.source_counters;
  }
  /* It is made in its place, as the host stalls if it copies what it has just put together. */
  const McOperand *first = &op->inst.defs[0];
  bool has_place = op->inst.num_defs && first->kind == MC_REG && first->reg != REG_NULL;
  PendingAccess unused, *result = has_place ? &board->results[first->reg] : &unused;
  *result = (PendingAccess){.op = op, .lanes = wave->exec};
  count(board, event, UINT8_MAX, result);
  for (unsigned i = 0; i < op->inst.num_defs; i++)
    mark(board, &op->inst.defs[i], AWAITS_RESULT, result);
}

void gt_issue_fill(Wave *wave, const Op *op, uint32_t start, uint32_t slot_bytes) {
  Scoreboard *board = &wave->scoreboard;
  if (!wave->fills)
    wave->fills = NEW_ARRAY(&wave->dispatch->launch->run_arena, LdsFill, MAX_LDS_FILLS);
  wave->dispatch->fills_lds = true;
  board->first_fill += board->num_fills - board->first_fill == MAX_LDS_FILLS;
  LdsFill *fill = &wave->fills[board->num_fills++ % MAX_LDS_FILLS];
  *fill = (LdsFill){{.op = op, .lanes = wave->exec}, start, slot_bytes};
  count(board, op->event, UINT8_MAX, &fill->access);
}

/* Only the sides that its lanes went to guard the result. From gfx10 it keeps its place in both
 * queues. Before that, the idle side ends early, and using both gives no order at all. */
void gt_issue_flat(Wave *wave, const Op *op, uint64_t lanes_in_lds) {
  Scoreboard *board = &wave->scoreboard;
  bool keeps_order = flat_keeps_its_order(wave->st);
  bool is_mixed = lanes_in_lds && lanes_in_lds != wave->exec;
  PendingAccess result = {.op = op, .lanes = wave->exec};
  for (unsigned in_lds = 0; in_lds < 2; in_lds++) {
    MemoryEvent event = gt_mc_flat_event(wave->st, &op->inst, in_lds);
    bool is_used = is_mixed || in_lds == (lanes_in_lds != 0);
    if (is_mixed && !keeps_order)
      event.queue = QUEUE_NONE;
    if (is_used || keeps_order)
      count(board, event, is_used ? UINT8_MAX : 0, &result);
  }
  mark(board, &op->inst.defs[0], AWAITS_RESULT, &result);
}

/* With at most n events left on a counter, all but the last n of any ordered queue are done. */
void gt_sim_wait(Wave *wave, const Op *op) {
  Scoreboard *board = &wave->scoreboard;
  board->any_guarded = 0;
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++) {
    unsigned left = op->wait.count[counter];
    if (left == 0)
      board->guarded[counter] = 0;
    board->any_guarded |= board->guarded[counter];
    if (left == NO_WAIT)
      continue;
    for (unsigned queue = 0; queue < NUM_QUEUES; queue++) {
      uint64_t issued = board->issued[counter][queue], *finished = &board->finished[counter][queue];
      if ((queue != QUEUE_NONE || left == 0) && issued > *finished + left)
        *finished = issued - left;
    }
  }
}

/* The loosest wait that would end an access. False if it has ended. */
static bool missing_wait(const Wave *wave, const PendingAccess *pending, Wait *wait) {
  const Scoreboard *board = &wave->scoreboard;
  bool is_missing = false;
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++) {
    wait->count[counter] = NO_WAIT;
    uint64_t ticket = pending->tickets[counter];
    unsigned queue = pending->queues[counter];
    if (ticket <= board->finished[counter][queue])
      continue;
    assert(ticket <= board->issued[counter][queue] && "tickets are given in the order of issue");
    uint64_t later = queue == QUEUE_NONE ? 0 : board->issued[counter][queue] - ticket;
    /* A full counter stalls the wave. */
    if (later >= gt_mc_counter_max(wave->st, counter))
      continue;
    wait->count[counter] = (uint8_t)later;
    is_missing = true;
  }
  return is_missing;
}

/* "ACCESS has finished; the wait 'WAIT' is missing" */
static const char *describe_missing(const Wave *wave, const PendingAccess *pending, Wait wait) {
  Text text = {.arena = &wave->dispatch->launch->run_arena};
  gt_describe_op(wave, pending->op, &text);
  McInst insts[MAX_WAIT_INSTS];
  unsigned count = gt_mc_build_wait(wave->st, wait, insts);
  for (unsigned i = 0; i < count; i++) {
    gt_text_string(&text, i ? "' and '" : " has finished; the wait '");
    gt_amdgcn_print(&text, wave->st, &insts[i], NULL);
  }
  gt_text_string(&text, "' is missing");
  return text.data;
}

static bool loads_half(const Op *op) {
  return op->desc->space && (op->desc->flags & INST_ACCUMULATES) && op->desc->bytes <= 2;
}

/* Such a load can disturb the other half, but not for a later access in its own queue.
 * Source: llvm/llvm-project#157795 and #194477. */
static bool stores_other_half(const Op *op, const Op *load, unsigned reg) {
  const InstDesc *desc = op->desc;
  return loads_half(load) && load->desc->unit == UNIT_LDS && desc->unit == UNIT_LDS &&
         (desc->flags & INST_STORES) && desc->bytes <= 2 && op->inst.uses[0].reg != reg &&
         ((desc->flags ^ load->desc->flags) & INST_HIGH_HALF);
}

static void report(const Wave *wave, unsigned reg, const char *verb, const PendingAccess *pending,
                   Wait wait) {
  if (!gt_is_new_finding(&wave->state, FINDING(MISSING_WAIT, NO_LANE)))
    return;
  uint64_t lanes = pending->lanes & wave->exec ? pending->lanes & wave->exec : pending->lanes;
  int lane = reg >= REG_VGPR0 && lanes ? (int)count_trailing_zeros(lanes) : NO_LANE;
  bool is_erratum = loads_half(pending->op) && gt_has_feature(wave->st, FEATURE_D16_WRITE_VGPR32);
  gt_report(&wave->state, FINDING(MISSING_WAIT, lane), "%s %s before %s%s", verb,
            gt_register_name(wave, reg, 1).text, describe_missing(wave, pending, wait),
            is_erratum ? ", even for the other half, which LLVM 21 does not know" : "");
}

static bool fills_address(const LdsFill *fill, uint32_t address) {
  uint32_t slot = (address - fill->start) / fill->slot_bytes;
  return slot < MAX_LANES && (fill->access.lanes >> slot & 1);
}

void gt_check_fills(Wave *wave, unsigned lane, uint32_t address, unsigned bytes) {
  const Workgroup *group = wave->state.group;
  for (unsigned index = 0; index < group->num_waves; index++) {
    Wave *owner = (Wave *)group->waves[index];
    Scoreboard *board = &owner->scoreboard;
    Wait wait;
    while (board->first_fill != board->num_fills &&
           !missing_wait(owner, &owner->fills[board->first_fill % MAX_LDS_FILLS].access, &wait))
      board->first_fill++;
    for (uint32_t i = board->first_fill; i != board->num_fills; i++) {
      const LdsFill *fill = &owner->fills[i % MAX_LDS_FILLS];
      if ((fills_address(fill, address) || fills_address(fill, address + bytes - 1)) &&
          missing_wait(owner, &fill->access, &wait) &&
          gt_is_new_finding(&wave->state, FINDING(MISSING_WAIT, NO_LANE)))
        gt_report(&wave->state, FINDING(MISSING_WAIT, lane),
                  "uses LDS offset %u before wave %u's %s", address, index,
                  describe_missing(owner, &fill->access, wait));
    }
  }
}

/* Whether the result of `op` is sure to arrive after that of an earlier access, which still
 * lacks the wait `missing`. A flat access with nothing left in LDS is like a global one. */
static bool lands_after(const Wave *wave, const Op *op, const Op *earlier, Wait missing) {
  MemoryEvent event = earlier->event;
  if (earlier->desc->space == SPACE_FLAT && missing.count[COUNTER_LDS] == NO_WAIT)
    event = gt_mc_flat_event(wave->st, &earlier->inst, false);
  return op->event.route != RETURN_UNORDERED && op->event.route == event.route;
}

static void check_marked(Wave *wave, const Op *op, unsigned reg, bool writes) {
  Scoreboard *board = &wave->scoreboard;
  Wait wait;
  if (board->marks[reg] & AWAITS_RESULT) {
    const PendingAccess *pending = &board->results[reg];
    if (!missing_wait(wave, pending, &wait))
      board->marks[reg] &= ~AWAITS_RESULT;
    else if (writes ? !lands_after(wave, op, pending->op, wait)
                    : !stores_other_half(op, pending->op, reg))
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
