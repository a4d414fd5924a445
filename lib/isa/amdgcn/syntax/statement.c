/* Reads one statement: tries each row of its mnemonic, and each form that the text allows. */
#include "isa/amdgcn/syntax/statement.h"

#include "isa/amdgcn/buffer_formats.h"
#include "target/properties.h"

static void add_implicit_operands(const gputd_subtarget *st, McInst *inst) {
  const InstDesc *row = desc_of(inst);
  McOperand vcc = mc_register(REG_VCC, st->wave_size / 32);
  if (is_swap(row)) {
    inst->uses[0] = inst->defs[1];
    inst->uses[1] = inst->defs[0];
  }
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (row->uses[i] == TYPE_MASK && !inst->uses[i].kind)
      inst->uses[i] = vcc;
  bool only_writes_exec =
      (row->flags & INST_WRITES_EXEC) && gt_has_feature(st, FEATURE_NO_SDST_CMPX);
  for (unsigned i = 0; i < inst->num_defs; i++)
    if (row->defs[i] == TYPE_MASK && !inst->defs[i].kind)
      inst->defs[i] = only_writes_exec ? mc_register(REG_EXEC, vcc.dwords) : vcc;
  if (row->unit == UNIT_LDS && row->defs[1])
    inst->defs[1] = inst->uses[0];
  if ((row->flags & INST_ACCUMULATES) && inst->num_uses) {
    inst->uses[inst->num_uses - 1] = inst->defs[0];
    inst->uses[inst->num_uses - 1].part = PART_DWORD;
  }
  /* These atomics return the old value in their data's registers. */
  if (row->atomic && (takes_descriptor(row) || row->unit == UNIT_SMEM) && (inst->flags & MC_GLC)) {
    inst->defs[0] = inst->uses[data_use(row)];
    inst->num_defs = 1;
    if (row->space != SPACE_IMAGE)
      inst->defs[0].dwords = (uint8_t)gt_mc_type_dwords(st, row->defs[0]);
  }
}

/* A short form has no modifiers, so those of a constant change the constant. */
static void fold_modifiers(const gputd_subtarget *st, McInst *inst) {
  McOperand *use = &inst->uses[0];
  unsigned type = desc_of(inst)->uses[0];
  if (use->kind != MC_IMM || !is_float_type(type) || (use->mods & MOD_LITERAL))
    return;
  uint64_t sign = UINT64_C(1) << (gt_mc_constant_bits(st, type) - 1);
  use->imm = (use->imm & ~(use->mods & MOD_ABS ? sign : 0)) ^ (use->mods & MOD_NEG ? sign : 0);
  use->mods &= ~(MOD_ABS | MOD_NEG);
}

static bool encodes_as(const gputd_subtarget *st, McInst *inst, unsigned format) {
  uint32_t words[MAX_INST_DWORDS];
  inst->format = (uint8_t)format;
  return gt_mc_try_encode(st, inst, words);
}

bool gt_complete_inst(const Written *written, McInst *inst) {
  const gputd_subtarget *st = written->st;
  McInst whole = written->inst;
  add_implicit_operands(st, &whole);
  bool has_long_form = gt_mc_has_long_form(st, whole.opcode);
  if ((!has_long_form || gt_mc_has_short_form(st, whole.opcode)) && !(written->asks & ASKS_LONG)) {
    *inst = whole;
    if (is_short_format(whole.format) && !whole.extension)
      fold_modifiers(st, inst);
    if (encodes_as(st, inst, whole.format))
      return true;
  }
  *inst = whole;
  return has_long_form && !(written->asks & ASKS_SHORT) &&
         encodes_as(st, inst, gt_mc_long_format(st, whole.opcode));
}

static McInst blank_inst(const gputd_subtarget *st, unsigned opcode) {
  const InstDesc *row = &gt_inst_descs[opcode];
  McInst inst = {.opcode = (uint16_t)opcode,
                 .format = encoding_of(st)->numbers[opcode].format,
                 .num_uses = (uint8_t)count_types(row->uses, MAX_USES)};
  if (!is_memory_format(inst.format))
    inst.num_defs = (uint8_t)count_types(row->defs, MAX_DEFS);
  if (row->kind == KIND_TYPED)
    inst.buffer_format = DEFAULT_BUFFER_FORMAT;
  if (row->unit == UNIT_VALU && row->kind != KIND_MFMA)
    inst.dpp.row_mask = inst.dpp.bank_mask = 15;
  return inst;
}

