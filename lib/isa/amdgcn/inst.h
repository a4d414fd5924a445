/* AMDGCN machine instructions, in one form for every generation. */
#ifndef GPUTD_ISA_AMDGCN_INST_H
#define GPUTD_ISA_AMDGCN_INST_H

#include "mc/inst.h"
#include "td/amdgcn/atomics.def"
#include "td/amdgcn/operands.h"

#define LANE_ROW(name, ...) AMD_##name,
#define SCALAR_ROW LANE_ROW
#define CALL_ROW LANE_ROW
typedef enum {
  AMD_INVALID,
#include "td/amdgcn/instructions.def"
  NUM_OPCODES
} Opcode;

enum {
  /* Beside mc/inst.h's. In a packed operation, MOD_NEG is for the result's low half only. */
  MOD_LITERAL = 4,   /* A literal dword even where an inline constant would do (fixups). */
  MOD_HIGH = 8,      /* op_sel: the high half. In a packed operation, for the result's low half. */
  MOD_LOW = 16,      /* Packed: the result's high half reads this source's low half. */
  MOD_NEG_HIGH = 32, /* Packed: negated for the result's high half. */
  MOD_HALF = 64,     /* Mixed precision: the source is FP16. */
  MOD_SEXT = 128     /* SDWA: the selected part is sign-extended. */
};

/* SDWA: which part of a register an operand is, and what becomes of the rest of a result. */
enum { PART_DWORD, PART_BYTE0, PART_BYTE1, PART_BYTE2, PART_BYTE3, PART_WORD0, PART_WORD1 };
enum { UNUSED_PAD, UNUSED_SEXT, UNUSED_PRESERVE };

enum {
  MC_CLAMP = 1,
  /* Cache policy. gfx942 calls the first two sc0 and nt; on gfx12 the three are the bits of the
   * temporal hint. On an atomic, MC_GLC means that it returns the old value. */
  MC_GLC = 2,
  MC_SLC = 4,
  MC_DLC = 8,
  MC_SC1 = 16,      /* gfx942 */
  MC_SCOPE_SE = 32, /* gfx12. The scope of a CU is 0. */
  MC_SCOPE_DEVICE = 64,
  MC_SCOPE_SYSTEM = MC_SCOPE_SE | MC_SCOPE_DEVICE,
  /* What a buffer access's vector address holds. With the first two: index, then offset. */
  MC_IDXEN = 128,
  MC_OFFEN = 256,
  MC_ADDR64 = 512,
  /* DPP and permlane: a lane with no valid source reads 0; inactive lanes are valid sources. */
  MC_BOUND_CTRL = 1024,
  MC_FETCH_INACTIVE = 2048,
  /* Images. */
  MC_UNNORMALIZED = 4096,
  MC_D16 = 8192,
  MC_A16 = 16384,        /* The coordinates have 16 bits, two to a register. */
  MC_STAYS_LONG = 32768, /* No bit of the encoding: it keeps a long form that it does not need. */
  /* The rest are in McInst.rare_flags. */
  MC_GDS = 1 << 16,
  MC_TFE = 1 << 17, /* A dword after the result tells whether the memory was there. */
  MC_LWE = 1 << 18,
  MC_R128 = 1 << 19,
  /* Exports. */
  MC_DONE = 1 << 20,
  MC_COMPRESSED = 1 << 21,
  MC_VALID_MASK = 1 << 22,
  MC_ROW = 1 << 23
};

static inline uint32_t all_flags(const McInst *inst) {
  return inst->flags | (uint32_t)inst->rare_flags << 16;
}

static inline void add_flags(McInst *inst, uint32_t flags) {
  inst->flags |= (uint16_t)flags;
  inst->rare_flags |= (uint8_t)(flags >> 16);
}

enum { MAX_SCATTERED = sizeof((McInst *)0)->image.scattered };
enum { OMOD_NONE, OMOD_TIMES_2, OMOD_TIMES_4, OMOD_HALVED };
enum { EXTENSION_NONE, EXTENSION_SDWA, EXTENSION_DPP, EXTENSION_DPP8 };

