#include "sim/findings.h"

#include "sim/services/services.h"
#include "support/writer.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { NUM_SLOTS = 2 * GPUTD_SIM_MAX_FINDINGS, MAX_MESSAGE_BYTES = 2048 };

/* The threads of a run share it. */
struct Findings {
  pthread_mutex_t lock;
  gputd_sim_reporter *reporter;
  void *context;
  unsigned count;
  uint64_t told[NUM_SLOTS]; /* A hash table of keys. */
};

const char *gputd_finding_name(gputd_finding finding) {
  static const char *const names[] = {[GPUTD_FINDING_OUT_OF_BOUNDS] = "out of bounds",
                                      [GPUTD_FINDING_USE_AFTER_FREE] = "use after free",
                                      [GPUTD_FINDING_UNINITIALIZED] = "uninitialised value",
                                      [GPUTD_FINDING_RACE] = "race",
                                      [GPUTD_FINDING_DIVERGENT_BARRIER] = "divergent barrier",
                                      [GPUTD_FINDING_MISSING_WAIT] = "missing wait",
                                      [GPUTD_FINDING_HAZARD] = "hazard"};
  return (unsigned)finding < COUNT_OF(names) ? names[finding] : NULL;
}

void gt_destroy_findings(Findings *findings) {
  if (findings)
    pthread_mutex_destroy(&findings->lock);
  free(findings);
}

gputd_status gputd_sim_report(gputd_sim_launch *launch, gputd_sim_reporter *reporter, void *context,
                              gputd_diagnostic *diagnostic) {
  if (reporter && launch->listed)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED, "a listing stops at its first finding");
  gt_destroy_findings(launch->findings);
  launch->findings = reporter ? malloc(sizeof(Findings)) : NULL;
  if (reporter && !launch->findings)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  if (reporter)
    *launch->findings =
        (Findings){.lock = PTHREAD_MUTEX_INITIALIZER, .reporter = reporter, .context = context};
  return GPUTD_OK;
}

/* ---- Ending the run ---- */

/* Writes the place and the subject. Returns the instruction's address. */
static uint64_t introduce(const WaveState *wave, int lane, Text *text) {
  const Workgroup *group = wave->group;
  uint64_t address = group->executor->locate(wave, text);
  gt_text_string(text, ": ");
  if (lane != NO_LANE)
    gt_text_format(text, "lane %d of ", lane);
  gt_text_format(text, "wave %u in workgroup %u,%u,%u", wave->index, group->id[0], group->id[1],
                 group->id[2]);
  return address;
}

static _Noreturn void stop(const WaveState *wave, int lane, gputd_status status,
                           const gputd_diagnostic *what, const char *ending) {
  gputd_sim_launch *launch = wave->group->launch;
  Text subject = {.arena = &launch->run_arena};
  launch->fault_address = introduce(wave, lane, &subject);
  gt_fail(&launch->trap, status, "%s %s%s", subject.data, gputd_diagnostic_message(what), ending);
}

#define FORMAT_ARGUMENTS(diagnostic, format)                                                       \
  do {                                                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    gt_diagnose_list(diagnostic, GPUTD_ERROR_FAULT, format, arguments);                            \
    va_end(arguments);                                                                             \
  } while (0)

void gt_fault(const WaveState *wave, int lane, const char *format, ...) {
  gputd_diagnostic what;
  FORMAT_ARGUMENTS(&what, format);
  stop(wave, lane, GPUTD_ERROR_FAULT, &what, "");
}

void gt_unsupported(const WaveState *wave, const char *format, ...) {
  gputd_diagnostic what;
  FORMAT_ARGUMENTS(&what, format);
  stop(wave, NO_LANE, GPUTD_ERROR_UNSUPPORTED, &what, ", which the simulator does not support");
}

void gt_stop_at_limit(const WaveState *wave, const char *format, ...) {
  gputd_diagnostic what;
  FORMAT_ARGUMENTS(&what, format);
  stop(wave, NO_LANE, GPUTD_ERROR_LIMIT, &what, "");
}

/* ---- Going on ---- */

