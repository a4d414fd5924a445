/* The schema of td/amdgcn's encodings, and the steps between operands and fields. */
#ifndef GPUTD_ISA_AMDGCN_ENCODING_FORMAT_H
#define GPUTD_ISA_AMDGCN_ENCODING_FORMAT_H

#include "isa/amdgcn/encoding/encode.h"
#include "mc/bits.h"
#include "target/subtarget.h"

typedef enum {
  FORMAT_NONE,
  FORMAT_SOP2,
  FORMAT_SOPK,
  FORMAT_SOP1,
  FORMAT_SOPC,
  FORMAT_SOPP,
  FORMAT_VOP2,
  FORMAT_VOP1,
  FORMAT_VOPC,
  FORMAT_VINTRP,
  FORMAT_SCALED_MFMA, /* The decoder tries it before VOP3P, as which it begins. */
  FORMAT_VOP3,
  FORMAT_VOP3B, /* VOP3 with a carry result. */
  FORMAT_VOP3P,
  FORMAT_MFMA,
  FORMAT_VINTERP,
  FORMAT_PARAMETER,
  FORMAT_SMEM,
  FORMAT_DS,
  FORMAT_FLAT,
  FORMAT_GLOBAL,
  FORMAT_SCRATCH,
  FORMAT_BUFFER,
  FORMAT_TYPED,
  FORMAT_IMAGE,
  FORMAT_SAMPLE,
  FORMAT_EXPORT,
  NUM_INST_FORMATS,
  FORMAT_VOPD = NUM_INST_FORMATS,
  /* A dword that follows one of the above. */
  FORMAT_SDWA,
  FORMAT_SDWA_COMPARE,
  FORMAT_DPP,
  FORMAT_DPP8,
  NUM_FORMATS
} Format;

typedef enum {
  F_END,
  F_OP,
  F_DST,
  F_CARRY,
  F_SRC0,
  F_SRC1,
  F_SRC2,
  F_SRC3,
  F_SRC4,
  F_IMM,
  F_FLAGS, /* all_flags */
  /* A bit for each source. The result's is bit 3. */
  F_ABS,
  F_NEG,
  F_NEG_HIGH,
  F_OP_SEL,
  F_OP_SEL_HIGH,
  F_AGPR,
  F_SEXT,
  F_SCALAR,
  F_OMOD,
  /* Memory. */
  F_ADDRESS,
  F_BASE,
  F_OFFSET_REG,
  F_DATA,
  F_DATA1,
  F_HAS_IMM,
  F_HAS_OFFSET_REG,
  F_HAS_ADDRESS,
  F_FORMAT,
  /* Images. */
  F_SAMPLER,
  F_DMASK,
  F_DIM,
  F_HAS_LAYER,
  F_NSA_DWORDS,
  F_SCATTERED, /* Four registers, and likewise the next two. */
  F_SCATTERED1,
  F_SCATTERED2,
  /* Extensions. F_PARTS has a nibble for each source, then for the result. */
  F_REAL_SRC0,
  F_PARTS,
  F_UNUSED,
  F_CONTROL,
  F_ROW_MASK,
  F_BANK_MASK,
  F_CBSZ,
  F_ABID,
  F_BLGP,
  /* The second half of a pair, in the order of the first. */
  F_OP_Y,
  F_DST_Y,
  F_SRC0_Y,
  F_SRC1_Y,
  NUM_FORMAT_FIELDS
} FormatField;

_Static_assert(F_SRC4 == F_SRC0 + 4, "sources fill these in turn");
enum { RESULT_BIT = 3 };

typedef struct OpcodeNumber {
  uint8_t format; /* The shortest. FORMAT_NONE if the encoding lacks the opcode. */
  bool short_only;
  uint16_t number;
  uint16_t needs; /* A Feature, plus 1; or 0. */
} OpcodeNumber;

typedef struct EncodingDesc {
  const OpcodeNumber *numbers; /* By opcode. */
  const char *(*spelling)(unsigned opcode);
  const Layout *layouts[NUM_FORMATS];
  uint16_t vop1_as_vop3, vintrp_as_vop3; /* Where the long forms of these start. */
  uint8_t takes_names_of;                /* An older encoding whose mnemonics still work, or 0. */
  /* Scalar operand codes. 0 for a register that the encoding lacks. */
  uint8_t num_sgprs, flat_scratch, xnack_mask, first_ttmp, m0, null;
  uint8_t no_base;            /* In a global or scratch access. */
  bool literal_scalar_offset; /* A scalar load's offset can be a literal. */
  bool expected_value_first;  /* In an LDS compare-and-swap. */
  /* The names of MC_GLC, MC_SLC, MC_DLC and MC_SC1. None where they form a temporal hint. */
  const char *cache_bits[4];
} EncodingDesc;

extern const EncodingDesc *const gt_encodings[];
enum { NUM_ATTRIBUTES = 33 };
enum { VOP2_AS_VOP3 = 256, WITH_LDS_BIT = 256, MAX_OPCODE_NUMBER = 1024 };

