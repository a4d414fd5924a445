#include "common/options.h"

#include "common/load.h"
#include "support/suggest.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { FIRST_OPTION_CODE = 256, OPERAND_CODE = 1, HELP_COLUMN = 28 };

void tool_print_version(void) {
  puts("gputd " GPUTD_VERSION);
}

static uint64_t size_unit(const char *suffix) {
  static const char *const spellings[] = {"k", "kb", "kib", "m", "mb", "mib"};
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    if (strcasecmp(suffix, spellings[i]) == 0)
      return spellings[i][0] == 'k' ? 1 << 10 : 1 << 20;
  }
  return 0;
}

static uint64_t read_number(const Tool *tool, const char *what, const char *text, uint64_t max,
                            bool is_size) {
  char *end;
  errno = 0;
  uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
  uint64_t unit = *end ? is_size * size_unit(end) : 1;
  if (!isdigit((unsigned char)*text) || unit == 0)
    tool_fail_usage(tool, "%s needs a whole number, not '%s'", what, text);
  if (errno == ERANGE || number > max / unit)
    tool_fail_usage(tool, "%s can be at most %" PRIu64 ", not '%s'", what, max, text);
  return number * unit;
}

uint64_t tool_number(const Tool *tool, const char *what, const char *text, uint64_t max) {
  return read_number(tool, what, text, max, false);
}

uint64_t tool_size(const Tool *tool, const char *what, const char *text, uint64_t max) {
  return read_number(tool, what, text, max, true);
}

static const char *dashes(const Option *option) {
  static const char *const from_llc[] = {"mcpu", "mattr", "mtriple", "march", "filetype"};
  for (size_t i = 0; i < COUNT_OF(from_llc); i++) {
    if (strcmp(option->name, from_llc[i]) == 0)
      return "-";
  }
  return strlen(option->name) <= 2 ? "-" : "--";
}

