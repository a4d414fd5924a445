/* Operation numbers: the IR's own, and from NUM_IR_OPS on those of the module's target. */
#ifndef GPUTD_IR_OPS_H
#define GPUTD_IR_OPS_H

#include "ir/ops.def"
#include "support/util.h"

#include <assert.h>
#include <gputd/builder.h>

#define AS_OP(name, ...) OP_##name,
typedef enum { OP_NONE, PUBLIC_OPS(AS_OP) PRIVATE_OPS(AS_OP) PSEUDO_OPS(AS_OP) NUM_IR_OPS } Op;
#undef AS_OP

#define AS_AGREEMENT(name, ...) _Static_assert((int)OP_##name == (int)GPUTD_OP_##name, #name);
PUBLIC_OPS(AS_AGREEMENT)
#undef AS_AGREEMENT

/* How the widths of operands and result relate. */
typedef enum {
  SIGNATURE_SPECIAL,
  SIGNATURE_UNARY,
  SIGNATURE_BINARY,
  SIGNATURE_TERNARY,
  SIGNATURE_BINARY_32,
  SIGNATURE_SHIFT,        /* (x, any) gives x's width. */
  SIGNATURE_SELECT,       /* (1, x, x) */
  SIGNATURE_COMPARE,      /* (x, x) gives 1. */
  SIGNATURE_WITH_32,      /* (x, 32) gives x's width. */
  SIGNATURE_TEST_WITH_32, /* (x, 32) gives 1. */
  SIGNATURE_TO_32,
  SIGNATURE_WIDEN,
  SIGNATURE_NARROW,
  SIGNATURE_CONVERT,
  SIGNATURE_PACK,    /* (32, 32) gives 64. */
  SIGNATURE_HALF_OF, /* 64 gives 32. */
  SIGNATURE_INPUT    /* A constant gives 32 or 64. */
} Signature;

/* The traits of operations. A target's operations can have only the TARGET_TRAITS. */
enum {
  HAS_EFFECT = 1 << 0,
  STARTS_BLOCK = 1 << 1, /* Only phis come before it. */
  ENDS_BLOCK = 1 << 2,
  STAYS_WITH_BRANCH = 1 << 3, /* The scheduler leaves it right before the terminator. */
  CLOBBERS_EARLY = 1 << 4,    /* No result may share a register with an operand. */
  TIES_LAST_USE = 1 << 5,     /* The first result must take that operand's registers. */
  ADDS_IN_PLACE = 1 << 6,     /* It is shorter if the result takes the last operand's registers. */
  EXECUTES = 1 << 7,          /* It is a real instruction, not a pseudo operation. */
  TARGET_TRAITS = (1 << 8) - 1,
  IS_CACHED = 1 << 8, /* Only marks an entry of Function.op_traits as filled in. */

  COMMUTES = 1 << 9, /* In its first two operands. */
  /* How a narrow operand must be widened. With neither, the high bits may hold anything. */
  ZERO_EXTENDS = 1 << 10,
  SIGN_EXTENDS = 1 << 11,
  READS_FLOAT = 1 << 12,
  MAKES_FLOAT = 1 << 13, /* The result is never a signalling NaN. */
  FLOAT = READS_FLOAT | MAKES_FLOAT,
  NO_DOUBLES = 1 << 14,
  PICKS_OPERAND = 1 << 15, /* It returns an operand, so a denormal may escape flushing. */
  SATURATES = 1 << 16,
  CHEAP = 1 << 17, /* About one instruction on any target. */
  CHEAP_IF_NARROW = 1 << 18,
  IS_BITWISE = 1 << 19,
  HAS_ADDRESS = 1 << 20,
  IS_PUBLIC = 1 << 21,
  IS_PSEUDO = 1 << 22,
  CONCERNS_CALLS = 1 << 23,
  IS_PACKED = 1 << 24
};

typedef struct OpInfo {
  const char *name;
  uint32_t traits;
  uint8_t signature;
} OpInfo;

extern const OpInfo gt_op_infos[NUM_IR_OPS];

static inline bool is_target_op(unsigned op) {
  return op >= NUM_IR_OPS;
}

/* These take the IR's own operations. */

static inline const OpInfo *op_info(unsigned op) {
  assert(!is_target_op(op));
  return &gt_op_infos[op];
}

/* One result, which depends on nothing but the operands. */
static inline bool is_pure(unsigned op) {
  return op_info(op)->signature != SIGNATURE_SPECIAL;
}

static inline bool has_trait(unsigned op, unsigned trait) {
  return op_info(op)->traits & trait;
}

static inline bool is_comparison(unsigned op) {
  return op_info(op)->signature == SIGNATURE_COMPARE;
}

/* Whether it makes one bit of operands of any width. */
static inline bool is_test(unsigned op) {
  return is_comparison(op) || op == OP_FCLASS;
}

