/* Reads files cut at many lengths and with seeded bytes changed. Each must be refused with a
 * message, or give kernels that every report can show; the sanitizers see the rest.
 *
 *   inspect-damage FILE... */
// RUN: not inspect-damage %s 2>&1 | grep "neither AMDHSA assembly"
#include "unit.h"

#include <gputd/inspect.h>

enum { MAX_FILE_BYTES = 1 << 20, ROUNDS = 250 };

/* Works on a copy of exactly this size, so that reading past it is seen. */
static gputd_status read_copy(const uint8_t *bytes, size_t size, gputd_diagnostic *diagnostic) {
  uint8_t *copy = malloc(size + !size);
  gputd_artifact *artifact;
  CHECK(copy && gputd_artifact_create(&artifact, NULL) == GPUTD_OK);
  memcpy(copy, bytes, size);
  gputd_status status = gputd_artifact_read(artifact, copy, size, diagnostic);
  free(copy);
  if (status != GPUTD_OK) {
    CHECK_EQUAL(gputd_artifact_num_kernels(artifact), 0);
    CHECK(*gputd_diagnostic_message(diagnostic));
  }
  const char *text;
  for (gputd_report report = GPUTD_REPORT_TABLE; report <= GPUTD_REPORT_BASELINE; report++)
    CHECK_EQUAL(gputd_artifact_write(artifact, report, NULL, &text, NULL), GPUTD_OK);
  gputd_artifact_destroy(artifact);
  return status;
}

static void damage(uint8_t *bytes, size_t size) {
  gputd_diagnostic diagnostic;
  CHECK_THAT(read_copy(bytes, size, &diagnostic) == GPUTD_OK, "%s",
             gputd_diagnostic_message(&diagnostic));
  uint64_t random = size;
  for (unsigned round = 0; round < ROUNDS; round++) {
    size_t place = random_bits(&random) % size;
    read_copy(bytes, place, &diagnostic);
    /* Padding is most of some files, and nothing reads it. */
    for (unsigned tries = 0; tries < 8 && bytes[place] == 0; tries++)
      place = random_bits(&random) % size;
    uint8_t change = (uint8_t)random_between(&random, 1, UINT8_MAX);
    bytes[place] ^= change;
    read_copy(bytes, size, &diagnostic);
    bytes[place] ^= change;
  }
}

int main(int argc, char **argv) {
  static uint8_t bytes[MAX_FILE_BYTES];
  for (int i = 1; i < argc; i++) {
    FILE *file = fopen(argv[i], "rb");
    CHECK_THAT(file, "cannot read %s", argv[i]);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    CHECK(size > 0);
    damage(bytes, size);
  }
  return 0;
}
