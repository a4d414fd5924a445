/* Small pieces of text that the reports and charts share. */
#ifndef GPUTD_INSPECT_FORMAT_H
#define GPUTD_INSPECT_FORMAT_H

#include "support/text.h"

#include <gputd/occupancy.h>

typedef struct Short {
  char text[32];
} Short;

/* At most two decimals, and a point in every locale. */
Short gt_decimal(double value);
/* "64K" where that is exact. */
Short gt_short_bytes(uint32_t bytes);

/* As the text of an element or a quoted attribute, in HTML and XML alike. */
void gt_append_escaped(Text *out, const char *text);
/* gputd_explain_occupancy's text; empty if there is nothing to say. */
const char *gt_explanation(Arena *arena, const gputd_subtarget *st, const gputd_launch *launch,
                           gputd_topic topic);

#endif
