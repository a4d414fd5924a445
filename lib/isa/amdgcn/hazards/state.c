/* Follows the causes of hazards from instruction to instruction, and across joins. */
#include "isa/amdgcn/hazards/table.h"
#include "target/properties.h"

#include <assert.h>
#include <string.h>

#include "td/amdgcn/hazards.def"

const Cause *const gt_hazard_causes = causes;

_Static_assert(MAX_LASTING - FIRST_AGING_CAUSE >= 0, "each lasting cause has a set");
_Static_assert(NUM_CAUSES - FIRST_AGING_CAUSE < MAX_RECENT, "a full list has a cause twice");

#define LASTING_CAUSES ((UINT64_C(1) << FIRST_AGING_CAUSE) - 1)
#define VCC_BITS (UINT64_C(3) << (REG_VCC - 64))
/* M0, EXEC and the rest have their own paths, which these hazards spare. */
#define ORDINARY_HIGH_BITS ((UINT64_C(1) << (REG_TTMP0 - 64)) - 1)

typedef struct ScalarSet {
  uint64_t low, high;
} ScalarSet;

static ScalarSet scalars_in_roles(const InstView *view, uint32_t roles) {
  ScalarSet set = {0, 0};
  for (const Touch *touch = view->touches; touch < view->touches + view->num_touches; touch++)
    if (touch->roles & roles) {
      uint64_t bits = low_mask(touch->dwords);
      set.low |= touch->reg < 64 ? bits << touch->reg : 0;
      set.high |= touch->reg < 64 ? bits >> 1 >> (63 - touch->reg) : bits << (touch->reg - 64);
    }
  return set;
}

static uint64_t whole_pairs(uint64_t bits) {
  uint64_t even = (bits | bits >> 1) & UINT64_C(0x5555555555555555);
  return even | even << 1;
}

static uint64_t clearing_traits(const HazardState *state, const Cause *cause) {
  return cause->cleared_by | (state->as_llvm ? cause->llvm_cleared_by : 0);
}

/* The registers that this instruction takes out of a lasting cause. */
static ScalarSet cleared_scalars(const HazardState *state, const Cause *cause,
                                 const InstView *view) {
  /* llc keeps stays_while too, but a later peephole of its own can remove the cure. */
  bool stays = !state->as_llvm && (state->live >> cause->stays_while & 1);
  if ((view->traits & clearing_traits(state, cause)) && !stays)
    return (ScalarSet){UINT64_MAX, UINT64_MAX};
  if (cause->ends_when_written)
    return scalars_in_roles(view, SCALAR(DEFS));
  bool sgprs = cause->cleared_by_its_cure && (view->traits & WAITS_FOR(VALU_WRITES_SGPR));
  bool vcc = cause->cleared_by_its_cure && (view->traits & WAITS_FOR(VALU_WRITES_VCC));
  if (cause->cleared_by_scalar_read && (view->traits & ANY_SCALAR)) {
    ScalarSet read = scalars_in_roles(view, SCALAR_READS);
    /* llc counts every pair that the VALU may have read, on any path that leads here. */
    static const uint64_t all[2] = {UINT64_MAX, (UINT64_C(1) << (REG_M0 - 64)) - 1};
    const uint64_t *tracked = state->as_llvm ? all : state->lasting[cause->after];
    sgprs |= (read.low & tracked[0]) || (read.high & tracked[1] & ~VCC_BITS);
    vcc |= (read.high & VCC_BITS) != 0;
  }
  if (cause->llvm_sees_last_vcc_write && state->as_llvm)
    vcc |= (view->traits & (T(WRITES_VCC) | T(WRITES_HALF_OF_VCC))) != 0;
  return (ScalarSet){sgprs ? UINT64_MAX : 0, (sgprs ? ~VCC_BITS : 0) | (vcc ? VCC_BITS : 0)};
}

static ScalarSet opened_scalars(const HazardState *state, const Cause *cause,
                                const InstView *view) {
  ScalarSet set = scalars_in_roles(view, cause->match.roles);
  if (cause->whole_pairs || cause->ends_when_written)
    set = (ScalarSet){whole_pairs(set.low), whole_pairs(set.high) & ORDINARY_HIGH_BITS};
  if (cause->after) {
    set.low &= state->lasting[cause->after][0];
    set.high &= state->lasting[cause->after][1];
  }
  return set;
}

/* Every cause is judged by the state before the instruction, except that the pairs which it reads
 * are read before it writes. */
static void advance_lasting(HazardState *state, const InstView *view, uint64_t opened) {
  uint64_t changing = (state->live | opened) & LASTING_CAUSES;
  ScalarSet cleared[FIRST_AGING_CAUSE], added[FIRST_AGING_CAUSE];
  for (uint64_t left = changing; left; left &= left - 1) {
    unsigned id = count_trailing_zeros(left);
    const Cause *cause = &causes[id];
    cleared[id] = cleared_scalars(state, cause, view);
    added[id] = opened >> id & 1 ? opened_scalars(state, cause, view) : (ScalarSet){0, 0};
    if (cause->whole_pairs) {
      state->lasting[id][0] |= added[id].low;
      state->lasting[id][1] |= added[id].high;
    }
  }
  for (uint64_t left = changing; left; left &= left - 1) {
    unsigned id = count_trailing_zeros(left);
    uint64_t *set = state->lasting[id];
    set[0] = (set[0] & ~cleared[id].low) | added[id].low;
    set[1] = (set[1] & ~cleared[id].high) | added[id].high;
    state->live = (state->live & ~(UINT64_C(1) << id)) | (uint64_t)((set[0] | set[1]) != 0) << id;
  }
}

