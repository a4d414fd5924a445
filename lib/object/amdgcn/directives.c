#include "object/amdgcn/directives.h"

#include <inttypes.h>

enum { BYTES_PER_LINE = 16, ZEROS_WORTH_A_LINE = 16 };

#define CODE_LABEL ".Lcode%u_%" PRIu64

void gt_mc_print_bytes(Text *out, const uint8_t *bytes, uint64_t start, uint64_t end) {
  while (start < end) {
    uint64_t zeros_end = bytes ? start : end;
    while (zeros_end < end && bytes[zeros_end] == 0)
      zeros_end++;
    if (!bytes || zeros_end - start >= ZEROS_WORTH_A_LINE) {
      gt_text_format(out, "\t.zero\t%" PRIu64 "\n", zeros_end - start);
      start = zeros_end;
      continue;
    }
    for (unsigned i = 0; i < BYTES_PER_LINE && start < end; i++)
      gt_text_format(out, "%s%u", i ? "," : "\t.byte\t", bytes[start++]);
    gt_text_string(out, "\n");
  }
}

static void print_path(Text *out, const char *path) {
  gt_text_string(out, " \"");
  for (const unsigned char *c = (const unsigned char *)path; *c; c++) {
    bool is_plain = *c >= ' ' && *c <= '~' && *c != '"' && *c != '\\';
    gt_text_format(out, is_plain ? "%c" : "\\%03o", *c);
  }
  gt_text_string(out, "\"");
}

/* llvm-mc takes any file that has the name of file 0 for that one, whatever its directory. */
void gt_mc_print_files(Text *out, const Dwarf *dwarf) {
  const Sources *sources = dwarf->sources;
  for (uint32_t i = 0; i < dwarf->files.count; i++) {
    uint32_t file = dwarf->files.items[i];
    gt_text_format(out, "\t.file\t%u", i);
    if (i && source_file(sources, file).name == source_file(sources, sources->unit).name) {
      print_path(out, gt_file_path(out->arena, sources, file));
    } else {
      print_path(out, file_directory(sources, file));
      print_path(out, file_name(sources, file));
    }
    gt_text_string(out, "\n");
  }
}

void gt_mc_print_row(Text *out, LineRow row) {
  gt_text_format(out, "\t.loc\t%u %u %u%s is_stmt %d\n", row.file, row.line, row.column,
                 row.ends_prologue ? " prologue_end" : "", row.is_statement);
}

void gt_mc_print_code_label(Text *out, uint32_t section, uint64_t offset) {
  gt_text_format(out, CODE_LABEL ":\n", section, offset);
}

static void print_section(Text *out, const Dwarf *dwarf, const DebugSection *section) {
  const uint8_t *bytes = (const uint8_t *)section->bytes.data;
  uint64_t printed = 0;
  for (uint32_t i = 0; i < section->references.count; i++) {
    DebugReference reference = section->references.items[i];
    gt_mc_print_bytes(out, bytes, printed, reference.offset);
    if (reference.is_address)
      gt_text_format(out, "\t.quad\t" CODE_LABEL "\n", dwarf->codes[reference.target].section,
                     dwarf->codes[reference.target].offset);
    else
      gt_text_format(out, "\t.long\t.L%s+%u\n", gt_debug_section_names[reference.target],
                     reference.addend);
    printed = reference.offset + (reference.is_address ? sizeof(uint64_t) : sizeof(uint32_t));
  }
  gt_mc_print_bytes(out, bytes, printed, section->bytes.length);
}

void gt_mc_print_debug_sections(Text *out, const Dwarf *dwarf) {
  for (DebugKind kind = 0; kind < NUM_DEBUG_SECTIONS; kind++) {
    const char *name = gt_debug_section_names[kind];
    gt_text_format(out, "\n\t.section\t%s,\"\",@progbits\n.L%s:\n", name, name);
    if (kind != DEBUG_LINE)
      print_section(out, dwarf, &dwarf->sections[kind]);
  }
}
