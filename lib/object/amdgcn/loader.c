/* Places a code object's sections, relocates them and finds its kernels. Both kinds of object are
 * read by their sections, as the ROCm runtime also needs them. */
#include "object/amdgcn/loader.h"

#include "object/amdgcn/call_arrays.h"
#include "object/amdgcn/elf.h"
#include "object/amdgcn/metadata.h"
#include "object/elf_records.h"
#include "target/subtarget.h"

#include <stdlib.h>

typedef struct Loader {
  Arena *arena;
  const uint8_t *file;
  size_t file_bytes;
  Elf64_Ehdr header;
  Elf64_Shdr *sections; /* sh_addr becomes the place within the image. */
  LoadedObject object;
  uint64_t num_slots, got_offset; /* A relocatable object gets a slot for each symbol. */
  uint64_t *common_offsets;       /* For each common symbol, where it is within the image. */
  struct {
    uint64_t start, end;
  } call_arrays[NUM_CALL_ARRAYS]; /* Where they are within a relocatable object's image. */
} Loader;

static _Noreturn void damaged(const Loader *loader, const char *why) {
  gt_fail(loader->arena->trap, GPUTD_ERROR_INVALID, "the code object is damaged: %s", why);
}

static bool lies_within(uint64_t offset, uint64_t bytes, uint64_t limit) {
  return offset <= limit && bytes <= limit - offset;
}

static const uint8_t *file_range(const Loader *loader, uint64_t offset, uint64_t bytes) {
  if (!lies_within(offset, bytes, loader->file_bytes))
    gt_fail(loader->arena->trap, GPUTD_ERROR_INVALID,
            "the code object is cut short: it refers past its %zu bytes", loader->file_bytes);
  return loader->file + offset;
}

static const Elf64_Shdr *section_at(const Loader *loader, uint64_t index) {
  if (index >= loader->header.e_shnum)
    damaged(loader, "it refers to a section that it does not have");
  return &loader->sections[index];
}

static const uint8_t *contents(const Loader *loader, const Elf64_Shdr *section) {
  return file_range(loader, section->sh_offset, section->sh_size);
}

static bool is_call_array(const Elf64_Shdr *section) {
  return section->sh_type == SHT_INIT_ARRAY || section->sh_type == SHT_FINI_ARRAY;
}

static bool is_loaded(const Elf64_Shdr *section) {
  return section->sh_flags & SHF_ALLOC &&
         (section->sh_type == SHT_PROGBITS || section->sh_type == SHT_NOBITS ||
          is_call_array(section));
}

static void read_headers(Loader *loader) {
  if (loader->file_bytes < SELFMAG || memcmp(loader->file, ELFMAG, SELFMAG) != 0)
    gt_fail(loader->arena->trap, GPUTD_ERROR_INVALID,
            "not a code object: it has no ELF header (compile with -filetype=obj or hsaco)");
  Elf64_Ehdr *header = &loader->header;
  memcpy(header, file_range(loader, 0, sizeof *header), sizeof *header);
  loader->object.target_id = gt_mc_elf_target_id(loader->arena, header);
  if (!loader->object.target_id)
    gt_fail(loader->arena->trap, GPUTD_ERROR_UNSUPPORTED,
            "the code object is for an unknown processor (ELF flags %#x)", header->e_flags);
  if (header->e_type != ET_REL && header->e_type != ET_DYN)
    damaged(loader, "it is neither relocatable nor loadable");
  if (header->e_shnum == 0 || header->e_shentsize != sizeof(Elf64_Shdr))
    damaged(loader, "it has no section table");
  size_t bytes = header->e_shnum * sizeof(Elf64_Shdr);
  loader->sections = NEW_UNINITIALIZED(loader->arena, Elf64_Shdr, header->e_shnum);
  memcpy(loader->sections, file_range(loader, header->e_shoff, bytes), bytes);
}

