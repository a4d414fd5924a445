/* The simulator: runs a kernel's machine code on the host, and stops at whatever would go wrong, or
 * might, on the GPU. docs/simulating.md lists the checks.
 *
 * Load a program, create a launch of one of its kernels, add the arguments in order, and run.
 * A program and its launches belong to one thread at a time. <gputd/device.h> adds memory that
 * outlives a launch, and that kernels reach through any pointer. */
#ifndef GPUTD_SIM_H
#define GPUTD_SIM_H

#include <gputd/image.h>
#include <gputd/occupancy.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_sim_program gputd_sim_program;
typedef struct gputd_sim_launch gputd_sim_launch;

/* `bytes` is an AMDHSA code object, relocatable or loadable, or a modelled target's listing. It is
 * not needed afterwards. The program's global variables keep their values from one launch to the
 * next, and its constructors run before the first. On success the caller owns `*program`. On
 * failure it is NULL. */
GPUTD_API gputd_status gputd_sim_load(const void *bytes, size_t size, gputd_sim_program **program,
                                      gputd_diagnostic *diagnostic);
/* Destroy its launches first. Accepts NULL. */
GPUTD_API void gputd_sim_unload(gputd_sim_program *program);
/* The kernels in order of name, and NULL past the last. */
GPUTD_API const char *gputd_sim_kernel(const gputd_sim_program *program, size_t index);
/* The GPU that the program names, which the program owns. Changes to it hold for the launches
 * created afterwards. Each kernel chooses its own wave size. */
GPUTD_API gputd_subtarget *gputd_sim_subtarget(gputd_sim_program *program);

/* `kernel` may be NULL if there is only one.
 * On success the caller owns `*launch`. On failure it is NULL. */
GPUTD_API gputd_status gputd_sim_create_launch(gputd_sim_program *program, const char *kernel,
                                               gputd_sim_launch **launch,
                                               gputd_diagnostic *diagnostic);
/* Accepts NULL. */
GPUTD_API void gputd_sim_destroy_launch(gputd_sim_launch *launch);

/* ---- What the kernel declares ---- */

/* Its registers and static LDS, for <gputd/occupancy.h>. The workgroup size is the largest that it
 * allows. All but that are 0 for a listing. */
GPUTD_API gputd_launch gputd_sim_resources(const gputd_sim_launch *launch);
/* The GPU, in the kernel's wave size and mode. The launch owns it. */
GPUTD_API const gputd_subtarget *gputd_sim_launch_subtarget(const gputd_sim_launch *launch);
/* For each work-item, without a stack that has no bound. */
GPUTD_API uint32_t gputd_sim_scratch_bytes(const gputd_sim_launch *launch);
/* The workgroup's extent along an axis from 0 to 2, or 0 if the kernel leaves it open. */
GPUTD_API uint32_t gputd_sim_required_size(const gputd_sim_launch *launch, unsigned axis);

typedef enum gputd_parameter_kind {
  GPUTD_PARAMETER_VALUE = 0,
  GPUTD_PARAMETER_BUFFER,
  GPUTD_PARAMETER_LOCAL,
  GPUTD_PARAMETER_IMAGE,
  GPUTD_PARAMETER_SAMPLER,
  GPUTD_PARAMETER_PIPE,
  GPUTD_PARAMETER_QUEUE
} gputd_parameter_kind;

typedef enum gputd_parameter_number {
  GPUTD_PARAMETER_KIND = 0, /* A gputd_parameter_kind. */
  GPUTD_PARAMETER_OFFSET,   /* In the segment of arguments. */
  GPUTD_PARAMETER_SIZE,
  GPUTD_PARAMETER_POINTEE_ALIGNMENT, /* Of a local pointer. */
  GPUTD_PARAMETER_IS_CONST,
  GPUTD_PARAMETER_IS_RESTRICT,
  GPUTD_PARAMETER_IS_VOLATILE
} gputd_parameter_number;

