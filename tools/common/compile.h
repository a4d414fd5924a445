/* What gputd-llc and `gputd compile` share: the options, gputd's own IR, and the output. */
#ifndef GPUTD_TOOLS_COMPILE_H
#define GPUTD_TOOLS_COMPILE_H

#include "backend/pipeline.h"
#include "common/files.h"
#include "common/options.h"

typedef struct CompileRequest {
  const char *input, *output, *statistics;
  const char *input_name; /* For messages. */
  const char *target, *triple;
  gputd_format format; /* Of the finished code, even if the passes stop earlier. */
  uint32_t level, threads, max_vgprs, max_sgprs;
  bool verify, schedules_thoroughly;
  PassOptions passes;
  void *context;                                     /* The compiler's. */
  StringList macros, include_folders, clang_options; /* For OpenCL C. */
  bool prints_clang_flags;
} CompileRequest;

typedef struct Compiler {
  const char *summary, *examples;
  const Option *options; /* Its own, or NULL. */
  void *context;
  /* Reads any input but gputd's own IR, or fails. */
  gputd_module *(*read)(Tool *tool, const CompileRequest *request, FileContents file);
  /* NULL if it takes no OpenCL C, and so none of the options for that. */
  void (*print_clang_flags)(Tool *tool, const CompileRequest *request);
  /* Optional. Comes after the passes, and before any file is written. */
  void (*report)(Tool *tool, const CompileRequest *request, const gputd_module *module);
} Compiler;

int tool_compile(Tool *tool, const Compiler *compiler, int argc, char **argv);

/* For Compiler.read. The tool owns the module. */
gputd_module *tool_create_module(Tool *tool, const CompileRequest *request,
                                 const gputd_subtarget *st);
/* Whether kernels may be compiled one by one, with no pass named. */
static inline bool runs_all_passes(const CompileRequest *request) {
  return !request->passes.run_pass && !request->passes.stop_after && !request->passes.print_after;
}

/* Fails with the input's name, unless `status` is GPUTD_OK. */
void tool_require_of(const Tool *tool, const CompileRequest *request, gputd_status status,
                     const gputd_diagnostic *diagnostic);

#endif
