/* Says why an instruction cannot be encoded. The encoder gives no reasons, so this changes one
 * thing at a time until it takes the instruction. Its rules then exist only once. */
#include "isa/amdgcn/syntax/statement.h"

typedef struct Inquiry {
  Reader *reader;
  const Mnemonic *mnemonic;
  const Written *written;
  const Seen *seen;
} Inquiry;

/* The results, and then the sources. */
enum { NUM_OPERANDS = MAX_DEFS + MAX_USES };

static McOperand *operand_at(Written *written, unsigned index) {
  return index < MAX_DEFS ? &written->inst.defs[index] : &written->inst.uses[index - MAX_DEFS];
}

static const char *place_of(const Inquiry *inquiry, unsigned index) {
  return index < MAX_DEFS ? inquiry->seen->defs[index] : inquiry->seen->uses[index - MAX_DEFS];
}

static bool is_legal(const Written *written) {
  McInst inst;
  return gt_complete_inst(written, &inst);
}

static bool is_legal_with(const Inquiry *inquiry, unsigned index, McOperand operand) {
  Written changed = *inquiry->written;
  *operand_at(&changed, index) = operand;
  return is_legal(&changed);
}

static unsigned file_of(McOperand operand) {
  return operand.kind == MC_REG ? operand.reg / REG_VGPR0 * REG_VGPR0 : 0;
}

static const char *name_of_file(unsigned file) {
  return file == REG_AGPR0 ? "AGPR" : file == REG_VGPR0 ? "VGPR" : "SGPR";
}

/* The size at which the operand is legal at the start of this file, or 0. */
static unsigned legal_size(const Inquiry *inquiry, unsigned index, McOperand operand,
                           unsigned file) {
  unsigned given = MAX(operand.dwords, 1);
  for (unsigned attempt = 0; attempt <= 32; attempt++) {
    McOperand other = mc_register(file, attempt ? attempt : given);
    other.mods = operand.mods & ~MOD_LITERAL;
    if (is_legal_with(inquiry, index, other))
      return other.dwords;
  }
  return 0;
}

static unsigned count_scalar_sources(const McInst *inst) {
  unsigned count = 0;
  for (unsigned i = 0; i < inst->num_uses; i++)
    count += !is_vector_operand(&inst->uses[i]) &&
             (inst->uses[i].kind || desc_of(inst)->uses[i] == TYPE_MASK);
  return count;
}

/* These return true once they have given the reason. */

static bool explain_place(const Inquiry *inquiry, unsigned index, McOperand operand) {
  const char *at = place_of(inquiry, index), *file = name_of_file(file_of(operand));
  unsigned size =
      operand.kind == MC_REG ? legal_size(inquiry, index, operand, file_of(operand)) : 0;
  if (!size)
    return false;
  unsigned alignment = is_scalar_operand(&operand) && size > 2 ? 4 : 2;
  if (size != operand.dwords)
    gt_reject(inquiry->reader, at, "this operand must have %u register%s, and not %u", size,
              plural(size), operand.dwords);
  else if (size > 1 && operand.reg % alignment)
    gt_reject(inquiry->reader, at, "a tuple of %u %ss must start at a multiple of %u on %s", size,
              file, alignment, inquiry->written->st->name);
  else
    gt_reject(inquiry->reader, at, "this register cannot be used here");
  return true;
}

static bool explain_file(const Inquiry *inquiry, unsigned index, McOperand operand) {
  const McInst *inst = &inquiry->written->inst;
  const char *at = place_of(inquiry, index);
  for (unsigned i = 1; i <= 3; i++) {
    unsigned file = i % 3 * REG_VGPR0, size = legal_size(inquiry, index, operand, file);
    if (!size || (operand.kind == MC_REG && file == file_of(operand)))
      continue;
    bool is_alu_source = desc_of(inst)->unit == UNIT_VALU && index >= MAX_DEFS;
    if (operand.kind == MC_IMM && is_legal_with(inquiry, index, mc_immediate(0, operand.dwords)))
      gt_reject(inquiry->reader, at, "there is no room for this literal; put it in a register");
    else if (is_alu_source && file == REG_VGPR0 && has_ordinary_operands(desc_of(inst)) &&
             !inst->extension && !(inquiry->written->asks & ASKS_SHORT) &&
             count_scalar_sources(inst) > 1)
      gt_reject(inquiry->reader, at,
                "this is one scalar source too many for the constant bus of %s",
                inquiry->written->st->name);
    else
      gt_reject(inquiry->reader, at, "this operand must be %u %s%s", size, name_of_file(file),
                plural(size));
    return true;
  }
  return false;
}

