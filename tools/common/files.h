/* Reading and writing whole files. "-" means standard input or output. Failure ends the tool. */
#ifndef GPUTD_TOOLS_FILES_H
#define GPUTD_TOOLS_FILES_H

#include "common/tool.h"

typedef struct FileContents {
  char *data; /* In the tool's arena, with a NUL after it. */
  size_t size;
} FileContents;

FileContents tool_read_file(Tool *tool, const char *path);

/* The file appears whole or not at all, and an earlier one survives any failure. */
void tool_write_file(Tool *tool, const char *path, const void *data, size_t size);

#endif
