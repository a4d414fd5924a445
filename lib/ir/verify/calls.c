/* The operands of calls and returns, and of what else only a target with calls has. */
#include "ir/calls.h"

#include "ir/verify/verify.h"

static const char WRONG_TYPE[] = "its operands are not those of the function's type";

static bool are_results_of(const Function *fn, const Operand *operands, unsigned count,
                           const FunctionType *type) {
  if (count != type->result_bits.count)
    return false;
  for (unsigned i = 0; i < count; i++)
    if (bits_of(fn, operands[i].value) != type->result_bits.items[i])
      return false;
  return true;
}

static bool are_dwords(const Function *fn, const Operand *operands, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    if (bits_of(fn, operands[i].value) != 32)
      return false;
  return true;
}

static const char *call_fault(const Function *fn, const Inst *call) {
  if (!has_typed_calls(fn) || (fn->last_pass && !fn->module->target->calls))
    return "it belongs before the passes 'inline' and 'calls'";
  if (!call->num_uses || bits_of(fn, use_of(call, 0)) != 64 || !call->type)
    return "it needs a function, or an address and a type";
  const Global *callee = callee_of(fn, call);
  if (callee && callee->type != call->type)
    return "it calls no function of its type";
  const FunctionType *type = type_at(fn->module, call->type);
  if (call->num_uses - 1U != type->parameters.count ||
      !are_results_of(fn, defs_of(call), call->num_defs, type))
    return WRONG_TYPE;
  for (unsigned i = 1; i < call->num_uses; i++)
    if (bits_of(fn, use_of(call, i)) != type->parameters.items[i - 1].bits)
      return WRONG_TYPE;
  return NULL;
}

static const char *return_fault(const Function *fn, const Inst *inst) {
  if (fn->is_kernel || inst->num_defs)
    return "only a function returns, and that gives no result";
  const FunctionType *type = type_of_function(fn);
  bool fits = has_typed_calls(fn) ? are_results_of(fn, uses_of(inst), inst->num_uses, type)
                                  : inst->num_uses == gt_result_dwords(type) &&
                                        are_dwords(fn, uses_of(inst), inst->num_uses);
  return fits ? NULL : WRONG_TYPE;
}

static bool is_abi_call(const Function *fn, const Inst *call) {
  unsigned registers = count_ones(call->passed.scalars) + count_ones(call->passed.vectors);
  return call->num_uses == 1 + registers && bits_of(fn, use_of(call, 0)) == 64 &&
         call->num_defs <= MAX_RESULT_DWORDS && are_dwords(fn, defs_of(call), call->num_defs) &&
         are_dwords(fn, uses_of(call) + 1, registers);
}

static bool has_stack_shape(const Function *fn, const Inst *inst) {
  return has_counts(inst, inst->op == OP_STACK, inst->op == OP_GROW_STACK) &&
         are_dwords(fn, inst->operands, 1);
}

const char *gt_call_fault(const Function *fn, const Inst *inst) {
  if (inst->op == OP_CALL)
    return call_fault(fn, inst);
  if (inst->op == OP_RETURN)
    return return_fault(fn, inst);
  if (!fn->module->target->calls)
    return "the target has no calls and no stack";
  if (inst->op == OP_ABI_CALL && has_typed_calls(fn))
    return "it belongs after the pass 'calls'";
  return (inst->op == OP_ABI_CALL ? is_abi_call : has_stack_shape)(fn, inst) ? NULL
                                                                             : gt_wrong_operands;
}

unsigned gt_function_input_bits(const Function *fn, unsigned op, uint64_t which) {
  enum { MOST_REGISTERS = 32 };
  if (fn->is_kernel && op == OP_SCALAR_INPUT)
    return which < fn->code.info.user_sgprs && which >= gputd_first_user_sgpr(fn->module) ? 32 : 0;
  if (fn->is_kernel || has_typed_calls(fn) != (op == OP_PARAMETER))
    return 0;
  if (op != OP_PARAMETER)
    return which < (op == OP_FRAME ? 1 : MOST_REGISTERS) ? 32 : 0;
  const FunctionType *type = type_of_function(fn);
  return which < type->parameters.count ? type->parameters.items[which].bits : 0;
}
