/* Random programs of variables, ifs and loops, which can be built as a kernel or run on the host.
 * Each work-item starts from its ID, and writes a hash of its variables. */
#ifndef GPUTD_TEST_PROGRAMS_H
#define GPUTD_TEST_PROGRAMS_H

#include "unit.h"

#include <gputd/codegen.h>

enum { VARIABLES = 6, DEEPEST = 4, TRIPS = 3, MOST_STATEMENTS = 4096, WORK_ITEMS = 64 };

/* From BREAK on, each is also a way for a run of statements to end. */
typedef enum { ASSIGN, IF, LOOP, BREAK, CONTINUE, RETURN, JUMP_TO_END } Kind;

typedef struct Statement Statement;
struct Statement {
  Kind kind;
  unsigned to, from;
  uint32_t number;
  const Statement *parts[2], *next; /* An if's arms, or a loop's body and step. */
};

typedef struct Program {
  uint64_t seed;
  unsigned count;
  Statement statements[MOST_STATEMENTS];
  const Statement *first;
} Program;

static inline const Statement *invent(Program *p, unsigned length, unsigned depth, bool in_loop) {
  static const Kind kinds[] = {ASSIGN, ASSIGN, ASSIGN, ASSIGN, IF,       IF,     IF,
                               LOOP,   LOOP,   BREAK,  BREAK,  CONTINUE, RETURN, JUMP_TO_END};
  if (!length || p->count == MOST_STATEMENTS)
    return NULL;
  Statement *s = &p->statements[p->count++];
  *s = (Statement){.kind = kinds[random_between(&p->seed, 0, COUNT_OF(kinds) - 1)]};
  s->to = random_between(&p->seed, 0, VARIABLES - 1);
  s->from = random_between(&p->seed, 0, VARIABLES - 1);
  s->number = (uint32_t)random_bits(&p->seed);
  bool nests = s->kind == IF || s->kind == LOOP;
  if (nests ? depth == DEEPEST : s->kind >= RETURN ? depth < 3 : !in_loop)
    s->kind = ASSIGN;
  for (unsigned i = 0; i < 2 && (s->kind == IF || s->kind == LOOP); i++)
    s->parts[i] = invent(p, random_between(&p->seed, !i, 2), depth + 1, in_loop || s->kind == LOOP);
  s->next = invent(p, length - 1, depth, in_loop);
  return s;
}

static inline void invent_program(Program *p, uint64_t seed, unsigned length) {
  p->seed = seed;
  p->count = 0;
  p->first = invent(p, length, 0, false);
}

/* On the host */

static inline Kind interpret(const Statement *s, uint32_t *v);

static inline Kind interpret_loop(const Statement *s, uint32_t *v) {
  for (unsigned trip = 0; trip < TRIPS; trip++) {
    for (unsigned i = 0; i < 2; i++) {
      Kind end = interpret(s->parts[i], v);
      if (end == BREAK || end >= RETURN)
        return end == BREAK ? ASSIGN : end;
    }
  }
  return ASSIGN;
}

/* Returns ASSIGN if it reaches the end. */
static inline Kind interpret(const Statement *s, uint32_t *v) {
  Kind end = ASSIGN;
  for (; s && end == ASSIGN; s = s->next) {
    if (s->kind == ASSIGN)
      v[s->to] = (v[s->from] ^ s->number) + (v[s->to] >> 3);
    else if (s->kind == IF)
      end = interpret(s->parts[!(v[s->from] >> s->to & 1)], v);
    else
      end = s->kind == LOOP ? interpret_loop(s, v) : s->kind;
  }
  return end;
}

/* Half of the variables start out the same in every work-item. */
static inline uint32_t expected_result(const Program *p, uint32_t id) {
  uint32_t v[VARIABLES], hash = 0;
  for (unsigned i = 0; i < VARIABLES; i++)
    v[i] = i % 2 ? id * i : i;
  if (interpret(p->first, v) == RETURN)
    return 0;
  for (unsigned i = 0; i < VARIABLES; i++)
    hash = hash * 31 + v[i];
  return hash;
}

/* As a kernel */

typedef struct Builder {
  gputd_kernel *k;
  gputd_variable v[VARIABLES];
  gputd_block end;
} Builder;

static inline gputd_value with(gputd_kernel *k, gputd_op op, gputd_value a, uint32_t number) {
  return gputd_build_op(k, op, 0, a, gputd_constant(k, gputd_value_bits(k, a), number), 0);
}