typedef enum gputd_parameter_text {
  GPUTD_PARAMETER_NAME = 0,
  GPUTD_PARAMETER_TYPE_NAME,
  GPUTD_PARAMETER_ADDRESS_SPACE, /* "global", "constant", "local" */
  GPUTD_PARAMETER_ACCESS         /* "read_only", "write_only", "read_write" */
} gputd_parameter_text;

/* The explicit parameters, from the metadata. What that lacks is 0 or NULL. The program owns the
 * texts. */
GPUTD_API size_t gputd_sim_num_parameters(const gputd_sim_launch *launch);
GPUTD_API uint32_t gputd_sim_parameter_number(const gputd_sim_launch *launch, size_t index,
                                              gputd_parameter_number which);
GPUTD_API const char *gputd_sim_parameter_text(const gputd_sim_launch *launch, size_t index,
                                               gputd_parameter_text which);

/* ---- Arguments. Each gputd_sim_add_ function gives the kernel's next explicit one. ---- */

/* Forgets those given so far. A launch that is used again starts much sooner than a new one, since
 * it keeps the code that it has decoded. */
GPUTD_API void gputd_sim_clear_arguments(gputd_sim_launch *launch);

/* A scalar, vector or struct. The bytes are copied. */
GPUTD_API gputd_status gputd_sim_add_value(gputd_sim_launch *launch, const void *bytes, size_t size,
                                           gputd_diagnostic *diagnostic);
/* A global or constant pointer. The kernel reads and writes `data` in place, so it must outlive
 * the run. NULL gives a null pointer. */
GPUTD_API gputd_status gputd_sim_add_buffer(gputd_sim_launch *launch, void *data, size_t size,
                                            gputd_diagnostic *diagnostic);
/* A local pointer, to this many bytes in each workgroup. */
GPUTD_API gputd_status gputd_sim_add_local(gputd_sim_launch *launch, size_t size,
                                           gputd_diagnostic *diagnostic);

/* An image of one level, as gputd_image_make takes it. The texels are used in place, as a buffer
 * is, and have no padding between rows. */
GPUTD_API gputd_status gputd_sim_add_image(gputd_sim_launch *launch, gputd_image_shape shape,
                                           const uint32_t *extent, const char *channel_order,
                                           const char *channel_type, void *data, size_t size,
                                           gputd_diagnostic *diagnostic);
/* Any image, whose texels have the layout that <gputd/image.h> gives them. NULL gives a null
 * descriptor, through which a kernel reads zeros and writes nothing. */
GPUTD_API gputd_status gputd_sim_add_made_image(gputd_sim_launch *launch, const gputd_image *image,
                                                void *data, size_t size,
                                                gputd_diagnostic *diagnostic);
/* In bytes, or 0 for a format that is not supported. */
GPUTD_API size_t gputd_sim_texel_size(const char *channel_order, const char *channel_type);

/* A sampler, as gputd_sampler_make takes it. */
GPUTD_API gputd_status gputd_sim_add_sampler(gputd_sim_launch *launch, bool is_normalized,
                                             gputd_addressing addressing, bool is_linear,
                                             gputd_diagnostic *diagnostic);
GPUTD_API gputd_status gputd_sim_add_made_sampler(gputd_sim_launch *launch,
                                                  const gputd_sampler *sampler,
                                                  gputd_diagnostic *diagnostic);

/* Adds no argument, but gives `data` an address that the kernel may find in a value or in memory,
 * and follow. It holds until the arguments are cleared. It may be a buffer that the launch has
 * already. Otherwise messages call it by `name`, which is copied. */
GPUTD_API gputd_status gputd_sim_map(gputd_sim_launch *launch, void *data, size_t size,
                                     const char *name, uint64_t *address,
                                     gputd_diagnostic *diagnostic);

