/* Conversions between numbers, and casts of their bits. */
#include "front/spirv/arithmetic/arithmetic.h"

static bool may_lie_beyond(uint32_t mode, bool is_negative) {
  return mode == (is_negative ? SpvFPRoundingModeRTN : SpvFPRoundingModeRTP);
}

/* Rounds in the kernel's own mode, and then steps to the neighbour if that went the wrong way. */
static Scalar narrow_toward(const Math *m, Scalar wide, unsigned bits, uint32_t mode) {
  Frontend *fe = m->fe;
  Scalar near = float_convert(fe, bits, wide), size = unary(fe, GPUTD_OP_FABS, wide);
  Scalar back = unary(fe, GPUTD_OP_FABS, float_convert(fe, width_of(fe, wide), near));
  Scalar outward = select_if(fe, is_negative(fe, wide), imm(fe, 1, may_lie_beyond(mode, true)),
                             imm(fe, 1, may_lie_beyond(mode, false)));
  Scalar up = zext_or_trunc(fe, bits, is_less(m, back, size));
  Scalar down = gt_fe_resize(fe, GPUTD_OP_SEXT, bits, is_less(m, size, back));
  return binary(fe, GPUTD_OP_IADD, near, select_if(fe, outward, up, down));
}

static Scalar convert_float(const Math *m, const Scalar *in) {
  unsigned bits = result_type(m->im)->bits;
  const Decoration *rounding = result_decoration(m->im, SpvDecorationFPRoundingMode);
  if (rounding && rounding->value != SpvFPRoundingModeRTE && bits < width_of(m->fe, *in))
    return narrow_toward(m, *in, bits, rounding->value);
  return float_convert(m->fe, bits, *in);
}

/* What would be a denormal half is a zero. */
static Scalar quantize(const Math *m, const Scalar *in) {
  Frontend *fe = m->fe;
  Scalar rounded = float_convert(fe, width_of(fe, *in), float_convert(fe, 16, *in));
  Scalar is_tiny =
      is_less(m, unary(fe, GPUTD_OP_FABS, *in), real_like(m, *in, gt_least_normal(16)));
  return select_if(fe, is_tiny, binary(fe, GPUTD_OP_FCOPYSIGN, real_like(m, *in, 0), *in), rounded);
}

static Scalar convert_number(const Math *m, const Scalar *in) {
  unsigned bits = result_type(m->im)->bits;
  switch (opcode_of(m->im->inst)) {
  case SpvOpConvertFToU:
    return convert(m->fe, GPUTD_OP_FPTOUI, bits, *in);
  case SpvOpConvertFToS:
    return convert(m->fe, GPUTD_OP_FPTOSI, bits, *in);
  case SpvOpConvertSToF:
    return convert(m->fe, GPUTD_OP_SITOFP, bits, *in);
  case SpvOpConvertUToF:
    return convert(m->fe, GPUTD_OP_UITOFP, bits, *in);
  default:
    return gt_fe_resize(m->fe, extension_for(opcode_of(m->im->inst) == SpvOpSConvert), bits, *in);
  }
}

const Object *gt_sp_convert(Importer *im) {
  const Type *from = object_at(im, 3)->type, *to = result_type(im);
  expect(im, is_numeric(to), "its type is not a number or a vector");
  if (from->kind == KIND_COOPERATIVE && to->kind == KIND_COOPERATIVE &&
      gt_sp_cooperative_use(im, from) != gt_sp_cooperative_use(im, to))
    UNSUPPORTED(im, "a cooperative matrix cannot change its use");
  uint32_t opcode = opcode_of(im->inst);
  Recipe *recipe = opcode == SpvOpQuantizeToF16 ? quantize : convert_number;
  return gt_sp_apply_recipe(im, opcode == SpvOpFConvert ? convert_float : recipe, 3, 1);
}

static bool is_address(const Type *type) {
  return type->kind == KIND_POINTER && storage_of(type) == SpvStorageClassPhysicalStorageBuffer;
}

/* Also between a pointer and an integer, which may have another width. */
const Object *gt_sp_bit_cast(Importer *im) {
  const Object *source = data_at(im, 3);
  const Type *from = source->type, *to = result_type(im);
  expect(im, (is_numeric(from) || is_address(from)) && (is_numeric(to) || is_address(to)),
         "it casts what is neither numbers nor a physical pointer");
  unsigned from_bits = from->kind == KIND_COOPERATIVE ? 32 : from->bits;
  unsigned to_bits = to->kind == KIND_COOPERATIVE ? 32 : to->bits;
  expect(im, from->count * from_bits == to->count * to_bits || opcode_of(im->inst) != SpvOpBitcast,
         "its operand has another size");
  Object *cast = gt_sp_new_object(im, to);
  gt_fe_repack(&im->fe, (ScalarSpan){(Scalar *)source->scalars, from->count, from_bits},
               (ScalarSpan){cast->scalars, to->count, to_bits});
  return cast;
}
