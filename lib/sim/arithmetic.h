/* The helpers of the instruction table's expressions. Each is defined for every input, since idle
 * lanes compute too. An FP16 value travels as a double, which keeps its NaN payload. */
#ifndef GPUTD_SIM_ARITHMETIC_H
#define GPUTD_SIM_ARITHMETIC_H

#include "sim/small_floats.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Bits of significand, the hidden one included. */
enum { F16_PRECISION = 11, F32_PRECISION = 24, F64_PRECISION = 53 };

static inline float float_of_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t bits_of_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline double double_of_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint64_t bits_of_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/* Reads the low 16 bits. */
double gt_half_value(uint32_t bits);
/* Rounds as the host's current mode says. */
uint32_t gt_half_bits(double value);
uint32_t gt_truncated_half_bits(double value);

static inline uint32_t bfloat_bits(double value) {
  uint32_t bits = bits_of_float((float)value);
  return isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static inline uint32_t truncated_bfloat_bits(double value) {
  return bits_of_float((float)value) >> 16 | (isnan(value) ? 0x40 : 0);
}

/* Integers. */

static inline uint32_t carry_out(uint64_t result, bool *carry) {
  *carry = result >> 32;
  return (uint32_t)result;
}

static inline uint32_t overflow_out(int64_t result, bool *overflow) {
  *overflow = result < INT32_MIN || result > INT32_MAX;
  return (uint32_t)result;
}

/* `top` gets bit 64 of the signed sum. */
static inline uint64_t add_65_bits(int64_t a, int64_t b, bool saturate, bool *top) {
  uint64_t sum = (uint64_t)a + (uint64_t)b;
  *top = (a < 0) ^ (b < 0) ^ (sum < (uint64_t)a);
  return saturate && *top != sum >> 63 ? (uint64_t)INT64_MAX + *top : sum;
}

static inline uint32_t add_u32(uint32_t a, uint32_t b, bool saturate) {
  return (a + b) | -(uint32_t)(saturate & (a + b < a));
}

static inline uint32_t sub_u32(uint32_t a, uint32_t b, bool saturate) {
  return (a - b) & ~-(uint32_t)(saturate & (a < b));
}

static inline uint32_t fit_unsigned(int64_t value, unsigned bits, bool saturate) {
  int64_t most = (int64_t)low_mask(bits);
  return (uint32_t)(saturate ? MAX(MIN(value, most), 0) : value);
}

static inline uint32_t fit_signed(int64_t value, unsigned bits, bool saturate) {
  int64_t most = (int64_t)low_mask(bits - 1);
  return (uint32_t)(saturate ? MAX(MIN(value, most), -most - 1) : value);
}

static inline uint32_t magnitude(uint32_t value) {
  return value >> 31 ? -value : value;
}

static inline int64_t u24(uint32_t value) {
  return value & 0xffffff;
}

static inline int64_t i24(uint32_t value) {
  return sign_extend(value, 24);
}

/* Bits and bytes. */

static inline int64_t signed_field(int64_t value, unsigned bits) {
  return bits ? sign_extend((uint64_t)value, MIN(bits, 64)) : 0;
}

static inline uint32_t first_from_bottom(uint64_t value) {
  return value ? count_trailing_zeros(value) : UINT32_MAX;
}

static inline uint32_t first_from_top(uint64_t value, unsigned bits) {
  return value ? bits - bit_length(value) : UINT32_MAX;
}

static inline uint64_t reverse_bits(uint64_t value) {
  static const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
  for (unsigned i = 0; i < COUNT_OF(masks); i++)
    value = (value >> (1U << i) & masks[i]) | (value & masks[i]) << (1U << i);
  return __builtin_bswap64(value);
}

static inline uint64_t whole_quads(uint64_t mask) {
  mask |= mask >> 1;
  return ((mask | mask >> 2) & UINT64_C(0x1111111111111111)) * 15;
}

static inline uint64_t bit_for_each_quad(uint64_t mask) {
  uint64_t bits = 0;
  for (unsigned quad = 0; quad < 16; quad++)
    bits |= (uint64_t)((mask >> 4 * quad & 15) != 0) << quad;
  return bits;
}

static inline uint64_t each_bit_twice(uint32_t value) {
  uint64_t bits = 0;
  for (unsigned i = 0; i < 32; i++)
    bits |= (uint64_t)(value >> i & 1) * 3 << 2 * i;
  return bits;
}

/* A step of a linear feedback shift register. */
static inline uint32_t next_random(uint32_t state) {
  return state << 1 ^ (state >> 31) * 197;
}

/* Each half of the data that has its top bit set replaces that of `old`, less that bit. */
static inline uint64_t swap_marked_halves(uint64_t old, uint64_t data) {
  uint64_t marks = data & UINT64_C(0x8000000080000000), taken = (marks >> 31) * UINT32_MAX;
  return (old & ~taken) | (data & taken & ~marks);
}

static inline uint32_t pack16(uint32_t low, uint32_t high) {
  return (low & 0xffff) | high << 16;
}

static inline uint32_t pack8(uint32_t low, uint32_t high) {
  return (low & 0xff) | (high & 0xff) << 8;
}

static inline uint32_t funnel_shift(uint32_t high, uint32_t low, unsigned bits) {
  return low >> bits | high << 1 << (31 - bits);
}

static inline uint32_t nonzero_bytes(uint32_t value) {
  return ((((value & 0x7f7f7f7f) + 0x7f7f7f7f) | value) >> 7 & 0x01010101) * 255;
}

uint32_t gt_truth_table(unsigned table, uint32_t a, uint32_t b, uint32_t c);
uint32_t gt_permute_bytes(uint32_t high, uint32_t low, uint32_t selectors);
uint32_t gt_average_bytes(uint32_t a, uint32_t b, uint32_t round_up);
/* The sum of the absolute differences of elements this wide. */
int64_t gt_differences(uint32_t a, uint32_t b, unsigned bits);

/* Four such sums of 16 bits, each added to its part of `sums`. Only the `counted` bytes count. */
uint64_t gt_sliding_differences(uint64_t a, uint32_t b, uint64_t sums, uint32_t counted,
                                bool saturate);

/* `signs` has a bit for each source whose elements are signed. */
enum { BOTH_SIGNED = 3 };
int64_t gt_dot(uint32_t a, uint32_t b, unsigned bits, unsigned signs);
double gt_dot_halves(uint32_t a, uint32_t b);
double gt_dot_bfloats(uint32_t a, uint32_t b);
uint32_t gt_add_half_pairs(uint32_t a, uint32_t b);
uint32_t gt_add_bfloat_pairs(uint32_t a, uint32_t b);

/* Floats. A NaN result stands for any NaN: the caller picks its payload. The common ones
 * neither branch nor call, so that the host can compute many lanes at once. */

/* In IEEE mode a signalling NaN wins. Otherwise any NaN loses. */
#define DEFINE_FLOAT_HELPERS(suffix, T, bits_of, of_bits, precision, fused)                        \
  static inline T fma_##suffix(T a, T b, T c) {                                                    \
    return fused(a, b, c);                                                                         \
  }                                                                                                \
  static inline T beside_nan_##suffix(T a, T b, bool ieee) {                                       \
    T nan = a != a ? a : b, other = a != a ? b : a;                                                \
    return ieee & ~(bits_of(nan) >> ((precision) - 2)) & 1 ? nan : other;                          \
  }                                                                                                \
  static inline T min_##suffix(T a, T b, bool ieee) {                                              \
    T least = a == b ? of_bits(bits_of(a) | bits_of(b)) : MIN(a, b);                               \
    T with_nan = beside_nan_##suffix(a, b, ieee);                                                  \
    return isunordered(a, b) ? with_nan : least;                                                   \
  }                                                                                                \
  static inline T max_##suffix(T a, T b, bool ieee) {                                              \
    T most = a == b ? of_bits(bits_of(a) & bits_of(b)) : MAX(a, b);                                \
    T with_nan = beside_nan_##suffix(a, b, ieee);                                                  \
    return isunordered(a, b) ? with_nan : most;                                                    \
  }                                                                                                \
  static inline T median_##suffix(T a, T b, T c, bool ieee) {                                      \
    T low = min_##suffix(a, b, ieee);                                                              \
    if (isunordered(a, b) || isnan(c))                                                             \
      return min_##suffix(low, c, ieee);                                                           \
    return max_##suffix(low, min_##suffix(max_##suffix(a, b, ieee), c, ieee), ieee);               \
  }
