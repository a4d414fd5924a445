/* The operand rules of the ALU formats: operands to fields. */
#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

/* Whether the instruction has the table's operands, with an accumulator in its result's register.
 */
static bool has_operands(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  unsigned sources = count_types(desc->uses, MAX_USES);
  if (inst->num_defs < count_types(desc->defs, MAX_DEFS) || inst->num_uses < sources)
    return false;
  if (!(desc->flags & INST_ACCUMULATES))
    return true;
  const McOperand *tied = &inst->uses[sources - 1];
  return tied->kind == MC_REG && tied->reg == inst->defs[0].reg &&
         tied->mods == (inst->defs[0].mods & MOD_HIGH);
}

bool gt_encode_scalar(const gputd_subtarget *st, const McInst *inst, Fields *fields) {
  const InstDesc *desc = desc_of(inst);
  uint32_t *value = fields->value;
  if (!has_operands(inst))
    return false;
  if (desc->defs[0])
    value[F_DST] = gt_mc_scalar_code(st, &inst->defs[0], gt_mc_type_dwords(st, desc->defs[0]));
  /* SOPK has one register field, for a source or for the result. */
  unsigned field = inst->format == FORMAT_SOPK ? F_DST : F_SRC0;
  for (unsigned i = 0, count = named_sources(desc); i < count; i++) {
    uint32_t code = gt_mc_source_code(st, inst, i, fields);
    if ((inst->uses[i].mods & ~MOD_LITERAL) || code >= CODE_INVALID || code == REG_LDS_DIRECT)
      return false;
    if (i != literal_source(desc))
      value[field++] = code;
  }
  bool needs_register = (desc->unit == UNIT_BRANCH && inst->format != FORMAT_SOP2) ||
                        (desc->kind == KIND_MOVREL && (desc->flags & INST_REVERSED));
  bool names_barrier = desc->sched_class == SCHED_BARRIER || desc->kind == KIND_BARRIER_STATE;
  if (names_barrier && desc->uses[0] && inst->uses[0].reg != REG_M0 &&
      (inst->uses[0].kind != MC_IMM || fields->has_literal))
    return false;
  if (desc->unit == UNIT_BRANCH && fields->has_literal)
    return false;
  if (desc->kind == KIND_WAIT && desc->uses[0] && inst->uses[0].reg != REG_NULL &&
      !waits_add_a_register(st))
    return false;
  if (needs_register && desc->uses[0] &&
      (inst->uses[0].kind != MC_REG || inst->uses[0].reg >= NUM_SCALAR_REGS))
    return false;
  if (desc->imm_syntax)
    value[scalar_immediate_field(inst->format)] = (uint16_t)inst->imm;
  if (desc->imm_syntax == IMM_INDEX_MODE)
    return (unsigned)inst->imm < 16;
  return !desc->imm_syntax || (inst->imm >= INT16_MIN && inst->imm <= UINT16_MAX);
}

static bool is_vcc(const gputd_subtarget *st, const McOperand *operand) {
  return operand->kind == MC_REG && operand->reg == REG_VCC &&
         operand->dwords == st->wave_size / 32;
}

/* Scalar registers and the literal share one path into the vector ALU. */
static bool fits_constant_bus(const gputd_subtarget *st, const McInst *inst, const Fields *fields) {
  const InstDesc *desc = desc_of(inst);
  unsigned reads = fields->has_literal + (desc->kind == KIND_MOVREL);
  for (unsigned i = 0; i < inst->num_uses && desc->uses[i]; i++) {
    const McOperand *use = &inst->uses[i];
    if (!is_scalar_operand(use) || use->reg == REG_NULL || use->reg == REG_LDS_DIRECT)
      continue;
    bool free = use->reg == REG_M0 &&
                ((desc->kind == KIND_WRITE_LANE && i == 1) || desc->kind == KIND_MOVREL);
    for (unsigned j = 0; j < i; j++)
      free |= inst->uses[j].kind == MC_REG && inst->uses[j].reg == use->reg &&
              (inst->uses[j].dwords == use->dwords || use->reg >= NUM_SCALAR_REGS);
    reads += !free;
  }
  return reads <= (desc->kind == KIND_SHIFT_64 ? 1 : st->constant_bus_limit);
}

