/* What the parts of the importer share. Each LLVM value becomes a FrontValue, and each
 * instruction is built once for every place that its function is inlined. */
#ifndef GPUTD_FRONT_LLVM_IMPORTER_H
#define GPUTD_FRONT_LLVM_IMPORTER_H

#include "front/common/memory.h"
#include "front/llvm/cxx_api.h"
#include "front/llvm/map.h"
#include "target/features.h"

#include <gputd/llvm.h>
#include <llvm-c/Core.h>

/* The alias class of global variables, and of arguments that are not `noalias`. */
enum { SHARED_ALIAS_CLASS = 1 };

/* LLVM's IDs for the kinds of metadata and attributes that the importer reads. */
typedef struct KindIds {
  unsigned fpmath, invariant_load, nontemporal, no_fine_grained_memory, no_remote_memory,
      ignore_denormal_mode;
  unsigned align, byref, byval, noalias, readnone, readonly, writeonly;
  unsigned inreg, signext, zeroext, noinline, alwaysinline;
} KindIds;

enum { NUM_SYNC_SCOPES = 14 };

typedef enum { DIALECT_AMDGCN, DIALECT_R600, DIALECT_NVPTX } Dialect;

typedef struct Importer {
  Frontend fe;
  LLVMModuleRef source;
  LLVMContextRef context;
  void (*imported)(void *context, gputd_kernel *kernel); /* May be NULL. */
  void *callers_context;
  Dialect dialect;
  bool is_modelled; /* The target has listings, and no linker. */
  bool has_printf_buffer;
  bool has_calls;        /* Or else all are inlined. */
  bool is_whole_program; /* No other object will be linked with this one. */
  bool has_debug_info;
  LLVMValueRef located;      /* With debug information: the instruction that is being imported. */
  gputd_location inlined_at; /* And the call whose function is being built in its place. */
  Arena module_arena;
  Map known; /* Types, intrinsics, globals, and the comdats to leave out. */
  KindIds kinds;
  unsigned num_unnamed;                  /* Globals that have been given a name. */
  unsigned sync_scopes[NUM_SYNC_SCOPES]; /* Each plus 1, once it is needed. */
  LLVMValueRef subject;                  /* The function or variable that errors name. */
  unsigned depth;                        /* Of inlined calls, nested types and nested constants. */

  unsigned kernels_wave_size; /* What they were made for, and so the functions that do not say. */
  LIST(LLVMValueRef) wanted;  /* The functions that need a body, in the order they were met. */

  /* For one kernel or function. */
  LLVMValueRef root; /* That one, whatever is being inlined into it. */
  uint64_t inlining_budget;
  Scalar variadic_arguments; /* Their flat address. */
  Map values; /* A FrontValue for each LLVM value, and what flow.c keeps of blocks and functions. */
  unsigned source_wave_size;        /* The wave size that it was made for; 0 for any. */
  uint32_t dynamic_local_alignment; /* The largest in the module, if that is more than usual. */
  uint32_t placed_local_bytes;      /* What LLVM has laid out from address 0 of local memory. */
} Importer;

/* import.c */

/* Bounds the importer's recursion. The caller lowers `depth` again. */
void gt_ll_enter_nested(Importer *im);

static inline const char *name_of(LLVMValueRef value) {
  size_t length;
  const char *name = LLVMGetValueName2(value, &length);
  return length ? name : "";
}

static inline bool is_kernel(LLVMValueRef function) {
  unsigned convention = LLVMGetFunctionCallConv(function);
  return convention == LLVMAMDGPUKERNELCallConv || convention == LLVMSPIRKERNELCallConv ||
         convention == LLVMPTXKernelCallConv;
}

/* A module with no triple is taken to be amdgcn's. */
static inline bool is_for_amdgcn(LLVMModuleRef source) {
  const char *triple = LLVMGetTarget(source);
  return !*triple || (strncmp(triple, "amdgcn-", 7) == 0 && strstr(triple, "-amdhsa"));
}