static bool explain_modifier(const Inquiry *inquiry, unsigned index, McOperand operand) {
  bool is_high = operand.mods == MOD_HIGH;
  operand.mods = 0;
  if (!is_legal_with(inquiry, index, operand))
    return false;
  bool could_be_half = is_high && gt_has_feature(inquiry->written->st, FEATURE_TRUE16) &&
                       !gt_has_feature(inquiry->written->st, FEATURE_REAL_TRUE16);
  return !gt_reject(inquiry->reader, place_of(inquiry, index),
                    "this operand cannot take its modifier%s",
                    could_be_half ? "; most high halves need the feature +real-true16" : "");
}

static bool explain_operands(const Inquiry *inquiry,
                             bool explain(const Inquiry *, unsigned, McOperand)) {
  Written copy = *inquiry->written;
  for (unsigned index = NUM_OPERANDS; index-- > 0;)
    if (place_of(inquiry, index) && explain(inquiry, index, *operand_at(&copy, index)))
      return true;
  return false;
}

static bool blame(const Inquiry *inquiry, const Written *changed, const char *problem) {
  return is_legal(changed) && !gt_reject(inquiry->reader, inquiry->mnemonic->text.start, "%s on %s",
                                         problem, changed->st->name);
}

static bool explain_flags(const Inquiry *inquiry) {
  const McInst *inst = &inquiry->written->inst;
  Written changed = *inquiry->written;
  changed.inst.flags ^= MC_GLC;
  if (desc_of(inst)->atomic &&
      blame(inquiry, &changed, "an atomic has a result exactly if its policy says that it returns"))
    return true;
  changed = *inquiry->written;
  changed.inst.flags &= ~MC_CLAMP;
  changed.inst.omod = OMOD_NONE;
  if (blame(inquiry, &changed, "this cannot take its clamp or output modifier"))
    return true;
  changed.inst.rare_flags ^= MC_GDS >> 16;
  if (desc_of(inst)->unit == UNIT_LDS &&
      blame(inquiry, &changed, inst->rare_flags ? "this cannot take gds" : "this needs gds"))
    return true;
  changed.inst.flags &= MC_IDXEN | MC_OFFEN | MC_ADDR64 | (desc_of(inst)->atomic ? MC_GLC : 0);
  changed.inst.rare_flags = 0;
  return blame(inquiry, &changed, "one of the modifiers is not for this instruction");
}

static bool explain_form(const Inquiry *inquiry) {
  Written changed = *inquiry->written;
  changed.asks = 0;
  if (blame(inquiry, &changed, "these operands do not fit the form that is asked for"))
    return true;
  changed = *inquiry->written;
  changed.inst.imm = 0;
  if (blame(inquiry, &changed, "the offset or the immediate is out of range"))
    return true;
  changed = *inquiry->written;
  changed.inst.extension = changed.inst.unused = 0;
  changed.inst.flags &= MC_CLAMP;
  return inquiry->written->inst.extension &&
         blame(inquiry, &changed, "this has no such SDWA or DPP form, with these operands,");
}

void gt_explain(Reader *reader, const Mnemonic *mnemonic, const Written *written,
                const Seen *seen) {
  Inquiry inquiry = {reader, mnemonic, written, seen};
  reader->problem_at = NULL;
  if (!explain_operands(&inquiry, explain_modifier) && !explain_operands(&inquiry, explain_place) &&
      !explain_operands(&inquiry, explain_file) && !explain_flags(&inquiry) &&
      !explain_form(&inquiry))
    gt_reject(reader, mnemonic->text.start, "%s cannot encode these operands and modifiers",
              written->st->name);
}
