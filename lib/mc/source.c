/* Splits a text into lines, and runs them through their directives. */
#include "mc/source.h"

#include "mc/syntax.h"

static bool run_lines(AsmSource *source, Lines lines);

static bool reject_line(AsmSource *source, const char *problem) {
  return gt_reject(&source->reader, source->line.text, "%s", problem);
}

static bool expect_end(AsmSource *source, const char *at) {
  skip_blanks(&at);
  return !*at || gt_reject(&source->reader, at, "expected the end of the line");
}

/* Lines */

/* `is_in_comment` carries a block comment from one line to the next. */
static void blank_comments(char *text, bool *is_in_comment) {
  bool is_quoted = false;
  const char *first = gt_peek_name(text).start;
  for (char *at = text; *at; at++) {
    if (*is_in_comment || (!is_quoted && at[0] == '/' && at[1] == '*')) {
      bool changes = !*is_in_comment || (at[0] == '*' && at[1] == '/');
      *is_in_comment ^= changes;
      *at = ' ';
      at += changes;
      *at = ' ';
    } else if (!is_quoted &&
               (*at == ';' || (at[0] == '/' && at[1] == '/') || (at == first && *at == '#'))) {
      *at = '\0';
      return;
    } else {
      is_quoted ^= *at == '"';
    }
  }
}

static bool split_lines(AsmSource *source, const char *text, size_t size, Lines *lines) {
  Text plain = gt_plain_lines(source->arena, text, size);
  LIST(SourceLine) list = {0};
  bool is_in_comment = false;
  uint32_t number = 1;
  for (char *at = plain.data; at && at <= plain.data + plain.length; number++) {
    char *end = at + strcspn(at, "\n");
    source->line = (SourceLine){at, number};
    if (!*end && end < plain.data + plain.length)
      return gt_reject(&source->reader, end, "the text has a NUL character");
    *end = '\0';
    blank_comments(at, &is_in_comment);
    if (*gt_peek_name(at).start)
      LIST_PUSH(source->arena, list, source->line);
    at = end + 1;
  }
  *lines = (Lines){list.items, list.count ? list.items + list.count : NULL};
  return !is_in_comment || reject_line(source, "a comment has no '*/'");
}

/* Blocks */

typedef enum { BLOCK_NONE, BLOCK_IF, BLOCK_REPEAT, BLOCK_MACRO } BlockKind;

static BlockKind opened_by(Word name) {
  if (gt_strip_prefix(&name, ".if"))
    return BLOCK_IF;
  if (word_is(name, ".rept") || word_is(name, ".rep") || word_is(name, ".irp") ||
      word_is(name, ".irpc"))
    return BLOCK_REPEAT;
  return word_is(name, ".macro") ? BLOCK_MACRO : BLOCK_NONE;
}

static BlockKind closed_by(Word name) {
  if (word_is(name, ".endm") || word_is(name, ".endmacro"))
    return BLOCK_MACRO;
  return word_is(name, ".endif") ? BLOCK_IF : word_is(name, ".endr") ? BLOCK_REPEAT : BLOCK_NONE;
}

static bool starts_arm(Word name) {
  return word_is(name, ".else") || word_is(name, ".elseif");
}

/* Takes the lines up to the end of the block, or of an if's arm, and the line that ends them. */
static bool take_body(AsmSource *source, Lines *rest, BlockKind kind, Lines *body) {
  static const char ends[][7] = {"", ".endif", ".endr", ".endm"};
  unsigned depth = 0;
  for (const SourceLine *line = rest->first; line != rest->end; line++) {
    Word name = gt_peek_name(line->text);
    if (!gt_charge(source, (size_t)(word_end(name) - line->text) + 1))
      return false;
    if (!depth && (closed_by(name) == kind || (kind == BLOCK_IF && starts_arm(name)))) {
      *body = (Lines){rest->first, line};
      rest->first = line + 1;
      return true;
    }
    depth += opened_by(name) == kind;
    depth -= closed_by(name) == kind;
  }
  return gt_reject(&source->reader, source->line.text, "this has no %s", ends[kind]);
}

/* Conditions */

static bool take_any_integer(AsmSource *source, const char *at, int64_t *value) {
  return gt_take_integer(&at, &source->reader, "", INT64_MIN, INT64_MAX, value) &&
         expect_end(source, at);
}

