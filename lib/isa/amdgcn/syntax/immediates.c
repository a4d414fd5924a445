/* The immediates of scalar instructions, most of which have a notation of their own. A plain number
 * may stand for any. */
#include "isa/amdgcn/syntax/fields.h"
#include "isa/amdgcn/waits.h"
#include "target/properties.h"

/* A count within an immediate. Its bits need not be neighbours. */
typedef struct CountField {
  const char *name;
  uint32_t mask;
} CountField;

static uint32_t extract(uint32_t imm, uint32_t mask) {
  uint32_t count = 0;
  for (uint32_t bit = 1; mask; mask &= mask - 1, bit *= 2)
    count |= imm & mask & -mask ? bit : 0;
  return count;
}

static uint32_t deposit(uint32_t count, uint32_t mask) {
  uint32_t imm = 0;
  for (; mask; mask &= mask - 1, count /= 2)
    imm |= count & 1 ? mask & -mask : 0;
  return imm;
}

/* With "_sat" after its name, a count that is too large is the largest. */
static bool take_count(const char **at, const Walk *walk, CountField field, bool saturates,
                       uint32_t *imm) {
  uint32_t most = extract(field.mask, field.mask), count;
  if (!gt_expect_mark(at, walk->reader, '(') ||
      !gt_take_up_to(at, walk->reader, field.name, saturates ? UINT32_MAX : most, &count))
    return false;
  *imm = (*imm & ~field.mask) | deposit(MIN(count, most), field.mask);
  return gt_expect_mark(at, walk->reader, ')');
}

/* "vmcnt(0) & lgkmcnt(1)". Whatever is not named is not waited for. */
static bool take_counts(const char **at, const Walk *walk, const char *prefix,
                        const CountField *fields, unsigned num_fields, uint32_t *imm) {
  uint32_t named = 0;
  for (unsigned i = 0; i < num_fields; i++)
    *imm |= fields[i].mask;
  do {
    Word whole = gt_peek_name(*at), name = whole;
    bool saturates = gt_strip_suffix(&name, "_sat"), has_prefix = gt_strip_prefix(&name, prefix);
    unsigned i = 0;
    while (i < num_fields && !(has_prefix && fields[i].mask && word_is(name, fields[i].name)))
      i++;
    if (i == num_fields)
      return gt_reject(walk->reader, *at, "expected the name of a counter of %s", walk->st->name);
    if (*prefix && (named & fields[i].mask))
      return gt_reject(walk->reader, *at, "this counter is given twice");
    named |= fields[i].mask;
    *at = word_end(whole);
    if (!take_count(at, walk, fields[i], saturates, imm))
      return false;
  } while (gt_take_mark(at, '&') || gt_take_mark(at, ',') || *gt_peek_name(*at).start);
  return true;
}

/* s_waitcnt */

enum { NUM_WAITCNT_FIELDS = 3 };

static void find_waitcnt_fields(const gputd_subtarget *st, CountField *fields) {
  fields[0] = (CountField){"vmcnt", gt_mc_waitcnt_mask(st, COUNTER_LOAD)};
  fields[1] = (CountField){"expcnt", gt_mc_waitcnt_mask(st, COUNTER_EXPORT)};
  fields[2] = (CountField){"lgkmcnt", gt_mc_waitcnt_mask(st, COUNTER_LDS)};
}

static void print_waitcnt(Text *out, const gputd_subtarget *st, uint32_t imm) {
  CountField fields[NUM_WAITCNT_FIELDS];
  find_waitcnt_fields(st, fields);
  uint32_t all = fields[0].mask | fields[1].mask | fields[2].mask;
  if (imm & ~all) {
    gt_text_format(out, "0x%x", imm);
    return;
  }
  bool waits = imm != all;
  for (uint32_t i = 0, start = out->length; i < NUM_WAITCNT_FIELDS; i++) {
    if (waits && !(~imm & fields[i].mask))
      continue;
    print_blank(out, start);
    gt_text_format(out, "%s(%u)", fields[i].name, extract(imm, fields[i].mask));
  }
}

static bool parse_waitcnt(const char **at, const Walk *walk, uint32_t *imm) {
  CountField fields[NUM_WAITCNT_FIELDS];
  find_waitcnt_fields(walk->st, fields);
  return take_counts(at, walk, "", fields, NUM_WAITCNT_FIELDS, imm);
}

