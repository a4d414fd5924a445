/* Operations on integers that take several of the builder's. */
#include "front/spirv/arithmetic/arithmetic.h"

/* The sign is the divisor's. */
Scalar gt_sp_signed_modulo(const Math *m, const Scalar *in) {
  Frontend *fe = m->fe;
  uint64_t divisor;
  if (is_known(m->im, in[1], &divisor) && is_power_of_two(divisor) &&
      bit_length(divisor) < width_of(fe, in[1]))
    return binary_imm(fe, GPUTD_OP_AND, in[0], (int64_t)divisor - 1);
  Scalar rest = binary(fe, GPUTD_OP_SREM, in[0], in[1]);
  Scalar differs = is_negative(fe, binary(fe, GPUTD_OP_XOR, rest, in[1]));
  Scalar is_wrong = binary(fe, GPUTD_OP_AND, differs, binary_imm(fe, GPUTD_OP_INE, rest, 0));
  return select_if(fe, is_wrong, binary(fe, GPUTD_OP_IADD, rest, in[1]), rest);
}

static Scalar in_result_width(const Math *m, Scalar number) {
  return gt_fe_resize(m->fe, GPUTD_OP_SEXT, MAX(result_type(m->im)->bits, 1), number);
}

Scalar gt_sp_find_lsb(const Math *m, const Scalar *in) {
  Frontend *fe = m->fe;
  Scalar zeros = flagged_op(fe, GPUTD_OP_CTTZ, GPUTD_NOT_ZERO, *in, 0, 0);
  return in_result_width(
      m, select_if(fe, binary_imm(fe, GPUTD_OP_IEQ, *in, 0), imm_like(fe, *in, -1), zeros));
}

Scalar gt_sp_find_msb(const Math *m, const Scalar *in) {
  Frontend *fe = m->fe;
  Scalar top = imm_like(fe, *in, width_of(fe, *in) - 1);
  return in_result_width(m, binary(fe, GPUTD_OP_ISUB, top, unary(fe, GPUTD_OP_CTLZ, *in)));
}

Scalar gt_sp_find_signed_msb(const Math *m, const Scalar *in) {
  Scalar sign = binary_imm(m->fe, GPUTD_OP_ASHR, *in, width_of(m->fe, *in) - 1);
  return apply(m, gt_sp_find_msb, binary(m->fe, GPUTD_OP_XOR, *in, sign));
}

/* Bit fields */

/* The low `count` bits, for a count up to the width. */
static Scalar mask_of(Frontend *fe, unsigned bits, Scalar count) {
  Scalar partial =
      binary_imm(fe, GPUTD_OP_IADD, binary(fe, GPUTD_OP_SHL, imm(fe, bits, 1), count), -1);
  return select_if(fe, binary_imm(fe, GPUTD_OP_ULT, count, bits), partial, imm(fe, bits, -1));
}

static Scalar extract_signed(Frontend *fe, Scalar base, Scalar offset, Scalar count) {
  Scalar spare = binary(fe, GPUTD_OP_ISUB, imm(fe, 32, width_of(fe, base)), count);
  Scalar raised = binary(fe, GPUTD_OP_SHL, base, binary(fe, GPUTD_OP_ISUB, spare, offset));
  return select_if(fe, binary_imm(fe, GPUTD_OP_IEQ, count, 0), imm_like(fe, base, 0),
                   binary(fe, GPUTD_OP_ASHR, raised, spare));
}

static Scalar insert_field(Frontend *fe, Scalar base, Scalar field, Scalar offset, Scalar mask) {
  mask = binary(fe, GPUTD_OP_SHL, mask, offset);
  Scalar placed = binary(fe, GPUTD_OP_AND, binary(fe, GPUTD_OP_SHL, field, offset), mask);
  return binary(fe, GPUTD_OP_OR, binary(fe, GPUTD_OP_AND, base, bit_not(fe, mask)), placed);
}

