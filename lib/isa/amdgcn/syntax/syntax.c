/* The notation as a whole, and the printing of mnemonics and pairs. */
#include "isa/amdgcn/syntax/fields.h"

static const char PAIR_PREFIX[] = "v_dual_", PAIR_SEPARATOR[] = " :: ";

static const char *suffix_of(const gputd_subtarget *st, const McInst *inst) {
  if (inst->extension == EXTENSION_SDWA)
    return inst->format == FORMAT_VOPC && !gt_has_feature(st, FEATURE_SDWA_SDST) ? "" : "_sdwa";
  if (inst->extension)
    return inst->format == FORMAT_VOPC ? "" : is_short_format(inst->format) ? "_dpp" : "_e64_dpp";
  if (!gt_mc_has_short_form(st, inst->opcode) || !gt_mc_has_long_form(st, inst->opcode))
    return "";
  if (!is_short_format(inst->format))
    return "_e64";
  return inst->num_defs || inst->num_uses ? "_e32" : "";
}

static void print_mnemonic(Text *out, const Walk *walk, const McInst *inst) {
  const char *name = encoding_of(walk->st)->spelling(inst->opcode);
  if (syntax_context(walk)->is_in_pair)
    gt_text_format(out, "%s%s", PAIR_PREFIX, name + strlen("v_"));
  else
    gt_text_format(out, "%s%s", name, suffix_of(walk->st, inst));
}

#define AS_FIELD(name, stem, argument) {name, gt_print_##stem, gt_parse_##stem, argument},
#define COUNT_FIELD(name, stem, argument) +1 // NOLINT(bugprone-macro-parentheses)
static const SyntaxField fields[] = {{.name = "m", .print = print_mnemonic},
                                     OPERAND_FIELDS(AS_FIELD) MODIFIER_FIELDS(AS_FIELD){0}};
const Notation gt_amdgcn_notation = {.fields = fields,
                                     .first_modifier = &fields[1 OPERAND_FIELDS(COUNT_FIELD)]};
static const InstSet amdgcn = {gt_inst_descs, NUM_OPCODES, &gt_amdgcn_notation};

void gt_amdgcn_print(Text *out, const gputd_subtarget *st, const McInst *inst,
                     const char *symbolic) {
  gt_mc_print(out, &amdgcn, (Walk){.st = st, .context = &(SyntaxContext){.symbolic = symbolic}},
              inst);
}

void gt_amdgcn_print_pair(Text *out, const gputd_subtarget *st, const McInst *x, const McInst *y) {
  Walk walk = {.st = st, .context = &(SyntaxContext){.is_in_pair = true, .omits_vcc = true}};
  gt_mc_print(out, &amdgcn, walk, x);
  gt_text_string(out, PAIR_SEPARATOR);
  gt_mc_print(out, &amdgcn, walk, y);
}
