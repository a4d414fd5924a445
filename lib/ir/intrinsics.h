/* Operations that only some targets have: the rows of td/intrinsics.def. The IR knows their
 * operands and traits, and a target knows what to select. All their operands and results have 32
 * bits. */
#ifndef GPUTD_IR_INTRINSICS_H
#define GPUTD_IR_INTRINSICS_H

#include "ir/ir.h"

enum {
  SCALAR_RESULT = 1 << 0,
  SCALAR_IF_UNIFORM = 1 << 1, /* Its result is scalar unless an operand is divergent. */
  IN_ORDER = 1 << 2,          /* It keeps its place among other effects. */
  WAITS = 1 << 3,             /* It waits for memory, so programs synchronize with it. */
  ACCESSES_GLOBAL = 1 << 4,
  ACCESSES_LOCAL = 1 << 5,
  LOADS_UP_TO_4 = 1 << 6, /* The caller says how many results it has. */
  LOADS_UP_TO_16 = 1 << 7,
  ACCESSES_IMAGE = 1 << 8,
  TAKES_LEVEL = 1 << 9,      /* A mipmap level follows the coordinates. */
  ASKS_SIZE = 1 << 10,       /* It returns an image's size, and takes no coordinates. */
  TAKES_GRADIENTS = 1 << 11, /* Two for each axis come before the coordinates. */
  BEYOND_OPENCL = 1 << 12,   /* OpenCL's images have no use for it. */
  TAKES_RAY = 1 << 13,       /* In place of coordinates. */
  LEADING_SHIFT = 22,
  DIM_SHIFT = 24
};
/* Up to three more dwords start an image's address. */
#define LEADING(dwords) ((dwords) << LEADING_SHIFT)
#define IMAGE_OF(dim) (ACCESSES_IMAGE | ACCESSES_GLOBAL | (dim) << DIM_SHIFT)

/* The bit of a cache policy that makes its access volatile. */
#define VOLATILE_POLICY (UINT32_C(1) << 31)

typedef struct IntrinsicDesc {
  const char *operands;
  unsigned traits;
} IntrinsicDesc;

enum {
  NUM_INTRINSICS = 1
#define INTRINSIC(...) +1
#include "td/intrinsics.def"
};

/* Row 0 is none. */
extern const IntrinsicDesc gt_intrinsics[NUM_INTRINSICS];
extern const char *const gt_intrinsic_names[NUM_INTRINSICS];
/* 0 if no row has that name. */
gputd_intrinsic gt_find_intrinsic_row(const char *name);

static inline bool intrinsic_has(gputd_intrinsic intrinsic, unsigned trait) {
  assert(intrinsic < NUM_INTRINSICS);
  return gt_intrinsics[intrinsic].traits & trait;
}

static inline bool has_letter(gputd_intrinsic intrinsic, char letter) {
  return strchr(gt_intrinsics[intrinsic].operands, letter);
}

static inline bool is_image_intrinsic(gputd_intrinsic intrinsic) {
  return intrinsic_has(intrinsic, ACCESSES_IMAGE);
}

static inline unsigned image_dim(gputd_intrinsic intrinsic) {
  return gt_intrinsics[intrinsic].traits >> DIM_SHIFT;
}

static inline bool is_descriptor(char letter) {
  return letter == 'R' || letter == 'P' || letter == 'B';
}

/* One letter of a row, and the values that it stands for. */
typedef struct IntrinsicOperand {
  char letter; /* NUL after the last. */
  unsigned first, count;
  unsigned constant_bits; /* 0 for registers, and for a constant that must be 0. */
  bool is_constant;
  unsigned position, sources; /* How many letters, and how many sources, have been passed. */
} IntrinsicOperand;

/* Steps from all zeros through the operands of an OP_INTRINSIC. False after the last, when `first`
 * is their count. */
bool gt_next_intrinsic_operand(const Function *fn, const Inst *inst, IntrinsicOperand *operand);
/* The first that has this letter. Its count is 0 if there is none. */
IntrinsicOperand gt_intrinsic_operand(const Function *fn, const Inst *inst, char letter);

/* What is wrong with an OP_INTRINSIC, or NULL. */
const char *gt_intrinsic_fault(const Function *fn, const Inst *inst);

#endif
