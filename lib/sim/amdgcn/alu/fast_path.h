/* What fast_path.c needs to know of an instruction, as plan.c works it out. */
#ifndef GPUTD_SIM_AMDGCN_ALU_FAST_PATH_H
#define GPUTD_SIM_AMDGCN_ALU_FAST_PATH_H

#include "sim/amdgcn/alu/rows.h"
#include "sim/amdgcn/wave.h"

enum { FAST_VECTOR, FAST_CONSTANT, FAST_SCALAR, FAST_MASK };

typedef struct FastSource {
  uint8_t kind, dwords;
  uint16_t reg;
  bool flushes;              /* An FP32 denormal would have to become zero. */
  uint32_t cleared, flipped; /* Bits of its top dword, by the modifiers. */
  const uint32_t *constant;  /* For every lane, with the modifiers applied. */
} FastSource;

struct FastPath {
  uint32_t mode; /* The float modes that it holds for. */
  uint8_t num_sources, result_dwords;
  uint16_t result_reg;
  int32_t largest_result; /* Of a float: a larger top dword, less its sign, may be a NaN's. */
  bool flushes;
  const McOperand *mask_result;
  LaneRow *row;
  LaneInputs inputs;
  FastSource sources[4];
};

typedef struct SpanCode SpanCode;
extern const SpanCode gt_span_code_portable, gt_span_code_avx2;

struct HostCode {
  LaneRow *const *lane_rows;
  Semantics *run_fast, *run_fast_pair;
  const SpanCode *spans;
};

extern const HostCode gt_host_code_portable, gt_host_code_avx2;

static inline uint64_t with_signs(const FastSource *source, uint64_t bits) {
  unsigned shift = source->dwords > 1 ? 32 : 0;
  return (bits & ~((uint64_t)source->cleared << shift)) ^ (uint64_t)source->flipped << shift;
}

#endif
