/* Constructors and built-in functions. Each is made of correctly rounded operations, so that every
 * target gives the same bits. */
#include "compiler.h"

static Vector one(Compiler *c, gputd_op op, Vector a) {
  return apply(c, op, &a, NULL);
}

static Vector two(Compiler *c, gputd_op op, Vector a, Vector b) {
  return apply(c, op, &a, &b);
}

static Vector dot(Compiler *c, const Vector *x) {
  Vector products = two(c, GPUTD_OP_FMUL, x[0], x[1]), sum = {FLOAT, {products.lanes[0]}};
  for (unsigned i = 1; i < lanes_of(products.type); i++)
    sum = two(c, GPUTD_OP_FADD, sum, (Vector){FLOAT, {products.lanes[i]}});
  return sum;
}

static Vector length(Compiler *c, const Vector *x) {
  return one(c, GPUTD_OP_FSQRT, dot(c, (Vector[]){*x, *x}));
}

static Vector normalize(Compiler *c, const Vector *x) {
  return two(c, GPUTD_OP_FMUL, *x, two(c, GPUTD_OP_FDIV, number(c, 1), length(c, x)));
}

static Vector fract(Compiler *c, const Vector *x) {
  return two(c, GPUTD_OP_FSUB, *x, one(c, GPUTD_OP_FFLOOR, *x));
}

static Vector clamp(Compiler *c, const Vector *x) {
  return two(c, GPUTD_OP_FMIN, two(c, GPUTD_OP_FMAX, x[0], x[1]), x[2]);
}

static Vector mix(Compiler *c, const Vector *x) {
  return two(c, GPUTD_OP_FADD, x[0],
             two(c, GPUTD_OP_FMUL, two(c, GPUTD_OP_FSUB, x[1], x[0]), x[2]));
}

static const struct {
  const char *name;
  unsigned arity;
  gputd_op op;
  Vector (*build)(Compiler *c, const Vector *arguments);
} library[] = {
    {"abs", 1, .op = GPUTD_OP_FABS},   {"floor", 1, .op = GPUTD_OP_FFLOOR},
    {"sqrt", 1, .op = GPUTD_OP_FSQRT}, {"min", 2, .op = GPUTD_OP_FMIN},
    {"max", 2, .op = GPUTD_OP_FMAX},   {"fract", 1, .build = fract},
    {"length", 1, .build = length},    {"normalize", 1, .build = normalize},
    {"dot", 2, .build = dot},          {"clamp", 3, .build = clamp},
    {"mix", 3, .build = mix},
};

/* From the arguments' lanes in a row, or from one float for all. */
static Vector construct(Compiler *c, Type type, const Vector *arguments, unsigned count) {
  Vector result = {.type = type};
  unsigned filled = 0;
  for (unsigned i = 0; i < count; i++)
    for (unsigned lane = 0; lane < arguments[i].type; lane++)
      result.lanes[filled++ % MOST_LANES] = arguments[i].lanes[lane];
  while (count == 1 && arguments->type == FLOAT && filled < type)
    result.lanes[filled++] = result.lanes[0];
  if (filled != type)
    fail(c, "a constructor needs %u floats, not %u", type, filled);
  return result;
}

Vector call_library(Compiler *c, Token name, const Vector *arguments, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    if (arguments[i].type == BOOL)
      expect_type(c, arguments[i], FLOAT);
  Type type;
  if (names_type(name, &type) && type != BOOL)
    return construct(c, type, arguments, count);
  for (size_t i = 0; i < sizeof library / sizeof *library; i++) {
    if (!is(name, library[i].name) || count != library[i].arity)
      continue;
    if (library[i].build)
      return library[i].build(c, arguments);
    return apply(c, library[i].op, arguments, count == 2 ? &arguments[1] : NULL);
  }
  fail(c, "there is no function '%.*s' with %u arguments", name.length, name.text, count);
}
