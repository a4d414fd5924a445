/* The memory formats: fields to operands. The encoder's rules judge the result afterwards. */
#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

typedef struct MemoryDecoder {
  const gputd_subtarget *st;
  McInst *inst;
  const InstDesc *desc;
  const EncodingDesc *encoding;
  const Layout *layout;
  const uint32_t *value;
} MemoryDecoder;

static McOperand address_operand(const MemoryDecoder *d, unsigned dwords) {
  return mc_register(REG_VGPR0 + d->value[F_ADDRESS], dwords);
}

static McOperand data_operand(const MemoryDecoder *d, FormatField field, unsigned dwords) {
  unsigned first = d->value[F_AGPR] ? REG_AGPR0 : REG_VGPR0;
  return mc_register(first + d->value[field], dwords);
}

static McOperand typed_operand(const MemoryDecoder *d, FormatField field, unsigned type) {
  return data_operand(d, field, gt_mc_type_dwords(d->st, type));
}

static McOperand scalar_field(const MemoryDecoder *d, FormatField field, unsigned dwords) {
  return gt_mc_scalar_operand(d->st, d->value[field], dwords);
}

static int32_t signed_offset(const MemoryDecoder *d) {
  unsigned bits = gt_layout_bits(d->layout, F_IMM);
  return bits ? (int32_t)sign_extend(d->value[F_IMM], bits) : 0;
}

static void decode_scalar_access(const MemoryDecoder *d, const Fields *fields) {
  const gputd_subtarget *st = d->st;
  const uint32_t *value = d->value;
  McInst *inst = d->inst;
  if (inst->num_defs)
    inst->defs[0] = scalar_field(d, F_DST, gt_mc_type_dwords(st, d->desc->defs[0]));
  if (!d->desc->uses[1])
    return;
  if (d->desc->uses[2] == TYPE_CODE)
    inst->uses[2] = mc_immediate(value[F_DST], 1);
  else if (d->desc->uses[2])
    inst->uses[2] = scalar_field(d, F_DST, gt_mc_type_dwords(st, d->desc->uses[2]));
  if (d->desc->uses[0])
    inst->uses[0] = scalar_field(d, F_BASE, gt_mc_type_dwords(st, d->desc->uses[0]));
  unsigned null = d->encoding->null;
  if (null ? value[F_OFFSET_REG] != null : value[F_HAS_OFFSET_REG])
    inst->uses[1] = scalar_field(d, F_OFFSET_REG, 1);
  if (fields->has_literal)
    inst->imm = fields->literal >> 29 ? -1 : (int32_t)(fields->literal * 4);
  else if (!null && !value[F_HAS_IMM] && !value[F_HAS_OFFSET_REG])
    inst->uses[1] = gt_mc_scalar_operand(st, MIN(value[F_IMM], CODE_LITERAL), 1);
  else if (d->layout->dwords == 1)
    inst->imm = (int32_t)value[F_IMM] * 4;
  else if (null || value[F_HAS_IMM])
    inst->imm = has_signed_scalar_offsets(st) ? signed_offset(d) : (int32_t)value[F_IMM];
}

static void decode_lds(const MemoryDecoder *d) {
  const InstDesc *desc = d->desc;
  McInst *inst = d->inst;
  unsigned data_fields = MAX(named_sources(desc), 1) - 1;
  inst->imm = (int32_t)d->value[F_IMM];
  if (desc->uses[0])
    inst->uses[0] = address_operand(d, 1);
  if (desc->defs[1])
    inst->defs[1] = inst->uses[0];
  for (unsigned i = 0; i < data_fields; i++)
    inst->uses[1 + i] = typed_operand(d, lds_data_field(d->st, desc, i), desc->uses[1 + i]);
  if (inst->num_defs)
    inst->defs[0] = typed_operand(d, F_DST, desc->defs[0]);
}

static void decode_flat(const MemoryDecoder *d) {
  const InstDesc *desc = d->desc;
  McInst *inst = d->inst;
  uint32_t base = d->value[F_BASE];
  bool has_base = desc->space != SPACE_FLAT && base != d->encoding->no_base;
  if (desc->space == SPACE_SCRATCH) {
    if (gt_layout_bits(d->layout, F_HAS_ADDRESS) ? d->value[F_HAS_ADDRESS] : !has_base)
      inst->uses[0] = address_operand(d, 1);
    has_base &= base != NO_SCRATCH_ADDRESS;
  } else if (desc->uses[0]) {
    inst->uses[0] = address_operand(d, has_base ? 1 : 2);
  }
  if (has_base)
    inst->uses[1] = scalar_field(d, F_BASE, desc->space == SPACE_SCRATCH ? 1 : 2);
  if (desc->flags & INST_STORES)
    inst->uses[2] = typed_operand(d, F_DATA, desc->uses[2]);
  if (inst->num_defs)
    inst->defs[0] = typed_operand(d, F_DST, desc->defs[0]);
  inst->imm = signed_offset(d);
}

