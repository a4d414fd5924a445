/* A vector access under way, and its fast path. */
#ifndef GPUTD_SIM_AMDGCN_MEMORY_SPANS_H
#define GPUTD_SIM_AMDGCN_MEMORY_SPANS_H

#include "sim/amdgcn/memory/access.h"

typedef struct VectorAccess {
  Wave *wave;
  const Op *op;
  Addresses addresses;
  uint64_t lds_limit;
  MemorySpan span;                     /* The one that the last lane used. */
  uint64_t unwritten[MAX_LANE_DWORDS]; /* As in LaneData. */
  unsigned global_alignment, lds_alignment, scratch_alignment;
} VectorAccess;

static inline unsigned num_elements(const InstDesc *desc) {
  return desc->kind == KIND_TWO_ADDRESSES ? 2 : 1;
}

static inline unsigned element_offset(const Op *op, unsigned element) {
  if (op->desc->kind != KIND_TWO_ADDRESSES)
    return 0;
  return ((uint32_t)op->inst.imm >> 8 * element & 255) * op->desc->bytes * op->desc->stride;
}

/* For accesses that all lie in LDS or in one span of global memory. These return false, with
 * nothing done, if that is not so or if anything is wrong. */
struct SpanCode {
  bool (*load)(VectorAccess *access);
  bool (*store)(const VectorAccess *access, const McOperand *data);
};

/* Notes the dwords of a lane's element that nothing has written. Its first is the result's `first`.
 */
void gt_find_unwritten(VectorAccess *access, MemorySpan span, unsigned lane, uint64_t address,
                       unsigned first);

#endif