typedef enum gputd_seeded_values {
  GPUTD_SEEDED_BITS = 0,
  GPUTD_SEEDED_INDICES = 1, /* 32-bit integers from 0 to 15. */
  GPUTD_SEEDED_FLOATS = 2,  /* From 0 to 1. */
  GPUTD_SEEDED_DOUBLES = 3
} gputd_seeded_values;

/* A pointer into memory that reaches 64 GiB both ways, and holds values that depend only on the
 * seed and the offset. It lets a kernel run without the host program that knows its sizes. */
GPUTD_API gputd_status gputd_sim_add_seeded(gputd_sim_launch *launch, uint64_t seed,
                                            gputd_seeded_values values,
                                            gputd_diagnostic *diagnostic);

enum { GPUTD_SEEDED_PAGE_BYTES = 4096 };
/* After a run: the pages of a seeded argument that the kernel wrote to, by rising offset, and NULL
 * past the last. They live as long as the launch. */
GPUTD_API const void *gputd_sim_written_page(const gputd_sim_launch *launch, size_t argument,
                                             size_t index, int64_t *offset);

/* ---- Running ---- */

typedef enum gputd_sim_option {
  /* The instructions that the waves of one workgroup may execute together. */
  GPUTD_SIM_MAX_STEPS = 0,
  /* Bytes of LDS beyond the kernel's own, for HIP's extern __shared__ arrays. */
  GPUTD_SIM_DYNAMIC_LDS = 1,
  /* Non-zero turns off a check that a correct program can fail. */
  GPUTD_SIM_ALLOW_RACES = 2,
  GPUTD_SIM_ALLOW_DIVERGENT_BARRIERS = 3,
  GPUTD_SIM_ALLOW_UNDEFINED = 4,
  /* Non-zero also runs the timing model of docs/timing.md. */
  GPUTD_SIM_TIMING = 5,
  /* The same, and keeps the first unit's timeline for gputd run to draw. */
  GPUTD_SIM_TIMELINE = 6,
  /* The most threads that run workgroups; 0 means 1. Results stay the same unless races are
   * allowed and happen. A run that is timed or traced, or has seeded memory, uses one. */
  GPUTD_SIM_THREADS = 7,
  /* Non-zero does without the host's optional instructions. Results stay the same. */
  GPUTD_SIM_PORTABLE = 8,
  /* Non-zero passes over the hazards that LLVM 22 does not know of. */
  GPUTD_SIM_ALLOW_LLVM_22_HAZARDS = 9,
  /* Non-zero lets a work-item miss a barrier if it does nothing more, as HIP and CUDA do. */
  GPUTD_SIM_ALLOW_EARLY_EXITS = 10,
  /* Non-zero makes it a cooperative launch, whose kernel may use a barrier across the grid. It runs
   * on one thread. */
  GPUTD_SIM_COOPERATIVE = 11,
  /* Non-zero takes the registers that nothing has written for defined, as a compiler may rely on.
   * What comes from unwritten memory of a device is still undefined. */
  GPUTD_SIM_ALLOW_UNDEFINED_REGISTERS = 12
} gputd_sim_option;

enum { GPUTD_SIM_DEFAULT_MAX_STEPS = 50000000 };

GPUTD_API gputd_status gputd_sim_set(gputd_sim_launch *launch, gputd_sim_option option,
                                     uint64_t value, gputd_diagnostic *diagnostic);

/* The GPUTD_SIM_ALLOW_ option that `gputd run --allow` calls `name`: "races". False if none. */
GPUTD_API bool gputd_sim_find_allowance(const char *name, gputd_sim_option *option);

/* Gets one line, without a newline, for each instruction executed: where it is and what it wrote.
 */
typedef void gputd_sim_tracer(void *context, const char *line);
GPUTD_API void gputd_sim_trace(gputd_sim_launch *launch, gputd_sim_tracer *tracer, void *context);

typedef enum gputd_stream { GPUTD_STREAM_OUTPUT = 0, GPUTD_STREAM_ERROR } gputd_stream;

