/* What ends a run, and what a run may go on after. A message goes on from its subject, which is the
 * lane or else the wave. */
#ifndef GPUTD_SIM_FINDINGS_H
#define GPUTD_SIM_FINDINGS_H

#include "sim/launch.h"

typedef struct WaveState WaveState;

enum { NO_LANE = -1 };

/* These end the run. */
PRINTF_LIKE(3) _Noreturn void gt_fault(const WaveState *wave, int lane, const char *format, ...);
PRINTF_LIKE(2) _Noreturn void gt_unsupported(const WaveState *wave, const char *format, ...);
PRINTF_LIKE(2) _Noreturn void gt_stop_at_limit(const WaveState *wave, const char *format, ...);

typedef struct Finding {
  gputd_finding kind;
  int lane;
  /* Another instruction that has a part in it, such as "the other access"; or NULL. */
  const char *related;
  uint32_t related_site;
  /* Set if that one is the cause. The finding is then its own, and `related` names this one. */
  bool is_caused_there;
} Finding;

/* These end the run too, unless the launch has a reporter. */
PRINTF_LIKE(3) void gt_report(const WaveState *wave, Finding finding, const char *format, ...);
/* For an access that gt_memory_copy has refused. */
void gt_report_refusal(const WaveState *wave, int lane, uint64_t address, unsigned bytes,
                       bool writes);
/* For an access past the `size` bytes of a memory that offsets address, such as "LDS". */
void gt_report_out_of_bounds(const WaveState *wave, unsigned lane, const char *memory,
                             uint64_t size, uint64_t offset, unsigned bytes, bool writes);

/* False if gt_report would do nothing, so that no message need be made. */
bool gt_is_new_finding(const WaveState *wave, Finding finding);

void gt_destroy_findings(Findings *findings);

#define FINDING(what, in_lane) ((Finding){.kind = GPUTD_FINDING_##what, .lane = (int)(in_lane)})

#endif