/* The order of an McInst's operands. SCC, EXEC and M0 are implicit.
 *
 * An ALU instruction has those of its VOP3 or scalar assembly. Carries and masks are explicit even
 * in the short form, and v_div_fmas has VCC as a fourth use. An accumulator is the last use.
 *
 * A memory instruction has these uses. Any may be MC_NONE, and trailing ones may be left out.
 * - Scalar: base, offset, data.
 * - Flat, global and scratch: vector address, scalar base, data.
 * - LDS: address, data, data.
 * - Buffer: vector address, descriptor, offset, data.
 * - Image: coordinates, descriptor, sampler, data.
 * An atomic that returns has a result and, outside LDS, MC_GLC. */

typedef struct HardwareBits {
  unsigned id, position, count;
} HardwareBits;

static inline HardwareBits hardware_bits_of(const McInst *inst) {
  return (HardwareBits){inst->imm & 63, inst->imm >> HWREG_POSITION_SHIFT & 31,
                        (inst->imm >> HWREG_COUNT_SHIFT & 31) + 1};
}

enum { UNIT_SALU = 1, UNIT_VALU, UNIT_SMEM, UNIT_VMEM, UNIT_LDS, UNIT_BRANCH, UNIT_CONTROL };

/* In InstDesc.flags, beside those of every family. */
enum {
  INST_READS_SCC = FAMILY_FLAG(0),
  INST_WRITES_SCC = FAMILY_FLAG(1),
  INST_WRITES_EXEC = FAMILY_FLAG(2),
  INST_SCALAR_RESULT = FAMILY_FLAG(3), /* A VALU instruction that writes a value to an SGPR. */
  INST_READS_VCC = FAMILY_FLAG(4),
  INST_READS_EXEC = FAMILY_FLAG(5),
  INST_READS_M0 = FAMILY_FLAG(6),
  INST_WRITES_M0 = FAMILY_FLAG(7),
  INST_SIGNED = FAMILY_FLAG(8), /* Sign-extends imm, a literal for 64 bits, or what it loads. */
  INST_NEEDS_LITERAL = FAMILY_FLAG(9),
  INST_SATURATES = FAMILY_FLAG(10),    /* An integer operation that takes MC_CLAMP. */
  INST_TESTS_RESULT = FAMILY_FLAG(11), /* SCC tells whether the result is non-zero. */
  INST_REVERSED = FAMILY_FLAG(12),     /* The mirror form; its row says how. */
  INST_LOW_HALF = FAMILY_FLAG(13),     /* Works on that half of its data register. */
  INST_HIGH_HALF = FAMILY_FLAG(14),
  INST_FLUSHES = FAMILY_FLAG(15),     /* Flushes denormals in every mode. */
  INST_MOVES_BITS = FAMILY_FLAG(16),  /* Never flushes, and keeps a NaN as it is. */
  INST_NEG_IS_SIGN = FAMILY_FLAG(17), /* MOD_NEG marks an integer source as signed. */
  INST_TAKES_LEVEL = FAMILY_FLAG(18), /* A mipmap level follows the coordinates. */
  INST_NO_DPP = FAMILY_FLAG(19),
  /* Which sources a result depends on, for following never-written values. Otherwise all do. */
  INST_BITWISE = FAMILY_FLAG(20),     /* A result bit depends on one bit of each source. */
  INST_MERGES_BITS = FAMILY_FLAG(21), /* One meaningful source can give a meaningful result. */
  INST_LOW_FIRST = FAMILY_FLAG(22),   /* The low dword does not depend on the high dwords. */
  /* What it adds to a kernel's flops, in each lane. */
  INST_ONE_FLOP = FAMILY_FLAG(23),
  INST_TWO_FLOPS = FAMILY_FLAG(24),
  INST_GRAPHICS =
      FAMILY_FLAG(25) /* No kernel can run it, and its waits and hazards are not known. */
};

