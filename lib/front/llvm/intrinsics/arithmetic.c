/* LLVM's intrinsics on integers and floats. */
#include "front/llvm/intrinsics/intrinsics.h"

/* Integers */

static const FrontValue *count_zeros(Importer *im, const IntrinsicCall *call) {
  unsigned flags = immediate_operand(call->inst, 1) ? GPUTD_NOT_ZERO : 0;
  return gt_ll_import_elementwise(im, call, gt_ll_plain_op, 1, flags);
}

static Scalar absolute(Frontend *fe, const ElementCall *call) {
  Scalar opposite = binary(fe, GPUTD_OP_ISUB, imm_like(fe, call->a, 0), call->a);
  return binary(fe, GPUTD_OP_SMAX, call->a, opposite);
}

static Scalar three_way_compare(Frontend *fe, const ElementCall *call) {
  unsigned bits = call->result->bits;
  Scalar above = zext_or_trunc(fe, bits, binary(fe, call->variant, call->b, call->a));
  return select_if(fe, binary(fe, call->variant, call->a, call->b), imm(fe, bits, -1), above);
}

/* The variant is the right shift that would undo it. */
static Scalar saturating_shift(Frontend *fe, const ElementCall *call) {
  bool is_signed = call->variant == GPUTD_OP_ASHR;
  Scalar shifted = binary(fe, GPUTD_OP_SHL, call->a, call->b);
  Scalar limit = max_integer(fe, call->result->bits, is_signed), least = bit_not(fe, limit);
  if (is_signed)
    limit = select_if(fe, is_negative(fe, call->a), least, limit);
  Scalar fits = binary(fe, GPUTD_OP_IEQ, binary(fe, call->variant, shifted, call->b), call->a);
  return select_if(fe, fits, shifted, limit);
}

enum { SIGNED = 1 << 16 }; /* A flag in a variant, or-ed with an operation. */

static Scalar overflows(Frontend *fe, unsigned variant, Scalar a, Scalar b, Scalar result) {
  Scalar first;
  switch (variant) {
  case GPUTD_OP_IADD:
    return binary(fe, GPUTD_OP_ULT, result, a);
  case GPUTD_OP_ISUB:
    return binary(fe, GPUTD_OP_ULT, a, b);
  case GPUTD_OP_IMUL:
    return binary_imm(fe, GPUTD_OP_INE, binary(fe, GPUTD_OP_UMULH, a, b), 0);
  case SIGNED | GPUTD_OP_IADD:
    first = binary(fe, GPUTD_OP_SLT, result, a);
    return binary(fe, GPUTD_OP_XOR, first, is_negative(fe, b));
  case SIGNED | GPUTD_OP_ISUB:
    first = binary(fe, GPUTD_OP_SLT, a, b);
    return binary(fe, GPUTD_OP_XOR, first, is_negative(fe, result));
  default:
    first = binary_imm(fe, GPUTD_OP_ASHR, result, width_of(fe, a) - 1);
    return binary(fe, GPUTD_OP_INE, first, binary(fe, GPUTD_OP_SMULH, a, b));
  }
}

static const FrontValue *with_overflow(Importer *im, const IntrinsicCall *call) {
  const FrontValue *a = operand(im, call->inst, 0), *b = operand(im, call->inst, 1);
  FrontValue *result = new_value(&im->fe, type_of(im, call->inst));
  unsigned variant = call->intrinsic->variant;
  for (uint64_t i = 0, count = a->type->count; i < count; i++) {
    result->scalars[i] = binary(&im->fe, variant & ~(unsigned)SIGNED, a->scalars[i], b->scalars[i]);
    result->scalars[count + i] =
        overflows(&im->fe, variant, a->scalars[i], b->scalars[i], result->scalars[i]);
  }
  return result;
}

