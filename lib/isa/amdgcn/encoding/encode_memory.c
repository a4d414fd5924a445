/* The operand rules of the memory formats: operands to fields. */
#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

typedef struct MemoryEncoder {
  const gputd_subtarget *st;
  const McInst *inst;
  const InstDesc *desc;
  const EncodingDesc *encoding;
  const Layout *layout;
  uint32_t *value;
} MemoryEncoder;

static uint32_t vector_use(const MemoryEncoder *e, unsigned index, unsigned dwords) {
  const McOperand *use = use_or_null(e->inst, index);
  return use && !use->mods ? gt_mc_vector_code(e->st, use, dwords) : CODE_INVALID;
}

static uint32_t scalar_use(const MemoryEncoder *e, unsigned index, unsigned dwords) {
  const McOperand *use = use_or_null(e->inst, index);
  return use && (use->reg < REG_M0 || (use->reg == REG_M0 && dwords == 1))
             ? gt_mc_scalar_code(e->st, use, dwords)
             : CODE_INVALID;
}

static uint32_t typed_data(const MemoryEncoder *e, unsigned index) {
  return vector_use(e, index, gt_mc_type_dwords(e->st, e->desc->uses[index]));
}

static uint32_t vector_result(const MemoryEncoder *e, unsigned dwords) {
  const McInst *inst = e->inst;
  return inst->num_defs && !inst->defs[0].mods ? gt_mc_vector_code(e->st, &inst->defs[0], dwords)
                                               : CODE_INVALID;
}

/* One bit says that the data and the result are all AGPRs. */
static void lower_agprs(const MemoryEncoder *e, bool has_result, unsigned data_fields) {
  enum { FIRST_AGPR = REG_AGPR0 - REG_VGPR0 };
  uint32_t *value = e->value;
  if (!((value[F_DST] | value[F_DATA]) & FIRST_AGPR))
    return;
  value[F_AGPR] = 1;
  value[F_DST] ^= has_result ? FIRST_AGPR : 0;
  value[F_DATA] ^= data_fields > 0 ? FIRST_AGPR : 0;
  value[F_DATA1] ^= data_fields > 1 ? FIRST_AGPR : 0;
}

/* Checks the result against the return bit, and a tied source against the result. */
static bool result_is_consistent(const MemoryEncoder *e) {
  const McInst *inst = e->inst;
  const InstDesc *desc = e->desc;
  if (desc->flags & INST_ACCUMULATES) {
    const McOperand *tied = use_or_null(inst, data_use(desc));
    return tied && inst->num_defs && tied->kind == MC_REG && tied->reg == inst->defs[0].reg;
  }
  if (!desc->atomic || desc->unit == UNIT_LDS)
    return inst->num_defs == count_types(desc->defs, MAX_DEFS);
  /* gfx908 has its float atomics only without a result. */
  if (inst->num_defs && (desc->atomic == ATOMIC_add_f32 || desc->atomic == ATOMIC_pk_add_f16) &&
      !gt_has_feature(e->st, FEATURE_ATOMIC_FADD_RTN_INSTS))
    return false;
  return inst->num_defs == (inst->flags & MC_GLC ? 1 : 0);
}

static bool lower_signed_offset(const MemoryEncoder *e, bool may_be_negative) {
  unsigned bits = gt_layout_bits(e->layout, F_IMM);
  int32_t offset = e->inst->imm;
  e->value[F_IMM] = (uint32_t)offset & (uint32_t)low_mask(bits);
  return offset == 0 ||
         (bits && offset == sign_extend((uint64_t)offset, bits) && (offset > 0 || may_be_negative));
}

/* gfx6 and gfx7 count dwords. */
static bool lower_dword_offset(const MemoryEncoder *e, Fields *fields) {
  uint32_t dwords = (uint32_t)e->inst->imm / 4;
  fields->has_literal = dwords > 255 && e->encoding->literal_scalar_offset;
  fields->literal = dwords;
  fields->value[F_HAS_IMM] = !fields->has_literal;
  fields->value[F_IMM] = fields->has_literal ? CODE_LITERAL : dwords;
  return e->inst->imm >= 0 && e->inst->imm % 4 == 0;
}

