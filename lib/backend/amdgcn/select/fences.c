/* Selects fences, barriers and waits, and the cache policy of plain accesses, by
 * td/amdgcn/memory_model.def. */
#include "backend/amdgcn/select/select.h"

static const MemoryModel *model_of(const Selector *s) {
  return gt_mc_memory_model(s->fn->st);
}

Reach gt_reach_of(const Function *fn, gputd_scope scope) {
  if (is_beyond_workgroup(scope))
    return scope == GPUTD_SCOPE_DEVICE ? REACH_DEVICE : REACH_SYSTEM;
  return scope == GPUTD_SCOPE_WAVE ? REACH_NONE : gt_mc_workgroup_reach(fn->st);
}

static Inst *append_plain(Selector *s, unsigned op) {
  return append(s, op, (Operand){0}, NULL, 0);
}

/* With no counters, it still keeps the scheduler from moving accesses past it. */
static void drain(Selector *s, unsigned counters) {
  payload_of(append_plain(s, PSEUDO_DRAIN))->counters = counters;
}

void gt_prepare_volatile_store(Selector *s, const Inst *store) {
  if (store->space != GPUTD_SPACE_LOCAL && model_of(s)->volatile_store_waits)
    drain(s, ALL_COUNTERS);
}

void gt_apply_cache_policy(Selector *s, Inst *inst, bool stores) {
  const MemoryModel *model = model_of(s);
  bool is_volatile = inst->flags & GPUTD_VOLATILE;
  if (inst->space == GPUTD_SPACE_LOCAL)
    return;
  if ((inst->flags & GPUTD_NONTEMPORAL) && (!is_volatile || model->hint_has_own_bits))
    payload_of(inst)->modifiers |= stores ? model->nontemporal_store : model->nontemporal_load;
  if (is_volatile) {
    payload_of(inst)->modifiers |= stores ? model->volatile_store : model->volatile_load;
    drain(s, 1U << COUNTER_LOAD | 1U << COUNTER_STORE);
  }
}

/* A count above zero is for the accesses of another compiler's code, so it becomes zero. Programs
 * from before stores had a counter of their own expect that of the loads to cover them. */
void gt_select_wait(Selector *s, unsigned opcode, uint16_t counts) {
  Wait wait = gt_mc_wait_of(s->fn->st, &(McInst){.opcode = (uint16_t)opcode, .imm = counts});
  bool covers_stores = opcode == AMD_s_waitcnt && wait.count[COUNTER_LOAD] != NO_WAIT;
  unsigned counters = covers_stores ? 1U << COUNTER_STORE : 0;
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++)
    if (wait.count[counter] != NO_WAIT)
      counters |= 1U << counter;
  drain(s, counters);
}

static bool is_one_wave(const Function *fn) {
  return fn->code.info.max_workgroup_size <= fn->st->wave_size;
}

void gt_select_fence(Selector *s, const Inst *fence) {
  const MemoryModel *model = model_of(s);
  Reach reach = gt_reach_of(s->fn, fence->scope);
  if (reach == REACH_NONE) {
    drain(s, 0);
    return;
  }
  if (fence->space == GPUTD_SPACE_LOCAL) {
    drain(s, is_one_wave(s->fn) ? 0 : 1U << COUNTER_LDS); /* LDS serves each wave in order. */
    return;
  }
  if (fence->fence != GPUTD_FENCE_ACQUIRE && model->write_back[reach]) {
    drain(s, 0); /* The hardware keeps a write-back behind the wave's earlier stores. */
    payload_of(append_plain(s, machine_op(model->write_back[reach])))->modifiers =
        model->cache[reach];
  }
  drain(s, reach == REACH_GROUP && model->cu_keeps_order ? 1U << COUNTER_LDS : ALL_COUNTERS);
  for (unsigned i = 0; i < 2 && fence->fence != GPUTD_FENCE_RELEASE; i++)
    if (model->invalidate[reach][i])
      payload_of(append_plain(s, machine_op(model->invalidate[reach][i])))->modifiers =
          model->cache[reach];
}

void gt_select_barrier(Selector *s, const Inst *barrier) {
  (void)barrier;
  const Function *fn = s->fn;
  bool needs_quiet = !gt_has_feature(fn->st, FEATURE_BACK_OFF_BARRIER) &&
                     !gt_has_feature(fn->st, FEATURE_AUTO_WAITCNT_BEFORE_BARRIER);
  drain(s, needs_quiet && !is_one_wave(fn) ? ALL_COUNTERS : 0);
  if (is_one_wave(fn))
    return;
  if (has_opcode(fn, AMD_s_barrier_signal)) {
    append(s, machine_op(AMD_s_barrier_signal), (Operand){0}, OPERANDS(number(s, UINT32_MAX)));
    payload_of(append_plain(s, machine_op(AMD_s_barrier_wait)))->immediate = -1;
  } else {
    append_plain(s, machine_op(AMD_s_barrier));
  }
}
