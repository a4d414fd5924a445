/* What AMDHSA gives a kernel at its start, and how it counts the kernel's registers. */
#ifndef GPUTD_ISA_AMDGCN_ABI_H
#define GPUTD_ISA_AMDGCN_ABI_H

#include "mc/kernel.h"

enum { AGPR_OFFSET_GRANULE = 4 };

/* What the hardware preloads, in the order it packs the SGPRs. A chip without
 * ArchitectedFlatScratch needs INPUT_SCRATCH_WAVE_OFFSET for any scratch: that bit also enables it.
 */
typedef enum {
  INPUT_SCRATCH_DESCRIPTOR,
  INPUT_DISPATCH_PTR,
  INPUT_QUEUE_PTR,
  INPUT_KERNARG_PTR,
  INPUT_DISPATCH_ID,
  INPUT_FLAT_SCRATCH_INIT,
  INPUT_PRIVATE_SIZE, /* The last of the user SGPRs. The system SGPRs follow. */
  INPUT_GROUP_ID_X,
  INPUT_GROUP_ID_Y,
  INPUT_GROUP_ID_Z,
  INPUT_GROUP_INFO,
  INPUT_SCRATCH_WAVE_OFFSET,
  NUM_INPUTS
} KernelInput;

typedef struct EntryLayout {
  /* The first SGPR of each input. With ArchitectedSGPRs the group ids are in trap temporaries:
   * x in ttmp9, and y and z in the low and high halves of ttmp7. */
  uint16_t reg[NUM_INPUTS];
  uint8_t dwords[NUM_INPUTS]; /* 0 for an input that is not enabled. */
  uint8_t user_sgprs, total_sgprs;
} EntryLayout;

/* Where each of a kernel's inputs arrives, UserSGPRInit16Bug's padding included. */
EntryLayout gt_mc_entry_layout(const gputd_subtarget *st, const KernelInfo *info);
/* The first that a driver may use as it likes. Those before it are AMDHSA's inputs for scratch. */
unsigned gt_mc_first_user_sgpr(const gputd_subtarget *st);
/* The last dword of the descriptor of a buffer of bytes, whose range is checked in bytes. */
uint32_t gt_mc_raw_buffer_format(const gputd_subtarget *st);

/* The SGPRs to allocate, with the preloaded ones, VCC, flat scratch and XNACK. */
unsigned gt_mc_total_sgprs(const gputd_subtarget *st, const KernelInfo *info);
/* The VGPRs to allocate, with the AGPRs where the two share one allocation. */
unsigned gt_mc_total_vgprs(const gputd_subtarget *st, const KernelInfo *info);
/* Lists the hidden arguments that the metadata names, and returns how many. */
unsigned gt_mc_hidden_args(const gputd_subtarget *st, const KernelInfo *info,
                           KernelArg args[NUM_ARG_KINDS]);

#endif
