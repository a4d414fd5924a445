/* The timing report as plain text. */
#include "report/timing.h"

#include <inttypes.h>
#include <stdlib.h>

const char *gt_timing_target_name(const Timing *timing) {
  const gputd_subtarget *st = &timing->st;
  if (st->own_name[0])
    return st->own_name;
  return st->id.record->kind == RECORD_PRODUCT ? st->id.record->name : st->name;
}

static void start_row(Text *out, const char *title) {
  gt_text_format(out, "  %-13s", title);
}

/* Puts commas between the items of a row. */
static void start_item(Text *out) {
  gt_text_string(out, out->data[out->length - 1] == ' ' ? "" : ", ");
}

static void write_heading(Text *out, const Timing *timing) {
  const gputd_subtarget *st = &timing->st;
  const char *unit = choice_name(FIELD_unit_name, st->unit_name);
  gt_text_format(out, "%s on %s: %" PRIu64 " cycles", timing->kernel, gt_timing_target_name(timing),
                 timing->cycles);
  if (st->clock_mhz)
    gt_text_format(out, ", %.4g us at %u MHz", 1e6 * gt_timing_seconds(timing), st->clock_mhz);
  gt_text_format(out, ", bound by %s\n", gt_timing_bound(timing));
  start_row(out, "launch");
  gt_text_format(out, "%" PRIu64 " workgroup%s on %u %s%s, with room for %u on each\n",
                 timing->workgroups, plural(timing->workgroups), timing->units, unit,
                 plural(timing->units), timing->workgroups_per_unit);
  start_row(out, "waves");
  gt_text_format(out, "%" PRIu64 ", of which %.2f are resident on the average %s\n", timing->waves,
                 timing_waves_per_simd(timing), choice_name(FIELD_simd_name, st->simd_name));
}

static void write_alu_use(Text *out, const Timing *timing) {
  double issues = (double)timing->alu_issues;
  start_row(out, "instructions");
  gt_text_format(out, "%" PRIu64 "; ALU issues have %.1f of %u lanes active", timing->instructions,
                 share_of((double)timing->alu_lanes, issues), timing->st.wave_size);
  if (gt_alu_slots(&timing->st) > 1)
    gt_text_format(out, ", and fill %.2f of %u slots", share_of((double)timing->alu_slots, issues),
                   gt_alu_slots(&timing->st));
  gt_text_string(out, "\n");
}

static void write_shares(Text *out, const Timing *timing) {
  start_row(out, "busy");
  for (unsigned server = 0; server < NUM_SERVERS; server++) {
    if (timing->busy_cycles[server] == 0)
      continue;
    start_item(out);
    gt_text_format(out, "%s %.0f%%", gt_server_names[server],
                   100 * timing_utilisation(timing, server));
  }
  gt_text_string(out, "\n");
  start_row(out, "stalls");
  for (Stall stall = 0; stall < NUM_STALLS; stall++) {
    if (!timing->stalls[stall])
      continue;
    start_item(out);
    gt_text_format(out, "%s %.0f%%", gt_stall_names[stall],
                   100 * share_of((double)timing->stalls[stall], (double)timing->wave_cycles));
  }
  gt_text_string(out, gt_total_stalls(timing->stalls) ? " of the waves' time\n" : "none\n");
}

static void write_traffic(Text *out, const Timing *timing) {
  const Traffic *traffic = &timing->traffic;
  if (traffic->transactions) {
    start_row(out, "memory");
    gt_text_format(out, "%" PRIu64 " transactions, %" PRIu64 " bytes", traffic->transactions,
                   traffic->bytes);
    for (unsigned level = 0; level < NUM_CACHE_LEVELS; level++)
      if (timing->lookups[level])
        gt_text_format(out, ", %s hits %.0f%%", gt_cache_names[level],
                       100 * share_of((double)timing->hits[level], (double)timing->lookups[level]));
    gt_text_format(out, "; %" PRIu64 " bytes %s\n", timing->outside_bytes,
                   has_board(&timing->st) ? "reach DRAM" : "leave the unit");
  }
  if (traffic->bank_steps) {
    start_row(out, gt_terms[timing->st.family].lds);
    start_item(out);
    gt_text_format(out, "%" PRIu64 " bank steps, %" PRIu64 " of them from conflicts\n",
                   traffic->bank_steps, traffic->conflict_steps);
  }
}

static void write_roofline(Text *out, const Timing *timing) {
  Roofline roofline = gt_timing_roofline(timing);
  if (!roofline.flops)
    return;
  start_row(out, "roofline");
  gt_text_format(out, "%.5g %s",
                 timing_rate(timing, (double)roofline.flops / (double)timing->cycles),
                 timing_rate_unit(timing));
  if (roofline.bytes)
    gt_text_format(out, " at %.3g flops a byte", (double)roofline.flops / (double)roofline.bytes);
  gt_text_format(out, ", under the %s roof of %.5g\n",
                 roofline.roof < roofline.peak_flops_per_cycle ? "memory" : "compute",
                 timing_rate(timing, roofline.roof));
}

static void write_batches(Text *out, const Timing *timing, uint32_t batches) {
  start_row(out, "batches");
  gt_text_format(out, "%u take %.4g us; each uploads for %.4g us and downloads for %.4g us, %s\n",
                 batches, 1e6 * gt_batches_seconds(timing, batches),
                 1e6 * gt_copy_seconds(timing, timing->upload_bytes),
                 1e6 * gt_copy_seconds(timing, timing->download_bytes),
                 timing->st.copy_engines ? "beside other kernels" : "while no kernel runs");
}

void gt_write_timing_summary(Text *out, const Timing *timing, uint32_t batches) {
  write_heading(out, timing);
  write_alu_use(out, timing);
  write_shares(out, timing);
  write_traffic(out, timing);
  write_roofline(out, timing);
  if (batches)
    write_batches(out, timing, batches);
}

typedef struct RankedSite {
  uint64_t stalls;
  uint32_t index;
} RankedSite;

static int compare_stalls(const void *left, const void *right) {
  const RankedSite *a = left, *b = right;
  if (a->stalls != b->stalls)
    return a->stalls > b->stalls ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

void gt_write_worst_sites(Text *out, const Timing *timing, uint32_t count) {
  RankedSite *ranked = NEW_ARRAY(out->arena, RankedSite, timing->sites.count);
  for (uint32_t i = 0; i < timing->sites.count; i++)
    ranked[i] = (RankedSite){gt_total_stalls(timing->sites.items[i]->stalls), i};
  qsort(ranked, timing->sites.count, sizeof *ranked, compare_stalls);
  for (uint32_t i = 0; i < MIN(count, timing->sites.count) && ranked[i].stalls; i++) {
    const SiteTiming *site = timing->sites.items[ranked[i].index];
    if (i == 0)
      gt_text_format(out, "\n  %7s  %-13s  %10s  %s\n", "stalled", "mostly for", "issues",
                     "before");
    gt_text_format(out, "  %6.1f%%  %-13s  %10" PRIu64 "  %s  %s\n",
                   100 * share_of((double)ranked[i].stalls, (double)timing->wave_cycles),
                   gt_stall_names[worst_stall(site->stalls)], site->issues, site->site.place,
                   site->site.text);
    if (site->source)
      gt_text_format(out, "%*s  at %s\n", 36, "", site->source);
  }
}
