/* Expands each row's expression into a function. The row's types say how bits become C values. */
#include "sim/amdgcn/rows.h"

#include "sim/arithmetic.h"

#define UNUSED __attribute__((unused))

#define AS_NONE(name, bits) UNUSED const uint64_t name = (bits)
#define AS_U16(name, bits) UNUSED const uint32_t name = (uint16_t)(bits)
#define AS_I16(name, bits) UNUSED const int32_t name = (int16_t)(bits)
#define AS_F16(name, bits) UNUSED const double name = gt_half_value(bits)
#define AS_U32(name, bits) UNUSED const uint32_t name = (uint32_t)(bits)
#define AS_I32(name, bits) UNUSED const int32_t name = (int32_t)(bits)
#define AS_F32(name, bits) UNUSED const float name = float_of_bits((uint32_t)(bits))
#define AS_U64(name, bits) UNUSED const uint64_t name = (bits)
#define AS_I64(name, bits) UNUSED const int64_t name = (int64_t)(bits)
#define AS_F64(name, bits) UNUSED const double name = double_of_bits(bits)
#define AS_MASK AS_U32
#define AS_V2B16 AS_U32
#define AS_V2F16 AS_U32
#define AS_V2BF16 AS_U32

#define BITS_OF_NONE(value) (uint64_t)(value)
#define BITS_OF_U16(value) (uint16_t)(value)
#define BITS_OF_I16 BITS_OF_U16
#define BITS_OF_F16(value) gt_half_bits(value)
#define BITS_OF_U32(value) (uint32_t)(value)
#define BITS_OF_I32 BITS_OF_U32
#define BITS_OF_F32(value) bits_of_float((float)(value))
#define BITS_OF_U64(value) (uint64_t)(value)
#define BITS_OF_I64 BITS_OF_U64
#define BITS_OF_F64(value) bits_of_double(value)
#define BITS_OF_MASK(value) (bool)(value)

/* Where a lane's bits of each type are kept. */
#define SHAPE_NONE ABSENT
#define SHAPE_MASK FLAG
#define SHAPE_U16 DWORD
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
#define READ_FLAG(i) (inputs.mask >> lane & 1)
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

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define LISTED(...) __VA_ARGS__
#define APPLY(macro, ...) macro(__VA_ARGS__)

#define LANE_SOURCE(T, name, i) AS_##T(name, JOIN(READ_, SHAPE_##T)(i))
#define LANE_SOURCES(A, B, C, D, ...)                                                              \
  LANE_SOURCE(A, a, 0);                                                                            \
  LANE_SOURCE(B, b, 1);                                                                            \
  LANE_SOURCE(C, c, 2);                                                                            \
  LANE_SOURCE(D, d, 3)
#define LANE_RESULTS(expression, First, Second, ...)                                               \
  JOIN(WRITE_, SHAPE_##First)(BITS_OF_##First(expression));                                        \
  JOIN(WRITE_, SHAPE_##Second)(flag)
#define SCALAR_SOURCES(A, B, ...)                                                                  \
  AS_##A(a, first);                                                                                \
  AS_##B(b, second)
#define SCALAR_RESULT(T) BITS_OF_##T

/* Fused multiply-adds are most of many kernels, and a call for each lane where the host's own
 * instruction is not used. By scheduling class. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define TUNED_FMA32 __attribute__((target_clones("fma", "default")))
#else
#define TUNED_FMA32
#endif
#define TUNED_DOUBLE TUNED_FMA32
#define TUNED_VALU
#define TUNED_VALU_QUARTER
#define TUNED_VALU_64
#define TUNED_TRANS
#define TUNED_DOUBLE_TRANS

#define LANE_ROW(name, class, result_types, source_types, expression, ...)                         \
  TUNED_##class static void name(const LaneInputs *in, UNUSED uint32_t *restrict results,          \
                                 UNUSED uint8_t *restrict flags) {                                 \
    const LaneInputs inputs = *in;                                                                 \
    UNUSED const int32_t imm = inputs.imm;                                                         \
    UNUSED const bool clamp = inputs.clamp, ieee = inputs.ieee;                                    \
    for (size_t lane = 0; lane < (inputs.count & -(unsigned)LANE_BLOCK); lane++) {                 \
      UNUSED bool flag = false;                                                                    \
      APPLY(LANE_SOURCES, LISTED source_types, NONE, NONE, NONE, );                                \
      APPLY(LANE_RESULTS, (expression), LISTED result_types, NONE, );                              \
    }                                                                                              \
  }
#define SCALAR_ROW(name, class, result_types, source_types, expression, ...)                       \
  static uint64_t name(uint64_t first, uint64_t second, UNUSED int32_t imm, bool *scc) {           \
    bool flag = *scc;                                                                              \
    APPLY(SCALAR_SOURCES, LISTED source_types, NONE, );                                            \
    uint64_t result = SCALAR_RESULT result_types(expression);                                      \
    *scc = flag;                                                                                   \
    return result;                                                                                 \
  }
#define CALL_ROW(...)
#include "td/amdgcn/instructions.def"

#define LANE_ROW(name, ...) [AMD_##name] = name,
#define SCALAR_ROW(...)
#define CALL_ROW(...)
LaneRow *const gt_lane_rows[NUM_OPCODES] = {
#include "td/amdgcn/instructions.def"
};

#define LANE_ROW(...)
#define SCALAR_ROW(name, ...) [AMD_##name] = name,
#define CALL_ROW(...)
ScalarRow *const gt_scalar_rows[NUM_OPCODES] = {
#include "td/amdgcn/instructions.def"
};

#define AS_FUNCTION(name, T, expression)                                                           \
  static uint64_t atomic_##name(uint64_t memory, uint64_t data, uint64_t expected) {               \
    AS_##T(old, memory);                                                                           \
    AS_##T(a, data);                                                                               \
    AS_##T(b, expected);                                                                           \
    return BITS_OF_##T(expression);                                                                \
  }
ATOMIC_OPERATIONS(AS_FUNCTION)

#define AS_ENTRY(name, T, expression) [ATOMIC_##name] = atomic_##name,
AtomicRow *const gt_atomic_rows[NUM_ATOMICS] = {ATOMIC_OPERATIONS(AS_ENTRY)};
