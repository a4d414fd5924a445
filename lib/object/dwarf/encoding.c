#include "object/dwarf/encoding.h"

const char *const gt_debug_section_names[NUM_DEBUG_SECTIONS] = {".debug_abbrev", ".debug_info",
                                                                ".debug_rnglists", ".debug_line"};

void gt_put_fixed(DebugSection *section, uint64_t value, unsigned bytes) {
  assert(bytes <= sizeof value);
  gt_text_bytes(&section->bytes, &value, bytes);
}

void gt_put_unsigned(DebugSection *section, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    put_byte(section, 0x80 | (value & 0x7f));
  put_byte(section, (unsigned)value);
}

void gt_put_signed(DebugSection *section, int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7)
    put_byte(section, 0x80 | (value & 0x7f));
  put_byte(section, value & 0x7f);
}

void gt_put_string(DebugSection *section, const char *text) {
  gt_text_bytes(&section->bytes, text, strlen(text) + 1);
}

void gt_put_address(DebugSection *section, uint32_t code) {
  LIST_PUSH(section->bytes.arena, section->references,
            (DebugReference){section->bytes.length, code, 0, true});
  gt_put_fixed(section, 0, ADDRESS_BYTES);
}

void gt_put_offset(DebugSection *section, DebugKind target, uint32_t offset) {
  LIST_PUSH(section->bytes.arena, section->references,
            (DebugReference){section->bytes.length, target, offset, false});
  gt_put_fixed(section, 0, OFFSET_BYTES);
}

uint32_t gt_start_length(DebugSection *section) {
  gt_put_fixed(section, 0, OFFSET_BYTES);
  return section->bytes.length;
}

void gt_end_length(DebugSection *section, uint32_t start) {
  uint32_t length = section->bytes.length - start;
  memcpy(section->bytes.data + start - OFFSET_BYTES, &length, OFFSET_BYTES);
}

/* A name without a directory is in the unit's. */
static bool is_unit_file(const Sources *sources, uint32_t file) {
  SourceFile named = source_file(sources, file);
  return !file || file == sources->unit ||
         (!named.directory && named.name == source_file(sources, sources->unit).name);
}

uint32_t gt_file_number(Dwarf *dwarf, uint32_t file) {
  if (is_unit_file(dwarf->sources, file))
    return 0;
  if (!dwarf->file_numbers[file]) {
    dwarf->file_numbers[file] = dwarf->files.count;
    LIST_PUSH(dwarf->arena, dwarf->files, file);
  }
  return dwarf->file_numbers[file];
}

Dwarf *gt_build_dwarf(Arena *arena, const Sources *sources, const PlacedCode *codes,
                      uint32_t num_codes) {
  Dwarf *dwarf = NEW(arena, Dwarf);
  *dwarf = (Dwarf){.arena = arena,
                   .sources = sources,
                   .codes = codes,
                   .num_codes = num_codes,
                   .file_numbers = NEW_ARRAY(arena, uint32_t, (size_t)sources->files.count + 1)};
  LIST_PUSH(arena, dwarf->files, sources->unit);
  for (DebugKind kind = 0; kind < NUM_DEBUG_SECTIONS; kind++)
    dwarf->sections[kind].bytes.arena = arena;
  gt_write_debug_info(dwarf);
  gt_write_debug_line(dwarf);
  return dwarf;
}
