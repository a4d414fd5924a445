#include "summary.h"

#include "report/timing.h"

#include <stdlib.h>

enum { MAX_SHOWN_NAME = 100 };

static double number_in(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

static const char *text_in(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static void add_to(json_t *totals, const char *key, double amount) {
  json_object_set_new(totals, key, gt_json_number(number_in(totals, key) + amount));
}

/* A launch that the model could not time counts only as that. */
static void add_launch(json_t *kernels, const json_t *record) {
  const char *name = text_in(record, "name");
  if (!json_object_get(kernels, name))
    json_object_set_new(kernels, name, json_pack("{s:s}", "name", name));
  json_t *totals = json_object_get(kernels, name);
  bool is_timed = number_in(record, "cycles") > 0;
  add_to(totals, "launches", 1);
  add_to(totals, "untimed_launches", !is_timed);
  add_to(totals, "microseconds", is_timed ? number_in(record, "ns") / 1e3 : 0);
  const char *const summed[] = {"cycles", "waves", "instructions"};
  for (size_t i = 0; i < COUNT_OF(summed); i++)
    add_to(totals, summed[i], number_in(record, summed[i]));
}

/* A queue is a thread of its process. */
static json_t *slice_of(const json_t *record) {
  json_t *slice =
      json_pack("{s:s, s:s, s:s, s:I, s:I, s:f, s:f}", "ph", "X", "cat", text_in(record, "event"),
                "name", text_in(record, "name"), "pid", (json_int_t)number_in(record, "process"),
                "tid", (json_int_t)number_in(record, "queue") + 1, "ts",
                number_in(record, "start_ns") / 1e3, "dur", number_in(record, "ns") / 1e3);
  if (json_object_get(record, "cycles"))
    json_object_set_new(slice, "args",
                        json_pack("{s:O, s:O*, s:O*}", "cycles", json_object_get(record, "cycles"),
                                  "waves", json_object_get(record, "waves"), "instructions",
                                  json_object_get(record, "instructions")));
  return slice;
}

static int compare_times(const void *left, const void *right) {
  const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
  double difference = number_in(b, "microseconds") - number_in(a, "microseconds");
  return difference ? (difference > 0 ? 1 : -1) : strcmp(text_in(a, "name"), text_in(b, "name"));
}

static json_t *slowest_first(Arena *arena, json_t *kernels) {
  json_t **sorted = NEW_ARRAY(arena, json_t *, json_object_size(kernels)), *totals;
  size_t count = 0;
  const char *name;
  json_object_foreach(kernels, name, totals) {
    sorted[count++] = totals;
  }
  qsort((void *)sorted, count, sizeof *sorted, compare_times);
  json_t *array = json_array();
  for (size_t i = 0; i < count; i++)
    json_array_append(array, sorted[i]);
  return array;
}

/* A process that was killed may have left half a line. */
Summary summary_read(Tool *tool, FILE *journal) {
  Summary summary = {.findings = json_array(), .events = json_array()};
  json_t *kernels = json_object();
  char *line = NULL;
  for (size_t room = 0; getline(&line, &room, journal) > 0;) {
    json_t *record = json_loads(line, 0, NULL);
    if (json_object_get(record, "finding"))
      json_array_append(summary.findings, record);
    if (json_object_get(record, "event"))
      json_array_append_new(summary.events, slice_of(record));
    if (json_object_get(record, "cycles"))
      add_launch(kernels, record);
    json_decref(record);
  }
  free(line);
  summary.kernels = slowest_first(&tool->arena, kernels);
  json_decref(kernels);
  return summary;
}

void summary_release(Summary summary) {
  json_decref(summary.findings);
  json_decref(summary.kernels);
  json_decref(summary.events);
}

void summary_write_findings(Text *out, Summary summary) {
  json_t *counts = json_object(), *count;
  size_t total = json_array_size(summary.findings);
  for (size_t i = 0; i < total; i++)
    add_to(counts, text_in(json_array_get(summary.findings, i), "finding"), 1);
  gt_text_format(out, "%zu finding%s", total, plural(total));
  const char *kind, *separator = ": ";
  json_object_foreach(counts, kind, count) {
    gt_text_format(out, "%s%.0f %s", separator, json_number_value(count), kind);
    separator = ", ";
  }
  json_decref(counts);
}

void summary_write_kernels(Text *out, Summary summary) {
  double whole = 0, untimed = 0;
  for (size_t i = 0; i < json_array_size(summary.kernels); i++)
    whole += number_in(json_array_get(summary.kernels, i), "microseconds");
  gt_text_format(out, "%6s %12s %9s %12s %14s  %s\n", "Share", "Total us", "Launches", "Waves",
                 "Instructions", "Kernel");
  for (size_t i = 0; i < json_array_size(summary.kernels); i++) {
    const json_t *totals = json_array_get(summary.kernels, i);
    const char *name = text_in(totals, "name");
    double microseconds = number_in(totals, "microseconds");
    untimed += number_in(totals, "untimed_launches");
    gt_text_format(out, "%5.1f%% %12.2f %9.0f %12.0f %14.0f  %.*s%s\n",
                   100 * share_of(microseconds, whole), microseconds, number_in(totals, "launches"),
                   number_in(totals, "waves"), number_in(totals, "instructions"), MAX_SHOWN_NAME,
                   name, strlen(name) > MAX_SHOWN_NAME ? "..." : "");
  }
  if (untimed > 0)
    gt_text_format(out, "The times leave out %.0f of the launches: " UNTIMED_MESSAGE ".\n",
                   untimed);
  gt_text_string(out, TIMING_DISCLAIMER "\n");
}
