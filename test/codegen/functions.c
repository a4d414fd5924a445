/* Functions and inline assembly, from the builder.
 * RUN: codegen-functions
 */
#include "unit.h"

#include <gputd/codegen.h>
#include <gputd/sim.h>

enum { LANES = 6 };

static const unsigned DWORD = 32;

static gputd_value apply(gputd_kernel *k, gputd_op op, gputd_value a, uint64_t number) {
  return gputd_build_op(k, op, 0, a, gputd_constant(k, gputd_value_bits(k, a), number), 0);
}

/* n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) */
static gputd_global add_fibonacci(gputd_module *module, gputd_function_type type) {
  gputd_global fibonacci = gputd_add_function(module, "fibonacci", type, 0);
  gputd_kernel *f = gputd_define_function(module, fibonacci);
  gputd_value n = gputd_build_parameter(f, 0), terms[2];
  gputd_build_if(f, apply(f, GPUTD_OP_ULT, n, 2));
  gputd_build_return_values(f, 1, &n);
  gputd_build_end_if(f);
  for (unsigned i = 0; i < 2; i++) {
    gputd_value less = apply(f, GPUTD_OP_ISUB, n, i + 1);
    gputd_build_call(f, fibonacci, 1, &less, 1, &terms[i]);
  }
  gputd_value sum = gputd_build_op(f, GPUTD_OP_IADD, 0, terms[0], terms[1], 0);
  gputd_build_return_values(f, 1, &sum);
  return fibonacci;
}

static gputd_global add_hundredfold(gputd_module *module, gputd_function_type type,
                                    const char *text) {
  static const unsigned bits[] = {32, 32, 32};
  gputd_global hundredfold = gputd_add_function(module, "hundredfold", type, 0);
  gputd_kernel *f = gputd_define_function(module, hundredfold);
  gputd_value inputs[] = {gputd_build_parameter(f, 0), gputd_constant(f, 32, 100)}, product;
  gputd_assembly assembly = {.text = text, .constraints = "=v,v,i", .count = 3, .bits = bits};
  gputd_build_assembly(f, &assembly, 2, inputs, 1, &product);
  gputd_build_return_values(f, 1, &product);
  return hundredfold;
}

/* out[id] = (id is odd ? fibonacci : hundredfold)(id) */
static gputd_module *build(const gputd_subtarget *subtarget, const char *text) {
  gputd_module *module;
  CHECK_EQUAL(gputd_module_create(subtarget, NULL, &module, NULL), GPUTD_OK);
  gputd_set_compile_option(module, GPUTD_COMPILE_VERIFY, 1);
  gputd_function_type type = gputd_add_function_type(module, 1, &DWORD, 1, &DWORD);
  gputd_global odd = add_fibonacci(module, type), even = add_hundredfold(module, type, text);
  gputd_kernel *k = gputd_add_kernel(module, "k");
  gputd_add_pointer_argument(k, "out", GPUTD_SPACE_GLOBAL, 0);
  gputd_value id = gputd_build_builtin(k, GPUTD_BUILTIN_LOCAL_ID_X), out, result;
  gputd_value is_odd = apply(k, GPUTD_OP_INE, apply(k, GPUTD_OP_AND, id, 1), 0);
  gputd_value callee =
      gputd_build_op(k, GPUTD_OP_SELECT, 0, is_odd, gputd_build_global_address(k, odd),
                     gputd_build_global_address(k, even));
  gputd_build_indirect_call(k, type, callee, 1, &id, 1, &result);
  gputd_build_load(k, GPUTD_SPACE_CONSTANT, gputd_build_builtin(k, GPUTD_BUILTIN_ARGUMENTS), 8, 0,
                   64, 1, &out);
  gputd_value offset = gputd_build_convert(k, GPUTD_OP_ZEXT, 64, apply(k, GPUTD_OP_SHL, id, 2));
  gputd_build_store(k, GPUTD_SPACE_GLOBAL, gputd_build_op(k, GPUTD_OP_IADD, 0, out, offset, 0), 4,
                    0, 1, &result);
  gputd_build_return(k);
  return module;
}

static void run(gputd_module *module, uint32_t out[LANES]) {
  const void *bytes;
  size_t size;
  gputd_sim_program *program;
  gputd_sim_launch *launch;
  const uint32_t lanes = LANES;
  CHECK_EQUAL(gputd_module_write(module, GPUTD_FORMAT_LOADABLE, &bytes, &size, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_load(bytes, size, &program, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_create_launch(program, "k", &launch, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_add_buffer(launch, out, LANES * sizeof *out, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_run(launch, 1, &lanes, &lanes, NULL, NULL), GPUTD_OK);
  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(program);
}

/* `refusal` is part of the message, or NULL if it must run. */
static void check(const char *target, const char *text, const char *refusal) {
  static const uint32_t expected[LANES] = {0, 1, 200, 2, 400, 5};
  gputd_subtarget *subtarget;
  gputd_diagnostic diagnostic;
  uint32_t out[LANES] = {0};
  CHECK_EQUAL(gputd_subtarget_create(target, NULL, &subtarget, NULL), GPUTD_OK);
  gputd_module *module = build(subtarget, text);
  CHECK_EQUAL(gputd_compile(module, &diagnostic) != GPUTD_OK, refusal != NULL);
  if (refusal) {
    const char *message = gputd_diagnostic_message(&diagnostic);
    CHECK_THAT(strstr(message, refusal), "\"%s\" lacks \"%s\"", message, refusal);
  } else {
    run(module, out);
    CHECK(memcmp(out, expected, sizeof out) == 0);
  }
  gputd_module_destroy(module);
  gputd_subtarget_destroy(subtarget);
}

int main(void) {
  const char *text = "v_mul_u32_u24 $0, $2, $1";
  check("gfx600", text, NULL);
  check("gfx90a", text, NULL);
  check("gfx1201", text, NULL);
  check("gfx1201", "v_mul_u32_u24 $0, $2", "in function 'hundredfold': inline assembly, line 1");
  check("cypress", text, "inline assembly is not supported on this target");
  return 0;
}
