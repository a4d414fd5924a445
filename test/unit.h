/* Checks for test programs. The first that fails ends the program with its place and values. */
#ifndef GPUTD_TEST_UNIT_H
#define GPUTD_TEST_UNIT_H

#include "support/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PRINTF_LIKE(3)
static inline _Noreturn void check_failed(const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s:%d: failed: ", file, line);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _Exit(EXIT_FAILURE);
}

static inline void check_equal(const char *file, int line, const char *what, long long actual,
                               long long expected) {
  if (actual != expected)
    check_failed(file, line, "%s is %lld, not %lld", what, actual, expected);
}

static inline void check_string(const char *file, int line, const char *what, const char *actual,
                                const char *expected) {
  if (!actual || strcmp(actual, expected) != 0)
    check_failed(file, line, "%s is \"%s\", not \"%s\"", what, actual ? actual : "NULL", expected);
}

#define CHECK_THAT(condition, ...)                                                                 \
  ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)
#define CHECK_EQUAL(actual, expected)                                                              \
  check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define CHECK_STRING(actual, expected) check_string(__FILE__, __LINE__, #actual, actual, expected)

/* SplitMix64, so that a seed gives the same cases everywhere. */
static inline uint64_t random_bits(uint64_t *state) {
  uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

/* From `low` to `high`, both included. */
static inline unsigned random_between(uint64_t *state, unsigned low, unsigned high) {
  return low + (unsigned)(random_bits(state) % ((uint64_t)high - low + 1));
}

#endif
