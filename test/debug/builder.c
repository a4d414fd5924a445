/* The builder's locations become frames, both those that its caller inlines and those that the
 * pass does.
 * RUN: debug-builder > %t.hsaco && llvm-dwarfdump --verify --quiet %t.hsaco
 * RUN: %frames %t.hsaco ds_store | FileCheck %s
 * CHECK:      _Z5innerv at /include/inner.h:3:4 (inlined by) k at /src/main.shade:11:2
 * CHECK-NEXT: helper at /src/helper.shade:21:1 (inlined by) k at /src/main.shade:12:2
 */
#include "unit.h"

#include <gputd/codegen.h>

static void build_store(gputd_kernel *kernel) {
  gputd_value zero = gputd_constant(kernel, 32, 0);
  gputd_build_store(kernel, GPUTD_SPACE_LOCAL, zero, 4, GPUTD_VOLATILE, 1, &zero);
}

/* It says only its lines, so its frame gets its symbol's name. */
static gputd_global build_helper(gputd_module *module) {
  gputd_function_type type = gputd_add_function_type(module, 0, NULL, 0, NULL);
  gputd_global helper = gputd_add_function(module, "helper", type, 0);
  gputd_kernel *body = gputd_define_function(module, helper);
  gputd_set_location(body, "helper.shade", 21, 1);
  build_store(body);
  gputd_build_return(body);
  return helper;
}

static void build_kernel(gputd_module *module) {
  gputd_source_file file = gputd_add_source_file(module, "/src", "main.shade");
  gputd_source_file header = gputd_add_source_file(module, "/include", "inner.h");
  CHECK_EQUAL(gputd_add_source_file(module, "/src", "main.shade"), file);
  gputd_set_compile_unit(module, file, 0);
  gputd_source_function own = gputd_add_source_function(module, "main", NULL, file, 10);
  gputd_source_function inner = gputd_add_source_function(module, "inner", "_Z5innerv", header, 2);
  gputd_global helper = build_helper(module);

  gputd_kernel *kernel = gputd_add_kernel(module, "k");
  gputd_set_source_range(kernel, gputd_add_location(module, own, file, 10, 0), 0);
  gputd_use_location(kernel,
                     gputd_inline_location(module, gputd_add_location(module, inner, header, 3, 4),
                                           gputd_add_location(module, own, file, 11, 2)));
  build_store(kernel);
  gputd_use_location(kernel, gputd_add_location(module, own, file, 12, 2));
  gputd_build_call(kernel, helper, 0, NULL, 0, NULL);
  gputd_build_return(kernel);
}

int main(void) {
  gputd_subtarget *st;
  gputd_module *module;
  gputd_diagnostic why;
  const void *bytes;
  size_t size;
  CHECK_EQUAL(gputd_subtarget_create("gfx1100", NULL, &st, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_module_create(st, NULL, &module, NULL), GPUTD_OK);
  build_kernel(module);
  CHECK_THAT(gputd_compile(module, &why) == GPUTD_OK, "%s", gputd_diagnostic_message(&why));
  CHECK_EQUAL(gputd_module_write(module, GPUTD_FORMAT_LOADABLE, &bytes, &size, NULL), GPUTD_OK);
  CHECK_EQUAL(fwrite(bytes, 1, size, stdout), size);

  gputd_inline_location(module, 1, 1000);
  CHECK_EQUAL(gputd_module_status(module, &why), GPUTD_ERROR_INVALID);
  CHECK_STRING(gputd_diagnostic_message(&why), "1000 is not one of the module's locations");
  gputd_module_destroy(module);
  gputd_subtarget_destroy(st);
  return 0;
}
