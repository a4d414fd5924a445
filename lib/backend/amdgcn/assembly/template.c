/* Puts operands into the text of inline assembly, by the rules of LLVM's AsmPrinter. */
#include "backend/amdgcn/assembly/assembly.h"
#include "isa/amdgcn/syntax/syntax.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct Expander {
  const Function *fn;
  const Inst *inst;
  const char *at;
  Text out;
  bool is_in_choice, skips; /* Within "$(a$|b$)"; and there, after the first. */
} Expander;

static _Noreturn void fail_at(const Function *fn, const char *text, const char *place,
                              const char *problem) {
  enum { MOST_SHOWN = 80 };
  unsigned line = 1;
  for (const char *at = text; at < place; at++) {
    line += *at == '\n';
    text = *at == '\n' ? at + 1 : text;
  }
  unsigned column = (unsigned)(place - text) + 1;
  text += strspn(text, " \t");
  char shown[MOST_SHOWN + 1] = "";
  for (size_t i = 0; i < MOST_SHOWN && text[i] && text[i] != '\n'; i++)
    shown[i] = isprint((unsigned char)text[i]) ? text[i] : ' ';
  gt_fail_in(fn, GPUTD_ERROR_INVALID, "inline assembly, line %u, column %u: %s: \"%s\"", line,
             column, problem, shown);
}

static void put_operand(Expander *x, const char *start, unsigned long index, char modifier) {
  const InlineAssembly *assembly = x->inst->assembly;
  if (index >= assembly->operands.count)
    fail_at(x->fn, assembly->text, start, "there is no such operand");
  Operand operand = *operand_of_assembly(x->inst, (unsigned)index);
  if (modifier && !strchr(operand.value ? "cnr" : "r", modifier))
    fail_at(x->fn, assembly->text, start, "this operand has no such modifier");
  if (!operand.value) {
    gt_amdgcn_print_register(&x->out, x->fn->st, operand.reg, operand.dwords);
    return;
  }
  unsigned bits = MIN(assembly->operands.items[index].bits, 64);
  uint64_t number = constant_value(x->fn, operand.value);
  number = bits == 1 ? number : (uint64_t)sign_extend(number, bits);
  gt_text_format(&x->out, "%" PRId64, (int64_t)(modifier == 'n' ? 0 - number : number));
}

/* Clang writes '{', '|' and '}' so. Outside a choice, the last two stand for themselves. */
static bool follow_choice(Expander *x) {
  char mark = x->at[1];
  if (!mark || !strchr("(|)", mark))
    return false;
  if (!x->is_in_choice && mark != '(')
    gt_text_string(&x->out, mark == '|' ? "|" : "}");
  x->skips = x->is_in_choice && mark == '|';
  x->is_in_choice = mark == '(' || x->skips;
  x->at += 2;
  return true;
}

/* Each statement has labels of its own, so one number is as unique as another. */
static bool put_special(Expander *x) {
  static const char *const rows[][2] = {
      {"$$", "$"}, {"${:uid}", "0"}, {"${:comment}", ";"}, {"${:private}", ".L"}};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    if (strncmp(x->at, rows[i][0], strlen(rows[i][0])) != 0)
      continue;
    gt_text_string(&x->out, x->skips ? "" : rows[i][1]);
    x->at += strlen(rows[i][0]);
    return true;
  }
  return false;
}

/* "$0", "${0}" or "${0:n}". */
static void put_reference(Expander *x) {
  const char *start = x->at;
  bool has_braces = start[1] == '{';
  char *end, modifier = 0;
  unsigned long index = strtoul(start + 1 + has_braces, &end, 10);
  if (has_braces && end[0] == ':' && end[1]) {
    modifier = end[1];
    end += 2;
  }
  if (!isdigit((unsigned char)start[1 + has_braces]) || (has_braces && *end != '}'))
    fail_at(x->fn, x->inst->assembly->text, start, "expected an operand such as $0 or ${0:n}");
  if (!x->skips)
    put_operand(x, start, index, modifier);
  x->at = end + has_braces;
}

/* A comment goes as it is. */
static size_t plain_length(const char *text) {
  size_t length = strcspn(text, "$;");
  return length + (text[length] == ';' ? strcspn(text + length, "\n") : 0);
}

static void expand_next(Expander *x, size_t most) {
  size_t plain = plain_length(x->at);
  if (plain) {
    plain = x->skips ? plain : MIN(plain, most);
    gt_text_bytes(&x->out, x->at, x->skips ? 0 : plain);
    x->at += plain;
  } else if (!follow_choice(x) && !put_special(x)) {
    put_reference(x);
  }
}

Text gt_expand_assembly(const Function *fn, const Inst *inst, Arena *scratch) {
  Expander x = {.fn = fn, .inst = inst, .at = inst->assembly->text, .out.arena = scratch};
  gt_text_string(&x.out, "");
  while (*x.at)
    expand_next(&x, SIZE_MAX);
  return x.out;
}

void gt_fail_in_assembly(const Function *fn, const Inst *inst, uint32_t offset,
                         const char *problem) {
  Expander x = {
      .fn = fn, .inst = inst, .at = inst->assembly->text, .out.arena = &fn->module->scratch};
  const char *place = x.at;
  while (*x.at && x.out.length < offset) {
    expand_next(&x, offset - x.out.length);
    place = x.out.length <= offset ? x.at : place;
  }
  fail_at(fn, inst->assembly->text, place, problem);
}
