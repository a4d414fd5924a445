/* Operations on two elements of a vector at once. They are taken apart right afterwards, which
 * costs nothing where the next operation puts them together again. */
#include "ir/build/building.h"

enum { HALF_SIGNS = (int32_t)0x80008000 };

static Op packed_form(const Function *fn, gputd_op op, unsigned bits) {
#define AS_ENTRY(op) [OP_##op] = OP_PK_##op
  static const uint8_t forms[NUM_IR_OPS] = {
      AS_ENTRY(IADD), AS_ENTRY(ISUB),          AS_ENTRY(IMUL), AS_ENTRY(UMIN), AS_ENTRY(UMAX),
      AS_ENTRY(SMIN), AS_ENTRY(SMAX),          AS_ENTRY(SHL),  AS_ENTRY(LSHR), AS_ENTRY(ASHR),
      AS_ENTRY(FADD), AS_ENTRY(FSUB),          AS_ENTRY(FMUL), AS_ENTRY(FMA),  AS_ENTRY(FMIN),
      AS_ENTRY(FMAX), [OP_FMULADD] = OP_PK_FMA};
  const Target *target = fn->module->target;
  if (is_target_op(op) || !target->has_packed_op || (bits != 16 && bits != 32))
    return OP_NONE;
  if (has_trait(op, IS_BITWISE))
    return bits == 16 ? (Op)op : OP_NONE;
  return forms[op] && target->has_packed_op(fn->st, forms[op], 2 * bits) ? forms[op] : OP_NONE;
}

/* The dword whose halves the two are, or 0. */
static Value common_dword(const Function *fn, Value low, Value high) {
  const Inst *first = defined_by(fn, low, OP_TRUNC), *second = defined_by(fn, high, OP_TRUNC);
  const Inst *shift = second ? defined_by(fn, use_of(second, 0), OP_LSHR) : NULL;
  bool are_halves = first && shift && use_of(shift, 0) == use_of(first, 0) &&
                    bits_of(fn, use_of(first, 0)) == 32 && is_number(fn, use_of(shift, 1), 16);
  return are_halves ? use_of(first, 0) : 0;
}

static Value joined(Emitter *e, Value low, Value high) {
  if (bits_of(e->fn, low) == 32)
    return pack(e, low, high);
  const Inst *first = defined_by(e->fn, low, OP_FNEG), *second = defined_by(e->fn, high, OP_FNEG);
  if (first && second)
    return op2k(e, OP_XOR, joined(e, use_of(first, 0), use_of(second, 0)), (uint32_t)HALF_SIGNS);
  Value whole = common_dword(e->fn, low, high);
  if (whole)
    return whole;
  Value below = convert(e, OP_ZEXT, 32, low);
  return op2(e, OP_OR, below, op2k(e, OP_SHL, convert(e, OP_ZEXT, 32, high), 16));
}

/* OP_NONE for whatever gputd_build_op must build, or refuse. */
static Op choose_form(const Function *fn, gputd_op op, const Value *const operands[3]) {
  unsigned bits = operands[0] ? gputd_value_bits(fn, operands[0][0]) : 0;
  Op form = packed_form(fn, op, bits);
  bool has_variable[2] = {false, false};
  for (unsigned i = 0; form && i < 3; i++) {
    if ((operands[i] != NULL) != (i < gt_op_arity(form)))
      return OP_NONE;
    for (unsigned side = 0; operands[i] && side < 2; side++) {
      if (gputd_value_bits(fn, operands[i][side]) != bits)
        return OP_NONE;
      has_variable[side] |= is_variable(operands[i][side]);
    }
  }
  return has_variable[0] && has_variable[1] ? form : OP_NONE;
}

/* Returns whether the two are still to be built, one by one. */
static bool build_packed(Function *fn, gputd_op op, unsigned flags, const Value *const operands[3],
                         Value *results) {
  GUARD_KERNEL(fn, false);
  require(fn, results, "a pair has nowhere to put its results");
  Expr x = {(uint16_t)choose_form(fn, op, operands),
            flags & (GPUTD_CONTRACT | GPUTD_NO_NANS | GPUTD_NO_SIGNED_ZEROS),
            0,
            {0}};
  if (!x.op)
    return true;
  Emitter *e = open_builder(fn);
  for (unsigned i = 0; i < 3 && operands[i]; i++)
    x.use[i] = joined(e, operands[i][0], operands[i][1]);
  x.bits = bits_of(fn, x.use[0]);
  Value both = gt_emit(e, x);
  results[0] = x.bits == 64 ? low_half(e, both) : convert(e, OP_TRUNC, 16, both);
  results[1] =
      x.bits == 64 ? high_half(e, both) : convert(e, OP_TRUNC, 16, op2k(e, OP_LSHR, both, 16));
  return false;
}

void gputd_build_pair_op(gputd_kernel *kernel, gputd_op op, unsigned flags, const gputd_value *a,
                         const gputd_value *b, const gputd_value *c, gputd_value *results) {
  Value built[2] = {0};
  bool is_left =
      build_packed(kernel, op, flags, (const Value *[]){a, b, c}, results ? built : NULL);
  for (unsigned i = 0; is_left && i < 2; i++)
    built[i] = gputd_build_op(kernel, op, flags, a ? a[i] : 0, b ? b[i] : 0, c ? c[i] : 0);
  if (results)
    memcpy(results, built, sizeof built);
}
