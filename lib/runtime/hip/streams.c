/* Streams. All their work is done by the time that it has been enqueued. */
#include "runtime/hip/streams.h"

#include <stdlib.h>

enum { HIGHEST_PRIORITY = -1, LOWEST_PRIORITY = 1 };

static Stream null_stream;
static unsigned num_queues;
static _Thread_local hipStream_t thread_stream;

Stream *gt_hip_stream(hipStream_t handle, hipError_t error) {
  bool is_default = !handle || (uintptr_t)handle == hipStreamLegacy;
  if (is_default && !(gt_hip_call()->traits & USES_THREAD_STREAM))
    return &null_stream;
  if (!is_default && (uintptr_t)handle != hipStreamPerThread)
    return gt_hip_get(OBJECT_STREAM, handle, error);
  if (!gt_hip_find(OBJECT_STREAM, thread_stream))
    gt_hipStreamCreate(&thread_stream);
  return gt_hip_get(OBJECT_STREAM, thread_stream, error);
}

static Stream *stream_of(hipStream_t handle) {
  return gt_hip_stream(handle, hipErrorContextIsDestroyed);
}

void gt_hip_enqueue(Stream *stream, Operation operation) {
  if (gt_hip_is_captured(&stream->point))
    gt_hip_capture(stream, operation);
  else
    gt_hip_run(&operation, stream->queue, false);
}

void gt_hip_wait(void) {
  hipError_t failure = gt_hip.kernel_failure;
  gt_hip.kernel_failure = hipSuccess;
  require(failure == hipSuccess, failure);
}

/* ---- Their life ---- */

void gt_hipStreamCreateWithPriority(hipStream_t *handle, unsigned flags, int priority) {
  require_value(handle && flags <= hipStreamNonBlocking);
  Stream *stream = gt_hip_create(OBJECT_STREAM, sizeof *stream, NULL);
  stream->flags = flags;
  stream->queue = ++num_queues;
  stream->priority = MIN(MAX(priority, HIGHEST_PRIORITY), LOWEST_PRIORITY);
  *handle = stream->object.handle;
}

void gt_hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  gt_hipStreamCreateWithPriority(stream, flags, 0);
}

void gt_hipStreamCreate(hipStream_t *stream) {
  gt_hipStreamCreateWithFlags(stream, 0);
}

static void destroy(Stream *stream) {
  gt_hip_abandon_capture(stream);
  free((void *)stream->point.frontier.items);
  gt_hip_destroy(stream);
}

void gt_hipStreamDestroy(hipStream_t stream) {
  require((uintptr_t)stream > hipStreamPerThread, hipErrorInvalidHandle);
  destroy(stream_of(stream));
}

void gt_hip_reset_streams(void) {
  FOR_EACH_OBJECT (Stream, stream, OBJECT_STREAM)
    destroy(stream);
}

/* ---- Queries ---- */

void gt_hipDeviceGetStreamPriorityRange(int *lowest, int *highest) {
  if (lowest)
    *lowest = LOWEST_PRIORITY;
  if (highest)
    *highest = HIGHEST_PRIORITY;
}

void gt_hipStreamGetFlags(hipStream_t handle, unsigned *flags) {
  const Stream *stream = stream_of(handle);
  require_value(flags && (handle || stream != &null_stream));
  *flags = stream->flags;
}

void gt_hipStreamGetPriority(hipStream_t stream, int *priority) {
  require_value(priority);
  *priority = stream_of(stream)->priority;
}

void gt_hipStreamGetDevice(hipStream_t stream, hipDevice_t *device) {
  stream_of(stream);
  gt_hipGetDevice(device);
}

int hipGetStreamDeviceId(hipStream_t stream) {
  Call call;
  RUN_CALL(&call, NEEDS_DEVICE, stream_of(stream));
  return call.error == hipSuccess ? 0 : -1;
}

/* ---- Waiting ---- */

void gt_hipStreamSynchronize(hipStream_t handle) {
  const Stream *stream = stream_of(handle);
  gt_hip_refuse_if_captured(&stream->point, hipErrorStreamCaptureUnsupported);
  if (stream != &null_stream)
    gt_hip_refuse_in_strict_capture();
  gt_hip_wait();
}

void gt_hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data) {
  require_value(function);
  gt_hip_enqueue(stream_of(stream), (Operation){hipGraphNodeTypeHost, .host = {function, data}});
}

void gt_hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data,
                             unsigned flags) {
  require_value(callback && !flags);
  gt_hip_refuse_if_captured(&stream_of(stream)->point, hipErrorStreamCaptureUnsupported);
  hipError_t status = gt_hip.kernel_failure;
  gt_hip_unlock();
  callback(stream, status, data);
  gt_hip_lock();
}
