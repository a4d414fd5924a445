/* Calls, and the graph that they make of a module. */
#ifndef GPUTD_IR_CALLS_H
#define GPUTD_IR_CALLS_H

#include "ir/ir.h"

/* What an OP_CALL names; NULL if it has an address instead. */
static inline Global *callee_of(const Function *fn, const Inst *call) {
  assert(call->op == OP_CALL);
  Value callee = use_of(call, 0);
  return is_symbol(callee) ? global_at(fn->module, symbol_of(fn->module, callee)->global) : NULL;
}

/* What an OP_GLOBAL is the address of. */
static inline Global *addressed_by(const Function *fn, const Inst *inst) {
  assert(inst->op == OP_GLOBAL);
  return global_at(fn->module, (uint32_t)constant_value(fn, use_of(inst, 0)));
}

static inline uint32_t index_of_global(const Module *module, const Global *global) {
  return (uint32_t)(global - module->globals.items);
}

/* Whether a call of the function may run code of another object, that does something else. */
static inline bool is_replaceable(const Module *module, const Global *function) {
  return !function->body || (function->data.linkage.binding == BINDING_WEAK &&
                             !function->is_discardable && !module->is_whole_program);
}

/* Whether another object can name it. */
static inline bool is_exported(const Module *module, const Global *global) {
  Linkage linkage = global->data.linkage;
  return linkage.binding != BINDING_INTERNAL && module->target->calls &&
         !(module->is_whole_program && linkage.visibility == VISIBILITY_HIDDEN);
}

/* Whether a function needs code even if nothing in its module uses it. */
static inline bool must_keep(const Module *module, const Global *function) {
  return function->body && is_exported(module, function) && !function->is_discardable;
}

/* Whether it is a function whose own code is all that runs when it is called. */
static inline bool is_plain_leaf(const Function *fn) {
  return !fn->is_kernel && !fn->callees.count && !fn->has_indirect_calls && !fn->has_assembly;
}

/* Whether calls, parameters and returns are still as their types say, and not yet in registers. */
static inline bool has_typed_calls(const Function *fn) {
  return fn->form <= FORM_GENERIC && (!fn->last_pass || strcmp(fn->last_pass, "inline") == 0);
}

static inline unsigned dwords_of_bits(unsigned bits) {
  return (bits + 31) / 32;
}

unsigned gt_result_dwords(const FunctionType *type);
bool gt_are_same_type(const FunctionType *a, const FunctionType *b);

/* Sets the function's `callees` and `has_indirect_calls` from its code. */
void gt_find_callees(Function *fn);

/* The nodes are the globals, by their indexes, then the kernels, and then one that stands for what
 * an indirect call or another object may call. */
typedef struct CallGraph {
  const Module *module;
  uint32_t num_nodes, unknown;
  IndexList *callees;
  /* Callees come before their callers, and the members of a cycle follow each other. */
  uint32_t *order;
  uint32_t *cycle; /* For each node: where in `order` its cycle, or it alone, starts. */
  bool *is_recursive;
} CallGraph;

/* From each function's `callees`. Without `follows_unknown`, the last node has no edges. */
CallGraph gt_call_graph(const Module *module, Arena *scratch, bool follows_unknown);

static inline uint32_t node_of_kernel(const CallGraph *graph, uint32_t kernel) {
  return graph->module->globals.count + kernel;
}

/* NULL for a node that has no code. */
static inline Function *body_of_node(const CallGraph *graph, uint32_t node) {
  const Module *module = graph->module;
  if (node < module->globals.count)
    return global_at(module, node)->body;
  return node == graph->unknown ? NULL : module->kernels.items[node - module->globals.count];
}

#define FOR_EACH_CALLEE(name, graph, node)                                                         \
  FOR_EACH_IN (const uint32_t, name, (graph)->callees[node].items, (graph)->callees[node].count)

#endif
