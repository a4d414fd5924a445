/* Gives each symbol its section and its offset. The names of sections are those that LLVM uses. */
#include "object/amdgcn/layout.h"

#include "isa/amdgcn/code.h"
#include "object/amdgcn/descriptor.h"

#include <assert.h>
#include <stdlib.h>

static const char *const usual_sections[NUM_SECTION_KINDS] = {[SECTION_READ_ONLY] = ".rodata",
                                                              [SECTION_CODE] = ".text",
                                                              [SECTION_DATA] = ".data",
                                                              [SECTION_ZEROS] = ".bss"};

typedef struct Planner {
  Arena *arena;
  bool is_linked;
  ObjectLayout layout;
} Planner;

/* ---- Which section ---- */

/* Assemblers and linkers go by the name. NUM_SECTION_KINDS if it says nothing. */
static SectionKind kind_of_name(const char *name) {
  SectionKind kind = 0;
  while (kind < NUM_SECTION_KINDS && !is_of_family(name, usual_sections[kind]))
    kind++;
  return kind;
}

/* Whether ELF gives the name a meaning beyond code and data. */
static bool is_reserved(const char *name) {
  static const char *const families[] = {
      ".comment",  ".ctors",  ".dtors",  ".dynamic",       ".dynstr", ".dynsym",
      ".eh_frame", ".fini",   ".gnu",    ".got",           ".group",  ".hash",
      ".init",     ".interp", ".note",   ".preinit_array", ".rel",    ".rela",
      ".shstrtab", ".strtab", ".symtab", ".tbss",          ".tdata"};
  for (size_t i = 0; i < COUNT_OF(families); i++)
    if (is_of_family(name, families[i]))
      return true;
  return false;
}

static _Noreturn void refuse_section(const Planner *p, const McSymbol *symbol, const char *why) {
  gt_fail(p->arena->trap, GPUTD_ERROR_UNSUPPORTED, "'%.200s' cannot be in section '%.100s', %s",
          symbol->name, symbol->linkage.section, why);
}

static bool is_debug_section(const char *name) {
  for (DebugKind kind = 0; kind < NUM_DEBUG_SECTIONS; kind++)
    if (strcmp(name, gt_debug_section_names[kind]) == 0)
      return true;
  return false;
}

static void check_section(const Planner *p, const McSymbol *symbol, bool is_zero) {
  SectionKind named = kind_of_name(symbol->linkage.section);
  if (is_reserved(symbol->linkage.section))
    refuse_section(p, symbol, "whose name ELF reserves");
  if (p->layout.program->sources && is_debug_section(symbol->linkage.section))
    refuse_section(p, symbol, "which holds the debug information");
  if (named == NUM_SECTION_KINDS)
    return;
  if ((named == SECTION_CODE) != (symbol->kind == SECTION_CODE))
    refuse_section(p, symbol, "since code and data do not mix");
  if (named == SECTION_ZEROS && !is_zero)
    refuse_section(p, symbol, "which holds only zeros");
  if (named == SECTION_READ_ONLY && symbol->kind != SECTION_READ_ONLY)
    refuse_section(p, symbol, "which is never written");
}

static void join_call_array(const Planner *p, McSymbol *symbol, const CallArray *array) {
  if (symbol->kind == SECTION_CODE || symbol->size % sizeof(uint64_t) ||
      symbol->align > sizeof(uint64_t))
    refuse_section(p, symbol, "which holds only addresses, with no gaps");
  symbol->kind = SECTION_DATA;
  symbol->priority = 1 + gt_call_priority(symbol->linkage.section); /* After the array's start. */
  if (p->is_linked)
    symbol->linkage.section = array->section;
}