/* One field holds the result, the data, or a hint's number. */
static bool lower_scalar_data(const MemoryEncoder *e) {
  const McInst *inst = e->inst;
  const InstDesc *desc = e->desc;
  const McOperand *data = desc->uses[2] ? &inst->uses[2] : &inst->defs[0];
  unsigned type = desc->uses[2] ? desc->uses[2] : desc->defs[0];
  if (type == TYPE_CODE) {
    e->value[F_DST] = (uint32_t)MIN(data->imm, CODE_INVALID);
    return data->kind == MC_IMM && !inst->flags &&
           (data->imm < 32 || !scalar_hints_have_5_bits(e->st));
  }
  if (type)
    e->value[F_DST] = gt_mc_scalar_code(e->st, data, gt_mc_type_dwords(e->st, type));
  return !type ||
         (data->reg != REG_M0 && data->reg < REG_EXEC &&
          (!inst->num_defs || (is_scalar_operand(inst->defs) && inst->defs[0].reg == data->reg)));
}

static bool lower_scalar_access(const MemoryEncoder *e, Fields *fields) {
  const McInst *inst = e->inst;
  const InstDesc *desc = e->desc;
  uint32_t *value = e->value;
  if (!lower_scalar_data(e) || (!desc->space && inst->flags))
    return false;
  if (!desc->uses[1])
    return true;
  if (desc->uses[0])
    value[F_BASE] = scalar_use(e, 0, gt_mc_type_dwords(e->st, desc->uses[0]));
  bool has_register = use_or_null(inst, 1) && (inst->uses[1].reg != REG_NULL || !e->encoding->null);
  uint32_t code = has_register ? scalar_use(e, 1, 1) : e->encoding->null;
  if (e->encoding->null) {
    value[F_OFFSET_REG] = code;
  } else if (has_register && !inst->imm) {
    value[F_IMM] = code < NUM_SCALAR_REGS ? code : CODE_INVALID;
    return true;
  } else {
    value[F_HAS_IMM] = 1;
    value[F_HAS_OFFSET_REG] = has_register;
    value[F_OFFSET_REG] = code;
  }
  if (e->layout->dwords == 1)
    return lower_dword_offset(e, fields);
  if (has_signed_scalar_offsets(e->st))
    return lower_signed_offset(e, desc->uses[0] != TYPE_B128);
  value[F_IMM] = (uint32_t)inst->imm;
  return true;
}

static bool gds_bit_fits(const MemoryEncoder *e) {
  const InstDesc *desc = e->desc;
  bool is_set = all_flags(e->inst) & MC_GDS;
  if (desc->kind == KIND_GDS)
    return is_set && e->value[F_ADDRESS] % e->st->vgpr_tuple_align == 0;
  bool may_be_set = desc->imm_syntax == IMM_SWIZZLE || (desc->space && !desc->defs[1]);
  return !is_set || (may_be_set && gt_has_feature(e->st, FEATURE_GDS));
}

static bool lower_lds(const MemoryEncoder *e) {
  const McInst *inst = e->inst;
  const InstDesc *desc = e->desc;
  uint32_t *value = e->value;
  unsigned data_fields = MAX(named_sources(desc), 1) - 1;
  value[F_IMM] = (uint32_t)inst->imm;
  if (desc->uses[0])
    value[F_ADDRESS] = vector_use(e, 0, 1);
  for (unsigned i = 0; i < data_fields; i++)
    value[lds_data_field(e->st, desc, i)] = typed_data(e, 1 + i);
  if (desc->defs[0])
    value[F_DST] = vector_result(e, gt_mc_type_dwords(e->st, desc->defs[0]));
  if (desc->kind == KIND_TRANSPOSE && desc->bytes == 12) { /* Its result needs no alignment. */
    McOperand last = mc_register(inst->defs[0].reg + 2U, 1);
    bool fits = inst->defs[0].dwords == 3 && last.reg % REG_VGPR0 >= 2;
    value[F_DST] = fits ? gt_mc_vector_code(e->st, &last, 1) - 2 : CODE_INVALID;
  }
  lower_agprs(e, desc->defs[0], data_fields);
  return gds_bit_fits(e) && (!desc->defs[1] || inst->defs[1].reg == inst->uses[0].reg) &&
         (inst->opcode != AMD_ds_nop || !inst->imm);
}

