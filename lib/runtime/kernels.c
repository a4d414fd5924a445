/* A session's programs, and the runs of their kernels. */
#include "inspect/artifact.h"
#include "runtime/session.h"
#include "runtime/settings.h"

#include <stdio.h>
#include <stdlib.h>

struct SessionKernel {
  SessionProgram *program;
  SessionKernel *next;
  gputd_sim_launch *launch; /* NULL unless it is among the session's ready ones. */
  uint64_t last_use;
  Trap trap;
  Arena arena;
  const char *name; /* Demangled, or NULL until it is first shown. */
  char symbol[];
};

static gputd_status out_of_memory(gputd_diagnostic *diagnostic) {
  return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
}

gputd_status gt_session_load(Session *session, const void *bytes, size_t size, Language language,
                             bool is_ours, SessionProgram **program, gputd_diagnostic *diagnostic) {
  *program = NULL;
  SessionProgram *loaded = malloc(sizeof *loaded + size);
  if (!loaded)
    return out_of_memory(diagnostic);
  *loaded = (SessionProgram){.session = session,
                             .language = language,
                             .is_ours = is_ours,
                             .bytes = memcpy(loaded + 1, bytes, size),
                             .size = size};
  gputd_status status =
      gputd_sim_load_on(session->device, bytes, size, &loaded->program, diagnostic);
  if (status == GPUTD_OK)
    *program = loaded;
  else
    free(loaded);
  return status;
}

static void retire(SessionKernel **place) {
  gputd_sim_destroy_launch((*place)->launch);
  (*place)->launch = NULL;
  *place = NULL;
}

void gt_session_unload(SessionProgram *program) {
  if (!program)
    return;
  SessionKernel **ready = program->session->ready;
  for (unsigned i = 0; i < MAX_READY_KERNELS; i++)
    if (ready[i] && ready[i]->program == program)
      retire(&ready[i]);
  for (SessionKernel *kernel = program->kernels, *next; kernel; kernel = next) {
    next = kernel->next;
    gt_arena_free(&kernel->arena);
    free(kernel);
  }
  gputd_source_map_destroy(program->sources);
  gputd_sim_unload(program->program);
  free(program);
}

/* ---- Launches ---- */

static const char *name_of(SessionKernel *kernel) {
  if (kernel->name)
    return kernel->name;
  kernel->arena.trap = &kernel->trap;
  if (TRAPPED(&kernel->trap))
    return "a kernel";
  const char *symbol = gt_printable(&kernel->arena, kernel->symbol, strlen(kernel->symbol));
  return kernel->name = gt_demangle(&kernel->arena, symbol);
}

/* Debug information is read only once a finding needs it. */
static const char *find_source(void *context, uint32_t section, uint64_t offset) {
  SessionProgram *program = context;
  if (!program->has_read_sources)
    gputd_source_map_create(program->bytes, program->size, &program->sources, NULL);
  program->has_read_sources = true;
  return program->sources ? gputd_source_map_describe(program->sources, section, offset) : NULL;
}

static void report(void *context, gputd_finding finding, const char *message, const char *source) {
  SessionKernel *kernel = context;
  gt_session_tell(kernel->program->session, gputd_finding_name(finding), name_of(kernel), source,
                  message);
}

/* Through the program's own streams, so that its output and the kernels' stay in order. */
static void print(void *context, gputd_stream stream, const char *text, size_t length) {
  (void)context;
  FILE *file = stream == GPUTD_STREAM_ERROR ? stderr : stdout;
  fwrite(text, 1, length, file);
  fflush(file);
}

/* A user can do nothing about the rules that their compiler does not know, nor about the registers
 * that it leaves unset where their value cannot matter. So those are left to --strict. */
static uint32_t allowances_of(const SessionProgram *program) {
  uint32_t allowances = program->session->allowances;
  if (!program->is_ours && !program->session->is_strict)
    allowances |= 1U << GPUTD_SIM_ALLOW_LLVM_22_HAZARDS;
  if (!program->session->is_strict)
    allowances |= 1U << GPUTD_SIM_ALLOW_UNDEFINED_REGISTERS;
  if (program->language == LANGUAGE_HIP)
    allowances |= 1U << GPUTD_SIM_ALLOW_EARLY_EXITS;
  return allowances;
}

static void print_trace(void *context, const char *line) {
  (void)context;
  fprintf(stderr, "%s\n", line);
}