static void choose_section(const Planner *p, McSymbol *symbol, bool is_zero) {
  Linkage *linkage = &symbol->linkage;
  if (p->is_linked)
    linkage->comdat = NULL;
  if (!linkage->section) {
    const char *usual = usual_sections[symbol->kind];
    linkage->section = usual;
    if (linkage->comdat)
      linkage->section =
          gt_concatenate(p->arena, gt_concatenate(p->arena, usual, "."), symbol->name);
    return;
  }
  if (gt_call_array_of(linkage->section)) {
    join_call_array(p, symbol, gt_call_array_of(linkage->section));
    return;
  }
  check_section(p, symbol, is_zero);
  SectionKind named = kind_of_name(linkage->section);
  if (named == NUM_SECTION_KINDS) {
    if (symbol->kind == SECTION_ZEROS)
      symbol->kind = SECTION_DATA;
    return;
  }
  symbol->kind = named;
  if (p->is_linked)
    linkage->section = usual_sections[named];
}

/* ---- Symbols ---- */

/* The descriptor is in its code's comdat, so that a linker keeps or drops both. It reaches the code
 * by a fixed distance, so the assembler makes the code's symbol one that cannot be preempted. */
static void describe_kernel(const Planner *p, uint32_t index) {
  const McKernel *kernel = &p->layout.program->kernels[index];
  McSymbol *code = &p->layout.symbols[code_symbol(index)];
  McSymbol *descriptor = &p->layout.symbols[descriptor_symbol(index)];
  *code = (McSymbol){.name = kernel->info.name,
                     .linkage = kernel->linkage,
                     .kind = SECTION_CODE,
                     .size = kernel->code.bytes,
                     .align = KERNEL_CODE_ALIGN,
                     .code = kernel};
  *descriptor = (McSymbol){.name = gt_concatenate(p->arena, code->name, DESCRIPTOR_SUFFIX),
                           .linkage = kernel->linkage,
                           .kind = SECTION_READ_ONLY,
                           .size = DESCRIPTOR_BYTES,
                           .align = DESCRIPTOR_BYTES};
  descriptor->linkage.section = NULL;
  descriptor->linkage.visibility = visibility_of(kernel->linkage);
  if (descriptor->linkage.visibility == VISIBILITY_DEFAULT)
    code->linkage.visibility = VISIBILITY_PROTECTED;
  choose_section(p, code, false);
  choose_section(p, descriptor, false);
}

/* A constant that holds addresses is written to by the loader. */
static SectionKind kind_of_global(const McGlobal *global) {
  if (global->is_function)
    return SECTION_CODE;
  if (global->num_pointers)
    return SECTION_DATA;
  if (!global->writable)
    return SECTION_READ_ONLY;
  return global->bytes ? SECTION_DATA : SECTION_ZEROS;
}

static void define_array_bound(McSymbol *symbol) {
  for (const CallArray *array = gt_call_arrays; array < gt_call_arrays + NUM_CALL_ARRAYS; array++) {
    bool is_end = strcmp(symbol->name, array->end) == 0;
    if (!is_end && strcmp(symbol->name, array->start) != 0)
      continue;
    symbol->linkage = (Linkage){
        .binding = BINDING_EXTERNAL, .visibility = VISIBILITY_HIDDEN, .section = array->section};
    symbol->kind = SECTION_DATA;
    symbol->priority = is_end ? UINT32_MAX : 0;
  }
}

static void describe_global(Planner *p, uint32_t index) {
  const McGlobal *global = &p->layout.program->globals[index];
  p->layout.symbol_of_global[index] = p->layout.num_symbols;
  McSymbol *symbol = &p->layout.symbols[p->layout.num_symbols++];
  *symbol = (McSymbol){.name = global->name,
                       .linkage = global->linkage,
                       .kind = kind_of_global(global),
                       .size = global->code ? global->code->code.bytes : global->size,
                       .align = MAX(global->align, global->is_function ? 4 : 1),
                       .code = global->code};
  symbol->linkage.visibility = visibility_of(global->linkage);
  if (p->is_linked && symbol->linkage.binding == BINDING_COMMON)
    symbol->linkage.binding = BINDING_EXTERNAL;
  if (global->is_declaration || global->is_alias || symbol->linkage.binding == BINDING_COMMON)
    symbol->linkage.section = symbol->linkage.comdat = NULL;
  else
    choose_section(p, symbol, !global->bytes && !global->num_pointers);
  if (global->is_declaration && p->is_linked)
    define_array_bound(symbol);
}

