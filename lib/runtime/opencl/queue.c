/* Command queues, and the commands that only order others. */
#include "runtime/opencl/icd.h"

static cl_int check_queue(cl_context context, cl_device_id device,
                          cl_command_queue_properties properties) {
  TRY(icd_check(context, KIND_CONTEXT));
  TRY(icd_check_devices(1, &device));
  return properties & ~QUEUE_PROPERTIES ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
  LOCKED;
  cl_int error = check_queue(context, device, properties);
  if (error != CL_SUCCESS)
    return outcome(NULL, error, errcode_ret);
  cl_command_queue queue = icd_create(KIND_QUEUE, sizeof *queue, context, NULL);
  if (!queue)
    return outcome(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
  queue->properties = properties;
  queue->track = icd_device.num_queues++;
  return outcome(queue, CL_SUCCESS, errcode_ret);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t room,
                             void *value, size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(queue, KIND_QUEUE));
  switch (name) {
  case CL_QUEUE_CONTEXT:
    return ANSWER(query, cl_context, queue->base.context);
  case CL_QUEUE_DEVICE:
    return ANSWER(query, cl_device_id, &icd_device);
  case CL_QUEUE_REFERENCE_COUNT:
    return ANSWER(query, cl_uint, queue->base.references);
  case CL_QUEUE_PROPERTIES:
    return ANSWER(query, cl_command_queue_properties, queue->properties);
  }
  return CL_INVALID_VALUE;
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old_properties) {
  LOCKED;
  TRY(icd_check(queue, KIND_QUEUE));
  if (properties & ~QUEUE_PROPERTIES)
    return CL_INVALID_VALUE;
  if (old_properties)
    *old_properties = queue->properties;
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    icd_finish(queue);
  queue->properties = enable ? queue->properties | properties : queue->properties & ~properties;
  return CL_SUCCESS;
}

/* Whatever could run has run. */
cl_int clFlush(cl_command_queue queue) {
  LOCKED;
  return icd_check(queue, KIND_QUEUE);
}

cl_int clFinish(cl_command_queue queue) {
  LOCKED;
  TRY(icd_check(queue, KIND_QUEUE));
  icd_finish(queue);
  return CL_SUCCESS;
}

/* ---- Markers and barriers ---- */

static cl_int enqueue_order(Request request) {
  LOCKED;
  TRY(icd_check(request.queue, KIND_QUEUE));
  return icd_enqueue(request, (Work){0});
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint num_waits, const cl_event *waits,
                                   cl_event *event) {
  return enqueue_order((Request){queue, CL_COMMAND_MARKER, num_waits, waits, event, false});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint num_waits,
                                    const cl_event *waits, cl_event *event) {
  return enqueue_order((Request){queue, CL_COMMAND_BARRIER, num_waits, waits, event, false});
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event) {
  TRY(clFlush(queue));
  return event ? clEnqueueMarkerWithWaitList(queue, 0, NULL, event) : CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events) {
  LOCKED;
  TRY(icd_check(queue, KIND_QUEUE));
  TRY(icd_check_events(count, events));
  return icd_enqueue((Request){queue, CL_COMMAND_BARRIER, count, events, NULL, false}, (Work){0});
}