/* Returns a problem, or NULL. */
static const char *settle_extension(Written *written, const Seen *seen) {
  McInst *inst = &written->inst;
  const InstDesc *row = desc_of(inst);
  bool extends_sign = (inst->uses[0].mods | inst->uses[1].mods) & MOD_SEXT;
  if (!inst->extension && (extends_sign || (written->asks & ASKS_SDWA)))
    inst->extension = EXTENSION_SDWA;
  if (inst->extension == EXTENSION_SDWA && !seen->has_dst_unused && inst->format != FORMAT_VOPC &&
      row->kind != KIND_CONVERT)
    inst->unused = UNUSED_PRESERVE;
  if (seen->needs_long_form && inst->extension != EXTENSION_SDWA)
    written->asks |= ASKS_LONG;
  if (row->unit == UNIT_VALU && row->kind != KIND_MFMA && inst->extension != EXTENSION_DPP) {
    if (inst->dpp.row_mask != 15 || inst->dpp.bank_mask != 15)
      return "DPP's masks need a control, such as quad_perm";
    inst->dpp.row_mask = inst->dpp.bank_mask = 0;
  }
  if ((written->asks & ASKS_DPP) && !extends_with_dpp(inst))
    return "DPP needs a control, such as quad_perm";
  bool asks_plain = !(written->asks & (ASKS_DPP | ASKS_SDWA)) && (written->asks & ASKS_SHORT);
  if ((asks_plain && inst->extension) || ((written->asks & ASKS_SDWA) && extends_with_dpp(inst)))
    return "the suffix asks for a form that does not take these modifiers";
  return NULL;
}

static const char *missing_modifier(const gputd_subtarget *st, const McInst *inst,
                                    const Seen *seen) {
  const InstDesc *row = desc_of(inst);
  if (row->kind == KIND_TO_LDS && !seen->has_lds &&
      encoding_of(st)->numbers[inst->opcode].number >= WITH_LDS_BIT)
    return "an operand is missing, or 'lds'";
  if (row->space == SPACE_IMAGE && row->kind != KIND_RAY && images_name_their_shape(st) &&
      !seen->has_dim)
    return "this needs a dimension, such as dim:2D";
  return NULL;
}

typedef enum { READ_NOTHING, READ_BUT_ILLEGAL, READ_WELL } Outcome;

typedef struct Attempt {
  StatementReader *reader;
  Mnemonic mnemonic;
  Written written;
  Seen seen;
  McInst inst;
} Attempt;

/* The other way to read a row leaves out VCC, or gives a flat atomic a result. */
static bool has_other_reading(const Attempt *attempt, const InstDesc *row) {
  if (row->unit == UNIT_VALU && (attempt->mnemonic.asks & ASKS_LONG))
    return false;
  if (row->defs[1] == TYPE_MASK)
    return may_omit_carry(attempt->reader->st);
  if (row->unit == UNIT_VALU)
    return row->defs[0] == TYPE_MASK || row->uses[2] == TYPE_MASK;
  return row->atomic && row->unit == UNIT_VMEM && !takes_descriptor(row);
}

