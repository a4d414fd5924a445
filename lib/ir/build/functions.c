/* Building functions: their types, parameters, calls and returns. */
#include "ir/build/building.h"
#include "ir/calls.h"

enum { MAX_PARAMETERS = 1 << 14, LARGEST_COPY = 1 << 20 };

bool gputd_module_has_calls(const gputd_module *module) {
  return module && module->target->calls;
}

/* Types */

static _Noreturn void refuse_type(Module *module, gputd_status status, const char *problem) {
  gt_fail(&module->trap, status, "a function's type %s", problem);
}

static void check_parameter(Module *module, Parameter parameter) {
  if (parameter.bits < 1 || parameter.bits > 64)
    refuse_type(module, GPUTD_ERROR_INVALID, "takes and returns values of 1 to 64 bits");
  if (parameter.passing != PASSED_AS_COPY)
    return;
  if (parameter.bits != 32 || !is_alignment(parameter.alignment))
    refuse_type(module, GPUTD_ERROR_INVALID,
                "takes a copy by an address of 32 bits, aligned to a power of two");
  if (parameter.size > LARGEST_COPY)
    refuse_type(module, GPUTD_ERROR_LIMIT, "cannot take a copy of more than 1 MiB");
}

gputd_function_type gt_add_function_type(Module *module, FunctionType type) {
  if (type.parameters.count > MAX_PARAMETERS || gt_result_dwords(&type) > MAX_RESULT_DWORDS)
    refuse_type(module, GPUTD_ERROR_LIMIT,
                "has at most 16384 parameters, and results that take 32 registers");
  FOR_EACH_IN (const Parameter, parameter, type.parameters.items, type.parameters.count)
    check_parameter(module, *parameter);
  FOR_EACH_IN (const uint8_t, bits, type.result_bits.items, type.result_bits.count)
    check_parameter(module, (Parameter){.bits = *bits});
  LIST_PUSH(&module->arena, module->types, type);
  return module->types.count;
}

static uint8_t narrow_width(unsigned bits) {
  return (uint8_t)MIN(bits, UINT8_MAX);
}

gputd_function_type gputd_add_function_type(gputd_module *module, unsigned num_parameters,
                                            const unsigned *parameter_bits, unsigned num_results,
                                            const unsigned *result_bits) {
  GUARD_MODULE(module, 0);
  if ((num_parameters && !parameter_bits) || (num_results && !result_bits))
    refuse_type(module, GPUTD_ERROR_INVALID, "lacks the widths of its parameters or results");
  FunctionType type = {0};
  for (unsigned i = 0; i < num_parameters; i++)
    LIST_PUSH(&module->arena, type.parameters,
              (Parameter){.bits = narrow_width(parameter_bits[i])});
  for (unsigned i = 0; i < num_results; i++)
    LIST_PUSH(&module->arena, type.result_bits, narrow_width(result_bits[i]));
  return gt_add_function_type(module, type);
}

static FunctionType *checked_type(Module *module, gputd_function_type type) {
  if (type - 1 >= module->types.count)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "%u is not a function's type", type);
  return type_at(module, type);
}

static FunctionType *unused_type(Module *module, gputd_function_type type) {
  if (checked_type(module, type)->is_in_use)
    refuse_type(module, GPUTD_ERROR_INVALID, "cannot change once a function or a call has it");
  return type_at(module, type);
}

static void change_passing(Module *module, gputd_function_type type, unsigned index,
                           Parameter changed) {
  FunctionType *found = unused_type(module, type);
  if (index >= found->parameters.count)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "a function's type has no parameter %u", index);
  changed.bits = found->parameters.items[index].bits;
  check_parameter(module, changed);
  found->parameters.items[index] = changed;
}

void gputd_pass_in_scalars(gputd_module *module, gputd_function_type type, unsigned parameter) {
  GUARD_MODULE(module, );
  change_passing(module, type, parameter, (Parameter){.passing = PASSED_IN_SCALARS});
}

void gputd_pass_copy(gputd_module *module, gputd_function_type type, unsigned parameter,
                     uint32_t size, uint32_t alignment) {
  GUARD_MODULE(module, );
  change_passing(module, type, parameter,
                 (Parameter){.passing = PASSED_AS_COPY, .size = size, .alignment = alignment});
}

void gputd_omit_builtin(gputd_module *module, gputd_function_type type, gputd_builtin builtin) {
  GUARD_MODULE(module, );
  if (!gt_builtin_info(builtin).bits)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "%d is not a builtin", (int)builtin);
  unused_type(module, type)->omitted |= 1U << builtin & PASSED_BUILTINS;
}

/* Functions */

gputd_global gputd_add_function(gputd_module *module, const char *name, gputd_function_type type,
                                unsigned flags) {
  GUARD_MODULE(module, 0);
  checked_type(module, type)->is_in_use = true;
  Global function = {.data = {.align = 1, .is_function = true}, .type = type};
  return gt_add_flagged_global(module, name, function, flags);
}

