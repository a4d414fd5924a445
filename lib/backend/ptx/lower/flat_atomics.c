/* atom faults on a generic address of .local memory. In a kernel that makes such addresses, each
 * flat atomic becomes an `if`, whose private arm has a plain load and store. */
#include "backend/ptx/lower/lower.h"
#include "ir/subdivide.h"

static bool is_flat_atomic(const Inst *inst) {
  return inst->op == OP_ATOMIC && inst->space == GPUTD_SPACE_FLAT;
}

static Value new_contents(Emitter *e, const Inst *atomic, Value old) {
  Value value = use_of(atomic, 1);
  switch (atomic->atomic) {
  case GPUTD_ATOMIC_STORE:
  case GPUTD_ATOMIC_EXCHANGE:
    return value;
  case GPUTD_ATOMIC_COMPARE_EXCHANGE:
    return choose(e, op2(e, OP_IEQ, old, use_of(atomic, 2)), value, old);
  case GPUTD_ATOMIC_INC_WRAP:
    return choose(e, op2(e, OP_ULT, old, value), op2k(e, OP_IADD, old, 1), like(e, old, 0));
  case GPUTD_ATOMIC_DEC_WRAP:
    return op2(e, OP_UMIN, op2k(e, OP_ISUB, old, 1), value);
  default:
    return op2(e, gt_atomic_operation(atomic->atomic), old, value);
  }
}

static Inst *new_private_access(Emitter *e, const Inst *atomic, Op op) {
  Inst *access = new_inst(e->fn, op, op == OP_LOAD, op == OP_LOAD ? 1 : 2);
  access->space = GPUTD_SPACE_PRIVATE;
  access->offset = atomic->offset;
  access->bytes = atomic->bytes;
  access->align_log2 = atomic->align_log2;
  uses_of(access)->value = convert(e, OP_TRUNC, 32, use_of(atomic, 0));
  return access;
}

/* Both arms return the old contents, or 0 for a store. */
static Value perform_privately(Emitter *e, const Inst *atomic) {
  Value old = 0;
  if (atomic->num_defs)
    old = gt_emit_result(e, new_private_access(e, atomic, OP_LOAD),
                         bits_of(e->fn, result_of(atomic)));
  if (atomic->atomic != GPUTD_ATOMIC_LOAD) {
    Inst *store = new_private_access(e, atomic, OP_STORE);
    uses_of(store)[1].value = new_contents(e, atomic, old);
    append_inst(e->fn, e->block, store);
  }
  return old;
}

static Value perform_atomically(Emitter *e, Inst *atomic) {
  if (atomic->num_defs)
    return gt_emit_result(e, atomic, bits_of(e->fn, result_of(atomic)));
  append_inst(e->fn, e->block, atomic);
  return 0;
}

static void lead_to(Function *fn, uint32_t from, uint32_t to) {
  LIST_PUSH(&fn->arena, block_at(fn, from)->succs[LANE], to);
}

/* Leaves `e` at the join. */
static void split_atomic(Subdivision *parts, Emitter *e, Inst *atomic) {
  Function *fn = e->fn;
  fn->location = atomic->location;
  Inst *branch = new_inst(fn, OP_BRANCH, 0, 1), *phi = new_inst(fn, OP_PHI, 1, 2);
  Value aperture = emit_builtin(e, GPUTD_BUILTIN_PRIVATE_APERTURE);
  uses_of(branch)->value = op2(e, OP_IEQ, high_half(e, use_of(atomic, 0)), aperture);
  append_inst(fn, e->block, branch);

  *defs_of(phi) = *defs_of(atomic);
  uint32_t fork = e->block, join = gt_add_part(parts, fork);
  for (unsigned arm = 0; arm < 2; arm++) {
    e->block = gt_add_part(parts, fork);
    uses_of(phi)[arm].value = arm ? perform_atomically(e, atomic) : perform_privately(e, atomic);
    lead_to(fn, fork, e->block);
    lead_to(fn, e->block, join);
  }
  if (atomic->num_defs)
    append_inst(fn, join, phi);
  e->block = join;
}

static void split_block(Subdivision *parts, Emitter *e, uint32_t b) {
  Function *fn = e->fn;
  InstList insts = take_insts(fn, b);
  block_at(fn, b)->succs[LANE] = (IndexList){0};
  e->block = b;
  for (uint32_t i = 0; i < insts.count; i++) {
    if (is_flat_atomic(insts.items[i]))
      split_atomic(parts, e, insts.items[i]);
    else
      append_inst(fn, e->block, insts.items[i]);
  }
  block_at(fn, e->block)->succs[LANE] = parts->old[b].succs[LANE];
}

void gt_ptx_split_flat_atomics(Function *fn, Arena *scratch) {
  if (!uses_builtin(fn, GPUTD_BUILTIN_PRIVATE_APERTURE))
    return;
  Subdivision parts = gt_start_subdividing(fn, scratch);
  Emitter e = {.fn = fn, .scratch = scratch};
  for (uint32_t b = 0; b < parts.num_old; b++)
    split_block(&parts, &e, b);
  gt_finish_subdividing(&parts);
}
