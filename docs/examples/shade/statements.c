/* Variables, control flow and functions, and the kernel around them. */
#include "compiler.h"

/* Variables */

static Symbol new_symbol(const Compiler *c, Token name, Type type) {
  Symbol symbol = {.name = name, .type = type};
  for (unsigned i = 0; i < lanes_of(type); i++) {
    unsigned bits = type == BOOL ? 1 : 32;
    symbol.lanes[i] = gputd_add_variable(c->kernel, bits);
    gputd_build_set(c->kernel, symbol.lanes[i], gputd_constant(c->kernel, bits, 0));
  }
  return symbol;
}

const Symbol *find_symbol(Compiler *c, Token name) {
  for (unsigned i = c->num_symbols; i-- > c->call.first_symbol;)
    if (is_same(c->symbols[i].name, name))
      return &c->symbols[i];
  fail(c, "'%.*s' is not declared", name.length, name.text);
}

Vector read_symbol(const Compiler *c, const Symbol *symbol) {
  Vector value = {.type = symbol->type};
  for (unsigned i = 0; i < lanes_of(value.type); i++)
    value.lanes[i] = gputd_build_get(c->kernel, symbol->lanes[i]);
  return value;
}

static void write_symbol(Compiler *c, const Symbol *symbol, Vector value) {
  expect_type(c, value, symbol->type);
  for (unsigned i = 0; i < lanes_of(value.type); i++)
    gputd_build_set(c->kernel, symbol->lanes[i], value.lanes[i]);
}

static void declare(Compiler *c, Token name, Type type, Vector value) {
  if (c->num_symbols == MOST_SYMBOLS)
    fail(c, "there are too many variables");
  c->symbols[c->num_symbols] = new_symbol(c, name, type);
  write_symbol(c, &c->symbols[c->num_symbols++], value);
}

static Type read_type(Compiler *c) {
  Type type;
  if (!names_type(c->token, &type))
    fail(c, "expected a type before '%.*s'", c->token.length, c->token.text);
  next(c);
  return type;
}

static void assignment(Compiler *c) {
  const Symbol *whole = find_symbol(c, expect_name(c));
  unsigned lanes[MOST_LANES], count = swizzle(c, whole->type, lanes);
  Symbol part = {.type = whole->type == BOOL ? BOOL : (Type)count};
  for (unsigned i = 0; i < count; i++)
    part.lanes[i] = whole->lanes[lanes[i]];
  gputd_op op = c->token.length == 2 ? arithmetic_of(*c->token.text) : 0;
  if (op)
    next(c);
  else
    expect(c, "=");
  Vector value = expression(c), old = read_symbol(c, &part);
  write_symbol(c, &part, op ? apply(c, op, &old, &value) : value);
}

static void simple_statement(Compiler *c) {
  Type type;
  if (!names_type(c->token, &type)) {
    assignment(c);
    return;
  }
  next(c);
  Token name = expect_name(c);
  expect(c, "=");
  declare(c, name, type, expression(c));
}

/* Control flow */

static void statement(Compiler *c);

static void scoped(Compiler *c, void (*parse)(Compiler *c)) {
  unsigned outer = c->num_symbols;
  descend(c);
  parse(c);
  c->depth--;
  c->num_symbols = outer;
}

static void rest_of_block(Compiler *c) {
  while (!accept(c, "}"))
    statement(c);
}

static void begin_if(Compiler *c, const char *closer) {
  Vector condition = expression(c);
  expect_type(c, condition, BOOL);
  expect(c, closer);
  gputd_build_if(c->kernel, condition.lanes[0]);
}

static void rest_of_if(Compiler *c) {
  expect(c, "(");
  begin_if(c, ")");
  scoped(c, statement);
  if (accept(c, "else")) {
    gputd_build_else(c->kernel);
    scoped(c, statement);
  }
  gputd_build_end_if(c->kernel);
}

static void begin_loop(Compiler *c, const char *closer) {
  c->call.open_loops++;
  gputd_build_loop(c->kernel);
  begin_if(c, closer);
  gputd_build_else(c->kernel);
  gputd_build_break(c->kernel);
  gputd_build_end_if(c->kernel);
}

static void end_loop(Compiler *c) {
  gputd_build_end_loop(c->kernel);
  c->call.open_loops--;
}

static void rest_of_while(Compiler *c) {
  expect(c, "(");
  begin_loop(c, ")");
  scoped(c, statement);
  end_loop(c);
}

static void rest_of_for(Compiler *c) {
  expect(c, "(");
  simple_statement(c);
  expect(c, ";");
  begin_loop(c, ";");
  Token step = c->token;
  skip_brackets(c, "(", ")");
  scoped(c, statement);
  Token after = c->token;
  c->token = step;
  gputd_build_step(c->kernel);
  assignment(c);
  expect(c, ")");
  c->token = after;
  end_loop(c);
}

/* A return may leave any number of loops, so it is a plain jump. */
static void jump_to_end(const Compiler *c, gputd_block next_block) {
  gputd_build_jump(c->kernel, c->call.end);
  gputd_set_block(c->kernel, next_block);
}

static void statement_with_semicolon(Compiler *c) {
  if (accept(c, "return")) {
    write_symbol(c, &c->call.result, expression(c));
    jump_to_end(c, gputd_add_block(c->kernel));
  } else if (is(c->token, "break") || is(c->token, "continue")) {
    if (!c->call.open_loops)
      fail(c, "'%.*s' is in no loop", c->token.length, c->token.text);
    (is(next(c), "break") ? gputd_build_break : gputd_build_continue)(c->kernel);
  } else {
    simple_statement(c);
  }
  expect(c, ";");
}