static unsigned lifetime_of(const gputd_subtarget *st, const HazardState *state,
                            const RecentAccess *access) {
  const Cause *cause = &causes[access->cause];
  if (state->as_llvm && cause->llvm_lifetime)
    return cause->llvm_lifetime;
  if (state->as_llvm_22 && cause->llvm_22_lifetime)
    return cause->llvm_22_lifetime;
  return cause->lifetime + (cause->lives_through_passes ? passes_of(st, access) : 0);
}

/* False if the access no longer matters. */
static bool age_access(const gputd_subtarget *st, const HazardState *state, RecentAccess *access,
                       uint64_t traits, unsigned wait_states) {
  const Cause *cause = &causes[access->cause];
  if (traits & clearing_traits(state, cause))
    return false;
  if (traits & cause->survives_one) {
    if (access->marks & MARK_SURVIVED_ONE)
      return false;
    access->marks |= MARK_SURVIVED_ONE;
  }
  unsigned lifetime = lifetime_of(st, state, access);
  unsigned age = access->age + (cause->clock ? (traits & cause->clock) != 0 : wait_states);
  if (lifetime != FOREVER)
    access->age = (uint8_t)age;
  return access->age < lifetime;
}

static void age_recent(const gputd_subtarget *st, HazardState *state, uint64_t traits,
                       unsigned wait_states) {
  unsigned kept = 0;
  state->live &= LASTING_CAUSES;
  for (unsigned i = 0; i < state->num_recent; i++) {
    RecentAccess access = state->recent[i];
    state->recent[i] = (RecentAccess){0};
    if (age_access(st, state, &access, traits, wait_states)) {
      state->recent[kept++] = access;
      state->live |= UINT64_C(1) << access.cause;
    }
  }
  state->num_recent = kept;
}

/* Whether every hazard of `b` is one of `a`. */
static bool covers(const RecentAccess *a, const RecentAccess *b) {
  return a->cause == b->cause && a->age <= b->age && !(a->marks & ~b->marks & ~MARK_JOINED) &&
         (a->opcode ? a->opcode == b->opcode && a->reg == b->reg && a->dwords == b->dwords
                    : a->reg <= b->reg && a->reg + a->dwords >= b->reg + b->dwords);
}

static RecentAccess widened(const RecentAccess *a, const RecentAccess *b) {
  unsigned first = MIN(a->reg, b->reg), end = MAX(a->reg + a->dwords, b->reg + b->dwords);
  return (RecentAccess){.reg = (uint16_t)first,
                        .dwords = (uint16_t)(end - first),
                        .cause = a->cause,
                        .age = MIN(a->age, b->age),
                        .marks = MARK_JOINED};
}

/* Frees the last entry of a full list, by merging two entries into one that covers both. In llc's
 * code the merged entry would show hazards that are not there, so only the younger one stays. */
static void make_room(HazardState *state) {
  uint8_t first_with[NUM_CAUSES] = {0};
  for (unsigned i = 0; state->num_recent == MAX_RECENT; i++) {
    assert(i < MAX_RECENT && "a full list has some cause twice");
    RecentAccess *access = &state->recent[i];
    if (!first_with[access->cause]) {
      first_with[access->cause] = (uint8_t)(i + 1);
      continue;
    }
    RecentAccess *earlier = &state->recent[first_with[access->cause] - 1];
    if (!state->as_llvm)
      *earlier = widened(earlier, access);
    else if (access->age < earlier->age)
      *earlier = *access;
    *access = state->recent[--state->num_recent];
  }
}

static bool add_recent(HazardState *state, RecentAccess access) {
  assert(!(LASTING_CAUSES >> access.cause & 1) && "only causes that age are listed");
  bool is_live = state->live >> access.cause & 1;
  for (unsigned i = 0; is_live && i < state->num_recent; i++) {
    RecentAccess *old = &state->recent[i];
    if (covers(old, &access)) {
      bool changed = access.marks & ~old->marks & MARK_JOINED;
      old->marks |= access.marks & MARK_JOINED;
      return changed;
    }
  }
  /* The order of writes to EXEC matters, so a later one does not stand for an earlier. */
  for (unsigned i = 0; is_live && access.cause != CAUSE_SALU_WRITES_EXEC && i < state->num_recent;
       i++)
    if (covers(&access, &state->recent[i])) {
      state->recent[i] = access;
      return true;
    }
  if (state->num_recent == MAX_RECENT)
    make_room(state);
  state->recent[state->num_recent++] = access;
  state->live |= UINT64_C(1) << access.cause;
  return true;
}

