#include "inspect/source/map.h"

#include "support/writer.h"

#include <stdlib.h>

/* Of a deep nest of calls, the innermost say what happened and the outermost where. */
enum { INNER_FRAMES = 2, OUTER_FRAMES = 2 };

static gputd_status read_map(gputd_source_map *map, const void *bytes, size_t size,
                             gputd_diagnostic *diagnostic) {
  gputd_artifact *reader = &map->reader;
  reader->arena.trap = &reader->trap;
  if (TRAPPED(&reader->trap))
    return gt_recover(reader, diagnostic);
  if (!starts_with((Bytes){bytes, size}, ELFMAG))
    gt_refuse(reader, "not a code object: it has no ELF header");
  uint8_t *copy = gt_hold(reader, malloc(size), free);
  ElfFile file = gt_open_elf(reader, (Bytes){memcpy(copy, bytes, size), size});
  if (gt_prepare_debug_sections(map, &file))
    gt_read_dwarf(map, &file);
  while (reader->num_held)
    gt_release_last(reader);
  return GPUTD_OK;
}

gputd_status gputd_source_map_create(const void *bytes, size_t size, gputd_source_map **map,
                                     gputd_diagnostic *diagnostic) {
  *map = calloc(1, sizeof **map);
  if (!*map)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  gputd_status status = read_map(*map, bytes, size, diagnostic);
  if (status != GPUTD_OK) {
    gputd_source_map_destroy(*map);
    *map = NULL;
  }
  return status;
}

void gputd_source_map_destroy(gputd_source_map *map) {
  if (map)
    gt_arena_free(&map->reader.arena);
  free(map);
}

static void write_frame(Writer *out, SourcePlace place, const char *function) {
  if (place.file && place.line)
    gt_write(out, "%s:%u", place.file, place.line);
  else
    gt_write(out, "an unknown line");
  if (place.file && place.line && place.column)
    gt_write(out, ":%u", place.column);
  if (function)
    gt_write(out, " in %s", function);
}

/* Clang makes an OpenCL kernel a call of a function of the same name, which the source lacks. */
static bool has_caller(const SourceScope *scope) {
  const SourceScope *caller = scope->caller;
  return caller && (caller->caller || !caller->function || !scope->function ||
                    strcmp(caller->function, scope->function) != 0);
}

static void write_callers(Writer *out, const SourceScope *scope) {
  unsigned count = 0;
  for (const SourceScope *inner = scope; has_caller(inner); inner = inner->caller)
    count++;
  for (unsigned frame = 1; frame <= count; frame++, scope = scope->caller) {
    bool is_shown = frame < INNER_FRAMES || count - frame < OUTER_FRAMES;
    if (is_shown) {
      gt_write(out, ", inlined at ");
      write_frame(out, scope->call, scope->caller->function);
    } else if (frame == INNER_FRAMES) {
      gt_write(out, ", ...");
    }
  }
}

const char *gputd_source_map_describe(gputd_source_map *map, uint32_t section, uint64_t offset) {
  if (!map->words || section >= map->num_sections || !map->addresses[section] ||
      offset >= map->end - map->addresses[section])
    return NULL;
  SourceWord word = map->words[(map->addresses[section] + offset - map->start) / 4];
  if (!word.place || (!word.place->line && !word.scope->function))
    return NULL;
  Writer out = writer_for(map->description, sizeof map->description);
  write_frame(&out, *word.place, word.scope->function);
  write_callers(&out, word.scope);
  return map->description;
}
