/* gputd exec: runs a host program with the stand-ins for HIP and OpenCL in place of a GPU's. */
#include "commands.h"
#include "launch/launching.h"
#include "report/timing.h"
#include "runtime/settings.h"
#include "summary.h"

#include <errno.h>
#include <fcntl.h>
#include <gputd/device.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

extern char **environ;

typedef struct ExecCommand {
  Tool *tool;
  const char *target, *compiler, *traced, *trace_path, *report_path;
  StringList allowed, command;
  uint64_t threads, max_steps;
  bool is_strict, times;
} ExecCommand;

static void parse_options(ExecCommand *exec, int argc, char **argv) {
  Tool *tool = exec->tool;
  const Usage usage = {
      .operands = "-- PROGRAM [ARG...]",
      .summary = "Runs a HIP or OpenCL program, unchanged, on a simulated GPU. Findings go to\n"
                 "standard error. The exit status is the program's, or 1 if that is 0 and there\n"
                 "were findings.",
      .min_operands = 1,
      .max_operands = ANY_NUMBER,
      .takes_command = true,
      .options =
          (Option[]){
              {"target", "TARGET",
               "The processor or product (default: one that a HIP program is built for, or "
               "else " DEFAULT_TARGET ")",
               .string = &exec->target},
              {"compiler", "NAME", "Build OpenCL programs with gputd (default) or llc",
               .string = &exec->compiler},
              {"allow", "CHECK", "Do not report " ALLOWED_CHECKS, .list = &exec->allowed},
              {"strict", NULL, "Also report unset registers, and the hazards that LLVM 22 leaves",
               .flag = &exec->is_strict},
              {"max-steps", "N", "Stop a kernel after N instructions in one workgroup",
               .large_number = &exec->max_steps},
              {"threads", "N", "Run workgroups on N threads (default: one for each core)",
               .large_number = &exec->threads},
              {"trace", "TEXT", "Show each instruction of the kernels with TEXT in their names",
               .string = &exec->traced},
              {"timing", NULL, "Also list the kernels' modelled times, and write a timeline",
               .flag = &exec->times},
              {"perfetto", "FILE", "Where the timeline goes (default: PROGRAM.perfetto.json)",
               .string = &exec->trace_path},
              {"report", "FILE", "Write the findings and the times there, as JSON",
               .string = &exec->report_path},
              {"json", NULL, "Write that on standard error, in place of text", .flag = &tool->json},
              {"mattr", "+A,-B", "Turn features on or off, as in llc", .list = &tool->features},
              {"set", "FIELD=VALUE", "Change a described quantity, such as units or memory-mib",
               .list = &tool->settings},
              {0}},
  };
  exec->command = tool_parse(tool, &usage, argc, argv);
  exec->times |= exec->trace_path != NULL;
}

static void check_allowances(Tool *tool, const char *list) {
  char *rest = gt_arena_string(&tool->arena, list, strlen(list));
  for (const char *name; (name = strtok_r(rest, SETTING_SEPARATORS, &rest));)
    launch_allowance(tool, name);
}

/* A long run should not end with nowhere to put its results. */
static void check_folder(Tool *tool, const char *path) {
  const char *slash = path ? strrchr(path, '/') : NULL;
  if (slash && access(gt_arena_string(&tool->arena, path, (size_t)(slash - path) + 1), F_OK) != 0)
    tool_fail(tool, "cannot write %s: %s", path, strerror(errno));
}

