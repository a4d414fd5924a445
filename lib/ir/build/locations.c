/* The part of <gputd/builder.h> that says where code comes from. */
#include "ir/build/building.h"
#include "ir/sources.h"

static uint32_t checked(Module *module, const char *what, uint32_t handle, uint32_t count) {
  if (handle > count)
    gt_fail(&module->trap, GPUTD_ERROR_INVALID, "%u is not one of the module's %s", handle, what);
  return handle;
}

static uint32_t checked_file(Module *module, gputd_source_file file) {
  return checked(module, "source files", file, module->sources.files.count);
}

static uint32_t checked_location(Module *module, gputd_location location) {
  return checked(module, "locations", location, module->sources.locations.count);
}

gputd_source_file gputd_add_source_file(gputd_module *module, const char *directory,
                                        const char *name) {
  GUARD_MODULE(module, 0);
  return gt_add_source_file(module, directory, name);
}

void gputd_set_compile_unit(gputd_module *module, gputd_source_file file, uint16_t language) {
  GUARD_MODULE(module, );
  for (uint32_t i = 0; body_at(module, i); i++)
    require(body_at(module, i), body_at(module, i)->form != FORM_ENCODED,
            "it is already compiled, so it is too late for a compile unit");
  module->sources.unit = checked_file(module, file);
  module->sources.language = language;
}

gputd_source_function gputd_add_source_function(gputd_module *module, const char *name,
                                                const char *linkage_name, gputd_source_file file,
                                                uint32_t line) {
  GUARD_MODULE(module, 0);
  SourceFunction function = {.file = checked_file(module, file), .line = file ? line : 0};
  function.name = gt_add_source_string(module, name);
  function.linkage_name = gt_add_source_string(module, linkage_name);
  return gt_add_source_function(module, function);
}

static uint32_t add_location(Module *module, gputd_source_function function, gputd_source_file file,
                             uint32_t line, uint32_t column) {
  checked(module, "source functions", function, module->sources.functions.count);
  return gt_add_location(module, (Location){checked_file(module, file), line, column,
                                            function ? gt_add_frame(module, function, 0) : 0});
}

gputd_location gputd_add_location(gputd_module *module, gputd_source_function function,
                                  gputd_source_file file, uint32_t line, uint32_t column) {
  GUARD_MODULE(module, 0);
  return add_location(module, function, file, line, column);
}

gputd_location gputd_inline_location(gputd_module *module, gputd_location location,
                                     gputd_location call) {
  GUARD_MODULE(module, 0);
  return gt_inline_location(module, checked_location(module, location), 0,
                            checked_location(module, call));
}

void gputd_use_location(gputd_kernel *kernel, gputd_location location) {
  GUARD_KERNEL(kernel, );
  kernel->location = checked_location(kernel->module, location);
}

void gputd_set_location(gputd_kernel *kernel, const char *file, uint32_t line, uint32_t column) {
  GUARD_KERNEL(kernel, );
  Location location = {gt_add_source_file(kernel->module, NULL, file), line, column, 0};
  kernel->location = gt_add_location(kernel->module, location);
}

void gputd_set_source_range(gputd_kernel *kernel, gputd_location opening, gputd_location closing) {
  GUARD_KERNEL(kernel, );
  kernel->code.opening = checked_location(kernel->module, opening);
  kernel->code.closing = checked_location(kernel->module, closing);
}
