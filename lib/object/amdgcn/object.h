/* A program as AMDHSA assembly, or as a code object. */
#ifndef GPUTD_OBJECT_AMDGCN_OBJECT_H
#define GPUTD_OBJECT_AMDGCN_OBJECT_H

#include "isa/amdgcn/code.h"

/* These take encoded kernels, append to `out`, and fail through its arena's trap. */
void gt_mc_write_assembly(Text *out, const McProgram *program);
void gt_mc_write_relocatable(Text *out, const McProgram *program);
/* What a linker would make of the relocatable object. */
void gt_mc_write_loadable(Text *out, const McProgram *program);
/* GPUTD_FORMAT_BINARY. */
void gt_mc_write_binary(Text *out, const McProgram *program);

#endif
