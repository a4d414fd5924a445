/* Variables in global, constant and local memory. */
#include "llvm/scalars.h"

#include <stdio.h>

enum { LARGEST_GLOBAL = INT32_MAX, LARGEST_DYNAMIC_ALIGNMENT = 16 };

/* A place in an initializer that holds a variable's address. */
typedef struct Reference {
  LLVMValueRef holder, target;
  uint64_t offset, addend;
} Reference;

typedef LIST(Reference) References;

typedef struct Initializer {
  Importer *im;
  uint8_t *bytes;
  References *references;
} Initializer;

static bool is_in_memory(Importer *im, LLVMValueRef variable) {
  return pointer_bits(shape_of(im, variable)->space) == 64;
}

static uint32_t alignment_of(Importer *im, LLVMValueRef variable) {
  uint32_t given = LLVMGetAlignment(variable);
  return given ? given : shape_of_type(im, LLVMGlobalGetValueType(variable))->alignment;
}

/* Initializers */

static uint64_t constant_offset(Importer *im, LLVMValueRef gep) {
  const Shape *shape = shape_of_type(im, LLVMGetGEPSourceElementType(gep));
  uint64_t offset = 0;
  for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    if (!LLVMIsAConstantInt(index) || shape_of(im, index)->bits > 64)
      gt_ll_refuse(im, "an address in its initializer has an index that is not a plain number");
    uint64_t steps = (uint64_t)LLVMConstIntGetSExtValue(index);
    Member member = i == 1 ? (Member){shape, steps * shape->size, 0} : member_of(shape, steps);
    offset += member.offset;
    shape = member.shape;
  }
  return offset;
}

/* A constant expression as an optional variable plus a number. */
static Reference evaluate(Importer *im, LLVMValueRef value) {
  Reference sum = {0};
  unsigned bits = shape_of(im, value)->bits;
  while (LLVMIsAConstantExpr(value) || LLVMIsAGlobalAlias(value)) {
    LLVMOpcode opcode = LLVMIsAGlobalAlias(value) ? LLVMBitCast : LLVMGetConstOpcode(value);
    LLVMValueRef source = LLVMGetOperand(value, 0);
    bool keeps_width = shape_of(im, source)->bits == bits;
    if (opcode == LLVMAddrSpaceCast && bits == 32 && LLVMIsNull(source))
      return (Reference){.addend = sum.addend - 1};
    if (opcode == LLVMAddrSpaceCast && !keeps_width)
      break;
    if (opcode == LLVMGetElementPtr)
      sum.addend += constant_offset(im, value);
    else if (opcode == LLVMAdd && bits <= 64 && LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
      sum.addend += immediate_operand(value, 1);
    else if (LLVMGetNumOperands(value) != 1 || !(keeps_width || LLVMIsAConstantInt(source)))
      break;
    value = source;
  }
  if (LLVMIsAFunction(value))
    gt_ll_refuse(im, "it holds the address of function '%s', and indirect calls are not supported",
                 name_of(value));
  if (LLVMIsAGlobalVariable(value) && bits == 64 && is_in_memory(im, value))
    sum.target = value;
  else if (LLVMIsAConstantInt(value) && bits <= 64)
    sum.addend += gt_ll_constant_words(im, &im->arena, value)[0];
  else if (!LLVMIsNull(value))
    gt_ll_refuse(im, "its initializer is more than numbers and addresses in global memory");
  return sum;
}

static void write_bits(uint8_t *bytes, uint64_t position, const uint64_t *words, unsigned bits) {
  for (unsigned i = 0; i < bits; i++, position++)
    bytes[position / 8] |= (uint8_t)((words[i / 64] >> i % 64 & 1) << position % 8);
}

static void write_scalar(const Initializer *init, LLVMValueRef value, uint64_t position) {
  Importer *im = init->im;
  unsigned bits = shape_of(im, value)->bits;
  if (bits != shape_of(im, value)->stored_bits)
    gt_ll_refuse(im, "its initializer holds a pointer of %u bits, which is not supported",
                 shape_of(im, value)->stored_bits);
  if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
    write_bits(init->bytes, position, gt_ll_constant_words(im, &im->arena, value), bits);
    return;
  }
  Reference reference = evaluate(im, value);
  reference.holder = im->subject;
  reference.offset = position / 8;
  if (reference.target)
    LIST_PUSH(&im->module_arena, *init->references, reference);
  else
    write_bits(init->bytes, position, &reference.addend, bits);
}

/* `position` counts bits, since a vector's lanes need not be whole bytes. */
static void write_constant(const Initializer *init, LLVMValueRef value, uint64_t position) {
  const Shape *shape = shape_of(init->im, value);
  if (LLVMIsUndef(value) || LLVMIsNull(value))
    return;
  if (LLVMIsAConstantDataSequential(value)) {
    size_t size;
    const char *data = LLVMGetRawDataValues(value, &size);
    memcpy(init->bytes + position / 8, data, size);
    return;
  }
  if (!shape->element && !is_aggregate(shape)) {
    write_scalar(init, value, position);
    return;
  }
  if (LLVMIsAConstantExpr(value))
    gt_ll_refuse(init->im, "its initializer has an expression on vectors");
  for (unsigned i = 0; i < shape->length; i++) {
    uint64_t offset = is_aggregate(shape) ? 8 * member_of(shape, i).offset : i * shape->bits;
    write_constant(init, LLVMGetAggregateElement(value, i), position + offset);
  }
}

