/* Selects a function's inputs, its calls and its return, as operands that are fixed to registers.
 */
#include "ir/calls.h"
#include "backend/amdgcn/select/select.h"
#include "ir/structure.h"

enum { MOST_CLOBBERS = 48 };

/* A copy of its own can be made right in the register. */
static Operand fixed_source(Selector *s, Value value, unsigned reg) {
  Operand source = gt_source(s, value);
  RegClassId rc = class_of_reg(reg);
  if (rc == CLASS_SGPR && is_vector(s, source))
    gt_fail_in(s->fn, GPUTD_ERROR_INVALID, "a call needs a uniform address, and uniform scalars");
  bool is_ready = is_variable(source.value) && class_of(s->fn, source.value) == rc;
  return fixed_to(is_ready ? source : gt_copy(s, rc, source), reg);
}

static Inst *new_constrained(Selector *s, unsigned op, unsigned num_defs, unsigned num_uses) {
  Inst *inst = new_inst(s->fn, op, num_defs, num_uses);
  inst->flags = IS_CONSTRAINED;
  return inst;
}

/* The stack */

/* A jump takes the whole wave along, so no lane may be waiting for its turn. The callee's frame
 * replaces this one, so nothing may be in it. */
static void keep_possible_tail_calls(const Selector *s, bool *has_calls) {
  const Function *in = s->in;
  bool has_frame = in->code.info.scratch_bytes || in->grows_stack;
  for (uint32_t b = 0, divergent_end = 0; b < in->blocks.count; b++) {
    if (is_loop_header(in, b) && uniformity_of(in, condition_of(in, latch_of(in, b))) == DIVERGENT)
      divergent_end = MAX(divergent_end, exit_of_loop(in, b));
    FOR_EACH_INST (inst, block_at(in, b)->insts) {
      if (inst->op == OP_ABI_CALL && (in->is_kernel || has_frame || b < divergent_end))
        inst->flags &= (uint16_t)~IS_TAIL_CALL;
      *has_calls |=
          inst->op == OP_STACK || (inst->op == OP_ABI_CALL && !(inst->flags & IS_TAIL_CALL));
    }
    if (is_fork(in, b) && uniformity_of(in, condition_of(in, b)) == DIVERGENT)
      divergent_end = MAX(divergent_end, join_of(in, b));
  }
}

void gt_plan_stack(const Selector *s) {
  Function *fn = s->fn;
  fn->moves_stack = fn->code.info.has_dynamic_stack = fn->grows_stack;
  if (fn->module->types.count || fn->grows_stack || fn->module->claimed_pass)
    keep_possible_tail_calls(s, &fn->moves_stack);
}

/* The private address that a register with the wave's offset stands for. */
static Operand unscaled(Selector *s, Operand pointer, unsigned shift) {
  return shift ? ALU(s, AMD_s_lshr_b32, pointer, number(s, shift)) : pointer;
}

Operand gt_select_frame(Selector *s) {
  const Function *fn = s->fn;
  return unscaled(s, frame_register(fn), stack_shift(fn));
}

void gt_select_stack(Selector *s, const Inst *inst) {
  unsigned shift = stack_shift(s->fn);
  if (inst->op == OP_STACK) {
    Inst *read = append(s, PSEUDO_READ_STACK, new_register(s->fn, CLASS_SGPR, 1), NULL, 0);
    read->space = GPUTD_SPACE_PRIVATE; /* That keeps it in order with the other two. */
    s->located[result_of(inst)] = unscaled(s, *defs_of(read), shift);
    return;
  }
  Operand end = gt_in_class(s, CLASS_SGPR, gt_source(s, use_of(inst, 0)));
  append(s, PSEUDO_GROW_STACK, (Operand){0},
         OPERANDS(shift ? ALU(s, AMD_s_lshl_b32, end, number(s, shift)) : end));
}

/* A function's inputs */

static unsigned register_of_input(const Function *in, const Inst *inst) {
  return (inst->op == OP_VECTOR_INPUT ? REG_VGPR0 : REG_SGPR0) +
         (unsigned)constant_value(in, use_of(inst, 0));
}

