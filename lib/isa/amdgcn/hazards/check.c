/* Holds an instruction against the rules of the causes in force, and builds the cure. */
#include "isa/amdgcn/encoding/encode.h"
#include "isa/amdgcn/hazards/table.h"
#include "target/properties.h"

#include <assert.h>
#include <string.h>

typedef struct HazardCheck {
  const gputd_subtarget *st;
  const HazardState *state;
  const McInst *inst;
  InstView view;
  const Rule *broken;
  unsigned reg;
  unsigned missing; /* Wait states; the most for a rule that another cure ends. */
} HazardCheck;

enum { NOT_RECENT = 255, ANY_OTHER_CURE = 255 };

static bool touches(const Touch *touch, const RecentAccess *access) {
  return ranges_overlap(touch->reg, touch->dwords, access->reg, access->dwords);
}

/* The age of the last VALU write of a source, and whether a join has blurred it. */
static unsigned age_of_source(const HazardState *state, const Touch *touch, bool *joined) {
  unsigned age = NOT_RECENT;
  for (const RecentAccess *access = state->recent; access < state->recent + state->num_recent;
       access++)
    if (access->cause == CAUSE_VALU_FORWARDS && touches(touch, access)) {
      age = MIN(age, access->age);
      *joined |= access->marks & MARK_JOINED;
    }
  return age;
}

/* One source is at most 4 VALU instructions old. Another was written at most 3 before it, with a
 * write of EXEC between. After a join the order is unknown, so being recent is enough. */
static bool straddles_exec_write(const HazardCheck *check) {
  const HazardState *state = check->state;
  unsigned ages[COUNT_OF(check->view.touches)], count = 0, newest = NOT_RECENT;
  bool joined = false;
  for (unsigned i = 0; i < check->view.num_touches; i++) {
    const Touch *touch = &check->view.touches[i];
    unsigned age = touch->roles & VECTOR(USES) ? age_of_source(state, touch, &joined) : NOT_RECENT;
    if (age != NOT_RECENT)
      ages[count++] = age;
    newest = MIN(newest, age);
  }
  if (count < 2 || newest > 4)
    return false;
  for (const RecentAccess *write = state->recent; write < state->recent + state->num_recent;
       write++)
    for (unsigned i = 0; write->cause == CAUSE_SALU_WRITES_EXEC && i < count; i++)
      if (joined || (write->age > newest && ages[i] >= write->age && ages[i] - newest <= 3))
        return true;
  return false;
}

static bool any_opcode_chains(const HazardCheck *check) {
  return check->state->as_llvm_22 || (check->state->as_llvm && !only_one_opcode_chains(check->st));
}

static bool condition_holds(const HazardCheck *check, const Rule *rule, const RecentAccess *access,
                            const Touch *touch) {
  bool same_registers = access->reg == touch->reg && access->dwords == touch->dwords;
  bool same_opcode = access->opcode == check->inst->opcode;
  switch (rule->when) {
  case WHEN_VGPR:
    return touch->reg < REG_AGPR0;
  case WHEN_SAME_REGISTERS:
    return same_registers || !access->opcode;
  case WHEN_NOT_CHAINED:
    return !same_registers || !(same_opcode || any_opcode_chains(check));
  case WHEN_OTHER_OPCODE:
    return !same_opcode;
  case WHEN_NOT_FROM_DOT:
    return gt_inst_descs[access->opcode].kind != KIND_DOT;
  case WHEN_NOT_JUST_BEFORE:
    return access->age > 0 || (access->marks & MARK_JOINED);
  case WHEN_STRADDLES_EXEC_WRITE:
    return straddles_exec_write(check);
  default:
    return true;
  }
}

static unsigned wait_states_needed(const HazardCheck *check, const Rule *rule,
                                   const RecentAccess *access) {
  const uint8_t *by_passes = rule->wait_states;
  unsigned needed = MAX(MAX(by_passes[0], by_passes[1]), MAX(by_passes[2], by_passes[3]));
  unsigned passes = access->opcode ? passes_of(check->st, access) : 0;
  if (passes) {
    assert(is_power_of_two(passes) && passes >= 2 && passes <= MOST_PASSES);
    needed = by_passes[count_trailing_zeros(passes) - 1];
  }
  return check->state->as_llvm && rule->llvm_keeps ? rule->llvm_keeps - 1U : needed;
}

static void report(HazardCheck *check, const Rule *rule, unsigned reg, unsigned missing) {
  if (missing <= check->missing)
    return;
  check->broken = rule;
  check->reg = reg;
  check->missing = missing;
}

static bool is_hidden_from_llvm_22(const HazardState *state, const RecentAccess *access,
                                   const Touch *touch) {
  unsigned group = state->as_llvm_22 ? gt_hazard_causes[access->cause].llvm_22_group : 0;
  for (unsigned i = 0; group && i < state->num_recent; i++) {
    const RecentAccess *later = &state->recent[i];
    if (gt_hazard_causes[later->cause].llvm_22_group == group && later->age < access->age &&
        touches(touch, later))
      return true;
  }
  return false;
}