static void add_global(Importer *im, LLVMValueRef variable, unsigned index,
                       References *references) {
  LLVMValueRef value = LLVMGetInitializer(variable);
  uint64_t size = shape_of(im, value)->size;
  if (size > LARGEST_GLOBAL)
    gt_ll_refuse(im, "it is larger than 2 GiB");
  if (LLVMIsThreadLocal(variable))
    gt_ll_refuse(im, "thread_local is not supported");
  Initializer init = {im, NULL, references};
  if (!LLVMIsUndef(value) && !LLVMIsNull(value)) {
    init.bytes = NEW_ARRAY(&im->arena, uint8_t, size);
    write_constant(&init, value, 0);
  }
  char unnamed[32];
  snprintf(unnamed, sizeof unnamed, "__unnamed_%u", index);
  const char *name = *name_of(variable) ? name_of(variable) : unnamed;
  LLVMLinkage linkage = LLVMGetLinkage(variable);
  bool is_inline = linkage == LLVMLinkOnceAnyLinkage || linkage == LLVMLinkOnceODRLinkage;
  bool is_exported =
      (is_external(variable) || is_inline) && LLVMGetVisibility(variable) != LLVMHiddenVisibility;
  unsigned flags = (LLVMIsGlobalConstant(variable) ? 0 : GPUTD_GLOBAL_WRITABLE) |
                   (is_exported ? GPUTD_GLOBAL_EXPORTED : 0);
  gputd_global *global = NEW(&im->module_arena, gputd_global);
  *global = gputd_add_global(im->module, name, init.bytes, size, alignment_of(im, variable), flags);
  map_put(&im->known, variable, global);
  gt_arena_reset(&im->arena);
}

static gputd_global global_of(Importer *im, LLVMValueRef variable) {
  const gputd_global *global = map_get(&im->known, variable);
  if (!global)
    gt_ll_refuse(im, "the variable '%s' is not defined in this module", name_of(variable));
  return *global;
}

static bool is_wanted(Importer *im, LLVMValueRef variable) {
  const char *name = name_of(variable);
  if (strcmp(name, "llvm.global_ctors") == 0 || strcmp(name, "llvm.global_dtors") == 0)
    gt_ll_refuse(im, "global constructors and destructors are not supported");
  return strncmp(name, "llvm.", 5) != 0 && !LLVMIsDeclaration(variable) &&
         (is_external(variable) || LLVMGetFirstUse(variable)) && is_in_memory(im, variable);
}

void gt_ll_import_globals(Importer *im) {
  References references = {0};
  unsigned index = 0;
  for (LLVMValueRef v = LLVMGetFirstGlobal(im->source); v; v = LLVMGetNextGlobal(v)) {
    im->subject = v;
    if (is_wanted(im, v))
      add_global(im, v, ++index, &references);
  }
  for (uint32_t i = 0; i < references.count; i++) {
    const Reference *reference = &references.items[i];
    im->subject = reference->holder;
    gputd_add_global_pointer(im->module, global_of(im, reference->holder), reference->offset,
                             global_of(im, reference->target), (int64_t)reference->addend);
  }
  gt_ll_check_module(im);
}

/* Addresses */

static const Run *local_address(Importer *im, LLVMValueRef variable, const Shape *pointer) {
  uint64_t size = shape_of_type(im, LLVMGlobalGetValueType(variable))->size;
  uint32_t alignment = alignment_of(im, variable);
  if (LLVMIsDeclaration(variable) && size == 0) {
    if (alignment > LARGEST_DYNAMIC_ALIGNMENT)
      gt_ll_refuse(im, "dynamic local memory, '%s', cannot be aligned to more than %d bytes",
                   name_of(variable), LARGEST_DYNAMIC_ALIGNMENT);
    return single_run(im, pointer, builtin(im, GPUTD_BUILTIN_DYNAMIC_LOCAL));
  }
  if (!LLVMIsDeclaration(variable) && !LLVMIsUndef(LLVMGetInitializer(variable)))
    gt_ll_refuse(im, "the variable '%s' is in local memory, which cannot have an initializer",
                 name_of(variable));
  gputd_value address = gputd_add_memory(im->kernel, GPUTD_SPACE_LOCAL, size, alignment);
  Run *run = single_run(im, pointer, checked(im, address));
  map_put(&im->values, variable, run);
  return run;
}

const Run *gt_ll_global_address(Importer *im, LLVMValueRef variable) {
  const Shape *pointer = shape_of(im, variable);
  if (pointer->space == GPUTD_SPACE_LOCAL)
    return local_address(im, variable, pointer);
  if (pointer->space == GPUTD_SPACE_PRIVATE)
    gt_ll_refuse(im, "the global variable '%s' cannot be in private memory", name_of(variable));
  gputd_value address = gputd_build_global_address(im->kernel, global_of(im, variable));
  Run *run = single_run(im, pointer, checked(im, address));
  run->origin.is_invariant = LLVMIsGlobalConstant(variable);
  run->origin.alias_class = SHARED_ALIAS_CLASS;
  if (pointer->space == GPUTD_SPACE_FLAT)
    run->origin.space = GPUTD_SPACE_GLOBAL;
  return run;
}
