/* The order of commands, callbacks, times and threads.
 *
 * RUN: gputd exec -- opencl-events
 * END. */
#include "Inputs/host.h"

#include <pthread.h>

static cl_program program;

static cl_int status_of(cl_event event) {
  cl_int status;
  OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  return status;
}

/* Appends a decimal digit to the kernel's number. `after` may be NULL. */
static cl_event append(cl_command_queue on, cl_kernel kernel, cl_int digit, cl_event after) {
  cl_event event;
  OK(clSetKernelArg(kernel, 1, sizeof digit, &digit));
  OK(clEnqueueTask(on, kernel, after != NULL, after ? &after : NULL, &event));
  return event;
}

static cl_mem new_number(void) {
  return new_buffer(sizeof(cl_int), &(cl_int){0});
}

/* A command keeps its arguments as they were, and its objects alive. */
static void test_in_order(void) {
  cl_mem number = new_number(), copy = new_number();
  cl_kernel kernel = new_kernel(program, "append", number);
  cl_event gate = clCreateUserEvent(context, &error);
  append(queue, kernel, 1, gate);
  cl_event second = append(queue, kernel, 2, NULL);
  OK(clEnqueueCopyBuffer(queue, number, copy, 0, 0, sizeof(cl_int), ALONE));
  OK(clReleaseKernel(kernel));
  OK(clReleaseMemObject(number));
  CHECK_EQUAL(status_of(second), CL_QUEUED);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK_EQUAL(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  CHECK_EQUAL(int_at(copy, 0), 12);
}

static void test_out_of_order(void) {
  cl_command_queue loose =
      clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &error);
  cl_mem number = new_number();
  cl_kernel kernel = new_kernel(program, "append", number);
  cl_event gate = clCreateUserEvent(context, &error), marker;
  append(loose, kernel, 1, gate);
  OK(clEnqueueMarker(loose, &marker));
  cl_event early = append(loose, kernel, 2, NULL);
  OK(clEnqueueBarrier(loose));
  append(loose, kernel, 3, NULL);
  OK(clWaitForEvents(1, &early));
  CHECK_EQUAL(status_of(marker), CL_QUEUED);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(loose));
  CHECK_EQUAL(int_at(number, 0), 213);
  CHECK_EQUAL(clGetEventProfilingInfo(early, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
              CL_PROFILING_INFO_NOT_AVAILABLE);
}

/* It calls the API, which it could not do under a lock. */
static void CL_CALLBACK note_status(cl_event event, cl_int status, void *noted) {
  CHECK(status_of(event) <= status);
  *(cl_int *)noted = status;
}

static void test_failure(void) {
  cl_mem number = new_number();
  cl_event gate = clCreateUserEvent(context, &error);
  cl_event event = append(queue, new_kernel(program, "append", number), 1, gate);
  cl_int noted = CL_QUEUED;
  OK(clSetEventCallback(event, CL_COMPLETE, note_status, &noted));
  CHECK_EQUAL(noted, CL_QUEUED);
  OK(clSetUserEventStatus(gate, -1));
  CHECK(noted < 0);
  CHECK_EQUAL(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK_EQUAL(clEnqueueReadBuffer(queue, number, true, 0, sizeof noted, &noted, 1, &gate, NULL),
              CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK_EQUAL(int_at(number, 0), 0);
}

static cl_ulong time_of(cl_event event, cl_profiling_info which) {
  cl_ulong ns;
  OK(clGetEventProfilingInfo(event, which, sizeof ns, &ns, NULL));
  return ns;
}

static void test_times(void) {
  cl_kernel kernel = new_kernel(program, "append", new_number());
  cl_event first = append(queue, kernel, 1, NULL), second = append(queue, kernel, 1, NULL);
  cl_int noted = CL_QUEUED;
  OK(clSetEventCallback(first, CL_RUNNING, note_status, &noted));
  CHECK_EQUAL(noted, CL_RUNNING);
  CHECK(time_of(first, CL_PROFILING_COMMAND_QUEUED) <= time_of(first, CL_PROFILING_COMMAND_START));
  CHECK(time_of(first, CL_PROFILING_COMMAND_START) < time_of(first, CL_PROFILING_COMMAND_END));
  CHECK(time_of(first, CL_PROFILING_COMMAND_END) <= time_of(second, CL_PROFILING_COMMAND_START));
}

/* Each blocks on the shared queue until the main thread opens the gate. */
static void *work(void *gate) {
  for (cl_int round = 0; round < 200; round++) {
    cl_mem number = new_buffer(sizeof round, &round);
    cl_kernel kernel = new_kernel(program, "append", number);
    OK(clReleaseEvent(append(queue, kernel, 7, gate)));
    CHECK_EQUAL(int_at(number, 0), round * 10 + 7);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(number));
  }
  return NULL;
}

static void test_threads(void) {
  cl_event gate = clCreateUserEvent(context, &error);
  pthread_t threads[4];
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    CHECK_EQUAL(pthread_create(&threads[i], NULL, work, gate), 0);
  OK(clReleaseProgram(built("kernel void meanwhile(void) {}", "")));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    pthread_join(threads[i], NULL);
}

int main(void) {
  open_device();
  program = built("kernel void append(global int *n, int digit) { *n = *n * 10 + digit; }", "");
  test_in_order();
  test_out_of_order();
  test_failure();
  test_times();
  test_threads();
  return 0;
}