static bool lower_scratch_address(const MemoryEncoder *e) {
  uint32_t *value = e->value;
  bool has_address = use_or_null(e->inst, 0), has_base = use_or_null(e->inst, 1);
  value[F_ADDRESS] = has_address ? vector_use(e, 0, 1) : 0;
  value[F_BASE] = has_base ? scalar_use(e, 1, 1) : e->encoding->no_base;
  if (has_base && value[F_BASE] == NO_SCRATCH_ADDRESS)
    return false;
  if (gt_layout_bits(e->layout, F_HAS_ADDRESS)) {
    value[F_HAS_ADDRESS] = has_address;
    return true;
  }
  if (has_address || has_base)
    return has_address != has_base;
  value[F_BASE] = NO_SCRATCH_ADDRESS;
  return scratch_base_can_be_off(e->st);
}

static bool lower_flat(const MemoryEncoder *e) {
  const McInst *inst = e->inst;
  const InstDesc *desc = e->desc;
  uint32_t *value = e->value;
  bool has_base = use_or_null(inst, 1);
  if (desc->kind == KIND_CACHE) {
    value[F_BASE] = e->encoding->no_base;
    return true;
  }
  if (desc->space == SPACE_SCRATCH) {
    if (!lower_scratch_address(e))
      return false;
  } else {
    value[F_ADDRESS] = desc->uses[0] ? vector_use(e, 0, has_base ? 1 : 2) : 0;
    if (desc->space == SPACE_GLOBAL)
      value[F_BASE] = has_base ? scalar_use(e, 1, 2) : e->encoding->no_base;
    else if (has_base)
      return false;
  }
  bool has_data = desc->flags & INST_STORES;
  if (has_data)
    value[F_DATA] = typed_data(e, 2);
  if (inst->num_defs)
    value[F_DST] = vector_result(e, gt_mc_type_dwords(e->st, desc->defs[0]));
  lower_agprs(e, inst->num_defs > 0, has_data ? 1 : 0);
  return lower_signed_offset(e, desc->space != SPACE_FLAT || has_signed_flat_offsets(e->st));
}

static uint32_t buffer_offset_code(const MemoryEncoder *e) {
  const McOperand *offset = use_or_null(e->inst, 2);
  if (offset && offset->kind == MC_REG)
    return gt_mc_scalar_code(e->st, offset, 1);
  uint32_t code = offset ? gt_mc_constant_code(e->st, TYPE_B32, offset->imm) : CODE_ZERO;
  if (code == CODE_ZERO && gt_has_feature(e->st, FEATURE_RESTRICTED_SOFFSET))
    return e->encoding->null;
  return code == CODE_LITERAL ? CODE_INVALID : code;
}

/* From CDNA2, some cache operations take the scope that they act on. */
static unsigned flags_of_cache_operation(const gputd_subtarget *st, unsigned opcode) {
  bool has_scope = opcode == AMD_buffer_inv || opcode == AMD_buffer_wbl2;
  return has_scope && cache_operations_take_scope(st) ? MC_GLC | MC_SC1 : 0;
}

