/* The names of registers. */
#include "isa/amdgcn/syntax/fields.h"

typedef struct NamedRegister {
  const char *text;
  unsigned reg;
} NamedRegister;

#define AS_NAME(enumerator, number, name) {name, number},
static const NamedRegister singles[] = {NAMED_REGISTERS(AS_NAME)};

enum { NUM_PAIRS = 6, NUM_FILES = 4, FILE_REGS = 256, MOST_DWORDS = 32 };

/* The register is 0 for a pair that the chip lacks. */
static NamedRegister pair_at(const gputd_subtarget *st, unsigned index) {
  const EncodingDesc *encoding = encoding_of(st);
  bool has_trap_addresses = encoding->first_ttmp > REG_TTMP0;
  return (NamedRegister[NUM_PAIRS]){{"vcc", REG_VCC},
                                    {"exec", REG_EXEC},
                                    {"flat_scratch", encoding->flat_scratch},
                                    {"xnack_mask", encoding->xnack_mask},
                                    {"tba", has_trap_addresses ? REG_TTMP0 : 0},
                                    {"tma", has_trap_addresses ? REG_TTMP0 + 2 : 0}}[index];
}

typedef struct RegisterFile {
  const char *prefix;
  unsigned first, count;
} RegisterFile;

/* From the highest down. */
static RegisterFile file_at(const gputd_subtarget *st, unsigned index) {
  const EncodingDesc *encoding = encoding_of(st);
  return (RegisterFile[NUM_FILES]){
      {"a", REG_AGPR0, gt_has_feature(st, FEATURE_MAI_INSTS) ? FILE_REGS : 0},
      {"v", REG_VGPR0, FILE_REGS},
      {"ttmp", encoding->first_ttmp, REG_M0 - (unsigned)encoding->first_ttmp},
      {"s", 0, encoding->num_sgprs}}[index];
}

static bool print_special_register(Text *out, const gputd_subtarget *st, McOperand operand) {
  for (unsigned i = 0; i < COUNT_OF(singles); i++) {
    if (singles[i].reg == operand.reg) {
      gt_text_string(out, singles[i].text);
      return true;
    }
  }
  for (unsigned i = 0; i < NUM_PAIRS; i++) {
    NamedRegister pair = pair_at(st, i);
    if (pair.reg && pair.reg == (operand.reg & ~1U)) {
      const char *half = operand.reg & 1 ? "_hi" : "_lo";
      gt_text_format(out, "%s%s", pair.text, operand.dwords == 1 ? half : "");
      return true;
    }
  }
  return false;
}

void gt_amdgcn_print_register(Text *out, const gputd_subtarget *st, unsigned reg, unsigned dwords) {
  if (reg < REG_VGPR0 && print_special_register(out, st, mc_register(reg, dwords)))
    return;
  RegisterFile file = file_at(st, 0);
  for (unsigned i = 1; file.first > reg; i++)
    file = file_at(st, i);
  unsigned index = reg - file.first;
  if (dwords == 1)
    gt_text_format(out, "%s%u", file.prefix, index);
  else
    gt_text_format(out, "%s[%u:%u]", file.prefix, index, index + dwords - 1);
}

/* The register is 0 if the chip lacks it. */
static bool find_special(const gputd_subtarget *st, Word name, unsigned dwords,
                         McOperand *operand) {
  for (unsigned i = 0; i < COUNT_OF(singles); i++) {
    const char *text = singles[i].text;
    *operand = mc_register(singles[i].reg, singles[i].reg == REG_M0 ? 1 : dwords);
    if (word_is(name, text) || (take(&text, "src_") && word_is(name, text)))
      return true;
  }
  bool is_high = gt_strip_suffix(&name, "_hi"), is_half = is_high || gt_strip_suffix(&name, "_lo");
  for (unsigned i = 0; i < NUM_PAIRS; i++) {
    NamedRegister pair = pair_at(st, i);
    *operand = mc_register(pair.reg ? pair.reg + is_high : 0, is_half ? 1 : 2);
    if (word_is(name, pair.text))
      return true;
  }
  return false;
}

