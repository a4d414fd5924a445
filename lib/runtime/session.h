/* What the stand-ins for HIP and OpenCL share: the simulated GPU that the user chose, its programs
 * and kernels, and the reports to the user. The stand-in's lock guards all of it. */
#ifndef GPUTD_RUNTIME_SESSION_H
#define GPUTD_RUNTIME_SESSION_H

#include "support/diagnostic.h"

#include <gputd/device.h>
#include <gputd/source_map.h>
#include <jansson.h>

typedef struct SessionKernel SessionKernel;

/* A kernel's launch holds its decoded code, which is too large to keep for thousands. */
enum { MAX_READY_KERNELS = 64 };

typedef struct Session {
  /* Always a board: its units, clock-mhz, memory-mib and host-link-mbps are known. */
  gputd_subtarget *st;
  gputd_sim_device *device;
  uint32_t allowances; /* A bit for each gputd_sim_option. */
  uint64_t threads, max_steps;
  bool is_strict, is_timed;
  /* The simulated time of all work so far. Untimed, a wave's instruction takes a cycle of one unit.
   */
  double now_ns;
  SessionKernel *ready[MAX_READY_KERNELS];
  uint64_t num_uses;
  json_t *told; /* The keys of the findings so far. */
} Session;

/* Reads the settings. `usual_target` holds if they name none, and may be NULL. The user has been
 * told of a failure. A session lasts as long as the process. */
gputd_status gt_session_open(Session *session, const char *usual_target);
/* The setting of this name, or NULL if it is unset or empty. */
const char *gt_setting(const char *name);

/* board.c */
/* A processor becomes its first product, or else gets a board of assumed size. */
gputd_status gt_choose_board(const char *target, gputd_subtarget **st,
                             gputd_diagnostic *diagnostic);

/* ---- kernels.c ---- */

typedef enum { LANGUAGE_HIP, LANGUAGE_OPENCL } Language;

typedef struct SessionProgram {
  Session *session;
  gputd_sim_program *program;
  Language language;
  bool is_ours; /* gputd compiled it, so it must also keep the rules that LLVM lacks. */
  void *bytes;
  size_t size;
  gputd_source_map *sources;
  bool has_read_sources;
  SessionKernel *kernels; /* Those that were asked for. */
} SessionProgram;

/* The bytes are copied. On failure `*program` is NULL. */
gputd_status gt_session_load(Session *session, const void *bytes, size_t size, Language language,
                             bool is_ours, SessionProgram **program, gputd_diagnostic *diagnostic);
/* Its kernels end with it. Accepts NULL. */
void gt_session_unload(SessionProgram *program);

/* Each call makes a new one, which the program owns. On failure `*kernel` is NULL. */
gputd_status gt_session_kernel(SessionProgram *program, const char *symbol, SessionKernel **kernel,
                               gputd_diagnostic *diagnostic);
/* The kernel's launch, with no arguments yet. It lasts until this is next called for any kernel. */
gputd_status gt_kernel_launch(SessionKernel *kernel, gputd_sim_launch **launch,
                              gputd_diagnostic *diagnostic);

typedef struct KernelRun {
  unsigned dimensions;
  uint32_t global[3], local[3]; /* Work-items. */
  uint64_t offset[3];
  uint64_t dynamic_lds;
  bool is_cooperative;
  unsigned queue; /* Its track in the timeline. */
} KernelRun;

/* Runs the launch that gt_kernel_launch gave. Findings are reported, and are no failure.
 * GPUTD_ERROR_INVALID means that the launch was refused, and the rest, which the user has been told
 * of, that the kernel was stopped. */
gputd_status gt_kernel_run(SessionKernel *kernel, const KernelRun *run,
                           gputd_diagnostic *diagnostic);

/* ---- journal.c ---- */

/* The kinds of finding beside those of gputd_finding_name. */
#define FINDING_FAULT "fault"
#define FINDING_UNSUPPORTED "unsupported"

/* Tells the user, once, and makes `gputd exec` fail. `kernel` and `source` may be NULL. */
void gt_session_tell(Session *session, const char *kind, const char *kernel, const char *source,
                     const char *message);
/* The same for a call of the host's. It needs no open session. */
PRINTF_LIKE(3) void gt_session_report(Session *session, const char *kind, const char *format, ...);

/* These advance the clock. */
void gt_session_time_kernel(Session *session, const char *name, unsigned queue,
                            const gputd_sim_launch *launch);
typedef enum { COPY_TO_DEVICE, COPY_TO_HOST, COPY_ON_DEVICE, FILL_ON_DEVICE } CopyRoute;
void gt_session_time_copy(Session *session, CopyRoute route, unsigned queue, uint64_t bytes);

#endif
