/* SPIR-V, read and compiled. The header's word for the generator chooses the processor and the
 * options, since nothing else reads it. */
#include "fuzz/fuzz.h"

#include <gputd/codegen.h>
#include <gputd/spirv.h>

enum { PROCESSOR_BYTE = 8, OPTIONS_BYTE };
enum { IN_BOUNDS = 1, DEBUG_INFO = 2, DRIVER_LAYOUT = 4, VERIFY = 8 };

static void set_options(gputd_shader *shader, const gputd_module *module, unsigned options) {
  enum { SETS = 4 };
  gputd_shader_set_option(shader, GPUTD_SHADER_ROBUST_BUFFERS, !(options & IN_BOUNDS));
  gputd_shader_set_option(shader, GPUTD_SHADER_DEBUG_INFO, (options & DEBUG_INFO) != 0);
  if (!(options & DRIVER_LAYOUT))
    return;
  uint32_t sgpr = gputd_first_user_sgpr(module);
  gputd_shader_place(shader, GPUTD_INPUT_TABLE, 0, GPUTD_PLACE_SHORT_ADDRESS, sgpr);
  gputd_shader_place(shader, GPUTD_INPUT_GROUP_COUNT, 0, GPUTD_PLACE_SGPRS, sgpr + 1);
  gputd_shader_place(shader, GPUTD_INPUT_PUSH_CONSTANTS, 0, GPUTD_PLACE_TABLE, 8 * SETS);
  for (uint32_t set = 0; set < SETS; set++)
    gputd_shader_place(shader, GPUTD_INPUT_SET, set, GPUTD_PLACE_TABLE_ADDRESS, 8 * set);
}

static void compile(gputd_shader *shader, gputd_module *module, unsigned options) {
  gputd_diagnostic why;
  const void *bytes;
  size_t size;
  set_options(shader, module, options);
  gputd_set_compile_option(module, GPUTD_COMPILE_VERIFY, (options & VERIFY) != 0);
  if (accepted(gputd_shader_build(shader, module, NULL, NULL, &why), &why) &&
      accepted(gputd_compile(module, &why), &why))
    accepted(gputd_module_write(module, GPUTD_FORMAT_OBJECT, &bytes, &size, &why), &why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gputd_shader *shader;
  gputd_diagnostic why;
  if (!accepted(gputd_shader_open(data, size, NULL, &shader, &why), &why))
    return 0;
  gputd_subtarget *st = choose_subtarget(data[PROCESSOR_BYTE] % NUM_PROCESSORS);
  gputd_module *module;
  expect(gputd_module_create(st, NULL, &module, &why) == GPUTD_OK, "there is memory");
  compile(shader, module, data[OPTIONS_BYTE]);
  gputd_module_destroy(module);
  gputd_subtarget_destroy(st);
  gputd_shader_close(shader);
  return 0;
}
