/* LLVM's intrinsics for memory and vectors, and its hints to the optimizer. */
#include "front/llvm/intrinsics/intrinsics.h"

/* Memory */

enum { COPY, MOVE, FILL };

static MemoryRef ref_operand(Importer *im, LLVMValueRef call, unsigned index) {
  LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(call, index + 1, im->kinds.align);
  uint32_t alignment = align ? (uint32_t)LLVMGetEnumAttributeValue(align) : 1;
  return gt_fe_pointee(&im->fe, raw_operand(im, call, index), alignment,
                       immediate_operand(call, 3));
}

/* 0 if the two are in different memories, and so cannot overlap. */
static Scalar target_is_higher(Importer *im, LLVMValueRef call) {
  const FrontValue *target = raw_operand(im, call, 0), *source = raw_operand(im, call, 1);
  if (target->type->space > GPUTD_SPACE_FLAT || source->type->space > GPUTD_SPACE_FLAT) {
    MemoryRef to = ref_operand(im, call, 0), from = ref_operand(im, call, 1);
    if (!to.descriptor || !from.descriptor)
      return 0;
    return binary(&im->fe, GPUTD_OP_ULT, from.address, to.address);
  }
  unsigned space = gt_fe_merge_provenance(target->provenance, source->provenance).space;
  if (space == GPUTD_SPACE_FLAT && target->provenance.space != space &&
      source->provenance.space != space)
    return 0;
  Scalar from = gt_fe_address_in(&im->fe, source, space);
  return binary(&im->fe, GPUTD_OP_ULT, from, gt_fe_address_in(&im->fe, target, space));
}

static const FrontValue *transfer(Importer *im, const IntrinsicCall *call) {
  LLVMValueRef inst = call->inst, length = LLVMGetOperand(inst, 2);
  MemTransfer t = {.target = ref_operand(im, inst, 0)};
  if (call->intrinsic->variant == FILL)
    t.byte = scalar_operand(im, inst, 1);
  else
    t.source = ref_operand(im, inst, 1);
  if (call->intrinsic->variant == MOVE)
    t.is_backward = target_is_higher(im, inst);
  if (LLVMIsAConstantInt(length))
    t.known_length = gt_ll_integer_words(length)[0];
  else
    t.length = scalar_operand(im, inst, 2);
  gt_fe_transfer(&im->fe, &t);
  return NULL;
}

/* The mask is as wide as an offset, and leaves the rest of a descriptor alone. */
static Scalar mask_pointer(Frontend *fe, const ElementCall *call) {
  unsigned space = call->result->space;
  Scalar mask = zext_or_trunc(fe, call->result->bits, call->b);
  if (space >= FE_SPACE_DESCRIPTOR) {
    mask = bit_not(fe, zext_or_trunc(fe, call->result->bits, bit_not(fe, call->b)));
    mask = gt_fe_pointer_from_bits(fe, space, mask);
  }
  return binary(fe, GPUTD_OP_AND, call->a, mask);
}

/* Vectors */

static const FrontValue *count_leading_false(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  const FrontValue *vector = operand(im, call->inst, 0);
  const FrontType *type = type_of(im, call->inst);
  Scalar count = imm(fe, type->bits, (int64_t)vector->type->count);
  for (uint64_t i = vector->type->count; i-- > 0;) {
    Scalar is_set = binary_imm(fe, GPUTD_OP_INE, vector->scalars[i], 0);
    count = select_if(fe, is_set, imm(fe, type->bits, (int64_t)i), count);
  }
  return scalar_value(fe, type, count);
}

static const FrontValue *step_vector(Importer *im, const IntrinsicCall *call) {
  FrontValue *result = new_value(&im->fe, type_of(im, call->inst));
  for (uint64_t i = 0; i < result->type->count; i++)
    result->scalars[i] = imm(&im->fe, result->type->bits, (int64_t)i);
  return result;
}

static const FrontValue *reverse_vector(Importer *im, const IntrinsicCall *call) {
  const FrontValue *vector = operand(im, call->inst, 0);
  FrontValue *result = new_value(&im->fe, vector->type);
  for (uint64_t i = 0, count = vector->type->count; i < count; i++)
    result->scalars[i] = vector->scalars[count - 1 - i];
  return result;
}