/* Reduces from left to right. fadd and fmul have a start value before the vector. */
static const FrontValue *reduce(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  bool has_start = LLVMGetNumArgOperands(call->inst) == 2;
  const FrontValue *vector = operand(im, call->inst, has_start ? 1 : 0);
  const FrontType *type = vector->type->element;
  Scalar total = scalar_operand(im, call->inst, 0);
  for (uint64_t i = has_start ? 0 : 1; i < vector->type->count; i++) {
    total = promote(fe, type, total);
    total = binary(fe, call->intrinsic->variant, total, promote(fe, type, vector->scalars[i]));
    total = demote(fe, type, total);
  }
  return scalar_value(fe, type, total);
}

/* Floats */

/* A bfloat needs no promotion here, since its sign bit is where a half has it. */
static const FrontValue *change_sign(Importer *im, const IntrinsicCall *call) {
  const FrontValue *a = operand(im, call->inst, 0);
  const FrontValue *b = LLVMGetNumArgOperands(call->inst) == 2 ? operand(im, call->inst, 1) : NULL;
  FrontValue *result = new_value(&im->fe, a->type);
  for (uint64_t i = 0; i < a->type->count; i++)
    result->scalars[i] =
        binary(&im->fe, call->intrinsic->variant, a->scalars[i], b ? b->scalars[i] : 0);
  return result;
}

/* For bfloat, rounding to float first is wrong only where the product lies halfway between two
 * bfloats and the addend is too small to change it. Such a sum is nudged the addend's way. */
static Scalar bfloat_multiply_add(Frontend *fe, const ElementCall *call) {
  Scalar sum = flagged_op(fe, GPUTD_OP_FMA, 0, call->a, call->b, call->c);
  Scalar is_lost = binary(fe, GPUTD_OP_FOEQ, sum, binary(fe, GPUTD_OP_FMUL, call->a, call->b));
  is_lost = binary(fe, GPUTD_OP_AND, is_lost, binary_imm(fe, GPUTD_OP_FONE, call->c, 0));
  Scalar shrinks = is_negative(fe, binary(fe, GPUTD_OP_XOR, sum, call->c));
  Scalar factor = select_if(fe, shrinks, gt_fe_imm_float(fe, 32, 1 - 0x1p-20),
                            gt_fe_imm_float(fe, 32, 1 + 0x1p-20));
  return select_if(fe, is_lost, binary(fe, GPUTD_OP_FMUL, sum, factor), sum);
}

static const FrontValue *multiply_add(Importer *im, const IntrinsicCall *call) {
  bool is_bfloat = type_of(im, call->inst)->kind == TYPE_BFLOAT;
  return gt_ll_import_elementwise(im, call, is_bfloat ? bfloat_multiply_add : gt_ll_plain_op, 3, 0);
}

/* A float's fraction is below 1, but can round up to it as a bfloat. */
static Scalar fraction_of(Frontend *fe, const ElementCall *call) {
  Scalar fraction = gt_ll_plain_op(fe, call);
  if (call->result->kind != TYPE_BFLOAT)
    return fraction;
  Scalar most = gt_fe_imm_float(fe, 32, 1 - 0x1p-8);
  return select_if(fe, binary(fe, GPUTD_OP_FOLT, most, fraction), most, fraction);
}

static const FrontValue *square_root(Importer *im, const IntrinsicCall *call) {
  bool is_relaxed = type_of(im, call->inst)->bits == 32 && gt_ll_allowed_error(im, call->inst) >= 1;
  return gt_ll_import_elementwise(im, call, gt_ll_plain_op, 1, is_relaxed ? GPUTD_RELAXED : 0);
}

static Scalar scale(Frontend *fe, const ElementCall *call) {
  Scalar exponent = call->b;
  if (width_of(fe, exponent) > 32) {
    exponent = binary_imm(fe, GPUTD_OP_SMIN, exponent, INT32_MAX);
    exponent = binary_imm(fe, GPUTD_OP_SMAX, exponent, INT32_MIN);
  }
  return binary(fe, GPUTD_OP_FLDEXP, call->a, gt_fe_resize(fe, GPUTD_OP_SEXT, 32, exponent));
}

