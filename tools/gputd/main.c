/* gputd: finds the subcommand and runs it. */
#include "commands.h"
#include "support/suggest.h"

#include <stdio.h>

static const struct {
  const char *name, *full_name, *summary;
  ToolMain *run;
} commands[] = {
#define AS_ROW(name, summary) {#name, "gputd " #name, summary, command_##name},
    COMMANDS(AS_ROW)};

static void print_help(FILE *stream) {
  fputs("usage: gputd COMMAND [options]\n\ncommands:\n", stream);
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    fprintf(stream, "  %-12s%s\n", commands[i].name, commands[i].summary);
  fputs("\n'gputd COMMAND --help' describes each. A TARGET is a processor (gfx1100, sm_86, gen9),\n"
        "a code name, a target ID or a product.\n",
        stream);
}

static bool is_flag(const char *argument, const char *name) {
  return strcmp(argument + strspn(argument, "-"), name) == 0;
}

static int dispatch(Tool *tool, int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return EXIT_USAGE;
  }
  if (is_flag(argv[1], "version")) {
    tool_print_version();
    return EXIT_OK;
  }
  if (is_flag(argv[1], "help") || is_flag(argv[1], "h")) {
    if (argc > 2)
      return dispatch(tool, 3, (char *[]){argv[0], argv[2], "--help", NULL});
    print_help(stdout);
    return EXIT_OK;
  }
  Suggestion suggestion = {.typed = argv[1]};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    if (strcmp(argv[1], commands[i].name) == 0) {
      tool->name = commands[i].full_name;
      return commands[i].run(tool, argc - 1, argv + 1);
    }
    gt_suggest_offer(&suggestion, commands[i].name);
  }
  tool_fail_usage(tool, "unknown command '%s'%s", argv[1],
                  suggestion.best ? gt_suggest_hint(&suggestion) : "; see 'gputd --help'");
}

int main(int argc, char **argv) {
  return tool_run("gputd", dispatch, argc, argv);
}
