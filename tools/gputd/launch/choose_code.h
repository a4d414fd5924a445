#ifndef GPUTD_TOOLS_CHOOSE_CODE_H
#define GPUTD_TOOLS_CHOOSE_CODE_H

#include "launching.h"

/* The code object in `file` that suits `target` and has `kernel`, either of which may be NULL if
 * there is no choice. A bare code object or a listing comes back as it is. */
FileContents choose_code(Tool *tool, const char *path, FileContents file, const char *target,
                         const char *kernel);

#endif
