/* A text file as clean lines, for the readers of assembly and of logs. */
#ifndef GPUTD_INSPECT_LINES_H
#define GPUTD_INSPECT_LINES_H

#include "inspect/artifact.h"

/* UTF-8, with no line ends, colour codes or trailing blanks. */
typedef LIST(char *) Lines;

/* Both pass over the lines that are not theirs, and return whether any was. */
bool gt_read_assembly(gputd_artifact *artifact, const Lines *lines, Arena *scratch);
bool gt_read_ptxas_log(gputd_artifact *artifact, const Lines *lines);

static inline const char *skip_blanks(const char *text) {
  return text + strspn(text, " \t");
}

/* What follows the first `marker` in `line`, or NULL. */
static inline const char *after(const char *line, const char *marker) {
  const char *found = strstr(line, marker);
  return found ? found + strlen(marker) : NULL;
}

/* Reads a decimal or 0x number and moves past it. False if none starts here, or it is too large. */
bool gt_take_decimal(const char **text, uint32_t *number);

#endif
