/* Variables in global, constant and local memory. */
#include "front/llvm/importer.h"

#include <llvm-c/Comdat.h>

enum { LARGEST_GLOBAL = INT32_MAX, USUAL_DYNAMIC_ALIGNMENT = 16 };

/* A place in an initializer that holds a variable's address. */
typedef struct SymbolRef {
  LLVMValueRef holder, target;
  uint64_t offset, addend;
} SymbolRef;

typedef LIST(SymbolRef) SymbolRefs;

typedef struct Initializer {
  Importer *im;
  uint8_t *bytes;
  SymbolRefs *references;
} Initializer;

static bool is_in_memory(Importer *im, LLVMValueRef variable) {
  return pointer_bits(type_of(im, variable)->space) == 64;
}

static uint32_t alignment_of(Importer *im, LLVMValueRef variable) {
  uint32_t given = LLVMGetAlignment(variable);
  return given ? given : import_type(im, LLVMGlobalGetValueType(variable))->alignment;
}

/* Initializers */

static uint64_t constant_offset(Importer *im, LLVMValueRef gep) {
  const FrontType *type = import_type(im, LLVMGetGEPSourceElementType(gep));
  uint64_t offset = 0;
  for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    if (!LLVMIsAConstantInt(index) || type_of(im, index)->bits > 64)
      REFUSE(&im->fe, "an address in its initializer has an index that is not a plain number");
    uint64_t steps = (uint64_t)LLVMConstIntGetSExtValue(index);
    TypeMember member = i == 1 ? (TypeMember){type, steps * type->size, 0} : member_of(type, steps);
    offset += member.offset;
    type = member.type;
  }
  return offset;
}

/* An alias has a symbol of its own, since a linker may replace either it or its aliasee. */
static bool is_alias_with_symbol(Importer *im, LLVMValueRef value) {
  return LLVMIsAGlobalAlias(value) && !im->is_modelled && is_in_memory(im, value);
}

/* Folds a constant to an optional global plus a number. `to_variable` looks through all aliases. */
static SymbolRef evaluate(Importer *im, LLVMValueRef value, bool to_variable) {
  SymbolRef sum = {0};
  unsigned bits = type_of(im, value)->bits;
  while (LLVMIsAConstantExpr(value) || LLVMIsAGlobalAlias(value)) {
    if (!to_variable && is_alias_with_symbol(im, value))
      break;
    LLVMOpcode opcode = LLVMIsAGlobalAlias(value) ? LLVMBitCast : LLVMGetConstOpcode(value);
    LLVMValueRef source = LLVMGetOperand(value, 0);
    bool keeps_width = type_of(im, source)->bits == bits;
    if (opcode == LLVMAddrSpaceCast && bits == 32 && LLVMIsNull(source))
      return (SymbolRef){.addend =
                             sum.addend - (type_of(im, value)->space != FE_SPACE_CONSTANT_32)};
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
  if (LLVMIsAGlobalIFunc(value))
    REFUSE(&im->fe, "the ifunc '%s' is not supported", name_of(value));
  if (LLVMIsAGlobalValue(value) && bits == 64 && is_in_memory(im, value))
    sum.target = value;
  else if (LLVMIsAConstantInt(value) && bits <= 64)
    sum.addend += LLVMConstIntGetZExtValue(value);
  else if (!LLVMIsNull(value))
    REFUSE(&im->fe, "its initializer is more than numbers and addresses in global memory");
  return sum;
}

static void write_bits(uint8_t *bytes, uint64_t position, const uint64_t *words, unsigned bits) {
  for (unsigned i = 0; i < bits; i++, position++)
    bytes[position / 8] |= (uint8_t)((words[i / 64] >> i % 64 & 1) << position % 8);
}

static void write_scalar(const Initializer *init, LLVMValueRef value, uint64_t position) {
  Importer *im = init->im;
  unsigned bits = type_of(im, value)->bits;
  if (bits != type_of(im, value)->stored_bits)
    REFUSE(&im->fe, "its initializer holds a pointer of %u bits, which is not supported",
           type_of(im, value)->stored_bits);
  if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
    write_bits(init->bytes, position, gt_ll_constant_words(im, value), bits);
    return;
  }
  SymbolRef reference = evaluate(im, value, false);
  reference.holder = im->subject;
  reference.offset = position / 8;
  if (reference.target)
    LIST_PUSH(&im->module_arena, *init->references, reference);
  else
    write_bits(init->bytes, position, &reference.addend, bits);
}

