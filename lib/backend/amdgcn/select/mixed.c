/* Multiply-adds of singles that convert halves on the way in, or on the way out. A product adds -0
 * and a sum multiplies by 1, which changes nothing. */
#include "backend/amdgcn/select/select.h"
#include "ir/emit.h"

enum { SINGLE_ONE = 0x3f800000 };

/* The half that only this operand widens, or 0. */
static Value half_behind(const Selector *s, Value value) {
  const Inst *inst = absorbable(s, value);
  if (inst && inst->op == OP_FNEG)
    inst = absorbable(s, use_of(inst, 0));
  return inst && inst->op == OP_FROM_HALF && is_variable(use_of(inst, 0)) ? use_of(inst, 0) : 0;
}

/* OPERAND_LOW marks a half. A literal would be taken for one. */
static Operand mixed_source(Selector *s, Value value) {
  Value half = half_behind(s, value);
  if (!half) {
    Operand source = gt_float_source(s, value);
    return immediate_kind(s->fn, source, TYPE_F32) == IMMEDIATE_INLINE
               ? source
               : gt_in_class(s, CLASS_SGPR, source);
  }
  const Inst *shift = defined_by(s->in, half, OP_LSHR);
  bool is_high = shift && is_number(s->in, use_of(shift, 1), 16);
  Operand source = gt_source(s, is_high ? use_of(shift, 0) : half);
  source.flags |= OPERAND_LOW | (is_high ? OPERAND_HIGH : 0) |
                  (op_of(s->in, value) == OP_FNEG ? OPERAND_NEG : 0);
  return source;
}

/* a * b + c. Without a b it is 1, and without a c, -0. */
typedef struct MultiplyAdd {
  Value a, b, c;
  bool negates_b, negates_c;
} MultiplyAdd;

static MultiplyAdd as_multiply_add(const Selector *s, const Inst *inst) {
  Expr x = expr_of(s->in, inst);
  if (x.op != OP_FADD && x.op != OP_FSUB)
    return (MultiplyAdd){.a = x.use[0], .b = x.use[1], .c = x.use[2]};
  bool subtracts = x.op == OP_FSUB;
  for (unsigned i = 0; i < 2; i++) {
    const Inst *product = absorbable(s, x.use[i]);
    if (product && product->op == OP_FMUL && (inst->flags & product->flags & GPUTD_CONTRACT))
      return (MultiplyAdd){use_of(product, 0), use_of(product, 1), x.use[1 - i],
                           subtracts && i == 1, subtracts && i == 0};
  }
  return (MultiplyAdd){.a = x.use[0], .c = x.use[1], .negates_c = subtracts};
}

static Operand emit(Selector *s, unsigned opcode, MultiplyAdd m, Operand kept) {
  Operand sources[] = {mixed_source(s, m.a), m.b ? mixed_source(s, m.b) : number(s, SINGLE_ONE),
                       m.c ? mixed_source(s, m.c) : number(s, 0), kept};
  sources[1].flags ^= m.negates_b ? OPERAND_NEG : 0;
  sources[2].flags ^= m.negates_c || !m.c ? OPERAND_NEG : 0;
  return *defs_of(gt_alu_inst(s, opcode, sources, is_absent(kept) ? 3 : 4, 0));
}

static bool is_multiply_add(unsigned op) {
  return op == OP_FADD || op == OP_FSUB || op == OP_FMUL || op == OP_FMA || op == OP_FMULADD;
}

Operand gt_select_mixed(Selector *s, const Inst *inst) {
  if (!s->widens_halves || !is_multiply_add(inst->op) || bits_of(s->in, result_of(inst)) != 32 ||
      !has_opcode(s->fn, AMD_v_fma_mix_f32))
    return (Operand){0};
  MultiplyAdd m = as_multiply_add(s, inst);
  if (!half_behind(s, m.a) && !half_behind(s, m.b) && !half_behind(s, m.c))
    return (Operand){0};
  return emit(s, AMD_v_fma_mix_f32, m, (Operand){0});
}

/* The single that one instruction narrows to a half for this one use, or 0. */
static Value single_behind(Selector *s, Value half) {
  const Inst *inst = absorbable(s, half);
  return inst && inst->op == OP_TO_HALF &&
                 defined_by(s->fn, gt_source(s, half).value, machine_op(AMD_v_cvt_f16_f32))
             ? use_of(inst, 0)
             : 0;
}

/* The hardware may round the exact result straight to a half, which only a contraction allows. */
Operand gt_select_two_halves(Selector *s, Value low, Value high) {
  Value single = single_behind(s, high);
  if (single && single_behind(s, low) && has_opcode(s->fn, AMD_v_cvt_pk_f16_f32))
    return ALU(s, AMD_v_cvt_pk_f16_f32, gt_float_source(s, single_behind(s, low)),
               gt_float_source(s, single));
  if (!single || s->num_uses[low] > 1 || !has_opcode(s->fn, AMD_v_fma_mixhi_f16))
    return (Operand){0};
  const Inst *maker = absorbable(s, single);
  bool fuses = maker && is_multiply_add(maker->op) && (maker->flags & GPUTD_CONTRACT);
  return emit(s, AMD_v_fma_mixhi_f16,
              fuses ? as_multiply_add(s, maker) : (MultiplyAdd){.a = single},
              gt_copy(s, CLASS_VGPR, gt_source(s, low)));
}
