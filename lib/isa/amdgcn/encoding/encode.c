/* Chooses a format, and packs an instruction's fields into it. */
#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

#include <assert.h>

static bool all_packed(const Fields *fields) {
  uint32_t left = 0;
  for (unsigned i = 0; i < NUM_FORMAT_FIELDS; i++)
    left |= fields->value[i];
  return left == 0;
}

static unsigned finish(const Fields *fields, uint32_t *words, unsigned count) {
  if (fields->has_literal)
    words[count++] = fields->literal;
  assert(count <= MAX_INST_DWORDS);
  return all_packed(fields) ? count : 0;
}

static bool lower(const gputd_subtarget *st, const McInst *inst, Fields *fields) {
  zero_in_pieces(fields, sizeof *fields);
  fields->value[F_FLAGS] = all_flags(inst) & ~(uint32_t)MC_STAYS_LONG;
  fields->value[F_OMOD] = inst->omod;
  fields->value[F_OP] = gt_mc_number(st, inst->opcode, inst->format);
  if (is_scalar_format(inst->format))
    return !inst->extension && gt_encode_scalar(st, inst, fields);
  if (is_memory_format(inst->format))
    return !inst->extension && gt_encode_memory(st, inst, fields);
  return gt_encode_vector(st, inst, fields);
}

static unsigned encode_any(const gputd_subtarget *st, const McInst *inst,
                           uint32_t words[MAX_INST_DWORDS]) {
  const Layout *const *layouts = encoding_of(st)->layouts;
  Fields fields;
  if (!lower(st, inst, &fields))
    return 0;
  unsigned nsa_dwords = fields.value[F_NSA_DWORDS];
  gt_layout_pack(layouts[inst->format], fields.value, words);
  unsigned count = layouts[inst->format]->dwords;
  if (inst->extension) {
    const Layout *extension = layouts[gt_mc_extension_format(inst)];
    if (!extension)
      return 0;
    gt_layout_pack(extension, fields.value, &words[count++]);
  }
  for (unsigned i = 0; i < nsa_dwords; i++) {
    words[count++] = fields.value[F_SCATTERED + i];
    fields.value[F_SCATTERED + i] = 0;
  }
  return finish(&fields, words, count);
}

static inline bool encodes_as(const gputd_subtarget *st, const McInst *inst, const uint32_t *words,
                              unsigned count) {
  uint32_t general[MAX_INST_DWORDS];
  return encode_any(st, inst, general) == count && !memcmp(general, words, count * sizeof *words);
}

unsigned gt_mc_try_encode(const gputd_subtarget *st, const McInst *inst,
                          uint32_t words[MAX_INST_DWORDS]) {
  assert(inst->format != FORMAT_NONE && inst->format < NUM_INST_FORMATS &&
         "a format is chosen first");
  unsigned count = gt_encode_plain(st, inst, words);
  assert(!count || encodes_as(st, inst, words, count));
  return count ? count : encode_any(st, inst, words);
}

unsigned gt_mc_encode(const gputd_subtarget *st, const McInst *inst,
                      uint32_t words[MAX_INST_DWORDS]) {
  unsigned count = gt_mc_try_encode(st, inst, words);
  assert(count && "the format was chosen for these operands");
  return count;
}

static bool needs_long_format(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  if (inst->flags & MC_STAYS_LONG)
    return true;
  if (inst->extension || !has_ordinary_operands(desc))
    return false;
  if (inst->flags || inst->omod ||
      ((inst->uses[0].mods | inst->uses[1].mods) & (MOD_NEG | MOD_ABS)))
    return true;
  return (desc->uses[1] && !is_vector_operand(&inst->uses[1])) ||
         (desc->defs[0] == TYPE_MASK && inst->defs[0].kind == MC_REG &&
          inst->defs[0].reg < REG_VCC);
}

/* CDNA chooses an 8-bit float's place with SDWA, and gfx942 gets the plain form wrong. */
static void select_with_sdwa(const gputd_subtarget *st, McInst *inst) {
  if (inst->extension || conversions_select_bytes(st) ||
      (!inst->imm && !gt_has_feature(st, FEATURE_CVT_FP8_VOP1_BUG)))
    return;
  unsigned first = desc_of(inst)->imm_syntax == IMM_SOURCE_BYTE ? PART_BYTE0 : PART_WORD0;
  inst->extension = EXTENSION_SDWA;
  inst->uses[0].part = (uint8_t)(first + (unsigned)inst->imm);
  inst->imm = 0;
}

void gt_mc_guess_format(const gputd_subtarget *st, McInst *inst) {
  const OpcodeNumber *row = &encoding_of(st)->numbers[inst->opcode];
  if (desc_of(inst)->kind == KIND_CONVERT && row->format == FORMAT_VOP1)
    select_with_sdwa(st, inst);
  bool is_long = desc_of(inst)->unit == UNIT_VALU && !row->short_only &&
                 (!is_short_format(row->format) || needs_long_format(inst));
  inst->format = is_long ? gt_mc_long_format(st, inst->opcode) : row->format;
}