static Operand *received(Selector *s, unsigned reg) {
  return &s->received[class_of_reg(reg)][reg % NUM_RECEIVED];
}

static void receive(Selector *s, unsigned reg, unsigned dwords, IndexList *regs) {
  if (!is_absent(*received(s, reg)))
    return;
  *received(s, reg) = new_register(s->fn, class_of_reg(reg), dwords);
  LIST_PUSH(s->scratch, *regs, reg);
}

void gt_select_function_entry(Selector *s, bool needs_queue) {
  enum { REG_QUEUE = REG_SGPR0 + 6 };
  IndexList regs = {0};
  receive(s, REG_RETURN_ADDRESS, 2, &regs);
  for (Value value = 1; value < s->in->values.count; value++) {
    const Inst *inst = s->num_uses[value] ? info_of(s->in, value)->def : NULL;
    if (!inst || (inst->op != OP_SCALAR_INPUT && inst->op != OP_VECTOR_INPUT))
      continue;
    if (inst->op == OP_SCALAR_INPUT && register_of_input(s->in, inst) >= ARGUMENT_SGPRS)
      gt_fail_in(s->fn, GPUTD_ERROR_INVALID, "only %d SGPRs hold inputs", ARGUMENT_SGPRS);
    receive(s, register_of_input(s->in, inst), 1, &regs);
  }
  for (unsigned half = 0; needs_queue && half < 2; half++)
    receive(s, REG_QUEUE + half, 1, &regs);
  Inst *entry = new_constrained(s, PSEUDO_RECEIVE, regs.count, 0);
  for (uint32_t i = 0; i < regs.count; i++)
    defs_of(entry)[i] = fixed_to(*received(s, regs.items[i]), regs.items[i]);
  append_inst(s->fn, 0, entry);
  /* What must outlive a call moves now, and not within a loop. The other copies cost nothing. */
  for (uint32_t i = 0; s->fn->moves_stack && i < regs.count; i++)
    *received(s, regs.items[i]) =
        gt_copy(s, class_of_reg(regs.items[i]), *received(s, regs.items[i]));
  if (needs_queue)
    s->inputs[INPUT_QUEUE_PTR] =
        gt_collect(s, CLASS_SGPR, OPERANDS(*received(s, REG_QUEUE), *received(s, REG_QUEUE + 1)));
}

Operand gt_select_input(Selector *s, const Inst *inst) {
  return *received(s, register_of_input(s->in, inst));
}

/* Calls and returns */

static unsigned add_clobbers(const Function *fn, unsigned first, unsigned end, Operand *clobbers) {
  unsigned count = 0;
  for (unsigned reg = first; reg < end; reg += STRIPE_REGS)
    if (!is_kept_by_callee(fn->st, reg))
      clobbers[count++] = physical(reg, MIN(STRIPE_REGS, end - reg));
  return count;
}

/* A leaf that has been compiled is known to leave alone the registers above its own. Else NULL. A
 * linker may prefer another object's copy of a weak one, which does the same in other registers. */
static const KernelInfo *known_callee(const Function *in, Value address) {
  const Inst *named = defined_by(in, address, OP_GLOBAL);
  const Global *callee = named ? addressed_by(in, named) : NULL;
  bool is_known = callee && in->module->optimize && !is_replaceable(in->module, callee) &&
                  callee->body->form == FORM_ENCODED && is_plain_leaf(callee->body);
  if (!is_known || (callee->data.linkage.binding == BINDING_WEAK && !in->module->is_whole_program))
    return NULL;
  return &callee->body->code.info;
}

static unsigned find_clobbers(const Function *fn, const KernelInfo *callee, Operand *clobbers) {
  unsigned scalar_end = callee ? MAX(REG_SGPR0 + callee->sgprs, FIRST_KEPT_SGPR) : REG_VCC;
  unsigned vector_end = callee ? REG_VGPR0 + MAX(callee->vgprs, 1) : REG_AGPR0;
  unsigned count = add_clobbers(fn, REG_SGPR0, MIN(scalar_end, REG_VCC), clobbers);
  count += add_clobbers(fn, REG_VGPR0, vector_end, clobbers + count);
  for (unsigned reg = REG_AGPR0; fn->classes[CLASS_AGPR].name && reg < NUM_REGS;
       reg += MAX_TUPLE_DWORDS)
    if (!is_kept_by_callee(fn->st, reg))
      clobbers[count++] = physical(reg, MAX_TUPLE_DWORDS);
  assert(count <= MOST_CLOBBERS);
  return count;
}

