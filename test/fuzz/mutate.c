/* Changes text by whole words and lines, so that more of it gets past the lexer than would with
 * libFuzzer's changes to bytes. */
#include "unit.h"

#include <ctype.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

typedef struct Span {
  const uint8_t *start;
  size_t size;
} Span;

typedef bool Belongs(uint8_t c);

static bool is_in_number(uint8_t c) {
  return isdigit(c);
}

static bool is_in_word(uint8_t c) {
  return isalnum(c) || c == '_' || c == '%' || c == '$';
}

static bool is_in_line(uint8_t c) {
  return c != '\n';
}

/* A whole run of such bytes. It is empty if there is none after the place drawn. */
static Span random_run(Span text, Belongs *belongs, uint64_t *seed) {
  size_t first = random_bits(seed) % text.size;
  while (first < text.size && !belongs(text.start[first]))
    first++;
  size_t end = first;
  while (end < text.size && belongs(text.start[end]))
    end++;
  while (first > 0 && belongs(text.start[first - 1]))
    first--;
  return (Span){text.start + first, end - first};
}

static Span awkward_number(uint64_t *seed) {
  static const char *const numbers[] = {
      "0",  "1",   "2",   "3",   "4",     "8",          "16",         "32",         "63",
      "64", "127", "255", "256", "65536", "2147483647", "2147483648", "4294967295", "-1"};
  const char *number = numbers[random_bits(seed) % COUNT_OF(numbers)];
  return (Span){(const uint8_t *)number, strlen(number)};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned first_seed) {
  static Belongs *const kinds[] = {is_in_number, is_in_word, is_in_line};
  uint64_t seed = first_seed;
  unsigned kind = random_between(&seed, 0, COUNT_OF(kinds));
  if (kind == COUNT_OF(kinds) || size == 0 || memchr(data, '\0', size))
    return LLVMFuzzerMutate(data, size, max_size);

  Span text = {data, size};
  Span old = random_run(text, kinds[kind], &seed);
  Span other = random_run(text, kinds[kind], &seed);
  if (kinds[kind] == is_in_number && random_between(&seed, 0, 1))
    other = awkward_number(&seed);
  else if (kinds[kind] == is_in_line && random_between(&seed, 0, 1))
    other.size = 0;
  uint8_t copy[256];
  if (other.size > sizeof copy || size - old.size + other.size > max_size)
    return size;
  size_t at = (size_t)(old.start - data);
  memcpy(copy, other.start, other.size);
  memmove(data + at + other.size, data + at + old.size, size - at - old.size);
  memcpy(data + at, copy, other.size);
  return size - old.size + other.size;
}
