/* Directives for data and for debug information, which assembly.c prints among the code. */
#ifndef GPUTD_OBJECT_AMDGCN_DIRECTIVES_H
#define GPUTD_OBJECT_AMDGCN_DIRECTIVES_H

#include "object/dwarf/dwarf.h"

/* NULL stands for zeros. */
void gt_mc_print_bytes(Text *out, const uint8_t *bytes, uint64_t start, uint64_t end);

/* Before any row. */
void gt_mc_print_files(Text *out, const Dwarf *dwarf);
void gt_mc_print_row(Text *out, LineRow row);
/* The label by which the debug sections know a piece of code. */
void gt_mc_print_code_label(Text *out, uint32_t section, uint64_t offset);
/* The assembler makes the line table of the rows. The rest is data. */
void gt_mc_print_debug_sections(Text *out, const Dwarf *dwarf);

#endif
