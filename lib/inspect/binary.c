/* Tells binary files apart, and looks inside those that only carry GPU code: host programs,
 * libraries and archives. */
#include "inspect/elf_file.h"

#include <ar.h>
#include <stdlib.h>

enum { MAX_NESTING = 4 };

#define FATBIN_ADVICE "extract the cubins with 'cuobjdump -xelf all'"
#define WINDOWS_PROGRAM "a Windows program; give its code objects, which -save-temps keeps"
#define COMPILE_ADVICE "which has no registers yet; give the file that the final link makes"

static const struct {
  const char *magic, *what;
} foreign_formats[] = {
    {"BC\xc0\xde", "LLVM bitcode, " COMPILE_ADVICE},
    {"\xde\xc0\x17\x0b", "LLVM bitcode, " COMPILE_ADVICE},
    {"\x10\xff\x10\xad", "a packaged offload image, " COMPILE_ADVICE},
    {"\x03\x02\x23\x07", "SPIR-V, which has no registers yet"},
    {"\x50\xed\x55\xba", "a CUDA fat binary; " FATBIN_ADVICE},
    {"\x1f\x8b", "gzip data; unpack it first"},
    {"\x28\xb5\x2f\xfd", "zstd data; unpack it first"},
    {"\xfd\x37zXZ", "xz data; unpack it first"},
    {"PK\x03\x04", "a zip archive; unpack it first"},
    {"MZ\x90", WINDOWS_PROGRAM},
    {"MZx", WINDOWS_PROGRAM},
    {"!<thin>\n", "a thin archive; give its members"},
};

static const char *foreign_format(Bytes bytes) {
  for (size_t i = 0; i < COUNT_OF(foreign_formats); i++) {
    if (starts_with(bytes, foreign_formats[i].magic))
      return foreign_formats[i].what;
  }
  return NULL;
}

static bool is_bundle(Bytes bytes) {
  return starts_with(bytes, BUNDLE_MAGIC) || starts_with(bytes, COMPRESSED_BUNDLE_MAGIC);
}

bool gt_is_binary(Bytes bytes) {
  return starts_with(bytes, ELFMAG) || starts_with(bytes, ARMAG) || is_bundle(bytes) ||
         foreign_format(bytes);
}

static _Noreturn void damaged(gputd_artifact *artifact) {
  gt_refuse(artifact, "the ELF file is damaged: %s", elf_errmsg(-1));
}

static void end_elf(void *elf) {
  elf_end(elf);
}

/* libelf wants a writable image, but only reads one that it is not asked to update. */
static Elf *open_elf(gputd_artifact *artifact, Bytes bytes) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)bytes.data, bytes.size);
  if (!elf)
    damaged(artifact);
  return gt_hold(artifact, elf, end_elf);
}

ElfSection gt_elf_section(const ElfFile *file, size_t index) {
  ElfSection section = {0};
  if (!gelf_getshdr(elf_getscn(file->elf, index), &section.header))
    damaged(file->artifact);
  section.name = elf_strptr(file->elf, file->section_names, section.header.sh_name);
  if (!section.name)
    damaged(file->artifact);
  uint64_t size = section.header.sh_type == SHT_NOBITS ? 0 : section.header.sh_size;
  /* Some of NVIDIA's own types take no room in the file either. */
  if (section.header.sh_type > SHT_LOPROC && section.header.sh_flags & SHF_ALLOC)
    size = 0;
  section.bytes = gt_subrange(file->artifact, file->bytes, size ? section.header.sh_offset : 0,
                              size, "the ELF file");
  return section;
}

ElfSymbols gt_elf_symbols(const ElfFile *file) {
  size_t table = 0;
  for (size_t i = 1; i < file->num_sections; i++) {
    unsigned type = gt_elf_section(file, i).header.sh_type;
    if (type == SHT_SYMTAB || (type == SHT_DYNSYM && !table))
      table = i;
  }
  if (!table)
    gt_refuse(file->artifact, "the ELF file has no symbol table");
  size_t strings = gt_elf_section(file, table).header.sh_link;
  Elf_Data *data = elf_getdata(elf_getscn(file->elf, table), NULL);
  if (!data)
    damaged(file->artifact);
  ElfSymbols symbols = {0};
  for (ElfSymbol symbol; gelf_getsym(data, (int)symbols.count, &symbol.entry);) {
    symbol.name = elf_strptr(file->elf, strings, symbol.entry.st_name);
    if (!symbol.name)
      damaged(file->artifact);
    LIST_PUSH(&file->artifact->arena, symbols, symbol);
  }
  return symbols;
}

