/* Writes the shared object that `ld.lld -shared --no-undefined` would make of the relocatable one:
 * references are resolved, or else left to the loader. */
#include "object/amdgcn/writer.h"

#include <assert.h>

/* Constants, code and variables are loaded; the dynamic section and the note have a header too. */
enum { MAX_SEGMENTS = 5 };
enum { MAX_DYNAMIC_TAGS = 9, DYNAMIC_RELOCATION_TAGS = 3 };

typedef struct Linker {
  ElfWriter w;
  uint32_t *got_slots; /* For each symbol: its slot in the global offset table, plus 1. */
  uint32_t num_got_slots, num_dynamic_symbols, num_relocations;
  uint32_t dynsym, hash, dynstr, rela, dynamic, got; /* Sections; 0 for one that is not needed. */
  uint64_t page_bytes;
  LIST(Elf64_Phdr) segments;
} Linker;

/* ---- Sizes ---- */

/* A weak symbol that nothing defines, and that the loader may not supply, is at address 0. */
static bool is_null(const McSymbol *symbol) {
  return !symbol->section && !is_preemptible(symbol->linkage);
}

static void refuse_undefined(const ElfWriter *w) {
  for (uint32_t i = 0; i < w->layout.num_symbols; i++) {
    const McSymbol *symbol = &w->layout.symbols[i];
    if (!symbol->section && symbol->linkage.binding != BINDING_WEAK)
      gt_fail(w->arena->trap, GPUTD_ERROR_INVALID,
              "the %s '%.200s' is not defined in this module; write an object, and link it "
              "with the definition",
              symbol->kind == SECTION_CODE ? "function" : "variable", symbol->name);
  }
}

static void count_references(Linker *l) {
  const ObjectLayout *layout = &l->w.layout;
  l->got_slots = NEW_ARRAY(l->w.arena, uint32_t, layout->num_symbols);
  for (uint32_t i = 0; i < layout->references.count; i++) {
    const McReference *reference = &layout->references.items[i];
    const McSymbol *symbol = &layout->symbols[reference->symbol];
    bool needs_slot = is_through_got(reference->type) && !l->got_slots[reference->symbol];
    if (needs_slot)
      l->got_slots[reference->symbol] = ++l->num_got_slots;
    l->num_relocations += (needs_slot || reference->type == RELOC_ABS64) && !is_null(symbol);
  }
}

static void add_loader_tables(Linker *l) {
  ElfWriter *w = &l->w;
  uint32_t count = 1;
  for (uint32_t i = 0; i < w->layout.num_symbols; i++)
    count += !elf_is_local(w, &w->layout.symbols[i]);
  l->num_dynamic_symbols = count;
  Elf64_Shdr strings = {
      .sh_type = SHT_STRTAB, .sh_flags = SHF_ALLOC, .sh_size = w->names.length, .sh_addralign = 1};
  l->dynsym = gt_elf_add_section(w, ".dynsym", ELF_TABLE(SHT_DYNSYM, SHF_ALLOC, Elf64_Sym, count));
  l->hash = gt_elf_add_section(w, ".hash",
                               ELF_TABLE(SHT_HASH, SHF_ALLOC, uint32_t, 2 + 2 * (uint64_t)count));
  l->dynstr = gt_elf_add_section(w, ".dynstr", strings);
  w->sections.items[l->dynsym].sh_link = l->dynstr;
  w->sections.items[l->dynsym].sh_info = 1;
  w->sections.items[l->hash].sh_link = l->dynsym;
  if (!l->num_relocations)
    return;
  l->rela = gt_elf_add_section(w, ".rela.dyn",
                               ELF_TABLE(SHT_RELA, SHF_ALLOC, Elf64_Rela, l->num_relocations));
  w->sections.items[l->rela].sh_link = l->dynsym;
}

static void add_writable_tables(Linker *l) {
  ElfWriter *w = &l->w;
  unsigned tags = MAX_DYNAMIC_TAGS - (l->rela ? 0 : DYNAMIC_RELOCATION_TAGS);
  l->dynamic = gt_elf_add_section(w, ".dynamic",
                                  ELF_TABLE(SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, Elf64_Dyn, tags));
  w->sections.items[l->dynamic].sh_link = l->dynstr;
  if (l->num_got_slots)
    l->got = gt_elf_add_section(
        w, ".got", ELF_TABLE(SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, uint64_t, l->num_got_slots));
}