static bool is_agpr(const McOperand *operand) {
  return operand->kind == MC_REG && operand->reg >= REG_AGPR0;
}

static bool is_vgpr(const McOperand *operand) {
  return is_vector_operand(operand) && !is_agpr(operand);
}

static bool has_lanes(const McOperand *operand) {
  return is_vector_operand(operand) || (operand->kind == MC_REG && operand->reg == REG_LDS_DIRECT);
}

/* The hardware exchanges the sources of the reversed operations first. */
static bool takes_lds_direct(const McInst *inst, unsigned source) {
  const InstDesc *desc = desc_of(inst);
  return !source && !inst->extension && desc->kind != KIND_WRITE_LANE &&
         !(desc->uses[1] && strstr(desc->name, "rev_"));
}

/* Only operands of up to 64 bits may be scalar, and of an interpolation none. */
static bool vectors_fit(const McInst *inst, unsigned most_scalar_dwords) {
  const InstDesc *desc = desc_of(inst);
  for (unsigned i = 0; i < named_sources(desc); i++)
    if (desc->uses[i] != TYPE_CODE && inst->uses[i].dwords > most_scalar_dwords &&
        !is_vector_operand(&inst->uses[i]))
      return false;
  return true;
}

static bool conversion_fits(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  unsigned imm = (unsigned)inst->imm;
  if (imm && gt_mc_has_short_form(st, inst->opcode) && !conversions_select_bytes(st))
    return false;
  enum { MOST_WITH_MODIFIERS = 2 };
  if (desc->conversion.count > MOST_WITH_MODIFIERS &&
      ((inst->uses[0].mods | inst->uses[1].mods | inst->uses[2].mods) & (MOD_NEG | MOD_ABS)))
    return false;
  if ((desc->conversion.is_scaled || conversions_select_bytes(st)) &&
      (inst->omod || (inst->flags & MC_CLAMP)))
    return false;
  return vectors_fit(inst, 1) && !inst->defs[0].part && !inst->unused &&
         gt_mc_conversion_imm(st, desc, gt_mc_conversion_op_sel(st, desc, imm)) == imm;
}

/* How many sets of positions the index register of a sparse WMMA has room for. */
static unsigned num_index_sets(const gputd_subtarget *st, const InstDesc *desc) {
  unsigned input_bits = 32 * gt_mc_type_dwords(st, desc->uses[0]);
  return 32 / (2 * input_bits / gt_mc_element_bits(desc->matrix.input));
}

static bool matrix_operands_fit(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  const McOperand *sum = &inst->uses[sum_use(desc)];
  if (!is_vector_operand(&inst->uses[0]) || !is_vector_operand(&inst->uses[1]))
    return false;
  for (unsigned i = 2; i < named_sources(desc); i++)
    if (i != sum_use(desc) && !is_vgpr(&inst->uses[i]))
      return false;
  if (desc->kind == KIND_MFMA && desc->matrix.is_sparse && inst->matrix.blgp)
    return false;
  if (desc->matrix.input == ELEMENT_CHOSEN && !desc->uses[4] && inst->matrix.abid)
    return false;
  if (desc->imm_syntax && (unsigned)inst->imm >= num_index_sets(st, desc))
    return false;
  if (sum->kind == MC_IMM)
    return !gt_has_feature(st, FEATURE_MFMA_INLINE_LITERAL_BUG);
  const McOperand *result = &inst->defs[0];
  bool overlaps_partly = sum->reg != result->reg && sum->reg < result->reg + result->dwords &&
                         result->reg < sum->reg + sum->dwords;
  return is_vector_operand(sum) && is_agpr(sum) == is_agpr(result) &&
         (!overlaps_partly || result->dwords <= 4);
}