/* The full symbol table, or else the dynamic one. */
static const Elf64_Shdr *find_symbol_table(const Loader *loader) {
  const Elf64_Shdr *found = NULL;
  for (unsigned i = 0; i < loader->header.e_shnum; i++) {
    const Elf64_Shdr *section = &loader->sections[i];
    if (section->sh_type == SHT_SYMTAB || (section->sh_type == SHT_DYNSYM && !found))
      found = section;
  }
  if (!found)
    damaged(loader, "it has no symbol table");
  contents(loader, found);
  return found;
}

static Elf64_Sym read_symbol(const Loader *loader, const Elf64_Shdr *table, uint64_t index) {
  Elf64_Sym symbol;
  if (index >= table->sh_size / sizeof symbol)
    damaged(loader, "it refers to a symbol that it does not have");
  memcpy(&symbol, contents(loader, table) + index * sizeof symbol, sizeof symbol);
  return symbol;
}

static const char *string_at(const Loader *loader, uint32_t table, uint32_t offset) {
  const Elf64_Shdr *strings = section_at(loader, table);
  const uint8_t *text = contents(loader, strings);
  if (offset >= strings->sh_size || text[strings->sh_size - 1] != '\0')
    damaged(loader, "a name lies outside the string table");
  return (const char *)text + offset;
}

static const char *symbol_name(const Loader *loader, const Elf64_Shdr *table,
                               const Elf64_Sym *symbol) {
  return string_at(loader, table->sh_link, symbol->st_name);
}

static uint64_t symbol_address(const Loader *loader, const Elf64_Sym *symbol, uint64_t index) {
  if (symbol->st_shndx == SHN_COMMON && index < loader->num_slots)
    return loader->object.base + loader->common_offsets[index];
  if (symbol->st_shndx == SHN_ABS)
    return symbol->st_value;
  uint64_t origin =
      loader->header.e_type == ET_REL ? section_at(loader, symbol->st_shndx)->sh_addr : 0;
  return loader->object.base + origin + symbol->st_value;
}

static uint64_t checked_end(const Loader *loader, uint64_t offset, uint64_t bytes) {
  if (!lies_within(offset, bytes, MAX_IMAGE_BYTES))
    gt_fail(loader->arena->trap, GPUTD_ERROR_LIMIT, "the code object needs over 2 GiB of memory");
  return offset + bytes;
}

typedef LIST(LoadedRange) Ranges;

/* Does a linker's work, from offset `end` on. Returns the new end. */
static uint64_t place_common_symbols(Loader *loader, const Elf64_Shdr *table, Ranges *ranges,
                                     uint64_t end) {
  loader->common_offsets = NEW_ARRAY(loader->arena, uint64_t, loader->num_slots);
  for (uint64_t i = 0; i < loader->num_slots; i++) {
    Elf64_Sym symbol = read_symbol(loader, table, i);
    if (symbol.st_shndx != SHN_COMMON)
      continue;
    uint64_t alignment = checked_end(loader, 0, symbol.st_value);
    uint64_t offset = align_up(end, MAX(alignment, sizeof(uint64_t)));
    loader->common_offsets[i] = offset;
    end = checked_end(loader, offset, symbol.st_size);
    LIST_PUSH(loader->arena, *ranges,
              (LoadedRange){.address = loader->object.base + offset,
                            .size = symbol.st_size,
                            .writable = true});
  }
  return end;
}

