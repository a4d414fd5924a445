/* What the writers of the debug sections share. Source: DWARF 5, chapter 7. */
#ifndef GPUTD_OBJECT_DWARF_ENCODING_H
#define GPUTD_OBJECT_DWARF_ENCODING_H

#include "object/dwarf/dwarf.h"

enum { DWARF_VERSION = 5, ADDRESS_BYTES = 8, OFFSET_BYTES = 4 };

enum {
  DW_FORM_addr = 0x01,
  DW_FORM_data2 = 0x05,
  DW_FORM_data4 = 0x06,
  DW_FORM_string = 0x08,
  DW_FORM_data1 = 0x0b,
  DW_FORM_udata = 0x0f,
  DW_FORM_ref4 = 0x13,
  DW_FORM_sec_offset = 0x17
};

void gt_put_fixed(DebugSection *section, uint64_t value, unsigned bytes);
void gt_put_unsigned(DebugSection *section, uint64_t value);
void gt_put_signed(DebugSection *section, int64_t value);
void gt_put_string(DebugSection *section, const char *text);
/* Of the start of a PlacedCode. */
void gt_put_address(DebugSection *section, uint32_t code);
void gt_put_offset(DebugSection *section, DebugKind target, uint32_t offset);
/* Leaves room for the length of what follows, which gt_end_length fills in. */
uint32_t gt_start_length(DebugSection *section);
void gt_end_length(DebugSection *section, uint32_t start);

/* The index of one of the sources' files in the line table, to which it may add the file. */
uint32_t gt_file_number(Dwarf *dwarf, uint32_t file);

void gt_write_debug_info(Dwarf *dwarf);
/* Last, since it lists the files. */
void gt_write_debug_line(Dwarf *dwarf);

static inline void put_byte(DebugSection *section, unsigned byte) {
  gt_put_fixed(section, byte, 1);
}

/* From the start of its code. The second half of a pair has no bytes of its own. */
static inline uint32_t inst_offset(const McKernel *kernel, uint32_t inst) {
  return 4 * kernel->code.starts[inst];
}

static inline bool has_bytes(const McKernel *kernel, uint32_t inst) {
  return kernel->code.starts[inst] < kernel->code.starts[inst + 1];
}

#endif
