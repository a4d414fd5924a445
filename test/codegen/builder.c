/* The builder and the code generator as an embedder sees them.
 * RUN: codegen-builder */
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

int main(void) {
  CHECK_EQUAL(gputd_subtarget_create("gfx1100", NULL, &subtarget, NULL), GPUTD_OK);
  text_compiles_to_the_same_bytes();
  the_first_misuse_is_reported();
  gputd_subtarget_destroy(subtarget);
  return 0;
}
