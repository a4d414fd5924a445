/* ELF's arrays of constructors and destructors. A linker joins the sections of each in order of
 * priority, and gives the two ends names. */
#ifndef GPUTD_OBJECT_AMDGCN_CALL_ARRAYS_H
#define GPUTD_OBJECT_AMDGCN_CALL_ARRAYS_H

#include "support/util.h"

#include <string.h>

/* Of sections: ".data" and ".data.x" are of the family ".data". */
static inline bool is_of_family(const char *name, const char *family) {
  size_t length = strlen(family);
  return strncmp(name, family, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

typedef struct CallArray {
  const char *section, *start, *end;
  uint32_t section_type;
} CallArray;

enum { NUM_CALL_ARRAYS = 2 };
extern const CallArray gt_call_arrays[NUM_CALL_ARRAYS];

/* The one that a section of this name is part of, or NULL. */
const CallArray *gt_call_array_of(const char *section);
/* ".init_array.7" has 7. Lower ones come first, and a section with none last. */
uint32_t gt_call_priority(const char *section);

#endif
