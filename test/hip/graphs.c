/* Graphs, built by hand and captured.
 *
 * RUN: %device --offload-arch=gfx1100 %S/Inputs/kernels.hip -o %t.co && %host -o %t
 * RUN: gputd exec -- %t %t.co 2>&1 | count 0
 */
#include "Inputs/host.h"

static hipFunction_t add, multiply;
static hipStream_t stream, other;
static hipEvent_t event;
static int *data;

static hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t exec;
  OK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
  return exec;
}

static int result_of(hipGraphExec_t exec) {
  OK(hipMemsetD32(data, 1, COUNT));
  OK(hipGraphLaunch(exec, stream));
  return last_of(data);
}

#define PARAMS(function, value)                                                                    \
  (&(hipKernelNodeParams){.func = (function),                                                      \
                          .gridDim = {1, 1, 1},                                                    \
                          .blockDim = {COUNT, 1, 1},                                               \
                          .kernelParams = (void *[]){&data, &(int){value}}})

static void double_it(void *value) {
  *(int *)value *= 2;
}

static void by_hand(void) {
  hipGraph_t graph, clone, outer;
  hipGraphNode_t sum, product, copy, host, found, roots[2];
  int on_host = 0;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddKernelNode(&product, graph, NULL, 0, PARAMS(multiply, 10)));
  OK(hipGraphAddKernelNode(&sum, graph, NULL, 0, PARAMS(add, 2)));
  OK(hipGraphAddDependencies(graph, &sum, &product, 1));
  FAILS(hipGraphAddDependencies(graph, &sum, &product, 1), hipErrorInvalidValue);
  OK(hipGraphAddMemcpyNode1D(&copy, graph, &product, 1, &on_host, data, 4, hipMemcpyDeviceToHost));
  OK(hipGraphAddHostNode(&host, graph, &copy, 1, &(hipHostNodeParams){double_it, &on_host}));
  size_t count = 2;
  OK(hipGraphGetRootNodes(graph, roots, &count));
  CHECK(count == 1 && roots[0] == sum && !roots[1]);
  hipGraphNodeType type;
  OK(hipGraphNodeGetType(host, &type));
  CHECK_EQUAL(type, hipGraphNodeTypeHost);

  hipGraphExec_t exec = instantiate(graph);
  CHECK_EQUAL(result_of(exec), 30);
  CHECK_EQUAL(on_host, 60);
  OK(hipGraphKernelNodeSetParams(sum, PARAMS(add, 3)));
  CHECK_EQUAL(result_of(exec), 30);
  OK(hipGraphExecKernelNodeSetParams(exec, sum, PARAMS(add, 4)));
  CHECK_EQUAL(result_of(exec), 50);
  hipGraphExecUpdateResult result;
  OK(hipGraphExecUpdate(exec, graph, &found, &result));
  CHECK_EQUAL(result_of(exec), 40);

  OK(hipGraphClone(&clone, graph));
  OK(hipGraphNodeFindInClone(&found, sum, clone));
  OK(hipGraphDestroyNode(found));
  FAILS(hipGraphExecUpdate(exec, clone, &found, &result), hipErrorGraphExecUpdateFailure);
  CHECK_EQUAL(result, hipGraphExecUpdateErrorTopologyChanged);
  OK(hipGraphCreate(&outer, 0));
  hipMemsetParams fill = {.dst = data, .elementSize = 4, .width = COUNT, .height = 1, .value = 7};
  OK(hipGraphAddMemsetNode(&found, outer, NULL, 0, &fill));
  OK(hipGraphAddChildGraphNode(&found, outer, &found, 1, clone));
  OK(hipGraphDestroy(clone));
  CHECK_EQUAL(result_of(instantiate(outer)), 70);

  OK(hipGraphAddDependencies(graph, &host, &sum, 1));
  FAILS(hipGraphInstantiate(&(hipGraphExec_t){0}, graph, NULL, NULL, 0), hipErrorInvalidValue);
  OK(hipGraphDestroy(graph));
  CHECK_EQUAL(result_of(exec), 40);
  OK(hipGraphExecDestroy(exec));
  FAILS(hipGraphLaunch(exec, stream), hipErrorInvalidValue);
}

