/* How the types of a row's operands turn bits into C values, and back. */
#ifndef GPUTD_SIM_AMDGCN_ALU_ROW_TYPES_H
#define GPUTD_SIM_AMDGCN_ALU_ROW_TYPES_H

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
#define AS_BF16 AS_U16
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

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define LISTED(...) __VA_ARGS__
#define APPLY(macro, ...) macro(__VA_ARGS__)

#endif
