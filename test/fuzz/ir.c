/* The IR's text form, read and compiled. The input's size chooses the processor. */
#include "fuzz/fuzz.h"

#include <gputd/codegen.h>

static void compile(gputd_module *module, bool skips_passes) {
  gputd_diagnostic why;
  const void *bytes;
  size_t size;
  if (!accepted(gputd_module_write(module, GPUTD_FORMAT_IR, &bytes, &size, &why), &why))
    return;
  gputd_set_compile_option(module, GPUTD_COMPILE_VERIFY, size % 2);
  gputd_status status = gputd_compile(module, &why);
  for (gputd_format format = GPUTD_FORMAT_ASSEMBLY; format <= GPUTD_FORMAT_OBJECT; format++)
    status = status ? status : gputd_module_write(module, format, &bytes, &size, &why);
  /* Text that claims to come from a pass can break a promise that only a later pass checks. */
  if (!skips_passes)
    accepted(status, &why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gputd_subtarget *st = choose_subtarget(size % NUM_PROCESSORS);
  gputd_module *module;
  gputd_diagnostic why;
  expect(gputd_module_create(st, NULL, &module, &why) == GPUTD_OK, "there is memory");
  if (accepted(gputd_module_read(module, (const char *)data, size, &why), &why)) {
    char *text = as_string(data, size);
    compile(module, strstr(text, "after"));
    free(text);
  }
  gputd_module_destroy(module);
  gputd_subtarget_destroy(st);
  return 0;
}
