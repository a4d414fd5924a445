/* Forms VOPD dual-issue pairs. Each instruction looks a short way back for a partner, and one of
 * the two moves to the other if nothing between depends on it. Waits are already placed, so a pair
 * never makes one come sooner. */
#include "backend/amdgcn/machine.h"
#include "isa/amdgcn/encoding/encode.h"
#include "isa/amdgcn/hazards/hazards.h"

enum { WINDOW = 12, NUM_FILES = CLASS_VGPR + 1 /* Chips that pair have no AGPRs. */ };

/* Register numbers modulo 64, so at worst two registers are taken for one. */
typedef struct RegUsage {
  uint64_t reads[NUM_FILES], writes[NUM_FILES];
  bool waits;
} RegUsage;

typedef struct PairCandidate {
  Inst *inst;
  RegUsage touched;
  PairHalves halves; /* None once it has a partner. */
} PairCandidate;

typedef struct VopdPairer {
  Function *fn;
  LIST(PairCandidate) entries;
} VopdPairer;

static uint64_t rotate_left(uint64_t bits, unsigned count) {
  return bits << count % 64 | bits >> -count % 64;
}

static inline void add_registers(uint64_t set[NUM_FILES], const Operand *operand) {
  uint64_t bits = operand->flags & OPERAND_PLACED ? (UINT64_C(1) << operand->dwords) - 1 : 0;
  bits = rotate_left(bits, operand->reg);
  set[CLASS_VGPR] |= is_vector_reg(operand->reg) ? bits : 0;
  set[CLASS_SGPR] |= is_vector_reg(operand->reg) ? 0 : bits;
}

/* Whether it may change where, in which lanes, or in which mode the VALU works. */
static bool changes_context(const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  return (inst->flags & HAS_ASSEMBLY) || (desc->flags & INST_WRITES_EXEC) ||
         desc->unit == UNIT_BRANCH || (inst->num_defs && (defs_of(inst)->reg & ~1U) == REG_EXEC) ||
         desc->kind == KIND_SETREG || is_opcode(inst, AMD_s_denorm_mode) ||
         is_opcode(inst, AMD_s_round_mode);
}

static RegUsage touched_by(const Inst *inst) {
  RegUsage touched = {.waits = inst_desc(inst)->unit == UNIT_CONTROL};
  FOR_EACH_USE (use, inst)
    add_registers(touched.reads, use);
  FOR_EACH_DEF (def, inst)
    add_registers(touched.writes, def);
  if (changes_context(inst))
    touched.writes[CLASS_VGPR] = UINT64_MAX;
  return touched;
}

static void add_touched(RegUsage *all, const RegUsage *one) {
  for (RegClassId rc = 0; rc < NUM_FILES; rc++) {
    all->reads[rc] |= one->reads[rc];
    all->writes[rc] |= one->writes[rc];
  }
  all->waits |= one->waits;
}

static bool feeds(const RegUsage *first, const RegUsage *second) {
  uint64_t shared = 0;
  for (RegClassId rc = 0; rc < NUM_FILES; rc++)
    shared |= first->writes[rc] & (second->reads[rc] | second->writes[rc]);
  return shared != 0;
}

static bool can_pass(const RegUsage *a, const RegUsage *b) {
  return !feeds(a, b) && !feeds(b, a);
}

static bool can_pair(const Function *fn, const McInst *x, const McInst *y) {
  return !gt_pair_erratum(fn->st, x, y) && gt_mc_can_pair(fn->st, x, y);
}

/* The same operation with its first two sources exchanged. A move becomes a sum with 0, which can
 * only be a second half. False if there is none. */
static bool commuted(const Function *fn, const McInst *inst, McInst *result) {
  bool moves = inst->opcode == AMD_v_mov_b32;
  unsigned opcode = moves ? AMD_v_add_nc_u32 : desc_of(inst)->swapped;
  if (!opcode || !is_vector_operand(&inst->uses[0]) || !gt_mc_pair_halves(fn->st, opcode))
    return false;
  *result = *inst;
  result->opcode = (uint16_t)opcode;
  result->num_uses = (uint8_t)MAX(inst->num_uses, 2);
  result->uses[0] = moves ? (McOperand){.kind = MC_IMM, .dwords = 1} : inst->uses[1];
  result->uses[1] = inst->uses[0];
  gt_mc_guess_format(fn->st, result);
  return true;
}

static void rewrite(Function *fn, PairCandidate *half, const McInst *mc) {
  uint32_t location = half->inst->location;
  half->inst = gt_from_mc(fn, mc);
  half->inst->location = location;
}

/* Sources in the same position can clash, which commuting one half may mend. */
static bool make_pair(Function *fn, PairCandidate *x, PairCandidate *y) {
  if (x->halves != PAIRS_AS_EITHER)
    return false;
  McInst first, second, other;
  gt_to_mc(fn, x->inst, &first);
  gt_to_mc(fn, y->inst, &second);
  if (can_pair(fn, &first, &second))
    return true;
  if (first.opcode != AMD_v_mov_b32 && commuted(fn, &first, &other) &&
      can_pair(fn, &other, &second)) {
    rewrite(fn, x, &other);
    return true;
  }
  if (commuted(fn, &second, &other) && can_pair(fn, &first, &other)) {
    rewrite(fn, y, &other);
    return true;
  }
  return false;
}

