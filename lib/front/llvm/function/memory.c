/* load, store and alloca. */
#include "front/llvm/importer.h"

/* Of a load or a store. */
static MemoryRef accessed_ref(Importer *im, LLVMValueRef access, unsigned pointer) {
  MemoryRef ref = gt_fe_pointee(&im->fe, raw_operand(im, access, pointer), LLVMGetAlignment(access),
                                LLVMGetVolatile(access));
  if (LLVMGetMetadata(access, im->kinds.nontemporal))
    ref.flags |= GPUTD_NONTEMPORAL;
  return ref;
}

const FrontValue *gt_ll_import_load(Importer *im, LLVMValueRef load) {
  MemoryRef ref = accessed_ref(im, load, 0);
  if (!(ref.flags & GPUTD_VOLATILE) && pointer_bits(ref.space) == 64 &&
      LLVMGetMetadata(load, im->kinds.invariant_load))
    ref.flags |= GPUTD_INVARIANT;
  return gt_fe_load(&im->fe, ref, type_of(im, load));
}

const FrontValue *gt_ll_import_store(Importer *im, LLVMValueRef store) {
  const FrontValue *value = operand(im, store, 0);
  MemoryRef ref = accessed_ref(im, store, 1);
  gt_fe_store(&im->fe, ref, value);
  return NULL;
}

const FrontValue *gt_ll_import_alloca(Importer *im, LLVMValueRef alloca) {
  /* With no recursion, all calls of a function can share its variables. */
  const FrontValue *earlier = map_get(&im->values, alloca);
  if (earlier)
    return earlier;
  LLVMValueRef count = LLVMGetOperand(alloca, 0);
  if (!LLVMIsAConstantInt(count) || LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(alloca)))
    REFUSE(&im->fe,
           "a dynamic alloca, of variable size or outside the entry block, is not supported");
  const FrontType *pointer = type_of(im, alloca);
  bool is_generic = im->dialect == DIALECT_NVPTX && pointer->space == GPUTD_SPACE_FLAT;
  if (pointer->space != GPUTD_SPACE_PRIVATE && !is_generic)
    REFUSE(&im->fe, "an alloca must be in address space 5");
  uint64_t size = import_type(im, LLVMGetAllocatedType(alloca))->size;
  if (__builtin_mul_overflow(size, gt_ll_integer_words(count)[0], &size))
    size = UINT64_MAX;
  return gt_fe_private_variable(&im->fe, pointer, size, LLVMGetAlignment(alloca));
}