static void open_recent(HazardState *state, const McInst *inst, const InstView *view,
                        uint64_t opened) {
  bool names_opcode = view->traits & (MFMA | T(DOT));
  uint16_t marks = names_opcode && gt_takes_half_the_passes(inst) ? MARK_HALF_THE_PASSES : 0;
  for (uint64_t left = opened & ~LASTING_CAUSES; left; left &= left - 1) {
    unsigned id = count_trailing_zeros(left);
    for (const Touch *touch = view->touches; touch < view->touches + view->num_touches; touch++)
      if (touch->roles & causes[id].match.roles)
        add_recent(state, (RecentAccess){.reg = touch->reg,
                                         .dwords = touch->dwords,
                                         .cause = (uint8_t)id,
                                         .opcode = names_opcode ? inst->opcode : 0,
                                         .marks = marks});
  }
}

/* The table is constant, so unrolling turns it into a test or two for each cause. */
static uint64_t opened_by(const gputd_subtarget *st, const InstView *view) {
  uint64_t opened = 0;
#pragma GCC unroll 64
  for (unsigned id = CAUSE_NONE + 1; id < NUM_CAUSES; id++)
    if ((causes[id].chips.encodings >> st->encoding & 1) && matches(&causes[id].match, view) &&
        applies_to(&causes[id].chips, st))
      opened |= UINT64_C(1) << id;
  return opened;
}

static uint64_t seen_by_llvm(const InstView *view, uint64_t opened) {
  for (uint64_t left = opened; left; left &= left - 1) {
    unsigned id = count_trailing_zeros(left);
    if (causes[id].llvm_match.traits && !matches(&causes[id].llvm_match, view))
      opened &= ~(UINT64_C(1) << id);
  }
  return opened;
}

static void open_causes(const gputd_subtarget *st, HazardState *state, const McInst *inst,
                        const InstView *view) {
  uint64_t opened = opened_by(st, view);
  if (state->as_llvm)
    opened = seen_by_llvm(view, opened);
  if ((state->live | opened) & LASTING_CAUSES)
    advance_lasting(state, view, opened);
  open_recent(state, inst, view, opened);
}

void gt_hazard_advance_viewed(const gputd_subtarget *st, HazardState *state, const McInst *inst,
                              const InstView *view) {
  if (state->num_recent)
    age_recent(st, state, view->traits, desc_of(inst)->kind == KIND_NOP ? (inst->imm & 15) + 1 : 1);
  open_causes(st, state, inst, view);
}

void gt_hazard_advance(const gputd_subtarget *st, HazardState *state, const McInst *inst) {
  InstView view;
  gt_hazard_view(st, inst, &view);
  gt_hazard_advance_viewed(st, state, inst, &view);
}

void gt_hazard_advance_pair(const gputd_subtarget *st, HazardState *state, const McInst *x,
                            const McInst *y) {
  gt_hazard_advance(st, state, x);
  InstView view;
  gt_hazard_view(st, y, &view);
  open_causes(st, state, y, &view);
}

/* LLVM cures nothing for the sake of a jump but RDNA4's rewritten pairs. Causes that count wait
 * states have run out by the time that an epilogue or a prologue has. */
HazardState gt_hazards_of_unknown_code(const gputd_subtarget *st) {
  enum { PASSED_VGPRS = 32 };
  HazardState state = {0};
  for (unsigned id = CAUSE_NONE + 1; id < NUM_CAUSES; id++) {
    const Cause *cause = &causes[id];
    if (!applies_to(&cause->chips, st) || cause->after)
      continue;
    if (id < FIRST_AGING_CAUSE) {
      state.lasting[id][0] = UINT64_MAX;
      state.lasting[id][1] =
          cause->whole_pairs || cause->ends_when_written ? ORDINARY_HIGH_BITS : UINT64_MAX;
      state.live |= UINT64_C(1) << id;
    } else if (cause->clock && cause->rules) {
      add_recent(&state,
                 (RecentAccess){.reg = REG_VGPR0, .dwords = PASSED_VGPRS, .cause = (uint8_t)id});
    }
  }
  McInst jump = {.opcode = AMD_s_setpc_b64, .num_uses = 1, .uses = {mc_register(REG_SGPR0, 2)}};
  gt_hazard_advance(st, &state, &jump);
  return state;
}

bool gt_hazard_merge(HazardState *into, const HazardState *from) {
  uint64_t added = 0;
  for (uint64_t left = from->live & LASTING_CAUSES; left; left &= left - 1) {
    unsigned id = count_trailing_zeros(left);
    for (unsigned half = 0; half < 2; half++) {
      added |= from->lasting[id][half] & ~into->lasting[id][half];
      into->lasting[id][half] |= from->lasting[id][half];
    }
    into->live |= UINT64_C(1) << id;
  }
  for (unsigned i = 0; i < from->num_recent; i++) {
    RecentAccess access = from->recent[i];
    access.marks |= MARK_JOINED;
    added |= add_recent(into, access);
  }
  return added != 0;
}
