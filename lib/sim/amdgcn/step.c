/* The loop that checks and executes a wave's instructions. */
#include "sim/amdgcn/wave.h"

enum { TRACED_LANES = 4 };

static void trace_operand(Wave *wave, const McOperand *operand, Text *line) {
  if (operand->kind != MC_REG || operand->reg == REG_NULL)
    return;
  for (unsigned reg = operand->reg; reg < operand->reg + operand->dwords; reg++) {
    gt_text_format(line, "  %s =", gt_register_name(wave, reg, 1).text);
    if (reg < REG_VGPR0) {
      gt_text_format(line, " %08x", wave->scalars[reg]);
      continue;
    }
    unsigned shown = 0;
    FOR_EACH_LANE (lane, wave->exec) {
      if (shown++ < TRACED_LANES)
        gt_text_format(line, " %u:%08x", (unsigned)lane, lanes_of(wave, reg)[lane]);
    }
  }
}

static void trace(Wave *wave, const Op *op) {
  const gputd_sim_launch *launch = wave->dispatch->launch;
  const uint32_t *id = wave->state.group->id;
  char storage[512];
  Text line = {storage, 0, sizeof storage, &wave->dispatch->launch->run_arena};
  gt_text_format(&line, "%u,%u,%u wave %u exec %0*llx ", id[0], id[1], id[2], wave->state.index,
                 (int)wave->st->wave_size / 4, (unsigned long long)wave->exec);
  gt_describe_op(wave, op, &line);
  bool writes_scc = op->desc->flags & INST_WRITES_SCC;
  for (const Op *half = op; half; half = half->partner)
    for (unsigned i = 0; i < half->inst.num_defs; i++)
      trace_operand(wave, &half->inst.defs[i], &line);
  if (writes_scc)
    gt_text_format(&line, "  scc = %u", (unsigned)wave->scc.bits);
  launch->tracer(launch->tracer_context, line.data);
}

static void execute(Wave *wave, Op *op) {
  if (op->safe_in != wave->hazards)
    gt_check_hazards(wave, op);
  wave->hazards = op->leaves;
  if (wave->indexes_vgprs && op->desc->unit == UNIT_VALU) {
    gt_run_with_index_mode(wave, op);
    return;
  }
  if (op->touched & wave->scoreboard.any_guarded)
    for (const Op *half = op; half; half = half->partner)
      gt_check_waits(wave, half);
  op->run(wave, op);
  /* A flat access and a load to LDS issue themselves, once they know where they went. */
  if (op->event.counters && op->desc->space != SPACE_FLAT && op->desc->kind != KIND_TO_LDS)
    gt_issue(wave, op);
}

/* A successor is decoded only when it is reached, since data may follow the last instruction. */
static Op *successor(Wave *wave) {
  Op *op = wave->op;
  uint64_t address = wave->jumps ? wave->jump_address : op->end;
  Op **known = wave->jumps ? &op->target : &op->next;
  wave->jumps = false;
  if (!*known || (*known)->address != address)
    *known = gt_op_at(wave, address);
  return *known;
}

uint64_t gt_run_wave(WaveState *state, uint64_t steps) {
  Wave *wave = (Wave *)state;
  bool traces = wave->dispatch->launch->tracer != NULL;
  uint64_t step = 0;
  for (; step < steps && state->status == WAVE_RUNNING; step++) {
    wave->op = successor(wave);
    uint64_t lanes = wave->exec;
    execute(wave, wave->op);
    record_step(state, site_of(wave, wave->op), lanes, wave->jumps);
    wave->clock++;
    if (traces)
      trace(wave, wave->op);
  }
  return step;
}
