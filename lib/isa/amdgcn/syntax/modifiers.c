/* What follows the operands of a vector ALU instruction, but for SDWA and DPP. */
#include "isa/amdgcn/syntax/fields.h"
#include "target/properties.h"

/* Fields that their name spells */

void gt_print_flag(Text *out, const Walk *walk, const McInst *inst) {
  if (all_flags(inst) & walk->field->argument)
    gt_text_string(out, walk->field->name);
}

bool gt_parse_flag(const char **at, const Walk *walk, McInst *inst) {
  Word name = gt_peek_name(*at);
  if (gt_take_name(at, walk->field->name))
    add_flags(inst, walk->field->argument);
  else if (gt_strip_prefix(&name, "no") && word_is(name, walk->field->name))
    *at = word_end(name);
  return true;
}

void gt_print_byte(Text *out, const Walk *walk, const McInst *inst) {
  print_named(out, walk->field->name, ((const uint8_t *)inst)[walk->field->argument]);
}

bool gt_parse_byte(const char **at, const Walk *walk, McInst *inst) {
  uint8_t *byte = (uint8_t *)inst + walk->field->argument;
  uint32_t number = *byte;
  bool is_read = take_named(at, walk, walk->field->name, 15, &number);
  *byte = (uint8_t)number;
  return is_read;
}

static bool take_immediate(const char **at, const Walk *walk, uint32_t most, McInst *inst) {
  uint32_t number = (uint32_t)inst->imm;
  bool is_read = take_named(at, walk, walk->field->name, most, &number);
  inst->imm = (int32_t)number;
  return is_read;
}

void gt_print_truth_table(Text *out, const Walk *walk, const McInst *inst) {
  if (walk->row->imm_syntax == IMM_TRUTH_TABLE && inst->imm)
    gt_text_format(out, inst->imm <= 10 ? "bitop3:%u" : "bitop3:0x%x", inst->imm);
}

bool gt_parse_truth_table(const char **at, const Walk *walk, McInst *inst) {
  return walk->row->imm_syntax != IMM_TRUTH_TABLE || take_immediate(at, walk, UINT8_MAX, inst);
}

static bool names_byte(const Walk *walk) {
  unsigned part = walk->row->imm_syntax;
  return (part == IMM_SOURCE_BYTE || part == IMM_RESULT_BYTE) && conversions_select_bytes(walk->st);
}

void gt_print_byte_select(Text *out, const Walk *walk, const McInst *inst) {
  print_named(out, walk->field->name, names_byte(walk) ? inst->imm : 0);
}

bool gt_parse_byte_select(const char **at, const Walk *walk, McInst *inst) {
  const char *start = *at;
  bool is_read = !names_byte(walk) || take_immediate(at, walk, 3, inst);
  seen_by(walk)->needs_long_form |= *at != start;
  return is_read;
}

void gt_print_index_key(Text *out, const Walk *walk, const McInst *inst) {
  print_named(out, walk->field->name, walk->row->imm_syntax == IMM_INDEX_KEY ? inst->imm : 0);
}

bool gt_parse_index_key(const char **at, const Walk *walk, McInst *inst) {
  return walk->row->imm_syntax != IMM_INDEX_KEY || take_immediate(at, walk, 3, inst);
}

void gt_print_omod(Text *out, const Walk *walk, const McInst *inst) {
  static const char scales[][6] = {"", "mul:2", "mul:4", "div:2"};
  (void)walk;
  gt_text_string(out, scales[inst->omod]);
}

bool gt_parse_omod(const char **at, const Walk *walk, McInst *inst) {
  const char *start = *at;
  bool divides = take_key(at, "div", ':');
  int64_t factor;
  if (!divides && !take_key(at, "mul", ':'))
    return true;
  if (!gt_take_integer(at, walk->reader, "the factor", 1, divides ? 2 : 4, &factor))
    return false;
  seen_by(walk)->needs_long_form = true;
  inst->omod = divides && factor > 1 ? OMOD_HALVED : (uint8_t)(factor / 2);
  return factor != 3 || gt_reject(walk->reader, start, "the factor must be 1, 2 or 4");
}

/* Lists */

void gt_print_list(Text *out, const char *name, uint32_t packed, unsigned count, unsigned bits) {
  gt_text_format(out, "%s:[", name);
  for (unsigned i = 0; i < count; i++)
    gt_text_format(out, "%u%c", packed >> i * bits & (unsigned)low_mask(bits),
                   i + 1 < count ? ',' : ']');
}

