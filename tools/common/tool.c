#include "common/tool.h"

#include "common/load.h"
#include "support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static void report(const Tool *tool, const char *format, va_list arguments) {
  gputd_diagnostic diagnostic;
  gt_diagnose_list(&diagnostic, GPUTD_ERROR_INVALID, format, arguments);
  fflush(stdout);
  fprintf(stderr, "%s: error: %s\n", tool->name, gputd_diagnostic_message(&diagnostic));
}

void tool_error(const Tool *tool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(tool, format, arguments);
  va_end(arguments);
}

void tool_fail(const Tool *tool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(tool, format, arguments);
  va_end(arguments);
  exit(EXIT_REFUSED);
}

void tool_fail_usage(const Tool *tool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(tool, format, arguments);
  va_end(arguments);
  exit(EXIT_USAGE);
}

void tool_require(const Tool *tool, gputd_status status, const gputd_diagnostic *diagnostic) {
  if (status != GPUTD_OK)
    tool_fail(tool, "%s", gputd_diagnostic_message(diagnostic));
}

static int run_trapped(Tool *tool, ToolMain *body, int argc, char **argv) {
  if (TRAPPED(&tool->trap))
    tool_fail(tool, "%s", gputd_diagnostic_message(&tool->trap.diagnostic));
  return body(tool, argc, argv);
}

int tool_run(const char *name, ToolMain *body, int argc, char **argv) {
  Tool tool = {.name = name};
  tool.arena.trap = &tool.trap;
  int status = run_trapped(&tool, body, argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout))
    tool_fail(&tool, "cannot write to standard output: %s", strerror(errno));
  for (uint32_t i = 0; i < tool.subtargets.count; i++)
    gputd_subtarget_destroy(tool.subtargets.items[i]);
  gt_arena_free(&tool.arena);
  return status;
}

const char *tool_features(Tool *tool) {
  Text joined = {.arena = &tool->arena};
  for (uint32_t i = 0; i < tool->features.count; i++)
    gt_text_format(&joined, "%s%s", i ? "," : "", tool->features.items[i]);
  return joined.data ? joined.data : "";
}

gputd_status tool_change_subtarget(Tool *tool, gputd_subtarget *st, gputd_diagnostic *diagnostic) {
  gputd_status status = gputd_subtarget_change_features(st, tool_features(tool), diagnostic);
  for (uint32_t i = 0; i < tool->settings.count && status == GPUTD_OK; i++) {
    const char *setting = tool->settings.items[i];
    const char *equals = strchr(setting, '=');
    if (!equals)
      tool_fail_usage(tool, "--set takes FIELD=VALUE, not '%s'", setting);
    const char *field = gt_arena_string(&tool->arena, setting, (size_t)(equals - setting));
    status = gputd_subtarget_set(st, field, equals + 1, diagnostic);
  }
  return status;
}

gputd_subtarget *tool_plain_subtarget(Tool *tool, const char *target) {
  gputd_subtarget *st;
  gputd_diagnostic diagnostic;
  const gputd_description *loaded = tool_find_loaded(tool, target);
  gputd_status status = loaded ? gputd_subtarget_from_description(loaded, &st, &diagnostic)
                               : gputd_subtarget_create(target, NULL, &st, &diagnostic);
  if (status != GPUTD_OK)
    tool_fail(tool, "%s%s", gputd_diagnostic_message(&diagnostic), tool_loaded_names(tool));
  LIST_PUSH(&tool->arena, tool->subtargets, st);
  return st;
}

gputd_subtarget *tool_subtarget(Tool *tool, const char *target) {
  gputd_subtarget *st = tool_plain_subtarget(tool, target);
  gputd_diagnostic diagnostic;
  tool_require(tool, tool_change_subtarget(tool, st, &diagnostic), &diagnostic);
  return st;
}
