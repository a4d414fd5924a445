/* The amdgcn intrinsics that the builder's portable operations can express. */
#include "front/llvm/intrinsics/intrinsics.h"
#include "mc/kernel.h"

const FrontValue *gt_ll_read_builtin(Importer *im, const IntrinsicCall *call) {
  return scalar_result(im, call, builtin(&im->fe, call->intrinsic->variant));
}

static const FrontValue *read_queue(Importer *im, const IntrinsicCall *call) {
  if (im->has_calls)
    return scalar_result(im, call, builtin(&im->fe, GPUTD_BUILTIN_QUEUE));
  unsigned offset = gt_mc_hidden_arg_offset(ARG_HIDDEN_QUEUE_PTR);
  MemoryRef ref = gt_fe_launch_ref(&im->fe, GPUTD_BUILTIN_HIDDEN_ARGUMENTS, offset);
  return gt_fe_load(&im->fe, ref, type_of(im, call->inst));
}

static const FrontValue *cast_space(Importer *im, const IntrinsicCall *call) {
  return gt_fe_cast_space(&im->fe, type_of(im, call->inst), raw_operand(im, call->inst, 0));
}

/* Only nvptx's has an operand, which is the barrier's number. */
const FrontValue *gt_ll_barrier(Importer *im, const IntrinsicCall *call) {
  if (LLVMGetNumArgOperands(call->inst) && !LLVMIsNull(LLVMGetOperand(call->inst, 0)))
    gt_ll_refuse_call(im, call, "is supported only for barrier 0");
  gputd_build_barrier(im->fe.kernel);
  return NULL;
}

/* A wave's fence keeps accesses in order. */
static const FrontValue *wave_barrier(Importer *im, const IntrinsicCall *call) {
  (void)call;
  gputd_build_fence(im->fe.kernel, GPUTD_FENCE_RELEASE, GPUTD_SCOPE_WAVE);
  return NULL;
}

static const FrontValue *is_in_space(Importer *im, const IntrinsicCall *call) {
  const FrontValue *pointer = raw_operand(im, call->inst, 0);
  unsigned space = call->intrinsic->variant;
  if (pointer->provenance.space == GPUTD_SPACE_FLAT)
    return scalar_result(im, call, gt_fe_is_in_aperture(&im->fe, pointer->scalars[0], space));
  if (pointer->provenance.space != space)
    return scalar_result(im, call, imm(&im->fe, 1, 0));
  Scalar is_not_null = binary_imm(&im->fe, GPUTD_OP_INE, pointer->scalars[0], -1);
  return scalar_result(im, call, is_not_null);
}

static Scalar exponent(Frontend *fe, const ElementCall *call) {
  return gt_fe_resize(fe, GPUTD_OP_SEXT, call->result->bits,
                      unary(fe, GPUTD_OP_FREXP_EXP, call->a));
}

static Scalar fast_quotient(Frontend *fe, const ElementCall *call) {
  return flagged_op(fe, GPUTD_OP_FDIV, GPUTD_RELAXED, call->a, call->b, 0);
}

static Scalar wide_product_24(Frontend *fe, gputd_op extension, const ElementCall *call) {
  Scalar a = gt_fe_resize(fe, extension, 64, zext_or_trunc(fe, 24, call->a));
  return binary(fe, GPUTD_OP_IMUL, a,
                gt_fe_resize(fe, extension, 64, zext_or_trunc(fe, 24, call->b)));
}

/* For the 24-bit products, the variant is the operands' extension. */
static Scalar product_24(Frontend *fe, const ElementCall *call) {
  if (call->result->bits != 32)
    return zext_or_trunc(fe, call->result->bits, wide_product_24(fe, call->variant, call));
  return binary(fe, call->variant == GPUTD_OP_SEXT ? GPUTD_OP_SMUL24 : GPUTD_OP_UMUL24, call->a,
                call->b);
}

static Scalar high_product_24(Frontend *fe, const ElementCall *call) {
  Scalar product = wide_product_24(fe, call->variant, call);
  return zext_or_trunc(fe, 32, binary_imm(fe, GPUTD_OP_LSHR, product, 32));
}

