/* Runs gputd-llc, so that gputd itself needs no LLVM; or for SPIR-V, gputd compile. */
#ifndef GPUTD_TOOLS_COMPILER_H
#define GPUTD_TOOLS_COMPILER_H

#include "common/files.h"

typedef struct Compiled {
  FileContents program;
  const char *error; /* The compiler's message, or NULL. */
} Compiled;

/* Gives what the simulator loads, with the tool's -mattr, --set and --load. `source` holds the
 * contents of `path`. */
Compiled compile_for(Tool *tool, const char *path, FileContents source, const char *target);

bool is_spirv(FileContents file);

#endif
