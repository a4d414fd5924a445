/* Arithmetic, comparisons, casts, and moving the parts of vectors and aggregates. */
#include "front/llvm/importer.h"

/* Arithmetic */

static const gputd_op arithmetic[] = {
    [LLVMAdd] = GPUTD_OP_IADD,  [LLVMSub] = GPUTD_OP_ISUB,  [LLVMMul] = GPUTD_OP_IMUL,
    [LLVMUDiv] = GPUTD_OP_UDIV, [LLVMSDiv] = GPUTD_OP_SDIV, [LLVMURem] = GPUTD_OP_UREM,
    [LLVMSRem] = GPUTD_OP_SREM, [LLVMShl] = GPUTD_OP_SHL,   [LLVMLShr] = GPUTD_OP_LSHR,
    [LLVMAShr] = GPUTD_OP_ASHR, [LLVMAnd] = GPUTD_OP_AND,   [LLVMOr] = GPUTD_OP_OR,
    [LLVMXor] = GPUTD_OP_XOR,   [LLVMFAdd] = GPUTD_OP_FADD, [LLVMFSub] = GPUTD_OP_FSUB,
    [LLVMFMul] = GPUTD_OP_FMUL, [LLVMFDiv] = GPUTD_OP_FDIV};

static unsigned wrap_flags(LLVMValueRef inst) {
  if (!LLVMIsAInstruction(inst))
    return 0;
  return (LLVMGetNUW(inst) ? GPUTD_NO_UNSIGNED_WRAP : 0) |
         (LLVMGetNSW(inst) ? GPUTD_NO_SIGNED_WRAP : 0);
}

static const FrontValue *integer_arithmetic(Importer *im, LLVMValueRef inst, LLVMOpcode opcode,
                                            unsigned flags) {
  const FrontValue *a = raw_operand(im, inst, 0), *b = raw_operand(im, inst, 1);
  return gt_fe_elementwise(&im->fe, arithmetic[opcode], flags, a, b, NULL);
}

unsigned gt_ll_float_flags(LLVMValueRef inst) {
  LLVMFastMathFlags fast = LLVMGetFastMathFlags(inst);
  return (fast & LLVMFastMathNoNaNs ? GPUTD_NO_NANS : 0) |
         (fast & LLVMFastMathAllowContract ? GPUTD_CONTRACT : 0) |
         (fast & LLVMFastMathApproxFunc ? GPUTD_APPROXIMATE : 0);
}

double gt_ll_allowed_error(const Importer *im, LLVMValueRef inst) {
  LLVMValueRef node = LLVMGetMetadata(inst, im->kinds.fpmath);
  LLVMBool is_rounded;
  return node ? LLVMConstRealGetDouble(LLVMGetOperand(node, 0), &is_rounded) : 0;
}

static const FrontValue *float_arithmetic(Importer *im, LLVMValueRef inst, LLVMOpcode opcode) {
  Frontend *fe = &im->fe;
  const FrontValue *a = raw_operand(im, inst, 0), *b = raw_operand(im, inst, 1);
  const FrontType *type = a->type;
  unsigned flags = gt_ll_float_flags(inst);
  if (opcode == LLVMFDiv && type->bits == 32 && gt_ll_allowed_error(im, inst) >= 2.5)
    flags |= GPUTD_RELAXED;
  if (type->kind != TYPE_BFLOAT && opcode != LLVMFRem)
    return gt_fe_elementwise(fe, arithmetic[opcode], flags, a, b, NULL);
  FrontValue *result = new_value(fe, type);
  for (uint64_t i = 0; i < type->count; i++) {
    Scalar x = promote(fe, type, a->scalars[i]), y = promote(fe, type, b->scalars[i]);
    Scalar z = opcode == LLVMFRem ? gt_fe_remainder(fe, flags, x, y)
                                  : flagged_op(fe, arithmetic[opcode], flags, x, y, 0);
    result->scalars[i] = demote(fe, type, z);
  }
  return result;
}

/* Comparisons */

typedef struct PredicateRow {
  gputd_op op;
  bool swaps;
} PredicateRow;

