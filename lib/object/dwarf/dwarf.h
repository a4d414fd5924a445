/* DWARF 5 for a program's code: a line table, and a tree of inlined calls for each function. It
 * knows no container, whose writer turns the references into relocations or directives. */
#ifndef GPUTD_OBJECT_DWARF_DWARF_H
#define GPUTD_OBJECT_DWARF_DWARF_H

#include "mc/program.h"

/* A kernel or a function. Those of one section are neighbours, in ascending order. */
typedef struct PlacedCode {
  const McKernel *kernel;
  uint32_t section;
  uint64_t offset, section_bytes;
} PlacedCode;

/* The line table is last, since an assembler makes that one itself. */
typedef enum { DEBUG_ABBREV, DEBUG_INFO, DEBUG_RNGLISTS, DEBUG_LINE, NUM_DEBUG_SECTIONS } DebugKind;

extern const char *const gt_debug_section_names[NUM_DEBUG_SECTIONS];

/* Zeros that are to hold the address of a PlacedCode (8 bytes), or an offset into a debug section
 * (4 bytes). */
typedef struct DebugReference {
  uint32_t offset, target, addend;
  bool is_address;
} DebugReference;

typedef struct DebugSection {
  Text bytes;
  LIST(DebugReference) references; /* Ascending. */
} DebugSection;

typedef struct Dwarf {
  Arena *arena;
  const Sources *sources;
  const PlacedCode *codes;
  uint32_t num_codes;
  IndexList files;        /* Those of the line table. The first is the unit's. */
  uint32_t *file_numbers; /* For each of the sources' files: its index there, once it has one. */
  DebugSection sections[NUM_DEBUG_SECTIONS];
} Dwarf;

/* One row of the line table, for the instructions from `inst` to the next row's. */
typedef struct LineRow {
  uint32_t inst;
  uint32_t file, line, column; /* The file is an index into `files`. */
  bool is_statement, ends_prologue;
} LineRow;

typedef LIST(LineRow) LineRows;

Dwarf *gt_build_dwarf(Arena *arena, const Sources *sources, const PlacedCode *codes,
                      uint32_t num_codes);
/* After gt_build_dwarf it adds no file. */
LineRows gt_line_rows(Dwarf *dwarf, const McKernel *kernel);

#endif