/* Gets the text of each call of printf, and of each failed assertion. Without a printer that is
 * dropped. The text may hold any bytes, and lasts only until the printer returns. If races are
 * allowed, it may be called on any of the run's threads, though never on two at once. */
typedef void gputd_sim_printer(void *context, gputd_stream stream, const char *text, size_t length);
GPUTD_API void gputd_sim_print(gputd_sim_launch *launch, gputd_sim_printer *printer, void *context);

/* Is called often during a long run, on the caller's thread, with how many workgroups come before
 * the one that is running. */
typedef void gputd_sim_watcher(void *context, uint64_t workgroup, uint64_t workgroups);
GPUTD_API void gputd_sim_watch(gputd_sim_launch *launch, gputd_sim_watcher *watcher, void *context);

/* Says where in the source the instruction at `offset` in the ELF section numbered `section` comes
 * from, or gives NULL. The text need last only until the next call. gputd_sim_run calls it, on the
 * caller's thread, for a fault and for the timing model. <gputd/source_map.h> can answer. */
typedef const char *gputd_sim_symbolizer(void *context, uint32_t section, uint64_t offset);
GPUTD_API void gputd_sim_symbolize(gputd_sim_launch *launch, gputd_sim_symbolizer *symbolizer,
                                   void *context);

/* The failed checks after which a kernel can go on. */
typedef enum gputd_finding {
  GPUTD_FINDING_OUT_OF_BOUNDS = 0, /* The access is left out, and a load gives 0. */
  GPUTD_FINDING_USE_AFTER_FREE,    /* Likewise. */
  GPUTD_FINDING_UNINITIALIZED,
  GPUTD_FINDING_RACE,
  GPUTD_FINDING_DIVERGENT_BARRIER,
  GPUTD_FINDING_MISSING_WAIT,
  GPUTD_FINDING_HAZARD
} gputd_finding;

/* "out of bounds", "race". NULL past the last. */
GPUTD_API const char *gputd_finding_name(gputd_finding finding);

enum { GPUTD_SIM_MAX_FINDINGS = 256 };

/* With a reporter, a finding does not end the run. It is told of each kind at each instruction once
 * in the life of the launch, up to GPUTD_SIM_MAX_FINDINGS. `source` is the symbolizer's text, or
 * NULL. If races are allowed, both may be called on any of the run's threads, though never on two
 * at once. A listing cannot have a reporter. */
typedef void gputd_sim_reporter(void *context, gputd_finding finding, const char *message,
                                const char *source);
GPUTD_API gputd_status gputd_sim_report(gputd_sim_launch *launch, gputd_sim_reporter *reporter,
                                        void *context, gputd_diagnostic *diagnostic);

/* Runs the kernel to its end, as OpenCL's clEnqueueNDRangeKernel would: each array has `dimensions`
 * (1 to 3) counts of work-items, and `offset` may be NULL. GPUTD_ERROR_FAULT means that the kernel
 * failed a check, and GPUTD_ERROR_LIMIT that it ran too long; the buffers then hold what it had
 * written so far. A launch may run again. */
GPUTD_API gputd_status gputd_sim_run(gputd_sim_launch *launch, unsigned dimensions,
                                     const uint32_t *global_size, const uint32_t *local_size,
                                     const uint64_t *offset, gputd_diagnostic *diagnostic);

/* Totals of the last run. An instruction counts once for each wave that executes it. */
GPUTD_API uint64_t gputd_sim_waves(const gputd_sim_launch *launch);
GPUTD_API uint64_t gputd_sim_instructions(const gputd_sim_launch *launch);
/* What the timing model gives for it. 0 if it was not timed, or if a workgroup waited for a later
 * one, which the model cannot time. */
GPUTD_API uint64_t gputd_sim_cycles(const gputd_sim_launch *launch);

#ifdef __cplusplus
}
#endif

#endif