DEFINE_FLOAT_HELPERS(f32, float, bits_of_float, float_of_bits, F32_PRECISION, fmaf)
DEFINE_FLOAT_HELPERS(f64, double, bits_of_double, double_of_bits, F64_PRECISION, fma)
#undef DEFINE_FLOAT_HELPERS

static inline double minimum(double a, double b) {
  return isunordered(a, b) ? NAN : min_f64(a, b, false);
}

static inline double maximum(double a, double b) {
  return isunordered(a, b) ? NAN : max_f64(a, b, false);
}

/* For results that the host may pass through untouched. */
static inline double quieted(double value) {
  return isnan(value) ? double_of_bits(bits_of_double(value) | UINT64_C(1) << 51) : value;
}

static inline double unless_infinite(double value, double size) {
  return isinf(value) ? copysign(size, value) : value;
}

static inline float flushed_f32(float value) {
  return fabsf(value) < 0x1p-126F ? copysignf(0, value) : value;
}

static inline double flushed_f16(double value) {
  value = gt_half_value(gt_half_bits(value));
  return fabs(value) < 0x1p-14 ? copysign(0, value) : value;
}

/* Whatever the rounding mode. */
static inline double nearest_even(double value) {
  double whole = trunc(fabs(value)), rest = fabs(value) - whole;
  double least_to_rise = 2 * trunc(whole / 2) == whole ? 0x1.0000000000001p-1 : 0.5;
  return copysign(rest >= least_to_rise ? whole + 1 : whole, value);
}

