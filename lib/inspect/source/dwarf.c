/* Walks each compile unit with libdw, and marks the dwords of code with their scopes and lines. An
 * inner scope comes later, and so replaces the one around it. */
#include "inspect/source/map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Four frames with such names fit a description. */
enum { DEEPEST_NEST = 1000, LONGEST_NAME = 40 };

typedef struct UnitReader {
  gputd_source_map *map;
  Arena *arena;
  uint32_t number;
  Dwarf_Files *files;
  /* The last file's name, as libdw has it and as it is shown. */
  const char *path, *file;
} UnitReader;

static _Noreturn void damaged(gputd_source_map *map) {
  gt_refuse(&map->reader, "its DWARF is damaged: %s", dwarf_errmsg(-1));
}

static const char *shorten(Arena *arena, const char *name) {
  size_t length = strlen(name);
  const char *start = gt_printable(arena, name, MIN(length, LONGEST_NAME));
  return length > LONGEST_NAME ? gt_concatenate(arena, start, "...") : start;
}

static const char *show_file(UnitReader *r, const char *path) {
  if (path && path != r->path) {
    const char *slash = strrchr(path, '/');
    r->path = path;
    r->file = shorten(r->arena, slash ? slash + 1 : path);
  }
  return path ? r->file : NULL;
}

typedef struct WordRange {
  SourceWord *first, *end;
} WordRange;

static WordRange words_between(const gputd_source_map *map, uint64_t start, uint64_t end) {
  start = MAX(start, map->start);
  end = MIN(end, map->end);
  if (start >= end)
    return (WordRange){map->words, map->words};
  return (WordRange){&map->words[(start - map->start) / 4],
                     &map->words[divide_up(end - map->start, 4)]};
}

/* Returns whether the entry has any code. What a linker has dropped starts outside the code. */
static bool mark_scope(const UnitReader *r, Dwarf_Die *entry, const SourceScope *scope) {
  bool has_code = false;
  Dwarf_Addr base, start, end;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
    WordRange words = words_between(r->map, start, start < r->map->start ? start : end);
    has_code |= words.first < words.end;
    for (SourceWord *word = words.first; word < words.end; word++)
      word->scope = scope;
  }
  return has_code;
}

static bool read_number(Dwarf_Die *entry, unsigned name, Dwarf_Word *number) {
  Dwarf_Attribute attribute;
  return dwarf_formudata(dwarf_attr(entry, name, &attribute), number) == 0;
}

static SourcePlace call_site(UnitReader *r, Dwarf_Die *entry) {
  Dwarf_Word file, line, column;
  if (!read_number(entry, DW_AT_call_file, &file) || !read_number(entry, DW_AT_call_line, &line))
    return (SourcePlace){0};
  return (SourcePlace){show_file(r, dwarf_filesrc(r->files, file, NULL, NULL)), (uint32_t)line,
                       read_number(entry, DW_AT_call_column, &column) ? (uint32_t)column : 0};
}

/* NULL for a function that has no code. */
static const SourceScope *read_function(UnitReader *r, Dwarf_Die *entry,
                                        const SourceScope *caller) {
  SourceScope *scope = NEW(r->arena, SourceScope);
  if (!mark_scope(r, entry, scope))
    return NULL;
  const char *name = dwarf_diename(entry);
  *scope = (SourceScope){name && *name ? shorten(r->arena, name) : NULL, caller,
                         call_site(r, entry), r->number};
  return scope;
}

static void read_children(UnitReader *r, Dwarf_Die *parent, const SourceScope *outer,
                          unsigned depth) {
  Dwarf_Die entry;
  int status = depth < DEEPEST_NEST ? dwarf_child(parent, &entry) : 1;
  for (; status == 0; status = dwarf_siblingof(&entry, &entry)) {
    int tag = dwarf_tag(&entry);
    const SourceScope *scope = NULL;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
      scope = read_function(r, &entry, tag == DW_TAG_subprogram ? NULL : outer);
    else if (tag == DW_TAG_namespace || tag == DW_TAG_lexical_block)
      scope = outer;
    if (scope)
      read_children(r, &entry, scope, depth + 1);
  }
  if (status < 0)
    damaged(r->map);
}

/* The rows of code that a linker has dropped may reach into another unit's code. */
static void mark_row(UnitReader *r, Dwarf_Line *row, Dwarf_Line *next) {
  Dwarf_Addr start, end;
  int line, column;
  bool ends_sequence;
  if (dwarf_lineaddr(row, &start) || dwarf_lineaddr(next, &end) || dwarf_lineno(row, &line) ||
      dwarf_linecol(row, &column) || dwarf_lineendsequence(row, &ends_sequence) || ends_sequence)
    return;
  SourcePlace *place = NEW(r->arena, SourcePlace);
  *place =
      (SourcePlace){show_file(r, dwarf_linesrc(row, NULL, NULL)), (uint32_t)line, (uint32_t)column};
  WordRange words = words_between(r->map, start, end);
  for (SourceWord *word = words.first; word < words.end; word++)
    if (word->scope && word->scope->unit == r->number)
      word->place = place;
}

static void read_unit(gputd_source_map *map, Dwarf_Die *unit, uint32_t number) {
  UnitReader r = {.map = map, .arena = &map->reader.arena, .number = number};
  SourceScope *scope = NEW(r.arena, SourceScope);
  scope->unit = number;
  Dwarf_Lines *rows;
  size_t num_rows;
  if (!dwarf_hasattr(unit, DW_AT_stmt_list) || !mark_scope(&r, unit, scope))
    return;
  if (dwarf_getsrclines(unit, &rows, &num_rows) || dwarf_getsrcfiles(unit, &r.files, NULL))
    damaged(map);
  read_children(&r, unit, scope, 0);
  for (size_t i = 0; i + 1 < num_rows; i++)
    mark_row(&r, dwarf_onesrcline(rows, i), dwarf_onesrcline(rows, i + 1));
}

static void end_dwarf(void *dwarf) {
  dwarf_end(dwarf);
}

void gt_read_dwarf(gputd_source_map *map, const ElfFile *file) {
  Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
  if (!dwarf)
    damaged(map);
  gt_hold(&map->reader, dwarf, end_dwarf);
  map->words = NEW_ARRAY(&map->reader.arena, SourceWord, divide_up(map->end - map->start, 4));
  Dwarf_CU *unit = NULL;
  Dwarf_Die entry;
  for (uint32_t number = 0;; number++) {
    int status = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL);
    if (status < 0)
      damaged(map);
    if (status)
      return;
    if (entry.addr)
      read_unit(map, &entry, number);
  }
}
