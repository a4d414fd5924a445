/* The pass "calls" applies the calling convention of td/amdgcn/convention.h, while the code is
 * still generic. Afterwards parameters, arguments, results and a function's builtins are dwords in
 * named registers, or accesses to the stack, and each call goes to one address for the whole wave.
 */
#include "backend/amdgcn/calls/calls.h"
#include "ir/waterfall.h"

typedef struct Replacement {
  Value old, new_value;
} Replacement;

typedef struct CallLowerer {
  Function *fn;
  Emitter e;
  Subdivision parts;
  ArgumentPlaces own; /* Of a function's parameters. */
  LIST(Replacement) replacements;
} CallLowerer;

static void replace(CallLowerer *c, Value old, Value value) {
  LIST_PUSH(c->e.scratch, c->replacements, (Replacement){old, value});
}

/* Values as dwords. The spare bits of a narrow one hold anything. */

static Value resized(Emitter *e, Value value, unsigned bits) {
  unsigned from = bits_of(e->fn, value);
  if (is_undefined(value))
    return undefined(bits);
  return from == bits ? value : convert(e, from < bits ? OP_ZEXT : OP_TRUNC, bits, value);
}

static Value dword_of(Emitter *e, Value value, unsigned half) {
  if (bits_of(e->fn, value) <= 32 || is_undefined(value))
    return resized(e, value, 32);
  return (half ? high_half : low_half)(e, resized(e, value, 64));
}

static Value from_dwords(Emitter *e, const Value dwords[2], unsigned bits) {
  return resized(e, bits <= 32 ? dwords[0] : pack(e, dwords[0], dwords[1]), bits);
}

/* The callee's side */

static Value in_frame(Emitter *e, uint32_t offset) {
  return op2k(e, OP_IADD, convert(e, OP_FRAME, 32, dword(e, 0)), offset);
}

static uint32_t stack_alignment_at(uint32_t offset) {
  return 1U << count_trailing_zeros(offset | STACK_ALIGNMENT);
}

static Value receive_dword(Emitter *e, ArgumentPlace place) {
  if (place.kind == ON_STACK)
    return gt_emit_load(e, GPUTD_SPACE_PRIVATE, in_frame(e, place.at), stack_alignment_at(place.at),
                        32);
  return convert(e, place.kind == IN_SGPR ? OP_SCALAR_INPUT : OP_VECTOR_INPUT, 32,
                 dword(e, place.at));
}

static Value receive_parameter(CallLowerer *c, uint64_t index) {
  Parameter parameter = type_of_function(c->fn)->parameters.items[index];
  const ArgumentPlace *places = c->own.of[index];
  if (parameter.passing == PASSED_AS_COPY)
    return in_frame(&c->e, places->at);
  Value dwords[2] = {0};
  for (unsigned half = 0; half < dwords_of_bits(parameter.bits); half++)
    dwords[half] = receive_dword(&c->e, places[half]);
  return from_dwords(&c->e, dwords, parameter.bits);
}

static void lower_return(CallLowerer *c, const Inst *old) {
  Inst *inst = new_inst(c->fn, OP_RETURN, 0, gt_result_dwords(type_of_function(c->fn)));
  Operand *next = uses_of(inst);
  FOR_EACH_USE (result, old)
    for (unsigned half = 0; half < dwords_of_bits(bits_of(c->fn, result->value)); half++)
      (next++)->value = dword_of(&c->e, result->value, half);
  append_inst(c->fn, c->e.block, inst);
}

/* The caller's side */

static void pass_dword(CallLowerer *c, Value value, ArgumentPlace place, Value stack,
                       PassedRegisters *passed) {
  Emitter *e = &c->e;
  if (is_undefined(value))
    return;
  if (place.kind == IN_SGPR)
    passed->scalars[place.at] = gt_emit_first_lane(e, value);
  else if (place.kind == IN_VGPR)
    passed->vectors[place.at] = value;
  else
    gt_emit_store(e, GPUTD_SPACE_PRIVATE, op2k(e, OP_IADD, stack, place.at),
                  stack_alignment_at(place.at), value);
}