/* Which register file each operand of a special instruction must be in. */
static bool files_fit(const gputd_subtarget *st, const McInst *inst, const Fields *fields) {
  const McOperand *uses = inst->uses;
  switch (desc_of(inst)->kind) {
  case KIND_READ_FIRST_LANE:
    return has_lanes(&uses[0]);
  case KIND_READ_LANE:
    return has_lanes(&uses[0]) && !is_vector_operand(&uses[1]) && !fields->has_literal;
  case KIND_WRITE_LANE:
    return !is_vector_operand(&uses[0]) && !is_vector_operand(&uses[1]) &&
           fields->value[F_SRC1] != CODE_LITERAL;
  case KIND_PERMLANE:
    if (named_sources(desc_of(inst)) == 3)
      return is_vector_operand(&uses[0]) && !is_vector_operand(&uses[1]) &&
             !is_vector_operand(&uses[2]);
    return is_vector_operand(&uses[0]) && (inst->num_uses < 2 || is_vector_operand(&uses[1]));
  case KIND_CONVERT:
    return conversion_fits(st, inst);
  case KIND_INTERPOLATE:
    return vectors_fit(inst, 0) && (desc_of(inst)->uses[1] != TYPE_CODE || uses[1].imm < 3) &&
           uses[0].imm % 64 < NUM_ATTRIBUTES &&
           (uses[0].imm < 256 || (desc_of(inst)->flags & INST_HIGH_HALF));
  case KIND_SWAP:
  case KIND_SWAP_LANES:
    return is_vector_operand(&uses[0]) && uses[0].reg == inst->defs[1].reg &&
           uses[1].reg == inst->defs[0].reg;
  case KIND_MOVREL:
    return !(desc_of(inst)->flags & INST_REVERSED) || is_vector_operand(&uses[0]);
  case KIND_MIXED: /* LLVM's assembler takes these sources for 16-bit ones. */
    return !fields->has_literal || fields->literal <= UINT16_MAX;
  case KIND_DIV_FMAS:
    return is_vcc(st, &uses[3]);
  case KIND_AGPR_READ:
    return is_agpr(&uses[0]) && !is_agpr(&inst->defs[0]);
  case KIND_AGPR_WRITE:
    return !is_agpr(&uses[0]) && is_agpr(&inst->defs[0]) &&
           (!is_scalar_operand(&uses[0]) || agpr_write_takes_scalars(st));
  case KIND_AGPR_MOVE:
    return is_agpr(&uses[0]) && is_agpr(&inst->defs[0]);
  case KIND_MFMA:
    return matrix_operands_fit(st, inst) &&
           (is_agpr(&inst->defs[0]) || mfma_sums_in_any_register(st));
  case KIND_WMMA:
    return matrix_operands_fit(st, inst) && fields->value[F_SRC2] != CODE_LITERAL &&
           fields->value[F_SRC2] != CODE_INV_2PI;
  default:
    return !(desc_of(inst)->flags & INST_SCALAR_RESULT) || !is_vector_operand(&uses[0]);
  }
}

static bool takes_agprs(const InstDesc *desc) {
  return desc->kind == KIND_MFMA || desc->kind == KIND_AGPR_READ || desc->kind == KIND_AGPR_WRITE ||
         desc->kind == KIND_AGPR_MOVE;
}

static unsigned packed_modifiers(const InstDesc *desc, unsigned source) {
  unsigned type = desc->uses[source];
  if (desc->kind == KIND_MIXED)
    return MOD_NEG | MOD_ABS | MOD_HIGH | MOD_HALF;
  if (desc->flags & INST_NEG_IS_SIGN)
    return source < 2 ? MOD_NEG : 0;
  bool is_float = type == TYPE_V2F16 || type == TYPE_V2BF16 || type == TYPE_V2F32;
  if (desc->kind == KIND_WMMA && (source < 2 || !desc->matrix.is_sparse))
    return source == 2 || gt_mc_element_bits(desc->matrix.input) == 16 ? MOD_NEG | MOD_NEG_HIGH : 0;
  if (desc->kind == KIND_PACKED)
    return MOD_HIGH | MOD_LOW | (is_float ? MOD_NEG | MOD_NEG_HIGH : 0);
  if (desc->kind != KIND_DOT)
    return 0;
  return is_float || is_float_type(type) ? MOD_NEG | MOD_NEG_HIGH : 0;
}

