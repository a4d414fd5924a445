/* Float operations that no table row covers. */
#include "backend/amdgcn/select/select.h"
#include "target/properties.h"

#define BY_WIDTH(operand, stem) ((operand).dwords == 1 ? AMD_##stem##_f32 : AMD_##stem##_f64)

static Operand negated(Selector *s, Operand operand) {
  if (is_constant(operand.value) && !operand.flags) {
    uint64_t sign = UINT64_C(1) << (32 * operand.dwords - 1);
    return immediate(s->fn, operand.dwords, constant_value(s->fn, operand.value) ^ sign);
  }
  operand.flags ^= OPERAND_NEG;
  return operand;
}

static Operand one(Selector *s, Operand model) {
  return immediate(s->fn, model.dwords, model.dwords == 1 ? 0x3f800000 : UINT64_C(0x3ff) << 52);
}

/* Only the sign bit changes, even in a NaN, so this is integer work. */
static Operand select_sign_change(Selector *s, const Inst *inst) {
  RegClassId rc = class_for(s, result_of(inst));
  Operand whole = gt_float_source(s, result_of(inst));
  unsigned modifiers = whole.flags & OPERAND_MODIFIERS, opcode;
  assert(modifiers && "gt_float_source has absorbed the instruction");
  whole.flags ^= modifiers;
  if (modifiers == OPERAND_ABS)
    opcode = rc == CLASS_SGPR ? AMD_s_and_b32 : AMD_v_and_b32;
  else if (modifiers == OPERAND_NEG)
    opcode = rc == CLASS_SGPR ? AMD_s_xor_b32 : AMD_v_xor_b32;
  else
    opcode = rc == CLASS_SGPR ? AMD_s_or_b32 : AMD_v_or_b32;
  Operand top = ALU(s, opcode, gt_slice(s->fn, whole, whole.dwords - 1U, 1),
                    number(s, modifiers == OPERAND_ABS ? INT32_MAX : UINT32_C(1) << 31));
  return whole.dwords == 1 ? top : gt_collect(s, rc, OPERANDS(gt_slice(s->fn, whole, 0, 1), top));
}

/* The instruction for a * b + c that costs no more than the product alone, or AMD_INVALID. */
static unsigned multiply_add_opcode(const Selector *s, unsigned dwords) {
  const Function *fn = s->fn;
  if (dwords == 2)
    return AMD_v_fma_f64;
  if (fn->code.info.flush_f32_denormals == FLUSH_ALL && has_opcode(fn, AMD_v_mad_f32))
    return AMD_v_mad_f32;
  return gt_has_feature(fn->st, FEATURE_FAST_FMAF) ? AMD_v_fma_f32 : AMD_INVALID;
}

static Operand select_multiply_add(Selector *s, const Inst *inst) {
  Operand a = gt_float_source(s, use_of(inst, 0)), b = gt_float_source(s, use_of(inst, 1));
  Operand c = gt_float_source(s, use_of(inst, 2));
  unsigned opcode = multiply_add_opcode(s, a.dwords);
  if (opcode)
    return ALU(s, opcode, a, b, c);
  Operand product = ALU(s, AMD_v_mul_f32, a, b);
  return ALU(s, AMD_v_add_f32, product, c);
}

/* v_mad_f32 rounds its product, so it may stand for a product and a sum without permission. */
static Operand select_sum(Selector *s, const Inst *inst) {
  Operand terms[] = {gt_float_source(s, use_of(inst, 0)), gt_float_source(s, use_of(inst, 1))};
  unsigned opcode = multiply_add_opcode(s, terms[0].dwords);
  bool subtracts = inst->op == OP_FSUB;
  if (subtracts)
    terms[1] = negated(s, terms[1]);
  for (unsigned i = 0; i < 2 && opcode; i++) {
    const Inst *product = absorbable(s, use_of(inst, i));
    if (!product || product->op != OP_FMUL ||
        (opcode != AMD_v_mad_f32 && !(inst->flags & product->flags & GPUTD_CONTRACT)))
      continue;
    Operand a = gt_float_source(s, use_of(product, 0)), b = gt_float_source(s, use_of(product, 1));
    return ALU(s, opcode, a, subtracts && i == 1 ? negated(s, b) : b, terms[1 - i]);
  }
  return subtracts && terms[0].dwords == 2 ? ALU(s, AMD_v_add_f64, terms[0], terms[1])
                                           : (Operand){0};
}

