/* The register classes, and how many of each a kernel may have at each occupancy. */
#include "backend/amdgcn/machine.h"
#include "backend/amdgcn/passes.h"

#include <limits.h>

/* Above the values' own SGPRs: an address for spills, and a pair for branches that reach far. */
enum { SPILL_ADDRESS_SGPRS = 1, LONG_BRANCH_SGPRS = 3 };

static unsigned extra_sgprs(const Function *fn, bool uses_flat_scratch) {
  return gputd_get_num_extra_sgprs(fn->st, true, uses_flat_scratch, gt_xnack_may_be_on(fn->st));
}

static bool has_agpr_values(const Function *fn) {
  return fn->num_classes > CLASS_AGPR;
}

/* The calling convention names registers up to the first stripe that callees keep, and values need
 * that stripe. No limit goes lower. A function's SGPRs end before the last stripe that is free to
 * overwrite, which leaves it a pair for branches that reach far. */
enum {
  FEWEST_VGPRS_WITH_STACK = FIRST_KEPT_VGPR + STRIPE_REGS,
  FEWEST_SGPRS_WITH_STACK = FIRST_KEPT_SGPR + 4 * STRIPE_REGS,
  FUNCTION_SGPRS = FIRST_KEPT_SGPR + 7 * STRIPE_REGS,
  MOST_SAVED_SGPRS = 4 * STRIPE_REGS,
  /* The stack's two, and what packing tuples around them can waste. */
  STACK_SGPRS = 2,
  STACK_SGPR_COST = 16
};

/* A function saves its caller's SGPRs in lanes too, and only lowering knows how many. */
static unsigned holder_vgprs(const Function *fn) {
  return (unsigned)divide_up(fn->lane_slots + (fn->is_kernel ? 0 : MOST_SAVED_SGPRS),
                             fn->st->wave_size);
}

static unsigned staging_vgprs(const Function *fn) {
  return has_agpr_values(fn) ? STAGING_VGPRS : 0;
}

static unsigned reserved_vgprs(const Function *fn) {
  return holder_vgprs(fn) + staging_vgprs(fn);
}

/* A whole workgroup must fit at once. */
static unsigned fewest_waves(const Function *fn) {
  unsigned waves = gputd_get_waves_per_eu_for_work_group(fn->st, fn->code.info.max_workgroup_size);
  return fn->min_waves <= gputd_get_max_waves_per_eu(fn->st) ? MAX(waves, fn->min_waves) : waves;
}

static unsigned capped(const Function *fn, Path path, unsigned count) {
  uint32_t cap = fn->module->max_regs[path];
  return cap ? MIN(cap, count) : count;
}

/* As in LLVM, a kernel's own limit holds for VGPRs and AGPRs each, and where they share a file it
 * may spend both on either. */
static unsigned most_vgprs(const Function *fn) {
  unsigned most = gputd_get_addressable_num_arch_vgprs(fn->st);
  uint64_t own = (uint64_t)fn->max_regs[LANE] * (fn->st->agprs == AGPRS_UNIFIED ? 2 : 1);
  return own ? (unsigned)MIN(own, most) : most;
}

static bool splits_evenly(const Function *fn) {
  return fn->needs_every_class && fn->st->agprs == AGPRS_UNIFIED;
}

static unsigned vector_regs(const Function *fn, unsigned waves) {
  unsigned count = MIN(gputd_get_max_num_vgprs(fn->st, waves), most_vgprs(fn));
  if (splits_evenly(fn))
    count = MIN(count, (unsigned)align_down(gputd_get_max_num_vgprs(fn->st, waves) / 2,
                                            AGPR_OFFSET_GRANULE));
  count = capped(fn, LANE, MIN(count, MAX_CLASS_REGS));
  return has_stack(fn) ? MAX(count, FEWEST_VGPRS_WITH_STACK) : count;
}

/* The lanes that hold SGPRs must survive calls. */
static unsigned vector_end(const Function *fn, unsigned waves) {
  unsigned end = vector_regs(fn, waves);
  if (!fn->moves_stack)
    return end - MIN(end, reserved_vgprs(fn));
  end -= staging_vgprs(fn);
  for (unsigned left = holder_vgprs(fn); left && end;)
    left -= is_kept_by_callee(fn->st, REG_VGPR0 + --end);
  return end;
}

unsigned gt_vgprs_for_workgroup(const Function *fn, unsigned work_items) {
  return gputd_get_max_num_vgprs(fn->st, gputd_get_waves_per_eu_for_work_group(fn->st, work_items));
}