Scalar gt_ll_trigonometric(Frontend *fe, const ElementCall *call) {
  static const double turns_per_radian = 0.15915494309189535;
  Scalar turns = binary(fe, GPUTD_OP_FMUL, float_convert(fe, 32, call->a),
                        gt_fe_imm_float(fe, 32, turns_per_radian));
  Scalar result = unary(fe, call->variant, turns);
  return float_convert(fe, width_of(fe, call->a), result);
}

static Scalar is_whole(Frontend *fe, Scalar real) {
  return binary(fe, GPUTD_OP_FOEQ, unary(fe, GPUTD_OP_FTRUNC, real), real);
}

/* At the hardware's accuracy, with the special cases of C's pow. */
static Scalar power(Frontend *fe, const ElementCall *call) {
  Scalar base = float_convert(fe, 32, call->a), exponent = float_convert(fe, 32, call->b);
  Scalar one = gt_fe_imm_float(fe, 32, 1), size = unary(fe, GPUTD_OP_FABS, base);
  unsigned flags = call->flags & GPUTD_APPROXIMATE;
  Scalar logarithm = flagged_op(fe, GPUTD_OP_FLOG2, flags, size, 0, 0);
  Scalar product = binary(fe, GPUTD_OP_FMUL, exponent, logarithm);
  Scalar result = flagged_op(fe, GPUTD_OP_FEXP2, flags, product, 0, 0);
  result = select_if(fe, binary_imm(fe, GPUTD_OP_FOEQ, exponent, 0), one, result);
  result = select_if(fe, binary_imm(fe, GPUTD_OP_FOEQ, logarithm, 0), one, result);

  Scalar halved = binary(fe, GPUTD_OP_FMUL, exponent, gt_fe_imm_float(fe, 32, 0.5));
  Scalar is_integer = is_whole(fe, exponent);
  Scalar is_odd = binary(fe, GPUTD_OP_AND, is_integer, bit_not(fe, is_whole(fe, halved)));
  result = select_if(fe, is_odd, binary(fe, GPUTD_OP_FCOPYSIGN, result, base), result);
  Scalar is_complex = binary_imm(fe, GPUTD_OP_FCLASS, unary(fe, GPUTD_OP_FCANONICALIZE, base),
                                 FCLASS_NEGATIVE_FINITE);
  is_complex = binary(fe, GPUTD_OP_AND, is_complex, bit_not(fe, is_integer));
  result = select_if(fe, is_complex, gt_fe_imm_float(fe, 32, __builtin_nan("")), result);
  return float_convert(fe, width_of(fe, call->a), result);
}

/* By repeated squaring. A half would overflow on the way to a denormal result. */
static Scalar integer_power(Frontend *fe, const ElementCall *call) {
  unsigned width = width_of(fe, call->a);
  Scalar first = float_convert(fe, MAX(width, 32), call->a);
  Scalar one = gt_fe_imm_float(fe, MAX(width, 32), 1), inverts = is_negative(fe, call->b);
  Scalar magnitude = negate_if(fe, inverts, call->b);
  DoLoop loop = gt_fe_begin_loop(fe);
  Scalar bits = gt_fe_loop_variable(fe, &loop, magnitude);
  Scalar base = gt_fe_loop_variable(fe, &loop, first);
  Scalar product = gt_fe_loop_variable(fe, &loop, one);
  Scalar next = binary(fe, GPUTD_OP_FMUL, product, base);
  next = select_if(fe, zext_or_trunc(fe, 1, bits), next, product);
  Scalar square = binary(fe, GPUTD_OP_FMUL, base, base);
  Scalar rest = binary_imm(fe, GPUTD_OP_LSHR, bits, 1);
  gt_fe_end_loop(fe, &loop, binary_imm(fe, GPUTD_OP_INE, rest, 0));
  gt_fe_add_incoming(fe, bits, loop.latch, rest);
  gt_fe_add_incoming(fe, base, loop.latch, square);
  gt_fe_add_incoming(fe, product, loop.latch, next);
  next = select_if(fe, inverts, flagged_op(fe, GPUTD_OP_FDIV, call->flags, one, next, 0), next);
  return float_convert(fe, width, next);
}