static void add_sections(Linker *l) {
  const ObjectLayout *layout = &l->w.layout;
  add_loader_tables(l);
  l->page_bytes = AMDGPU_PAGE_BYTES;
  for (SectionKind kind = 0; kind < NUM_SECTION_KINDS; kind++) {
    if (kind == SECTION_DATA)
      add_writable_tables(l);
    for (uint32_t i = 0; i < layout->num_sections; i++) {
      if (layout->sections[i].kind != kind)
        continue;
      gt_elf_add_contents(&l->w, &layout->sections[i]);
      l->page_bytes = MAX(l->page_bytes, layout->sections[i].align);
    }
  }
  if (layout->dwarf)
    gt_elf_add_debug_sections(&l->w);
  gt_elf_add_symbol_table(&l->w, 0);
}

/* ---- Addresses ---- */

static Elf64_Phdr segment_of(uint32_t type, const Elf64_Shdr *section) {
  return (Elf64_Phdr){.p_type = type,
                      .p_flags = PF_R | (section->sh_flags & SHF_WRITE ? PF_W : 0) |
                                 (section->sh_flags & SHF_EXECINSTR ? PF_X : 0),
                      .p_offset = section->sh_offset,
                      .p_vaddr = section->sh_addr,
                      .p_paddr = section->sh_addr,
                      .p_filesz = section->sh_size,
                      .p_memsz = section->sh_size,
                      .p_align = section->sh_addralign};
}

/* The file is packed. In memory each segment starts a page further on, so that none shares a page
 * with another. The first also holds the headers. */
static void assign_addresses(Linker *l) {
  ElfWriter *w = &l->w;
  Elf64_Phdr segment = {.p_type = PT_LOAD, .p_flags = PF_R};
  for (uint32_t i = 1; w->sections.items[i].sh_flags & SHF_ALLOC; i++) {
    Elf64_Shdr *section = &w->sections.items[i];
    if (segment_of(PT_LOAD, section).p_flags != segment.p_flags) {
      LIST_PUSH(w->arena, l->segments, segment);
      section->sh_addr = section->sh_offset + l->segments.count * l->page_bytes;
      segment = segment_of(PT_LOAD, section);
    } else if (section->sh_type == SHT_NOBITS) {
      section->sh_addr = align_up(segment.p_vaddr + segment.p_memsz, section->sh_addralign);
    } else {
      section->sh_addr = section->sh_offset + l->segments.count * l->page_bytes;
    }
    segment.p_align = l->page_bytes;
    segment.p_memsz = section->sh_addr + section->sh_size - segment.p_vaddr;
    if (section->sh_type != SHT_NOBITS)
      segment.p_filesz = segment.p_memsz;
  }
  LIST_PUSH(w->arena, l->segments, segment);
  LIST_PUSH(w->arena, l->segments, segment_of(PT_DYNAMIC, &w->sections.items[l->dynamic]));
  LIST_PUSH(w->arena, l->segments, segment_of(PT_NOTE, &w->sections.items[w->note_section]));
  for (uint32_t i = 0; i < w->layout.num_sections; i++)
    w->layout.sections[i].address = w->sections.items[w->layout.sections[i].index].sh_addr;
}

/* ---- Contents ---- */

static uint64_t address_of(const Linker *l, uint32_t section) {
  return l->w.sections.items[section].sh_addr;
}

static uint32_t dynamic_index(const Linker *l, uint32_t symbol) {
  return l->w.entries[symbol].index + 1 - l->w.num_locals;
}

/* Makes the 8 bytes at `offset` in a section hold a symbol's address, once they are loaded. */
static void write_pointer(Linker *l, uint32_t section, uint64_t offset, uint32_t symbol,
                          int64_t addend) {
  const McSymbol *target = &l->w.layout.symbols[symbol];
  if (is_null(target)) {
    memcpy(elf_place(&l->w, section, offset), &addend, sizeof addend);
    return;
  }
  Elf64_Rela entry = {address_of(l, section) + offset, RELOC_RELATIVE64, addend};
  if (is_preemptible(target->linkage))
    entry.r_info = ELF64_R_INFO(dynamic_index(l, symbol), RELOC_ABS64);
  else
    entry.r_addend = (int64_t)(target->section->address + target->offset + (uint64_t)addend);
  elf_put_entry(&l->w, l->rela, l->num_relocations++, &entry);
}

