/* Gives inline assembly the operands that its constraints ask for. One that names registers is
 * fixed to them if values may surely have those. If not, it clobbers them, and lowering moves it
 * there. */
#include "backend/amdgcn/assembly/assembly.h"
#include "backend/amdgcn/select/intrinsics.h"

typedef struct AssemblySelector {
  Selector *s;
  const Inst *generic;
  LIST(Operand) clobbers;
  bool is_pinned;
} AssemblySelector;

static bool can_fix(const Function *fn, RegClassId rc, Operand regs) {
  /* Spills may yet take the last VGPRs for their lanes, and need the scratch descriptor. */
  enum { LANE_HOLDERS = 4 };
  unsigned first = regs.reg - first_reg(fn, rc);
  if (first % tuple_alignment(fn, rc, regs.dwords) || is_special_reg(regs.reg))
    return false;
  if (rc == CLASS_SGPR && ((keeps_scratch_descriptor(fn) && first < SCRATCH_DESCRIPTOR_DWORDS) ||
                           (has_stack(fn) && overlaps(regs, physical(REG_STACK_POINTER, 2)))))
    return false;
  unsigned end = first + regs.dwords + (rc == CLASS_SGPR ? 0 : LANE_HOLDERS);
  return (int32_t)end <= demand_limit(fn).in[rc];
}

static Operand constrain(AssemblySelector *a, const AssemblyOperand *operand, Operand value) {
  const Function *fn = a->s->fn;
  if (operand->is_named && can_fix(fn, operand->rc, named_registers(operand))) {
    a->is_pinned = true;
    return fixed_to(value, operand->reg);
  }
  if (operand->is_named && !is_special_reg(operand->reg))
    LIST_PUSH(a->s->scratch, a->clobbers, named_registers(operand));
  value.flags |= operand->partner && !operand->is_named ? OPERAND_TIED : 0;
  return value;
}

/* Absent unless the operand is a constant that it takes as text. */
static Operand as_constant(const AssemblySelector *a, const AssemblyOperand *operand,
                           unsigned first) {
  Function *fn = a->s->fn;
  unsigned dwords = assembly_dwords(operand);
  uint64_t bits = 0;
  for (unsigned i = 0; i < dwords; i++) {
    Value part = use_of(a->generic, first + i);
    if (dwords > 2 || !is_constant(part))
      return (Operand){0};
    bits |= constant_value(fn, part) << 32 * i;
  }
  bits &= low_mask(operand->bits);
  return gt_takes_constant(fn, operand, bits) ? immediate(fn, dwords, bits) : (Operand){0};
}

/* As in LLVM, a scalar operand whose value differs between lanes gets the first lane's. */
static Operand select_input(AssemblySelector *a, unsigned index, unsigned first) {
  Selector *s = a->s;
  const AssemblyOperand *operand = &a->generic->assembly->operands.items[index];
  Operand value = as_constant(a, operand, first);
  if (!is_absent(value))
    return value;
  if (operand->rc == NO_CLASS)
    gt_fail_in(s->fn, GPUTD_ERROR_INVALID,
               "operand %u of its inline assembly must be a constant that its constraint allows",
               index);
  RegClassId rc = operand->rc == CLASS_SGPR ? CLASS_SGPR : CLASS_VGPR;
  value = gt_operand_tuple(s, rc, a->generic, first, assembly_dwords(operand));
  if (operand->rc == CLASS_AGPR || operand->partner)
    value = gt_copy(s, operand->rc, value);
  return constrain(a, operand, value);
}

static void locate_results(Selector *s, const Inst *generic, const Inst *inst) {
  const Operand *def = defs_of(generic);
  for (unsigned i = 0; i < generic->assembly->num_results; i++) {
    Operand result = whole_value(s->fn, defs_of(inst)[i].value);
    if (class_of(s->fn, result.value) == CLASS_AGPR)
      result = gt_copy(s, CLASS_VGPR, result);
    for (unsigned k = 0; k < result.dwords; k++)
      s->located[(def++)->value] = gt_slice(s->fn, result, k, 1);
  }
}

/* The uses of a machine instruction, in which ties go by order. */
static void place_inputs(const InlineAssembly *assembly, const Operand *operands, Inst *inst) {
  for (unsigned i = assembly->num_results; i < assembly->operands.count; i++)
    uses_of(inst)[use_of_input(assembly, i)] = operands[i];
}

static void ask_for_classes(Function *fn, const InlineAssembly *assembly) {
  FOR_EACH_IN (const AssemblyOperand, operand, assembly->operands.items, assembly->operands.count) {
    if (operand->rc == CLASS_AGPR) {
      use_class(fn, CLASS_AGPR);
      fn->needs_every_class = true;
    }
  }
}

void gt_select_assembly(Selector *s, const Inst *generic) {
  Function *fn = s->fn;
  const InlineAssembly *assembly = generic->assembly;
  AssemblySelector a = {.s = s, .generic = generic};
  unsigned results = assembly->num_results;
  /* A later statement's AGPRs would take away VGPRs that an earlier one has been fixed to. */
  for (uint32_t b = 0; !s->has_surveyed_assembly && b < s->in->blocks.count; b++)
    FOR_EACH_INST (other, block_at(s->in, b)->insts)
      if (other->op == generic->op)
        ask_for_classes(fn, other->assembly);
  fn->has_assembly = s->has_surveyed_assembly = true;
  Operand *operands = NEW_UNINITIALIZED(s->scratch, Operand, assembly->operands.count);
  for (unsigned i = 0, first = 0; i < assembly->operands.count; i++) {
    const AssemblyOperand *operand = &assembly->operands.items[i];
    unsigned dwords = assembly_dwords(operand);
    operands[i] = i < results ? constrain(&a, operand, new_register(fn, operand->rc, dwords))
                              : select_input(&a, i, first);
    first += i < results ? 0 : dwords;
  }
  FOR_EACH_IN (const Operand, clobber, assembly->clobbers.items, assembly->clobbers.count)
    if (!is_special_reg(clobber->reg))
      LIST_PUSH(s->scratch, a.clobbers, *clobber);
  Inst *inst =
      gt_new_inst_like(fn, generic, results + a.clobbers.count, assembly->operands.count - results);
  a.is_pinned |= a.clobbers.count > 0;
  inst->op = a.is_pinned ? PSEUDO_PINNED_ASSEMBLY : PSEUDO_ASSEMBLY;
  inst->flags |= a.is_pinned ? IS_CONSTRAINED : 0;
  for (unsigned i = 0; i < results; i++)
    defs_of(inst)[i] = operands[i];
  for (unsigned i = 0; i < a.clobbers.count; i++)
    defs_of(inst)[results + i] = a.clobbers.items[i];
  place_inputs(assembly, operands, inst);
  append_inst(fn, s->block, inst);
  locate_results(s, generic, inst);
}
