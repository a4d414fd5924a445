/* The builder and the code generator as an embedder sees them.
 * RUN: codegen-builder
 */
#include "unit.h"

#include <gputd/codegen.h>

static gputd_subtarget *subtarget;

static gputd_kernel *new_kernel(gputd_module **module) {
  CHECK_EQUAL(gputd_module_create(subtarget, NULL, module, NULL), GPUTD_OK);
  gputd_set_compile_option(*module, GPUTD_COMPILE_VERIFY, 1);
  return gputd_add_kernel(*module, "k");
}

static void check_refused(gputd_module *module, const char *cause) {
  gputd_diagnostic diagnostic;
  CHECK_EQUAL(gputd_compile(module, &diagnostic), GPUTD_ERROR_INVALID);
  const char *message = gputd_diagnostic_message(&diagnostic);
  CHECK_THAT(strstr(message, cause), "\"%s\" lacks \"%s\"", message, cause);
  gputd_module_destroy(module);
}

/* out[0] = the first power of two above the local id. */
static gputd_module *build_loop(void) {
  gputd_module *module;
  gputd_kernel *k = new_kernel(&module);
  gputd_add_pointer_argument(k, "out", GPUTD_SPACE_GLOBAL, 0);
  gputd_value out, one = gputd_constant(k, 32, 1);
  gputd_build_load(k, GPUTD_SPACE_CONSTANT, gputd_build_builtin(k, GPUTD_BUILTIN_ARGUMENTS), 8, 0,
                   64, 1, &out);
  gputd_value id = gputd_build_builtin(k, GPUTD_BUILTIN_LOCAL_ID_X);
  gputd_block entry = gputd_current_block(k), loop = gputd_add_block(k), done = gputd_add_block(k);
  gputd_build_jump(k, loop);
  gputd_set_block(k, loop);
  gputd_value power = gputd_build_phi(k, 32);
  gputd_add_incoming(k, power, entry, one);
  gputd_add_incoming(k, power, loop, gputd_build_op(k, GPUTD_OP_SHL, 0, power, one, 0));
  gputd_build_branch(k, gputd_build_op(k, GPUTD_OP_ULE, 0, power, id, 0), loop, done);
  gputd_set_block(k, done);
  gputd_build_store(k, GPUTD_SPACE_GLOBAL, out, 4, 0, 1, &power);
  gputd_build_return(k);
  return module;
}