/* Returns the bytes that they take on the stack. */
static uint32_t pass_arguments(CallLowerer *c, const Inst *call, PassedRegisters *passed) {
  Emitter *e = &c->e;
  const FunctionType *type = type_at(c->fn->module, call->type);
  ArgumentPlaces places = gt_place_arguments(c->fn, type, e->scratch);
  Value stack = places.stack_bytes ? gt_emit_result(e, new_inst(c->fn, OP_STACK, 1, 0), 32) : 0;
  for (uint32_t i = 0; i < type->parameters.count; i++) {
    Parameter parameter = type->parameters.items[i];
    Value argument = use_of(call, 1 + i);
    if (parameter.passing == PASSED_AS_COPY)
      gt_emit_copy(e, op2k(e, OP_IADD, stack, places.of[i]->at), argument, parameter.size,
                   parameter.alignment);
    else
      for (unsigned half = 0; half < dwords_of_bits(parameter.bits); half++)
        pass_dword(c, dword_of(e, argument, half), places.of[i][half], stack, passed);
  }
  return places.stack_bytes;
}

static uint32_t mask_of(const Value registers[32]) {
  uint32_t mask = 0;
  for (unsigned reg = 0; reg < 32; reg++)
    mask |= (uint32_t)(registers[reg] != 0) << reg;
  return mask;
}

/* As a volatile flat access, it keeps its place among all others. */
static Inst *new_abi_call(Function *fn, Value address, const PassedRegisters *passed,
                          unsigned num_results) {
  uint32_t scalars = mask_of(passed->scalars), vectors = mask_of(passed->vectors);
  Inst *call =
      new_inst(fn, OP_ABI_CALL, num_results, 1 + count_ones(scalars) + count_ones(vectors));
  call->space = GPUTD_SPACE_FLAT;
  call->flags = GPUTD_VOLATILE;
  call->passed.scalars = scalars;
  call->passed.vectors = vectors;
  Operand *next = uses_of(call);
  (next++)->value = address;
  for (; scalars; scalars &= scalars - 1)
    (next++)->value = passed->scalars[count_trailing_zeros(scalars)];
  for (; vectors; vectors &= vectors - 1)
    (next++)->value = passed->vectors[count_trailing_zeros(vectors)];
  FOR_EACH_DEF (def, call)
    def->value = new_value(fn, 32, UNCLASSIFIED);
  return call;
}

static void lower_call(CallLowerer *c, const Inst *old) {
  Function *fn = c->fn;
  Emitter *e = &c->e;
  PassedRegisters passed = {0};
  uint32_t stack_bytes = pass_arguments(c, old, &passed);
  fn->outgoing_bytes = MAX(fn->outgoing_bytes, stack_bytes);
  gt_pass_builtins(e, old, &passed);
  const Global *callee = callee_of(fn, old);
  Value address = callee ? convert(e, OP_GLOBAL, 64, dword(e, index_of_global(fn->module, callee)))
                         : use_of(old, 0);
  Inst *call = new_abi_call(fn, address, &passed, gt_result_dwords(type_at(fn->module, old->type)));
  call->flags |= stack_bytes ? 0 : old->flags & IS_TAIL_CALL;
  Value results[MAX_RESULT_DWORDS + 1], *next = results;
  for (unsigned i = 0; i < call->num_defs; i++)
    results[i] = defs_of(call)[i].value;
  if (callee)
    append_inst(fn, e->block, call);
  else
    gt_append_waterfall(&c->parts, &c->e, call, 1);
  FOR_EACH_DEF (def, old) {
    replace(c, def->value, from_dwords(e, next, bits_of(fn, def->value)));
    next += dwords_of_bits(bits_of(fn, def->value));
  }
}

/* Tail calls */

