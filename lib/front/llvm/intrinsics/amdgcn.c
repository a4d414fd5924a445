/* The amdgcn intrinsics that are one of the builder's portable operations. The builder also has
 * them by name, but without vectors, fast-math flags and what is known of a pointer. */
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
    CUSTOM("amdgcn.queue.ptr", read_queue, 0),
    CUSTOM("amdgcn.addrspacecast.nonnull", cast_space, 0),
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
    {0}};
