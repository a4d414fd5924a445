/* IEEE 754's binary16, 32 and 64, by their widths, to and from the host's doubles. */
#ifndef GPUTD_SUPPORT_FLOATS_H
#define GPUTD_SUPPORT_FLOATS_H

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static inline double gt_least_normal(unsigned bits) {
  return bits == 16 ? 0x1p-14 : bits == 32 ? FLT_MIN : DBL_MIN;
}

static inline double gt_float_from_bits(uint64_t pattern, unsigned bits) {
  if (bits == 16) {
    int exponent = (int)(pattern >> 10 & 31), fraction = (int)(pattern & 1023);
    double finite = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    double magnitude = exponent < 31 ? finite : fraction ? NAN : INFINITY;
    return pattern >> 15 & 1 ? -magnitude : magnitude;
  }
  uint32_t low = (uint32_t)pattern;
  float single;
  double wide;
  memcpy(&single, &low, sizeof single);
  memcpy(&wide, &pattern, sizeof wide);
  return bits == 32 ? single : wide;
}

static inline uint64_t half_magnitude(double magnitude) {
  enum { INFINITE = 0x7c00, QUIET_NAN = 0x7e00 };
  if (!(magnitude < 0x1p16))
    return isnan(magnitude) ? QUIET_NAN : INFINITE;
  /* Rounding up out of the fraction carries into the exponent, as it should. */
  int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
  return (uint64_t)(exponent + 14) * 1024 + (uint64_t)nearbyint(ldexp(magnitude, 10 - exponent));
}

/* Rounds to the nearest. */
static inline uint64_t gt_float_to_bits(double number, unsigned bits) {
  if (bits == 16)
    return (signbit(number) ? 0x8000 : 0) | half_magnitude(fabs(number));
  float single = (float)number;
  uint32_t narrow;
  uint64_t wide;
  memcpy(&narrow, &single, sizeof narrow);
  memcpy(&wide, &number, sizeof wide);
  return bits == 32 ? narrow : wide;
}

#endif
