/* The operands of ALU instructions. */
#include "isa/amdgcn/syntax/fields.h"

#include <math.h>

/* Results */

static void print_register_operand(Text *out, const gputd_subtarget *st, const McOperand *operand,
                                   unsigned type) {
  gt_amdgcn_print_register(out, st, operand->reg, operand->dwords);
  if (is_16_bit_type(type) && is_vector_operand(operand) && gt_has_feature(st, FEATURE_REAL_TRUE16))
    gt_text_string(out, operand->mods & MOD_HIGH ? ".h" : ".l");
}

static bool names_result(const Walk *walk) {
  const InstDesc *row = walk->row;
  bool is_exec_only = row->defs[walk->index] == TYPE_MASK && (row->flags & INST_WRITES_EXEC) &&
                      gt_has_feature(walk->st, FEATURE_NO_SDST_CMPX);
  bool is_omitted = row->defs[walk->index] == TYPE_MASK && syntax_context(walk)->omits_vcc;
  return row->defs[walk->index] && !is_exec_only && !is_omitted;
}

void gt_print_alu_result(Text *out, const Walk *walk, const McInst *inst) {
  if (names_result(walk))
    print_register_operand(out, walk->st, &inst->defs[walk->index], walk->row->defs[walk->index]);
}

bool gt_parse_alu_result(const char **at, const Walk *walk, McInst *inst) {
  if (!names_result(walk))
    return true;
  seen_by(walk)->defs[walk->index] = *at;
  return gt_take_register(at, walk, gt_mc_type_dwords(walk->st, walk->row->defs[walk->index]),
                          &inst->defs[walk->index]);
}

/* Sources */

static bool names_source(const Walk *walk) {
  const InstDesc *row = walk->row;
  return walk->index < named_sources(row) && !is_swap(row) &&
         !(syntax_context(walk)->omits_vcc && row->uses[walk->index] == TYPE_MASK);
}

/* LLVM prints the bits of such a literal, but its assembler takes only the value. */
static void print_modified_double(Text *out, const gputd_subtarget *st, uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  if (isfinite(value) && gt_mc_immediate(st, TYPE_F64, bits) == IMMEDIATE_LITERAL)
    gt_text_format(out, "%a", value);
  else
    gt_print_constant(out, st, TYPE_F64, bits);
}

static void print_bare_source(Text *out, const Walk *walk, const McOperand *use) {
  const gputd_subtarget *st = walk->st;
  unsigned source = walk->index, type = gt_mc_constant_type(walk->row, source);
  bool is_always_literal = source == literal_source(walk->row);
  if (use->kind == MC_REG)
    print_register_operand(out, st, use, walk->row->uses[source]);
  else if (type == TYPE_CODE)
    gt_print_attribute(out, source, use->imm);
  else if ((use->mods & MOD_LITERAL) && syntax_context(walk)->symbolic)
    gt_text_string(out, syntax_context(walk)->symbolic);
  else if (is_always_literal && source != 0)
    gt_text_format(out, "0x%x", literal_bits(type, use->imm));
  else if ((use->mods & MOD_LITERAL) && !is_always_literal &&
           gt_mc_immediate(st, type, use->imm) == IMMEDIATE_INLINE)
    gt_text_format(out, "lit(0x%x)", literal_bits(type, use->imm));
  else if (type == TYPE_F64 && (use->mods & (MOD_NEG | MOD_ABS)))
    print_modified_double(out, st, use->imm);
  else
    gt_print_constant(out, st, type, use->imm);
}

void gt_print_alu_source(Text *out, const Walk *walk, const McInst *inst) {
  if (!names_source(walk))
    return;
  const McOperand *use = &inst->uses[walk->index];
  bool are_in_lists = inst->format == FORMAT_VOP3P && walk->row->kind != KIND_MIXED;
  unsigned mods = are_in_lists ? 0 : use->mods;
  /* A minus sign would become part of a constant. */
  bool is_spelled_out = (mods & (MOD_NEG | MOD_ABS)) == MOD_NEG && use->kind == MC_IMM;
  const char *bar = mods & MOD_ABS ? "|" : "";
  if (mods & MOD_NEG)
    gt_text_string(out, is_spelled_out ? "neg(" : "-");
  gt_text_string(out, mods & MOD_SEXT ? "sext(" : bar);
  print_bare_source(out, walk, use);
  gt_text_string(out, is_spelled_out || (mods & MOD_SEXT) ? ")" : bar);
}

/* Before a constant, a minus sign is part of it. */
static bool take_negation(const char **at, const gputd_subtarget *st) {
  const char *next = *at;
  if (!gt_take_mark(&next, '-'))
    return false;
  const char *after = next;
  if (!gt_is_at_register(next, st) && !gt_take_mark(&after, '|') && !take_key(&after, "abs", '('))
    return false;
  *at = next;
  return true;
}

static bool take_bare_source(const char **at, const Walk *walk, bool is_between_bars,
                             McOperand *use) {
  unsigned type = walk->row->uses[walk->index], dwords = gt_mc_type_dwords(walk->st, type);
  if (type == TYPE_CODE)
    return gt_take_attribute(at, walk, use);
  if (gt_is_at_register(*at, walk->st))
    return gt_take_register(at, walk, dwords, use);
  type = gt_mc_constant_type(walk->row, walk->index);
  bool is_read = gt_take_constant(at, walk, type, is_between_bars, use);
  use->dwords = (uint8_t)dwords;
  return is_read;
}

bool gt_parse_alu_source(const char **at, const Walk *walk, McInst *inst) {
  if (!names_source(walk))
    return true;
  const char *start = seen_by(walk)->uses[walk->index] = *at;
  McOperand *use = &inst->uses[walk->index];
  bool has_neg = take_key(at, "neg", '('), has_minus = !has_neg && take_negation(at, walk->st);
  bool has_abs = take_key(at, "abs", '('), has_bars = !has_abs && gt_take_mark(at, '|');
  bool has_sext = take_key(at, "sext", '(');
  if (!take_bare_source(at, walk, has_bars, use))
    return false;
  unsigned mods = (has_neg || has_minus ? MOD_NEG : 0) | (has_abs || has_bars ? MOD_ABS : 0) |
                  (has_sext ? MOD_SEXT : 0);
  if (mods && inst->format == FORMAT_VOP3P && walk->row->kind != KIND_MIXED)
    return gt_reject(walk->reader, start, "this instruction has neg_lo and neg_hi instead");
  use->mods |= mods;
  return (!has_sext || gt_expect_mark(at, walk->reader, ')')) &&
         (!(mods & MOD_ABS) || gt_expect_mark(at, walk->reader, has_bars ? '|' : ')')) &&
         (!has_neg || gt_expect_mark(at, walk->reader, ')'));
}