/* So that a mistake is not left for the program to meet. */
static void check_options(const ExecCommand *exec) {
  Tool *tool = exec->tool;
  for (uint32_t i = 0; i < exec->allowed.count; i++)
    check_allowances(tool, exec->allowed.items[i]);
  if (!exec->allowed.count && getenv(SETTING_ALLOW))
    check_allowances(tool, getenv(SETTING_ALLOW));
  check_folder(tool, exec->report_path);
  check_folder(tool, exec->trace_path);
  if (exec->compiler && strcmp(exec->compiler, "gputd") != 0 && strcmp(exec->compiler, "llc") != 0)
    tool_fail_usage(tool, "--compiler takes gputd or llc, not '%s'", exec->compiler);
  const char *target = exec->target ? exec->target : getenv(SETTING_TARGET);
  bool is_chosen = target && *target;
  /* Features may suit only the chip that the program will choose. Fields suit any. */
  if (!is_chosen && (tool->features.count || !tool->settings.count))
    return;
  gputd_sim_device *device;
  gputd_diagnostic diagnostic;
  const gputd_subtarget *st = tool_subtarget(tool, is_chosen ? target : DEFAULT_TARGET);
  tool_require(tool, gputd_sim_create_device(st, NULL, &device, &diagnostic), &diagnostic);
  gputd_sim_destroy_device(device);
}

/* ---- The environment. What no option gives is left as the caller has it. ---- */

static void set_variable(const Tool *tool, const char *name, const char *value) {
  if (value && setenv(name, value, true) != 0)
    tool_fail(tool, "cannot set %s: %s", name, strerror(errno));
}

static void set_number(Tool *tool, const char *name, uint64_t value) {
  Text text = {.arena = &tool->arena};
  if (value)
    gt_text_format(&text, "%llu", (unsigned long long)value);
  set_variable(tool, name, text.data);
}

static void set_list(Tool *tool, const char *name, StringList items) {
  Text text = {.arena = &tool->arena};
  for (uint32_t i = 0; i < items.count; i++)
    gt_text_format(&text, "%s%s", i ? "," : "", items.items[i]);
  set_variable(tool, name, text.data);
}

static void pass_options(const ExecCommand *exec) {
  Tool *tool = exec->tool;
  set_variable(tool, SETTING_TARGET, exec->target);
  set_variable(tool, SETTING_COMPILER, exec->compiler);
  set_variable(tool, SETTING_TRACE, exec->traced);
  set_list(tool, SETTING_MATTR, tool->features);
  set_list(tool, SETTING_SET, tool->settings);
  set_list(tool, SETTING_ALLOW, exec->allowed);
  set_number(tool, SETTING_STRICT, exec->is_strict);
  set_number(tool, SETTING_TIMING, exec->times);
  set_number(tool, SETTING_JSON, tool->json);
  set_number(tool, SETTING_THREADS, exec->threads);
  set_number(tool, SETTING_MAX_STEPS, exec->max_steps);
}

static const char *find_stand_ins(Tool *tool) {
  char self[PATH_MAX], folder[PATH_MAX];
  if (!realpath("/proc/self/exe", self))
    tool_fail(tool, "cannot find its own file: %s", strerror(errno));
  strrchr(self, '/')[1] = '\0';
  const char *wanted = gt_concatenate(&tool->arena, self, GPUTD_RUNTIME_FROM_BIN);
  if (!realpath(wanted, folder))
    tool_fail(tool, "cannot find the stand-ins for HIP and OpenCL in %s: %s", wanted,
              strerror(errno));
  if (strchr(folder, ':'))
    tool_fail(tool, "the dynamic loader cannot use %s, as its name has a colon", folder);
  return gt_arena_string(&tool->arena, folder, strlen(folder));
}

static void install_stand_ins(Tool *tool) {
  const char *folder = find_stand_ins(tool), *others = getenv("LD_AUDIT");
  Text auditors = {.arena = &tool->arena};
  gt_text_format(&auditors, "%s/redirect.so%s%s", folder, others && *others ? ":" : "",
                 others ? others : "");
  set_variable(tool, "LD_AUDIT", auditors.data);
  set_variable(tool, "OCL_ICD_VENDORS", folder);
  unsetenv("OCL_ICD_FILENAMES");
}

/* It has no name, so nothing is left behind however this ends. */
static FILE *open_journal(Tool *tool) {
  FILE *journal = tmpfile();
  if (!journal || fcntl(fileno(journal), F_SETFD, FD_CLOEXEC) != 0)
    tool_fail(tool, "cannot make a temporary file: %s", strerror(errno));
  Text path = {.arena = &tool->arena};
  gt_text_format(&path, "/proc/%ld/fd/%d", (long)getpid(), fileno(journal));
  set_variable(tool, SETTING_JOURNAL, path.data);
  return journal;
}

