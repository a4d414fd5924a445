/* Gives the globals in local memory their places. One that a function uses has the same address in
 * every kernel, so the function needs no table; two of them overlap only if no kernel can reach
 * both. Any other becomes an ordinary variable of each kernel that uses it. */
#include "ir/emit.h"
#include "opt/calls/calls.h"

#include <stdlib.h>

typedef struct SharedVariable {
  const Global *global;
  bool is_used_by_function;
  IndexList kernels; /* Those that can reach it, ascending. */
  uint32_t address;
  uint32_t variable; /* In the kernel that is being rewritten: its index, plus 1. */
} SharedVariable;

typedef struct LocalPlanner {
  const CallGraph *graph;
  const Module *module;
  Arena *scratch;
  SharedVariable *variables; /* For each global. */
  IndexList *uses;           /* For each node: the globals in local memory that it names. */
} LocalPlanner;

static const Global *local_global_of(const Function *fn, const Inst *inst) {
  return inst->op == OP_GLOBAL && addressed_by(fn, inst)->is_local ? addressed_by(fn, inst) : NULL;
}

static void find_uses(const LocalPlanner *p, uint32_t node, const Function *fn) {
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      const Global *global = local_global_of(fn, inst);
      if (!global)
        continue;
      uint32_t index = index_of_global(p->module, global);
      p->variables[index].global = global;
      p->variables[index].is_used_by_function |= !fn->is_kernel;
      LIST_PUSH(p->scratch, p->uses[node], index);
    }
  }
}

/* `visitor` has, for each node, the last kernel to have come by, plus 1. */
static void walk_from_kernel(const LocalPlanner *p, uint32_t kernel, uint32_t *visitor,
                             IndexList *work) {
  LIST_PUSH(p->scratch, *work, node_of_kernel(p->graph, kernel));
  while (work->count) {
    uint32_t node = work->items[--work->count];
    FOR_EACH_IN (const uint32_t, used, p->uses[node].items, p->uses[node].count) {
      IndexList *kernels = &p->variables[*used].kernels;
      if (!kernels->count || LIST_LAST(*kernels) != kernel)
        LIST_PUSH(p->scratch, *kernels, kernel);
    }
    FOR_EACH_CALLEE (callee, p->graph, node) {
      if (visitor[*callee] != kernel + 1)
        LIST_PUSH(p->scratch, *work, *callee);
      visitor[*callee] = kernel + 1;
    }
  }
}

/* What most kernels share goes lowest, where it leaves the fewest gaps. */
static int compare_variables(const void *left, const void *right) {
  const SharedVariable *a = *(SharedVariable *const *)left, *b = *(SharedVariable *const *)right;
  if (a->kernels.count != b->kernels.count)
    return a->kernels.count > b->kernels.count ? -1 : 1;
  if (a->global->data.align != b->global->data.align)
    return a->global->data.align > b->global->data.align ? -1 : 1;
  return (a > b) - (a < b);
}

/* `ends` has, for each kernel, where what it has of these variables ends. */
static void place(const LocalPlanner *p, SharedVariable *shared, uint32_t *ends) {
  const McGlobal *data = &shared->global->data;
  uint64_t address = 0;
  FOR_EACH_IN (const uint32_t, kernel, shared->kernels.items, shared->kernels.count)
    address = MAX(address, align_up(ends[*kernel], data->align));
  shared->address = (uint32_t)address;
  FOR_EACH_IN (const uint32_t, kernel, shared->kernels.items, shared->kernels.count) {
    Function *fn = p->module->kernels.items[*kernel];
    if (address + data->size > INT32_MAX / 2)
      gt_fail_in(fn, GPUTD_ERROR_LIMIT, "its variables need more than 1 GiB");
    ends[*kernel] = (uint32_t)(address + data->size);
    LIST_PUSH(
        &fn->arena, fn->variables,
        (Variable){(uint32_t)data->size, data->align, GPUTD_SPACE_LOCAL, shared->address + 1});
  }
}

