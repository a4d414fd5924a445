/* Packed instructions, which do one operation on two halves or on two singles. Each side of the
 * result may read either side of a source. */
#include "backend/amdgcn/passes.h"
#include "backend/amdgcn/select/select.h"
#include "ir/emit.h"

#include "td/amdgcn/selection.def"

typedef struct PackedForms {
  uint16_t of_halves, of_singles, of_one_single;
} PackedForms;

#define AS_ROW(op, halves, singles, one) [OP_##op] = {AMD_##halves, AMD_##singles, AMD_##one},
static const PackedForms packed_forms[NUM_IR_OPS] = {PACKED_FORMS(AS_ROW)};

bool gt_amdgcn_has_packed_op(const gputd_subtarget *st, Op op, unsigned bits) {
  return gt_mc_has_opcode(st,
                          bits == 32 ? packed_forms[op].of_halves : packed_forms[op].of_singles);
}

/* An operation, after a sum has taken in its product. */
typedef struct PackedOp {
  unsigned op, count;
  Value operands[3];
  bool negates[3];
} PackedOp;

static PackedOp describe(const Selector *s, const Inst *inst) {
  bool subtracts = inst->op == OP_PK_FSUB;
  for (unsigned i = 0; i < 2 && (subtracts || inst->op == OP_PK_FADD); i++) {
    const Inst *product = absorbable(s, use_of(inst, i));
    if (product && product->op == OP_PK_FMUL && (inst->flags & product->flags & GPUTD_CONTRACT))
      return (PackedOp){OP_PK_FMA,
                        3,
                        {use_of(product, 0), use_of(product, 1), other_use(inst, i)},
                        {false, subtracts && i == 1, subtracts && i == 0}};
  }
  Expr x = expr_of(s->in, inst);
  bool is_shift = x.op == OP_PK_SHL || x.op == OP_PK_LSHR || x.op == OP_PK_ASHR;
  return (PackedOp){
      x.op, inst->num_uses, {x.use[is_shift], x.use[!is_shift], x.use[2]}, {false, subtracts}};
}

static unsigned selecting(bool low_reads_high, bool high_reads_high) {
  return (low_reads_high ? OPERAND_HIGH : 0) | (high_reads_high ? 0 : OPERAND_LOW);
}

/* Halves */

/* Chips disagree on what a constant means as a pair, so it goes to a register. */
static Operand halves_source(Selector *s, Value value, bool is_float) {
  const Inst *negation = is_float ? defined_by(s->in, value, OP_XOR) : NULL;
  bool negates = negation && is_number(s->in, use_of(negation, 1), 0x80008000);
  value = negates ? use_of(negation, 0) : value;
  bool reads_high[2];
  Operand source = gt_source(s, gt_source_of_halves(s, value, reads_high));
  if (is_constant(source.value))
    source = gt_in_class(s, CLASS_SGPR, source);
  source.flags |= selecting(reads_high[0], reads_high[1]) | (negates ? OPERAND_NEG : 0);
  return source;
}

static Operand select_halves(Selector *s, const PackedOp *p, bool may_signal) {
  unsigned opcode = packed_forms[p->op].of_halves;
  Operand sources[3];
  for (unsigned i = 0; i < p->count; i++) {
    sources[i] = halves_source(s, p->operands[i], gt_inst_descs[opcode].defs[0] == TYPE_V2F16);
    sources[i].flags ^= p->negates[i] ? OPERAND_NEG : 0;
    /* A minimum would return a signalling NaN, and not the other operand. */
    unsigned maker = op_of(s->in, p->operands[i]);
    if (may_signal && (maker < OP_PK_FADD || maker > OP_PK_FMAX))
      sources[i] = ALU(s, AMD_v_pk_max_f16, sources[i], sources[i]);
  }
  return *defs_of(gt_alu_inst(s, opcode, sources, p->count, 0));
}

/* Singles */

typedef struct Singles {
  Value whole;
  Operand sides[2]; /* With their modifiers. */
} Singles;

static Singles singles_of(Selector *s, Value value, bool negates) {
  const Inst *parts = defined_by(s->in, value, OP_PACK);
  Singles singles = {.whole = value};
  for (unsigned i = 0; i < 2; i++) {
    singles.sides[i] = parts ? gt_float_source(s, use_of(parts, i)) : gt_half(s, value, i);
    singles.sides[i].flags ^= negates ? OPERAND_NEG : 0;
  }
  return singles;
}

static bool share_aligned_pair(const Selector *s, const Operand sides[2]) {
  return is_variable(sides[0].value) && sides[0].value == sides[1].value &&
         sides[0].first / 2 == sides[1].first / 2 &&
         (sides[0].first | 1U) < dwords_of(s->fn, sides[0].value);
}

/* The vector moves that would bring the two together. A value that nothing else needs can be made
 * in its place, and a pair from another block has been put together there. */
