/* The ALU formats: fields to operands. The encoder's rules judge the result afterwards. */
#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

static McOperand source_operand(const gputd_subtarget *st, const McInst *inst, unsigned source,
                                uint32_t code, const Fields *fields) {
  const InstDesc *desc = desc_of(inst);
  unsigned type = gt_mc_constant_type(desc, source);
  unsigned dwords = gt_mc_source_dwords(st, inst, source);
  McOperand constant = mc_immediate(0, dwords);
  if (type == TYPE_CODE)
    return mc_immediate(code, dwords);
  if (code >= REG_VGPR0)
    return mc_register(code, dwords);
  if (code == CODE_LITERAL) {
    constant.imm = literal_value(desc, type, fields->literal);
    constant.mods = MOD_LITERAL;
    return constant;
  }
  if ((code >= CODE_ZERO && code <= CODE_MINUS_16) ||
      (code >= CODE_FIRST_FLOAT && code <= CODE_INV_2PI)) {
    constant.imm = gt_mc_constant_value(st, type, code);
    if (gt_mc_constant_code(st, type, constant.imm) == code)
      return constant;
  }
  /* A constant that this type or chip lacks becomes a register that does not exist. */
  return gt_mc_scalar_operand(st, code, dwords);
}

static void decode_scalar(const gputd_subtarget *st, const Fields *fields, McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  const uint32_t *value = fields->value;
  if (desc->defs[0])
    inst->defs[0] = gt_mc_scalar_operand(st, value[F_DST], gt_mc_type_dwords(st, desc->defs[0]));
  unsigned field = inst->format == FORMAT_SOPK ? F_DST : F_SRC0;
  for (unsigned i = 0; i < named_sources(desc); i++) {
    uint32_t code = i == literal_source(desc) ? CODE_LITERAL : value[field++];
    inst->uses[i] = source_operand(st, inst, i, code, fields);
  }
  if (desc->imm_syntax)
    inst->imm = (int32_t)value[scalar_immediate_field(inst->format)];
  if (desc->flags & (INST_SIGNED | INST_HAS_TARGET))
    inst->imm = (int16_t)inst->imm;
}

static void split_half(const gputd_subtarget *st, const McInst *inst, unsigned type,
                       McOperand *operand) {
  if (is_vector_operand(operand) && is_16_bit_type(type) && is_short_format(inst->format) &&
      gt_has_feature(st, FEATURE_TRUE16) && (operand->reg & 128)) {
    operand->reg -= 128;
    operand->mods |= MOD_HIGH;
  }
}

static McOperand mask_result(const gputd_subtarget *st, const Fields *fields, const McInst *inst,
                             unsigned index) {
  unsigned code = REG_VCC;
  if ((desc_of(inst)->flags & INST_WRITES_EXEC) && gt_has_feature(st, FEATURE_NO_SDST_CMPX))
    code = REG_EXEC;
  else if (!is_short_format(inst->format))
    code = fields->value[index ? F_CARRY : F_DST];
  else if (fields->value[F_SCALAR] >> RESULT_BIT)
    code = fields->value[F_CARRY];
  return gt_mc_scalar_operand(st, code, st->wave_size / 32);
}

static void decode_results(const gputd_subtarget *st, const Fields *fields, McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  McOperand *result = &inst->defs[0];
  if (desc->defs[0] == TYPE_MASK)
    *result = mask_result(st, fields, inst, 0);
  else if (desc->flags & INST_SCALAR_RESULT)
    *result = gt_mc_scalar_operand(st, fields->value[F_DST], 1);
  else if (desc->defs[0])
    *result = mc_register(REG_VGPR0 + fields->value[F_DST], gt_mc_type_dwords(st, desc->defs[0]));
  split_half(st, inst, desc->defs[0], result);
  if (desc->defs[0] && desc->kind != KIND_CONVERT &&
      fields->value[F_OP_SEL] >> (desc->kind == KIND_WMMA ? 2 : RESULT_BIT))
    result->mods |= MOD_HIGH;
  if (desc->defs[1] == TYPE_MASK)
    inst->defs[1] = mask_result(st, fields, inst, 1);
}