/* The modifiers that this format lets a source carry. */
static unsigned allowed_modifiers(const gputd_subtarget *st, const McInst *inst, unsigned source) {
  const InstDesc *desc = desc_of(inst);
  unsigned type = desc->uses[source];
  bool selects_halves = desc->kind == KIND_DOT && is_packed_operand_type(desc->uses[0]) &&
                        !inst->extension && dots_select_halves(st);
  if (inst->format == FORMAT_VOP3P || desc->kind == KIND_MFMA)
    return packed_modifiers(desc, source) | (selects_halves ? MOD_HIGH | MOD_LOW : 0);
  bool is_float = is_float_type(type) || type == TYPE_BF16 || type == TYPE_V2F16 ||
                  type == TYPE_V2BF16 || (desc->kind == KIND_SELECT && type != TYPE_MASK);
  unsigned allowed = is_float ? MOD_NEG | MOD_ABS : 0;
  if (inst->extension == EXTENSION_SDWA)
    return is_float ? allowed : MOD_SEXT;
  /* A select has no op_sel in assembly, only the halves of VGPRs. */
  if (is_16_bit_type(type) && gt_mc_has_op_sel(st, inst->opcode) &&
      (desc->kind != KIND_SELECT || is_vector_operand(&inst->uses[source])))
    allowed |= MOD_HIGH;
  return allowed;
}

static bool lower_modifiers(const gputd_subtarget *st, const McInst *inst, unsigned source,
                            uint32_t *value) {
  unsigned mods = inst->uses[source].mods & ~MOD_LITERAL, bit = 1U << source;
  if (mods & ~allowed_modifiers(st, inst, source))
    return false;
  value[F_NEG] |= mods & MOD_NEG ? bit : 0;
  FormatField abs_field = inst->format == FORMAT_VOP3P ? F_NEG_HIGH : F_ABS;
  value[abs_field] |= mods & (MOD_ABS | MOD_NEG_HIGH) ? bit : 0;
  value[F_OP_SEL] |= mods & MOD_HIGH ? bit : 0;
  value[F_OP_SEL_HIGH] ^= mods & (MOD_LOW | MOD_HALF) ? bit : 0;
  value[F_SEXT] |= mods & MOD_SEXT ? bit : 0;
  return true;
}

/* In a short form, a 16-bit operand names one of 128 registers and, with the top bit, a half. */
static uint32_t with_half(uint32_t index, unsigned bit, uint32_t *value) {
  uint32_t high = value[F_OP_SEL] >> bit & 1;
  value[F_OP_SEL] ^= high << bit;
  return index < 128 ? index | high << 7 : CODE_INVALID;
}

static bool names_halves(const gputd_subtarget *st, const McInst *inst, unsigned type) {
  return is_16_bit_type(type) && is_short_format(inst->format) &&
         gt_has_feature(st, FEATURE_TRUE16);
}

static bool lower_mask_result(const gputd_subtarget *st, const McInst *inst, unsigned index,
                              uint32_t *value) {
  const McOperand *mask = &inst->defs[index];
  uint32_t code = gt_mc_scalar_code(st, mask, st->wave_size / 32);
  bool exec_only =
      (desc_of(inst)->flags & INST_WRITES_EXEC) && gt_has_feature(st, FEATURE_NO_SDST_CMPX);
  if (mask->mods || (exec_only && code != REG_EXEC))
    return false;
  if (!is_short_format(inst->format)) {
    value[index ? F_CARRY : F_DST] = code < NUM_SCALAR_REGS ? code : CODE_INVALID;
    return true;
  }
  if (exec_only || code == REG_VCC)
    return true;
  value[F_CARRY] = code; /* Of the short forms, only SDWA's comparison has room for it. */
  value[F_SCALAR] |= 1 << RESULT_BIT;
  return true;
}

