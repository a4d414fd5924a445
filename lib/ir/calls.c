#include "ir/calls.h"

unsigned gt_result_dwords(const FunctionType *type) {
  unsigned dwords = 0;
  for (uint32_t i = 0; i < type->result_bits.count; i++)
    dwords += dwords_of_bits(type->result_bits.items[i]);
  return dwords;
}

bool gt_are_same_type(const FunctionType *a, const FunctionType *b) {
  if (a->parameters.count != b->parameters.count || a->result_bits.count != b->result_bits.count ||
      a->omitted != b->omitted)
    return false;
  for (uint32_t i = 0; i < a->parameters.count; i++) {
    Parameter x = a->parameters.items[i], y = b->parameters.items[i];
    if (x.bits != y.bits || x.passing != y.passing || x.size != y.size ||
        x.alignment != y.alignment)
      return false;
  }
  for (uint32_t i = 0; i < a->result_bits.count; i++)
    if (a->result_bits.items[i] != b->result_bits.items[i])
      return false;
  return true;
}

void gt_find_callees(Function *fn) {
  fn->callees.count = 0;
  fn->has_indirect_calls = false;
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      if (inst->op != OP_CALL)
        continue;
      const Global *callee = callee_of(fn, inst);
      if (callee)
        LIST_PUSH(&fn->module->arena, fn->callees, index_of_global(fn->module, callee));
      else
        fn->has_indirect_calls = true;
    }
  }
}

/* The graph */

static void add_edges(CallGraph *graph, Arena *scratch, uint32_t node, bool follows_unknown) {
  const Module *module = graph->module;
  const Function *fn = body_of_node(graph, node);
  const Global *global = node < module->globals.count ? global_at(module, node) : NULL;
  bool is_function = global && global->data.is_function;
  if (global && global->data.is_omitted)
    return;
  for (uint32_t i = 0; fn && i < fn->callees.count; i++)
    LIST_PUSH(scratch, graph->callees[node], fn->callees.items[i]);
  if ((fn && fn->has_indirect_calls) || (is_function && is_replaceable(module, global)))
    LIST_PUSH(scratch, graph->callees[node], graph->unknown);
  if (follows_unknown && is_function && (global->is_address_taken || must_keep(module, global)))
    LIST_PUSH(scratch, graph->callees[graph->unknown], node);
}

/* Tarjan, "Depth-first search and linear graph algorithms" (1972), with a path of its own, since
 * calls may be nested more deeply than the C stack allows. */
typedef struct CycleSearch {
  CallGraph *graph;
  Arena *scratch;
  uint32_t *number, *lowest, *next_callee; /* For each node. `number` is 0 until it is reached. */
  uint32_t num_reached, num_ordered;
  IndexList path, open;
} CycleSearch;

#define CLOSED UINT32_MAX

static void reach(CycleSearch *s, uint32_t node) {
  s->number[node] = s->lowest[node] = ++s->num_reached;
  LIST_PUSH(s->scratch, s->path, node);
  LIST_PUSH(s->scratch, s->open, node);
}

static void close_cycle(CycleSearch *s, uint32_t root) {
  CallGraph *graph = s->graph;
  uint32_t start = s->num_ordered, member;
  bool has_several = LIST_LAST(s->open) != root;
  do {
    member = s->open.items[--s->open.count];
    graph->order[s->num_ordered++] = member;
    graph->cycle[member] = start;
    graph->is_recursive[member] |= has_several;
    s->number[member] = CLOSED;
  } while (member != root);
}

static void step(CycleSearch *s) {
  uint32_t node = LIST_LAST(s->path);
  const IndexList *callees = &s->graph->callees[node];
  if (s->next_callee[node] < callees->count) {
    uint32_t callee = callees->items[s->next_callee[node]++];
    s->graph->is_recursive[node] |= callee == node;
    if (s->number[callee])
      s->lowest[node] = MIN(s->lowest[node], s->number[callee]);
    else
      reach(s, callee);
    return;
  }
  s->path.count--;
  if (s->lowest[node] == s->number[node])
    close_cycle(s, node);
  else
    s->lowest[LIST_LAST(s->path)] = MIN(s->lowest[LIST_LAST(s->path)], s->lowest[node]);
}

CallGraph gt_call_graph(const Module *module, Arena *scratch, bool follows_unknown) {
  uint32_t count = module->globals.count + module->kernels.count + 1;
  CallGraph graph = {.module = module,
                     .num_nodes = count,
                     .unknown = count - 1,
                     .callees = NEW_ARRAY(scratch, IndexList, count),
                     .order = NEW_UNINITIALIZED(scratch, uint32_t, count),
                     .cycle = NEW_UNINITIALIZED(scratch, uint32_t, count),
                     .is_recursive = NEW_ARRAY(scratch, bool, count)};
  for (uint32_t node = 0; node < graph.unknown; node++)
    add_edges(&graph, scratch, node, follows_unknown);
  CycleSearch s = {.graph = &graph,
                   .scratch = scratch,
                   .number = NEW_ARRAY(scratch, uint32_t, count),
                   .lowest = NEW_UNINITIALIZED(scratch, uint32_t, count),
                   .next_callee = NEW_ARRAY(scratch, uint32_t, count)};
  for (uint32_t node = 0; node < count; node++) {
    if (!s.number[node])
      reach(&s, node);
    while (s.path.count)
      step(&s);
  }
  assert(s.num_ordered == count);
  return graph;
}
