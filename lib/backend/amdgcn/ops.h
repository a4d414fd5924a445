/* AMDGCN's operations in the IR: its opcodes, and then its pseudo operations. */
#ifndef GPUTD_BACKEND_AMDGCN_OPS_H
#define GPUTD_BACKEND_AMDGCN_OPS_H

#include "ir/ir.h"
#include "isa/amdgcn/inst.h"
#include "td/amdgcn/pseudos.def"

#define AS_PSEUDO(name, ...) PSEUDO_##name,
enum { LAST_MACHINE_OP = NUM_IR_OPS + NUM_OPCODES - 1, AMDGCN_PSEUDOS(AS_PSEUDO) END_OF_OPS };
#undef AS_PSEUDO

static inline unsigned machine_op(unsigned opcode) {
  return NUM_IR_OPS + opcode;
}

static inline unsigned opcode_of(unsigned op) {
  return op - NUM_IR_OPS;
}

static inline bool is_machine_op(unsigned op) {
  return opcode_of(op) < NUM_OPCODES;
}

/* NULL for a pseudo operation. */
static inline const InstDesc *inst_desc(const Inst *inst) {
  return is_machine_op(inst->op) ? &gt_inst_descs[opcode_of(inst->op)] : NULL;
}

static inline bool is_opcode(const Inst *inst, unsigned opcode) {
  return inst->op == machine_op(opcode);
}

/* The halves of the distance to a global, from the end of the last s_getpc_b64. */
enum { RELOCATION_LOW = 1, RELOCATION_HIGH };

/* An image access may have each coordinate but the first in a use of its own, from this one on. */
enum { FIRST_SCATTERED_USE = 4 };

typedef struct Payload {
  uint16_t modifiers; /* MC_CLAMP and the like. */
  uint8_t extension;  /* EXTENSION_SDWA and the like. */
  bool is_inverted;   /* PSEUDO_IF and PSEUDO_REPEAT */
  union {
    int32_t immediate; /* Of a row that has an imm_syntax. */
    uint32_t target;   /* Of a branch: a block. */
    uint32_t counters; /* PSEUDO_DRAIN: a bit for each Counter. */
    uint32_t test;     /* The operation of a scalar comparison. */
    uint32_t dpp8_lanes;
    struct {
      uint16_t control;
      uint8_t row_mask, bank_mask;
    } dpp;
    struct {
      uint8_t parts[2], signs; /* A bit for each source. */
    } sdwa;
    struct {
      uint8_t dmask, dim;
    } image;
    struct {
      uint8_t cbsz, abid, blgp;
    } matrix;
    bool sums_in_high_halves; /* WMMA */
  };
} Payload;
_Static_assert(sizeof(Payload) <= TARGET_PAYLOAD_BYTES, "it fits an Inst");

static inline Payload *payload_of(const Inst *inst) {
  return (Payload *)inst->target;
}

enum { MAX_CONSTANTS = 3 };
/* Gives an instruction the fields that its intrinsic takes as constants, in their order. */
void gt_set_constants(Inst *inst, const uint32_t constants[MAX_CONSTANTS]);

#endif
