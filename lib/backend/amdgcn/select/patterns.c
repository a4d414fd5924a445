/* Instructions that do the work of two or three operations. */
#include "backend/amdgcn/select/select.h"
#include "ir/emit.h"

#include "td/amdgcn/selection.def"

static bool is_vector_value(const Selector *s, Value value) {
  return class_for(s, value) == CLASS_VGPR;
}

enum { SHORT_FACTOR_BITS = 24 };

static const Inst *shift_by_constant(const Function *in, Value value, unsigned op, unsigned least) {
  const Inst *shift = defined_with_constant(in, value, op);
  return shift && constant_value(in, use_of(shift, 1)) >= least ? shift : NULL;
}

static bool is_short_signed(const Function *in, Value value) {
  if (is_constant(value))
    return signed_value(in, value) == sign_extend(constant_value(in, value), SHORT_FACTOR_BITS);
  return active_bits(in, value) < SHORT_FACTOR_BITS ||
         shift_by_constant(in, value, OP_ASHR, 32 - SHORT_FACTOR_BITS);
}

unsigned gt_effective_op(const Selector *s, const Inst *inst) {
  if (inst->op != OP_IMUL || !is_vector_value(s, result_of(inst)))
    return inst->op;
  Value a = use_of(inst, 0), b = use_of(inst, 1);
  if (MAX(active_bits(s->in, a), active_bits(s->in, b)) <= SHORT_FACTOR_BITS)
    return OP_UMUL24;
  return is_short_signed(s->in, a) && is_short_signed(s->in, b) ? OP_SMUL24 : OP_IMUL;
}

Operand gt_operand_of(Selector *s, const Inst *inst, unsigned effective_op, unsigned index) {
  const Function *in = s->in;
  Value value = use_of(inst, index);
  if (effective_op != OP_UMUL24 && effective_op != OP_SMUL24)
    return gt_source(s, value);
  const Inst *masked = defined_by(in, value, OP_AND), *down = defined_by(in, value, OP_ASHR);
  const Inst *up = down ? defined_by(in, use_of(down, 0), OP_SHL) : NULL;
  if (masked && is_number(in, use_of(masked, 1), low_mask(SHORT_FACTOR_BITS)))
    return gt_source(s, use_of(masked, 0));
  bool is_extension = up && use_of(up, 1) == use_of(down, 1) &&
                      is_number(in, use_of(up, 1), 32 - SHORT_FACTOR_BITS);
  return gt_source(s, is_extension ? use_of(up, 0) : value);
}

/* Work on scalars stays with the scalar unit, which runs beside the vector unit. */
static const Inst *absorbable_vector(const Selector *s, Value value) {
  const Inst *inner = absorbable(s, value);
  return inner && is_pure(inner->op) && is_vector_value(s, value) ? inner : NULL;
}

#define AS_CASE(outer, inner, opcode)                                                              \
  case OP_##outer *NUM_IR_OPS + OP_##inner:                                                        \
    return AMD_##opcode;

static unsigned fused_opcode(unsigned outer, unsigned inner) {
  switch (outer * NUM_IR_OPS + inner) {
    FUSIONS(AS_CASE)
  default:
    return AMD_INVALID;
  }
}

static Operand fuse(Selector *s, const Inst *outer) {
  for (unsigned i = has_trait(outer->op, COMMUTES) ? 2 : 1; i-- > 0;) {
    const Inst *inner = absorbable_vector(s, use_of(outer, i));
    unsigned op = inner ? gt_effective_op(s, inner) : OP_NONE;
    unsigned opcode = fused_opcode(outer->op, op);
    if (!inner || !opcode || !has_opcode(s->fn, opcode))
      continue;
    if (has_trait(op, FLOAT))
      return ALU(s, opcode, gt_float_source(s, use_of(inner, 0)),
                 gt_float_source(s, use_of(inner, 1)), gt_float_source(s, other_use(outer, i)));
    return ALU(s, opcode, gt_operand_of(s, inner, op, 0), gt_operand_of(s, inner, op, 1),
               gt_source(s, other_use(outer, i)));
  }
  return (Operand){0};
}

