/* A machine instruction of any family: what is printed, parsed, encoded and simulated. */
#ifndef GPUTD_MC_INST_H
#define GPUTD_MC_INST_H

#include "td/inst_schema.h"

typedef struct gputd_subtarget gputd_subtarget;

/* A family may add kinds and modifiers of its own. */
enum { MC_NONE, MC_REG, MC_IMM, FIRST_FAMILY_KIND };
enum { MOD_NEG = 1, MOD_ABS = 2 };

typedef struct McOperand {
  uint64_t imm; /* The operand's full bit pattern, at the operand's width (f64: all 64 bits). */
  uint16_t reg;
  uint8_t kind, dwords, mods;
  uint8_t part; /* Of a register, or of the literals that several instructions share. */
} McOperand;

typedef struct McInst {
  uint16_t opcode; /* Its row in the family's table. */
  uint8_t format;  /* Which of the row's encodings it has. */
  uint8_t num_defs, num_uses;
  bool issues_with_next; /* As one pair or one bundle. */
  uint16_t flags;        /* The family's modifiers that are one bit each. */
  int32_t imm;           /* A memory offset in bytes, an immediate, or a branch's target. */
  uint32_t line;         /* In the text, if it was read from one. */
  union {
#include "td/inst_fields.def"
  };
  McOperand defs[MAX_DEFS], uses[MAX_USES];
} McInst;
_Static_assert(sizeof(McInst) <= 144, "the compiler's last passes slow down with its size");

/* The shape of an image that an instruction addresses. */
enum { DIM_1D, DIM_2D, DIM_3D, DIM_CUBE, DIM_1D_ARRAY, DIM_2D_ARRAY, DIM_MSAA, DIM_MSAA_ARRAY };

static inline unsigned coordinates_of_dim(unsigned dim) {
  if (dim == DIM_MSAA_ARRAY)
    return 4;
  return dim == DIM_1D ? 1 : dim == DIM_2D || dim == DIM_1D_ARRAY ? 2 : 3;
}

static inline bool dim_has_layers(unsigned dim) {
  return dim == DIM_CUBE || dim == DIM_1D_ARRAY || dim == DIM_2D_ARRAY || dim == DIM_MSAA_ARRAY;
}

static inline McOperand mc_register(unsigned reg, unsigned dwords) {
  return (McOperand){.kind = MC_REG, .reg = (uint16_t)reg, .dwords = (uint8_t)dwords};
}

static inline McOperand mc_immediate(uint64_t bits, unsigned dwords) {
  return (McOperand){.kind = MC_IMM, .imm = bits, .dwords = (uint8_t)dwords};
}

/* A source that may be left out. */
static inline const McOperand *use_or_null(const McInst *inst, unsigned index) {
  return index < inst->num_uses && inst->uses[index].kind != MC_NONE ? &inst->uses[index] : NULL;
}

static inline bool is_float_type(unsigned type) {
  return type == TYPE_F16 || type == TYPE_F32 || type == TYPE_F64;
}

static inline bool is_16_bit_type(unsigned type) {
  return type >= TYPE_B16 && type <= TYPE_BF16;
}

#endif
