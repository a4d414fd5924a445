/* The expressions of the instruction table and of the atomics, as functions. */
#ifndef GPUTD_SIM_AMDGCN_ROWS_H
#define GPUTD_SIM_AMDGCN_ROWS_H

#include "mc/inst.h"
#include "sim/dispatch.h"

/* Lanes are computed in whole blocks, which lets the host use its own vector unit. */
enum { LANE_BLOCK = 8 };

/* In each array of dwords, the high halves of 64-bit values follow MAX_LANES later. */
typedef struct LaneInputs {
  const uint32_t *sources[4];
  uint64_t mask;  /* The source of TYPE_MASK. */
  unsigned count; /* Of lanes. */
  int32_t imm;
  bool clamp, ieee;
} LaneInputs;

/* `flags` gets the result of TYPE_MASK, a byte for each lane. */
typedef void LaneRow(const LaneInputs *in, uint32_t *restrict results, uint8_t *restrict flags);
/* `scc` comes in and goes out. */
typedef uint64_t ScalarRow(uint64_t first, uint64_t second, int32_t imm, bool *scc);
typedef uint64_t AtomicRow(uint64_t memory, uint64_t data, uint64_t expected);

extern LaneRow *const gt_lane_rows[NUM_OPCODES];
extern ScalarRow *const gt_scalar_rows[NUM_OPCODES];
extern AtomicRow *const gt_atomic_rows[NUM_ATOMICS];

#endif
