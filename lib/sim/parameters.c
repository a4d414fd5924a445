/* The public API for a kernel's parameters: what it declares, and the arguments held to that. */
#include "sim/launch.h"

#include <inttypes.h>

enum { MAX_VALUE_BYTES = 1 << 20 };

/* ---- Declarations ---- */

size_t gputd_sim_num_parameters(const gputd_sim_launch *launch) {
  return launch->kernel->num_explicit_args;
}

static KernelArg parameter_at(const gputd_sim_launch *launch, size_t index) {
  return index < launch->kernel->num_explicit_args ? launch->kernel->args[index] : (KernelArg){0};
}

uint32_t gputd_sim_parameter_number(const gputd_sim_launch *launch, size_t index,
                                    gputd_parameter_number which) {
  static const uint8_t kinds[NUM_ARG_KINDS] = {[ARG_BY_VALUE] = GPUTD_PARAMETER_VALUE,
                                               [ARG_GLOBAL_BUFFER] = GPUTD_PARAMETER_BUFFER,
                                               [ARG_DYNAMIC_SHARED_POINTER] = GPUTD_PARAMETER_LOCAL,
                                               [ARG_IMAGE] = GPUTD_PARAMETER_IMAGE,
                                               [ARG_SAMPLER] = GPUTD_PARAMETER_SAMPLER,
                                               [ARG_PIPE] = GPUTD_PARAMETER_PIPE,
                                               [ARG_QUEUE] = GPUTD_PARAMETER_QUEUE};
  KernelArg parameter = parameter_at(launch, index);
  const uint32_t numbers[] = {[GPUTD_PARAMETER_KIND] = kinds[parameter.kind],
                              [GPUTD_PARAMETER_OFFSET] = parameter.offset,
                              [GPUTD_PARAMETER_SIZE] = parameter.size,
                              [GPUTD_PARAMETER_POINTEE_ALIGNMENT] = parameter.pointee_align,
                              [GPUTD_PARAMETER_IS_CONST] = parameter.is_const,
                              [GPUTD_PARAMETER_IS_RESTRICT] = parameter.is_restrict,
                              [GPUTD_PARAMETER_IS_VOLATILE] = parameter.is_volatile};
  return (unsigned)which < COUNT_OF(numbers) ? numbers[which] : 0;
}

const char *gputd_sim_parameter_text(const gputd_sim_launch *launch, size_t index,
                                     gputd_parameter_text which) {
  KernelArg parameter = parameter_at(launch, index);
  const char *const texts[] = {[GPUTD_PARAMETER_NAME] = parameter.name,
                               [GPUTD_PARAMETER_TYPE_NAME] = parameter.type_name,
                               [GPUTD_PARAMETER_ADDRESS_SPACE] = parameter.address_space,
                               [GPUTD_PARAMETER_ACCESS] = parameter.access};
  return (unsigned)which < COUNT_OF(texts) ? texts[which] : NULL;
}

/* ---- Arguments ---- */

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

void gt_fail_argument_count(gputd_sim_launch *launch, const char *given) {
  const LoadedKernel *kernel = launch->kernel;
  gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "kernel '%s' takes %u argument%s, and got %s",
          kernel->name, kernel->num_explicit_args, plural(kernel->num_explicit_args), given);
}

static const KernelArg *next_declared(gputd_sim_launch *launch) {
  if (!has_metadata(launch->kernel))
    return NULL;
  if (launch->arguments.count == launch->kernel->num_explicit_args)
    gt_fail_argument_count(launch, "more");
  return &launch->kernel->args[launch->arguments.count];
}

const char *gt_launch_expect(gputd_sim_launch *launch, ArgKind kind) {
  const KernelArg *declared = next_declared(launch);
  Text name = {.arena = &launch->argument_arena};
  gt_text_format(&name, "argument %u", launch->arguments.count);
  if (declared && declared->name)
    gt_text_format(&name, " (%s)", declared->name);
  if (declared && declared->kind != kind)
    gt_fail(&launch->trap, GPUTD_ERROR_INVALID, "%s must be %s, not %s", name.data,
            kind_phrase(declared->kind), kind_phrase(kind));
  return name.data;
}

void gt_launch_add_pointer(gputd_sim_launch *launch, ArgKind kind, Region *region) {
  uint64_t *address = NEW(&launch->argument_arena, uint64_t);
  *address = region ? region->address : 0;
  LIST_PUSH(&launch->argument_arena, launch->arguments,
            (Argument){kind, address, sizeof *address, region});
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
  const char *copy = gt_arena_string(&launch->argument_arena, size ? bytes : "", size);
  LIST_PUSH(&launch->argument_arena, launch->arguments,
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

static const Region *find_or_map(gputd_sim_launch *launch, Region region) {
  for (uint32_t i = launch->program_windows + 1; i <= launch->memory.num_windows; i++) {
    const Region *known = launch->memory.windows[i];
    if (known->data == region.data && known->size == region.size)
      return known;
  }
  region.name = gt_arena_string(&launch->argument_arena, region.name, strlen(region.name));
  return gt_memory_map(&launch->memory, region);
}

gputd_status gputd_sim_map(gputd_sim_launch *launch, void *data, size_t size, const char *name,
                           uint64_t *address, gputd_diagnostic *diagnostic) {
  if (!data)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "%s has no memory", name);
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const Region *region =
      find_or_map(launch, (Region){.name = name, .size = size, .data = data, .writable = true});
  *address = gt_address_for_kernel(launch, region);
  return GPUTD_OK;
}

gputd_status gputd_sim_add_address(gputd_sim_launch *launch, uint64_t address,
                                   gputd_diagnostic *diagnostic) {
  if (launch->listed)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED, "a listing has no device addresses");
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  const KernelArg *declared = next_declared(launch);
  bool is_pointer =
      declared && declared->kind != ARG_BY_VALUE && declared->kind != ARG_DYNAMIC_SHARED_POINTER;
  if (!is_pointer)
    gt_launch_expect(launch, ARG_GLOBAL_BUFFER);
  const char *copy =
      gt_arena_string(&launch->argument_arena, (const char *)&address, sizeof address);
  LIST_PUSH(&launch->argument_arena, launch->arguments,
            (Argument){.kind = is_pointer ? declared->kind : ARG_GLOBAL_BUFFER,
                       .bytes = copy,
                       .size = sizeof address});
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

void gt_check_lds_request(gputd_sim_launch *launch, const char *what, uint64_t bytes) {
  if (bytes > launch->st.max_lds_per_workgroup)
    gt_fail(&launch->trap, GPUTD_ERROR_LIMIT,
            "%s needs %" PRIu64 " bytes of LDS, and a workgroup on %s can have %u", what, bytes,
            launch->st.name, launch->st.max_lds_per_workgroup);
}

gputd_status gputd_sim_add_local(gputd_sim_launch *launch, size_t size,
                                 gputd_diagnostic *diagnostic) {
  if (TRAPPED(&launch->trap))
    return gt_trap_report(&launch->trap, diagnostic);
  gt_check_lds_request(launch, gt_launch_expect(launch, ARG_DYNAMIC_SHARED_POINTER), size);
  LIST_PUSH(&launch->argument_arena, launch->arguments,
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
