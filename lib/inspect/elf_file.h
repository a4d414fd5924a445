/* An ELF file opened with libelf, whose sections are known to lie within it. */
#ifndef GPUTD_INSPECT_ELF_FILE_H
#define GPUTD_INSPECT_ELF_FILE_H

#include "inspect/artifact.h"

#include <gelf.h>

typedef struct ElfFile {
  gputd_artifact *artifact;
  Bytes bytes;
  Elf *elf;
  GElf_Ehdr header;
  size_t num_sections, section_names;
} ElfFile;

typedef struct ElfSection {
  const char *name;
  GElf_Shdr header;
  Bytes bytes; /* Empty for SHT_NOBITS. */
} ElfSection;

typedef struct ElfSymbol {
  const char *name;
  GElf_Sym entry;
} ElfSymbol;

typedef LIST(ElfSymbol) ElfSymbols;

/* The artifact holds it until gt_release_last. */
ElfFile gt_open_elf(gputd_artifact *artifact, Bytes bytes);
ElfSection gt_elf_section(const ElfFile *file, size_t index);
/* The full symbol table, or else the dynamic one, in the file's order. */
ElfSymbols gt_elf_symbols(const ElfFile *file);

void gt_read_code_object(const ElfFile *file);
void gt_read_cubin(const ElfFile *file);
/* What a search does with a code object, in place of reading it. */
void gt_offer_code(const ElfFile *file);

#endif
