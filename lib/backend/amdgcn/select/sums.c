/* Sums of 32 bits in the vector unit that are more than two terms added. */
#include "backend/amdgcn/select/select.h"

enum { MAX_TERMS = 8 };

typedef struct Addends {
  Value of[CLASS_VGPR + 1][MAX_TERMS];
  unsigned count[CLASS_VGPR + 1], sums;
} Addends;

static void find_terms(const Selector *s, const Inst *sum, Addends *terms) {
  terms->sums++;
  FOR_EACH_USE (use, sum) {
    const Inst *inner = absorbable(s, use->value);
    RegClassId rc = class_for(s, use->value);
    if (inner && inner->op == OP_IADD && rc == CLASS_VGPR && terms->sums + 1 < MAX_TERMS)
      find_terms(s, inner, terms);
    else
      terms->of[rc][terms->count[rc]++] = use->value;
  }
}

/* The scalar unit adds up the scalars, wherever they stand. */
static Operand regroup(Selector *s, const Inst *sum) {
  Addends terms;
  terms.count[CLASS_SGPR] = terms.count[CLASS_VGPR] = terms.sums = 0;
  find_terms(s, sum, &terms);
  bool adds_three = has_opcode(s->fn, AMD_v_add3_u32);
  /* One instruction may take all of three terms anyway. */
  if (terms.count[CLASS_SGPR] < 2 ||
      (adds_three && terms.sums == 2 && s->fn->st->constant_bus_limit > 1))
    return (Operand){0};
  Operand total = gt_source(s, terms.of[CLASS_SGPR][0]);
  for (unsigned i = 1; i < terms.count[CLASS_SGPR]; i++)
    total = gt_add(s, total, gt_source(s, terms.of[CLASS_SGPR][i]));
  for (unsigned i = 0; i < terms.count[CLASS_VGPR]; i++) {
    Operand term = gt_source(s, terms.of[CLASS_VGPR][i]);
    if (adds_three && i + 1 < terms.count[CLASS_VGPR])
      total = ALU(s, AMD_v_add3_u32, total, term, gt_source(s, terms.of[CLASS_VGPR][++i]));
    else
      total = gt_add(s, total, term);
  }
  return gt_in_class(s, CLASS_VGPR, total);
}

/* `value`, plus or less 1 where the condition holds. */
static Operand carry_into(Selector *s, Value value, Value step, Value condition) {
  if (is_number(s->in, step, 1))
    return ALU(s, AMD_v_add_co_ci_u32, number(s, 0), gt_source(s, value), gt_source(s, condition));
  return is_number(s->in, step, UINT32_MAX) ? ALU(s, AMD_v_sub_co_ci_u32, gt_source(s, value),
                                                  number(s, 0), gt_source(s, condition))
                                            : (Operand){0};
}

/* It takes as long as the product alone. The addend's upper half does not matter. */
static Operand multiply_and_add(Selector *s, const Inst *product, Value addend) {
  Operand term = gt_source(s, addend);
  const Inst *made = info_of(s->fn, gt_source(s, result_of(product)).value)->def;
  const Inst *sum = absorbable(s, addend);
  if (made->op != machine_op(AMD_v_mul_lo_u32) || (sum && sum->op == OP_IADD))
    return (Operand){0};
  if (is_vector(s, term) && (s->num_uses[addend] > 1 || dwords_of(s->fn, term.value) > 1))
    return (Operand){0};
  Operand a = gt_source(s, use_of(product, 0)), b = gt_source(s, use_of(product, 1));
  bool is_crowded = !is_vector(s, term) && !(is_vector(s, a) && is_vector(s, b)) &&
                    s->fn->st->constant_bus_limit < 2;
  if (is_crowded || !has_opcode(s->fn, AMD_v_mad_u64_u32))
    return (Operand){0};
  term = gt_collect(s, class_for(s, addend), OPERANDS(term, gt_source(s, undefined(32))));
  return slice_of(ALU(s, AMD_v_mad_u64_u32, a, b, term), 0, 1);
}

static Operand absorb_term(Selector *s, const Inst *term, Value other) {
  if (term->op == OP_SELECT && is_number(s->in, use_of(term, 2), 0))
    return carry_into(s, other, use_of(term, 1), use_of(term, 0));
  return gt_effective_op(s, term) == OP_IMUL ? multiply_and_add(s, term, other) : (Operand){0};
}

Operand gt_select_sum(Selector *s, const Inst *inst) {
  if (inst->op == OP_SELECT) {
    const Inst *step = absorbable(s, use_of(inst, 1));
    bool counts = step && step->op == OP_IADD && use_of(step, 0) == use_of(inst, 2) &&
                  class_for(s, use_of(inst, 2)) == CLASS_VGPR;
    return counts ? carry_into(s, use_of(inst, 2), use_of(step, 1), use_of(inst, 0)) : (Operand){0};
  }
  Operand result = {0};
  bool has_inner_sum = false;
  for (unsigned i = 0; i < 2 && is_absent(result); i++) {
    const Inst *term = absorbable(s, use_of(inst, i));
    if (term && class_for(s, use_of(inst, i)) == CLASS_VGPR) {
      result = absorb_term(s, term, other_use(inst, i));
      has_inner_sum |= term->op == OP_IADD;
    }
  }
  return is_absent(result) && has_inner_sum ? regroup(s, inst) : result;
}

/* Takes a cross term off the upper half of a 64-bit product. Returns its factor beside `low`. */
static Value take_cross_term(const Selector *s, Value *high, Value low) {
  const Inst *sum = absorbable(s, *high);
  for (unsigned i = 0; sum && sum->op == OP_IADD && i < 2; i++) {
    const Inst *term = defined_by(s->in, use_of(sum, i), OP_IMUL);
    Value factor = term ? use_beside(term, low) : 0;
    if (factor) {
      *high = other_use(sum, i);
      return factor;
    }
  }
  return 0;
}

/* Expansion cannot know that a product is scalar, so this puts its pieces together again. */
Operand gt_select_long_product(Selector *s, const Inst *pack) {
  const Function *in = s->in;
  const Inst *low = defined_by(in, use_of(pack, 0), OP_LOW);
  if (!low || !has_opcode(s->fn, AMD_s_mul_u64))
    return (Operand){0};
  Value whole = use_of(low, 0), addend = 0, high = use_of(pack, 1), highs[2] = {0};
  const Inst *sum = defined_by(in, whole, OP_IADD), *wide = defined_by(in, whole, OP_UMUL_WIDE);
  for (unsigned i = 0; sum && !wide && i < 2; i++) {
    wide = defined_by(in, use_of(sum, i), OP_UMUL_WIDE);
    addend = other_use(sum, i);
  }
  for (unsigned i = 0; wide && i < 4; i++)
    if (!highs[i % 2])
      highs[i % 2] = take_cross_term(s, &high, other_use(wide, i % 2));
  const Inst *rest = defined_by(in, high, OP_HIGH);
  if (!rest || use_of(rest, 0) != whole || !(highs[0] || highs[1]))
    return (Operand){0};
  Operand factors[2];
  for (unsigned i = 0; i < 2; i++)
    factors[i] = gt_collect(
        s, CLASS_SGPR,
        OPERANDS(gt_source(s, use_of(wide, i)), highs[i] ? gt_source(s, highs[i]) : number(s, 0)));
  Operand product = ALU(s, AMD_s_mul_u64, factors[0], factors[1]);
  return addend ? ALU(s, AMD_s_add_nc_u64, product, gt_source(s, addend)) : product;
}
