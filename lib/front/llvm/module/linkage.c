/* What a linker is told about kernels, functions and variables. */
#include "front/llvm/importer.h"
#include "support/text.h"

#include <llvm-c/Comdat.h>

/* A first byte of 1 tells LLVM not to decorate the rest. */
const char *gt_ll_symbol_name(Importer *im, LLVMValueRef global) {
  size_t length;
  LLVMGetValueName2(global, &length);
  const char *name = name_of(global);
  if (strlen(name) != length)
    REFUSE(&im->fe, "a symbol's name cannot hold a NUL");
  return *name == '\1' ? name + 1 : name;
}

const char *gt_ll_new_symbol(Importer *im, LLVMValueRef global) {
  const char *name = gt_ll_symbol_name(im, global);
  if (*name)
    return name;
  Text unnamed = {.arena = &im->module_arena};
  gt_text_format(&unnamed, "__unnamed_%u", ++im->num_unnamed);
  return unnamed.data;
}

bool gt_ll_is_interposable(const Importer *im, LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return !im->is_whole_program &&
         (linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage);
}

static unsigned binding_flags(Importer *im, LLVMLinkage linkage) {
  switch (linkage) {
  case LLVMExternalLinkage:
  case LLVMAvailableExternallyLinkage:
    return GPUTD_GLOBAL_EXPORTED;
  case LLVMCommonLinkage:
    return GPUTD_GLOBAL_COMMON;
  case LLVMAppendingLinkage:
    REFUSE(&im->fe, "appending linkage is not supported");
  default:
    return GPUTD_GLOBAL_WEAK;
  }
}

unsigned gt_ll_linkage_flags(Importer *im, LLVMValueRef global) {
  static const unsigned visibilities[] = {[LLVMDefaultVisibility] = GPUTD_GLOBAL_PREEMPTIBLE,
                                          [LLVMHiddenVisibility] = GPUTD_GLOBAL_HIDDEN,
                                          [LLVMProtectedVisibility] = GPUTD_GLOBAL_EXPORTED};
  if (is_internal(global))
    return 0;
  return binding_flags(im, LLVMGetLinkage(global)) | visibilities[LLVMGetVisibility(global)];
}

/* `first_members` has the first that was seen of each comdat. */
static void note_member(Importer *im, Map *first_members, LLVMValueRef member) {
  LLVMComdatRef comdat = LLVMGetComdat(member);
  LLVMValueRef first = comdat ? map_get(first_members, comdat) : NULL;
  if (comdat && !first)
    map_put(first_members, comdat, member);
  else if (comdat && LLVMIsAFunction(member) && !is_kernel(member) && !is_internal(member))
    map_put(&im->known, comdat, member);
}

/* A function that nothing needs gets no code. Its comdat would then be incomplete, and could
 * displace a complete one, so one that has other members is done without. */
void gt_ll_find_incomplete_comdats(Importer *im) {
  Map first_members = gt_ll_new_map(&im->module_arena, 0);
  for (LLVMValueRef v = LLVMGetFirstGlobal(im->source); v; v = LLVMGetNextGlobal(v))
    note_member(im, &first_members, v);
  for (unsigned kernels = 2; kernels-- > 0;)
    for (LLVMValueRef f = LLVMGetFirstFunction(im->source); f; f = LLVMGetNextFunction(f))
      if (is_kernel(f) == kernels)
        note_member(im, &first_members, f);
}

const char *gt_ll_comdat_of(Importer *im, LLVMValueRef global) {
  LLVMComdatRef comdat = LLVMGetComdat(global);
  if (!comdat || LLVMGetComdatSelectionKind(comdat) == LLVMNoDeduplicateComdatSelectionKind)
    return NULL;
  if (LLVMGetComdatSelectionKind(comdat) != LLVMAnyComdatSelectionKind)
    REFUSE(&im->fe, "ELF has only the comdats 'any' and 'nodeduplicate'");
  return map_get(&im->known, comdat) ? NULL : gt_ll_comdat_name(comdat);
}

/* Functions that other objects can call */

/* The functions, then the aliases, then the ifuncs. */
static LLVMValueRef next_candidate(LLVMModuleRef source, LLVMValueRef previous) {
  if (LLVMIsAGlobalIFunc(previous))
    return LLVMGetNextGlobalIFunc(previous);
  LLVMValueRef next;
  if (LLVMIsAGlobalAlias(previous)) {
    next = LLVMGetNextGlobalAlias(previous);
  } else {
    next = previous ? LLVMGetNextFunction(previous) : LLVMGetFirstFunction(source);
    next = next ? next : LLVMGetFirstGlobalAlias(source);
  }
  return next ? next : LLVMGetFirstGlobalIFunc(source);
}

/* As in llvm.used, which keeps a function that could otherwise go. */
static bool is_named_by_constant(LLVMValueRef function) {
  for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
    if (!LLVMIsAInstruction(LLVMGetUser(use)))
      return true;
  return false;
}

/* Whether it matters to a linker. Whoever calls an inline function has a copy of their own. */
static bool needs_symbol(LLVMValueRef function) {
  if (is_internal(function) || !is_defined_here(function))
    return false;
  if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage)
    return is_named_by_constant(function);
  return LLVMGetLinkage(function) != LLVMLinkOnceAnyLinkage || LLVMGetFirstUse(function);
}

/* Clang makes a function of each OpenCL kernel, in case another kernel calls it. */
static bool is_copy_of_kernel(LLVMValueRef function) {
  static const char prefix[] = "__clang_ocl_kern_imp_";
  return strncmp(name_of(function), prefix, sizeof prefix - 1) == 0;
}

bool gt_ll_is_entry_point(const Importer *im, LLVMValueRef function) {
  return im->has_calls && !is_kernel(function) && needs_symbol(function) &&
         !is_copy_of_kernel(function) &&
         !(im->is_whole_program && LLVMGetVisibility(function) == LLVMHiddenVisibility);
}

static bool is_omitted(LLVMValueRef global) {
  bool is_code = LLVMIsAGlobalAlias(global) ? is_alias_of_code(global)
                                            : !LLVMIsAFunction(global) || !is_kernel(global);
  return is_code && needs_symbol(global) && !is_copy_of_kernel(global);
}

LLVMValueRef gputd_llvm_next_omitted(LLVMModuleRef source, LLVMValueRef previous) {
  LLVMValueRef next = next_candidate(source, previous);
  while (next && !is_omitted(next))
    next = next_candidate(source, next);
  return next;
}

/* One that is hidden, or that has callers here, is a helper that its author did not make static.
 * A weak one is a header's, as HIP's __cxa_pure_virtual is, and other modules have their own. */
void gt_ll_check_omissions(Importer *im, bool has_kernels) {
  for (LLVMValueRef f = NULL; (f = gputd_llvm_next_omitted(im->source, f));) {
    im->subject = f;
    bool is_helper = LLVMGetVisibility(f) == LLVMHiddenVisibility || LLVMGetFirstUse(f) ||
                     im->dialect != DIALECT_AMDGCN;
    if ((!has_kernels || !is_helper) && LLVMGetLinkage(f) != LLVMWeakAnyLinkage)
      REFUSE(&im->fe, "it is exported but is not a kernel, and this target has only kernels");
  }
}