const Object *gt_sp_bit_field(Importer *im) {
  Frontend *fe = &im->fe;
  uint32_t opcode = opcode_of(im->inst), place = opcode == SpvOpBitFieldInsert ? 5 : 4;
  ScalarSpan bases = components_at(im, 3), fields = exact_components_at(im, place - 1, bases.count);
  Scalar offset = zext_or_trunc(fe, 32, scalar_at(im, place));
  Scalar count = zext_or_trunc(fe, 32, scalar_at(im, place + 1));
  Scalar mask = mask_of(fe, bases.bits, count);
  ScalarSpan out = new_scalars(fe, bases.count, bases.bits);
  for (uint64_t i = 0; i < out.count; i++) {
    Scalar base = bases.scalars[i];
    if (opcode == SpvOpBitFieldInsert)
      out.scalars[i] = insert_field(fe, base, fields.scalars[i], offset, mask);
    else if (opcode == SpvOpBitFieldSExtract)
      out.scalars[i] = extract_signed(fe, base, offset, count);
    else
      out.scalars[i] = binary(fe, GPUTD_OP_AND, binary(fe, GPUTD_OP_LSHR, base, offset), mask);
  }
  return result_of_components(im, out);
}

/* Results of twice the width */

static Scalar upper_half(Frontend *fe, uint32_t opcode, Scalar a, Scalar b, Scalar lower) {
  if (opcode == SpvOpUMulExtended || opcode == SpvOpSMulExtended)
    return binary(fe, opcode == SpvOpUMulExtended ? GPUTD_OP_UMULH : GPUTD_OP_SMULH, a, b);
  Scalar carry = opcode == SpvOpIAddCarry ? binary(fe, GPUTD_OP_ULT, lower, a)
                                          : binary(fe, GPUTD_OP_ULT, a, b);
  return zext_or_trunc(fe, width_of(fe, a), carry);
}

const Object *gt_sp_extended(Importer *im) {
  uint32_t opcode = opcode_of(im->inst);
  gputd_op op = opcode == SpvOpIAddCarry    ? GPUTD_OP_IADD
                : opcode == SpvOpISubBorrow ? GPUTD_OP_ISUB
                                            : GPUTD_OP_IMUL;
  ScalarSpan a = components_at(im, 3), b = exact_components_at(im, 4, a.count);
  Object *both = gt_sp_new_object(im, result_type(im));
  expect(im, both->type->count == 2 * a.count, "its type is not a structure of two results");
  for (uint64_t i = 0; i < a.count; i++) {
    both->scalars[i] = binary(&im->fe, op, a.scalars[i], b.scalars[i]);
    both->scalars[a.count + i] =
        upper_half(&im->fe, opcode, a.scalars[i], b.scalars[i], both->scalars[i]);
  }
  return both;
}

/* Dot products */

typedef struct DotProduct {
  ScalarSpan of[2];
  bool is_signed[2];
} DotProduct;

/* Of four bytes, in 32 bits; or 0 if the chip has no instruction for it. */
static Scalar dot_of_bytes(Importer *im, const DotProduct *dot) {
  Frontend *fe = &im->fe;
  bool is_mixed = dot->is_signed[0] != dot->is_signed[1];
  const char *name = is_mixed ? "sudot4" : dot->is_signed[0] ? "sdot4" : "udot4";
  if (dot->of[0].count * dot->of[0].bits != 32 || dot->of[0].bits == 16 ||
      !gt_sp_find_intrinsic(im, name))
    return 0;
  Scalar a = concatenate(fe, dot->of[0]), b = concatenate(fe, dot->of[1]), zero = imm(fe, 32, 0);
  if (is_mixed)
    return call_intrinsic(im, name, 6, (Scalar[]){imm(fe, 32, 1), a, zero, b, zero, zero});
  return call_intrinsic(im, name, 4, (Scalar[]){a, b, zero, zero});
}

static Scalar dot_in_steps(Frontend *fe, DotProduct dot, unsigned bits) {
  for (unsigned side = 0; side < 2 && dot.of[side].count == 1; side++) {
    ScalarSpan bytes = new_scalars(fe, 4, 8);
    gt_fe_repack(fe, dot.of[side], bytes);
    dot.of[side] = bytes;
  }
  Scalar sum = imm(fe, bits, 0);
  for (uint64_t i = 0; i < dot.of[0].count; i++) {
    Scalar a = gt_fe_resize(fe, extension_for(dot.is_signed[0]), bits, dot.of[0].scalars[i]);
    Scalar b = gt_fe_resize(fe, extension_for(dot.is_signed[1]), bits, dot.of[1].scalars[i]);
    sum = binary(fe, GPUTD_OP_IADD, sum, binary(fe, GPUTD_OP_IMUL, a, b));
  }
  return sum;
}