/* s_waitcnt_depctr */

static void print_dependencies(Text *out, const gputd_subtarget *st, uint32_t imm) {
  uint32_t idle = (uint32_t)gt_mc_build_dependency_wait(st, 0).imm, start = out->length;
  if (imm & ~idle) {
    gt_text_format(out, "0x%x", imm);
    return;
  }
  for (unsigned i = 0; i < NUM_DEPENDENCY_FIELDS; i++) {
    const DependencyBits *field = &gt_dependency_fields[i];
    uint32_t mask = dependency_mask(field) & idle;
    if (!mask || (imm != idle && (imm & mask) == mask))
      continue;
    print_blank(out, start);
    gt_text_format(out, "depctr_%s(%u)", field->name, (imm & mask) >> field->position);
  }
}

static bool parse_dependencies(const char **at, const Walk *walk, uint32_t *imm) {
  uint32_t idle = (uint32_t)gt_mc_build_dependency_wait(walk->st, 0).imm;
  CountField fields[NUM_DEPENDENCY_FIELDS];
  for (unsigned i = 0; i < NUM_DEPENDENCY_FIELDS; i++)
    fields[i] = (CountField){gt_dependency_fields[i].name,
                             dependency_mask(&gt_dependency_fields[i]) & idle};
  return take_counts(at, walk, "depctr_", fields, NUM_DEPENDENCY_FIELDS, imm);
}

/* s_delay_alu */

static const char *const causes[] = {"NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",
                                     "VALU_DEP_3",    "VALU_DEP_4",    "TRANS32_DEP_1",
                                     "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1",
                                     "SALU_CYCLE_1",  "SALU_CYCLE_2",  "SALU_CYCLE_3"};
static const char *const skips[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};

static const struct {
  const char *name, *const *words;
  unsigned num_words, position, bits;
} delay_parts[] = {{"instid0", causes, COUNT_OF(causes), 0, 4},
                   {"instskip", skips, COUNT_OF(skips), 4, 3},
                   {"instid1", causes, COUNT_OF(causes), 7, 9}};

static unsigned delay_part(uint32_t imm, unsigned part) {
  return imm >> delay_parts[part].position & (unsigned)low_mask(delay_parts[part].bits);
}

static void print_delay(Text *out, uint32_t imm) {
  bool has_names = imm;
  for (unsigned i = 0; i < COUNT_OF(delay_parts); i++)
    has_names &= delay_part(imm, i) < delay_parts[i].num_words;
  if (!has_names)
    gt_text_format(out, "%u", imm);
  for (uint32_t i = 0, start = out->length; has_names && i < COUNT_OF(delay_parts); i++)
    if (delay_part(imm, i))
      gt_text_format(out, "%s%s(%s)", out->length > start ? " | " : "", delay_parts[i].name,
                     delay_parts[i].words[delay_part(imm, i)]);
}

static bool parse_delay(const char **at, const Walk *walk, uint32_t *imm) {
  do {
    unsigned i = 0, word;
    while (i < COUNT_OF(delay_parts) && !take_key(at, delay_parts[i].name, '('))
      i++;
    if (i == COUNT_OF(delay_parts))
      return gt_reject(walk->reader, *at, "expected instid0, instskip or instid1");
    if (!take_one_of(at, walk, "the name of a delay", delay_parts[i].words,
                     delay_parts[i].num_words, &word) ||
        !gt_expect_mark(at, walk->reader, ')'))
      return false;
    *imm |= word << delay_parts[i].position;
  } while (gt_take_mark(at, '|'));
  return true;
}

/* s_set_gpr_idx_on */

static const char *const indexed_operands[] = {"SRC0", "SRC1", "SRC2", "DST"};

static void print_index_mode(Text *out, uint32_t imm) {
  gt_text_string(out, "gpr_idx(");
  for (unsigned i = 0; i < COUNT_OF(indexed_operands); i++)
    if (imm >> i & 1)
      gt_text_format(out, "%s%s", imm & low_mask(i) ? "," : "", indexed_operands[i]);
  gt_text_string(out, ")");
}

