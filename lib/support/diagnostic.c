#include "support/diagnostic.h"

#include <stdio.h>

const char *gputd_diagnostic_message(const gputd_diagnostic *diagnostic) {
  return diagnostic ? diagnostic->opaque : "";
}

gputd_status gt_diagnose_list(gputd_diagnostic *diagnostic, gputd_status status, const char *format,
                              va_list arguments) {
  if (!diagnostic)
    return status;
  vsnprintf(diagnostic->opaque, sizeof diagnostic->opaque, format, arguments);
  /* Messages quote user input, which must not break the line or drive the terminal. */
  for (char *c = diagnostic->opaque; *c; c++) {
    if ((unsigned char)*c < ' ' || *c == '\x7f')
      *c = ' ';
  }
  return status;
}

gputd_status gt_diagnose(gputd_diagnostic *diagnostic, gputd_status status, const char *format,
                         ...) {
  va_list arguments;
  va_start(arguments, format);
  gt_diagnose_list(diagnostic, status, format, arguments);
  va_end(arguments);
  return status;
}

void gt_fail(Trap *trap, gputd_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  trap->status = gt_diagnose_list(&trap->diagnostic, status, format, arguments);
  va_end(arguments);
  longjmp(trap->target, 1);
}

gputd_status gt_trap_report(const Trap *trap, gputd_diagnostic *diagnostic) {
  if (diagnostic && trap->status != GPUTD_OK)
    *diagnostic = trap->diagnostic;
  return trap->status;
}
