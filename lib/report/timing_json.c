/* The timing report as JSON, and the first unit's timeline as a trace. */
#include "report/timing.h"

static json_t *count(uint64_t value) {
  return json_integer((json_int_t)value);
}

static json_t *named_counts(const char *const *names, const uint64_t *values, unsigned number) {
  json_t *object = json_object();
  for (unsigned i = 0; i < number; i++)
    json_object_set_new(object, names[i], count(values[i]));
  return object;
}

/* A symbol's name can be any bytes, and JSON takes only UTF-8. */
static json_t *text_json(const char *text) {
  json_t *string = json_string(text);
  return string ? string : json_string("?");
}

static json_t *utilisation_json(const Timing *timing) {
  json_t *object = json_object();
  for (unsigned server = NO_PIPE + 1; server < NUM_SERVERS; server++)
    json_object_set_new(object, gt_server_names[server],
                        gt_json_number(timing_utilisation(timing, server)));
  return object;
}

static json_t *traffic_json(const Traffic *traffic) {
  return json_pack("{s:o, s:o, s:o, s:o}", "transactions", count(traffic->transactions), "bytes",
                   count(traffic->bytes), "bank_steps", count(traffic->bank_steps),
                   "conflict_steps", count(traffic->conflict_steps));
}

static json_t *memory_json(const Timing *timing) {
  json_t *memory = traffic_json(&timing->traffic);
  json_object_update_new(
      memory, json_pack("{s:o, s:o, s:o}", "lookups",
                        named_counts(gt_cache_names, timing->lookups, NUM_CACHE_LEVELS), "hits",
                        named_counts(gt_cache_names, timing->hits, NUM_CACHE_LEVELS),
                        "outside_bytes", count(timing->outside_bytes)));
  return memory;
}

static json_t *alu_json(const Timing *timing) {
  return json_pack("{s:o, s:o, s:i, s:o, s:i}", "issues", count(timing->alu_issues), "slots",
                   count(timing->alu_slots), "slots_per_issue", gt_alu_slots(&timing->st), "lanes",
                   count(timing->alu_lanes), "lanes_per_issue", timing->st.wave_size);
}

static json_t *roofline_json(const Timing *timing) {
  Roofline roofline = gt_timing_roofline(timing);
  return json_pack("{s:o, s:o, s:f, s:f, s:f, s:f}", "flops", count(roofline.flops), "bytes",
                   count(roofline.bytes), "flops_per_cycle",
                   (double)roofline.flops / (double)timing->cycles, "roof_flops_per_cycle",
                   roofline.roof, "peak_flops_per_cycle", roofline.peak_flops_per_cycle,
                   "peak_bytes_per_cycle", roofline.peak_bytes_per_cycle);
}

static json_t *batches_json(const Timing *timing, uint32_t batches) {
  return json_pack("{s:I, s:f, s:o, s:f, s:o, s:f, s:b}", "count", (json_int_t)batches, "seconds",
                   gt_batches_seconds(timing, batches), "upload_bytes", count(timing->upload_bytes),
                   "upload_seconds", gt_copy_seconds(timing, timing->upload_bytes),
                   "download_bytes", count(timing->download_bytes), "download_seconds",
                   gt_copy_seconds(timing, timing->download_bytes), "overlapped",
                   timing->st.copy_engines != 0);
}

json_t *gt_timing_json(const Timing *timing, uint32_t batches) {
  const struct {
    const char *key;
    json_t *value; /* NULL leaves it out. */
  } members[] = {
      {"cycles", count(timing->cycles)},
      {"seconds", timing->st.clock_mhz ? json_real(gt_timing_seconds(timing)) : NULL},
      {"note", json_string(TIMING_DISCLAIMER)},
      {"device", text_json(gt_timing_target_name(timing))},
      {"bound", json_string(gt_timing_bound(timing))},
      {"units", count(timing->units)},
      {"workgroups_per_unit", count(timing->workgroups_per_unit)},
      {"mean_waves_per_simd", json_real(timing_waves_per_simd(timing))},
      {"wave_cycles", count(timing->wave_cycles)},
      {"utilisation", utilisation_json(timing)},
      {"stalls", named_counts(gt_stall_names, timing->stalls, NUM_STALLS)},
      {"alu", alu_json(timing)},
      {"operations", named_counts(gt_work_names, timing->work, NUM_WORK_KINDS)},
      {"memory", memory_json(timing)},
      {"roofline", roofline_json(timing)},
      {"batches", batches ? batches_json(timing, batches) : NULL},
  };
  json_t *object = json_object();
  for (size_t i = 0; i < COUNT_OF(members); i++)
    if (members[i].value)
      json_object_set_new(object, members[i].key, members[i].value);
  return object;
}

