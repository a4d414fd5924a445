/* The patterns of ds_swizzle_b32. */
#include "isa/amdgcn/syntax/fields.h"
#include "target/properties.h"

/* The lane that a swizzle reads is ((lane & keep) | set) ^ flip, or one of its quad. */
enum { QUAD_SWIZZLE = 0x8000, ALL_LANE_BITS = 31, SET_SHIFT = 5, FLIP_SHIFT = 10 };

void gt_print_swizzle(Text *out, unsigned pattern) {
  unsigned keep = pattern & ALL_LANE_BITS, set = pattern >> SET_SHIFT & ALL_LANE_BITS;
  unsigned flip = pattern >> FLIP_SHIFT & ALL_LANE_BITS, group = 32 - keep;
  bool only_flips = keep == ALL_LANE_BITS && !set;
  if ((pattern & ~0xffU) == QUAD_SWIZZLE) {
    gt_text_format(out, "offset:swizzle(QUAD_PERM,%u,%u,%u,%u)", pattern & 3, pattern >> 2 & 3,
                   pattern >> 4 & 3, pattern >> 6 & 3);
  } else if (!pattern || pattern >= QUAD_SWIZZLE || (keep & set) || (flip & ~keep)) {
    print_named(out, "offset", (int32_t)pattern); /* No notation gives these bits back. */
  } else if (only_flips && is_power_of_two(flip)) {
    gt_text_format(out, "offset:swizzle(SWAP,%u)", flip);
  } else if (only_flips && flip && is_power_of_two(flip + 1)) {
    gt_text_format(out, "offset:swizzle(REVERSE,%u)", flip + 1);
  } else if (group > 1 && is_power_of_two(group) && set < group && !flip) {
    gt_text_format(out, "offset:swizzle(BROADCAST,%u,%u)", group, set);
  } else {
    gt_text_string(out, "offset:swizzle(BITMASK_PERM,\"");
    for (unsigned bit = 16; bit; bit /= 2)
      gt_text_string(out, flip & bit ? "i" : keep & bit ? "p" : set & bit ? "1" : "0");
    gt_text_string(out, "\")");
  }
}

static bool take_lane_bits(const char **at, const Walk *walk, uint32_t *pattern) {
  if (!gt_expect_mark(at, walk->reader, ',') || !gt_expect_mark(at, walk->reader, '"'))
    return false;
  for (unsigned bit = 16; bit; bit /= 2) {
    if (take(at, "i"))
      *pattern |= bit | bit << FLIP_SHIFT;
    else if (take(at, "p"))
      *pattern |= bit;
    else if (take(at, "1"))
      *pattern |= bit << SET_SHIFT;
    else if (!take(at, "0"))
      return gt_reject(walk->reader, *at, "expected five of 0, 1, p and i");
  }
  return gt_expect_mark(at, walk->reader, '"');
}

/* A comma and a number, which goes into the pattern. */
static bool take_part(const char **at, const Walk *walk, uint32_t most, unsigned shift,
                      uint32_t *pattern) {
  uint32_t number = 0;
  bool is_read = gt_expect_mark(at, walk->reader, ',') &&
                 gt_take_up_to(at, walk->reader, "this number", most, &number);
  *pattern |= number << shift;
  return is_read;
}

static bool take_group_size(const char **at, const Walk *walk, uint32_t least, uint32_t *size) {
  const char *start = *at;
  return take_part(at, walk, 16 * least, 0, size) &&
         ((*size >= least && is_power_of_two(*size)) ||
          gt_reject(walk->reader, start, "a group's size must be a power of two, from %u", least));
}

bool gt_take_swizzle(const char **at, const Walk *walk, uint32_t *pattern) {
  enum { QUAD_PERM, BITMASK_PERM, SWAP, REVERSE, BROADCAST, ROTATE, FFT, NUM_MODES };
  enum { ROTATING_SWIZZLE = 0xc000, FFT_SWIZZLE = 0xe000 };
  static const char *const modes[NUM_MODES] = {"QUAD_PERM", "BITMASK_PERM", "SWAP", "REVERSE",
                                               "BROADCAST", "ROTATE",       "FFT"};
  unsigned mode;
  uint32_t size = 0;
  if (!take_one_of(at, walk, "a mode of swizzling", modes,
                   has_rotating_swizzles(walk->st) ? NUM_MODES : ROTATE, &mode))
    return false;
  switch (mode) {
  case QUAD_PERM:
    *pattern = QUAD_SWIZZLE;
    return take_part(at, walk, 3, 0, pattern) && take_part(at, walk, 3, 2, pattern) &&
           take_part(at, walk, 3, 4, pattern) && take_part(at, walk, 3, 6, pattern);
  case BITMASK_PERM:
    return take_lane_bits(at, walk, pattern);
  case ROTATE:
    *pattern = ROTATING_SWIZZLE;
    return take_part(at, walk, 1, FLIP_SHIFT, pattern) &&
           take_part(at, walk, ALL_LANE_BITS, SET_SHIFT, pattern);
  case FFT:
    *pattern = FFT_SWIZZLE;
    return take_part(at, walk, ALL_LANE_BITS, 0, pattern);
  default:
    if (!take_group_size(at, walk, mode == SWAP ? 1 : 2, &size))
      return false;
    *pattern = mode == BROADCAST ? 32 - size
                                 : ALL_LANE_BITS | (mode == SWAP ? size : size - 1) << FLIP_SHIFT;
    return mode != BROADCAST || take_part(at, walk, size - 1, SET_SHIFT, pattern);
  }
}
