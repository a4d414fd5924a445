/* Makes the debug sections fit for libdw, which knows no relocation of AMDGPU's. */
#include "inspect/source/map.h"
#include "object/amdgcn/elf.h"

/* A linker gives the code that it drops address 0, so no code is put there. */
enum { FIRST_ADDRESS = 4096, MOST_BYTES_BETWEEN_CODE = 1 << 24 };

static bool is_code(const GElf_Shdr *header) {
  return header->sh_type == SHT_PROGBITS && (header->sh_flags & SHF_EXECINSTR) && header->sh_size;
}

static void place_code(gputd_source_map *map, const ElfFile *file) {
  map->num_sections = file->num_sections;
  map->addresses = NEW_ARRAY(&map->reader.arena, uint64_t, file->num_sections);
  map->start = UINT64_MAX;
  for (size_t i = 1; i < file->num_sections; i++) {
    GElf_Shdr header = gt_elf_section(file, i).header;
    if (!is_code(&header))
      continue;
    uint64_t address =
        file->header.e_type == ET_REL ? align_up(MAX(map->end, FIRST_ADDRESS), 4) : header.sh_addr;
    map->addresses[i] = address;
    map->start = MIN(map->start, address);
    map->end = MAX(map->end, address + header.sh_size);
    if (address > INT64_MAX || map->end - map->start > file->bytes.size + MOST_BYTES_BETWEEN_CODE)
      gt_refuse(file->artifact, "its sections of code are too far apart");
  }
}

static void decompress(const ElfFile *file, size_t index, const char *name) {
  enum { COMPRESSED_BY_ZSTD = 2 };
  Elf_Scn *section = elf_getscn(file->elf, index);
  GElf_Chdr header;
  bool is_zstd = gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_BY_ZSTD;
  if (elf_compress(section, 0, 0) >= 0)
    return;
  if (is_zstd)
    gt_fail(&file->artifact->trap, GPUTD_ERROR_UNSUPPORTED,
            "section '%.100s' is compressed with zstd, which this libelf does not read", name);
  gt_refuse(file->artifact, "the compressed section '%.100s' is damaged", name);
}

static void relocate(const gputd_source_map *map, const ElfFile *file, const ElfSymbols *symbols,
                     size_t table, size_t patched) {
  Elf_Data *entries = elf_getdata(elf_getscn(file->elf, table), NULL);
  Elf_Data *data = elf_getdata(elf_getscn(file->elf, patched), NULL);
  GElf_Rela entry;
  for (int i = 0; data && data->d_buf && gelf_getrela(entries, i, &entry); i++) {
    uint32_t type = GELF_R_TYPE(entry.r_info);
    if (type != RELOC_ABS32 && type != RELOC_ABS64)
      continue;
    if (GELF_R_SYM(entry.r_info) >= symbols->count || entry.r_offset > data->d_size ||
        gt_mc_relocation_bytes(type) > data->d_size - entry.r_offset)
      gt_refuse(file->artifact, "a relocation of its debug information is damaged");
    const GElf_Sym *symbol = &symbols->items[GELF_R_SYM(entry.r_info)].entry;
    uint64_t origin = symbol->st_shndx < map->num_sections ? map->addresses[symbol->st_shndx] : 0;
    gt_mc_relocate((char *)data->d_buf + entry.r_offset, type, 0,
                   origin + symbol->st_value + (uint64_t)entry.r_addend);
  }
}

static bool has_prefix(const char *name, const char *prefix) {
  return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* The headers are read first, since decompressing a section changes its size. */
static ElfSection *read_sections(const ElfFile *file, bool *has_units) {
  ElfSection *sections = NEW_ARRAY(&file->artifact->arena, ElfSection, file->num_sections);
  for (size_t i = 1; i < file->num_sections; i++) {
    sections[i] = gt_elf_section(file, i);
    *has_units |= strcmp(sections[i].name, ".debug_info") == 0;
    if (has_prefix(sections[i].name, ".zdebug_"))
      gt_fail(&file->artifact->trap, GPUTD_ERROR_UNSUPPORTED,
              "section '%.100s' is compressed in GNU's old form, which is not read",
              sections[i].name);
  }
  return sections;
}

static bool is_debug_section(const ElfFile *file, const ElfSection *sections, size_t index) {
  return index && index < file->num_sections && has_prefix(sections[index].name, ".debug_");
}

bool gt_prepare_debug_sections(gputd_source_map *map, const ElfFile *file) {
  bool has_units = false;
  const ElfSection *sections = read_sections(file, &has_units);
  if (has_units)
    place_code(map, file);
  if (!map->end)
    return false;
  ElfSymbols symbols = file->header.e_type == ET_REL ? gt_elf_symbols(file) : (ElfSymbols){0};
  for (size_t i = 1; i < file->num_sections; i++)
    if (is_debug_section(file, sections, i) && (sections[i].header.sh_flags & SHF_COMPRESSED))
      decompress(file, i, sections[i].name);
  for (size_t i = 1; symbols.count && i < file->num_sections; i++) {
    const GElf_Shdr *header = &sections[i].header;
    if (header->sh_type == SHT_RELA && is_debug_section(file, sections, header->sh_info))
      relocate(map, file, &symbols, i, header->sh_info);
  }
  return true;
}
