/* Building intrinsics. The rows of td/intrinsics.def have the first numbers, and the composites the
 * rest. */
#include "ir/intrinsics.h"
#include "ir/build/composites.h"

enum { MAX_RESULTS = 32, LONGEST_NAME = 63 };

/* "raw.ptr.buffer.load" differs from "raw.buffer.load" only in the type of the descriptor. */
static gputd_intrinsic find_pointer_form(const char *name) {
  const char *infix = strstr(name, ".ptr.");
  if (!infix || infix != strchr(name, '.') || !strstr(infix, "buffer.") ||
      strlen(name) > LONGEST_NAME)
    return 0;
  char plain[LONGEST_NAME + 1];
  const char *rest = infix + strlen(".ptr");
  memcpy(plain, name, (size_t)(infix - name));
  memcpy(plain + (infix - name), rest, strlen(rest) + 1);
  return gt_find_intrinsic_row(plain);
}

gputd_intrinsic gputd_find_intrinsic(const char *name) {
  if (!name)
    return 0;
  gputd_intrinsic found = find_pointer_form(name);
  found = found ? found : gt_find_intrinsic_row(name);
  return found ? found : gt_find_composite(name);
}

bool gputd_has_intrinsic(const gputd_kernel *kernel, gputd_intrinsic intrinsic) {
  if (!kernel || !intrinsic)
    return false;
  return intrinsic < NUM_INTRINSICS ? kernel->module->target->has_intrinsic(kernel->st, intrinsic)
                                    : gt_has_composite(kernel, intrinsic);
}

/* Returns what is wrong with the call, or NULL. It does nothing after an error. */
static const char *check_call(Function *fn, const IntrinsicCall *call) {
  GUARD_KERNEL(fn, "");
  require(fn, call->intrinsic && gt_intrinsic_name(call->intrinsic), "%u is not an intrinsic",
          call->intrinsic);
  require(fn, (call->operands || !call->num_operands) && (call->results || !call->num_results),
          "an intrinsic lacks its operands or room for its results");
  require(fn, call->num_results <= MAX_RESULTS, "an intrinsic cannot have %u results",
          call->num_results);
  for (unsigned i = 0; i < call->num_operands; i++)
    checked_value(fn, call->operands[i]);
  return call->intrinsic < NUM_INTRINSICS ? NULL : gt_composite_fault(fn, call);
}

static void refuse(Function *fn, const IntrinsicCall *call, const char *fault) {
  GUARD_KERNEL(fn, );
  gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "the intrinsic '%s' on %s in wave%u: %s",
             gt_intrinsic_name(call->intrinsic), fn->st->name, fn->st->wave_size, fault);
}

/* Later passes forget that a sum does not wrap. */
static void take_constant_offset(const Function *fn, Inst *inst, Operand *offset) {
  const Inst *sum = is_variable(offset->value) ? info_of(fn, offset->value)->def : NULL;
  if (sum && (sum->op == OP_IADD || sum->op == OP_OR) && (sum->flags & GPUTD_NO_UNSIGNED_WRAP) &&
      is_constant(use_of(sum, 1)) && signed_value(fn, use_of(sum, 1)) > 0) {
    inst->offset = (int32_t)signed_value(fn, use_of(sum, 1));
    offset->value = use_of(sum, 0);
  }
}

static void describe_access(const Function *fn, Inst *inst) {
  IntrinsicOperand offset = gt_intrinsic_operand(fn, inst, 'O');
  if (offset.count && !is_image_intrinsic(inst->intrinsic))
    take_constant_offset(fn, inst, &uses_of(inst)[offset.first]);
  inst->space =
      intrinsic_has(inst->intrinsic, ACCESSES_LOCAL) ? GPUTD_SPACE_LOCAL : GPUTD_SPACE_GLOBAL;
  inst->alias_class = is_image_intrinsic(inst->intrinsic) ? 0 : fn->alias_class;
  IntrinsicOperand policy = gt_intrinsic_operand(fn, inst, 'p');
  if (policy.count && (constant_value(fn, use_of(inst, policy.first)) & VOLATILE_POLICY))
    inst->flags = GPUTD_VOLATILE;
}

/* Returns what is wrong with it, or NULL. */
static const char *append_row(Function *fn, const IntrinsicCall *call) {
  GUARD_KERNEL(fn, NULL);
  Inst *inst = new_inst(fn, OP_INTRINSIC, call->num_results, call->num_operands);
  inst->intrinsic = call->intrinsic;
  for (unsigned i = 0; i < call->num_operands; i++)
    uses_of(inst)[i].value = call->operands[i];
  FOR_EACH_DEF (def, inst)
    def->value = new_value(fn, 32, UNCLASSIFIED);
  const char *fault = gt_intrinsic_fault(fn, inst);
  if (fault)
    return fault;
  inst->flags = intrinsic_has(inst->intrinsic, IN_ORDER) ? GPUTD_VOLATILE : 0;
  if (intrinsic_has(inst->intrinsic, ACCESSES_GLOBAL | ACCESSES_LOCAL))
    describe_access(fn, inst);
  append_inst(fn, open_builder(fn)->block, inst);
  for (unsigned i = 0; i < call->num_results; i++)
    call->results[i] = defs_of(inst)[i].value;
  return NULL;
}

void gputd_build_intrinsic(gputd_kernel *kernel, gputd_intrinsic intrinsic, unsigned num_operands,
                           const gputd_value *operands, unsigned num_results,
                           gputd_value *results) {
  if (results && num_results <= MAX_RESULTS)
    memset(results, 0, num_results * sizeof *results);
  IntrinsicCall call = {intrinsic, num_operands, num_results, operands, results};
  const char *fault = check_call(kernel, &call);
  if (!fault && intrinsic >= NUM_INTRINSICS)
    gt_build_composite(kernel, &call);
  else if (!fault)
    fault = append_row(kernel, &call);
  if (fault)
    refuse(kernel, &call, fault);
}