/* `position` counts bits, since a vector's elements need not be whole bytes. */
static void write_constant(const Initializer *init, LLVMValueRef value, uint64_t position) {
  const FrontType *type = type_of(init->im, value);
  if (LLVMIsUndef(value) || LLVMIsNull(value))
    return;
  if (LLVMIsAConstantDataSequential(value)) {
    size_t size;
    const char *data = LLVMGetRawDataValues(value, &size);
    memcpy(init->bytes + position / 8, data, size);
    return;
  }
  if (!type->element && !is_aggregate(type)) {
    write_scalar(init, value, position);
    return;
  }
  if (LLVMIsAConstantExpr(value))
    REFUSE(&init->im->fe, "its initializer has an expression on vectors");
  for (unsigned i = 0; i < type->length; i++) {
    uint64_t offset = is_aggregate(type) ? 8 * member_of(type, i).offset : i * type->bits;
    write_constant(init, LLVMGetAggregateElement(value, i), position + offset);
  }
}

/* Symbols */

static gputd_global remember(Importer *im, LLVMValueRef value, gputd_global global) {
  gputd_global *kept = NEW(&im->module_arena, gputd_global);
  *kept = global;
  map_put(&im->known, value, kept);
  return global;
}

/* Clang's "#pragma clang section" names a section for each kind of contents. */
static const char *variable_section(LLVMValueRef variable, bool is_zero, bool has_pointers) {
  if (section_of(variable))
    return section_of(variable);
  if (LLVMIsGlobalConstant(variable))
    return gt_ll_variable_attribute(variable, has_pointers ? "relro-section" : "rodata-section");
  return gt_ll_variable_attribute(variable, is_zero ? "bss-section" : "data-section");
}

static void add_global(Importer *im, LLVMValueRef variable, SymbolRefs *references) {
  LLVMValueRef value = LLVMGetInitializer(variable);
  uint64_t size = type_of(im, value)->size;
  if (size > LARGEST_GLOBAL)
    REFUSE(&im->fe, "it is larger than 2 GiB");
  if (LLVMIsThreadLocal(variable))
    REFUSE(&im->fe, "thread_local is not supported");
  if (global_node(im, variable, "exclude"))
    REFUSE(&im->fe, "a section that the linker leaves out (!exclude) is not supported");
  Initializer init = {im, NULL, references};
  uint32_t earlier_references = references->count;
  if (!LLVMIsUndef(value) && !LLVMIsNull(value)) {
    init.bytes = NEW_ARRAY(&im->fe.arena, uint8_t, size);
    write_constant(&init, value, 0);
  }
  unsigned flags = gt_ll_linkage_flags(im, variable) |
                   (LLVMIsGlobalConstant(variable) ? 0 : GPUTD_GLOBAL_WRITABLE);
  gputd_global global = gputd_add_global(im->fe.module, gt_ll_new_symbol(im, variable), init.bytes,
                                         size, alignment_of(im, variable), flags);
  if (!(flags & GPUTD_GLOBAL_COMMON))
    gputd_place_global(
        im->fe.module, global,
        variable_section(variable, !init.bytes, references->count > earlier_references),
        gt_ll_comdat_of(im, variable));
  remember(im, variable, global);
  gt_arena_reset(&im->fe.arena);
}

/* Another module's variable gets a symbol when it is first needed. */
gputd_global gt_ll_global_of(Importer *im, LLVMValueRef global) {
  if (LLVMIsAFunction(global))
    return gt_ll_want_function(im, global)->global;
  const gputd_global *known = map_get(&im->known, global);
  if (known)
    return *known;
  if (im->is_modelled || is_defined_here(global))
    REFUSE(&im->fe, "the variable '%s' is not defined in this module", name_of(global));
  if (LLVMIsThreadLocal(global))
    REFUSE(&im->fe, "'%s' is thread_local, which is not supported", name_of(global));
  unsigned flags = gt_ll_linkage_flags(im, global) | GPUTD_GLOBAL_DECLARED;
  return remember(im, global,
                  gputd_add_global(im->fe.module, gt_ll_new_symbol(im, global), NULL, 0, 1, flags));
}