/* The maximum for an integer minimum, and the reverse; OP_NONE for any other operation. */
static Op opposite_bound(unsigned op) {
  static const uint8_t opposites[NUM_IR_OPS] = {
      [OP_UMIN] = OP_UMAX, [OP_UMAX] = OP_UMIN, [OP_SMIN] = OP_SMAX, [OP_SMAX] = OP_SMIN};
  return (Op)opposites[op];
}

/* min(max(x, low), high) with constant bounds in order is the median of the three. */
static Operand match_integer_range(Selector *s, const Inst *outer) {
  bool is_signed = has_trait(outer->op, SIGN_EXTENDS);
  bool is_min = outer->op == OP_UMIN || outer->op == OP_SMIN;
  const Inst *inner = absorbable_vector(s, use_of(outer, 0));
  if (!inner || inner->op != opposite_bound(outer->op) || !is_constant(use_of(inner, 1)) ||
      !is_constant(use_of(outer, 1)))
    return (Operand){0};
  Value low = use_of(is_min ? inner : outer, 1), high = use_of(is_min ? outer : inner, 1);
  if (is_signed ? signed_value(s->in, low) > signed_value(s->in, high)
                : constant_value(s->in, low) > constant_value(s->in, high))
    return (Operand){0};
  return ALU(s, is_signed ? AMD_v_med3_i32 : AMD_v_med3_u32, gt_source(s, use_of(inner, 0)),
             gt_source(s, low), gt_source(s, high));
}

static Operand match_byte_conversion(Selector *s, Value value) {
  static const uint16_t opcodes[] = {AMD_v_cvt_f32_ubyte0, AMD_v_cvt_f32_ubyte1,
                                     AMD_v_cvt_f32_ubyte2, AMD_v_cvt_f32_ubyte3};
  const Inst *masked = defined_by(s->in, value, OP_AND);
  if (masked && is_number(s->in, use_of(masked, 1), UINT8_MAX))
    value = use_of(masked, 0);
  else if (active_bits(s->in, value) > 8)
    return (Operand){0};
  const Inst *shift = shift_by_constant(s->in, value, OP_LSHR, 8);
  uint64_t count = shift ? constant_value(s->in, use_of(shift, 1)) : 0;
  if (!shift || count % 8 || count >= 32)
    return ALU(s, opcodes[0], gt_source(s, value));
  return ALU(s, opcodes[count / 8], gt_source(s, use_of(shift, 0)));
}

/* base + (extended index << count) is one multiply-add. That takes as long as an extension, a
 * shift and an addition that is in two halves, so it pays unless many addresses share the shift. */
static Operand fuse_scaled_index(Selector *s, Value scaled, Value base) {
  enum { MOST_SHARERS = 2, LONGEST_INLINE_SHIFT = 6 };
  const Function *in = s->in;
  const Inst *shift = shift_by_constant(in, scaled, OP_SHL, 0);
  if (!shift || s->num_uses[scaled] > MOST_SHARERS || !is_vector_value(s, scaled) ||
      info_of(in, scaled)->block != s->generic_block || !has_opcode(s->fn, AMD_v_mad_u64_u32))
    return (Operand){0};
  Value index = use_of(shift, 0);
  uint64_t count = constant_value(in, use_of(shift, 1));
  bool is_unsigned = active_bits(in, index) <= 32;
  if (count > LONGEST_INLINE_SHIFT || (!is_unsigned && !gt_is_sign_extended(in, index)))
    return (Operand){0};
  return ALU(s, is_unsigned ? AMD_v_mad_u64_u32 : AMD_v_mad_i64_i32, gt_half(s, index, 0),
             number(s, 1U << count), gt_source(s, base));
}