/* In InstDesc.image_traits. The first four are in the order of the address, before the coordinates.
 */
enum {
  IMAGE_OFFSETS = 1,
  IMAGE_BIAS = 2,
  IMAGE_COMPARES = 4,
  IMAGE_GRADIENTS = 8,
  IMAGE_G16 = 16,      /* The gradients have 16 bits. */
  IMAGE_GATHERS = 32,  /* One channel of four texels. */
  IMAGE_RAW = 64,      /* It converts no format, so it has no MC_D16. */
  IMAGE_AT_LEVEL = 128 /* The level of detail is given, or is 0. */
};

/* Groups of instructions that have operand rules or hazards of their own. */
typedef enum {
  KIND_PLAIN,
  KIND_SELECT, /* Takes the float modifiers on any bits. */
  KIND_MUL_CONSTANT,
  KIND_ADD_CONSTANT, /* The factor, or the addend, is always a literal. */
  KIND_LEGACY_16,    /* Has no op_sel, and clears the high half of its result. */
  KIND_SHIFT_64,
  KIND_DIV_FMAS,
  KIND_PACKED,
  KIND_MIXED,
  KIND_DOT,
  KIND_MFMA,
  KIND_WMMA,
  KIND_AGPR_READ,
  KIND_AGPR_WRITE,
  KIND_AGPR_MOVE,
  KIND_READ_FIRST_LANE,
  KIND_READ_LANE,
  KIND_WRITE_LANE,
  KIND_PERMLANE,
  KIND_SWAP,
  KIND_SWAP_LANES,
  KIND_CONVERT,
  KIND_INTERPOLATE,
  KIND_MOVREL,
  KIND_NOP,
  KIND_WAIT,
  KIND_ALU_WAIT,
  KIND_MESSAGE,
  KIND_GETREG,
  KIND_SETREG,
  KIND_BARRIER_STATE,
  KIND_TWO_ADDRESSES,
  KIND_BY_LANE,
  KIND_TRANSPOSE,
  KIND_TO_LDS, /* Or, if it stores, from LDS. It has no data register. */
  KIND_GDS,
  KIND_FORMATTED,
  KIND_TYPED,
  KIND_EXPORT,
  KIND_SAMPLE,
  KIND_MULTISAMPLE,
  KIND_RAY,
  KIND_IMAGE_QUERY,
  KIND_CACHE,
  NUM_INST_KINDS
} InstKind;

/* What McInst.imm means to an instruction that does not access memory. */
typedef enum {
  IMM_NONE,
  IMM_DECIMAL,
  IMM_HEX,
  IMM_TARGET,
  IMM_WAITCNT,
  IMM_DEPCTR,
  IMM_DELAY,
  IMM_MESSAGE,
  IMM_HWREG,
  IMM_INDEX_MODE,
  IMM_SWIZZLE,
  IMM_VERSION,
  IMM_TRUTH_TABLE,
  IMM_INDEX_KEY,
  IMM_WAITS, /* Four bits for one count, and a fifth for another. */
  /* Which part of a conversion's first source or of its result holds the narrow elements. */
  IMM_SOURCE_BYTE,
  IMM_SOURCE_WORD,
  IMM_RESULT_BYTE,
  IMM_RESULT_WORD,
  IMM_BYTE_TO_WORD /* The source's byte, plus 4 for the high word of the result. */
} ImmSyntax;

enum { SPACE_FLAT = 1, SPACE_GLOBAL, SPACE_SCRATCH, SPACE_BUFFER, SPACE_LDS, SPACE_IMAGE };

#define AS_ATOMIC(name, type, expression) ATOMIC_##name,
typedef enum { ATOMIC_NONE, ATOMIC_OPERATIONS(AS_ATOMIC) NUM_ATOMICS } AtomicOperation;
#undef AS_ATOMIC

