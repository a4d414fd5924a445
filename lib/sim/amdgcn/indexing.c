/* Registers that M0 indexes. */
#include "sim/amdgcn/wave.h"

enum { INDEX_MODE_SHIFT = 12, INDEXED_RESULT = 8 };

/* Moves an operand up by M0. A source that leaves the allocation has no defined value, but a
 * compiler may read one when the result will go unused. False in that case. */
static bool add_index(const Wave *wave, McOperand *operand, uint64_t index, bool is_result) {
  if (index < REG_VGPR0 &&
      gt_is_allocated(wave->dispatch, operand->reg, (unsigned)index + operand->dwords)) {
    operand->reg += index;
    return true;
  }
  if (is_result && (wave->exec || is_scalar_operand(operand)))
    gt_fault(&wave->state, NO_LANE, "writes %d registers past %s, outside the kernel's allocation",
             (int)index, gt_register_name(wave, operand->reg, 1).text);
  return false;
}

static void run_indexed(Wave *wave, const Op *op, Semantics *run, uint64_t index, unsigned which) {
  Op variant = *op;
  McInst *inst = &variant.inst;
  bool is_scalar = op->desc->unit == UNIT_SALU, in_range = true;
  for (unsigned i = 0; i < inst->num_uses; i++)
    if ((which & ~INDEXED_RESULT) >> i & 1 && (is_scalar || is_vector_operand(&inst->uses[i])))
      in_range &= add_index(wave, &inst->uses[i], index, false);
  McOperand *result = &inst->defs[0];
  if ((which & INDEXED_RESULT) && (is_scalar || is_vector_operand(result)))
    add_index(wave, result, index, true);
  gt_check_waits(wave, &variant);
  run(wave, &variant);
  if (in_range)
    return;
  if (is_vector_operand(result))
    mark_written(wave, result->reg, wave->exec, UINT64_MAX);
  else
    write_scalar(wave, result, (ScalarValue){0, UINT64_MAX});
}

static void move(Wave *wave, const Op *op) {
  if (op->desc->unit == UNIT_SALU) {
    write_scalar(wave, &op->inst.defs[0], read_scalar(wave, &op->inst.uses[0]));
    return;
  }
  Op plain = *op;
  plain.inst.opcode = AMD_v_mov_b32;
  plain.desc = desc_of(&plain.inst);
  gt_sim_lanes(wave, &plain);
}

void gt_sim_move_indexed(Wave *wave, const Op *op) {
  run_indexed(wave, op, move, defined_m0(wave, "a register index"),
              op->desc->flags & INST_REVERSED ? 1 : INDEXED_RESULT);
}

/* Returns the instruction with its source and its result moved. */
static Op with_both_indexed(Wave *wave, const Op *op) {
  enum { INDEX_BITS = 10 };
  uint64_t m0 = defined_m0(wave, "a register index");
  bool has_two = op->desc->flags & INST_HIGH_HALF;
  Op variant = *op;
  McInst *inst = &variant.inst;
  add_index(wave, &inst->uses[0], has_two ? m0 & low_mask(INDEX_BITS) : m0, true);
  add_index(wave, &inst->defs[0], has_two ? m0 >> 16 & low_mask(INDEX_BITS) : m0, true);
  if (inst->num_defs > 1) {
    inst->defs[1] = inst->uses[0];
    inst->uses[1] = inst->defs[0];
  }
  gt_check_waits(wave, &variant);
  return variant;
}

void gt_sim_move_both_indexed(Wave *wave, const Op *op) {
  Op variant = with_both_indexed(wave, op);
  move(wave, &variant);
}

void gt_sim_swap_indexed(Wave *wave, const Op *op) {
  Op variant = with_both_indexed(wave, op);
  gt_sim_swap(wave, &variant);
}

/* Sets the index or the mode, and keeps the rest of M0. */
void gt_sim_set_index(Wave *wave, const Op *op) {
  uint64_t mask = op->inst.num_uses ? 255 : 15 << INDEX_MODE_SHIFT;
  uint64_t bits = op->inst.num_uses ? defined_scalar(wave, &op->inst.uses[0], "a register index")
                                    : (uint64_t)op->inst.imm << INDEX_MODE_SHIFT;
  ScalarValue m0 = read_sgprs(wave, REG_M0, 1);
  write_sgprs(wave, REG_M0, 1,
              (ScalarValue){(m0.bits & ~mask) | (bits & mask), m0.undefined & ~mask});
}

void gt_sim_start_indexing(Wave *wave, const Op *op) {
  uint64_t index = defined_scalar(wave, &op->inst.uses[0], "a register index") & 255;
  write_sgprs(wave, REG_M0, 1, (ScalarValue){index | (op->inst.imm & 15U) << INDEX_MODE_SHIFT, 0});
  wave->indexes_vgprs = true;
}

void gt_sim_stop_indexing(Wave *wave, const Op *op) {
  (void)op;
  wave->indexes_vgprs = false;
}

void gt_run_with_index_mode(Wave *wave, const Op *op) {
  uint32_t m0 = wave->scalars[REG_M0];
  run_indexed(wave, op, gt_semantics_of(op->inst.opcode), m0 & 255, m0 >> INDEX_MODE_SHIFT & 15);
}
