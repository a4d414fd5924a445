/* A baseline of `gputd check`, read and held against one kernel. */
#include "fuzz/fuzz.h"

#include <gputd/check.h>

static const char build_log[] = "ptxas info    : Compiling entry function 'k' for 'sm_80'\n"
                                "ptxas info    : Used 40 registers, 1024 bytes smem\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gputd_artifact *artifact;
  gputd_check *check;
  gputd_diagnostic why;
  expect(gputd_artifact_create(&artifact, &why) == GPUTD_OK &&
             gputd_artifact_read(artifact, build_log, strlen(build_log), &why) == GPUTD_OK,
         "the log can be read");
  expect(gputd_check_create(&check, &why) == GPUTD_OK, "there is memory");
  gputd_check_set_limit(check, GPUTD_LIMIT_MAX_GROWTH, 0.1);
  if (accepted(gputd_check_read_baseline(check, data, size, &why), &why) &&
      accepted(gputd_check_run(check, artifact, &why), &why)) {
    for (size_t i = 0; gputd_check_verdict(check, i); i++)
      expect(*gputd_check_finding(check, i, GPUTD_FINDING_MESSAGE), "a finding has a message");
  }
  gputd_check_destroy(check);
  gputd_artifact_destroy(artifact);
  return 0;
}