static Operand fuse_sum_64(Selector *s, const Inst *sum) {
  enum { LONGEST_FUSED_SHIFT = 4 };
  bool has_shifted_add = has_opcode(s->fn, AMD_v_lshl_add_u64);
  for (unsigned i = 0; i < 2; i++) {
    Operand fused =
        has_shifted_add ? (Operand){0} : fuse_scaled_index(s, use_of(sum, i), other_use(sum, i));
    if (!is_absent(fused))
      return fused;
    const Inst *inner = absorbable_vector(s, use_of(sum, i));
    unsigned op = inner ? inner->op : OP_NONE, opcode = AMD_INVALID;
    if (op == OP_UMUL_WIDE || op == OP_SMUL_WIDE)
      opcode = op == OP_UMUL_WIDE ? AMD_v_mad_u64_u32 : AMD_v_mad_i64_i32;
    else if (op == OP_SHL && is_constant(use_of(inner, 1)) &&
             constant_value(s->in, use_of(inner, 1)) <= LONGEST_FUSED_SHIFT)
      opcode = AMD_v_lshl_add_u64;
    if (opcode && has_opcode(s->fn, opcode))
      return ALU(s, opcode, gt_source(s, use_of(inner, 0)), gt_source(s, use_of(inner, 1)),
                 gt_source(s, other_use(sum, i)));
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
  /* The scalar form takes the width in the upper half of its second source. */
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
    Value inverted = absorbable(s, use_of(inst, i)) ? uninverted(s->in, use_of(inst, i)) : 0;
    if (!inverted)
      continue;
    Operand a = gt_source(s, other_use(inst, i)), b = gt_source(s, inverted);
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
    Value b = other_use(inst, i);
    for (unsigned j = 0; j < 2 && masked && masked->op == OP_AND; j++) {
      const Inst *mixed = defined_by(s->in, use_of(masked, j), OP_XOR);
      Value a = mixed ? use_beside(mixed, b) : 0;
      if (a)
        return ALU(s, AMD_v_bfi_b32, gt_source(s, other_use(masked, j)), gt_source(s, a),
                   gt_source(s, b));
    }
  }
  return (Operand){0};
}

static Operand match_bitwise(Selector *s, const Inst *inst) {
  Operand result = {0};
  if (inst->op == OP_AND || inst->op == OP_LSHR || inst->op == OP_ASHR)
    result = match_bit_field(s, inst);
  else if ((inst->op == OP_OR || inst->op == OP_SHL) && is_vector_value(s, result_of(inst)))
    result = gt_select_bytes(s, inst);
  if (is_absent(result) && (inst->op == OP_AND || inst->op == OP_OR))
    result = match_inversion(s, inst);
  return inst->op == OP_XOR ? match_bit_select(s, inst) : result;
}

/* A factor with two bits set is two shifts and a sum. */
static Operand match_shifted_sum(Selector *s, const Inst *product) {
  const SchedInfo *classes = s->fn->st->machine->classes;
  if (!is_constant(use_of(product, 1)) || gt_effective_op(s, product) != OP_IMUL ||
      classes[SCHED_VALU_QUARTER].busy_cycles < 4 * classes[SCHED_VALU].busy_cycles ||
      !has_opcode(s->fn, AMD_v_lshl_add_u32))
    return (Operand){0};
  uint32_t factor = (uint32_t)constant_value(s->in, use_of(product, 1));
  if (count_ones(factor) != 2)
    return (Operand){0};
  Operand a = gt_source(s, use_of(product, 0));
  unsigned low = count_trailing_zeros(factor);
  Operand odd = ALU(s, AMD_v_lshl_add_u32, a, number(s, bit_length(factor) - 1 - low), a);
  return low ? ALU(s, AMD_v_lshlrev_b32, number(s, low), odd) : odd;
}

Operand gt_select_pattern(Selector *s, const Inst *inst) {
  unsigned bits = bits_of(s->in, result_of(inst));
  bool in_vectors = is_vector_value(s, result_of(inst));
  if (bits == 64 && inst->op == OP_IADD && in_vectors)
    return fuse_sum_64(s, inst);
  if (bits == 32 && in_vectors && (inst->op == OP_UITOFP || inst->op == OP_SITOFP))
    return match_byte_conversion(s, use_of(inst, 0));
  if (compares_integers(inst->op))
    return gt_select_short_comparison(s, inst);
  if (bits != 32 || inst->num_uses != 2)
    return (Operand){0};
  if (inst->op == OP_IMUL && in_vectors)
    return match_shifted_sum(s, inst);
  Operand result = inst->op == OP_IADD && in_vectors ? gt_select_sum(s, inst)
                   : opposite_bound(inst->op)        ? match_integer_range(s, inst)
                                                     : match_bitwise(s, inst);
  return is_absent(result) && in_vectors ? fuse(s, inst) : result;
}
