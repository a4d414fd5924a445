/* In HIP a context is only another name for its device, so all are the same one. */
#include "runtime/hip/runtime.h"

#define THE_CONTEXT ((hipCtx_t)(&gt_hip))

/* Of this thread's stack of contexts. */
static _Thread_local size_t depth;

void gt_hipCtxCreate(hipCtx_t *context, unsigned flags, hipDevice_t device) {
  require_value(context && device == 0);
  gt_hipSetDeviceFlags(flags);
  *context = THE_CONTEXT;
  depth++;
}

void gt_hipCtxDestroy(hipCtx_t context) {
  require_value(context == THE_CONTEXT);
  depth -= depth > 0;
}

void gt_hipCtxPushCurrent(hipCtx_t context) {
  require(context == THE_CONTEXT, hipErrorInvalidContext);
  depth++;
}

void gt_hipCtxPopCurrent(hipCtx_t *context) {
  require(depth > 0, hipErrorInvalidContext);
  depth--;
  if (context)
    *context = THE_CONTEXT;
}

void gt_hipCtxSetCurrent(hipCtx_t context) {
  require(!context || context == THE_CONTEXT, hipErrorInvalidContext);
  depth -= depth > 0;
  depth += context != NULL;
}

void gt_hipCtxGetCurrent(hipCtx_t *context) {
  require_value(context);
  *context = THE_CONTEXT;
}

void gt_hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device) {
  require_device(device);
  gt_hipCtxGetCurrent(context);
}

void gt_hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned *flags, int *is_active) {
  require_device(device);
  if (flags)
    *flags = 0;
  if (is_active)
    *is_active = gt_hip_newest(OBJECT_MEMORY) || gt_hip_newest(OBJECT_STREAM);
}

void gt_hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags) {
  (void)flags;
  require_device(device);
  gt_hip_fail(hipErrorContextAlreadyInUse);
}
