/* The elements that matrix instructions, conversions and transposing loads pack into registers. */
#ifndef GPUTD_SIM_AMDGCN_ALU_ELEMENTS_H
#define GPUTD_SIM_AMDGCN_ALU_ELEMENTS_H

#include "sim/amdgcn/wave.h"
#include "sim/arithmetic.h"
#include "target/properties.h"

/* `lane` points into a tuple's first register. Slots count from its low bits, and an element may
 * straddle two registers. */
static inline uint64_t read_slot(const uint32_t *lane, unsigned slot, unsigned bits) {
  const uint32_t *word = lane + (size_t)(slot * bits / 32) * MAX_LANES;
  unsigned shift = slot * bits % 32;
  uint64_t both = word[0] | (shift + bits > 32 ? (uint64_t)word[MAX_LANES] << 32 : 0);
  return both >> shift & low_mask(bits);
}

static inline void write_slot(uint32_t *lane, unsigned slot, unsigned bits, uint64_t value) {
  uint32_t *word = lane + (size_t)(slot * bits / 32) * MAX_LANES;
  unsigned shift = slot * bits % 32;
  uint64_t mask = low_mask(bits) << shift, placed = value << shift & mask;
  word[0] = (word[0] & ~(uint32_t)mask) | (uint32_t)placed;
  if (shift + bits > 32)
    word[MAX_LANES] = (word[MAX_LANES] & ~(uint32_t)(mask >> 32)) | (uint32_t)(placed >> 32);
}

static inline SmallFormat small_format(const gputd_subtarget *st, unsigned element) {
  if (element < ELEMENT_FP8)
    return element == ELEMENT_F16 ? SMALL_F16 : SMALL_BF16;
  bool is_fnuz = element <= ELEMENT_BF8 && has_fnuz_floats(st);
  return (is_fnuz ? SMALL_FP8_FNUZ : SMALL_FP8) + element - ELEMENT_FP8;
}

/* Of any float element. */
static inline double element_value(const gputd_subtarget *st, uint64_t bits, unsigned element) {
  enum { XF32_BITS = ~0x1fff };
  switch (element) {
  case ELEMENT_F16:
    return gt_half_value((uint32_t)bits);
  case ELEMENT_BF16:
    return float_of_bits((uint32_t)bits << 16);
  case ELEMENT_F32:
    return float_of_bits((uint32_t)bits);
  case ELEMENT_XF32:
    return isnan(float_of_bits((uint32_t)bits))
               ? NAN
               : float_of_bits((uint32_t)bits & (uint32_t)XF32_BITS);
  case ELEMENT_F64:
    return double_of_bits(bits);
  default:
    return gt_small_value((uint32_t)bits, small_format(st, element));
  }
}

#endif
