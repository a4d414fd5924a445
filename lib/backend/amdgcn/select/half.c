/* Widening computes values of 16 bits in 32, which every chip can. Where a chip has the operation
 * on 16 bits, this finds it again between the conversions. */
#include "backend/amdgcn/select/select.h"

#include "td/amdgcn/selection.def"

#define AS_ROW(op, opcode) [OP_##op] = AMD_##opcode,
static const uint16_t half_opcodes[NUM_IR_OPS] = {HALF_FORMS(AS_ROW)};

/* 0 unless the single is zero or a normal half. */
static Value narrow_constant(const Selector *s, uint32_t single) {
  enum { LOST_BITS = 13, BIAS_DIFFERENCE = (127 - 15) << 10, LEAST = 0x400, INFINITE = 0x7c00 };
  uint32_t magnitude = single & INT32_MAX, half = (magnitude >> LOST_BITS) - BIAS_DIFFERENCE;
  if (magnitude && ((magnitude & low_mask(LOST_BITS)) || half < LEAST || half >= INFINITE))
    return 0;
  return constant(s->fn, 32, (single ^ magnitude) >> 16 | (magnitude ? half : 0));
}

Value gt_as_half(const Selector *s, Value single) {
  if (is_constant(single))
    return narrow_constant(s, (uint32_t)constant_value(s->in, single));
  const Inst *widening = defined_by(s->in, single, OP_FROM_HALF);
  return widening ? use_of(widening, 0) : 0;
}

/* A value whose low 16 bits extend to this one, or 0. */
static Value as_short(const Function *in, Value value, bool is_signed) {
  if (is_constant(value))
    return is_signed ? (signed_value(in, value) == (int16_t)signed_value(in, value) ? value : 0)
                     : (active_bits(in, value) <= 16 ? value : 0);
  const Inst *extension = defined_by(in, value, is_signed ? OP_ASHR : OP_AND);
  if (!extension || !is_number(in, use_of(extension, 1), is_signed ? 16 : UINT16_MAX))
    return active_bits(in, value) <= (is_signed ? 15 : 16) ? value : 0;
  if (!is_signed)
    return use_of(extension, 0);
  const Inst *up = defined_by(in, use_of(extension, 0), OP_SHL);
  return up && is_number(in, use_of(up, 1), 16) ? use_of(up, 0) : value;
}

static bool is_upper_half(const Function *in, Value value) {
  const Inst *shift = defined_with_constant(in, value, OP_ASHR);
  shift = shift ? shift : defined_with_constant(in, value, OP_LSHR);
  return shift && is_number(in, use_of(shift, 1), 16);
}

Operand gt_select_short_comparison(Selector *s, const Inst *inst) {
  Value a = use_of(inst, 0), b = use_of(inst, 1);
  if (bits_of(s->in, a) != 32 || uniformity_of(s->in, result_of(inst)) == SCALAR ||
      !has_opcode(s->fn, half_opcodes[inst->op]))
    return (Operand){0};
  bool is_signed = has_trait(inst->op, SIGN_EXTENDS);
  Value first = as_short(s->in, a, is_signed), second = first ? as_short(s->in, b, is_signed) : 0;
  if (!second || (first == a && second == b && !is_upper_half(s->in, a)))
    return (Operand){0};
  return ALU(s, half_opcodes[inst->op], gt_source(s, first), gt_source(s, second));
}

/* A single holds every short exactly, so the way through one rounds only once too. */
static Operand select_from_short(Selector *s, const Inst *conversion) {
  Value number = use_of(conversion, 0);
  const Inst *shift = defined_with_constant(s->in, number, OP_ASHR);
  bool is_unsigned = active_bits(s->in, number) <= 16;
  bool is_signed =
      conversion->op == OP_SITOFP && shift && constant_value(s->in, use_of(shift, 1)) >= 16;
  if (bits_of(s->in, number) != 32 || is_constant(number) || !(is_unsigned || is_signed) ||
      !has_opcode(s->fn, AMD_v_cvt_f16_i16))
    return (Operand){0};
  Value low = as_short(s->in, number, !is_unsigned);
  return ALU(s, is_unsigned ? AMD_v_cvt_f16_u16 : AMD_v_cvt_f16_i16,
             gt_source(s, low ? low : number));
}

Operand gt_select_half(Selector *s, const Inst *inst) {
  if (inst->op == OP_TO_HALF && is_variable(use_of(inst, 0)))
    inst = info_of(s->in, use_of(inst, 0))->def;
  else if (!is_comparison(inst->op))
    return (Operand){0};
  if (inst->op == OP_SITOFP || inst->op == OP_UITOFP)
    return select_from_short(s, inst);
  unsigned opcode = has_trait(inst->op, FLOAT) ? half_opcodes[inst->op] : AMD_INVALID;
  if (!opcode || !has_opcode(s->fn, opcode) || bits_of(s->in, use_of(inst, 0)) != 32)
    return (Operand){0};
  /* A conversion makes a signalling NaN quiet, which a minimum would notice. */
  if ((inst->op == OP_FMIN || inst->op == OP_FMAX) && !(inst->flags & GPUTD_NO_NANS))
    return (Operand){0};
  Operand sources[2];
  assert(inst->num_uses <= COUNT_OF(sources));
  for (unsigned i = 0; i < inst->num_uses; i++) {
    Value half = gt_as_half(s, use_of(inst, i));
    if (!half)
      return (Operand){0};
    sources[i] = gt_source(s, half);
  }
  return *defs_of(gt_alu_inst(s, opcode, sources, inst->num_uses, 0));
}
