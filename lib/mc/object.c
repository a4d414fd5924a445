/* Writes a program as an ELF code object. It sizes every section, places them, and then fills in
 * one zeroed buffer. The relocatable and the loadable form differ only in which sections they have
 * and in whether a reference is recorded or resolved. */
#include "mc/code.h"
#include "mc/elf.h"
#include "mc/elf_records.h"
#include "mc/metadata.h"
#include "target/subtarget.h"

/* In file order. */
typedef enum {
  NOTE,
  DYNSYM,
  HASH,
  DYNSTR,
  RELA_DYN,
  RODATA,
  TEXT,
  DYNAMIC,
  DATA,
  BSS,
  RELA_TEXT,
  RELA_RODATA,
  RELA_DATA,
  SYMTAB,
  STRTAB,
  NUM_SECTIONS,
  NO_SECTION = NUM_SECTIONS
} SectionId;

typedef struct SectionDesc {
  const char *name;
  uint32_t type, flags, align, entry_bytes;
  SectionId link, patches;
} SectionDesc;

#define PLAIN(name, type, flags, align) {name, type, flags, align, 0, NO_SECTION, NO_SECTION}
#define TABLE(name, type, flags, entry, link)                                                      \
  {name, type, flags, _Alignof(entry), sizeof(entry), link, NO_SECTION}
#define RELOCATIONS(name, patches)                                                                 \
  {name, SHT_RELA, SHF_INFO_LINK, 8, sizeof(Elf64_Rela), SYMTAB, patches}

