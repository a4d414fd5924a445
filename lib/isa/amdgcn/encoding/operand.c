/* The codes of registers and constants. */
#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

/* The inline floats, from CODE_FIRST_FLOAT: 0.5, 1, 2 and 4 with both signs, then 1/(2 pi). */
enum { NUM_INLINE_FLOATS = 9 };
static const uint64_t halves[NUM_INLINE_FLOATS] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                                   0xc000, 0x4400, 0xc400, 0x3118};
static const uint64_t bfloats[NUM_INLINE_FLOATS] = {0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000,
                                                    0xc000, 0x4080, 0xc080, 0x3e22};
static const uint64_t floats[NUM_INLINE_FLOATS] = {0x3f000000, 0xbf000000, 0x3f800000,
                                                   0xbf800000, 0x40000000, 0xc0000000,
                                                   0x40800000, 0xc0800000, 0x3e22f983};
static const uint64_t doubles[NUM_INLINE_FLOATS] = {
    0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
    0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
    0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};

unsigned gt_mc_constant_bits(const gputd_subtarget *st, unsigned type) {
  if (type == TYPE_MASK)
    return st->wave_size;
  return is_16_bit_type(type) ? 16 : type == TYPE_B64 || type == TYPE_F64 ? 64 : 32;
}

static const uint64_t *inline_floats(const gputd_subtarget *st, unsigned type) {
  if (type == TYPE_F16 || type == TYPE_V2F16)
    return halves;
  if (type == TYPE_BF16 || type == TYPE_V2BF16)
    return bfloats;
  return gt_mc_constant_bits(st, type) == 64 ? doubles : floats;
}

static unsigned float_code(const gputd_subtarget *st, unsigned type, uint64_t value) {
  const uint64_t *patterns = inline_floats(st, type);
  unsigned count = NUM_INLINE_FLOATS - !gt_has_feature(st, FEATURE_INV_2PI_INLINE_IMM);
  for (unsigned i = 0; i < count; i++)
    if (patterns[i] == value)
      return CODE_FIRST_FLOAT + i;
  return CODE_LITERAL;
}

unsigned gt_mc_constant_code(const gputd_subtarget *st, unsigned type, uint64_t value) {
  if (type == TYPE_F16 && !gt_has_feature(st, FEATURE_16_BIT_INSTS))
    return CODE_LITERAL;
  unsigned bits = gt_mc_constant_bits(st, type);
  int64_t integer = sign_extend(value, bits);
  /* An inline float gives a 16-bit integer operand all of its 32 bits. */
  if (integer >= -16 && integer <= LARGEST_INLINE_INTEGER &&
      (type != TYPE_B16 || float_code(st, type, value) == CODE_LITERAL))
    return (unsigned)(integer >= 0 ? CODE_ZERO + integer : CODE_MINUS_ONE - 1 - integer);
  return float_code(st, type, type == TYPE_B16 ? value : value & low_mask(bits));
}

uint64_t gt_mc_constant_value(const gputd_subtarget *st, unsigned type, unsigned code) {
  uint64_t mask = low_mask(gt_mc_constant_bits(st, type));
  if (code >= CODE_FIRST_FLOAT)
    return inline_floats(st, type)[code - CODE_FIRST_FLOAT];
  return code < CODE_MINUS_ONE ? code - CODE_ZERO : ~(uint64_t)(code - CODE_MINUS_ONE) & mask;
}

unsigned gt_mc_constant_type(const InstDesc *desc, unsigned source) {
  switch (desc->matrix.output) {
  case 0:
    return desc->uses[source];
  case ELEMENT_F64:
    return TYPE_F64;
  case ELEMENT_F16:
    return TYPE_F16;
  case ELEMENT_BF16:
    return TYPE_B16;
  default:
    return TYPE_F32;
  }
}

Immediate gt_mc_immediate(const gputd_subtarget *st, unsigned type, uint64_t value) {
  if (gt_mc_constant_code(st, type, value) != CODE_LITERAL)
    return IMMEDIATE_INLINE;
  bool fits = gt_mc_constant_bits(st, type) < 64 ||
              (type == TYPE_F64 ? (uint32_t)value == 0 : value <= INT32_MAX);
  return fits ? IMMEDIATE_LITERAL : IMMEDIATE_IMPOSSIBLE;
}

static bool is_aperture(unsigned reg) {
  return reg >= REG_SHARED_BASE && reg <= REG_PRIVATE_LIMIT;
}

static uint32_t special_code(const gputd_subtarget *st, unsigned reg, unsigned dwords) {
  const EncodingDesc *encoding = encoding_of(st);
  if (reg == REG_M0)
    return dwords == 1 ? encoding->m0 : CODE_INVALID;
  if (reg == REG_NULL)
    return encoding->null && dwords <= 2 ? encoding->null : CODE_INVALID;
  if (reg >= REG_VCCZ && reg <= REG_SCC)
    return reg == REG_SCC || has_zero_test_operands(st) ? reg : CODE_INVALID;
  if (reg == REG_LDS_DIRECT)
    return dwords == 1 && has_lds_direct_operand(st) ? reg : CODE_INVALID;
  if (reg == REG_EXITING_WAVE)
    return dwords <= 2 && has_exiting_wave_operand(st) ? reg : CODE_INVALID;
  if (is_aperture(reg))
    return dwords <= 2 && gt_has_feature(st, FEATURE_APERTURE_REGS) ? reg : CODE_INVALID;
  if (reg >= encoding->first_ttmp && reg + dwords <= REG_M0)
    return reg % MIN(dwords, 4) == 0 ? reg : CODE_INVALID;
  unsigned pair = reg & ~1U;
  bool exists = (pair >= REG_VCC && pair < encoding->first_ttmp) || pair == REG_EXEC ||
                (pair && pair == encoding->flat_scratch) ||
                (pair && pair == encoding->xnack_mask && gt_has_feature(st, FEATURE_XNACK_SUPPORT));
  return exists && reg + dwords <= pair + 2 ? reg : CODE_INVALID;
}

