/* printf as C and OpenCL C define it, for a format and arguments that cannot be trusted. */
#ifndef GPUTD_SIM_SERVICES_FORMAT_H
#define GPUTD_SIM_SERVICES_FORMAT_H

#include "support/text.h"

/* The bytes that a kernel has passed. With `sizes`, as in OpenCL, each argument has its own size.
 * Without, as in HIP, each is a word of 8 bytes, or a string that is padded to whole words. */
typedef struct PrintfArguments {
  const char *next;
  size_t left;
  const uint32_t *sizes;
  uint32_t num_sizes;
} PrintfArguments;

/* These give false or NULL if the next argument is missing, or a string has no end. */
bool gt_take_printf_word(PrintfArguments *arguments, uint64_t *word);
const char *gt_take_printf_string(PrintfArguments *arguments);

/* A conversion that is unknown or lacks its argument is copied as it is, and %n does nothing. */
void gt_format_printf(Text *out, const char *format, PrintfArguments *arguments);

#endif
