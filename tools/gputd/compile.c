/* gputd compile: gputd-llc for SPIR-V and for gputd's own IR, without LLVM. */
#include "commands.h"
#include "shader.h"

static gputd_module *read_spirv(Tool *tool, const CompileRequest *request, FileContents file) {
  if (gputd_is_spirv(file.data, file.size))
    return read_shader(tool, request, request->context, file);
  if (!file.size)
    tool_fail(tool, "%s: the file is empty", request->input_name);
  if (strncmp(file.data, "; SPIR-V", strlen("; SPIR-V")) == 0 || strstr(file.data, "OpCapability "))
    tool_fail(tool, "%s: this is SPIR-V as text; assemble it with spirv-as", request->input_name);
  if (strstr(file.data, "#version "))
    tool_fail(tool, "%s: this is GLSL; make SPIR-V of it with glslangValidator -V",
              request->input_name);
  tool_fail(
      tool,
      "%s: this is not SPIR-V, and gputd's IR starts with 'gputd-ir'; LLVM IR goes to gputd-llc",
      request->input_name);
}

static void report(Tool *tool, const CompileRequest *request, const gputd_module *module) {
  const ShaderRequest *wanted = request->context;
  bool has_options = wanted->entry || wanted->reflection || wanted->constants.count ||
                     wanted->places.count || wanted->stays_in_bounds;
  if (has_options && !wanted->shader)
    tool_fail_usage(tool, "%s is not SPIR-V, so the options for shaders do not apply",
                    request->input_name);
  if (wanted->reflection)
    tool_stage_json(tool, wanted->reflection, reflect_shader(wanted, module));
}

int command_compile(Tool *tool, int argc, char **argv) {
  ShaderRequest wanted = {.unsized_descriptors = 16};
  const Compiler compiler = {
      .summary =
          "Compiles a SPIR-V compute shader, or gputd's own IR, for a GPU. It needs no LLVM.",
      .examples =
          "examples:\n"
          "  gputd compile -mcpu=gfx1100 -filetype=hsaco --spec 0=64 shader.spv -o shader.hsaco\n"
          "  gputd compile -mcpu=gfx1100 -filetype=bin --place 0=short-address:0 \\\n"
          "    --place push=sgprs:1 --reflect shader.json shader.spv -o shader.bin\n"
          "  gputd compile -mcpu=gfx1100 --run-pass=schedule kernel.gir",
      .options =
          (Option[]){
              {"entry", "NAME", "The entry point, if the shader has several",
               .string = &wanted.entry},
              {"spec", "ID=VALUE", "Set a specialization constant; may be repeated",
               .list = &wanted.constants},
              {"in-bounds", NULL, "The shader stays within its buffers, so they need not be robust",
               .flag = &wanted.stays_in_bounds},
              {"unsized-descriptors", "N",
               "The length of an array of descriptors that has none; 16",
               .number = &wanted.unsized_descriptors},
              {"place", "INPUT=PLACE:N", "Say where a driver puts an input; may be repeated",
               .list = &wanted.places},
              {"high-address", "N", "The upper half of each short address",
               .number = &wanted.high_address},
              {"reflect", "FILE", "Write the shader's bindings and register settings as JSON",
               .string = &wanted.reflection},
              {0}},
      .context = &wanted,
      .read = read_spirv,
      .report = report};
  int status = tool_compile(tool, &compiler, argc, argv);
  gputd_shader_close(wanted.shader);
  return status;
}
