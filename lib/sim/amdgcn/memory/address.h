/* Where each lane of a memory instruction goes. */
#ifndef GPUTD_SIM_AMDGCN_MEMORY_ADDRESS_H
#define GPUTD_SIM_AMDGCN_MEMORY_ADDRESS_H

#include "sim/amdgcn/wave.h"

/* A lane in none of the sets is outside a buffer descriptor's range: it reads 0 and writes
 * nothing. */
typedef struct Addresses {
  uint64_t in_global, in_lds, in_scratch; /* Lanes. */
  bool goes_by_dwords; /* A lane's dwords lie apart in a buffer, or only some are within it. */
  uint64_t of_lane[MAX_LANES]; /* In LDS and scratch, an offset. */
} Addresses;

/* For the active lanes of any vector access. A pair of LDS elements gets no offset added. */
void gt_find_addresses(Wave *wave, const Op *op, Addresses *addresses);

/* coherence.c: call these before the access. `data` is a store's, and otherwise NULL. */
void gt_check_vector_races(Wave *wave, const Op *op, const Addresses *addresses, unsigned offset,
                           const McOperand *data);
void gt_check_scalar_races(Wave *wave, uint64_t address, unsigned most_bytes);
/* For the store of one dword, or with NULL for an atomic. */
void gt_check_scalar_write(Wave *wave, uint64_t address, const uint32_t *dword);
/* The race check's traits for the scopes at which a load or a store could be atomic. */
unsigned gt_scope_traits(const gputd_subtarget *st, const McInst *inst);

/* The four dwords that describe a buffer. */
typedef struct BufferDescriptor {
  uint64_t base;
  uint32_t stride, num_records, index_stride;
  uint8_t swizzle_bytes; /* How much of an element stays together, or 0 if all of it. */
  bool adds_lane;
  uint8_t range_check, format; /* The format is numbered as in a typed access. */
  uint16_t selects;            /* Three bits for each component. */
} BufferDescriptor;

BufferDescriptor gt_read_buffer_descriptor(Wave *wave, const McOperand *operand);
/* For a buffer that is neither scratch nor addressed with 64 bits, and an access of `bytes`. */
void gt_find_in_buffer(Wave *wave, const Op *op, const BufferDescriptor *buffer, unsigned bytes,
                       Addresses *addresses);
/* The one through which kernels reach scratch, with no wave's offset added yet. */
void gt_scratch_descriptor(const Dispatch *dispatch, uint32_t words[4]);

/* An operand that may be absent, of one dword or two. */
static inline uint64_t lane_value(const Wave *wave, const McOperand *operand, unsigned lane) {
  if (operand->kind != MC_REG)
    return 0;
  const uint32_t *lanes = lanes_of(wave, operand->reg);
  return lanes[lane] | (operand->dwords > 1 ? (uint64_t)lanes[MAX_LANES + lane] << 32 : 0);
}

/* Where a wave's scratch begins, in bytes from the launch's. */
static inline uint64_t scratch_wave_offset(const Wave *wave) {
  /* No wave's is 0, so that a kernel which forgets to add it always faults. */
  return (wave->state.index + UINT64_C(1)) *
         align_up((uint64_t)wave->dispatch->scratch_bytes * wave->st->wave_size + 1, 1024);
}

#endif
