/* The kernel descriptor: the 64 bytes from which the hardware starts a kernel. */
#ifndef GPUTD_OBJECT_AMDGCN_DESCRIPTOR_H
#define GPUTD_OBJECT_AMDGCN_DESCRIPTOR_H

#include "isa/amdgcn/abi.h"
#include "mc/program.h"
#include "support/text.h"
#include "td/amdgcn/descriptor.def"

enum {
  DESCRIPTOR_BYTES = 64,
  DESCRIPTOR_ENTRY_OFFSET = 16, /* Of the signed 64-bit distance from descriptor to code. */
  KERNEL_CODE_ALIGN = 256
};

/* What a kernel's name is followed by in its descriptor's symbol. */
#define DESCRIPTOR_SUFFIX ".kd"

/* The length of the kernel's name within a descriptor's symbol; 0 for any other symbol. */
size_t gt_mc_kernel_name_length(const char *symbol);

/* The values of KD_DENORM_MODE_*: a bit for inputs and a bit for results. */
enum { DENORMALS_FLUSHED = 0, DENORMALS_KEPT = 3 };

#define AS_FIELD_NAME(name, ...) KD_##name,
typedef enum { DESCRIPTOR_FIELDS(AS_FIELD_NAME) NUM_DESCRIPTOR_FIELDS } DescriptorField;
#undef AS_FIELD_NAME

/* Each field as the hardware holds it. One that the chip lacks is 0. */
typedef struct KernelDescriptor {
  uint32_t field[NUM_DESCRIPTOR_FIELDS];
} KernelDescriptor;

KernelDescriptor gt_mc_describe_kernel(const gputd_subtarget *st, const KernelInfo *info,
                                       uint32_t code_bytes);
/* Leaves the distance to the code 0. */
void gt_mc_encode_descriptor(const KernelDescriptor *descriptor, uint8_t bytes[DESCRIPTOR_BYTES]);
/* COMPUTE_PGM_RSRC1 to 3, by an index from 0, as a driver writes them. 0 for another index. */
uint32_t gt_mc_program_setting(const gputd_subtarget *st, const McKernel *kernel, unsigned index);
KernelDescriptor gt_mc_decode_descriptor(const gputd_subtarget *st,
                                         const uint8_t bytes[DESCRIPTOR_BYTES]);
/* Prints the body of an .amdhsa_kernel block. */
void gt_mc_print_descriptor(Text *out, const gputd_subtarget *st, const KernelInfo *info,
                            uint32_t code_bytes);

/* Where the inputs that a descriptor enables arrive. */
EntryLayout gt_mc_descriptor_layout(const gputd_subtarget *st, const KernelDescriptor *descriptor);

#endif