static const FrontValue *extract_vector(Importer *im, const IntrinsicCall *call) {
  const FrontValue *whole = operand(im, call->inst, 0);
  return gt_fe_extract(&im->fe, whole, immediate_operand(call->inst, 1), type_of(im, call->inst));
}

static const FrontValue *insert_vector(Importer *im, const IntrinsicCall *call) {
  const FrontValue *whole = operand(im, call->inst, 0), *part = operand(im, call->inst, 1);
  return gt_fe_insert(&im->fe, whole, immediate_operand(call->inst, 2), part);
}

/* Hints */

static const FrontValue *first_operand(Importer *im, const IntrinsicCall *call) {
  return raw_operand(im, call->inst, 0);
}

static const FrontValue *frozen(Importer *im, const IntrinsicCall *call) {
  const FrontValue *value = operand(im, call->inst, 0);
  FrontValue *result = new_value(&im->fe, value->type);
  for (uint64_t i = 0; i < value->type->count; i++)
    result->scalars[i] = gt_fe_freeze(&im->fe, value->scalars[i]);
  return result;
}

static const FrontValue *yes(Importer *im, const IntrinsicCall *call) {
  return scalar_result(im, call, imm(&im->fe, 1, 1));
}

static const FrontValue *zero(Importer *im, const IntrinsicCall *call) {
  return gt_fe_filled(&im->fe, type_of(im, call->inst), true);
}

/* llvm.objectsize answers "unknown" with -1, or with 0 if it is asked for a lower bound. */
static const FrontValue *unknown_size(Importer *im, const IntrinsicCall *call) {
  int64_t size = immediate_operand(call->inst, 1) ? 0 : -1;
  return scalar_result(im, call, imm(&im->fe, type_of(im, call->inst)->bits, size));
}

const Intrinsic gt_ll_general_intrinsics[] = {
    CUSTOM("lifetime.start", gt_ll_ignore, 0),
    CUSTOM("lifetime.end", gt_ll_ignore, 0),
    CUSTOM("memcpy", transfer, COPY),
    CUSTOM("memcpy.inline", transfer, COPY),
    CUSTOM("memmove", transfer, MOVE),
    CUSTOM("memset", transfer, FILL),
    CUSTOM("memset.inline", transfer, FILL),
    ELEMENTWISE("ptrmask", mask_pointer, 0),
    CUSTOM("experimental.cttz.elts", count_leading_false, 0),
    CUSTOM("stepvector", step_vector, 0),
    CUSTOM("vector.reverse", reverse_vector, 0),
    CUSTOM("vector.extract", extract_vector, 0),
    CUSTOM("vector.insert", insert_vector, 0),
    CUSTOM("assume", gt_ll_ignore, 0),
    CUSTOM("experimental.noalias.scope.decl", gt_ll_ignore, 0),
    CUSTOM("donothing", gt_ll_ignore, 0),
    CUSTOM("sideeffect", gt_ll_ignore, 0),
    CUSTOM("fake.use", gt_ll_ignore, 0),
    CUSTOM("prefetch", gt_ll_ignore, 0),
    CUSTOM("var.annotation", gt_ll_ignore, 0),
    CUSTOM("invariant.start", zero, 0),
    CUSTOM("invariant.end", gt_ll_ignore, 0),
    CUSTOM("is.constant", zero, 0),
    CUSTOM("objectsize", unknown_size, 0),
    CUSTOM("allow.runtime.check", yes, 0),
    CUSTOM("allow.ubsan.check", yes, 0),
    CUSTOM("arithmetic.fence", frozen, 0),
    CUSTOM("experimental.convergence.anchor", gt_ll_ignore, 0),
    CUSTOM("experimental.convergence.entry", gt_ll_ignore, 0),
    CUSTOM("experimental.convergence.loop", gt_ll_ignore, 0),
    CUSTOM("expect", first_operand, 0),
    CUSTOM("expect.with.probability", first_operand, 0),
    CUSTOM("annotation", first_operand, 0),
    CUSTOM("ptr.annotation", first_operand, 0),
    CUSTOM("launder.invariant.group", first_operand, 0),
    CUSTOM("strip.invariant.group", first_operand, 0),
    {0}};