/* LLVM gives the predicates of icmp and fcmp different numbers. */
static const PredicateRow predicates[] = {
    [LLVMIntEQ] = {GPUTD_OP_IEQ, false},    [LLVMIntNE] = {GPUTD_OP_INE, false},
    [LLVMIntUGT] = {GPUTD_OP_ULT, true},    [LLVMIntUGE] = {GPUTD_OP_ULE, true},
    [LLVMIntULT] = {GPUTD_OP_ULT, false},   [LLVMIntULE] = {GPUTD_OP_ULE, false},
    [LLVMIntSGT] = {GPUTD_OP_SLT, true},    [LLVMIntSGE] = {GPUTD_OP_SLE, true},
    [LLVMIntSLT] = {GPUTD_OP_SLT, false},   [LLVMIntSLE] = {GPUTD_OP_SLE, false},
    [LLVMRealOEQ] = {GPUTD_OP_FOEQ, false}, [LLVMRealONE] = {GPUTD_OP_FONE, false},
    [LLVMRealOGT] = {GPUTD_OP_FOLT, true},  [LLVMRealOGE] = {GPUTD_OP_FOLE, true},
    [LLVMRealOLT] = {GPUTD_OP_FOLT, false}, [LLVMRealOLE] = {GPUTD_OP_FOLE, false},
    [LLVMRealORD] = {GPUTD_OP_FORD, false}, [LLVMRealUNO] = {GPUTD_OP_FUNO, false},
    [LLVMRealUEQ] = {GPUTD_OP_FUEQ, false}, [LLVMRealUNE] = {GPUTD_OP_FUNE, false},
    [LLVMRealUGT] = {GPUTD_OP_FULT, true},  [LLVMRealUGE] = {GPUTD_OP_FULE, true},
    [LLVMRealULT] = {GPUTD_OP_FULT, false}, [LLVMRealULE] = {GPUTD_OP_FULE, false}};

Scalar gt_ll_compare(Frontend *fe, const FrontType *type, unsigned predicate, Scalar a, Scalar b) {
  a = promote(fe, type, a);
  b = promote(fe, type, b);
  if (predicate == LLVMRealPredicateFalse || predicate == LLVMRealPredicateTrue)
    return imm(fe, 1, predicate == LLVMRealPredicateTrue);
  assert(predicate < COUNT_OF(predicates) && predicates[predicate].op);
  PredicateRow row = predicates[predicate];
  return row.swaps ? binary(fe, row.op, b, a) : binary(fe, row.op, a, b);
}

/* Two pointers into one space compare as their addresses there. A narrowed null pointer is all
 * ones, so adding 1 gives it its place at the start of the unsigned order. */
static Scalar compare_pointers(Frontend *fe, unsigned predicate, const FrontValue *a,
                               const FrontValue *b) {
  bool is_equality = predicate == LLVMIntEQ || predicate == LLVMIntNE;
  gputd_op op = predicates[predicate].op;
  bool is_unsigned = op == GPUTD_OP_ULT || op == GPUTD_OP_ULE;
  unsigned space = a->type->space;
  if (is_equality || (is_unsigned && a->provenance.space == b->provenance.space))
    space = gt_fe_merge_provenance(a->provenance, b->provenance).space;
  Scalar left = gt_fe_address_in(fe, a, space), right = gt_fe_address_in(fe, b, space);
  if (!is_equality && pointer_bits(space) < pointer_bits(a->type->space)) {
    left = binary_imm(fe, GPUTD_OP_IADD, left, 1);
    right = binary_imm(fe, GPUTD_OP_IADD, right, 1);
  }
  return gt_ll_compare(fe, a->type, predicate, left, right);
}

static const FrontValue *comparison(Importer *im, LLVMValueRef inst, unsigned predicate) {
  const FrontValue *a = raw_operand(im, inst, 0), *b = raw_operand(im, inst, 1);
  if (has_provenance(a->type))
    return scalar_value(&im->fe, type_of(im, inst), compare_pointers(&im->fe, predicate, a, b));
  FrontValue *result = new_value(&im->fe, type_of(im, inst));
  for (uint64_t i = 0; i < a->type->count; i++)
    result->scalars[i] = gt_ll_compare(&im->fe, a->type, predicate, a->scalars[i], b->scalars[i]);
  return result;
}

static const FrontValue *choose(Frontend *fe, const FrontValue *condition, const FrontValue *a,
                                const FrontValue *b) {
  if (condition->type->count == 1 && packs_into_dwords(a->type)) {
    const FrontValue *if_true = gt_fe_as_dwords(fe, a), *if_false = gt_fe_as_dwords(fe, b);
    return gt_fe_bit_cast(fe, a->type, scalars_of(choose(fe, condition, if_true, if_false)));
  }
  FrontValue *result = new_value(fe, a->type);
  if (has_provenance(a->type)) {
    result->provenance = gt_fe_merge_provenance(a->provenance, b->provenance);
    Scalar if_true = gt_fe_address_in(fe, a, result->provenance.space);
    result->scalars[0] = select_if(fe, condition->scalars[0], if_true,
                                   gt_fe_address_in(fe, b, result->provenance.space));
    return result;
  }
  for (uint64_t i = 0; i < a->type->count; i++)
    result->scalars[i] = select_if(fe, element_of(condition, i), a->scalars[i], b->scalars[i]);
  return result;
}