extern const InstDesc gt_inst_descs[NUM_OPCODES];

static inline const InstDesc *desc_of(const McInst *inst) {
  return &gt_inst_descs[inst->opcode];
}

/* Whether it accesses memory through a resource descriptor. */
static inline bool takes_descriptor(const InstDesc *desc) {
  return desc->space == SPACE_BUFFER || desc->space == SPACE_IMAGE;
}

/* Which use of a memory instruction is its data. */
static inline unsigned data_use(const InstDesc *desc) {
  return desc->unit == UNIT_LDS ? 1 : takes_descriptor(desc) && desc->unit == UNIT_VMEM ? 3 : 2;
}

/* Its results are the registers of its sources, crossed. */
static inline bool is_swap(const InstDesc *desc) {
  return desc->kind == KIND_SWAP || desc->kind == KIND_SWAP_LANES;
}

static inline bool is_compare_and_swap(const InstDesc *desc) {
  return desc->atomic == ATOMIC_cmpswap_b32 || desc->atomic == ATOMIC_cmpswap_b64 ||
         desc->atomic == ATOMIC_cmpswap_f32 || desc->atomic == ATOMIC_cmpswap_f64;
}

/* Which use of a matrix instruction holds the sums that it adds to. */
static inline unsigned sum_use(const InstDesc *desc) {
  return desc->matrix.is_sparse ? 3 : 2;
}

static inline bool extends_with_dpp(const McInst *inst) {
  return inst->extension == EXTENSION_DPP || inst->extension == EXTENSION_DPP8;
}

static inline bool is_packed_operand_type(unsigned type) {
  return type == TYPE_V2B16 || type == TYPE_V2F16 || type == TYPE_V2BF16 || type == TYPE_V2F32;
}

static inline bool is_vector_operand(const McOperand *operand) {
  return operand->kind == MC_REG && operand->reg >= REG_VGPR0;
}

static inline bool is_scalar_operand(const McOperand *operand) {
  return operand->kind == MC_REG && operand->reg < REG_VGPR0;
}

bool gt_mc_has_opcode(const gputd_subtarget *st, unsigned opcode);
bool gt_mc_has_short_form(const gputd_subtarget *st, unsigned opcode); /* VOP1, VOP2 or VOPC */
bool gt_mc_has_long_form(const gputd_subtarget *st, unsigned opcode);  /* VOP3 or VOP3P */
unsigned gt_mc_type_dwords(const gputd_subtarget *st, unsigned type);
/* The element of a matrix instruction's first or second input, and the bits of any element. */
unsigned gt_mc_input_element(const McInst *inst, unsigned source);
unsigned gt_mc_element_bits(unsigned element);
/* The size of an ALU instruction's source, which its modifiers may choose. */
unsigned gt_mc_source_dwords(const gputd_subtarget *st, const McInst *inst, unsigned source);
/* Whether it reads M0 without naming it: as its row says, for GDS, or as the limit of LDS. */
bool gt_mc_reads_m0(const gputd_subtarget *st, const McInst *inst);
/* Whether an opcode with a 16-bit result clears the other half of the register, or keeps it. */
bool gt_mc_clears_high_half(const gputd_subtarget *st, unsigned opcode);

bool gt_mc_is_float_atomic(unsigned operation);
/* REG_FLAT_SCRATCH, but 104 on gfx7, and 0 where it is no operand. */
unsigned gt_mc_flat_scratch_reg(const gputd_subtarget *st);

typedef enum { IMMEDIATE_INLINE, IMMEDIATE_LITERAL, IMMEDIATE_IMPOSSIBLE } Immediate;
Immediate gt_mc_immediate(const gputd_subtarget *st, unsigned type, uint64_t value);
/* Whether a memory opcode takes this byte offset, the chip's offset bugs considered. */
bool gt_mc_offset_fits(const gputd_subtarget *st, unsigned opcode, int64_t offset);

#endif