static void place_all(const LocalPlanner *p) {
  LIST(SharedVariable *) sorted = {0};
  FOR_EACH_IN (SharedVariable, shared, p->variables, p->module->globals.count)
    if (shared->is_used_by_function)
      LIST_PUSH(p->scratch, sorted, shared);
  if (sorted.count)
    qsort((void *)sorted.items, sorted.count, sizeof *sorted.items, compare_variables);
  uint32_t *ends = NEW_ARRAY(p->scratch, uint32_t, p->module->kernels.count);
  for (uint32_t i = 0; i < sorted.count; i++)
    place(p, sorted.items[i], ends);
}

/* Only a kernel of another object could get here, and that has not reserved the memory. */
static void emit_trap(Emitter *e) {
  enum { ABORT = 2 };
  Inst *trap = new_inst(e->fn, OP_INTRINSIC, 0, 1);
  trap->intrinsic = gputd_find_intrinsic("s.trap");
  trap->flags = GPUTD_VOLATILE;
  uses_of(trap)->value = dword(e, ABORT);
  append_inst(e->fn, e->block, trap);
}

static Value address_in(Emitter *e, SharedVariable *shared) {
  Function *fn = e->fn;
  if (!shared->kernels.count)
    emit_trap(e);
  if (shared->is_used_by_function)
    return dword(e, shared->address);
  if (!shared->variable) {
    const McGlobal *data = &shared->global->data;
    LIST_PUSH(&fn->arena, fn->variables,
              (Variable){(uint32_t)data->size, data->align, GPUTD_SPACE_LOCAL, 0});
    shared->variable = fn->variables.count;
  }
  return convert(e, OP_VARIABLE, 32, dword(e, shared->variable - 1));
}

static void rewrite(const LocalPlanner *p, uint32_t node, Function *fn) {
  const IndexList *uses = &p->uses[node];
  FOR_EACH_IN (const uint32_t, used, uses->items, uses->count)
    p->variables[*used].variable = 0;
  Value *replacements = NEW_ARRAY(p->scratch, Value, (size_t)fn->values.count + uses->count);
  for (Emitter e = {.fn = fn, .scratch = p->scratch}; e.block < fn->blocks.count; e.block++) {
    InstList insts = take_insts(fn, e.block);
    FOR_EACH_INST (inst, insts) {
      const Global *global = local_global_of(fn, inst);
      fn->location = inst->location;
      if (global)
        replacements[result_of(inst)] =
            address_in(&e, &p->variables[index_of_global(p->module, global)]);
      else
        append_inst(fn, e.block, inst);
    }
  }
  fn->location = 0;
  gt_replace_uses(fn, replacements);
}

static bool has_local_globals(const Module *module) {
  FOR_EACH_GLOBAL (global, module)
    if (global->is_local)
      return true;
  return false;
}

void gt_share_local_memory(const CallGraph *graph, Arena *scratch) {
  const Module *module = graph->module;
  if (!has_local_globals(module))
    return;
  LocalPlanner p = {graph, module, scratch,
                    NEW_ARRAY(scratch, SharedVariable, module->globals.count),
                    NEW_ARRAY(scratch, IndexList, graph->num_nodes)};
  for (uint32_t node = 0; node < graph->num_nodes; node++)
    if (has_ir(body_of_node(graph, node)))
      find_uses(&p, node, body_of_node(graph, node));
  uint32_t *visitor = NEW_ARRAY(scratch, uint32_t, graph->num_nodes);
  IndexList work = {0};
  for (uint32_t kernel = 0; kernel < module->kernels.count; kernel++)
    walk_from_kernel(&p, kernel, visitor, &work);
  place_all(&p);
  for (uint32_t node = 0; node < graph->num_nodes; node++)
    if (p.uses[node].count)
      rewrite(&p, node, body_of_node(graph, node));
}
