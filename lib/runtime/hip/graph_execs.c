/* Executable graphs. Their nodes are sorted, and run one after the other. */
#include "runtime/hip/graphs.h"

static Graph *exec_of(hipGraphExec_t handle) {
  return gt_hip_get(OBJECT_EXEC, handle, hipErrorInvalidValue);
}

void gt_hipGraphInstantiateWithFlags(hipGraphExec_t *handle, hipGraph_t graph,
                                     unsigned long long flags) {
  require_value(handle && (!flags || flags == hipGraphInstantiateFlagAutoFreeOnLaunch ||
                           flags == hipGraphInstantiateFlagUseNodePriority));
  gt_hip_sort(graph_of(graph));
  Graph *exec = gt_hip_clone(graph_of(graph), OBJECT_EXEC);
  exec->flags = flags;
  *handle = exec->object.handle;
}

/* HIP names no node that is at fault, and writes no log. */
void gt_hipGraphInstantiate(hipGraphExec_t *exec, hipGraph_t graph, hipGraphNode_t *bad_node,
                            char *log, size_t log_bytes) {
  (void)bad_node;
  (void)log;
  (void)log_bytes;
  gt_hipGraphInstantiateWithFlags(exec, graph, 0);
}

void gt_hipGraphExecGetFlags(hipGraphExec_t exec, unsigned long long *flags) {
  require_value(flags);
  *flags = exec_of(exec)->flags;
}

void gt_hipGraphExecDestroy(hipGraphExec_t exec) {
  gt_hip_destroy_graph(exec_of(exec));
}

/* ---- Running ---- */

/* A host node gives up the lock, so the graph is looked up again after each node. */
void gt_hip_run_graph(const Graph *graph, unsigned queue, bool frees_on_launch) {
  Object name = graph->object;
  frees_on_launch |= graph->flags == hipGraphInstantiateFlagAutoFreeOnLaunch;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Node *node = node_at(graph, i);
    if (!node->is_disabled)
      gt_hip_run(&node->operation, queue, frees_on_launch);
    gt_hip_get(name.kind, name.handle, hipErrorInvalidValue);
  }
}

void gt_hipGraphLaunch(hipGraphExec_t exec, hipStream_t stream) {
  Operation operation = {hipGraphNodeTypeGraph, .graph = exec_of(exec)};
  gt_hip_enqueue(gt_hip_stream(stream, hipErrorContextIsDestroyed), operation);
}

/* There is nothing to bring closer to the device. */
void gt_hipGraphUpload(hipGraphExec_t exec, hipStream_t stream) {
  exec_of(exec);
  gt_hip_stream(stream, hipErrorContextIsDestroyed);
}

/* ---- Changes ---- */

Node *gt_hip_exec_node(hipGraphExec_t exec, hipGraphNode_t original) {
  return gt_hip_clone_in(exec_of(exec), original);
}

void gt_hip_set_operation(Node *node, Operation operation) {
  require_value(node->operation.type == operation.type);
  operation = gt_hip_keep(operation);
  gt_hip_drop(&node->operation);
  node->operation = operation;
}

static Node *switchable_node(hipGraphExec_t exec, hipGraphNode_t original) {
  Node *node = gt_hip_exec_node(exec, original);
  hipGraphNodeType type = node->operation.type;
  require_value(type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemcpy ||
                type == hipGraphNodeTypeMemset);
  return node;
}

void gt_hipGraphNodeSetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned is_enabled) {
  switchable_node(exec, node)->is_disabled = !is_enabled;
}

void gt_hipGraphNodeGetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned *is_enabled) {
  require_value(is_enabled);
  *is_enabled = !switchable_node(exec, node)->is_disabled;
}

/* Both are sorted, which pairs their nodes. */
static hipGraphExecUpdateResult compare(const Graph *old, const Graph *new, hipGraphNode_t *bad) {
  if (old->nodes.count != new->nodes.count)
    return hipGraphExecUpdateErrorTopologyChanged;
  for (size_t i = 0; i < old->nodes.count; i++) {
    const Node *before = node_at(old, i), *after = node_at(new, i);
    const Operation *was = &before->operation, *is = &after->operation;
    hipGraphExecUpdateResult result = hipGraphExecUpdateSuccess;
    if (was->type != is->type)
      result = hipGraphExecUpdateErrorNodeTypeChanged;
    else if (is->type == hipGraphNodeTypeMemcpy && was->copy.kind != is->copy.kind)
      result = hipGraphExecUpdateErrorParametersChanged;
    else if (before->dependencies.count != after->dependencies.count)
      result = hipGraphExecUpdateErrorTopologyChanged;
    else if (is->type == hipGraphNodeTypeGraph)
      result = compare(was->graph, is->graph, bad);
    if (result != hipGraphExecUpdateSuccess) {
      *bad = after->object.handle;
      return result;
    }
  }
  return hipGraphExecUpdateSuccess;
}

void gt_hipGraphExecUpdate(hipGraphExec_t exec_handle, hipGraph_t graph_handle,
                           hipGraphNode_t *bad_node, hipGraphExecUpdateResult *result) {
  require_value(bad_node && result);
  Graph *exec = exec_of(exec_handle), *graph = graph_of(graph_handle);
  gt_hip_sort(graph);
  *bad_node = NULL;
  *result = compare(exec, graph, bad_node);
  require(*result == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure);
  for (size_t i = 0; i < exec->nodes.count; i++)
    gt_hip_set_operation(node_at(exec, i), node_at(graph, i)->operation);
}

void gt_hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec, hipGraphNode_t original,
                                            hipGraph_t child) {
  Node *node = gt_hip_exec_node(exec, original);
  Graph *graph = graph_of(child);
  require_value(node->operation.type == hipGraphNodeTypeGraph);
  gt_hip_sort(graph);
  require(compare(node->operation.graph, graph, &(hipGraphNode_t){0}) == hipGraphExecUpdateSuccess,
          hipErrorUnknown);
  gt_hip_set_operation(node, (Operation){hipGraphNodeTypeGraph, .graph = graph});
}