/* Whether the two are now a pair, in one order or the other. */
static bool try_pair(Function *fn, PairCandidate pair[2]) {
  if (!make_pair(fn, &pair[0], &pair[1])) {
    /* The other order offers nothing new unless the first was no first half, or is a move. */
    PairCandidate earlier = pair[0];
    bool may_help = earlier.halves != PAIRS_AS_EITHER || is_opcode(earlier.inst, AMD_v_mov_b32);
    pair[0] = pair[1];
    pair[1] = earlier;
    if (!may_help || !make_pair(fn, &pair[0], &pair[1]))
      return false;
  }
  assert(pair[0].halves == PAIRS_AS_EITHER && pair[1].halves != PAIRS_NEVER);
  pair[0].inst->flags |= ISSUES_WITH_NEXT;
  pair[0].halves = pair[1].halves = PAIRS_NEVER;
  return true;
}

/* Joins the last entry to the one at `index`: up there if `rises`, else down here. */
static void place_pair(const VopdPairer *p, uint32_t index, const PairCandidate pair[2],
                       bool rises) {
  PairCandidate *first = &p->entries.items[index], *last = &LIST_LAST(p->entries);
  assert(first < last);
  memmove(rises ? first + 2 : first, first + 1, (size_t)(last - first - 1) * sizeof *first);
  memcpy(rises ? first : last - 1, pair, 2 * sizeof *pair);
}

static void find_partner(const VopdPairer *p) {
  const PairCandidate *newest = &LIST_LAST(p->entries);
  RegUsage between = {0};
  for (uint32_t i = p->entries.count - 1; i-- > 0 && i + WINDOW >= p->entries.count;) {
    const PairCandidate *other = &p->entries.items[i];
    /* One half must write an even register, and the other an odd one. */
    if (other->halves && defs_of(other->inst)->reg % 2 != defs_of(newest->inst)->reg % 2 &&
        !feeds(&other->touched, &newest->touched)) {
      bool rises = !between.waits && can_pass(&newest->touched, &between);
      PairCandidate pair[] = {*other, *newest};
      if ((rises || can_pass(&other->touched, &between)) && try_pair(p->fn, pair)) {
        place_pair(p, i, pair, rises);
        return;
      }
    }
    add_touched(&between, &other->touched);
  }
}

static PairHalves halves_of(const Function *fn, const Inst *inst) {
  PairHalves halves = gt_mc_pair_halves(fn->st, opcode_of(inst->op));
  if (!halves || (inst->flags & HAS_ASSEMBLY) || payload_of(inst)->modifiers ||
      payload_of(inst)->extension)
    return PAIRS_NEVER;
  FOR_EACH_USE (use, inst)
    if (use->flags & OPERAND_MODIFIERS)
      return PAIRS_NEVER;
  return halves;
}

/* Only what lies between two candidates matters, and only if they are near each other. */
static void pair_run(VopdPairer *p, Inst **insts, uint32_t count, Arena *scratch) {
  LIST_RESERVE(scratch, p->entries, count);
  for (p->entries.count = 0; p->entries.count < count;) {
    Inst *inst = insts[p->entries.count];
    PairCandidate *entry = &p->entries.items[p->entries.count++];
    entry->inst = inst;
    entry->touched = touched_by(inst);
    entry->halves = halves_of(p->fn, inst);
    if (entry->halves)
      find_partner(p);
  }
  for (uint32_t i = 0; i < count; i++)
    insts[i] = p->entries.items[i].inst;
}

static void pair_block(VopdPairer *p, const InstList *insts, Arena *scratch) {
  uint32_t first = 0, last = 0, candidates = 0;
  for (uint32_t i = 0; i < insts->count; i++) {
    const Inst *inst = insts->items[i];
    if ((inst->flags & (ISSUES_WITH_NEXT | HAS_ASSEMBLY)) == ISSUES_WITH_NEXT)
      gt_fail_in(p->fn, GPUTD_ERROR_INVALID, "it already has pairs");
    if (!halves_of(p->fn, inst))
      continue;
    if (candidates && i - last >= WINDOW) {
      if (candidates > 1)
        pair_run(p, insts->items + first, last + 1 - first, scratch);
      candidates = 0;
    }
    first = candidates++ ? first : i;
    last = i;
  }
  if (candidates > 1)
    pair_run(p, insts->items + first, last + 1 - first, scratch);
}

void gt_form_pairs(Function *fn, Arena *scratch) {
  if (!gt_mc_pair_halves(fn->st, AMD_v_mov_b32))
    return;
  VopdPairer p = {.fn = fn};
  FOR_EACH_BLOCK (block, fn)
    pair_block(&p, &block->insts, scratch);
}
