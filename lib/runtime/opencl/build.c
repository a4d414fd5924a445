/* clBuildProgram, clCompileProgram and clLinkProgram. Each ends before it returns, but gives up the
 * lock meanwhile, so that other threads can build and run too. */
#include "runtime/opencl/program.h"

#include <stdio.h>

typedef void CL_CALLBACK Notify(cl_program, void *);

static gputd_status try_compilers(Build *build, gputd_diagnostic *diagnostic) {
  if (TRAPPED(&build->job.trap))
    return gt_trap_report(&build->job.trap, diagnostic);
  icd_run_compilers(build);
  return GPUTD_OK;
}

/* `reason` is NULL after a success. */
static void set_log(cl_program program, Text said, const char *reason) {
  if (asprintf(&program->log, reason ? "%serror: %s\n" : "%s%s", said.data ? said.data : "",
               reason ? reason : "") < 0)
    program->log = NULL;
}

static cl_int error_of(const Build *build, gputd_status status) {
  static const struct {
    cl_int of_options, of_program;
  } errors[] = {[STEP_COMPILE] = {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE},
                [STEP_LINK] = {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE},
                [STEP_BUILD] = {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE}};
  if (status == GPUTD_OK)
    return CL_SUCCESS;
  if (status == GPUTD_ERROR_OUT_OF_MEMORY)
    return CL_OUT_OF_HOST_MEMORY;
  return build->has_valid_options ? errors[build->steps].of_program
                                  : errors[build->steps].of_options;
}

/* Nothing that the build reads can change or end while the lock is given up. */
static gputd_status run_unlocked(Build *build, gputd_diagnostic *diagnostic) {
  for (size_t i = 0; i < build->num_inputs; i++) {
    icd_hold(build->inputs[i]);
    build->inputs[i]->num_users += !build->source;
  }
  icd_unlock();
  gputd_status status = try_compilers(build, diagnostic);
  icd_lock();
  for (size_t i = 0; i < build->num_inputs; i++) {
    build->inputs[i]->num_users -= !build->source;
    icd_drop(build->inputs[i]);
  }
  return status;
}

static void begin(cl_program program, Build *build) {
  if (!build->options)
    build->options = "";
  if (program->source)
    icd_clear_binary(program);
  free(program->options);
  free(program->log);
  program->options = strdup(build->options);
  program->log = NULL;
  program->status = CL_BUILD_IN_PROGRESS;
}

static cl_int run_build(cl_program program, Build *build) {
  icd_hold(program);
  begin(program, build);
  gt_job_start(&build->job);
  gputd_diagnostic why;
  gputd_status status = run_unlocked(build, &why);
  if (status == GPUTD_OK && build->result.type != CL_PROGRAM_BINARY_TYPE_NONE)
    status = icd_set_binary(program, build->result, !icd_device.builds_with_llc, &why);
  const char *reason = status == GPUTD_OK ? NULL : gputd_diagnostic_message(&why);
  /* A fault that is not the source's must not stay in a log that the program may never show. */
  if (status != GPUTD_OK && status != GPUTD_ERROR_INVALID)
    gt_session_report(&icd_device.session, FINDING_UNSUPPORTED, "cannot build a program: %s",
                      reason);
  set_log(program, build->job.log, reason);
  program->shows_argument_info = build->shows_argument_info;
  program->status = status == GPUTD_OK ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  gt_job_end(&build->job);
  icd_drop(program);
  return error_of(build, status);
}

static cl_int check_request(cl_uint num_devices, const cl_device_id *devices, Notify *notify,
                            const void *user_data) {
  return user_data && !notify ? CL_INVALID_VALUE : icd_check_devices(num_devices, devices);
}

static bool is_busy(cl_program program) {
  return program->num_users || program->status == CL_BUILD_IN_PROGRESS;
}

/* The callback is for a build that began, however it ended. */
static cl_int conclude(cl_program program, cl_int error, Notify *notify, void *user_data) {
  bool began = error == CL_SUCCESS || error == CL_BUILD_PROGRAM_FAILURE ||
               error == CL_COMPILE_PROGRAM_FAILURE || error == CL_LINK_PROGRAM_FAILURE;
  if (notify && began)
    notify(program, user_data);
  return error;
}

