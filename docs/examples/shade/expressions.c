#include "compiler.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

Vector number(const Compiler *c, double value) {
  return (Vector){FLOAT, {gputd_float_constant(c->kernel, 32, value)}};
}

static gputd_value lane_of(Compiler *c, const Vector *operand, Type type, unsigned lane) {
  if (!operand)
    return 0;
  expect_type(c, *operand, operand->type == FLOAT ? FLOAT : type);
  return operand->lanes[operand->type == FLOAT ? 0 : lane];
}

Vector apply(Compiler *c, gputd_op op, const Vector *a, const Vector *b) {
  Vector result = {.type = a->type > FLOAT ? a->type : b && b->type > FLOAT ? b->type : FLOAT};
  for (unsigned i = 0; i < lanes_of(result.type); i++) {
    gputd_value left = lane_of(c, a, result.type, i), right = lane_of(c, b, result.type, i);
    result.lanes[i] = gputd_build_op(c->kernel, op, 0, left, right, 0);
  }
  return result;
}

unsigned swizzle(Compiler *c, Type type, unsigned lanes[MOST_LANES]) {
  static const char letters[] = "xyzwrgba";
  for (unsigned i = 0; i < MOST_LANES; i++)
    lanes[i] = i;
  if (!accept(c, "."))
    return lanes_of(type);
  Token name = expect_name(c);
  for (int i = 0; i < name.length; i++) {
    const char *letter = strchr(letters, name.text[i]);
    if (i == MOST_LANES || !letter || (letter - letters) % MOST_LANES >= (int)type)
      fail(c, "this value has no lanes '%.*s'", name.length, name.text);
    lanes[i] = (unsigned)(letter - letters) % MOST_LANES;
  }
  return (unsigned)name.length;
}

static Vector call(Compiler *c, Token name) {
  Vector arguments[MOST_ARGUMENTS], result;
  unsigned count = 0;
  while (!accept(c, ")")) {
    if (count == MOST_ARGUMENTS)
      fail(c, "a call has too many arguments");
    if (count)
      expect(c, ",");
    arguments[count++] = expression(c);
  }
  if (inline_call(c, name, arguments, count, &result))
    return result;
  return call_library(c, name, arguments, count);
}

static Vector primary(Compiler *c) {
  if (isdigit((unsigned char)*c->token.text))
    return number(c, strtod(next(c).text, NULL));
  if (accept(c, "(")) {
    Vector inner = expression(c);
    expect(c, ")");
    return inner;
  }
  Token name = expect_name(c);
  return accept(c, "(") ? call(c, name) : read_symbol(c, find_symbol(c, name));
}

static Vector selection(Compiler *c) {
  Vector value = primary(c);
  while (is(c->token, ".")) {
    unsigned lanes[MOST_LANES];
    Vector whole = value;
    value.type = (Type)swizzle(c, whole.type, lanes);
    for (unsigned i = 0; i < lanes_of(value.type); i++)
      value.lanes[i] = whole.lanes[lanes[i]];
  }
  return value;
}

/* Comparisons and logic: both operands have `type`, and the result is a bool. */
static Vector test(Compiler *c, gputd_op op, Type type, Vector a, Vector b) {
  expect_type(c, a, type);
  expect_type(c, b, type);
  return (Vector){BOOL, {gputd_build_op(c->kernel, op, 0, a.lanes[0], b.lanes[0], 0)}};
}

static Vector unary(Compiler *c) {
  descend(c);
  Vector value;
  if (accept(c, "-")) {
    value = unary(c);
    value = apply(c, GPUTD_OP_FNEG, &value, NULL);
  } else if (accept(c, "!")) {
    value =
        test(c, GPUTD_OP_XOR, BOOL, (Vector){BOOL, {gputd_constant(c->kernel, 1, 1)}}, unary(c));
  } else {
    value = selection(c);
  }
  c->depth--;
  return value;
}

typedef enum { NO_OPERATOR, EITHER, BOTH, COMPARISON, SUM, PRODUCT } Precedence;

typedef struct Operator {
  const char *text;
  Precedence precedence;
  gputd_op op;
  bool swaps;
} Operator;

/* Expressions have no effects, so "&&" and "||" can take both sides. */
static const Operator operators[] = {{"+", SUM, GPUTD_OP_FADD, false},
                                     {"-", SUM, GPUTD_OP_FSUB, false},
                                     {"*", PRODUCT, GPUTD_OP_FMUL, false},
                                     {"/", PRODUCT, GPUTD_OP_FDIV, false},
                                     {"<", COMPARISON, GPUTD_OP_FOLT, false},
                                     {">", COMPARISON, GPUTD_OP_FOLT, true},
                                     {"<=", COMPARISON, GPUTD_OP_FOLE, false},
                                     {">=", COMPARISON, GPUTD_OP_FOLE, true},
                                     {"==", COMPARISON, GPUTD_OP_FOEQ, false},
                                     {"!=", COMPARISON, GPUTD_OP_FUNE, false},
                                     {"&&", BOTH, GPUTD_OP_AND, false},
                                     {"||", EITHER, GPUTD_OP_OR, false},
                                     {NULL, NO_OPERATOR, 0, false}};

static const Operator *operator_of(Token token) {
  const Operator *found = operators;
  while (found->text && !is(token, found->text))
    found++;
  return found;
}

gputd_op arithmetic_of(char sign) {
  const Operator *found = operator_of((Token){&sign, 1});
  return found->precedence >= SUM ? found->op : 0;
}

static Vector binary(Compiler *c, Precedence above) {
  Vector left = unary(c);
  for (const Operator *o; (o = operator_of(c->token))->precedence > above;) {
    next(c);
    Vector right = binary(c, o->precedence);
    if (o->precedence >= SUM)
      left = apply(c, o->op, &left, &right);
    else if (o->precedence == COMPARISON)
      left = test(c, o->op, FLOAT, o->swaps ? right : left, o->swaps ? left : right);
    else
      left = test(c, o->op, BOOL, left, right);
  }
  return left;
}

Vector expression(Compiler *c) {
  return binary(c, NO_OPERATOR);
}
