/* Turns the work of streams into a graph. */
#include "runtime/hip/graphs.h"

#include <pthread.h>

typedef struct Capture {
  Object object;
  hipGraph_t graph;
  bool owns_graph, is_spoiled;
  const Stream *origin;
  hipStreamCaptureMode mode;
  pthread_t thread;
} Capture;

static _Thread_local hipStreamCaptureMode thread_mode;

static Capture *capture_at(const CapturePoint *point) {
  return gt_hip_find(OBJECT_CAPTURE, point->capture);
}

bool gt_hip_is_captured(const CapturePoint *point) {
  return capture_at(point);
}

static Stream *stream_of(hipStream_t handle) {
  return gt_hip_stream(handle, hipErrorContextIsDestroyed);
}

static bool is_null_stream(const Stream *stream) {
  return !stream->queue;
}

static void move_to(CapturePoint *point, const Capture *capture, const hipGraphNode_t *nodes,
                    size_t count) {
  point->capture = capture->object.handle;
  point->frontier.count = 0;
  gt_hip_merge(&point->frontier, nodes, count);
}

/* ---- What is captured ---- */

void gt_hip_capture(Stream *stream, Operation operation) {
  const Capture *capture = capture_at(&stream->point);
  require(!capture->is_spoiled, hipErrorStreamCaptureInvalidated);
  NodeList frontier = stream->point.frontier;
  Node *node = gt_hip_add_node(graph_of(capture->graph), frontier.items, frontier.count, operation);
  move_to(&stream->point, capture, &node->object.handle, 1);
}

bool gt_hip_capture_record(Event *event, const Stream *stream) {
  const Capture *capture = capture_at(&stream->point);
  if (capture)
    move_to(&event->point, capture, stream->point.frontier.items, stream->point.frontier.count);
  return capture;
}

void gt_hip_capture_wait(Stream *stream, const Event *event) {
  const Capture *capture = capture_at(&event->point), *own = capture_at(&stream->point);
  if (!capture)
    return;
  require(!is_null_stream(stream), hipErrorInvalidHandle);
  if (own != capture) {
    gt_hip_refuse_if_captured(&stream->point, hipErrorStreamCaptureMerge);
    move_to(&stream->point, capture, NULL, 0);
  }
  gt_hip_merge(&stream->point.frontier, event->point.frontier.items, event->point.frontier.count);
}

/* ---- What cannot be ---- */

void gt_hip_refuse_if_captured(const CapturePoint *point, hipError_t error) {
  Capture *capture = capture_at(point);
  if (!capture)
    return;
  capture->is_spoiled = true;
  gt_hip_fail(error);
}

void gt_hip_refuse_in_any_capture(hipError_t error) {
  FOR_EACH_OBJECT (Capture, capture, OBJECT_CAPTURE)
    capture->is_spoiled = true;
  require(!gt_hip_newest(OBJECT_CAPTURE), error);
}

static bool binds_this_thread(const Capture *capture) {
  if (capture->mode == hipStreamCaptureModeRelaxed || thread_mode == hipStreamCaptureModeRelaxed)
    return false;
  return pthread_equal(capture->thread, pthread_self()) ||
         (capture->mode == hipStreamCaptureModeGlobal && thread_mode == hipStreamCaptureModeGlobal);
}

void gt_hip_refuse_in_strict_capture(void) {
  bool is_allowed = true;
  FOR_EACH_OBJECT (Capture, capture, OBJECT_CAPTURE) {
    if (binds_this_thread(capture)) {
      capture->is_spoiled = true;
      is_allowed = false;
    }
  }
  require(is_allowed, hipErrorStreamCaptureUnsupported);
}

void gt_hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  require_value(mode && (unsigned)*mode <= hipStreamCaptureModeRelaxed);
  hipStreamCaptureMode old = thread_mode;
  thread_mode = *mode;
  *mode = old;
}

/* ---- Beginning and ending ---- */

static Capture *begin(Stream *stream, hipStreamCaptureMode mode) {
  require(!is_null_stream(stream), hipErrorStreamCaptureUnsupported);
  require_value((unsigned)mode <= hipStreamCaptureModeRelaxed);
  require(!capture_at(&stream->point), hipErrorIllegalState);
  Capture *capture = gt_hip_create(OBJECT_CAPTURE, sizeof *capture, NULL);
  capture->origin = stream;
  capture->mode = mode;
  capture->thread = pthread_self();
  move_to(&stream->point, capture, NULL, 0);
  return capture;
}

void gt_hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  Capture *capture = begin(stream_of(stream), mode);
  gt_hipGraphCreate(&capture->graph, 0);
  capture->owns_graph = true;
}

void gt_hipStreamBeginCaptureToGraph(hipStream_t handle, hipGraph_t graph,
                                     const hipGraphNode_t *dependencies,
                                     const hipGraphEdgeData *edges, size_t count,
                                     hipStreamCaptureMode mode) {
  require(!edges, hipErrorNotSupported);
  gt_hip_check_nodes(graph_of(graph), dependencies, count);
  Stream *stream = stream_of(handle);
  begin(stream, mode)->graph = graph;
  gt_hip_merge(&stream->point.frontier, dependencies, count);
}

