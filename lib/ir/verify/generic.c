/* The operands that each generic operation takes. */
#include "ir/assembly.h"
#include "ir/buffers.h"
#include "ir/indexing.h"
#include "ir/intrinsics.h"
#include "ir/verify/verify.h"

static const char WRONG_OPERANDS[] = "it has the wrong number or width of operands";

static unsigned builtin_bits(const Function *fn, uint64_t builtin) {
  BuiltinInfo info = gt_builtin_info(builtin);
  bool is_missing = (info.needs_calls && !fn->module->target->calls) ||
                    (builtin == GPUTD_BUILTIN_ARGUMENTS && !fn->is_kernel);
  return is_missing ? 0 : info.bits;
}

static unsigned global_bits(const Function *fn, uint64_t which) {
  if (which >= fn->module->globals.count)
    return 0;
  const Global *global = global_at(fn->module, (uint32_t)which);
  if (global->is_local)
    return fn->last_pass || fn->form > FORM_GENERIC ? 0 : 32;
  return global->data.is_omitted ? 0 : 64;
}

/* 0 if there is no such input. */
static unsigned input_bits(const Function *fn, unsigned op, uint64_t which) {
  switch (op) {
  case OP_BUILTIN:
    return builtin_bits(fn, which);
  case OP_GLOBAL:
    return global_bits(fn, which);
  case OP_VARIABLE:
    return which < fn->variables.count ? 32 : 0;
  default:
    return gt_function_input_bits(fn, op, which);
  }
}

static const char *input_fault(const Function *fn, const Inst *inst) {
  uint64_t which = is_constant(use_of(inst, 0)) ? constant_value(fn, use_of(inst, 0)) : UINT64_MAX;
  return input_bits(fn, inst->op, which) == bits_of(fn, result_of(inst))
             ? NULL
             : "there is no such input of this width";
}

static const char *width_fault(const Function *fn, const Inst *inst) {
  Text text = {.arena = &fn->module->scratch};
  gt_text_format(&text, "%s: ", WRONG_OPERANDS);
  FOR_EACH_USE (use, inst)
    gt_text_format(&text, use == uses_of(inst) ? "%u" : " and %u", bits_of(fn, use->value));
  gt_text_format(&text, " bits do not give %u", bits_of(fn, result_of(inst)));
  return text.data;
}

static const char *pure_fault(const Function *fn, const Inst *inst) {
  if (inst->num_defs != 1 || inst->num_uses != gt_op_arity(inst->op))
    return WRONG_OPERANDS;
  if (gt_op_infos[inst->op].signature == SIGNATURE_INPUT)
    return input_fault(fn, inst);
  unsigned bits[3] = {0}, wanted = bits_of(fn, result_of(inst));
  for (unsigned i = 0; i < inst->num_uses; i++) {
    bits[i] = bits_of(fn, use_of(inst, i));
    if (uniformity_of(fn, use_of(inst, i)) > uniformity_of(fn, result_of(inst)) &&
        fn->form == FORM_CLASSIFIED && inst->op != OP_PREFER_SCALAR)
      return "it varies less than its operands";
  }
  return gt_op_result_bits(inst->op, bits, wanted) == wanted ? NULL : width_fault(fn, inst);
}

static bool has_access_shape(const Inst *inst) {
  enum { MAX_VALUES = 64 };
  unsigned count = inst->num_defs + inst->num_uses - 1U;
  if (inst->op == OP_ATOMIC)
    return has_counts(inst, inst->atomic == GPUTD_ATOMIC_STORE ? 0 : 1,
                      1 + atomic_operands(inst->atomic));
  return count && count <= MAX_VALUES &&
         count == (inst->op == OP_LOAD ? inst->num_defs : inst->num_uses - 1U);
}

static const char *access_fault(const Function *fn, const Inst *inst) {
  if (!is_space(inst->space) || !is_power_of_two(inst->bytes) || inst->bytes > 8)
    return "it needs a space, and 1, 2, 4 or 8 bytes";
  if (inst->op == OP_ATOMIC && !(inst->atomic && inst->scope))
    return "it needs an op and a scope";
  if (inst->offset <= INT32_MIN / 2 || inst->offset >= INT32_MAX / 2 + 512)
    return "its offset is too large";
  if (!inst->num_uses || bits_of(fn, use_of(inst, 0)) != address_bits(inst->space) ||
      !has_access_shape(inst))
    return WRONG_OPERANDS;
  FOR_EACH_OPERAND (operand, inst) {
    unsigned bits = bits_of(fn, operand->value);
    if (operand != uses_of(inst) && bits != 8U * inst->bytes && bits != MAX(8U * inst->bytes, 32))
      return WRONG_OPERANDS;
  }
  return NULL;
}