unsigned gt_mc_choose_and_encode(const gputd_subtarget *st, McInst *inst,
                                 uint32_t words[MAX_INST_DWORDS]) {
  if (!gt_mc_has_opcode(st, inst->opcode))
    return 0;
  gt_mc_guess_format(st, inst);
  unsigned count = gt_mc_try_encode(st, inst, words);
  if (count || !is_short_format(inst->format) || encoding_of(st)->numbers[inst->opcode].short_only)
    return count;
  inst->format = gt_mc_long_format(st, inst->opcode);
  return gt_mc_try_encode(st, inst, words);
}

/* Before it is encoded, a branch's imm is an index that any format holds. */
bool gt_mc_choose_format(const gputd_subtarget *st, McInst *inst) {
  uint32_t words[MAX_INST_DWORDS];
  return gt_mc_choose_and_encode(st, inst, words) ||
         ((desc_of(inst)->flags & INST_HAS_TARGET) && gt_mc_has_opcode(st, inst->opcode));
}

static uint32_t pair_number(unsigned opcode) {
  return gt_pair_number_of[opcode] ? gt_pair_number_of[opcode] - 1U : CODE_INVALID;
}

/* The register file has four banks for the first two sources, and two for the third. */
static bool banks_differ(const gputd_subtarget *st, const McInst *x, const McInst *y) {
  if (x->opcode == AMD_v_mov_b32 && y->opcode == AMD_v_mov_b32 && paired_moves_share_no_port(st))
    return true; /* The second move reads through the third source's port. */
  for (unsigned i = 0; i < MIN(x->num_uses, y->num_uses); i++)
    if (is_vector_operand(&x->uses[i]) && is_vector_operand(&y->uses[i]) &&
        ((x->uses[i].reg ^ y->uses[i].reg) & (i < 2 ? 3 : 1)) == 0)
      return false;
  return true;
}

static unsigned count_scalar_registers(const McInst *x, const McInst *y) {
  uint64_t seen[REG_VGPR0 / 64] = {0};
  const McInst *halves[] = {x, y};
  for (unsigned half = 0; half < 2; half++)
    for (unsigned i = 0; i < halves[half]->num_uses; i++) {
      const McOperand *use = &halves[half]->uses[i];
      /* The condition of a select takes a slot of its own. */
      unsigned reg = i == 2 && use->reg == REG_VCC ? REG_VCCZ : use->reg;
      if (is_scalar_operand(use) && reg != REG_NULL)
        seen[reg / 64] |= UINT64_C(1) << reg % 64;
    }
  return count_ones(seen[0]) + count_ones(seen[1]) + count_ones(seen[3]);
}

unsigned gt_mc_encode_pair(const gputd_subtarget *st, const McInst *x, const McInst *y,
                           uint32_t words[MAX_INST_DWORDS]) {
  const Layout *layout = encoding_of(st)->layouts[FORMAT_VOPD];
  if (!layout || st->wave_size != 32 || !is_short_format(x->format) ||
      !is_short_format(y->format) || x->extension || y->extension ||
      ((x->defs[0].reg ^ y->defs[0].reg) & 1) == 0 || !banks_differ(st, x, y))
    return 0;
  Fields fields, second;
  if (!lower(st, x, &fields) || !lower(st, y, &second))
    return 0;
  if (second.has_literal) {
    if (fields.has_literal && fields.literal != second.literal)
      return 0;
    fields.has_literal = true;
    fields.literal = second.literal;
  }
  if (count_scalar_registers(x, y) + fields.has_literal > st->constant_bus_limit)
    return 0;
  fields.value[F_OP] = pair_number(x->opcode);
  fields.value[F_OP_Y] = pair_number(y->opcode);
  fields.value[F_DST_Y] = second.value[F_DST] & ~1U;
  fields.value[F_SRC0_Y] = second.value[F_SRC0];
  fields.value[F_SRC1_Y] = second.value[F_SRC1];
  gt_layout_pack(layout, fields.value, words);
  return finish(&fields, words, layout->dwords);
}

PairHalves gt_mc_pair_halves(const gputd_subtarget *st, unsigned opcode) {
  enum { NUM_FIRST_HALVES = 16 };
  if (!gt_pair_number_of[opcode] || !encoding_of(st)->layouts[FORMAT_VOPD] || st->wave_size != 32)
    return PAIRS_NEVER;
  return pair_number(opcode) < NUM_FIRST_HALVES ? PAIRS_AS_EITHER : PAIRS_AS_SECOND;
}

bool gt_mc_can_pair(const gputd_subtarget *st, const McInst *x, const McInst *y) {
  uint32_t words[MAX_INST_DWORDS];
  return gt_mc_encode_pair(st, x, y, words) != 0;
}
