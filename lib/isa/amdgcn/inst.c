/* The instruction table, and what a chip has of it. */
#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

/* The table's types say how its expressions read the bits. Operands need only the width. */
enum {
  TYPE_U16 = TYPE_B16,
  TYPE_I16 = TYPE_B16,
  TYPE_U32 = TYPE_B32,
  TYPE_I32 = TYPE_B32,
  TYPE_U64 = TYPE_B64,
  TYPE_I64 = TYPE_B64
};

#include "td/amdgcn/syntax.def"

#define FIRST_TWO(a, b, ...) TYPE_##a, TYPE_##b
#define FIRST_FIVE(a, b, c, d, e, ...) TYPE_##a, TYPE_##b, TYPE_##c, TYPE_##d, TYPE_##e
#define RESULT_TYPES(...) FIRST_TWO(__VA_ARGS__, NONE, )
#define SOURCE_TYPES(...) FIRST_FIVE(__VA_ARGS__, NONE, NONE, NONE, NONE, )
#define LANE_ROW(opcode, class, results, sources, semantics, ...)                                  \
  [AMD_##opcode] = {.name = #opcode,                                                               \
                    CLASS_##class,                                                                 \
                    .defs = {RESULT_TYPES results},                                                \
                    .uses = {SOURCE_TYPES sources},                                                \
                    __VA_ARGS__},
#define SCALAR_ROW LANE_ROW
#define CALL_ROW LANE_ROW
const InstDesc gt_inst_descs[NUM_OPCODES] = {
    [AMD_INVALID] = {.name = "invalid"},
#include "td/amdgcn/instructions.def"
};

bool gt_mc_has_opcode(const gputd_subtarget *st, unsigned opcode) {
  if (!encoding_of(st))
    return false;
  const OpcodeNumber *row = &encoding_of(st)->numbers[opcode];
  return row->format != FORMAT_NONE && (!row->needs || gt_has_feature(st, row->needs - 1));
}

bool gt_mc_has_short_form(const gputd_subtarget *st, unsigned opcode) {
  return is_short_format(encoding_of(st)->numbers[opcode].format) && gt_mc_has_opcode(st, opcode);
}

bool gt_mc_has_long_form(const gputd_subtarget *st, unsigned opcode) {
  return gt_inst_descs[opcode].unit == UNIT_VALU && !encoding_of(st)->numbers[opcode].short_only &&
         gt_mc_has_opcode(st, opcode);
}

/* gfx11 repeats each input tile in every 16 lanes, and gives each 16-bit sum a dword. */
static unsigned tile_dwords(const gputd_subtarget *st, unsigned type) {
  bool dense = has_dense_wmma_tiles(st);
  if (type == TYPE_TILE_SUM32 || type == TYPE_TILE_SUM16)
    return (dense && type == TYPE_TILE_SUM16 ? 128 : 256) / st->wave_size;
  unsigned dwords = 32U << (type - TYPE_TILE_4);
  return MAX(dwords / (dense ? st->wave_size : 16), 1);
}

unsigned gt_mc_type_dwords(const gputd_subtarget *st, unsigned type) {
  static const uint8_t fixed_dwords[NUM_OPERAND_TYPES] = {
      [TYPE_B16] = 1,    [TYPE_F16] = 1,   [TYPE_B32] = 1,   [TYPE_F32] = 1,    [TYPE_B64] = 2,
      [TYPE_F64] = 2,    [TYPE_B96] = 3,   [TYPE_B128] = 4,  [TYPE_B256] = 8,   [TYPE_B512] = 16,
      [TYPE_B1024] = 32, [TYPE_V2B16] = 1, [TYPE_V2F16] = 1, [TYPE_V2BF16] = 1, [TYPE_V2F32] = 2,
      [TYPE_BF16] = 1,   [TYPE_B192] = 6,  [TYPE_B320] = 10, [TYPE_CODE] = 1};
  if (fixed_dwords[type] || type == TYPE_NONE)
    return fixed_dwords[type];
  if (type == TYPE_MASK)
    return st->wave_size / 32;
  if (type >= TYPE_TILE_4)
    return tile_dwords(st, type);
  unsigned halves = 2 + type - TYPE_HALVES_2;
  return gt_has_feature(st, FEATURE_UNPACKED_D16_VMEM) ? halves : (halves + 1) / 2;
}

unsigned gt_mc_input_element(const McInst *inst, unsigned source) {
  const MatrixShape *shape = &desc_of(inst)->matrix;
  if (shape->input != ELEMENT_CHOSEN)
    return source && shape->second_input ? shape->second_input : shape->input;
  unsigned chosen = ELEMENT_FP8 + (source ? inst->matrix.blgp : inst->matrix.cbsz);
  return chosen < ELEMENT_CHOSEN ? chosen : ELEMENT_FP8;
}

