/* Events: their status, callbacks and times. */
#include "runtime/opencl/icd.h"

static void destroy_event(void *object) {
  cl_event event = object;
  for (Callback *callback; (callback = event->callbacks); free(callback))
    event->callbacks = callback->next;
}

cl_event icd_create_event(void *owner, cl_command_type type) {
  cl_event event = icd_create(KIND_EVENT, sizeof *event, owner, destroy_event);
  if (event) {
    event->type = type;
    event->status = type == CL_COMMAND_USER ? CL_SUBMITTED : CL_QUEUED;
  }
  return event;
}

/* A status counts down to CL_COMPLETE, and an error is below that. */
static void make_callbacks_due(cl_event event) {
  for (cl_int stage = CL_SUBMITTED; stage >= MAX(event->status, CL_COMPLETE); stage--) {
    for (Callback **link = &event->callbacks, *callback; (callback = *link);) {
      if (callback->status != stage) {
        link = &callback->next;
        continue;
      }
      *link = callback->next;
      if (event->status < CL_COMPLETE)
        callback->status = event->status;
      icd_make_due(callback);
    }
  }
}

void icd_set_status(cl_event event, cl_int status) {
  event->status = status;
  make_callbacks_due(event);
  icd_wake();
}

static void call_back(const Callback *callback) {
  callback->of_event(callback->subject, callback->status, callback->user_data);
}

cl_int clSetEventCallback(cl_event event, cl_int status,
                          void(CL_CALLBACK *notify)(cl_event, cl_int, void *), void *user_data) {
  LOCKED;
  TRY(icd_check(event, KIND_EVENT));
  if (!notify || status < CL_COMPLETE || status > CL_SUBMITTED)
    return CL_INVALID_VALUE;
  TRY(icd_add_callback(&event->callbacks, (Callback){.call = call_back,
                                                     .of_event = notify,
                                                     .subject = event,
                                                     .user_data = user_data,
                                                     .holds_subject = true,
                                                     .status = status}));
  make_callbacks_due(event);
  return CL_SUCCESS;
}

/* ---- The user's ---- */

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret) {
  LOCKED;
  if (!icd_is(context, KIND_CONTEXT))
    return outcome(NULL, CL_INVALID_CONTEXT, errcode_ret);
  cl_event event = icd_create_event(context, CL_COMMAND_USER);
  return outcome(event, event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
  LOCKED;
  if (!icd_is(event, KIND_EVENT) || event->type != CL_COMMAND_USER)
    return CL_INVALID_EVENT;
  if (status > CL_COMPLETE)
    return CL_INVALID_VALUE;
  if (event->status <= CL_COMPLETE)
    return CL_INVALID_OPERATION;
  icd_set_status(event, status);
  icd_run_ready_commands();
  return CL_SUCCESS;
}

/* ---- Waiting ---- */

cl_int icd_check_events(cl_uint count, const cl_event *events) {
  if (!count || !events)
    return CL_INVALID_VALUE;
  for (cl_uint i = 0; i < count; i++) {
    TRY(icd_check(events[i], KIND_EVENT));
    if (events[i]->base.context != events[0]->base.context)
      return CL_INVALID_CONTEXT;
  }
  return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
  LOCKED;
  TRY(icd_check_events(count, events));
  bool has_failed = false;
  /* A callback may release one while this waits. */
  for (cl_uint i = 0; i < count; i++)
    icd_hold(events[i]);
  for (cl_uint i = 0; i < count; i++) {
    while (events[i]->status > CL_COMPLETE)
      icd_sleep();
    has_failed |= events[i]->status < CL_COMPLETE;
  }
  for (cl_uint i = 0; i < count; i++)
    icd_drop(events[i]);
  return has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

/* ---- Queries ---- */

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value,
                      size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(event, KIND_EVENT));
  switch (name) {
  case CL_EVENT_COMMAND_QUEUE:
    return ANSWER(query, cl_command_queue, event->queue);
  case CL_EVENT_CONTEXT:
    return ANSWER(query, cl_context, event->base.context);
  case CL_EVENT_COMMAND_TYPE:
    return ANSWER(query, cl_command_type, event->type);
  case CL_EVENT_COMMAND_EXECUTION_STATUS:
    return ANSWER(query, cl_int, event->status);
  case CL_EVENT_REFERENCE_COUNT:
    return ANSWER(query, cl_uint, event->base.references);
  }
  return CL_INVALID_VALUE;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void *value,
                               size_t *size_ret) {
  LOCKED;
  Query query = {room, value, size_ret};
  TRY(icd_check(event, KIND_EVENT));
  if (!event->is_profiled || event->status != CL_COMPLETE)
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  switch (name) {
  case CL_PROFILING_COMMAND_QUEUED:
    return ANSWER(query, cl_ulong, event->queued_ns);
  case CL_PROFILING_COMMAND_SUBMIT:
  case CL_PROFILING_COMMAND_START:
    return ANSWER(query, cl_ulong, event->start_ns);
  case CL_PROFILING_COMMAND_END:
    return ANSWER(query, cl_ulong, event->end_ns);
  }
  return CL_INVALID_VALUE;
}