static const FrontValue *selection(Importer *im, LLVMValueRef inst) {
  const FrontValue *condition = raw_operand(im, inst, 0), *if_true = raw_operand(im, inst, 1);
  return choose(&im->fe, condition, if_true, raw_operand(im, inst, 2));
}

/* Casts, and the other operations on one operand */

static Scalar unary_element(Frontend *fe, LLVMOpcode opcode, const FrontType *from,
                            const FrontType *to, Scalar value) {
  switch (opcode) {
  case LLVMFreeze:
    return gt_fe_freeze(fe, value);
  case LLVMFNeg:
    return unary(fe, GPUTD_OP_FNEG, value);
  case LLVMFPToUI:
  case LLVMFPToSI:
    return gt_fe_to_integer(fe, to->bits, opcode == LLVMFPToSI, promote(fe, from, value));
  case LLVMUIToFP:
  case LLVMSIToFP:
    return gt_fe_to_float(fe, to, opcode == LLVMSIToFP, value);
  case LLVMFPTrunc:
  case LLVMFPExt:
    if (to->kind == TYPE_BFLOAT)
      return gt_fe_to_bfloat(fe, value);
    return float_convert(fe, to->bits, promote(fe, from, value));
  case LLVMIntToPtr:
    check_pointer_width(fe, to->bits, to->stored_bits);
    /* A sum that does not wrap may still start in another aperture than it ends in. */
    value = gt_fe_pointer_from_bits(fe, to->space, zext_or_trunc(fe, to->bits, value));
    return to->space == GPUTD_SPACE_FLAT ? gt_fe_freeze(fe, value) : value;
  default:
    value = gt_fe_pointer_to_bits(fe, from->space, value);
    return gt_fe_resize(fe, extension_for(opcode == LLVMSExt), to->bits, value);
  }
}

/* A `zext nneg` equals a sext. Of a sum with only `nsw`, it is the sext that distributes over the
 * terms, which lets a constant term fold into an address. */
static bool is_better_signed(LLVMValueRef extension) {
  LLVMValueRef source = LLVMGetOperand(extension, 0);
  if (!LLVMGetNNeg(extension) || !LLVMIsAInstruction(source))
    return false;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(source);
  return (opcode == LLVMAdd || opcode == LLVMSub) && LLVMGetNSW(source) && !LLVMGetNUW(source);
}

static const FrontValue *unary_operation(Importer *im, LLVMValueRef inst, LLVMOpcode opcode) {
  const FrontValue *source = opcode == LLVMFreeze ? raw_operand(im, inst, 0) : operand(im, inst, 0);
  FrontValue *result = new_value(&im->fe, type_of(im, inst));
  if (opcode == LLVMFreeze)
    result->provenance = source->provenance;
  if (opcode == LLVMZExt && is_better_signed(inst))
    opcode = LLVMSExt;
  for (uint64_t i = 0; i < result->type->count; i++)
    result->scalars[i] =
        unary_element(&im->fe, opcode, source->type, result->type, source->scalars[i]);
  return result;
}

static const FrontValue *bit_cast(Importer *im, LLVMValueRef inst) {
  const FrontType *type = type_of(im, inst);
  const FrontValue *source = raw_operand(im, inst, 0);
  if (source->type == type)
    return source;
  return gt_fe_bit_cast(&im->fe, type, scalars_of(operand(im, inst, 0)));
}

/* Vectors and aggregates */

static bool read_index(Importer *im, LLVMValueRef index, uint64_t *value) {
  bool is_known = LLVMIsAConstantInt(index) && type_of(im, index)->bits <= 64;
  *value = is_known ? LLVMConstIntGetZExtValue(index) : 0;
  return is_known;
}

static const FrontValue *extract_element(Importer *im, LLVMValueRef inst) {
  const FrontValue *vector = raw_operand(im, inst, 0);
  uint64_t index;
  if (!read_index(im, LLVMGetOperand(inst, 1), &index))
    return gt_fe_extract_dynamic(&im->fe, vector, scalar_operand(im, inst, 1));
  if (index >= vector->type->count)
    return gt_fe_filled(&im->fe, vector->type->element, false);
  return scalar_value(&im->fe, vector->type->element, vector->scalars[index]);
}

static const FrontValue *insert_element(Importer *im, LLVMValueRef inst) {
  const FrontValue *vector = raw_operand(im, inst, 0), *element = operand(im, inst, 1);
  uint64_t index;
  if (!read_index(im, LLVMGetOperand(inst, 2), &index))
    return gt_fe_insert_dynamic(&im->fe, vector, scalar_operand(im, inst, 2), element->scalars[0]);
  return index < vector->type->count ? gt_fe_insert(&im->fe, vector, index, element) : vector;
}