static inline bool is_internal(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

/* An available_externally definition is only a copy of another module's. */
static inline bool is_defined_here(LLVMValueRef global) {
  return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

static inline bool is_alias_of_code(LLVMValueRef alias) {
  while (LLVMIsAGlobalAlias(alias) || LLVMIsAConstantExpr(alias))
    alias = LLVMGetOperand(alias, 0);
  return LLVMIsAFunction(alias) || LLVMIsAGlobalIFunc(alias);
}

static inline LLVMAttributeRef attribute_at(LLVMValueRef function_or_call, unsigned index,
                                            unsigned kind) {
  return LLVMIsAFunction(function_or_call)
             ? LLVMGetEnumAttributeAtIndex(function_or_call, index, kind)
             : LLVMGetCallSiteEnumAttribute(function_or_call, index, kind);
}

/* NULL for the usual one. */
static inline const char *section_of(LLVMValueRef global) {
  const char *section = LLVMGetSection(global);
  return section && *section ? section : NULL;
}

/* A function's or a variable's metadata of that kind, or NULL. */
static inline LLVMValueRef global_node(const Importer *im, LLVMValueRef global, const char *kind) {
  LLVMMetadataRef node = gt_ll_global_metadata(global, kind);
  return node ? LLVMMetadataAsValue(im->context, node) : NULL;
}

static inline LLVMValueRef node_operand(LLVMValueRef node, unsigned index) {
  return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

/* 0 if it is missing or no small number. */
static inline uint32_t node_number(LLVMValueRef node, unsigned index) {
  LLVMValueRef value = node_operand(node, index);
  bool is_number = LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
  return is_number ? (uint32_t)MIN(LLVMConstIntGetZExtValue(value), UINT32_MAX) : 0;
}

/* The text of a function's string attribute, or NULL. */
static inline const char *function_attribute(LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                                             name, (unsigned)strlen(name));
  unsigned length = 0;
  const char *text = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
  return attribute && !length ? "" : text;
}

/* types.c */

const FrontType *gt_ll_import_new_type(Importer *im, LLVMTypeRef llvm_type);

static inline const FrontType *import_type(Importer *im, LLVMTypeRef llvm_type) {
  const FrontType *type = map_get(&im->known, llvm_type);
  return type ? type : gt_ll_import_new_type(im, llvm_type);
}

static inline const FrontType *type_of(Importer *im, LLVMValueRef value) {
  return import_type(im, LLVMTypeOf(value));
}

/* Operands */

const FrontValue *gt_ll_constant(Importer *im, LLVMValueRef constant);

/* The "raw" functions may return a narrowed pointer. */
static inline const FrontValue *raw_value_of(Importer *im, LLVMValueRef value) {
  const FrontValue *known = map_get(&im->values, value);
  return known ? known : gt_ll_constant(im, value);
}

static inline const FrontValue *raw_operand(Importer *im, LLVMValueRef user, unsigned index) {
  return raw_value_of(im, LLVMGetOperand(user, index));
}

static inline const FrontValue *operand(Importer *im, LLVMValueRef user, unsigned index) {
  const FrontValue *value = raw_operand(im, user, index);
  return is_narrowed(value) ? gt_fe_widen_pointer(&im->fe, value) : value;
}

static inline Scalar scalar_operand(Importer *im, LLVMValueRef user, unsigned index) {
  return operand(im, user, index)->scalars[0];
}

/* For an operand that LLVM requires to be a constant integer. */
static inline uint64_t immediate_operand(LLVMValueRef user, unsigned index) {
  return LLVMConstIntGetZExtValue(LLVMGetOperand(user, index));
}

/* constants.c */

/* The bits of a constant integer or float, 64 to a word. */
const uint64_t *gt_ll_constant_words(Importer *im, LLVMValueRef constant);

/* globals.c */

void gt_ll_import_globals(Importer *im);
/* The symbol of a variable, a function or an alias. */
gputd_global gt_ll_global_of(Importer *im, LLVMValueRef global);
/* In constructors.c. Destructors too. */
void gt_ll_import_constructors(Importer *im);
/* Of a variable, a function or an alias. */
const FrontValue *gt_ll_global_address(Importer *im, LLVMValueRef global);

/* linkage.c */

const char *gt_ll_symbol_name(Importer *im, LLVMValueRef global);
/* The same, but made up if it has none. Ask once. */
const char *gt_ll_new_symbol(Importer *im, LLVMValueRef global);
/* Whether a function needs code even if nothing in the module uses it. */
bool gt_ll_is_entry_point(const Importer *im, LLVMValueRef function);
/* Whether a linker may put another definition, that does something else, in its place. */
bool gt_ll_is_interposable(const Importer *im, LLVMValueRef global);
/* The builder's GPUTD_GLOBAL_* flags of linkage. */
unsigned gt_ll_linkage_flags(Importer *im, LLVMValueRef global);
void gt_ll_find_incomplete_comdats(Importer *im);
/* NULL for none. gt_ll_find_incomplete_comdats must have run. */
const char *gt_ll_comdat_of(Importer *im, LLVMValueRef global);
void gt_ll_check_omissions(Importer *im, bool has_kernels);

/* subtarget.c */

/* The wave size that a kernel was made for, as far as it binds `st`; 0 for any. */
unsigned gt_ll_wave_size_of(LLVMValueRef kernel, const gputd_subtarget *st);
bool gt_ll_turns_off(LLVMValueRef function, Feature feature);

/* wave_size.c */

/* Refuses a function, of the current kernel, that is wrong in the subtarget's wave size. */
void gt_ll_check_wave_size(Importer *im, LLVMValueRef function);

/* attributes.c */

/* Imports the attributes of `subject`, the current kernel or function, which has no code yet. */
void gt_ll_import_attributes(Importer *im);
/* Does nothing if the attributes say that the kernel reads no hidden arguments. */
void gt_ll_reserve_hidden_arguments(Importer *im);

/* kernels.c */

/* Makes `kernel` the one that is being built, from `function`. */
void gt_ll_begin_root(Importer *im, LLVMValueRef function, gputd_kernel *kernel);
void gt_ll_import_kernel(Importer *im, LLVMValueRef function);

/* functions.c */

/* What is known of a function that is not an intrinsic. */
typedef struct FunctionInfo {
  uint32_t size, num_uses;
  bool allocates;      /* It has an alloca that may need the stack. */
  gputd_global global; /* 0 until it needs a symbol. */
  const struct CallLayout *layout;
} FunctionInfo;

FunctionInfo *gt_ll_function_info(Importer *im, LLVMValueRef function);
/* Gives it a symbol, and later a body. */
const FunctionInfo *gt_ll_want_function(Importer *im, LLVMValueRef function);
void gt_ll_import_function(Importer *im, LLVMValueRef function);

/* debug/locations.c */

/* Also sets `has_debug_info`, which the others need. */
void gt_ll_import_compile_unit(Importer *im);
/* Of the root. */
void gt_ll_import_source_range(Importer *im, LLVMValueRef function);
gputd_location gt_ll_location_of(Importer *im, LLVMValueRef inst);

/* convention.c */

typedef struct CallLayout CallLayout;
/* Of a function, or of a call by its own type and attributes. */
const CallLayout *gt_ll_lay_out_call(Importer *im, LLVMValueRef subject);
gputd_function_type gt_ll_type_of_layout(const CallLayout *layout);
/* Calls `function`, or if that is 0 the call's own operand. */
const FrontValue *gt_ll_build_call(Importer *im, LLVMValueRef call, const CallLayout *layout,
                                   gputd_global function);
/* Puts the root's parameters in `values`. */
void gt_ll_receive_parameters(Importer *im, const CallLayout *layout);
void gt_ll_build_return(Importer *im, const CallLayout *layout, const FrontValue *result);

/* flow.c */

/* Builds a function's code from the current block on. Its parameters must be in `values`. Returns
 * its result, and leaves the block that it returns to open. */
const FrontValue *gt_ll_import_body(Importer *im, LLVMValueRef function);
bool gt_ll_is_being_built(Importer *im, LLVMValueRef function);
/* False if no loop of its function is around the instruction. */
bool gt_ll_may_repeat(const Importer *im, LLVMValueRef inst);
/* Whether an instruction is in a block of the current call that has been built. */
bool gt_ll_is_imported(const Importer *im, LLVMValueRef inst);

/* Each of the following imports one instruction, and returns its result, if it has one. */

/* instructions.c: all but phis and terminators. `inst` may be a constant expression. */
const FrontValue *gt_ll_import_operation(Importer *im, LLVMValueRef inst, LLVMOpcode opcode);
/* What a floating-point instruction's fast-math flags allow. */
unsigned gt_ll_float_flags(LLVMValueRef inst);
/* The error that !fpmath allows, in ulp; 0 without it. */
double gt_ll_allowed_error(const Importer *im, LLVMValueRef inst);
/* `predicate` is an LLVMRealPredicate if the operands have a float type, or an LLVMIntPredicate. */
Scalar gt_ll_compare(Frontend *fe, const FrontType *type, unsigned predicate, Scalar a, Scalar b);

/* assembly.c */
const FrontValue *gt_ll_import_assembly(Importer *im, LLVMValueRef call, LLVMValueRef callee);

/* calls.c */
const FrontValue *gt_ll_import_call(Importer *im, LLVMValueRef call);

/* pointers.c */
const FrontValue *gt_ll_import_element_address(Importer *im, LLVMValueRef gep);
Provenance gt_ll_phi_provenance(Importer *im, LLVMValueRef phi);

/* memory.c */
const FrontValue *gt_ll_import_load(Importer *im, LLVMValueRef load);
const FrontValue *gt_ll_import_store(Importer *im, LLVMValueRef store);
/* stack.c */
const FrontValue *gt_ll_import_alloca(Importer *im, LLVMValueRef alloca);

/* atomics.c */
const FrontValue *gt_ll_import_atomic(Importer *im, LLVMValueRef inst, LLVMOpcode opcode);

#endif
