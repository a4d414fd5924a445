/* A command runs as soon as it may, on the thread that enqueues it or that ends the user event it
 * waits for. So one waits only for a user event, or behind a command that does. */
#include "runtime/opencl/icd.h"

#include <math.h>

typedef struct Command {
  struct Command *next;
  cl_event event;
  cl_int (*run)(const void *data, unsigned track);
  void *data;
  size_t num_waits, num_held;
  void *held[]; /* The events that it waits for, and then what it uses. */
} Command;

/* Of all queues, in the order of their coming. None can depend on a later one. */
static Command *waiting, **waiting_end = &waiting;

/* Whole nanoseconds, so that all work takes some. */
static cl_ulong read_clock(void) {
  return (cl_ulong)(icd_device.session.now_ns = ceil(icd_device.session.now_ns));
}

static Command *create_command(Request request, Work work) {
  Command *command =
      calloc(1, sizeof *command + (request.num_waits + work.num_uses) * sizeof(void *));
  void *data = malloc(MAX(work.size, 1));
  cl_event event = command && data ? icd_create_event(request.queue, request.type) : NULL;
  if (!event) {
    free(command);
    free(data);
    return NULL;
  }
  event->queue = request.queue;
  event->is_profiled = request.queue->properties & CL_QUEUE_PROFILING_ENABLE;
  event->queued_ns = read_clock();
  command->event = event;
  command->run = work.run;
  command->data = work.size ? memcpy(data, work.data, work.size) : data;
  command->num_waits = request.num_waits;
  for (size_t i = 0; i < request.num_waits; i++)
    command->held[command->num_held++] = request.waits[i];
  for (size_t i = 0; i < work.num_uses; i++)
    if (work.uses[i])
      command->held[command->num_held++] = work.uses[i];
  for (size_t i = 0; i < command->num_held; i++)
    icd_hold(command->held[i]);
  icd_hold(event);
  return command;
}

static void destroy_command(Command *command) {
  for (size_t i = 0; i < command->num_held; i++)
    icd_drop(command->held[i]);
  icd_drop(command->event);
  free(command->data);
  free(command);
}

/* The queue's counts must be of the commands before this one. */
static bool is_ready(const Command *command) {
  cl_command_queue queue = command->event->queue;
  cl_command_type type = command->event->type;
  bool follows_all =
      !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
      ((type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER) && !command->num_waits);
  if (follows_all ? queue->num_waiting : queue->num_waiting_barriers)
    return false;
  for (size_t i = 0; i < command->num_waits; i++)
    if (((cl_event)command->held[i])->status > CL_COMPLETE)
      return false;
  return true;
}

static cl_int perform(const Command *command) {
  for (size_t i = 0; i < command->num_waits; i++)
    if (((cl_event)command->held[i])->status < CL_COMPLETE)
      return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  cl_int error = command->run ? command->run(command->data, command->event->queue->track) : 0;
  if (error != CL_SUCCESS)
    icd_notify(command->event->base.context, "a command was stopped; standard error says why");
  return error;
}

static void run_or_keep(Command *command) {
  cl_event event = command->event;
  if (!is_ready(command)) {
    event->queue->num_waiting++;
    event->queue->num_waiting_barriers += event->type == CL_COMMAND_BARRIER;
    command->next = NULL;
    *waiting_end = command;
    waiting_end = &command->next;
    return;
  }
  event->start_ns = read_clock();
  cl_int status = perform(command);
  event->end_ns = read_clock();
  icd_set_status(event, status);
  destroy_command(command);
}

void icd_run_ready_commands(void) {
  Command *command = waiting;
  waiting = NULL;
  waiting_end = &waiting;
  for (const Command *each = command; each; each = each->next)
    each->event->queue->num_waiting = each->event->queue->num_waiting_barriers = 0;
  for (Command *next; command; command = next) {
    next = command->next;
    run_or_keep(command);
  }
}

static cl_int check_waits(Request request) {
  if (!request.num_waits != !request.waits)
    return CL_INVALID_EVENT_WAIT_LIST;
  for (cl_uint i = 0; i < request.num_waits; i++) {
    if (!icd_is(request.waits[i], KIND_EVENT))
      return CL_INVALID_EVENT_WAIT_LIST;
    if (request.waits[i]->base.context != request.queue->base.context)
      return CL_INVALID_CONTEXT;
  }
  return CL_SUCCESS;
}

/* A command's own failure is returned if it is known by now, since few programs look at events.
 * That of an event before it is for a blocking call only. */
cl_int icd_enqueue(Request request, Work work) {
  TRY(check_waits(request));
  Command *command = create_command(request, work);
  if (!command)
    return CL_OUT_OF_HOST_MEMORY;
  cl_event event = command->event;
  run_or_keep(command);
  while (request.blocks && event->status > CL_COMPLETE)
    icd_sleep();
  cl_int error = MIN(event->status, CL_SUCCESS);
  if (error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && !request.blocks)
    error = CL_SUCCESS;
  if (request.event && error == CL_SUCCESS)
    *request.event = event;
  else
    icd_release(event, KIND_EVENT);
  return error;
}

void icd_finish(cl_command_queue queue) {
  icd_hold(queue);
  while (queue->num_waiting)
    icd_sleep();
  icd_drop(queue);
}
