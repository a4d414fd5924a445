/* load and store. */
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
