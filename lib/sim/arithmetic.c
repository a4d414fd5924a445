/* The longer helpers of the instruction table. They follow the pseudocode of AMD's manuals. */
#include "sim/arithmetic.h"

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_FRACTION = 0x3ff, HALF_TO_DOUBLE = 42 };

double gt_half_value(uint32_t bits) {
  uint64_t sign = (uint64_t)(bits & HALF_SIGN) << 48, exponent = bits >> 10 & 31;
  uint64_t fraction = bits & HALF_FRACTION;
  if (exponent == 0)
    return double_of_bits(sign | bits_of_double((double)fraction * 0x1p-24));
  exponent = exponent == 31 ? 2047 : exponent + 1023 - 15;
  return double_of_bits(sign | exponent << 52 | fraction << HALF_TO_DOUBLE);
}

static uint32_t round_to_half(double value, bool truncates) {
  uint64_t bits = bits_of_double(value);
  uint32_t sign = bits >> 48 & HALF_SIGN, payload = bits >> HALF_TO_DOUBLE & HALF_FRACTION;
  if (!isfinite(value))
    return sign | HALF_INFINITY | (payload || isinf(value) ? payload : 1);
  /* Anything larger rounds as this does: to infinity, or to the largest half. */
  if (fabs(value) > 65535)
    return round_to_half(copysign(65535, value), truncates);
  int exponent = MAX((int)(bits >> 52 & 2047) - 1023, -14);
  double units = value * double_of_bits((uint64_t)(1023 + 10 - exponent) << 52);
  return sign | (((uint32_t)(exponent + 14) << 10) +
                 (uint32_t)fabs(truncates ? trunc(units) : nearbyint(units)));
}

uint32_t gt_half_bits(double value) {
  return round_to_half(value, false);
}

uint32_t gt_truncated_half_bits(double value) {
  return round_to_half(value, true);
}

uint32_t gt_truth_table(unsigned table, uint32_t a, uint32_t b, uint32_t c) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; row++)
    if (table >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

static uint32_t select_byte(uint64_t bytes, unsigned selector) {
  if (selector < 8)
    return bytes >> 8 * selector & 255;
  if (selector < 12) /* The sign of a 16-bit element. */
    return bytes >> (16 * (selector - 8) + 15) & 1 ? 255 : 0;
  return selector == 12 ? 0 : 255;
}

uint32_t gt_permute_bytes(uint32_t high, uint32_t low, uint32_t selectors) {
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8)
    result |= select_byte((uint64_t)high << 32 | low, selectors >> shift & 255) << shift;
  return result;
}

uint32_t gt_average_bytes(uint32_t a, uint32_t b, uint32_t round_up) {
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8)
    result |= ((a >> shift & 255) + (b >> shift & 255) + (round_up >> shift & 1)) / 2 << shift;
  return result;
}

static int64_t element(uint32_t value, unsigned shift, unsigned bits, bool is_signed) {
  return is_signed ? sign_extend(value >> shift, bits) : (int64_t)(value >> shift & low_mask(bits));
}

int64_t gt_differences(uint32_t a, uint32_t b, unsigned bits) {
  int64_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    int64_t difference = element(a, shift, bits, false) - element(b, shift, bits, false);
    sum += MAX(difference, -difference);
  }
  return sum;
}

uint64_t gt_sliding_differences(uint64_t a, uint32_t b, uint64_t sums, uint32_t counted,
                                bool saturate) {
  uint64_t results = 0;
  for (unsigned i = 0; i < 4; i++) {
    int64_t sum =
        gt_differences((uint32_t)(a >> 8 * i) & counted, b, 8) + (uint16_t)(sums >> 16 * i);
    results |= (uint64_t)(uint16_t)fit_unsigned(sum, 16, saturate) << 16 * i;
  }
  return results;
}

int64_t gt_dot(uint32_t a, uint32_t b, unsigned bits, unsigned signs) {
  int64_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += bits)
    sum += element(a, shift, bits, signs & 1) * element(b, shift, bits, signs & 2);
  return sum;
}

static double bfloat_value(uint32_t bits) {
  return float_of_bits(bits << 16);
}

double gt_dot_halves(uint32_t a, uint32_t b) {
  return gt_half_value(a) * gt_half_value(b) + gt_half_value(a >> 16) * gt_half_value(b >> 16);
}

double gt_dot_bfloats(uint32_t a, uint32_t b) {
  return bfloat_value(a) * bfloat_value(b) + bfloat_value(a >> 16) * bfloat_value(b >> 16);
}

uint32_t gt_add_half_pairs(uint32_t a, uint32_t b) {
  return pack16(gt_half_bits(gt_half_value(a) + gt_half_value(b)),
                gt_half_bits(gt_half_value(a >> 16) + gt_half_value(b >> 16)));
}

uint32_t gt_add_bfloat_pairs(uint32_t a, uint32_t b) {
  return pack16(bfloat_bits(bfloat_value(a) + bfloat_value(b)),
                bfloat_bits(bfloat_value(a >> 16) + bfloat_value(b >> 16)));
}