static const FrontValue *shuffle(Importer *im, LLVMValueRef inst) {
  if (!LLVMIsAInstruction(inst))
    REFUSE(&im->fe, "shufflevector as a constant expression is not supported");
  const FrontValue *a = raw_operand(im, inst, 0), *b = raw_operand(im, inst, 1);
  FrontValue *result = new_value(&im->fe, type_of(im, inst));
  uint64_t count = a->type->count;
  for (unsigned i = 0; i < result->type->count; i++) {
    int index = LLVMGetMaskValue(inst, i);
    if (index < 0)
      result->scalars[i] = gt_fe_undefined(&im->fe, a->type->bits);
    else
      result->scalars[i] =
          (uint64_t)index < count ? a->scalars[index] : b->scalars[(uint64_t)index - count];
  }
  return result;
}

static TypeMember indexed_member(LLVMValueRef inst, const FrontType *type) {
  TypeMember member = {type, 0, 0};
  for (unsigned i = 0; i < LLVMGetNumIndices(inst); i++) {
    uint64_t first = member.first;
    member = member_of(member.type, LLVMGetIndices(inst)[i]);
    member.first += first;
  }
  return member;
}

static const FrontValue *extract_value(Importer *im, LLVMValueRef inst) {
  const FrontValue *aggregate = raw_operand(im, inst, 0);
  TypeMember member = indexed_member(inst, aggregate->type);
  return gt_fe_extract(&im->fe, aggregate, member.first, member.type);
}

static const FrontValue *insert_value(Importer *im, LLVMValueRef inst) {
  const FrontValue *aggregate = raw_operand(im, inst, 0);
  uint64_t first = indexed_member(inst, aggregate->type).first;
  return gt_fe_insert(&im->fe, aggregate, first, operand(im, inst, 1));
}

const FrontValue *gt_ll_import_operation(Importer *im, LLVMValueRef inst, LLVMOpcode opcode) {
  switch (opcode) {
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMShl:
    return integer_arithmetic(im, inst, opcode, wrap_flags(inst));
  case LLVMOr:
    return integer_arithmetic(im, inst, opcode,
                              LLVMGetIsDisjoint(inst) ? GPUTD_NO_UNSIGNED_WRAP : 0);
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem:
  case LLVMLShr:
  case LLVMAShr:
  case LLVMAnd:
  case LLVMXor:
    return integer_arithmetic(im, inst, opcode, 0);
  case LLVMFAdd:
  case LLVMFSub:
  case LLVMFMul:
  case LLVMFDiv:
  case LLVMFRem:
    return float_arithmetic(im, inst, opcode);
  case LLVMICmp:
    return comparison(im, inst, LLVMGetICmpPredicate(inst));
  case LLVMFCmp:
    return comparison(im, inst, LLVMGetFCmpPredicate(inst));
  case LLVMSelect:
    return selection(im, inst);
  case LLVMFNeg:
  case LLVMFreeze:
  case LLVMTrunc:
  case LLVMZExt:
  case LLVMSExt:
  case LLVMFPToUI:
  case LLVMFPToSI:
  case LLVMUIToFP:
  case LLVMSIToFP:
  case LLVMFPTrunc:
  case LLVMFPExt:
  case LLVMPtrToInt:
  case LLVMPtrToAddr:
  case LLVMIntToPtr:
    return unary_operation(im, inst, opcode);
  case LLVMBitCast:
    return bit_cast(im, inst);
  case LLVMAddrSpaceCast:
    return gt_fe_cast_space(&im->fe, type_of(im, inst), raw_operand(im, inst, 0));
  case LLVMGetElementPtr:
    return gt_ll_import_element_address(im, inst);
  case LLVMExtractElement:
    return extract_element(im, inst);
  case LLVMInsertElement:
    return insert_element(im, inst);
  case LLVMShuffleVector:
    return shuffle(im, inst);
  case LLVMExtractValue:
    return extract_value(im, inst);
  case LLVMInsertValue:
    return insert_value(im, inst);
  case LLVMAlloca:
    return gt_ll_import_alloca(im, inst);
  case LLVMLoad:
    return LLVMIsAtomic(inst) ? gt_ll_import_atomic(im, inst, opcode) : gt_ll_import_load(im, inst);
  case LLVMStore:
    return LLVMIsAtomic(inst) ? gt_ll_import_atomic(im, inst, opcode)
                              : gt_ll_import_store(im, inst);
  case LLVMFence:
  case LLVMAtomicCmpXchg:
  case LLVMAtomicRMW:
    return gt_ll_import_atomic(im, inst, opcode);
  case LLVMCall:
    return gt_ll_import_call(im, inst);
  case LLVMVAArg:
    REFUSE(&im->fe, "va_arg is not supported");
  default:
    REFUSE(&im->fe, "exception handling is not supported");
  }
}
