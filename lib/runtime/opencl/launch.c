/* The commands that run a kernel. */
#include "runtime/opencl/program.h"
#include "target/subtarget.h"

typedef struct Launch {
  cl_kernel kernel;
  KernelRun run;
  GivenArgument arguments[]; /* The kernel's block, as it was when the command was enqueued. */
} Launch;

static gputd_status add_argument(const Launch *given, size_t index, gputd_sim_launch *launch,
                                 gputd_diagnostic *why) {
  const Parameter *parameter = &given->kernel->parameters[index];
  if (parameter->kind == GPUTD_PARAMETER_VALUE)
    return gputd_sim_add_value(launch, value_of(given->kernel, given->arguments, index),
                               parameter->size, why);
  if (parameter->kind == GPUTD_PARAMETER_LOCAL)
    return gputd_sim_add_local(launch, given->arguments[index].number, why);
  return gputd_sim_add_address(launch, given->arguments[index].number, why);
}

static cl_int run_launch(const void *data, unsigned track) {
  const Launch *given = data;
  cl_kernel kernel = given->kernel;
  KernelRun run = given->run;
  run.queue = track;
  gputd_sim_launch *launch;
  gputd_diagnostic why;
  gputd_status status = gt_kernel_launch(kernel->function, &launch, &why);
  for (size_t i = 0; status == GPUTD_OK && i < kernel->num_parameters; i++)
    status = add_argument(given, i, launch, &why);
  if (status == GPUTD_OK) {
    status = gt_kernel_run(kernel->function, &run, &why);
    if (status != GPUTD_ERROR_INVALID) /* The user has been told of any other failure. */
      return status == GPUTD_OK ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
  }
  gt_session_tell(&icd_device.session, FINDING_FAULT, kernel->name, NULL,
                  gputd_diagnostic_message(&why));
  return CL_OUT_OF_RESOURCES;
}

/* ---- The sizes ---- */

static cl_int read_global_size(const size_t *offset, const size_t *global, KernelRun *run) {
  if (run->dimensions < 1 || run->dimensions > 3)
    return CL_INVALID_WORK_DIMENSION;
  for (unsigned i = 0; i < run->dimensions; i++) {
    /* A dispatch packet has 32 bits for each. */
    if (!global || !global[i] || global[i] > UINT32_MAX)
      return CL_INVALID_GLOBAL_WORK_SIZE;
    if (offset && offset[i] > SIZE_MAX - global[i])
      return CL_INVALID_GLOBAL_OFFSET;
    run->global[i] = (uint32_t)global[i];
    run->offset[i] = offset ? offset[i] : 0;
  }
  return CL_SUCCESS;
}

/* Along each axis in turn, the largest divisor that there is still room for. */
static void choose_local_size(cl_kernel kernel, KernelRun *run) {
  uint32_t room = MIN(kernel->max_workgroup, USUAL_MAX_WORKGROUP);
  for (unsigned i = 0; i < run->dimensions; i++) {
    uint32_t size = MAX(MIN(room, run->global[i]), 1);
    while (run->global[i] % size)
      size--;
    run->local[i] = size;
    room /= size;
  }
}

static cl_int read_local_size(cl_kernel kernel, const size_t *local, KernelRun *run) {
  bool has_required = kernel->required_size[0];
  if (!local) {
    choose_local_size(kernel, run);
    return has_required ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
  }
  for (unsigned i = 0; i < run->dimensions; i++) {
    if (local[i] > icd_device.session.st->max_workgroup_size)
      return CL_INVALID_WORK_ITEM_SIZE;
    run->local[i] = (uint32_t)local[i];
  }
  uint64_t total = 1;
  for (unsigned i = 0; i < 3; i++) {
    uint32_t size = run->local[i];
    if (!size || run->global[i] % size || (has_required && size != kernel->required_size[i]))
      return CL_INVALID_WORK_GROUP_SIZE;
    total *= size;
  }
  return total <= kernel->max_workgroup ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}

/* ---- Enqueuing ---- */

static cl_int check_arguments(cl_kernel kernel) {
  for (size_t i = 0; i < kernel->num_parameters; i++)
    if (!kernel->arguments[i].is_set)
      return CL_INVALID_KERNEL_ARGS;
  return icd_local_bytes(kernel) <= icd_device.session.st->max_lds_per_workgroup
             ? CL_SUCCESS
             : CL_OUT_OF_RESOURCES;
}

/* An argument that has been released keeps its address, so a kernel that uses it is reported. */
static cl_int enqueue_launch(Request request, cl_kernel kernel, const KernelRun *run) {
  size_t size = sizeof(Launch) + kernel->argument_bytes, num_uses = 0;
  Launch *launch = malloc(size);
  void **uses = (void **)calloc(kernel->num_parameters + 1, sizeof *uses);
  cl_int error = CL_OUT_OF_HOST_MEMORY;
  if (launch && uses) {
    launch->kernel = uses[num_uses++] = kernel;
    launch->run = *run;
    memcpy(launch->arguments, kernel->arguments, kernel->argument_bytes);
    for (size_t i = 0; i < kernel->num_parameters; i++) {
      void *object = kernel->arguments[i].object;
      if (icd_is(object, KIND_MEMORY) || icd_is(object, KIND_SAMPLER))
        uses[num_uses++] = object;
    }
    error = icd_enqueue(request, (Work){run_launch, launch, size, uses, num_uses});
  }
  free(launch);
  free((void *)uses);
  return error;
}

static cl_int enqueue_kernel(Request request, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *global, const size_t *local) {
  LOCKED;
  TRY(icd_check(request.queue, KIND_QUEUE));
  TRY(icd_check(kernel, KIND_KERNEL));
  if (kernel->base.context != request.queue->base.context)
    return CL_INVALID_CONTEXT;
  KernelRun run = {.dimensions = dimensions, .global = {1, 1, 1}, .local = {1, 1, 1}};
  TRY(read_global_size(offset, global, &run));
  TRY(read_local_size(kernel, local, &run));
  TRY(check_arguments(kernel));
  return enqueue_launch(request, kernel, &run);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint num_waits, const cl_event *waits, cl_event *event) {
  Request request = {queue, CL_COMMAND_NDRANGE_KERNEL, num_waits, waits, event, false};
  return enqueue_kernel(request, kernel, dimensions, offset, global, local);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint num_waits,
                     const cl_event *waits, cl_event *event) {
  const size_t one = 1;
  Request request = {queue, CL_COMMAND_TASK, num_waits, waits, event, false};
  return enqueue_kernel(request, kernel, 1, NULL, &one, &one);
}

/* The device does not claim CL_EXEC_NATIVE_KERNEL, and this is the error for that. */
cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *),
                             void *arguments, size_t size, cl_uint num_objects,
                             const cl_mem *objects, const void **places, cl_uint num_waits,
                             const cl_event *waits, cl_event *event) {
  LOCKED;
  (void)function, (void)arguments, (void)size, (void)num_objects, (void)objects, (void)places;
  (void)num_waits, (void)waits, (void)event;
  TRY(icd_check(queue, KIND_QUEUE));
  return CL_INVALID_OPERATION;
}
