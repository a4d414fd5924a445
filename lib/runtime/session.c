/* Turns the settings into a device. */
#include "runtime/session.h"

#include "runtime/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_MAPPED_BYTES = 1 << 20 };

/* A program may allocate all of a card that is larger than the host, and touch little of it. */
static void *allocate(void *context, size_t size) {
  (void)context;
  if (size < LEAST_MAPPED_BYTES)
    return calloc(1, size);
  void *block =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return block == MAP_FAILED ? NULL : block;
}

static void release(void *context, void *block, size_t size) {
  (void)context;
  if (size < LEAST_MAPPED_BYTES)
    free(block);
  else
    munmap(block, size);
}

const char *gt_setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static gputd_status read_number(const char *name, uint64_t *number, gputd_diagnostic *diagnostic) {
  const char *text = gt_setting(name);
  if (!text)
    return GPUTD_OK;
  char *end;
  errno = 0;
  *number = strtoull(text, &end, 10);
  if (*end || errno || *text == '-' || !*number)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "%s must be a positive number, not '%s'",
                       name, text);
  return GPUTD_OK;
}

typedef gputd_status ItemReader(Session *session, char *item, gputd_diagnostic *diagnostic);

static gputd_status read_list(Session *session, const char *name, ItemReader *read_item,
                              gputd_diagnostic *diagnostic) {
  char *list = strdup(gt_setting(name) ? gt_setting(name) : ""), *rest = list;
  gputd_status status =
      list ? GPUTD_OK : gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  for (char *item; status == GPUTD_OK && (item = strtok_r(rest, SETTING_SEPARATORS, &rest));)
    status = read_item(session, item, diagnostic);
  free(list);
  return status;
}

static gputd_status read_allowance(Session *session, char *name, gputd_diagnostic *diagnostic) {
  gputd_sim_option option;
  if (!gputd_sim_find_allowance(name, &option))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, SETTING_ALLOW " has no check '%s'", name);
  session->allowances |= 1U << option;
  return GPUTD_OK;
}

static gputd_status read_field(Session *session, char *item, gputd_diagnostic *diagnostic) {
  char *equals = strchr(item, '=');
  if (!equals)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, SETTING_SET " needs FIELD=VALUE, not '%s'",
                       item);
  *equals = '\0';
  return gputd_subtarget_set(session->st, item, equals + 1, diagnostic);
}

static gputd_status describe_gpu(Session *session, const char *usual_target,
                                 gputd_diagnostic *diagnostic) {
  const char *target = gt_setting(SETTING_TARGET), *features = gt_setting(SETTING_MATTR);
  if (!target)
    target = usual_target ? usual_target : DEFAULT_TARGET;
  gputd_status status = gt_choose_board(target, &session->st, diagnostic);
  if (status == GPUTD_OK && features)
    status = gputd_subtarget_change_features(session->st, features, diagnostic);
  return status == GPUTD_OK ? read_list(session, SETTING_SET, read_field, diagnostic) : status;
}

static gputd_status read_checks(Session *session, gputd_diagnostic *diagnostic) {
  session->is_strict = gt_setting(SETTING_STRICT);
  session->is_timed = gt_setting(SETTING_TIMING);
  session->threads = (uint64_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
  session->max_steps = UINT64_MAX;
  gputd_status status = read_number(SETTING_THREADS, &session->threads, diagnostic);
  if (status == GPUTD_OK)
    status = read_number(SETTING_MAX_STEPS, &session->max_steps, diagnostic);
  return status == GPUTD_OK ? read_list(session, SETTING_ALLOW, read_allowance, diagnostic)
                            : status;
}

gputd_status gt_session_open(Session *session, const char *usual_target) {
  gputd_diagnostic diagnostic;
  gputd_status status = read_checks(session, &diagnostic);
  if (status == GPUTD_OK)
    status = describe_gpu(session, usual_target, &diagnostic);
  if (status == GPUTD_OK)
    status = gputd_sim_create_device(session->st, &(gputd_allocator){allocate, release, NULL},
                                     &session->device, &diagnostic);
  if (status == GPUTD_OK)
    return GPUTD_OK;
  gputd_subtarget_destroy(session->st);
  session->st = NULL;
  gt_session_report(session, FINDING_UNSUPPORTED, "there is no GPU: %s",
                    gputd_diagnostic_message(&diagnostic));
  return status;
}