static bool is_defined(const AsmSource *source, Word name) {
  return gt_name_find(&source->reader.constants, name) || gt_name_find(&source->labels, name);
}

static Word trimmed(const char *start, const char *end) {
  skip_blanks(&start);
  while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
    end--;
  return (Word){start, end > start ? (size_t)(end - start) : 0};
}

static bool are_the_same(const char *at) {
  const char *comma = at + strcspn(at, ",");
  return *comma && words_equal(trimmed(at, comma), trimmed(comma + 1, comma + strlen(comma)));
}

/* `test` is what follows ".if". */
static bool evaluate(AsmSource *source, Word test, const char *at, bool *holds) {
  /* Each has a bit for negative, zero and positive values. */
  static const struct {
    char name[3];
    uint8_t signs;
  } comparisons[] = {{"", 5}, {"ne", 5}, {"eq", 2}, {"lt", 1}, {"le", 3}, {"gt", 4}, {"ge", 6}};
  for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
    int64_t value = 0;
    if (!word_is(test, comparisons[i].name))
      continue;
    bool is_read = take_any_integer(source, at, &value);
    *holds = comparisons[i].signs >> (1 + (value > 0) - (value < 0)) & 1;
    return is_read;
  }
  bool is_negated = gt_strip_prefix(&test, "not") || gt_strip_prefix(&test, "n");
  if (word_is(test, "def"))
    *holds = is_defined(source, gt_peek_name(at)) != is_negated;
  else if (word_is(test, "b"))
    *holds = !*gt_peek_name(at).start != is_negated;
  else if (word_is(test, "c"))
    *holds = are_the_same(at) != is_negated;
  else
    return reject_line(source, "this condition is not supported");
  return true;
}

static bool run_if(AsmSource *source, Word name, Lines *rest) {
  for (bool has_run = false; closed_by(name) != BLOCK_IF;) {
    bool holds = !has_run, is_last = word_is(name, ".else");
    Word test = name;
    bool has_test = gt_strip_prefix(&test, ".if") || gt_strip_prefix(&test, ".elseif");
    Lines arm;
    if ((holds && has_test && !evaluate(source, test, word_end(name), &holds)) ||
        !take_body(source, rest, BLOCK_IF, &arm) || (holds && !run_lines(source, arm)))
      return false;
    has_run |= holds;
    source->line = *arm.end;
    name = gt_peek_name(source->line.text);
    if (is_last && starts_arm(name))
      return reject_line(source, "this follows the .else");
  }
  return true;
}

/* Repetitions and macros */

static bool run_rept(AsmSource *source, const char *at, Lines body) {
  int64_t count;
  if (!gt_take_integer(&at, &source->reader, "the count", 0, INT64_MAX, &count) ||
      !expect_end(source, at))
    return false;
  /* Each line will be charged again, but a count that is far too large ends here. */
  if (!gt_charge(source, MIN((uint64_t)count, UINT32_MAX) * (uint64_t)(body.end - body.first + 1)))
    return false;
  for (int64_t i = 0; i < count && !source->leaves_macro; i++)
    if (!run_lines(source, body))
      return false;
  return true;
}

static bool run_irp(AsmSource *source, const char *at, Lines body, bool takes_characters) {
  Parameter parameter = {.name = gt_peek_name(at)};
  if (!parameter.name.length)
    return gt_reject(&source->reader, at, "expected the name of a parameter");
  at = word_end(parameter.name);
  if (!gt_expect_mark(&at, &source->reader, ','))
    return false;
  for (skip_blanks(&at); *at && !source->leaves_macro; skip_blanks(&at)) {
    parameter.value = takes_characters ? (Word){at++, 1} : gt_take_argument(&at);
    Lines expanded;
    if (!gt_substitute(source, body, &parameter, 1, &expanded) || !run_lines(source, expanded))
      return false;
  }
  return true;
}

static bool define_macro(AsmSource *source, const char *at, Lines body) {
  Word name = gt_peek_name(at);
  if (!name.length)
    return gt_reject(&source->reader, at, "expected the name of a macro");
  int64_t *number = gt_name_add(source->arena, &source->macro_numbers, name);
  if (*number)
    return gt_reject(&source->reader, at, "this macro is already defined");
  Macro *macro = NEW(source->arena, Macro);
  macro->body = body;
  LIST_PUSH(source->arena, source->macros, macro);
  *number = source->macros.count;
  return gt_read_parameters(source, word_end(name), macro);
}

