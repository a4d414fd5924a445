#include "plugin/directives.h"

#include "object/elf_records.h"
#include "support/util.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PIECE = 128, BYTES_PER_LINE = 64 };

typedef struct Speller {
  const uint8_t *object;
  const TextSink *sink;
  Elf64_Ehdr header;
  Elf64_Shdr symbols;
} Speller;

/* Reading */

static Elf64_Shdr section_at(const Speller *s, uint32_t index) {
  Elf64_Shdr section;
  memcpy(&section, s->object + s->header.e_shoff + index * sizeof section, sizeof section);
  return section;
}

static Elf64_Sym symbol_at(const Speller *s, uint64_t index) {
  Elf64_Sym symbol;
  memcpy(&symbol, s->object + s->symbols.sh_offset + index * sizeof symbol, sizeof symbol);
  return symbol;
}

static const char *string_at(const Speller *s, uint32_t table, uint32_t offset) {
  return (const char *)s->object + section_at(s, table).sh_offset + offset;
}

static const char *relocation_name(uint64_t type) {
  static const char *const names[] = {
#define ELF_RELOC(name, number) [number] = #name,
#include <llvm/BinaryFormat/ELFRelocs/AMDGPU.def>
#undef ELF_RELOC
  };
  assert(type < sizeof names / sizeof *names && names[type]);
  return names[type];
}

/* Writing */

PRINTF_LIKE(2) static void put(const Speller *s, const char *format, ...) {
  char piece[LONGEST_PIECE];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(piece, sizeof piece, format, arguments);
  va_end(arguments);
  assert(length >= 0 && length < LONGEST_PIECE);
  s->sink->write(s->sink->context, piece, (size_t)length);
}

static void put_name(const Speller *s, const char *before, const char *name) {
  put(s, "%s\"", before);
  for (size_t plain; name[plain = strcspn(name, "\"\\")]; name += plain + 1) {
    s->sink->write(s->sink->context, name, plain);
    put(s, "\\%c", name[plain]);
  }
  s->sink->write(s->sink->context, name, strlen(name));
  put(s, "\"");
}

static void put_bytes(const Speller *s, const uint8_t *bytes, uint64_t size) {
  for (uint64_t at = 0; at < size;) {
    char line[4 * BYTES_PER_LINE], *end = line;
    for (; at < size && end < line + sizeof line; at++) {
      *end++ = '\\';
      for (int shift = 6; shift >= 0; shift -= 3)
        *end++ = (char)('0' + (bytes[at] >> shift & 7));
    }
    put(s, ".ascii \"");
    s->sink->write(s->sink->context, line, (size_t)(end - line));
    put(s, "\"\n");
  }
}

/* `unique` keeps it apart from a section of that name which the assembler has opened itself. */
static void enter_section(const Speller *s, uint32_t index) {
  Elf64_Shdr section = section_at(s, index);
  put_name(s, ".section ", string_at(s, s->header.e_shstrndx, section.sh_name));
  put(s, ",\"%" PRIu64 "\",@%" PRIu32 ",unique,%" PRIu32 "\n",
      section.sh_flags & (SHF_WRITE | SHF_ALLOC | SHF_EXECINSTR), section.sh_type, index);
}

static void spell_contents(const Speller *s, uint32_t index) {
  Elf64_Shdr section = section_at(s, index);
  enter_section(s, index);
  if (section.sh_addralign > 1)
    put(s, ".balign %" PRIu64 "\n", section.sh_addralign);
  put(s, ".Lsection%" PRIu32 ":\n", index);
  if (section.sh_type == SHT_NOBITS)
    put(s, ".zero %" PRIu64 "\n", section.sh_size);
  else
    put_bytes(s, s->object + section.sh_offset, section.sh_size);
}

static void spell_definition(const Speller *s, Elf64_Sym symbol, const char *name) {
  if (symbol.st_shndx == SHN_COMMON) {
    put_name(s, ".comm ", name);
    put(s, ",%" PRIu64 ",%" PRIu64 "\n", symbol.st_size, symbol.st_value);
    return;
  }
  put_name(s, "", name);
  if (symbol.st_shndx == SHN_ABS)
    put(s, " = %" PRIu64 "\n", symbol.st_value);
  else
    put(s, " = .Lsection%d+%" PRIu64 "\n", symbol.st_shndx, symbol.st_value);
  put_name(s, ".size ", name);
  put(s, ",%" PRIu64 "\n", symbol.st_size);
}

/* It may have the name of a symbol inside the group. */
static bool names_group(const Speller *s, Elf64_Sym symbol) {
  return symbol.st_shndx < s->header.e_shnum && section_at(s, symbol.st_shndx).sh_type == SHT_GROUP;
}

static void spell_symbol(const Speller *s, Elf64_Sym symbol) {
  static const char *const bindings[] = {
      [STB_LOCAL] = ".local ", [STB_GLOBAL] = ".globl ", [STB_WEAK] = ".weak "};
  int type = ELF64_ST_TYPE(symbol.st_info);
  if (type == STT_SECTION || names_group(s, symbol))
    return;
  const char *name = string_at(s, s->symbols.sh_link, symbol.st_name);
  put_name(s, bindings[ELF64_ST_BIND(symbol.st_info)], name);
  if (symbol.st_other != STV_DEFAULT)
    put_name(s, symbol.st_other == STV_HIDDEN ? "\n.hidden " : "\n.protected ", name);
  if (type != STT_NOTYPE) {
    put_name(s, "\n.type ", name);
    put(s, ",@%s", type == STT_FUNC ? "function" : "object");
  }
  put(s, "\n");
  if (symbol.st_shndx != SHN_UNDEF)
    spell_definition(s, symbol, name);
}

static void spell_relocations(const Speller *s, Elf64_Shdr table) {
  enter_section(s, table.sh_info);
  Elf64_Rela entry;
  for (uint64_t at = 0; at < table.sh_size; at += sizeof entry) {
    memcpy(&entry, s->object + table.sh_offset + at, sizeof entry);
    put(s, ".reloc .Lsection%" PRIu32 "+%" PRIu64 ",%s,", table.sh_info, entry.r_offset,
        relocation_name(ELF64_R_TYPE(entry.r_info)));
    Elf64_Sym symbol = symbol_at(s, ELF64_R_SYM(entry.r_info));
    if (ELF64_ST_TYPE(symbol.st_info) == STT_SECTION)
      put(s, ".Lsection%d", symbol.st_shndx);
    else
      put_name(s, "", string_at(s, s->symbols.sh_link, symbol.st_name));
    put(s, "%+" PRId64 "\n", entry.r_addend);
  }
}

void gt_spell_object(const void *object, const TextSink *sink) {
  Speller s = {.object = object, .sink = sink};
  memcpy(&s.header, object, sizeof s.header);
  for (uint32_t i = 1; i < s.header.e_shnum; i++) {
    uint32_t type = section_at(&s, i).sh_type;
    if (type == SHT_SYMTAB)
      s.symbols = section_at(&s, i);
    else if (type != SHT_STRTAB && type != SHT_RELA && type != SHT_GROUP)
      spell_contents(&s, i);
  }
  for (uint64_t i = 1; i < s.symbols.sh_size / sizeof(Elf64_Sym); i++)
    spell_symbol(&s, symbol_at(&s, i));
  for (uint32_t i = 1; i < s.header.e_shnum; i++)
    if (section_at(&s, i).sh_type == SHT_RELA)
      spell_relocations(&s, section_at(&s, i));
}