/* ---- Building ---- */

static cl_int build_program(cl_program program, cl_int request_error, const char *options) {
  LOCKED;
  TRY(icd_check(program, KIND_PROGRAM));
  TRY(request_error);
  if (is_busy(program) || program->is_from_link)
    return CL_INVALID_OPERATION;
  bool is_bitcode = !program->source && !program->loaded;
  if (is_bitcode && !program->binary.size)
    return CL_INVALID_BINARY;
  Build build = {.steps = STEP_BUILD,
                 .options = options,
                 .source = program->source,
                 .inputs = &program,
                 .num_inputs = is_bitcode};
  return run_build(program, &build);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *devices,
                      const char *options, Notify *notify, void *user_data) {
  cl_int error = check_request(num_devices, devices, notify, user_data);
  return conclude(program, build_program(program, error, options), notify, user_data);
}

/* ---- Compiling ---- */

static cl_int check_headers(const Build *build) {
  if (!build->num_inputs != !build->inputs || !build->num_inputs != !build->header_names)
    return CL_INVALID_VALUE;
  for (size_t i = 0; i < build->num_inputs; i++) {
    TRY(icd_check(build->inputs[i], KIND_PROGRAM));
    if (!build->header_names[i])
      return CL_INVALID_VALUE;
    if (!build->inputs[i]->source)
      return CL_INVALID_OPERATION;
  }
  return CL_SUCCESS;
}

static cl_int compile_program(cl_program program, cl_int request_error, Build *build) {
  LOCKED;
  TRY(icd_check(program, KIND_PROGRAM));
  TRY(request_error);
  TRY(check_headers(build));
  if (is_busy(program) || !program->source)
    return CL_INVALID_OPERATION;
  build->source = program->source;
  return run_build(program, build);
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *devices,
                        const char *options, cl_uint num_headers, const cl_program *headers,
                        const char **header_names, Notify *notify, void *user_data) {
  Build build = {.steps = STEP_COMPILE,
                 .options = options,
                 .inputs = headers,
                 .header_names = header_names,
                 .num_inputs = num_headers};
  cl_int error = check_request(num_devices, devices, notify, user_data);
  return conclude(program, compile_program(program, error, &build), notify, user_data);
}

/* ---- Linking ---- */

static cl_int check_inputs(const Build *build) {
  if (!build->num_inputs || !build->inputs)
    return CL_INVALID_VALUE;
  for (size_t i = 0; i < build->num_inputs; i++) {
    cl_program input = build->inputs[i];
    TRY(icd_check(input, KIND_PROGRAM));
    if (!input->binary.size || input->loaded || input->status == CL_BUILD_IN_PROGRESS)
      return CL_INVALID_OPERATION;
  }
  return CL_SUCCESS;
}

/* A link that fails still gives a program, for its log. */
static cl_int link_program(cl_context context, cl_int request_error, Build *build,
                           cl_program *result) {
  LOCKED;
  TRY(icd_check(context, KIND_CONTEXT));
  TRY(request_error);
  TRY(check_inputs(build));
  cl_program program = icd_create_program(context);
  if (!program)
    return CL_OUT_OF_HOST_MEMORY;
  program->is_from_link = true;
  cl_int error = run_build(program, build);
  if (error == CL_SUCCESS || error == CL_LINK_PROGRAM_FAILURE)
    *result = program;
  else
    icd_release(program, KIND_PROGRAM);
  return error;
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *devices,
                         const char *options, cl_uint num_inputs, const cl_program *inputs,
                         Notify *notify, void *user_data, cl_int *errcode_ret) {
  Build build = {
      .steps = STEP_LINK, .options = options, .inputs = inputs, .num_inputs = num_inputs};
  cl_program program = NULL;
  cl_int error = check_request(num_devices, devices, notify, user_data);
  error = link_program(context, error, &build, &program);
  if (errcode_ret)
    *errcode_ret = error;
  conclude(program, error, notify, user_data);
  return program;
}
