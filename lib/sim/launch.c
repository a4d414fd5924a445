/* The public API for launches: makes one, holds it to what its kernel allows, and runs it. */
#include "sim/amdgcn/executor.h"
#include "sim/device/device.h"
#include "sim/findings.h"
#include "sim/services/services.h"
#include "sim/simt/executor.h"
#include "sim/timing/timing.h"
#include "support/suggest.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdlib.h>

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
  Memory *memory = &launch->memory;
  memory->arena = &launch->arena;
  memory->device = launch->program->device;
  for (uint32_t i = 0; !memory->device && i < object->num_ranges; i++)
    gt_memory_map_at(memory, gt_region_of_range(object, &object->ranges[i]));
  memory->arena = &launch->argument_arena;
  launch->program_windows = memory->num_windows;
}

CodeCache *gt_code_cache(gputd_sim_launch *launch, unsigned thread) {
  while (launch->caches.count <= thread)
    LIST_PUSH(&launch->arena, launch->caches, NEW(&launch->arena, CodeCache));
  return launch->caches.items[thread];
}

static void forget_code(const gputd_sim_launch *launch) {
  for (uint32_t i = 0; i < launch->caches.count; i++) {
    CodeCache *cache = launch->caches.items[i];
    gt_arena_free(&cache->arena);
    *cache = (CodeCache){.arena = cache->arena};
  }
}

static gputd_status start_launch(gputd_sim_launch *launch, gputd_sim_program *program,
                                 const char *kernel, gputd_diagnostic *diagnostic) {
  launch->arena.trap = launch->run_arena.trap = launch->timing_arena.trap = &launch->trap;
  launch->argument_arena.trap = &launch->trap;
  launch->st = program->st;
  launch->program = program;
  launch->object = &program->object;
  launch->options[GPUTD_SIM_MAX_STEPS] = GPUTD_SIM_DEFAULT_MAX_STEPS;
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  launch->kernel = find_kernel(launch, kernel);
  launch->services = NEW(&launch->arena, Services);
  launch->code = gt_code_cache(launch, 0);
  launch->code->arena.trap = &launch->trap;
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
  if (!launch)
    return;
  forget_code(launch);
  gt_destroy_findings(launch->findings);
  gt_arena_free(&launch->arena);
  gt_arena_free(&launch->argument_arena);
  gt_arena_free(&launch->run_arena);
  gt_arena_free(&launch->timing_arena);
  free(launch);
}

void gputd_sim_clear_arguments(gputd_sim_launch *launch) {
  gt_memory_unmap_after(&launch->memory, launch->program_windows);
  launch->memory.num_pages = 0;
  memset(&launch->arguments, 0, sizeof launch->arguments);
  memset(&launch->aliases, 0, sizeof launch->aliases);
  gt_arena_reset(&launch->argument_arena);
}

static uint32_t largest_workgroup(const gputd_sim_launch *launch) {
  uint32_t limit = launch->st.max_workgroup_size;
  return has_metadata(launch->kernel) ? MIN(limit, launch->kernel->max_workgroup_size) : limit;
}

gputd_launch gputd_sim_resources(const gputd_sim_launch *launch) {
  gputd_launch resources =
      launch->listed ? gputd_launch_make(0, 0) : gt_amdgcn_resources(&launch->st, launch->kernel);
  gputd_launch_set(&resources, GPUTD_WORKGROUP_SIZE, largest_workgroup(launch));
  return resources;
}

const gputd_subtarget *gputd_sim_launch_subtarget(const gputd_sim_launch *launch) {
  return &launch->st;
}

uint32_t gputd_sim_scratch_bytes(const gputd_sim_launch *launch) {
  return launch->listed ? launch->listed->info.scratch_bytes
                        : launch->kernel->descriptor.field[KD_SCRATCH_BYTES];
}

uint32_t gputd_sim_required_size(const gputd_sim_launch *launch, unsigned axis) {
  return axis < 3 ? launch->kernel->required_workgroup_size[axis] : 0;
}