/* Returns whether the file had anything for a GPU. */
static bool read_host_sections(const ElfFile *file, unsigned depth) {
  bool found = false;
  for (size_t i = 1; i < file->num_sections; i++) {
    ElfSection section = gt_elf_section(file, i);
    bool is_bundled = strncmp(section.name, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC)) == 0;
    if (strcmp(section.name, ".hip_fatbin") == 0)
      gt_read_bundles(file->artifact, section.bytes, depth + 1);
    else if (strcmp(section.name, ".nv_fatbin") == 0 || strcmp(section.name, "__nv_relfatbin") == 0)
      gt_note(file->artifact, "it holds a CUDA fat binary; " FATBIN_ADVICE);
    else if ((is_bundled || strcmp(section.name, ".llvm.offloading") == 0) &&
             gt_is_binary(section.bytes))
      gt_read_binary(file->artifact, section.bytes, depth + 1);
    else
      continue;
    found = true;
  }
  return found;
}

ElfFile gt_open_elf(gputd_artifact *artifact, Bytes bytes) {
  gt_subrange(artifact, bytes, 0, sizeof(Elf64_Ehdr), "the ELF file");
  ElfFile file = {.artifact = artifact, .bytes = bytes, .elf = open_elf(artifact, bytes)};
  if (!gelf_getehdr(file.elf, &file.header))
    damaged(artifact);
  if (file.header.e_shoff == 0)
    gt_refuse(artifact, "the ELF file has been stripped of its section table");
  gt_subrange(artifact, bytes, file.header.e_shoff,
              (uint64_t)MAX(file.header.e_shnum, 1) * file.header.e_shentsize, "the ELF file");
  if (elf_getshdrnum(file.elf, &file.num_sections) != 0 ||
      elf_getshdrstrndx(file.elf, &file.section_names) != 0)
    damaged(artifact);
  return file;
}

static bool read_elf(gputd_artifact *artifact, Bytes bytes, unsigned depth) {
  ElfFile file = gt_open_elf(artifact, bytes);
  bool found = true;
  if (file.header.e_machine == EM_AMDGPU)
    (artifact->search ? gt_offer_code : gt_read_code_object)(&file);
  else if (file.header.e_machine == EM_CUDA && artifact->search)
    gt_note(artifact, "it is a cubin");
  else if (file.header.e_machine == EM_CUDA)
    gt_read_cubin(&file);
  else
    found = read_host_sections(&file, depth);
  gt_release_last(artifact);
  return found;
}

static bool read_any(gputd_artifact *artifact, Bytes bytes, unsigned depth);

/* libelf quietly shortens a member that the archive's end cuts, so this reads its size again. */
static Bytes member_at(gputd_artifact *artifact, Bytes archive, uint64_t start) {
  struct ar_hdr header;
  memcpy(&header,
         gt_subrange(artifact, archive, start - sizeof header, sizeof header, "the archive").data,
         sizeof header);
  const char *size = gt_arena_string(&artifact->arena, header.ar_size, sizeof header.ar_size);
  return gt_subrange(artifact, archive, start, strtoull(size, NULL, 10), "the archive");
}

static bool read_archive(gputd_artifact *artifact, Bytes bytes, unsigned depth) {
  Elf *archive = open_elf(artifact, bytes);
  bool found = false;
  uint64_t end = SARMAG;
  for (Elf_Cmd command = ELF_C_READ_MMAP; command != ELF_C_NULL;) {
    Elf *member = elf_begin(-1, command, archive);
    if (!member)
      break;
    gt_hold(artifact, member, end_elf);
    uint64_t start = (uint64_t)elf_getbase(member);
    Bytes contents = member_at(artifact, bytes, start);
    end = align_up(start + contents.size, 2);
    found |= gt_is_binary(contents) && read_any(artifact, contents, depth + 1);
    command = elf_next(member);
    gt_release_last(artifact);
  }
  gt_release_last(artifact);
  if (end < bytes.size)
    gt_refuse(artifact, "the archive is cut short or damaged after %zu bytes", (size_t)end);
  return found;
}

static bool read_any(gputd_artifact *artifact, Bytes bytes, unsigned depth) {
  if (depth > MAX_NESTING)
    gt_refuse(artifact, "it nests more than %d files within each other", MAX_NESTING);
  if (starts_with(bytes, ELFMAG))
    return read_elf(artifact, bytes, depth);
  if (starts_with(bytes, ARMAG))
    return read_archive(artifact, bytes, depth);
  if (is_bundle(bytes))
    gt_read_bundles(artifact, bytes, depth);
  else if (depth == 0)
    gt_refuse(artifact, "this is %s", foreign_format(bytes));
  else
    gt_note(artifact, "it holds %s", foreign_format(bytes));
  return true;
}

void gt_read_binary(gputd_artifact *artifact, Bytes bytes, unsigned depth) {
  if (!read_any(artifact, bytes, depth) && depth == 0)
    gt_refuse(artifact, "this is a host program, library or object with no GPU code in it");
}