static const SectionDesc section_descs[NUM_SECTIONS] = {
    [NOTE] = PLAIN(".note", SHT_NOTE, SHF_ALLOC, 4),
    [DYNSYM] = TABLE(".dynsym", SHT_DYNSYM, SHF_ALLOC, Elf64_Sym, DYNSTR),
    [HASH] = TABLE(".hash", SHT_HASH, SHF_ALLOC, uint32_t, DYNSYM),
    [DYNSTR] = PLAIN(".dynstr", SHT_STRTAB, SHF_ALLOC, 1),
    [RELA_DYN] = TABLE(".rela.dyn", SHT_RELA, SHF_ALLOC, Elf64_Rela, DYNSYM),
    [RODATA] = PLAIN(".rodata", SHT_PROGBITS, SHF_ALLOC, 1),
    [TEXT] = PLAIN(".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, KERNEL_CODE_ALIGN),
    [DYNAMIC] = TABLE(".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, Elf64_Dyn, DYNSTR),
    [DATA] = PLAIN(".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 1),
    [BSS] = PLAIN(".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 1),
    [RELA_TEXT] = RELOCATIONS(".rela.text", TEXT),
    [RELA_RODATA] = RELOCATIONS(".rela.rodata", RODATA),
    [RELA_DATA] = RELOCATIONS(".rela.data", DATA),
    [SYMTAB] = TABLE(".symtab", SHT_SYMTAB, 0, Elf64_Sym, STRTAB),
    [STRTAB] = PLAIN(".strtab", SHT_STRTAB, 0, 1),
};

/* The program headers of a loadable object. */
static const struct {
  uint32_t type, flags;
  SectionId first, last;
} segment_descs[] = {{PT_LOAD, PF_R, NOTE, RODATA},
                     {PT_LOAD, PF_R | PF_X, TEXT, TEXT},
                     {PT_LOAD, PF_R | PF_W, DYNAMIC, BSS},
                     {PT_DYNAMIC, PF_R | PF_W, DYNAMIC, DYNAMIC},
                     {PT_NOTE, PF_R, NOTE, NOTE}};

enum { MAX_DYNAMIC_TAGS = 9, DYNAMIC_RELOCATION_TAGS = 3 };

typedef struct Section {
  uint64_t size, align, offset, address;
  uint32_t name;
  uint16_t index; /* 0 if the file does not have it. */
  uint32_t num_relocations;
} Section;

typedef struct Symbol {
  SectionId section;
  uint64_t offset, size;
  uint32_t name, index;
  bool exported;
} Symbol;

typedef struct ElfWriter {
  Arena *arena;
  const McProgram *program;
  bool loadable;
  Section sections[NUM_SECTIONS + 1];
  uint16_t num_sections;
  uint64_t page_bytes, section_table_offset;
  Text note, names;
  Symbol *symbols; /* Each kernel's code and descriptor, then the globals. */
  uint32_t num_symbols, num_locals;
  char *file;
} ElfWriter;

/* ---- Sizes ---- */

static Symbol *add_symbol(ElfWriter *w, SectionId id, const char *name, const char *suffix,
                          uint64_t size, uint64_t align) {
  Section *section = &w->sections[id];
  if (size > UINT64_C(1) << 32 || section->size > UINT64_C(1) << 32)
    gt_fail(w->arena->trap, GPUTD_ERROR_LIMIT, "'%s' makes a section of over 4 GiB", name);
  Symbol *symbol = &w->symbols[w->num_symbols++];
  *symbol = (Symbol){.section = id,
                     .offset = align_up(section->size, align),
                     .size = size,
                     .name = w->names.length,
                     .exported = true};
  section->size = symbol->offset + size;
  section->align = MAX(section->align, align);
  gt_text_string(&w->names, name);
  gt_text_bytes(&w->names, suffix, strlen(suffix) + 1);
  return symbol;
}

static void count_references(ElfWriter *w, SectionId relocations, uint32_t count) {
  if (w->loadable && relocations != RELA_DATA)
    return;
  w->sections[w->loadable ? RELA_DYN : relocations].size += count * sizeof(Elf64_Rela);
}

static void size_kernels(ElfWriter *w) {
  const McProgram *program = w->program;
  for (uint32_t i = 0; i < program->num_kernels; i++) {
    const McKernel *kernel = &program->kernels[i];
    add_symbol(w, TEXT, kernel->info.name, "", kernel->code.bytes, KERNEL_CODE_ALIGN);
    add_symbol(w, RODATA, kernel->info.name, DESCRIPTOR_SUFFIX, DESCRIPTOR_BYTES, DESCRIPTOR_BYTES);
    count_references(w, RELA_TEXT, kernel->num_fixups);
    count_references(w, RELA_RODATA, 1);
  }
  CodePadding padding = gt_mc_code_padding(program->st);
  w->sections[TEXT].size = align_up(w->sections[TEXT].size, padding.align_bytes) + padding.bytes;
}

static void size_globals(ElfWriter *w) {
  static const SectionId homes[] = {
      [HOME_READ_ONLY] = RODATA, [HOME_DATA] = DATA, [HOME_ZEROS] = BSS};
  for (uint32_t i = 0; i < w->program->num_globals; i++) {
    const McGlobal *global = &w->program->globals[i];
    SectionId home = homes[global_home(global)];
    Symbol *symbol = add_symbol(w, home, global->name, "", global->size, MAX(global->align, 1));
    symbol->exported = global->exported;
    count_references(w, RELA_DATA, global->num_pointers);
  }
}

/* ELF wants the null symbol first, then the local ones. */
static void number_symbols(ElfWriter *w) {
  uint32_t next = 1;
  for (uint32_t i = 0; i < w->num_symbols; i++) {
    if (!w->symbols[i].exported)
      w->symbols[i].index = next++;
  }
  w->num_locals = next;
  for (uint32_t i = 0; i < w->num_symbols; i++) {
    if (w->symbols[i].exported)
      w->symbols[i].index = next++;
  }
  w->sections[SYMTAB].size = next * sizeof(Elf64_Sym);
}

static uint32_t num_dynamic_symbols(const ElfWriter *w) {
  return w->num_symbols + 2 - w->num_locals;
}

static void size_dynamic_sections(ElfWriter *w) {
  Section *sections = w->sections;
  sections[DYNSYM].size = num_dynamic_symbols(w) * sizeof(Elf64_Sym);
  sections[HASH].size = (2 + 2 * (size_t)num_dynamic_symbols(w)) * sizeof(uint32_t);
  sections[DYNSTR].size = w->names.length;
  size_t tags = MAX_DYNAMIC_TAGS - (sections[RELA_DYN].size ? 0 : DYNAMIC_RELOCATION_TAGS);
  sections[DYNAMIC].size = tags * sizeof(Elf64_Dyn);
}

static void build_note(ElfWriter *w) {
  Elf64_Nhdr header = {.n_namesz = sizeof AMDGPU_NOTE_OWNER, .n_type = AMDGPU_NOTE_METADATA};
  size_t body = sizeof header + align_up(header.n_namesz, 4);
  gt_text_zeros(&w->note, body);
  gt_mc_write_metadata(&w->note, w->program, METADATA_MESSAGEPACK);
  header.n_descsz = (uint32_t)(w->note.length - body);
  memcpy(w->note.data, &header, sizeof header);
  memcpy(w->note.data + sizeof header, AMDGPU_NOTE_OWNER, sizeof AMDGPU_NOTE_OWNER);
  w->sections[NOTE].size = align_up(w->note.length, 4);
}

/* ---- Places ---- */

/* The file has each section that holds a byte or a symbol. */
static void number_sections(ElfWriter *w) {
  w->num_sections = 1;
  w->page_bytes = AMDGPU_PAGE_BYTES;
  for (SectionId id = 0; id < NUM_SECTIONS; id++) {
    Section *section = &w->sections[id];
    if (!section->size && !section->align && id != TEXT && id != STRTAB)
      continue;
    section->index = w->num_sections++;
    section->align = MAX(section->align, section_descs[id].align);
    section->name = w->names.length;
    gt_text_bytes(&w->names, section_descs[id].name, strlen(section_descs[id].name) + 1);
    w->page_bytes = MAX(w->page_bytes, section->align);
  }
  w->sections[STRTAB].size = w->names.length;
}

/* The file is packed. In memory each segment starts a page further on, so that none shares a page
 * with another. Returns the size of the file. */
static uint64_t place_sections(ElfWriter *w) {
  uint64_t offset =
      sizeof(Elf64_Ehdr) + (w->loadable ? COUNT_OF(segment_descs) * sizeof(Elf64_Phdr) : 0);
  uint64_t bias = 0;
  for (SectionId id = 0; id < NUM_SECTIONS; id++) {
    Section *section = &w->sections[id];
    if (!section->index)
      continue;
    if (id == TEXT || id == DYNAMIC)
      bias += w->page_bytes;
    section->offset = align_up(offset, section->align);
    if (w->loadable && section_descs[id].flags & SHF_ALLOC)
      section->address = section->offset + bias;
    offset = section->offset + (id == BSS ? 0 : section->size);
  }
  w->section_table_offset = align_up(offset, _Alignof(Elf64_Shdr));
  uint64_t size = w->section_table_offset + w->num_sections * sizeof(Elf64_Shdr);
  if (size >= INT32_MAX || w->sections[BSS].size >= INT32_MAX - size)
    gt_fail(w->arena->trap, GPUTD_ERROR_LIMIT, "the code object would be over 2 GiB");
  return size;
}

/* ---- Contents ---- */

static char *place(const ElfWriter *w, SectionId id, uint64_t offset) {
  return w->file + w->sections[id].offset + offset;
}

static void put_entry(const ElfWriter *w, SectionId id, size_t index, const void *entry) {
  size_t bytes = section_descs[id].entry_bytes;
  memcpy(place(w, id, index * bytes), entry, bytes);
}

static uint64_t address_of(const ElfWriter *w, const Symbol *symbol) {
  return w->sections[symbol->section].address + symbol->offset;
}

static const Symbol *global_symbol(const ElfWriter *w, uint32_t global) {
  return &w->symbols[2 * (size_t)w->program->num_kernels + global];
}

/* Makes the bytes at `offset`, in the section that `relocations` patches, refer to a symbol. */
static void refer(ElfWriter *w, SectionId relocations, uint64_t offset, RelocationType type,
                  const Symbol *target, int64_t addend) {
  SectionId patched = section_descs[relocations].patches;
  Elf64_Rela entry = {offset, ELF64_R_INFO(target->index, type), addend};
  if (w->loadable) {
    uint64_t address = w->sections[patched].address + offset;
    uint64_t value = address_of(w, target) + (uint64_t)addend;
    if (type != RELOC_ABS64) {
      gt_mc_relocate(place(w, patched, offset), type, address, value);
      return;
    }
    relocations = RELA_DYN;
    entry = (Elf64_Rela){address, RELOC_RELATIVE64, (int64_t)value};
  }
  put_entry(w, relocations, w->sections[relocations].num_relocations++, &entry);
}

static void fill_code(const ElfWriter *w, uint64_t start, uint64_t end, uint32_t word) {
  for (; start < end; start += sizeof word)
    memcpy(place(w, TEXT, start), &word, sizeof word);
}

static void write_kernel(ElfWriter *w, size_t index) {
  const McKernel *kernel = &w->program->kernels[index];
  const KernelCode *code = &kernel->code;
  const Symbol *entry = &w->symbols[2 * index];
  memcpy(place(w, TEXT, entry->offset), code->words, code->bytes);
  for (uint32_t i = 0; i < kernel->num_fixups; i++) {
    const McFixup *fixup = &kernel->fixups[i];
    uint64_t literal = entry->offset + 4 * ((uint64_t)code->starts[fixup->inst + 1] - 1);
    memset(place(w, TEXT, literal), 0, 4);
    refer(w, RELA_TEXT, literal, fixup->high ? RELOC_REL32_HI : RELOC_REL32_LO,
          global_symbol(w, fixup->global), fixup->addend);
  }

  uint64_t offset = w->symbols[2 * index + 1].offset;
  KernelDescriptor descriptor = gt_mc_describe_kernel(w->program->st, &kernel->info, code->bytes);
  gt_mc_encode_descriptor(&descriptor, (uint8_t *)place(w, RODATA, offset));
  refer(w, RELA_RODATA, offset + DESCRIPTOR_ENTRY_OFFSET, RELOC_REL64, entry,
        DESCRIPTOR_ENTRY_OFFSET);
}

static void write_kernels(ElfWriter *w) {
  uint32_t filler = gt_mc_filler_word(w->program->st);
  uint64_t end = 0;
  for (size_t i = 0; i < w->program->num_kernels; i++) {
    const Symbol *entry = &w->symbols[2 * i];
    fill_code(w, end, entry->offset, filler);
    write_kernel(w, i);
    end = entry->offset + entry->size;
  }
  fill_code(w, end, w->sections[TEXT].size, gt_mc_code_padding(w->program->st).word);
}

static void write_globals(ElfWriter *w) {
  for (uint32_t i = 0; i < w->program->num_globals; i++) {
    const McGlobal *global = &w->program->globals[i];
    const Symbol *symbol = global_symbol(w, i);
    if (global->bytes)
      memcpy(place(w, symbol->section, symbol->offset), global->bytes, global->size);
    for (uint32_t j = 0; j < global->num_pointers; j++) {
      const McPointer *pointer = &global->pointers[j];
      uint64_t offset = symbol->offset + pointer->offset;
      memset(place(w, DATA, offset), 0, sizeof(uint64_t));
      refer(w, RELA_DATA, offset, RELOC_ABS64, global_symbol(w, pointer->global), pointer->addend);
    }
  }
}

/* The System V ABI's hash of a symbol's name. */
static uint32_t hash_name(const char *name) {
  uint32_t hash = 0;
  for (; *name; name++) {
    hash = (hash << 4) + (unsigned char)*name;
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

/* The hash table is its two lengths, a bucket for each symbol, and a chain for each symbol. */
static void export_symbol(const ElfWriter *w, uint32_t index, const Elf64_Sym *entry) {
  put_entry(w, DYNSYM, index, entry);
  size_t count = num_dynamic_symbols(w);
  size_t bucket = 2 + hash_name(w->names.data + entry->st_name) % count;
  put_entry(w, HASH, 2 + count + index, place(w, HASH, bucket * sizeof(uint32_t)));
  put_entry(w, HASH, bucket, &index);
}

static void write_symbols(const ElfWriter *w) {
  for (uint32_t i = 0; i < w->num_symbols; i++) {
    const Symbol *symbol = &w->symbols[i];
    Elf64_Sym entry = {.st_name = symbol->name,
                       .st_info = ELF64_ST_INFO(symbol->exported ? STB_GLOBAL : STB_LOCAL,
                                                symbol->section == TEXT ? STT_FUNC : STT_OBJECT),
                       .st_other = symbol->exported ? STV_PROTECTED : STV_DEFAULT,
                       .st_shndx = w->sections[symbol->section].index,
                       .st_value = address_of(w, symbol),
                       .st_size = symbol->size};
    put_entry(w, SYMTAB, symbol->index, &entry);
    if (w->loadable && symbol->exported)
      export_symbol(w, symbol->index + 1 - w->num_locals, &entry);
  }
  memcpy(place(w, STRTAB, 0), w->names.data, w->names.length);
}

static void write_dynamic_sections(const ElfWriter *w) {
  const Section *sections = w->sections;
  uint32_t count = num_dynamic_symbols(w);
  put_entry(w, HASH, 0, &count);
  put_entry(w, HASH, 1, &count);
  memcpy(place(w, DYNSTR, 0), w->names.data, sections[DYNSTR].size);
  const Elf64_Dyn tags[MAX_DYNAMIC_TAGS] = {{DT_RELA, {sections[RELA_DYN].address}},
                                            {DT_RELASZ, {sections[RELA_DYN].size}},
                                            {DT_RELAENT, {sizeof(Elf64_Rela)}},
                                            {DT_SYMTAB, {sections[DYNSYM].address}},
                                            {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                            {DT_STRTAB, {sections[DYNSTR].address}},
                                            {DT_STRSZ, {sections[DYNSTR].size}},
                                            {DT_HASH, {sections[HASH].address}},
                                            {DT_NULL, {0}}};
  memcpy(place(w, DYNAMIC, 0), sections[RELA_DYN].size ? tags : tags + DYNAMIC_RELOCATION_TAGS,
         sections[DYNAMIC].size);
}

static void write_segments(const ElfWriter *w) {
  for (size_t i = 0; i < COUNT_OF(segment_descs); i++) {
    const Section *first = &w->sections[segment_descs[i].first];
    /* The first segment also holds the headers. */
    uint64_t lead = i == 0 ? first->offset : 0;
    Elf64_Phdr header = {.p_type = segment_descs[i].type,
                         .p_flags = segment_descs[i].flags,
                         .p_offset = first->offset - lead,
                         .p_vaddr = first->address - lead,
                         .p_paddr = first->address - lead,
                         .p_align =
                             segment_descs[i].type == PT_LOAD ? w->page_bytes : first->align};
    for (SectionId id = segment_descs[i].first; id <= segment_descs[i].last; id++) {
      const Section *section = &w->sections[id];
      if (!section->index)
        continue;
      header.p_memsz = section->address + section->size - header.p_vaddr;
      if (id != BSS)
        header.p_filesz = header.p_memsz;
    }
    memcpy(w->file + sizeof(Elf64_Ehdr) + i * sizeof header, &header, sizeof header);
  }
}

static uint32_t section_info(const ElfWriter *w, SectionId id) {
  if (id == SYMTAB || id == DYNSYM)
    return id == SYMTAB ? w->num_locals : 1;
  return w->sections[section_descs[id].patches].index;
}

static void write_section_table(const ElfWriter *w) {
  for (SectionId id = 0; id < NUM_SECTIONS; id++) {
    const Section *section = &w->sections[id];
    const SectionDesc *desc = &section_descs[id];
    if (!section->index)
      continue;
    Elf64_Shdr header = {.sh_name = section->name,
                         .sh_type = desc->type,
                         .sh_flags = desc->flags,
                         .sh_addr = section->address,
                         .sh_offset = section->offset,
                         .sh_size = section->size,
                         .sh_link = w->sections[desc->link].index,
                         .sh_info = section_info(w, id),
                         .sh_addralign = section->align,
                         .sh_entsize = desc->entry_bytes};
    memcpy(w->file + w->section_table_offset + section->index * sizeof header, &header,
           sizeof header);
  }
}

static void write_file_header(const ElfWriter *w) {
  Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                   EV_CURRENT, AMDGPU_OSABI_HSA, AMDGPU_ABI_V6},
                       .e_type = w->loadable ? ET_DYN : ET_REL,
                       .e_machine = EM_AMDGPU,
                       .e_version = EV_CURRENT,
                       .e_shoff = w->section_table_offset,
                       .e_flags = w->program->st->elf_flags,
                       .e_ehsize = sizeof header,
                       .e_shentsize = sizeof(Elf64_Shdr),
                       .e_shnum = w->num_sections,
                       .e_shstrndx = w->sections[STRTAB].index};
  if (w->loadable) {
    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = COUNT_OF(segment_descs);
  }
  memcpy(w->file, &header, sizeof header);
}

void gt_mc_write_object(Text *out, const McProgram *program, bool loadable) {
  Arena *arena = out->arena;
  size_t num_symbols = 2 * (size_t)program->num_kernels + program->num_globals;
  ElfWriter w = {.arena = arena,
                 .program = program,
                 .loadable = loadable,
                 .note = {.arena = arena},
                 .names = {.arena = arena},
                 .symbols = NEW_UNINITIALIZED(arena, Symbol, num_symbols)};
  gt_text_zeros(&w.names, 1);
  size_kernels(&w);
  size_globals(&w);
  number_symbols(&w);
  if (loadable)
    size_dynamic_sections(&w);
  build_note(&w);
  number_sections(&w);

  uint64_t size = place_sections(&w);
  gt_text_zeros(out, size);
  w.file = out->data + out->length - size;
  write_file_header(&w);
  memcpy(place(&w, NOTE, 0), w.note.data, w.note.length);
  write_kernels(&w);
  write_globals(&w);
  write_symbols(&w);
  write_section_table(&w);
  if (loadable) {
    write_dynamic_sections(&w);
    write_segments(&w);
  }
}
