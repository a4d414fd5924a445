/* What the fuzz targets share. Each is linked with libFuzzer, or else with replay.c. */
#ifndef GPUTD_TEST_FUZZ_H
#define GPUTD_TEST_FUZZ_H

#include <gputd/target.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* It aborts, so that libFuzzer keeps the input. */
static inline void expect(bool condition, const char *problem) {
  if (!condition) {
    fprintf(stderr, "failed: %s\n", problem);
    abort();
  }
}

/* A refusal must come with one line of text, and must not be one of gputd's own checks failing. */
static inline bool accepted(gputd_status status, const gputd_diagnostic *diagnostic) {
  if (status == GPUTD_OK)
    return true;
  const char *message = gputd_diagnostic_message(diagnostic);
  expect(*message && !strchr(message, '\n'), "a refusal has one line of text");
  expect(status != GPUTD_ERROR_INTERNAL, message);
  return false;
}

/* The caller frees it. */
static inline char *as_string(const uint8_t *data, size_t size) {
  char *text = calloc(size + 1, 1);
  expect(text, "there is memory");
  return memcpy(text, data, size);
}

/* Cuts the first line off `*text`. Past the end, lines are empty. */
static inline char *take_line(char **text) {
  char *line = *text, *end = line + strcspn(line, "\n");
  *text = end + (*end != '\0');
  *end = '\0';
  return line;
}

/* One of each encoding, and then of each modelled pipeline. */
enum { NUM_NATIVE_PROCESSORS = 8, NUM_PROCESSORS = 13 };

/* The caller destroys it. */
static inline gputd_subtarget *choose_subtarget(size_t index) {
  static const char *const names[NUM_PROCESSORS] = {
      "gfx1100", "gfx600",  "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030",
      "gfx1201", "cypress", "cayman", "gen9",   "sm_13",  "sm_61"};
  gputd_subtarget *st;
  gputd_subtarget_create(names[index], NULL, &st, NULL);
  expect(st, "the processor exists");
  return st;
}

#endif