uint32_t gt_mc_scalar_code(const gputd_subtarget *st, const McOperand *operand, unsigned dwords) {
  unsigned reg = operand->reg;
  if (!is_scalar_operand(operand) || (operand->dwords != dwords && reg != REG_NULL))
    return CODE_INVALID;
  if (reg + dwords > encoding_of(st)->num_sgprs)
    return special_code(st, reg, dwords);
  return reg & (dwords > 2 ? 3 : dwords - 1) ? CODE_INVALID : reg;
}

uint32_t gt_mc_vector_code(const gputd_subtarget *st, const McOperand *operand, unsigned dwords) {
  unsigned index = operand->reg - REG_VGPR0;
  if (!is_vector_operand(operand) || operand->dwords != dwords || index % 256 + dwords > 256 ||
      (dwords > 1 && index & (st->vgpr_tuple_align - 1)))
    return CODE_INVALID;
  return index;
}

static uint32_t literal_code(const gputd_subtarget *st, const InstDesc *desc, unsigned type,
                             uint64_t value, Fields *fields) {
  unsigned bits = gt_mc_constant_bits(st, type);
  uint32_t literal = literal_bits(type, value);
  uint64_t read_back = desc->flags & INST_SIGNED ? (uint64_t)sign_extend(literal, 32) : literal;
  if (type == TYPE_F64)
    read_back = (uint64_t)literal << 32;
  if ((bits == 64 && read_back != value) || (fields->has_literal && fields->literal != literal))
    return CODE_INVALID;
  fields->has_literal = true;
  fields->literal = literal;
  return CODE_LITERAL;
}

uint32_t gt_mc_source_code(const gputd_subtarget *st, const McInst *inst, unsigned source,
                           Fields *fields) {
  const InstDesc *desc = desc_of(inst);
  const McOperand *operand = &inst->uses[source];
  bool must_be_literal = source == literal_source(desc);
  if (operand->kind == MC_IMM) {
    unsigned type = gt_mc_constant_type(desc, source);
    if (type == TYPE_CODE)
      return (uint32_t)MIN(operand->imm, CODE_INVALID);
    unsigned code = must_be_literal || (operand->mods & MOD_LITERAL)
                        ? CODE_LITERAL
                        : gt_mc_constant_code(st, type, operand->imm);
    return code == CODE_LITERAL ? literal_code(st, desc, type, operand->imm, fields) : code;
  }
  if (must_be_literal || desc->uses[source] == TYPE_CODE)
    return CODE_INVALID;
  unsigned dwords = gt_mc_source_dwords(st, inst, source);
  return operand->reg >= REG_VGPR0 ? REG_VGPR0 + gt_mc_vector_code(st, operand, dwords)
                                   : gt_mc_scalar_code(st, operand, dwords);
}

McOperand gt_mc_scalar_operand(const gputd_subtarget *st, unsigned code, unsigned dwords) {
  if (code == REG_M0 || code == REG_NULL)
    code = code == encoding_of(st)->m0 ? REG_M0 : REG_NULL;
  return (McOperand){.kind = MC_REG, .reg = (uint16_t)code, .dwords = (uint8_t)dwords};
}

bool gt_mc_has_op_sel(const gputd_subtarget *st, unsigned opcode) {
  const InstDesc *desc = &gt_inst_descs[opcode];
  if (desc->kind == KIND_INTERPOLATE)
    return desc->imm_syntax == IMM_WAITS || (opcode == AMD_v_interp_p2_f16 && has_half_selects(st));
  if (gt_has_feature(st, FEATURE_REAL_TRUE16))
    return !(desc->flags & INST_SCALAR_RESULT);
  if (!has_half_selects(st) || gt_mc_has_short_form(st, opcode) || desc->kind == KIND_LEGACY_16)
    return false;
  /* Without the notation for halves, LLVM's assembler takes op_sel only where gfx9 had it. */
  return !gt_has_feature(st, FEATURE_TRUE16) || (desc->uses[2] && desc->kind != KIND_SELECT) ||
         (desc->flags & INST_SATURATES) || desc->defs[0] == TYPE_B32;
}

/* Where the byte has a name of its own in assembly, its two bits are in the other order. */
static unsigned source_byte_bits(const gputd_subtarget *st, unsigned bits) {
  return conversions_select_bytes(st) ? (bits & 1) << 1 | (bits >> 1 & 1) : bits & 3;
}

unsigned gt_mc_conversion_op_sel(const gputd_subtarget *st, const InstDesc *desc, unsigned imm) {
  switch (desc->imm_syntax) {
  case IMM_SOURCE_BYTE:
    return source_byte_bits(st, imm);
  case IMM_SOURCE_WORD:
    return imm & 1;
  case IMM_RESULT_BYTE:
    return (imm & 3) << 2;
  case IMM_RESULT_WORD:
    return (imm & 1) << RESULT_BIT;
  case IMM_BYTE_TO_WORD:
    return (imm & 3) | (imm >> 2 & 1) << RESULT_BIT;
  default:
    return 0;
  }
}

unsigned gt_mc_conversion_imm(const gputd_subtarget *st, const InstDesc *desc, unsigned op_sel) {
  unsigned imm = 0;
  for (unsigned bit = 1; bit < 8; bit *= 2)
    imm |= op_sel & gt_mc_conversion_op_sel(st, desc, bit) ? bit : 0;
  return imm;
}