gputd_kernel *gputd_define_function(gputd_module *module, gputd_global function) {
  GUARD_MODULE(module, NULL);
  Function *fn = gt_add_body(module, function - 1);
  gt_start_building(fn);
  return fn;
}

gputd_value gputd_build_parameter(gputd_kernel *function, unsigned parameter) {
  GUARD_KERNEL(function, 0);
  require(function, !function->is_kernel, "a kernel has arguments, not parameters");
  const FunctionType *type = type_of_function(function);
  require(function, parameter < type->parameters.count, "it has no parameter %u", parameter);
  Emitter *e = open_builder(function);
  return convert(e, OP_PARAMETER, type->parameters.items[parameter].bits, dword(e, parameter));
}

void gt_return_anything(Function *fn, uint32_t block) {
  const FunctionType *type = type_of_function(fn);
  Inst *inst = new_inst(fn, OP_RETURN, 0, type->result_bits.count);
  for (unsigned i = 0; i < inst->num_uses; i++)
    uses_of(inst)[i].value = undefined(type->result_bits.items[i]);
  append_inst(fn, block, inst);
}

void gputd_build_return_values(gputd_kernel *function, unsigned count, const gputd_value *results) {
  GUARD_KERNEL(function, );
  require(function, !function->is_kernel, "a kernel returns no values");
  const FunctionType *type = type_of_function(function);
  require(function, count == type->result_bits.count && (results || !count),
          "it must return %u values", type->result_bits.count);
  Inst *inst = new_inst(function, OP_RETURN, 0, count);
  for (unsigned i = 0; i < count; i++) {
    require(function, checked_bits(function, results[i]) == type->result_bits.items[i],
            "its result %u must have %u bits", i, type->result_bits.items[i]);
    uses_of(inst)[i].value = results[i];
  }
  append_inst(function, open_builder(function)->block, inst);
  gt_end_with_return(function);
}

/* Calls */

typedef struct CallRequest {
  gputd_function_type type;
  Value callee;
  unsigned num_arguments, num_results;
  const Value *arguments;
  Value *results;
} CallRequest;

static void build_call(Function *fn, const CallRequest *r) {
  FunctionType *type = checked_type(fn->module, r->type);
  type->is_in_use = true;
  require(fn, r->num_arguments == type->parameters.count && (r->arguments || !r->num_arguments),
          "a call needs %u arguments", type->parameters.count);
  require(fn, r->num_results == type->result_bits.count && (r->results || !r->num_results),
          "a call needs room for %u results", type->result_bits.count);
  Inst *call = new_inst(fn, OP_CALL, r->num_results, 1 + r->num_arguments);
  call->type = r->type;
  uses_of(call)->value = r->callee;
  for (unsigned i = 0; i < r->num_arguments; i++) {
    unsigned bits = type->parameters.items[i].bits;
    require(fn, checked_bits(fn, r->arguments[i]) == bits,
            "argument %u of a call must have %u bits", i, bits);
    uses_of(call)[1 + i].value = r->arguments[i];
  }
  for (unsigned i = 0; i < r->num_results; i++)
    defs_of(call)[i].value = new_value(fn, type->result_bits.items[i], UNCLASSIFIED);
  append_inst(fn, open_builder(fn)->block, call);
  for (unsigned i = 0; i < r->num_results; i++)
    r->results[i] = defs_of(call)[i].value;
}

static void try_direct_call(Function *fn, gputd_global function, CallRequest *r) {
  GUARD_KERNEL(fn, );
  const Module *module = fn->module;
  require(fn, function - 1 < module->globals.count && global_at(module, function - 1)->type,
          "%u is not a function", function);
  r->type = global_at(module, function - 1)->type;
  r->callee = gt_global_reference(fn, function - 1, 0);
  build_call(fn, r);
}

static void try_indirect_call(Function *fn, const CallRequest *r) {
  GUARD_KERNEL(fn, );
  require(fn, checked_bits(fn, r->callee) == 64, "the address of a function has 64 bits");
  build_call(fn, r);
}

/* Only afterwards, since the results may be in the same array as the arguments. */
static void clear_results_on_failure(const Function *fn, const CallRequest *r) {
  if ((!fn || fn->module->trap.status) && r->results && r->num_results <= MAX_RESULT_DWORDS)
    memset(r->results, 0, r->num_results * sizeof *r->results);
}

void gputd_build_call(gputd_kernel *kernel, gputd_global function, unsigned num_arguments,
                      const gputd_value *arguments, unsigned num_results, gputd_value *results) {
  CallRequest request = {0, 0, num_arguments, num_results, arguments, results};
  try_direct_call(kernel, function, &request);
  clear_results_on_failure(kernel, &request);
}

void gputd_build_indirect_call(gputd_kernel *kernel, gputd_function_type type, gputd_value address,
                               unsigned num_arguments, const gputd_value *arguments,
                               unsigned num_results, gputd_value *results) {
  CallRequest request = {type, address, num_arguments, num_results, arguments, results};
  try_indirect_call(kernel, &request);
  clear_results_on_failure(kernel, &request);
}