/* The first chips leave no usable flag after scaling doubles: see which operand changed. */
static Operand recover_scale_flag(Selector *s, Operand a, Operand b, Operand scaled_a,
                                  Operand scaled_b) {
  Function *fn = s->fn;
  Operand same_a = ALU(s, AMD_v_cmp_eq_u32, gt_slice(fn, a, 1, 1), gt_slice(fn, scaled_a, 1, 1));
  Operand same_b = ALU(s, AMD_v_cmp_eq_u32, gt_slice(fn, b, 1, 1), gt_slice(fn, scaled_b, 1, 1));
  return ALU(s, AMD_s_xor_b64, same_a, same_b);
}

/* The hardware scales both operands out of harm's way, Newton's steps find the quotient, and the
 * last two instructions undo the scaling and handle the special cases. The scaling tells its
 * operands apart by their registers, and has no room for an absolute value. */
static Operand select_division(Selector *s, const Inst *inst) {
  Operand a = gt_source(s, use_of(inst, 0)), b = gt_source(s, use_of(inst, 1));
  unsigned type = a.dwords == 1 ? TYPE_F32 : TYPE_F64, fma = BY_WIDTH(a, v_fma);
  if (immediate_kind(s->fn, a, type) != IMMEDIATE_INLINE)
    a = gt_in_class(s, CLASS_VGPR, a);
  b = gt_in_class(s, CLASS_VGPR, b);
  Operand divisor = ALU(s, BY_WIDTH(a, v_div_scale), b, b, a), minus_divisor = negated(s, divisor);
  Operand inverse = ALU(s, BY_WIDTH(a, v_rcp), divisor);
  for (unsigned step = 0; step < a.dwords; step++) {
    Operand error = ALU(s, fma, minus_divisor, inverse, one(s, a));
    inverse = ALU(s, fma, error, inverse, inverse);
  }
  const Inst *scale = gt_alu_inst(s, BY_WIDTH(a, v_div_scale), OPERANDS(a, b, a), 0);
  Operand dividend = defs_of(scale)[0], flag = defs_of(scale)[1];
  Operand quotient = ALU(s, BY_WIDTH(a, v_mul), dividend, inverse);
  Operand rest = ALU(s, fma, minus_divisor, quotient, dividend);
  if (a.dwords == 1) {
    quotient = ALU(s, fma, rest, inverse, quotient);
    rest = ALU(s, fma, minus_divisor, quotient, dividend);
  } else if (!div_scale_sets_its_flag(s->fn->st)) {
    flag = recover_scale_flag(s, a, b, dividend, divisor);
  }
  quotient = ALU(s, BY_WIDTH(a, v_div_fmas), rest, inverse, quotient, flag);
  return ALU(s, BY_WIDTH(a, v_div_fixup), quotient, b, a);
}

static Operand made_quiet(Selector *s, Operand a) {
  enum { QUIET_SINGLE = 1 << 22, QUIET_DOUBLE = 1 << 19 }; /* In the top dword. */
  unsigned top = a.dwords - 1U;
  Operand halves[] = {gt_slice(s->fn, a, 0, 1), gt_slice(s->fn, a, top, 1)};
  Operand is_nan = ALU(s, BY_WIDTH(a, v_cmp_u), a, a);
  Operand quiet = ALU(s, AMD_v_or_b32, halves[top], number(s, top ? QUIET_DOUBLE : QUIET_SINGLE));
  halves[top] = ALU(s, AMD_v_cndmask_b32, halves[top], quiet, is_nan);
  return gt_collect(s, CLASS_VGPR, halves, a.dwords);
}

/* Before gfx9, a maximum does not flush denormals; a product always follows the mode. Outside IEEE
 * mode neither makes a NaN quiet (llvm/llvm-project#139622). */
static Operand select_canonicalize(Selector *s, const Inst *inst) {
  Operand a = gt_float_source(s, use_of(inst, 0));
  a = maximum_flushes_denormals(s->fn->st) ? ALU(s, BY_WIDTH(a, v_max), a, a)
                                           : ALU(s, BY_WIDTH(a, v_mul), one(s, a), a);
  return s->fn->code.info.no_ieee_mode && !always_clamps_nans(s->fn->st) ? made_quiet(s, a) : a;
}

