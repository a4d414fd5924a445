#include "opencl_c.h"

#include "runtime/clang/clang.h"

#include <gputd/query.h>
#include <stdio.h>
#include <strings.h>

/* Other families have no device library here, and take the IR for this chip. */
#define STAND_IN "gfx900"

/* Static, so that it is still whole after a failure, and a leak checker sees its memory. */
static Job job;

bool is_opencl_c(const CompileRequest *request) {
  const char *ending = strrchr(request->input_name, '.');
  return ending && strcasecmp(ending, ".cl") == 0;
}

static const gputd_subtarget *chip_for_clang(Tool *tool, const CompileRequest *request) {
  if (!request->target)
    tool_fail_usage(tool, "OpenCL C names no processor, so -mcpu is needed");
  const gputd_subtarget *st = tool_subtarget(tool, request->target);
  bool is_amdgcn = false;
  gputd_matches(st, "family=amdgcn", &is_amdgcn, NULL);
  return is_amdgcn ? st : tool_plain_subtarget(tool, STAND_IN);
}

static void add_each(Words *options, const char *prefix, StringList values) {
  for (uint32_t i = 0; i < values.count; i++)
    gt_job_add(&job, options, gt_concatenate(&job.arena, prefix, values.items[i]), NULL);
}

static Words options_of(const CompileRequest *request) {
  Words options = {0};
  add_each(&options, "-D", request->macros);
  add_each(&options, "-I", request->include_folders);
  add_each(&options, "", request->clang_options);
  return options;
}

static void show_log(void) {
  if (job.log.length)
    fputs(job.log.data, stderr);
}

static _Noreturn void fail(const Tool *tool) {
  show_log();
  tool_fail(tool, "%s", gputd_diagnostic_message(&job.trap.diagnostic));
}

FileContents compile_opencl_c(Tool *tool, const CompileRequest *request) {
  gt_job_start(&job);
  if (TRAPPED(&job.trap))
    fail(tool);
  Words options = {0};
  gt_job_add(&job, &options, "-cl-kernel-arg-info", NULL);
  gt_job_add_all(&job, &options, options_of(request));
  /* Clang would take these for an option and for a file of options. */
  const char *path =
      gt_concatenate(&job.arena, strchr("-@", request->input[0]) ? "./" : "", request->input);
  Text bitcode = gt_clang_build(&job, chip_for_clang(tool, request), options, path, (Text){0});
  show_log();
  FileContents file = {gt_arena_string(&tool->arena, bitcode.data, bitcode.length), bitcode.length};
  gt_job_end(&job);
  return file;
}

void print_clang_flags(Tool *tool, const CompileRequest *request) {
  gt_job_start(&job);
  if (TRAPPED(&job.trap))
    fail(tool);
  Words flags = gt_clang_flags(&job, chip_for_clang(tool, request), options_of(request));
  for (uint32_t i = 0; i < flags.count; i++) {
    for (const char *c = flags.items[i]; *c; c++)
      printf("%s%c", strchr(" \t\n\"'\\", *c) ? "\\" : "", *c);
    putchar('\n');
  }
  gt_job_end(&job);
}
