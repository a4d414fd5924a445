/* Expressions, with the operators and the precedence of GNU's and LLVM's assemblers. Integers have
 * 64 bits and wrap around, and a comparison that holds is -1. */
#include "mc/reader.h"
#include "mc/syntax.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DEPTH = 64, NO_DIGIT = 99 };

static unsigned digit_value(char c) {
  if (c >= '0' && c <= '9')
    return (unsigned)(c - '0');
  return (c | ' ') >= 'a' && (c | ' ') <= 'f' ? (unsigned)((c | ' ') - 'a' + 10) : NO_DIGIT;
}

static bool read_integer(Word word, Reader *reader, int64_t *number) {
  Word digits = word;
  unsigned base = 10;
  if (gt_strip_prefix(&digits, "0x") || gt_strip_prefix(&digits, "0X"))
    base = 16;
  else if (gt_strip_prefix(&digits, "0b") || gt_strip_prefix(&digits, "0B"))
    base = 2;
  else if (*digits.start == '0')
    base = 8;
  uint64_t value = 0;
  for (size_t i = 0; i < MAX(digits.length, 1); i++) {
    unsigned digit = digit_value(digits.start[i]);
    if (digit >= base)
      return gt_reject(reader, word.start, "'%.*s' is not a number", WORD_ARGUMENTS(word));
    if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value))
      return gt_reject(reader, word.start, "this number has more than 64 bits");
  }
  *number = (int64_t)value;
  return true;
}

static bool is_real(Word word) {
  bool is_hexadecimal = gt_strip_prefix(&word, "0x") || gt_strip_prefix(&word, "0X");
  return strcspn(word.start, is_hexadecimal ? ".pP" : ".eE") < word.length;
}

/* strtod would want the locale's decimal point, so the point goes into the exponent. */
static bool take_real(const char **at, Reader *reader, double *real) {
  enum { MOST_DIGITS = 80, MOST_EXPONENT = 99999 };
  char text[MOST_DIGITS + 32] = "0x";
  const char *next = *at;
  bool is_hexadecimal = take(&next, "0x") || take(&next, "0X"), is_after_point = false;
  size_t length = is_hexadecimal ? 2 : 0;
  long exponent = 0;
  for (; length < MOST_DIGITS; next++) {
    if (digit_value(*next) < (is_hexadecimal ? 16 : 10)) {
      text[length++] = *next;
      exponent -= is_after_point ? (is_hexadecimal ? 4 : 1) : 0;
    } else if (*next != '.' || is_after_point) {
      break;
    } else {
      is_after_point = true;
    }
  }
  char marker = is_hexadecimal ? 'p' : 'e';
  if ((*next | ' ') == marker) {
    char *end;
    long given = strtol(next + 1, &end, 10);
    exponent += MAX(MIN(given, MOST_EXPONENT), -MOST_EXPONENT);
    next = end;
  }
  Word rest = gt_peek_name(next);
  if (rest.start == next && rest.length)
    return gt_reject(reader, *at, "this is not a number");
  snprintf(text + length, sizeof text - length, "%c%ld", marker, exponent);
  *real = strtod(text, NULL);
  *at = next;
  return true;
}

/* Such as "1b" and "2f". */
static bool is_numbered_label(Word word) {
  return (gt_strip_suffix(&word, "b") || gt_strip_suffix(&word, "f")) &&
         strspn(word.start, "0123456789") == word.length;
}

static bool take_atom(const char **at, Reader *reader, Expression *value) {
  Word word = gt_peek_name(*at);
  if (!word.length)
    return gt_reject(reader, *at, "expected a value");
  *at = word.start;
  bool is_number = digit_value(word.start[*word.start == '.']) < 10 && !is_numbered_label(word);
  value->is_real = is_number && is_real(word);
  if (value->is_real)
    return take_real(at, reader, &value->real);
  *at = word_end(word);
  if (is_number)
    return read_integer(word, reader, &value->integer);
  const int64_t *constant = gt_name_find(&reader->constants, word);
  if (constant) {
    value->integer = *constant;
    return true;
  }
  value->symbol = word;
  while (take(at, "@"))
    *at = word_end(gt_peek_name(*at));
  if (*at > word_end(word))
    value->specifier = (Word){word_end(word) + 1, (size_t)(*at - word_end(word) - 1)};
  return true;
}

static bool require_integer(const Expression *value, Reader *reader, const char *at) {
  if (value->symbol.length)
    return gt_reject(reader, value->symbol.start, "'%.*s' is not a constant that is known here",
                     WORD_ARGUMENTS(value->symbol));
  return !value->is_real || gt_reject(reader, at, "expected an integer, and not a float");
}

static bool take_unary(const char **at, Reader *reader, Expression *value) {
  const char *start = *at;
  char sign = *(*at)++;
  if (!gt_take_term(at, reader, value))
    return false;
  if (sign == '+' || (sign == '-' && value->is_real)) {
    value->real = sign == '-' ? -value->real : value->real;
    return true;
  }
  uint64_t bits = (uint64_t)value->integer;
  value->integer = (int64_t)(sign == '-' ? -bits : sign == '~' ? ~bits : !bits);
  return require_integer(value, reader, start);
}

