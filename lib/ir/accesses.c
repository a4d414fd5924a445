/* Loads, stores and copies for the passes that make their own. */
#include "ir/emit.h"

static Inst *new_access(Function *fn, Op op, gputd_space space, Value address, uint32_t alignment,
                        unsigned bits) {
  Inst *inst = op == OP_LOAD ? new_inst(fn, op, 1, 1) : new_inst(fn, op, 0, 2);
  inst->space = (uint8_t)space;
  inst->flags = space == GPUTD_SPACE_CONSTANT ? GPUTD_INVARIANT : 0;
  inst->bytes = (uint8_t)(bits / 8);
  inst->align_log2 = (uint8_t)count_trailing_zeros(alignment);
  uses_of(inst)->value = address;
  return inst;
}

Value gt_emit_load(Emitter *e, gputd_space space, Value address, uint32_t alignment,
                   unsigned bits) {
  return gt_emit_result(e, new_access(e->fn, OP_LOAD, space, address, alignment, bits), bits);
}

void gt_emit_store(Emitter *e, gputd_space space, Value address, uint32_t alignment, Value value) {
  Inst *store = new_access(e->fn, OP_STORE, space, address, alignment, bits_of(e->fn, value));
  uses_of(store)[1].value = value;
  append_inst(e->fn, e->block, store);
}

/* Loads come in batches, so that they overlap in time, and merge. */
void gt_emit_copy(Emitter *e, Value to, Value from, uint32_t size, uint32_t alignment) {
  enum { BATCH = 8 };
  alignment = MIN(alignment, 4);
  for (uint32_t done = 0; done < size;) {
    uint32_t bytes = size - done < alignment ? 1 : alignment;
    uint32_t count = MIN((size - done) / bytes, BATCH);
    Value values[BATCH];
    for (uint32_t i = 0; i < count; i++)
      values[i] = gt_emit_load(e, GPUTD_SPACE_PRIVATE, op2k(e, OP_IADD, from, done + i * bytes),
                               bytes, 8 * bytes);
    for (uint32_t i = 0; i < count; i++, done += bytes)
      gt_emit_store(e, GPUTD_SPACE_PRIVATE, op2k(e, OP_IADD, to, done), bytes, values[i]);
  }
}
