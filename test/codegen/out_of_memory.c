/* Whichever allocation fails, the caller gets an error and every block comes back. Programs of many
 * sizes move the requests from one pass to another.
 * RUN: codegen-out_of_memory
 */
#include "Inputs/failing_allocator.h"
#include "Inputs/programs.h"

static gputd_subtarget *subtarget;
static Program program;

static gputd_status compile_and_write(gputd_module *module) {
  const void *bytes;
  size_t size;
  gputd_status status = gputd_compile(module, NULL);
  for (gputd_format format = GPUTD_FORMAT_ASSEMBLY; !status && format < GPUTD_FORMAT_IR; format++)
    if (gputd_module_has_format(module, format))
      status = gputd_module_write(module, format, &bytes, &size, NULL);
  return status;
}

/* By way of the IR's text, so that its writer and its reader are tried too. */
static gputd_status job(const gputd_allocator *allocator) {
  gputd_module *built, *read = NULL;
  const void *text;
  size_t size;
  gputd_status status = gputd_module_create(subtarget, allocator, &built, NULL);
  gputd_add_global(built, "table", program.statements, 20000, 4, 0);
  build_kernel(built, "k", &program);
  status = status ? status : gputd_module_write(built, GPUTD_FORMAT_IR, &text, &size, NULL);
  status = status ? status : gputd_module_create(subtarget, allocator, &read, NULL);
  status = status ? status : gputd_module_read(read, text, size, NULL);
  status = status ? status : compile_and_write(read);
  gputd_module_destroy(built);
  gputd_module_destroy(read);
  return status;
}

int main(void) {
  for (unsigned i = 0; i < 3 * COUNT_OF(program_targets); i++) {
    const char *target = program_targets[i % COUNT_OF(program_targets)];
    CHECK_EQUAL(gputd_subtarget_create(target, NULL, &subtarget, NULL), GPUTD_OK);
    invent_program(&program, i, i);
    CHECK(fail_each_request(job) >= 8);
    gputd_subtarget_destroy(subtarget);
  }
  gputd_module *module;
  CHECK_EQUAL(gputd_subtarget_create("gfx1100", NULL, &subtarget, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_module_create(subtarget, &(gputd_allocator){.allocate = lend}, &module, NULL),
              GPUTD_ERROR_INVALID);
  gputd_subtarget_destroy(subtarget);
  return 0;
}