/* The half is passed as an integer. */
static Scalar convert_half(Frontend *fe, const ElementCall *call) {
  return float_convert(fe, call->result->bits, call->a);
}

static Scalar round_to_integer(Frontend *fe, const ElementCall *call) {
  return gt_fe_to_integer(fe, call->result->bits, true, unary(fe, call->variant, call->a));
}

static Scalar saturate_to_integer(Frontend *fe, const ElementCall *call) {
  return gt_fe_to_saturated(fe, call->result->bits, call->variant == SIGNED, call->a);
}

static const FrontValue *split_exponent(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  const FrontValue *a = operand(im, call->inst, 0);
  FrontValue *result = new_value(fe, type_of(im, call->inst));
  unsigned exponent_bits = result->type->members[1].type->bits;
  for (uint64_t i = 0, count = a->type->count; i < count; i++) {
    Scalar value = promote(fe, a->type, a->scalars[i]);
    result->scalars[i] = demote(fe, a->type, unary(fe, GPUTD_OP_FREXP_MANT, value));
    result->scalars[count + i] =
        gt_fe_resize(fe, GPUTD_OP_SEXT, exponent_bits, unary(fe, GPUTD_OP_FREXP_EXP, value));
  }
  return result;
}

static const FrontValue *split_fraction(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  const FrontValue *a = operand(im, call->inst, 0);
  FrontValue *result = new_value(fe, type_of(im, call->inst));
  for (uint64_t i = 0, count = a->type->count; i < count; i++) {
    Scalar value = promote(fe, a->type, a->scalars[i]), whole = unary(fe, GPUTD_OP_FTRUNC, value);
    Scalar fraction = binary(fe, GPUTD_OP_FSUB, value, whole);
    fraction =
        select_if(fe, binary(fe, GPUTD_OP_FOEQ, value, whole), imm_like(fe, value, 0), fraction);
    result->scalars[i] = demote(fe, a->type, binary(fe, GPUTD_OP_FCOPYSIGN, fraction, value));
    result->scalars[count + i] = demote(fe, a->type, whole);
  }
  return result;
}

#define REDUCE(name, op) CUSTOM("vector.reduce." name, reduce, GPUTD_OP_##op)

