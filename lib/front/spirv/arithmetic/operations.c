/* The core's operations on each component. Most are one operation of the builder's. */
#include "front/spirv/arithmetic/arithmetic.h"

Math gt_sp_math(Importer *im, unsigned bits) {
  Math m = {im, &im->fe, im->float_flags[float_index(bits)]};
  const Decoration *mode = result_decoration(im, SpvDecorationFPFastMathMode);
  if (mode)
    m.flags = flags_of_fast_math(mode->value);
  if (result_decoration(im, SpvDecorationNoContraction))
    m.flags = 0;
  return m;
}

ScalarSpan gt_sp_splat(Frontend *fe, Scalar scalar, uint64_t count) {
  ScalarSpan span = new_scalars(fe, count, width_of(fe, scalar));
  for (uint64_t i = 0; i < count; i++)
    span.scalars[i] = scalar;
  return span;
}

typedef struct Operands {
  ScalarSpan of[3]; /* With no scalars beyond the arity. */
} Operands;

static Operands read_operands(Importer *im, uint32_t first, unsigned arity) {
  Operands in = {0};
  uint64_t count = 1;
  for (unsigned i = 0; i < arity; i++) {
    in.of[i] = components_at(im, first + i);
    count = MAX(count, in.of[i].count);
  }
  for (unsigned i = 0; i < arity && count > 1; i++) {
    if (in.of[i].count == 1)
      in.of[i] = gt_sp_splat(&im->fe, *in.of[i].scalars, count);
    expect(im, in.of[i].count == count, "its operands differ in size");
  }
  return in;
}

static Scalar at(ScalarSpan span, uint64_t index) {
  return span.scalars ? span.scalars[index] : 0;
}

const Object *gt_sp_apply_recipe(Importer *im, Recipe *recipe, uint32_t first, unsigned arity) {
  Operands in = read_operands(im, first, arity);
  Math m = gt_sp_math(im, in.of[0].bits);
  ScalarSpan out = new_scalars(&im->fe, in.of[0].count, 0);
  for (uint64_t i = 0; i < out.count; i++)
    out.scalars[i] = recipe(&m, (Scalar[]){at(in.of[0], i), at(in.of[1], i), at(in.of[2], i)});
  return result_of_components(im, out);
}

static const gputd_value *pair_at(ScalarSpan span, uint64_t index, gputd_value pair[2]) {
  for (unsigned i = 0; i < 2; i++)
    pair[i] = (gputd_value)at(span, index + i);
  return span.scalars ? pair : NULL;
}

/* Halves and shorts go two by two, since many chips have instructions for that. */
ScalarSpan gt_sp_elementwise(const Math *m, gputd_op op, ScalarSpan a, ScalarSpan b, ScalarSpan c) {
  ScalarSpan out = new_scalars(m->fe, a.count, a.bits);
  uint64_t i = 0;
  for (; i + 1 < a.count && a.bits == 16; i += 2) {
    gputd_value pairs[4][2];
    gputd_build_pair_op(m->fe->kernel, op, m->flags, pair_at(a, i, pairs[0]),
                        pair_at(b, i, pairs[1]), pair_at(c, i, pairs[2]), pairs[3]);
    out.scalars[i] = checked(m->fe, pairs[3][0]);
    out.scalars[i + 1] = checked(m->fe, pairs[3][1]);
  }
  for (; i < a.count; i++)
    out.scalars[i] = flagged_op(m->fe, op, m->flags, a.scalars[i], at(b, i), at(c, i));
  return out;
}

enum { SWAPPED = 1 << 16 };

/* Only a sum or a product has a use for the instruction's own flags. */
const Object *gt_sp_apply_op(Importer *im, gputd_op op, unsigned flags, uint32_t first,
                             unsigned arity) {
  Operands in = read_operands(im, first, arity);
  Math m = {im, &im->fe, 0};
  if (op >= GPUTD_OP_FADD && op <= GPUTD_OP_FMULADD)
    m = gt_sp_math(im, in.of[0].bits);
  if (op == GPUTD_OP_FMULADD && !(m.flags & GPUTD_CONTRACT))
    op = GPUTD_OP_FMA;
  m.flags |= flags & ~(unsigned)SWAPPED;
  unsigned left = flags & SWAPPED ? 1 : 0;
  return result_of_components(im,
                              gt_sp_elementwise(&m, op, in.of[left], in.of[1 - left], in.of[2]));
}

/* Recipes */

static Scalar negate_integer(const Math *m, const Scalar *in) {
  return binary(m->fe, GPUTD_OP_ISUB, imm_like(m->fe, *in, 0), *in);
}

static Scalar invert_bits(const Math *m, const Scalar *in) {
  return bit_not(m->fe, *in);
}

static Scalar is_nan(const Math *m, const Scalar *in) {
  return binary(m->fe, GPUTD_OP_FUNO, *in, *in);
}

