/* The schema of every family's instruction table. A row gives an instruction's operands, its syntax
 * and its semantics. Where the bits are known, each generation lists them by the row's number.
 *
 * The syntax is the assembly text, with a field for whatever varies: "%d", "%r0" or "%{clamp}". The
 * family's notation says how each field is printed and parsed (mc/syntax.h). A field that is left
 * out takes the blank or the comma before it along. */
#ifndef GPUTD_TD_INST_SCHEMA_H
#define GPUTD_TD_INST_SCHEMA_H

#include "support/util.h"

typedef enum {
  TYPE_NONE,
  TYPE_B16,
  TYPE_F16,
  TYPE_BF16,
  TYPE_B32,
  TYPE_F32,
  TYPE_B64,
  TYPE_F64,
  TYPE_MASK,
  TYPE_B96,
  TYPE_B128,
  TYPE_B192,
  TYPE_B256,
  TYPE_B320,
  TYPE_B512,
  TYPE_B1024,
  TYPE_V2B16,
  TYPE_V2F16,
  TYPE_V2BF16,
  TYPE_V2F32, /* A constant is one FP32 value, in the low half. */
  /* Channels of 16 bits, which some chips pack in pairs. */
  TYPE_HALVES_2,
  TYPE_HALVES_3,
  TYPE_HALVES_4,
  TYPE_CODE, /* No value: the operand's imm is the bits of its field. */
  /* A matrix's inputs, by the bits in each cell of a 16 by 16 tile, and its sums. Their sizes
   * depend on the chip and the wave. */
  TYPE_TILE_4,
  TYPE_TILE_8,
  TYPE_TILE_16,
  TYPE_TILE_32,
  TYPE_TILE_SUM16,
  TYPE_TILE_SUM32,
  TYPE_DATA,    /* As many dwords as the row moves. */
  TYPE_ADDRESS, /* One dword, or two if the row says so. */
  NUM_OPERAND_TYPES
} OperandType;

enum {
  INST_LOADS = 1 << 0,
  INST_STORES = 1 << 1,
  INST_ACCUMULATES = 1 << 2, /* The last use is tied to defs[0]. */
  INST_EARLY_CLOBBER = 1 << 3,
  INST_HAS_TARGET = 1 << 4 /* The immediate is where it branches to. */
};
#define FAMILY_FLAG(index) (1 << (5 + (index)))

enum {
  ELEMENT_I4 = 1,
  ELEMENT_I8,
  ELEMENT_I32,
  ELEMENT_F16,
  ELEMENT_BF16,
  ELEMENT_F32,
  ELEMENT_F64,
  ELEMENT_XF32, /* FP32, of which 10 bits of fraction count. */
  /* Small floats. In the first five, the order is that of the numbers that choose among them. */
  ELEMENT_FP8,
  ELEMENT_BF8,
  ELEMENT_FP6,
  ELEMENT_BF6,
  ELEMENT_FP4,
  ELEMENT_CHOSEN /* One of those five, as the instruction says. */
};
typedef struct MatrixShape {
  uint8_t input, output; /* ELEMENT_* */
  uint8_t side, depth, blocks;
  struct {
    uint8_t cdna1_and_2, cdna3, cdna4;
  } passes; /* Through the matrix pipeline. 0 where the generation lacks the instruction. */
  uint8_t second_input; /* If it differs from the first. */
  bool is_sparse;       /* The first input holds two of each four elements along its depth. */
} MatrixShape;

/* Of `count` elements in each lane, to or from a small float. The sources are the elements, then
 * the random bits, then the scale, then the old result if only a part of it is written. */
typedef struct Conversion {
  uint8_t from, to, count;
  bool is_stochastic : 1, is_scaled : 1;
} Conversion;

enum { MAX_DEFS = 2, MAX_USES = 5 };

typedef struct InstDesc {
  const char *name; /* The row's own, whatever a generation calls it. */
  const char *syntax;
  uint8_t defs[MAX_DEFS], uses[MAX_USES]; /* Each an OperandType. */
  uint8_t sched_class;
  /* Its semantics, if they are an operation of td/simt/operations.def. Any other row holds an
   * expression or names a function, which only the simulator expands. */
  uint8_t operation;
  uint32_t flags;
  uint32_t needs;   /* The capabilities that a chip must have, where no encoding says so. */
  uint16_t swapped; /* The row with uses 0 and 1 exchanged (itself if it commutes), or 0. */
  uint16_t base;    /* The row whose computation it repeats, or 0. */
  /* Of a memory access. The bytes are for each lane and address. */
  uint8_t space, bytes, atomic, stride, offset_bits;
  /* The family's own enumerations. */
  uint8_t unit, kind, imm_syntax, image_traits;
  MatrixShape matrix;
  Conversion conversion;
} InstDesc;

#endif
