#include "object/amdgcn/writer.h"

#include "isa/amdgcn/code.h"
#include "object/amdgcn/descriptor.h"
#include "object/amdgcn/metadata.h"
#include "target/subtarget.h"

#include <assert.h>

/* ---- Sizes ---- */

uint32_t gt_elf_add_name(ElfWriter *w, const char *name) {
  assert(!w->file && "sizes are final once the file is allocated");
  uint32_t offset = w->names.length;
  gt_text_bytes(&w->names, name, strlen(name) + 1);
  return offset;
}

uint32_t gt_elf_add_section(ElfWriter *w, const char *name, Elf64_Shdr header) {
  if (w->sections.count + 1 >= SHN_LORESERVE)
    gt_fail(w->arena->trap, GPUTD_ERROR_LIMIT, "the code object would have %d sections or more",
            SHN_LORESERVE);
  header.sh_name = gt_elf_add_name(w, name);
  LIST_PUSH(w->arena, w->sections, header);
  return w->sections.count - 1;
}

static void add_note(ElfWriter *w) {
  Elf64_Nhdr header = {.n_namesz = sizeof AMDGPU_NOTE_OWNER, .n_type = AMDGPU_NOTE_METADATA};
  size_t body = sizeof header + align_up(header.n_namesz, 4);
  gt_text_zeros(&w->note, body);
  gt_mc_write_metadata(&w->note, w->layout.program, METADATA_MESSAGEPACK);
  header.n_descsz = (uint32_t)(w->note.length - body);
  memcpy(w->note.data, &header, sizeof header);
  memcpy(w->note.data + sizeof header, AMDGPU_NOTE_OWNER, sizeof AMDGPU_NOTE_OWNER);
  Elf64_Shdr section = {.sh_type = SHT_NOTE,
                        .sh_flags = SHF_ALLOC,
                        .sh_size = align_up(w->note.length, 4),
                        .sh_addralign = 4};
  w->note_section = gt_elf_add_section(w, ".note", section);
}

ElfWriter gt_elf_start(Arena *arena, const McProgram *program, bool is_linked) {
  ElfWriter w = {.arena = arena,
                 .layout = gt_mc_lay_out_object(arena, program, is_linked),
                 .is_linked = is_linked,
                 .names = {.arena = arena},
                 .note = {.arena = arena}};
  gt_elf_add_section(&w, "", (Elf64_Shdr){0});
  w.entries = NEW_ARRAY(arena, SymbolEntry, w.layout.num_symbols);
  for (uint32_t i = 0; i < w.layout.num_symbols; i++)
    w.entries[i].name = gt_elf_add_name(&w, w.layout.symbols[i].name);
  add_note(&w);
  return w;
}

void gt_elf_add_contents(ElfWriter *w, McSection *section) {
  static const uint8_t flags[NUM_SECTION_KINDS] = {
      [SECTION_CODE] = SHF_EXECINSTR, [SECTION_DATA] = SHF_WRITE, [SECTION_ZEROS] = SHF_WRITE};
  Elf64_Shdr header = {.sh_type = section->kind == SECTION_ZEROS ? SHT_NOBITS : SHT_PROGBITS,
                       .sh_flags =
                           SHF_ALLOC | flags[section->kind] | (section->comdat ? SHF_GROUP : 0),
                       .sh_size = section->size,
                       .sh_addralign = section->align};
  if (gt_call_array_of(section->name))
    header.sh_type = gt_call_array_of(section->name)->section_type;
  section->index = gt_elf_add_section(w, section->name, header);
}

static void number_symbols(ElfWriter *w, bool locals) {
  for (uint32_t i = 0; i < w->layout.num_symbols; i++)
    if (elf_is_local(w, &w->layout.symbols[i]) == locals)
      w->entries[i].index = w->num_entries++;
}

/* ELF wants the null symbol first, then the local ones. */
void gt_elf_add_symbol_table(ElfWriter *w, uint32_t reserved) {
  w->num_entries = 1 + reserved;
  number_symbols(w, true);
  w->num_locals = w->num_entries;
  number_symbols(w, false);
  w->symbol_table =
      gt_elf_add_section(w, ".symtab", ELF_TABLE(SHT_SYMTAB, 0, Elf64_Sym, w->num_entries));
  w->string_table =
      gt_elf_add_section(w, ".strtab", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1});
  w->sections.items[w->symbol_table].sh_link = w->string_table;
  w->sections.items[w->symbol_table].sh_info = w->num_locals;
  w->sections.items[w->string_table].sh_size = w->names.length;
}

void gt_elf_allocate(ElfWriter *w, Text *out, unsigned num_segments) {
  uint64_t offset = sizeof(Elf64_Ehdr) + num_segments * sizeof(Elf64_Phdr), zeros = 0;
  for (uint32_t i = 1; i < w->sections.count; i++) {
    Elf64_Shdr *section = &w->sections.items[i];
    offset = align_up(offset, section->sh_addralign);
    section->sh_offset = offset;
    if (section->sh_type == SHT_NOBITS)
      zeros += section->sh_size;
    else
      offset += section->sh_size;
  }
  w->section_table_offset = align_up(offset, _Alignof(Elf64_Shdr));
  uint64_t size = w->section_table_offset + w->sections.count * sizeof(Elf64_Shdr);
  if (size + zeros >= INT32_MAX)
    gt_fail(w->arena->trap, GPUTD_ERROR_LIMIT, "the code object would be over 2 GiB");
  gt_text_zeros(out, size);
  w->file = out->data + out->length - size;
}

/* ---- Contents ---- */

static char *bytes_of(const ElfWriter *w, uint32_t index) {
  const McSymbol *symbol = &w->layout.symbols[index];
  return elf_place(w, symbol->section->index, symbol->offset);
}