static bool run_macro(AsmSource *source, const Macro *macro, const char *at) {
  const Parameter *bound = gt_bind_arguments(source, at, macro);
  Lines expanded;
  if (!bound || !gt_substitute(source, macro->body, bound, macro->parameters.count, &expanded))
    return false;
  source->num_expansions++;
  source->macro_depth++;
  bool has_run = run_lines(source, expanded);
  source->macro_depth--;
  source->leaves_macro = false;
  return has_run;
}

static bool run_block(AsmSource *source, Word name, Lines *rest) {
  BlockKind kind = opened_by(name);
  Lines body;
  if (kind == BLOCK_IF)
    return run_if(source, name, rest);
  if (!take_body(source, rest, kind, &body))
    return false;
  if (kind == BLOCK_MACRO)
    return define_macro(source, word_end(name), body);
  if (word_is(name, ".irp") || word_is(name, ".irpc"))
    return run_irp(source, word_end(name), body, word_is(name, ".irpc"));
  return run_rept(source, word_end(name), body);
}

/* Statements */

static bool set_constant(AsmSource *source, Word name, const char *at) {
  int64_t value;
  if (!name.length || gt_name_find(&source->labels, name))
    return gt_reject(&source->reader, name.start, "expected the name of a constant");
  if (!take_any_integer(source, at, &value))
    return false;
  *gt_name_add(source->arena, &source->reader.constants, name) = value;
  return true;
}

static bool run_set(AsmSource *source, const char *at) {
  Word name = gt_peek_name(at);
  at = word_end(name);
  return gt_expect_mark(&at, &source->reader, ',') && set_constant(source, name, at);
}

static bool purge_macro(AsmSource *source, const char *at) {
  int64_t *number = gt_name_find(&source->macro_numbers, gt_peek_name(at));
  if (!number || !*number)
    return gt_reject(&source->reader, at, "there is no such macro");
  *number = 0;
  return true;
}

static bool run_statement(AsmSource *source, Word name, Lines *rest) {
  const char *at = word_end(name);
  const int64_t *macro = gt_name_find(&source->macro_numbers, name);
  if (gt_take_mark(&at, '='))
    return set_constant(source, name, at);
  if (macro && *macro)
    return run_macro(source, source->macros.items[*macro - 1], at);
  if (*name.start != '.')
    return source->run_statement(source, name.start);
  if (opened_by(name))
    return run_block(source, name, rest);
  if (word_is(name, ".set") || word_is(name, ".equ"))
    return run_set(source, at);
  if (word_is(name, ".purgem"))
    return purge_macro(source, at);
  if (word_is(name, ".error") || word_is(name, ".err"))
    return gt_reject(&source->reader, name.start, "%.150s", name.start);
  source->leaves_macro = word_is(name, ".exitm") && source->macro_depth;
  if (closed_by(name) || starts_arm(name))
    return gt_reject(&source->reader, name.start, "this %.*s ends nothing", WORD_ARGUMENTS(name));
  return source->leaves_macro || source->run_statement(source, name.start);
}

static bool run_line(AsmSource *source, Lines *rest) {
  source->line = *rest->first++;
  source->reader.problem_at = NULL;
  const char *at = source->line.text;
  if (!gt_charge(source, strlen(at) + 1))
    return false;
  for (;;) {
    Word name = gt_peek_name(at);
    at = word_end(name);
    if (!name.length || !gt_take_mark(&at, ':'))
      return !*name.start || run_statement(source, name, rest);
    if (!source->define_label(source, name))
      return false;
  }
}

static bool run_lines(AsmSource *source, Lines lines) {
  if (source->depth == MAX_SOURCE_NESTING)
    return gt_reject(&source->reader, source->line.text,
                     "blocks and macros are nested more than %d deep", MAX_SOURCE_NESTING);
  SourceLine outer = source->line;
  source->depth++;
  while (lines.first != lines.end && !source->leaves_macro)
    if (!run_line(source, &lines))
      return false;
  source->depth--;
  source->line = outer;
  source->reader.problem_at = NULL;
  return true;
}

bool gt_run_source(AsmSource *source, const char *text, size_t size) {
  Lines lines;
  source->line = (SourceLine){"", 1};
  if (size > MAX_SOURCE_BYTES)
    return gt_charge(source, size);
  return split_lines(source, text, size, &lines) && run_lines(source, lines);
}
