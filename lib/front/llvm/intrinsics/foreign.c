/* The intrinsics of r600 and nvptx IR, and the libdevice functions that libclc calls. */
#include "front/llvm/intrinsics/intrinsics.h"
#include "mc/kernel.h"

/* The launch */

enum { PACKET_GLOBAL_SIZES = 12 /* Their offset in the dispatch packet. */ };

static Scalar read_launch(Frontend *fe, gputd_builtin block, unsigned offset, unsigned bits) {
  Scalar value;
  gt_fe_load_scalars(fe, gt_fe_launch_ref(fe, block, offset), (ScalarSpan){&value, 1, bits});
  return zext_or_trunc(fe, 32, value);
}

/* At most the low dword. `kind` is the argument for X, which those of the other axes follow. */
static Scalar read_hidden(Frontend *fe, ArgKind kind, unsigned axis) {
  unsigned bytes = gt_mc_hidden_arg_bytes(kind);
  unsigned offset = gt_mc_hidden_arg_offset(kind) + axis * bytes;
  return read_launch(fe, GPUTD_BUILTIN_HIDDEN_ARGUMENTS, offset, MIN(8 * bytes, 32));
}

/* For a size or a count, the variant is the axis. */
static const FrontValue *read_local_size(Importer *im, const IntrinsicCall *call) {
  unsigned axis = call->intrinsic->variant;
  return scalar_result(im, call, read_hidden(&im->fe, ARG_HIDDEN_GROUP_SIZE_X, axis));
}

static const FrontValue *read_group_count(Importer *im, const IntrinsicCall *call) {
  unsigned axis = call->intrinsic->variant;
  return scalar_result(im, call, read_hidden(&im->fe, ARG_HIDDEN_BLOCK_COUNT_X, axis));
}

static const FrontValue *read_global_size(Importer *im, const IntrinsicCall *call) {
  unsigned offset = PACKET_GLOBAL_SIZES + 4 * call->intrinsic->variant;
  return scalar_result(im, call, read_launch(&im->fe, GPUTD_BUILTIN_DISPATCH_PACKET, offset, 32));
}

/* r600's hidden arguments are the number of dimensions and the global offsets. They are copied to
 * a private variable, which later passes put in registers. */
static const FrontValue *read_implicit_arguments(Importer *im, const IntrinsicCall *call) {
  Scalar words[4] = {read_hidden(&im->fe, ARG_HIDDEN_GRID_DIMS, 0)};
  for (unsigned axis = 0; axis < 3; axis++)
    words[1 + axis] = read_hidden(&im->fe, ARG_HIDDEN_GLOBAL_OFFSET_X, axis);
  Scalar copy = checked(
      &im->fe, gputd_add_memory(im->fe.kernel, GPUTD_SPACE_PRIVATE, 4 * COUNT_OF(words), 4));
  gt_fe_store_scalars(&im->fe,
                      (MemoryRef){.address = copy, .space = GPUTD_SPACE_PRIVATE, .alignment = 4},
                      (ScalarSpan){words, COUNT_OF(words), 32});
  return scalar_result(im, call, copy);
}

/* Ordering */

static const FrontValue *fence(Importer *im, const IntrinsicCall *call) {
  gputd_build_fence(im->fe.kernel, GPUTD_FENCE_ACQUIRE_RELEASE, call->intrinsic->variant);
  return NULL;
}

/* Arithmetic */

static Scalar approximate(Frontend *fe, const ElementCall *call) {
  return flagged_op(fe, call->variant, GPUTD_APPROXIMATE, call->a, call->b, 0);
}

static Scalar inverse_root(Frontend *fe, const ElementCall *call) {
  if (call->result->bits == 32)
    return unary(fe, GPUTD_OP_NATIVE_RSQ, call->a);
  return binary(fe, GPUTD_OP_FDIV, gt_fe_imm_float(fe, 64, 1), unary(fe, GPUTD_OP_FSQRT, call->a));
}

static Scalar relaxed(Frontend *fe, const ElementCall *call) {
  return flagged_op(fe, call->variant, GPUTD_RELAXED, call->a, 0, 0);
}

/* NVVM's takes denormals, and the native operation does not, so those are scaled up first. */
static Scalar scaled_inverse_root(Frontend *fe, const ElementCall *call) {
  if (call->result->bits != 32)
    return inverse_root(fe, call);
  Scalar one = gt_fe_imm_float(fe, 32, 1);
  Scalar is_tiny = binary(fe, GPUTD_OP_FOLT, call->a, gt_fe_imm_float(fe, 32, 0x1p-126));
  Scalar before = select_if(fe, is_tiny, gt_fe_imm_float(fe, 32, 0x1p24), one);
  Scalar after = select_if(fe, is_tiny, gt_fe_imm_float(fe, 32, 0x1p12), one);
  Scalar root = unary(fe, GPUTD_OP_NATIVE_RSQ, binary(fe, GPUTD_OP_FMUL, call->a, before));
  return binary(fe, GPUTD_OP_FMUL, root, after);
}

static Scalar reciprocal(Frontend *fe, const ElementCall *call) {
  return binary(fe, GPUTD_OP_FDIV, gt_fe_imm_float(fe, call->result->bits, 1), call->a);
}

/* The variant is a mask of classes. */
static Scalar is_in_class(Frontend *fe, const ElementCall *call) {
  return zext_or_trunc(fe, 32, binary(fe, GPUTD_OP_FCLASS, call->a, imm(fe, 32, call->variant)));
}

#define AXES(name, function)                                                                       \
  CUSTOM(name ".x", function, 0), CUSTOM(name ".y", function, 1), CUSTOM(name ".z", function, 2)
