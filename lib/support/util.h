/* Small arithmetic helpers and compiler attributes. */
#ifndef GPUTD_SUPPORT_UTIL_H
#define GPUTD_SUPPORT_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* In ISO C mode MinGW has a standard printf, but its attribute of that name means Microsoft's. */
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(index) __attribute__((format(gnu_printf, index, (index) + 1)))
#else
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#endif

static inline uint64_t divide_up(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
  return divide_up(value, alignment) * alignment;
}

static inline uint64_t align_down(uint64_t value, uint64_t alignment) {
  return value / alignment * alignment;
}

static inline bool is_power_of_two(uint64_t value) {
  return value != 0 && (value & (value - 1)) == 0;
}

/* The low `bits` bits set, for 0 to 64 bits. */
static inline uint64_t low_mask(unsigned bits) {
  return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* Reads the low `bits` bits as a signed number, for 1 to 64 bits. */
static inline int64_t sign_extend(uint64_t value, unsigned bits) {
  uint64_t sign = UINT64_C(1) << ((bits - 1) & 63);
  return (int64_t)(((value & low_mask(bits)) ^ sign) - sign);
}

static inline unsigned count_trailing_zeros(uint64_t value) {
  return value ? (unsigned)__builtin_ctzll(value) : 64;
}

/* The number of bits needed to hold `value`: 0 for 0. */
static inline unsigned bit_length(uint64_t value) {
  return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* For a constant size of a few cache lines. GCC would clear that with a string instruction, which
 * takes longer to start than these stores take in all. */
static inline void zero_in_pieces(void *memory, size_t size) {
  enum { PIECE = 64 };
#pragma GCC unroll 8
  for (size_t at = 0; at < size; at += PIECE)
    memset((char *)memory + at, 0, MIN(PIECE, size - at));
}

static inline const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

static inline unsigned count_ones(uint64_t value) {
  return (unsigned)__builtin_popcountll(value);
}

#endif