/* Leaves the digits in `name`, or nothing if a range follows. */
static bool find_file(const gputd_subtarget *st, Word *name, RegisterFile *file) {
  for (unsigned i = 0; i < NUM_FILES; i++) {
    Word rest = *name;
    *file = file_at(st, i);
    if (!(i == 0 && gt_strip_prefix(&rest, "acc")) && !gt_strip_prefix(&rest, file->prefix))
      continue;
    const char *after = rest.start;
    if (rest.length ? strspn(rest.start, "0123456789") == rest.length : gt_take_mark(&after, '[')) {
      *name = rest;
      return true;
    }
  }
  return false;
}

static Word without_half(Word name) {
  if (!gt_strip_suffix(&name, ".l"))
    gt_strip_suffix(&name, ".h");
  return name;
}

bool gt_is_at_register(const char *at, const gputd_subtarget *st) {
  Word name = without_half(gt_peek_name(at));
  RegisterFile file;
  McOperand operand;
  return *name.start == '[' || find_file(st, &name, &file) || find_special(st, name, 1, &operand);
}

/* "4", "[4]" or "[4:7]" */
static bool take_range(const char **at, const Walk *walk, RegisterFile file, McOperand *operand) {
  const char *start = *at;
  uint32_t first = UINT32_MAX, last;
  bool is_range = gt_take_mark(at, '[');
  if (!is_range)
    gt_take_number(at, UINT16_MAX, &first);
  else if (!gt_take_up_to(at, walk->reader, "a register's number", UINT16_MAX, &first))
    return false;
  last = first;
  if (is_range && gt_take_mark(at, ':') &&
      !gt_take_up_to(at, walk->reader, "a register's number", UINT16_MAX, &last))
    return false;
  if (is_range && !gt_expect_mark(at, walk->reader, ']'))
    return false;
  start -= strlen(file.prefix);
  if (!file.count)
    return gt_reject(walk->reader, start, "%s has no AGPRs", walk->st->name);
  if (last >= file.count)
    return gt_reject(walk->reader, start, "the last of these registers on %s is %s%u",
                     walk->st->name, file.prefix, file.count - 1);
  *operand = mc_register(file.first + first, last - first + 1);
  return last - first < MOST_DWORDS ||
         gt_reject(walk->reader, start, "a range must ascend, and have %d registers at most",
                   MOST_DWORDS);
}

static bool take_single(const char **at, const Walk *walk, unsigned dwords, McOperand *operand) {
  Word whole = gt_peek_name(*at), name = without_half(whole);
  RegisterFile file;
  if (find_file(walk->st, &name, &file)) {
    *at = name.start;
    if (!take_range(at, walk, file, operand))
      return false;
    operand->mods = take(at, ".h") ? MOD_HIGH : 0;
    bool is_half = operand->mods || take(at, ".l");
    return !is_half || (file.first == REG_VGPR0 && gt_has_feature(walk->st, FEATURE_TRUE16)) ||
           gt_reject(walk->reader, whole.start, "this register has no halves on %s",
                     walk->st->name);
  }
  if (!find_special(walk->st, whole, dwords, operand))
    return gt_reject(walk->reader, *at, **at ? "expected a register" : "an operand is missing");
  *at = word_end(whole);
  bool exists =
      operand->reg && (operand->reg < REG_M0 || operand->reg == REG_NULL
                           ? gt_mc_scalar_code(walk->st, operand, 1 + (operand->dwords == 2))
                           : 0) != CODE_INVALID;
  return exists || gt_reject(walk->reader, whole.start, "%s has no %.*s", walk->st->name,
                             WORD_ARGUMENTS(whole));
}

/* "[v0, v1]" is a tuple too. */
bool gt_take_register(const char **at, const Walk *walk, unsigned dwords, McOperand *operand) {
  if (!gt_take_mark(at, '['))
    return take_single(at, walk, dwords, operand);
  unsigned count = 0;
  do {
    const char *start = *at;
    McOperand next;
    if (!take_single(at, walk, 1, &next))
      return false;
    if (!count)
      *operand = next;
    if (next.dwords != 1 || next.reg != operand->reg + count || count == MOST_DWORDS)
      return gt_reject(walk->reader, start,
                       "a list must have single registers that follow each other");
    operand->dwords = (uint8_t)++count;
  } while (gt_take_mark(at, ','));
  return gt_expect_mark(at, walk->reader, ']');
}
