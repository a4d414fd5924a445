/* What reads the words and the expressions of assembly as people write it, in GNU's notation. */
#ifndef GPUTD_MC_READER_H
#define GPUTD_MC_READER_H

#include "support/arena.h"

/* A piece of a text. */
typedef struct Word {
  const char *start;
  size_t length;
} Word;

/* For "%.*s". */
#define WORD_ARGUMENTS(word) (int)MIN((word).length, 60), (word).start

static inline bool word_is(Word word, const char *text) {
  return strncmp(word.start, text, word.length) == 0 && !text[word.length];
}

static inline bool words_equal(Word a, Word b) {
  return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* Removes the prefix, if it is there. */
bool gt_strip_prefix(Word *word, const char *prefix);
bool gt_strip_suffix(Word *word, const char *suffix);

/* Numbers by name. All zeros is empty. The names must outlive it. */
typedef struct NameMap {
  struct NameEntry *entries;
  uint32_t count, capacity;
} NameMap;

int64_t *gt_name_find(const NameMap *map, Word name);
/* Adds the name with the number 0 if it is new. */
int64_t *gt_name_add(Arena *arena, NameMap *map, Word name);

typedef struct Reader {
  NameMap constants;
  /* Of several ways to read a text, the one that got furthest tells what is wrong. */
  const char *problem_at; /* NULL for none. */
  char problem[200];
  unsigned depth;
} Reader;

/* Notes a problem, unless one further on is known. Returns false. */
PRINTF_LIKE(3) bool gt_reject(Reader *reader, const char *at, const char *format, ...);

/* These read a text that ends in a NUL, and pass over blanks first. */

/* A name of letters, digits, '_', '.' and '$', with the length 0 if there is none. */
Word gt_peek_name(const char *at);
static inline const char *word_end(Word word) {
  return word.start + word.length;
}
/* Each moves on only if it returns true. */
bool gt_take_name(const char **at, const char *name);
bool gt_take_mark(const char **at, char mark);
/* As gt_take_mark, but it is a problem if the mark is missing. */
bool gt_expect_mark(const char **at, Reader *reader, char mark);

/* An integer, a float, or a symbol that is no constant plus an integer. */
typedef struct Expression {
  int64_t integer;
  double real;
  bool is_real;
  Word symbol;    /* Such as "name", or "1b". */
  Word specifier; /* What follows the symbol's '@', such as "rel32@lo". */
} Expression;

bool gt_take_expression(const char **at, Reader *reader, Expression *value);
/* With no binary operator outside parentheses. */
bool gt_take_term(const char **at, Reader *reader, Expression *value);
/* An expression that must be an integer in a range. `what` names it in a problem. */
bool gt_take_integer(const char **at, Reader *reader, const char *what, int64_t least, int64_t most,
                     int64_t *value);
bool gt_take_up_to(const char **at, Reader *reader, const char *what, uint32_t most,
                   uint32_t *value);

#endif