/* In a unified file, AGPRs have what VGPRs cannot address. */
static unsigned accumulator_end(const Function *fn, unsigned waves) {
  unsigned vgprs = vector_regs(fn, waves);
  if (fn->st->agprs != AGPRS_UNIFIED)
    return vgprs;
  unsigned all = gputd_get_max_num_vgprs(fn->st, waves);
  return MIN(all - MIN(all, (unsigned)align_up(vgprs, AGPR_OFFSET_GRANULE)), MAX_CLASS_REGS);
}

static unsigned scalar_begin(const Function *fn) {
  return keeps_scratch_descriptor(fn) ? SCRATCH_DESCRIPTOR_DWORDS : 0;
}

static unsigned sgprs_for(const Function *fn, int32_t demand) {
  return (unsigned)align_up((unsigned)demand + scalar_begin(fn), 4) +
         extra_sgprs(fn, uses_scratch(fn));
}

static unsigned hardware_waves(const gputd_subtarget *st, unsigned sgprs) {
  return st->sgprs_per_simd ? (unsigned)(st->sgprs_per_simd / gt_allocated_sgprs(st, sgprs))
                            : UINT_MAX;
}

/* VCC and the other extras included. As in LLVM, a kernel's own limit is raised to the least that
 * is of any use. */
static unsigned most_sgprs(const Function *fn) {
  enum { FEWEST_FOR_VALUES = 8 };
  if (fn->st->fixed_sgprs)
    return fn->st->fixed_sgprs;
  unsigned most = gputd_get_max_num_sgprs(fn->st, fewest_waves(fn), false);
  unsigned own = fn->max_regs[WAVE];
  unsigned least = scalar_begin(fn) + FEWEST_FOR_VALUES + SPILL_ADDRESS_SGPRS + LONG_BRANCH_SGPRS +
                   extra_sgprs(fn, true);
  return own ? MIN(MAX(own, least), most) : most;
}

/* The end of the SGPRs for values. That many must allow `waves` by LLVM's occupancy rules, and by
 * the hardware's allocation granule must cost no wave that `demand` does not already. */
static unsigned scalar_end(const Function *fn, unsigned waves, int32_t demand) {
  const gputd_subtarget *st = fn->st;
  unsigned count = MIN(most_sgprs(fn) - extra_sgprs(fn, true), gputd_get_addressable_num_sgprs(st));
  count = capped(fn, WAVE, count - LONG_BRANCH_SGPRS) - SPILL_ADDRESS_SGPRS;
  unsigned extra = extra_sgprs(fn, uses_scratch(fn));
  unsigned real_waves = MIN(waves, hardware_waves(st, sgprs_for(fn, demand)));
  while (waves > fewest_waves(fn) && count > gputd_get_sgpr_encoding_granule(st) &&
         (gputd_get_occupancy_with_num_sgprs(st, count + extra) < waves ||
          hardware_waves(st, count + extra) < real_waves))
    count--;
  if (!has_stack(fn))
    return count;
  return MAX(fn->is_kernel ? count : MIN(count, FUNCTION_SGPRS), FEWEST_SGPRS_WITH_STACK);
}

/* The most demand that fits at this many waves. It is rounded down to the largest alignment, so
 * that the allocator can always pack the values without holes. */
static Demand capacity(const Function *fn, unsigned waves, Demand demand) {
  unsigned scalars = (unsigned)align_down(scalar_end(fn, waves, demand.in[CLASS_SGPR]),
                                          tuple_alignment(fn, CLASS_SGPR, 4));
  unsigned accumulators = has_agpr_values(fn) ? accumulator_end(fn, waves) : 0;
  return (Demand){
      {[CLASS_SGPR] =
           (int32_t)scalars - (int32_t)scalar_begin(fn) - (has_stack(fn) ? STACK_SGPR_COST : 0),
       [CLASS_VGPR] = (int32_t)align_down(vector_end(fn, waves), fn->st->vgpr_tuple_align),
       [CLASS_AGPR] = (int32_t)align_down(accumulators, fn->st->vgpr_tuple_align)}};
}

static unsigned waves_with(const Function *fn, Demand demand) {
  unsigned vectors = (unsigned)align_up((unsigned)demand.in[CLASS_VGPR], fn->st->vgpr_tuple_align);
  unsigned accumulators = (unsigned)demand.in[CLASS_AGPR];
  vectors += reserved_vgprs(fn);
  if (splits_evenly(fn))
    vectors = 2 * (unsigned)align_up(MAX(vectors, accumulators), AGPR_OFFSET_GRANULE);
  else if (accumulators && fn->st->agprs == AGPRS_UNIFIED)
    vectors = MAX_CLASS_REGS + accumulators;
  unsigned waves =
      gt_kernel_waves(fn, MAX(vectors, accumulators), sgprs_for(fn, demand.in[CLASS_SGPR]));
  return MAX(fn->max_waves ? MIN(waves, fn->max_waves) : waves, fewest_waves(fn));
}

