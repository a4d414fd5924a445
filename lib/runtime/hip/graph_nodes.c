/* Each type of node: adding one, reading its parameters, and setting them in a graph or in an
 * executable graph. */
#include "runtime/hip/graphs.h"

static void add(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                Operation operation) {
  require_value(node);
  *node = gt_hip_add_node(graph_of(graph), after, count, operation)->object.handle;
}

/* `result` is where the caller is about to put its answer. */
static const Operation *operation_of(hipGraphNode_t node, hipGraphNodeType type,
                                     const void *result) {
  const Operation *operation = &node_of(node)->operation;
  require_value(result && operation->type == type);
  return operation;
}

static void set(hipGraphNode_t node, Operation operation) {
  gt_hip_set_operation(node_of(node), operation);
}

static void set_in(hipGraphExec_t exec, hipGraphNode_t node, Operation operation) {
  gt_hip_set_operation(gt_hip_exec_node(exec, node), operation);
}

void gt_hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type) {
  require_value(type);
  *type = node_of(node)->operation.type + (gt_hip.version == HIP_5_2);
}

void gt_hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                             size_t count) {
  add(node, graph, after, count, (Operation){.type = hipGraphNodeTypeEmpty});
}

/* ---- Kernels ---- */

static Operation kernel(const hipKernelNodeParams *params) {
  require_value(params && params->func);
  const Function *function = gt_hip_function(params->func, hipErrorInvalidDeviceFunction);
  KernelRun run = gt_hip_grid(params->gridDim, params->blockDim, params->sharedMemBytes);
  return gt_hip_kernel_operation(function, run, params->kernelParams, params->extra);
}

void gt_hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                              size_t count, const hipKernelNodeParams *params) {
  add(node, graph, after, count, kernel(params));
}

void gt_hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *params) {
  const KernelCall *call = &operation_of(node, hipGraphNodeTypeKernel, params)->kernel;
  const uint32_t *global = call->run.global, *local = call->run.local;
  *params = (hipKernelNodeParams){
      .blockDim = {local[0], local[1], local[2]},
      .func = call->function,
      .gridDim = {global[0] / local[0], global[1] / local[1], global[2] / local[2]},
      .kernelParams = call->arguments,
      .sharedMemBytes = (unsigned)call->run.dynamic_lds};
}

void gt_hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *params) {
  set(node, kernel(params));
}

void gt_hipGraphExecKernelNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                        const hipKernelNodeParams *params) {
  set_in(exec, node, kernel(params));
}

/* ---- Copies ---- */

static Operation copy(hipMemcpy3DParms params) {
  gt_hip_check_copy(&params);
  return (Operation){hipGraphNodeTypeMemcpy, .copy = params};
}

void gt_hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                              size_t count, const hipMemcpy3DParms *params) {
  require_value(params);
  add(node, graph, after, count, copy(*params));
}

void gt_hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *params) {
  *params = operation_of(node, hipGraphNodeTypeMemcpy, params)->copy;
}

void gt_hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms *params) {
  require_value(params);
  set(node, copy(*params));
}

void gt_hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                        hipMemcpy3DParms *params) {
  require_value(params);
  set_in(exec, node, copy(*params));
}

void gt_hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                size_t count, void *to, const void *from, size_t size,
                                hipMemcpyKind kind) {
  add(node, graph, after, count, copy(gt_hip_linear_copy(to, from, size, kind)));
}

void gt_hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *to, const void *from, size_t size,
                                      hipMemcpyKind kind) {
  set(node, copy(gt_hip_linear_copy(to, from, size, kind)));
}

void gt_hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec, hipGraphNode_t node, void *to,
                                          const void *from, size_t size, hipMemcpyKind kind) {
  set_in(exec, node, copy(gt_hip_linear_copy(to, from, size, kind)));
}

void gt_hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph,
                                      const hipGraphNode_t *after, size_t count, const void *symbol,
                                      const void *from, size_t size, size_t offset,
                                      hipMemcpyKind kind) {
  add(node, graph, after, count, copy(gt_hip_copy_to_symbol(symbol, from, size, offset, kind)));
}

void gt_hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void *symbol,
                                            const void *from, size_t size, size_t offset,
                                            hipMemcpyKind kind) {
  set(node, copy(gt_hip_copy_to_symbol(symbol, from, size, offset, kind)));
}

void gt_hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                const void *symbol, const void *from, size_t size,
                                                size_t offset, hipMemcpyKind kind) {
  set_in(exec, node, copy(gt_hip_copy_to_symbol(symbol, from, size, offset, kind)));
}