static void follow(hipStream_t follower, hipStream_t leader) {
  OK(hipEventRecord(event, leader));
  OK(hipStreamWaitEvent(follower, event, 0));
}

static void captured(void) {
  hipGraph_t graph;
  int *scratch;
  OK(hipMemsetD32(data, 1, COUNT));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipMallocAsync((void **)&scratch, BYTES, stream));
  OK(hipMemcpyAsync(scratch, data, BYTES, hipMemcpyDeviceToDevice, stream));
  follow(other, stream);
  OK(launch(add, other, scratch, 2));
  OK(launch(add, stream, data, 100));
  follow(stream, other);
  OK(launch(multiply, stream, scratch, 5));
  OK(hipMemcpyAsync(data, scratch, BYTES, hipMemcpyDeviceToDevice, stream));
  OK(hipFreeAsync(scratch, stream));
  FAILS(hipStreamEndCapture(other, &graph), hipErrorStreamCaptureUnmatched);
  OK(hipStreamEndCapture(stream, &graph));
  CHECK_EQUAL(last_of(data), 1);

  size_t edges;
  OK(hipGraphGetEdges(graph, NULL, NULL, &edges));
  CHECK_EQUAL(edges, 7);
  hipGraphExec_t exec = instantiate(graph);
  OK(hipGraphDestroy(graph));
  CHECK_EQUAL(result_of(exec), 15);
  CHECK_EQUAL(result_of(exec), 15);
  OK(hipGraphExecDestroy(exec));
  FAILS(hipMemPtrGetInfo(scratch, &(size_t){0}), hipErrorInvalidValue);
}

/* What -fgpu-default-stream=per-thread calls. */
static void on_the_threads_stream(void) {
  hipGraph_t graph;
  OK(hipStreamBeginCapture(hipStreamPerThread, hipStreamCaptureModeThreadLocal));
  int nine = 9;
  OK(hipMemcpyAsync_spt(data + COUNT - 1, &nine, 4, hipMemcpyHostToDevice, NULL));
  OK(hipStreamEndCapture(hipStreamPerThread, &graph));
  CHECK_EQUAL(result_of(instantiate(graph)), 9);
}

static void spoiled(void) {
  hipGraph_t graph;
  hipStreamCaptureStatus status;
  FAILS(hipStreamBeginCapture(NULL, hipStreamCaptureModeGlobal), hipErrorStreamCaptureUnsupported);
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  follow(other, stream);
  OK(launch(add, other, data, 1));
  FAILS(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureUnjoined);
  OK(hipStreamIsCapturing(other, &status));
  CHECK_EQUAL(status, hipStreamCaptureStatusNone);

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  FAILS(hipMalloc(&(void *){0}, 4), hipErrorStreamCaptureUnsupported);
  FAILS(launch(add, stream, data, 1), hipErrorStreamCaptureInvalidated);
  FAILS(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  OK(hipMalloc(&(void *){0}, 4));
  FAILS(hipStreamSynchronize(stream), hipErrorStreamCaptureUnsupported);
  OK(hipStreamDestroy(stream));
  OK(hipDeviceSynchronize());
}

int main(int argc, char **argv) {
  hipModule_t module = load_module(argv[argc - 1]);
  add = kernel_named(module, "add");
  multiply = kernel_named(module, "multiply");
  data = device_ints(0);
  OK(hipStreamCreate(&stream));
  OK(hipStreamCreate(&other));
  OK(hipEventCreate(&event));
  by_hand();
  captured();
  on_the_threads_stream();
  spoiled();
  return 0;
}