static void print_option(const Option *option) {
  int width = printf("  %s%s %s", dashes(option), option->name, option->value ? option->value : "");
  if (width >= HELP_COLUMN)
    printf("\n%*s%s\n", HELP_COLUMN, "", option->help);
  else
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_help(const Tool *tool, const Usage *usage) {
  printf("usage: %s [options] %s\n\n%s\n\noptions:\n", tool->name, usage->operands, usage->summary);
  for (const Option *option = usage->options; option->name; option++) {
    if (option->help)
      print_option(option);
  }
  print_option(&(Option){.name = "help", .help = "Show this text"});
  if (usage->notes)
    printf("\n%s\n", usage->notes);
}

static void store(Tool *tool, const Option *option, const char *value) {
  char what[64];
  snprintf(what, sizeof what, "%s%s", dashes(option), option->name);
  bool is_size = option->value && strcmp(option->value, "BYTES") == 0;
  if (option->flag)
    *option->flag = true;
  if (option->string)
    *option->string = value;
  if (option->list)
    LIST_PUSH(&tool->arena, *option->list, value);
  if (option->number)
    *option->number = (uint32_t)read_number(tool, what, value, UINT32_MAX, is_size);
  if (option->large_number)
    *option->large_number = read_number(tool, what, value, UINT64_MAX, is_size);
}

static const Option *option_named(const Usage *usage, const char *name) {
  for (const Option *option = usage->options; option->name; option++) {
    if (strcmp(option->name, name) == 0)
      return option;
  }
  return NULL;
}

/* "--regs=4" gives "regs". */
static const char *name_in(Tool *tool, const char *argument) {
  argument += argument[1] == '-' ? 2 : 1;
  return gt_arena_string(&tool->arena, argument, strcspn(argument, "="));
}

static _Noreturn void refuse(Tool *tool, const Usage *usage, const char *argument) {
  const char *name = name_in(tool, argument);
  bool wants_help = strcmp(name, "help") == 0 || strcmp(name, "h") == 0;
  if (wants_help || strcmp(name, "version") == 0) {
    if (wants_help)
      print_help(tool, usage);
    else
      tool_print_version();
    exit(EXIT_OK);
  }
  const Option *option = option_named(usage, name);
  if (option && option->value)
    tool_fail_usage(tool, "%s%s needs a value: %s", dashes(option), name, option->value);
  if (option)
    tool_fail_usage(tool, "%s%s takes no value", dashes(option), name);
  Suggestion suggestion = {.typed = name};
  for (option = usage->options; option->name; option++)
    gt_suggest_offer(&suggestion, option->name);
  if (!suggestion.best)
    tool_fail_usage(tool, "unknown option '%s'; see '%s --help'", argument, tool->name);
  tool_fail_usage(tool, "unknown option '%s'; did you mean '%s%s'?", argument,
                  dashes(option_named(usage, suggestion.best)), suggestion.best);
}

typedef struct GetoptTables {
  struct option *names;
  char *letters; /* So that a one-letter option's value can be attached, as in -j2. */
} GetoptTables;

static GetoptTables getopt_tables(Arena *arena, const Option *options) {
  size_t count = 0;
  while (options[count].name)
    count++;
  GetoptTables tables = {NEW_ARRAY(arena, struct option, count + 1),
                         NEW_ARRAY(arena, char, 2 * count + 2)};
  char *letter = tables.letters;
  *letter++ = '-'; /* Operands come in their place among the options. */
  for (size_t i = 0; i < count; i++) {
    const Option *option = &options[i];
    tables.names[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                      NULL, FIRST_OPTION_CODE + (int)i};
    if (option->value && !option->name[1]) {
      *letter++ = option->name[0];
      *letter++ = ':';
    }
  }
  return tables;
}

/* NULL also for an abbreviation, which getopt takes but a later option could make ambiguous. */
static const Option *option_for(Tool *tool, const Usage *usage, int code, const char *argument) {
  if (code >= FIRST_OPTION_CODE) {
    const Option *option = &usage->options[code - FIRST_OPTION_CODE];
    return strcmp(option->name, name_in(tool, argument)) == 0 ? option : NULL;
  }
  return option_named(usage, (char[]){(char)code, '\0'});
}

StringList tool_parse(Tool *tool, const Usage *usage, int argc, char **argv) {
  GetoptTables tables = getopt_tables(&tool->arena, usage->options);
  StringList operands = {0};
  opterr = 0;
  optind = 0;
  for (;;) {
    const char *argument = argv[MAX(optind, 1)];
    int code = getopt_long_only(argc, argv, tables.letters, tables.names, NULL);
    if (code == -1)
      break;
    if (code == OPERAND_CODE) {
      LIST_PUSH(&tool->arena, operands, optarg);
      if (usage->takes_command)
        break;
      continue;
    }
    const Option *option = option_for(tool, usage, code, argument);
    if (!option)
      refuse(tool, usage, argument);
    bool has_equals = code < FIRST_OPTION_CODE && argument[2] == '=';
    store(tool, option, has_equals ? optarg + 1 : optarg);
  }
  for (; optind < argc; optind++)
    LIST_PUSH(&tool->arena, operands, argv[optind]);
  if (operands.count < usage->min_operands)
    tool_fail_usage(tool, "expected %s; see '%s --help'", usage->operands, tool->name);
  if (operands.count > usage->max_operands)
    tool_fail_usage(tool, "unexpected '%s'; a name with spaces needs quotes",
                    operands.items[usage->max_operands]);
  for (uint32_t i = 0; i < tool->libraries.count; i++)
    tool_load(tool, tool->libraries.items[i]);
  return operands;
}

unsigned tool_workgroup(Tool *tool, const char *text) {
  uint64_t size = 1;
  for (const char *part = text; part;) {
    size_t length = strcspn(part, strncmp(text, "0x", 2) == 0 ? "," : "x,");
    size *=
        tool_number(tool, "--workgroup", gt_arena_string(&tool->arena, part, length), UINT32_MAX);
    if (size == 0 || size > UINT32_MAX)
      tool_fail_usage(tool, "--workgroup must be from 1 to %u, not '%s'", UINT32_MAX, text);
    part = part[length] ? part + length + 1 : NULL;
  }
  return (unsigned)size;
}

double tool_waves(const Tool *tool, const char *option, const char *text) {
  char *end;
  double waves = strtod(text, &end);
  if (*end || !(waves > 0 && waves < 1e6))
    tool_fail_usage(tool, "%s needs a positive number, not '%s'", option, text);
  return waves;
}
