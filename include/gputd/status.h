/* How every gputd function reports failure: a status for programs, a diagnostic for people. */
#ifndef GPUTD_STATUS_H
#define GPUTD_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define GPUTD_API __attribute__((visibility("default")))
#else
#define GPUTD_API
#endif

typedef enum gputd_status {
  GPUTD_OK = 0,
  GPUTD_ERROR_INVALID = 1,     /* The input or an argument is wrong. */
  GPUTD_ERROR_UNSUPPORTED = 2, /* The input is valid, but gputd or the target cannot handle it. */
  GPUTD_ERROR_OUT_OF_MEMORY = 3,
  GPUTD_ERROR_LIMIT = 4,   /* A stated limit was reached. */
  GPUTD_ERROR_FAULT = 5,   /* A simulated kernel did something the hardware does not allow. */
  GPUTD_ERROR_INTERNAL = 6 /* One of gputd's own checks failed: a bug in gputd. */
} gputd_status;

/* Storage for one message. The caller declares it, so reporting an error allocates nothing.
 * Wherever a function takes a diagnostic, NULL is allowed. */
typedef struct gputd_diagnostic {
  char opaque[512];
} gputd_diagnostic;

/* One line without a newline, valid after a call that was given `diagnostic` has failed. */
GPUTD_API const char *gputd_diagnostic_message(const gputd_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif

#endif
