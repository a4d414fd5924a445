/* A sequence is a few motifs. Most follow a row: its cause, a gap, then what its rule forbids. The
 * others put any instruction in one of those places, which is what finds a missing row. */
#include "sequences.h"

#include "instructions.h"
#include "unit.h"

enum { MOTIFS = 4, FORMS = 24, ATTEMPTS = 200, REDRAWS = 30 };

static bool one_in(Generator *g, unsigned count) {
  return random_between(&g->seed, 1, count) == 1;
}

static bool is_about_vccz(const Rule *rule) {
  return rule->match.traits == T(BRANCHES_ON_VCC);
}

bool is_about_pairs(const Rule *rule) {
  return rule->match.traits == T(PAIRED);
}

bool tests_rule(const Generator *g, const Cause *cause, const Rule *rule) {
  return applies_to(&cause->chips, g->st) && applies_to(&rule->chips, g->st) &&
         !is_about_pairs(rule) && is_about_vccz(rule) == g->tests_vccz;
}

static bool has_vccz_rules(const gputd_subtarget *st) {
  return applies_to(&gt_hazard_causes[CAUSE_HALF_VCC_WRITE].chips, st);
}

static bool is_wanted(const Generator *g, uint64_t traits) {
  if (g->tests_vccz)
    return traits & (T(SALU) | T(SMEM) | T(WAIT) | T(VALU_WRITES_MASK));
  return !(traits & T(BRANCHES_ON_VCC)) || !has_vccz_rules(g->st);
}

void start_generator(Generator *g, const gputd_subtarget *st, bool tests_vccz) {
  *g = (Generator){.st = st, .tests_vccz = tests_vccz};
  for (unsigned opcode = 1; opcode < NUM_OPCODES; opcode++) {
    McInst inst;
    InstView view;
    uint64_t traits = 0;
    for (unsigned form = 0; form < FORMS && random_inst(st, opcode, &g->seed, &inst); form++) {
      gt_hazard_view(st, &inst, &view);
      traits |= view.traits;
    }
    if (traits && is_wanted(g, traits)) {
      g->traits[g->num_opcodes] = traits;
      g->opcodes[g->num_opcodes++] = (uint16_t)opcode;
      g->all_traits |= traits;
    }
  }
}

void append(Sequence *sequence, McInst inst) {
  CHECK(sequence->count < MAX_SEQUENCE);
  sequence->insts[sequence->count++] = inst;
}

static bool names_high_vcc(const McInst *inst) {
  bool found = inst->defs[0].reg == REG_VCC + 1 || inst->defs[1].reg == REG_VCC + 1;
  for (unsigned i = 0; i < inst->num_uses; i++)
    found |= inst->uses[i].reg == REG_VCC + 1;
  return found;
}

static bool reads_result_of(const McInst *inst, const McInst *load) {
  for (const McOperand *use = inst->uses; use < inst->uses + inst->num_uses; use++)
    if (load->num_defs && use->kind == MC_REG &&
        ranges_overlap(use->reg, use->dwords, load->defs[0].reg, load->defs[0].dwords))
      return true;
  return false;
}

/* No kernel reads a result within the clause that loads it: a wait would end the clause. */
static void append_validly(const Generator *g, Sequence *sequence, McInst inst) {
  if (!g->splits_vcc && names_high_vcc(&inst))
    return;
  unsigned unit = desc_of(&inst)->unit;
  if (unit == UNIT_SMEM || unit == UNIT_VMEM)
    for (unsigned i = sequence->count; i > 0 && desc_of(&sequence->insts[i - 1])->unit == unit; i--)
      if (reads_result_of(&inst, &sequence->insts[i - 1]))
        return;
  append(sequence, inst);
}

static void append_opcode(Generator *g, Sequence *sequence, unsigned opcode) {
  McInst inst;
  CHECK(random_inst(g->st, opcode, &g->seed, &inst));
  append_validly(g, sequence, inst);
}

/* Traits are equally likely, so that the hundreds of plain VALU opcodes do not crowd out the rest.
 */
static uint64_t random_trait(Generator *g, uint64_t traits) {
  for (unsigned skip = random_between(&g->seed, 1, count_ones(traits)); skip > 1; skip--)
    traits &= traits - 1;
  return traits & -traits;
}

static unsigned opcode_with(Generator *g, uint64_t trait) {
  for (;;) {
    unsigned index = random_between(&g->seed, 0, g->num_opcodes - 1);
    if (g->traits[index] & trait)
      return g->opcodes[index];
  }
}

static void append_match(Generator *g, Sequence *sequence, Match match) {
  match.traits &= g->all_traits;
  if (!match.traits)
    return;
  uint64_t trait = random_trait(g, match.traits);
  /* A second trait brings in the opcodes that are special in another way too. */
  uint64_t other = one_in(g, 2) ? random_trait(g, g->all_traits) : trait;
  for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
    McInst inst;
    InstView view;
    random_inst(g->st, opcode_with(g, attempt < 4 ? other : trait), &g->seed, &inst);
    gt_hazard_view(g->st, &inst, &view);
    if ((view.traits & trait) && matches(&match, &view)) {
      append_validly(g, sequence, inst);
      return;
    }
  }
}