static void check_recent(HazardCheck *check, unsigned cause, const Rule *rule, const Touch *touch) {
  const HazardState *state = check->state;
  for (const RecentAccess *access = state->recent; access < state->recent + state->num_recent;
       access++) {
    if (access->cause != cause || !touches(touch, access) ||
        !condition_holds(check, rule, access, touch) ||
        is_hidden_from_llvm_22(state, access, touch))
      continue;
    unsigned needed = wait_states_needed(check, rule, access);
    if (rule->cure != CURE_NOPS)
      report(check, rule, touch->reg, rule->cure == CURE_ONE_NOP ? 1 : ANY_OTHER_CURE);
    else if (needed > access->age)
      report(check, rule, touch->reg, needed - access->age);
  }
}

static void check_lasting(HazardCheck *check, unsigned cause, const Rule *rule,
                          const Touch *touch) {
  assert(touch->reg + touch->dwords <= NUM_SCALAR_REGS &&
         "lasting causes concern scalar registers");
  for (unsigned reg = touch->reg; reg < touch->reg + touch->dwords; reg++)
    if (check->state->lasting[cause][reg / 64] >> reg % 64 & 1)
      report(check, rule, reg, ANY_OTHER_CURE);
}

static bool is_demanded(const HazardState *state, const Rule *rule) {
  if (state->as_llvm && (rule->llvm_keeps == 1 || rule->only_llvm_22))
    return false;
  return !state->as_llvm_22 || !rule->llvm_22_ignores;
}

static void check_rule(HazardCheck *check, unsigned cause, const Rule *rule) {
  const HazardState *state = check->state;
  if (!applies_to(&rule->chips, check->st) || !is_demanded(state, rule) ||
      (rule->between && !(state->live >> rule->between & 1)))
    return;
  for (unsigned i = 0; i < check->view.num_touches; i++) {
    const Touch *touch = &check->view.touches[i];
    if (!(touch->roles & rule->match.roles))
      continue;
    if (cause < FIRST_AGING_CAUSE)
      check_lasting(check, cause, rule, touch);
    else
      check_recent(check, cause, rule, touch);
  }
}

static McInst move(unsigned opcode, McOperand to, McOperand from) {
  return (McInst){
      .opcode = (uint16_t)opcode, .num_defs = 1, .num_uses = 1, .defs = {to}, .uses = {from}};
}

static McInst counter_wait(const gputd_subtarget *st, Counter counter) {
  Wait wait = wait_for_nothing();
  wait.count[counter] = 0;
  McInst insts[MAX_WAIT_INSTS];
  gt_mc_build_wait(st, wait, insts);
  return insts[0];
}

static McInst cure_for(const HazardCheck *check) {
  const McOperand vcc = mc_register(REG_VCC, 2);
  unsigned longest_nop = has_long_nops(check->st) ? 16 : 8;
  switch (check->broken->cure) {
  case CURE_VECTOR_NOP:
    return (McInst){.opcode = AMD_v_nop};
  case CURE_SALU:
    return move(AMD_s_mov_b32, mc_register(REG_NULL, 1), mc_immediate(0, 1));
  case CURE_VALU: /* The hardware drops a v_nop too early to help. */
    return move(AMD_v_mov_b32, check->inst->uses[0], check->inst->uses[0]);
  case CURE_REWRITE_VCC:
    return move(AMD_s_mov_b64, vcc, vcc);
  case CURE_WAIT_FOR_LDS:
    return counter_wait(check->st, COUNTER_LDS);
  case CURE_WAIT_FOR_STORES:
    return counter_wait(check->st, COUNTER_STORE);
  case CURE_WAIT_FOR_VALU:
    return gt_mc_build_dependency_wait(check->st, 1U << ((check->reg & ~1U) == REG_VCC
                                                             ? DEPENDENCY_VALU_WRITES_VCC
                                                             : DEPENDENCY_VALU_WRITES_SGPR));
  case CURE_DEPENDENCY:
    return gt_mc_build_dependency_wait(check->st, 1U << check->broken->dependency);
  default:
    return (McInst){.opcode = AMD_s_nop, .imm = (int32_t)MIN(check->missing, longest_nop) - 1};
  }
}

static inline void run_check(HazardCheck *check, const gputd_subtarget *st,
                             const HazardState *state, const McInst *inst, uint64_t more_traits) {
  check->st = st;
  check->state = state;
  check->inst = inst;
  check->missing = 0;
  gt_hazard_view(st, inst, &check->view);
  check->view.traits |= more_traits;
  for (uint64_t left = state->live; left; left &= left - 1) {
    unsigned cause = count_trailing_zeros(left);
    for (const Rule *rule = gt_hazard_causes[cause].rules; rule && rule->name; rule++)
      if (matches(&rule->match, &check->view))
        check_rule(check, cause, rule);
  }
}