static inline int64_t to_integer(double value, int64_t least, int64_t most) {
  return isnan(value) ? 0 : (int64_t)MAX(MIN(value, (double)most), (double)least);
}

static inline int32_t to_int32(double value) {
  double number = isnan(value) ? 0 : value, capped = MIN(number, INT32_MAX);
  return (int32_t)MAX(capped, INT32_MIN);
}

static inline uint32_t to_uint32(double value) {
  double positive = value > 0 ? trunc(value) : 0;
  return (uint32_t)(int32_t)(MIN(positive, UINT32_MAX) + INT32_MIN) + (1U << 31);
}

/* ldexp, for a value that is no wider than a float. It is exact. */
static inline double scale_narrow(double value, int32_t exponent) {
  int32_t capped = MIN(exponent, 400), field = 1023 + MAX(capped, -400);
  return value * double_of_bits((uint64_t)(uint32_t)field << 52);
}

static inline double scale_wide(double value, int32_t exponent) {
  return exponent >= -400 && exponent <= 400 ? scale_narrow(value, exponent)
                                             : ldexp(value, exponent);
}

/* The two results of frexp. Zero, infinity and NaN have the exponent 0. */
static inline int32_t exponent_of(double value) {
  double size = fabs(value), lifted = size * 0x1p64, normal = size < 0x1p-1022 ? lifted : size;
  int32_t field = (int32_t)(bits_of_double(normal) >> 52), bias = size < 0x1p-1022 ? 1086 : 1022;
  return field == 0 || field == 2047 ? 0 : field - bias;
}

static inline double significand_of(double value) {
  double size = fabs(value), lifted = value * 0x1p64, normal = size < 0x1p-1022 ? lifted : value;
  uint64_t bits = (bits_of_double(normal) & ~(UINT64_C(2047) << 52)) | UINT64_C(1022) << 52;
  return ((size > 0) & (size < INFINITY)) ? double_of_bits(bits) : value;
}

static inline int64_t to_normalized(double value, int64_t least, int64_t most) {
  return to_integer(nearest_even(value * (double)most), least, most);
}

/* Which of v_cmp_class's ten classes a float is in, from its top dword, in which the lowest bit
 * stands for all the lower ones. Signalling and quiet NaNs come first, then minus infinity up to
 * plus infinity. */
static inline uint32_t class_of(uint32_t top, unsigned fraction_bits) {
  int32_t size = top & INT32_MAX, least_normal = 1 << fraction_bits;
  int32_t infinity = INT32_MAX & -least_normal;
  uint32_t rank = (size > 0) + (size >= least_normal) + (size == infinity);
  uint32_t of_number = top >> 31 ? 5 - rank : 6 + rank;
  return size > infinity ? top >> (fraction_bits - 1) & 1 : of_number;
}

static inline uint32_t class_of_double(double value) {
  uint64_t bits = bits_of_double(value);
  return class_of((uint32_t)(bits >> 32) | ((uint32_t)bits != 0), F64_PRECISION - 33);
}

double gt_fraction(double value, unsigned precision);
double gt_sine_of_turns(double turns);
double gt_cosine_of_turns(double turns);
/* 53 bits of 2/pi, of those that matter for reducing an angle this large. */
double gt_two_over_pi_segment(double angle, unsigned segment);

/* The steps of a division of floats `width` bits wide. `value` is one of the two operands. */
double gt_scale_for_division(double value, double denominator, double numerator, unsigned width,
                             bool *quotient_is_scaled);
double gt_fma_and_unscale(double a, double b, double quotient, unsigned width);
double gt_fix_quotient(double quotient, double denominator, double numerator, unsigned width);

#endif