static uint32_t source_code(const Fields *fields, const McInst *inst, unsigned field) {
  const uint32_t *value = fields->value;
  unsigned kind = desc_of(inst)->kind;
  bool is_scalar = value[F_SCALAR] >> (field - F_SRC0) & 1;
  if (field == F_SRC0 && inst->extension)
    return value[F_REAL_SRC0] + (is_scalar ? 0 : REG_VGPR0);
  if (field == F_SRC0 || !is_short_format(inst->format))
    return value[field];
  is_scalar |= desc_of(inst)->uses[1] == TYPE_CODE;
  return value[field] +
         (is_scalar || kind == KIND_READ_LANE || kind == KIND_WRITE_LANE ? 0 : REG_VGPR0);
}

static unsigned source_modifiers(const uint32_t *value, const McInst *inst, unsigned source) {
  unsigned kind = desc_of(inst)->kind, bit = 1U << source;
  /* Some instructions keep things of their own in the modifiers' fields: see decode_special. */
  if (kind == KIND_PERMLANE || kind == KIND_SWAP_LANES)
    return 0;
  if (desc_of(inst)->imm_syntax == IMM_TRUTH_TABLE)
    return value[F_OP_SEL] & bit ? MOD_HIGH : 0;
  unsigned mods = (value[F_NEG] & bit ? MOD_NEG : 0) | (value[F_ABS] & bit ? MOD_ABS : 0) |
                  (value[F_SEXT] & bit ? MOD_SEXT : 0);
  bool has_halves = kind != KIND_CONVERT || is_16_bit_type(desc_of(inst)->uses[source]);
  if (kind != KIND_WMMA && has_halves && (value[F_OP_SEL] & bit))
    mods |= MOD_HIGH;
  if (value[F_NEG_HIGH] & bit)
    mods |= kind == KIND_MIXED ? MOD_ABS : MOD_NEG_HIGH;
  if (kind == KIND_MIXED && (value[F_OP_SEL_HIGH] & bit))
    mods |= MOD_HALF;
  bool is_pair = is_packed_operand_type(desc_of(inst)->uses[kind == KIND_DOT ? 0 : source]);
  if (inst->format == FORMAT_VOP3P && is_pair && !(value[F_OP_SEL_HIGH] & bit))
    mods |= MOD_LOW;
  return mods;
}

static void decode_sources(const gputd_subtarget *st, const Fields *fields, McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  McOperand vcc = gt_mc_scalar_operand(st, REG_VCC, st->wave_size / 32);
  unsigned count = is_swap(desc) ? 1 : named_sources(desc), field = F_SRC0;
  for (unsigned i = 0; i < count; i++) {
    McOperand *use = &inst->uses[i];
    if (desc->uses[i] == TYPE_MASK && is_short_format(inst->format)) {
      *use = vcc;
      continue;
    }
    uint32_t code = i == literal_source(desc) ? CODE_LITERAL : source_code(fields, inst, field++);
    *use = source_operand(st, inst, i, code, fields);
    split_half(st, inst, desc->uses[i], use);
    use->mods |= source_modifiers(fields->value, inst, i);
  }
  if (desc->kind == KIND_DIV_FMAS)
    inst->uses[3] = vcc;
}

static void make_agpr(McOperand *operand, bool condition) {
  if (condition && is_vector_operand(operand))
    operand->reg += REG_AGPR0 - REG_VGPR0;
}

static void decode_mfma(const gputd_subtarget *st, const uint32_t *value, McInst *inst) {
  bool sums_in_agprs = value[F_AGPR] >> RESULT_BIT || !mfma_sums_in_any_register(st);
  make_agpr(&inst->uses[0], value[F_AGPR] & 1);
  make_agpr(&inst->uses[1], value[F_AGPR] & 2);
  make_agpr(&inst->uses[sum_use(desc_of(inst))], sums_in_agprs);
  make_agpr(&inst->defs[0], sums_in_agprs);
}