static Scalar is_infinite(const Math *m, const Scalar *in) {
  return binary_imm(m->fe, GPUTD_OP_FCLASS, *in, FCLASS_INFINITY);
}

static Scalar count_bits(const Math *m, const Scalar *in) {
  return zext_or_trunc(m->fe, MAX(result_type(m->im)->bits, 1), unary(m->fe, GPUTD_OP_CTPOP, *in));
}

static const Object *reduce_truths(Importer *im, gputd_op op) {
  ScalarSpan truths = components_at(im, 3);
  Scalar result = truths.scalars[0];
  for (uint64_t i = 1; i < truths.count; i++)
    result = binary(&im->fe, op, result, truths.scalars[i]);
  return scalar_result(im, result);
}

/* The table */

typedef struct Operation {
  Recipe *recipe;
  uint8_t op, arity;
  bool is_swapped;
} Operation;

/* clang-format off */
#define UNARY(name, op) [SpvOp##name] = {NULL, GPUTD_OP_##op, 1, false}
#define BINARY(name, op) [SpvOp##name] = {NULL, GPUTD_OP_##op, 2, false}
#define BY_RECIPE(name, recipe, arity) [SpvOp##name] = {recipe, 0, arity, false}
#define ORDERS(stem, less, less_or_equal) \
  BINARY(stem##LessThan, less), BINARY(stem##LessThanEqual, less_or_equal), \
  [SpvOp##stem##GreaterThan] = {NULL, GPUTD_OP_##less, 2, true}, \
  [SpvOp##stem##GreaterThanEqual] = {NULL, GPUTD_OP_##less_or_equal, 2, true}

static const Operation operations[] = {
    BY_RECIPE(SNegate, negate_integer, 1), BINARY(IAdd, IADD), BINARY(ISub, ISUB), BINARY(IMul, IMUL),
    BINARY(UDiv, UDIV), BINARY(SDiv, SDIV), BINARY(UMod, UREM), BINARY(SRem, SREM),
    BY_RECIPE(SMod, gt_sp_signed_modulo, 2),

    UNARY(FNegate, FNEG), BINARY(FAdd, FADD), BINARY(FSub, FSUB), BINARY(FMul, FMUL),
    BINARY(VectorTimesScalar, FMUL), BY_RECIPE(FDiv, gt_sp_divide, 2),
    BY_RECIPE(FRem, gt_sp_float_remainder, 2), BY_RECIPE(FMod, gt_sp_float_modulo, 2),
    BY_RECIPE(IsNan, is_nan, 1), BY_RECIPE(IsInf, is_infinite, 1),

    BINARY(ShiftRightLogical, LSHR), BINARY(ShiftRightArithmetic, ASHR), BINARY(ShiftLeftLogical, SHL),
    BINARY(BitwiseOr, OR), BINARY(BitwiseXor, XOR), BINARY(BitwiseAnd, AND),
    BY_RECIPE(Not, invert_bits, 1), UNARY(BitReverse, BITREVERSE), BY_RECIPE(BitCount, count_bits, 1),

    BINARY(LogicalEqual, IEQ), BINARY(LogicalNotEqual, XOR), BINARY(LogicalOr, OR),
    BINARY(LogicalAnd, AND), BY_RECIPE(LogicalNot, invert_bits, 1),

    BINARY(IEqual, IEQ), BINARY(INotEqual, INE), ORDERS(U, ULT, ULE), ORDERS(S, SLT, SLE),
    BINARY(FOrdEqual, FOEQ), BINARY(FOrdNotEqual, FONE), ORDERS(FOrd, FOLT, FOLE),
    BINARY(FUnordEqual, FUEQ), BINARY(FUnordNotEqual, FUNE), ORDERS(FUnord, FULT, FULE)};
/* clang-format on */

const Object *gt_sp_arithmetic(Importer *im) {
  uint32_t opcode = opcode_of(im->inst);
  if (opcode == SpvOpAny || opcode == SpvOpAll)
    return reduce_truths(im, opcode == SpvOpAny ? GPUTD_OP_OR : GPUTD_OP_AND);
  if (opcode == SpvOpMatrixTimesScalar)
    return gt_sp_apply_op(im, result_type(im)->is_float ? GPUTD_OP_FMUL : GPUTD_OP_IMUL, 0, 3, 2);
  if (opcode == NewOpFmaKHR)
    return gt_sp_apply_op(im, GPUTD_OP_FMA, 0, 3, 3);
  if (opcode >= COUNT_OF(operations) || !operations[opcode].arity)
    return NULL;
  const Operation *row = &operations[opcode];
  return row->recipe ? gt_sp_apply_recipe(im, row->recipe, 3, row->arity)
                     : gt_sp_apply_op(im, row->op, row->is_swapped ? SWAPPED : 0, 3, row->arity);
}
