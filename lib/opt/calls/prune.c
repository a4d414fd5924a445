/* Removes the functions that nothing can reach. Variables all stay, and keep what they point to. */
#include "opt/calls/calls.h"

typedef struct Pruner {
  Module *module;
  Arena *scratch;
  bool *is_reached; /* For each global. */
  IndexList work;
} Pruner;

static void reach(Pruner *p, const Global *global) {
  uint32_t index = index_of_global(p->module, global);
  if (!p->is_reached[index] && global->body)
    LIST_PUSH(p->scratch, p->work, index);
  p->is_reached[index] = true;
}

static void take_address(Pruner *p, Global *global) {
  Module *module = p->module;
  if (!global->data.is_function)
    return;
  if (!module->target->calls)
    gt_fail(&module->trap, GPUTD_ERROR_UNSUPPORTED,
            "the address of function '%.200s' is taken, and %s must inline all calls",
            global->data.name, module->st->name);
  global->is_address_taken = true;
  reach(p, global);
}

static void follow(Pruner *p, const Function *fn) {
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      if (inst->op == OP_GLOBAL)
        take_address(p, addressed_by(fn, inst));
      else if (inst->op == OP_CALL && callee_of(fn, inst))
        reach(p, callee_of(fn, inst));
    }
  }
}

static void reach_from_outside(Pruner *p) {
  const Module *module = p->module;
  FOR_EACH_GLOBAL (global, module) {
    if (must_keep(module, global))
      reach(p, global);
    if (global->data.is_alias)
      take_address(p, global_at(module, global->data.aliasee));
    FOR_EACH_IN (const McPointer, pointer, global->pointers.items, global->pointers.count)
      take_address(p, global_at(module, pointer->global));
  }
  for (uint32_t i = 0; i < module->kernels.count; i++)
    if (has_ir(module->kernels.items[i]))
      follow(p, module->kernels.items[i]);
}

static void remove_unreached(const Pruner *p) {
  Module *module = p->module;
  FOR_EACH_GLOBAL (global, module) {
    if (global->data.is_function && !p->is_reached[index_of_global(module, global)]) {
      global->data.is_omitted = true;
      global->body = NULL;
    }
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < module->functions.count; i++) {
    Function *fn = module->functions.items[i];
    if (p->is_reached[fn->global])
      module->functions.items[kept++] = fn;
    else
      gt_arena_free(&fn->arena);
  }
  module->functions.count = kept;
}

void gt_prune_functions(Module *module, Arena *scratch) {
  Pruner p = {module, scratch, NEW_ARRAY(scratch, bool, module->globals.count), {0}};
  reach_from_outside(&p);
  while (p.work.count)
    follow(&p, global_at(module, p.work.items[--p.work.count])->body);
  remove_unreached(&p);
}
