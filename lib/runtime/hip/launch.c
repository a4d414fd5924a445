/* Every way to launch a kernel. */
#include "runtime/hip/streams.h"

#include <stdlib.h>

/* ---- Checking and running ---- */

KernelRun gt_hip_grid(dim3 workgroups, dim3 workgroup_size, size_t dynamic_lds) {
  const uint32_t counts[] = {workgroups.x, workgroups.y, workgroups.z};
  KernelRun run = {.dimensions = 3,
                   .local = {workgroup_size.x, workgroup_size.y, workgroup_size.z},
                   .dynamic_lds = dynamic_lds};
  for (unsigned axis = 0; axis < 3; axis++)
    require(!__builtin_mul_overflow(counts[axis], run.local[axis], &run.global[axis]),
            hipErrorInvalidConfiguration);
  return run;
}

static void check_run(const Function *function, const KernelRun *run) {
  const gputd_subtarget *st = gt_hip.session.st;
  uint64_t size = 1;
  double workgroups = 1;
  for (unsigned axis = 0; axis < 3; axis++) {
    size *= run->local[axis];
    require_value(run->global[axis] && size && size <= st->max_workgroup_size);
    workgroups *= (double)divide_up(run->global[axis], run->local[axis]);
  }
  require_value(run->dynamic_lds <= st->max_lds_per_workgroup);
  require(size <= gputd_launch_get(&function->resources, GPUTD_WORKGROUP_SIZE),
          hipErrorLaunchFailure);
  if (run->is_cooperative)
    require(workgroups <= gt_hip_occupancy(function, (unsigned)size, run->dynamic_lds) *
                              num_multiprocessors(st),
            hipErrorCooperativeLaunchTooLarge);
}

/* `extra` holds one buffer, laid out as the kernel's parameters are. */
static void **unpack_arguments(const Function *function, void **extra) {
  require_value((uintptr_t)extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
                (uintptr_t)extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE &&
                (uintptr_t)extra[4] == HIP_LAUNCH_PARAM_END);
  require_value(extra[1] || !function->num_parameters);
  void **arguments = NEW_ARRAY(&gt_hip_call()->arena, void *, function->num_parameters);
  for (size_t i = 0; i < function->num_parameters; i++)
    arguments[i] = (char *)extra[1] + function->parameters[i].offset;
  return arguments;
}

Operation gt_hip_kernel_operation(const Function *function, KernelRun run, void **arguments,
                                  void **extra) {
  require_value(!(arguments && extra));
  check_run(function, &run);
  if (extra)
    arguments = unpack_arguments(function, extra);
  for (size_t i = 0; i < function->num_parameters; i++)
    require_value(arguments && arguments[i]);
  for (unsigned axis = 0; axis < 3; axis++)
    run.local[axis] = MIN(run.local[axis], run.global[axis]);
  return (Operation){hipGraphNodeTypeKernel, .kernel = {function->object.handle, run, arguments}};
}

static gputd_status add_argument(gputd_sim_launch *launch, Parameter parameter, const void *value) {
  if (!parameter.is_pointer)
    return gputd_sim_add_value(launch, value, parameter.size, NULL);
  uint64_t address = 0;
  memcpy(&address, value, MIN(parameter.size, sizeof address));
  return gputd_sim_add_address(launch, address, NULL);
}

void gt_hip_run_kernel(const KernelCall *call, unsigned queue) {
  const Function *function = gt_hip_function(call->function, hipErrorInvalidDeviceFunction);
  gputd_sim_launch *launch = gt_hip_launch_of(function);
  for (size_t i = 0; i < function->num_parameters; i++)
    require_value(add_argument(launch, function->parameters[i], call->arguments[i]) == GPUTD_OK);
  KernelRun run = call->run;
  run.queue = queue;
  gputd_status status = gt_kernel_run(function->kernel, &run, NULL);
  require_value(status != GPUTD_ERROR_INVALID);
  if (status == GPUTD_OK)
    return;
  gt_hip.kernel_failure =
      status == GPUTD_ERROR_LIMIT ? hipErrorLaunchTimeOut : hipErrorLaunchFailure;
  gt_hip_fail(gt_hip.kernel_failure);
}

/* ---- The calls ---- */

/* Either event may be NULL. */
static void launch_between(hipEvent_t start, hipEvent_t stop, hipStream_t handle,
                           Operation operation) {
  Stream *stream = gt_hip_stream(handle, hipErrorInvalidValue);
  require_value((!start || gt_hip_find(OBJECT_EVENT, start)) &&
                (!stop || gt_hip_find(OBJECT_EVENT, stop)));
  if (start)
    gt_hip_enqueue(stream, (Operation){hipGraphNodeTypeEventRecord, .event = start});
  gt_hip_enqueue(stream, operation);
  if (stop)
    gt_hip_enqueue(stream, (Operation){hipGraphNodeTypeEventRecord, .event = stop});
}

/* The flags only allow the launch to overtake others. */
void gt_hipExtLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                           size_t dynamic_lds, hipStream_t stream, hipEvent_t start,
                           hipEvent_t stop, int flags) {
  (void)flags;
  const Function *function = gt_hip_function(stub, hipErrorInvalidDeviceFunction);
  KernelRun run = gt_hip_grid(grid, block, dynamic_lds);
  launch_between(start, stop, stream, gt_hip_kernel_operation(function, run, arguments, NULL));
}