const Intrinsic gt_ll_arithmetic_intrinsics[] = {
    CUSTOM("fmuladd", multiply_add, GPUTD_OP_FMULADD),
    CUSTOM("fma", multiply_add, GPUTD_OP_FMA),
    PLAIN("minnum", FMIN),
    PLAIN("maxnum", FMAX),
    PLAIN("minimumnum", FMIN),
    PLAIN("maximumnum", FMAX),
    PLAIN("minimum", FMINIMUM),
    PLAIN("maximum", FMAXIMUM),
    PLAIN("canonicalize", FCANONICALIZE),
    PLAIN("floor", FFLOOR),
    PLAIN("ceil", FCEIL),
    PLAIN("trunc", FTRUNC),
    PLAIN("rint", FRINT),
    PLAIN("nearbyint", FRINT),
    PLAIN("roundeven", FRINT),
    PLAIN("round", FROUND),
    PLAIN("is.fpclass", FCLASS),
    CUSTOM("fabs", change_sign, GPUTD_OP_FABS),
    CUSTOM("copysign", change_sign, GPUTD_OP_FCOPYSIGN),
    CUSTOM("sqrt", square_root, GPUTD_OP_FSQRT),
    CUSTOM("frexp", split_exponent, 0),
    CUSTOM("modf", split_fraction, 0),
    ELEMENTWISE("amdgcn.fract", fraction_of, GPUTD_OP_FFRACT),
    ELEMENTWISE("ldexp", scale, 0),
    ELEMENTWISE("powi", integer_power, 0),
    PLAIN_OF(16 | 32, "exp", FEXP),
    PLAIN_OF(16 | 32, "exp2", FEXP2),
    PLAIN_OF(16 | 32, "exp10", FEXP10),
    PLAIN_OF(16 | 32, "log", FLOG),
    PLAIN_OF(16 | 32, "log2", FLOG2),
    PLAIN_OF(16 | 32, "log10", FLOG10),
    ELEMENTWISE_OF(16 | 32, "sin", gt_ll_trigonometric, GPUTD_OP_NATIVE_SIN),
    ELEMENTWISE_OF(16 | 32, "cos", gt_ll_trigonometric, GPUTD_OP_NATIVE_COS),
    ELEMENTWISE_OF(16 | 32, "pow", power, 0),
    ELEMENTWISE("lround", round_to_integer, GPUTD_OP_FROUND),
    ELEMENTWISE("llround", round_to_integer, GPUTD_OP_FROUND),
    ELEMENTWISE("lrint", round_to_integer, GPUTD_OP_FRINT),
    ELEMENTWISE("llrint", round_to_integer, GPUTD_OP_FRINT),
    ELEMENTWISE("convert.from.fp16", convert_half, 0),
    ELEMENTWISE("convert.to.fp16", convert_half, 0),
    ELEMENTWISE("fptoui.sat", saturate_to_integer, 0),
    ELEMENTWISE("fptosi.sat", saturate_to_integer, SIGNED),

    PLAIN("umin", UMIN),
    PLAIN("umax", UMAX),
    PLAIN("smin", SMIN),
    PLAIN("smax", SMAX),
    PLAIN("fshl", FSHL),
    PLAIN("fshr", FSHR),
    PLAIN("ctpop", CTPOP),
    PLAIN("bitreverse", BITREVERSE),
    PLAIN("bswap", BSWAP),
    PLAIN("uadd.sat", UADD_SAT),
    PLAIN("sadd.sat", SADD_SAT),
    PLAIN("usub.sat", USUB_SAT),
    PLAIN("ssub.sat", SSUB_SAT),
    CUSTOM("ctlz", count_zeros, GPUTD_OP_CTLZ),
    CUSTOM("cttz", count_zeros, GPUTD_OP_CTTZ),
    ELEMENTWISE("abs", absolute, 0),
    ELEMENTWISE("ucmp", three_way_compare, GPUTD_OP_ULT),
    ELEMENTWISE("scmp", three_way_compare, GPUTD_OP_SLT),
    ELEMENTWISE("ushl.sat", saturating_shift, GPUTD_OP_LSHR),
    ELEMENTWISE("sshl.sat", saturating_shift, GPUTD_OP_ASHR),
    CUSTOM("uadd.with.overflow", with_overflow, GPUTD_OP_IADD),
    CUSTOM("usub.with.overflow", with_overflow, GPUTD_OP_ISUB),
    CUSTOM("umul.with.overflow", with_overflow, GPUTD_OP_IMUL),
    CUSTOM("sadd.with.overflow", with_overflow, SIGNED | GPUTD_OP_IADD),
    CUSTOM("ssub.with.overflow", with_overflow, SIGNED | GPUTD_OP_ISUB),
    CUSTOM("smul.with.overflow", with_overflow, SIGNED | GPUTD_OP_IMUL),

    REDUCE("add", IADD),
    REDUCE("mul", IMUL),
    REDUCE("and", AND),
    REDUCE("or", OR),
    REDUCE("xor", XOR),
    REDUCE("umin", UMIN),
    REDUCE("umax", UMAX),
    REDUCE("smin", SMIN),
    REDUCE("smax", SMAX),
    REDUCE("fadd", FADD),
    REDUCE("fmul", FMUL),
    REDUCE("fmin", FMIN),
    REDUCE("fmax", FMAX),
    REDUCE("fminimum", FMINIMUM),
    REDUCE("fmaximum", FMAXIMUM),
    {0}};
