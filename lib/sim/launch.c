/* The public API: loads a program, and checks a launch against what its kernel declares. */
#include "sim/amdgcn/executor.h"
#include "sim/simt/executor.h"
#include "sim/timing/timing.h"
#include "support/suggest.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdlib.h>

enum { PROGRAM_WINDOW = 1, MAX_VALUE_BYTES = 1 << 20 };

static gputd_status load(gputd_sim_program *program, const void *bytes, size_t size,
                         gputd_diagnostic *diagnostic) {
  program->arena.trap = &program->trap;
  if (TRAPPED(&program->trap))
    return gt_trap_report(&program->trap, diagnostic);
  if (!size)
    gt_fail(&program->trap, GPUTD_ERROR_INVALID, "the file is empty");
  if (gt_is_listing(bytes, size)) {
    gt_load_listing(program, bytes, size, window_center(PROGRAM_WINDOW));
    return GPUTD_OK;
  }
  program->object = gt_mc_load(&program->arena, bytes, size, window_center(PROGRAM_WINDOW));
  return gt_subtarget_init(&program->st, program->object.target_id, NULL, diagnostic);
}

gputd_status gputd_sim_load(const void *bytes, size_t size, gputd_sim_program **program,
                            gputd_diagnostic *diagnostic) {
  *program = calloc(1, sizeof **program);
  if (!*program)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  gputd_status status = load(*program, bytes, size, diagnostic);
  if (status != GPUTD_OK) {
    gputd_sim_unload(*program);
    *program = NULL;
  }
  return status;
}

void gputd_sim_unload(gputd_sim_program *program) {
  if (program)
    gt_arena_free(&program->arena);
  free(program);
}

const char *gputd_sim_kernel(const gputd_sim_program *program, size_t index) {
  return index < program->object.num_kernels ? program->object.kernels[index].name : NULL;
}

gputd_subtarget *gputd_sim_subtarget(gputd_sim_program *program) {
  return &program->st;
}

static bool is_ordinary(const LoadedKernel *kernel) {
  return !kernel->is_initializer && !kernel->is_finalizer;
}

static const LoadedKernel *find_kernel(gputd_sim_launch *launch, const char *name) {
  const LoadedObject *object = launch->object;
  uint32_t num_ordinary = 0;
  for (uint32_t i = 0; i < object->num_kernels; i++)
    num_ordinary += is_ordinary(&object->kernels[i]);
  if (object->num_kernels == 0)
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "the program has no kernel");
  for (uint32_t i = 0; i < object->num_kernels; i++)
    if (name ? strcmp(name, object->kernels[i].name) == 0
             : object->num_kernels == 1 || (num_ordinary == 1 && is_ordinary(&object->kernels[i])))
      return &object->kernels[i];
  Suggestion suggestion = {.typed = name ? name : ""};
  Text names = {.arena = &launch->arena};
  for (uint32_t i = 0; i < object->num_kernels; i++) {
    const LoadedKernel *kernel = &object->kernels[i];
    gt_suggest_offer(&suggestion, kernel->name);
    gt_text_format(&names, "%s%s", i ? ", " : "", kernel->name);
  }
  if (!name)
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "name one of the kernels: %s", names.data);
  if (suggestion.best)
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "the program has no kernel '%s'%s", name,
            gt_suggest_hint(&suggestion));
  gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "the program has no kernel '%s'; it has %s", name,
          names.data);
}

static void map_program(gputd_sim_launch *launch) {
  const LoadedObject *object = launch->object;
  for (uint32_t i = 0; i < object->num_ranges; i++) {
    const LoadedRange *range = &object->ranges[i];
    gt_memory_map_at(&launch->memory,
                     (Region){.name = range->executable ? "the program's code"
                                      : range->writable ? "the program's variables"
                                                        : "the program's constants",
                              .address = range->address,
                              .size = range->size,
                              .data = object->image + (range->address - object->base),
                              .writable = range->writable && !range->executable});
  }
}

