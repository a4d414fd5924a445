/* What the writers of relocatable and loadable objects share. Each adds its sections with their
 * sizes, has them placed in one zeroed buffer, and then fills that in. */
#ifndef GPUTD_OBJECT_AMDGCN_WRITER_H
#define GPUTD_OBJECT_AMDGCN_WRITER_H

#include "object/amdgcn/layout.h"
#include "object/elf_records.h"

#include <assert.h>

/* Where a symbol is in the file's tables. */
typedef struct SymbolEntry {
  uint32_t name, index;
} SymbolEntry;

typedef struct ElfWriter {
  Arena *arena;
  ObjectLayout layout;
  bool is_linked;
  LIST(Elf64_Shdr) sections;
  Text names; /* Of symbols and sections. */
  SymbolEntry *entries;
  uint32_t num_locals, num_entries; /* Of the symbol table. */
  Text note;
  uint32_t note_section, symbol_table, string_table;
  uint32_t debug_sections[NUM_DEBUG_SECTIONS], debug_relocations[NUM_DEBUG_SECTIONS];
  uint64_t section_table_offset;
  char *file;
} ElfWriter;

/* Lays the program out, names its symbols and adds the note. */
ElfWriter gt_elf_start(Arena *arena, const McProgram *program, bool is_linked);
/* Adds a name to the string table, and returns its offset there. */
uint32_t gt_elf_add_name(ElfWriter *w, const char *name);
/* Adds a section header, and returns the section's number. */
uint32_t gt_elf_add_section(ElfWriter *w, const char *name, Elf64_Shdr header);
/* Adds a section of the program's code or data, and sets its `index`. */
void gt_elf_add_contents(ElfWriter *w, McSection *section);
/* The last sections to add. The entries from 1 to `reserved` are the caller's local symbols. */
void gt_elf_add_symbol_table(ElfWriter *w, uint32_t reserved);
/* Gives the sections their offsets, leaving room for `num_segments` program headers, and appends
 * the zeroed file to `out`. */
void gt_elf_allocate(ElfWriter *w, Text *out, unsigned num_segments);
/* Writes the headers, the note, code, data, and the symbols. Addresses must be final. */
void gt_elf_write(const ElfWriter *w, unsigned num_segments);

Elf64_Sym gt_elf_symbol(const ElfWriter *w, uint32_t symbol);

/* debug_sections.c: for a layout that has DWARF. */

/* Returns how many local symbols their relocations need. */
uint32_t gt_elf_add_debug_sections(ElfWriter *w);
/* Once the symbol table is added, and before the file is allocated. */
void gt_elf_link_debug_sections(const ElfWriter *w);
/* Addresses must be final. Those symbols get the entries from `first_symbol` on. */
void gt_elf_write_debug_sections(const ElfWriter *w, uint32_t first_symbol);

/* A section of entries. */
#define ELF_TABLE(type, flags, entry, count)                                                       \
  ((Elf64_Shdr){.sh_type = (type),                                                                 \
                .sh_flags = (flags),                                                               \
                .sh_size = (uint64_t)(count) * sizeof(entry),                                      \
                .sh_addralign = _Alignof(entry),                                                   \
                .sh_entsize = sizeof(entry)})

static inline char *elf_place(const ElfWriter *w, uint32_t section, uint64_t offset) {
  return w->file + w->sections.items[section].sh_offset + offset;
}

static inline void elf_put_entry(const ElfWriter *w, uint32_t section, size_t index,
                                 const void *entry) {
  size_t bytes = w->sections.items[section].sh_entsize;
  assert((index + 1) * bytes <= w->sections.items[section].sh_size && "the table was sized for it");
  memcpy(elf_place(w, section, index * bytes), entry, bytes);
}

/* Linking makes a hidden definition local. */
static inline bool elf_is_local(const ElfWriter *w, const McSymbol *symbol) {
  return symbol->linkage.binding == BINDING_INTERNAL ||
         (w->is_linked && symbol->linkage.visibility == VISIBILITY_HIDDEN);
}

#endif