/* The first chips take an infinity or a NaN apart like any number. */
static Operand select_frexp(Selector *s, const Inst *inst) {
  if (frexp_knows_infinities(s->fn->st))
    return (Operand){0};
  Operand a = gt_source(s, use_of(inst, 0)), halves[2];
  Operand is_finite = ALU(s, BY_WIDTH(a, v_cmp_class), a, number(s, FCLASS_FINITE));
  if (inst->op == OP_FREXP_EXP) {
    Operand exponent = ALU(s, BY_WIDTH(a, v_frexp_exp_i32), a);
    return ALU(s, AMD_v_cndmask_b32, number(s, 0), exponent, is_finite);
  }
  Operand mantissa = ALU(s, BY_WIDTH(a, v_frexp_mant), a);
  for (unsigned i = 0; i < a.dwords; i++)
    halves[i] = ALU(s, AMD_v_cndmask_b32, gt_slice(s->fn, a, i, 1), gt_slice(s->fn, mantissa, i, 1),
                    is_finite);
  return gt_collect(s, CLASS_VGPR, halves, a.dwords);
}

static bool has_literal(const Selector *s, const Inst *inst) {
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (immediate_kind(s->fn, uses_of(inst)[i], inst_desc(inst)->uses[i]) != IMMEDIATE_INLINE)
      return true;
  return false;
}

/* The instruction that makes a single can also keep it between 0 and 1, NaN giving 0 in the
 * mode DX10_CLAMP. */
static bool clamp_in_place(Selector *s, Value value) {
  const Inst *source = absorbable(s, value);
  bool passes_nans = s->fn->code.info.no_dx10_clamp && !always_clamps_nans(s->fn->st);
  if (!source || !has_trait(source->op, MAKES_FLOAT) || passes_nans)
    return false;
  Inst *inst = info_of(s->fn, gt_source(s, value).value)->def;
  const InstDesc *desc = inst_desc(inst);
  if (!desc || desc->unit != UNIT_VALU || desc->defs[0] != TYPE_F32 ||
      !is_float_type(desc->uses[0]) ||
      (!gt_has_feature(s->fn->st, FEATURE_VOP3_LITERAL) && has_literal(s, inst)))
    return false;
  payload_of(inst)->modifiers |= MC_CLAMP;
  return true;
}

static Operand select_median(Selector *s, Value value, Value low, Value high) {
  if (is_number(s->in, low, 0) && is_number(s->in, high, 0x3f800000) && clamp_in_place(s, value))
    return gt_source(s, value);
  return ALU(s, AMD_v_med3_f32, gt_float_source(s, value), gt_float_source(s, low),
             gt_float_source(s, high));
}

/* min(max(x, low), high) is a median. Both give `low` for a NaN. */
static Operand select_minimum(Selector *s, const Inst *inst) {
  const Inst *inner = absorbable(s, use_of(inst, 0));
  if (!inner || inner->op != OP_FMAX || bits_of(s->in, result_of(inst)) != 32 ||
      class_for(s, result_of(inst)) != CLASS_VGPR || !is_constant(use_of(inner, 1)) ||
      !is_constant(use_of(inst, 1)) ||
      !(single_of(s->in, use_of(inner, 1)) < single_of(s->in, use_of(inst, 1))))
    return (Operand){0};
  return select_median(s, use_of(inner, 0), use_of(inner, 1), use_of(inst, 1));
}

static Operand select_scalar_multiply_add(Selector *s, const Inst *inst) {
  Operand a = gt_source(s, use_of(inst, 0)), b = gt_source(s, use_of(inst, 1));
  gt_scalar_pair(s, &a, &b);
  return ALU(s, AMD_s_fmac_f32, a, b, gt_copy(s, CLASS_SGPR, gt_source(s, use_of(inst, 2))));
}

Operand gt_select_float(Selector *s, const Inst *inst) {
  if (inst->op == OP_FNEG || inst->op == OP_FABS)
    return select_sign_change(s, inst);
  if (uniformity_of(s->in, result_of(inst)) == SCALAR)
    return inst->num_uses == 3 ? select_scalar_multiply_add(s, inst) : (Operand){0};
  switch (inst->op) {
  case OP_FADD:
  case OP_FSUB:
    return select_sum(s, inst);
  case OP_FMULADD:
    return select_multiply_add(s, inst);
  case OP_FDIV:
    return select_division(s, inst);
  case OP_FREXP_MANT:
  case OP_FREXP_EXP:
    return select_frexp(s, inst);
  case OP_FMED3:
    return select_median(s, use_of(inst, 0), use_of(inst, 1), use_of(inst, 2));
  case OP_FMIN:
    return select_minimum(s, inst);
  case OP_FCANONICALIZE:
    return select_canonicalize(s, inst);
  default:
    return (Operand){0};
  }
}