static gputd_status start_launch(gputd_sim_launch *launch, gputd_sim_program *program,
                                 const char *kernel, gputd_diagnostic *diagnostic) {
  launch->arena.trap = launch->run_arena.trap = launch->timing_arena.trap = &launch->trap;
  launch->memory.arena = &launch->arena;
  launch->st = program->st;
  launch->program = program;
  launch->object = &program->object;
  launch->options[GPUTD_SIM_MAX_STEPS] = GPUTD_SIM_DEFAULT_MAX_STEPS;
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  launch->kernel = find_kernel(launch, kernel);
  map_program(launch);
  if (program->listing) {
    gt_adopt_listed_kernel(launch, program->listing);
    return GPUTD_OK;
  }
  return gt_amdgcn_adopt_modes(&launch->st, launch->kernel, diagnostic);
}

gputd_status gputd_sim_create_launch(gputd_sim_program *program, const char *kernel,
                                     gputd_sim_launch **launch, gputd_diagnostic *diagnostic) {
  *launch = calloc(1, sizeof **launch);
  if (!*launch)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  gputd_status status = start_launch(*launch, program, kernel, diagnostic);
  if (status != GPUTD_OK) {
    gputd_sim_destroy_launch(*launch);
    *launch = NULL;
  }
  return status;
}

void gputd_sim_destroy_launch(gputd_sim_launch *launch) {
  if (launch) {
    gt_arena_free(&launch->arena);
    gt_arena_free(&launch->run_arena);
    gt_arena_free(&launch->timing_arena);
  }
  free(launch);
}

static const char *kind_phrase(ArgKind kind) {
  static const char *const phrases[] = {[ARG_BY_VALUE] = "a value",
                                        [ARG_GLOBAL_BUFFER] = "a buffer",
                                        [ARG_DYNAMIC_SHARED_POINTER] = "local memory",
                                        [ARG_IMAGE] = "an image",
                                        [ARG_SAMPLER] = "a sampler",
                                        [ARG_PIPE] = "a pipe",
                                        [ARG_QUEUE] = "a queue"};
  return kind < COUNT_OF(phrases) ? phrases[kind] : "a hidden argument";
}

static _Noreturn void wrong_count(gputd_sim_launch *launch, const char *given) {
  const LoadedKernel *kernel = launch->kernel;
  gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "kernel '%s' takes %u argument%s, and got %s",
          kernel->name, kernel->num_explicit_args, plural(kernel->num_explicit_args), given);
}

static const KernelArg *next_declared(gputd_sim_launch *launch) {
  if (!has_metadata(launch->kernel))
    return NULL;
  if (launch->arguments.count == launch->kernel->num_explicit_args)
    wrong_count(launch, "more");
  return &launch->kernel->args[launch->arguments.count];
}

const char *gt_launch_expect(gputd_sim_launch *launch, ArgKind kind) {
  const KernelArg *declared = next_declared(launch);
  Text name = {.arena = &launch->arena};
  gt_text_format(&name, "argument %u", launch->arguments.count);
  if (declared && declared->name)
    gt_text_format(&name, " (%s)", declared->name);
  if (declared && declared->kind != kind)
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "%s must be %s, not %s", name.data,
            kind_phrase(declared->kind), kind_phrase(kind));
  return name.data;
}

void gt_launch_add_pointer(gputd_sim_launch *launch, ArgKind kind, Region *region) {
  uint64_t *address = NEW(&launch->arena, uint64_t);
  *address = region ? region->address : 0;
  LIST_PUSH(&launch->arena, launch->arguments, (Argument){kind, address, sizeof *address, region});
}

/* A vector of three has the room of four. */
static bool value_fits(const KernelArg *declared, size_t size) {
  const char *type = declared->type_name;
  bool has_three = type && *type && type[strlen(type) - 1] == '3';
  return size == declared->size || (has_three && size == declared->size / 4 * 3);
}

gputd_status gputd_sim_add_value(gputd_sim_launch *launch, const void *bytes, size_t size,
                                 gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const char *name = gt_launch_expect(launch, ARG_BY_VALUE);
  const KernelArg *declared = next_declared(launch);
  if (declared && !value_fits(declared, size))
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "%s must have %u bytes, not %zu", name,
            declared->size, size);
  if (size > MAX_VALUE_BYTES)
    gt_fail(&launch->trap, GPUTD_ERROR_LIMIT, "%s is too large to pass by value", name);
  const char *copy = gt_arena_string(&launch->arena, size ? bytes : "", size);
  LIST_PUSH(&launch->arena, launch->arguments,
            (Argument){.kind = ARG_BY_VALUE, .bytes = copy, .size = (uint32_t)size});
  return GPUTD_OK;
}