/* (value, offset, width). The variant is the shift that extends the field. */
static Scalar bit_field(Frontend *fe, const ElementCall *call) {
  unsigned bits = call->result->bits;
  Scalar width = binary_imm(fe, GPUTD_OP_AND, call->c, bits - 1);
  Scalar field =
      binary(fe, call->variant, call->a, binary_imm(fe, GPUTD_OP_AND, call->b, bits - 1));
  Scalar spare = binary(fe, GPUTD_OP_ISUB, imm_like(fe, width, bits), width);
  field = binary(fe, call->variant, binary(fe, GPUTD_OP_SHL, field, spare), spare);
  return select_if(fe, binary_imm(fe, GPUTD_OP_IEQ, width, 0), imm_like(fe, field, 0), field);
}

static Scalar align_bytes(Frontend *fe, const ElementCall *call) {
  return flagged_op(fe, GPUTD_OP_FSHR, 0, call->a, call->b,
                    binary_imm(fe, GPUTD_OP_SHL, call->c, 3));
}

#define BUILTIN(name, which) CUSTOM("amdgcn." name, gt_ll_read_builtin, GPUTD_BUILTIN_##which)

const Intrinsic gt_ll_amdgcn_intrinsics[] = {
    BUILTIN("workitem.id.x", LOCAL_ID_X),
    BUILTIN("workitem.id.y", LOCAL_ID_Y),
    BUILTIN("workitem.id.z", LOCAL_ID_Z),
    BUILTIN("workgroup.id.x", GROUP_ID_X),
    BUILTIN("workgroup.id.y", GROUP_ID_Y),
    BUILTIN("workgroup.id.z", GROUP_ID_Z),
    BUILTIN("implicitarg.ptr", HIDDEN_ARGUMENTS),
    BUILTIN("dispatch.ptr", DISPATCH_PACKET),
    CUSTOM("amdgcn.s.barrier", gt_ll_barrier, 0),
    CUSTOM("amdgcn.wave.barrier", wave_barrier, 0),
    CUSTOM("amdgcn.queue.ptr", read_queue, 0),
    CUSTOM("amdgcn.addrspacecast.nonnull", cast_space, 0),
    CUSTOM("amdgcn.sched.barrier", gt_ll_ignore, 0),
    CUSTOM("amdgcn.sched.group.barrier", gt_ll_ignore, 0),
    CUSTOM("amdgcn.iglp.opt", gt_ll_ignore, 0),
    CUSTOM("amdgcn.is.shared", is_in_space, GPUTD_SPACE_LOCAL),
    CUSTOM("amdgcn.is.private", is_in_space, GPUTD_SPACE_PRIVATE),

    PLAIN("amdgcn.rcp", NATIVE_RCP),
    PLAIN("amdgcn.rsq", NATIVE_RSQ),
    PLAIN("amdgcn.sqrt", NATIVE_SQRT),
    PLAIN_OF(16 | 32, "amdgcn.exp2", NATIVE_EXP2),
    PLAIN_OF(16 | 32, "amdgcn.log", NATIVE_LOG2),
    PLAIN_OF(16 | 32, "amdgcn.sin", NATIVE_SIN),
    PLAIN_OF(16 | 32, "amdgcn.cos", NATIVE_COS),
    PLAIN_OF(16 | 32, "amdgcn.fmed3", FMED3),
    PLAIN_OF(64, "amdgcn.trig.preop", NATIVE_TRIG_PREOP),
    PLAIN("amdgcn.class", FCLASS),
    PLAIN("amdgcn.frexp.mant", FREXP_MANT),
    ELEMENTWISE("amdgcn.frexp.exp", exponent, 0),
    ELEMENTWISE("amdgcn.fdiv.fast", fast_quotient, 0),

    ELEMENTWISE("amdgcn.mul.u24", product_24, GPUTD_OP_ZEXT),
    ELEMENTWISE("amdgcn.mul.i24", product_24, GPUTD_OP_SEXT),
    ELEMENTWISE("amdgcn.mulhi.u24", high_product_24, GPUTD_OP_ZEXT),
    ELEMENTWISE("amdgcn.mulhi.i24", high_product_24, GPUTD_OP_SEXT),
    ELEMENTWISE_OF(32 | 64, "amdgcn.ubfe", bit_field, GPUTD_OP_LSHR),
    ELEMENTWISE_OF(32 | 64, "amdgcn.sbfe", bit_field, GPUTD_OP_ASHR),
    ELEMENTWISE("amdgcn.alignbyte", align_bytes, 0),
    {0}};
