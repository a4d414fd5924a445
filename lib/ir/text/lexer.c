#include "ir/text/lexer.h"

#include <assert.h>
#include <stdio.h>

void gt_syntax_error(const Lexer *l, const char *format, ...) {
  char cause[sizeof(gputd_diagnostic)];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  gt_fail(l->trap, GPUTD_ERROR_INVALID, "line %u: %s", l->line, cause);
}

char gt_peek(Lexer *l) {
  while (l->at < l->end && (*l->at == ' ' || *l->at == '\t'))
    l->at++;
  if (l->at < l->end && *l->at == ';')
    while (l->at < l->end && *l->at != '\n')
      l->at++;
  return (char)(l->at < l->end ? *l->at : '\n');
}

bool gt_accept(Lexer *l, char punctuation) {
  if (gt_peek(l) != punctuation)
    return false;
  assert(l->at < l->end && "the end of the text is no punctuation");
  l->at++;
  return true;
}

void gt_expect(Lexer *l, char punctuation) {
  if (!gt_accept(l, punctuation))
    gt_syntax_error(l, "expected '%c'", punctuation);
}

bool gt_next_line(Lexer *l) {
  while (gt_peek(l) == '\n' && l->at < l->end) {
    l->at++;
    l->line++;
  }
  return l->at < l->end;
}

Token gt_peek_word(Lexer *l) {
  gt_peek(l);
  const char *end = l->at;
  while (end < l->end && end - l->at < INT32_MAX && is_word_character(*end))
    end++;
  return (Token){l->at, (int)(end - l->at)};
}

Token gt_read_word(Lexer *l) {
  Token word = gt_peek_word(l);
  if (!word.length)
    gt_syntax_error(l, "expected a word or a number");
  l->at += word.length;
  return word;
}

bool gt_accept_word(Lexer *l, const char *word) {
  Token next = gt_peek_word(l);
  bool found = token_is(next, word);
  l->at += found ? next.length : 0;
  return found;
}

/* 16 for what is no digit. */
static unsigned digit_of(char c) {
  if (!isxdigit((unsigned char)c))
    return 16;
  return (unsigned)(c <= '9' ? c - '0' : tolower(c) - 'a' + 10);
}

uint64_t gt_read_integer(Lexer *l) {
  Token word = gt_read_word(l);
  const char *at = word.length > 1 && *word.text == '-' ? word.text + 1 : word.text;
  unsigned base = l->at - at > 2 && at[0] == '0' && at[1] == 'x' ? 16 : 10;
  uint64_t number = 0;
  for (at += base == 16 ? 2 : 0; at < l->at; at++)
    if (digit_of(*at) >= base || __builtin_mul_overflow(number, base, &number) ||
        __builtin_add_overflow(number, digit_of(*at), &number))
      gt_syntax_error(l, "'%.*s' is not a number", MIN(word.length, 60), word.text);
  return *word.text == '-' ? -number : number;
}

uint32_t gt_read_at_most(Lexer *l, uint32_t limit) {
  uint64_t number = gt_read_integer(l);
  if (number > limit)
    gt_syntax_error(l, "expected a number from 0 to %u", limit);
  return (uint32_t)number;
}

static char read_byte(Lexer *l) {
  if (l->end - l->at < 2 || digit_of(l->at[0]) == 16 || digit_of(l->at[1]) == 16)
    gt_syntax_error(l, "expected two hexadecimal digits");
  l->at += 2;
  return (char)(digit_of(l->at[-2]) << 4 | digit_of(l->at[-1]));
}

const char *gt_read_string(Lexer *l, Arena *arena) {
  if (!gt_accept(l, '"')) {
    Token word = gt_read_word(l);
    return gt_arena_string(arena, word.text, (size_t)word.length);
  }
  const char *close = l->at;
  while (close < l->end && *close != '"' && *close != '\n')
    close++;
  if (close == l->end || *close != '"')
    gt_syntax_error(l, "a string has no end");
  char *text = NEW_ARRAY(arena, char, (size_t)(close - l->at) + 1);
  for (char *next = text; l->at < close; next++) {
    *next = *l->at++;
    if (*next == '\\')
      *next = read_byte(l);
  }
  l->at++;
  return text;
}

const void *gt_read_bytes(Lexer *l, Arena *arena, size_t size) {
  if ((size_t)gt_peek_word(l).length != 2 * size)
    gt_syntax_error(l, "expected %zu bytes", size);
  char *bytes = NEW_UNINITIALIZED(arena, char, size);
  for (size_t i = 0; i < size; i++)
    bytes[i] = read_byte(l);
  return bytes;
}

void gt_print_string(Text *out, const char *text) {
  const char *end = text;
  while (is_word_character(*end))
    end++;
  if (end > text && !*end) {
    gt_text_string(out, text);
    return;
  }
  gt_text_string(out, "\"");
  for (; *text; text++) {
    bool is_plain = *text >= ' ' && *text <= '~' && *text != '"' && *text != '\\';
    gt_text_format(out, is_plain ? "%c" : "\\%02x", (unsigned char)*text);
  }
  gt_text_string(out, "\"");
}