static const void *compiled(gputd_module *module, size_t *size) {
  const void *bytes;
  CHECK_EQUAL(gputd_compile(module, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_module_write(module, GPUTD_FORMAT_LOADABLE, &bytes, size, NULL), GPUTD_OK);
  return bytes;
}

static void text_compiles_to_the_same_bytes(void) {
  gputd_module *built = build_loop(), *read;
  const void *text;
  size_t size, other_size;
  CHECK_EQUAL(gputd_module_write(built, GPUTD_FORMAT_OBJECT, &text, &size, NULL),
              GPUTD_ERROR_INVALID);
  CHECK_EQUAL(gputd_module_write(built, GPUTD_FORMAT_IR, &text, &size, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_module_create(subtarget, NULL, &read, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_module_read(read, text, size, NULL), GPUTD_OK);
  const void *ours = compiled(built, &size), *other = compiled(read, &other_size);
  CHECK(size == other_size && memcmp(ours, other, size) == 0);
  CHECK_STRING(gputd_kernel_name(gputd_module_kernel(read, 0)), "k");
  CHECK(!gputd_module_kernel(read, 1));
  CHECK_EQUAL(gputd_kernel_statistic(gputd_module_kernel(read, 0), GPUTD_STATISTIC_WAVES), 16);
  gputd_module_destroy(built);
  gputd_module_destroy(read);
}

static void the_first_misuse_is_reported(void) {
  gputd_module *module;
  gputd_kernel *k = new_kernel(&module);
  CHECK(!gputd_build_op(k, GPUTD_OP_IADD, 0, gputd_constant(k, 32, 1), gputd_constant(k, 8, 1), 0));
  CHECK(!gputd_constant(k, 99, 0));
  check_refused(module, "in kernel 'k': iadd does not take operands of 32, 8");

  k = new_kernel(&module);
  gputd_build_op(k, GPUTD_OP_FABS, 0, 12345, 0, 0);
  check_refused(module, "12345 is not one of its values");

  new_kernel(&module);
  check_refused(module, "block 1 has no end");

  new_kernel(&module);
  CHECK(!gputd_add_kernel(module, "k"));
  check_refused(module, "'k' is defined twice");

  k = new_kernel(&module);
  gputd_block next = gputd_add_block(k);
  gputd_build_jump(k, next);
  gputd_set_block(k, next);
  gputd_build_phi(k, 32);
  gputd_build_return(k);
  check_refused(module, "lacks an incoming value");
}

static void constructs_must_nest(void) {
  static const struct {
    const char *calls, *cause;
  } cases[] = {{"i", "an if or a loop has no end"},
               {"l", "an if or a loop has no end"},
               {"e", "an else needs an if"},
               {"iee", "a second else"},
               {"ilI", "the end of an if needs an if"},
               {"liL", "the end of a loop needs a loop"},
               {"lis", "a step needs a loop"},
               {"lss", "a second step"},
               {"ibI", "a break is in no loop"},
               {"lLc", "a continue is in no loop"}};
  static const char letters[] = "eIlLsbc";
  static void (*const calls[])(gputd_kernel *) = {
      gputd_build_else, gputd_build_end_if, gputd_build_loop,    gputd_build_end_loop,
      gputd_build_step, gputd_build_break,  gputd_build_continue};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    gputd_module *module;
    gputd_kernel *k = new_kernel(&module);
    for (const char *call = cases[i].calls; *call; call++) {
      if (*call == 'i')
        gputd_build_if(k, gputd_constant(k, 1, 1));
      else
        calls[strchr(letters, *call) - letters](k);
    }
    gputd_build_return(k);
    check_refused(module, cases[i].cause);
  }
}

static void variables_and_arguments_are_checked(void) {
  gputd_module *module;
  gputd_kernel *k = new_kernel(&module);
  gputd_build_set(k, gputd_add_variable(k, 32), gputd_constant(k, 64, 0));
  check_refused(module, "variable 1 has 32 bits, and its value 64");

  k = new_kernel(&module);
  CHECK(!gputd_build_get(k, 1));
  check_refused(module, "1 is not one of its variables");

  k = new_kernel(&module);
  gputd_build_argument(k, gputd_add_value_argument(k, NULL, 4, 4), 64);
  check_refused(module, "its arguments have no 64 bits at offset 0");
}

static void a_value_cannot_leave_its_arm(void) {
  gputd_module *module;
  gputd_kernel *k = new_kernel(&module);
  gputd_set_compile_option(module, GPUTD_COMPILE_VERIFY, 0);
  gputd_value id = gputd_build_builtin(k, GPUTD_BUILTIN_LOCAL_ID_X);
  gputd_build_if(k, gputd_build_convert(k, GPUTD_OP_TRUNC, 1, id));
  gputd_value square = gputd_build_op(k, GPUTD_OP_IMUL, 0, id, id, 0);
  gputd_build_end_if(k);
  gputd_build_store(k, GPUTD_SPACE_LOCAL, id, 1, 0, 1, &square);
  gputd_build_return(k);
  check_refused(module, "is not defined on every path");
}

/* Of two variables that a loop reads, only the one that it changes gets a phi. */
static void variables_get_no_needless_phis(void) {
  gputd_module *module;
  gputd_kernel *k = new_kernel(&module);
  gputd_variable limit = gputd_add_variable(k, 32), count = gputd_add_variable(k, 32);
  gputd_build_set(k, limit, gputd_build_builtin(k, GPUTD_BUILTIN_LOCAL_ID_X));
  gputd_build_set(k, count, gputd_constant(k, 32, 0));
  gputd_build_loop(k);
  gputd_value now = gputd_build_get(k, count);
  gputd_build_if(k, gputd_build_op(k, GPUTD_OP_IEQ, 0, now, gputd_build_get(k, limit), 0));
  gputd_build_break(k);
  gputd_build_end_if(k);
  gputd_build_set(k, count, gputd_build_op(k, GPUTD_OP_IADD, 0, now, gputd_constant(k, 32, 1), 0));
  gputd_build_end_loop(k);
  gputd_build_return(k);
  const void *text;
  size_t size;
  CHECK_EQUAL(gputd_module_write(module, GPUTD_FORMAT_IR, &text, &size, NULL), GPUTD_OK);
  const char *phi = strstr(text, "phi");
  CHECK(phi && !strstr(phi + 1, "phi"));
  gputd_module_destroy(module);
}

static void check_flags_refused(unsigned flags, size_t size, const char *cause) {
  gputd_module *module;
  new_kernel(&module);
  gputd_add_global(module, "g", NULL, size, 4, flags);
  check_refused(module, cause);
}

static void impossible_linkage_is_refused(void) {
  check_flags_refused(GPUTD_GLOBAL_HIDDEN | GPUTD_GLOBAL_PREEMPTIBLE, 4, "contradictory flags");
  check_flags_refused(GPUTD_GLOBAL_COMMON, 4, "must be writable");
  check_flags_refused(GPUTD_GLOBAL_DECLARED, 4, "have size 0");

  gputd_module *module;
  new_kernel(&module);
  gputd_add_alias(module, "beyond", gputd_add_global(module, "g", NULL, 4, 4, 0), 8, 4, 0);
  check_refused(module, "must lie within");

  new_kernel(&module);
  gputd_place_global(module, gputd_add_global(module, "g", NULL, 0, 4, GPUTD_GLOBAL_DECLARED),
                     "section", NULL);
  check_refused(module, "no bytes, section or comdat");

  new_kernel(&module);
  gputd_add_global(module, "k.kd", NULL, 4, 4, 0);
  check_refused(module, "'k.kd' is defined twice");
}

/* Squares two neighbouring halves in memory. */
static gputd_module *build_pair(unsigned second_bits) {
  gputd_module *module;
  gputd_kernel *k = new_kernel(&module);
  gputd_value place = gputd_build_builtin(k, GPUTD_BUILTIN_LOCAL_ID_X), halves[2];
  gputd_build_load(k, GPUTD_SPACE_LOCAL, place, 4, 0, 16, 2, halves);
  halves[1] = gputd_build_convert(k, GPUTD_OP_ZEXT, second_bits, halves[1]);
  gputd_build_pair_op(k, GPUTD_OP_FMUL, 0, halves, (gputd_value[]){halves[0], halves[0]}, NULL,
                      halves);
  gputd_build_store(k, GPUTD_SPACE_LOCAL, place, 4, 0, 2, halves);
  gputd_build_return(k);
  return module;
}

static void assembly_can_be_left_out(void) {
  gputd_module *module = build_pair(16);
  const void *bytes;
  size_t size;
  gputd_set_compile_option(module, GPUTD_COMPILE_KEEP_ASSEMBLY, 0);
  CHECK_EQUAL(gputd_compile(module, NULL), GPUTD_OK);
  CHECK(gputd_kernel_statistic(gputd_module_kernel(module, 0), GPUTD_STATISTIC_INSTRUCTIONS) > 3);
  CHECK_EQUAL(gputd_module_write(module, GPUTD_FORMAT_OBJECT, &bytes, &size, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_module_write(module, GPUTD_FORMAT_ASSEMBLY, &bytes, &size, NULL),
              GPUTD_ERROR_INVALID);
  gputd_module_destroy(module);
}

static void a_pair_is_one_instruction(void) {
  gputd_module *module = build_pair(16);
  const void *text;
  size_t size;
  CHECK_EQUAL(gputd_compile(module, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_module_write(module, GPUTD_FORMAT_ASSEMBLY, &text, &size, NULL), GPUTD_OK);
  CHECK(strstr(text, "v_pk_mul_f16") && !strstr(text, "v_mul_f16"));
  gputd_module_destroy(module);
  check_refused(build_pair(32), "fmul");
}

int main(void) {
  CHECK_EQUAL(gputd_subtarget_create("gfx1100", NULL, &subtarget, NULL), GPUTD_OK);
  text_compiles_to_the_same_bytes();
  impossible_linkage_is_refused();
  the_first_misuse_is_reported();
  constructs_must_nest();
  variables_and_arguments_are_checked();
  a_value_cannot_leave_its_arm();
  variables_get_no_needless_phis();
  a_pair_is_one_instruction();
  assembly_can_be_left_out();
  gputd_subtarget_destroy(subtarget);
  return 0;
}
