#include "compiler.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TOKENS = 1 << 20, DEEPEST = 200 };

void fail(Compiler *c, const char *format, ...) {
  int line = 1;
  for (const char *at = c->source; at < c->token.text; at++)
    line += *at == '\n';
  int length = snprintf(c->message, LONGEST_MESSAGE, "%d: ", line);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(c->message + length, (size_t)(LONGEST_MESSAGE - length), format, arguments);
  va_end(arguments);
  longjmp(c->on_error, 1);
}

static const char *skip_space(const char *at) {
  for (;;) {
    while (isspace((unsigned char)*at))
      at++;
    if (at[0] != '/' || at[1] != '/')
      return at;
    at += strcspn(at, "\n");
  }
}

static const char *end_of_token(const char *at) {
  if (isdigit((unsigned char)*at)) {
    char *end;
    strtod(at, &end);
    return end;
  }
  if (isalpha((unsigned char)*at)) {
    while (isalnum((unsigned char)*at) || *at == '_')
      at++;
    return at;
  }
  if (!*at)
    return at;
  return at + (strchr(at[1] == '=' ? "+-*/<>=!" : at[1] == at[0] ? "&|" : "", *at) ? 2 : 1);
}

Token next(Compiler *c) {
  if (++c->tokens_read > MOST_TOKENS)
    fail(c, "the shader is too long, with its calls inlined");
  Token read = c->token;
  const char *start = skip_space(read.text + read.length);
  c->token = (Token){start, (int)(end_of_token(start) - start)};
  return read;
}

bool is_same(Token a, Token b) {
  return a.length == b.length && memcmp(a.text, b.text, (size_t)a.length) == 0;
}

bool is(Token token, const char *text) {
  return *token.text == *text && is_same(token, (Token){text, (int)strlen(text)});
}

bool accept(Compiler *c, const char *text) {
  if (!is(c->token, text))
    return false;
  next(c);
  return true;
}

void expect(Compiler *c, const char *text) {
  if (!accept(c, text))
    fail(c, "expected '%s' before '%.*s'", text, c->token.length, c->token.text);
}

Token expect_name(Compiler *c) {
  if (!isalpha((unsigned char)*c->token.text))
    fail(c, "expected a name before '%.*s'", c->token.length, c->token.text);
  return next(c);
}

void skip_brackets(Compiler *c, const char *open, const char *close) {
  for (int depth = 1; depth; next(c)) {
    if (!c->token.length)
      expect(c, close);
    depth += is(c->token, open) - is(c->token, close);
  }
}

void descend(Compiler *c) {
  if (++c->depth > DEEPEST)
    fail(c, "the nesting is too deep, or a function calls itself");
}

static const char *const type_names[] = {"bool", "float", "vec2", "vec3", "vec4"};

bool names_type(Token token, Type *type) {
  for (*type = BOOL; *type < VEC4 && !is(token, type_names[*type]);)
    ++*type;
  return is(token, type_names[*type]);
}

void expect_type(Compiler *c, Vector value, Type type) {
  if (value.type != type)
    fail(c, "expected a %s, not a %s", type_names[type], type_names[value.type]);
}
