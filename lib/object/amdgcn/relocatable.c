/* Writes a program as a relocatable code object: every reference is recorded for the linker. */
#include "object/amdgcn/writer.h"

/* A comdat. Its section holds a word of flags, and then the numbers of its members, which follow
 * it in the file. */
typedef struct Comdat {
  uint32_t name; /* In the string table. */
  uint32_t section, num_members;
} Comdat;

typedef LIST(Comdat) Comdats;

static void add_relocations(ElfWriter *w, McSection *section) {
  Text name = {.arena = w->arena};
  gt_text_format(&name, ".rela%s", section->name);
  Elf64_Shdr header = ELF_TABLE(SHT_RELA, SHF_INFO_LINK | (section->comdat ? SHF_GROUP : 0),
                                Elf64_Rela, section->num_references);
  header.sh_info = section->index;
  section->relocations = gt_elf_add_section(w, name.data, header);
}

static void add_section(ElfWriter *w, McSection *section) {
  gt_elf_add_contents(w, section);
  if (section->num_references)
    add_relocations(w, section);
}

/* Adds the sections from `*next` on that share its comdat, and moves past them. */
static Comdat add_group(ElfWriter *w, uint32_t *next) {
  McSection *sections = w->layout.sections;
  const char *name = sections[*next].comdat;
  Comdat group = {.section = gt_elf_add_section(w, ".group", ELF_TABLE(SHT_GROUP, 0, uint32_t, 1))};
  group.name = gt_elf_add_name(w, name);
  while (*next < w->layout.num_sections && strcmp(sections[*next].comdat, name) == 0)
    add_section(w, &sections[(*next)++]);
  group.num_members = w->sections.count - 1 - group.section;
  return group;
}

static Comdats add_sections(ElfWriter *w) {
  uint32_t next = 0;
  while (next < w->layout.num_sections && !w->layout.sections[next].comdat)
    add_section(w, &w->layout.sections[next++]);
  Comdats groups = {0};
  while (next < w->layout.num_sections)
    LIST_PUSH(w->arena, groups, add_group(w, &next));
  return groups;
}

/* A linker knows a group by the name of a symbol, which is a local one made for the purpose. */
static void link_sections(const ElfWriter *w, const Comdats *groups) {
  for (uint32_t i = 0; i < groups->count; i++) {
    Elf64_Shdr *header = &w->sections.items[groups->items[i].section];
    header->sh_size += groups->items[i].num_members * sizeof(uint32_t);
    header->sh_link = w->symbol_table;
    header->sh_info = 1 + i;
  }
  for (uint32_t i = 0; i < w->layout.num_sections; i++)
    if (w->layout.sections[i].relocations)
      w->sections.items[w->layout.sections[i].relocations].sh_link = w->symbol_table;
}

static void write_group(const ElfWriter *w, const Comdat *group) {
  elf_put_entry(w, group->section, 0, &(uint32_t){GRP_COMDAT});
  for (uint32_t member = 1; member <= group->num_members; member++)
    elf_put_entry(w, group->section, member, &(uint32_t){group->section + member});
  Elf64_Sym signature = {.st_name = group->name, .st_shndx = (uint16_t)group->section};
  elf_put_entry(w, w->symbol_table, w->sections.items[group->section].sh_info, &signature);
}

static void write_relocations(const ElfWriter *w) {
  uint32_t *written = NEW_ARRAY(w->arena, uint32_t, w->sections.count);
  for (uint32_t i = 0; i < w->layout.references.count; i++) {
    const McReference *reference = &w->layout.references.items[i];
    uint32_t table = reference->section->relocations;
    Elf64_Rela entry = {reference->offset,
                        ELF64_R_INFO(w->entries[reference->symbol].index, reference->type),
                        reference->addend};
    elf_put_entry(w, table, written[table]++, &entry);
  }
}

void gt_mc_write_relocatable(Text *out, const McProgram *program) {
  ElfWriter w = gt_elf_start(out->arena, program, false);
  Comdats groups = add_sections(&w);
  uint32_t num_debug_symbols = w.layout.dwarf ? gt_elf_add_debug_sections(&w) : 0;
  gt_elf_add_symbol_table(&w, groups.count + num_debug_symbols);
  link_sections(&w, &groups);
  gt_elf_link_debug_sections(&w);
  gt_elf_allocate(&w, out, 0);
  gt_elf_write(&w, 0);
  for (uint32_t i = 0; i < groups.count; i++)
    write_group(&w, &groups.items[i]);
  write_relocations(&w);
  if (w.layout.dwarf)
    gt_elf_write_debug_sections(&w, 1 + groups.count);
}