static int compare_keys(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

/* Likewise. */
static uint64_t place_call_array(Loader *loader, unsigned which, Ranges *ranges, uint64_t end) {
  LIST(uint64_t) keys = {0}; /* A priority, and then a section's number. */
  for (unsigned i = 0; i < loader->header.e_shnum; i++) {
    const Elf64_Shdr *section = &loader->sections[i];
    if (!is_loaded(section) || section->sh_type != gt_call_arrays[which].section_type)
      continue;
    const char *name = string_at(loader, loader->header.e_shstrndx, section->sh_name);
    LIST_PUSH(loader->arena, keys, (uint64_t)gt_call_priority(name) << 32 | i);
  }
  if (!keys.count)
    return end;
  qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
  uint64_t start = end = align_up(end, sizeof(uint64_t));
  for (uint32_t i = 0; i < keys.count; i++) {
    Elf64_Shdr *section = &loader->sections[(uint32_t)keys.items[i]];
    section->sh_addr = end;
    end = checked_end(loader, end, section->sh_size);
  }
  LIST_PUSH(loader->arena, *ranges,
            (LoadedRange){.address = loader->object.base + start, .size = end - start});
  loader->call_arrays[which].start = start;
  return loader->call_arrays[which].end = end;
}

static void place_sections(Loader *loader, const Elf64_Shdr *table) {
  Ranges ranges = {0};
  uint64_t base = loader->object.base;
  uint64_t end = 0;
  for (unsigned i = 0; i < loader->header.e_shnum; i++) {
    Elf64_Shdr *section = &loader->sections[i];
    if (!is_loaded(section) || (loader->header.e_type == ET_REL && is_call_array(section)))
      continue;
    if (loader->header.e_type == ET_REL) {
      uint64_t alignment = checked_end(loader, 0, section->sh_addralign);
      section->sh_addr = align_up(end, MAX(alignment, KERNEL_CODE_ALIGN));
    }
    end = MAX(end, checked_end(loader, section->sh_addr, section->sh_size));
    LIST_PUSH(loader->arena, ranges,
              (LoadedRange){.address = base + section->sh_addr,
                            .size = section->sh_size,
                            .writable = (section->sh_flags & SHF_WRITE) != 0,
                            .executable = (section->sh_flags & SHF_EXECINSTR) != 0,
                            .section = i});
  }
  for (unsigned i = 0; loader->header.e_type == ET_REL && i < NUM_CALL_ARRAYS; i++)
    end = place_call_array(loader, i, &ranges, end);
  end = place_common_symbols(loader, table, &ranges, end);
  uint64_t got_bytes = loader->num_slots * sizeof(uint64_t);
  loader->got_offset = align_up(end, sizeof(uint64_t));
  if (got_bytes)
    LIST_PUSH(loader->arena, ranges,
              (LoadedRange){.address = base + loader->got_offset, .size = got_bytes});
  loader->object.size = checked_end(loader, loader->got_offset, got_bytes);
  loader->object.ranges = ranges.items;
  loader->object.num_ranges = ranges.count;
}

static void copy_sections(Loader *loader) {
  loader->object.image = NEW_ARRAY(loader->arena, uint8_t, loader->object.size);
  for (unsigned i = 0; i < loader->header.e_shnum; i++) {
    const Elf64_Shdr *section = &loader->sections[i];
    if (is_loaded(section) && section->sh_type != SHT_NOBITS)
      memcpy(loader->object.image + section->sh_addr, contents(loader, section), section->sh_size);
  }
}

static uint8_t *image_range(const Loader *loader, uint64_t offset, uint64_t bytes) {
  if (!lies_within(offset, bytes, loader->object.size))
    damaged(loader, "it refers to an address outside its sections");
  return loader->object.image + offset;
}

/* What a linker would make of it. */
static uint64_t address_of_undefined(const Loader *loader, const Elf64_Shdr *table,
                                     const Elf64_Sym *symbol) {
  const char *name = symbol_name(loader, table, symbol);
  for (unsigned i = 0; loader->header.e_type == ET_REL && i < NUM_CALL_ARRAYS; i++) {
    if (strcmp(name, gt_call_arrays[i].start) == 0)
      return loader->object.base + loader->call_arrays[i].start;
    if (strcmp(name, gt_call_arrays[i].end) == 0)
      return loader->object.base + loader->call_arrays[i].end;
  }
  if (ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
    gt_fail(loader->arena->trap, GPUTD_ERROR_INVALID,
            "the code object uses '%s', which it does not define", name);
  return 0;
}

/* The address that a relocation refers to, before its addend. */
static uint64_t resolve(const Loader *loader, const Elf64_Shdr *table, RelocationType type,
                        uint64_t index) {
  if (type == RELOC_RELATIVE64)
    return loader->object.base;
  Elf64_Sym symbol = read_symbol(loader, table, index);
  uint64_t address = 0;
  if (symbol.st_shndx != SHN_UNDEF)
    address = symbol_address(loader, &symbol, index);
  else if (index)
    address = address_of_undefined(loader, table, &symbol);
  if (!is_through_got(type))
    return address;
  uint64_t slot = loader->got_offset + index * sizeof address;
  memcpy(image_range(loader, slot, sizeof address), &address, sizeof address);
  return loader->object.base + slot;
}

static void apply_relocations(const Loader *loader, const Elf64_Shdr *section) {
  uint64_t origin = 0;
  if (loader->header.e_type == ET_REL) {
    const Elf64_Shdr *patched = section_at(loader, section->sh_info);
    if (!is_loaded(patched))
      return;
    origin = patched->sh_addr;
  } else if (!(section->sh_flags & SHF_ALLOC)) {
    return;
  }
  const uint8_t *entries = contents(loader, section);
  for (uint64_t i = 0; i < section->sh_size / sizeof(Elf64_Rela); i++) {
    Elf64_Rela entry;
    memcpy(&entry, entries + i * sizeof entry, sizeof entry);
    uint32_t type = ELF64_R_TYPE(entry.r_info);
    if (type == RELOC_NONE)
      continue;
    unsigned bytes = gt_mc_relocation_bytes(type);
    if (!bytes)
      gt_fail(loader->arena->trap, GPUTD_ERROR_UNSUPPORTED, "unsupported relocation type %u", type);
    uint64_t offset = origin + entry.r_offset;
    uint64_t target =
        resolve(loader, section_at(loader, section->sh_link), type, ELF64_R_SYM(entry.r_info));
    gt_mc_relocate(image_range(loader, offset, bytes), type, loader->object.base + offset,
                   target + (uint64_t)entry.r_addend);
  }
}

static bool is_code(const LoadedObject *object, uint64_t address) {
  for (uint32_t i = 0; i < object->num_ranges; i++) {
    const LoadedRange *range = &object->ranges[i];
    if (range->executable && address - range->address < range->size)
      return address % 4 == 0;
  }
  return false;
}

static void read_symbols(Loader *loader, const Elf64_Shdr *table) {
  LIST(LoadedSymbol) symbols = {0};
  for (uint64_t i = 0; i < table->sh_size / sizeof(Elf64_Sym); i++) {
    Elf64_Sym symbol = read_symbol(loader, table, i);
    unsigned type = ELF64_ST_TYPE(symbol.st_info);
    if ((type != STT_FUNC && type != STT_OBJECT) || symbol.st_shndx == SHN_UNDEF ||
        (symbol.st_shndx >= SHN_LORESERVE && symbol.st_shndx != SHN_COMMON))
      continue;
    const char *name = symbol_name(loader, table, &symbol);
    LIST_PUSH(loader->arena, symbols,
              (LoadedSymbol){.name = gt_arena_string(loader->arena, name, strlen(name)),
                             .address = symbol_address(loader, &symbol, i),
                             .size = symbol.st_size});
  }
  loader->object.symbols = symbols.items;
  loader->object.num_symbols = symbols.count;
}

static const uint8_t *descriptor_bytes(const Loader *loader, uint64_t address) {
  return image_range(loader, address - loader->object.base, DESCRIPTOR_BYTES);
}

static LoadedKernel *find_kernels(Loader *loader) {
  LoadedObject *object = &loader->object;
  LoadedKernel *kernels = NEW_ARRAY(loader->arena, LoadedKernel, object->num_symbols);
  for (uint32_t i = 0; i < object->num_symbols; i++) {
    const LoadedSymbol *symbol = &object->symbols[i];
    size_t length = gt_mc_kernel_name_length(symbol->name);
    if (length == 0 || symbol->size != DESCRIPTOR_BYTES)
      continue;
    uint64_t distance;
    memcpy(&distance, descriptor_bytes(loader, symbol->address) + DESCRIPTOR_ENTRY_OFFSET,
           sizeof distance);
    if (!is_code(object, symbol->address + distance))
      damaged(loader, "a kernel descriptor does not point at code");
    kernels[object->num_kernels++] =
        (LoadedKernel){.name = gt_arena_string(loader->arena, symbol->name, length),
                       .descriptor_address = symbol->address,
                       .entry_address = symbol->address + distance};
  }
  qsort(kernels, object->num_kernels, sizeof *kernels, gt_mc_compare_kernels);
  object->kernels = kernels;
  return kernels;
}

static void decode_descriptors(const Loader *loader, LoadedKernel *kernels) {
  gputd_subtarget st;
  gputd_diagnostic diagnostic;
  gputd_status status = gt_subtarget_init(&st, loader->object.target_id, NULL, &diagnostic);
  if (status != GPUTD_OK)
    gt_fail(loader->arena->trap, status, "the code object's target: %s",
            gputd_diagnostic_message(&diagnostic));
  for (uint32_t i = 0; i < loader->object.num_kernels; i++)
    kernels[i].descriptor =
        gt_mc_decode_descriptor(&st, descriptor_bytes(loader, kernels[i].descriptor_address));
}

/* Linking several objects leaves a note from each. */
static void read_notes(Loader *loader, const Elf64_Shdr *section, LoadedKernel *kernels) {
  const uint8_t *notes = contents(loader, section);
  Elf64_Nhdr note;
  for (uint64_t offset = 0; lies_within(offset, sizeof note, section->sh_size);) {
    memcpy(&note, notes + offset, sizeof note);
    uint64_t owner = offset + sizeof note;
    uint64_t body = owner + align_up(note.n_namesz, 4);
    if (!lies_within(body, note.n_descsz, section->sh_size))
      damaged(loader, "a note runs past its section");
    if (note.n_type == AMDGPU_NOTE_METADATA && note.n_namesz == sizeof AMDGPU_NOTE_OWNER &&
        memcmp(notes + owner, AMDGPU_NOTE_OWNER, sizeof AMDGPU_NOTE_OWNER) == 0)
      gt_mc_read_metadata(loader->arena, notes + body, note.n_descsz, kernels, &loader->object);
    offset = body + align_up(note.n_descsz, 4);
  }
}

LoadedObject gt_mc_load(Arena *arena, const void *bytes, size_t size, uint64_t base) {
  Loader loader = {.arena = arena, .file = bytes, .file_bytes = size, .object.base = base};
  read_headers(&loader);
  const Elf64_Shdr *table = find_symbol_table(&loader);
  loader.num_slots = loader.header.e_type == ET_REL ? table->sh_size / sizeof(Elf64_Sym) : 0;
  place_sections(&loader, table);
  copy_sections(&loader);
  for (unsigned i = 0; i < loader.header.e_shnum; i++) {
    if (loader.sections[i].sh_type == SHT_RELA)
      apply_relocations(&loader, &loader.sections[i]);
  }
  read_symbols(&loader, table);
  LoadedKernel *kernels = find_kernels(&loader);
  decode_descriptors(&loader, kernels);
  for (unsigned i = 0; i < loader.header.e_shnum; i++) {
    if (loader.sections[i].sh_type == SHT_NOTE)
      read_notes(&loader, &loader.sections[i], kernels);
  }
  return loader.object;
}

int gt_mc_compare_kernels(const void *left, const void *right) {
  return strcmp(((const LoadedKernel *)left)->name, ((const LoadedKernel *)right)->name);
}

const LoadedSymbol *gt_mc_symbol_at(const LoadedObject *object, uint64_t address) {
  for (uint32_t i = 0; i < object->num_symbols; i++) {
    if (address - object->symbols[i].address < object->symbols[i].size)
      return &object->symbols[i];
  }
  return NULL;
}
