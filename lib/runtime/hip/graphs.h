/* Graphs of operations. An executable graph is a clone, of the kind OBJECT_EXEC. */
#ifndef GPUTD_RUNTIME_HIP_GRAPHS_H
#define GPUTD_RUNTIME_HIP_GRAPHS_H

#include "runtime/hip/streams.h"

typedef struct Node {
  Object object;
  Graph *graph;
  Operation operation;
  NodeList dependencies;
  hipGraphNode_t original; /* What it is a clone of. */
  bool is_disabled;
  size_t position; /* Scratch, for walks of the graph. */
} Node;

struct Graph {
  Object object;
  NodeList nodes;
  bool is_child; /* A node owns it. */
  unsigned long long flags;
};

static inline Graph *graph_of(hipGraph_t handle) {
  return gt_hip_get(OBJECT_GRAPH, handle, hipErrorInvalidValue);
}

static inline Node *node_of(hipGraphNode_t handle) {
  return gt_hip_get(OBJECT_NODE, handle, hipErrorInvalidValue);
}

static inline Node *node_at(const Graph *graph, size_t index) {
  return node_of(graph->nodes.items[index]);
}

/* ---- graphs.c ---- */

bool gt_hip_lists(NodeList list, hipGraphNode_t node);
/* Adds those that are not there yet. */
void gt_hip_merge(NodeList *list, const hipGraphNode_t *nodes, size_t count);
/* They must be different nodes of this graph. */
void gt_hip_check_nodes(const Graph *graph, const hipGraphNode_t *nodes, size_t count);

Node *gt_hip_add_node(Graph *graph, const hipGraphNode_t *dependencies, size_t count,
                      Operation operation);
Graph *gt_hip_clone(const Graph *graph, ObjectKind kind);
void gt_hip_destroy_graph(Graph *graph);
/* Puts each node after those that it depends on, in child graphs too. A cycle fails the call. */
void gt_hip_sort(Graph *graph);
Node *gt_hip_clone_in(const Graph *clone, hipGraphNode_t original);

/* ---- graph_execs.c ---- */

void gt_hip_run_graph(const Graph *graph, unsigned queue, bool frees_on_launch);
/* An executable graph's copy of a node. */
Node *gt_hip_exec_node(hipGraphExec_t exec, hipGraphNode_t original);
/* The operation must be of the node's type. */
void gt_hip_set_operation(Node *node, Operation operation);

#endif
