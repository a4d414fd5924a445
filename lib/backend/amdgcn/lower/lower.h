/* The parts of the pass "lower". */
#ifndef GPUTD_BACKEND_AMDGCN_LOWER_LOWER_H
#define GPUTD_BACKEND_AMDGCN_LOWER_LOWER_H

#include "backend/amdgcn/machine.h"
#include "regalloc/copies.h"

/* What a function keeps for its caller, and where. */
typedef struct SavedRegisters {
  IndexList scalars, vectors; /* In lanes, and in the frame. */
  uint32_t first_lane_slot, first_slot;
} SavedRegisters;

typedef struct Lowerer {
  Function *fn;
  uint32_t block;
  ParallelCopy *copy;
  /* The first registers above those of the values. Only set where lowering needs them. */
  unsigned spare[CLASS_VGPR + 1];
  IndexList holders; /* The VGPRs whose lanes hold SGPRs. */
  unsigned first_staging;
  unsigned temporary; /* A scalar register that holds nothing from one instruction to the next. */
  SavedRegisters saved;
  bool reaches_lds;
  int64_t spill_base; /* What the spare SGPR holds; negative if that is not known. */
} Lowerer;

/* Appends an instruction with at most one result. */
static inline Inst *put(Lowerer *l, unsigned opcode, Operand result, const Operand *uses,
                        unsigned count) {
  return append_op(l->fn, l->block, machine_op(opcode), result, uses, count);
}
#define PUT(l, opcode, result, ...) put(l, opcode, result, OPERANDS(__VA_ARGS__))

void gt_put_move(Lowerer *l, Operand to, Operand from);
void gt_put_swap(Lowerer *l, unsigned a, unsigned b);
/* For OP_COPY, OP_COLLECT and OP_SPLIT. */
void gt_lower_copy(Lowerer *l, const Inst *inst);
/* For OP_SPILL and OP_RELOAD. */
void gt_lower_spill(Lowerer *l, const Inst *inst);
/* For s_trap, and for the 64-bit shifts of a chip that can misread their amount. */
void gt_lower_trap(Lowerer *l, Inst *inst);
void gt_lower_shift_64(Lowerer *l, Inst *inst);
/* For any machine instruction. False if it is still to be appended. */
bool gt_lower_intrinsic(Lowerer *l, Inst *inst);
void gt_lower_set_lanes(Lowerer *l, const Inst *inst);
/* Moves a vector to or from a slot of the frame at `base`, which is absent in a kernel. */
void gt_put_slot_access(Lowerer *l, bool stores, Operand vector, Operand base, uint32_t slot);
void gt_put_lane_access(Lowerer *l, bool stores, unsigned sgpr, uint32_t slot);

/* These two come first, and add or replace spills and reloads. */
void gt_protect_inactive_lanes(Function *fn);
void gt_keep_slots_in_agprs(Function *fn);

/* Chooses the registers that lowering needs beside those of the values, and ends the frame. */
void gt_plan_frame(Lowerer *l, Arena *scratch);
void gt_put_kernel_prologue(Lowerer *l);
void gt_put_function_prologue(Lowerer *l);
/* For the pseudo operations that call, return or touch the stack pointer. */
void gt_lower_call(Lowerer *l, const Inst *inst);
void gt_lower_assembly(Lowerer *l, Inst *inst);
void gt_put_lds_bound(Lowerer *l);

/* Follows each use of `temporary`. */
static inline void release_temporary(Lowerer *l) {
  if (l->temporary == REG_M0)
    gt_put_lds_bound(l);
  else
    l->spill_base = -1;
}

#endif