gputd_status gputd_sim_add_buffer(gputd_sim_launch *launch, void *data, size_t size,
                                  gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  Region region = {.name = gt_launch_expect(launch, ARG_GLOBAL_BUFFER),
                   .size = size,
                   .data = data,
                   .writable = true};
  gt_launch_add_pointer(launch, ARG_GLOBAL_BUFFER,
                        data ? gt_memory_map(&launch->memory, region) : NULL);
  return GPUTD_OK;
}

gputd_status gputd_sim_add_seeded(gputd_sim_launch *launch, uint64_t seed,
                                  gputd_seeded_values values, gputd_diagnostic *diagnostic) {
  if ((unsigned)values > GPUTD_SEEDED_DOUBLES)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown kind of seeded values %d", values);
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const char *name = gt_launch_expect(launch, ARG_GLOBAL_BUFFER);
  gt_launch_add_pointer(launch, ARG_GLOBAL_BUFFER,
                        gt_memory_map_seeded(&launch->memory, name, seed, values));
  return GPUTD_OK;
}

static void check_lds_request(gputd_sim_launch *launch, const char *what, uint64_t bytes) {
  if (bytes > launch->st.max_lds_per_workgroup)
    gt_fail(&launch->trap, GPUTD_ERROR_LIMIT,
            "%s needs %" PRIu64 " bytes of LDS, and a workgroup on %s can have %u", what, bytes,
            launch->st.name, launch->st.max_lds_per_workgroup);
}

gputd_status gputd_sim_add_local(gputd_sim_launch *launch, size_t size,
                                 gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  check_lds_request(launch, gt_launch_expect(launch, ARG_DYNAMIC_SHARED_POINTER), size);
  LIST_PUSH(&launch->arena, launch->arguments,
            (Argument){.kind = ARG_DYNAMIC_SHARED_POINTER, .size = (uint32_t)size});
  return GPUTD_OK;
}

const void *gputd_sim_written_page(const gputd_sim_launch *launch, size_t argument, size_t index,
                                   int64_t *offset) {
  const Region *region =
      argument < launch->arguments.count ? launch->arguments.items[argument].region : NULL;
  if (!region || !region->seeded || index >= region->seeded->written.count)
    return NULL;
  const Page *page = region->seeded->written.items[index];
  *offset = page->offset;
  return page->bytes;
}

gputd_status gputd_sim_set(gputd_sim_launch *launch, gputd_sim_option option, uint64_t value,
                           gputd_diagnostic *diagnostic) {
  if ((unsigned)option >= NUM_LAUNCH_OPTIONS)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown launch option %d", option);
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  if (option == GPUTD_SIM_DYNAMIC_LDS)
    check_lds_request(launch, "the launch", value);
  launch->options[option] = value;
  return GPUTD_OK;
}

void gputd_sim_trace(gputd_sim_launch *launch, gputd_sim_tracer *tracer, void *context) {
  launch->tracer = tracer;
  launch->tracer_context = context;
}

void gputd_sim_watch(gputd_sim_launch *launch, gputd_sim_watcher *watcher, void *context) {
  launch->watcher = watcher;
  launch->watcher_context = context;
}

void gputd_sim_symbolize(gputd_sim_launch *launch, gputd_sim_symbolizer *symbolizer,
                         void *context) {
  launch->symbolizer = symbolizer;
  launch->symbolizer_context = context;
}

const char *gt_source_at(const gputd_sim_launch *launch, uint64_t address) {
  for (uint32_t i = 0; launch->symbolizer && i < launch->object->num_ranges; i++) {
    const LoadedRange *range = &launch->object->ranges[i];
    if (range->executable && address - range->address < range->size)
      return launch->symbolizer(launch->symbolizer_context, range->section,
                                address - range->address);
  }
  return NULL;
}

static void check_extent(gputd_sim_launch *launch, const Grid *grid, unsigned axis) {
  const LoadedKernel *kernel = launch->kernel;
  const uint32_t *required = kernel->required_workgroup_size;
  if (grid->global[axis] == 0 || grid->local[axis] == 0)
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "a global or local size cannot be 0");
  if (required[axis] && required[axis] != grid->local[axis])
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "kernel '%s' requires the local size %u,%u,%u",
            kernel->name, required[0], required[1], required[2]);
  if (kernel->uniform_workgroups && grid->global[axis] % grid->local[axis])
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID,
            "kernel '%s' requires whole workgroups, and the global size %u is no multiple of %u",
            kernel->name, grid->global[axis], grid->local[axis]);
}

