/* Calls: a function is inlined, and an intrinsic is found in the tables. */
#include "front/llvm/intrinsics/intrinsics.h"

void gt_ll_refuse_call(Importer *im, const IntrinsicCall *call, const char *problem) {
  REFUSE(&im->fe, "the intrinsic '%s' %s", name_of(LLVMGetCalledValue(call->inst)), problem);
}

/* Intrinsics */

static const Intrinsic *find_intrinsic(Importer *im, LLVMValueRef function) {
  static const Intrinsic *const tables[] = {gt_ll_arithmetic_intrinsics, gt_ll_amdgcn_intrinsics,
                                            gt_ll_general_intrinsics,    gt_ll_machine_intrinsics,
                                            gt_ll_mode_intrinsics,       gt_ll_foreign_intrinsics};
  const Intrinsic *row = im->dialect == DIALECT_NVPTX ? gt_ll_find_libdevice(im, function) : NULL;
  if (row)
    return row;
  if (strncmp(name_of(function), "llvm.", strlen("llvm.")) != 0)
    REFUSE(&im->fe, "it calls the undefined function '%s'", name_of(function));
  unsigned id = LLVMGetIntrinsicID(function);
  const char *name = id ? gt_ll_intrinsic_name(id) + strlen("llvm.") : "";
  size_t length = strlen(name);
  for (unsigned i = 0; i < COUNT_OF(tables); i++)
    for (row = tables[i]; row->name; row++)
      if (row->length == length && memcmp(row->name, name, length) == 0)
        return row;
  row = gt_ll_find_machine_intrinsic(im, function, name);
  if (!row)
    REFUSE(&im->fe, "the intrinsic '%s' is not supported", name_of(function));
  return row;
}

const FrontValue *gt_ll_ignore(Importer *im, const IntrinsicCall *call) {
  (void)im;
  (void)call;
  return NULL;
}

Scalar gt_ll_plain_op(Frontend *fe, const ElementCall *call) {
  return flagged_op(fe, call->variant, call->flags, call->a, call->b, call->c);
}

static Scalar element_operand(Frontend *fe, const FrontValue *value, uint64_t index) {
  return value ? promote(fe, value->type, element_of(value, index)) : 0;
}

const FrontValue *gt_ll_import_elementwise(Importer *im, const IntrinsicCall *call,
                                           ElementLowering *lower, unsigned arity, unsigned flags) {
  Frontend *fe = &im->fe;
  const FrontValue *operands[3] = {operand(im, call->inst, 0)};
  for (unsigned i = 1; i < arity; i++)
    operands[i] = operand(im, call->inst, i);
  FrontValue *result = new_value(fe, type_of(im, call->inst));
  ElementCall element = {.result = result->type,
                         .first = operands[0]->type,
                         .variant = call->intrinsic->variant,
                         .flags = flags};
  unsigned widths = call->intrinsic->widths;
  if (widths && !(is_power_of_two(element.first->bits) && (widths & element.first->bits)))
    refuse_call_type(im, call);
  if (element.result->kind == TYPE_FLOAT)
    element.flags |= gt_ll_float_flags(call->inst);
  for (uint64_t i = 0; i < element.result->count; i++) {
    element.a = element_operand(fe, operands[0], i);
    element.b = element_operand(fe, operands[1], i);
    element.c = element_operand(fe, operands[2], i);
    result->scalars[i] = demote(fe, element.result, lower(fe, &element));
  }
  return result;
}

/* Functions */

/* Copies a byval argument to a private variable, which all calls of the function share. */
static const FrontValue *pass_by_value(Importer *im, LLVMValueRef function, unsigned index,
                                       const FrontType *type, const FrontValue *pointer) {
  LLVMAttributeRef align = LLVMGetEnumAttributeAtIndex(function, index + 1, im->kinds.align);
  uint32_t given = align ? (uint32_t)LLVMGetEnumAttributeValue(align) : 1;
  uint32_t alignment = MAX(given, type->alignment);
  const FrontValue *copy = map_get(&im->values, LLVMGetParam(function, index));
  if (!copy) {
    if (pointer->type->space != GPUTD_SPACE_PRIVATE && pointer->type->space != GPUTD_SPACE_FLAT)
      REFUSE(&im->fe, "a byval argument of '%s' is not in private memory", name_of(function));
    copy = gt_fe_private_variable(&im->fe, pointer->type, type->size, alignment);
  }
  gt_fe_transfer(&im->fe, &(MemTransfer){.target = memory_ref(copy, alignment, false),
                                         .source = memory_ref(pointer, given, false),
                                         .known_length = type->size});
  return copy;
}

static const FrontValue *inline_call(Importer *im, LLVMValueRef call, LLVMValueRef function) {
  if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
    REFUSE(&im->fe, "it calls '%s', and variable arguments are not supported", name_of(function));
  for (unsigned i = 0, count = LLVMCountParams(function); i < count; i++) {
    const FrontValue *argument = raw_operand(im, call, i);
    LLVMAttributeRef byval = has_provenance(argument->type)
                                 ? LLVMGetEnumAttributeAtIndex(function, i + 1, im->kinds.byval)
                                 : NULL;
    if (byval)
      argument = pass_by_value(im, function, i, import_type(im, LLVMGetTypeAttributeValue(byval)),
                               argument);
    map_put(&im->values, LLVMGetParam(function, i), argument);
  }
  gt_ll_check_wave_size(im, function);
  return gt_ll_import_body(im, function);
}

/* ROCm's device library passes values through assembly that has no instruction, only to keep LLVM
 * from moving a cross-lane operation. The builder never moves those. */
static bool is_optimization_barrier(LLVMValueRef assembly) {
  size_t length;
  const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
  if (length && (text[0] != ';' || memchr(text, '\n', length)))
    return false;
  const char *constraints = LLVMGetInlineAsmConstraintString(assembly, &length);
  return length == 4 && memcmp(constraints, "=v,0", 4) == 0;
}

const FrontValue *gt_ll_import_call(Importer *im, LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  while (LLVMIsAGlobalAlias(callee))
    callee = LLVMAliasGetAliasee(callee);
  if (LLVMIsAInlineAsm(callee) && is_optimization_barrier(callee) &&
      LLVMTypeOf(call) == LLVMTypeOf(LLVMGetOperand(call, 0)))
    return raw_operand(im, call, 0);
  if (!LLVMIsAFunction(callee))
    REFUSE(&im->fe, "%s is not supported",
           LLVMIsAInlineAsm(callee) ? "inline assembly" : "an indirect call");
  if (LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(call))
    REFUSE(&im->fe, "it calls '%s' as a function of another type", name_of(callee));
  const Intrinsic *intrinsic = map_get(&im->known, callee);
  if (!intrinsic && !LLVMIsDeclaration(callee))
    return inline_call(im, call, callee);
  if (!intrinsic) {
    intrinsic = find_intrinsic(im, callee);
    map_put(&im->known, callee, intrinsic);
  }
  IntrinsicCall known = {call, intrinsic};
  if (intrinsic->import)
    return intrinsic->import(im, &known);
  unsigned arity = MIN(LLVMGetNumArgOperands(call), 3);
  return gt_ll_import_elementwise(im, &known, intrinsic->lower, arity, 0);
}
