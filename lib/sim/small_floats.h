/* Floats of 4 to 16 bits, in any of the formats that matrix units and their conversions use. */
#ifndef GPUTD_SIM_SMALL_FLOATS_H
#define GPUTD_SIM_SMALL_FLOATS_H

#include "support/util.h"

/* The first five are those of the OCP's specifications. */
typedef enum {
  SMALL_FP8,
  SMALL_BF8,
  SMALL_FP6,
  SMALL_BF6,
  SMALL_FP4,
  SMALL_FP8_FNUZ,
  SMALL_BF8_FNUZ,
  SMALL_F16,
  SMALL_BF16
} SmallFormat;

typedef struct Narrowing {
  bool saturates;     /* A finite value never overflows. */
  bool is_stochastic; /* Otherwise it rounds to nearest even. */
  uint32_t random;    /* A fraction of the last place, added before truncating. */
} Narrowing;

double gt_small_value(uint32_t bits, SmallFormat which);
uint32_t gt_small_bits(double value, SmallFormat which, Narrowing how);
/* A scale of 8 bits is a biased exponent, or NaN. */
double gt_scale_value(uint32_t exponent);
/* Of four elements of 8 bits. */
double gt_dot_small_floats(uint32_t a, SmallFormat of_a, uint32_t b, SmallFormat of_b);

#endif