typedef struct PairNumber {
  uint16_t opcode;
  uint8_t number;
} PairNumber;
enum { NUM_PAIR_NUMBERS = 16 };
extern const PairNumber gt_pair_numbers[NUM_PAIR_NUMBERS];
extern const uint8_t gt_pair_number_of[NUM_OPCODES]; /* Plus 1; 0 for none. */

/* Source codes that are no register. */
enum {
  CODE_ZERO = 128,
  CODE_MINUS_ONE = 193,
  CODE_MINUS_16 = 208,
  CODE_DPP8 = 233,
  CODE_DPP8_FETCH_INACTIVE = 234,
  CODE_FIRST_FLOAT = 240,
  CODE_INV_2PI = 248,
  CODE_SDWA = 249,
  CODE_DPP = 250,
  CODE_LITERAL = 255,
  CODE_INVALID = 1 << 30 /* Fits no field. */
};
enum { LARGEST_INLINE_INTEGER = 64, NO_SCRATCH_ADDRESS = 0x7f };
/* SDWA's selects count the bytes and the words from 0, where PART_* has the dword. */
enum { CODE_WHOLE_DWORD = 6 };

/* An instruction between its operands and its bits. */
typedef struct Fields {
  uint32_t value[NUM_FORMAT_FIELDS];
  uint32_t literal;
  bool has_literal;
} Fields;

static inline const EncodingDesc *encoding_of(const gputd_subtarget *st) {
  return gt_encodings[st->encoding];
}

static inline bool is_short_format(unsigned format) {
  return format >= FORMAT_VOP2 && format <= FORMAT_VINTRP;
}

static inline bool is_scalar_format(unsigned format) {
  return format == FORMAT_SOP2 || format == FORMAT_SOPK || format == FORMAT_SOP1 ||
         format == FORMAT_SOPC || format == FORMAT_SOPP;
}

static inline bool is_memory_format(unsigned format) {
  return format >= FORMAT_SMEM && format <= FORMAT_EXPORT;
}

static inline unsigned gt_mc_number(const gputd_subtarget *st, unsigned opcode, Format format) {
  const EncodingDesc *encoding = encoding_of(st);
  const OpcodeNumber *row = &encoding->numbers[opcode];
  if (format == row->format)
    return row->number;
  if (row->format == FORMAT_VOP1)
    return row->number + encoding->vop1_as_vop3;
  if (row->format == FORMAT_VINTRP)
    return row->number + encoding->vintrp_as_vop3;
  return row->number + (row->format == FORMAT_VOP2 ? VOP2_AS_VOP3 : 0);
}

/* gfx12 has no form of an image access whose address is one tuple. */
static inline bool always_scatters(const gputd_subtarget *st) {
  return encoding_of(st)->layouts[FORMAT_SAMPLE];
}

/* Whether a vector instruction has no operand rules of its own. */
static inline bool has_ordinary_operands(const InstDesc *desc) {
  return desc->kind == KIND_PLAIN || desc->kind == KIND_SELECT;
}

static inline unsigned count_types(const uint8_t *types, unsigned count) {
  while (count && types[count - 1] == TYPE_NONE)
    count--;
  return count;
}

/* The sources that the assembly names: not a tied accumulator, nor v_div_fmas's VCC. */
static inline unsigned named_sources(const InstDesc *desc) {
  return count_types(desc->uses, MAX_USES) -
         ((desc->flags & INST_ACCUMULATES) || desc->kind == KIND_DIV_FMAS);
}

/* The source that must be a literal, or MAX_USES. */
static inline unsigned literal_source(const InstDesc *desc) {
  if (desc->flags & INST_NEEDS_LITERAL)
    return 0;
  return desc->kind == KIND_MUL_CONSTANT ? 1 : desc->kind == KIND_ADD_CONSTANT ? 2 : MAX_USES;
}

/* A literal is the high half of a double. Other 64-bit operands extend it, by the opcode's sign. */
static inline uint32_t literal_bits(unsigned type, uint64_t value) {
  if (type == TYPE_F64)
    return (uint32_t)(value >> 32);
  return is_16_bit_type(type) ? (uint16_t)value : (uint32_t)value;
}

static inline uint64_t literal_value(const InstDesc *desc, unsigned type, uint32_t literal) {
  if (type == TYPE_F64)
    return (uint64_t)literal << 32;
  if (type == TYPE_B64 && (desc->flags & INST_SIGNED))
    return (uint64_t)sign_extend(literal, 32);
  return is_16_bit_type(type) ? (uint16_t)literal : literal;
}

/* The field that holds an LDS instruction's first or second data operand. */
static inline FormatField lds_data_field(const gputd_subtarget *st, const InstDesc *desc,
                                         unsigned index) {
  if (is_compare_and_swap(desc) && encoding_of(st)->expected_value_first)
    return index == 0 ? F_DATA1 : F_DATA;
  return index == 0 ? F_DATA : F_DATA1;
}