static void fill_words(char *bytes, uint64_t size, uint32_t word) {
  for (uint64_t offset = 0; offset < size; offset += sizeof word)
    memcpy(bytes + offset, &word, sizeof word);
}

/* Filler lies between the pieces of code in a section, and padding after the last. `ends` has, for
 * each section of the file, where its code so far ends. */
static void write_code(const ElfWriter *w, const McSymbol *symbol, uint32_t filler,
                       uint64_t *ends) {
  assert(symbol->code->code.words && "it is encoded");
  uint32_t section = symbol->section->index;
  fill_words(elf_place(w, section, ends[section]), symbol->offset - ends[section], filler);
  memcpy(elf_place(w, section, symbol->offset), symbol->code->code.words, symbol->size);
  ends[section] = symbol->offset + symbol->size;
}

static void write_all_code(const ElfWriter *w) {
  const ObjectLayout *layout = &w->layout;
  uint32_t filler = gt_mc_filler_word(layout->program->st);
  uint64_t *ends = NEW_ARRAY(w->arena, uint64_t, w->sections.count);
  for (uint32_t i = 0; i < layout->num_symbols; i++)
    if (layout->symbols[i].code)
      write_code(w, &layout->symbols[i], filler, ends);
  uint32_t padding = gt_mc_code_padding(layout->program->st).word;
  for (uint32_t i = 0; i < layout->num_sections; i++) {
    const McSection *section = &layout->sections[i];
    uint64_t end = ends[section->index];
    if (section->kind == SECTION_CODE)
      fill_words(elf_place(w, section->index, end), section->size - end, padding);
  }
}

static void write_descriptor(const ElfWriter *w, uint32_t index) {
  const McProgram *program = w->layout.program;
  const McKernel *kernel = &program->kernels[index];
  KernelDescriptor descriptor =
      gt_mc_describe_kernel(program->st, &kernel->info, kernel->code.bytes);
  gt_mc_encode_descriptor(&descriptor, (uint8_t *)bytes_of(w, descriptor_symbol(index)));
}

/* What a reference will patch starts out as zeros. */
static void write_program(const ElfWriter *w) {
  const McProgram *program = w->layout.program;
  write_all_code(w);
  for (uint32_t i = 0; i < program->num_kernels; i++)
    write_descriptor(w, i);
  for (uint32_t i = 0; i < program->num_globals; i++)
    if (program->globals[i].bytes)
      memcpy(bytes_of(w, global_symbol(&w->layout, i)), program->globals[i].bytes,
             program->globals[i].size);
  for (uint32_t i = 0; i < w->layout.references.count; i++) {
    const McReference *reference = &w->layout.references.items[i];
    memset(elf_place(w, reference->section->index, reference->offset), 0,
           gt_mc_relocation_bytes(reference->type));
  }
}

Elf64_Sym gt_elf_symbol(const ElfWriter *w, uint32_t symbol) {
  static const uint8_t visibilities[] = {[VISIBILITY_PROTECTED] = STV_PROTECTED,
                                         [VISIBILITY_HIDDEN] = STV_HIDDEN,
                                         [VISIBILITY_DEFAULT] = STV_DEFAULT};
  const McSymbol *s = &w->layout.symbols[symbol];
  Elf64_Sym entry = {.st_name = w->entries[symbol].name,
                     .st_other = visibilities[s->linkage.visibility],
                     .st_size = s->size};
  unsigned type = s->kind == SECTION_CODE ? STT_FUNC : STT_OBJECT;
  if (s->section) {
    entry.st_shndx = (uint16_t)s->section->index;
    entry.st_value = s->section->address + s->offset;
  } else if (s->linkage.binding == BINDING_COMMON) {
    entry.st_shndx = SHN_COMMON;
    entry.st_value = s->align;
  } else {
    type = STT_NOTYPE;
  }
  unsigned binding = s->linkage.binding == BINDING_WEAK ? STB_WEAK : STB_GLOBAL;
  entry.st_info = (uint8_t)ELF64_ST_INFO(elf_is_local(w, s) ? STB_LOCAL : binding, type);
  return entry;
}

static void write_file_header(const ElfWriter *w, unsigned num_segments) {
  uint8_t abi = (uint8_t)(AMDGPU_ABI_V3 + w->layout.program->code_object_version - 3);
  Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                   EV_CURRENT, AMDGPU_OSABI_HSA, abi},
                       .e_type = w->is_linked ? ET_DYN : ET_REL,
                       .e_machine = EM_AMDGPU,
                       .e_version = EV_CURRENT,
                       .e_shoff = w->section_table_offset,
                       .e_flags = w->layout.program->st->elf_flags,
                       .e_ehsize = sizeof header,
                       .e_shentsize = sizeof(Elf64_Shdr),
                       .e_shnum = (uint16_t)w->sections.count,
                       .e_shstrndx = (uint16_t)w->string_table};
  if (num_segments) {
    header.e_phoff = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = (uint16_t)num_segments;
  }
  memcpy(w->file, &header, sizeof header);
}

void gt_elf_write(const ElfWriter *w, unsigned num_segments) {
  write_file_header(w, num_segments);
  memcpy(elf_place(w, w->note_section, 0), w->note.data, w->note.length);
  write_program(w);
  for (uint32_t i = 0; i < w->layout.num_symbols; i++) {
    Elf64_Sym entry = gt_elf_symbol(w, i);
    elf_put_entry(w, w->symbol_table, w->entries[i].index, &entry);
  }
  memcpy(elf_place(w, w->string_table, 0), w->names.data, w->names.length);
  memcpy(w->file + w->section_table_offset, w->sections.items,
         w->sections.count * sizeof(Elf64_Shdr));
}