double gt_fraction(double value, unsigned precision) {
  double fraction = value - floor(value), below_one = 1 - ldexp(1, -(int)precision);
  return fraction > below_one ? below_one : fraction;
}

/* Folds the angle into a quarter turn, so that the zeros are exact. */
double gt_sine_of_turns(double turns) {
  double angle = remainder(turns, 1);
  if (fabs(angle) > 0.25)
    angle = copysign(0.5, angle) - angle;
  return sin(angle * 0x1.921fb54442d18p+2);
}

double gt_cosine_of_turns(double turns) {
  return gt_sine_of_turns(0.25 - fabs(remainder(turns, 1)));
}

double gt_two_over_pi_segment(double angle, unsigned segment) {
  /* The hardware has 1,201 bits. */
  static const uint64_t two_over_pi[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000, 0};
  unsigned exponent = bits_of_double(angle) >> 52 & 2047;
  unsigned shift = segment * F64_PRECISION + (exponent > 1077 ? exponent - 1077 : 0);
  if (shift / 64 + 1 >= COUNT_OF(two_over_pi))
    return 0;
  const uint64_t *words = &two_over_pi[shift / 64];
  uint64_t bits = words[0] << shift % 64 | words[1] >> 1 >> (63 - shift % 64);
  return ldexp((double)(bits >> (64 - F64_PRECISION)),
               (exponent >= 1968 ? 128 : 0) - F64_PRECISION - (int)shift);
}

typedef struct DivisionLimits {
  int min_exponent, precision; /* The least normal number is 2^min_exponent. */
  int scale, huge_ratio;       /* Powers of two. */
} DivisionLimits;

static DivisionLimits limits_of(unsigned width) {
  return width == 64 ? (DivisionLimits){-1022, F64_PRECISION, 128, 768}
                     : (DivisionLimits){-126, F32_PRECISION, 64, 96};
}

/* The exponent's field, which is 0 for a denormal. */
static int biased_exponent(double value, DivisionLimits limits) {
  if (!isfinite(value))
    return 3 - 2 * limits.min_exponent;
  return MAX(exponent_of(value) - limits.min_exponent, 0);
}

/* Such operands, as nearly all are, need no scaling at any width. */
static bool are_moderate(double denominator, double numerator) {
  double a = fabs(denominator), b = fabs(numerator);
  return MIN(a, b) > 0x1p-40 && a < 0x1p40 && b < 0x1p40;
}

double gt_scale_for_division(double value, double denominator, double numerator, unsigned width,
                             bool *quotient_is_scaled) {
  *quotient_is_scaled = false;
  if (are_moderate(denominator, numerator))
    return value;
  DivisionLimits limits = limits_of(width);
  double least_normal = ldexp(1, limits.min_exponent), scaled_up = ldexp(value, limits.scale);
  if (numerator == 0 || denominator == 0)
    return NAN;
  int top = biased_exponent(numerator, limits), bottom = biased_exponent(denominator, limits);
  if (top - bottom >= limits.huge_ratio) {
    *quotient_is_scaled = true;
    return value == denominator ? scaled_up : value;
  }
  if (bottom == 0)
    return scaled_up;
  *quotient_is_scaled = fabs(numerator / denominator) < least_normal;
  if (fabs(1 / denominator) < least_normal)
    return *quotient_is_scaled && value != denominator ? value : ldexp(value, -limits.scale);
  if (*quotient_is_scaled)
    return value == numerator ? scaled_up : value;
  return top < limits.precision + (width == 64) ? scaled_up : value;
}

/* The hardware rounds once, after scaling. Rounding twice differs only where the first result lies
 * halfway between two denormals, and there the residual says which way to go. */
double gt_fma_and_unscale(double a, double b, double quotient, unsigned width) {
  DivisionLimits limits = limits_of(width);
  double sum = width == 64 ? fma(a, b, quotient) : fmaf((float)a, (float)b, (float)quotient);
  if (fabs(quotient) >= 2)
    return ldexp(sum, limits.scale);
  double spacing = ldexp(1, limits.min_exponent - limits.precision + 1 + limits.scale);
  double residual = fma(a, b, quotient - sum);
  if (fabs(fmod(sum, spacing)) == spacing / 2 && residual != 0)
    sum = nextafter(sum, copysign(INFINITY, residual));
  return ldexp(sum, -limits.scale);
}

double gt_fix_quotient(double quotient, double denominator, double numerator, unsigned width) {
  if (!isfinite(denominator) || !isfinite(numerator) || denominator == 0 || numerator == 0)
    return numerator / denominator;
  double sign = copysign(1, numerator) * copysign(1, denominator);
  DivisionLimits limits = limits_of(width);
  if (!are_moderate(denominator, numerator) &&
      biased_exponent(numerator, limits) - biased_exponent(denominator, limits) <
          limits.min_exponent - limits.precision)
    return copysign(0, sign);
  return copysign(isnan(quotient) ? INFINITY : quotient, sign);
}