static void decode_buffer(const MemoryDecoder *d) {
  const InstDesc *desc = d->desc;
  McInst *inst = d->inst;
  unsigned dwords = inst->flags & MC_ADDR64 ? 2 : count_ones(inst->flags & (MC_IDXEN | MC_OFFEN));
  if (dwords)
    inst->uses[0] = address_operand(d, dwords);
  inst->uses[1] = scalar_field(d, F_BASE, 4);
  uint32_t code = d->value[F_OFFSET_REG];
  inst->uses[2] = scalar_field(d, F_OFFSET_REG, 1);
  if ((code >= CODE_ZERO && code <= CODE_MINUS_16) ||
      (code >= CODE_FIRST_FLOAT && code <= CODE_INV_2PI))
    inst->uses[2] = mc_immediate(gt_mc_constant_value(d->st, TYPE_B32, code), 1);
  if (desc->uses[3])
    inst->uses[3] = typed_operand(d, F_DATA, desc->uses[3]);
  if (inst->num_defs)
    inst->defs[0] = typed_operand(d, F_DATA, desc->defs[0]);
  inst->defs[0].dwords += inst->num_defs && (all_flags(inst) & MC_TFE);
  inst->buffer_format = (uint8_t)d->value[F_FORMAT];
  inst->imm = (int32_t)d->value[F_IMM];
}

static void decode_address(const MemoryDecoder *d) {
  McInst *inst = d->inst;
  const uint32_t *value = d->value;
  bool is_scattered = value[F_NSA_DWORDS] || gt_layout_bits(d->layout, F_SCATTERED);
  inst->uses[0] = address_operand(d, is_scattered ? 1 : gt_mc_address_dwords(d->st, inst));
  if (!is_scattered)
    return;
  AddressGroups groups = gt_mc_address_groups(d->st, inst);
  for (unsigned group = 0; group < groups.count; group++) {
    uint32_t first =
        group ? value[F_SCATTERED + (group - 1) / 4] >> 8 * ((group - 1) % 4) : value[F_ADDRESS];
    for (unsigned i = !group; i < groups.dwords[group] && inst->num_scattered < MAX_SCATTERED; i++)
      inst->image.scattered[inst->num_scattered++] = (uint8_t)(first + i);
  }
}

static void decode_image(const MemoryDecoder *d) {
  McInst *inst = d->inst;
  if (d->desc->kind == KIND_RAY) { /* Its other modifiers are fixed. */
    inst->flags &= MC_A16;
    inst->rare_flags = 0;
  } else {
    inst->image.dmask = d->value[F_DMASK] & 15;
    inst->image.dim = d->value[F_HAS_LAYER] ? DIM_1D_ARRAY : d->value[F_DIM] & 7;
  }
  decode_address(d);
  inst->uses[1] = scalar_field(d, F_BASE, gt_mc_type_dwords(d->st, d->desc->uses[1]));
  if (d->desc->kind == KIND_SAMPLE)
    inst->uses[2] = scalar_field(d, F_SAMPLER, 4);
  McOperand data = data_operand(d, F_DATA, gt_mc_image_data_dwords(d->st, inst));
  if (inst->num_defs)
    inst->defs[0] = data;
  if (d->desc->flags & INST_STORES)
    inst->uses[3] = data;
}

static void decode_export(const MemoryDecoder *d) {
  unsigned step = all_flags(d->inst) & MC_COMPRESSED ? 2 : 1;
  d->inst->imm = (int32_t)d->value[F_IMM];
  for (unsigned i = 0; i < 4; i++)
    if (d->value[F_DMASK] >> i & 1)
      d->inst->uses[i] = data_operand(d, F_SRC0 + i / step, 1);
}

void gt_decode_memory(const gputd_subtarget *st, const Fields *fields, McInst *inst) {
  const EncodingDesc *encoding = encoding_of(st);
  const InstDesc *desc = desc_of(inst);
  MemoryDecoder d = {st, inst, desc, encoding, encoding->layouts[inst->format], fields->value};
  add_flags(inst, fields->value[F_FLAGS]);
  inst->num_uses = (uint8_t)count_types(desc->uses, MAX_USES);
  inst->num_defs = desc->atomic && desc->unit != UNIT_LDS
                       ? (inst->flags & MC_GLC) != 0
                       : (uint8_t)count_types(desc->defs, MAX_DEFS);
  if (desc->kind == KIND_CACHE) {
    /* llc gives gfx90a's buffer_wbl2 the scope bits of its successors, which it ignores. */
    if (inst->opcode == AMD_buffer_wbl2 && !cache_operations_take_scope(st))
      inst->flags &= ~(MC_GLC | MC_SC1);
    return;
  }
  if (inst->format == FORMAT_SMEM)
    decode_scalar_access(&d, fields);
  else if (inst->format == FORMAT_EXPORT)
    decode_export(&d);
  else if (inst->format == FORMAT_DS)
    decode_lds(&d);
  else if (desc->space == SPACE_BUFFER)
    decode_buffer(&d);
  else if (desc->space == SPACE_IMAGE)
    decode_image(&d);
  else
    decode_flat(&d);
  if (desc->flags & INST_ACCUMULATES)
    inst->uses[data_use(desc)] = inst->defs[0];
}
