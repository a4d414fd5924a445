/* The numbers of gputd run's arguments, as text and as bytes. */
#ifndef GPUTD_TOOLS_NUMBERS_H
#define GPUTD_TOOLS_NUMBERS_H

#include "common/tool.h"
#include "support/text.h"

typedef struct NumberType {
  char name[4]; /* Its first letter tells signed, unsigned and float apart. */
  unsigned bytes;
} NumberType;

/* "u32", "f16" and so on. NULL for any other name. */
const NumberType *run_number_type(const char *name);
/* Takes a list with commas. Ends the tool if anything is wrong with it. */
Text run_read_numbers(Tool *tool, const NumberType *type, const char *text);
/* Each whole element, as text that reads back exactly. */
StringList run_format_numbers(Tool *tool, const NumberType *type, const void *data, size_t size);

#endif
