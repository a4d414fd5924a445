/* A source map is a table with an entry for each dword of code. libdw fills it in. */
#ifndef GPUTD_INSPECT_SOURCE_MAP_H
#define GPUTD_INSPECT_SOURCE_MAP_H

#include "inspect/elf_file.h"

#include <gputd/source_map.h>

typedef struct SourcePlace {
  const char *file; /* Without its directory. NULL if it is unknown. */
  uint32_t line, column;
} SourcePlace;

/* A compile unit, a function, or an inlined call. */
typedef struct SourceScope {
  const char *function;             /* NULL if it is unknown. */
  const struct SourceScope *caller; /* NULL unless it is inlined. */
  SourcePlace call;
  uint32_t unit;
} SourceScope;

typedef struct SourceWord {
  const SourceScope *scope; /* The innermost. */
  const SourcePlace *place;
} SourceWord;

enum { LONGEST_DESCRIPTION = 512 };

struct gputd_source_map {
  gputd_artifact reader; /* For its trap and its memory. */
  /* Where each section of code is among DWARF's addresses. 0 for other sections. */
  uint64_t *addresses;
  size_t num_sections;
  uint64_t start, end; /* Of all the code. */
  SourceWord *words;   /* NULL without debug information. */
  char description[LONGEST_DESCRIPTION];
};

/* Gives the code its addresses, and does a linker's work on the debug sections, in place. False if
 * the file lacks either. */
bool gt_prepare_debug_sections(gputd_source_map *map, const ElfFile *file);
void gt_read_dwarf(gputd_source_map *map, const ElfFile *file);

#endif