static bool has_one_width(const Function *fn, const Inst *inst) {
  FOR_EACH_USE (use, inst)
    if (bits_of(fn, use->value) != bits_of(fn, inst->operands->value))
      return false;
  return true;
}

static bool has_indexing_shape(const Function *fn, const Inst *inst) {
  unsigned count = inst->num_uses - first_element(inst);
  FOR_EACH_OPERAND (operand, inst)
    if (bits_of(fn, operand->value) != 32)
      return false;
  return fn->module->target->indexes_registers && count >= 2 && count <= MAX_TUPLE_DWORDS &&
         inst->num_defs == (inst->op == OP_INSERT ? count : 1);
}

static bool has_special_shape(const Function *fn, const Inst *inst) {
  switch (inst->op) {
  case OP_EXTRACT:
  case OP_INSERT:
    return has_indexing_shape(fn, inst);
  case OP_PHI:
    return inst->num_defs == 1 && has_one_width(fn, inst);
  case OP_KNOWN_UNIFORM:
    return has_counts(inst, 1, 1) && bits_of(fn, result_of(inst)) == 1 &&
           fn->form <= FORM_STRUCTURED;
  case OP_BRANCH:
    return has_counts(inst, 0, 1) && bits_of(fn, use_of(inst, 0)) == 1;
  case OP_SWITCH:
    return !inst->num_defs && inst->num_uses > 1 && has_one_width(fn, inst) &&
           fn->form == FORM_GENERIC;
  default:
    return has_counts(inst, 0, 0);
  }
}

static const char *assembly_fault(const Function *fn, const Inst *inst) {
  const InlineAssembly *assembly = inst->assembly;
  if (inst->op != OP_ASSEMBLY || !(inst->flags & HAS_ASSEMBLY) || !assembly->constraints)
    return "only 'assembly' has a text and constraints, and it needs both";
  FOR_EACH_OPERAND (operand, inst)
    if (bits_of(fn, operand->value) != 32)
      return WRONG_OPERANDS;
  unsigned results = assembly->num_results;
  return has_counts(inst, count_assembly_dwords(assembly, 0, results),
                    count_assembly_dwords(assembly, results, assembly->operands.count))
             ? NULL
             : WRONG_OPERANDS;
}

const char *gt_generic_fault(const Function *fn, const Inst *inst) {
  if (is_target_op(inst->op) || has_trait(inst->op, IS_PSEUDO))
    return "it belongs in machine code";
  FOR_EACH_OPERAND (operand, inst) {
    if (!operand->value || operand->flags || operand->first || bits_of(fn, operand->value) > 64)
      return "an operand belongs in machine code";
    if (is_symbol(operand->value) && (inst->op != OP_CALL || operand != uses_of(inst)))
      return "only a call can name a symbol";
    if (fn->form == FORM_CLASSIFIED && uniformity_of(fn, operand->value) == UNCLASSIFIED)
      return "an operand has no uniformity";
  }
  if (inst->op == OP_ASSEMBLY || (inst->flags & HAS_ASSEMBLY))
    return assembly_fault(fn, inst);
  if (is_pure(inst->op))
    return pure_fault(fn, inst);
  if (has_trait(inst->op, HAS_ADDRESS))
    return access_fault(fn, inst);
  if (has_trait(inst->op, CONCERNS_CALLS))
    return gt_call_fault(fn, inst);
  if (inst->op == OP_INTRINSIC)
    return is_buffer_access(inst) && !gt_is_sound_buffer_access(inst)
               ? "only a plain access to a buffer has `bytes`, and they must suit it"
               : gt_intrinsic_fault(fn, inst);
  if (inst->op == OP_FENCE && !(inst->fence && inst->scope))
    return "it needs an order and a scope";
  return has_special_shape(fn, inst) ? NULL : WRONG_OPERANDS;
}