json_t *gt_timing_sites_json(const Timing *timing) {
  json_t *array = json_array();
  for (uint32_t i = 0; i < timing->sites.count; i++) {
    const SiteTiming *site = timing->sites.items[i];
    json_t *stalls = json_object();
    for (Stall stall = 0; stall < NUM_STALLS; stall++)
      if (site->stalls[stall])
        json_object_set_new(stalls, gt_stall_names[stall], count(site->stalls[stall]));
    json_t *entry =
        json_pack("{s:o, s:o, s:o, s:o}", "place", text_json(site->site.place), "text",
                  text_json(site->site.text), "issues", count(site->issues), "stalls", stalls);
    if (site->source)
      json_object_set_new(entry, "source", text_json(site->source));
    if (site->traffic.transactions || site->traffic.bank_steps)
      json_object_update_new(entry, traffic_json(&site->traffic));
    json_array_append_new(array, entry);
  }
  return array;
}

/* A SIMD is a process, a place for a wave is a thread, and a cycle is shown as a microsecond. */
static void add_slice(json_t *events, const TimelineEvent *event, const char *category,
                      const char *name, uint64_t start, uint64_t end) {
  if (end > start)
    json_array_append_new(events, json_pack("{s:s, s:s, s:o, s:i, s:i, s:o, s:o}", "ph", "X", "cat",
                                            category, "name", text_json(name), "pid",
                                            event->simd + 1, "tid", event->slot + 1, "ts",
                                            count(start), "dur", count(end - start)));
}

static void add_name(json_t *events, const TimelineEvent *event, const char *what, json_t *name) {
  json_array_append_new(events,
                        json_pack("{s:s, s:s, s:i, s:i, s:{s:o}}", "ph", "M", "name", what, "pid",
                                  event->simd + 1, "tid", event->slot + 1, "args", "name", name));
}

static json_t *trace_json(Arena *arena, const Timing *timing) {
  const gputd_subtarget *st = &timing->st;
  json_t *events = json_array();
  /* For each place, the SIMD on which it was last named, plus 1. */
  uint16_t *named = NEW_ARRAY(arena, uint16_t, UINT16_MAX + 1);
  for (uint32_t i = 0; i < timing->timeline.count; i++) {
    const TimelineEvent *event = &timing->timeline.items[i];
    if (named[event->slot] != event->simd + 1) {
      named[event->slot] = (uint16_t)(event->simd + 1);
      add_name(events, event, "process_name",
               json_sprintf("%s %u", choice_name(FIELD_simd_name, st->simd_name), event->simd));
      add_name(events, event, "thread_name",
               json_sprintf("%s %u", gt_terms[st->family].wave, event->slot));
    }
    add_slice(events, event, "stall", gt_stall_names[event->stall], event->start, event->ready);
    add_slice(events, event, "stall", gt_stall_names[STALL_PIPE], event->ready, event->issue);
    add_slice(events, event, "issue", event->site->text, event->issue,
              event->issue + event->site->cycles);
  }
  return json_pack("{s:o, s:{s:s, s:s, s:b}}", "traceEvents", events, "otherData", "note",
                   TIMING_DISCLAIMER, "microsecond", "one cycle", "truncated",
                   timing->timeline.count == MAX_TIMELINE_EVENTS);
}

static int append(const char *bytes, size_t size, void *out) {
  gt_text_bytes(out, bytes, size);
  return 0;
}

/* Indenting would double its size. */
void gt_write_timing_trace(Text *out, const Timing *timing) {
  json_t *trace = trace_json(out->arena, timing);
  int failed = json_dump_callback(trace, append, out, JSON_COMPACT);
  json_decref(trace);
  if (failed)
    gt_fail(out->arena->trap, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
}
