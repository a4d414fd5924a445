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

static bool append_assembly(Function *fn, const AssemblyRequest *r) {
  GUARD_KERNEL(fn, false);
  const InlineAssembly *assembly = new_assembly(fn, r->source);
  check_counts(fn, assembly, r);
  Inst *inst = new_inst(fn, OP_ASSEMBLY, r->num_results, r->num_inputs);
  inst->assembly = assembly;
  inst->flags = HAS_ASSEMBLY;
  if (r->source->is_volatile || assembly->clobbers_memory || !r->num_results) {
    inst->flags |= GPUTD_VOLATILE;
    inst->space = GPUTD_SPACE_FLAT;
  }
  for (unsigned i = 0; i < r->num_inputs; i++)
    uses_of(inst)[i].value = r->inputs[i];
  for (unsigned i = 0; i < r->num_results; i++)
    r->results[i] = defs_of(inst)[i].value = new_value(fn, 32, UNCLASSIFIED);
  append_inst(fn, open_builder(fn)->block, inst);
  return true;
}

void gputd_build_assembly(gputd_kernel *kernel, const gputd_assembly *assembly, unsigned num_inputs,
                          const gputd_value *inputs, unsigned num_results, gputd_value *results) {
  AssemblyRequest request = {assembly, num_inputs, num_results, inputs, results};
  if (!append_assembly(kernel, &request) && results)
    memset(results, 0, num_results * sizeof *results);
}
