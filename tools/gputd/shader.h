/* What `gputd compile` does with SPIR-V. */
#ifndef GPUTD_TOOLS_GPUTD_SHADER_H
#define GPUTD_TOOLS_GPUTD_SHADER_H

#include "common/compile.h"
#include "common/json.h"

#include <gputd/spirv.h>

typedef struct ShaderRequest {
  const char *entry, *reflection;
  StringList constants, places;
  uint32_t unsized_descriptors, high_address;
  bool stays_in_bounds;
  gputd_shader *shader; /* Once it is open. */
} ShaderRequest;

gputd_module *read_shader(Tool *tool, const CompileRequest *request, ShaderRequest *wanted,
                          FileContents file);
/* Of the compiled module. */
json_t *reflect_shader(const ShaderRequest *wanted, const gputd_module *module);

#endif
