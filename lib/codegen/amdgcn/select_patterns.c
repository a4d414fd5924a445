/* Instructions that do the work of two or three operations. */
#include "codegen/amdgcn/select.h"

#include "td/amdgcn/selection.def"

static bool is_vector_value(const Selector *s, Value value) {
  return file_for(s, value) == FILE_VECTOR;
}

unsigned gt_effective_op(const Selector *s, const Inst *inst) {
  bool is_short = inst->op == OP_IMUL && is_vector_value(s, result_of(inst)) &&
                  active_bits(s->in, use_of(inst, 0)) <= 24 &&
                  active_bits(s->in, use_of(inst, 1)) <= 24;
  return is_short ? OP_UMUL24 : inst->op;
}

Value gt_inverted(const Selector *s, Value value) {
  const Inst *inversion = defined_by(s->in, value, OP_XOR);
  return inversion && is_number(s->in, use_of(inversion, 1), UINT64_MAX) ? use_of(inversion, 0) : 0;
}

/* Work on scalars stays with the scalar unit, which runs beside the vector unit. */
static const Inst *absorbable_vector(const Selector *s, Value value) {
  const Inst *inner = absorbable(s, value);
  return inner && is_pure(inner->op) && is_vector_value(s, value) ? inner : NULL;
}

#define AS_CASE(outer, inner, opcode)                                                              \
  case OP_##outer << 8 | OP_##inner:                                                               \
    return AMD_##opcode;

static unsigned fused_opcode(unsigned outer, unsigned inner) {
  switch (outer << 8 | inner) {
    FUSIONS(AS_CASE)
  default:
    return AMD_INVALID;
  }
}

static Operand fuse(Selector *s, const Inst *outer) {
  Operand (*source)(Selector *, Value) = has_trait(outer->op, FLOAT) ? gt_float_source : gt_source;
  for (unsigned i = has_trait(outer->op, COMMUTES) ? 2 : 1; i-- > 0;) {
    const Inst *inner = absorbable_vector(s, use_of(outer, i));
    unsigned opcode = inner ? fused_opcode(outer->op, gt_effective_op(s, inner)) : AMD_INVALID;
    if (opcode && has_opcode(s->fn, opcode))
      return ALU(s, opcode, source(s, use_of(inner, 0)), source(s, use_of(inner, 1)),
                 source(s, use_of(outer, !i)));
  }
  return (Operand){0};
}

static Operand fuse_sum_64(Selector *s, const Inst *sum) {
  enum { LONGEST_FUSED_SHIFT = 4 };
  bool has_shifted_add = has_opcode(s->fn, AMD_v_lshl_add_u64);
  for (unsigned i = 0; i < 2; i++) {
    const Inst *inner = absorbable_vector(s, use_of(sum, i));
    unsigned op = inner ? inner->op : OP_NONE, opcode = AMD_INVALID;
    if (op == OP_UMUL_WIDE || op == OP_SMUL_WIDE)
      opcode = op == OP_UMUL_WIDE ? AMD_v_mad_u64_u32 : AMD_v_mad_i64_i32;
    else if (op == OP_SHL && is_constant(use_of(inner, 1)) &&
             constant_value(s->in, use_of(inner, 1)) <= LONGEST_FUSED_SHIFT)
      opcode = AMD_v_lshl_add_u64;
    if (opcode && has_opcode(s->fn, opcode))
      return ALU(s, opcode, gt_source(s, use_of(inner, 0)), gt_source(s, use_of(inner, 1)),
                 gt_source(s, use_of(sum, !i)));
  }
  if (!has_shifted_add)
    return (Operand){0};
  return ALU(s, AMD_v_lshl_add_u64, gt_source(s, use_of(sum, 0)), number(s, 0),
             gt_source(s, use_of(sum, 1)));
}

/* Bit fields */

