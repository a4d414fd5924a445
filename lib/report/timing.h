/* The forms in which gputd run shows what the timing model found. */
#ifndef GPUTD_REPORT_TIMING_H
#define GPUTD_REPORT_TIMING_H

#include "report/json.h"
#include "sim/timing/timing.h"

#define TIMING_DISCLAIMER "These times come from a model, not from a GPU."

#define UNTIMED_MESSAGE "a workgroup waits for a later one, which the timing model cannot time"

/* The product's name, if the description is of one. */
const char *gt_timing_target_name(const Timing *timing);

/* `batches` is 0 to leave the host's copies out. */
void gt_write_timing_summary(Text *out, const Timing *timing, uint32_t batches);
/* The `count` sites before which waves stall longest. */
void gt_write_worst_sites(Text *out, const Timing *timing, uint32_t count);
void gt_write_timing_html(Text *out, const Timing *timing, uint32_t batches);
/* A section of that page, or nothing for a launch without flops. */
void gt_draw_roofline(Text *out, const Timing *timing);

json_t *gt_timing_json(const Timing *timing, uint32_t batches);
json_t *gt_timing_sites_json(const Timing *timing);
/* In the Trace Event format, which Perfetto opens. */
void gt_write_timing_trace(Text *out, const Timing *timing);

static inline Stall worst_stall(const uint64_t stalls[NUM_STALLS]) {
  Stall worst = 0;
  for (Stall stall = 0; stall < NUM_STALLS; stall++)
    worst = stalls[stall] > stalls[worst] ? stall : worst;
  return worst;
}

/* Rates are shown in GFLOPS if there is a clock. */
static inline double timing_rate(const Timing *timing, double flops_per_cycle) {
  return timing->st.clock_mhz ? flops_per_cycle * timing->st.clock_mhz / 1e3 : flops_per_cycle;
}

static inline const char *timing_rate_unit(const Timing *timing) {
  return timing->st.clock_mhz ? "GFLOPS" : "flops a cycle";
}

static inline double timing_utilisation(const Timing *timing, unsigned server) {
  return MIN(share_of(timing->busy_cycles[server], (double)timing->cycles), 1);
}

static inline double timing_waves_per_simd(const Timing *timing) {
  return share_of((double)timing->wave_cycles,
                  (double)timing->cycles * timing->units * simds_per_unit(&timing->st));
}

#endif
