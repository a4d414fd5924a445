/* What the host programs share. Each runs on the first device that the loader offers. */
#ifndef GPUTD_TEST_OPENCL_HOST_H
#define GPUTD_TEST_OPENCL_HOST_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include "unit.h"

#include <CL/cl.h>

#define OK(call) CHECK_EQUAL(call, CL_SUCCESS)
/* The last arguments of a command that waits for nothing and gives no event. */
#define ALONE 0, NULL, NULL
#define XYZ(...) ((const size_t[3]){__VA_ARGS__})
/* For a function that gives an object, and takes `&error` last. */
#define CHECK_REFUSED(call, expected) (CHECK(!(call)), CHECK_EQUAL(error, expected))

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static _Thread_local cl_int error;

static inline void open_device(void) {
  cl_platform_id platform;
  OK(clGetPlatformIDs(1, &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  OK(error);
  queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &error);
  OK(error);
}

/* `data` may be NULL. */
static inline cl_mem new_buffer(size_t size, const void *data) {
  cl_mem buffer =
      clCreateBuffer(context, data ? CL_MEM_COPY_HOST_PTR : 0, size, (void *)data, &error);
  OK(error);
  return buffer;
}

static inline cl_int int_at(cl_mem buffer, size_t index) {
  cl_int value;
  OK(clEnqueueReadBuffer(queue, buffer, true, index * sizeof value, sizeof value, &value, ALONE));
  return value;
}

static inline cl_program new_program(const char *source) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
  OK(error);
  return program;
}

static inline const char *log_of(cl_program program) {
  static _Thread_local char log[1 << 14];
  OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  return log;
}

static inline cl_program built(const char *source, const char *options) {
  cl_program program = new_program(source);
  CHECK_THAT(clBuildProgram(program, 0, NULL, options, NULL, NULL) == CL_SUCCESS, "%s",
             log_of(program));
  return program;
}

static inline void set_object(cl_kernel kernel, cl_uint index, const void *object) {
  OK(clSetKernelArg(kernel, index, sizeof object, (const void *)&object));
}

/* With `first` as its first argument. */
static inline cl_kernel new_kernel(cl_program program, const char *name, cl_mem first) {
  cl_kernel kernel = clCreateKernel(program, name, &error);
  OK(error);
  set_object(kernel, 0, first);
  return kernel;
}

static inline void run(cl_kernel kernel, size_t items) {
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, ALONE));
}

#endif
