/* The parts of the pass "atomics". */
#ifndef GPUTD_BACKEND_AMDGCN_ATOMICS_ATOMICS_H
#define GPUTD_BACKEND_AMDGCN_ATOMICS_ATOMICS_H

#include "ir/emit.h"
#include "ir/subdivide.h"

/* Whether the chip has no instruction that is right for it in all memory. */
bool gt_needs_exchange_loop(const Function *fn, const Inst *atomic);
/* Appends an atomic operation, or such a loop. Returns the old contents. */
Value gt_append_atomic(Subdivision *parts, Emitter *e, Inst *atomic);
/* The same for one whose address is uniform, with one access for the whole wave. */
Value gt_append_wave_atomic(Subdivision *parts, Emitter *e, Inst *atomic, bool is_result_used);

static inline Inst *append_phi(Emitter *e, Value first, Value second) {
  Inst *phi = new_inst(e->fn, OP_PHI, 1, 2);
  uses_of(phi)[0].value = first;
  uses_of(phi)[1].value = second;
  gt_emit_result(e, phi, bits_of(e->fn, first));
  return phi;
}

/* Goes on in a new block, which the current one leads to. */
static inline void enter_new_part(Subdivision *parts, Emitter *e) {
  uint32_t next = gt_add_part(parts, e->block);
  gt_add_successor(e->fn, LANE, e->block, next);
  e->block = next;
}

/* Makes the current block a loop, and goes on after it. */
static inline void repeat_while(Subdivision *parts, Emitter *e, Value condition) {
  uint32_t after = gt_add_part(parts, e->block);
  gt_branch_to(e->fn, e->block, condition, e->block, after);
  e->block = after;
}

#endif