static bool lower_results(const gputd_subtarget *st, const McInst *inst, uint32_t *value) {
  const InstDesc *desc = desc_of(inst);
  const McOperand *result = &inst->defs[0];
  unsigned type = desc->defs[0];
  if (type == TYPE_NONE)
    return true;
  if (type == TYPE_MASK)
    return lower_mask_result(st, inst, 0, value);
  if (desc->flags & INST_SCALAR_RESULT) {
    value[F_DST] = gt_mc_scalar_code(st, result, 1);
    return (result->reg < REG_M0 || result->reg == REG_NULL) && !result->mods;
  }
  uint32_t code = gt_mc_vector_code(st, result, gt_mc_type_dwords(st, type));
  if (result->mods) {
    bool has_halves = type == TYPE_TILE_SUM16 ? !has_dense_wmma_tiles(st) : is_16_bit_type(type);
    if (result->mods != MOD_HIGH || !has_halves || !gt_mc_has_op_sel(st, inst->opcode))
      return false;
    value[F_OP_SEL] |= 1 << RESULT_BIT;
  }
  if (is_agpr(result) && takes_agprs(desc)) {
    code -= REG_AGPR0 - REG_VGPR0;
    if (desc->kind == KIND_MFMA && mfma_sums_in_any_register(st))
      value[F_AGPR] |= 1 << RESULT_BIT;
  }
  value[F_DST] = names_halves(st, inst, type) ? with_half(code, RESULT_BIT, value) : code;
  return desc->defs[1] != TYPE_MASK || lower_mask_result(st, inst, 1, value);
}

/* A field of 8 bits holds a VGPR, unless SDWA's bit or the opcode says that it is scalar. */
static uint32_t narrow_source(const McInst *inst, unsigned source, uint32_t code, uint32_t *value) {
  if (code >= REG_VGPR0)
    return code - REG_VGPR0;
  unsigned kind = desc_of(inst)->kind;
  if (kind != KIND_READ_LANE && kind != KIND_WRITE_LANE && kind != KIND_INTERPOLATE)
    value[F_SCALAR] |= 1U << source;
  return code;
}

static bool lower_sources(const gputd_subtarget *st, const McInst *inst, Fields *fields) {
  const InstDesc *desc = desc_of(inst);
  uint32_t *value = fields->value;
  bool is_short = is_short_format(inst->format);
  unsigned count = is_swap(desc) ? 1 : named_sources(desc), field = F_SRC0;
  for (unsigned i = 0; i < count; i++) {
    const McOperand *use = &inst->uses[i];
    uint32_t code = gt_mc_source_code(st, inst, i, fields);
    if (code >= CODE_INVALID || (use->mods && !lower_modifiers(st, inst, i, value)))
      return false;
    if (code == REG_LDS_DIRECT && use->kind == MC_REG && !takes_lds_direct(inst, i))
      return false;
    if (desc->uses[i] == TYPE_MASK && (is_short ? !is_vcc(st, use) : !is_scalar_operand(use)))
      return false;
    if (i == literal_source(desc) || (desc->uses[i] == TYPE_MASK && is_short))
      continue;
    if (code >= REG_AGPR0 && takes_agprs(desc)) {
      code -= REG_AGPR0 - REG_VGPR0;
      value[F_AGPR] |= desc->kind == KIND_MFMA && i < 2 ? 1U << i : 0;
    }
    if (code >= REG_VGPR0 && names_halves(st, inst, desc->uses[i]))
      code = REG_VGPR0 + with_half(code - REG_VGPR0, i, value);
    value[field] = is_short && field == F_SRC1 ? narrow_source(inst, i, code, value) : code;
    field++;
  }
  return true;
}

