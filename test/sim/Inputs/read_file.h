#ifndef GPUTD_TEST_READ_FILE_H
#define GPUTD_TEST_READ_FILE_H

#include "unit.h"

typedef struct SmallFile {
  uint8_t bytes[1 << 16];
  size_t size;
} SmallFile;

static inline void read_small_file(const char *path, SmallFile *contents) {
  FILE *file = fopen(path, "rb");
  CHECK_THAT(file, "cannot open %s", path);
  contents->size = fread(contents->bytes, 1, sizeof contents->bytes, file);
  CHECK(feof(file));
  fclose(file);
}

#endif
