/* The subcommands of gputd, in the order that --help lists them. Each lives in its own file, and
 * gets its own name as argv[0]. X(name, summary) */
#ifndef GPUTD_TOOLS_COMMANDS_H
#define GPUTD_TOOLS_COMMANDS_H

#include "common/files.h"
#include "common/json.h"
#include "common/options.h"

#define COMMANDS(X)                                                                                \
  X(compatible, "Say whether code built for one target runs on another")                           \
  /* The end. */

#define DECLARE_COMMAND(name, summary) ToolMain command_##name;
COMMANDS(DECLARE_COMMAND)

#endif
