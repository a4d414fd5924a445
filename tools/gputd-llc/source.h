/* Reading LLVM text or bitcode. */
#ifndef GPUTD_TOOLS_SOURCE_H
#define GPUTD_TOOLS_SOURCE_H

#include "common/files.h"

#include <llvm-c/Types.h>

/* A verified module, which lives until the program ends. Anything else ends it with one line.
 * `triple` may be NULL. */
LLVMModuleRef parse_llvm(Tool *tool, const char *name, FileContents file, const char *triple);

#endif
