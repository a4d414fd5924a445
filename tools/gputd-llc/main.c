/* gputd-llc: compiles LLVM IR, OpenCL C or gputd's own IR to assembly or a code object. */
#include "common/compile.h"
#include "common/options.h"
#include "common/parallel.h"
#include "opencl_c.h"
#include "source.h"

#include <gputd/llvm.h>
#include <llvm-c/Core.h>
#include <stdio.h>

static gputd_subtarget *choose_subtarget(Tool *tool, const char *target, LLVMModuleRef source) {
  gputd_subtarget *st;
  gputd_diagnostic diagnostic;
  if (target) {
    st = tool_plain_subtarget(tool, target);
    tool_require(tool, gputd_llvm_adopt_modes(source, st, &diagnostic), &diagnostic);
    tool_require(tool, gputd_llvm_adopt_wave_size(source, st, &diagnostic), &diagnostic);
  } else {
    tool_require(tool, gputd_llvm_choose_subtarget(source, NULL, NULL, &st, &diagnostic),
                 &diagnostic);
    LIST_PUSH(&tool->arena, tool->subtargets, st);
  }
  tool_require(tool, tool_change_subtarget(tool, st, &diagnostic), &diagnostic);
  return st;
}

/* A target with no calls has no linker either, so only a runtime could miss these. */
static void report_omissions(const Tool *tool, const char *name, LLVMModuleRef source) {
  for (LLVMValueRef f = NULL; (f = gputd_llvm_next_omitted(source, f));) {
    size_t length;
    if (LLVMGetVisibility(f) != LLVMHiddenVisibility)
      fprintf(stderr, "%s: warning: %s: function '%s' is not a kernel, so it gets no symbol\n",
              tool->name, name, LLVMGetValueName2(f, &length));
  }
}

static void import(Tool *tool, const CompileRequest *request, LLVMModuleRef source,
                   gputd_module *module) {
  KernelQueue queue;
  open_queue(&queue, request->threads);
  gputd_diagnostic diagnostic;
  gputd_status status = gputd_llvm_import_each(
      source, module, runs_all_passes(request) ? queue_kernel : NULL, &queue, &diagnostic);
  close_queue(&queue);
  tool_require_of(tool, request, status, &diagnostic);
}

static gputd_module *read_llvm(Tool *tool, const CompileRequest *request, FileContents file) {
  const char *name = request->input_name;
  if (is_opencl_c(request))
    file = compile_opencl_c(tool, request);
  else if (request->macros.count || request->include_folders.count || request->clang_options.count)
    tool_fail_usage(tool, "-D, -I and --clang are for OpenCL C, in a file that ends in .cl");
  LLVMModuleRef source = parse_llvm(tool, name, file, request->triple);
  gputd_module *module =
      tool_create_module(tool, request, choose_subtarget(tool, request->target, source));
  import(tool, request, source, module);
  gputd_diagnostic diagnostic;
  if (gputd_llvm_check_features(source, &diagnostic) != GPUTD_OK)
    fprintf(stderr, "%s: warning: %s: %s\n", tool->name, name,
            gputd_diagnostic_message(&diagnostic));
  if (!gputd_module_has_calls(module))
    report_omissions(tool, name, source);
  return module;
}

static int compile(Tool *tool, int argc, char **argv) {
  static const Compiler compiler = {
      .summary = "Compiles the kernels of LLVM IR, bitcode, OpenCL C or gputd's own IR for a GPU.",
      .examples =
          "examples:\n"
          "  gputd-llc -mcpu=gfx1100 -filetype=hsaco kernel.bc -o kernel.hsaco\n"
          "  gputd-llc -mcpu=gfx942 -DTILE=16 --clang=-cl-fast-relaxed-math kernel.cl\n"
          "  gputd-llc -mcpu=gfx1100 -mattr=+wavefrontsize64 --stats=- -o /dev/null kernel.ll",
      .read = read_llvm,
      .print_clang_flags = print_clang_flags};
  return tool_compile(tool, &compiler, argc, argv);
}

int main(int argc, char **argv) {
  return tool_run("gputd-llc", compile, argc, argv);
}
