/* The shape of graphs: their nodes and edges. */
#include "runtime/hip/graphs.h"

#include <stdlib.h>

#define UNPLACED SIZE_MAX

/* ---- Lists ---- */

bool gt_hip_lists(NodeList list, hipGraphNode_t node) {
  for (size_t i = 0; i < list.count; i++)
    if (list.items[i] == node)
      return true;
  return false;
}

static void append(NodeList *list, hipGraphNode_t node) {
  size_t room = (size_t)1 << bit_length(list->count);
  list->items = gt_hip_resize((void *)list->items, room, sizeof *list->items);
  list->items[list->count++] = node;
}

void gt_hip_merge(NodeList *list, const hipGraphNode_t *nodes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!gt_hip_lists(*list, nodes[i]))
      append(list, nodes[i]);
}

static void take_out(NodeList *list, hipGraphNode_t node) {
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] != node)
      list->items[kept++] = list->items[i];
  list->count = kept;
}

/* ---- Nodes ---- */

void gt_hip_check_nodes(const Graph *graph, const hipGraphNode_t *nodes, size_t count) {
  require_value(nodes || !count);
  for (size_t i = 0; i < count; i++)
    require_value(node_of(nodes[i])->graph == graph &&
                  !gt_hip_lists((NodeList){(hipGraphNode_t *)nodes, i}, nodes[i]));
}

Node *gt_hip_add_node(Graph *graph, const hipGraphNode_t *dependencies, size_t count,
                      Operation operation) {
  gt_hip_check_nodes(graph, dependencies, count);
  operation = gt_hip_keep(operation);
  Node *node = gt_hip_create(OBJECT_NODE, sizeof *node, NULL);
  node->graph = graph;
  node->operation = operation;
  append(&graph->nodes, node->object.handle);
  gt_hip_merge(&node->dependencies, dependencies, count);
  return node;
}

static void destroy_node(Node *node) {
  gt_hip_drop(&node->operation);
  free((void *)node->dependencies.items);
  gt_hip_destroy(node);
}

static void refuse_memory_node(const Node *node) {
  hipGraphNodeType type = node->operation.type;
  require(type != hipGraphNodeTypeMemAlloc && type != hipGraphNodeTypeMemFree,
          hipErrorNotSupported);
}

void gt_hipGraphDestroyNode(hipGraphNode_t handle) {
  Node *node = node_of(handle);
  refuse_memory_node(node);
  Graph *graph = node->graph;
  take_out(&graph->nodes, handle);
  for (size_t i = 0; i < graph->nodes.count; i++)
    take_out(&node_at(graph, i)->dependencies, handle);
  destroy_node(node);
}

/* ---- Whole graphs ---- */

void gt_hipGraphCreate(hipGraph_t *handle, unsigned flags) {
  require_value(handle && !flags);
  Graph *graph = gt_hip_create(OBJECT_GRAPH, sizeof *graph, NULL);
  *handle = graph->object.handle;
}

void gt_hip_destroy_graph(Graph *graph) {
  for (size_t i = 0; i < graph->nodes.count; i++)
    destroy_node(node_at(graph, i));
  free((void *)graph->nodes.items);
  gt_hip_destroy(graph);
}

void gt_hipGraphDestroy(hipGraph_t handle) {
  require_value(handle);
  Graph *graph = gt_hip_get(OBJECT_GRAPH, handle, hipErrorIllegalState);
  require_value(!graph->is_child);
  gt_hip_destroy_graph(graph);
}

Graph *gt_hip_clone(const Graph *graph, ObjectKind kind) {
  Graph *clone = gt_hip_create(kind, sizeof *clone, NULL);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    Node *original = node_at(graph, i),
         *node = gt_hip_add_node(clone, NULL, 0, original->operation);
    node->original = original->object.handle;
    node->is_disabled = original->is_disabled;
    original->position = i;
  }
  for (size_t i = 0; i < graph->nodes.count; i++) {
    NodeList dependencies = node_at(graph, i)->dependencies;
    for (size_t j = 0; j < dependencies.count; j++)
      append(&node_at(clone, i)->dependencies,
             clone->nodes.items[node_of(dependencies.items[j])->position]);
  }
  return clone;
}

void gt_hipGraphClone(hipGraph_t *clone, hipGraph_t handle) {
  require_value(clone);
  const Graph *graph = graph_of(handle);
  for (size_t i = 0; i < graph->nodes.count; i++)
    refuse_memory_node(node_at(graph, i));
  *clone = gt_hip_clone(graph, OBJECT_GRAPH)->object.handle;
}

Node *gt_hip_clone_in(const Graph *clone, hipGraphNode_t original) {
  for (size_t i = 0; original && i < clone->nodes.count; i++)
    if (node_at(clone, i)->original == original)
      return node_at(clone, i);
  gt_hip_fail(hipErrorInvalidValue);
}

void gt_hipGraphNodeFindInClone(hipGraphNode_t *node, hipGraphNode_t original, hipGraph_t clone) {
  require_value(node);
  *node = gt_hip_clone_in(graph_of(clone), original)->object.handle;
}

