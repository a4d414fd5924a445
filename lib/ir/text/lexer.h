/* Reads IR text a token at a time. Blanks and comments are skipped; the end of a line is not. */
#ifndef GPUTD_IR_TEXT_LEXER_H
#define GPUTD_IR_TEXT_LEXER_H

#include "support/text.h"

#include <ctype.h>

typedef struct Lexer {
  const char *at, *end;
  uint32_t line;
  Trap *trap;
} Lexer;

typedef struct Token {
  const char *text;
  int length;
} Token;

PRINTF_LIKE(2) _Noreturn void gt_syntax_error(const Lexer *l, const char *format, ...);
/* The first character of the next token. The end of the text is '\n' too. */
char gt_peek(Lexer *l);
bool gt_accept(Lexer *l, char punctuation);
void gt_expect(Lexer *l, char punctuation);
/* Moves to the next line that has a token; false if there is none. */
bool gt_next_line(Lexer *l);

static inline bool is_word_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '-';
}

/* Empty if something else comes next. */
Token gt_peek_word(Lexer *l);
Token gt_read_word(Lexer *l);
bool gt_accept_word(Lexer *l, const char *word);
/* Decimal or hexadecimal, and perhaps negative; as 64 bits. */
uint64_t gt_read_integer(Lexer *l);
uint32_t gt_read_at_most(Lexer *l, uint32_t limit);
/* A word, or text in quotes with \xx escapes. */
const char *gt_read_string(Lexer *l, Arena *arena);
/* Writes what that reads. */
void gt_print_string(Text *out, const char *text);
/* Two hexadecimal digits for each byte. */
const void *gt_read_bytes(Lexer *l, Arena *arena, size_t size);

static inline bool token_is(Token token, const char *word) {
  return strncmp(word, token.text, (size_t)token.length) == 0 && !word[token.length];
}

#endif
