/* Describes instructions to the timing model. Its registers are the machine's own numbers. */
#include "sim/amdgcn/wave.h"
#include "sim/timing/site.h"

enum { MFMA_PASS_CYCLES = 4, SLEEP_UNIT_CYCLES = 64 };

static unsigned flops_of(unsigned opcode) {
  uint32_t flags = gt_inst_descs[opcode].flags;
  return flags & INST_TWO_FLOPS ? 2 : flags & INST_ONE_FLOP ? 1 : 0;
}

static void count_work(const gputd_subtarget *st, const Op *op, Site *site) {
  const InstDesc *desc = op->desc;
  unsigned row = desc->base ? desc->base : op->inst.opcode, type = gt_inst_descs[row].defs[0];
  WorkKind kind = type == TYPE_F16 ? WORK_FP16 : type == TYPE_F64 ? WORK_FP64 : WORK_FP32;
  const MatrixShape *shape = &desc->matrix;
  if (desc->sched_class == SCHED_MATRIX)
    site->work[WORK_MATRIX] +=
        2U * shape->side * shape->side * shape->depth * MAX(shape->blocks, 1) / st->wave_size;
  else if (desc->sched_class == SCHED_TRANS || desc->sched_class == SCHED_DOUBLE_TRANS)
    site->work[WORK_TRANSCENDENTAL]++;
  else if (desc->kind == KIND_DOT && is_float_type(type))
    site->work[WORK_FP16] += 4;
  else
    site->work[kind] += flops_of(row) * (desc->kind == KIND_PACKED ? 2 : 1);
}

static SchedInfo times_of(const gputd_subtarget *st, const Op *op) {
  SchedInfo info = st->machine->classes[op->desc->sched_class];
  if (op->desc->kind == KIND_MFMA) {
    info.busy_cycles = (uint16_t)(MFMA_PASS_CYCLES * gt_hazard_passes(st, op->inst.opcode) >>
                                  gt_takes_half_the_passes(&op->inst));
    info.latency_cycles = (uint16_t)(info.busy_cycles + st->alu_latency);
  }
  /* --set can take a rate away from a chip whose code has the instruction. */
  if (op->desc->unit == UNIT_VALU && !info.pipe)
    return st->machine->classes[SCHED_VALU];
  return info;
}

static bool is_timed(const McOperand *operand) {
  return operand->kind == MC_REG && operand->reg != REG_NULL;
}

static void add_reads(const Op *op, Site *site) {
  const McInst *inst = &op->inst;
  unsigned unit = op->desc->unit, flags = op->desc->flags;
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (is_timed(&inst->uses[i]))
      site_reads(site, inst->uses[i].reg, inst->uses[i].dwords);
  for (unsigned i = 0; op->desc->space == SPACE_IMAGE && i < inst->num_scattered; i++)
    site_reads(site, REG_VGPR0 + inst->image.scattered[i], 1);
  if (unit == UNIT_VALU || unit == UNIT_VMEM || unit == UNIT_LDS || (flags & INST_READS_EXEC))
    site_reads(site, REG_EXEC, 2);
  if (flags & INST_READS_SCC)
    site_reads(site, REG_SCC, 1);
  if (flags & INST_READS_VCC)
    site_reads(site, REG_VCC, 2);
  if (flags & INST_READS_M0)
    site_reads(site, REG_M0, 1);
}

static void add_writes(const Op *op, unsigned latency, Site *site) {
  for (unsigned i = 0; i < op->inst.num_defs; i++)
    if (is_timed(&op->inst.defs[i]))
      site_writes(site, op->inst.defs[i].reg, op->inst.defs[i].dwords, latency);
  if (op->desc->flags & INST_WRITES_SCC)
    site_writes(site, REG_SCC, 1, latency);
  if (op->desc->flags & INST_WRITES_EXEC)
    site_writes(site, REG_EXEC, 2, latency);
}

/* The counters guard what an access loads, so its registers are not followed. */
static void describe_access(const gputd_subtarget *st, const Op *op, Site *site) {
  unsigned unit = op->desc->unit;
  site->counters = op->event.counters & ~op->event.source_counters;
  site->least_latency =
      (uint16_t)(unit == UNIT_SMEM ? st->smem_latency : MIN(st->lds_latency, st->vmem_latency));
}

static void describe_control(const Op *op, Site *site) {
  unsigned opcode = op->inst.opcode;
  for (unsigned counter = 0; op->desc->kind == KIND_WAIT && counter < NUM_COUNTERS; counter++)
    site->awaited |= op->wait.count[counter] != NO_WAIT ? 1U << counter : 0;
  site->wait = op->wait;
  if (op->desc->kind == KIND_NOP)
    site->cycles *= (op->inst.imm & 15) + 1;
  if (opcode == AMD_s_sleep)
    site->cycles += SLEEP_UNIT_CYCLES * (op->inst.imm & 127);
  site->arrives_at_barrier = opcode == AMD_s_barrier || op->run == gt_sim_barrier_signal;
  site->waits_at_barrier = opcode == AMD_s_barrier || opcode == AMD_s_barrier_wait;
}

static void take_pipes(const gputd_subtarget *st, const Op *op, SchedInfo info, Site *site) {
  const SchedInfo *plain = &st->machine->classes[SCHED_VALU];
  /* What runs beside the SIMD still reads its operands through it. */
  if (op->desc->unit == UNIT_VALU && info.pipe != plain->pipe)
    site_takes(site, plain->pipe, NO_PIPE, plain->busy_cycles * TICKS_PER_CYCLE);
  if (op->desc->unit != UNIT_CONTROL && info.pipe)
    site_takes(site, info.pipe, NO_PIPE, info.busy_cycles * TICKS_PER_CYCLE);
}

void gt_describe_site(const Executor *executor, uint32_t number, Arena *arena, Site *site) {
  const Dispatch *dispatch = (const Dispatch *)executor;
  const gputd_subtarget *st = &dispatch->launch->st;
  const Op *op = site_value(&dispatch->code->ops, number);
  Text place = {.arena = arena}, text = {.arena = arena};
  gt_print_place(dispatch, op, &place);
  gt_print_op(dispatch, op, &text);
  *site = (Site){.place = place.data,
                 .text = text.data,
                 .address = op->address,
                 .alu_slots = op->desc->unit == UNIT_VALU,
                 .cycles = (uint16_t)st->issue_cycles,
                 .jump_cycles = (uint16_t)st->branch_latency};
  SchedInfo info = times_of(st, op);
  take_pipes(st, op, info, site);
  describe_control(op, site);
  for (const Op *half = op; half; half = half->partner) {
    site->instructions++;
    add_reads(half, site);
    if (op->desc->unit == UNIT_VALU)
      count_work(st, half, site);
    if (op->desc->unit == UNIT_SMEM || op->desc->unit == UNIT_VMEM || op->desc->unit == UNIT_LDS)
      describe_access(st, op, site);
    else
      add_writes(half, MAX(info.latency_cycles, 1), site);
  }
}