static void append_anything(Generator *g, Sequence *sequence) {
  append_match(g, sequence, (Match){.traits = UINT64_MAX, .roles = ANYTHING});
}

static void append_gap(Generator *g, Sequence *sequence) {
  for (unsigned count = 0; count < 6 && one_in(g, count ? 2 : 3); count++)
    append_anything(g, sequence);
}

static void append_cause(Generator *g, Sequence *sequence, const Cause *cause) {
  if (cause->after) {
    append_match(g, sequence, gt_hazard_causes[cause->after].match);
    append_gap(g, sequence);
  }
  append_match(g, sequence, cause->match);
}

static const Cause *random_cause(Generator *g) {
  for (;;) {
    const Cause *cause = &gt_hazard_causes[random_between(&g->seed, 1, NUM_CAUSES - 1)];
    if (applies_to(&cause->chips, g->st))
      return cause;
  }
}

static const Rule *random_rule(Generator *g, const Cause **its_cause) {
  const Rule *chosen = NULL;
  unsigned seen = 0;
  for (const Cause *cause = gt_hazard_causes; cause < gt_hazard_causes + NUM_CAUSES; cause++)
    for (const Rule *rule = cause->rules; rule && rule->name; rule++)
      if (tests_rule(g, cause, rule) && one_in(g, ++seen)) {
        chosen = rule;
        *its_cause = cause;
      }
  CHECK(chosen);
  return chosen;
}

static void append_row(Generator *g, Sequence *sequence, const Cause *cause, const Rule *rule) {
  append_cause(g, sequence, cause);
  if (rule->between)
    append_cause(g, sequence, &gt_hazard_causes[rule->between]);
  if (rule->when == WHEN_STRADDLES_EXEC_WRITE) {
    append_gap(g, sequence);
    append_cause(g, sequence, &gt_hazard_causes[CAUSE_SALU_WRITES_EXEC]);
    append_cause(g, sequence, cause);
  }
  McInst chained = sequence->insts[MAX(sequence->count, 1) - 1];
  chained.uses[sum_use(desc_of(&chained))] = chained.defs[0];
  unsigned kind = sequence->count ? desc_of(&chained)->kind : KIND_PLAIN;
  append_gap(g, sequence);
  if ((kind == KIND_MFMA || kind == KIND_DOT) && one_in(g, 4))
    append(sequence, chained);
  else
    append_match(g, sequence, rule->match);
}

static bool end_breaks(const Generator *g, const Sequence *sequence, unsigned start,
                       const Rule *rule) {
  HazardState state = {0};
  Hazard hazard;
  for (unsigned i = start; i + 1 < sequence->count; i++)
    gt_hazard_advance(g->st, &state, &sequence->insts[i]);
  return start < sequence->count &&
         gt_hazard_check(g->st, &state, &sequence->insts[sequence->count - 1], &hazard) &&
         strcmp(hazard.name, rule->name) == 0;
}

/* Half of the rows are drawn until their registers meet. The others show where a rule ends. */
static void append_motif(Generator *g, Sequence *sequence) {
  const Cause *cause;
  const Rule *rule = random_rule(g, &cause);
  unsigned start = sequence->count, draws = one_in(g, 2) ? 1 : REDRAWS;
  do {
    sequence->count = start;
    append_row(g, sequence, cause, rule);
  } while (--draws && !end_breaks(g, sequence, start, rule));
}

/* Each opcode in turn stands between a cause and a rule, and anything at all follows. */
static void append_turn(Generator *g, Sequence *sequence, unsigned turn) {
  const Cause *cause;
  append_cause(g, sequence, random_cause(g));
  append_opcode(g, sequence, g->opcodes[turn % g->num_opcodes]);
  append_match(g, sequence, random_rule(g, &cause)->match);
  append_anything(g, sequence);
}

/* llc distrusts VCCZ at the start of every block, so this is one block that first writes VCC. */
static void make_vccz_sequence(Generator *g, Sequence *sequence) {
  while (!sequence->count)
    append_match(g, sequence, (Match){T(WRITES_VCC), T(SMEM), ANYTHING});
  for (unsigned count = random_between(&g->seed, 0, 4); count > 0; count--)
    append_anything(g, sequence);
  append_opcode(g, sequence, one_in(g, 2) ? AMD_s_cbranch_vccz : AMD_s_cbranch_vccnz);
}

void make_sequence(Generator *g, unsigned number, Sequence *sequence) {
  g->seed = (uint64_t)number << 32;
  g->splits_vcc = number % 4 == 3;
  sequence->count = 0;
  if (g->tests_vccz) {
    make_vccz_sequence(g, sequence);
    return;
  }
  for (unsigned motif = 0; motif < MOTIFS; motif++) {
    append_motif(g, sequence);
    append_turn(g, sequence, number * MOTIFS + motif);
  }
}