void gt_hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node, hipGraph_t graph,
                                        const hipGraphNode_t *after, size_t count, void *to,
                                        const void *symbol, size_t size, size_t offset,
                                        hipMemcpyKind kind) {
  add(node, graph, after, count, copy(gt_hip_copy_from_symbol(to, symbol, size, offset, kind)));
}

void gt_hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *to, const void *symbol,
                                              size_t size, size_t offset, hipMemcpyKind kind) {
  set(node, copy(gt_hip_copy_from_symbol(to, symbol, size, offset, kind)));
}

void gt_hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                  void *to, const void *symbol, size_t size,
                                                  size_t offset, hipMemcpyKind kind) {
  set_in(exec, node, copy(gt_hip_copy_from_symbol(to, symbol, size, offset, kind)));
}

/* ---- Memsets ---- */

static Operation fill(const hipMemsetParams *params) {
  require_value(params && params->width && params->height && is_power_of_two(params->elementSize) &&
                params->elementSize <= sizeof params->value);
  Operation operation = {hipGraphNodeTypeMemset, .fill = {*params, .depth = 1}};
  gt_hip_check_fill(&operation.fill);
  return operation;
}

void gt_hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                              size_t count, const hipMemsetParams *params) {
  add(node, graph, after, count, fill(params));
}

void gt_hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *params) {
  *params = operation_of(node, hipGraphNodeTypeMemset, params)->fill.slice;
}

void gt_hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams *params) {
  set(node, fill(params));
}

void gt_hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                        const hipMemsetParams *params) {
  set_in(exec, node, fill(params));
}

/* ---- Host functions ---- */

static Operation host(const hipHostNodeParams *params) {
  require_value(params && params->fn);
  return (Operation){hipGraphNodeTypeHost, .host = *params};
}

void gt_hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                            size_t count, const hipHostNodeParams *params) {
  add(node, graph, after, count, host(params));
}

void gt_hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *params) {
  *params = operation_of(node, hipGraphNodeTypeHost, params)->host;
}

void gt_hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams *params) {
  set(node, host(params));
}

void gt_hipGraphExecHostNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                      const hipHostNodeParams *params) {
  set_in(exec, node, host(params));
}

/* ---- Child graphs ---- */

void gt_hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph,
                                  const hipGraphNode_t *after, size_t count, hipGraph_t child) {
  add(node, graph, after, count, (Operation){hipGraphNodeTypeGraph, .graph = graph_of(child)});
}

void gt_hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *child) {
  *child = operation_of(node, hipGraphNodeTypeGraph, child)->graph->object.handle;
}

/* ---- Events ---- */

static Operation on_event(hipGraphNodeType type, hipEvent_t event) {
  gt_hip_get(OBJECT_EVENT, event, hipErrorInvalidValue);
  return (Operation){type, .event = event};
}

void gt_hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph,
                                   const hipGraphNode_t *after, size_t count, hipEvent_t event) {
  add(node, graph, after, count, on_event(hipGraphNodeTypeEventRecord, event));
}

void gt_hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event) {
  *event = operation_of(node, hipGraphNodeTypeEventRecord, event)->event;
}

void gt_hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  set(node, on_event(hipGraphNodeTypeEventRecord, event));
}

void gt_hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
                                            hipEvent_t event) {
  set_in(exec, node, on_event(hipGraphNodeTypeEventRecord, event));
}

void gt_hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *after, size_t count, hipEvent_t event) {
  add(node, graph, after, count, on_event(hipGraphNodeTypeWaitEvent, event));
}

void gt_hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event) {
  *event = operation_of(node, hipGraphNodeTypeWaitEvent, event)->event;
}

void gt_hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  set(node, on_event(hipGraphNodeTypeWaitEvent, event));
}

void gt_hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
                                          hipEvent_t event) {
  set_in(exec, node, on_event(hipGraphNodeTypeWaitEvent, event));
}

/* ---- Memory ---- */

void gt_hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                size_t count, hipMemAllocNodeParams *params) {
  require_value(node && params && params->bytesize);
  gt_hip_check_pool_properties(&params->poolProps);
  gt_hip_check_nodes(graph_of(graph), after, count);
  add(node, graph, after, count, gt_hip_allocation_operation(params));
}

void gt_hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams *params) {
  *params = operation_of(node, hipGraphNodeTypeMemAlloc, params)->memory;
}

void gt_hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                               size_t count, void *pointer) {
  add(node, graph, after, count, gt_hip_free_operation(pointer));
}

void gt_hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *pointer) {
  *(void **)pointer = operation_of(node, hipGraphNodeTypeMemFree, pointer)->memory.dptr;
}