unsigned gt_take_list(const char **at, const Walk *walk, unsigned most, unsigned bits,
                      uint32_t *packed) {
  uint32_t count = 0, number;
  *packed = 0;
  if (!gt_expect_mark(at, walk->reader, '['))
    return 0;
  do {
    if (!gt_take_up_to(at, walk->reader, "this number", (uint32_t)low_mask(bits), &number))
      return 0;
    *packed |= number << count++ * bits;
  } while (count < most && gt_take_mark(at, ','));
  return gt_expect_mark(at, walk->reader, ']') ? count : 0;
}

static bool take_bits(const char **at, const Walk *walk, uint32_t *bits) {
  return gt_take_list(at, walk, 4, 1, bits);
}

static unsigned sources_with(const Walk *walk, const McInst *inst, unsigned modifier) {
  unsigned bits = 0;
  for (unsigned i = 0; i < named_sources(walk->row); i++)
    bits |= inst->uses[i].mods & modifier ? 1U << i : 0;
  return bits;
}

static void give_sources(const Walk *walk, McInst *inst, unsigned modifier, uint32_t bits) {
  for (unsigned i = 0; i < named_sources(walk->row); i++)
    inst->uses[i].mods |= bits >> i & 1 ? modifier : 0;
}

/* op_sel has a number for each source, and a last one for the result. */
static unsigned result_position(const Walk *walk, const McInst *inst) {
  const InstDesc *row = walk->row;
  if (row->kind == KIND_CONVERT)
    return row->imm_syntax == IMM_RESULT_BYTE ? RESULT_BIT : named_sources(row);
  return inst->format == FORMAT_VINTERP || (row->flags & INST_ACCUMULATES) ? RESULT_BIT
                                                                           : named_sources(row);
}

void gt_print_op_sel(Text *out, const Walk *walk, const McInst *inst) {
  const InstDesc *row = walk->row;
  if ((inst->format != FORMAT_VOP3 && inst->format != FORMAT_VINTERP) || row->kind == KIND_SELECT ||
      row->kind == KIND_SWAP_LANES || names_byte(walk))
    return;
  unsigned last = result_position(walk, inst), bits = sources_with(walk, inst, MOD_HIGH);
  if (row->kind == KIND_PERMLANE) {
    bits = permlane_op_sel(inst->flags);
    last = 1;
  } else if (row->kind == KIND_CONVERT) {
    unsigned parts = gt_mc_conversion_op_sel(walk->st, row, (unsigned)inst->imm);
    bits |= (parts & low_mask(RESULT_BIT)) | parts >> RESULT_BIT << last;
  } else if (row->defs[0] == TYPE_MASK) {
    last -= inst->extension || (row->flags & INST_WRITES_EXEC); /* As LLVM has it. */
  } else if (inst->num_defs && (inst->defs[0].mods & MOD_HIGH)) {
    bits |= (row->flags & INST_ACCUMULATES ? 3U : 2U) << (last - 1);
  }
  if (bits)
    gt_print_list(out, "op_sel", bits, last + 1, 1);
}

static bool give_parts(const char *at, const Walk *walk, uint32_t bits, McInst *inst) {
  const InstDesc *row = walk->row;
  unsigned last = result_position(walk, inst);
  unsigned parts = (bits & low_mask(last)) | (bits >> last & 1) << RESULT_BIT;
  if (is_16_bit_type(row->uses[0])) {
    inst->uses[0].mods |= parts & 1 ? MOD_HIGH : 0;
    parts &= ~1U;
  }
  inst->imm = (int32_t)gt_mc_conversion_imm(walk->st, row, parts);
  return gt_mc_conversion_op_sel(walk->st, row, (unsigned)inst->imm) == parts ||
         gt_reject(walk->reader, at, "op_sel has a bit that means nothing to this conversion");
}

bool gt_parse_op_sel(const char **at, const Walk *walk, McInst *inst) {
  const char *start = *at;
  uint32_t bits;
  if (inst->format == FORMAT_VOP3P || names_byte(walk) || !take_key(at, "op_sel", ':'))
    return true;
  if (!take_bits(at, walk, &bits))
    return false;
  seen_by(walk)->needs_long_form = true;
  if (walk->row->kind == KIND_CONVERT)
    return give_parts(start, walk, bits, inst);
  if (walk->row->kind == KIND_PERMLANE) {
    inst->flags |= permlane_flags(bits);
    return bits < 4 || gt_reject(walk->reader, start, "only the first two bits mean something");
  }
  give_sources(walk, inst, MOD_HIGH, bits);
  inst->defs[0].mods |= bits >> result_position(walk, inst) & 1 ? MOD_HIGH : 0;
  return true;
}

