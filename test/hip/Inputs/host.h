/* What the host programs share. */
#ifndef GPUTD_TEST_HIP_HOST_H
#define GPUTD_TEST_HIP_HOST_H

#include "unit.h"

#include <hip/hip_runtime_api.h>

#define FAILS(call, error) CHECK_STRING_OF(#call, hipGetErrorName(call), hipGetErrorName(error))
#define OK(call) CHECK_STRING_OF(#call, hipGetErrorName(call), "hipSuccess")
#define CHECK_STRING_OF(what, actual, expected)                                                    \
  check_string(__FILE__, __LINE__, what, actual, expected)

enum { COUNT = 64, BYTES = COUNT * sizeof(int) };

static inline hipModule_t load_module(const char *path) {
  hipModule_t module;
  OK(hipModuleLoad(&module, path));
  return module;
}

static inline hipFunction_t kernel_named(hipModule_t module, const char *name) {
  hipFunction_t function;
  OK(hipModuleGetFunction(&function, module, name));
  return function;
}

/* One workgroup of a kernel that takes these two arguments. */
static inline hipError_t launch(hipFunction_t function, hipStream_t stream, int *data, int value) {
  return hipModuleLaunchKernel(function, 1, 1, 1, COUNT, 1, 1, 0, stream, (void *[]){&data, &value},
                               NULL);
}

static inline int *device_ints(int value) {
  int *data;
  OK(hipMalloc((void **)&data, BYTES));
  OK(hipMemsetD32(data, value, COUNT));
  return data;
}

static inline int last_of(const int *data) {
  int value;
  OK(hipMemcpy(&value, data + COUNT - 1, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

#endif