static bool find_hazard(const gputd_subtarget *st, const HazardState *state, const McInst *inst,
                        uint64_t more_traits, Hazard *hazard) {
  HazardCheck check;
  run_check(&check, st, state, inst, more_traits);
  if (!check.missing)
    return false;
  *hazard = (Hazard){.name = check.broken->name};
  if (check.broken->cure == CURE_SPLIT)
    return true;
  hazard->cure = cure_for(&check);
  bool encodes = gt_mc_choose_format(st, &hazard->cure);
  assert(encodes && "a rule's chips have its cure");
  return encodes;
}

bool gt_hazard_check(const gputd_subtarget *st, const HazardState *state, const McInst *inst,
                     Hazard *hazard) {
  if (!state->live || !find_hazard(st, state, inst, 0, hazard))
    return false;
  /* A move reads a register, so it may need a cure of its own first. */
  McInst cure = hazard->cure;
  if (cure.num_defs)
    find_hazard(st, state, &cure, 0, hazard);
  return true;
}

bool gt_hazard_step(const gputd_subtarget *st, HazardState *state, const McInst *inst,
                    Hazard *hazard) {
  HazardCheck check;
  run_check(&check, st, state, inst, 0);
  if (check.missing)
    return gt_hazard_check(st, state, inst, hazard);
  gt_hazard_advance_viewed(st, state, inst, &check.view);
  return false;
}

/* Other code writes VCC before it branches on it, and a run of accesses has ended with the jump. */
static bool reaches_beyond(const gputd_subtarget *st, const Rule *rule) {
  return applies_to(&rule->chips, st) && rule->cure != CURE_REWRITE_VCC &&
         rule->cure != CURE_WAIT_FOR_LDS && rule->cure != CURE_ONE_NOP;
}

static void check_beyond(HazardCheck *check, unsigned cause, const Rule *rule) {
  static const Rule split_by_waiting = {.name = "a pair may follow the jump", .cure = CURE_NOPS};
  const HazardState *state = check->state;
  if (cause < FIRST_AGING_CAUSE) {
    bool only_vcc =
        !state->lasting[cause][0] && !(state->lasting[cause][1] & ~(UINT64_C(3) << (REG_VCC - 64)));
    report(check, rule, only_vcc ? REG_VCC : REG_SGPR0, ANY_OTHER_CURE);
  }
  for (const RecentAccess *access = state->recent; access < state->recent + state->num_recent;
       access++) {
    unsigned needed = rule->cure == CURE_NOPS    ? wait_states_needed(check, rule, access)
                      : rule->cure == CURE_SPLIT ? gt_hazard_causes[cause].lifetime
                                                 : ANY_OTHER_CURE;
    if (access->cause == cause && needed > access->age)
      report(check, rule->cure == CURE_SPLIT ? &split_by_waiting : rule, access->reg,
             needed - access->age);
  }
}

/* A call's arguments may still be loading, so this VALU instruction touches no register. */
static McInst idle_comparison(const gputd_subtarget *st) {
  McOperand zero = mc_immediate(0, 1);
  return (McInst){.opcode = AMD_v_cmp_eq_u32,
                  .num_defs = 1,
                  .num_uses = 2,
                  .defs = {mc_register(REG_NULL, st->wave_size / 32)},
                  .uses = {zero, zero}};
}

bool gt_hazard_check_beyond(const gputd_subtarget *st, const HazardState *state, const McInst *jump,
                            Hazard *hazard) {
  HazardState after = *state;
  gt_hazard_advance(st, &after, jump);
  /* LLVM does not count on the jump's own read of its address to end a hazard. */
  for (unsigned id = CAUSE_NONE + 1; id < FIRST_AGING_CAUSE; id++) {
    if (gt_hazard_causes[id].cleared_by_scalar_read) {
      memcpy(after.lasting[id], state->lasting[id], sizeof after.lasting[id]);
      after.live |= state->live & UINT64_C(1) << id;
    }
  }
  HazardCheck check = {.st = st, .state = &after, .inst = jump};
  for (uint64_t left = after.live; left; left &= left - 1) {
    unsigned cause = count_trailing_zeros(left);
    /* No cure before the jump ends what the jump alone causes. The code after it expects that. */
    if (!(state->live >> cause & 1) && !gt_hazard_causes[cause].after)
      continue;
    for (const Rule *rule = gt_hazard_causes[cause].rules; rule && rule->name; rule++)
      if (reaches_beyond(st, rule))
        check_beyond(&check, cause, rule);
  }
  if (!check.missing)
    return false;
  *hazard =
      (Hazard){.name = check.broken->name,
               .cure = check.broken->cure == CURE_VALU ? idle_comparison(st) : cure_for(&check)};
  return gt_mc_choose_format(st, &hazard->cure);
}

bool gt_hazard_check_pair(const gputd_subtarget *st, const HazardState *state, const McInst *x,
                          const McInst *y, Hazard *hazard) {
  const char *erratum = state->as_llvm_22 ? NULL : gt_pair_erratum(st, x, y);
  if (erratum) {
    *hazard = (Hazard){.name = erratum};
    return true;
  }
  return state->live && (find_hazard(st, state, x, T(PAIRED), hazard) ||
                         find_hazard(st, state, y, T(PAIRED), hazard));
}