static void check_launch(gputd_sim_launch *launch, const Grid *grid) {
  const LoadedKernel *kernel = launch->kernel;
  if (launch->arguments.count < kernel->num_explicit_args) {
    Text given = {.arena = &launch->run_arena};
    gt_text_format(&given, "%u", launch->arguments.count);
    wrong_count(launch, given.data);
  }
  uint32_t limit = launch->st.max_workgroup_size;
  if (has_metadata(kernel))
    limit = MIN(limit, kernel->max_workgroup_size);
  uint64_t work_items = 1;
  for (unsigned axis = 0; axis < 3; axis++) {
    check_extent(launch, grid, axis);
    work_items *= grid->local[axis];
    if (work_items > limit)
      gt_fail(&launch->trap, GPUTD_ERROR_INVALID,
              "a workgroup of kernel '%s' can have at most %u work-items", kernel->name, limit);
  }
}

Executor *gt_create_executor(gputd_sim_launch *launch, const Grid *grid) {
  return launch->listed ? gt_simt_executor(launch, grid) : gt_amdgcn_executor(launch, grid);
}

/* The source comes last, since a long message loses its end. */
static gputd_status report_failure(const gputd_sim_launch *launch, gputd_diagnostic *diagnostic) {
  const Trap *trap = &launch->trap;
  const char *source = launch->fault_address ? gt_source_at(launch, launch->fault_address) : NULL;
  if (!source)
    return gt_trap_report(trap, diagnostic);
  return gt_diagnose(diagnostic, trap->status, "%s; at %s",
                     gputd_diagnostic_message(&trap->diagnostic), source);
}

static gputd_status run(gputd_sim_launch *launch, const Grid *grid, gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return report_failure(launch, diagnostic);
  check_launch(launch, grid);
  Executor *executor = gt_create_executor(launch, grid);
  check_lds_request(launch, "the launch", executor->lds_bytes);
  gt_dispatch(launch, grid, executor);
  return GPUTD_OK;
}

/* Forgets what the run itself mapped. */
static void end_run(gputd_sim_launch *launch) {
  Memory *memory = &launch->memory;
  gt_memory_unmap_after(memory, launch->own_windows);
  for (uint32_t window = 1; window <= launch->own_windows; window++)
    gt_memory_sort_written(memory->windows[window]);
  gt_arena_reset(&launch->run_arena);
}

gputd_status gputd_sim_run(gputd_sim_launch *launch, unsigned dimensions,
                           const uint32_t *global_size, const uint32_t *local_size,
                           const uint64_t *offset, gputd_diagnostic *diagnostic) {
  if (dimensions < 1 || dimensions > 3)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "a launch has 1 to 3 dimensions, not %u",
                       dimensions);
  gputd_status status = gt_initialize_program(launch, diagnostic);
  if (status != GPUTD_OK)
    return status;
  Grid grid = {.dimensions = dimensions, .global = {1, 1, 1}, .local = {1, 1, 1}};
  for (unsigned axis = 0; axis < dimensions; axis++) {
    grid.global[axis] = global_size[axis];
    grid.local[axis] = local_size[axis];
    grid.offset[axis] = offset ? offset[axis] : 0;
  }
  launch->waves = launch->instructions = launch->fault_address = 0;
  launch->timing = NULL;
  gt_arena_reset(&launch->timing_arena);
  launch->own_windows = launch->memory.num_windows;
  /* The host's arithmetic stands in for the GPU's, whatever modes the caller has set. */
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  status = run(launch, &grid, diagnostic);
  fesetenv(&callers);
  end_run(launch);
  return status;
}

uint64_t gputd_sim_waves(const gputd_sim_launch *launch) {
  return launch->waves;
}

uint64_t gputd_sim_instructions(const gputd_sim_launch *launch) {
  return launch->instructions;
}

uint64_t gputd_sim_cycles(const gputd_sim_launch *launch) {
  return launch->timing ? launch->timing->cycles : 0;
}
