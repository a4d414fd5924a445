/* The module as a whole: what it must be, what is taken from it, and how importing fails. */
#include "front/llvm/importer.h"

#include <gputd/codegen.h>
#include <gputd/query.h>

enum { MAX_DEPTH = 200 };

static const char *kind_of(LLVMValueRef global) {
  if (LLVMIsAGlobalAlias(global))
    return "alias";
  return LLVMIsAGlobalVariable(global) ? "variable" : "function";
}

/* The builder's errors say where they happened. The front end's get the subject's name here. */
static gputd_status report_failure(const Importer *im, gputd_diagnostic *diagnostic) {
  const Trap *trap = &im->fe.trap;
  if (gputd_module_status(im->fe.module, NULL) != GPUTD_OK)
    return gputd_module_status(im->fe.module, diagnostic);
  if (!im->subject)
    return gt_trap_report(trap, diagnostic);
  const char *cause = gputd_diagnostic_message(&trap->diagnostic);
  unsigned length, line = im->located ? LLVMGetDebugLocLine(im->located) : 0;
  if (!line || !LLVMIsAFunction(im->subject))
    return gt_diagnose(diagnostic, trap->status, "%s '%.200s': %s", kind_of(im->subject),
                       name_of(im->subject), cause);
  return gt_diagnose(diagnostic, trap->status, "function '%.200s', at %.100s:%u:%u: %s",
                     name_of(im->subject), LLVMGetDebugLocFilename(im->located, &length), line,
                     LLVMGetDebugLocColumn(im->located), cause);
}

void gt_ll_enter_nested(Importer *im) {
  if (++im->depth > MAX_DEPTH)
    REFUSE(&im->fe, "calls, types or constants are nested more than %d deep", MAX_DEPTH);
}

static unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static unsigned metadata_kind(LLVMContextRef context, const char *name) {
  return LLVMGetMDKindIDInContext(context, name, (unsigned)strlen(name));
}

static KindIds find_kinds(LLVMContextRef context) {
  return (KindIds){.fpmath = metadata_kind(context, "fpmath"),
                   .invariant_load = metadata_kind(context, "invariant.load"),
                   .nontemporal = metadata_kind(context, "nontemporal"),
                   .no_fine_grained_memory =
                       metadata_kind(context, "amdgpu.no.fine.grained.memory"),
                   .no_remote_memory = metadata_kind(context, "amdgpu.no.remote.memory"),
                   .ignore_denormal_mode = metadata_kind(context, "amdgpu.ignore.denormal.mode"),
                   .align = attribute_kind("align"),
                   .byref = attribute_kind("byref"),
                   .byval = attribute_kind("byval"),
                   .noalias = attribute_kind("noalias"),
                   .readnone = attribute_kind("readnone"),
                   .readonly = attribute_kind("readonly"),
                   .writeonly = attribute_kind("writeonly"),
                   .inreg = attribute_kind("inreg"),
                   .signext = attribute_kind("signext"),
                   .zeroext = attribute_kind("zeroext"),
                   .noinline = attribute_kind("noinline"),
                   .alwaysinline = attribute_kind("alwaysinline")};
}

static LLVMMetadataRef module_flag(const Importer *im, const char *key) {
  return LLVMGetModuleFlag(im->source, key, strlen(key));
}

/* The flag is 100 times the version, or 0 in a library that suits any. */
static void import_code_object_version(Importer *im) {
  LLVMMetadataRef flag = module_flag(im, "amdhsa_code_object_version");
  LLVMValueRef node = flag ? LLVMMetadataAsValue(im->context, flag) : NULL;
  uint32_t number = node_number(LLVMIsAValueAsMetadata(node), 0);
  if (!number)
    return;
  if (number != 400 && number != 500 && number != 600)
    REFUSE(&im->fe, "the module is for code object version %g; compile it for version 4, 5 or 6",
           number / 100.0);
  gputd_set_compile_option(im->fe.module, GPUTD_COMPILE_CODE_OBJECT_VERSION, number / 100);
}

/* The other dialects assume things that only the modelled targets offer, such as addresses that fit
 * 32 bits. */
static Dialect dialect_of(Importer *im) {
  const char *triple = LLVMGetTarget(im->source);
  if (is_for_amdgcn(im->source))
    return DIALECT_AMDGCN;
  if (im->is_modelled && strncmp(triple, "r600", 4) == 0)
    return DIALECT_R600;
  if (im->is_modelled && strncmp(triple, "nvptx", 5) == 0)
    return DIALECT_NVPTX;
  REFUSE(&im->fe, "the module's target triple is '%s', not 'amdgcn-amd-amdhsa'%s", triple,
         im->is_modelled ? ", r600 or nvptx" : "");
}

