/* Setting a kernel's arguments, and asking about its parameters. */
#include "runtime/opencl/memory.h"
#include "runtime/opencl/program.h"

static bool spells(const char *text, const char *word) {
  return text && strcmp(text, word) == 0;
}

static bool is_of_context(cl_kernel kernel, const void *handle, Kind kind) {
  return icd_is(handle, kind) && ((const Object *)handle)->context == kernel->base.context;
}

static cl_int read_buffer(cl_kernel kernel, cl_mem buffer, GivenArgument *argument) {
  if (buffer && (!is_of_context(kernel, buffer, KIND_MEMORY) || !is_buffer(buffer)))
    return CL_INVALID_MEM_OBJECT;
  argument->number = buffer ? buffer->address : 0;
  return CL_SUCCESS;
}

/* A typedef's name says nothing of the shape. */
static bool has_other_shape(const Parameter *parameter, cl_mem image) {
  static const struct {
    const char *name;
    cl_mem_object_type type;
  } shapes[] = {{"image1d_t", CL_MEM_OBJECT_IMAGE1D},
                {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
                {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
                {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                {"image3d_t", CL_MEM_OBJECT_IMAGE3D}};
  for (size_t i = 0; i < COUNT_OF(shapes); i++)
    if (spells(parameter->type_name, shapes[i].name))
      return image->type != shapes[i].type;
  return false;
}

static cl_int read_image(cl_kernel kernel, const Parameter *parameter, cl_mem image,
                         GivenArgument *argument) {
  if (!is_of_context(kernel, image, KIND_MEMORY) || is_buffer(image) ||
      has_other_shape(parameter, image))
    return CL_INVALID_MEM_OBJECT;
  if (image->flags &
      (spells(parameter->access, "write_only") ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
    return CL_INVALID_ARG_VALUE;
  argument->number = gputd_sim_allocation_address(image->image.descriptor);
  return CL_SUCCESS;
}

static cl_int read_sampler(cl_kernel kernel, cl_sampler sampler, GivenArgument *argument) {
  if (!is_of_context(kernel, sampler, KIND_SAMPLER))
    return CL_INVALID_SAMPLER;
  argument->number = gputd_sim_allocation_address(sampler->descriptor);
  return CL_SUCCESS;
}

static cl_int read_handle(cl_kernel kernel, const Parameter *parameter, size_t size,
                          const void *value, GivenArgument *argument) {
  if (size != sizeof argument->object)
    return CL_INVALID_ARG_SIZE;
  if (value)
    memcpy((void *)&argument->object, value, size);
  if (parameter->kind == GPUTD_PARAMETER_BUFFER)
    return read_buffer(kernel, argument->object, argument);
  if (value && parameter->kind == GPUTD_PARAMETER_IMAGE)
    return read_image(kernel, parameter, argument->object, argument);
  if (value && parameter->kind == GPUTD_PARAMETER_SAMPLER)
    return read_sampler(kernel, argument->object, argument);
  return CL_INVALID_ARG_VALUE;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  LOCKED;
  TRY(icd_check(kernel, KIND_KERNEL));
  if (index >= kernel->num_parameters)
    return CL_INVALID_ARG_INDEX;
  const Parameter *parameter = &kernel->parameters[index];
  GivenArgument argument = {.is_set = true};
  if (parameter->kind == GPUTD_PARAMETER_LOCAL) {
    if (value || !size)
      return value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE;
    argument.number = size;
  } else if (parameter->kind == GPUTD_PARAMETER_VALUE) {
    if (!value || size != parameter->size)
      return value ? CL_INVALID_ARG_SIZE : CL_INVALID_ARG_VALUE;
    memcpy(value_of(kernel, kernel->arguments, index), value, size);
  } else {
    TRY(read_handle(kernel, parameter, size, value, &argument));
  }
  kernel->arguments[index] = argument;
  return CL_SUCCESS;
}

/* ---- Queries ---- */

static cl_kernel_arg_address_qualifier address_qualifier(const gputd_sim_launch *launch,
                                                         const Parameter *parameter, size_t index) {
  if (parameter->kind == GPUTD_PARAMETER_LOCAL)
    return CL_KERNEL_ARG_ADDRESS_LOCAL;
  if (parameter->kind == GPUTD_PARAMETER_VALUE || parameter->kind == GPUTD_PARAMETER_SAMPLER)
    return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  const char *space = gputd_sim_parameter_text(launch, index, GPUTD_PARAMETER_ADDRESS_SPACE);
  return parameter->kind == GPUTD_PARAMETER_BUFFER && spells(space, "constant")
             ? CL_KERNEL_ARG_ADDRESS_CONSTANT
             : CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

static cl_kernel_arg_access_qualifier access_qualifier(const Parameter *parameter) {
  if (parameter->kind != GPUTD_PARAMETER_IMAGE)
    return CL_KERNEL_ARG_ACCESS_NONE;
  if (spells(parameter->access, "read_write"))
    return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  return spells(parameter->access, "write_only") ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                                 : CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

static cl_kernel_arg_type_qualifier type_qualifier(const gputd_sim_launch *launch, size_t index) {
  cl_kernel_arg_type_qualifier qualifier = CL_KERNEL_ARG_TYPE_NONE;
  if (gputd_sim_parameter_number(launch, index, GPUTD_PARAMETER_IS_CONST))
    qualifier |= CL_KERNEL_ARG_TYPE_CONST;
  if (gputd_sim_parameter_number(launch, index, GPUTD_PARAMETER_IS_RESTRICT))
    qualifier |= CL_KERNEL_ARG_TYPE_RESTRICT;
  if (gputd_sim_parameter_number(launch, index, GPUTD_PARAMETER_IS_VOLATILE))
    qualifier |= CL_KERNEL_ARG_TYPE_VOLATILE;
  return qualifier;
}

static cl_int answer_if_known(Query query, const char *text) {
  return text ? icd_answer_text(query, text) : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                          void *value, size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(kernel, KIND_KERNEL));
  if (index >= kernel->num_parameters)
    return CL_INVALID_ARG_INDEX;
  if (!kernel->program->shows_argument_info)
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  const Parameter *parameter = &kernel->parameters[index];
  gputd_sim_launch *launch;
  if (gt_kernel_launch(kernel->function, &launch, NULL) != GPUTD_OK)
    return CL_OUT_OF_HOST_MEMORY;
  switch (name) {
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    return ANSWER(query, cl_kernel_arg_address_qualifier,
                  address_qualifier(launch, parameter, index));
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:
    return ANSWER(query, cl_kernel_arg_access_qualifier, access_qualifier(parameter));
  case CL_KERNEL_ARG_TYPE_QUALIFIER:
    return ANSWER(query, cl_kernel_arg_type_qualifier, type_qualifier(launch, index));
  case CL_KERNEL_ARG_TYPE_NAME:
    return answer_if_known(query, parameter->type_name);
  case CL_KERNEL_ARG_NAME:
    return answer_if_known(query, gputd_sim_parameter_text(launch, index, GPUTD_PARAMETER_NAME));
  }
  return CL_INVALID_VALUE;
}