/* ---- Sections ---- */

static int compare_sections(const Linkage *a, const Linkage *b) {
  int order = strcmp(a->comdat ? a->comdat : "", b->comdat ? b->comdat : "");
  return order ? order : strcmp(a->section, b->section);
}

static int compare_symbols(const void *left, const void *right) {
  const McSymbol *a = *(McSymbol *const *)left, *b = *(McSymbol *const *)right;
  int order = compare_sections(&a->linkage, &b->linkage);
  order = order ? order : (a->priority > b->priority) - (a->priority < b->priority);
  return order ? order : (a > b) - (a < b);
}

static void append_symbol(const Planner *p, McSection *section, McSymbol *symbol) {
  if ((section->kind == SECTION_CODE) != (symbol->kind == SECTION_CODE))
    refuse_section(p, symbol, "since code and data do not mix");
  symbol->section = section;
  symbol->offset = align_up(section->size, symbol->align);
  section->size = symbol->offset + symbol->size;
  section->align = MAX(section->align, symbol->align);
  if (symbol->kind == SECTION_DATA) /* One variable makes a section of constants writable. */
    section->kind = SECTION_DATA;
  if (section->size > UINT32_MAX)
    gt_fail(p->arena->trap, GPUTD_ERROR_LIMIT, "'%.200s' makes a section of over 4 GiB",
            symbol->name);
}

static void fill_sections(Planner *p) {
  ObjectLayout *layout = &p->layout;
  McSymbol **sorted = NEW_UNINITIALIZED(p->arena, McSymbol *, layout->num_symbols);
  uint32_t count = 0;
  for (uint32_t i = 0; i < layout->num_symbols; i++)
    if (layout->symbols[i].linkage.section)
      sorted[count++] = &layout->symbols[i];
  qsort((void *)sorted, count, sizeof *sorted, compare_symbols);
  layout->sections = NEW_UNINITIALIZED(p->arena, McSection, count);
  for (uint32_t i = 0; i < count; i++) {
    const Linkage *linkage = &sorted[i]->linkage;
    if (i == 0 || compare_sections(&sorted[i - 1]->linkage, linkage) != 0)
      layout->sections[layout->num_sections++] =
          (McSection){.name = linkage->section, .comdat = linkage->comdat, .kind = sorted[i]->kind};
    append_symbol(p, &layout->sections[layout->num_sections - 1], sorted[i]);
  }
}

/* A linker may put any section of code last. */
static void pad_code(const ObjectLayout *layout) {
  CodePadding padding = gt_mc_code_padding(layout->program->st);
  for (uint32_t i = 0; i < layout->num_sections; i++) {
    McSection *section = &layout->sections[i];
    if (section->kind == SECTION_CODE)
      section->size = align_up(section->size, padding.align_bytes) + padding.bytes;
  }
}

static void place_aliases(const ObjectLayout *layout) {
  const McProgram *program = layout->program;
  for (uint32_t i = 0; i < program->num_globals; i++) {
    const McGlobal *global = &program->globals[i];
    if (!global->is_alias || global->is_omitted)
      continue;
    McSymbol *alias = &layout->symbols[global_symbol(layout, i)];
    const McSymbol *aliasee = &layout->symbols[global_symbol(layout, global->aliasee)];
    alias->kind = aliasee->kind;
    alias->size = aliasee->code ? aliasee->size : alias->size;
    alias->section = aliasee->section;
    alias->offset = aliasee->offset + global->aliasee_offset;
  }
}

/* ---- References ---- */

static void refer(Planner *p, uint32_t from, uint64_t offset, RelocationType type, uint32_t to,
                  int64_t addend) {
  const McSymbol *holder = &p->layout.symbols[from];
  assert(offset + gt_mc_relocation_bytes(type) <= holder->size && "it patches its own symbol");
  holder->section->num_references++;
  LIST_PUSH(p->arena, p->layout.references,
            (McReference){holder->section, holder->offset + offset, type, to, addend});
}

