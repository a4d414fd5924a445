/* Tells the race check what an instruction shows of td/amdgcn/memory_model.def: the scopes at which
 * an access could be atomic, and the fences. */
#include "isa/amdgcn/memory_model.h"
#include "sim/amdgcn/memory/address.h"
#include "sim/dataflow.h"
#include "sim/races/races.h"

static bool has_bits(const McInst *inst, unsigned bits) {
  return (inst->flags & bits) == bits;
}

/* No atomic access is non-temporal, and some generations also tell volatile ones apart. */
static unsigned traits_of_policy(const gputd_subtarget *st, const McInst *inst, bool stores) {
  const MemoryModel *model = gt_mc_memory_model(st);
  const uint16_t *atomic = stores ? model->store : model->load;
  unsigned of_volatile = stores ? model->volatile_store : model->volatile_load;
  unsigned of_group = atomic[gt_mc_workgroup_reach(st)], of_device = atomic[REACH_DEVICE];
  bool is_volatile = of_volatile != atomic[REACH_SYSTEM] && has_bits(inst, of_volatile);
  if (inst->flags & MC_SLC)
    return 0;
  if (has_bits(inst, of_device))
    return SUITS_GROUP | SUITS_DEVICE | (of_device && !is_volatile ? IS_MARKED : 0);
  return has_bits(inst, of_group) ? SUITS_GROUP | (of_group ? IS_MARKED : 0) : 0;
}

bool gt_sees_other_workgroups(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  if (!inst->num_defs || (desc->unit != UNIT_SMEM && desc->unit != UNIT_VMEM))
    return false;
  if (desc->unit == UNIT_SMEM)
    return desc->atomic || (inst->flags & (MC_GLC | MC_SCOPE_DEVICE));
  return desc->atomic || (traits_of_policy(st, inst, false) & SUITS_DEVICE);
}

static unsigned kind_of(const InstDesc *desc) {
  return desc->atomic ? UPDATES : desc->flags & INST_STORES ? WRITES : READS;
}

unsigned gt_scope_traits(const gputd_subtarget *st, const McInst *inst) {
  unsigned kind = kind_of(desc_of(inst));
  return kind == UPDATES ? 0 : traits_of_policy(st, inst, kind == WRITES);
}

void gt_check_vector_races(Wave *wave, const Op *op, const Addresses *addresses, unsigned offset,
                           const McOperand *data) {
  if (!wave->state.group->history)
    return;
  unsigned kind = kind_of(op->desc);
  LaneAccesses accesses = {.site = site_of(wave, op),
                           .addresses = addresses->of_lane,
                           .offset = offset,
                           .bytes = op->desc->bytes,
                           .data = data ? lanes_of(wave, data->reg) : NULL,
                           .shift = op->desc->flags & INST_HIGH_HALF ? 16 : 0};
  if (addresses->in_global) {
    accesses.traits = kind | gt_scope_traits(wave->st, &op->inst);
    accesses.skips_caches = accesses.traits & SUITS_DEVICE;
    accesses.lanes = addresses->in_global;
    gt_check_races(&wave->state, &accesses);
  }
  if (addresses->in_lds) {
    accesses.traits = kind | SUITS_GROUP;
    accesses.in_lds = true;
    accesses.lanes = addresses->in_lds;
    gt_check_races(&wave->state, &accesses);
  }
}

/* Compilers round a scalar load up, and what they add is no access of the program's. */
static unsigned needed_bytes(Wave *wave) {
  Op *op = wave->op;
  const McOperand *result = &op->inst.defs[0];
  if (!op->needed_bytes) {
    unsigned dwords = result->dwords;
    while (dwords > 3 && gt_demand_on(wave->state.group, site_of(wave, op),
                                      result->reg + dwords - 1) == DEMAND_NONE)
      dwords--;
    op->needed_bytes = (uint8_t)MIN(4 * dwords, op->desc->bytes);
  }
  return op->needed_bytes;
}

void gt_check_scalar_races(Wave *wave, uint64_t address, unsigned most_bytes) {
  const Region *region = gt_memory_region_near(&wave->dispatch->launch->memory, address);
  if (!wave->state.group->history || !region || !region->writable)
    return;
  const McInst *inst = &wave->op->inst;
  unsigned scope = inst->flags & (MC_GLC | MC_SCOPE_DEVICE) ? SUITS_GROUP | SUITS_DEVICE : 0;
  gt_check_races(&wave->state, &(LaneAccesses){.traits = READS | scope,
                                               .skips_caches = scope,
                                               .is_scalar = true,
                                               .site = site_of(wave, wave->op),
                                               .lanes = 1,
                                               .addresses = &address,
                                               .bytes = MIN(needed_bytes(wave), most_bytes)});
}

void gt_check_scalar_write(Wave *wave, uint64_t address, const uint32_t *dword) {
  if (wave->state.group->history)
    gt_check_races(&wave->state, &(LaneAccesses){.traits = dword ? WRITES : UPDATES,
                                                 .site = site_of(wave, wave->op),
                                                 .lanes = 1,
                                                 .addresses = &address,
                                                 .bytes = dword ? 4 : wave->op->desc->bytes,
                                                 .data = dword});
}

static bool invalidates_for(const MemoryModel *model, Reach reach, const McInst *inst) {
  return has_bits(inst, model->cache[reach]) && inst->opcode == model->invalidate[reach][0];
}

/* These opcodes do at least the invalidation that the memory model asks for. */
static bool invalidates_everything(const McInst *inst) {
  return inst->opcode == AMD_buffer_wbinvl1 || inst->opcode == AMD_global_wbinv;
}

bool gt_invalidates(const gputd_subtarget *st, const McInst *inst) {
  for (Reach reach = 0; reach < NUM_REACHES; reach++)
    if (invalidates_for(gt_mc_memory_model(st), reach, inst))
      return true;
  return invalidates_everything(inst);
}

void gt_sim_cache(Wave *wave, const Op *op) {
  const MemoryModel *model = gt_mc_memory_model(wave->st);
  if (op->inst.opcode == AMD_s_dcache_inv)
    gt_note_scalar_invalidation(&wave->state);
  if (invalidates_for(model, REACH_DEVICE, &op->inst) ||
      invalidates_for(model, REACH_SYSTEM, &op->inst) || invalidates_everything(&op->inst))
    gt_note_device_fence(&wave->state);
}
