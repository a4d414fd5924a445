/* Expands each vector row's expression into a loop over the lanes. This file is compiled once for
 * each kind of host; see rows.h. */
#include "sim/amdgcn/alu/row_types.h"
#include "sim/amdgcn/alu/rows.h"

/* Where a lane's bits of each type are kept. */
#define SHAPE_NONE ABSENT
#define SHAPE_MASK FLAG
#define SHAPE_U16 DWORD
#define SHAPE_BF16 DWORD
#define SHAPE_I16 DWORD
#define SHAPE_F16 DWORD
#define SHAPE_U32 DWORD
#define SHAPE_I32 DWORD
#define SHAPE_F32 DWORD
#define SHAPE_V2B16 DWORD
#define SHAPE_V2F16 DWORD
#define SHAPE_V2BF16 DWORD
#define SHAPE_U64 PAIR
#define SHAPE_I64 PAIR
#define SHAPE_F64 PAIR

#define READ_ABSENT(i) 0
#define READ_FLAG(i) (inputs.sources[i][lane] & 1)
#define READ_DWORD(i) inputs.sources[i][lane]
#define READ_PAIR(i) (inputs.sources[i][lane] | (uint64_t)inputs.sources[i][MAX_LANES + lane] << 32)
#define WRITE_ABSENT(bits) (void)0
#define WRITE_FLAG(bits) flags[lane] = (bits)
#define WRITE_DWORD(bits) results[lane] = (bits)
#define WRITE_PAIR(bits) write_pair(&results[lane], bits)

static inline void write_pair(uint32_t *low, uint64_t bits) {
  low[0] = (uint32_t)bits;
  low[MAX_LANES] = (uint32_t)(bits >> 32);
}

#define LANE_SOURCE(T, name, i) AS_##T(name, JOIN(READ_, SHAPE_##T)(i))
#define LANE_SOURCES(A, B, C, D, ...)                                                              \
  LANE_SOURCE(A, a, 0);                                                                            \
  LANE_SOURCE(B, b, 1);                                                                            \
  LANE_SOURCE(C, c, 2);                                                                            \
  LANE_SOURCE(D, d, 3)
#define LANE_RESULTS(expression, First, Second, ...)                                               \
  JOIN(WRITE_, SHAPE_##First)(BITS_OF_##First(expression));                                        \
  JOIN(WRITE_, SHAPE_##Second)(flag)

#define LANE_ROW(name, class, result_types, source_types, expression, ...)                         \
  static void name(const LaneInputs *in, UNUSED uint32_t *restrict results,                        \
                   UNUSED uint32_t *restrict flags) {                                              \
    const LaneInputs inputs = *in;                                                                 \
    UNUSED const int32_t imm = inputs.imm;                                                         \
    UNUSED const bool clamp = inputs.clamp, ieee = inputs.ieee;                                    \
    for (size_t lane = 0; lane < (inputs.count & -(unsigned)LANE_BLOCK); lane++) {                 \
      UNUSED bool flag = false;                                                                    \
      APPLY(LANE_SOURCES, LISTED source_types, NONE, NONE, NONE, );                                \
      APPLY(LANE_RESULTS, (expression), LISTED result_types, NONE, );                              \
    }                                                                                              \
  }
#define SCALAR_ROW(...)
#define CALL_ROW(...)
#include "td/amdgcn/instructions.def"

#define LANE_ROW(name, ...) [AMD_##name] = name,
#define SCALAR_ROW(...)
#define CALL_ROW(...)
LaneRow *const FOR_HOST(gt_lane_rows)[NUM_OPCODES] = {
#include "td/amdgcn/instructions.def"
};