static inline bool compares_integers(unsigned op) {
  return is_comparison(op) && !has_trait(op, READS_FLOAT);
}

static inline bool is_equality(unsigned op) {
  return op == OP_IEQ || op == OP_INE;
}

static inline bool is_conversion(unsigned op) {
  Signature signature = op_info(op)->signature;
  return signature == SIGNATURE_WIDEN || signature == SIGNATURE_NARROW ||
         signature == SIGNATURE_CONVERT;
}

/* The same comparison of unsigned numbers. */
static inline Op unsigned_comparison(unsigned op) {
  return op == OP_SLT ? OP_ULT : op == OP_SLE ? OP_ULE : (Op)op;
}

/* The index of the dword that OP_LOW or OP_HIGH takes. */
static inline unsigned half_taken_by(unsigned op) {
  assert(op == OP_LOW || op == OP_HIGH);
  return op == OP_HIGH ? 1 : 0;
}

/* The flag that lets this extension move from an operation's result to its operands, or 0. */
static inline uint16_t no_wrap_flag_for(unsigned extension) {
  return extension == OP_SEXT   ? GPUTD_NO_SIGNED_WRAP
         : extension == OP_ZEXT ? GPUTD_NO_UNSIGNED_WRAP
                                : 0;
}

/* The bits of OP_FCLASS's mask, which are LLVM's. */
enum { FCLASS_ZERO = 0x60, FCLASS_FINITE = 0x1f8, FCLASS_POSITIVE_INFINITY = 0x200 };

/* The public enums by name, as IR text spells them. A number that has no name is not valid. */
extern const char *const gt_space_names[6],
    *const gt_scope_names[5], *const gt_fence_names[4], *const gt_atomic_names[24];
#define HAS_NAME(names, number) ((unsigned)(number) < COUNT_OF(names) && (names)[number])

static inline bool is_space(gputd_space space) {
  return HAS_NAME(gt_space_names, space);
}

static inline bool is_beyond_workgroup(gputd_scope scope) {
  return scope == GPUTD_SCOPE_DEVICE || scope == GPUTD_SCOPE_SYSTEM;
}

static inline unsigned address_bits(gputd_space space) {
  return space == GPUTD_SPACE_LOCAL || space == GPUTD_SPACE_PRIVATE ? 32 : 64;
}

typedef struct BuiltinInfo {
  uint8_t bits; /* 0 if there is no such builtin. */
  bool is_local_id, is_group_id;
  uint8_t axis;     /* Of an id. */
  bool needs_calls; /* Only a target that has calls has it. */
} BuiltinInfo;

BuiltinInfo gt_builtin_info(uint64_t builtin);

/* A bit for each gputd_builtin. */
typedef uint32_t BuiltinSet;
#define BUILTIN_BIT(name) (1U << GPUTD_BUILTIN_##name)
/* What a function may read that its callers do not know. */
enum {
  PASSED_BUILTINS = BUILTIN_BIT(LOCAL_ID_X) | BUILTIN_BIT(LOCAL_ID_Y) | BUILTIN_BIT(LOCAL_ID_Z) |
                    BUILTIN_BIT(GROUP_ID_X) | BUILTIN_BIT(GROUP_ID_Y) | BUILTIN_BIT(GROUP_ID_Z) |
                    BUILTIN_BIT(HIDDEN_ARGUMENTS) | BUILTIN_BIT(DISPATCH_PACKET) |
                    BUILTIN_BIT(QUEUE) | BUILTIN_BIT(DISPATCH_ID) | BUILTIN_BIT(KERNEL_ID)
};

static inline bool is_local_id(uint64_t builtin) {
  return gt_builtin_info(builtin).is_local_id;
}

static inline bool is_plain_access(gputd_atomic atomic) {
  return atomic == GPUTD_ATOMIC_LOAD || atomic == GPUTD_ATOMIC_STORE;
}

/* How many values follow an atomic operation's address. */
static inline unsigned atomic_operands(gputd_atomic atomic) {
  return atomic == GPUTD_ATOMIC_LOAD ? 0 : atomic == GPUTD_ATOMIC_COMPARE_EXCHANGE ? 2 : 1;
}

/* What makes the new contents from the old ones and the value; OP_NONE if no one operation does. */
Op gt_atomic_operation(gputd_atomic atomic);
/* The operand with which an operation that commutes gives the other one. */
uint64_t gt_identity_of(unsigned op, unsigned bits);

/* The number of operands of a pure operation. */
unsigned gt_op_arity(unsigned op);
/* The width of a pure operation's result, or 0 if the operands' widths do not suit it. `wanted` is
 * the width asked of a conversion or an input. */
unsigned gt_op_result_bits(unsigned op, const unsigned operand_bits[3], unsigned wanted);

#endif