/* Whether the block's only successor does nothing but return what `call` gives. */
static bool jumps_to_return(const Function *fn, uint32_t b, const Inst *call, const Inst **way_out,
                            Value *results) {
  enum { MOST_JUMPS = 4 };
  for (unsigned i = 0; i < call->num_defs; i++)
    results[i] = defs_of(call)[i].value;
  for (unsigned jumps = 0; jumps < MOST_JUMPS && block_at(fn, b)->succs[LANE].count == 1; jumps++) {
    uint32_t target = block_at(fn, b)->succs[LANE].items[0];
    const Block *next = block_at(fn, target);
    uint32_t edge = gt_pred_index(next, LANE, b), num_phis = count_phis(next);
    FOR_EACH_PHI (phi, next)
      for (unsigned i = 0; i < call->num_defs; i++)
        results[i] = use_of(phi, edge) == results[i] ? result_of(phi) : results[i];
    if (num_phis < next->insts.count) {
      *way_out = next->insts.items[num_phis];
      return (*way_out)->op == OP_RETURN;
    }
    b = target;
  }
  return false;
}

static bool returns_results(const Inst *way_out, const Value *results, unsigned count) {
  for (unsigned i = 0; i < way_out->num_uses; i++)
    if (!is_undefined(use_of(way_out, i)) && (i >= count || use_of(way_out, i) != results[i]))
      return false;
  return way_out->num_uses == count || !way_out->num_uses;
}

static void mark_tail_call(const Function *fn, uint32_t b) {
  const InstList *insts = &block_at(fn, b)->insts;
  const Inst *way_out =
      insts->count && LIST_LAST(*insts)->op == OP_RETURN ? LIST_LAST(*insts) : NULL;
  uint32_t end = insts->count - (way_out != NULL);
  Inst *call = end ? insts->items[end - 1] : NULL;
  Value results[MAX_RESULT_DWORDS];
  if (call && call->op == OP_CALL &&
      (jumps_to_return(fn, b, call, &way_out, results) || !block_at(fn, b)->succs[LANE].count) &&
      returns_results(way_out, results, call->num_defs))
    call->flags |= IS_TAIL_CALL;
}

/* The walk */

static void lower_inst(CallLowerer *c, Inst *inst) {
  Function *fn = c->fn;
  fn->location = inst->location;
  Value received = 0;
  if (inst->op == OP_PARAMETER)
    received = receive_parameter(c, constant_value(fn, use_of(inst, 0)));
  else if (inst->op == OP_BUILTIN && !fn->is_kernel)
    received = gt_receive_builtin(&c->e, (gputd_builtin)constant_value(fn, use_of(inst, 0)));
  if (received)
    replace(c, result_of(inst), received);
  else if (inst->op == OP_CALL)
    lower_call(c, inst);
  else if (inst->op == OP_RETURN)
    lower_return(c, inst);
  else if (inst->op == OP_GROW_STACK)
    gt_append_waterfall(&c->parts, &c->e, inst, 1);
  else
    append_inst(fn, c->e.block, inst);
}

static void apply_replacements(const CallLowerer *c) {
  Value *by_value = NEW_ARRAY(c->e.scratch, Value, c->fn->values.count);
  FOR_EACH_IN (const Replacement, replacement, c->replacements.items, c->replacements.count)
    by_value[replacement->old] = replacement->new_value;
  gt_replace_uses(c->fn, by_value);
}

static bool has_calls(const Function *fn) {
  if (fn->module->has_shared_globals || fn->module->types.count)
    gt_find_callees((Function *)fn);
  return fn->callees.count || fn->has_indirect_calls;
}

void gt_lower_calls(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_GENERIC);
  if (!has_calls(fn) && fn->is_kernel && !fn->grows_stack)
    return;
  CallLowerer c = {.fn = fn, .e = {.fn = fn, .scratch = scratch}};
  uint32_t num_blocks = fn->blocks.count;
  if (!fn->is_kernel) {
    c.own = gt_place_arguments(fn, type_of_function(fn), scratch);
    fn->code.info.scratch_bytes = c.own.stack_bytes;
  }
  for (uint32_t b = 0; !fn->is_kernel && b < num_blocks; b++)
    mark_tail_call(fn, b);
  c.parts = gt_start_subdividing(fn, scratch);
  for (uint32_t b = 0; b < num_blocks; b++) {
    InstList insts = take_insts(fn, b);
    c.e.block = b;
    FOR_EACH_INST (inst, insts)
      lower_inst(&c, inst);
  }
  gt_finish_subdividing(&c.parts);
  apply_replacements(&c);
}
