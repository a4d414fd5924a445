/* What the compiler's files share. */
#ifndef SHADE_COMPILER_H
#define SHADE_COMPILER_H

#include "shade.h"

#include <setjmp.h>

enum { MOST_LANES = 4, MOST_ARGUMENTS = 8, MOST_SYMBOLS = 512, MOST_FUNCTIONS = 128 };

/* A type from FLOAT on is its number of lanes. */
typedef enum { BOOL, FLOAT, VEC2, VEC3, VEC4 } Type;

/* gputd's values are scalars, so a vector is several. */
typedef struct Vector {
  Type type;
  gputd_value lanes[MOST_LANES];
} Vector;

/* The empty one ends the source. Going back to a token is all that inlining needs. */
typedef struct Token {
  const char *text;
  int length;
} Token;

typedef struct Symbol {
  Token name;
  Type type;
  gputd_variable lanes[MOST_LANES];
} Symbol;

typedef struct Function {
  Token name, parameters;
  Type result;
} Function;

typedef struct Call {
  unsigned first_symbol, open_loops;
  Symbol result;
  gputd_block end;
} Call;

typedef struct Compiler {
  gputd_kernel *kernel;
  const char *source;
  Token token;
  unsigned tokens_read, depth;
  Symbol symbols[MOST_SYMBOLS];
  Function functions[MOST_FUNCTIONS];
  unsigned num_symbols, num_functions;
  Call call;
  jmp_buf on_error;
  char *message;
} Compiler;

static inline unsigned lanes_of(Type type) {
  return type == BOOL ? 1 : type;
}

/* tokens.c */
__attribute__((format(printf, 2, 3))) _Noreturn void fail(Compiler *c, const char *format, ...);
Token next(Compiler *c);
bool is(Token token, const char *text);
bool is_same(Token a, Token b);
bool accept(Compiler *c, const char *text);
void expect(Compiler *c, const char *text);
Token expect_name(Compiler *c);
/* Goes past the bracket that closes the one just read. */
void skip_brackets(Compiler *c, const char *open, const char *close);
bool names_type(Token token, Type *type);
void descend(Compiler *c);
void expect_type(Compiler *c, Vector value, Type type);

/* expressions.c */
Vector expression(Compiler *c);
Vector number(const Compiler *c, double value);
/* Lane by lane. An operand that is a float goes with every lane; those that `op` lacks are NULL. */
Vector apply(Compiler *c, gputd_op op, const Vector *a, const Vector *b);
/* The operation of "+", "-", "*" or "/"; otherwise 0. */
gputd_op arithmetic_of(char sign);
/* The lanes that ".xy" or the like selects, or else all. Returns their number. */
unsigned swizzle(Compiler *c, Type type, unsigned lanes[MOST_LANES]);

/* statements.c */
const Symbol *find_symbol(Compiler *c, Token name);
Vector read_symbol(const Compiler *c, const Symbol *symbol);
/* False if the source defines no such function. */
bool inline_call(Compiler *c, Token name, const Vector *arguments, unsigned count, Vector *result);

/* library.c */
Vector call_library(Compiler *c, Token name, const Vector *arguments, unsigned count);

#endif
