/* Constants: how they are printed, and what a number becomes in an operand of each type. */
#include "isa/amdgcn/syntax/fields.h"

#include "target/properties.h"

#include <math.h>

/* By code, from CODE_FIRST_FLOAT on. LLVM gives 1 / (2 pi) more digits in a double. */
static const char inline_floats[][11] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                         "-2.0", "4.0",  "-4.0", "0.15915494"};
static const char INV_2PI_AS_DOUBLE[] = "0.15915494309189532";

void gt_print_constant(Text *out, const gputd_subtarget *st, unsigned type, uint64_t value) {
  unsigned code = gt_mc_constant_code(st, type, value);
  if (code == CODE_LITERAL)
    gt_text_format(out, "0x%x", literal_bits(type, value));
  else if (code == CODE_INV_2PI && value > UINT32_MAX)
    gt_text_string(out, INV_2PI_AS_DOUBLE);
  else if (code >= CODE_FIRST_FLOAT)
    gt_text_string(out, inline_floats[code - CODE_FIRST_FLOAT]);
  else
    gt_text_format(out, "%d",
                   code < CODE_MINUS_ONE ? (int)code - CODE_ZERO : CODE_MINUS_ONE - 1 - (int)code);
}

static uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/* Rounds a double to nearest even. False if it overflows, or loses bits as a denormal. */
static bool narrow(uint64_t wide, unsigned exponent_bits, unsigned fraction_bits, uint64_t *bits) {
  uint64_t sign = wide >> 63 << (exponent_bits + fraction_bits);
  int64_t exponent = (int64_t)(wide >> 52 & 2047) - 1023 + (int64_t)low_mask(exponent_bits - 1);
  uint64_t significand = (wide & low_mask(52)) | UINT64_C(1) << 52;
  unsigned shift = (unsigned)MIN(52 - fraction_bits + MAX(1 - exponent, 0), 63);
  uint64_t kept = significand >> shift, lost = significand & low_mask(shift);
  kept += lost + (kept & 1) > UINT64_C(1) << (shift - 1);
  uint64_t size = wide << 1 ? ((uint64_t)MAX(exponent - 1, 0) << fraction_bits) + kept : 0;
  *bits = sign | size;
  bool underflows = wide << 1 && lost && size >> fraction_bits == 0;
  return !underflows && size >> fraction_bits < low_mask(exponent_bits);
}

static bool fits(int64_t value, unsigned bits) {
  return value == sign_extend((uint64_t)value, bits) || (uint64_t)value >> bits == 0;
}

static bool is_inline(const Walk *walk, unsigned type, uint64_t bits) {
  return gt_mc_constant_code(walk->st, type, bits) != CODE_LITERAL;
}

/* These return NULL, or a problem. */

static const char *from_real(const Walk *walk, unsigned type, double real, McOperand *operand) {
  uint64_t wide = bits_of(real);
  if (gt_mc_constant_bits(walk->st, type) == 64) {
    /* A literal is a double's upper half. */
    operand->imm = is_inline(walk, type, wide) ? wide : wide >> 32 << 32;
    return type == TYPE_F64 || is_inline(walk, type, wide)
               ? NULL
               : "a 64-bit integer operand takes a float only if it is an inline constant";
  }
  bool is_bfloat = type == TYPE_BF16 || type == TYPE_V2BF16;
  bool is_half = type == TYPE_F16 || type == TYPE_V2F16;
  bool is_narrowed = narrow(wide, is_half ? 5 : 8,
                            is_half     ? 10
                            : is_bfloat ? 7
                                        : 23,
                            &operand->imm);
  /* The hardware's 1 / (2 pi) is cut off, and not rounded. */
  if (is_bfloat && fabs(real - 0.15915494) < 1e-8)
    operand->imm = gt_mc_constant_value(walk->st, type, CODE_INV_2PI);
  unsigned code = gt_mc_constant_code(walk->st, type, operand->imm);
  if (type == TYPE_B16 && (code < CODE_FIRST_FLOAT || code == CODE_LITERAL))
    is_narrowed = narrow(wide, 5, 10, &operand->imm);
  return is_narrowed ? NULL : "this float is beyond the range of its operand";
}

static const char *from_integer(const Walk *walk, unsigned type, int64_t value,
                                McOperand *operand) {
  unsigned bits = gt_mc_constant_bits(walk->st, type);
  operand->imm = (uint64_t)value & low_mask(bits);
  if (bits == 16)
    return fits(value, 16) ? NULL : "this operand has only 16 bits";
  if (bits == 64 && is_inline(walk, type, operand->imm) && !(operand->mods & MOD_LITERAL))
    return NULL;
  if (bits == 64) {
    operand->imm = literal_value(walk->row, type, (uint32_t)value);
    operand->mods |= is_inline(walk, type, operand->imm) ? MOD_LITERAL : 0;
  }
  return fits(value, 32) ? NULL : "a literal has only 32 bits";
}

static const char *from_symbol(const Walk *walk, unsigned type, Expression value,
                               McOperand *operand) {
  if (seen_by(walk)->symbol.symbol.length)
    return "an instruction has only one literal";
  seen_by(walk)->symbol = value;
  operand->mods |= MOD_LITERAL;
  return type == TYPE_CODE || walk->row->space ? "this operand cannot be a symbol" : NULL;
}

bool gt_take_constant(const char **at, const Walk *walk, unsigned type, bool is_between_bars,
                      McOperand *operand) {
  const char *start = *at;
  if (!*gt_peek_name(start).start)
    return gt_reject(walk->reader, start, "an operand is missing");
  bool is_literal = take_key(at, "lit", '(');
  if (gt_is_at_register(*at, walk->st))
    return gt_reject(walk->reader, *at, "expected a constant");
  Expression value;
  if (!(is_between_bars && !is_literal ? gt_take_term : gt_take_expression)(at, walk->reader,
                                                                            &value) ||
      (is_literal && !gt_expect_mark(at, walk->reader, ')')))
    return false;
  *operand = mc_immediate(0, gt_mc_type_dwords(walk->st, type));
  operand->mods = is_literal ? MOD_LITERAL : 0;
  const char *problem = value.symbol.length ? from_symbol(walk, type, value, operand)
                        : value.is_real     ? from_real(walk, type, value.real, operand)
                                            : from_integer(walk, type, value.integer, operand);
  if (walk->row == &gt_inst_descs[AMD_v_pk_fmac_f16] && packed_fmac_repeats_floats(walk->st) &&
      gt_mc_constant_code(walk->st, type, operand->imm) >= CODE_FIRST_FLOAT)
    operand->mods = MOD_LITERAL;
  return !problem || gt_reject(walk->reader, start, "%s", problem);
}