static void list_code_references(Planner *p, uint32_t symbol) {
  const ObjectLayout *layout = &p->layout;
  const McProgram *program = layout->program;
  const McKernel *kernel = layout->symbols[symbol].code;
  for (uint32_t i = 0; i < kernel->num_fixups; i++) {
    const McFixup *fixup = &kernel->fixups[i];
    uint64_t literal = 4 * ((uint64_t)kernel->code.starts[fixup->inst + 1] - 1);
    RelocationType type = fixup->high ? RELOC_REL32_HI : RELOC_REL32_LO;
    if (uses_got(&program->globals[fixup->global]))
      type = fixup->high ? RELOC_GOTPCREL32_HI : RELOC_GOTPCREL32_LO;
    refer(p, symbol, literal, type, global_symbol(layout, fixup->global), fixup->addend);
  }
}

static void list_kernel_references(Planner *p, uint32_t index) {
  list_code_references(p, code_symbol(index));
  refer(p, descriptor_symbol(index), DESCRIPTOR_ENTRY_OFFSET, RELOC_REL64, code_symbol(index),
        DESCRIPTOR_ENTRY_OFFSET);
}

static void list_global_references(Planner *p, uint32_t index) {
  const ObjectLayout *layout = &p->layout;
  const McGlobal *global = &layout->program->globals[index];
  if (global->code)
    list_code_references(p, global_symbol(layout, index));
  for (uint32_t i = 0; i < global->num_pointers; i++) {
    const McPointer *pointer = &global->pointers[i];
    refer(p, global_symbol(layout, index), pointer->offset, RELOC_ABS64,
          global_symbol(layout, pointer->global), pointer->addend);
  }
}

/* ---- Debug information ---- */

static int compare_code(const void *left, const void *right) {
  const PlacedCode *a = left, *b = right;
  if (a->section != b->section)
    return a->section < b->section ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

/* NULL without code. */
static Dwarf *describe_code(Arena *arena, const ObjectLayout *layout) {
  PlacedCode *codes = NEW_UNINITIALIZED(arena, PlacedCode, layout->num_symbols);
  uint32_t count = 0;
  for (uint32_t i = 0; i < layout->num_symbols; i++) {
    const McSymbol *symbol = &layout->symbols[i];
    if (symbol->code)
      codes[count++] = (PlacedCode){symbol->code, (uint32_t)(symbol->section - layout->sections),
                                    symbol->offset, symbol->section->size};
  }
  qsort(codes, count, sizeof *codes, compare_code);
  return count ? gt_build_dwarf(arena, layout->program->sources, codes, count) : NULL;
}

ObjectLayout gt_mc_lay_out_object(Arena *arena, const McProgram *program, bool is_linked) {
  uint32_t num_symbols = code_symbol(program->num_kernels);
  Planner p = {
      arena,
      is_linked,
      {.program = program,
       .symbols = NEW_UNINITIALIZED(arena, McSymbol, (size_t)num_symbols + program->num_globals),
       .symbol_of_global = NEW_UNINITIALIZED(arena, uint32_t, program->num_globals),
       .num_symbols = num_symbols}};
  for (uint32_t i = 0; i < program->num_kernels; i++)
    describe_kernel(&p, i);
  for (uint32_t i = 0; i < program->num_globals; i++)
    if (!program->globals[i].is_omitted)
      describe_global(&p, i);
  fill_sections(&p);
  pad_code(&p.layout);
  place_aliases(&p.layout);
  for (uint32_t i = 0; i < program->num_kernels; i++)
    list_kernel_references(&p, i);
  for (uint32_t i = 0; i < program->num_globals; i++)
    list_global_references(&p, i);
  if (program->sources)
    p.layout.dwarf = describe_code(arena, &p.layout);
  return p.layout;
}