static void add_alias(Importer *im, LLVMValueRef alias) {
  SymbolRef aliasee = evaluate(im, alias, true);
  if (!aliasee.target)
    REFUSE(&im->fe, "it names no variable or function");
  LLVMTypeRef llvm_type = LLVMGlobalGetValueType(alias);
  uint64_t size =
      LLVMTypeIsSized(llvm_type) && !is_alias_of_code(alias) ? import_type(im, llvm_type)->size : 0;
  remember(im, alias,
           gputd_add_alias(im->fe.module, gt_ll_new_symbol(im, alias),
                           gt_ll_global_of(im, aliasee.target),
                           (uint32_t)MIN(aliasee.addend, UINT32_MAX),
                           (uint32_t)MIN(size, UINT32_MAX), gt_ll_linkage_flags(im, alias)));
}

static bool is_for_llvm_alone(LLVMValueRef variable) {
  const char *name = name_of(variable), *section = section_of(variable);
  return strcmp(name, "llvm.used") == 0 || strcmp(name, "llvm.compiler.used") == 0 ||
         strcmp(name, "llvm.global_ctors") == 0 || strcmp(name, "llvm.global_dtors") == 0 ||
         (section && strcmp(section, "llvm.metadata") == 0);
}

/* Only a variable that nothing can reach is left out. A listing cannot refer to another module,
 * so it takes the copy of an available_externally one. */
static bool is_wanted(Importer *im, LLVMValueRef variable) {
  if (is_for_llvm_alone(variable) || LLVMIsDeclaration(variable))
    return false;
  if (!is_defined_here(variable) && !(im->is_modelled && LLVMGetFirstUse(variable)))
    return false;
  bool is_reachable = !is_internal(variable) || LLVMGetFirstUse(variable) || section_of(variable) ||
                      LLVMGetComdat(variable);
  return is_reachable && is_in_memory(im, variable);
}

static bool is_dynamic_local(Importer *im, LLVMValueRef variable) {
  return LLVMIsDeclaration(variable) && type_of(im, variable)->space == GPUTD_SPACE_LOCAL &&
         import_type(im, LLVMGlobalGetValueType(variable))->size == 0;
}

/* All dynamic variables are at one address, which any function may use. */
static void note_dynamic_alignment(Importer *im, LLVMValueRef variable) {
  if (!LLVMGetFirstUse(variable) || !is_dynamic_local(im, variable))
    return;
  uint32_t alignment = alignment_of(im, variable);
  if (alignment > USUAL_DYNAMIC_ALIGNMENT)
    im->dynamic_local_alignment = MAX(im->dynamic_local_alignment, alignment);
}

void gt_ll_import_globals(Importer *im) {
  SymbolRefs references = {0};
  for (LLVMValueRef v = LLVMGetFirstGlobal(im->source); v; v = LLVMGetNextGlobal(v)) {
    im->subject = v;
    note_dynamic_alignment(im, v);
    if (is_wanted(im, v))
      add_global(im, v, &references);
  }
  for (LLVMValueRef a = LLVMGetFirstGlobalAlias(im->source); a; a = LLVMGetNextGlobalAlias(a)) {
    im->subject = a;
    if (is_alias_with_symbol(im, a) && is_defined_here(a))
      add_alias(im, a);
  }
  for (uint32_t i = 0; i < references.count; i++) {
    const SymbolRef *reference = &references.items[i];
    im->subject = reference->holder;
    gputd_add_global_pointer(im->fe.module, gt_ll_global_of(im, reference->holder),
                             reference->offset, gt_ll_global_of(im, reference->target),
                             (int64_t)reference->addend);
  }
  gt_fe_check_module(&im->fe);
}

/* Addresses */

