/* getelementptr, and the provenance of phis. */
#include "front/llvm/importer.h"

/* Searches among instructions */

enum { MAX_SEARCHED = 48, MAX_USES_SEARCHED = 256 };

typedef struct PointerSearch {
  LLVMValueRef seen[MAX_SEARCHED];
  unsigned count, num_uses;
  bool met_null_or_undef, may_leave_object, needs_flat_arithmetic; /* Of any value seen. */
} PointerSearch;

static bool has_seen(const PointerSearch *search, LLVMValueRef value) {
  for (unsigned i = 0; i < search->count; i++)
    if (search->seen[i] == value)
      return true;
  return false;
}

static bool is_only_accessed(PointerSearch *search, LLVMValueRef pointer);

static bool only_accesses(PointerSearch *search, LLVMValueRef user, LLVMValueRef pointer) {
  switch (LLVMIsAConstantExpr(user) ? LLVMGetConstOpcode(user) : LLVMGetInstructionOpcode(user)) {
  case LLVMLoad:
    return true;
  case LLVMStore:
    return LLVMGetOperand(user, 0) != pointer;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    return LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(user, 1))) != LLVMPointerTypeKind;
  case LLVMCall:
    return LLVMIsAMemIntrinsic(user);
  case LLVMGetElementPtr:
  case LLVMSelect:
  case LLVMPHI:
  case LLVMFreeze:
    return is_only_accessed(search, user);
  default:
    return false;
  }
}

/* Whether nothing can see the bits of a pointer, or of one that is made from it. */
static bool is_only_accessed(PointerSearch *search, LLVMValueRef pointer) {
  if (has_seen(search, pointer))
    return true;
  if (search->count == MAX_SEARCHED)
    return false;
  search->seen[search->count++] = pointer;
  for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use))
    if (++search->num_uses > MAX_USES_SEARCHED || !only_accesses(search, LLVMGetUser(use), pointer))
      return false;
  return true;
}

/* Element addresses */

/* Without `inbounds`, it may start from a null pointer, or leave the memory that it starts in. */
static bool may_leave_object(LLVMValueRef gep) {
  return !(LLVMGEPGetNoWrapFlags(gep) & LLVMGEPFlagInBounds);
}

/* Whether the offset must be added to all 64 bits of a flat pointer, even a narrowed one. */
static bool needs_flat_arithmetic(LLVMValueRef gep) {
  return may_leave_object(gep) && !is_only_accessed(&(PointerSearch){0}, gep);
}

typedef struct GepOffset {
  Scalar variable;
  uint64_t constant;
  bool was_reordered; /* A constant index came before a variable one. */
} GepOffset;

static void add_scaled_index(Frontend *fe, GepOffset *offset, Scalar index, uint64_t size,
                             unsigned flags) {
  if (size != 1)
    index = flagged_op(fe, GPUTD_OP_IMUL, flags, index, imm_like(fe, index, (int64_t)size), 0);
  offset->variable = offset->variable ? binary(fe, GPUTD_OP_IADD, offset->variable, index) : index;
  offset->was_reordered |= offset->constant != 0;
}

static GepOffset offset_of(Importer *im, LLVMValueRef gep, uint64_t element, unsigned bits,
                           unsigned flags) {
  const FrontType *type = import_type(im, LLVMGetGEPSourceElementType(gep));
  GepOffset offset = {0};
  for (unsigned i = 1, count = (unsigned)LLVMGetNumOperands(gep); i < count; i++) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    const FrontValue *value = raw_value_of(im, index);
    if (i > 1 && type->members) {
      index = value->type->element ? LLVMGetAggregateElement(index, 0) : index;
      TypeMember member = type->members[LLVMConstIntGetZExtValue(index)];
      offset.constant += member.offset;
      type = member.type;
      continue;
    }
    type = i > 1 ? type->element : type;
    if (LLVMIsAConstantInt(index) && value->type->bits <= 64) {
      offset.constant += (uint64_t)LLVMConstIntGetSExtValue(index) * type->size;
    } else {
      Scalar steps = gt_fe_resize(&im->fe, GPUTD_OP_SEXT, bits, element_of(value, element));
      add_scaled_index(&im->fe, &offset, steps, type->size, flags);
    }
  }
  return offset;
}

