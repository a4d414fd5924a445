/* The steps of an access that several kinds of instruction share. */
#ifndef GPUTD_SIM_AMDGCN_MEMORY_ACCESS_H
#define GPUTD_SIM_AMDGCN_MEMORY_ACCESS_H

#include "sim/amdgcn/memory/address.h"

#include <inttypes.h>

enum { MAX_LANE_DWORDS = 4 };

/* Laid out as a tuple of registers is. */
typedef struct LaneData {
  uint32_t dwords[MAX_LANE_DWORDS * MAX_LANES];
  uint64_t unwritten[MAX_LANE_DWORDS]; /* The lanes in which each comes from unwritten memory. */
} LaneData;

/* Makes the accesses of a load, and leaves the registers alone. */
void gt_read_lanes(Wave *wave, const Op *op, LaneData *data);
/* Writes the active lanes. */
void gt_write_loaded(Wave *wave, const McOperand *def, const LaneData *data);
void gt_check_stored_data(Wave *wave, const Op *op, uint64_t lanes_in_global);
/* After a store, so that a value which came from unwritten memory stays undefined. */
void gt_keep_undefined(Wave *wave, const Op *op, const Addresses *addresses);
/* For the dword at this offset in the lane's scratch. */
bool gt_is_undefined_scratch(const Wave *wave, unsigned lane, uint64_t offset);
/* Puts a loaded value into the half of `old` that the row names. */
uint32_t gt_merge_half(const Wave *wave, const InstDesc *desc, uint32_t old, uint32_t value);

static inline uint32_t extended(const InstDesc *desc, uint32_t value) {
  bool extends = (desc->flags & INST_SIGNED) && desc->bytes < 4;
  return extends ? (uint32_t)sign_extend(value, 8 * desc->bytes) : value;
}

static inline void check_alignment(const Wave *wave, int lane, uint64_t address,
                                   unsigned alignment) {
  if (address & (alignment - 1))
    gt_fault(&wave->state, lane, "uses the address 0x%" PRIx64 ", which must be a multiple of %u",
             address, alignment);
}

/* Copies to or from global memory, or reports why not. */
static inline void copy_memory(const Wave *wave, int lane, uint64_t address, void *data,
                               unsigned bytes, bool writes) {
  Memory *memory = &wave->dispatch->launch->memory;
  if (!gt_memory_copy(memory, address, data, bytes, writes))
    gt_report_refusal(&wave->state, lane, address, bytes, writes);
}

#endif
