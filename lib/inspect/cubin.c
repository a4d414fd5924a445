/* NVIDIA's cubins. NVIDIA does not document the format: the attribute numbers are those that
 * `cuobjdump -elf` names, and the header's flags are in LLVM's BinaryFormat/ELF.h. */
#include "inspect/elf_file.h"
#include "target/subtarget.h"

enum {
  SYMBOL_IS_ENTRY = 0x10,
  ABI_WITH_SM_IN_SECOND_BYTE = 8,
  OLD_FLAG_ARCH_SPECIFIC = 0x800,
  FLAG_ARCH_SPECIFIC = 0x8,
  /* From here on, a kernel's shared section includes what the driver adds to each block. */
  FIRST_SM_WITH_RESERVE_IN_SECTION = 90,
  FORMAT_SIZED = 4 /* The other formats keep their value in the record's own last two bytes. */
};

enum {
  COMPAT_ARCH_SPECIFIC = 0x09,
  INFO_MAX_THREADS = 0x05,
  INFO_REQUIRED_THREADS = 0x10,
  INFO_FRAME_BYTES = 0x11,
  INFO_STACK_BYTES = 0x12,
  INFO_REGISTERS = 0x2f,
  INFO_BARRIERS = 0x4c
};

typedef struct Attribute {
  unsigned id;
  Bytes value;
} Attribute;

typedef struct Cubin {
  const ElfFile *file;
  ElfSymbols symbols;
  FoundKernel *of_symbol;
  uint32_t *symbol_of_section; /* The kernel whose code a section holds; 0 for none. */
  bool arch_specific;
} Cubin;

static Attribute next_attribute(const Cubin *cubin, Bytes *rest) {
  gputd_artifact *artifact = cubin->file->artifact;
  const uint8_t *head = gt_subrange(artifact, *rest, 0, 4, "a cubin attribute").data;
  Attribute attribute = {head[1], {head + 2, 2}};
  size_t size = 4;
  if (head[0] == FORMAT_SIZED) {
    attribute.value =
        gt_subrange(artifact, *rest, size, gt_little_endian(attribute.value), "a cubin attribute");
    size += attribute.value.size;
  }
  *rest = (Bytes){rest->data + size, rest->size - size};
  return attribute;
}

static uint32_t word(const Cubin *cubin, Attribute attribute, uint64_t index) {
  return (uint32_t)gt_little_endian(
      gt_subrange(cubin->file->artifact, attribute.value, 4 * index, 4, "a cubin attribute"));
}

static void set_stack(FoundKernel *kernel, uint32_t bytes) {
  if (bytes == UINT32_MAX)
    set_fact(kernel, GPUTD_FACT_HAS_DYNAMIC_STACK, true);
  else
    set_fact(kernel, GPUTD_FACT_SCRATCH_BYTES, MAX(bytes, kernel->facts[GPUTD_FACT_SCRATCH_BYTES]));
}

static void read_shared_info(Cubin *cubin, Bytes rest) {
  while (rest.size > 0) {
    Attribute attribute = next_attribute(cubin, &rest);
    if (attribute.id != INFO_REGISTERS && attribute.id != INFO_FRAME_BYTES &&
        attribute.id != INFO_STACK_BYTES)
      continue;
    uint32_t symbol = word(cubin, attribute, 0);
    if (symbol >= cubin->symbols.count)
      gt_refuse(cubin->file->artifact, "the cubin is damaged: an attribute has no symbol");
    if (attribute.id == INFO_REGISTERS)
      set_fact(&cubin->of_symbol[symbol], GPUTD_FACT_REGS, word(cubin, attribute, 1));
    else
      set_stack(&cubin->of_symbol[symbol], word(cubin, attribute, 1));
  }
}

static void read_kernel_info(const Cubin *cubin, FoundKernel *kernel, Bytes rest) {
  while (rest.size > 0) {
    Attribute attribute = next_attribute(cubin, &rest);
    if (attribute.id == INFO_BARRIERS && attribute.value.size > 0)
      set_fact(kernel, GPUTD_FACT_BARRIERS, attribute.value.data[0]);
    if (attribute.id != INFO_MAX_THREADS && attribute.id != INFO_REQUIRED_THREADS)
      continue;
    uint64_t threads = 1;
    for (unsigned i = 0; i < 3; i++)
      threads = MIN(threads * word(cubin, attribute, i), UINT32_MAX);
    set_fact(kernel, GPUTD_FACT_WORKGROUP_SIZE, (uint32_t)threads);
    set_fact(kernel, GPUTD_FACT_WORKGROUP_SIZE_IS_REQUIRED, attribute.id == INFO_REQUIRED_THREADS);
  }
}

static void read_compatibility(Cubin *cubin, Bytes rest) {
  while (rest.size > 0) {
    Attribute attribute = next_attribute(cubin, &rest);
    if (attribute.id == COMPAT_ARCH_SPECIFIC && attribute.value.size > 0)
      cubin->arch_specific |= attribute.value.data[0] != 0;
  }
}

