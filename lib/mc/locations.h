/* Where a module's code comes from. Records are numbered from 1, and 0 is "none". No table holds a
 * record twice, so equal records have equal numbers. */
#ifndef GPUTD_MC_LOCATIONS_H
#define GPUTD_MC_LOCATIONS_H

#include "support/arena.h"

#include <assert.h>

typedef struct SourceFile {
  uint32_t directory, name; /* Strings. An absolute name has no directory. */
} SourceFile;

typedef struct SourceFunction {
  uint32_t name, linkage_name; /* Strings. */
  uint32_t file, line;         /* Where it is declared. */
} SourceFunction;

/* A function, either as itself or inlined at one place. */
typedef struct SourceFrame {
  uint32_t function;
  uint32_t call;  /* A location, whose own frame has a lower number. */
  uint32_t depth; /* How many calls lead to it. */
} SourceFrame;

/* Line 0 says that the code belongs to its frame, but to no one line. */
typedef struct Location {
  uint32_t file, line, column, frame;
} Location;

enum { DEEPEST_FRAME = 255 };

typedef struct Sources {
  LIST(const char *) strings;
  LIST(SourceFile) files;
  LIST(SourceFunction) functions;
  LIST(SourceFrame) frames;
  LIST(Location) locations;
  uint32_t unit;     /* The file that was compiled. Without it, objects get no DWARF. */
  uint16_t language; /* DWARF's code for it, or 0. */
} Sources;

/* "" for none. */
static inline const char *source_string(const Sources *sources, uint32_t string) {
  assert(string <= sources->strings.count);
  return string ? sources->strings.items[string - 1] : "";
}

static inline SourceFile source_file(const Sources *sources, uint32_t file) {
  assert(file <= sources->files.count);
  return file ? sources->files.items[file - 1] : (SourceFile){0};
}

static inline SourceFunction source_function(const Sources *sources, uint32_t function) {
  assert(function <= sources->functions.count);
  return function ? sources->functions.items[function - 1] : (SourceFunction){0};
}

static inline SourceFrame source_frame(const Sources *sources, uint32_t frame) {
  assert(frame <= sources->frames.count);
  return frame ? sources->frames.items[frame - 1] : (SourceFrame){0};
}

static inline Location source_location(const Sources *sources, uint32_t location) {
  assert(location <= sources->locations.count);
  return location ? sources->locations.items[location - 1] : (Location){0};
}

static inline const char *file_name(const Sources *sources, uint32_t file) {
  return source_string(sources, source_file(sources, file).name);
}

static inline const char *file_directory(const Sources *sources, uint32_t file) {
  return source_string(sources, source_file(sources, file).directory);
}

/* The name, after its directory if it has one. */
const char *gt_file_path(Arena *arena, const Sources *sources, uint32_t file);

#endif
