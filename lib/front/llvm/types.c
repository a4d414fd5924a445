/* Types, laid out by amdgcn's rules whatever data layout the module names. r600 and nvptx differ
 * only in how they store pointers and very wide integers. */
#include "front/llvm/importer.h"

#include <stdio.h>

enum { MAX_INTEGER_BITS = 2048, MAX_SIZE_LOG2 = 48 };

static _Noreturn void refuse_type(Importer *im, LLVMTypeRef llvm_type, const char *problem) {
  char name[80], *text = LLVMPrintTypeToString(llvm_type);
  snprintf(name, sizeof name, "%s", text);
  LLVMDisposeMessage(text);
  REFUSE(&im->fe, "the type '%s' %s", name, problem);
}

static FrontType integer_type(Importer *im, LLVMTypeRef llvm_type) {
  if (LLVMGetIntTypeWidth(llvm_type) > MAX_INTEGER_BITS)
    refuse_type(im, llvm_type, "is too wide");
  FrontType type = gt_fe_scalar_type(TYPE_INTEGER, LLVMGetIntTypeWidth(llvm_type));
  if (im->dialect == DIALECT_NVPTX && type.bits > 64) {
    type.alignment = MIN(natural_alignment(type.bits), 32);
    type.size = align_up(type.size, type.alignment);
  }
  return type;
}

static unsigned stored_pointer_bits(const Importer *im, unsigned space, unsigned usual) {
  if (im->dialect != DIALECT_NVPTX)
    return im->dialect == DIALECT_R600 ? 32 : usual;
  char short_pointers[] = {'-', 'p', (char)('0' + space), ':', '3', '2', 0};
  bool is_long = strncmp(LLVMGetTarget(im->source), "nvptx64", 7) == 0 &&
                 !strstr(LLVMGetDataLayoutStr(im->source), short_pointers);
  return is_long ? 64 : 32;
}

static FrontType pointer_type(Importer *im, LLVMTypeRef llvm_type) {
  static const uint8_t spaces[] = {
      GPUTD_SPACE_FLAT,     GPUTD_SPACE_GLOBAL,     FE_SPACE_REGION,      GPUTD_SPACE_LOCAL,
      GPUTD_SPACE_CONSTANT, GPUTD_SPACE_PRIVATE,    FE_SPACE_CONSTANT_32, FE_SPACE_BUFFER,
      FE_SPACE_DESCRIPTOR,  FE_SPACE_STRIDED_BUFFER};
  enum { GLOBAL = 1, PRIVATE = 5, R600_PARAMETERS = 7 };
  unsigned number = LLVMGetPointerAddressSpace(llvm_type);
  if (im->dialect == DIALECT_R600 && number == R600_PARAMETERS)
    number = PRIVATE;
  /* As in llc, a space that AMDGPU has not defined is global memory. */
  if (im->dialect == DIALECT_AMDGCN && number >= COUNT_OF(spaces))
    number = GLOBAL;
  if (number >= COUNT_OF(spaces) ||
      (im->dialect != DIALECT_AMDGCN && spaces[number] > GPUTD_SPACE_FLAT))
    REFUSE(&im->fe, "address space %u is not supported", number);
  unsigned space = spaces[number];
  return gt_fe_pointer_type(space, stored_pointer_bits(im, number, pointer_bits(space)));
}

static FrontType array_type(Importer *im, LLVMTypeRef llvm_type) {
  const FrontType *element = import_type(im, LLVMGetElementType(llvm_type));
  uint64_t length = LLVMGetArrayLength2(llvm_type);
  if (bit_length(length) + bit_length(MAX(element->size, element->count)) > MAX_SIZE_LOG2)
    refuse_type(im, llvm_type, "is too large");
  return gt_fe_array_type(element, length, element->size);
}

static FrontType struct_type(Importer *im, LLVMTypeRef llvm_type) {
  unsigned length = LLVMCountStructElementTypes(llvm_type);
  FrontType type = gt_fe_struct_type(&im->module_arena, length);
  for (unsigned i = 0; i < length; i++) {
    const FrontType *member = import_type(im, LLVMStructGetTypeAtIndex(llvm_type, i));
    uint32_t alignment = LLVMIsPackedStruct(llvm_type) ? 1 : member->alignment;
    gt_fe_add_member(&type, member, align_up(type.size, alignment));
    type.alignment = MAX(type.alignment, alignment);
    if (bit_length(MAX(type.size, type.count)) > MAX_SIZE_LOG2)
      refuse_type(im, llvm_type, "is too large");
  }
  type.size = align_up(type.size, type.alignment);
  return type;
}

static FrontType translate_type(Importer *im, LLVMTypeRef llvm_type) {
  switch (LLVMGetTypeKind(llvm_type)) {
  case LLVMVoidTypeKind:
    return (FrontType){.kind = TYPE_STRUCT, .alignment = 1};
  case LLVMIntegerTypeKind:
    return integer_type(im, llvm_type);
  case LLVMHalfTypeKind:
    return gt_fe_scalar_type(TYPE_FLOAT, 16);
  case LLVMBFloatTypeKind:
    return gt_fe_scalar_type(TYPE_BFLOAT, 16);
  case LLVMFloatTypeKind:
    return gt_fe_scalar_type(TYPE_FLOAT, 32);
  case LLVMDoubleTypeKind:
    return gt_fe_scalar_type(TYPE_FLOAT, 64);
  case LLVMPointerTypeKind:
    return pointer_type(im, llvm_type);
  case LLVMVectorTypeKind:
    return gt_fe_vector_type(import_type(im, LLVMGetElementType(llvm_type)),
                             LLVMGetVectorSize(llvm_type));
  case LLVMArrayTypeKind:
    return array_type(im, llvm_type);
  case LLVMStructTypeKind:
    return struct_type(im, llvm_type);
  default:
    refuse_type(im, llvm_type, "is not supported");
  }
}

const FrontType *gt_ll_import_new_type(Importer *im, LLVMTypeRef llvm_type) {
  FrontType *type = NEW(&im->module_arena, FrontType);
  gt_ll_enter_nested(im);
  *type = translate_type(im, llvm_type);
  im->depth--;
  map_put(&im->known, llvm_type, type);
  return type;
}
