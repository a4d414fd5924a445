/* Changes seeded bytes of code objects that have DWARF. Each must be refused with a message, or
 * give a map that answers for any place; the sanitizers see the rest.
 *
 *   debug-damage FILE... */
// RUN: not debug-damage %s 2>&1 | grep "no ELF header"
#include "unit.h"

#include <gputd/source_map.h>

enum { MAX_FILE_BYTES = 1 << 20, ROUNDS = 400, SECTIONS = 12, CODE_BYTES = 1024 };

/* Returns how many places have a source. */
static unsigned count_places(const uint8_t *bytes, size_t size, gputd_diagnostic *diagnostic) {
  gputd_source_map *map;
  if (gputd_source_map_create(bytes, size, &map, diagnostic) != GPUTD_OK) {
    CHECK(!map && *gputd_diagnostic_message(diagnostic));
    return 0;
  }
  unsigned count = 0;
  for (uint32_t section = 0; section < SECTIONS; section++)
    for (uint64_t offset = 0; offset < CODE_BYTES; offset += 16)
      count += gputd_source_map_describe(map, section, offset) != NULL;
  gputd_source_map_destroy(map);
  return count;
}

static void damage(uint8_t *bytes, size_t size) {
  gputd_diagnostic diagnostic = {"it has no source lines"};
  CHECK_THAT(count_places(bytes, size, &diagnostic), "%s", gputd_diagnostic_message(&diagnostic));
  uint64_t random = size;
  for (unsigned round = 0; round < ROUNDS; round++) {
    size_t place = random_bits(&random) % size;
    uint8_t change = (uint8_t)random_between(&random, 1, UINT8_MAX);
    bytes[place] ^= change;
    count_places(bytes, size, &diagnostic);
    bytes[place] ^= change;
  }
}

int main(int argc, char **argv) {
  static uint8_t bytes[MAX_FILE_BYTES];
  CHECK(argc > 1);
  for (int i = 1; i < argc; i++) {
    FILE *file = fopen(argv[i], "rb");
    CHECK_THAT(file, "cannot open %s", argv[i]);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    CHECK(size && fclose(file) == 0);
    damage(bytes, size);
  }
  return 0;
}