#define IDS(name, id)                                                                              \
  CUSTOM(name ".x", gt_ll_read_builtin, GPUTD_BUILTIN_##id##_X),                                   \
      CUSTOM(name ".y", gt_ll_read_builtin, GPUTD_BUILTIN_##id##_Y),                               \
      CUSTOM(name ".z", gt_ll_read_builtin, GPUTD_BUILTIN_##id##_Z)

const Intrinsic gt_ll_foreign_intrinsics[] = {
    IDS("r600.read.tidig", LOCAL_ID),
    IDS("r600.read.tgid", GROUP_ID),
    AXES("r600.read.local.size", read_local_size),
    AXES("r600.read.ngroups", read_group_count),
    AXES("r600.read.global.size", read_global_size),
    CUSTOM("r600.implicitarg.ptr", read_implicit_arguments, 0),
    CUSTOM("r600.group.barrier", gt_ll_barrier, 0),
    ELEMENTWISE("r600.recipsqrt.ieee", inverse_root, 0),

    IDS("nvvm.read.ptx.sreg.tid", LOCAL_ID),
    IDS("nvvm.read.ptx.sreg.ctaid", GROUP_ID),
    AXES("nvvm.read.ptx.sreg.ntid", read_local_size),
    AXES("nvvm.read.ptx.sreg.nctaid", read_group_count),
    CUSTOM("nvvm.barrier.cta.sync.aligned.all", gt_ll_barrier, 0),
    CUSTOM("nvvm.membar.cta", fence, GPUTD_SCOPE_WORKGROUP),
    CUSTOM("nvvm.membar.gl", fence, GPUTD_SCOPE_DEVICE),
    CUSTOM("nvvm.membar.sys", fence, GPUTD_SCOPE_SYSTEM),
    PLAIN("nvvm.mul24.i", SMUL24),
    PLAIN("nvvm.mul24.ui", UMUL24),
    PLAIN("nvvm.mulhi.i", SMULH),
    PLAIN("nvvm.mulhi.ui", UMULH),
    PLAIN("nvvm.mulhi.ll", SMULH),
    PLAIN("nvvm.mulhi.ull", UMULH),
    PLAIN("nvvm.add.rn.f", FADD),
    PLAIN("nvvm.add.rn.d", FADD),
    PLAIN("nvvm.mul.rn.f", FMUL),
    PLAIN("nvvm.mul.rn.d", FMUL),
    PLAIN("nvvm.div.rn.f", FDIV),
    PLAIN("nvvm.div.rn.d", FDIV),
    PLAIN("nvvm.fma.rn.f", FMA),
    PLAIN("nvvm.fma.rn.d", FMA),
    PLAIN("nvvm.sqrt.f", FSQRT),
    PLAIN("nvvm.sqrt.rn.f", FSQRT),
    PLAIN("nvvm.sqrt.rn.d", FSQRT),
    ELEMENTWISE("nvvm.sqrt.approx.f", relaxed, GPUTD_OP_FSQRT),
    ELEMENTWISE("nvvm.rsqrt.approx.f", scaled_inverse_root, 0),
    ELEMENTWISE("nvvm.lg2.approx.f", approximate, GPUTD_OP_FLOG2),
    PLAIN_OF(32, "nvvm.ex2.approx", FEXP2),
    ELEMENTWISE("nvvm.div.approx.f", approximate, GPUTD_OP_FDIV),
    ELEMENTWISE("nvvm.rcp.rn.f", reciprocal, 0),
    ELEMENTWISE("nvvm.rcp.rn.d", reciprocal, 0),
    ELEMENTWISE("nvvm.sin.approx.f", gt_ll_trigonometric, GPUTD_OP_NATIVE_SIN),
    ELEMENTWISE("nvvm.cos.approx.f", gt_ll_trigonometric, GPUTD_OP_NATIVE_COS),
    {0}};

/* Each has one operand, which is a float or a double as its name says. */
static const Intrinsic libdevice[] = {
    PLAIN_OF(32, "__nv_sqrtf", FSQRT),
    PLAIN_OF(64, "__nv_sqrt", FSQRT),
    ELEMENTWISE_OF(32, "__nv_rsqrtf", scaled_inverse_root, 0),
    ELEMENTWISE_OF(64, "__nv_rsqrt", inverse_root, 0),
    PLAIN_OF(32, "__nv_logf", FLOG),
    ELEMENTWISE_OF(32, "__nv_isinff", is_in_class, FCLASS_INFINITY),
    ELEMENTWISE_OF(64, "__nv_isinfd", is_in_class, FCLASS_INFINITY)};

/* A declaration can have any type, unlike an intrinsic. */
static bool has_usual_type(Importer *im, LLVMValueRef function, const Intrinsic *row) {
  if (LLVMCountParams(function) != 1)
    return false;
  LLVMTypeRef llvm_type = LLVMTypeOf(LLVMGetParam(function, 0));
  const FrontType *type = import_type(im, llvm_type);
  return type->kind == TYPE_FLOAT && !type->element &&
         LLVMGetReturnType(LLVMGlobalGetValueType(function)) ==
             (row->lower == is_in_class ? LLVMInt32TypeInContext(im->context) : llvm_type);
}

const Intrinsic *gt_ll_find_libdevice(Importer *im, LLVMValueRef function) {
  for (const Intrinsic *row = libdevice; row < libdevice + COUNT_OF(libdevice); row++)
    if (strcmp(name_of(function), row->name) == 0 && has_usual_type(im, function, row))
      return row;
  return NULL;
}
