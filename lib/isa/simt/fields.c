/* The fields that td/simt/schema.h lists. */
#include "isa/simt/notation.h"

#include <ctype.h>
#include <inttypes.h>

static const OperandNotation *notation_of(const Walk *walk) {
  return context_of(walk)->isa->operands;
}

/* Operands */

void gt_print_immediate(Text *out, McOperand operand) {
  gt_text_format(out, "0x%" PRIx64, operand.imm);
}

bool gt_read_immediate(const char **at, McOperand *operand) {
  unsigned zeros = operand->dwords == 2 ? 32 : 0;
  operand->kind = MC_IMM;
  return gt_take_unsigned(at, low_mask(32 + zeros), &operand->imm) &&
         !(operand->imm & low_mask(zeros));
}

static void print_result(Text *out, const Walk *walk, const McInst *inst) {
  notation_of(walk)->print(out, walk, inst->defs[0]);
}

static bool parse_result(const char **at, const Walk *walk, McInst *inst) {
  inst->defs[0].dwords = inst->pattern->in_bundle ? 1 : inst->pattern->result_dwords;
  return notation_of(walk)->read(at, walk, inst->defs);
}

static void print_source(Text *out, const Walk *walk, const McInst *inst) {
  const OperandNotation *notation = notation_of(walk);
  McOperand source = inst->uses[walk->index];
  gt_text_string(out, source.mods & MOD_NEG ? "-" : "");
  gt_text_string(out, source.mods & MOD_ABS ? notation->abs_open : "");
  if (source.kind == MC_ID)
    gt_text_string(out, context_of(walk)->isa->family->id_names[source.reg]);
  else
    notation->print(out, walk, source);
  gt_text_string(out, source.mods & MOD_ABS ? notation->abs_close : "");
}

static bool parse_bare_source(const char **at, const Walk *walk, McOperand *source) {
  unsigned id;
  if (!gt_take_choice(at, context_of(walk)->isa->family->id_names, NUM_IDS, &id))
    return notation_of(walk)->read(at, walk, source);
  *source = special_operand(MC_ID, id, 1);
  return true;
}

static bool parse_source(const char **at, const Walk *walk, McInst *inst) {
  const OperandNotation *notation = notation_of(walk);
  McOperand *source = &inst->uses[walk->index];
  bool is_minus_one = strncmp(*at, "-1,", 3) == 0;
  bool negated = (walk->row->flags & TAKES_NEG) && !is_minus_one && take(at, "-");
  bool absolute = (walk->row->flags & TAKES_ABS) && take(at, notation->abs_open);
  source->dwords = inst->pattern->in_bundle ? 1 : inst->pattern->source_dwords[walk->index];
  if (!parse_bare_source(at, walk, source))
    return false;
  source->mods = (negated ? MOD_NEG : 0) | (absolute ? MOD_ABS : 0);
  return !absolute || take(at, notation->abs_close);
}

/* Predicates */

enum { AS_RESULT, AS_SOURCE };

static const char *const *around_predicate(const Walk *walk) {
  static const char *const nothing[] = {"", ""};
  return walk->field->argument == AS_SOURCE ? notation_of(walk)->source_predicate : nothing;
}

static void print_between(Text *out, const Walk *walk, const char *const around[2],
                          const McInst *inst) {
  gt_text_format(out, "%s%s%s", around[0], notation_of(walk)->predicates[inst->predicate],
                 around[1]);
}

static bool take_between(const char **at, const Walk *walk, const char *const around[2],
                         McInst *inst) {
  const char *next = *at;
  unsigned predicate;
  if (!take(&next, around[0]) ||
      !gt_take_choice(&next, notation_of(walk)->predicates, MAX_PREDICATES, &predicate) ||
      !take(&next, around[1]))
    return false;
  inst->predicate = (uint8_t)predicate;
  *at = next;
  return true;
}

static void print_predicate(Text *out, const Walk *walk, const McInst *inst) {
  print_between(out, walk, around_predicate(walk), inst);
}

static bool parse_predicate(const char **at, const Walk *walk, McInst *inst) {
  return take_between(at, walk, around_predicate(walk), inst);
}

static void print_guard(Text *out, const Walk *walk, const McInst *inst) {
  if (inst->guard)
    print_between(out, walk, notation_of(walk)->guards[inst->guard == WHEN_FALSE], inst);
}

static bool parse_guard(const char **at, const Walk *walk, McInst *inst) {
  if (take_between(at, walk, notation_of(walk)->guards[0], inst))
    inst->guard = WHEN_TRUE;
  else if (take_between(at, walk, notation_of(walk)->guards[1], inst))
    inst->guard = WHEN_FALSE;
  return true;
}

/* Numbers */

static void print_target(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  gt_text_format(out, "L%u", (uint32_t)inst->imm);
}

static bool parse_target(const char **at, const Walk *walk, McInst *inst) {
  (void)walk;
  uint32_t label = 0;
  bool is_read = take(at, "L") && gt_take_number(at, UINT32_MAX, &label);
  inst->imm = (int32_t)label;
  return is_read;
}

static void print_offset(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  gt_text_format(out, "%d", inst->imm);
}

static bool parse_offset(const char **at, const Walk *walk, McInst *inst) {
  (void)walk;
  return **at != '-' && gt_take_signed(at, &inst->imm);
}

