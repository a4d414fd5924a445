/* Streams, events, and the operations that they order. An operation runs when it is enqueued,
 * unless its stream is being captured into a graph. */
#ifndef GPUTD_RUNTIME_HIP_STREAMS_H
#define GPUTD_RUNTIME_HIP_STREAMS_H

#include "runtime/hip/modules.h"

typedef struct Graph Graph;

typedef struct NodeList {
  hipGraphNode_t *items;
  size_t count;
} NodeList;

/* Where a stream or an event stands in a capture. It means nothing once that has ended. */
typedef struct CapturePoint {
  void *capture;
  NodeList frontier; /* What the next operation will depend on. */
} CapturePoint;

typedef struct Stream {
  Object object;
  unsigned flags, queue; /* The null stream's queue is 0. */
  int priority;
  CapturePoint point;
} Stream;

typedef struct Event {
  Object object;
  unsigned flags;
  bool is_recorded;
  double ns;
  CapturePoint point;
} Event;

/* ---- operations.c ---- */

typedef struct KernelCall {
  hipFunction_t function;
  KernelRun run;
  void **arguments; /* One for each parameter. */
} KernelCall;

typedef struct Operation {
  hipGraphNodeType type;
  union {
    KernelCall kernel;
    hipMemcpy3DParms copy;
    Fill fill;
    hipHostNodeParams host;
    Graph *graph;
    hipEvent_t event;
    hipMemAllocNodeParams memory; /* To free, only `dptr`. */
  };
} Operation;

/* Runs one that has been checked. `frees_on_launch` is hipGraphInstantiateFlagAutoFreeOnLaunch. */
void gt_hip_run(const Operation *operation, unsigned queue, bool frees_on_launch);
/* A graph's allocation, which gets its address here, and its end. */
Operation gt_hip_allocation_operation(hipMemAllocNodeParams *wanted);
Operation gt_hip_free_operation(void *pointer);
/* A copy that owns all it points to, for a graph, and its end. */
Operation gt_hip_keep(Operation operation);
void gt_hip_drop(const Operation *operation);

/* ---- launch.c ---- */

/* Checks the launch. The arguments come as in hipModuleLaunchKernel, and last as long as the call.
 */
Operation gt_hip_kernel_operation(const Function *function, KernelRun run, void **arguments,
                                  void **extra);
KernelRun gt_hip_grid(dim3 workgroups, dim3 workgroup_size, size_t dynamic_lds);
void gt_hip_run_kernel(const KernelCall *call, unsigned queue);

/* ---- streams.c ---- */

/* Also for the null stream and the thread's own. */
Stream *gt_hip_stream(hipStream_t handle, hipError_t error);
void gt_hip_enqueue(Stream *stream, Operation operation);
/* What waiting for the device comes to: it fails if a kernel has been stopped. */
void gt_hip_wait(void);
void gt_hip_reset_streams(void);

/* ---- events.c ---- */

void gt_hip_stamp(Event *event);
void gt_hip_reset_events(void);

/* ---- capture.c ---- */

bool gt_hip_is_captured(const CapturePoint *point);
/* Adds a node to the graph that the stream is being captured into. */
void gt_hip_capture(Stream *stream, Operation operation);
/* False if the stream is not being captured. */
bool gt_hip_capture_record(Event *event, const Stream *stream);
/* If the event is in a capture, the stream joins it there. */
void gt_hip_capture_wait(Stream *stream, const Event *event);
/* The stream is about to be destroyed. */
void gt_hip_abandon_capture(const Stream *stream);

/* Each of these fails the call, and spoils the captures that are in its way. */

/* For a call that would wait for this stream or event. */
void gt_hip_refuse_if_captured(const CapturePoint *point, hipError_t error);
/* For a call that would wait for all streams. */
void gt_hip_refuse_in_any_capture(hipError_t error);
/* For a call such as hipMalloc, which the modes of the thread and of the captures may allow. */
void gt_hip_refuse_in_strict_capture(void);

#endif
