/* The output of `ptxas -v`, wherever it stands in a build log:
 *
 *   ptxas info    : Compiling entry function 'k' for 'sm_80'
 *   ptxas info    : Function properties for k
 *       152 bytes stack frame, 148 bytes spill stores, 148 bytes spill loads
 *   ptxas info    : Used 32 registers, used 1 barriers, 4000 bytes smem, 360 bytes cmem[0]
 *
 * The last two lines do not name their kernel, so a log in which two kernels' lines alternate is
 * refused rather than guessed at. */
#include "inspect/lines.h"

typedef struct Log {
  gputd_artifact *artifact;
  unsigned line;
  FoundKernel kernel; /* The one whose "Used" line has not come yet, if it has a name. */
  unsigned kernel_line;
  bool frame_is_kernels; /* Or else the next stack frame is some other function's. */
} Log;

static _Noreturn void unreadable(const Log *log, const char *text) {
  gt_refuse(log->artifact, "line %u is cut or garbled at '%.40s'", log->line, text);
}

static const char *take_quoted(const Log *log, const char **text) {
  const char *end = **text == '\'' ? strchr(*text + 1, '\'') : NULL;
  if (!end)
    unreadable(log, *text);
  const char *quoted = gt_printable(&log->artifact->arena, *text + 1, (size_t)(end - *text - 1));
  *text = end + 1;
  return quoted;
}

static bool take_word(const char **text, const char *word) {
  const char *start = skip_blanks(*text);
  if (strncmp(start, word, strlen(word)) != 0)
    return false;
  *text = skip_blanks(start + strlen(word));
  return true;
}

static void begin_kernel(Log *log, const char *text) {
  if (log->kernel.name)
    gt_refuse(log->artifact,
              "line %u starts a kernel before the one on line %u has its registers: parallel jobs "
              "have mixed their output, so build with one job or with 'make -O'",
              log->line, log->kernel_line);
  log->kernel.name = take_quoted(log, &text);
  if (!take_word(&text, "for"))
    unreadable(log, text);
  log->kernel.target = take_quoted(log, &text);
  set_fact(&log->kernel, GPUTD_FACT_LDS_BYTES, 0);
  set_fact(&log->kernel, GPUTD_FACT_SCRATCH_BYTES, 0);
  log->kernel_line = log->line;
}

static void record(Log *log, const char *what, uint32_t amount) {
  static const struct {
    const char *words;
    gputd_kernel_fact fact;
  } items[] = {{"registers", GPUTD_FACT_REGS},
               {"barriers", GPUTD_FACT_BARRIERS},
               {"bytes smem", GPUTD_FACT_LDS_BYTES},
               {"bytes lmem", GPUTD_FACT_SCRATCH_BYTES},
               {"bytes stack frame", GPUTD_FACT_SCRATCH_BYTES},
               {"bytes cumulative stack size", GPUTD_FACT_SCRATCH_BYTES},
               {"bytes spill stores", GPUTD_FACT_SPILL_STORE_BYTES},
               {"bytes spill loads", GPUTD_FACT_SPILL_LOAD_BYTES}};
  for (size_t i = 0; i < COUNT_OF(items); i++) {
    size_t length = strlen(items[i].words);
    if (strncmp(what, items[i].words, length) == 0) {
      set_fact(&log->kernel, items[i].fact, MAX(amount, log->kernel.facts[items[i].fact]));
      return;
    }
    if (strlen(what) < length && strncmp(what, items[i].words, strlen(what)) == 0)
      unreadable(log, what);
  }
}

/* "32 registers, used 1 barriers, 48+16 bytes smem". Old versions write such sums. */
static void read_items(Log *log, const char *text) {
  for (bool more = true; more; more = take_word(&text, ",")) {
    take_word(&text, "used");
    uint64_t sum = 0;
    do {
      uint32_t term;
      if (!gt_take_decimal(&text, &term))
        unreadable(log, text);
      sum += term;
    } while (take_word(&text, "+"));
    record(log, skip_blanks(text), (uint32_t)MIN(sum, UINT32_MAX));
    text += strcspn(text, ",");
  }
}

static void end_kernel(Log *log, const char *text) {
  if (!log->kernel.name)
    gt_refuse(log->artifact,
              "line %u gives registers, but no 'Compiling entry function' line comes before it: "
              "is the start of the log cut or filtered away?",
              log->line);
  read_items(log, text);
  if (!has_fact(&log->kernel, GPUTD_FACT_REGS))
    unreadable(log, text);
  gt_record_kernel(log->artifact, log->kernel);
  log->kernel = (FoundKernel){0};
  log->frame_is_kernels = false;
}

static bool names_kernel(const Log *log, const char *text) {
  size_t length = strcspn(text, " \t");
  return log->kernel.name &&
         strcmp(log->kernel.name, gt_printable(&log->artifact->arena, text, length)) == 0;
}

static void read_message(Log *log, const char *text) {
  if (take_word(&text, "Compiling entry function"))
    begin_kernel(log, text);
  else if (take_word(&text, "Function properties for"))
    log->frame_is_kernels = names_kernel(log, text);
  else if (take_word(&text, "Used"))
    end_kernel(log, text);
}

/* What follows "ptxas info :". MSBuild puts a colon before "info" too. */
static const char *message_in(const char *line) {
  for (const char *text = line; (text = after(text, "ptxas"));) {
    take_word(&text, ".exe");
    take_word(&text, ":");
    if (take_word(&text, "info") && take_word(&text, ":"))
      return text;
  }
  return NULL;
}

/* The number that comes just before `words`, whatever precedes it on the line. */
static const char *number_before(const char *line, const char *words) {
  const char *start = strstr(line, words);
  while (start && start > line && start[-1] >= '0' && start[-1] <= '9')
    start--;
  return start;
}

bool gt_read_ptxas_log(gputd_artifact *artifact, const Lines *lines) {
  Log log = {.artifact = artifact};
  bool found = false;
  for (log.line = 1; log.line <= lines->count; log.line++) {
    const char *line = lines->items[log.line - 1];
    const char *message = message_in(line);
    const char *frame = log.frame_is_kernels ? number_before(line, " bytes stack frame") : NULL;
    if (frame) {
      read_items(&log, frame);
      log.frame_is_kernels = false;
    } else if (message) {
      read_message(&log, message);
      found = true;
    }
  }
  if (log.kernel.name)
    gt_refuse(artifact, "the log is cut short: kernel '%s' on line %u never gets its registers",
              log.kernel.name, log.kernel_line);
  return found;
}
