/* Tells the user of findings as they come, and `gputd exec` of those and of the time. */
#include "runtime/session.h"
#include "runtime/settings.h"
#include "sim/timing/timing.h"
#include "support/writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MAX_SHOWN_NAME = 300 };

/* Releases the record. One write keeps the lines of several processes apart, and opening the file
 * each time survives a program that closes what it did not open. */
static void append(json_t *record) {
  const char *path = gt_setting(SETTING_JOURNAL);
  char *line = path ? json_dumps(record, JSON_COMPACT) : NULL;
  int file = line ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (path && (file < 0 || writev(file, (struct iovec[]){{line, strlen(line)}, {"\n", 1}}, 2) < 0))
    fprintf(stderr, "gputd: error: cannot write to %s, so this is not counted\n", path);
  if (file >= 0)
    close(file);
  free(line);
  json_decref(record);
}

/* A kernel's name may be any bytes, and a message may be cut within a character. */
static json_t *text_or_null(const char *text) {
  json_t *string = text ? json_string(text) : json_null();
  return string ? string : json_string("(text that is not UTF-8)");
}

/* "a.h:3:1 in f<int>, inlined at b.hip:9:5 in k" gives "a.h:3:1 b.hip:9:5". Returns the last
 * function, "k". */
static const char *write_lines(Writer *out, const char *source) {
  static const char separator[] = ", inlined at ", in[] = " in ";
  const char *name = NULL;
  for (const char *frame = source; frame;) {
    const char *next = strstr(frame, separator);
    name = strstr(frame, in);
    gt_write(out, " %.*s", (int)(name ? (size_t)(name - frame) : strlen(frame)), frame);
    frame = next ? next + strlen(separator) : NULL;
  }
  return name ? name + strlen(in) : "";
}

static bool is_kernel(const char *function, const char *kernel) {
  return memmem(kernel, strlen(kernel), function, strcspn(function, "<."));
}

/* An unrolled loop makes one mistake at many instructions, and a template in many kernels. Without
 * a source line, the instruction's place opens the message. In a function that is really called,
 * the mistake may be each kernel's own. */
static bool is_new(Session *session, const char *kind, const char *kernel, const char *source,
                   const char *message) {
  char lines[1024];
  Writer writer = writer_for(lines, sizeof lines);
  const char *outermost = write_lines(&writer, source);
  if (kernel && !is_kernel(outermost, kernel))
    gt_write(&writer, " %s", kernel);
  int place_length = (int)(kernel ? strcspn(message, "'") : strlen(message));
  json_t *key = source
                    ? json_sprintf("%s%s", kind, lines)
                    : json_sprintf("%s %s %.*s", kind, kernel ? kernel : "", place_length, message);
  if (!session->told)
    session->told = json_object();
  bool is_known = key && json_object_get(session->told, json_string_value(key));
  if (key && !is_known)
    json_object_set_new(session->told, json_string_value(key), json_true());
  json_decref(key);
  return !is_known;
}

/* In one call, so that the lines of several processes do not mix. */
static void show(const char *kind, const char *kernel, const char *source, const char *message) {
  if (kernel)
    fprintf(stderr, "gputd: %s in %.*s%s%s%s\n  %s\n", kind, MAX_SHOWN_NAME, kernel,
            strlen(kernel) > MAX_SHOWN_NAME ? "..." : "", source ? "\n  at " : "",
            source ? source : "", message);
  else
    fprintf(stderr, "gputd: %s: %s\n", kind, message);
}

void gt_session_tell(Session *session, const char *kind, const char *kernel, const char *source,
                     const char *message) {
  if (!is_new(session, kind, kernel, source, message))
    return;
  if (!gt_setting(SETTING_JSON) || !gt_setting(SETTING_JOURNAL))
    show(kind, kernel, source, message);
  append(json_pack("{s:s, s:o, s:o, s:o}", "finding", kind, "kernel", text_or_null(kernel),
                   "message", text_or_null(message), "source", text_or_null(source)));
}

void gt_session_report(Session *session, const char *kind, const char *format, ...) {
  gputd_diagnostic message;
  va_list arguments;
  va_start(arguments, format);
  gt_diagnose_list(&message, GPUTD_ERROR_FAULT, format, arguments);
  va_end(arguments);
  gt_session_tell(session, kind, NULL, NULL, gputd_diagnostic_message(&message));
}

/* ---- Time ---- */

static json_t *event_record(const Session *session, const char *event, const char *name,
                            unsigned queue, double ns) {
  return json_pack("{s:s, s:o, s:i, s:I, s:f, s:f}", "event", event, "name", text_or_null(name),
                   "process", (int)getpid(), "queue", (json_int_t)queue, "start_ns",
                   session->now_ns, "ns", ns);
}

void gt_session_time_kernel(Session *session, const char *name, unsigned queue,
                            const gputd_sim_launch *launch) {
  const gputd_subtarget *st = session->st;
  uint64_t cycles = gputd_sim_cycles(launch), instructions = gputd_sim_instructions(launch);
  double ns = 1e3 / st->clock_mhz * (double)(cycles ? cycles : divide_up(instructions, st->units));
  if (session->is_timed) {
    json_t *record = event_record(session, "kernel", name, queue, ns);
    json_object_update_new(record, json_pack("{s:I, s:I, s:I}", "cycles", (json_int_t)cycles,
                                             "waves", (json_int_t)gputd_sim_waves(launch),
                                             "instructions", (json_int_t)instructions));
    append(record);
  }
  session->now_ns += ns;
}

void gt_session_time_copy(Session *session, CopyRoute route, unsigned queue, uint64_t bytes) {
  static const char *const names[] = {[COPY_TO_DEVICE] = "copy to the device",
                                      [COPY_TO_HOST] = "copy to the host",
                                      [COPY_ON_DEVICE] = "copy on the device",
                                      [FILL_ON_DEVICE] = "fill"};
  const gputd_subtarget *st = session->st;
  /* In a copy on the device, each byte crosses the memory's bus twice. */
  double megabytes_a_second = dram_bytes_per_cycle(st) * st->clock_mhz;
  if (route != FILL_ON_DEVICE)
    megabytes_a_second = route == COPY_ON_DEVICE ? megabytes_a_second / 2 : st->host_link_mbps;
  double ns = (double)bytes * 1e3 / megabytes_a_second;
  if (session->is_timed)
    append(event_record(session, "copy", names[route], queue, ns));
  session->now_ns += ns;
}
