/* Runs compilers as processes. No shell sees a command, and no file is left behind. */
#ifndef GPUTD_RUNTIME_CLANG_JOB_H
#define GPUTD_RUNTIME_CLANG_JOB_H

#include "support/text.h"

typedef LIST(const char *) Words;

/* Every function that takes a job fails through its trap, which the caller arms. */
typedef struct Job {
  Trap trap;
  Arena arena;
  Text log; /* What the programs have written to standard error. */
  LIST(int) files;
} Job;

void gt_job_start(Job *job);
void gt_job_end(Job *job);

/* Adds the words up to a NULL. They are not copied. */
__attribute__((sentinel)) void gt_job_add(Job *job, Words *command, ...);
void gt_job_add_all(Job *job, Words *command, Words words);
PRINTF_LIKE(2) const char *gt_job_format(Job *job, const char *format, ...);

/* A command that so far names a program of the LLVM that gputd was built with. */
Words gt_llvm_command(Job *job, const char *program);
/* A path at which the job's programs find these bytes. */
const char *gt_job_file(Job *job, const void *bytes, size_t size);
/* Returns the program's standard output. GPUTD_ERROR_INVALID means that it refused its input, and
 * the log says why. */
Text gt_job_run(Job *job, Words command, Text input);

#endif