static void check_module(Importer *im) {
  size_t length;
  LLVMGetModuleInlineAsm(im->source, &length);
  if (length)
    REFUSE(&im->fe, "module-level inline assembly is not supported");
  /* The sanitizer leaves this flag, on which llc moves local memory to global memory. */
  if (module_flag(im, "nosanitize_address"))
    REFUSE(&im->fe, "AddressSanitizer is not supported");
}

static void import_printf_formats(Importer *im) {
  const char *name = "llvm.printf.fmts";
  unsigned count = LLVMGetNamedMetadataNumOperands(im->source, name), length;
  LLVMValueRef *nodes = NEW_ARRAY(&im->module_arena, LLVMValueRef, count);
  LLVMGetNamedMetadataOperands(im->source, name, nodes);
  im->has_printf_buffer = count > 0;
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef first = node_operand(nodes[i], 0);
    const char *text = first ? LLVMGetMDString(first, &length) : NULL;
    if (text)
      gputd_add_printf_format(im->fe.module, gt_arena_string(&im->module_arena, text, length));
  }
}

/* Each asks the back end to add code to a function. */
static void refuse_instrumentation(Importer *im, LLVMValueRef function) {
  static const char *const names[] = {"instrument-function-entry-inlined",
                                      "instrument-function-exit-inlined",
                                      "patchable-function-entry", "patchable-function-prefix"};
  im->subject = function;
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *text = function_attribute(function, names[i]);
    if (text && strcmp(text, "0") != 0)
      REFUSE(&im->fe, "the attribute \"%s\" is not supported", names[i]);
  }
}

static void import_functions(Importer *im) {
  for (LLVMValueRef f = LLVMGetFirstFunction(im->source); f; f = LLVMGetNextFunction(f)) {
    if (!is_defined_here(f))
      continue;
    if (is_kernel(f) || LLVMGetFirstUse(f) || gt_ll_is_entry_point(im, f))
      refuse_instrumentation(im, f);
    if (is_kernel(f))
      gt_ll_import_kernel(im, f);
    else if (gt_ll_is_entry_point(im, f))
      gt_ll_want_function(im, f);
    im->located = NULL;
  }
  for (uint32_t i = 0; i < im->wanted.count; i++) {
    gt_ll_import_function(im, im->wanted.items[i]);
    im->located = NULL;
  }
}

static gputd_status import_module(Importer *im, gputd_diagnostic *diagnostic) {
  enum { EXPECTED_TYPES_AND_CALLEES = 31 };
  if (TRAPPED(&im->fe.trap))
    return report_failure(im, diagnostic);
  im->known = gt_ll_new_map(&im->module_arena, EXPECTED_TYPES_AND_CALLEES);
  gputd_matches(gputd_module_subtarget(im->fe.module), "level=modelled", &im->is_modelled, NULL);
  im->fe.has_far_addresses = gputd_module_has_format(im->fe.module, GPUTD_FORMAT_PTX);
  im->has_calls = gputd_module_has_calls(im->fe.module);
  im->is_whole_program = !gputd_module_has_format(im->fe.module, GPUTD_FORMAT_OBJECT);
  im->dialect = dialect_of(im);
  gt_ll_import_compile_unit(im);
  gputd_set_compile_option(im->fe.module, GPUTD_COMPILE_CHECK_INPUT, 0);
  check_module(im);
  import_code_object_version(im);
  gt_ll_find_incomplete_comdats(im);
  import_printf_formats(im);
  gt_ll_import_globals(im);
  gt_ll_import_constructors(im);
  import_functions(im);
  if (!im->has_calls)
    gt_ll_check_omissions(im, im->fe.kernel != NULL);
  return GPUTD_OK;
}

gputd_status gputd_llvm_import(LLVMModuleRef source, gputd_module *module,
                               gputd_diagnostic *diagnostic) {
  return gputd_llvm_import_each(source, module, NULL, NULL, diagnostic);
}

gputd_status gputd_llvm_import_each(LLVMModuleRef source, gputd_module *module,
                                    void (*imported)(void *context, gputd_kernel *kernel),
                                    void *context, gputd_diagnostic *diagnostic) {
  if (!source || !module)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "importing needs a source and a module");
  Importer im = {.fe.module = module,
                 .source = source,
                 .context = LLVMGetModuleContext(source),
                 .imported = imported,
                 .callers_context = context};
  im.kinds = find_kinds(im.context);
  im.fe.arena.trap = im.module_arena.trap = &im.fe.trap;
  gputd_status status = import_module(&im, diagnostic);
  gt_arena_free(&im.fe.arena);
  gt_arena_free(&im.module_arena);
  return status;
}
