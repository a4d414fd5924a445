/* Calls. An intrinsic is found in the tables. A function is inlined here only where that keeps what
 * is known of its pointers, or the target has no calls; the pass "inline" judges the rest. */
#include "front/llvm/intrinsics/intrinsics.h"
#include "opt/calls/cost.h"
#include "target/subtarget.h"

void gt_ll_refuse_call(Importer *im, const IntrinsicCall *call, const char *problem) {
  REFUSE(&im->fe, "the intrinsic '%s' %s", name_of(LLVMGetCalledValue(call->inst)), problem);
}

/* Intrinsics */

static bool is_intrinsic(LLVMValueRef function) {
  return strncmp(name_of(function), "llvm.", strlen("llvm.")) == 0;
}

static const Intrinsic *find_intrinsic(Importer *im, LLVMValueRef function) {
  static const Intrinsic *const tables[] = {gt_ll_arithmetic_intrinsics, gt_ll_amdgcn_intrinsics,
                                            gt_ll_general_intrinsics,    gt_ll_stack_intrinsics,
                                            gt_ll_machine_intrinsics,    gt_ll_mode_intrinsics,
                                            gt_ll_foreign_intrinsics};
  const Intrinsic *row = im->dialect == DIALECT_NVPTX ? gt_ll_find_libdevice(im, function) : NULL;
  if (row)
    return row;
  if (!is_intrinsic(function))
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
  if (lower == gt_ll_plain_op && arity > 1 && element.first->kind != TYPE_BFLOAT &&
      operands[1]->type == element.result)
    return gt_fe_elementwise(fe, element.variant, element.flags, operands[0], operands[1],
                             operands[2]);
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

typedef enum { KEEPS_NOTHING, KEEPS_ALIASING, KEEPS_SPACE } Knowledge;

/* What inlining would keep of the call's pointers. */
static Knowledge knowledge_in(Importer *im, LLVMValueRef call) {
  Knowledge most = KEEPS_NOTHING;
  for (unsigned i = 0, count = LLVMGetNumArgOperands(call); i < count; i++) {
    if (!has_provenance(type_of(im, LLVMGetOperand(call, i))))
      continue;
    const FrontValue *pointer = raw_operand(im, call, i);
    if (pointer->provenance.space != pointer->type->space)
      return KEEPS_SPACE;
    if (pointer->provenance.alias_class > SHARED_ALIAS_CLASS || pointer->provenance.is_invariant)
      most = KEEPS_ALIASING;
  }
  return most;
}

static bool can_inline(Importer *im, LLVMValueRef function) {
  enum { DEEPEST_INLINING = 64 };
  return !LLVMIsDeclaration(function) && !gt_ll_is_interposable(im, function) &&
         !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) && im->depth < DEEPEST_INLINING &&
         !gt_ll_function_info(im, function)->allocates && !gt_ll_is_being_built(im, function);
}

static bool is_cheap(Importer *im, LLVMValueRef function) {
  const FunctionInfo *info = gt_ll_function_info(im, function);
  uint64_t cost = info->num_uses > 1 ? info->size : 0;
  if (!is_worth_inlining((InlineCandidate){info->size, info->num_uses}) ||
      cost > im->inlining_budget)
    return false;
  im->inlining_budget -= cost;
  return true;
}

static bool should_inline(Importer *im, LLVMValueRef call, LLVMValueRef function) {
  if (!im->has_calls || is_kernel(function))
    return true;
  if (!can_inline(im, function))
    return false;
  Knowledge knowledge = knowledge_in(im, call);
  bool has_flat = gt_has_feature(gputd_module_subtarget(im->fe.module), FEATURE_FLAT_ADDRESS_SPACE);
  if (!is_defined_here(function) || (knowledge == KEEPS_SPACE && !has_flat))
    return true;
  if (knowledge == KEEPS_NOTHING ||
      attribute_at(function, LLVMAttributeFunctionIndex, im->kinds.noinline))
    return false;
  return attribute_at(function, LLVMAttributeFunctionIndex, im->kinds.alwaysinline) ||
         is_cheap(im, function);
}

static const FrontValue *call_function(Importer *im, LLVMValueRef call, LLVMValueRef function) {
  if (should_inline(im, call, function) && !LLVMIsDeclaration(function))
    return inline_call(im, call, function);
  const FunctionInfo *info = gt_ll_want_function(im, function);
  return gt_ll_build_call(im, call, info->layout, info->global);
}

static const FrontValue *call_address(Importer *im, LLVMValueRef call, LLVMValueRef callee) {
  if (!im->has_calls && LLVMIsAFunction(callee))
    REFUSE(&im->fe, "it calls '%s' as a function of another type", name_of(callee));
  if (!im->has_calls)
    REFUSE(&im->fe, "an indirect call is not supported on this target");
  return gt_ll_build_call(im, call, gt_ll_lay_out_call(im, call), 0);
}

const FrontValue *gt_ll_import_call(Importer *im, LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  while (LLVMIsAGlobalAlias(callee) && !gt_ll_is_interposable(im, callee))
    callee = LLVMAliasGetAliasee(callee);
  if (LLVMIsAInlineAsm(callee))
    return gt_ll_import_assembly(im, call, callee);
  if (!LLVMIsAFunction(callee) || LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(call))
    return call_address(im, call, callee);
  const Intrinsic *intrinsic = map_get(&im->known, callee);
  if (!intrinsic && (!LLVMIsDeclaration(callee) || (im->has_calls && !is_intrinsic(callee))))
    return call_function(im, call, callee);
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
