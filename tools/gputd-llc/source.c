#include "source.h"

#include "parser.h"
#include "support/text.h"

#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <unistd.h>

/* LLVM's handlers and signal handlers take no context. Taking the LLVM context apart again would
 * only cost time. */
static struct {
  Tool *tool;
  const char *name;
  LLVMContextRef context;
  Text last_words;
} reading;

static int first_line_length(const char *text) {
  return (int)strcspn(text, "\n");
}

static void on_fatal_error(const char *reason) {
  tool_fail(reading.tool, "%s: invalid IR: %.*s", reading.name, first_line_length(reason), reason);
}

/* LLVM's readers trust their input, and some damaged files crash them. */
static void on_crash(int signal_number) {
  (void)signal_number;
  ssize_t written = write(STDERR_FILENO, reading.last_words.data, reading.last_words.length);
  (void)written;
  _exit(EXIT_REFUSED);
}

static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};

typedef struct Handlers {
  struct sigaction actions[COUNT_OF(crashes)];
  stack_t stack;
} Handlers;

static Handlers catch_crashes(Tool *tool) {
  enum { HANDLER_STACK_BYTES = 1 << 16 };
  Handlers old;
  stack_t stack = {.ss_sp = arena_alloc(&tool->arena, HANDLER_STACK_BYTES, 1),
                   .ss_size = HANDLER_STACK_BYTES};
  struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
  sigaltstack(&stack, &old.stack);
  for (size_t i = 0; i < COUNT_OF(crashes); i++)
    sigaction(crashes[i], &action, &old.actions[i]);
  return old;
}

static void restore_handlers(const Handlers *old) {
  for (size_t i = 0; i < COUNT_OF(crashes); i++)
    sigaction(crashes[i], &old->actions[i], NULL);
  sigaltstack(&old->stack, NULL);
}

/* LLVM's reader would only say that it expected something else in line 1. */
static void refuse_other_kinds(Tool *tool, const char *name, FileContents file) {
  static const char *const sources[] = {".hip", ".cu", ".c", ".cpp"};
  const char *ending = strrchr(name, '.');
  if (strncmp(file.data, "\177ELF", 4) == 0)
    tool_fail(tool, "%s: this is an object, not LLVM IR; give Clang -emit-llvm", name);
  if (strncmp(file.data, "\3\2#\7", 4) == 0 || strncmp(file.data, "\7#\2\3", 4) == 0)
    tool_fail(tool, "%s: this is SPIR-V, not LLVM IR; give it to 'gputd compile'", name);
  for (size_t i = 0; ending && i < COUNT_OF(sources); i++)
    if (strcmp(ending, sources[i]) == 0)
      tool_fail(tool, "%s: this is source code, not LLVM IR; run 'clang -c -emit-llvm' on it",
                name);
}

/* LLVM writes "FILE:LINE:COLUMN: error: PROBLEM", and then the line itself. */
static _Noreturn void refuse_syntax(Tool *tool, const char *message) {
  static const char separator[] = ": error: ";
  const char *problem = strstr(message, separator);
  if (!problem)
    tool_fail(tool, "%.*s", first_line_length(message), message);
  int place_length = (int)(problem - message);
  problem += sizeof separator - 1;
  tool_fail(tool, "%.*s: %.*s", place_length, message, first_line_length(problem), problem);
}

/* The verifier writes the problem, and then the values that have it. */
static _Noreturn void refuse_meaning(Tool *tool, LLVMModuleRef module, const char *message) {
  int length = first_line_length(message);
  const char *value = message + length + strspn(message + length, "\n ");
  LLVMValueRef function = find_invalid_function(module);
  Text where = {.arena = &tool->arena};
  gt_text_string(&where, reading.name);
  size_t name_length;
  if (function)
    gt_text_format(&where, ": function '%s'", LLVMGetValueName2(function, &name_length));
  tool_fail(tool, "%s: invalid IR: %.*s%s%.*s", where.data, length, message, *value ? " " : "",
            first_line_length(value), value);
}

LLVMModuleRef parse_llvm(Tool *tool, const char *name, FileContents file, const char *triple) {
  reading.tool = tool;
  reading.name = name;
  reading.context = LLVMContextCreate();
  reading.last_words = (Text){.arena = &tool->arena};
  gt_text_format(&reading.last_words, "%s: error: %s: the file is too damaged for LLVM to read\n",
                 tool->name, name);
  LLVMInstallFatalErrorHandler(on_fatal_error);
  Handlers handlers = catch_crashes(tool);

  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRange(file.data, file.size, name, true);
  char *message;
  LLVMModuleRef module = parse_for_triple(reading.context, buffer, triple, &message);
  LLVMDisposeMemoryBuffer(buffer);
  if (!module) {
    refuse_other_kinds(tool, name, file);
    refuse_syntax(tool, message);
  }
  message = find_invalid_ir(module);
  if (message)
    refuse_meaning(tool, module, message);

  restore_handlers(&handlers);
  return module;
}
