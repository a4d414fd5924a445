/* Reading and replacing one of several values, by an index of 32 bits. One that is out of range
 * reads any of them, and replaces any or none. */
#ifndef GPUTD_IR_INDEXING_H
#define GPUTD_IR_INDEXING_H

#include "ir/emit.h"

/* Where the target can index its registers, these leave that choice to the pass "indexing". */
Value gt_emit_extract(Emitter *e, const Value *values, uint32_t count, Value index);
void gt_emit_insert(Emitter *e, Value *values, uint32_t count, Value index, Value value);

/* The same, always with selects. */
Value gt_extract_by_selects(Emitter *e, const Value *values, uint32_t count, Value index);
void gt_insert_by_selects(Emitter *e, Value *values, uint32_t count, Value index, Value value);

static inline bool is_indexing(const Inst *inst) {
  return inst->op == OP_EXTRACT || inst->op == OP_INSERT;
}

/* Of an OP_EXTRACT or an OP_INSERT. */
static inline unsigned first_element(const Inst *inst) {
  return inst->op == OP_INSERT ? 2 : 1;
}

#endif
