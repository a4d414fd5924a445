/* Short ways for tests to ask about a subtarget. */
#ifndef GPUTD_TEST_SUBTARGETS_H
#define GPUTD_TEST_SUBTARGETS_H

#include "target/subtarget.h"
#include "unit.h"

#include <gputd/query.h>

static inline gputd_subtarget subtarget(const char *target, const char *features) {
  gputd_subtarget st;
  gputd_diagnostic diagnostic;
  CHECK_THAT(gt_subtarget_init(&st, target, features, &diagnostic) == GPUTD_OK, "%s: %s", target,
             gputd_diagnostic_message(&diagnostic));
  return st;
}

static inline gputd_answer value_of(const gputd_subtarget *st, const char *key) {
  gputd_answer value;
  gputd_diagnostic diagnostic;
  CHECK_THAT(gputd_query(st, key, &value, &diagnostic) == GPUTD_OK, "%s",
             gputd_diagnostic_message(&diagnostic));
  return value;
}

static inline double number_of(const gputd_subtarget *st, const char *key) {
  gputd_answer value = value_of(st, key);
  return gputd_answer_number(&value);
}

#define CHECK_CONTAINS(text, part) CHECK_THAT(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

#endif
