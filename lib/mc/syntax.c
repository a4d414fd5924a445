#include "mc/syntax.h"

#include <assert.h>
#include <ctype.h>

/* What stands between two pieces of text. Around an omitted field, a blank beats a comma. */
typedef enum { NO_SEPARATOR, BLANK, COMMA } Separator;

/* Moves over the separators that come next in the syntax, and returns the one that is due. */
static Separator next_separator(Walk *walk, Separator pending) {
  if (take(&walk->following, ", "))
    return pending == BLANK ? BLANK : COMMA;
  return take(&walk->following, " ") ? BLANK : pending;
}

/* Moves over the field that comes next, if one does. */
static bool next_field(Walk *walk, const Notation *notation) {
  if (!take(&walk->following, "%"))
    return false;
  bool has_braces = take(&walk->following, "{");
  const char *name = walk->following;
  size_t length = has_braces ? strcspn(name, "}") : 1;
  walk->following += length + has_braces;
  walk->index = isdigit((unsigned char)*walk->following) ? (unsigned)(*walk->following++ - '0') : 0;
  for (walk->field = notation->fields;; walk->field++) {
    const char *known = walk->field->name;
    assert(known && "the notation has every field that its rows name");
    if (*known == *name && strncmp(known, name, length) == 0 && !known[length])
      return true;
  }
}

/* Printing */

static void print_separator(Text *out, Separator separator) {
  if (separator != NO_SEPARATOR)
    gt_text_string(out, separator == COMMA ? ", " : " ");
}

/* Returns the separator that is still due. */
static Separator print_field(Text *out, const Walk *walk, Separator due, const McInst *inst) {
  uint32_t before = out->length;
  print_separator(out, due);
  uint32_t start = out->length;
  walk->field->print(out, walk, inst);
  if (out->length > start)
    return NO_SEPARATOR;
  out->length = before;
  if (start > before)
    out->data[before] = '\0';
  return due;
}

void gt_mc_print(Text *out, const InstSet *set, Walk walk, const McInst *inst) {
  assert(inst->opcode < set->num_rows);
  walk.row = &set->rows[inst->opcode];
  walk.following = walk.row->syntax;
  for (Separator due = NO_SEPARATOR; *walk.following;) {
    due = next_separator(&walk, due);
    if (next_field(&walk, set->notation)) {
      due = print_field(out, &walk, due, inst);
      continue;
    }
    size_t length = 1 + strcspn(walk.following + 1, "%, ");
    print_separator(out, due);
    gt_text_bytes(out, walk.following, length);
    walk.following += length;
    due = NO_SEPARATOR;
  }
}

/* Parsing */

static bool is_word_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '.';
}

/* Blanks may be any in number, or none where that splits no word. */
static bool take_separator(const char **at, Separator separator) {
  if (separator == NO_SEPARATOR)
    return true;
  const char *next = *at;
  bool is_in_word = isalnum((unsigned char)next[-1]) && is_word_character(*next);
  skip_blanks(&next);
  if (separator == COMMA ? !take(&next, ",") : is_in_word)
    return false;
  skip_blanks(&next);
  *at = next;
  return true;
}

/* Without its separator, a field can only be left out. */
static bool parse_field(const char **at, const Walk *walk, Separator *due, McInst *inst) {
  const char *start = *at;
  if (!take_separator(&start, *due))
    start = *at + strlen(*at);
  const char *end = start;
  if (!walk->field->parse(&end, walk, inst))
    return false;
  if (end > start) {
    *at = end;
    *due = NO_SEPARATOR;
  }
  return true;
}

static bool parse_row(const char *at, const Notation *notation, Walk walk, McInst *inst) {
  for (Separator due = NO_SEPARATOR; *walk.following;) {
    due = next_separator(&walk, due);
    if (next_field(&walk, notation)) {
      if (!parse_field(&at, &walk, &due, inst))
        return false;
    } else if (take_separator(&at, due) && *at++ == *walk.following++) {
      due = NO_SEPARATOR;
    } else {
      return false;
    }
  }
  skip_blanks(&at);
  return !*at;
}

