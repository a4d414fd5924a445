/* Copies a function's body into a caller. The function is only read. */
#include "ir/emit.h"
#include "ir/sources.h"
#include "opt/calls/calls.h"

typedef struct Copier {
  Function *fn;
  Arena *scratch;
  const Inst *call;
  const Function *callee;
  Value *arguments;
  Value *copies; /* For each of the callee's values. */
  uint32_t first_block, first_variable;
  uint32_t source_function; /* Only if the call has a location. */
} Copier;

typedef LIST(const Inst *) Returns;

static Value copy_of(const Copier *c, Value value) {
  assert(!is_variable(value) || c->copies[value]);
  if (is_variable(value))
    return c->copies[value];
  return constant_kind(value) == CONSTANT_POOLED
             ? constant(c->fn, bits_of(c->callee, value), constant_value(c->callee, value))
             : value;
}

static Value pass_copy(const Copier *c, uint32_t block, Parameter parameter, Value original) {
  Function *fn = c->fn;
  Emitter e = {.fn = fn, .scratch = c->scratch, .block = block};
  LIST_PUSH(&fn->arena, fn->variables,
            (Variable){parameter.size, MAX(parameter.alignment, 4), GPUTD_SPACE_PRIVATE, 0});
  Value copy = convert(&e, OP_VARIABLE, 32, dword(&e, fn->variables.count - 1));
  gt_emit_copy(&e, copy, original, parameter.size, parameter.alignment);
  return copy;
}

static void pass_arguments(Copier *c, uint32_t block) {
  const FunctionType *type = type_of_function(c->callee);
  c->arguments = NEW_UNINITIALIZED(c->scratch, Value, type->parameters.count);
  for (uint32_t i = 0; i < type->parameters.count; i++) {
    Parameter parameter = type->parameters.items[i];
    Value given = use_of(c->call, 1 + i);
    c->arguments[i] =
        parameter.passing == PASSED_AS_COPY ? pass_copy(c, block, parameter, given) : given;
  }
}

/* A use may come before its definition in the order of the blocks, so all are named first. */
static void name_values(Copier *c) {
  const Function *callee = c->callee;
  c->copies = NEW_ARRAY(c->scratch, Value, callee->values.count);
  for (Value value = 1; value < callee->values.count; value++) {
    const Inst *def = info_of(callee, value)->def;
    if (def)
      c->copies[value] = def->op == OP_PARAMETER
                             ? c->arguments[constant_value(callee, use_of(def, 0))]
                             : new_value(c->fn, bits_of(callee, value), UNCLASSIFIED);
  }
}

/* For locations that do not say which function they are in. */
static uint32_t source_function_of(const Function *fn) {
  const Sources *sources = &fn->module->sources;
  uint32_t frame = source_location(sources, fn->code.opening).frame;
  if (frame)
    return source_frame(sources, frame).function;
  SourceFunction named = {.name = gt_add_source_string(fn->module, fn->code.info.name)};
  return gt_add_source_function(fn->module, named);
}

/* Alias classes hold within one call, and mean nothing among the caller's. */
static void copy_inst(const Copier *c, const Inst *model, uint32_t block) {
  Inst *inst = gt_new_inst_like(c->fn, model, model->num_defs, model->num_uses);
  inst->alias_class = 0;
  if (c->call->location)
    inst->location =
        gt_inline_location(c->fn->module, model->location, c->source_function, c->call->location);
  for (unsigned i = 0; i < model->num_defs + model->num_uses; i++)
    inst->operands[i].value = copy_of(c, model->operands[i].value);
  if (inst->op == OP_VARIABLE)
    uses_of(inst)->value =
        constant(c->fn, 32, c->first_variable + constant_value(c->fn, use_of(inst, 0)));
  append_inst(c->fn, block, inst);
}

/* Returns the block's OP_RETURN, or NULL. */
static const Inst *copy_block(const Copier *c, uint32_t b, uint32_t after) {
  const Block *model = block_at(c->callee, b);
  IndexList *succs = &block_at(c->fn, c->first_block + b)->succs[LANE];
  FOR_EACH_IN (const uint32_t, succ, model->succs[LANE].items, model->succs[LANE].count)
    LIST_PUSH(&c->fn->arena, *succs, c->first_block + *succ);
  FOR_EACH_INST (inst, model->insts) {
    if (inst->op == OP_RETURN) {
      LIST_PUSH(&c->fn->arena, *succs, after);
      return inst;
    }
    if (inst->op != OP_PARAMETER)
      copy_inst(c, inst, c->first_block + b);
  }
  return NULL;
}

/* The call's results become phis, with an operand for each return. If there is none, the code that
 * uses them never runs, and any operation can define them. */
static void collect_results(const Copier *c, const Returns *returns, uint32_t after) {
  for (unsigned i = 0; i < c->call->num_defs; i++) {
    Operand result = defs_of(c->call)[i];
    Inst *inst =
        returns->count ? new_inst(c->fn, OP_PHI, 1, returns->count) : new_inst(c->fn, OP_OR, 1, 2);
    *defs_of(inst) = result;
    for (uint32_t r = 0; r < inst->num_uses; r++)
      uses_of(inst)[r].value = returns->count ? copy_of(c, use_of(returns->items[r], i))
                                              : undefined(bits_of(c->fn, result.value));
    append_inst(c->fn, after, inst);
  }
}

uint32_t gt_copy_callee(Subdivision *parts, uint32_t block, const Inst *call) {
  Function *fn = parts->fn;
  const Function *callee = callee_of(fn, call)->body;
  Copier c = {.fn = fn, .scratch = parts->scratch, .call = call, .callee = callee};
  c.source_function = call->location ? source_function_of(callee) : 0;
  fn->location = call->location;
  fn->services |= callee->services;
  pass_arguments(&c, block);
  name_values(&c);
  c.first_variable = fn->variables.count;
  FOR_EACH_IN (const Variable, variable, callee->variables.items, callee->variables.count)
    LIST_PUSH(&fn->arena, fn->variables, *variable);
  c.first_block = fn->blocks.count;
  for (uint32_t b = 0; b < callee->blocks.count; b++)
    gt_add_part(parts, block);
  uint32_t after = gt_split_after(parts, block);
  gt_add_successor(fn, LANE, block, c.first_block);
  Returns returns = {0};
  for (uint32_t b = 0; b < callee->blocks.count; b++) {
    const Inst *way_out = copy_block(&c, b, after);
    if (way_out)
      LIST_PUSH(c.scratch, returns, way_out);
  }
  collect_results(&c, &returns, after);
  fn->location = 0;
  return after;
}
