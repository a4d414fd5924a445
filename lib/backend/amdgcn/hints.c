/* Adds the instructions that only make code faster. A clause keeps a run of loads together in the
 * memory pipeline. A delay tells the sequencer to run another wave until an ALU result is ready,
 * instead of stalling the ALU for all of them. */
#include "backend/amdgcn/machine.h"
#include "isa/amdgcn/clauses.h"

/* The fields and the causes of s_delay_alu. */
enum { DELAY_SKIP_SHIFT = 4, DELAY_SECOND_SHIFT = 7, LONGEST_SKIP = 5 };
enum { DELAY_VALU = 0, DELAY_TRANS = 4, DELAY_SALU = 8 };

typedef enum { FROM_VALU, FROM_TRANS, FROM_SALU, NUM_ALUS } AluKind;

/* How many instructions of its own ALU later a result may still be on its way. */
static const uint8_t reach[NUM_ALUS] = {[FROM_VALU] = 4, [FROM_TRANS] = 3, [FROM_SALU] = 1};
static const uint8_t causes[NUM_ALUS] = {
    [FROM_VALU] = DELAY_VALU, [FROM_TRANS] = DELAY_TRANS, [FROM_SALU] = DELAY_SALU};

typedef struct HintInserter {
  Function *fn;
  uint32_t block;
  /* Instructions are numbered from 1 on each ALU. Up to `done`, their results have arrived. */
  uint32_t issued[NUM_ALUS], done[NUM_ALUS];
  struct {
    uint32_t number : 30, alu : 2;
  } writer[NUM_REGS];
  Inst *open_delay; /* An s_delay_alu with room for a second cause, or NULL. */
  unsigned skipped; /* The instructions since that one. */
} HintInserter;

static Inst *put_hint(const HintInserter *h, unsigned opcode, unsigned imm) {
  Inst *hint = new_inst(h->fn, machine_op(opcode), 0, 0);
  payload_of(hint)->immediate = (int32_t)imm;
  append_inst(h->fn, h->block, hint);
  return hint;
}

/* Clauses */

/* Equal for the loads that gain by sharing a clause; 0 for anything else. */
static unsigned clause_kind(const Function *fn, const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  if ((desc->flags & (INST_LOADS | INST_STORES)) != INST_LOADS || desc->space == SPACE_IMAGE ||
      desc->unit == UNIT_LDS)
    return 0;
  return gt_mc_clause_kind(fn->st, desc);
}

/* Returns how many instructions it covers. */
static uint32_t put_clause(HintInserter *h, Inst *const *insts, uint32_t available) {
  unsigned kind = clause_kind(h->fn, insts[0]);
  uint32_t length = 1, longest = kind ? gt_mc_longest_clause(h->fn->st) : 1;
  while (length < MIN(available, longest) && clause_kind(h->fn, insts[length]) == kind)
    length++;
  if (length > 1) {
    put_hint(h, AMD_s_clause, length - 1);
    h->skipped++;
  }
  return length;
}

/* Delays */

static void put_delay(HintInserter *h, unsigned cause) {
  if (h->open_delay && h->skipped <= LONGEST_SKIP) {
    payload_of(h->open_delay)->immediate |=
        (int32_t)(h->skipped << DELAY_SKIP_SHIFT | cause << DELAY_SECOND_SHIFT);
    h->open_delay = NULL;
  } else {
    h->open_delay = put_hint(h, AMD_s_delay_alu, cause);
    h->skipped = 0;
  }
}

static void delay_for_sources(HintInserter *h, Inst *const *halves, uint32_t count) {
  uint32_t latest[NUM_ALUS] = {0};
  for (uint32_t half = 0; half < count; half++)
    FOR_EACH_USE (use, halves[half])
      for (int reg = use->reg; (use->flags & OPERAND_PLACED) && reg < use->reg + use->dwords; reg++)
        latest[h->writer[reg].alu] = MAX(latest[h->writer[reg].alu], h->writer[reg].number);
  for (AluKind alu = 0; alu < NUM_ALUS; alu++) {
    assert(latest[alu] <= h->issued[alu]);
    uint32_t distance = h->issued[alu] + 1 - latest[alu];
    if (latest[alu] > h->done[alu] && distance <= reach[alu]) {
      put_delay(h, causes[alu] + distance);
      h->done[alu] = latest[alu];
    }
  }
}

static void note_results(HintInserter *h, Inst *const *halves, uint32_t count) {
  const InstDesc *desc = inst_desc(halves[0]);
  AluKind alu = desc->sched_class == SCHED_TRANS ? FROM_TRANS : FROM_VALU;
  alu = desc->unit == UNIT_SALU ? FROM_SALU : alu;
  uint32_t number = desc->unit == UNIT_SALU || desc->unit == UNIT_VALU ? ++h->issued[alu] : 0;
  if (desc->unit != UNIT_SALU)
    h->done[FROM_SALU] = h->issued[FROM_SALU];
  for (uint32_t half = 0; half < count; half++) {
    FOR_EACH_DEF (def, halves[half]) {
      for (int reg = def->reg; reg < def->reg + def->dwords; reg++) {
        h->writer[reg].number = number;
        h->writer[reg].alu = alu;
      }
    }
  }
}

static void hint_block(HintInserter *h, bool has_delays) {
  InstList insts = take_insts(h->fn, h->block);
  h->open_delay = NULL;
  for (uint32_t i = 0, count; i < insts.count; i += count) {
    Inst *const *group = &insts.items[i];
    bool is_pair = group[0]->flags & ISSUES_WITH_NEXT;
    count = is_pair ? 2 : put_clause(h, group, insts.count - i);
    if (has_delays && inst_desc(group[0])->unit == UNIT_VALU)
      delay_for_sources(h, group, count);
    if (has_delays)
      note_results(h, group, count);
    h->skipped += is_pair ? 1 : count;
    for (uint32_t k = 0; k < count; k++)
      LIST_PUSH(&h->fn->arena, block_at(h->fn, h->block)->insts, group[k]);
  }
}

void gt_add_hints(Function *fn, Arena *scratch) {
  if (!has_opcode(fn, AMD_s_clause))
    return;
  HintInserter *h = NEW(scratch, HintInserter);
  bool has_delays = has_opcode(fn, AMD_s_delay_alu);
  for (h->fn = fn; h->block < fn->blocks.count; h->block++)
    if (block_at(fn, h->block)->insts.count)
      hint_block(h, has_delays);
}