static inline gputd_value add(gputd_kernel *k, gputd_value a, gputd_value b) {
  return gputd_build_op(k, GPUTD_OP_IADD, 0, a, b, 0);
}

static inline void build(const Builder *b, const Statement *s);

static inline void build_if(const Builder *b, const Statement *s) {
  gputd_kernel *k = b->k;
  gputd_value shifted = with(k, GPUTD_OP_LSHR, gputd_build_get(k, b->v[s->from]), s->to);
  gputd_build_if(k, gputd_build_convert(k, GPUTD_OP_TRUNC, 1, shifted));
  build(b, s->parts[0]);
  if (s->parts[1])
    gputd_build_else(k);
  build(b, s->parts[1]);
  gputd_build_end_if(k);
}

static inline void build_loop(const Builder *b, const Statement *s) {
  gputd_kernel *k = b->k;
  gputd_variable trip = gputd_add_variable(k, 32);
  gputd_build_set(k, trip, gputd_constant(k, 32, 0));
  gputd_build_loop(k);
  gputd_build_if(k, with(k, GPUTD_OP_IEQ, gputd_build_get(k, trip), TRIPS));
  gputd_build_break(k);
  gputd_build_end_if(k);
  gputd_build_set(k, trip, with(k, GPUTD_OP_IADD, gputd_build_get(k, trip), 1));
  build(b, s->parts[0]);
  if (s->parts[1])
    gputd_build_step(k);
  build(b, s->parts[1]);
  gputd_build_end_loop(k);
}

static inline void build_assignment(const Builder *b, const Statement *s) {
  gputd_kernel *k = b->k;
  gputd_value from = with(k, GPUTD_OP_XOR, gputd_build_get(k, b->v[s->from]), s->number);
  gputd_value old = with(k, GPUTD_OP_LSHR, gputd_build_get(k, b->v[s->to]), 3);
  gputd_build_set(k, b->v[s->to], add(k, from, old));
}

static inline void build(const Builder *b, const Statement *s) {
  for (; s; s = s->next) {
    if (s->kind < BREAK) {
      (s->kind == ASSIGN ? build_assignment : s->kind == IF ? build_if : build_loop)(b, s);
    } else if (s->kind < RETURN) {
      (s->kind == BREAK ? gputd_build_break : gputd_build_continue)(b->k);
    } else if (s->kind == RETURN) {
      gputd_build_return(b->k);
    } else {
      gputd_build_jump(b->k, b->end);
      gputd_set_block(b->k, gputd_add_block(b->k));
    }
  }
}

static inline void build_kernel(gputd_module *module, const char *name, const Program *p) {
  gputd_kernel *k = gputd_add_kernel(module, name);
  gputd_kernel_set_option(k, GPUTD_KERNEL_MAX_WORKGROUP_SIZE, WORK_ITEMS);
  uint32_t out = gputd_add_pointer_argument(k, "out", GPUTD_SPACE_GLOBAL, 0);
  Builder b = {.k = k, .end = gputd_add_block(k)};
  gputd_value id = gputd_build_builtin(k, GPUTD_BUILTIN_LOCAL_ID_X);
  for (unsigned i = 0; i < VARIABLES; i++) {
    b.v[i] = gputd_add_variable(k, 32);
    gputd_build_set(k, b.v[i], i % 2 ? with(k, GPUTD_OP_IMUL, id, i) : gputd_constant(k, 32, i));
  }
  build(&b, p->first);
  gputd_build_jump(k, b.end);
  gputd_set_block(k, b.end);
  gputd_value hash = gputd_constant(k, 32, 0);
  for (unsigned i = 0; i < VARIABLES; i++) {
    hash = with(k, GPUTD_OP_IMUL, hash, 31);
    hash = add(k, hash, gputd_build_get(k, b.v[i]));
  }
  gputd_value offset = gputd_build_convert(k, GPUTD_OP_ZEXT, 64, with(k, GPUTD_OP_SHL, id, 2));
  gputd_value address = add(k, gputd_build_argument(k, out, 64), offset);
  gputd_build_store(k, GPUTD_SPACE_GLOBAL, address, 4, 0, 1, &hash);
  gputd_build_return(k);
}

static inline gputd_format runnable_format(const gputd_module *module) {
  bool is_native = gputd_module_has_format(module, GPUTD_FORMAT_LOADABLE);
  return is_native ? GPUTD_FORMAT_LOADABLE : GPUTD_FORMAT_ASSEMBLY;
}

/* Native and modelled, scalar and VLIW. */
static const char *const program_targets[] = {"gfx1100", "gfx900", "cypress", "gen9", "sm_13"};

#endif