static void statement(Compiler *c) {
  if (accept(c, "{"))
    scoped(c, rest_of_block);
  else if (accept(c, "if"))
    rest_of_if(c);
  else if (accept(c, "while"))
    rest_of_while(c);
  else if (accept(c, "for"))
    scoped(c, rest_of_for);
  else
    statement_with_semicolon(c);
}

/* Functions */

static void bind_parameters(Compiler *c, const Vector *arguments, unsigned count) {
  unsigned bound = 0;
  for (; bound < count && !is(c->token, ")"); bound++) {
    if (bound)
      expect(c, ",");
    Type type = read_type(c);
    declare(c, expect_name(c), type, arguments[bound]);
  }
  if (bound < count || !accept(c, ")"))
    fail(c, "this function is called with %u arguments", count);
}

bool inline_call(Compiler *c, Token name, const Vector *arguments, unsigned count, Vector *result) {
  const Function *function = c->functions, *end = function + c->num_functions;
  while (function < end && !is_same(function->name, name))
    function++;
  if (function == end)
    return false;
  Token after = c->token;
  Call caller = c->call;
  c->call = (Call){.first_symbol = c->num_symbols, .result = new_symbol(c, name, function->result)};
  c->call.end = gputd_add_block(c->kernel);
  c->token = function->parameters;
  bind_parameters(c, arguments, count);
  statement(c);
  jump_to_end(c, c->call.end);
  *result = read_symbol(c, &c->call.result);
  c->num_symbols = c->call.first_symbol;
  c->call = caller;
  c->token = after;
  return true;
}

static void find_functions(Compiler *c) {
  for (next(c); c->token.length;) {
    if (c->num_functions == MOST_FUNCTIONS)
      fail(c, "there are too many functions");
    Function *function = &c->functions[c->num_functions++];
    function->result = read_type(c);
    function->name = expect_name(c);
    expect(c, "(");
    function->parameters = c->token;
    skip_brackets(c, "(", ")");
    expect(c, "{");
    skip_brackets(c, "{", "}");
  }
}

/* The kernel */

static gputd_value multiply_add(gputd_kernel *k, gputd_value a, gputd_value b, gputd_value addend) {
  return gputd_build_op(k, GPUTD_OP_IADD, 0, gputd_build_op(k, GPUTD_OP_IMUL, 0, a, b, 0), addend,
                        0);
}

static gputd_value coordinate(gputd_kernel *k, unsigned axis) {
  gputd_value group = gputd_build_builtin(k, GPUTD_BUILTIN_GROUP_ID_X + axis);
  gputd_value within = gputd_build_builtin(k, GPUTD_BUILTIN_LOCAL_ID_X + axis);
  return multiply_add(k, group, gputd_constant(k, 32, TILE), within);
}

static gputd_value to_float(gputd_kernel *k, gputd_value integer) {
  return gputd_build_convert(k, GPUTD_OP_UITOFP, 32, integer);
}

static gputd_value pack_colour(Compiler *c, Vector colour) {
  expect_type(c, colour, VEC3);
  Vector black = number(c, 0), white = number(c, 255);
  colour = apply(c, GPUTD_OP_FMUL, &colour, &white);
  colour = apply(c, GPUTD_OP_FMAX, &colour, &black);
  colour = apply(c, GPUTD_OP_FMIN, &colour, &white);
  gputd_value pixel = gputd_constant(c->kernel, 32, 0);
  for (unsigned i = VEC3; i-- > 0;) {
    gputd_value byte = gputd_build_convert(c->kernel, GPUTD_OP_FPTOUI, 32, colour.lanes[i]);
    pixel = multiply_add(c->kernel, pixel, gputd_constant(c->kernel, 32, 256), byte);
  }
  return pixel;
}

static void build_kernel(Compiler *c) {
  gputd_kernel *k = c->kernel;
  gputd_kernel_set_option(k, GPUTD_KERNEL_MAX_WORKGROUP_SIZE, TILE * TILE);
  uint32_t pixels_offset = gputd_add_pointer_argument(k, "pixels", GPUTD_SPACE_GLOBAL, 0);
  gputd_value side = gputd_build_argument(k, gputd_add_value_argument(k, "side", 4, 4), 32);
  gputd_value x = coordinate(k, 0), y = coordinate(k, 1);

  Vector position = {VEC2, {to_float(k, x), to_float(k, y)}}, colour;
  position = apply(c, GPUTD_OP_FDIV, &position, &(Vector){FLOAT, {to_float(k, side)}});
  if (!inline_call(c, (Token){"main", 4}, &position, 1, &colour))
    fail(c, "there is no function 'main'");

  gputd_value pixel = pack_colour(c, colour);
  gputd_value index = gputd_build_convert(k, GPUTD_OP_ZEXT, 64, multiply_add(k, y, side, x));
  gputd_value pixels = gputd_build_argument(k, pixels_offset, 64);
  gputd_value address = multiply_add(k, index, gputd_constant(k, 64, 4), pixels);
  gputd_build_store(k, GPUTD_SPACE_GLOBAL, address, 4, 0, 1, &pixel);
  gputd_build_return(k);
}

static bool parse(Compiler *c) {
  if (setjmp(c->on_error))
    return false;
  find_functions(c);
  build_kernel(c);
  return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): fail() writes it.
bool shade_compile(const char *source, gputd_module *module, char message[LONGEST_MESSAGE]) {
  return parse(&(Compiler){.kernel = gputd_add_kernel(module, "shade"),
                           .source = source,
                           .token = {source, 0},
                           .message = message});
}
