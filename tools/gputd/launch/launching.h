/* What gputd run and gputd compare share: the options that describe a launch. */
#ifndef GPUTD_TOOLS_LAUNCHING_H
#define GPUTD_TOOLS_LAUNCHING_H

#include "bindings.h"
#include "common/files.h"
#include "common/json.h"
#include "common/options.h"

typedef struct LaunchOptions {
  const char *kernel, *global, *local, *groups, *offset;
  StringList spellings, binds, pushes, allowed;
  uint64_t max_steps, dynamic_lds;
  bool is_cooperative;
} LaunchOptions;

#define ALLOWED_CHECKS "races, divergent-barriers, early-exits, undefined or llvm-22-hazards"
#define DEFAULT_LAUNCH_OPTIONS {.offset = "0", .max_steps = GPUTD_SIM_DEFAULT_MAX_STEPS}

/* clang-format off */
#define LAUNCH_OPTIONS(options)                                                                    \
  {"kernel", "NAME", "Which kernel, if there are several", .string = &(options)->kernel},          \
  {"global", "X[,Y,Z]", "The work-items of the launch", .string = &(options)->global},             \
  {"local", "X[,Y,Z]", "The work-items of a workgroup", .string = &(options)->local},              \
  {"groups", "X[,Y,Z]", "The workgroups of the launch, in place of --global",                      \
   .string = &(options)->groups},                                                                  \
  {"offset", "X[,Y,Z]", "The first global ID (default 0)", .string = &(options)->offset},          \
  {"arg", "ARG", "The next argument; see below", .list = &(options)->spellings},                   \
  {"bind", "SET.BINDING=ARG", "A shader's buffer, image or sampler", .list = &(options)->binds},   \
  {"push", "ARG", "A shader's next push constant", .list = &(options)->pushes},                    \
  {"dynamic-lds", "BYTES", "LDS for HIP's extern __shared__ arrays",                               \
   .large_number = &(options)->dynamic_lds},                                                       \
  {"cooperative", NULL, "Let the kernel use a barrier across the grid",                            \
   .flag = &(options)->is_cooperative},                                                            \
  {"max-steps", "N", "The step limit: instructions in one workgroup (default 50000000)",           \
   .large_number = &(options)->max_steps},                                                         \
  {"allow", "CHECK", "Do not stop at " ALLOWED_CHECKS, .list = &(options)->allowed}
/* clang-format on */

/* One of the two is empty. */
typedef struct LaunchArguments {
  LIST(RunArgument) listed; /* From --arg. */
  Bindings bindings;
  bool is_shader;
} LaunchArguments;

/* Ends the tool if some exclude each other. */
void launch_check_options(const Tool *tool, const LaunchOptions *options);

/* The caller unloads it. */
gputd_sim_program *launch_load(Tool *tool, const char *path, FileContents code);
StringList launch_symbols(Tool *tool, const gputd_sim_program *program);
/* The symbol of the C++ kernel whose name in the source is `typed`, or else `typed` itself. */
const char *launch_symbol_of(Tool *tool, StringList symbols, const char *typed);

/* Makes a program run on `device`: a product, or a chip from --load, that its code suits. */
gputd_status launch_move_to(Tool *tool, gputd_sim_program *program, const char *device,
                            gputd_diagnostic *diagnostic);

/* Of the kernel that --kernel names, by its symbol or as C++ spells it. The caller destroys it. */
gputd_sim_launch *launch_create(Tool *tool, const LaunchOptions *options,
                                gputd_sim_program *program);

/* Fills in the sizes that the options lack, and the arguments if they have none. Such a launch
 * may race. */
void launch_generate_missing(Tool *tool, LaunchOptions *options, const gputd_sim_launch *launch);

/* What a value of --allow sets. */
gputd_sim_option launch_allowance(const Tool *tool, const char *name);
void launch_set(const Tool *tool, gputd_sim_launch *launch, gputd_sim_option option,
                uint64_t value);
/* Turns --groups into --global and --local. */
void launch_count_work_items(Tool *tool, LaunchOptions *options, const gputd_sim_launch *launch);
/* Sets the options and adds the arguments. */
LaunchArguments launch_configure(Tool *tool, const LaunchOptions *options,
                                 gputd_sim_launch *launch);
gputd_status launch_run(Tool *tool, const LaunchOptions *options, gputd_sim_launch *launch,
                        gputd_diagnostic *diagnostic);

#endif