void gt_hipLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                        size_t dynamic_lds, hipStream_t stream) {
  gt_hipExtLaunchKernel(stub, grid, block, arguments, dynamic_lds, stream, NULL, NULL, 0);
}

void gt_hipLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                   unsigned dynamic_lds, hipStream_t handle) {
  Stream *stream = gt_hip_stream(handle, hipErrorContextIsDestroyed);
  const Function *function = gt_hip_function(stub, hipErrorInvalidDeviceFunction);
  const gputd_subtarget *st = gt_hip.session.st;
  KernelRun run = gt_hip_grid(grid, block, dynamic_lds);
  run.is_cooperative = true;
  require((double)block.x * block.y * block.z <= st->max_workgroup_size,
          hipErrorInvalidConfiguration);
  require(dynamic_lds <= st->max_lds_per_workgroup, hipErrorCooperativeLaunchTooLarge);
  gt_hip_enqueue(stream, gt_hip_kernel_operation(function, run, arguments, NULL));
}

static Operation module_launch(hipFunction_t function, KernelRun run, void **arguments,
                               void **extra) {
  return gt_hip_kernel_operation(gt_hip_function(function, hipErrorInvalidHandle), run, arguments,
                                 extra);
}

void gt_hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned dynamic_lds, hipStream_t stream, void **arguments,
                              void **extra) {
  require_value(grid_x <= INT32_MAX && grid_y <= MAX_GRID_HEIGHT && grid_z <= MAX_GRID_HEIGHT);
  KernelRun run =
      gt_hip_grid((dim3){grid_x, grid_y, grid_z}, (dim3){block_x, block_y, block_z}, dynamic_lds);
  launch_between(NULL, NULL, stream, module_launch(function, run, arguments, extra));
}

void gt_hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                         unsigned grid_z, unsigned block_x, unsigned block_y,
                                         unsigned block_z, unsigned dynamic_lds, hipStream_t stream,
                                         void **arguments) {
  KernelRun run =
      gt_hip_grid((dim3){grid_x, grid_y, grid_z}, (dim3){block_x, block_y, block_z}, dynamic_lds);
  run.is_cooperative = true;
  launch_between(NULL, NULL, stream, module_launch(function, run, arguments, NULL));
}

/* This one counts work-items, not workgroups. */
void gt_hipHccModuleLaunchKernel(hipFunction_t function, uint32_t global_x, uint32_t global_y,
                                 uint32_t global_z, uint32_t local_x, uint32_t local_y,
                                 uint32_t local_z, size_t dynamic_lds, hipStream_t stream,
                                 void **arguments, void **extra, hipEvent_t start,
                                 hipEvent_t stop) {
  KernelRun run = {.dimensions = 3,
                   .global = {global_x, global_y, global_z},
                   .local = {local_x, local_y, local_z},
                   .dynamic_lds = dynamic_lds};
  launch_between(start, stop, stream, module_launch(function, run, arguments, extra));
}

/* ---- <<<>>>. Its arguments are worked out after it is configured, and may launch others. ---- */

typedef struct Configuration {
  struct Configuration *outer;
  dim3 grid, block;
  size_t dynamic_lds;
  hipStream_t stream;
  size_t num_bytes; /* Of the arguments, where hipSetupArgument gives them. */
  char bytes[];
} Configuration;

static _Thread_local Configuration *configured;

void gt_hipConfigureCall(dim3 grid, dim3 block, size_t dynamic_lds, hipStream_t stream) {
  Configuration *configuration = gt_hip_resize(NULL, 1, sizeof *configuration);
  *configuration = (Configuration){configured, grid, block, dynamic_lds, stream, 0};
  configured = configuration;
}

void gt___hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *dynamic_lds,
                                  hipStream_t *stream) {
  Configuration *top = configured;
  require(top, hipErrorMissingConfiguration);
  *grid = top->grid;
  *block = top->block;
  *dynamic_lds = top->dynamic_lds;
  *stream = top->stream;
  configured = top->outer;
  free(top);
}

void gt_hipSetupArgument(const void *value, size_t size, size_t offset) {
  require(configured, hipErrorMissingConfiguration);
  require_value(value && size <= UINT32_MAX && offset <= UINT32_MAX);
  size_t num_bytes = MAX(configured->num_bytes, offset + size);
  configured = gt_hip_resize(configured, 1, sizeof *configured + num_bytes);
  configured->num_bytes = num_bytes;
  memcpy(configured->bytes + offset, value, size);
}

void gt_hipLaunchByPtr(const void *stub) {
  require(configured, hipErrorMissingConfiguration);
  size_t num_bytes = configured->num_bytes, dynamic_lds;
  char *bytes = gt_arena_string(&gt_hip_call()->arena, configured->bytes, num_bytes);
  dim3 grid, block;
  hipStream_t stream;
  gt___hipPopCallConfiguration(&grid, &block, &dynamic_lds, &stream);
  const Function *function = gt_hip_function(stub, hipErrorInvalidDeviceFunction);
  void **arguments = NEW_ARRAY(&gt_hip_call()->arena, void *, function->num_parameters);
  for (size_t i = 0; i < function->num_parameters; i++) {
    Parameter parameter = function->parameters[i];
    require_value(parameter.offset + parameter.size <= num_bytes);
    arguments[i] = bytes + parameter.offset;
  }
  gt_hipLaunchKernel(stub, grid, block, arguments, dynamic_lds, stream);
}
