/* The helpers that stand in for the C library's functions must agree with them on every bit.
 * RUN: sim-arithmetic
 * END. */
#include "sim/arithmetic.h"
#include "unit.h"

static bool is_same(double a, double b) {
  return bits_of_double(a) == bits_of_double(b) || (isnan(a) && isnan(b));
}

static unsigned class_by_library(double value) {
  int kind = fpclassify(value);
  unsigned rank = kind == FP_ZERO ? 0 : kind == FP_SUBNORMAL ? 1 : kind == FP_NORMAL ? 2 : 3;
  if (kind == FP_NAN)
    return bits_of_double(value) >> 51 & 1;
  return signbit(value) ? 5 - rank : 6 + rank;
}

static void check_double(double value) {
  int exponent;
  double significand = frexp(value, &exponent);
  CHECK_THAT(is_same(significand_of(value), significand), "%a", value);
  CHECK_THAT(exponent_of(value) == (isfinite(value) ? exponent : 0), "%a", value);
  CHECK_THAT(is_same(nearest_even(value), nearbyint(value)), "%a", value);
  CHECK_THAT(to_int32(value) == to_integer(value, INT32_MIN, INT32_MAX), "%a", value);
  CHECK_THAT(to_uint32(value) == to_integer(value, 0, UINT32_MAX), "%a", value);
  CHECK_THAT(class_of_double(value) == class_by_library(value), "%a", value);
}

int main(void) {
  static const double edges[] = {0,   0x1p-1074, 0x1p-1022,    0x1.fffffffffffffp-2, 0.5,      1.5,
                                 2.5, 0x1p31,    0x1p32 - 0.5, 0x1p52 - 0.5,         INFINITY, NAN};
  for (unsigned i = 0; i < 2 * COUNT_OF(edges); i++)
    check_double(i % 2 ? -edges[i / 2] : edges[i / 2]);
  uint64_t seed = 1;
  for (unsigned i = 0; i < 100000; i++) {
    float narrow = float_of_bits((uint32_t)random_bits(&seed));
    int exponent = (int32_t)random_bits(&seed) >> random_between(&seed, 0, 27);
    check_double(double_of_bits(random_bits(&seed) >> random_between(&seed, 0, 1) * 12));
    check_double(narrow);
    double wide = double_of_bits(random_bits(&seed));
    CHECK_THAT(is_same(scale_wide(wide, exponent), ldexp(wide, exponent)), "%a, %d", wide,
               exponent);
    CHECK_THAT(is_same((float)scale_narrow(narrow, exponent), ldexpf(narrow, exponent)), "%a, %d",
               narrow, exponent);
  }
  CHECK(signbit(min_f32(0, -0.0F, true)) && !signbit(max_f32(-0.0F, 0, true)));
  return 0;
}
