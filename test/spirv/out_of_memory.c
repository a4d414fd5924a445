/* Whichever allocation fails, the caller gets an error and every block comes back.
 * REQUIRES: glslang
 * RUN: glslangValidator -V -g %root/docs/examples/rows.comp -o %t.spv
 * RUN: spirv-out_of_memory < %t.spv
 */
#include "Inputs/failing_allocator.h"

#include <gputd/codegen.h>
#include <gputd/spirv.h>

static gputd_subtarget *subtarget;
static char spirv[1 << 16];
static size_t size;

static gputd_status job(const gputd_allocator *allocator) {
  gputd_module *module;
  gputd_shader *shader = NULL;
  gputd_status status = gputd_module_create(subtarget, allocator, &module, NULL);
  status = status ? status : gputd_shader_open(spirv, size, allocator, &shader, NULL);
  status = status ? status : gputd_shader_build(shader, module, NULL, NULL, NULL);
  gputd_shader_close(shader);
  status = status ? status : gputd_compile(module, NULL);
  gputd_module_destroy(module);
  return status;
}

int main(void) {
  size = fread(spirv, 1, sizeof spirv, stdin);
  CHECK_EQUAL(gputd_subtarget_create("gfx1100", NULL, &subtarget, NULL), GPUTD_OK);
  CHECK(fail_each_request(job) >= 4);
  gputd_subtarget_destroy(subtarget);
  return 0;
}
