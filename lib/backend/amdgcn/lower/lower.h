/* The parts of the pass "lower". */
#ifndef GPUTD_BACKEND_AMDGCN_LOWER_LOWER_H
#define GPUTD_BACKEND_AMDGCN_LOWER_LOWER_H

#include "backend/amdgcn/machine.h"
#include "regalloc/copies.h"

typedef struct Lowerer {
  Function *fn;
  uint32_t block;
  ParallelCopy *copy;
  /* The first registers above those of the values. Only set where lowering needs them. */
  unsigned spare[CLASS_VGPR + 1];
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
void gt_put_prologue(Lowerer *l);
void gt_put_lds_bound(Lowerer *l);

#endif
