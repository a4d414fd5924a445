/* What calls ask of registers and of the stack. docs/calls.md describes a frame. */
#ifndef GPUTD_BACKEND_AMDGCN_FRAME_H
#define GPUTD_BACKEND_AMDGCN_FRAME_H

#include "backend/amdgcn/ops.h"
#include "target/properties.h"
#include "td/amdgcn/convention.h"

/* Not an argument, and free to overwrite. */
enum { REG_TAIL_CALL_ADDRESS = REG_SGPR0 + FIRST_KEPT_SGPR + STRIPE_REGS };

/* Whether the stack pointer has its register. */
static inline bool has_stack(const Function *fn) {
  return !fn->is_kernel || fn->moves_stack;
}

static inline bool uses_scratch(const Function *fn) {
  return fn->code.info.scratch_bytes || has_stack(fn);
}

/* Whether a callee must leave the register as it found it. */
static inline bool is_kept_by_callee(const gputd_subtarget *st, unsigned reg) {
  if (reg >= REG_AGPR0)
    return st->agprs == AGPRS_UNIFIED && reg >= REG_AGPR0 + FIRST_KEPT_AGPR;
  unsigned first = reg >= REG_VGPR0 ? REG_VGPR0 + FIRST_KEPT_VGPR : REG_SGPR0 + FIRST_KEPT_SGPR;
  bool is_ordinary = reg >= REG_VGPR0 || reg < REG_VCC;
  return is_ordinary && reg >= first && (reg - first) / STRIPE_REGS % 2 == 0;
}

/* The stack pointer is a private address, shifted left by this. */
static inline unsigned stack_shift(const Function *fn) {
  return stack_is_a_buffer(fn->st) ? count_trailing_zeros(fn->st->wave_size) : 0;
}

/* Within a function's body, it holds the frame's start, shifted as the stack pointer is. A
 * function with nothing above its frame needs no stack pointer, and uses that register. */
static inline Operand frame_register(const Function *fn) {
  assert(!fn->is_kernel);
  return physical(fn->moves_stack ? REG_FRAME_POINTER : REG_STACK_POINTER, 1);
}

#endif
