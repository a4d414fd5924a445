/* Usage: inspect-find_code FILE TARGET [unsized]
 * Prints the target of each code object that is chosen, as the full reader sees it. */
#include "unit.h"

#include <gputd/bundle.h>
#include <gputd/inspect.h>

static void print_target(const void *object, size_t size) {
  gputd_artifact *artifact;
  CHECK_EQUAL(gputd_artifact_create(&artifact, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_artifact_read(artifact, object, size, NULL), GPUTD_OK);
  printf("%s;", gputd_artifact_target(artifact, 0));
  gputd_artifact_destroy(artifact);
}

int main(int argc, char **argv) {
  static char bytes[1 << 20];
  FILE *file = fopen(argv[1], "rb");
  CHECK(file);
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  gputd_subtarget *device;
  CHECK_EQUAL(gputd_subtarget_create(argv[2], NULL, &device, NULL), GPUTD_OK);
  gputd_found_code *found;
  gputd_diagnostic diagnostic;
  if (gputd_find_code(bytes, argc > 3 ? GPUTD_UNKNOWN_SIZE : size, device, &found, &diagnostic))
    printf("%s", gputd_diagnostic_message(&diagnostic));
  const void *object;
  for (size_t i = 0; found && (object = gputd_found_object(found, i, &size)); i++)
    print_target(object, size);
  putchar('\n');
  gputd_found_code_destroy(found);
  gputd_subtarget_destroy(device);
  return 0;
}
