/* Constants as operands. */
#include "front/llvm/importer.h"

const uint64_t *gt_ll_constant_words(Importer *im, LLVMValueRef constant) {
  const FrontType *type = type_of(im, constant);
  /* Reading a float as a double would change a signalling NaN. */
  if (type->kind != TYPE_INTEGER)
    constant = LLVMConstBitCast(constant, LLVMIntTypeInContext(im->context, type->bits));
  return gt_ll_integer_words(constant);
}

static const FrontValue *composite(Importer *im, LLVMValueRef constant, const FrontType *type) {
  FrontValue *value = new_value(&im->fe, type);
  for (unsigned i = 0; type->count && i < type->length; i++) {
    const FrontValue *part = raw_value_of(im, LLVMGetAggregateElement(constant, i));
    part = is_narrowed(part) ? gt_fe_widen_pointer(&im->fe, part) : part;
    memcpy(value->scalars + member_of(type, i).first, part->scalars,
           part->type->count * sizeof(Scalar));
  }
  return value;
}

/* A constant that needs no code, and so holds in every block. NULL for any other. */
static const FrontValue *plain_constant(Importer *im, LLVMValueRef constant, LLVMValueKind kind) {
  const FrontType *type = type_of(im, constant);
  switch (kind) {
  case LLVMConstantIntValueKind:
  case LLVMConstantFPValueKind:
    if (type->element)
      return composite(im, constant, type);
    const uint64_t *words = gt_ll_constant_words(im, constant);
    return scalar_value(&im->fe, type, gt_fe_from_words(&im->fe, type->bits, words));
  case LLVMConstantDataVectorValueKind:
  case LLVMConstantDataArrayValueKind:
    return composite(im, constant, type);
  case LLVMConstantAggregateZeroValueKind:
  case LLVMConstantPointerNullValueKind:
    return gt_fe_filled(&im->fe, type, true);
  case LLVMUndefValueValueKind:
  case LLVMPoisonValueValueKind:
    return gt_fe_filled(&im->fe, type, false);
  default:
    return NULL;
  }
}

static const FrontValue *computed_constant(Importer *im, LLVMValueRef constant,
                                           LLVMValueKind kind) {
  switch (kind) {
  case LLVMConstantVectorValueKind:
  case LLVMConstantArrayValueKind:
  case LLVMConstantStructValueKind:
    return composite(im, constant, type_of(im, constant));
  case LLVMConstantExprValueKind:
    return gt_ll_import_operation(im, constant, LLVMGetConstOpcode(constant));
  case LLVMGlobalVariableValueKind:
  case LLVMGlobalAliasValueKind:
  case LLVMFunctionValueKind:
    return gt_ll_global_address(im, constant);
  case LLVMGlobalIFuncValueKind:
    REFUSE(&im->fe, "the ifunc '%s' is not supported", name_of(constant));
  case LLVMBlockAddressValueKind:
    REFUSE(&im->fe, "blockaddress is not supported");
  default:
    REFUSE(&im->fe, "an operand is a kind of constant that is not supported");
  }
}

const FrontValue *gt_ll_constant(Importer *im, LLVMValueRef constant) {
  LLVMValueKind kind = LLVMGetValueKind(constant);
  const FrontValue *value = plain_constant(im, constant, kind);
  if (value) {
    map_put(&im->values, constant, value);
    return value;
  }
  gt_ll_enter_nested(im);
  gt_fe_add_work(&im->fe, 1);
  value = computed_constant(im, constant, kind);
  im->depth--;
  return value;
}