static bool take_nested(const char **at, Reader *reader, Expression *value) {
  skip_blanks(at);
  const char *start = *at;
  if (*start && strchr("+-~!", *start))
    return take_unary(at, reader, value);
  if (start[0] == '\'' && start[1] && start[2] == '\'') {
    value->integer = (unsigned char)start[1];
    *at += 3;
    return true;
  }
  if (!take(at, "("))
    return take_atom(at, reader, value);
  /* LLVM would take the bits of a float in parentheses for an integer. */
  return gt_take_expression(at, reader, value) && gt_expect_mark(at, reader, ')') &&
         (!value->is_real || require_integer(value, reader, start));
}

bool gt_take_term(const char **at, Reader *reader, Expression *value) {
  *value = (Expression){0};
  if (reader->depth == MAX_DEPTH)
    return gt_reject(reader, *at, "this expression is nested more than %d deep", MAX_DEPTH);
  reader->depth++;
  bool is_read = take_nested(at, reader, value);
  reader->depth--;
  return is_read;
}

/* X(name, text, precedence, the result from a and b, which are x and y without their signs) */
#define OPERATORS(X)                                                                               \
  X(EITHER, "||", 1, a || b)                                                                       \
  X(BOTH, "&&", 2, a &&b)                                                                          \
  X(LEFT, "<<", 6, y < 64 ? x << y : 0)                                                            \
  X(RIGHT, ">>", 6, y < 64 ? x >> y : 0)                                                           \
  X(EQUAL, "==", 3, -(a == b))                                                                     \
  X(UNEQUAL, "!=", 3, -(a != b))                                                                   \
  X(DIFFERENT, "<>", 3, -(a != b))                                                                 \
  X(AT_MOST, "<=", 3, -(a <= b))                                                                   \
  X(AT_LEAST, ">=", 3, -(a >= b))                                                                  \
  X(LESS, "<", 3, -(a < b))                                                                        \
  X(GREATER, ">", 3, -(a > b))                                                                     \
  X(PLUS, "+", 4, x + y)                                                                           \
  X(MINUS, "-", 4, x - y)                                                                          \
  X(OR, "|", 5, x | y)                                                                             \
  X(OR_NOT, "!", 5, x | ~y)                                                                        \
  X(XOR, "^", 5, x ^ y)                                                                            \
  X(AND, "&", 5, x &y)                                                                             \
  X(TIMES, "*", 6, x *y)                                                                           \
  X(QUOTIENT, "/", 6, b == -1 ? -x : (uint64_t)(a / b))                                            \
  X(REMAINDER, "%", 6, b == -1 ? 0 : a % b)

#define AS_ENUMERATOR(name, ...) OPERATOR_##name,
typedef enum { OPERATORS(AS_ENUMERATOR) NUM_OPERATORS } Operator;

#define AS_ROW(name, text, precedence, result) {text, precedence},
static const struct {
  char text[3];
  uint8_t precedence;
} operators[] = {OPERATORS(AS_ROW)};

static int64_t compute(Operator which, int64_t a, int64_t b) {
  uint64_t x = (uint64_t)a, y = (uint64_t)b;
  switch (which) {
#define AS_CASE(name, text, precedence, result)                                                    \
  case OPERATOR_##name:                                                                            \
    return (int64_t)(result);
    OPERATORS(AS_CASE) // NOLINT(bugprone-branch-clone)
  default:
    return 0;
  }
}

/* A symbol only takes an addend. */
static bool apply(Operator which, Expression *left, Expression right, Reader *reader,
                  const char *at) {
  if (which == OPERATOR_PLUS && right.symbol.length && !left->symbol.length) {
    Expression other = *left;
    *left = right;
    right = other;
  }
  bool keeps_symbol = left->symbol.length && (which == OPERATOR_PLUS || which == OPERATOR_MINUS);
  if ((!keeps_symbol && !require_integer(left, reader, at)) || !require_integer(&right, reader, at))
    return false;
  if ((which == OPERATOR_QUOTIENT || which == OPERATOR_REMAINDER) && !right.integer)
    return gt_reject(reader, at, "this divides by zero");
  left->integer = compute(which, left->integer, right.integer);
  return true;
}

static bool take_above(const char **at, Reader *reader, unsigned precedence, Expression *value) {
  if (!gt_take_term(at, reader, value))
    return false;
  for (;;) {
    const char *place = *at;
    skip_blanks(&place);
    const char *next = place;
    Operator which = 0;
    while (which < NUM_OPERATORS && !take(&next, operators[which].text))
      which++;
    if (which == NUM_OPERATORS || operators[which].precedence <= precedence)
      return true;
    Expression right;
    if (!take_above(&next, reader, operators[which].precedence, &right) ||
        !apply(which, value, right, reader, place))
      return false;
    *at = next;
  }
}

bool gt_take_expression(const char **at, Reader *reader, Expression *value) {
  return take_above(at, reader, 0, value);
}

bool gt_take_integer(const char **at, Reader *reader, const char *what, int64_t least, int64_t most,
                     int64_t *value) {
  const char *start = *at;
  Expression read;
  if (!gt_take_expression(at, reader, &read) || !require_integer(&read, reader, start))
    return false;
  *value = read.integer;
  return (*value >= least && *value <= most) ||
         gt_reject(reader, start, "%s must be from %" PRId64 " to %" PRId64 ", and not %" PRId64,
                   what, least, most, *value);
}

bool gt_take_up_to(const char **at, Reader *reader, const char *what, uint32_t most,
                   uint32_t *value) {
  int64_t wide = 0;
  bool is_read = gt_take_integer(at, reader, what, 0, most, &wide);
  *value = (uint32_t)wide;
  return is_read;
}
