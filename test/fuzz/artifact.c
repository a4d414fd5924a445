/* What `gputd inspect` reads: code objects, bundles, cubins, assembly and ptxas logs. Whatever it
 * accepts, every report must be able to show. */
#include "fuzz/fuzz.h"

#include <gputd/inspect.h>
#include <gputd/source_map.h>

static void read_source_lines(const uint8_t *data, size_t size) {
  gputd_source_map *map;
  if (gputd_source_map_create(data, size, &map, NULL) != GPUTD_OK)
    return;
  for (uint32_t section = 0; section < 16; section++)
    gputd_source_map_describe(map, section, size % 256);
  gputd_source_map_destroy(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gputd_artifact *artifact;
  gputd_diagnostic why;
  const char *text;
  expect(gputd_artifact_create(&artifact, &why) == GPUTD_OK, "there is memory");
  if (accepted(gputd_artifact_read(artifact, data, size, &why), &why)) {
    /* The page's charts cost a hundred times the reading. */
    gputd_report page = size % 64 == 0 ? GPUTD_REPORT_HTML : GPUTD_REPORT_TABLE;
    expect(gputd_artifact_write(artifact, page, NULL, &text, &why) == GPUTD_OK &&
               gputd_artifact_write(artifact, GPUTD_REPORT_BASELINE, NULL, &text, &why) == GPUTD_OK,
           "a report can be written");
  } else {
    expect(gputd_artifact_num_kernels(artifact) == 0, "a refused file adds no kernel");
  }
  gputd_artifact_destroy(artifact);
  read_source_lines(data, size);
  return 0;
}
