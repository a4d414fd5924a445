/* Options as a table, from which come the parsing, the errors and --help. As in LLVM's tools, an
 * option takes one dash or two, and its value follows a space or an equals sign. */
#ifndef GPUTD_TOOLS_OPTIONS_H
#define GPUTD_TOOLS_OPTIONS_H

#include "common/tool.h"

typedef struct Option {
  const char *name;
  const char *value; /* What --help calls its value. NULL if it takes none. */
  const char *help;  /* NULL hides it, as for a second spelling. */
  /* Where it goes: any of these. An option that is absent leaves them alone. */
  bool *flag; /* Set to true. */
  const char **string;
  StringList *list; /* Gets each value of an option that may be repeated. */
  uint32_t *number; /* Decimal or 0x. If `value` is "BYTES", also with K or M. */
  uint64_t *large_number;
} Option;

#define TARGET_OPTIONS(tool)                                                                       \
  {"mattr", "+A,-B", "Turn features on or off, as in llc", .list = &(tool)->features},             \
      {"set", "FIELD=VALUE", "Change a described quantity", .list = &(tool)->settings},            \
      LOAD_OPTION(tool)
#define LOAD_OPTION(tool)                                                                          \
  {"load", "FILE.so", "Add the GPUs that this library describes", .list = &(tool)->libraries}
#define JSON_OPTION(tool) {"json", NULL, "Write JSON", .flag = &(tool)->json}

enum { ANY_NUMBER = INT32_MAX };

typedef struct Usage {
  const char *operands; /* "TARGET KEY..." */
  const char *summary;
  unsigned min_operands, max_operands;
  const Option *options; /* Ends in {0}. */
  const char *notes;     /* Examples and the like, for the end of --help. May be NULL. */
  bool takes_command;    /* All from the first operand on is another program's. */
} Usage;

/* Returns the operands, with --load done. Exits after --help, --version or wrong usage. */
StringList tool_parse(Tool *tool, const Usage *usage, int argc, char **argv);

/* Reads `text` as Option.number does. `what` names it if it is wrong usage. */
uint64_t tool_number(const Tool *tool, const char *what, const char *text, uint64_t max);
/* The same for a count of bytes, which may end in K or M. */
uint64_t tool_size(const Tool *tool, const char *what, const char *text, uint64_t max);
/* --workgroup's "256", or the dimensions of a launch: "16x16", "8,8,4". */
unsigned tool_workgroup(Tool *tool, const char *text);
/* A positive number of waves, whole or not. */
double tool_waves(const Tool *tool, const char *option, const char *text);

void tool_print_version(void);

#endif
