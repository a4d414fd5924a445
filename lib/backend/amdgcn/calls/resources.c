/* Adds up registers and stack over the call graph, into each kernel's descriptor.
 *
 * llc takes a callee that it cannot see to need no more than the functions that it can, and such a
 * kernel breaks if it does. So a kernel that can reach another object's code gets all the registers
 * that a function may take when it knows nothing of its callers. */
#include "backend/amdgcn/machine.h"
#include "ir/build/building.h"
#include "ir/calls.h"

typedef struct Resources {
  uint32_t vgprs, agprs, sgprs;
  bool uses_vcc, has_dynamic_stack, leaves_module, has_assembly;
  uint64_t stack_bytes;
} Resources;

static void include(Resources *all, Resources more) {
  all->vgprs = MAX(all->vgprs, more.vgprs);
  all->agprs = MAX(all->agprs, more.agprs);
  all->sgprs = MAX(all->sgprs, more.sgprs);
  all->uses_vcc |= more.uses_vcc;
  all->has_dynamic_stack |= more.has_dynamic_stack;
  all->leaves_module |= more.leaves_module;
  all->has_assembly |= more.has_assembly;
  all->stack_bytes = MAX(all->stack_bytes, more.stack_bytes);
}

/* `callees` is the most that any one of them needs. */
static Resources with_own(const Function *fn, Resources callees) {
  const KernelInfo *info = &fn->code.info;
  uint64_t above = MAX(callees.stack_bytes, fn->outgoing_bytes);
  uint64_t frame =
      fn->moves_stack ? align_up(info->scratch_bytes, STACK_ALIGNMENT) : info->scratch_bytes;
  include(&callees, (Resources){.vgprs = info->vgprs,
                                .agprs = info->agprs,
                                .sgprs = info->sgprs,
                                .uses_vcc = info->uses_vcc,
                                .has_dynamic_stack = info->has_dynamic_stack,
                                .has_assembly = fn->has_assembly,
                                .stack_bytes = frame + above});
  return callees;
}

/* A pointer to code can come from another object's variable, as from a table of virtual functions.
 */
static bool may_point_outside(const CallGraph *graph) {
  FOR_EACH_GLOBAL (global, graph->module)
    if (global->data.is_declaration && !global->data.is_function)
      return true;
  return !graph->callees[graph->unknown].count;
}

/* `found` is by cycle. Within one, the stack has no bound, and no member counts twice. */
static Resources resources_of(const CallGraph *graph, const Resources *found, uint32_t node) {
  const Module *module = graph->module;
  Resources all = {.has_dynamic_stack = graph->is_recursive[node] || node == graph->unknown};
  FOR_EACH_CALLEE (callee, graph, node)
    if (graph->cycle[*callee] != graph->cycle[node])
      include(&all, found[graph->cycle[*callee]]);
  if (node == graph->unknown)
    all.leaves_module |= may_point_outside(graph);
  else if (node < module->globals.count && global_at(module, node)->data.is_function)
    all.leaves_module |= is_replaceable(module, global_at(module, node));
  const Function *fn = body_of_node(graph, node);
  return fn ? with_own(fn, all) : all;
}

/* A runtime then refuses a workgroup that the registers do not allow. */
static void limit_workgroups(Function *fn, unsigned vectors) {
  KernelInfo *info = &fn->code.info;
  while (!info->required_workgroup_size[0] && info->max_workgroup_size > fn->st->wave_size &&
         gt_vgprs_for_workgroup(fn, info->max_workgroup_size) < vectors)
    info->max_workgroup_size =
        (uint32_t)align_down(info->max_workgroup_size - 1, fn->st->wave_size);
}

static void allow_for_other_objects(Function *fn, Resources *all) {
  const gputd_subtarget *st = fn->st;
  unsigned vectors = gt_vgprs_for_workgroup(fn, LARGEST_WORKGROUP);
  /* LLVM gives AGPRs half of a shared file, unless it knows that a function needs none. */
  unsigned accumulators = st->agprs == AGPRS_SEPARATE ? vectors : 0;
  if (st->agprs == AGPRS_UNIFIED) {
    limit_workgroups(fn, MAX(vectors, all->vgprs) + vectors / 2);
    unsigned room = gt_vgprs_for_workgroup(fn, fn->code.info.max_workgroup_size);
    accumulators = MIN(vectors / 2, room - MIN(room, MAX(vectors, all->vgprs)));
  }
  include(all, (Resources){.vgprs = MIN(vectors, MAX_CLASS_REGS),
                           .agprs = accumulators,
                           .sgprs = gputd_get_addressable_num_sgprs(st) -
                                    (st->fixed_sgprs ? gputd_get_num_extra_sgprs(
                                                           st, true, true, gt_xnack_may_be_on(st))
                                                     : 0),
                           .uses_vcc = true});
}

static void give_to_kernel(Function *fn, Resources all) {
  KernelInfo *info = &fn->code.info;
  if (all.leaves_module)
    allow_for_other_objects(fn, &all);
  if (all.stack_bytes > gt_max_scratch_bytes(fn->st))
    gt_fail_in(fn, GPUTD_ERROR_LIMIT,
               "with its callees it needs %llu bytes of private memory, and a lane of %s has %u",
               (unsigned long long)all.stack_bytes, fn->st->name, gt_max_scratch_bytes(fn->st));
  info->vgprs = all.vgprs;
  info->agprs = all.agprs;
  info->sgprs = all.sgprs;
  info->uses_vcc = all.uses_vcc;
  info->scratch_bytes = (uint32_t)all.stack_bytes;
  info->has_dynamic_stack = all.has_dynamic_stack;
  unsigned vectors = gt_mc_total_vgprs(fn->st, info);
  /* Assembly gets the registers that it names, and then only smaller workgroups can start. */
  if (!all.has_assembly && vectors > gt_vgprs_for_workgroup(fn, info->max_workgroup_size))
    gt_fail_in(fn, GPUTD_ERROR_LIMIT,
               "with its callees it needs %u vector registers, too many for a workgroup of %u",
               vectors, info->max_workgroup_size);
  info->waves_per_simd = gt_kernel_waves(fn, vectors, gt_mc_total_sgprs(fn->st, info));
}

static void add_up_over_calls(Module *module, Arena *scratch) {
  CallGraph graph = gt_call_graph(module, scratch, true);
  Resources *found = NEW_ARRAY(scratch, Resources, graph.num_nodes);
  FOR_EACH_IN (const uint32_t, node, graph.order, graph.num_nodes)
    include(&found[graph.cycle[*node]], resources_of(&graph, found, *node));
  for (uint32_t i = 0; i < module->kernels.count; i++) {
    uint32_t node = node_of_kernel(&graph, i);
    if (graph.callees[node].count)
      give_to_kernel(module->kernels.items[i], found[graph.cycle[node]]);
  }
  gt_arena_reset(scratch);
}

/* Code object 4 cannot ask the runtime for a stack. */
static void reserve_stack(Function *fn) {
  KernelInfo *info = &fn->code.info;
  if (!info->is_version_4 || !info->has_dynamic_stack)
    return;
  info->scratch_bytes =
      MIN(info->scratch_bytes + ASSUMED_STACK_BYTES, gt_max_scratch_bytes(fn->st));
  info->has_dynamic_stack = false;
}

void gt_add_up_resources(Module *module, Arena *scratch) {
  if (module->has_shared_globals)
    add_up_over_calls(module, scratch);
  for (uint32_t i = 0; i < module->kernels.count; i++)
    reserve_stack(module->kernels.items[i]);
}
