/* A program as sections, symbols and the references between them. The assembly writer and the two
 * object writers all start from it, and so agree. */
#ifndef GPUTD_OBJECT_AMDGCN_LAYOUT_H
#define GPUTD_OBJECT_AMDGCN_LAYOUT_H

#include "object/amdgcn/call_arrays.h"
#include "object/amdgcn/elf.h"
#include "object/amdgcn/object.h"
#include "object/dwarf/dwarf.h"

#include <assert.h>

/* In the order of a loadable object's segments. */
typedef enum {
  SECTION_READ_ONLY,
  SECTION_CODE,
  SECTION_DATA,
  SECTION_ZEROS,
  NUM_SECTION_KINDS
} SectionKind;

typedef struct McSection {
  const char *name, *comdat;
  SectionKind kind;
  uint32_t align;
  uint64_t size; /* Code ends in padding, which this counts. */
  uint32_t num_references;
  /* Set by the writer: the numbers of the section and of its relocations, and where it is loaded.
   */
  uint32_t index, relocations;
  uint64_t address;
} McSection;

typedef struct McSymbol {
  const char *name;
  Linkage linkage;    /* Its `section` and `comdat` are those that it really gets. */
  SectionKind kind;   /* What the symbol needs, which may be less than its section is. */
  McSection *section; /* NULL if it is declared, or common and not yet linked. */
  uint64_t offset, size;
  uint32_t align;
  uint32_t priority;    /* Orders the symbols of a section. */
  const McKernel *code; /* Of a kernel or a function that is defined. */
} McSymbol;

/* The bytes at `offset` in `section` are to refer to a symbol. */
typedef struct McReference {
  McSection *section;
  uint64_t offset;
  RelocationType type;
  uint32_t symbol;
  int64_t addend;
} McReference;

typedef struct ObjectLayout {
  const McProgram *program;
  McSymbol *symbols; /* Each kernel's code and descriptor, then the globals. */
  uint32_t *symbol_of_global;
  McSection *sections; /* Those with no comdat, then comdat by comdat. */
  uint32_t num_symbols, num_sections;
  LIST(McReference) references;
  Dwarf *dwarf; /* NULL for none. Its sections of code are indexes into `sections`. */
} ObjectLayout;

static inline uint32_t code_symbol(uint32_t kernel) {
  return 2 * kernel;
}

static inline uint32_t descriptor_symbol(uint32_t kernel) {
  return 2 * kernel + 1;
}

static inline uint32_t global_symbol(const ObjectLayout *layout, uint32_t global) {
  assert(!layout->program->globals[global].is_omitted);
  return layout->symbol_of_global[global];
}

/* With `is_linked`, the layout is what a linker makes of the program alone: it has no comdats and
 * no common symbols, and sections such as ".data.x" have joined ".data". */
ObjectLayout gt_mc_lay_out_object(Arena *arena, const McProgram *program, bool is_linked);

#endif
