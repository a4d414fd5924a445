/* Kernels, and what their metadata says of them. */
#include "runtime/opencl/program.h"
#include "sim/launch.h"

#include <stdio.h>

static cl_int error_of(gputd_status status, const gputd_diagnostic *why) {
  if (status == GPUTD_OK)
    return CL_SUCCESS;
  if (status == GPUTD_ERROR_OUT_OF_MEMORY)
    return CL_OUT_OF_HOST_MEMORY;
  gt_session_report(&icd_device.session, FINDING_UNSUPPORTED, "cannot make a kernel: %s",
                    gputd_diagnostic_message(why));
  return CL_OUT_OF_RESOURCES;
}

static void destroy_kernel(void *object) {
  cl_kernel kernel = object;
  kernel->program->num_users--;
  free(kernel->parameters);
  free(kernel->arguments);
}

static cl_int read_parameters(cl_kernel kernel, const gputd_sim_launch *launch) {
  size_t count = kernel->num_parameters = gputd_sim_num_parameters(launch), value_bytes = 0;
  kernel->parameters = calloc(count + 1, sizeof *kernel->parameters);
  if (!kernel->parameters)
    return CL_OUT_OF_HOST_MEMORY;
  for (size_t i = 0; i < count; i++) {
    Parameter parameter = kernel->parameters[i] =
        (Parameter){.kind = gputd_sim_parameter_number(launch, i, GPUTD_PARAMETER_KIND),
                    .offset = gputd_sim_parameter_number(launch, i, GPUTD_PARAMETER_OFFSET),
                    .size = gputd_sim_parameter_number(launch, i, GPUTD_PARAMETER_SIZE),
                    .type_name = gputd_sim_parameter_text(launch, i, GPUTD_PARAMETER_TYPE_NAME),
                    .access = gputd_sim_parameter_text(launch, i, GPUTD_PARAMETER_ACCESS)};
    value_bytes = MAX(value_bytes, (size_t)parameter.offset + parameter.size);
  }
  kernel->argument_bytes = count * sizeof(GivenArgument) + value_bytes;
  kernel->arguments = calloc(kernel->argument_bytes + 1, 1);
  return kernel->arguments ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_int read_metadata(cl_kernel kernel) {
  gputd_sim_launch *launch;
  gputd_diagnostic why;
  TRY(error_of(gt_kernel_launch(kernel->function, &launch, &why), &why));
  gputd_launch resources = gputd_sim_resources(launch);
  kernel->max_workgroup = gputd_launch_get(&resources, GPUTD_WORKGROUP_SIZE);
  kernel->local_bytes = gputd_launch_get(&resources, GPUTD_LDS);
  kernel->private_bytes = gputd_sim_scratch_bytes(launch);
  for (unsigned axis = 0; axis < 3; axis++)
    kernel->required_size[axis] = gputd_sim_required_size(launch, axis);
  return read_parameters(kernel, launch);
}

/* Kernels of one name share their decoded code, and so report each finding once. */
static cl_int create_kernel(cl_program program, size_t index, cl_kernel *result) {
  const char *name = gputd_sim_kernel(program->loaded->program, index);
  SessionKernel **function = &program->functions[index];
  gputd_diagnostic why;
  if (!*function)
    TRY(error_of(gt_session_kernel(program->loaded, name, function, &why), &why));
  cl_kernel kernel = icd_create(KIND_KERNEL, sizeof *kernel, program, destroy_kernel);
  if (!kernel)
    return CL_OUT_OF_HOST_MEMORY;
  kernel->program = program;
  kernel->name = name;
  kernel->function = *function;
  program->num_users++;
  cl_int error = read_metadata(kernel);
  if (error == CL_SUCCESS)
    *result = kernel;
  else
    icd_release(kernel, KIND_KERNEL);
  return error;
}

static cl_int check_executable(cl_program program) {
  TRY(icd_check(program, KIND_PROGRAM));
  return is_executable(program) ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE;
}

static cl_int create_named(cl_program program, const char *name, cl_kernel *kernel) {
  TRY(check_executable(program));
  if (!name)
    return CL_INVALID_VALUE;
  for (size_t i = 0; i < program->num_functions; i++)
    if (strcmp(gputd_sim_kernel(program->loaded->program, i), name) == 0)
      return create_kernel(program, i, kernel);
  return CL_INVALID_KERNEL_NAME;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *errcode_ret) {
  LOCKED;
  cl_kernel kernel = NULL;
  cl_int error = create_named(program, name, &kernel);
  return outcome(kernel, error, errcode_ret);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_entries, cl_kernel *kernels,
                                cl_uint *num_kernels) {
  LOCKED;
  TRY(check_executable(program));
  if (kernels && num_entries < program->num_functions)
    return CL_INVALID_VALUE;
  for (size_t i = 0; kernels && i < program->num_functions; i++) {
    cl_int error = create_kernel(program, i, &kernels[i]);
    if (error == CL_SUCCESS)
      continue;
    while (i > 0)
      icd_release(kernels[--i], KIND_KERNEL);
    return error;
  }
  if (num_kernels)
    *num_kernels = (cl_uint)program->num_functions;
  return CL_SUCCESS;
}

/* ---- Queries ---- */

static void append_size(char *text, size_t room, const char *name, const uint32_t size[3]) {
  if (size[0])
    snprintf(text + strlen(text), room - strlen(text), " %s(%u,%u,%u)", name, size[0], size[1],
             size[2]);
}

static cl_int answer_attributes(Query query, cl_kernel kernel) {
  gputd_sim_launch *launch;
  if (gt_kernel_launch(kernel->function, &launch, NULL) != GPUTD_OK)
    return CL_OUT_OF_HOST_MEMORY;
  char text[256] = "";
  if (launch->kernel->vec_type_hint)
    snprintf(text, sizeof text, " vec_type_hint(%.32s)", launch->kernel->vec_type_hint);
  append_size(text, sizeof text, "work_group_size_hint", launch->kernel->workgroup_size_hint);
  append_size(text, sizeof text, "reqd_work_group_size", kernel->required_size);
  return icd_answer_text(query, text + (*text == ' '));
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void *value,
                       size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(kernel, KIND_KERNEL));
  switch (name) {
  case CL_KERNEL_FUNCTION_NAME:
    return icd_answer_text(query, kernel->name);
  case CL_KERNEL_NUM_ARGS:
    return ANSWER(query, cl_uint, (cl_uint)kernel->num_parameters);
  case CL_KERNEL_REFERENCE_COUNT:
    return ANSWER(query, cl_uint, kernel->base.references);
  case CL_KERNEL_CONTEXT:
    return ANSWER(query, cl_context, kernel->base.context);
  case CL_KERNEL_PROGRAM:
    return ANSWER(query, cl_program, kernel->program);
  case CL_KERNEL_ATTRIBUTES:
    return answer_attributes(query, kernel);
  }
  return CL_INVALID_VALUE;
}

uint64_t icd_local_bytes(cl_kernel kernel) {
  uint64_t bytes = kernel->local_bytes;
  for (size_t i = 0; i < kernel->num_parameters; i++)
    if (kernel->parameters[i].kind == GPUTD_PARAMETER_LOCAL)
      bytes += MIN(kernel->arguments[i].number, UINT32_MAX);
  return bytes;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void *value,
                                size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(kernel, KIND_KERNEL));
  if (device)
    TRY(icd_check_devices(1, &device));
  const uint32_t *required = kernel->required_size;
  switch (name) {
  case CL_KERNEL_WORK_GROUP_SIZE:
    return ANSWER(query, size_t, kernel->max_workgroup);
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
    return icd_answer(query, (size_t[]){required[0], required[1], required[2]}, sizeof(size_t[3]));
  case CL_KERNEL_LOCAL_MEM_SIZE:
    return ANSWER(query, cl_ulong, icd_local_bytes(kernel));
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return ANSWER(query, size_t, icd_device.session.st->wave_size);
  case CL_KERNEL_PRIVATE_MEM_SIZE:
    return ANSWER(query, cl_ulong, kernel->private_bytes);
  }
  return CL_INVALID_VALUE;
}