static bool has_prefix(const char *name, const char *prefix) {
  return strncmp(name, prefix, strlen(prefix)) == 0;
}

static void read_section(Cubin *cubin, const ElfSection *section) {
  /* A kernel's own sections point at its code. What belongs to no kernel goes to symbol 0. */
  uint32_t code = section->header.sh_info;
  FoundKernel *kernel =
      &cubin->of_symbol[code < cubin->file->num_sections ? cubin->symbol_of_section[code] : 0];
  uint32_t size = (uint32_t)MIN(section->header.sh_size, UINT32_MAX);
  if (strcmp(section->name, ".nv.info") == 0)
    read_shared_info(cubin, section->bytes);
  else if (strcmp(section->name, ".nv.compat") == 0)
    read_compatibility(cubin, section->bytes);
  else if (has_prefix(section->name, ".nv.info."))
    read_kernel_info(cubin, kernel, section->bytes);
  else if (has_prefix(section->name, ".nv.shared."))
    set_fact(kernel, GPUTD_FACT_LDS_BYTES, size);
  else if (has_prefix(section->name, ".nv.local."))
    set_stack(kernel, size);
}

static void find_kernels(Cubin *cubin) {
  for (uint32_t i = 1; i < cubin->symbols.count; i++) {
    const ElfSymbol *symbol = &cubin->symbols.items[i];
    if (GELF_ST_TYPE(symbol->entry.st_info) != STT_FUNC ||
        !(symbol->entry.st_other & SYMBOL_IS_ENTRY) || symbol->entry.st_shndx == SHN_UNDEF)
      continue;
    FoundKernel *kernel = &cubin->of_symbol[i];
    kernel->name = gt_printable(&cubin->file->artifact->arena, symbol->name, strlen(symbol->name));
    /* Where these counts were before they became attributes. */
    GElf_Shdr code = gt_elf_section(cubin->file, symbol->entry.st_shndx).header;
    if (code.sh_info >> 24)
      set_fact(kernel, GPUTD_FACT_REGS, code.sh_info >> 24);
    set_fact(kernel, GPUTD_FACT_BARRIERS, code.sh_flags >> 20 & 0x1f);
    cubin->symbol_of_section[symbol->entry.st_shndx] = i;
  }
}

static bool has_new_flags(const GElf_Ehdr *header) {
  return header->e_ident[EI_ABIVERSION] >= ABI_WITH_SM_IN_SECOND_BYTE;
}

static unsigned sm_of(const GElf_Ehdr *header) {
  return header->e_flags >> (has_new_flags(header) ? 8 : 0) & 0xff;
}

static const char *target_of(const Cubin *cubin) {
  const GElf_Ehdr *header = &cubin->file->header;
  uint32_t flag = has_new_flags(header) ? FLAG_ARCH_SPECIFIC : OLD_FLAG_ARCH_SPECIFIC;
  bool arch_specific = cubin->arch_specific || header->e_flags & flag;
  Text name = {.arena = &cubin->file->artifact->arena};
  gt_text_format(&name, "sm_%u%s", sm_of(header), arch_specific ? "a" : "");
  return name.data;
}

static uint32_t reserve_in_sections(const GElf_Ehdr *header, const char *target) {
  gputd_subtarget st;
  if (sm_of(header) < FIRST_SM_WITH_RESERVE_IN_SECTION || header->e_type == ET_REL ||
      gt_subtarget_init(&st, target, NULL, NULL) != GPUTD_OK)
    return 0;
  return st.reserved_lds;
}

void gt_read_cubin(const ElfFile *file) {
  gputd_artifact *artifact = file->artifact;
  Cubin cubin = {.file = file, .symbols = gt_elf_symbols(file)};
  cubin.of_symbol = NEW_ARRAY(&artifact->arena, FoundKernel, (size_t)cubin.symbols.count + 1);
  cubin.symbol_of_section = NEW_ARRAY(&artifact->arena, uint32_t, file->num_sections);
  find_kernels(&cubin);
  for (size_t i = 1; i < file->num_sections; i++) {
    ElfSection section = gt_elf_section(file, i);
    read_section(&cubin, &section);
  }
  if (file->header.e_type == ET_REL)
    gt_note(artifact, "a cubin is relocatable: linking may add registers, shared memory and stack");

  const char *target = target_of(&cubin);
  uint32_t reserve = reserve_in_sections(&file->header, target);
  for (uint32_t i = 1; i < cubin.symbols.count; i++) {
    FoundKernel kernel = cubin.of_symbol[i];
    if (!kernel.name)
      continue;
    if (!has_fact(&kernel, GPUTD_FACT_REGS))
      gt_refuse(artifact, "the cubin does not give the registers of kernel '%s'", kernel.name);
    uint32_t lds = kernel.facts[GPUTD_FACT_LDS_BYTES];
    set_fact(&kernel, GPUTD_FACT_LDS_BYTES, lds >= reserve ? lds - reserve : lds);
    set_stack(&kernel, 0);
    kernel.target = target;
    gt_record_kernel(artifact, kernel);
  }
}