Fit gt_mc_parse(const char *text, const InstSet *set, Walk walk, McInst *inst) {
  const Notation *notation = set->notation;
  Fit best = FIT_NONE;
  for (uint32_t opcode = 0; opcode < set->num_rows && best < FIT_PERFECT; opcode++) {
    walk.row = &set->rows[opcode];
    walk.following = walk.row->syntax;
    if (!walk.following || (*walk.following != *text && *walk.following != '%'))
      continue;
    McInst read = {.opcode = (uint16_t)opcode};
    if (!notation->start(&walk, &read) || !parse_row(text, notation, walk, &read))
      continue;
    Fit fit = notation->finish(&walk, &read);
    if (fit > best) {
      best = fit;
      *inst = read;
    }
  }
  return best;
}

/* Free-form parsing */

static const char *after_separator(const char *at) {
  gt_take_mark(&at, ',');
  skip_blanks(&at);
  return at;
}

/* Offers a word to each of the modifiers that remain in the syntax. */
static bool read_modifier(const char **at, const Notation *notation, Walk walk, McInst *inst) {
  const char *start = *at;
  do {
    if (!walk.field->parse(at, &walk, inst))
      return false;
    next_separator(&walk, NO_SEPARATOR);
  } while (*at == start && next_field(&walk, notation));
  return true;
}

static bool read_modifiers(const char *at, const Notation *notation, const Walk *walk,
                           McInst *inst) {
  enum { MOST_MODIFIERS = 24 };
  Word seen[MOST_MODIFIERS];
  for (unsigned count = 0; *(at = after_separator(at)); count++) {
    Word word = gt_peek_name(at);
    for (unsigned i = 0; i < count; i++)
      if (words_equal(seen[i], word))
        return gt_reject(walk->reader, at, "'%.*s' is given twice", WORD_ARGUMENTS(word));
    if (walk->field >= notation->first_modifier && count < MOST_MODIFIERS &&
        !read_modifier(&at, notation, *walk, inst))
      return false;
    if (at == word.start)
      return gt_reject(walk->reader, at,
                       "'%.*s' is an operand too many, or a modifier that this does not take",
                       WORD_ARGUMENTS(((Word){at, strcspn(at, " \t,")})));
    seen[count] = word;
  }
  return true;
}

bool gt_mc_read_operands(const char *at, const Notation *notation, Walk walk, McInst *inst) {
  walk.following = walk.row->syntax;
  next_field(&walk, notation); /* The mnemonic. */
  for (const char *first = at; *walk.following;) {
    next_separator(&walk, NO_SEPARATOR);
    if (!next_field(&walk, notation) || walk.field >= notation->first_modifier)
      break;
    const char *start = at == first ? gt_peek_name(at).start : after_separator(at), *end = start;
    if (!walk.field->parse(&end, &walk, inst))
      return gt_reject(walk.reader, start, "this operand cannot be read");
    at = end > start ? end : at;
  }
  return read_modifiers(at, notation, &walk, inst);
}

/* Words and numbers */

bool gt_take_word(const char **at, const char *word) {
  const char *next = *at;
  if (!take(&next, word) || isalnum((unsigned char)*next) || *next == '_')
    return false;
  *at = next;
  return true;
}

bool gt_take_choice(const char **at, const char *const *words, unsigned count, unsigned *index) {
  for (unsigned i = 0; i < count; i++) {
    if (words[i] && gt_take_word(at, words[i])) {
      *index = i;
      return true;
    }
  }
  return false;
}

bool gt_take_unsigned(const char **at, uint64_t most, uint64_t *number) {
  const char *next = *at;
  unsigned base = take(&next, "0x") ? 16 : 10;
  const char *first = next;
  uint64_t value = 0;
  for (; base == 16 ? isxdigit((unsigned char)*next) : isdigit((unsigned char)*next); next++) {
    unsigned digit = (unsigned)(*next <= '9' ? *next - '0' : (*next | ' ') - 'a' + 10);
    if (digit > most || value > (most - digit) / base)
      return false;
    value = value * base + digit;
  }
  if (next == first)
    return false;
  *at = next;
  *number = value;
  return true;
}

bool gt_take_number(const char **at, uint32_t most, uint32_t *number) {
  uint64_t wide;
  if (!gt_take_unsigned(at, most, &wide))
    return false;
  *number = (uint32_t)wide;
  return true;
}

bool gt_take_signed(const char **at, int32_t *number) {
  const char *next = *at;
  bool is_negative = take(&next, "-");
  uint32_t magnitude;
  if (!gt_take_number(&next, INT32_MAX, &magnitude))
    return false;
  *number = is_negative ? -(int32_t)magnitude : (int32_t)magnitude;
  *at = next;
  return true;
}
