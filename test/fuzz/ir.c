/* The IR's text form, read and compiled. The input's size chooses the processor. */
#include "fuzz/fuzz.h"

#include <gputd/codegen.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gputd_subtarget *st = native_subtarget(size);
  gputd_module *module;
  gputd_diagnostic why;
  const void *bytes;
  size_t length;
  expect(gputd_module_create(st, NULL, &module, &why) == GPUTD_OK, "there is memory");
  if (accepted(gputd_module_read(module, (const char *)data, size, &why), &why) &&
      accepted(gputd_module_write(module, GPUTD_FORMAT_IR, &bytes, &length, &why), &why) &&
      accepted(gputd_compile(module, &why), &why)) {
    accepted(gputd_module_write(module, GPUTD_FORMAT_ASSEMBLY, &bytes, &length, &why), &why);
    accepted(gputd_module_write(module, GPUTD_FORMAT_LOADABLE, &bytes, &length, &why), &why);
  }
  gputd_module_destroy(module);
  gputd_subtarget_destroy(st);
  return 0;
}