static unsigned moves_for(const Selector *s, const Singles *singles) {
  const Inst *parts = defined_by(s->in, singles->whole, OP_PACK);
  const Operand *sides = singles->sides;
  if ((sides[0].flags | sides[1].flags) & OPERAND_ABS)
    return 2;
  if (!parts || share_aligned_pair(s, sides) ||
      (!is_vector(s, sides[0]) && !is_vector(s, sides[1])) ||
      info_of(s->in, singles->whole)->block != s->generic_block || s->num_uses[singles->whole] > 2)
    return 0;
  unsigned moves = 0;
  for (unsigned i = 0; i < (is_same(sides[0], sides[1]) ? 1U : 2U); i++)
    moves += !is_vector(s, sides[i]) || dwords_of(s->fn, sides[i].value) > 1 ||
             s->num_uses[use_of(parts, i)] > (is_same(sides[0], sides[1]) ? 2 : 1);
  return moves;
}

/* OPERAND_ABS stands for another sign in the upper side. */
static Operand singles_source(Selector *s, const Singles *singles, bool negates) {
  Operand low = singles->sides[0], high = singles->sides[1], both;
  unsigned signs =
      (low.flags & OPERAND_NEG) | ((low.flags ^ high.flags) & OPERAND_NEG ? OPERAND_ABS : 0);
  bool is_elsewhere =
      is_variable(singles->whole) && info_of(s->in, singles->whole)->block != s->generic_block;
  RegClassId rc = is_vector(s, low) || is_vector(s, high) ? CLASS_VGPR : CLASS_SGPR;
  bool has_absolute = (low.flags | high.flags) & OPERAND_ABS;
  low.flags = high.flags = 0;
  if (!has_absolute && share_aligned_pair(s, singles->sides)) {
    both = slice_of(whole_value(s->fn, low.value), low.first & ~1U, 2);
    both.flags = selecting(low.first % 2, high.first % 2);
  } else if (has_absolute || is_elsewhere) {
    both = gt_source(s, singles->whole);
    signs = negates ? OPERAND_NEG : 0;
  } else if (is_same(low, high)) {
    both = gt_collect(s, rc, OPERANDS(low, gt_source(s, undefined(32))));
    if (is_constant(low.value) && immediate_kind(s->fn, low, TYPE_F32) == IMMEDIATE_INLINE)
      both = immediate(s->fn, 2, constant_value(s->fn, low.value));
    both.flags = OPERAND_LOW;
  } else {
    both = gt_collect(s, rc, OPERANDS(low, high));
  }
  both.flags |= signs;
  return both;
}

/* Some chips give the lower side an upper single rightly only from the first source. All these
 * operations may exchange the first two. Returns whether the sources will do. */
static bool avoid_erratum(const Selector *s, Operand *sources, unsigned count) {
  if (!misreads_packed_high_floats(s->fn->st))
    return true;
  if (sources[1].flags & OPERAND_HIGH) {
    Operand first = sources[0];
    sources[0] = sources[1];
    sources[1] = first;
  }
  return !((sources[1].flags | sources[count - 1].flags) & OPERAND_HIGH);
}

static Operand select_singles(Selector *s, const PackedOp *p) {
  Singles singles[3];
  Operand sources[3], sides[2];
  unsigned moves = 0;
  for (unsigned i = 0; i < p->count; i++) {
    singles[i] = singles_of(s, p->operands[i], p->negates[i]);
    moves += moves_for(s, &singles[i]);
  }
  for (unsigned i = 0; moves < 2 && i < p->count; i++)
    sources[i] = singles_source(s, &singles[i], p->negates[i]);
  if (moves < 2 && avoid_erratum(s, sources, p->count))
    return *defs_of(gt_alu_inst(s, packed_forms[p->op].of_singles, sources, p->count, 0));
  for (unsigned side = 0; side < 2; side++) {
    for (unsigned i = 0; i < p->count; i++)
      sources[i] = singles[i].sides[side];
    sides[side] = *defs_of(gt_alu_inst(s, packed_forms[p->op].of_one_single, sources, p->count, 0));
  }
  return gt_collect(s, CLASS_VGPR, sides, 2);
}

Operand gt_select_packed(Selector *s, const Inst *inst) {
  unsigned bits = bits_of(s->in, result_of(inst));
  if (!gt_amdgcn_has_packed_op(s->fn->st, inst->op, bits))
    gt_fail_in(s->fn, GPUTD_ERROR_UNSUPPORTED, "%s has no %s on %u bits", s->fn->st->name,
               op_info(inst->op)->name, bits);
  PackedOp p = describe(s, inst);
  bool picks = inst->op == OP_PK_FMIN || inst->op == OP_PK_FMAX;
  return bits == 64 ? select_singles(s, &p)
                    : select_halves(s, &p, picks && !(inst->flags & GPUTD_NO_NANS));
}
