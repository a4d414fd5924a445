/* Building inline assembly. */
#include "ir/assembly.h"

#include "ir/build/building.h"

typedef struct AssemblyRequest {
  const gputd_assembly *source;
  unsigned num_inputs, num_results;
  const Value *inputs;
  Value *results;
} AssemblyRequest;

static InlineAssembly *new_assembly(Function *fn, const gputd_assembly *source) {
  Module *module = fn->module;
  require(fn, source && source->text && source->constraints && (source->bits || !source->count),
          "inline assembly lacks its text, its constraints or the widths of its operands");
  InlineAssembly *assembly = NEW(&module->arena, InlineAssembly);
  assembly->text = keep_string(module, source->text);
  assembly->constraints = keep_string(module, source->constraints);
  for (unsigned i = 0; i < source->count; i++) {
    require(fn, source->bits[i] && source->bits[i] <= 32 * MAX_TUPLE_DWORDS,
            "an operand of inline assembly cannot have %u bits", source->bits[i]);
    LIST_PUSH(&module->arena, assembly->operands,
              (AssemblyOperand){.bits = (uint16_t)source->bits[i]});
  }
  read_assembly(fn, assembly);
  return assembly;
}

/* As in LLVM, a truth value in scalar registers has a bit for each lane. */
static bool is_lane_mask(const Function *fn, const AssemblyOperand *operand, unsigned bits) {
  return bits == 1 && is_scalar_assembly_operand(fn, operand);
}

static void check_counts(const Function *fn, const InlineAssembly *assembly,
                         const AssemblyRequest *r) {
  unsigned results = count_assembly_dwords(assembly, 0, assembly->num_results);
  unsigned inputs =
      count_assembly_dwords(assembly, assembly->num_results, assembly->operands.count);
  require(fn, r->num_inputs == inputs && (r->inputs || !inputs),
          "this inline assembly needs %u values", inputs);
  require(fn, r->num_results == results && (r->results || !results),
          "this inline assembly needs room for %u results", results);
  for (unsigned i = 0; i < inputs; i++)
    require(fn, checked_bits(fn, r->inputs[i]) == 32, "inline assembly takes values of 32 bits");
}

static Inst *new_assembly_inst(Function *fn, InlineAssembly *assembly, const AssemblyRequest *r) {
  FOR_EACH_IN (AssemblyOperand, operand, assembly->operands.items, assembly->operands.count)
    if (is_lane_mask(fn, operand, operand->bits))
      operand->bits = (uint16_t)fn->st->wave_size;
  Inst *inst =
      new_inst(fn, OP_ASSEMBLY, count_assembly_dwords(assembly, 0, assembly->num_results),
               count_assembly_dwords(assembly, assembly->num_results, assembly->operands.count));
  inst->assembly = assembly;
  inst->flags = HAS_ASSEMBLY;
  if (r->source->is_volatile || assembly->clobbers_memory || !inst->num_defs) {
    inst->flags |= GPUTD_VOLATILE;
    inst->space = GPUTD_SPACE_FLAT;
  }
  FOR_EACH_DEF (def, inst)
    def->value = new_value(fn, 32, UNCLASSIFIED);
  return inst;
}

static Inst *prepare_assembly(Function *fn, const AssemblyRequest *r) {
  GUARD_KERNEL(fn, NULL);
  InlineAssembly *assembly = new_assembly(fn, r->source);
  check_counts(fn, assembly, r);
  return new_assembly_inst(fn, assembly, r);
}

static void pass_inputs(Function *fn, Inst *inst, const AssemblyRequest *r) {
  const InlineAssembly *assembly = inst->assembly;
  const Value *given = r->inputs;
  Operand *use = uses_of(inst);
  for (unsigned i = assembly->num_results; i < assembly->operands.count; i++) {
    const AssemblyOperand *operand = &assembly->operands.items[i];
    bool is_mask = is_lane_mask(fn, operand, r->source->bits[i]);
    Value mask[2];
    if (is_mask)
      gputd_build_intrinsic(fn, gputd_find_intrinsic("ballot"), 1, given++,
                            assembly_dwords(operand), mask);
    for (unsigned k = 0; k < assembly_dwords(operand); k++)
      (use++)->value = is_mask ? mask[k] : *given++;
  }
}

static void append_assembly(Function *fn, Inst *inst) {
  GUARD_KERNEL(fn, );
  append_inst(fn, open_builder(fn)->block, inst);
}

static void take_results(Function *fn, const Inst *inst, const AssemblyRequest *r) {
  Value *taken = r->results;
  const Operand *def = defs_of(inst);
  for (unsigned i = 0; i < inst->assembly->num_results; i++) {
    const AssemblyOperand *operand = &inst->assembly->operands.items[i];
    bool is_mask = is_lane_mask(fn, operand, r->source->bits[i]);
    Value mask[2];
    for (unsigned k = 0; k < assembly_dwords(operand); k++)
      *(is_mask ? &mask[k] : taken++) = (def++)->value;
    if (is_mask)
      gputd_build_intrinsic(fn, gputd_find_intrinsic("inverse.ballot"), assembly_dwords(operand),
                            mask, 1, taken++);
  }
}

void gputd_build_assembly(gputd_kernel *kernel, const gputd_assembly *assembly, unsigned num_inputs,
                          const gputd_value *inputs, unsigned num_results, gputd_value *results) {
  AssemblyRequest request = {assembly, num_inputs, num_results, inputs, results};
  Inst *inst = prepare_assembly(kernel, &request);
  if (inst) {
    pass_inputs(kernel, inst, &request);
    append_assembly(kernel, inst);
    take_results(kernel, inst, &request);
  }
  if (results && (!inst || kernel->module->trap.status))
    memset(results, 0, num_results * sizeof *results);
}
