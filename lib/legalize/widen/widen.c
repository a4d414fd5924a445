/* Leaves only values of 1, 32 and 64 bits, and only logic on those of 1. A narrow value lives in
 * the low bits of a wide one. The rest may hold anything, and is extended only for the operations
 * that would notice. */
#include "legalize/widen/widen.h"
#include "opt/products.h"

static unsigned legal_width(unsigned bits) {
  return bits <= 32 ? 32 : 64;
}

static bool is_legal_width(unsigned bits) {
  return bits == 1 || bits == 32 || bits == 64;
}

Value gt_widened(Emitter *e, Value old) {
  unsigned bits = bits_of(e->fn, old);
  if (!is_constant(old) || is_legal_width(bits))
    return rewritten(e, old);
  /* Small negative numbers stay small, and so stay inline constants. */
  return is_undefined(old) ? undefined(legal_width(bits))
                           : constant(e->fn, legal_width(bits), (uint64_t)signed_value(e->fn, old));
}

static Value sign_extend_from(Emitter *e, Value value, unsigned bits) {
  assert(bits <= bits_of(e->fn, value));
  unsigned spare = bits_of(e->fn, value) - bits;
  if (active_bits(e->fn, value) < bits)
    return value;
  return op2k(e, OP_ASHR, op2k(e, OP_SHL, value, spare), spare);
}

Value gt_widen_operand(Emitter *e, unsigned op, Value old) {
  unsigned bits = bits_of(e->fn, old);
  Value value = gt_widened(e, old);
  bool is_signed = has_trait(op, SIGN_EXTENDS);
  if (bits == 1)
    return choose(e, value, dword(e, is_signed ? UINT32_MAX : 1), dword(e, 0));
  if (is_signed)
    return sign_extend_from(e, value, bits);
  return has_trait(op, ZERO_EXTENDS) ? op2k(e, OP_AND, value, low_mask(bits)) : value;
}

static Value clamp_signed(Emitter *e, Value value, unsigned bits) {
  return op2k(e, OP_SMAX, op2k(e, OP_SMIN, value, low_mask(bits - 1)), ~low_mask(bits - 1));
}

static Value widen_high_product(Emitter *e, const Expr *x, unsigned bits) {
  if (bits <= 16)
    return op2k(e, OP_LSHR, op2(e, OP_IMUL, x->use[0], x->use[1]), bits);
  return op2(e, x->op, op2k(e, OP_SHL, x->use[0], x->bits - bits), x->use[1]);
}

static Value widen_funnel_shift(Emitter *e, const Expr *x, unsigned bits) {
  Value low = op2k(e, OP_SHL, x->use[1], x->bits - bits);
  Value amount = op2k(e, OP_UREM, op2k(e, OP_AND, x->use[2], low_mask(bits)), bits);
  if (x->op == OP_FSHR)
    amount = op2k(e, OP_IADD, amount, x->bits - bits);
  return op3(e, x->op, x->use[0], low, amount);
}

/* `x` has wide operands, and stands for an operation on `bits` bits. */
static Value compute_narrow(Emitter *e, const Expr *x, unsigned bits) {
  Value a = x->use[0], b = x->use[1];
  switch (x->op) {
  case OP_UMULH:
  case OP_SMULH:
    return widen_high_product(e, x, bits);
  case OP_UADD_SAT:
    return op2k(e, OP_UMIN, op2(e, OP_IADD, a, b), low_mask(bits));
  case OP_SADD_SAT:
  case OP_SSUB_SAT:
    return clamp_signed(e, op2(e, x->op == OP_SADD_SAT ? OP_IADD : OP_ISUB, a, b), bits);
  case OP_FSHL:
  case OP_FSHR:
    return widen_funnel_shift(e, x, bits);
  case OP_CTLZ:
    return op2k(e, OP_ISUB, gt_emit(e, *x), x->bits - bits);
  case OP_CTTZ:
    a = op2k(e, OP_OR, a, UINT64_C(1) << bits);
    return gt_emit(e, (Expr){OP_CTTZ, GPUTD_NOT_ZERO, x->bits, {a}});
  case OP_BITREVERSE:
  case OP_BSWAP:
    return op2k(e, OP_LSHR, gt_emit(e, *x), x->bits - bits);
  case OP_IMUL:
    return bits <= 24 && !is_constant(b) ? op2(e, OP_UMUL24, a, b) : gt_emit(e, *x);
  default:
    return gt_emit(e, *x);
  }
}

static bool is_logic(unsigned op) {
  return has_trait(op, IS_BITWISE) || op == OP_SELECT;
}

