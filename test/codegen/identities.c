/* Seeded chains of the operations that the middle end rewrites give what the host computes.
 * RUN: codegen-identities
 */
#include "unit.h"

#include <gputd/codegen.h>
#include <gputd/sim.h>
#include <math.h>

enum { LANES = 32, STEPS = 96, INPUTS = 3, KERNELS = 150 };

/* A dword in the kernel, and what each lane must have in it. */
typedef struct Term {
  gputd_value value;
  uint32_t lanes[LANES];
} Term;

typedef struct Chain {
  gputd_kernel *k;
  uint64_t seed;
  bool is_float;
  Term terms[STEPS];
  unsigned count;
} Chain;

static float as_float(uint32_t bits) {
  float number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

static uint32_t as_bits(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static uint32_t draw_number(Chain *c) {
  static const uint32_t integers[] = {0,  1,  2,   3,   4,      7,          8,         12,
                                      16, 31, 255, 256, 0xffff, 0x80000000, UINT32_MAX};
  static const float floats[] = {0, -0.0F, 1, -1, 2, 0.5F, 3, -7.25F, 1e-39F, 1e38F, INFINITY};
  uint64_t bits = random_bits(&c->seed);
  if (c->is_float)
    return as_bits(floats[bits % COUNT_OF(floats)]);
  return bits % 8 ? integers[bits / 8 % COUNT_OF(integers)] : (uint32_t)(bits >> 32);
}

static Term constant(const Chain *c, uint32_t number) {
  Term term = {.value = gputd_constant(c->k, 32, number)};
  for (unsigned lane = 0; lane < LANES; lane++)
    term.lanes[lane] = number;
  return term;
}

/* Mostly a recent one, so that patterns of several operations come about. */
static Term earlier(Chain *c) {
  unsigned reach = random_between(&c->seed, 0, 3) ? 2 : c->count;
  return c->terms[c->count - random_between(&c->seed, 1, reach)];
}

static uint32_t compute(gputd_op op, uint32_t a, uint32_t b) {
  /* clang-format off */
  switch (op) {
  case GPUTD_OP_IADD: return a + b;
  case GPUTD_OP_ISUB: return a - b;
  case GPUTD_OP_IMUL: return a * b;
  case GPUTD_OP_AND: return a & b;
  case GPUTD_OP_OR: return a | b;
  case GPUTD_OP_XOR: return a ^ b;
  case GPUTD_OP_SHL: return a << b;
  case GPUTD_OP_LSHR: return a >> b;
  case GPUTD_OP_UDIV: return a / b;
  case GPUTD_OP_UREM: return a % b;
  case GPUTD_OP_SDIV: return (uint32_t)((int32_t)a / (int32_t)b);
  case GPUTD_OP_SREM: return (uint32_t)((int32_t)a % (int32_t)b);
  case GPUTD_OP_UMIN: return MIN(a, b);
  case GPUTD_OP_ULT: return a < b;
  case GPUTD_OP_ULE: return a <= b;
  case GPUTD_OP_SLT: return (int32_t)a < (int32_t)b;
  case GPUTD_OP_IEQ: return a == b;
  case GPUTD_OP_INE: return a != b;
  case GPUTD_OP_TRUNC: return a & 0xff;
  case GPUTD_OP_FADD: return as_bits(as_float(a) + as_float(b));
  case GPUTD_OP_FSUB: return as_bits(as_float(a) - as_float(b));
  case GPUTD_OP_FMUL: return as_bits(as_float(a) * as_float(b));
  case GPUTD_OP_FDIV: return as_bits(as_float(a) / as_float(b));
  default: return as_bits(fmaf(as_float(a), as_float(b), as_float(b)));
  }
  /* clang-format on */
}

static gputd_op draw_op(Chain *c) {
#define OP(name) GPUTD_OP_##name
  static const gputd_op integers[] = {OP(IADD), OP(IADD), OP(IADD), OP(ISUB), OP(IMUL), OP(AND),
                                      OP(AND),  OP(OR),   OP(XOR),  OP(SHL),  OP(SHL),  OP(LSHR),
                                      OP(LSHR), OP(UDIV), OP(UREM), OP(SDIV), OP(SREM), OP(UMIN),
                                      OP(ULT),  OP(ULE),  OP(SLT),  OP(IEQ),  OP(INE),  OP(TRUNC)};
  static const gputd_op floats[] = {OP(FADD), OP(FSUB), OP(FMUL), OP(FDIV), OP(FMA)};
#undef OP
  uint64_t bits = random_bits(&c->seed);
  return c->is_float ? floats[bits % COUNT_OF(floats)] : integers[bits % COUNT_OF(integers)];
}

static Term second_operand(Chain *c, gputd_op op) {
  if (op == GPUTD_OP_SHL || op == GPUTD_OP_LSHR)
    return constant(c, draw_number(c) % 32);
  if (op == GPUTD_OP_UDIV || op == GPUTD_OP_UREM || op == GPUTD_OP_SDIV || op == GPUTD_OP_SREM)
    return constant(c, draw_number(c) % 1024 + 1);
  return random_between(&c->seed, 0, 2) ? constant(c, draw_number(c)) : earlier(c);
}

static void add_step(Chain *c) {
  gputd_op op = draw_op(c);
  Term a = random_between(&c->seed, 0, 15) ? earlier(c) : constant(c, draw_number(c));
  Term b = second_operand(c, op), *result = &c->terms[c->count++];
  gputd_value value = op == GPUTD_OP_TRUNC ? gputd_build_convert(c->k, op, 8, a.value)
                                           : gputd_build_op(c->k, op, 0, a.value, b.value,
                                                            op == GPUTD_OP_FMA ? b.value : 0);
  result->value = gputd_build_convert(c->k, GPUTD_OP_ZEXT, 32, value);
  for (unsigned lane = 0; lane < LANES; lane++)
    result->lanes[lane] = compute(op, a.lanes[lane], b.lanes[lane]);
}

/* Each term has a row of `memory`. The first ones are read, and the rest written. */
static void build(Chain *c, uint32_t memory[STEPS][LANES]) {
  gputd_kernel *k = c->k;
  uint32_t argument = gputd_add_pointer_argument(k, "memory", GPUTD_SPACE_GLOBAL, 0);
  gputd_value lane = gputd_build_builtin(k, GPUTD_BUILTIN_LOCAL_ID_X);
  gputd_value offset = gputd_build_op(k, GPUTD_OP_SHL, 0, lane, gputd_constant(k, 32, 2), 0);
  gputd_value column = gputd_build_op(k, GPUTD_OP_IADD, 0, gputd_build_argument(k, argument, 64),
                                      gputd_build_convert(k, GPUTD_OP_ZEXT, 64, offset), 0);
  for (unsigned row = 0; row < STEPS; row++) {
    Term *term = &c->terms[row];
    gputd_value address =
        gputd_build_op(k, GPUTD_OP_IADD, 0, column, gputd_constant(k, 64, row * sizeof *memory), 0);
    if (row >= INPUTS) {
      add_step(c);
      gputd_build_store(k, GPUTD_SPACE_GLOBAL, address, 4, 0, 1, &term->value);
      continue;
    }
    for (unsigned i = 0; i < LANES; i++)
      memory[row][i] = term->lanes[i] = draw_number(c);
    gputd_build_load(k, GPUTD_SPACE_GLOBAL, address, 4, 0, 32, 1, &term->value);
    c->count++;
  }
  gputd_build_return(k);
}

static void run(gputd_module *module, void *memory, size_t memory_size) {
  const uint32_t lanes = LANES;
  gputd_diagnostic why;
  gputd_sim_program *program;
  gputd_sim_launch *launch;
  const void *code;
  size_t size;
  gputd_set_compile_option(module, GPUTD_COMPILE_VERIFY, 1);
  CHECK_THAT(!gputd_compile(module, &why) &&
                 !gputd_module_write(module, GPUTD_FORMAT_OBJECT, &code, &size, &why) &&
                 !gputd_sim_load(code, size, &program, &why) &&
                 !gputd_sim_create_launch(program, NULL, &launch, &why) &&
                 !gputd_sim_add_buffer(launch, memory, memory_size, &why) &&
                 !gputd_sim_run(launch, 1, &lanes, &lanes, NULL, &why),
             "%s", gputd_diagnostic_message(&why));
  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(program);
}

static void check_seed(const gputd_subtarget *st, unsigned seed) {
  uint32_t memory[STEPS][LANES] = {0};
  gputd_module *module;
  CHECK(!gputd_module_create(st, NULL, &module, NULL));
  Chain c = {.k = gputd_add_kernel(module, "chain"), .seed = seed, .is_float = seed % 5 == 0};
  /* Outside IEEE mode, more operations can go. */
  gputd_kernel_set_option(c.k, GPUTD_KERNEL_IEEE_MODE, seed % 2);
  build(&c, memory);
  run(module, memory, sizeof memory);
  gputd_module_destroy(module);
  for (unsigned row = 0; row < STEPS; row++) {
    for (unsigned lane = 0; lane < LANES; lane++) {
      uint32_t ours = memory[row][lane], right = c.terms[row].lanes[lane];
      CHECK_THAT(ours == right || (c.is_float && isnan(as_float(ours)) && isnan(as_float(right))),
                 "seed %u, step %u, lane %u has %#x, not %#x", seed, row, lane, ours, right);
    }
  }
}

/* An argument gives the number of kernels, for a longer run. */
int main(int argc, char **argv) {
  unsigned long count = argc > 1 ? strtoul(argv[1], NULL, 10) : KERNELS;
  gputd_subtarget *st;
  CHECK(!gputd_subtarget_create("gfx1100", NULL, &st, NULL));
  for (unsigned seed = 0; seed < count; seed++)
    check_seed(st, seed);
  gputd_subtarget_destroy(st);
  return 0;
}
