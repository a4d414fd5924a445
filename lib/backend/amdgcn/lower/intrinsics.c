/* Lowers the instructions of intrinsics whose operands selection could not give as they are. */
#include "backend/amdgcn/lower/lower.h"

#include "target/properties.h"

/* The last operand is what M0 must hold. */
static void lower_with_m0(Lowerer *l, Inst *inst) {
  bool synchronizes = inst_desc(inst)->kind == KIND_GDS;
  PUT(l, AMD_s_mov_b32, physical(REG_M0, 1), uses_of(inst)[--inst->num_uses]);
  if (synchronizes && inst->num_uses)
    uses_of(inst)->dwords = 1; /* It was a pair only to be aligned. */
  append_inst(l->fn, l->block, inst);
  if (synchronizes)
    put(l, AMD_s_waitcnt, (Operand){0}, NULL, 0);
  gt_put_lds_bound(l);
}

/* The instruction works in place, and names its two registers crosswise as sources. */
static void lower_lane_swap(Lowerer *l, Inst *inst) {
  Inst *copy = new_inst(l->fn, OP_COPY, 2, 2);
  memcpy(copy->operands, inst->operands, 4 * sizeof(Operand));
  gt_lower_copy(l, copy);
  uses_of(inst)[0] = defs_of(inst)[1];
  uses_of(inst)[1] = defs_of(inst)[0];
  append_inst(l->fn, l->block, inst);
}

static bool names_barrier(const Inst *inst) {
  return is_opcode(inst, AMD_s_barrier_signal) || is_opcode(inst, AMD_s_barrier_signal_isfirst) ||
         is_opcode(inst, AMD_s_get_barrier_state);
}

/* A barrier's number is a constant or in M0. Whether a wave is the first to signal comes in SCC,
 * which a workgroup of one wave leaves as it was. */
static void lower_barrier(Lowerer *l, Inst *inst) {
  Operand zero = immediate(l->fn, 1, 0), m0 = physical(REG_M0, 1);
  if (!is_constant(use_of(inst, 0))) {
    gt_put_move(l, m0, *uses_of(inst));
    *uses_of(inst) = m0;
  }
  if (!is_opcode(inst, AMD_s_barrier_signal_isfirst)) {
    append_inst(l->fn, l->block, inst);
    return;
  }
  PUT(l, AMD_s_cmp_eq_u32, (Operand){0}, zero, zero);
  PUT(l, AMD_s_barrier_signal_isfirst, (Operand){0}, *uses_of(inst));
  PUT(l, AMD_s_cselect_b32, *defs_of(inst), immediate(l->fn, 1, 1), zero);
}

bool gt_lower_intrinsic(Lowerer *l, Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  if ((desc->flags & INST_READS_M0) && inst->num_uses && desc->kind != KIND_MOVREL) {
    lower_with_m0(l, inst);
  } else if (desc->kind == KIND_SWAP_LANES) {
    lower_lane_swap(l, inst);
  } else if (names_barrier(inst)) {
    lower_barrier(l, inst);
  } else {
    if (desc->space == SPACE_IMAGE && image_address_is_even(l->fn->st))
      gt_trim_image_address(l->fn, inst);
    /* A scaled MFMA had its sum last, to be tied to its result. */
    for (unsigned i = inst->num_uses - 1U; desc->kind == KIND_MFMA && desc->uses[4] && i > 2; i--)
      swap_operands(&uses_of(inst)[i - 1], &uses_of(inst)[i]);
    return false;
  }
  return true;
}

void gt_lower_set_lanes(Lowerer *l, const Inst *inst) {
  Function *fn = l->fn;
  PUT(l, payload_of(inst)->is_inverted ? BY_WAVE(fn, s_not) : BY_WAVE(fn, s_mov), exec_mask(fn),
      *uses_of(inst));
}
