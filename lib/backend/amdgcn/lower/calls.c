/* A function's prologue and epilogue, and its calls.
 *
 * Both work on the stack pointer alone, which is where the frame starts, and so need no register
 * but VCC.
 */
#include "backend/amdgcn/lower/lower.h"

static Operand stack_pointer(void) {
  return physical(REG_STACK_POINTER, 1);
}

static bool has_frame(const Function *fn) {
  return fn->code.info.scratch_bytes || fn->moves_stack;
}

/* The caller may have values in the lanes that are off, which v_writelane does not spare. */
static void access_holders(Lowerer *l, bool stores) {
  Function *fn = l->fn;
  if (!l->holders.count)
    return;
  Operand lanes = physical(REG_VCC, mask_dwords(fn));
  PUT(l, BY_WAVE(fn, s_or_saveexec), lanes, immediate(fn, mask_dwords(fn), UINT64_MAX));
  for (uint32_t i = 0; i < l->holders.count; i++)
    gt_put_slot_access(l, stores, physical(l->holders.items[i], 1), stack_pointer(),
                       l->saved.first_slot + l->saved.vectors.count + i);
  gt_put_move(l, exec_mask(fn), lanes);
}

/* Stripes start at multiples of 8, so an aligned run of them is a tuple. */
static void access_vectors(Lowerer *l, bool stores) {
  const IndexList *regs = &l->saved.vectors;
  for (uint32_t i = 0, dwords; i < regs->count; i += dwords) {
    for (dwords = 1; regs->items[i] % 2 == 0 && dwords < 4 && i + dwords < regs->count; dwords++)
      if (regs->items[i + dwords] != regs->items[i] + dwords)
        break;
    gt_put_slot_access(l, stores, physical(regs->items[i], dwords), stack_pointer(),
                       l->saved.first_slot + i);
  }
}

static void access_scalars(Lowerer *l, bool stores) {
  for (uint32_t i = 0; i < l->saved.scalars.count; i++)
    gt_put_lane_access(l, stores, l->saved.scalars.items[i], l->saved.first_lane_slot + i);
}

static void put_drain(Lowerer *l) {
  payload_of(append_op(l->fn, l->block, PSEUDO_DRAIN, (Operand){0}, NULL, 0))->counters =
      counters_at_calls(l->fn);
}

static void open_frame(Lowerer *l) {
  Function *fn = l->fn;
  access_holders(l, true);
  access_vectors(l, true);
  access_scalars(l, true);
  if (!fn->moves_stack)
    return;
  uint64_t bytes = align_up(fn->code.info.scratch_bytes, STACK_ALIGNMENT);
  gt_put_move(l, frame_register(fn), stack_pointer());
  PUT(l, AMD_s_add_i32, stack_pointer(), stack_pointer(),
      immediate(fn, 1, bytes << stack_shift(fn)));
}

static void close_frame(Lowerer *l) {
  if (l->fn->moves_stack)
    gt_put_move(l, stack_pointer(), frame_register(l->fn));
  access_scalars(l, false);
  access_vectors(l, false);
  access_holders(l, false);
}

void gt_put_function_prologue(Lowerer *l) {
  put_drain(l);
  if (has_frame(l->fn))
    open_frame(l);
  gt_put_lds_bound(l);
}

/* The callee of a tail call does the waiting. */
static void leave(Lowerer *l, const Inst *inst) {
  if (has_frame(l->fn))
    close_frame(l);
  if (inst->op == PSEUDO_RETURN)
    put_drain(l);
  put(l, AMD_s_setpc_b64, (Operand){0}, uses_of(inst), 1);
}

void gt_lower_call(Lowerer *l, const Inst *inst) {
  switch (inst->op) {
  case PSEUDO_CALL:
    put(l, AMD_s_swappc_b64, physical(REG_RETURN_ADDRESS, 2), uses_of(inst), 1);
    l->spill_base = -1;
    gt_put_lds_bound(l);
    return;
  case PSEUDO_READ_STACK:
    gt_put_move(l, *defs_of(inst), stack_pointer());
    return;
  case PSEUDO_GROW_STACK:
    PUT(l, AMD_s_max_u32, stack_pointer(), stack_pointer(), *uses_of(inst));
    return;
  default:
    assert(inst->op == PSEUDO_RETURN || inst->op == PSEUDO_TAIL_CALL);
    leave(l, inst);
  }
}