/* ---- The program ---- */

static pid_t start(Tool *tool, StringList command, const sigset_t *mask) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  LIST_PUSH(&tool->arena, command, NULL);
  pid_t child;
  int error = posix_spawnp(&child, command.items[0], NULL, &attributes,
                           (char *const *)command.items, environ);
  posix_spawnattr_destroy(&attributes);
  if (error)
    tool_fail(tool, "cannot run %s: %s", command.items[0], strerror(error));
  return child;
}

/* Returns waitpid's status. A request to end is the program's to handle. A terminal sends its own
 * to both processes, so only those of kill are passed on. */
static int run_program(Tool *tool, StringList command) {
  sigset_t awaited, usual;
  sigemptyset(&awaited);
  const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    sigaddset(&awaited, signals[i]);
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &usual);
  pid_t child = start(tool, command, &usual);
  int status;
  for (siginfo_t received; waitpid(child, &status, WNOHANG) != child;)
    if (sigwaitinfo(&awaited, &received) > 0 && received.si_code == SI_USER)
      kill(child, received.si_signo);
  sigprocmask(SIG_SETMASK, &usual, NULL);
  return status;
}

/* ---- The end ---- */

static const char *trace_path_of(const ExecCommand *exec) {
  const char *program = exec->command.items[0], *slash = strrchr(program, '/');
  return exec->trace_path
             ? exec->trace_path
             : gt_concatenate(&exec->tool->arena, slash ? slash + 1 : program, ".perfetto.json");
}

static json_t *report_of(Summary summary, int exit_status) {
  return json_pack("{s:i, s:O, s:O}", "program_status", exit_status, "findings", summary.findings,
                   "kernels", summary.kernels);
}

static void print_summary(const ExecCommand *exec, Summary summary, int status) {
  Tool *tool = exec->tool;
  Text text = {.arena = &tool->arena};
  gt_text_string(&text, "");
  if (exec->times) {
    summary_write_kernels(&text, summary);
    gt_text_format(&text, "The timeline is in %s.\n", trace_path_of(exec));
  }
  if (WIFSIGNALED(status))
    gt_text_format(&text, "%s: %s was ended by a signal: %s\n", tool->name, exec->command.items[0],
                   strsignal(WTERMSIG(status)));
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV)
    gt_text_string(&text, "  One cause is host code that follows a pointer to device memory.\n");
  if (json_array_size(summary.findings)) {
    gt_text_format(&text, "%s: ", tool->name);
    summary_write_findings(&text, summary);
    gt_text_string(&text, "\n");
  }
  fputs(text.data, stderr);
}

static int conclude(const ExecCommand *exec, Summary summary, int status) {
  Tool *tool = exec->tool;
  int exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
  if (tool->json) {
    json_t *report = report_of(summary, exit_status);
    json_dumpf(report, stderr, JSON_INDENT(2));
    fputc('\n', stderr);
    json_decref(report);
  } else {
    print_summary(exec, summary, status);
  }
  if (exec->report_path)
    tool_stage_json(tool, exec->report_path, report_of(summary, exit_status));
  if (exec->times)
    tool_stage_json(tool, trace_path_of(exec),
                    json_pack("{s:O, s:{s:s}}", "traceEvents", summary.events, "otherData", "note",
                              TIMING_DISCLAIMER));
  tool_commit_files(tool);
  return exit_status || !json_array_size(summary.findings) ? exit_status : EXIT_REFUSED;
}

int command_exec(Tool *tool, int argc, char **argv) {
  ExecCommand exec = {.tool = tool};
  parse_options(&exec, argc, argv);
  check_options(&exec);
  if (strchr(exec.command.items[0], '/'))
    tool_protect_input(tool, exec.command.items[0]);
  pass_options(&exec);
  install_stand_ins(tool);
  FILE *journal = open_journal(tool);
  int status = run_program(tool, exec.command);
  Summary summary = summary_read(tool, journal);
  fclose(journal);
  status = conclude(&exec, summary, status);
  summary_release(summary);
  return status;
}