static bool takes_extension(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  bool is_sdwa = inst->extension == EXTENSION_SDWA;
  if (desc->kind == KIND_CONVERT && is_sdwa)
    return inst->format == FORMAT_VOP1;
  bool is_plain_conversion = desc->kind == KIND_CONVERT && !desc->conversion.is_scaled;
  bool is_ordinary = has_ordinary_operands(desc) || is_plain_conversion ||
                     (desc->kind == KIND_MOVREL && has_dpp16(st)) ||
                     (!is_sdwa && (desc->kind == KIND_DOT || desc->kind == KIND_MIXED));
  if (!is_ordinary || (!is_sdwa && (desc->flags & INST_NO_DPP)) || !desc->uses[0] ||
      (desc->flags & INST_SCALAR_RESULT))
    return false;
  unsigned widest = desc->defs[0] == TYPE_MASK ? 1 : inst->defs[0].dwords;
  for (unsigned i = 0; i < 3; i++)
    if (desc->uses[i] && desc->uses[i] != TYPE_MASK)
      widest = MAX(widest, gt_mc_type_dwords(st, desc->uses[i]));
  bool broadcasts = inst->extension == EXTENSION_DPP && inst->dpp.control >= DPP_ROW_SHARE &&
                    has_dpp_row_broadcast(st);
  if (widest > 1 && !broadcasts)
    return false;
  if (is_sdwa)
    return is_short_format(inst->format) &&
           (!(desc->flags & INST_ACCUMULATES) ||
            (gt_has_feature(st, FEATURE_SDWA_MAV) && inst->defs[0].part == PART_DWORD));
  if (has_dpp_on_long_forms(st))
    return desc->sched_class != SCHED_VALU_QUARTER &&
           (inst->format != FORMAT_VOP3P || !(desc->flags & INST_SATURATES));
  return inst->format == FORMAT_VOP1 || inst->format == FORMAT_VOP2;
}

static uint32_t part_code(const McOperand *operand) {
  return operand->part == PART_DWORD ? CODE_WHOLE_DWORD : operand->part - 1U;
}

static bool dpp_control_exists(const gputd_subtarget *st, uint32_t control) {
  bool is_dpp16 = has_dpp16(st);
  if (control < DPP_WAVE_SHL)
    return control < DPP_ROW_SHL || control % 16 != 0;
  if (control == DPP_ROW_MIRROR || control == DPP_ROW_HALF_MIRROR)
    return true;
  if (control < DPP_ROW_SHARE)
    return !is_dpp16 && (control < DPP_ROW_MIRROR ? control % 4 == 0 : control <= DPP_ROW_BCAST31);
  if (control < DPP_ROW_XMASK)
    return is_dpp16 || has_dpp_row_broadcast(st);
  return is_dpp16 && control < DPP_ROW_XMASK + 16;
}

/* The first source moves to the extension dword, and its field announces that dword. */
static bool lower_extension(const gputd_subtarget *st, const McInst *inst, Fields *fields) {
  uint32_t *value = fields->value;
  if (fields->has_literal || !takes_extension(st, inst))
    return false;
  value[F_REAL_SRC0] = narrow_source(inst, 0, value[F_SRC0], value);
  if (inst->extension == EXTENSION_SDWA) {
    value[F_SRC0] = CODE_SDWA;
    value[F_PARTS] = part_code(&inst->uses[0]);
    if (inst->format != FORMAT_VOP1)
      value[F_PARTS] |= part_code(&inst->uses[1]) << 4;
    if (inst->format != FORMAT_VOPC)
      value[F_PARTS] |= part_code(&inst->defs[0]) << 4 * RESULT_BIT;
    value[F_UNUSED] = inst->unused;
    return inst->unused <= UNUSED_PRESERVE && inst->defs[0].part <= PART_WORD1 &&
           inst->uses[0].part <= PART_WORD1 && inst->uses[1].part <= PART_WORD1;
  }
  if (desc_of(inst)->uses[1] && !is_vector_operand(&inst->uses[1]) &&
      !(gt_has_feature(st, FEATURE_DPP_SRC1_SGPR) && inst->format != FORMAT_VOP3P &&
        desc_of(inst)->kind != KIND_CONVERT))
    return false;
  if (inst->format == FORMAT_VOP3P && desc_of(inst)->uses[0] == TYPE_B32 &&
      !is_vector_operand(&inst->uses[2]))
    return false;
  value[F_CONTROL] = inst->dpp.control;
  if (inst->extension == EXTENSION_DPP8) {
    value[F_SRC0] = inst->flags & MC_FETCH_INACTIVE ? CODE_DPP8_FETCH_INACTIVE : CODE_DPP8;
    value[F_FLAGS] &= ~(uint32_t)MC_FETCH_INACTIVE;
    return true;
  }
  value[F_SRC0] = CODE_DPP;
  value[F_ROW_MASK] = inst->dpp.row_mask;
  value[F_BANK_MASK] = inst->dpp.bank_mask;
  return dpp_control_exists(st, inst->dpp.control);
}