static Outcome try_row(Attempt *attempt, unsigned opcode, bool is_other_reading) {
  const gputd_subtarget *st = attempt->reader->st;
  Reader *reader = attempt->reader->reader;
  const Mnemonic *mnemonic = &attempt->mnemonic;
  const InstDesc *row = &gt_inst_descs[opcode];
  SyntaxContext context = {.omits_vcc = is_other_reading || mnemonic->is_in_pair,
                           .has_result = is_other_reading,
                           .seen = &attempt->seen};
  Written *written = &attempt->written;
  *written = (Written){st, blank_inst(st, opcode), mnemonic->asks};
  attempt->seen = (Seen){0};
  written->asks |= context.omits_vcc && row->unit == UNIT_VALU && !written->asks ? ASKS_SHORT : 0;
  const char *operands = word_end(mnemonic->text);
  if (!gt_mc_read_operands(operands, &gt_amdgcn_notation,
                           (Walk){.st = st, .context = &context, .reader = reader, .row = row},
                           &written->inst))
    return READ_NOTHING;
  if (written->inst.extension && !mnemonic->asks && !mnemonic->is_in_pair)
    written->asks = 0;
  if (written->asks == ASKS_DPP && written->inst.format != FORMAT_VOP3P)
    written->asks |= ASKS_SHORT;
  const char *problem = missing_modifier(st, &written->inst, &attempt->seen);
  if (!problem)
    problem = settle_extension(written, &attempt->seen);
  if (problem) {
    gt_reject(reader, operands + strlen(operands), "%s", problem);
    return READ_NOTHING;
  }
  return gt_complete_inst(written, &attempt->inst) ? READ_WELL : READ_BUT_ILLEGAL;
}

static bool read_inst(Attempt *attempt, const char *text) {
  Reader *reader = attempt->reader->reader;
  if (!gt_find_mnemonic(attempt->reader, text, &attempt->mnemonic))
    return false;
  Attempt illegal = {0};
  for (unsigned i = 0; i < MAX_CANDIDATES && attempt->mnemonic.opcodes[i]; i++) {
    unsigned opcode = attempt->mnemonic.opcodes[i];
    for (unsigned reading = 0; reading <= has_other_reading(attempt, &gt_inst_descs[opcode]);
         reading++) {
      Outcome outcome = try_row(attempt, opcode, reading);
      if (outcome == READ_WELL) {
        reader->problem_at = NULL;
        return true;
      }
      if (outcome == READ_BUT_ILLEGAL && !illegal.reader)
        illegal = *attempt;
    }
  }
  if (illegal.reader)
    gt_explain(reader, &illegal.mnemonic, &illegal.written, &illegal.seen);
  return false;
}

static bool add_inst(StatementReader *reader, const char *text, bool is_in_pair,
                     Statement *statement) {
  Attempt attempt = {.reader = reader};
  if (!read_inst(&attempt, text))
    return false;
  if (attempt.mnemonic.is_in_pair != is_in_pair)
    return gt_reject(reader->reader, text, "a pair is two v_dual instructions, with '::' between");
  if (attempt.seen.symbol.symbol.length) {
    if (is_in_pair)
      return gt_reject(reader->reader, attempt.seen.symbol.symbol.start,
                       "'%.*s' is not a constant that is known here",
                       WORD_ARGUMENTS(attempt.seen.symbol.symbol));
    statement->symbol = attempt.seen.symbol;
  }
  statement->insts[statement->num_insts++] = attempt.inst;
  return true;
}

static bool read_pair(StatementReader *reader, const char *text, const char *separator,
                      Statement *statement) {
  const char *first = gt_arena_string(reader->arena, text, (size_t)(separator - text));
  if (!add_inst(reader, first, true, statement)) {
    reader->reader->problem_at = text + (reader->reader->problem_at - first);
    return false;
  }
  McInst *insts = statement->insts;
  if (!add_inst(reader, separator + strlen("::"), true, statement))
    return false;
  insts[0].issues_with_next = true;
  if (gt_mc_can_pair(reader->st, &insts[0], &insts[1]))
    return true;
  if (gt_mc_pair_halves(reader->st, insts[0].opcode) != PAIRS_AS_EITHER ||
      gt_mc_pair_halves(reader->st, insts[1].opcode) == PAIRS_NEVER)
    return gt_reject(reader->reader, text, "%s cannot pair these two in wave%u", reader->st->name,
                     reader->st->wave_size);
  return gt_reject(reader->reader, separator,
                   "a pair needs one even and one odd result, sources in different banks, and "
                   "no more than one literal and two scalar values");
}

bool gt_amdgcn_read_statement(StatementReader *reader, const char *text, Statement *statement) {
  const char *separator = strstr(text, "::");
  statement->num_insts = 0;
  statement->symbol = (Expression){0};
  reader->reader->problem_at = NULL;
  return separator ? read_pair(reader, text, separator, statement)
                   : add_inst(reader, text, false, statement);
}
