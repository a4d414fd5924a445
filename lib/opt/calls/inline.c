/* Chooses the calls to inline. Callers come first, and each round takes one level of calls, so a
 * function is copied as it was written, and one that no call is left of costs no work. */
#include "opt/calls/calls.h"
#include "opt/calls/cost.h"

enum { DEEPEST_CALLS = 200, MOST_INLINED = 1 << 21 };

typedef struct Inliner {
  Module *module;
  Arena *scratch;
  CallGraph graph;
  InlineCandidate *candidates; /* For each global. */
  /* For the current caller. */
  Function *fn;
  unsigned depth;
  uint64_t inlined, budget;
} Inliner;

static uint32_t size_of(const Function *fn) {
  uint32_t size = 0;
  FOR_EACH_BLOCK (block, fn)
    size += MAX(block->insts.count, 1);
  return size;
}

static void count_uses_in(const Inliner *in, const Function *fn, int change) {
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      const Global *used = inst->op == OP_CALL     ? callee_of(fn, inst)
                           : inst->op == OP_GLOBAL ? addressed_by(fn, inst)
                                                   : NULL;
      if (used)
        in->candidates[index_of_global(in->module, used)].num_uses += (uint32_t)change;
    }
  }
}

static void find_candidates(const Inliner *in) {
  const Module *module = in->module;
  FOR_EACH_BODY (fn, module)
    if (has_ir(fn))
      count_uses_in(in, fn, 1);
  FOR_EACH_GLOBAL (global, module) {
    InlineCandidate *candidate = &in->candidates[index_of_global(module, global)];
    candidate->size = global->body ? size_of(global->body) : 0;
    candidate->num_uses += must_keep(module, global);
    FOR_EACH_IN (const McPointer, pointer, global->pointers.items, global->pointers.count)
      in->candidates[pointer->global].num_uses++;
    if (global->data.is_alias)
      in->candidates[global->data.aliasee].num_uses++;
  }
}

/* Why a call must stay one, or NULL. */
static const char *obstacle(const Inliner *in, const Global *callee) {
  if (!callee)
    return "is indirect";
  if (!callee->body)
    return "is of a function that is not defined";
  if (in->graph.is_recursive[index_of_global(in->module, callee)])
    return "is recursive";
  if (callee->body->grows_stack)
    return "allocates";
  if (in->depth == DEEPEST_CALLS)
    return "is more than 200 calls deep";
  if (in->inlined + in->candidates[index_of_global(in->module, callee)].size > MOST_INLINED)
    return "brings the inlined code over 2 million instructions";
  return NULL;
}

static _Noreturn void refuse_call(const Inliner *in, const Inst *call, const char *problem) {
  const Global *callee = callee_of(in->fn, call);
  in->fn->location = call->location;
  gt_fail_in(in->fn, GPUTD_ERROR_UNSUPPORTED,
             "the call of '%.200s' %s, and %s must inline all calls",
             callee ? callee->data.name : "an address", problem, in->fn->st->name);
}

/* The last call of a function only moves its code. */
static bool is_cheap(Inliner *in, InlineCandidate candidate) {
  uint64_t cost = candidate.num_uses > 1 ? candidate.size : 0;
  if (!in->module->optimize || !is_worth_inlining(candidate) || cost > in->budget)
    return false;
  in->budget -= cost;
  return true;
}

static bool should_inline(Inliner *in, const Inst *call) {
  const Global *callee = callee_of(in->fn, call);
  const char *problem = obstacle(in, callee);
  bool is_required = !in->module->target->calls;
  if (problem && is_required)
    refuse_call(in, call, problem);
  if (problem || is_required)
    return is_required;
  if (is_replaceable(in->module, callee) || callee->body->inlining == GPUTD_INLINE_NEVER)
    return false;
  return callee->body->inlining == GPUTD_INLINE_ALWAYS ||
         is_cheap(in, in->candidates[index_of_global(in->module, callee)]);
}

static void count_copy(Inliner *in, const Global *callee) {
  InlineCandidate *candidate = &in->candidates[index_of_global(in->module, callee)];
  in->inlined += candidate->size;
  if (--candidate->num_uses)
    count_uses_in(in, callee->body, 1);
}

/* Returns whether it inlined any call. */
static bool inline_one_level(Inliner *in, Arena *scratch) {
  Function *fn = in->fn;
  uint32_t num_old = fn->blocks.count;
  Subdivision parts = gt_start_subdividing(fn, scratch);
  for (uint32_t b = 0; b < num_old; b++) {
    InstList insts = block_at(fn, b)->insts;
    block_at(fn, b)->insts = (InstList){0};
    uint32_t block = b;
    FOR_EACH_INST (inst, insts) {
      if (inst->op != OP_CALL || !should_inline(in, inst)) {
        append_inst(fn, block, inst);
        continue;
      }
      count_copy(in, callee_of(fn, inst));
      block = gt_copy_callee(&parts, block, inst);
    }
  }
  gt_finish_subdividing(&parts);
  return fn->blocks.count > num_old;
}

static bool needs_inlining(const Inliner *in, const Function *fn) {
  if (!has_ir(fn) || !(fn->callees.count || fn->has_indirect_calls))
    return false;
  return fn->is_kernel || (in->module->target->calls && in->candidates[fn->global].num_uses);
}

void gt_inline_calls(Module *module, Arena *scratch) {
  Inliner in = {.module = module,
                .scratch = scratch,
                .graph = gt_call_graph(module, scratch, false),
                .candidates = NEW_ARRAY(scratch, InlineCandidate, module->globals.count)};
  find_candidates(&in);
  for (uint32_t i = in.graph.num_nodes; i-- > 0;) {
    in.fn = body_of_node(&in.graph, in.graph.order[i]);
    if (!needs_inlining(&in, in.fn))
      continue;
    in.inlined = 0;
    in.budget = inlining_budget(size_of(in.fn));
    for (in.depth = 0; inline_one_level(&in, scratch);)
      in.depth++;
  }
}
