#include "ir/indexing.h"

/* A tree of selects, which needs only one condition for each bit of the index. */
static Value select_by_bits(Emitter *e, const Value *values, uint32_t count, Value index) {
  if (count == 1)
    return values[0];
  uint32_t half = 1U << (bit_length(count - 1) - 1);
  Value lower = select_by_bits(e, values, half, index);
  Value upper = select_by_bits(e, values + half, count - half, index);
  return choose(e, op2k(e, OP_IEQ, op2k(e, OP_AND, index, half), 0), lower, upper);
}

/* A bit's condition takes two instructions, so a few values are better compared one by one. */
Value gt_extract_by_selects(Emitter *e, const Value *values, uint32_t count, Value index) {
  enum { LONGEST_CHAIN = 5 };
  assert(count);
  if (count > LONGEST_CHAIN)
    return select_by_bits(e, values, count, index);
  Value chosen = values[0];
  for (uint32_t i = 1; i < count; i++)
    chosen = choose(e, op2k(e, OP_IEQ, index, i), values[i], chosen);
  return chosen;
}

void gt_insert_by_selects(Emitter *e, Value *values, uint32_t count, Value index, Value value) {
  for (uint32_t i = 0; i < count; i++)
    values[i] = choose(e, op2k(e, OP_IEQ, index, i), value, values[i]);
}

static bool may_index_registers(const Function *fn, const Value *values, uint32_t count,
                                Value index) {
  enum { FEWEST_INDEXED = 6 };
  return fn->module->target->indexes_registers && is_variable(index) && count >= FEWEST_INDEXED &&
         count <= MAX_TUPLE_DWORDS && bits_of(fn, values[0]) == 32;
}

static Inst *new_indexing(Function *fn, Op op, const Value *values, uint32_t count, Value index) {
  Inst *inst =
      op == OP_INSERT ? new_inst(fn, op, count, count + 2) : new_inst(fn, op, 1, count + 1);
  uses_of(inst)->value = index;
  for (uint32_t i = 0; i < count; i++)
    uses_of(inst)[first_element(inst) + i].value = values[i];
  return inst;
}

Value gt_emit_extract(Emitter *e, const Value *values, uint32_t count, Value index) {
  if (!may_index_registers(e->fn, values, count, index))
    return gt_extract_by_selects(e, values, count, index);
  return gt_emit_result(e, new_indexing(e->fn, OP_EXTRACT, values, count, index), 32);
}

void gt_emit_insert(Emitter *e, Value *values, uint32_t count, Value index, Value value) {
  if (!count || !may_index_registers(e->fn, values, count, index)) {
    gt_insert_by_selects(e, values, count, index, value);
    return;
  }
  Inst *inst = new_indexing(e->fn, OP_INSERT, values, count, index);
  uses_of(inst)[1].value = value;
  for (uint32_t i = 0; i < count; i++)
    values[i] = defs_of(inst)[i].value = new_value(e->fn, 32, UNCLASSIFIED);
  append_inst(e->fn, e->block, inst);
}
