/* The start and the end of a run's services, and the memory that the host keeps for them. */
#include "sim/services/services.h"

/* More than the windows that a run maps for itself. */
enum { RUN_WINDOWS = 16 };

void gputd_sim_print(gputd_sim_launch *launch, gputd_sim_printer *printer, void *context) {
  launch->printer = printer;
  launch->printer_context = context;
}

Text *gt_start_output(gputd_sim_launch *launch) {
  Text *output = &launch->services->output;
  output->arena = &launch->run_arena;
  output->length = 0;
  return output;
}

void gt_deliver_output(const gputd_sim_launch *launch, bool is_error) {
  const Text *output = &launch->services->output;
  if (launch->printer && output->length)
    launch->printer(launch->printer_context, is_error ? GPUTD_STREAM_ERROR : GPUTD_STREAM_OUTPUT,
                    output->data, output->length);
}

static bool asks_for(const LoadedKernel *kernel, ArgKind kind) {
  for (uint32_t i = kernel->num_explicit_args; i < kernel->num_args; i++)
    if (kernel->args[i].kind == kind)
      return true;
  return false;
}

/* A program that is on no device gets one for this alone. */
static gputd_sim_device *device_for(gputd_sim_launch *launch) {
  gputd_sim_program *program = launch->program;
  if (program->device)
    return program->device;
  if (!program->own_device &&
      gputd_sim_create_device(&launch->st, NULL, &program->own_device, NULL) != GPUTD_OK)
    gt_fail(&launch->trap, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  return program->own_device;
}

/* It is made on first use, and lasts as long as the device. */
static Region *provide(gputd_sim_launch *launch, HostPart part, size_t size, const char *name) {
  gputd_sim_device *device = launch->services->device = device_for(launch);
  if (!device->host_parts[part]) {
    gputd_sim_allocation *made = gt_device_allocate(device, GPUTD_MEMORY_PROGRAM, size, 1, name);
    if (!made)
      gt_fail(&launch->trap, GPUTD_ERROR_OUT_OF_MEMORY, "the host has no memory for %s", name);
    made->region.written = NULL;
    made->region.is_mailbox = part == HOST_HOSTCALLS || part == HOST_PRINTF_BUFFER;
    device->host_parts[part] = &made->region;
  }
  return device->host_parts[part];
}

static void provide_all(gputd_sim_launch *launch, const Grid *grid) {
  Services *services = launch->services;
  const LoadedKernel *kernel = launch->kernel;
  if (asks_for(kernel, ARG_HIDDEN_HOSTCALL_BUFFER)) {
    gt_reset_hostcall_buffer(
        provide(launch, HOST_HOSTCALLS, gt_hostcall_buffer_bytes(), "the hostcall buffer"));
    services->has_hostcalls = true;
  }
  if (asks_for(kernel, ARG_HIDDEN_PRINTF_BUFFER)) {
    gt_reset_printf_buffer(
        provide(launch, HOST_PRINTF_BUFFER, PRINTF_BUFFER_BYTES, "the buffer of printf"));
    services->has_printf_buffer = true;
  }
  if (asks_for(kernel, ARG_HIDDEN_HEAP_V1))
    provide(launch, HOST_HEAP, HEAP_STATE_BYTES, "the state of the heap");
  if (launch->options[GPUTD_SIM_COOPERATIVE])
    gt_reset_grid_sync(services,
                       provide(launch, HOST_GRID_SYNC, gt_grid_sync_bytes(), "the grid's barrier"),
                       grid);
}

/* With no device, hundreds of buffers can take the addresses that one would give out. */
static bool has_room(const gputd_sim_launch *launch) {
  return launch->program->device ||
         launch->own_windows + RUN_WINDOWS < FIRST_DEVICE_ADDRESS >> WINDOW_BITS;
}

void gt_start_services(gputd_sim_launch *launch, const Grid *grid) {
  launch->services->has_grid_sync = asks_for(launch->kernel, ARG_HIDDEN_MULTIGRID_SYNC_ARG);
  if (!launch->listed && has_room(launch))
    provide_all(launch, grid);
  launch->memory.own_device = launch->program->own_device;
}

bool gt_service_argument(const gputd_sim_launch *launch, ArgKind kind, uint64_t *value) {
  *value = 0;
  if (kind == ARG_HIDDEN_MULTIGRID_SYNC_ARG && !launch->options[GPUTD_SIM_COOPERATIVE])
    return true;
  HostPart part = kind == ARG_HIDDEN_HOSTCALL_BUFFER      ? HOST_HOSTCALLS
                  : kind == ARG_HIDDEN_PRINTF_BUFFER      ? HOST_PRINTF_BUFFER
                  : kind == ARG_HIDDEN_HEAP_V1            ? HOST_HEAP
                  : kind == ARG_HIDDEN_MULTIGRID_SYNC_ARG ? HOST_GRID_SYNC
                                                          : NUM_HOST_PARTS;
  if (part == NUM_HOST_PARTS || !launch->services->device)
    return false;
  *value = launch->services->device->host_parts[part]->address;
  return true;
}

static gputd_status drain(gputd_sim_launch *launch, bool is_complete) {
  if (TRAPPED(&launch->trap))
    return launch->trap.status;
  gt_drain_printf_buffer(launch, launch->services->device->host_parts[HOST_PRINTF_BUFFER],
                         is_complete);
  return GPUTD_OK;
}

gputd_status gt_finish_services(gputd_sim_launch *launch, gputd_status status,
                                gputd_diagnostic *diagnostic) {
  Services *services = launch->services;
  gt_release_freed_blocks(services);
  /* It may have grown in the arena of a thread that has ended. */
  services->output = (Text){0};
  if (services->has_printf_buffer && drain(launch, status == GPUTD_OK) && status == GPUTD_OK)
    status = gt_trap_report(&launch->trap, diagnostic);
  *services = (Services){0};
  return status;
}