static bool lower_buffer(const MemoryEncoder *e) {
  const McInst *inst = e->inst;
  const InstDesc *desc = e->desc;
  uint32_t *value = e->value;
  if (desc->kind == KIND_CACHE)
    return !(all_flags(inst) & ~flags_of_cache_operation(e->st, inst->opcode));
  if ((inst->flags & MC_ADDR64) && (inst->flags & (MC_IDXEN | MC_OFFEN)))
    return false;
  unsigned dwords = inst->flags & MC_ADDR64 ? 2 : count_ones(inst->flags & (MC_IDXEN | MC_OFFEN));
  if (dwords || use_or_null(inst, 0))
    value[F_ADDRESS] = vector_use(e, 0, dwords);
  value[F_BASE] = scalar_use(e, 1, 4);
  value[F_OFFSET_REG] = buffer_offset_code(e);
  value[F_IMM] = (uint32_t)inst->imm;
  value[F_FORMAT] = inst->format == FORMAT_TYPED ? inst->buffer_format : 0;
  bool has_status = all_flags(inst) & MC_TFE;
  if (desc->kind == KIND_TO_LDS)
    return !has_status && (desc->uses[0] || !dwords);
  if (has_status && (desc->flags & (INST_STORES | INST_ACCUMULATES)))
    return false;
  uint32_t result = vector_result(e, gt_mc_type_dwords(e->st, desc->defs[0]) + has_status);
  value[F_DATA] = desc->flags & INST_STORES ? typed_data(e, 3) : result;
  bool shares_register = !inst->num_defs || result == value[F_DATA];
  lower_agprs(e, false, 1);
  return shares_register;
}

static bool lower_scattered(const MemoryEncoder *e) {
  const McInst *inst = e->inst;
  AddressGroups groups = gt_mc_address_groups(e->st, inst);
  for (unsigned group = 0, index = 0; group < groups.count; index += groups.dwords[group++]) {
    unsigned first = gt_mc_address_register(inst, index);
    for (unsigned i = 1; i < groups.dwords[group]; i++)
      if (gt_mc_address_register(inst, index + i) != first + i)
        return false;
    if (group)
      e->value[F_SCATTERED + (group - 1) / 4] |= first << 8 * ((group - 1) % 4);
  }
  if (!always_scatters(e->st))
    e->value[F_NSA_DWORDS] = (groups.count + 2) / 4;
  return groups.count > 0;
}

static bool lower_address(const MemoryEncoder *e) {
  enum { MOST_DWORDS = 12, PADDED_DWORDS = 16 };
  const McInst *inst = e->inst;
  uint32_t *value = e->value;
  unsigned count = gt_mc_address_dwords(e->st, inst), given = inst->uses[0].dwords;
  value[F_ADDRESS] = vector_use(e, 0, given);
  if (value[F_ADDRESS] >= REG_AGPR0 - REG_VGPR0)
    return false;
  if (!gt_layout_bits(e->layout, F_DIM)) {
    value[F_HAS_LAYER] = dim_has_layers(inst->image.dim);
    bool is_padded = given == 8 || given == PADDED_DWORDS;
    unsigned most = count + (e->desc->image_traits & IMAGE_GRADIENTS ? 8 : 3);
    return !inst->num_scattered && given >= count &&
           (given <= MIN(most, MOST_DWORDS) || (is_padded && most > given / 2));
  }
  value[F_DIM] = inst->image.dim;
  if (inst->num_scattered)
    return given == 1 && inst->num_scattered == count - 1 && lower_scattered(e);
  /* Older assemblers had no tuples of 5 to 7 registers. */
  return (given == count || (given == 8 && count > 4 && count < 8)) &&
         (!always_scatters(e->st) || lower_scattered(e));
}

static bool channels_fit(const MemoryEncoder *e) {
  const InstDesc *desc = e->desc;
  unsigned dmask = e->inst->image.dmask, dim = e->inst->image.dim;
  if ((e->inst->flags & MC_D16) &&
      (desc->kind == KIND_IMAGE_QUERY || (desc->image_traits & IMAGE_RAW)))
    return false;
  if (desc->atomic)
    return dmask == 3 || dmask == (is_compare_and_swap(desc) ? 15 : 1);
  if (desc->kind == KIND_RAY)
    return !(e->inst->flags & MC_A16) || desc->defs[0] != TYPE_B320;
  if (desc->kind == KIND_MULTISAMPLE)
    return dim >= DIM_MSAA && (is_power_of_two(dmask) || !multisample_loads_gather(e->st));
  return !(desc->image_traits & IMAGE_GATHERS) || is_power_of_two(dmask);
}