static void discard(Capture *capture) {
  Graph *graph = gt_hip_find(OBJECT_GRAPH, capture->graph);
  if (graph && capture->owns_graph)
    gt_hip_destroy_graph(graph);
  gt_hip_destroy(capture);
}

void gt_hip_abandon_capture(const Stream *stream) {
  Capture *capture = capture_at(&stream->point);
  if (capture && capture->origin == stream)
    discard(capture);
}

/* Sets the `position` of each node that these wait for, and of themselves. */
static void mark_ancestors(const Graph *graph, NodeList nodes) {
  for (size_t i = 0; i < graph->nodes.count; i++)
    node_at(graph, i)->position = gt_hip_lists(nodes, graph->nodes.items[i]);
  for (size_t i = graph->nodes.count; i-- > 0;) {
    const Node *node = node_at(graph, i);
    for (size_t j = 0; node->position && j < node->dependencies.count; j++)
      node_of(node->dependencies.items[j])->position = true;
  }
}

/* Whether the stream that began the capture waits for all that the others have done. */
static bool is_joined(const Capture *capture) {
  Graph *graph = graph_of(capture->graph);
  gt_hip_sort(graph);
  mark_ancestors(graph, capture->origin->point.frontier);
  FOR_EACH_OBJECT (Stream, stream, OBJECT_STREAM) {
    NodeList frontier = stream->point.frontier;
    for (size_t i = 0; capture_at(&stream->point) == capture && i < frontier.count; i++) {
      const Node *node = gt_hip_find(OBJECT_NODE, frontier.items[i]);
      if (node && !node->position)
        return false;
    }
  }
  return true;
}

void gt_hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph) {
  require_value(graph);
  const Stream *stream = stream_of(handle);
  Capture *capture = capture_at(&stream->point);
  require(capture, hipErrorIllegalState);
  require(capture->origin == stream, hipErrorStreamCaptureUnmatched);
  require(capture->mode == hipStreamCaptureModeRelaxed ||
              pthread_equal(capture->thread, pthread_self()),
          hipErrorStreamCaptureWrongThread);
  hipError_t error = capture->is_spoiled  ? hipErrorStreamCaptureInvalidated
                     : is_joined(capture) ? hipSuccess
                                          : hipErrorStreamCaptureUnjoined;
  *graph = error ? NULL : capture->graph;
  capture->owns_graph &= error != hipSuccess;
  discard(capture);
  require(error == hipSuccess, error);
}

/* ---- Queries ---- */

static bool captures_a_blocking_stream(void) {
  FOR_EACH_OBJECT (Capture, capture, OBJECT_CAPTURE) {
    if (!(capture->origin->flags & hipStreamNonBlocking))
      return true;
  }
  return false;
}

void gt_hipStreamGetCaptureInfo_v2(hipStream_t handle, hipStreamCaptureStatus *status,
                                   unsigned long long *id, hipGraph_t *graph,
                                   const hipGraphNode_t **dependencies, size_t *count) {
  require_value(status);
  const Stream *stream = stream_of(handle);
  require(!is_null_stream(stream) || !captures_a_blocking_stream(), hipErrorStreamCaptureImplicit);
  const Capture *capture = capture_at(&stream->point);
  *status = !capture              ? hipStreamCaptureStatusNone
            : capture->is_spoiled ? hipStreamCaptureStatusInvalidated
                                  : hipStreamCaptureStatusActive;
  if (!capture || capture->is_spoiled)
    return;
  if (id)
    *id = (uintptr_t)capture->object.handle;
  if (graph)
    *graph = capture->graph;
  if (dependencies)
    *dependencies = stream->point.frontier.items;
  if (count)
    *count = stream->point.frontier.count;
}

void gt_hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status,
                                unsigned long long *id) {
  gt_hipStreamGetCaptureInfo_v2(stream, status, id, NULL, NULL, NULL);
}

void gt_hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  gt_hipStreamGetCaptureInfo(stream, status, NULL);
}

void gt_hipStreamUpdateCaptureDependencies(hipStream_t handle, hipGraphNode_t *nodes, size_t count,
                                           unsigned flags) {
  Stream *stream = stream_of(handle);
  const Capture *capture = capture_at(&stream->point);
  require(capture, hipErrorIllegalState);
  require_value(flags <= hipStreamSetCaptureDependencies);
  gt_hip_check_nodes(graph_of(capture->graph), nodes, count);
  /* They may be part of the very list that they replace. */
  hipGraphNode_t *copy = NEW_ARRAY(&gt_hip_call()->arena, hipGraphNode_t, count);
  for (size_t i = 0; i < count; i++)
    copy[i] = nodes[i];
  if (flags == hipStreamSetCaptureDependencies)
    stream->point.frontier.count = 0;
  gt_hip_merge(&stream->point.frontier, copy, count);
}