/* These may choose the sizes of the sources. */
static void decode_mfma_controls(const uint32_t *value, McInst *inst) {
  inst->matrix.cbsz = (uint8_t)value[F_CBSZ];
  inst->matrix.abid = (uint8_t)value[F_ABID];
  inst->matrix.blgp = (uint8_t)value[F_BLGP];
}

static void decode_special(const gputd_subtarget *st, const uint32_t *value, McInst *inst) {
  unsigned kind = desc_of(inst)->kind;
  make_agpr(&inst->uses[0], kind == KIND_AGPR_READ || kind == KIND_AGPR_MOVE);
  make_agpr(&inst->defs[0], kind == KIND_AGPR_WRITE || kind == KIND_AGPR_MOVE);
  if (is_swap(desc_of(inst))) {
    inst->defs[1] = inst->uses[0];
    inst->uses[1] = inst->defs[0];
  }
  if (kind == KIND_MFMA) {
    decode_mfma(st, value, inst);
  } else if (kind == KIND_CONVERT) {
    inst->imm = (int32_t)gt_mc_conversion_imm(st, desc_of(inst), value[F_OP_SEL]);
  } else if (kind == KIND_PERMLANE || kind == KIND_SWAP_LANES) {
    inst->flags |= permlane_flags(value[F_OP_SEL]);
  } else if (desc_of(inst)->imm_syntax == IMM_TRUTH_TABLE) {
    inst->imm = (int32_t)(value[F_NEG] | value[F_ABS] << 3 | value[F_OMOD] << 6);
    inst->omod = OMOD_NONE;
  } else if (desc_of(inst)->imm_syntax) {
    inst->imm = (int32_t)value[kind == KIND_WMMA ? F_OP_SEL : F_IMM];
  }
}

static uint8_t part_of(const uint32_t *value, unsigned operand) {
  unsigned code = value[F_PARTS] >> 4 * operand & 7;
  return (uint8_t)(code == CODE_WHOLE_DWORD ? PART_DWORD : code + 1);
}

static void decode_extension(const uint32_t *value, McInst *inst) {
  if (inst->extension == EXTENSION_SDWA) {
    inst->uses[0].part = part_of(value, 0);
    if (inst->format != FORMAT_VOP1)
      inst->uses[1].part = part_of(value, 1);
    if (inst->format != FORMAT_VOPC)
      inst->defs[0].part = part_of(value, RESULT_BIT);
    inst->unused = (uint8_t)value[F_UNUSED];
    return;
  }
  inst->dpp.control = value[F_CONTROL];
  inst->dpp.row_mask = (uint8_t)value[F_ROW_MASK];
  inst->dpp.bank_mask = (uint8_t)value[F_BANK_MASK];
  if (value[F_SRC0] == CODE_DPP8_FETCH_INACTIVE)
    inst->flags |= MC_FETCH_INACTIVE;
}

void gt_decode_alu(const gputd_subtarget *st, const Fields *fields, McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  inst->num_defs = (uint8_t)count_types(desc->defs, MAX_DEFS);
  inst->num_uses = (uint8_t)count_types(desc->uses, MAX_USES);
  inst->flags = (uint16_t)fields->value[F_FLAGS];
  inst->omod = (uint8_t)fields->value[F_OMOD];
  if (is_scalar_format(inst->format)) {
    decode_scalar(st, fields, inst);
  } else {
    if (desc->kind == KIND_MFMA)
      decode_mfma_controls(fields->value, inst);
    decode_results(st, fields, inst);
    decode_sources(st, fields, inst);
    decode_special(st, fields->value, inst);
  }
  if (desc->flags & INST_ACCUMULATES)
    inst->uses[inst->num_uses - 1] = inst->defs[0];
  if (inst->extension)
    decode_extension(fields->value, inst);
}
