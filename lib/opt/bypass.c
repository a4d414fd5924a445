/* A 64-bit division costs five times a 32-bit one, and most are of a size_t that is small. So each
 * becomes an `if` that takes the short way when both operands are below 2^32. */
#include "ir/emit.h"
#include "ir/subdivide.h"
#include "opt/passes.h"

static bool is_extended_dword(const Function *fn, Value value) {
  const Inst *extension = defined_by(fn, value, OP_SEXT);
  return extension && bits_of(fn, use_of(extension, 0)) <= 32;
}

/* The pass "expand" needs no branch for a constant divisor or a short dividend. */
static bool is_long_division(const Function *fn, const Inst *inst) {
  bool is_signed = inst->op == OP_SDIV || inst->op == OP_SREM;
  if (!is_signed && inst->op != OP_UDIV && inst->op != OP_UREM)
    return false;
  Value dividend = use_of(inst, 0);
  return bits_of(fn, dividend) == 64 && is_variable(dividend) && is_variable(use_of(inst, 1)) &&
         active_bits(fn, dividend) > 32 && !(is_signed && is_extended_dword(fn, dividend));
}

static Value divide_dwords(Emitter *e, const Inst *division) {
  Op op = division->op == OP_UDIV || division->op == OP_SDIV ? OP_UDIV : OP_UREM;
  Value dividend = convert(e, OP_TRUNC, 32, use_of(division, 0));
  Value divisor = convert(e, OP_TRUNC, 32, use_of(division, 1));
  return convert(e, OP_ZEXT, 64, op2(e, op, dividend, divisor));
}

/* Leaves `e` at the join. */
static void add_bypass(Subdivision *parts, Emitter *e, Inst *division) {
  Function *fn = e->fn;
  Inst *phi = new_inst(fn, OP_PHI, 1, 2);
  Value either = op2(e, OP_OR, use_of(division, 0), use_of(division, 1));
  Value upper_bits = convert(e, OP_TRUNC, 32, op2k(e, OP_LSHR, either, 32));
  gt_append_branch(fn, e->block, op2k(e, OP_IEQ, upper_bits, 0));

  uint32_t fork = e->block, join = gt_add_part(parts, fork);
  for (unsigned arm = 0; arm < 2; arm++) {
    e->block = gt_add_part(parts, fork);
    uses_of(phi)[arm].value = arm ? gt_emit(e, expr_of(fn, division)) : divide_dwords(e, division);
    gt_add_successor(fn, LANE, fork, e->block);
    gt_add_successor(fn, LANE, e->block, join);
  }
  *defs_of(phi) = *defs_of(division);
  append_inst(fn, join, phi);
  e->block = join;
}

void gt_bypass_long_divisions(Function *fn, Arena *scratch) {
  Expansion bypass = {.applies = is_long_division, .expand = add_bypass};
  uint32_t first = first_block_to_expand(fn, bypass);
  if (first < fn->blocks.count)
    gt_expand_into_blocks(fn, scratch, first, bypass);
}