static Value widen_integer(Emitter *e, const Expr *old) {
  const Function *fn = e->fn;
  unsigned bits = bits_of(fn, old->use[0]), op = old->op;
  if (bits == 1 && is_equality(op)) {
    Value differs = op2(e, OP_XOR, gt_widened(e, old->use[0]), gt_widened(e, old->use[1]));
    return op == OP_INE ? differs : invert(e, differs);
  }
  Expr x = {old->op, old->flags & GPUTD_NOT_ZERO, legal_width(old->bits), {0}};
  bool is_shift = gt_op_infos[op].signature == SIGNATURE_SHIFT;
  for (unsigned i = 0; i < 3 && old->use[i]; i++)
    x.use[i] = gt_widen_operand(e, is_shift && i ? OP_ZEXT : op, old->use[i]);
  if (is_comparison(op))
    return op2(e, op, x.use[0], x.use[1]);
  Value result = is_legal_width(bits) && bits > 1 ? gt_emit(e, x) : compute_narrow(e, &x, bits);
  return old->bits == 1 ? op2k(e, OP_INE, op2k(e, OP_AND, result, 1), 0) : result;
}

static Value widen_operation(Emitter *e, Expr old) {
  bool reads_half = has_trait(old.op, READS_FLOAT) && bits_of(e->fn, old.use[0]) == 16;
  if (reads_half || (has_trait(old.op, MAKES_FLOAT) && old.bits == 16))
    return gt_widen_half(e, &old);
  if (!is_logic(old.op))
    return widen_integer(e, &old);
  for (unsigned i = 0; i < 3 && old.use[i]; i++)
    old.use[i] = gt_widened(e, old.use[i]);
  /* A mask clears the spare bits too, which may save extending its result. */
  if (old.op == OP_AND && is_constant(old.use[1]))
    old.use[1] = op2k(e, OP_AND, old.use[1], low_mask(old.bits));
  return op3(e, old.op, old.use[0], old.use[1], old.use[2]);
}

static bool is_legal(const Function *fn, const Inst *inst) {
  unsigned bits = bits_of(fn, result_of(inst)), op = inst->op;
  if (is_logic(op))
    return is_legal_width(bits);
  FOR_EACH_USE (use, inst)
    if (bits_of(fn, use->value) != 32 && bits_of(fn, use->value) != 64)
      return false;
  return bits == 32 || bits == 64 || is_test(op);
}

static void widen_phi(Emitter *e, const Inst *old) {
  Function *fn = e->fn;
  Inst *phi = new_inst(fn, OP_PHI, 1, old->num_uses);
  Value result = new_value(fn, legal_width(bits_of(fn, result_of(old))), UNCLASSIFIED);
  defs_of(phi)->value = result;
  /* The rewrite replaces the other operands. */
  for (unsigned i = 0; i < old->num_uses; i++)
    uses_of(phi)[i].value =
        is_constant(use_of(old, i)) ? gt_widened(e, use_of(old, i)) : use_of(old, i);
  replace_value(e, result_of(old), gt_keep_phi(e, phi));
}

/* Every use must see the same value, which an undefined one does not promise. */
static Value frozen(Emitter *e, Value value) {
  return is_undefined(value) ? like(e, value, 0) : value;
}

static void visit(Emitter *e, Inst *inst) {
  const Function *fn = e->fn;
  /* The no-wrap flags would keep equal values apart. Only a disjoint constant still matters. */
  if (is_pure(inst->op) && (inst->op != OP_OR || !is_constant(use_of(inst, 1))))
    inst->flags &= (uint16_t)~(GPUTD_NO_SIGNED_WRAP | GPUTD_NO_UNSIGNED_WRAP);
  if (has_trait(inst->op, HAS_ADDRESS))
    gt_widen_access(e, inst);
  else if (inst->op == OP_KNOWN_UNIFORM)
    replace_value(e, result_of(inst), boolean(false));
  else if (is_freeze(fn, inst))
    replace_value(e, result_of(inst), frozen(e, gt_widened(e, use_of(inst, 0))));
  else if (inst->op == OP_PHI && !is_legal_width(bits_of(fn, result_of(inst))))
    widen_phi(e, inst);
  else if (is_pure(inst->op) && !is_legal(fn, inst))
    replace_value(e, result_of(inst), widen_operation(e, expr_of(fn, inst)));
  else if (inst->op == OP_IMUL && fn->module->optimize && is_variable(use_of(inst, 0)) &&
           is_variable(use_of(inst, 1)))
    gt_keep_product(e, e->pass, inst);
  else
    gt_keep(e, inst);
}

void gt_widen(Function *fn, Arena *scratch) {
  Emitter e = {.fn = fn,
               .scratch = scratch,
               .unchanged = UNCHANGED_STAYS,
               .pass = NEW(scratch, KnownProducts)};
  gt_rewrite(&e, visit);
}