/* The metadata is the range of addresses that the variable may have. */
static const FrontValue *placed_local_address(Importer *im, LLVMValueRef variable,
                                              LLVMValueRef range, uint64_t size) {
  uint32_t address = node_number(range, 0);
  if (node_number(range, 1) != address + 1 || address + size > im->placed_local_bytes)
    REFUSE(
        &im->fe,
        "the !absolute_symbol of '%s' is not one address within its kernel's \"amdgpu-lds-size\"",
        name_of(variable));
  return scalar_value(&im->fe, type_of(im, variable), imm(&im->fe, 32, address));
}

static bool is_used_by_function(Importer *im, LLVMValueRef constant) {
  bool is_used = false;
  gt_ll_enter_nested(im);
  for (LLVMUseRef use = LLVMGetFirstUse(constant); use && !is_used; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAInstruction(user)) {
      LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(user));
      is_used = !is_kernel(function) && gt_ll_function_info(im, function)->num_uses;
    } else if (!LLVMIsAGlobalVariable(user)) {
      is_used = is_used_by_function(im, user);
    }
  }
  im->depth--;
  return is_used;
}

/* The global of a variable in local memory that functions share with kernels; else 0. */
static gputd_global shared_local(Importer *im, LLVMValueRef variable, uint64_t size) {
  const gputd_global *known = map_get(&im->known, variable);
  if (known)
    return *known;
  if (!im->has_calls || !is_used_by_function(im, variable))
    return remember(im, variable, 0);
  return remember(im, variable,
                  gputd_add_global(im->fe.module, gt_ll_new_symbol(im, variable), NULL, size,
                                   alignment_of(im, variable), GPUTD_GLOBAL_LOCAL));
}

static const FrontValue *local_address(Importer *im, LLVMValueRef variable,
                                       const FrontType *pointer) {
  Frontend *fe = &im->fe;
  uint64_t size = import_type(im, LLVMGlobalGetValueType(variable))->size;
  uint32_t alignment = alignment_of(im, variable);
  if (is_dynamic_local(im, variable))
    return scalar_value(fe, pointer, builtin(fe, GPUTD_BUILTIN_DYNAMIC_LOCAL));
  if (!LLVMIsDeclaration(variable) && !LLVMIsUndef(LLVMGetInitializer(variable)))
    REFUSE(fe, "the variable '%s' is in local memory, which cannot have an initializer",
           name_of(variable));
  LLVMValueRef range = global_node(im, variable, "absolute_symbol");
  if (range)
    return placed_local_address(im, variable, range, size);
  gputd_global shared = shared_local(im, variable, size);
  if (shared)
    return scalar_value(fe, pointer, checked(fe, gputd_build_global_address(fe->kernel, shared)));
  gputd_value address = gputd_add_memory(fe->kernel, GPUTD_SPACE_LOCAL, size, alignment);
  FrontValue *value = scalar_value(fe, pointer, checked(fe, address));
  map_put(&im->values, variable, value);
  return value;
}

const FrontValue *gt_ll_global_address(Importer *im, LLVMValueRef global) {
  if (LLVMIsAGlobalAlias(global) && !is_alias_with_symbol(im, global))
    return raw_value_of(im, LLVMAliasGetAliasee(global));
  const FrontType *pointer = type_of(im, global);
  if (pointer->space > GPUTD_SPACE_FLAT)
    REFUSE(&im->fe, "the variable '%s' is in an address space that can have none", name_of(global));
  if (pointer->space == GPUTD_SPACE_LOCAL)
    return local_address(im, global, pointer);
  if (pointer->space == GPUTD_SPACE_PRIVATE)
    REFUSE(&im->fe, "the global variable '%s' cannot be in private memory", name_of(global));
  gputd_value address = gputd_build_global_address(im->fe.kernel, gt_ll_global_of(im, global));
  FrontValue *value = scalar_value(&im->fe, pointer, checked(&im->fe, address));
  value->provenance.is_invariant = LLVMIsAGlobalVariable(global) && LLVMIsGlobalConstant(global);
  value->provenance.alias_class = SHARED_ALIAS_CLASS;
  if (pointer->space == GPUTD_SPACE_FLAT)
    value->provenance.space = GPUTD_SPACE_GLOBAL;
  return value;
}