/* The constant part is added last, so that it can fold into the offset of an access. */
static Scalar element_address(Importer *im, LLVMValueRef gep, const FrontValue *base,
                              uint64_t element, Scalar address) {
  LLVMGEPNoWrapFlags gep_flags = LLVMGEPGetNoWrapFlags(gep);
  /* A flat access takes its aperture from the base alone, which only `inbounds` keeps in it. */
  if (base->provenance.space == GPUTD_SPACE_FLAT && may_leave_object(gep))
    gep_flags = 0;
  unsigned bits = width_of(&im->fe, address);
  unsigned no_wrap = gep_flags & LLVMGEPFlagNUW ? GPUTD_NO_UNSIGNED_WRAP : 0;
  bool is_nusw = gep_flags & LLVMGEPFlagNUSW;
  GepOffset offset =
      offset_of(im, gep, element, bits, no_wrap | (is_nusw ? GPUTD_NO_SIGNED_WRAP : 0));
  if (offset.variable)
    address = flagged_op(&im->fe, GPUTD_OP_IADD, no_wrap, address, offset.variable, 0);
  if (!offset.constant)
    return address;
  if (is_nusw && !offset.was_reordered && sign_extend(offset.constant, bits) > 0)
    no_wrap = GPUTD_NO_UNSIGNED_WRAP;
  return flagged_op(&im->fe, GPUTD_OP_IADD, no_wrap, address,
                    imm(&im->fe, bits, (int64_t)offset.constant), 0);
}

const FrontValue *gt_ll_import_element_address(Importer *im, LLVMValueRef gep) {
  FrontValue *result = new_value(&im->fe, type_of(im, gep));
  const FrontValue *base = raw_operand(im, gep, 0);
  if (is_narrowed(base) && (!has_provenance(result->type) || needs_flat_arithmetic(gep)))
    base = gt_fe_widen_pointer(&im->fe, base);
  if (has_provenance(result->type)) {
    Provenance unknown = {.space = base->provenance.space};
    result->provenance = base->provenance.is_null_or_undef ? unknown : base->provenance;
  }
  for (uint64_t i = 0; i < result->type->count; i++) {
    Scalar start = element_of(base, i);
    if (is_buffer_space(result->type->space)) {
      Scalar offset = element_address(im, gep, base, i, gt_fe_buffer_offset(&im->fe, start));
      result->scalars[i] = gt_fe_with_buffer_offset(&im->fe, start, offset);
    } else {
      result->scalars[i] = element_address(im, gep, base, i, start);
    }
  }
  return result;
}

/* Provenance */

/* Searches back from a phi, through the instructions that are yet to be imported. A value that it
 * meets again has been merged already, and so adds nothing. */
static Provenance search_provenance(Importer *im, PointerSearch *search, LLVMValueRef value) {
  Provenance neutral = {.space = (uint8_t)type_of(im, value)->space, .is_null_or_undef = true};
  Provenance unknown = {.space = neutral.space}, found = neutral;
  if (!LLVMIsAInstruction(value) || gt_ll_is_imported(im, value)) {
    found = raw_value_of(im, value)->provenance;
    search->met_null_or_undef |= found.is_null_or_undef;
    return found;
  }
  if (has_seen(search, value))
    return neutral;
  if (search->count == MAX_SEARCHED)
    return unknown;
  search->seen[search->count++] = value;
  switch (LLVMGetInstructionOpcode(value)) {
  case LLVMAddrSpaceCast:
    /* A value behind this cast might be met again, and would be merged in the wrong space. */
    if (unknown.space != GPUTD_SPACE_FLAT)
      return unknown;
    return gt_fe_cast_provenance(search_provenance(im, search, LLVMGetOperand(value, 0)),
                                 unknown.space);
  case LLVMGetElementPtr:
    search->may_leave_object |= may_leave_object(value);
    search->needs_flat_arithmetic |=
        unknown.space == GPUTD_SPACE_FLAT && needs_flat_arithmetic(value);
    return search_provenance(im, search, LLVMGetOperand(value, 0));
  case LLVMSelect:
    found = search_provenance(im, search, LLVMGetOperand(value, 1));
    return gt_fe_merge_provenance(found, search_provenance(im, search, LLVMGetOperand(value, 2)));
  case LLVMPHI:
    for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
      found =
          gt_fe_merge_provenance(found, search_provenance(im, search, LLVMGetOperand(value, i)));
    return found;
  default:
    return unknown;
  }
}

Provenance gt_ll_phi_provenance(Importer *im, LLVMValueRef phi) {
  PointerSearch search = {0};
  Provenance found = search_provenance(im, &search, phi);
  /* Without `inbounds`, a getelementptr can turn a null pointer into any address. */
  bool is_unknown = found.is_null_or_undef ||
                    (search.met_null_or_undef && search.may_leave_object) ||
                    (search.needs_flat_arithmetic && pointer_bits(found.space) == 32);
  return is_unknown ? (Provenance){.space = (uint8_t)type_of(im, phi)->space} : found;
}