const Object *gt_sp_integer_dot(Importer *im) {
  Frontend *fe = &im->fe;
  uint32_t opcode = opcode_of(im->inst), kind = (opcode - SpvOpSDot) % 3 + SpvOpSDot;
  DotProduct dot = {{components_at(im, 3)}, {kind != SpvOpUDot, kind == SpvOpSDot}};
  dot.of[1] = exact_components_at(im, 4, dot.of[0].count);
  unsigned bits = result_type(im)->bits;
  expect(im, bits >= 8 && dot.of[0].bits == dot.of[1].bits,
         "its types are not those of a dot product");
  Scalar sum = dot_of_bytes(im, &dot);
  sum = sum ? gt_fe_resize(fe, GPUTD_OP_SEXT, bits, sum) : dot_in_steps(fe, dot, bits);
  if (opcode >= SpvOpSDotAccSat)
    sum =
        binary(fe, dot.is_signed[0] ? GPUTD_OP_SADD_SAT : GPUTD_OP_UADD_SAT, sum, scalar_at(im, 5));
  return scalar_result(im, sum);
}

/* Intel's functions */

static bool is_signed_function(const Math *m) {
  uint32_t opcode = opcode_of(m->im->inst);
  return opcode % 2 == SpvOpAbsISubINTEL % 2;
}

static Scalar distance(const Math *m, const Scalar *in) {
  bool is_signed = is_signed_function(m);
  return binary(m->fe, GPUTD_OP_ISUB,
                binary(m->fe, is_signed ? GPUTD_OP_SMAX : GPUTD_OP_UMAX, in[0], in[1]),
                binary(m->fe, is_signed ? GPUTD_OP_SMIN : GPUTD_OP_UMIN, in[0], in[1]));
}

static Scalar average(const Math *m, const Scalar *in) {
  Frontend *fe = m->fe;
  bool rounds_up = opcode_of(m->im->inst) >= SpvOpIAverageRoundedINTEL;
  Scalar half = binary_imm(fe, is_signed_function(m) ? GPUTD_OP_ASHR : GPUTD_OP_LSHR,
                           binary(fe, GPUTD_OP_XOR, in[0], in[1]), 1);
  return binary(fe, rounds_up ? GPUTD_OP_ISUB : GPUTD_OP_IADD,
                binary(fe, rounds_up ? GPUTD_OP_OR : GPUTD_OP_AND, in[0], in[1]), half);
}

static Scalar multiply_by_short(const Math *m, const Scalar *in) {
  Scalar factor = gt_fe_resize(m->fe, extension_for(is_signed_function(m)), width_of(m->fe, in[0]),
                               zext_or_trunc(m->fe, 16, in[1]));
  return binary(m->fe, GPUTD_OP_IMUL, in[0], factor);
}

const Object *gt_sp_integer_function(Importer *im) {
  switch (opcode_of(im->inst)) {
  case SpvOpUCountLeadingZerosINTEL:
    return gt_sp_apply_op(im, GPUTD_OP_CTLZ, 0, 3, 1);
  case SpvOpUCountTrailingZerosINTEL:
    return gt_sp_apply_op(im, GPUTD_OP_CTTZ, 0, 3, 1);
  case SpvOpAbsISubINTEL:
  case SpvOpAbsUSubINTEL:
    return gt_sp_apply_recipe(im, distance, 3, 2);
  case SpvOpIAddSatINTEL:
    return gt_sp_apply_op(im, GPUTD_OP_SADD_SAT, 0, 3, 2);
  case SpvOpUAddSatINTEL:
    return gt_sp_apply_op(im, GPUTD_OP_UADD_SAT, 0, 3, 2);
  case SpvOpISubSatINTEL:
    return gt_sp_apply_op(im, GPUTD_OP_SSUB_SAT, 0, 3, 2);
  case SpvOpUSubSatINTEL:
    return gt_sp_apply_op(im, GPUTD_OP_USUB_SAT, 0, 3, 2);
  case SpvOpIMul32x16INTEL:
  case SpvOpUMul32x16INTEL:
    return gt_sp_apply_recipe(im, multiply_by_short, 3, 2);
  default:
    return gt_sp_apply_recipe(im, average, 3, 2);
  }
}