static bool lower_image(const MemoryEncoder *e) {
  const McInst *inst = e->inst;
  const InstDesc *desc = e->desc;
  uint32_t *value = e->value;
  unsigned dwords = gt_mc_image_data_dwords(e->st, inst);
  value[F_DMASK] = desc->kind == KIND_RAY ? 15 : inst->image.dmask;
  value[F_FLAGS] |= desc->kind == KIND_RAY ? MC_UNNORMALIZED | MC_R128 : 0;
  value[F_BASE] = scalar_use(e, 1, gt_mc_type_dwords(e->st, desc->uses[1]));
  if (desc->kind == KIND_SAMPLE)
    value[F_SAMPLER] = scalar_use(e, 2, 4);
  if (inst->format == FORMAT_IMAGE && e->encoding->layouts[FORMAT_SAMPLE])
    value[F_FLAGS] &= ~(uint32_t)MC_UNNORMALIZED; /* Only sampling has the bit there. */
  value[F_DATA] = desc->flags & INST_STORES ? vector_use(e, 3, dwords) : vector_result(e, dwords);
  bool shares_register = !desc->atomic || !inst->num_defs || inst->defs[0].reg == inst->uses[3].reg;
  lower_agprs(e, false, 1);
  return shares_register && lower_address(e) && channels_fit(e);
}

static bool has_export_target(const gputd_subtarget *st, unsigned target) {
#define AS_TEST(name, first, count) target - (first) < (unsigned)(count) ||
  return EXPORT_TARGETS(AS_TEST) false;
}

/* A compressed export has two registers of halves, and names each twice. */
static bool lower_export(const MemoryEncoder *e) {
  const McOperand *uses = e->inst->uses;
  unsigned step = all_flags(e->inst) & MC_COMPRESSED ? 2 : 1;
  e->value[F_IMM] = (uint32_t)e->inst->imm;
  for (unsigned i = 0; i < 4; i += step) {
    if (uses[i].kind != uses[i + step - 1].kind || uses[i].reg != uses[i + step - 1].reg)
      return false;
    if (!uses[i].kind)
      continue;
    e->value[F_SRC0 + i / step] = vector_use(e, i, 1);
    e->value[F_DMASK] |= (uint32_t)low_mask(step) << i;
  }
  return has_export_target(e->st, (unsigned)e->inst->imm);
}

/* Refuses the combinations that are reserved. */
static bool cache_policy_exists(const MemoryEncoder *e) {
  const InstDesc *desc = e->desc;
  unsigned flags = e->inst->flags, hint = flags / MC_GLC % 8;
  if (e->encoding->cache_bits[0])
    return !desc->atomic || desc->space == SPACE_IMAGE || desc->unit == UNIT_SMEM ||
           !(flags & (desc->space == SPACE_BUFFER ? MC_DLC | MC_SC1 : MC_SC1)) ||
           atomics_take_all_cache_bits(e->st);
  if (desc->atomic)
    return hint < 4 || (hint % 2 == 0 && (flags & MC_SCOPE_DEVICE));
  return desc->kind == KIND_CACHE ? hint == 0 : hint < 7 || (desc->flags & INST_STORES);
}

bool gt_encode_memory(const gputd_subtarget *st, const McInst *inst, Fields *fields) {
  const EncodingDesc *encoding = encoding_of(st);
  MemoryEncoder e = {st,           inst, desc_of(inst), encoding, encoding->layouts[inst->format],
                     fields->value};
  if (!result_is_consistent(&e) || !cache_policy_exists(&e))
    return false;
  switch (inst->format) {
  case FORMAT_SMEM:
    return lower_scalar_access(&e, fields);
  case FORMAT_DS:
    return lower_lds(&e);
  case FORMAT_EXPORT:
    return lower_export(&e);
  case FORMAT_BUFFER:
  case FORMAT_TYPED:
    return lower_buffer(&e);
  case FORMAT_IMAGE:
  case FORMAT_SAMPLE:
    return lower_image(&e);
  default:
    return lower_flat(&e);
  }
}