static void print_signed_offset(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  uint32_t magnitude = inst->imm < 0 ? -(uint32_t)inst->imm : (uint32_t)inst->imm;
  if (magnitude)
    gt_text_format(out, "%c0x%x", inst->imm < 0 ? '-' : '+', magnitude);
}

static bool parse_signed_offset(const char **at, const Walk *walk, McInst *inst) {
  if (take(at, "+"))
    return parse_offset(at, walk, inst);
  return **at != '-' || gt_take_signed(at, &inst->imm);
}

static void print_lanes(Text *out, const Walk *walk, const McInst *inst) {
  (void)inst;
  gt_text_number(out, "", context_of(walk)->wave_size);
  gt_text_string(out, notation_of(walk)->lanes_suffix);
}

static bool parse_lanes(const char **at, const Walk *walk, McInst *inst) {
  (void)inst;
  uint32_t lanes;
  return take_index(at, &lanes) && lanes == context_of(walk)->wave_size &&
         take(at, notation_of(walk)->lanes_suffix);
}

/* Bundles and clauses */

static void print_bundle_end(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  gt_text_string(out, inst->issues_with_next ? "  " : " *");
}

static bool parse_bundle_end(const char **at, const Walk *walk, McInst *inst) {
  (void)walk;
  if (isalnum((unsigned char)**at) || **at == '_')
    return false;
  skip_blanks(at);
  inst->issues_with_next = !take(at, "*");
  return true;
}

static const char *const swizzles[] = {
    NULL,         "BS:VEC_021/SCL_122", "BS:VEC_120/SCL_212", "BS:VEC_102/SCL_221",
    "BS:VEC_201", "BS:VEC_210"};

static void print_swizzle(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  gt_text_string(out, ",");
  if (inst->swizzle)
    gt_text_format(out, " %s", swizzles[inst->swizzle]);
}

static bool parse_swizzle(const char **at, const Walk *walk, McInst *inst) {
  (void)walk;
  unsigned swizzle = 0;
  take(at, ",");
  skip_blanks(at);
  gt_take_choice(at, swizzles, COUNT_OF(swizzles), &swizzle);
  inst->swizzle = (uint8_t)swizzle;
  return true;
}

static const char *const windows[] = {" KC0[], KC1[]", " KC0[CB0:0-32], KC1[]",
                                      " KC0[], KC1[CB0:32-64]", " KC0[CB0:0-32], KC1[CB0:32-64]"};

static void print_windows(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  gt_text_string(out, windows[(uint32_t)inst->imm % COUNT_OF(windows)]);
}

static bool parse_windows(const char **at, const Walk *walk, McInst *inst) {
  (void)walk;
  unsigned locked = 0;
  bool is_read = gt_take_choice(at, windows, COUNT_OF(windows), &locked);
  inst->imm = (int32_t)locked;
  return is_read;
}

/* The notation */

static bool start(const Walk *walk, McInst *inst) {
  *inst = inst_of(&context_of(walk)->isa->patterns[inst->opcode]);
  return true;
}

/* A row that the processor lacks, or whose operands do not fit, lets the checker say so. */
static Fit finish(const Walk *walk, McInst *inst) {
  if (walk->row->uses[0] == TYPE_ADDRESS && !inst->pattern->classes[0])
    inst->uses[0] = mc_immediate(0, 1);
  if (!inst->pattern->is_available)
    return FIT_OTHER_CHIP;
  return gt_sources_fit(context_of(walk)->isa, inst->pattern, inst->uses) ? FIT_PERFECT
                                                                          : FIT_BAD_OPERANDS;
}

#define FIELD(name, stem, argument) {name, print_##stem, parse_##stem, argument}
static const SyntaxField fields[] = {FIELD("d", result, 0),
                                     FIELD("r", source, 0),
                                     FIELD("i", source, 0),
                                     FIELD("s", source, 0),
                                     FIELD("c", source, 0),
                                     FIELD("k", source, 0),
                                     FIELD("x", source, 0),
                                     FIELD("*", bundle_end, 0),
                                     FIELD("b", swizzle, 0),
                                     FIELD("w", lanes, 0),
                                     FIELD("p", predicate, AS_RESULT),
                                     FIELD("q", predicate, AS_SOURCE),
                                     FIELD("g", guard, 0),
                                     FIELD("t", target, 0),
                                     FIELD("o", offset, 0),
                                     FIELD("+", signed_offset, 0),
                                     FIELD("K", windows, 0),
                                     {0}};

const Notation gt_simt_notation = {.fields = fields, .start = start, .finish = finish};

void gt_simt_print(Text *out, const Isa *isa, const McKernel *kernel, const McInst *line) {
  OperandContext context = {isa, layout_of(isa, kernel), kernel->wave_size};
  gt_mc_print(out, isa->set, (Walk){.st = isa->st, .context = &context}, line);
}

bool gt_simt_parse(const char *text, const Isa *isa, const McKernel *kernel, McInst *line) {
  OperandContext context = {isa, layout_of(isa, kernel), kernel->wave_size};
  return gt_mc_parse(text, isa->set, (Walk){.st = isa->st, .context = &context}, line) != FIT_NONE;
}
