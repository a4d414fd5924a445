/* The AMDGPU metadata note, which tells a runtime a kernel's arguments and resources. */
#ifndef GPUTD_OBJECT_AMDGCN_METADATA_H
#define GPUTD_OBJECT_AMDGCN_METADATA_H

#include "object/amdgcn/loader.h"
#include "object/amdgcn/object.h"

#define TARGET_ID_PREFIX "amdgcn-amd-amdhsa--"

/* YAML is for assembly. The assembler turns it into exactly the MessagePack. */
typedef enum { METADATA_MESSAGEPACK, METADATA_YAML } MetadataSyntax;
void gt_mc_write_metadata(Text *out, const McProgram *program, MetadataSyntax syntax);

/* Fills in those of the object's `kernels` that a MessagePack note describes, and adds the note's
 * formats of printf. */
void gt_mc_read_metadata(Arena *arena, const uint8_t *bytes, size_t size, LoadedKernel *kernels,
                         LoadedObject *object);

#endif
