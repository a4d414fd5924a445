/* Events. Their times are those of the session's simulated clock. */
#include "runtime/hip/streams.h"

#include <stdlib.h>

static Event *event_of(hipEvent_t handle) {
  return gt_hip_get(OBJECT_EVENT, handle, hipErrorInvalidHandle);
}

void gt_hipEventCreateWithFlags(hipEvent_t *handle, unsigned flags) {
  const unsigned releases =
      hipEventReleaseToDevice | hipEventReleaseToSystem | hipEventDisableSystemFence;
  const unsigned others = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;
  require_value(handle && !(flags & ~(releases | others)) && count_ones(flags & releases) <= 1);
  require_value(!(flags & hipEventInterprocess) || flags & hipEventDisableTiming);
  Event *event = gt_hip_create(OBJECT_EVENT, sizeof *event, NULL);
  event->flags = flags;
  *handle = event->object.handle;
}

void gt_hipEventCreate(hipEvent_t *event) {
  gt_hipEventCreateWithFlags(event, 0);
}

static void destroy(Event *event) {
  free((void *)event->point.frontier.items);
  gt_hip_destroy(event);
}

void gt_hipEventDestroy(hipEvent_t event) {
  require(event, hipErrorInvalidHandle);
  destroy(gt_hip_get(OBJECT_EVENT, event, hipErrorContextIsDestroyed));
}

void gt_hip_reset_events(void) {
  FOR_EACH_OBJECT (Event, event, OBJECT_EVENT)
    destroy(event);
}

void gt_hip_stamp(Event *event) {
  event->is_recorded = true;
  event->ns = gt_hip.session.now_ns;
  event->point.capture = NULL;
}

/* In a capture, a record or a wait only joins streams, unless it is external. */

void gt_hipEventRecordWithFlags(hipEvent_t handle, hipStream_t stream_handle, unsigned flags) {
  require_value(flags <= hipEventRecordExternal);
  Event *event = event_of(handle);
  Stream *stream = gt_hip_stream(stream_handle, hipErrorContextIsDestroyed);
  if (!gt_hip_capture_record(event, stream) || flags)
    gt_hip_enqueue(stream, (Operation){hipGraphNodeTypeEventRecord, .event = handle});
}

void gt_hipEventRecord(hipEvent_t event, hipStream_t stream) {
  gt_hipEventRecordWithFlags(event, stream, 0);
}

void gt_hipStreamWaitEvent(hipStream_t stream_handle, hipEvent_t handle, unsigned flags) {
  require_value(flags <= (HIP_MAJOR >= 6 ? hipEventWaitExternal : 0));
  const Event *event = event_of(handle);
  Stream *stream = gt_hip_stream(stream_handle, hipErrorInvalidHandle);
  if (flags)
    gt_hip_enqueue(stream, (Operation){hipGraphNodeTypeWaitEvent, .event = handle});
  else
    gt_hip_capture_wait(stream, event);
}

void gt_hipEventSynchronize(hipEvent_t event) {
  gt_hip_refuse_if_captured(&event_of(event)->point, hipErrorCapturedEvent);
  gt_hip_wait();
}

void gt_hipEventElapsedTime(float *milliseconds, hipEvent_t start_handle, hipEvent_t stop_handle) {
  require_value(milliseconds);
  const Event *start = event_of(start_handle), *stop = event_of(stop_handle);
  require(start->is_recorded && stop->is_recorded &&
              !((start->flags | stop->flags) & hipEventDisableTiming),
          hipErrorInvalidHandle);
  *milliseconds = (float)((stop->ns - start->ns) / 1e6);
}