/* Sets the last uses of `call`. */
static void pass_registers(Selector *s, const Inst *generic, Inst *call) {
  Operand *next = uses_of(call) + call->num_uses - (generic->num_uses - 1);
  const Operand *argument = uses_of(generic) + 1;
  if (generic->passed.scalars >> ARGUMENT_SGPRS)
    gt_fail_in(s->fn, GPUTD_ERROR_INVALID, "only %d SGPRs hold arguments", ARGUMENT_SGPRS);
  for (uint32_t left = generic->passed.scalars; left; left &= left - 1)
    *next++ = fixed_source(s, (argument++)->value, REG_SGPR0 + count_trailing_zeros(left));
  for (uint32_t left = generic->passed.vectors; left; left &= left - 1)
    *next++ = fixed_source(s, (argument++)->value, REG_VGPR0 + count_trailing_zeros(left));
}

/* The code after it stays, but never runs. */
static void select_tail_call(Selector *s, const Inst *generic) {
  Inst *jump = new_constrained(s, PSEUDO_TAIL_CALL, 0, generic->num_uses + 1U);
  uses_of(jump)[0] = fixed_source(s, use_of(generic, 0), REG_TAIL_CALL_ADDRESS);
  uses_of(jump)[1] = fixed_to(*received(s, REG_RETURN_ADDRESS), REG_RETURN_ADDRESS);
  pass_registers(s, generic, jump);
  append_inst(s->fn, s->block, jump);
  FOR_EACH_DEF (def, generic)
    s->located[def->value] = gt_copy(s, CLASS_VGPR, undefined_operand(1));
}

/* The address waits in the registers that the call overwrites with the way back. */
void gt_select_call(Selector *s, const Inst *generic) {
  if (generic->flags & IS_TAIL_CALL) {
    select_tail_call(s, generic);
    return;
  }
  Operand clobbers[MOST_CLOBBERS];
  unsigned num_clobbers = find_clobbers(s->fn, known_callee(s->in, use_of(generic, 0)), clobbers);
  Inst *call = new_constrained(s, PSEUDO_CALL, generic->num_defs + num_clobbers, generic->num_uses);
  call->space = GPUTD_SPACE_FLAT;
  call->flags |= GPUTD_VOLATILE;
  *uses_of(call) = fixed_source(s, use_of(generic, 0), REG_RETURN_ADDRESS);
  pass_registers(s, generic, call);
  for (unsigned i = 0; i < generic->num_defs; i++) {
    Operand result = s->located[defs_of(generic)[i].value] = new_register(s->fn, CLASS_VGPR, 1);
    defs_of(call)[i] = fixed_to(result, REG_VGPR0 + i);
  }
  memcpy(defs_of(call) + generic->num_defs, clobbers, num_clobbers * sizeof *clobbers);
  append_inst(s->fn, s->block, call);
  memset(s->cache, 0, sizeof s->cache); /* Making a copy again is cheaper than keeping it. */
}

void gt_select_return(Selector *s, const Inst *generic) {
  Inst *inst = new_constrained(s, PSEUDO_RETURN, 0, generic->num_uses + 1U);
  Operand *next = uses_of(inst);
  *next++ = fixed_to(*received(s, REG_RETURN_ADDRESS), REG_RETURN_ADDRESS);
  for (unsigned i = 0; i < generic->num_uses; i++)
    if (!is_undefined(use_of(generic, i)))
      *next++ = fixed_source(s, use_of(generic, i), REG_VGPR0 + i);
  inst->num_uses = (uint16_t)(next - uses_of(inst));
  append_inst(s->fn, s->block, inst);
}
