/* Programs and their binaries. */
#include "runtime/opencl/program.h"

#include "target/subtarget.h"

#include <stdio.h>

enum { MAX_HEADING_BYTES = 128 };

/* ---- Binaries ---- */

static size_t write_heading(char heading[MAX_HEADING_BYTES], cl_program_binary_type type) {
  const gputd_subtarget *st = icd_device.session.st;
  return (size_t)snprintf(heading, MAX_HEADING_BYTES, "gputd OpenCL %s for %s in wave%u\n",
                          type == CL_PROGRAM_BINARY_TYPE_LIBRARY ? "library" : "object",
                          st->target_id, st->wave_size);
}

Binary icd_wrap_bitcode(Job *job, cl_program_binary_type type, Text bitcode) {
  char heading[MAX_HEADING_BYTES];
  Text whole = {.arena = &job->arena};
  gt_text_bytes(&whole, heading, write_heading(heading, type));
  gt_text_bytes(&whole, bitcode.data, bitcode.length);
  return (Binary){type, whole.data, whole.length};
}

Text icd_bitcode_of(Binary binary) {
  char heading[MAX_HEADING_BYTES];
  size_t skipped = write_heading(heading, binary.type);
  return (Text){.data = binary.bytes + skipped, .length = (uint32_t)(binary.size - skipped)};
}

/* Whatever has no heading for this device is left for the loader to judge. */
static Binary recognize(const unsigned char *bytes, size_t size) {
  const cl_program_binary_type types[] = {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                                          CL_PROGRAM_BINARY_TYPE_LIBRARY};
  Binary binary = {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, (char *)bytes, size};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    char heading[MAX_HEADING_BYTES];
    size_t length = write_heading(heading, types[i]);
    if (size > length && memcmp(bytes, heading, length) == 0)
      binary.type = types[i];
  }
  return binary;
}

void icd_clear_binary(cl_program program) {
  gt_session_unload(program->loaded);
  free((void *)program->functions);
  free(program->binary.bytes);
  program->loaded = NULL;
  program->functions = NULL;
  program->num_functions = 0;
  program->binary = (Binary){0};
}

static gputd_status load(cl_program program, bool is_ours, gputd_diagnostic *diagnostic) {
  gputd_status status =
      gt_session_load(&icd_device.session, program->binary.bytes, program->binary.size,
                      LANGUAGE_OPENCL, is_ours, &program->loaded, diagnostic);
  if (status != GPUTD_OK)
    return status;
  while (gputd_sim_kernel(program->loaded->program, program->num_functions))
    program->num_functions++;
  program->functions = (SessionKernel **)calloc(program->num_functions + 1, sizeof(void *));
  return program->functions ? GPUTD_OK
                            : gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
}

