/* Runs a fuzz target on the files named, with no libFuzzer.
 *
 * Inputs/TARGET/ holds what each target starts from, and a small input for each fault it has found.
 * RUN: fuzz-arguments %S/Inputs/arguments/[a-z]*
 * RUN: fuzz-artifact %S/Inputs/artifact/[a-z]* %root/test/inspect/Inputs/ptxas.log
 * RUN: fuzz-baseline %S/Inputs/baseline/[a-z]* %root/test/inspect/Inputs/baseline-1.json
 * RUN: fuzz-decoder %S/Inputs/decoder/[a-z]*
 * RUN: fuzz-ir %S/Inputs/ir/[a-z]* %root/test/codegen/[a-z]*.gir
 * RUN: fuzz-program %S/Inputs/program/[a-z]*
 * RUN: fuzz-target %S/Inputs/target/[a-z]*
 */
#include "fuzz/fuzz.h"

enum { MAX_FILE_BYTES = 1 << 20 };

int main(int argc, char **argv) {
  static uint8_t bytes[MAX_FILE_BYTES];
  expect(argc > 1, "there is an input");
  for (int i = 1; i < argc; i++) {
    puts(argv[i]);
    fflush(stdout);
    FILE *file = fopen(argv[i], "rb");
    expect(file, "the input can be read");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    /* A copy of exactly this size, so that reading past it is seen. */
    uint8_t *copy = malloc(size + !size);
    expect(copy, "there is memory");
    LLVMFuzzerTestOneInput(memcpy(copy, bytes, size), size);
    free(copy);
  }
  return 0;
}