gputd_status gputd_sim_set(gputd_sim_launch *launch, gputd_sim_option option, uint64_t value,
                           gputd_diagnostic *diagnostic) {
  if ((unsigned)option >= NUM_LAUNCH_OPTIONS)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown launch option %d", option);
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  if (option == GPUTD_SIM_DYNAMIC_LDS)
    gt_check_lds_request(launch, "the launch", value);
  bool shapes_code = option == GPUTD_SIM_PORTABLE || option == GPUTD_SIM_ALLOW_LLVM_22_HAZARDS;
  if (shapes_code && value != launch->options[option])
    forget_code(launch);
  launch->options[option] = value;
  return GPUTD_OK;
}

bool gputd_sim_find_allowance(const char *name, gputd_sim_option *option) {
  static const char *const names[NUM_LAUNCH_OPTIONS] = {
      [GPUTD_SIM_ALLOW_RACES] = "races",
      [GPUTD_SIM_ALLOW_DIVERGENT_BARRIERS] = "divergent-barriers",
      [GPUTD_SIM_ALLOW_UNDEFINED] = "undefined",
      [GPUTD_SIM_ALLOW_LLVM_22_HAZARDS] = "llvm-22-hazards",
      [GPUTD_SIM_ALLOW_EARLY_EXITS] = "early-exits"};
  for (unsigned i = 0; i < NUM_LAUNCH_OPTIONS; i++) {
    if (names[i] && strcmp(names[i], name) == 0) {
      *option = i;
      return true;
    }
  }
  return false;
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
    gt_fail_argument_count(launch, given.data);
  }
  uint32_t limit = largest_workgroup(launch);
  uint64_t work_items = 1;
  for (unsigned axis = 0; axis < 3; axis++) {
    check_extent(launch, grid, axis);
    work_items *= grid->local[axis];
    if (work_items > limit)
      gt_fail(&launch->trap, GPUTD_ERROR_INVALID,
              "a workgroup of kernel '%s' can have at most %u work-items", kernel->name, limit);
  }
}

uint64_t gt_address_for_kernel(gputd_sim_launch *launch, const Region *region) {
  return launch->listed ? gt_listed_address(launch, region) : region->address;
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
  gt_start_services(launch, grid);
  Executor *executor = gt_create_executor(launch, grid);
  gt_check_lds_request(launch, "the launch", executor->lds_bytes);
  gt_dispatch(launch, grid, executor);
  return GPUTD_OK;
}

void gt_borrow_run_arena(gputd_sim_launch *launch, unsigned thread) {
  gputd_sim_device *device = launch->program->device;
  if (!device)
    return;
  gt_arena_free(&launch->run_arena);
  launch->run_arena = device->spare_arenas[thread];
  launch->run_arena.trap = &launch->trap;
  device->spare_arenas[thread] = (Arena){0};
}

void gt_return_run_arena(gputd_sim_launch *launch, unsigned thread) {
  gputd_sim_device *device = launch->program->device;
  gt_arena_reset(&launch->run_arena);
  if (!device)
    return;
  device->spare_arenas[thread] = launch->run_arena;
  launch->run_arena = empty_arena_like(&launch->run_arena);
}

static void begin_run(gputd_sim_launch *launch) {
  launch->waves = launch->instructions = launch->fault_address = 0;
  launch->timing = NULL;
  gt_arena_reset(&launch->timing_arena);
  launch->own_windows = launch->memory.num_windows;
  memset((void *)launch->memory.recent, 0, sizeof launch->memory.recent);
  gt_borrow_run_arena(launch, 0);
}

/* Forgets what the run itself mapped. */
static void end_run(gputd_sim_launch *launch) {
  Memory *memory = &launch->memory;
  gt_memory_unmap_after(memory, launch->own_windows);
  for (uint32_t window = 1; window <= launch->own_windows; window++)
    gt_memory_sort_written(memory->windows[window]);
  gt_return_run_arena(launch, 0);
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
  begin_run(launch);
  /* The host's arithmetic stands in for the GPU's, whatever modes the caller has set. */
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  status = gt_finish_services(launch, run(launch, &grid, diagnostic), diagnostic);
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
