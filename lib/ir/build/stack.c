/* Building allocations on the stack. Each lane keeps its own top in a private variable. The wave's
 * stack pointer only ever rises to the highest of them, so a lane that frees its memory early
 * cannot expose another's to the next call. */
#include "ir/build/building.h"

static Value append_input_to_entry(Function *fn, Inst *inst) {
  defs_of(inst)->value = new_value(fn, 32, UNCLASSIFIED);
  gt_append_to_entry(fn, inst);
  return result_of(inst);
}

static void start_allocating(Function *fn) {
  if (!fn->module->target->calls)
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "%s has no stack to allocate from", fn->st->name);
  if (fn->stack_top)
    return;
  Inst *variable = new_inst(fn, OP_VARIABLE, 1, 1);
  uses_of(variable)->value = constant(fn, 32, gt_add_variable(fn, GPUTD_SPACE_PRIVATE, 4, 4));
  fn->stack_top = append_input_to_entry(fn, variable);
  Value start = append_input_to_entry(fn, new_inst(fn, OP_STACK, 1, 0));
  Emitter *e = open_builder(fn);
  gt_emit_store(e, GPUTD_SPACE_PRIVATE, fn->stack_top, 4, start);
  InstList *insts = &block_at(fn, e->block)->insts;
  gt_append_to_entry(fn, insts->items[--insts->count]);
  fn->grows_stack = true;
}

static Value read_top(Function *fn) {
  start_allocating(fn);
  return gt_emit_load(open_builder(fn), GPUTD_SPACE_PRIVATE, fn->stack_top, 4, 32);
}

static void write_top(Function *fn, Value top) {
  start_allocating(fn);
  gt_emit_store(open_builder(fn), GPUTD_SPACE_PRIVATE, fn->stack_top, 4, top);
}

static Value round_up(Emitter *e, Value value, uint32_t alignment) {
  return op2k(e, OP_AND, op2k(e, OP_IADD, value, alignment - 1), ~(uint64_t)(alignment - 1));
}

gputd_value gputd_build_allocate(gputd_kernel *kernel, gputd_value size, uint32_t alignment) {
  GUARD_KERNEL(kernel, 0);
  require(kernel, checked_bits(kernel, size) == 32, "the size of an allocation has 32 bits");
  require(kernel, is_alignment(alignment), "an alignment of %u is no power of two", alignment);
  Emitter *e = open_builder(kernel);
  Value address = read_top(kernel);
  if (alignment > STACK_ALIGNMENT)
    address = round_up(e, address, alignment);
  Value top = op2(e, OP_IADD, address, round_up(e, size, STACK_ALIGNMENT));
  write_top(kernel, top);
  Inst *grow = new_inst(kernel, OP_GROW_STACK, 0, 1);
  uses_of(grow)->value = top;
  append_inst(kernel, e->block, grow);
  return address;
}

gputd_value gputd_build_save_stack(gputd_kernel *kernel) {
  GUARD_KERNEL(kernel, 0);
  return read_top(kernel);
}

void gputd_build_restore_stack(gputd_kernel *kernel, gputd_value saved) {
  GUARD_KERNEL(kernel, );
  require(kernel, checked_bits(kernel, saved) == 32, "a saved stack has 32 bits");
  write_top(kernel, saved);
}
