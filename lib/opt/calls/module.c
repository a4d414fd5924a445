/* The pass "inline" sees the whole module. Afterwards each kernel and function can be compiled
 * alone: its calls are those that stay, and it knows what its callers and callees expect. */
#include "opt/calls/calls.h"
#include "opt/passes.h"

static void require_bodies(Module *module) {
  FOR_EACH_GLOBAL (global, module)
    if (global->data.is_function && !global->body && !global->data.is_declaration &&
        !global->data.is_omitted)
      gt_fail(&module->trap, GPUTD_ERROR_INVALID,
              "function '%.200s' has no body, and is not declared", global->data.name);
}

static void find_all_callees(const Module *module) {
  FOR_EACH_BODY (fn, module)
    if (has_ir(fn))
      gt_find_callees(fn);
}

void gt_inline_module(Module *module) {
  Arena *scratch = &module->scratch;
  require_bodies(module);
  find_all_callees(module);
  gt_inline_calls(module, scratch);
  gt_prune_functions(module, scratch);
  find_all_callees(module);
  CallGraph graph = gt_call_graph(module, scratch, true);
  gt_share_local_memory(&graph, scratch);
  gt_propagate_needs(&graph, scratch);
  gt_arena_reset(scratch);
}
