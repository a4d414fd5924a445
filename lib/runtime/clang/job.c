#include "runtime/clang/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUM_STREAMS = STDERR_FILENO + 1 };

void gt_job_start(Job *job) {
  *job = (Job){.arena = {.trap = &job->trap}, .log = {.arena = &job->arena}};
}

void gt_job_end(Job *job) {
  for (uint32_t i = 0; i < job->files.count; i++)
    close(job->files.items[i]);
  gt_arena_free(&job->arena);
}

/* ---- Commands ---- */

void gt_job_add(Job *job, Words *command, ...) {
  va_list words;
  va_start(words, command);
  for (const char *word; (word = va_arg(words, const char *));)
    LIST_PUSH(&job->arena, *command, word);
  va_end(words);
}

void gt_job_add_all(Job *job, Words *command, Words words) {
  for (uint32_t i = 0; i < words.count; i++)
    LIST_PUSH(&job->arena, *command, words.items[i]);
}

const char *gt_job_format(Job *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = arena_alloc(&job->arena, size, 1);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

Words gt_llvm_command(Job *job, const char *program) {
  Words command = {0};
  gt_job_add(job, &command, gt_concatenate(&job->arena, GPUTD_LLVM_BIN "/", program), NULL);
  return command;
}

/* ---- Files, which are only in memory ---- */

static _Noreturn void fail_on_file(Job *job) {
  gt_fail(&job->trap, GPUTD_ERROR_LIMIT, "cannot use a temporary file: %s", strerror(errno));
}

/* It never has a standard stream's number, even if the host has closed that. */
static int create_file(Job *job, const char *bytes, size_t size) {
  LIST_RESERVE(&job->arena, job->files, job->files.count + 1);
  int first = memfd_create("gputd", MFD_CLOEXEC);
  if (first < 0)
    fail_on_file(job);
  int file = fcntl(first, F_DUPFD_CLOEXEC, NUM_STREAMS);
  close(first);
  if (file < 0)
    fail_on_file(job);
  LIST_PUSH(&job->arena, job->files, file);
  for (size_t done = 0; done < size;) {
    ssize_t written = pwrite(file, bytes + done, size - done, (off_t)done);
    if (written < 0)
      fail_on_file(job);
    done += (size_t)written;
  }
  return file;
}

const char *gt_job_file(Job *job, const void *bytes, size_t size) {
  return gt_job_format(job, "/proc/self/fd/%d", create_file(job, bytes, size));
}

static void append_file(Job *job, Text *text, int file) {
  char block[1 << 14];
  ssize_t size;
  gt_text_string(text, "");
  for (off_t done = 0; (size = pread(file, block, sizeof block, done)) > 0; done += size)
    gt_text_bytes(text, block, (size_t)size);
  if (size < 0)
    fail_on_file(job);
}

/* ---- Processes ---- */

/* What has been put into the host program is not meant for a compiler. */
static Words environment(Job *job) {
  Words kept = {0};
  for (char **entry = environ; entry && *entry; entry++)
    if (strstr(*entry, "LD_AUDIT=") != *entry && strstr(*entry, "LD_PRELOAD=") != *entry)
      LIST_PUSH(&job->arena, kept, *entry);
  LIST_PUSH(&job->arena, kept, NULL);
  return kept;
}

/* A compiler waits for children of its own, even if the host ignores those. */
static void init_attributes(posix_spawnattr_t *attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_init(attributes);
  posix_spawnattr_setsigdefault(attributes, &signals);
  posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGDEF);
}

static pid_t start(Job *job, Words command, const int streams[NUM_STREAMS]) {
  Words arguments = {0}, variables = environment(job);
  gt_job_add_all(job, &arguments, command);
  LIST_PUSH(&job->arena, arguments, NULL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < NUM_STREAMS; i++)
    posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  /* A file that is copied to its own number stays open in the child. */
  for (uint32_t i = 0; i < job->files.count; i++)
    posix_spawn_file_actions_adddup2(&actions, job->files.items[i], job->files.items[i]);
  posix_spawnattr_t attributes;
  init_attributes(&attributes);
  pid_t child;
  int error = posix_spawn(&child, command.items[0], &actions, &attributes,
                          (char *const *)arguments.items, (char *const *)variables.items);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    gt_fail(&job->trap, GPUTD_ERROR_UNSUPPORTED, "cannot run %s: %s", command.items[0],
            strerror(error));
  return child;
}

/* False if the child has ended but its status is lost, as when the host ignores SIGCHLD. */
static bool await(pid_t child, int *status) {
  while (waitpid(child, status, 0) < 0)
    if (errno != EINTR)
      return false;
  return true;
}

Text gt_job_run(Job *job, Words command, Text input) {
  int streams[NUM_STREAMS], status = 0;
  for (int i = 0; i < NUM_STREAMS; i++)
    streams[i] = create_file(job, input.data, i == STDIN_FILENO ? input.length : 0);
  bool has_status = await(start(job, command, streams), &status);
  Text output = {.arena = &job->arena};
  append_file(job, &output, streams[STDOUT_FILENO]);
  append_file(job, &job->log, streams[STDERR_FILENO]);
  if (WIFSIGNALED(status))
    gt_fail(&job->trap, GPUTD_ERROR_INTERNAL, "%s was ended by a signal: %s", command.items[0],
            strsignal(WTERMSIG(status)));
  if (has_status ? WEXITSTATUS(status) != 0 : !output.length)
    gt_fail(&job->trap, GPUTD_ERROR_INVALID, "%s failed", strrchr(command.items[0], '/') + 1);
  return output;
}
