/* Source lines, from OpLine or from NonSemantic.Shader.DebugInfo.100. */
#include "front/spirv/importer.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

static const char *file_named(Importer *im, uint32_t id) {
  Instruction string = definition_of(im->shader, id);
  const char *name = string && opcode_of(string) == SpvOpString ? gt_sp_string(string, 2) : NULL;
  expect(im, name, "%%%u is not a string", id);
  return *name ? name : "shader";
}

static void name_function(Importer *im, SourceCall *call, gputd_source_file file) {
  const char *name = gt_sp_name_of(im->shader, call->function);
  call->source =
      gputd_add_source_function(im->fe.module, *name ? name : "function", NULL, file, im->line);
}

static void go_to_line(Importer *im, uint32_t file_id, uint32_t line, uint32_t column) {
  gputd_module *module = im->fe.module;
  SourceCall *call = gt_sp_source_call(im);
  im->file = file_named(im, file_id);
  im->line = line;
  gputd_source_file file = gputd_add_source_file(module, NULL, im->file);
  if (!im->main_file && im->shader->options[GPUTD_SHADER_DEBUG_INFO])
    gputd_set_compile_unit(module, im->main_file = file, 0);
  bool is_first = !call->source;
  if (is_first)
    name_function(im, call, file);
  im->location = gputd_add_location(module, call->source, file, line, column);
  if (is_first && call->is_outermost)
    gputd_set_source_range(im->fe.kernel, im->location, 0);
  if (call->call)
    im->location = gputd_inline_location(module, im->location, call->call);
  gputd_use_location(im->fe.kernel, im->location);
}

static void go_nowhere(Importer *im) {
  im->file = NULL;
  gputd_use_location(im->fe.kernel, im->location = gt_sp_source_call(im)->call);
}

void gt_sp_follow_line(Importer *im) {
  if (opcode_of(im->inst) == SpvOpNoLine)
    go_nowhere(im);
  else
    go_to_line(im, id_at(im, 1), word_at(im, 2), word_at(im, 3));
}

void gt_sp_follow_debug_info(Importer *im) {
  enum { SOURCE = 5, LINE, LAST_LINE, COLUMN };
  if (word_at(im, 4) == NonSemanticShaderDebugInfo100DebugNoLine)
    go_nowhere(im);
  if (word_at(im, 4) != NonSemanticShaderDebugInfo100DebugLine)
    return;
  Instruction source = definition_of(im->shader, id_at(im, SOURCE));
  expect(im, source && opcode_of(source) == SpvOpExtInst && length_of(source) > SOURCE,
         "its source is not a DebugSource");
  go_to_line(im, source[SOURCE], (uint32_t)gt_sp_number_at(im, LINE),
             (uint32_t)gt_sp_number_at(im, COLUMN));
}
