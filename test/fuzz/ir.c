/* The IR's text form, read and compiled. The input's size chooses the processor. */
#include "fuzz/fuzz.h"

#include <gputd/codegen.h>

static void compile(gputd_module *module) {
  gputd_diagnostic why;
  const void *bytes;
  size_t size;
  if (!accepted(gputd_module_write(module, GPUTD_FORMAT_IR, &bytes, &size, &why), &why))
    return;
  gputd_set_compile_option(module, GPUTD_COMPILE_VERIFY, size % 2);
  gputd_status status = gputd_compile(module, &why);
  for (gputd_format format = GPUTD_FORMAT_ASSEMBLY; format <= GPUTD_FORMAT_OBJECT; format++)
    status = status ? status : gputd_module_write(module, format, &bytes, &size, &why);
  accepted(status, &why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gputd_subtarget *st = choose_subtarget(size % NUM_PROCESSORS);
  gputd_module *module;
  gputd_diagnostic why;
  expect(gputd_module_create(st, NULL, &module, &why) == GPUTD_OK, "there is memory");
  if (accepted(gputd_module_read(module, (const char *)data, size, &why), &why))
    compile(module);
  gputd_module_destroy(module);
  gputd_subtarget_destroy(st);
  return 0;
}