unsigned gt_kernel_waves(const Function *fn, unsigned vgprs, unsigned sgprs) {
  const KernelInfo *info = &fn->code.info;
  unsigned smallest = info->required_workgroup_size[0] ? info->max_workgroup_size : 1;
  return gt_llvm_occupancy(fn->st, vgprs, sgprs, info->lds_bytes, smallest,
                           info->max_workgroup_size);
}

static Demand limit_of(const Function *fn) {
  return capacity(fn, fewest_waves(fn), (Demand){0});
}

static Demand budget_for(const Function *fn, Demand demand) {
  return capacity(fn, waves_with(fn, demand), demand);
}

static RegRange allocatable_regs(const Function *fn, RegClassId rc, Demand demand) {
  unsigned waves = waves_with(fn, demand);
  while (waves > fewest_waves(fn) && capacity(fn, waves, demand).in[rc] < demand.in[rc])
    waves--;
  if (rc != CLASS_SGPR)
    return (RegRange){.end = rc == CLASS_VGPR ? vector_end(fn, waves) : accumulator_end(fn, waves)};
  return (RegRange){.begin = uses_scratch(fn) ? scalar_begin(fn) : 0,
                    .end = scalar_end(fn, waves, demand.in[CLASS_SGPR]),
                    .hole = REG_STACK_POINTER,
                    .hole_size = has_stack(fn) ? STACK_SGPRS : 0};
}

/* Instructions */

static unsigned sched_class(const Function *fn, const Inst *inst) {
  if (is_machine_op(inst->op))
    return inst_desc(inst)->sched_class;
  if (inst->op == OP_RELOAD && class_of(fn, result_of(inst)) != CLASS_SGPR)
    return SCHED_VMEM;
  if (inst->op == PSEUDO_DPP_MOVE || inst->op == PSEUDO_READ_INDEXED ||
      inst->op == PSEUDO_WRITE_INDEXED || is_assembly(inst))
    return SCHED_VALU;
  return inst->op == OP_COLLECT || inst->op == OP_SPLIT || inst->op == PSEUDO_DRAIN ? 0
                                                                                    : SCHED_SALU;
}

static bool is_cheap(const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  if (!desc)
    return inst->op == OP_COPY;
  return desc->sched_class == SCHED_VALU && desc->kind == KIND_PLAIN && !inst->flags &&
         !payload_of(inst)->extension && !(desc->flags & INST_ACCUMULATES);
}

/* The classes */

void gt_describe_classes(Module *module) {
  /* Scalar tuples are the longer ones, and need more room to move. */
  enum { SCALAR_SLACK = 8, VECTOR_SLACK = 2 };
  uint8_t alignment = (uint8_t)module->st->vgpr_tuple_align;
  RegClass *classes = module->classes;
  classes[CLASS_SGPR] = (RegClass){.name = "SGPR",
                                   .letter = 's',
                                   .path = WAVE,
                                   .spills = SPILLS_TO_LANES,
                                   .alignment = {2, 4},
                                   .slack = SCALAR_SLACK,
                                   .vector_wait_states = gt_mask_wait_states(module->st),
                                   .first_reg = REG_SGPR0,
                                   .null_reg = REG_NULL};
  classes[CLASS_VGPR] = (RegClass){.name = "VGPR",
                                   .letter = 'v',
                                   .path = LANE,
                                   .spills = SPILLS_TO_SCRATCH,
                                   .alignment = {alignment, alignment},
                                   .slack = VECTOR_SLACK,
                                   .first_reg = REG_VGPR0};
  if (!gt_has_feature(module->st, FEATURE_MAI_INSTS))
    return;
  classes[CLASS_AGPR] = classes[CLASS_VGPR];
  classes[CLASS_AGPR].name = "AGPR";
  classes[CLASS_AGPR].letter = 'a';
  classes[CLASS_AGPR].first_reg = REG_AGPR0;
}

const TargetRegisters gt_amdgcn_registers = {.lane_class = CLASS_VGPR,
                                             .demand_limit = limit_of,
                                             .demand_budget = budget_for,
                                             .allocatable_regs = allocatable_regs,
                                             .precolor = gt_amdgcn_precolor,
                                             .sched_class = sched_class,
                                             .is_cheap = is_cheap,
                                             .are_apart = gt_amdgcn_are_apart,
                                             .sched_role = gt_amdgcn_sched_role};
