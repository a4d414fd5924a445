/* Changes SPIR-V by whole instructions and operands, so that most of it gets past the reader. */
#include "unit.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum { GENERATOR = 2, BOUND, HEADER_WORDS = 5, MOST_WORDS = 1 << 14 };

typedef struct Module {
  uint32_t words[MOST_WORDS];
  uint32_t count, most;
  uint64_t seed;
} Module;

static uint32_t below(Module *m, uint32_t limit) {
  return (uint32_t)(random_bits(&m->seed) % limit);
}

static uint32_t length_at(const Module *m, uint32_t at) {
  return m->words[at] >> 16;
}

/* Where one starts, or 0 if the module is broken before that. */
static uint32_t random_instruction(Module *m) {
  uint32_t wanted = HEADER_WORDS + below(m, m->count - HEADER_WORDS), at = HEADER_WORDS;
  while (length_at(m, at) && at + length_at(m, at) <= wanted)
    at += length_at(m, at);
  return length_at(m, at) && at + length_at(m, at) <= m->count ? at : 0;
}

static uint32_t other_operand(Module *m, uint32_t old) {
  static const uint32_t awkward[] = {0,  1,  2,   3,     4,          8,          16,
                                     32, 64, 256, 65536, 0x7fffffff, 0x80000000, 0xffffffff};
  switch (below(m, 3)) {
  case 0:
    return old + below(m, 9) - 4;
  case 1:
    return m->words[BOUND] ? below(m, m->words[BOUND]) : 0;
  default:
    return awkward[below(m, COUNT_OF(awkward))];
  }
}

static void change_opcode(Module *m, uint32_t at, uint32_t other) {
  uint32_t opcode = below(m, 2) ? m->words[other] : m->words[at] + below(m, 17) - 8;
  m->words[at] = (m->words[at] & 0xffff0000) | (opcode & 0xffff);
}

/* Makes `old` words at a place `fresh` words. Returns whether they fit. */
static bool resize(Module *m, uint32_t at, uint32_t old, uint32_t fresh) {
  if (m->count - old + fresh > m->most)
    return false;
  memmove(m->words + at + fresh, m->words + at + old, 4 * (size_t)(m->count - at - old));
  m->count += fresh - old;
  return true;
}

static void change(Module *m, uint32_t at, uint32_t other) {
  uint32_t length = length_at(m, at), copied = length_at(m, other);
  uint32_t *operand = &m->words[at + length - 1 - below(m, length > 1 ? length - 1 : 1)];
  switch (below(m, 10)) {
  case 0:
    m->words[GENERATOR] = below(m, 1 << 16);
    break;
  case 1:
  case 2:
    change_opcode(m, at, other);
    break;
  case 3:
    resize(m, at, length, 0);
    break;
  case 4:
    if (resize(m, at, 0, copied))
      memmove(m->words + at, m->words + other + (other >= at ? copied : 0), 4 * (size_t)copied);
    break;
  case 5:
    m->words[at] -= 1 << 16;
    resize(m, at + length - 1, 1, 0);
    break;
  default:
    *operand = other_operand(m, *operand);
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  static Module m;
  if (size / 4 <= HEADER_WORDS || max_size / 4 > MOST_WORDS || seed % 16 == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  m.count = (uint32_t)(size / 4);
  m.most = (uint32_t)(max_size / 4);
  m.seed = seed;
  memcpy(m.words, data, 4 * (size_t)m.count);
  uint32_t at = random_instruction(&m), other = random_instruction(&m);
  if (!at || !other)
    return LLVMFuzzerMutate(data, size, max_size);
  change(&m, at, other);
  memcpy(data, m.words, 4 * (size_t)m.count);
  return 4 * (size_t)m.count;
}
