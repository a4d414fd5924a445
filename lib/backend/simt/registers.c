/* How many dwords each lane may have. Where registers are shared among waves, that is a matter of
 * occupancy. Where a thread has a fixed file, fewer dwords let it run more lanes. */
#include "backend/simt/machine.h"

#include <gputd/occupancy.h>

/* Bundles fill only if several chains of work are alive at once. */
enum { FEWEST_DWORDS = 8, BUNDLE_DWORDS = 32, BUNDLE_SLACK_DWORDS = 16 };

unsigned gt_argument_bytes(const Function *fn) {
  unsigned end = 0;
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      FOR_EACH_USE (use, inst)
        if (is_argument(*use))
          end = MAX(end, (unsigned)use->reg + use->dwords);
  return 4 * end;
}

static unsigned workgroup_size(const Function *fn) {
  return MIN(fn->code.info.max_workgroup_size, fn->st->max_workgroup_size);
}

static bool has_fixed_file(const Function *fn) {
  return fn->st->grf_bytes;
}

/* Wave sizes */

static bool is_wave_size_given(const gputd_subtarget *st) {
  return st->given_sources[FIELD_wave_size] == SOURCE_USER;
}

static unsigned widest_wave(const Function *fn) {
  return is_wave_size_given(fn->st) || !has_fixed_file(fn) ? fn->st->wave_size
                                                           : fn->st->max_wave_size;
}

/* A whole workgroup must fit in the unit's threads. */
static unsigned narrowest_wave(const Function *fn) {
  const gputd_subtarget *st = fn->st;
  unsigned threads = MIN(st->max_waves_per_simd, st->regs_per_simd / st->reg_granule);
  unsigned lanes = is_wave_size_given(st) ? st->wave_size : st->min_wave_size;
  while (lanes < widest_wave(fn) && lanes * threads * simds_per_unit(st) < workgroup_size(fn))
    lanes *= 2;
  return lanes;
}

static unsigned file_dwords(const Function *fn, unsigned lanes, unsigned argument_bytes) {
  return dwords_in(gt_register_layout(isa_of(fn), lanes, argument_bytes),
                   MIN(fn->st->reg_granule, fn->st->max_regs_per_wave));
}

static unsigned wave_size_for(const Function *fn, unsigned dwords, unsigned argument_bytes) {
  unsigned lanes = widest_wave(fn);
  while (lanes > narrowest_wave(fn) && file_dwords(fn, lanes, argument_bytes) < dwords)
    lanes /= 2;
  return lanes;
}

/* Occupancy */

static unsigned workgroups_with(const Function *fn, unsigned registers) {
  gputd_launch launch = gputd_launch_make(workgroup_size(fn), registers);
  gputd_launch_set(&launch, GPUTD_LDS, fn->code.info.lds_bytes);
  return gputd_workgroups_per_unit(fn->st, &launch);
}

/* Where waves share a file: the most dwords that run as many workgroups as `dwords` do. */
static unsigned shared_dwords(const Function *fn, unsigned dwords) {
  RegisterLayout layout = gt_register_layout(isa_of(fn), fn->st->wave_size, 0);
  unsigned workgroups = MAX(workgroups_with(fn, registers_for(layout, dwords)), 1);
  unsigned low = 1, high = fn->st->max_regs_per_wave;
  while (low < high) {
    unsigned middle = (low + high + 1) / 2;
    if (workgroups_with(fn, middle) >= workgroups)
      low = middle;
    else
      high = middle - 1;
  }
  return dwords_in(layout, low);
}

/* The most dwords that cost no more than `dwords` do. */
static unsigned room_for(const Function *fn, unsigned dwords) {
  unsigned room;
  if (has_fixed_file(fn)) {
    unsigned argument_bytes = gt_argument_bytes(fn);
    room = file_dwords(fn, wave_size_for(fn, dwords, argument_bytes), argument_bytes);
  } else {
    room = shared_dwords(fn, dwords);
  }
  uint32_t cap = register_cap(fn, LANE);
  room = MIN(room, cap ? MAX(cap, FEWEST_DWORDS) : MAX_CLASS_REGS);
  return (unsigned)align_down(MIN(room, MAX_CLASS_REGS), isa_of(fn)->family->quad_alignment);
}

