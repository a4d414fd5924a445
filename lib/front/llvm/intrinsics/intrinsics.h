/* The intrinsics, as tables of names and the functions that import them. */
#ifndef GPUTD_FRONT_LLVM_INTRINSICS_INTRINSICS_H
#define GPUTD_FRONT_LLVM_INTRINSICS_INTRINSICS_H

#include "front/llvm/importer.h"

typedef struct Intrinsic Intrinsic;

typedef struct IntrinsicCall {
  LLVMValueRef inst;
  const Intrinsic *intrinsic;
} IntrinsicCall;

/* The operands for one element of a call on vectors or scalars. */
typedef struct ElementCall {
  const FrontType *result, *first; /* The types of the result and of the first operand. */
  unsigned variant, flags;
  Scalar a, b, c; /* bfloat operands have been made floats. */
} ElementCall;

typedef Scalar ElementLowering(Frontend *fe, const ElementCall *call);

/* Exactly one of `import` and `lower` is set. */
struct Intrinsic {
  const char *name; /* After "llvm.", and without the types. */
  unsigned length;
  unsigned variant; /* Tells apart the rows that share a function. */
  const FrontValue *(*import)(Importer *im, const IntrinsicCall *call);
  ElementLowering *lower;
  unsigned widths; /* The widths that its first operand may have, or-ed; 0 for any. */
};

#define CUSTOM(text, function, how)                                                                \
  {.name = text, .length = sizeof text - 1, .variant = how, .import = function}
#define ELEMENTWISE(text, function, how) ELEMENTWISE_OF(0, text, function, how)
#define ELEMENTWISE_OF(bits, text, function, how)                                                  \
  {.name = text, .length = sizeof text - 1, .variant = how, .lower = function, .widths = bits}
#define PLAIN(text, op) PLAIN_OF(0, text, op)
#define PLAIN_OF(bits, text, op) ELEMENTWISE_OF(bits, text, gt_ll_plain_op, GPUTD_OP_##op)

/* Each ends in {0}. */
extern const Intrinsic gt_ll_arithmetic_intrinsics[], gt_ll_general_intrinsics[],
    gt_ll_amdgcn_intrinsics[], gt_ll_machine_intrinsics[], gt_ll_foreign_intrinsics[],
    gt_ll_mode_intrinsics[], gt_ll_stack_intrinsics[];
/* A row for a function of NVIDIA's libdevice, or NULL. */
const Intrinsic *gt_ll_find_libdevice(Importer *im, LLVMValueRef function);
/* A row for one of the builder's own intrinsics, or NULL. `name` is as in a row. */
const Intrinsic *gt_ll_find_machine_intrinsic(Importer *im, LLVMValueRef function,
                                              const char *name);

/* The builder's operation `variant`. */
ElementLowering gt_ll_plain_op;
/* The native sine or cosine that `variant` names, of an angle in radians. */
ElementLowering gt_ll_trigonometric;
/* Imports a call with `lower`, reading its first `arity` operands. */
const FrontValue *gt_ll_import_elementwise(Importer *im, const IntrinsicCall *call,
                                           ElementLowering *lower, unsigned arity, unsigned flags);
/* Reads the builtin `variant`. */
const FrontValue *gt_ll_read_builtin(Importer *im, const IntrinsicCall *call);
const FrontValue *gt_ll_barrier(Importer *im, const IntrinsicCall *call);
const FrontValue *gt_ll_ignore(Importer *im, const IntrinsicCall *call);
_Noreturn void gt_ll_refuse_call(Importer *im, const IntrinsicCall *call, const char *problem);

static inline _Noreturn void refuse_call_type(Importer *im, const IntrinsicCall *call) {
  gt_ll_refuse_call(im, call, "is not supported for that type");
}

static inline const FrontValue *scalar_result(Importer *im, const IntrinsicCall *call,
                                              Scalar result) {
  return scalar_value(&im->fe, type_of(im, call->inst), result);
}

#endif