static bool parse_index_mode(const char **at, const Walk *walk, uint32_t *imm) {
  if (gt_take_mark(at, ')'))
    return true;
  do {
    unsigned i;
    if (!take_one_of(at, walk, "SRC0, SRC1, SRC2 or DST", indexed_operands,
                     COUNT_OF(indexed_operands), &i))
      return false;
    *imm |= 1U << i;
  } while (gt_take_mark(at, ','));
  return gt_expect_mark(at, walk->reader, ')');
}

/* The field */

void gt_print_scalar_immediate(Text *out, const Walk *walk, const McInst *inst) {
  const gputd_subtarget *st = walk->st;
  uint32_t imm = (uint16_t)inst->imm;
  switch (walk->row->imm_syntax) {
  case IMM_NONE:
    break;
  case IMM_DECIMAL:
    gt_print_constant(out, st, TYPE_B16, imm);
    break;
  case IMM_TARGET:
    if (syntax_context(walk)->symbolic)
      gt_text_string(out, syntax_context(walk)->symbolic);
    else
      gt_text_number(out, "", imm);
    break;
  case IMM_WAITCNT:
    print_waitcnt(out, st, imm);
    break;
  case IMM_DEPCTR:
    print_dependencies(out, st, imm);
    break;
  case IMM_DELAY:
    print_delay(out, imm);
    break;
  case IMM_MESSAGE:
  case IMM_HWREG:
    gt_print_named_number(out, walk, inst);
    break;
  case IMM_INDEX_MODE:
    print_index_mode(out, imm);
    break;
  default:
    gt_text_format(out, "0x%x", imm);
  }
}

static bool is_at_call(const char *at) {
  Word name = gt_peek_name(at);
  at = word_end(name);
  return name.length && gt_take_mark(&at, '(');
}

static bool parse_target(const char **at, const Walk *walk) {
  const char *next = *at;
  Expression target;
  if (gt_is_at_register(*at, walk->st))
    return gt_reject(walk->reader, *at, "expected a label");
  if (!gt_take_expression(&next, walk->reader, &target) || !target.symbol.length)
    return true;
  if (target.integer || target.specifier.length)
    return gt_reject(walk->reader, *at, "a branch goes to a label, with nothing added");
  seen_by(walk)->symbol = target;
  *at = next;
  return true;
}

/* Leaves `at` alone if the immediate is not in its notation. */
static bool parse_notation(const char **at, const Walk *walk, uint32_t *imm) {
  switch (walk->row->imm_syntax) {
  case IMM_TARGET:
    return parse_target(at, walk);
  case IMM_WAITCNT:
    return !is_at_call(*at) || parse_waitcnt(at, walk, imm);
  case IMM_DEPCTR:
    return !is_at_call(*at) || parse_dependencies(at, walk, imm);
  case IMM_DELAY:
    return !is_at_call(*at) || parse_delay(at, walk, imm);
  case IMM_MESSAGE:
    return !take_key(at, "sendmsg", '(') || gt_take_message(at, walk, imm);
  case IMM_HWREG:
    return !take_key(at, "hwreg", '(') || gt_take_hardware_register(at, walk, imm);
  case IMM_INDEX_MODE:
    return take_key(at, "gpr_idx", '(') ? parse_index_mode(at, walk, imm)
                                        : gt_take_up_to(at, walk->reader, "the mode", 15, imm);
  case IMM_VERSION:
    gt_take_version(at, walk, imm);
    return true;
  default:
    return true;
  }
}

bool gt_parse_scalar_immediate(const char **at, const Walk *walk, McInst *inst) {
  const InstDesc *row = walk->row;
  const char *start = *at;
  uint32_t imm = 0;
  if (!row->imm_syntax)
    return true;
  if (!parse_notation(at, walk, &imm))
    return false;
  bool is_signed = row->flags & (INST_SIGNED | INST_HAS_TARGET);
  bool is_unsigned = row->imm_syntax == IMM_MESSAGE || row->imm_syntax == IMM_HWREG ||
                     (row->unit == UNIT_SALU && !is_signed);
  int64_t number = imm;
  if (*at == start && !gt_take_integer(at, walk->reader, "the immediate",
                                       is_unsigned ? 0 : INT16_MIN, UINT16_MAX, &number))
    return false;
  inst->imm = is_signed ? (int32_t)sign_extend((uint64_t)number, 16) : (uint16_t)number;
  return true;
}
