/* --load: GPUs that a user describes in a shared library. */
#ifndef GPUTD_TOOLS_LOAD_H
#define GPUTD_TOOLS_LOAD_H

#include "common/tool.h"

/* Adds the library's descriptions to the tool's. Fails if any is wrong, wanted or not. */
void tool_load(Tool *tool, const char *path);
/* NULL if none has this name. */
const gputd_description *tool_find_loaded(const Tool *tool, const char *name);
/* For the end of a message about an unknown name. Empty if nothing is loaded. */
const char *tool_loaded_names(Tool *tool);

#endif
