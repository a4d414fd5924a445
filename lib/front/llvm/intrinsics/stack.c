/* alloca, and the intrinsics that concern a function's frame or what its caller passes. */
#include "front/llvm/intrinsics/intrinsics.h"

static const FrontValue *private_pointer(Importer *im, LLVMValueRef inst, gputd_value address) {
  FrontValue *pointer = scalar_value(&im->fe, type_of(im, inst), checked(&im->fe, address));
  pointer->provenance.space = GPUTD_SPACE_PRIVATE;
  return pointer;
}

static const FrontValue *allocate(Importer *im, LLVMValueRef alloca, uint64_t element_size) {
  Frontend *fe = &im->fe;
  if (!im->has_calls)
    REFUSE(fe, "an alloca of variable size, or in a loop, is not supported on this target");
  Scalar count = zext_or_trunc(fe, 32, scalar_operand(im, alloca, 0));
  Scalar size = binary_imm(fe, GPUTD_OP_IMUL, count, (int64_t)element_size);
  return private_pointer(
      im, alloca, gputd_build_allocate(fe->kernel, (gputd_value)size, LLVMGetAlignment(alloca)));
}

const FrontValue *gt_ll_import_alloca(Importer *im, LLVMValueRef alloca) {
  /* All the inlined calls of a function can share its variables. */
  const FrontValue *earlier = map_get(&im->values, alloca);
  if (earlier)
    return earlier;
  const FrontType *pointer = type_of(im, alloca);
  bool is_generic = im->dialect == DIALECT_NVPTX && pointer->space == GPUTD_SPACE_FLAT;
  if (pointer->space != GPUTD_SPACE_PRIVATE && !is_generic)
    REFUSE(&im->fe, "an alloca must be in address space 5");
  LLVMValueRef count = LLVMGetOperand(alloca, 0);
  uint64_t size = import_type(im, LLVMGetAllocatedType(alloca))->size;
  if (!LLVMIsAConstantInt(count) || gt_ll_may_repeat(im, alloca))
    return allocate(im, alloca, size);
  if (__builtin_mul_overflow(size, gt_ll_integer_words(count)[0], &size))
    size = UINT64_MAX;
  return gt_fe_private_variable(&im->fe, pointer, size, LLVMGetAlignment(alloca));
}

/* If the function allocates nothing on the stack, there is nothing to free. */
static bool may_allocate(Importer *im) {
  return im->has_calls && gt_ll_function_info(im, im->subject)->allocates;
}

static const FrontValue *save_stack(Importer *im, const IntrinsicCall *call) {
  gputd_kernel *kernel = im->fe.kernel;
  return private_pointer(im, call->inst,
                         may_allocate(im) ? gputd_build_save_stack(kernel)
                                          : gputd_constant(kernel, 32, 0));
}

static const FrontValue *restore_stack(Importer *im, const IntrinsicCall *call) {
  Scalar saved = gt_fe_address_in(&im->fe, raw_operand(im, call->inst, 0), GPUTD_SPACE_PRIVATE);
  if (may_allocate(im))
    gputd_build_restore_stack(im->fe.kernel, (gputd_value)saved);
  return NULL;
}

/* A va_list is the flat address of the next argument. */

static MemoryRef list_operand(Importer *im, const IntrinsicCall *call, unsigned index) {
  return memory_ref(raw_operand(im, call->inst, index), 4, false);
}

static const FrontValue *start_list(Importer *im, const IntrinsicCall *call) {
  if (!im->variadic_arguments)
    gt_ll_refuse_call(im, call, "needs a function that has variable arguments");
  gt_fe_store_scalars(&im->fe, list_operand(im, call, 0),
                      (ScalarSpan){&im->variadic_arguments, 1, 64});
  return NULL;
}

static const FrontValue *copy_list(Importer *im, const IntrinsicCall *call) {
  gt_fe_transfer(&im->fe, &(MemTransfer){.target = list_operand(im, call, 0),
                                         .source = list_operand(im, call, 1),
                                         .known_length = 8});
  return NULL;
}

/* As in llc, it is null in a function. */
static const FrontValue *kernel_arguments(Importer *im, const IntrinsicCall *call) {
  return is_kernel(im->root) ? gt_ll_read_builtin(im, call)
                             : gt_fe_filled(&im->fe, type_of(im, call->inst), true);
}

/* LLVM lets a target say that it does not know. */
static const FrontValue *unknown_address(Importer *im, const IntrinsicCall *call) {
  return gt_fe_filled(&im->fe, type_of(im, call->inst), true);
}

const Intrinsic gt_ll_stack_intrinsics[] = {
    CUSTOM("stacksave", save_stack, 0),
    CUSTOM("stackrestore", restore_stack, 0),
    CUSTOM("va_start", start_list, 0),
    CUSTOM("va_copy", copy_list, 0),
    CUSTOM("va_end", gt_ll_ignore, 0),
    CUSTOM("returnaddress", unknown_address, 0),
    CUSTOM("frameaddress", unknown_address, 0),
    CUSTOM("amdgcn.kernarg.segment.ptr", kernel_arguments, GPUTD_BUILTIN_ARGUMENTS),
    CUSTOM("amdgcn.dispatch.id", gt_ll_read_builtin, GPUTD_BUILTIN_DISPATCH_ID),
    CUSTOM("amdgcn.lds.kernel.id", gt_ll_read_builtin, GPUTD_BUILTIN_KERNEL_ID),
    {0}};