/* A packed instruction has a list for each modifier. op_sel_hi marks those without MOD_LOW. */
typedef struct PackedList {
  char name[10];
  uint8_t modifier;
} PackedList;

static const PackedList *packed_lists(const InstDesc *row) {
  static const PackedList mixed[] = {{"op_sel", MOD_HIGH}, {"op_sel_hi", MOD_HALF}, {"", 0}};
  static const PackedList pairs[] = {{"op_sel", MOD_HIGH},
                                     {"op_sel_hi", MOD_LOW},
                                     {"neg_lo", MOD_NEG},
                                     {"neg_hi", MOD_NEG_HIGH},
                                     {"", 0}};
  return row->kind == KIND_MIXED ? mixed : pairs;
}

/* A sparse WMMA has a number for its index too, but takes no modifier on it. */
void gt_print_packed(Text *out, const Walk *walk, const McInst *inst) {
  uint32_t start = out->length;
  if (inst->format != FORMAT_VOP3P)
    return;
  gt_text_string(out, inst->defs[0].mods & MOD_HIGH ? "op_sel:[0,0,1]" : "");
  for (const PackedList *list = packed_lists(walk->row); list->modifier; list++) {
    unsigned bits = sources_with(walk, inst, list->modifier);
    if (!bits)
      continue;
    print_blank(out, start);
    gt_print_list(out, list->name, list->modifier == MOD_LOW ? ~bits : bits,
                  named_sources(walk->row), 1);
  }
}

bool gt_parse_packed(const char **at, const Walk *walk, McInst *inst) {
  const PackedList *list = packed_lists(walk->row);
  if (inst->format != FORMAT_VOP3P)
    return true;
  while (list->modifier && !take_key(at, list->name, ':'))
    list++;
  uint32_t bits;
  if (!list->modifier || !take_bits(at, walk, &bits))
    return !list->modifier;
  if (walk->row->kind == KIND_WMMA && list->modifier == MOD_HIGH && bits == 1 << 2)
    inst->defs[0].mods |= MOD_HIGH;
  else
    give_sources(walk, inst, list->modifier, list->modifier == MOD_LOW ? ~bits : bits);
  return true;
}

/* MFMA */

static bool has_scales(const Walk *walk) {
  return walk->row->uses[4];
}

/* Each list has one of the two bits that choose each scale's byte. */
static unsigned scale_list(unsigned bytes) {
  return (bytes & 1) | (bytes >> 1 & 2);
}

void gt_print_scale_bytes(Text *out, const Walk *walk, const McInst *inst) {
  if (!has_scales(walk))
    return;
  if (scale_list(inst->matrix.abid)) {
    gt_print_list(out, "op_sel", scale_list(inst->matrix.abid), 3, 1);
    gt_text_string(out, " ");
  }
  gt_print_list(out, "op_sel_hi", scale_list(inst->matrix.abid >> 1), 3, 1);
}

bool gt_parse_scale_bytes(const char **at, const Walk *walk, McInst *inst) {
  bool is_high = has_scales(walk) && take_key(at, "op_sel_hi", ':');
  uint32_t bits;
  if (!is_high && !(has_scales(walk) && take_key(at, "op_sel", ':')))
    return true;
  if (!take_bits(at, walk, &bits))
    return false;
  inst->matrix.abid |= ((bits & 1) | (bits & 2) << 1) << is_high;
  return true;
}

void gt_print_abid(Text *out, const Walk *walk, const McInst *inst) {
  if (!has_scales(walk))
    gt_print_byte(out, walk, inst);
}

bool gt_parse_abid(const char **at, const Walk *walk, McInst *inst) {
  return has_scales(walk) || gt_parse_byte(at, walk, inst);
}

static bool blgp_negates(const Walk *walk) {
  return walk->row->matrix.input == ELEMENT_F64 && mfma_negates_doubles(walk->st);
}

void gt_print_blgp(Text *out, const Walk *walk, const McInst *inst) {
  if (inst->matrix.blgp && blgp_negates(walk))
    gt_print_list(out, "neg", inst->matrix.blgp, 3, 1);
  else
    gt_print_byte(out, walk, inst);
}

bool gt_parse_blgp(const char **at, const Walk *walk, McInst *inst) {
  uint32_t bits = inst->matrix.blgp;
  if (!blgp_negates(walk))
    return gt_parse_byte(at, walk, inst);
  bool is_read = !take_key(at, "neg", ':') || take_bits(at, walk, &bits);
  inst->matrix.blgp = (uint8_t)bits;
  return is_read;
}
