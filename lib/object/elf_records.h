/* The part of <elf.h> that code objects use, since not every system has that header.
 * Source: the System V ABI, chapters 4 and 5. */
#ifndef GPUTD_OBJECT_ELF_RECORDS_H
#define GPUTD_OBJECT_ELF_RECORDS_H

#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are copied without swapping");

#define ELFMAG "\177ELF"
enum { ELFMAG0 = 0x7f, ELFMAG1 = 'E', ELFMAG2 = 'L', ELFMAG3 = 'F', SELFMAG = 4 };
enum { EI_CLASS = 4, EI_DATA = 5, EI_OSABI = 7, EI_ABIVERSION = 8, EI_NIDENT = 16 };
enum { ELFCLASS64 = 2, ELFDATA2LSB = 1, EV_CURRENT = 1, ET_REL = 1, ET_DYN = 3, EM_AMDGPU = 224 };

typedef struct Elf64_Ehdr {
  uint8_t e_ident[EI_NIDENT];
  uint16_t e_type, e_machine;
  uint32_t e_version;
  uint64_t e_entry, e_phoff, e_shoff;
  uint32_t e_flags;
  uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
} Elf64_Ehdr;

enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_NOTE = 4 };
enum { PF_X = 1, PF_W = 2, PF_R = 4 };

typedef struct Elf64_Phdr {
  uint32_t p_type, p_flags;
  uint64_t p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
} Elf64_Phdr;

enum {
  SHT_PROGBITS = 1,
  SHT_SYMTAB = 2,
  SHT_STRTAB = 3,
  SHT_RELA = 4,
  SHT_HASH = 5,
  SHT_DYNAMIC = 6,
  SHT_NOTE = 7,
  SHT_NOBITS = 8,
  SHT_DYNSYM = 11,
  SHT_INIT_ARRAY = 14,
  SHT_FINI_ARRAY = 15,
  SHT_GROUP = 17
};
enum { SHF_WRITE = 1, SHF_ALLOC = 2, SHF_EXECINSTR = 4, SHF_INFO_LINK = 0x40, SHF_GROUP = 0x200 };
enum { GRP_COMDAT = 1 };
enum { SHN_UNDEF = 0, SHN_LORESERVE = 0xff00, SHN_ABS = 0xfff1, SHN_COMMON = 0xfff2 };

typedef struct Elf64_Shdr {
  uint32_t sh_name, sh_type;
  uint64_t sh_flags, sh_addr, sh_offset, sh_size;
  uint32_t sh_link, sh_info;
  uint64_t sh_addralign, sh_entsize;
} Elf64_Shdr;

enum { STB_LOCAL = 0, STB_GLOBAL = 1, STB_WEAK = 2 };
enum { STT_NOTYPE = 0, STT_OBJECT = 1, STT_FUNC = 2, STT_SECTION = 3 };
enum { STV_DEFAULT = 0, STV_HIDDEN = 2, STV_PROTECTED = 3 };
#define ELF64_ST_BIND(info) ((info) >> 4)
#define ELF64_ST_TYPE(info) ((info) & 0xf)
#define ELF64_ST_INFO(bind, type) ((bind) << 4 | (type))

typedef struct Elf64_Sym {
  uint32_t st_name;
  uint8_t st_info, st_other;
  uint16_t st_shndx;
  uint64_t st_value, st_size;
} Elf64_Sym;

#define ELF64_R_SYM(info) ((info) >> 32)
#define ELF64_R_TYPE(info) ((info) & UINT32_MAX)
#define ELF64_R_INFO(symbol, type) ((uint64_t)(symbol) << 32 | (type))

typedef struct Elf64_Rela {
  uint64_t r_offset, r_info;
  int64_t r_addend;
} Elf64_Rela;

enum {
  DT_NULL = 0,
  DT_HASH = 4,
  DT_STRTAB = 5,
  DT_SYMTAB = 6,
  DT_RELA = 7,
  DT_RELASZ = 8,
  DT_RELAENT = 9,
  DT_STRSZ = 10,
  DT_SYMENT = 11
};

typedef struct Elf64_Dyn {
  int64_t d_tag;
  union {
    uint64_t d_val, d_ptr;
  } d_un;
} Elf64_Dyn;

typedef struct Elf64_Nhdr {
  uint32_t n_namesz, n_descsz, n_type;
} Elf64_Nhdr;

#endif