static bool can_be_placed(const Node *node) {
  for (size_t i = 0; i < node->dependencies.count; i++)
    if (node_of(node->dependencies.items[i])->position == UNPLACED)
      return false;
  return node->position == UNPLACED;
}

/* Nodes mostly come after what they depend on already, so one pass is the rule. */
void gt_hip_sort(Graph *graph) {
  size_t count = graph->nodes.count, num_placed = 0;
  Node **nodes = NEW_ARRAY(&gt_hip_call()->arena, Node *, count);
  for (size_t i = 0; i < count; i++) {
    nodes[i] = node_at(graph, i);
    nodes[i]->position = UNPLACED;
    if (nodes[i]->operation.type == hipGraphNodeTypeGraph)
      gt_hip_sort(nodes[i]->operation.graph);
  }
  while (num_placed < count) {
    size_t before = num_placed;
    for (size_t i = 0; i < count; i++)
      if (can_be_placed(nodes[i]))
        nodes[i]->position = num_placed++;
    require_value(num_placed > before);
  }
  for (size_t i = 0; i < count; i++)
    graph->nodes.items[nodes[i]->position] = nodes[i]->object.handle;
}

/* ---- Edges ---- */

static NodeList *dependencies_of_edge(const Graph *graph, hipGraphNode_t from, hipGraphNode_t to) {
  require_value(from != to && node_of(from)->graph == graph && node_of(to)->graph == graph);
  return &node_of(to)->dependencies;
}

void gt_hipGraphAddDependencies(hipGraph_t handle, const hipGraphNode_t *from,
                                const hipGraphNode_t *to, size_t count) {
  const Graph *graph = graph_of(handle);
  require_value(!count || (from && to));
  for (size_t i = 0; i < count; i++) {
    NodeList *dependencies = dependencies_of_edge(graph, from[i], to[i]);
    require_value(!gt_hip_lists(*dependencies, from[i]));
    append(dependencies, from[i]);
  }
}

void gt_hipGraphRemoveDependencies(hipGraph_t handle, const hipGraphNode_t *from,
                                   const hipGraphNode_t *to, size_t count) {
  const Graph *graph = graph_of(handle);
  require_value(!count || (from && to));
  for (size_t i = 0; i < count; i++) {
    NodeList *dependencies = dependencies_of_edge(graph, from[i], to[i]);
    require_value(gt_hip_lists(*dependencies, from[i]));
    take_out(dependencies, from[i]);
  }
}

/* ---- Queries. Without an array they count, and with one they fill it, with NULL at last. ---- */

typedef struct Answer {
  hipGraphNode_t *nodes;
  size_t room, count;
} Answer;

static Answer start_answer(hipGraphNode_t *nodes, const size_t *count) {
  require_value(count);
  Answer answer = {nodes, nodes ? *count : 0, 0};
  for (size_t i = 0; i < answer.room; i++)
    nodes[i] = NULL;
  return answer;
}

static void give(Answer *answer, hipGraphNode_t node) {
  if (answer->count < answer->room)
    answer->nodes[answer->count] = node;
  answer->count++;
}

static size_t count_of(Answer answer) {
  return answer.nodes ? MIN(answer.count, answer.room) : answer.count;
}

static void give_list(NodeList list, hipGraphNode_t *nodes, size_t *count) {
  Answer answer = start_answer(nodes, count);
  for (size_t i = 0; i < list.count; i++)
    give(&answer, list.items[i]);
  *count = count_of(answer);
}

void gt_hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
  gt_hip_sort(graph_of(graph));
  give_list(graph_of(graph)->nodes, nodes, count);
}

void gt_hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) {
  give_list(node_of(node)->dependencies, nodes, count);
}

void gt_hipGraphGetRootNodes(hipGraph_t handle, hipGraphNode_t *nodes, size_t *count) {
  const Graph *graph = graph_of(handle);
  Answer answer = start_answer(nodes, count);
  for (size_t i = 0; i < graph->nodes.count; i++)
    if (!node_at(graph, i)->dependencies.count)
      give(&answer, graph->nodes.items[i]);
  *count = count_of(answer);
}

void gt_hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) {
  const Graph *graph = node_of(node)->graph;
  Answer answer = start_answer(nodes, count);
  for (size_t i = 0; i < graph->nodes.count; i++)
    if (gt_hip_lists(node_at(graph, i)->dependencies, node))
      give(&answer, graph->nodes.items[i]);
  *count = count_of(answer);
}

void gt_hipGraphGetEdges(hipGraph_t handle, hipGraphNode_t *from, hipGraphNode_t *to,
                         size_t *count) {
  const Graph *graph = graph_of(handle);
  require_value(!from == !to);
  Answer starts = start_answer(from, count), ends = start_answer(to, count);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    NodeList dependencies = node_at(graph, i)->dependencies;
    for (size_t j = 0; j < dependencies.count; j++) {
      give(&starts, dependencies.items[j]);
      give(&ends, graph->nodes.items[i]);
    }
  }
  *count = count_of(starts);
}