static Operand extract(Selector *s, const Inst *inst, Value from, unsigned offset, unsigned width) {
  bool is_signed = inst->op == OP_ASHR;
  if (is_vector_value(s, result_of(inst)))
    return ALU(s, is_signed ? AMD_v_bfe_i32 : AMD_v_bfe_u32, gt_source(s, from), number(s, offset),
               number(s, width));
  if (is_signed && offset == 0 && (width == 8 || width == 16))
    return ALU(s, width == 8 ? AMD_s_sext_i32_i8 : AMD_s_sext_i32_i16, gt_source(s, from));
  return ALU(s, is_signed ? AMD_s_bfe_i32 : AMD_s_bfe_u32, gt_source(s, from),
             number(s, width << 16 | offset));
}

static Operand match_bit_field(Selector *s, const Inst *inst) {
  const Inst *shift = absorbable(s, use_of(inst, 0));
  if (!shift || shift->op != (inst->op == OP_AND ? OP_LSHR : OP_SHL) ||
      !is_constant(use_of(shift, 1)) || !is_constant(use_of(inst, 1)))
    return (Operand){0};
  uint64_t first = constant_value(s->in, use_of(shift, 1));
  uint64_t second = constant_value(s->in, use_of(inst, 1));
  if (inst->op == OP_AND && is_power_of_two(second + 1))
    return extract(s, inst, use_of(shift, 0), (unsigned)first, bit_length(second));
  if (inst->op != OP_AND && second >= first)
    return extract(s, inst, use_of(shift, 0), (unsigned)(second - first), 32 - (unsigned)second);
  return (Operand){0};
}

/* a & ~b, and a | ~b */
static Operand match_inversion(Selector *s, const Inst *inst) {
  bool is_and = inst->op == OP_AND;
  for (unsigned i = 0; i < 2; i++) {
    Value inverted = absorbable(s, use_of(inst, i)) ? gt_inverted(s, use_of(inst, i)) : 0;
    if (!inverted)
      continue;
    Operand a = gt_source(s, use_of(inst, !i)), b = gt_source(s, inverted);
    if (!is_vector_value(s, result_of(inst)))
      return ALU(s, is_and ? AMD_s_and_not1_b32 : AMD_s_or_not1_b32, a, b);
    if (is_vector(s, b))
      return is_and ? ALU(s, AMD_v_bfi_b32, b, number(s, 0), a)
                    : ALU(s, AMD_v_bfi_b32, b, a, number(s, UINT32_MAX));
  }
  return (Operand){0};
}

/* ((a ^ b) & mask) ^ b, which is how LLVM spells a choice of bits. */
static Operand match_bit_select(Selector *s, const Inst *inst) {
  for (unsigned i = 0; i < 2; i++) {
    const Inst *masked = absorbable_vector(s, use_of(inst, i));
    Value b = use_of(inst, !i);
    for (unsigned j = 0; j < 2 && masked && masked->op == OP_AND; j++) {
      const Inst *mixed = defined_by(s->in, use_of(masked, j), OP_XOR);
      if (mixed && (use_of(mixed, 0) == b || use_of(mixed, 1) == b))
        return ALU(s, AMD_v_bfi_b32, gt_source(s, use_of(masked, !j)),
                   gt_source(s, use_of(mixed, use_of(mixed, 0) == b)), gt_source(s, b));
    }
  }
  return (Operand){0};
}

static Operand match_bitwise(Selector *s, const Inst *inst) {
  Operand result = {0};
  if (inst->op == OP_AND || inst->op == OP_LSHR || inst->op == OP_ASHR)
    result = match_bit_field(s, inst);
  if (is_absent(result) && (inst->op == OP_AND || inst->op == OP_OR))
    result = match_inversion(s, inst);
  return inst->op == OP_XOR ? match_bit_select(s, inst) : result;
}

Operand gt_select_pattern(Selector *s, const Inst *inst) {
  unsigned bits = bits_of(s->in, result_of(inst));
  bool in_vectors = is_vector_value(s, result_of(inst));
  if (bits == 64 && inst->op == OP_IADD && in_vectors)
    return fuse_sum_64(s, inst);
  if (bits != 32 || inst->num_uses != 2)
    return (Operand){0};
  Operand result = match_bitwise(s, inst);
  return is_absent(result) && in_vectors ? fuse(s, inst) : result;
}
