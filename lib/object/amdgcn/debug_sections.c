/* Puts DWARF in an ELF file. A relocation goes by a section's symbol and not by a function's, which
 * a linker may bind to another object's definition. */
#include "object/amdgcn/writer.h"

static void add_relocations(ElfWriter *w, DebugKind kind) {
  uint32_t count = w->layout.dwarf->sections[kind].references.count;
  if (!count)
    return;
  Elf64_Shdr header = ELF_TABLE(SHT_RELA, SHF_INFO_LINK, Elf64_Rela, count);
  header.sh_info = w->debug_sections[kind];
  const char *name = gt_concatenate(w->arena, ".rela", gt_debug_section_names[kind]);
  w->debug_relocations[kind] = gt_elf_add_section(w, name, header);
}

/* The debug sections have a symbol each, and then the layout's. */
uint32_t gt_elf_add_debug_sections(ElfWriter *w) {
  for (DebugKind kind = 0; kind < NUM_DEBUG_SECTIONS; kind++) {
    Elf64_Shdr header = {.sh_type = SHT_PROGBITS,
                         .sh_size = w->layout.dwarf->sections[kind].bytes.length,
                         .sh_addralign = 1};
    w->debug_sections[kind] = gt_elf_add_section(w, gt_debug_section_names[kind], header);
    if (!w->is_linked)
      add_relocations(w, kind);
  }
  return w->is_linked ? 0 : NUM_DEBUG_SECTIONS + w->layout.num_sections;
}

void gt_elf_link_debug_sections(const ElfWriter *w) {
  for (DebugKind kind = 0; kind < NUM_DEBUG_SECTIONS; kind++)
    if (w->debug_relocations[kind])
      w->sections.items[w->debug_relocations[kind]].sh_link = w->symbol_table;
}

static void write_symbols(const ElfWriter *w, uint32_t first_symbol) {
  for (uint32_t i = 0; i < NUM_DEBUG_SECTIONS + w->layout.num_sections; i++) {
    uint32_t section = i < NUM_DEBUG_SECTIONS ? w->debug_sections[i]
                                              : w->layout.sections[i - NUM_DEBUG_SECTIONS].index;
    Elf64_Sym symbol = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                        .st_shndx = (uint16_t)section};
    elf_put_entry(w, w->symbol_table, first_symbol + i, &symbol);
  }
}

static Elf64_Rela relocation_of(const ElfWriter *w, DebugReference reference,
                                uint32_t first_symbol) {
  if (!reference.is_address)
    return (Elf64_Rela){reference.offset,
                        ELF64_R_INFO(first_symbol + reference.target, RELOC_ABS32),
                        reference.addend};
  const PlacedCode *code = &w->layout.dwarf->codes[reference.target];
  return (Elf64_Rela){reference.offset,
                      ELF64_R_INFO(first_symbol + NUM_DEBUG_SECTIONS + code->section, RELOC_ABS64),
                      (int64_t)code->offset};
}

static void resolve(const ElfWriter *w, char *bytes, DebugReference reference) {
  if (!reference.is_address) {
    gt_mc_relocate(bytes + reference.offset, RELOC_ABS32, 0, reference.addend);
    return;
  }
  const PlacedCode *code = &w->layout.dwarf->codes[reference.target];
  gt_mc_relocate(bytes + reference.offset, RELOC_ABS64, 0,
                 w->layout.sections[code->section].address + code->offset);
}

void gt_elf_write_debug_sections(const ElfWriter *w, uint32_t first_symbol) {
  if (!w->is_linked)
    write_symbols(w, first_symbol);
  for (DebugKind kind = 0; kind < NUM_DEBUG_SECTIONS; kind++) {
    const DebugSection *section = &w->layout.dwarf->sections[kind];
    char *bytes = elf_place(w, w->debug_sections[kind], 0);
    memcpy(bytes, section->bytes.data, section->bytes.length);
    for (uint32_t i = 0; i < section->references.count; i++) {
      if (w->is_linked) {
        resolve(w, bytes, section->references.items[i]);
        continue;
      }
      Elf64_Rela entry = relocation_of(w, section->references.items[i], first_symbol);
      elf_put_entry(w, w->debug_relocations[kind], i, &entry);
    }
  }
}
