/* Holds the instructions that a wave executes against the hazard table. Code meets the same few
 * states again and again, so each instruction remembers its last verdict. */
#include "sim/amdgcn/wave.h"

#include "isa/amdgcn/syntax/syntax.h"

enum { FIRST_SLOTS = 256 };

/* The entries past num_recent are unused. */
static size_t used_bytes(const HazardState *state) {
  return offsetof(HazardState, recent) + state->num_recent * sizeof(RecentAccess);
}

static const HazardState **slot_for(const HazardStates *states, const HazardState *state) {
  uint64_t hash = 0;
  size_t bytes = used_bytes(state);
  for (size_t i = 0; i + sizeof hash <= bytes; i += sizeof hash) {
    uint64_t word;
    memcpy(&word, (const char *)state + i, sizeof word);
    hash = (hash >> 32 ^ hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  }
  for (hash >>= 32;; hash++) {
    const HazardState **slot = &states->slots[hash & (states->num_slots - 1)];
    if (!*slot || memcmp(*slot, state, bytes) == 0)
      return slot;
  }
}

static void grow(Arena *arena, HazardStates *states) {
  HazardStates old = *states;
  states->num_slots = MAX(2 * old.num_slots, FIRST_SLOTS);
  states->slots = NEW_ARRAY(arena, const HazardState *, states->num_slots);
  for (uint32_t i = 0; i < old.num_slots; i++)
    if (old.slots[i])
      *slot_for(states, old.slots[i]) = old.slots[i];
}

const HazardState *gt_intern_hazards(Dispatch *dispatch, const HazardState *state) {
  Arena *arena = &dispatch->launch->code->arena;
  HazardStates *states = &dispatch->code->hazard_states;
  if (states->count >= states->num_slots / 2)
    grow(arena, states);
  const HazardState **slot = slot_for(states, state);
  if (!*slot) {
    *slot = memcpy(NEW_UNINITIALIZED(arena, HazardState, 1), state, sizeof *state);
    states->count++;
  }
  return *slot;
}

static bool find_hazard(const gputd_subtarget *st, const HazardState *state, const Op *op,
                        Hazard *hazard) {
  if (op->partner)
    return gt_hazard_check_pair(st, state, &op->inst, &op->partner->inst, hazard);
  *hazard = (Hazard){.name = state->as_llvm_22 ? NULL : gt_form_erratum(st, &op->inst)};
  return hazard->name || gt_hazard_check(st, state, &op->inst, hazard);
}

/* LLVM 22 does not give a generic target the faults of all its members. */
static const gputd_subtarget *as_llvm_22_sees(const gputd_subtarget *st, gputd_subtarget *storage) {
  if (!st->generic_version)
    return st;
  *storage = *st;
  storage->generic_version = 0;
  return storage;
}

static void report(const Wave *wave, const Op *op, Hazard hazard) {
  if (!gt_is_new_finding(&wave->state, FINDING(HAZARD, NO_LANE)))
    return;
  Text text = {.arena = &wave->dispatch->launch->run_arena};
  gt_text_string(&text, hazard.name);
  if (hazard.cure.opcode) {
    gt_text_string(&text, "; it needs '");
    gt_amdgcn_print(&text, wave->st, &hazard.cure, NULL);
    gt_text_string(&text, "' before it");
  }
  HazardState lenient = *wave->hazards;
  lenient.as_llvm_22 = true;
  gputd_subtarget storage;
  if (!find_hazard(as_llvm_22_sees(wave->st, &storage), &lenient, op, &hazard))
    gt_text_string(&text,
                   "; LLVM 22 lacks this rule, so recompile with gputd or allow llvm-22-hazards");
  gt_report(&wave->state, FINDING(HAZARD, NO_LANE), "breaks a hazard: %s", text.data);
}

static void check_control(const Wave *wave, const Op *op, Clause *clause) {
  const char *broken = gt_mc_follow_clause(wave->st, clause, &op->inst);
  if ((op->desc->flags & INST_HAS_TARGET) && gt_misses_branch_target(wave->st, op->inst.imm))
    broken = "the chip mistakes a branch of this distance";
  if (broken)
    gt_report(&wave->state, FINDING(HAZARD, NO_LANE), "breaks a hazard: %s", broken);
}

void gt_check_hazards(Wave *wave, Op *op) {
  HazardState state = *wave->hazards;
  gputd_subtarget storage;
  const gputd_subtarget *st = state.as_llvm_22 ? as_llvm_22_sees(wave->st, &storage) : wave->st;
  Hazard hazard;
  if (find_hazard(st, &state, op, &hazard))
    report(wave, op, hazard);
  check_control(wave, op, &state.clause);
  if (op->partner)
    gt_hazard_advance_pair(st, &state, &op->inst, &op->partner->inst);
  else
    gt_hazard_advance(st, &state, &op->inst);
  op->safe_in = wave->hazards;
  op->leaves = gt_intern_hazards(wave->dispatch, &state);
}