static uint64_t got_offset(const Linker *l, uint32_t symbol) {
  assert(l->got_slots[symbol] && "count_references gave it a slot");
  return (l->got_slots[symbol] - 1) * sizeof(uint64_t);
}

static void resolve(Linker *l, const McReference *reference) {
  const McSection *section = reference->section;
  if (reference->type == RELOC_ABS64) {
    write_pointer(l, section->index, reference->offset, reference->symbol, reference->addend);
    return;
  }
  const McSymbol *symbol = &l->w.layout.symbols[reference->symbol];
  uint64_t target = is_through_got(reference->type)
                        ? address_of(l, l->got) + got_offset(l, reference->symbol)
                        : symbol->section->address + symbol->offset;
  gt_mc_relocate(elf_place(&l->w, section->index, reference->offset), reference->type,
                 section->address + reference->offset, target + (uint64_t)reference->addend);
}

static void resolve_references(Linker *l) {
  const ObjectLayout *layout = &l->w.layout;
  l->num_relocations = 0;
  for (uint32_t i = 0; i < layout->references.count; i++)
    resolve(l, &layout->references.items[i]);
  for (uint32_t i = 0; i < layout->num_symbols; i++)
    if (l->got_slots[i])
      write_pointer(l, l->got, got_offset(l, i), i, 0);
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
static void export_symbols(const Linker *l) {
  const ElfWriter *w = &l->w;
  uint32_t count = l->num_dynamic_symbols;
  elf_put_entry(w, l->hash, 0, &count);
  elf_put_entry(w, l->hash, 1, &count);
  for (uint32_t i = 0; i < w->layout.num_symbols; i++) {
    if (elf_is_local(w, &w->layout.symbols[i]))
      continue;
    uint32_t index = dynamic_index(l, i);
    Elf64_Sym entry = gt_elf_symbol(w, i);
    elf_put_entry(w, l->dynsym, index, &entry);
    size_t bucket = 2 + hash_name(w->layout.symbols[i].name) % count;
    elf_put_entry(w, l->hash, 2 + (size_t)count + index,
                  elf_place(w, l->hash, bucket * sizeof(uint32_t)));
    elf_put_entry(w, l->hash, bucket, &index);
  }
  memcpy(elf_place(w, l->dynstr, 0), w->names.data, w->sections.items[l->dynstr].sh_size);
}

static void write_dynamic_section(const Linker *l) {
  const Elf64_Shdr *sections = l->w.sections.items;
  const Elf64_Dyn tags[MAX_DYNAMIC_TAGS] = {{DT_RELA, {address_of(l, l->rela)}},
                                            {DT_RELASZ, {sections[l->rela].sh_size}},
                                            {DT_RELAENT, {sizeof(Elf64_Rela)}},
                                            {DT_SYMTAB, {address_of(l, l->dynsym)}},
                                            {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                            {DT_STRTAB, {address_of(l, l->dynstr)}},
                                            {DT_STRSZ, {sections[l->dynstr].sh_size}},
                                            {DT_HASH, {address_of(l, l->hash)}},
                                            {DT_NULL, {0}}};
  memcpy(elf_place(&l->w, l->dynamic, 0), l->rela ? tags : tags + DYNAMIC_RELOCATION_TAGS,
         sections[l->dynamic].sh_size);
}

void gt_mc_write_loadable(Text *out, const McProgram *program) {
  Linker l = {.w = gt_elf_start(out->arena, program, true)};
  refuse_undefined(&l.w);
  count_references(&l);
  add_sections(&l);
  gt_elf_allocate(&l.w, out, MAX_SEGMENTS);
  assign_addresses(&l);
  assert(l.segments.count <= MAX_SEGMENTS && "the file has room for their headers");
  gt_elf_write(&l.w, l.segments.count);
  memcpy(l.w.file + sizeof(Elf64_Ehdr), l.segments.items, l.segments.count * sizeof(Elf64_Phdr));
  resolve_references(&l);
  export_symbols(&l);
  write_dynamic_section(&l);
  if (l.w.layout.dwarf)
    gt_elf_write_debug_sections(&l.w, 0);
}
