/* The subcommands of gputd, in the order that --help lists them. Each lives in its own file, and
 * gets its own name as argv[0]. X(name, summary) */
#ifndef GPUTD_TOOLS_COMMANDS_H
#define GPUTD_TOOLS_COMMANDS_H

#include "common/files.h"
#include "common/json.h"
#include "common/options.h"

#define COMMANDS(X)                                                                                \
  X(targets, "List the processors and products")                                                   \
  X(info, "Show the whole description of a target")                                                \
  X(query, "Print single values")                                                                  \
  X(diff, "Show what differs between two targets")                                                 \
  X(export, "Write the database as JSON, Markdown or TableGen")                                    \
  X(compatible, "Say whether code built for one target runs on another")                           \
  X(occupancy, "Say how many waves fit, what limits them and what would help")                     \
  X(coalesce, "Give the transactions of a global memory access")                                   \
  X(banks, "Give the bank conflicts of an LDS access")                                             \
  X(plot, "Draw occupancy against registers, LDS and workgroup size")                              \
  X(inspect, "Show the kernels in a compiler's output, with their occupancy")                      \
  X(check, "Fail if kernels exceed limits or regress from a baseline")                             \
  X(compile, "Compile gputd's own IR, without LLVM")                                               \
  X(verify, "Hold a modelled target's listing to the hardware's rules")                            \
  X(run, "Run a kernel in the simulator")                                                          \
  X(exec, "Run a HIP or OpenCL program on a simulated GPU")                                        \
  X(compare, "Compile and time a kernel for several GPUs, side by side")                           \
  /* The end. */

#define DECLARE_COMMAND(name, summary) ToolMain command_##name;
COMMANDS(DECLARE_COMMAND)

#endif
