/* The parameters of macros, and their substitution. */
#include "mc/source.h"
#include "mc/syntax.h"

enum { MAX_PARAMETERS = 256 };

bool gt_charge(AsmSource *source, uint64_t bytes) {
  if (bytes > MAX_SOURCE_BYTES - source->bytes_read)
    return gt_reject(&source->reader, source->line.text, "the text expands to more than %d MiB",
                     MAX_SOURCE_BYTES >> 20);
  source->bytes_read += bytes;
  return true;
}

static bool is_operator(char c) {
  return c && strchr("+-*/%&|^!~<>=", c);
}

Word gt_take_argument(const char **at) {
  skip_blanks(at);
  const char *start = *at, *end = start;
  unsigned depth = 0;
  bool is_quoted = false;
  for (const char *next = start; *next; skip_blanks(&next)) {
    bool follows_gap = next > end && !is_operator(*next) && !is_operator(end[-1]);
    if (!depth && !is_quoted && (*next == ',' || follows_gap))
      break;
    is_quoted ^= *next == '"';
    depth += *next == '(' || *next == '[';
    depth -= depth && (*next == ')' || *next == ']');
    end = ++next;
  }
  *at = end;
  gt_take_mark(at, ',');
  skip_blanks(at);
  bool has_quotes = end - start >= 2 && *start == '"' && end[-1] == '"';
  return (Word){start + has_quotes, (size_t)(end - start) - (has_quotes ? 2 : 0)};
}

bool gt_read_parameters(AsmSource *source, const char *at, Macro *macro) {
  for (gt_take_mark(&at, ','), skip_blanks(&at); *at; skip_blanks(&at)) {
    Parameter parameter = {.name = gt_peek_name(at), .value = {at, 0}};
    if (!parameter.name.length)
      return gt_reject(&source->reader, at, "expected the name of a parameter");
    if (macro->parameters.count == MAX_PARAMETERS)
      return gt_reject(&source->reader, at, "a macro has %d parameters at most", MAX_PARAMETERS);
    at = word_end(parameter.name);
    if (gt_take_mark(&at, ':')) {
      parameter.is_required = gt_take_name(&at, "req");
      parameter.takes_the_rest = gt_take_name(&at, "vararg");
      if (parameter.is_required == parameter.takes_the_rest)
        return gt_reject(&source->reader, at, "expected 'req' or 'vararg'");
    }
    if (gt_take_mark(&at, '='))
      parameter.value = gt_take_argument(&at);
    else
      gt_take_mark(&at, ',');
    LIST_PUSH(source->arena, macro->parameters, parameter);
  }
  return true;
}

/* Returns `count` if none has the name. */
static uint32_t find_parameter(const Parameter *parameters, uint32_t count, Word name) {
  uint32_t index = 0;
  while (index < count && !words_equal(parameters[index].name, name))
    index++;
  return index;
}

/* For "name=value", moves over the name and returns its parameter. Otherwise returns `next`. */
static uint32_t take_keyword(const char **at, const Macro *macro, uint32_t next) {
  Word name = gt_peek_name(*at);
  const char *after = word_end(name);
  uint32_t index = find_parameter(macro->parameters.items, macro->parameters.count, name);
  if (index == macro->parameters.count || !gt_take_mark(&after, '=') || *after == '=')
    return next;
  *at = after;
  return index;
}

Parameter *gt_bind_arguments(AsmSource *source, const char *at, const Macro *macro) {
  uint32_t count = macro->parameters.count;
  if (!gt_charge(source, count))
    return NULL;
  Parameter *bound = NEW_UNINITIALIZED(source->arena, Parameter, count);
  for (uint32_t i = 0; i < count; i++)
    bound[i] = macro->parameters.items[i];
  skip_blanks(&at);
  for (uint32_t index = 0; *at; index++) {
    index = take_keyword(&at, macro, index);
    if (index >= count) {
      gt_reject(&source->reader, at, "the macro takes only %u argument%s", count, plural(count));
      return NULL;
    }
    Word value = bound[index].takes_the_rest ? (Word){at, strlen(at)} : gt_take_argument(&at);
    at += bound[index].takes_the_rest ? value.length : 0;
    if (value.length)
      bound[index].value = value;
  }
  for (uint32_t i = 0; i < count; i++) {
    if (bound[i].is_required && !bound[i].value.length) {
      gt_reject(&source->reader, at, "the macro needs '%.*s'", WORD_ARGUMENTS(bound[i].name));
      return NULL;
    }
  }
  return bound;
}

/* `at` follows a backslash. "\@" counts the uses of macros, and "\()" only ends a name. */
static Word take_replacement(const char **at, AsmSource *source, const Parameter *parameters,
                             uint32_t count) {
  if (take(at, "()"))
    return (Word){*at, 0};
  if (take(at, "@")) {
    Text number = {.arena = source->arena};
    gt_text_number(&number, "", source->num_expansions);
    return (Word){number.data, number.length};
  }
  Word name = gt_peek_name(*at);
  uint32_t index = name.start == *at ? find_parameter(parameters, count, name) : count;
  if (index == count)
    return (Word){*at - 1, 1};
  *at = word_end(name);
  return parameters[index].value;
}

static bool substitute_in_line(AsmSource *source, SourceLine *line, const Parameter *parameters,
                               uint32_t count) {
  Text text = {.arena = source->arena};
  for (const char *at = line->text; *at;) {
    Word piece = {at, strcspn(at, "\\")};
    at += MAX(piece.length, 1);
    if (!piece.length)
      piece = take_replacement(&at, source, parameters, count);
    if (!gt_charge(source, piece.length + 1))
      return false;
    gt_text_bytes(&text, piece.start, piece.length);
  }
  line->text = text.data ? text.data : "";
  return true;
}

bool gt_substitute(AsmSource *source, Lines body, const Parameter *parameters, uint32_t count,
                   Lines *expanded) {
  size_t num_lines = (size_t)(body.end - body.first);
  if (!gt_charge(source, num_lines + 1))
    return false;
  SourceLine *lines = NEW_UNINITIALIZED(source->arena, SourceLine, num_lines);
  *expanded = (Lines){lines, lines + num_lines};
  for (size_t i = 0; i < num_lines; i++) {
    lines[i] = body.first[i];
    if (strchr(lines[i].text, '\\') && !substitute_in_line(source, &lines[i], parameters, count))
      return false;
  }
  return true;
}
