/* A gate for continuous integration: holds an artifact's kernels against limits and a baseline. */
#ifndef GPUTD_CHECK_H
#define GPUTD_CHECK_H

#include <gputd/inspect.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_check gputd_check;

GPUTD_API gputd_status gputd_check_create(gputd_check **check, gputd_diagnostic *diagnostic);
/* Accepts NULL. */
GPUTD_API void gputd_check_destroy(gputd_check *check);

typedef enum gputd_limit {
  GPUTD_LIMIT_MIN_WAVES = 1, /* For each SIMD. */
  GPUTD_LIMIT_MAX_REGS,      /* Those used, AGPRs included. */
  GPUTD_LIMIT_MAX_LDS_BYTES,
  GPUTD_LIMIT_MAX_SCRATCH_BYTES, /* A stack of unknown size is over any limit. */
  GPUTD_LIMIT_MAX_SPILLS,
  /* The fraction by which registers and LDS may grow over the baseline's: 0.1 for 10%. Without
   * this limit, they may grow until that costs a wave. */
  GPUTD_LIMIT_MAX_GROWTH
} gputd_limit;

GPUTD_API void gputd_check_set_limit(gputd_check *check, gputd_limit limit, double value);
/* Takes what GPUTD_REPORT_BASELINE wrote. Fewer waves, more scratch or more spills then fail. */
GPUTD_API gputd_status gputd_check_read_baseline(gputd_check *check, const void *bytes, size_t size,
                                                 gputd_diagnostic *diagnostic);

/* Replaces the findings. A kernel that cannot launch always fails. So does a limit on something
 * that the file does not say. It is an error if there are no kernels, or if the baseline shares
 * none with the artifact. */
GPUTD_API gputd_status gputd_check_run(gputd_check *check, const gputd_artifact *artifact,
                                       gputd_diagnostic *diagnostic);

typedef enum gputd_verdict {
  GPUTD_VERDICT_FAILED = 1,
  GPUTD_VERDICT_CHANGED, /* Differs from the baseline, and is no reason to fail. */
  GPUTD_VERDICT_IMPROVED
} gputd_verdict;

typedef enum gputd_finding_part {
  GPUTD_FINDING_KERNEL = 1,
  GPUTD_FINDING_DEMANGLED_KERNEL,
  GPUTD_FINDING_TARGET,
  GPUTD_FINDING_MEASURE, /* "waves_per_simd", "regs", ..., or "launch", "added", "removed". */
  GPUTD_FINDING_MESSAGE  /* For people: "waves per SIMD: 16 -> 12". */
} gputd_finding_part;

GPUTD_API bool gputd_check_passed(const gputd_check *check);
/* Findings are numbered from 0, and those of a kernel follow each other. Past the last, these give
 * 0 and NULL. The check owns the text. */
GPUTD_API gputd_verdict gputd_check_verdict(const gputd_check *check, size_t finding);
GPUTD_API const char *gputd_check_finding(const gputd_check *check, size_t finding,
                                          gputd_finding_part part);

#ifdef __cplusplus
}
#endif

#endif
