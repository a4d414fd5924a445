/* Turns --bind and --push into the arguments of a shader that has the default layout. */
#ifndef GPUTD_TOOLS_BINDINGS_H
#define GPUTD_TOOLS_BINDINGS_H

#include "arguments.h"

typedef struct Binding Binding;

typedef struct Bindings {
  LIST(Binding) bound;
  LIST(RunArgument) pushed;
} Bindings;

/* Whether every parameter of the kernel is one of that layout's. */
bool run_is_shader(const gputd_sim_launch *launch);
/* Gives the launch all its arguments. Ends the tool if one is missing or wrong. */
Bindings run_bind(Tool *tool, gputd_sim_launch *launch, StringList binds, StringList pushes,
                  const uint32_t groups[3]);
/* What "0.1", "0.1[2]" or "push.0" names. Ends the tool, and blames `option`, if there is none. */
const RunArgument *run_find_bound(const Tool *tool, const Bindings *bindings, const char *option,
                                  const char *name);

#endif