/* A family without predicates has the one bit that a test sets for the mask. */
static Demand with_predicates(const Function *fn, unsigned dwords) {
  return (Demand){
      {[CLASS_PREDICATE] = MAX(isa_of(fn)->family->predicates, 1), [CLASS_GPR] = (int32_t)dwords}};
}

static Demand limit_of(const Function *fn) {
  return with_predicates(fn, room_for(fn, 2 * MAX_CLASS_REGS));
}

static Demand budget_for(const Function *fn, Demand demand) {
  unsigned dwords = MAX((unsigned)demand.in[CLASS_GPR], FEWEST_DWORDS);
  if (has_bundles(isa_of(fn)))
    dwords = MAX(dwords + BUNDLE_SLACK_DWORDS, BUNDLE_DWORDS);
  dwords = (unsigned)align_up(dwords, isa_of(fn)->family->quad_alignment);
  return with_predicates(fn, room_for(fn, dwords));
}

static RegRange allocatable_regs(const Function *fn, RegClassId rc, Demand demand) {
  return (RegRange){0, (unsigned)budget_for(fn, demand).in[rc],
                    rc == CLASS_GPR && has_bundles(isa_of(fn)) ? CHANNELS : 0, 0, 0};
}

static void precolor(Function *fn, uint32_t block, uint16_t *colors) {
  const InstList *insts = &block_at(fn, block)->insts;
  if (!insts->count || insts->items[0]->op != OP_ENTRY)
    return;
  uint32_t ids = insts->items[0]->inputs;
  FOR_EACH_DEF (def, insts->items[0]) {
    unsigned id = count_trailing_zeros(ids);
    ids &= ids - 1;
    if (id >= NUM_IDS || !isa_of(fn)->family->id_registers[id])
      gt_fail_in(fn, GPUTD_ERROR_INVALID, "%s does not preload the id %u", fn->st->name, id);
    colors[def->value] = (uint16_t)(REG_GPR0 + isa_of(fn)->family->id_registers[id]);
  }
}

static unsigned sched_class(const Function *fn, const Inst *inst) {
  if (!is_target_op(inst->op))
    return inst->op == OP_COLLECT || inst->op == OP_SPLIT ? 0 : SCHED_VALU;
  const Pattern *pattern = isa_of(fn)->first[operation_in(fn, inst)];
  while (pattern && pattern->row->space != memory_of(inst->space))
    pattern = pattern->next;
  return pattern ? pattern->row->sched_class : 0;
}

const TargetRegisters gt_simt_registers = {.lane_class = CLASS_GPR,
                                           .demand_limit = limit_of,
                                           .demand_budget = budget_for,
                                           .allocatable_regs = allocatable_regs,
                                           .precolor = precolor,
                                           .prefers_chains = true,
                                           .sched_class = sched_class};

void gt_choose_wave_size(Function *fn, unsigned dwords) {
  McKernel *listed = &fn->code;
  listed->wave_size =
      has_fixed_file(fn) ? wave_size_for(fn, dwords, listed->argument_bytes) : fn->st->wave_size;
  KernelInfo *info = &listed->info;
  info->vgprs = registers_for(layout_of(isa_of(fn), listed), MAX(dwords, 1));
  info->max_workgroup_size = workgroup_size(fn);
  gputd_launch launch = gputd_launch_make(info->max_workgroup_size, info->vgprs);
  gputd_launch_set(&launch, GPUTD_LDS, info->lds_bytes);
  gputd_subtarget *st = NEW(&fn->module->scratch, gputd_subtarget);
  *st = *fn->st;
  st->wave_size = listed->wave_size;
  info->waves_per_simd = (uint32_t)gputd_waves_per_simd(st, &launch);
}