unsigned gt_mc_element_bits(unsigned element) {
  static const uint8_t bits[ELEMENT_CHOSEN] = {
      [ELEMENT_I4] = 4,    [ELEMENT_I8] = 8,   [ELEMENT_I32] = 32, [ELEMENT_F16] = 16,
      [ELEMENT_BF16] = 16, [ELEMENT_F32] = 32, [ELEMENT_F64] = 64, [ELEMENT_XF32] = 32,
      [ELEMENT_FP8] = 8,   [ELEMENT_BF8] = 8,  [ELEMENT_FP6] = 6,  [ELEMENT_BF6] = 6,
      [ELEMENT_FP4] = 4};
  return bits[element];
}

unsigned gt_mc_source_dwords(const gputd_subtarget *st, const McInst *inst, unsigned source) {
  const InstDesc *desc = desc_of(inst);
  /* A lane has 32 of the chosen elements, so a dword for each of their bits. */
  if (desc->matrix.input == ELEMENT_CHOSEN && source < 2)
    return gt_mc_element_bits(gt_mc_input_element(inst, source));
  return gt_mc_type_dwords(st, desc->uses[source]);
}

bool gt_mc_reads_m0(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  bool reads = (desc->flags & INST_READS_M0) || (all_flags(inst) & MC_GDS) ||
               (desc->space == SPACE_LDS && m0_bounds_lds(st));
  return reads || (inst->uses[0].kind == MC_REG && inst->uses[0].reg == REG_LDS_DIRECT);
}

bool gt_mc_is_float_atomic(unsigned operation) {
#define AS_TYPE(name, type, expression) [ATOMIC_##name] = TYPE_##type,
  static const uint8_t types[NUM_ATOMICS] = {ATOMIC_OPERATIONS(AS_TYPE)};
  return is_float_type(types[operation]);
}

/* gfx9 began to keep the other half in its multiply-adds and new opcodes; gfx10 does in all. */
bool gt_mc_clears_high_half(const gputd_subtarget *st, unsigned opcode) {
  const InstDesc *desc = &gt_inst_descs[opcode];
  if (desc->unit != UNIT_VALU || (desc->flags & INST_SCALAR_RESULT))
    return true;
  if (!has_half_selects(st) || desc->kind == KIND_LEGACY_16)
    return true;
  return !short_forms_keep_high_half(st) && gt_mc_has_short_form(st, opcode) &&
         desc->uses[2] == TYPE_NONE;
}

unsigned gt_mc_flat_scratch_reg(const gputd_subtarget *st) {
  return encoding_of(st)->flat_scratch;
}

static bool fits_unsigned(int64_t value, unsigned bits) {
  return value >= 0 && value >> bits == 0;
}

static bool flat_offset_fits(const gputd_subtarget *st, unsigned space, unsigned bits,
                             int64_t offset) {
  if (!bits || (space == SPACE_FLAT && gt_has_feature(st, FEATURE_FLAT_SEGMENT_OFFSET_BUG)))
    return offset == 0;
  if (offset != sign_extend((uint64_t)offset, bits))
    return false;
  if (offset >= 0 || space == SPACE_GLOBAL)
    return true;
  if (space == SPACE_FLAT)
    return has_signed_flat_offsets(st);
  return !gt_has_feature(st, FEATURE_NEGATIVE_SCRATCH_OFFSET_BUG) &&
         (offset % 4 == 0 || !gt_has_feature(st, FEATURE_NEGATIVE_UNALIGNED_SCRATCH_OFFSET_BUG));
}

bool gt_mc_offset_fits(const gputd_subtarget *st, unsigned opcode, int64_t offset) {
  const EncodingDesc *encoding = encoding_of(st);
  const InstDesc *desc = &gt_inst_descs[opcode];
  const Layout *layout = encoding->layouts[encoding->numbers[opcode].format];
  if (!layout)
    return false;
  unsigned bits = gt_layout_bits(layout, F_IMM);
  if (desc->kind == KIND_TWO_ADDRESSES) {
    int unit = desc->bytes * desc->stride;
    return offset % unit == 0 && fits_unsigned(offset / unit, 8);
  }
  if (desc->unit == UNIT_SMEM && layout->dwords == 1)
    return offset % 4 == 0 && fits_unsigned(offset, encoding->literal_scalar_offset ? 31 : 10);
  /* A scalar load's offset may be negative only beside a register that makes up for it. */
  if (desc->unit == UNIT_SMEM)
    return offset % MIN(MAX(desc->bytes, 1), 4) == 0 && fits_unsigned(offset, MAX(bits - 1, 20));
  if (desc->space == SPACE_FLAT || desc->space == SPACE_GLOBAL || desc->space == SPACE_SCRATCH)
    return flat_offset_fits(st, desc->space, bits, offset);
  return fits_unsigned(offset, bits);
}
