#include "object/amdgcn/call_arrays.h"

#include "object/elf_records.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const CallArray gt_call_arrays[NUM_CALL_ARRAYS] = {
    {".init_array", "__init_array_start", "__init_array_end", SHT_INIT_ARRAY},
    {".fini_array", "__fini_array_start", "__fini_array_end", SHT_FINI_ARRAY}};

const CallArray *gt_call_array_of(const char *section) {
  for (const CallArray *array = gt_call_arrays; array < gt_call_arrays + NUM_CALL_ARRAYS; array++)
    if (is_of_family(section, array->section))
      return array;
  return NULL;
}

uint32_t gt_call_priority(const char *section) {
  enum { NO_PRIORITY = 65536 };
  const char *last = strrchr(section, '.');
  unsigned long priority =
      last && isdigit((unsigned char)last[1]) ? strtoul(last + 1, NULL, 10) : NO_PRIORITY;
  return (uint32_t)MIN(priority, NO_PRIORITY);
}