static bool output_modifiers_fit(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  unsigned type = desc->defs[0];
  bool interpolates_half = desc->kind == KIND_INTERPOLATE && type == TYPE_F16;
  if (inst->omod && (!is_float_type(type) || interpolates_half || desc->kind == KIND_DOT))
    return false;
  if (!(inst->flags & MC_CLAMP))
    return true;
  bool has_small_floats = desc->uses[0] == TYPE_B32 && type == TYPE_F32;
  if (desc->kind == KIND_DOT && (is_16_bit_type(type) || has_small_floats))
    return false;
  /* In a comparison of floats it only enables an exception. */
  if ((desc->flags & INST_SATURATES) || (type == TYPE_MASK && is_float_type(desc->uses[1])))
    return gt_has_feature(st, FEATURE_INT_CLAMP_INSTS);
  return is_float_type(type) || type == TYPE_V2F16 || type == TYPE_V2F32 ||
         desc->kind == KIND_MIXED;
}

/* Some instructions keep things of their own in the fields of the modifiers. */
static void lower_borrowed_fields(const gputd_subtarget *st, const McInst *inst, uint32_t *value) {
  const InstDesc *desc = desc_of(inst);
  if (desc->imm_syntax == IMM_TRUTH_TABLE) {
    value[F_NEG] = inst->imm & 7;
    value[F_ABS] = inst->imm >> 3 & 7;
    value[F_OMOD] = (uint32_t)inst->imm >> 6;
  } else if (desc->kind == KIND_CONVERT) {
    value[F_OP_SEL] |= gt_mc_conversion_op_sel(st, desc, (unsigned)inst->imm);
  } else if (desc->imm_syntax) {
    value[desc->imm_syntax == IMM_INDEX_KEY ? F_OP_SEL : F_IMM] = (uint32_t)inst->imm;
  } else if ((desc->kind == KIND_PERMLANE || desc->kind == KIND_SWAP_LANES) &&
             inst->format == FORMAT_VOP3) {
    value[F_OP_SEL] = permlane_op_sel(inst->flags);
    value[F_FLAGS] &= ~(uint32_t)(MC_FETCH_INACTIVE | MC_BOUND_CTRL);
  } else if (desc->kind == KIND_MFMA) {
    value[F_CBSZ] = inst->matrix.cbsz;
    value[F_ABID] = inst->matrix.abid;
    value[F_BLGP] = inst->matrix.blgp;
  } else if (desc->kind == KIND_WMMA && (value[F_OP_SEL] & 1 << RESULT_BIT)) {
    value[F_OP_SEL] = 1 << 2;
  }
}

bool gt_encode_vector(const gputd_subtarget *st, const McInst *inst, Fields *fields) {
  const InstDesc *desc = desc_of(inst);
  if (inst->format == FORMAT_VOP3P && desc->kind != KIND_MIXED)
    fields->value[F_OP_SEL_HIGH] = 7;
  if (!has_operands(inst) || !lower_results(st, inst, fields->value) ||
      !lower_sources(st, inst, fields) || !fits_constant_bus(st, inst, fields))
    return false;
  if (fields->has_literal && !is_short_format(inst->format) &&
      !gt_has_feature(st, FEATURE_VOP3_LITERAL))
    return false;
  if ((inst->flags || inst->omod) && !output_modifiers_fit(st, inst))
    return false;
  if (desc->uses[2] == TYPE_B128 && !desc->matrix.side && !vectors_fit(inst, 2))
    return false;
  if (desc->kind != KIND_PLAIN || desc->imm_syntax || (desc->flags & INST_SCALAR_RESULT)) {
    if (!files_fit(st, inst, fields))
      return false;
    lower_borrowed_fields(st, inst, fields->value);
  }
  return !inst->extension || lower_extension(st, inst, fields);
}
