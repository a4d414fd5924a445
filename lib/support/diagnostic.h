/* Writing diagnostics, and leaving deep work early when it cannot go on. */
#ifndef GPUTD_SUPPORT_DIAGNOSTIC_H
#define GPUTD_SUPPORT_DIAGNOSTIC_H

#include "support/util.h"

#include <gputd/status.h>
#include <setjmp.h>
#include <stdarg.h>

/* Stores a one-line message and returns `status`, for `return gt_diagnose(...)`. */
PRINTF_LIKE(3)
gputd_status gt_diagnose(gputd_diagnostic *diagnostic, gputd_status status, const char *format,
                         ...);
gputd_status gt_diagnose_list(gputd_diagnostic *diagnostic, gputd_status status, const char *format,
                              va_list arguments);

/* A way back to the public entry point that armed it. Code that runs under a trap keeps all its
 * memory in arenas, so failing leaks nothing and no caller checks a result. A trap never crosses
 * the public API, and must outlive the function that arms it (a member of the object worked on),
 * because longjmp leaves changed local variables undefined.
 *
 *   if (TRAPPED(&job->trap))
 *     return job->trap.status;
 */
typedef struct Trap {
  jmp_buf target;
  gputd_status status;
  gputd_diagnostic diagnostic;
} Trap;

#define TRAPPED(trap) setjmp((trap)->target)

PRINTF_LIKE(3) _Noreturn void gt_fail(Trap *trap, gputd_status status, const char *format, ...);

/* Hands a trap's failure to the caller's diagnostic, and returns its status. */
gputd_status gt_trap_report(const Trap *trap, gputd_diagnostic *diagnostic);

#endif
