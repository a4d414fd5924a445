/* The scalar ALU and the branches. */
#include "sim/amdgcn/alu/rows.h"
#include "sim/amdgcn/wave.h"

typedef struct ScalarResults {
  ScalarValue value, scc;
} ScalarResults;

static uint64_t with_undefined_as(ScalarValue value, bool ones) {
  return ones ? value.bits | value.undefined : value.bits & ~value.undefined;
}

/* A result bit is defined if it is the same whatever the undefined inputs are. */
static uint64_t undefined_of_bitwise(const Wave *wave, ScalarRow *row, ScalarValue a, ScalarValue b,
                                     int32_t imm, uint64_t result) {
  uint64_t undefined = 0;
  for (unsigned choice = 0; choice < 8; choice++) {
    bool scc = with_undefined_as(wave->scc, choice & 4) & 1;
    undefined |=
        result ^ row(with_undefined_as(a, choice & 1), with_undefined_as(b, choice & 2), imm, &scc);
  }
  return undefined;
}

static uint64_t undefined_of_arithmetic(const InstDesc *desc, ScalarValue a, ScalarValue b,
                                        bool from_scc) {
  bool low = dword_is_undefined(a, 0) || dword_is_undefined(b, 0) || from_scc;
  bool high = dword_is_undefined(a, 1) || dword_is_undefined(b, 1);
  if (desc->flags & INST_MERGES_BITS)
    return 0;
  if (high && !low && (desc->flags & INST_LOW_FIRST))
    return ~(uint64_t)UINT32_MAX;
  return low || high ? UINT64_MAX : 0;
}

/* One defined bit that is set makes a value non-zero. */
static ScalarValue is_nonzero(ScalarValue value) {
  return (ScalarValue){value.bits != 0, value.undefined && !(value.bits & ~value.undefined)};
}

static inline ScalarResults compute(const Wave *wave, unsigned opcode, ScalarValue a, ScalarValue b,
                                    int32_t imm) {
  const InstDesc *desc = &gt_inst_descs[opcode];
  ScalarRow *row = gt_scalar_rows[opcode];
  bool scc = wave->scc.bits, from_scc = wave->scc.undefined && (desc->flags & INST_READS_SCC);
  ScalarValue value = {row(a.bits, b.bits, imm, &scc), 0};
  if (a.undefined || b.undefined || from_scc) {
    value.undefined = desc->flags & INST_BITWISE
                          ? undefined_of_bitwise(wave, row, a, b, imm, value.bits)
                          : undefined_of_arithmetic(desc, a, b, from_scc);
  }
  if (desc->flags & INST_TESTS_RESULT)
    return (ScalarResults){value, is_nonzero(value)};
  return (ScalarResults){value, {scc, value.undefined != 0}};
}

void gt_sim_scalar(Wave *wave, const Op *op) {
  const McInst *inst = &op->inst;
  ScalarResults outcome = compute(wave, inst->opcode, read_scalar(wave, &inst->uses[0]),
                                  read_scalar(wave, &inst->uses[1]), inst->imm);
  if (inst->num_defs)
    write_scalar(wave, &inst->defs[0], outcome.value);
  if (op->desc->flags & INST_WRITES_SCC)
    wave->scc = outcome.scc;
}

void gt_sim_save_exec(Wave *wave, const Op *op) {
  const McOperand *result = &op->inst.defs[0];
  ScalarValue source = read_scalar(wave, &op->inst.uses[0]);
  ScalarValue exec = read_sgprs(wave, REG_EXEC, result->dwords);
  ScalarResults outcome = op->desc->flags & INST_REVERSED
                              ? compute(wave, op->desc->base, exec, source, 0)
                              : compute(wave, op->desc->base, source, exec, 0);
  write_scalar(wave, result, op->desc->flags & INST_TESTS_RESULT ? outcome.value : exec);
  write_sgprs(wave, REG_EXEC, result->dwords, outcome.value);
  wave->scc = outcome.scc;
}

static ScalarValue branch_condition(Wave *wave, uint32_t flags) {
  if (flags & INST_READS_SCC)
    return wave->scc;
  if (flags & INST_READS_VCC)
    return is_nonzero(read_sgprs(wave, REG_VCC, wave->st->wave_size / 32));
  return (ScalarValue){wave->exec, 0};
}

void gt_sim_branch(Wave *wave, const Op *op) {
  ScalarValue condition = branch_condition(wave, op->desc->flags);
  if (condition.undefined)
    gt_report_undefined(wave, NO_LANE, "a branch condition", NULL);
  bool unused = false;
  wave->jumps = gt_scalar_rows[op->inst.opcode](condition.bits, 0, 0, &unused);
  wave->jump_address = op->end + 4 * (uint64_t)op->inst.imm;
  if (op->inst.opcode == AMD_s_cbranch_execz && op->inst.imm > 0)
    wave->join_address = wave->jump_address;
}

void gt_sim_get_pc(Wave *wave, const Op *op) {
  write_scalar(wave, &op->inst.defs[0], (ScalarValue){op->end, 0});
}

void gt_sim_call(Wave *wave, const Op *op) {
  wave->jump_address = op->end + 4 * (uint64_t)op->inst.imm;
  wave->jumps = true;
  gt_sim_get_pc(wave, op);
}

void gt_sim_set_pc(Wave *wave, const Op *op) {
  wave->jump_address = defined_scalar(wave, &op->inst.uses[0], "an address");
  wave->jumps = true;
  /* llc looks for hazards within one function at a time. */
  wave->hazards = wave->dispatch->no_hazards;
  if (op->inst.num_defs)
    gt_sim_get_pc(wave, op);
}