gputd_status icd_set_binary(cl_program program, Binary binary, bool is_ours,
                            gputd_diagnostic *diagnostic) {
  icd_clear_binary(program);
  char *copy = malloc(binary.size);
  if (!copy)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  program->binary = (Binary){binary.type, memcpy(copy, binary.bytes, binary.size), binary.size};
  gputd_status status = GPUTD_OK;
  if (binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
    status = load(program, is_ours, diagnostic);
  if (status != GPUTD_OK)
    icd_clear_binary(program);
  return status;
}

/* ---- Making one ---- */

static void destroy_program(void *object) {
  cl_program program = object;
  icd_clear_binary(program);
  free(program->source);
  free(program->options);
  free(program->log);
}

cl_program icd_create_program(cl_context context) {
  cl_program program = icd_create(KIND_PROGRAM, sizeof *program, context, destroy_program);
  if (program)
    program->status = CL_BUILD_NONE;
  return program;
}

/* A length may count the string's NUL. */
static size_t length_of(const char **strings, const size_t *lengths, cl_uint index) {
  return strnlen(strings[index], lengths && lengths[index] ? lengths[index] : PTRDIFF_MAX);
}

static cl_int join_strings(cl_uint count, const char **strings, const size_t *lengths,
                           char **source) {
  size_t size = 1;
  for (cl_uint i = 0; i < count; i++) {
    if (!strings[i])
      return CL_INVALID_VALUE;
    size += length_of(strings, lengths, i);
  }
  char *end = *source = calloc(size, 1);
  if (!end)
    return CL_OUT_OF_HOST_MEMORY;
  for (cl_uint i = 0; i < count; i++)
    end = mempcpy(end, strings[i], length_of(strings, lengths, i));
  return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
  LOCKED;
  if (!icd_is(context, KIND_CONTEXT))
    return outcome(NULL, CL_INVALID_CONTEXT, errcode_ret);
  if (!count || !strings)
    return outcome(NULL, CL_INVALID_VALUE, errcode_ret);
  cl_program program = icd_create_program(context);
  cl_int error =
      program ? join_strings(count, strings, lengths, &program->source) : CL_OUT_OF_HOST_MEMORY;
  if (error != CL_SUCCESS)
    icd_release(program, KIND_PROGRAM);
  return outcome(program, error, errcode_ret);
}

static cl_int check_devices(cl_context context, cl_uint count, const cl_device_id *devices) {
  TRY(icd_check(context, KIND_CONTEXT));
  return count ? icd_check_devices(count, devices) : CL_INVALID_VALUE;
}

static cl_int read_binary(cl_program program, const unsigned char *bytes, size_t size) {
  if (!bytes || !size)
    return CL_INVALID_VALUE;
  gputd_status status = icd_set_binary(program, recognize(bytes, size), false, NULL);
  if (status == GPUTD_ERROR_OUT_OF_MEMORY)
    return CL_OUT_OF_HOST_MEMORY;
  return status == GPUTD_OK ? CL_SUCCESS : CL_INVALID_BINARY;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *devices, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret) {
  LOCKED;
  cl_int error = check_devices(context, num_devices, devices);
  if (error != CL_SUCCESS || !lengths || !binaries)
    return outcome(NULL, error ? error : CL_INVALID_VALUE, errcode_ret);
  cl_program program = icd_create_program(context);
  if (!program)
    return outcome(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
  for (cl_uint i = 0; i < num_devices; i++) {
    cl_int status = read_binary(program, binaries[i], lengths[i]);
    if (binary_status)
      binary_status[i] = status;
    error = error ? error : status;
  }
  if (error != CL_SUCCESS)
    icd_release(program, KIND_PROGRAM);
  return outcome(program, error, errcode_ret);
}

/* The device has none, so any name is invalid. */
cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *devices, const char *names,
                                             cl_int *errcode_ret) {
  LOCKED;
  (void)names;
  cl_int error = check_devices(context, num_devices, devices);
  return outcome(NULL, error ? error : CL_INVALID_VALUE, errcode_ret);
}

/* ---- Queries ---- */

/* The value is the caller's own array of pointers. */
static cl_int answer_binaries(Query query, Binary binary) {
  char *destination = NULL;
  if (query.value && query.room >= sizeof destination)
    memcpy((void *)&destination, query.value, sizeof destination);
  if (destination && binary.size)
    memcpy(destination, binary.bytes, binary.size);
  return ANSWER(query, char *, destination);
}

static cl_int answer_names(Query query, cl_program program) {
  const gputd_sim_program *loaded = program->loaded->program;
  size_t size = 1;
  for (size_t i = 0; i < program->num_functions; i++)
    size += strlen(gputd_sim_kernel(loaded, i)) + 1;
  char *names = calloc(size, 1), *end = names;
  if (!names)
    return CL_OUT_OF_HOST_MEMORY;
  for (size_t i = 0; i < program->num_functions; i++)
    end = stpcpy(stpcpy(end, i ? ";" : ""), gputd_sim_kernel(loaded, i));
  cl_int error = icd_answer_text(query, names);
  free(names);
  return error;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value,
                        size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(program, KIND_PROGRAM));
  switch (name) {
  case CL_PROGRAM_REFERENCE_COUNT:
    return ANSWER(query, cl_uint, program->base.references);
  case CL_PROGRAM_CONTEXT:
    return ANSWER(query, cl_context, program->base.context);
  case CL_PROGRAM_NUM_DEVICES:
    return ANSWER(query, cl_uint, 1);
  case CL_PROGRAM_DEVICES:
    return ANSWER(query, cl_device_id, &icd_device);
  case CL_PROGRAM_SOURCE:
    return icd_answer_text(query, program->source);
  case CL_PROGRAM_BINARY_SIZES:
    return ANSWER(query, size_t, program->binary.size);
  case CL_PROGRAM_BINARIES:
    return answer_binaries(query, program->binary);
  case CL_PROGRAM_NUM_KERNELS:
    return is_executable(program) ? ANSWER(query, size_t, program->num_functions)
                                  : CL_INVALID_PROGRAM_EXECUTABLE;
  case CL_PROGRAM_KERNEL_NAMES:
    return is_executable(program) ? answer_names(query, program) : CL_INVALID_PROGRAM_EXECUTABLE;
  }
  return CL_INVALID_VALUE;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(program, KIND_PROGRAM));
  TRY(icd_check_devices(1, &device));
  switch (name) {
  case CL_PROGRAM_BUILD_STATUS:
    return ANSWER(query, cl_build_status, program->status);
  case CL_PROGRAM_BUILD_OPTIONS:
    return icd_answer_text(query, program->options);
  case CL_PROGRAM_BUILD_LOG:
    return icd_answer_text(query, program->log);
  case CL_PROGRAM_BINARY_TYPE:
    return ANSWER(query, cl_program_binary_type, program->binary.type);
  }
  return CL_INVALID_VALUE;
}
