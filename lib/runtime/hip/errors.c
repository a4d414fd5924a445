/* Each thread's last error, and the words for each. */
#include "runtime/hip/runtime.h"

typedef struct ErrorRow {
  hipError_t error;
  const char *name, *text;
} ErrorRow;

static const ErrorRow rows[] = {
#define ERROR(name, value, text) {name, #name, text},
#include "runtime/hip/abi/errors.def"
};

/* Before HIP 7, a call that succeeds overwrites it too. */
static _Thread_local hipError_t last_error;

void gt_hip_set_last_error(hipError_t error) {
  last_error = error;
}

hipError_t hipPeekAtLastError(void) {
  return last_error;
}

hipError_t hipGetLastError(void) {
  hipError_t error = last_error;
  last_error = hipSuccess;
  return error;
}

#if HIP_MAJOR >= 6
hipError_t hipExtGetLastError(void) {
  return hipGetLastError();
}
#endif

static const ErrorRow *row_of(hipError_t error) {
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    if (rows[i].error == error)
      return &rows[i];
  return row_of(hipErrorUnknown);
}

const char *hipGetErrorName(hipError_t error) {
  return row_of(error)->name;
}

const char *hipGetErrorString(hipError_t error) {
  return gt_hip.version == HIP_5_2 ? row_of(error)->name : row_of(error)->text;
}

void gt_hipDrvGetErrorName(hipError_t error, const char **name) {
  require_value(name);
  *name = row_of(error)->name;
  require_value(row_of(error)->error == error);
}

void gt_hipDrvGetErrorString(hipError_t error, const char **text) {
  require_value(text);
  *text = row_of(error)->text;
  require_value(row_of(error)->error == error);
}