static gputd_status configure(SessionKernel *kernel, gputd_diagnostic *diagnostic) {
  const Session *session = kernel->program->session;
  gputd_sim_launch *launch = kernel->launch;
  for (uint32_t left = allowances_of(kernel->program); left; left &= left - 1)
    gputd_sim_set(launch, count_trailing_zeros(left), true, NULL);
  gputd_sim_set(launch, GPUTD_SIM_MAX_STEPS, session->max_steps, NULL);
  gputd_sim_set(launch, GPUTD_SIM_TIMING, session->is_timed, NULL);
  gputd_sim_set(launch, GPUTD_SIM_THREADS, session->threads, NULL);
  gputd_sim_symbolize(launch, find_source, kernel->program);
  const char *traced = gt_setting(SETTING_TRACE);
  if (traced && strstr(name_of(kernel), traced))
    gputd_sim_trace(launch, print_trace, NULL);
  gputd_sim_print(launch, print, NULL);
  return gputd_sim_report(launch, report, kernel, diagnostic);
}

/* A free one, or else that of the kernel that was used longest ago. */
static SessionKernel **ready_place(Session *session) {
  SessionKernel **oldest = session->ready;
  for (SessionKernel **place = oldest; *oldest && place < session->ready + MAX_READY_KERNELS;
       place++)
    if (!*place || (*place)->last_use < (*oldest)->last_use)
      oldest = place;
  if (*oldest)
    retire(oldest);
  return oldest;
}

static gputd_status make_ready(SessionKernel *kernel, gputd_diagnostic *diagnostic) {
  gputd_status status = gputd_sim_create_launch(kernel->program->program, kernel->symbol,
                                                &kernel->launch, diagnostic);
  if (status != GPUTD_OK)
    return status;
  SessionKernel **place = ready_place(kernel->program->session);
  *place = kernel;
  status = configure(kernel, diagnostic);
  if (status != GPUTD_OK)
    retire(place);
  return status;
}

gputd_status gt_kernel_launch(SessionKernel *kernel, gputd_sim_launch **launch,
                              gputd_diagnostic *diagnostic) {
  kernel->last_use = ++kernel->program->session->num_uses;
  gputd_status status = kernel->launch ? GPUTD_OK : make_ready(kernel, diagnostic);
  *launch = kernel->launch;
  if (*launch)
    gputd_sim_clear_arguments(*launch);
  return status;
}

gputd_status gt_session_kernel(SessionProgram *program, const char *symbol, SessionKernel **kernel,
                               gputd_diagnostic *diagnostic) {
  size_t symbol_bytes = strlen(symbol) + 1;
  *kernel = calloc(1, sizeof **kernel + symbol_bytes);
  if (!*kernel)
    return out_of_memory(diagnostic);
  memcpy((*kernel)->symbol, symbol, symbol_bytes);
  (*kernel)->program = program;
  gputd_sim_launch *launch;
  gputd_status status = gt_kernel_launch(*kernel, &launch, diagnostic);
  if (status != GPUTD_OK) {
    free(*kernel);
    *kernel = NULL;
    return status;
  }
  (*kernel)->next = program->kernels;
  program->kernels = *kernel;
  return GPUTD_OK;
}

gputd_status gt_kernel_run(SessionKernel *kernel, const KernelRun *run,
                           gputd_diagnostic *diagnostic) {
  Session *session = kernel->program->session;
  gputd_sim_launch *launch = kernel->launch;
  gputd_diagnostic why;
  gputd_sim_set(launch, GPUTD_SIM_COOPERATIVE, run->is_cooperative, NULL);
  gputd_status status = gputd_sim_set(launch, GPUTD_SIM_DYNAMIC_LDS, run->dynamic_lds, &why);
  bool has_started = status == GPUTD_OK;
  if (has_started) {
    status = gputd_sim_run(launch, run->dimensions, run->global, run->local, run->offset, &why);
    has_started = gputd_sim_waves(launch) || status == GPUTD_ERROR_FAULT ||
                  status == GPUTD_ERROR_UNSUPPORTED || status == GPUTD_ERROR_OUT_OF_MEMORY;
  }
  if (status == GPUTD_OK) {
    gt_session_time_kernel(session, session->is_timed ? name_of(kernel) : NULL, run->queue, launch);
    return GPUTD_OK;
  }
  const char *message = gputd_diagnostic_message(&why);
  if (has_started)
    gt_session_tell(session,
                    status == GPUTD_ERROR_UNSUPPORTED ? FINDING_UNSUPPORTED : FINDING_FAULT,
                    name_of(kernel), NULL, message);
  return gt_diagnose(diagnostic, has_started ? status : GPUTD_ERROR_INVALID, "%s", message);
}
