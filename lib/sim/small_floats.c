#include "sim/small_floats.h"

#include "sim/arithmetic.h"

/* What a format has beyond its numbers. */
typedef enum { ONLY_NUMBERS, NAN_AT_TOP, NAN_FOR_MINUS_ZERO, AS_IEEE } Specials;

typedef struct Format {
  uint8_t exponent_bits, fraction_bits, bias, specials;
} Format;

static const Format formats[] = {[SMALL_FP8] = {4, 3, 7, NAN_AT_TOP},
                                 [SMALL_BF8] = {5, 2, 15, AS_IEEE},
                                 [SMALL_FP6] = {2, 3, 1, ONLY_NUMBERS},
                                 [SMALL_BF6] = {3, 2, 3, ONLY_NUMBERS},
                                 [SMALL_FP4] = {2, 1, 1, ONLY_NUMBERS},
                                 [SMALL_FP8_FNUZ] = {4, 3, 8, NAN_FOR_MINUS_ZERO},
                                 [SMALL_BF8_FNUZ] = {5, 2, 16, NAN_FOR_MINUS_ZERO},
                                 [SMALL_F16] = {5, 10, 15, AS_IEEE},
                                 [SMALL_BF16] = {8, 7, 127, AS_IEEE}};

static uint32_t sign_bit(Format format) {
  return 1U << (format.exponent_bits + format.fraction_bits);
}

static uint32_t largest_number(Format format) {
  uint32_t top = sign_bit(format) - 1;
  return format.specials == AS_IEEE ? top - (1U << format.fraction_bits)
                                    : top - (format.specials == NAN_AT_TOP);
}

double gt_small_value(uint32_t bits, SmallFormat which) {
  Format format = formats[which];
  uint32_t size = bits & (sign_bit(format) - 1), exponent = size >> format.fraction_bits;
  bool is_negative = bits & sign_bit(format);
  if (format.specials == NAN_FOR_MINUS_ZERO && is_negative && !size)
    return NAN;
  double value;
  if (size > largest_number(format)) {
    value = format.specials == AS_IEEE && size == largest_number(format) + 1 ? INFINITY : NAN;
  } else {
    int32_t lowest = (int32_t)MAX(exponent, 1);
    value = scale_narrow(size - ((uint32_t)(lowest - 1) << format.fraction_bits),
                         lowest - format.bias - format.fraction_bits);
  }
  return is_negative ? -value : value;
}

/* The bits of a finite size, counting on past the largest number. */
static int64_t rounded_size(double size, Format format, Narrowing how) {
  int32_t exponent = size ? MAX(exponent_of(size) - 1 + format.bias, 1) : 1;
  double places = scale_narrow(size, format.bias + format.fraction_bits - exponent);
  places = how.is_stochastic ? floor(places + how.random * 0x1p-32) : nearest_even(places);
  return ((int64_t)(exponent - 1) << format.fraction_bits) + (int64_t)places;
}

uint32_t gt_small_bits(double value, SmallFormat which, Narrowing how) {
  Format format = formats[which];
  uint32_t largest = largest_number(format), sign = signbit(value) ? sign_bit(format) : 0;
  int64_t size = isfinite(value) ? rounded_size(fabs(value), format, how) : INT64_MAX;
  if (size <= largest)
    return (uint32_t)size | (size || format.specials != NAN_FOR_MINUS_ZERO ? sign : 0);
  if (format.specials == ONLY_NUMBERS || (how.saturates && isfinite(value)))
    return largest | sign;
  if (format.specials == NAN_FOR_MINUS_ZERO)
    return sign_bit(format);
  bool is_quiet_nan = format.specials == AS_IEEE && isnan(value);
  return (largest + 1) | sign | (is_quiet_nan ? 1U << (format.fraction_bits - 1) : 0);
}

double gt_scale_value(uint32_t exponent) {
  return exponent == UINT8_MAX ? NAN : scale_narrow(1, (int32_t)exponent - 127);
}

double gt_dot_small_floats(uint32_t a, SmallFormat of_a, uint32_t b, SmallFormat of_b) {
  double sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8)
    sum += gt_small_value(a >> shift, of_a) * gt_small_value(b >> shift, of_b);
  return sum;
}
