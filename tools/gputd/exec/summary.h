/* What gputd exec says at the end, from the journal of runtime/settings.h. */
#ifndef GPUTD_TOOLS_EXEC_SUMMARY_H
#define GPUTD_TOOLS_EXEC_SUMMARY_H

#include "common/json.h"
#include "support/text.h"

#include <stdio.h>

/* Each is a JSON array, which the caller releases. */
typedef struct Summary {
  json_t *findings;
  json_t *kernels; /* The totals of each, the slowest first. */
  json_t *events;  /* In the Trace Event format. */
} Summary;

Summary summary_read(Tool *tool, FILE *journal);
void summary_release(Summary summary);

/* "3 findings: 2 out of bounds, 1 race" */
void summary_write_findings(Text *out, Summary summary);
void summary_write_kernels(Text *out, Summary summary);

#endif
