/* Puts a line of mc-samples into the kernel of slot.s. */
#ifndef GPUTD_TEST_SIM_SLOT_H
#define GPUTD_TEST_SIM_SLOT_H

#include "read_file.h"

enum { MARKER = 0x5107f00d, MARKER_TO_SLOT = 12, SLOT_BYTES = 20 };

static inline size_t find_slot(const SmallFile *file) {
  uint32_t marker = MARKER;
  size_t offset = 0;
  for (; memcmp(&file->bytes[offset], &marker, sizeof marker) != 0; offset++)
    CHECK(offset + MARKER_TO_SLOT + SLOT_BYTES < file->size);
  return offset + MARKER_TO_SLOT;
}

static inline void put_instruction(uint8_t *slot, const char *line) {
  const char *next = strstr(line, "encoding: [");
  CHECK(next);
  for (unsigned i = 0; (next = strstr(next + 1, "0x")); i++) {
    CHECK(i < SLOT_BYTES);
    slot[i] = (uint8_t)strtoul(next, NULL, 16);
  }
}

#endif