static uint64_t key_of(const WaveState *wave, Finding finding) {
  uint32_t site =
      finding.is_caused_there ? finding.related_site : wave->group->executor->site(wave);
  return (uint64_t)(finding.kind + 1) << 32 | site;
}

/* Where the key belongs, or NULL if it is there or there is no room. Call it under the lock. */
static uint64_t *free_slot_for(Findings *findings, uint64_t key) {
  for (uint64_t hash = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; hash++) {
    uint64_t *slot = &findings->told[hash % NUM_SLOTS];
    if (*slot == key || findings->count == GPUTD_SIM_MAX_FINDINGS)
      return NULL;
    if (!*slot)
      return slot;
  }
}

/* A thread sees only part of the past, and may be mistaken. So one thread runs it all again. */
bool gt_is_new_finding(const WaveState *wave, Finding finding) {
  Findings *findings = wave->group->launch->findings;
  if (!findings)
    return true;
  pthread_mutex_lock(&findings->lock);
  bool is_new = free_slot_for(findings, key_of(wave, finding));
  pthread_mutex_unlock(&findings->lock);
  if (is_new)
    gt_leave_team(wave->group, FOR_THIS_RUN);
  return is_new;
}

static void tell(const WaveState *wave, Finding finding, uint64_t address, Writer *message) {
  const gputd_sim_launch *launch = wave->group->launch;
  const Executor *executor = wave->group->executor;
  uint64_t other = finding.related ? executor->address_of(executor, finding.related_site) : 0;
  const char *related = gt_source_at(launch, finding.is_caused_there ? address : other);
  if (related)
    gt_write(message, "; %s is at %s", finding.related, related);
  launch->findings->reporter(launch->findings->context, finding.kind, message->buffer,
                             gt_source_at(launch, finding.is_caused_there ? other : address));
}

void gt_report(const WaveState *wave, Finding finding, const char *format, ...) {
  if (!gt_is_new_finding(wave, finding))
    return;
  gputd_diagnostic what;
  FORMAT_ARGUMENTS(&what, format);
  Findings *findings = wave->group->launch->findings;
  if (!findings)
    stop(wave, finding.lane, GPUTD_ERROR_FAULT, &what, "");
  Text subject = {.arena = &wave->group->launch->run_arena};
  uint64_t address = introduce(wave, finding.lane, &subject), key = key_of(wave, finding);
  char room[MAX_MESSAGE_BYTES];
  Writer message = writer_for(room, sizeof room);
  gt_write(&message, "%s %s", subject.data, gputd_diagnostic_message(&what));
  pthread_mutex_lock(&findings->lock);
  uint64_t *slot = free_slot_for(findings, key);
  if (slot) {
    *slot = key;
    findings->count++;
    tell(wave, finding, address, &message);
  }
  pthread_mutex_unlock(&findings->lock);
}

void gt_report_refusal(const WaveState *wave, int lane, uint64_t address, unsigned bytes,
                       bool writes) {
  const Region *nearest = gt_memory_region_near(&wave->group->launch->memory, address);
  Finding finding = nearest && nearest->is_freed && !distance_to(nearest, address)
                        ? FINDING(USE_AFTER_FREE, lane)
                        : FINDING(OUT_OF_BOUNDS, lane);
  if (!gt_is_new_finding(wave, finding))
    return;
  gputd_diagnostic why;
  gt_explain_refusal(nearest, address, bytes, writes, &why);
  /* Without what the runtime should have provided, a kernel can only go astray. */
  if (nearest && !nearest->data && !nearest->is_freed)
    gt_fault(wave, lane, "%s", gputd_diagnostic_message(&why));
  gt_report(wave, finding, "%s%s", gputd_diagnostic_message(&why),
            gt_grid_sync_hint(wave->group->launch, address));
}

void gt_report_out_of_bounds(const WaveState *wave, unsigned lane, const char *memory,
                             uint64_t size, uint64_t offset, unsigned bytes, bool writes) {
  gt_report(wave, FINDING(OUT_OF_BOUNDS, lane),
            "%s %u byte%s at offset %d of %s, which has %" PRIu64 " bytes: out of bounds",
            writes ? "writes" : "reads", bytes, plural(bytes), (int32_t)offset, memory, size);
}