/* A permlane keeps two of its flags in op_sel. */
static inline unsigned permlane_op_sel(unsigned flags) {
  return (flags & MC_FETCH_INACTIVE ? 1 : 0) | (flags & MC_BOUND_CTRL ? 2 : 0);
}

static inline unsigned permlane_flags(unsigned op_sel) {
  return (op_sel & 1 ? MC_FETCH_INACTIVE : 0) | (op_sel & 2 ? MC_BOUND_CTRL : 0);
}

/* A scalar format without a field for an immediate lends that of its last source. */
static inline unsigned scalar_immediate_field(unsigned format) {
  return format == FORMAT_SOP1 ? F_SRC0 : format == FORMAT_SOPC ? F_SRC1 : F_IMM;
}

/* format.c */
/* The long format of an opcode that has one. */
Format gt_mc_long_format(const gputd_subtarget *st, unsigned opcode);
/* The layout of an instruction's extension dword, or FORMAT_NONE. */
Format gt_mc_extension_format(const McInst *inst);

/* operand.c */
unsigned gt_mc_constant_bits(const gputd_subtarget *st, unsigned type);
/* An inline constant's code, or CODE_LITERAL; and the bits that such a code stands for. */
unsigned gt_mc_constant_code(const gputd_subtarget *st, unsigned type, uint64_t value);
uint64_t gt_mc_constant_value(const gputd_subtarget *st, unsigned type, unsigned code);
/* The type that a constant in this source is read as. */
unsigned gt_mc_constant_type(const InstDesc *desc, unsigned source);
/* The code of a register operand that must be `dwords` wide, or CODE_INVALID. */
uint32_t gt_mc_scalar_code(const gputd_subtarget *st, const McOperand *operand, unsigned dwords);
/* Counts from 0, with AGPRs from 256. */
uint32_t gt_mc_vector_code(const gputd_subtarget *st, const McOperand *operand, unsigned dwords);
/* Any source of an ALU instruction. A literal goes to `fields`. */
uint32_t gt_mc_source_code(const gputd_subtarget *st, const McInst *inst, unsigned source,
                           Fields *fields);
McOperand gt_mc_scalar_operand(const gputd_subtarget *st, unsigned code, unsigned dwords);
/* Whether the long form of this opcode can pick halves of its 16-bit operands. */
bool gt_mc_has_op_sel(const gputd_subtarget *st, unsigned opcode);
/* Where a conversion's imm lies in op_sel, and the other way. */
unsigned gt_mc_conversion_op_sel(const gputd_subtarget *st, const InstDesc *desc, unsigned imm);
unsigned gt_mc_conversion_imm(const gputd_subtarget *st, const InstDesc *desc, unsigned op_sel);

/* image_operands.c */
/* Where the instruction names no dimension, this is the least that its address can have. */
unsigned gt_mc_address_dwords(const gputd_subtarget *st, const McInst *inst);
/* The last of those dwords, for the shape in inst->image.dim. */
unsigned gt_mc_image_coordinates(const McInst *inst);
bool gt_mc_has_half_gradients(const gputd_subtarget *st, const McInst *inst);
unsigned gt_mc_dwords_before_coordinates(const gputd_subtarget *st, const McInst *inst);
unsigned gt_mc_image_data_dwords(const gputd_subtarget *st, const McInst *inst);
/* A scattered address has a field for each group of neighbouring registers. */
typedef struct AddressGroups {
  unsigned count;
  uint8_t dwords[1 + MAX_SCATTERED];
} AddressGroups;
/* The count is 0 if the chip cannot scatter this address. */
AddressGroups gt_mc_address_groups(const gputd_subtarget *st, const McInst *inst);
/* Of any image access, scattered or not, counted from v0. */
unsigned gt_mc_address_register(const McInst *inst, unsigned index);

/* Operands to fields, in inst->format. What cannot be encoded leaves a value that fits no field,
 * or returns false. */
bool gt_encode_scalar(const gputd_subtarget *st, const McInst *inst, Fields *fields);
bool gt_encode_vector(const gputd_subtarget *st, const McInst *inst, Fields *fields);
bool gt_encode_memory(const gputd_subtarget *st, const McInst *inst, Fields *fields);
/* As gt_mc_try_encode, but it also gives 0 for any instruction that is out of the ordinary. */
unsigned gt_encode_plain(const gputd_subtarget *st, const McInst *inst,
                         uint32_t words[MAX_INST_DWORDS]);

/* Returns the number of dwords, or 0 if inst->format cannot hold the instruction. */
unsigned gt_mc_try_encode(const gputd_subtarget *st, const McInst *inst,
                          uint32_t words[MAX_INST_DWORDS]);

/* Fields to operands, for the opcode and the format in `inst`. */
void gt_decode_alu(const gputd_subtarget *st, const Fields *fields, McInst *inst);
void gt_decode_memory(const gputd_subtarget *st, const Fields *fields, McInst *inst);

#endif
