/* Global constructors and destructors, as llc has them: their addresses go in ELF's arrays, and a
 * kernel for each array, which the runtime launches, calls what the linker has gathered there. */
#include "front/llvm/importer.h"
#include "support/text.h"

enum { DEFAULT_PRIORITY = 65535, ADDRESS_BYTES = 8 };

typedef struct Stage {
  const char *list; /* LLVM's. */
  const char *kind; /* It is part of every other name. */
  bool runs_backwards;
} Stage;

static const char *name_with_kind(Importer *im, const char *before, const Stage *stage,
                                  const char *after) {
  return gt_concatenate(&im->module_arena, gt_concatenate(&im->module_arena, before, stage->kind),
                        after);
}

/* An entry is {priority, function, a global whose comdat it shares}. */
static void add_entry(Importer *im, const Stage *stage, LLVMValueRef entry, unsigned index) {
  gputd_module *module = im->fe.module;
  LLVMValueRef priority = LLVMGetAggregateElement(entry, 0);
  LLVMValueRef function = LLVMGetAggregateElement(entry, 1);
  LLVMValueRef key = LLVMGetAggregateElement(entry, 2);
  if (function && LLVMIsNull(function))
    return;
  if (!LLVMIsAConstantInt(priority) || !LLVMIsAGlobalValue(function))
    REFUSE(&im->fe, "entry %u is not a priority and a function", index);
  if (LLVMIsAGlobalValue(key) && !is_defined_here(key))
    return;
  Text name = {.arena = &im->module_arena}, section = {.arena = &im->module_arena};
  gt_text_format(&name, "__%s_array_entry.%u", stage->kind, index);
  gt_text_format(&section, ".%s_array", stage->kind);
  if (LLVMConstIntGetZExtValue(priority) < DEFAULT_PRIORITY)
    gt_text_number(&section, ".", (uint32_t)LLVMConstIntGetZExtValue(priority));
  gputd_global slot = gputd_add_global(module, name.data, NULL, ADDRESS_BYTES, ADDRESS_BYTES,
                                       GPUTD_GLOBAL_WRITABLE);
  gputd_place_global(module, slot, section.data,
                     LLVMIsAGlobalObject(key) ? gt_ll_comdat_of(im, key) : NULL);
  gputd_add_global_pointer(module, slot, 0, gt_ll_global_of(im, function), 0);
}

static gputd_value address_of_bound(Importer *im, gputd_kernel *kernel, const char *name) {
  LLVMValueRef declared = LLVMGetNamedGlobal(im->source, name);
  gputd_global bound = declared ? gt_ll_global_of(im, declared)
                                : gputd_add_global(im->fe.module, name, NULL, 0, 1,
                                                   GPUTD_GLOBAL_DECLARED | GPUTD_GLOBAL_HIDDEN);
  return gputd_build_global_address(kernel, bound);
}

static void build_calls(gputd_module *module, gputd_kernel *k, const Stage *stage,
                        gputd_value start, gputd_value end) {
  bool backwards = stage->runs_backwards;
  gputd_variable next = gputd_add_variable(k, 64);
  gputd_build_set(k, next, backwards ? end : start);
  gputd_build_loop(k);
  gputd_value before = gputd_build_get(k, next);
  gputd_build_if(k, gputd_build_op(k, GPUTD_OP_IEQ, 0, before, backwards ? start : end, 0));
  gputd_build_break(k);
  gputd_build_end_if(k);
  gputd_value after = gputd_build_op(k, backwards ? GPUTD_OP_ISUB : GPUTD_OP_IADD, 0, before,
                                     gputd_constant(k, 64, ADDRESS_BYTES), 0);
  gputd_build_set(k, next, after);
  gputd_value function;
  gputd_build_load(k, GPUTD_SPACE_CONSTANT, backwards ? after : before, ADDRESS_BYTES, 0, 64, 1,
                   &function);
  gputd_build_indirect_call(k, gputd_add_function_type(module, 0, NULL, 0, NULL), function, 0, NULL,
                            0, NULL);
  gputd_build_end_loop(k);
}

/* Each object has a copy, of which the linker keeps one. So it asks for every service. */
static void add_kernel(Importer *im, const Stage *stage) {
  const char *name = name_with_kind(im, "amdgcn.device.", stage, "");
  if (LLVMGetNamedFunction(im->source, name))
    return;
  gputd_kernel *k = gputd_add_kernel(im->fe.module, name);
  gputd_kernel_set_option(k, GPUTD_KERNEL_LINKAGE, GPUTD_GLOBAL_WEAK);
  gputd_kernel_set_option(k, GPUTD_KERNEL_MAX_WORKGROUP_SIZE, 1);
  gputd_kernel_set_option(k, GPUTD_KERNEL_SERVICES,
                          GPUTD_SERVICE_HOSTCALL | GPUTD_SERVICE_HEAP | GPUTD_SERVICE_QUEUE |
                              (im->has_printf_buffer ? GPUTD_SERVICE_PRINTF : 0));
  gputd_describe_kernel(k, "kind", stage->kind);
  gputd_value start = address_of_bound(im, k, name_with_kind(im, "__", stage, "_array_start"));
  gputd_value end = address_of_bound(im, k, name_with_kind(im, "__", stage, "_array_end"));
  build_calls(im->fe.module, k, stage, start, end);
  gputd_build_return(k);
}

void gt_ll_import_constructors(Importer *im) {
  static const Stage stages[] = {{"llvm.global_ctors", "init", false},
                                 {"llvm.global_dtors", "fini", true}};
  for (const Stage *stage = stages; stage < stages + COUNT_OF(stages); stage++) {
    LLVMValueRef list = LLVMGetNamedGlobal(im->source, stage->list);
    LLVMValueRef entries = list ? LLVMGetInitializer(list) : NULL;
    if (!LLVMIsAConstantArray(entries))
      continue;
    im->subject = list;
    if (!im->has_calls)
      REFUSE(&im->fe, "constructors and destructors are not supported on this target");
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(entries); i++)
      add_entry(im, stage, LLVMGetOperand(entries, i), i);
    add_kernel(im, stage);
    gt_fe_check_module(&im->fe);
  }
}
