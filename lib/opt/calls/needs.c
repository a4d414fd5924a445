/* Carries needs up the call graph and limits down it. The members of a cycle share theirs. */
#include "opt/calls/calls.h"

/* What a function, with its callees, asks of a kernel's launch. */
typedef struct Needs {
  BuiltinSet builtins;
  uint32_t services;
} Needs;

static BuiltinSet builtins_of(const Function *fn, const Inst *inst) {
  const Module *module = fn->module;
  if (inst->op == OP_BUILTIN)
    return 1U << constant_value(fn, use_of(inst, 0));
  if (inst->op == OP_INTRINSIC && module->target->calls)
    return module->target->calls->builtins_of(fn, inst);
  if (inst->op != OP_CALL || (callee_of(fn, inst) && !is_replaceable(module, callee_of(fn, inst))))
    return 0;
  return PASSED_BUILTINS & ~type_at(module, inst->type)->omitted;
}

static Needs own_needs(const Function *fn) {
  Needs needs = {.services = fn->services};
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      needs.builtins |= builtins_of(fn, inst);
  return needs;
}

static void add_needs(Needs *needs, Needs more) {
  needs->builtins |= more.builtins;
  needs->services |= more.services;
}

static void raise_needs(const CallGraph *graph, Arena *scratch) {
  Needs *needs = NEW_ARRAY(scratch, Needs, graph->num_nodes);
  FOR_EACH_IN (const uint32_t, node, graph->order, graph->num_nodes) {
    const Function *fn = body_of_node(graph, *node);
    if (has_ir(fn))
      add_needs(&needs[graph->cycle[*node]], own_needs(fn));
    FOR_EACH_CALLEE (callee, graph, *node)
      add_needs(&needs[graph->cycle[*node]], needs[graph->cycle[*callee]]);
  }
  for (uint32_t node = 0; node < graph->num_nodes; node++) {
    Function *fn = body_of_node(graph, node);
    if (has_ir(fn) && (!fn->is_kernel || graph->callees[node].count)) {
      fn->builtins = needs[graph->cycle[node]].builtins;
      fn->services = needs[graph->cycle[node]].services;
    }
  }
}

/* The tightest that any caller has. Zeros are no limit. */
typedef struct Limits {
  uint32_t workgroup_size, min_waves, max_regs[NUM_PATHS];
} Limits;

static void tighten(Limits *limits, Limits more) {
  limits->workgroup_size = MAX(limits->workgroup_size, more.workgroup_size);
  limits->min_waves = MAX(limits->min_waves, more.min_waves);
  for (Path path = 0; path < NUM_PATHS; path++)
    if (more.max_regs[path] - 1 < limits->max_regs[path] - 1)
      limits->max_regs[path] = more.max_regs[path];
}

/* A function's own workgroup size counts only for the callers that this module cannot see. */
static Limits own_limits(const Function *fn) {
  const Global *global = fn->is_kernel ? NULL : global_at(fn->module, fn->global);
  bool has_other_callers = !global || global->is_address_taken || is_exported(fn->module, global);
  return (Limits){has_other_callers ? fn->code.info.max_workgroup_size : 0,
                  fn->min_waves,
                  {fn->max_regs[0], fn->max_regs[1]}};
}

static void lower_limits(const CallGraph *graph, Arena *scratch) {
  Limits *limits = NEW_ARRAY(scratch, Limits, graph->num_nodes);
  for (uint32_t node = 0; node < graph->num_nodes; node++)
    if (body_of_node(graph, node))
      tighten(&limits[graph->cycle[node]], own_limits(body_of_node(graph, node)));
  for (uint32_t i = graph->num_nodes; i-- > 0;) {
    uint32_t node = graph->order[i];
    Limits own = limits[graph->cycle[node]];
    FOR_EACH_CALLEE (callee, graph, node)
      tighten(&limits[graph->cycle[*callee]], own);
    Function *fn = body_of_node(graph, node);
    if (fn && !fn->is_kernel) {
      assert(own.workgroup_size && "what nothing calls has been pruned");
      fn->code.info.max_workgroup_size = own.workgroup_size;
      fn->min_waves = own.min_waves;
      memcpy(fn->max_regs, own.max_regs, sizeof fn->max_regs);
    }
  }
}

void gt_propagate_needs(const CallGraph *graph, Arena *scratch) {
  raise_needs(graph, scratch);
  lower_limits(graph, scratch);
}
