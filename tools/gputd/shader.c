#include "shader.h"

#include "support/floats.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* Splits OPTION's "KEY=VALUE". Returns the key. */
static const char *split(Tool *tool, const char *text, char separator, const char *form,
                         const char **value) {
  const char *middle = strchr(text, separator);
  if (!middle || middle == text || !middle[1])
    tool_fail_usage(tool, "expected %s, not '%s'", form, text);
  *value = middle + 1;
  return gt_arena_string(&tool->arena, text, (size_t)(middle - text));
}

/* Specialization constants */

static bool read_boolean(const char *text, uint64_t *bits) {
  *bits = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
  return *bits || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

static bool read_float(const char *text, unsigned width, uint64_t *bits) {
  char *end;
  errno = 0;
  double number = width == 32 ? strtof(text, &end) : strtod(text, &end);
  *bits = gt_float_to_bits(number, width);
  bool overflows = isinf(gt_float_from_bits(*bits, width)) && (errno || !isinf(number));
  return end != text && !*end && !overflows;
}

/* Hexadecimal gives the bits, whatever the sign. */
static bool read_integer(const char *text, unsigned width, bool is_signed, uint64_t *bits) {
  bool is_negative = *text == '-';
  const char *digits = text + (is_negative || *text == '+');
  bool is_hex = strncasecmp(digits, "0x", 2) == 0;
  char *end;
  errno = 0;
  uint64_t magnitude = strtoull(digits, &end, is_hex ? 16 : 10);
  uint64_t most = is_signed && (is_negative || !is_hex) ? low_mask(width - 1) + is_negative
                                                        : (is_negative ? 0 : low_mask(width));
  *bits = is_negative ? 0 - magnitude : magnitude;
  return *digits >= '0' && *digits <= '9' && !*end && !errno && magnitude <= most;
}

static void specialize(Tool *tool, gputd_shader *shader, const char *text) {
  static const char *const kinds[] = {[GPUTD_CONSTANT_UNSIGNED] = "an unsigned integer",
                                      [GPUTD_CONSTANT_SIGNED] = "a signed integer",
                                      [GPUTD_CONSTANT_FLOAT] = "a float"};
  const char *value, *key = split(tool, text, '=', "--spec ID=VALUE", &value);
  uint32_t id = (uint32_t)tool_number(tool, "the ID of --spec", key, UINT32_MAX);
  unsigned width = 0;
  uint64_t bits = 0;
  gputd_constant_kind kind = gputd_shader_constant_kind(shader, id, &width);
  /* An optimiser drops the constants that nothing uses, so Vulkan allows this. */
  if (!kind)
    fprintf(stderr, "%s: warning: the shader has no constant with the ID %u\n", tool->name, id);
  else if (kind == GPUTD_CONSTANT_BOOLEAN && !read_boolean(value, &bits))
    tool_fail_usage(tool, "constant %u is true or false, not '%s'", id, value);
  else if (kind != GPUTD_CONSTANT_BOOLEAN &&
           !(kind == GPUTD_CONSTANT_FLOAT
                 ? read_float(value, width, &bits)
                 : read_integer(value, width, kind == GPUTD_CONSTANT_SIGNED, &bits)))
    tool_fail_usage(tool, "constant %u is %s of %u bits, which '%s' is not", id, kinds[kind], width,
                    value);
  gputd_shader_specialize(shader, id, bits);
}

/* A driver's layout */

static unsigned find_word(const char *const *words, unsigned count, const char *text) {
  while (--count && !(words[count] && strcmp(words[count], text) == 0))
    ;
  return count;
}

static void place_binding(Tool *tool, gputd_shader *shader, const char *key, const char *value) {
  static const char form[] = "--place SET.BINDING=OFFSET:STRIDE";
  const char *binding, *set = split(tool, key, '.', form, &binding);
  const char *stride, *offset = split(tool, value, ':', form, &stride);
  gputd_shader_place_binding(shader, (uint32_t)tool_number(tool, "a set", set, UINT32_MAX),
                             (uint32_t)tool_number(tool, "a binding", binding, UINT32_MAX),
                             (uint32_t)tool_number(tool, "an offset", offset, UINT32_MAX),
                             (uint32_t)tool_number(tool, "a stride", stride, UINT32_MAX));
}

static void place(Tool *tool, gputd_shader *shader, const char *text) {
  static const char *const inputs[] = {[GPUTD_INPUT_PUSH_CONSTANTS] = "push",
                                       [GPUTD_INPUT_GROUP_COUNT] = "groups",
                                       [GPUTD_INPUT_TABLE] = "table"};
  static const char *const places[] = {[GPUTD_PLACE_SGPRS] = "sgprs",
                                       [GPUTD_PLACE_ADDRESS] = "address",
                                       [GPUTD_PLACE_SHORT_ADDRESS] = "short-address",
                                       [GPUTD_PLACE_TABLE] = "table",
                                       [GPUTD_PLACE_TABLE_ADDRESS] = "table-address"};
  static const char form[] = "--place INPUT=PLACE:N";
  const char *value, *key = split(tool, text, '=', form, &value), *where;
  if (strchr(key, '.')) {
    place_binding(tool, shader, key, value);
    return;
  }
  gputd_shader_input input = find_word(inputs, COUNT_OF(inputs), key);
  uint32_t set =
      input ? 0
            : (uint32_t)tool_number(tool, "an input but push, groups or table", key, UINT32_MAX);
  gputd_place how = find_word(places, COUNT_OF(places), split(tool, value, ':', form, &where));
  if (!how)
    tool_fail_usage(
        tool, "a place is sgprs, address, short-address, table or table-address, not '%s'", value);
  gputd_shader_place(shader, input ? input : GPUTD_INPUT_SET, set, how,
                     (uint32_t)tool_number(tool, "the N of --place", where, UINT32_MAX));
}

gputd_module *read_shader(Tool *tool, const CompileRequest *request, ShaderRequest *wanted,
                          FileContents file) {
  if (!request->target)
    tool_fail_usage(tool, "SPIR-V names no processor, so -mcpu is needed");
  gputd_module *module = tool_create_module(tool, request, tool_subtarget(tool, request->target));
  gputd_diagnostic diagnostic;
  gputd_status status = gputd_shader_open(file.data, file.size, NULL, &wanted->shader, &diagnostic);
  tool_require_of(tool, request, status, &diagnostic);
  gputd_shader *shader = wanted->shader;
  for (uint32_t i = 0; i < wanted->constants.count; i++)
    specialize(tool, shader, wanted->constants.items[i]);
  for (uint32_t i = 0; i < wanted->places.count; i++)
    place(tool, shader, wanted->places.items[i]);
  gputd_shader_set_option(shader, GPUTD_SHADER_ROBUST_BUFFERS, !wanted->stays_in_bounds);
  gputd_shader_set_option(shader, GPUTD_SHADER_HIGH_ADDRESS, wanted->high_address);
  gputd_shader_set_option(shader, GPUTD_SHADER_UNSIZED_DESCRIPTORS, wanted->unsized_descriptors);
  status = gputd_shader_build(shader, module, wanted->entry, NULL, &diagnostic);
  tool_require_of(tool, request, status, &diagnostic);
  return module;
}

/* Reflection */

static json_t *reflect_binding(const gputd_shader *shader, size_t index) {
  static const char *const kinds[] = {"sampler",        "combined_image", "sampled_image",
                                      "storage_image",  "uniform_texels", "storage_texels",
                                      "uniform_buffer", "storage_buffer"};
  json_int_t numbers[GPUTD_BINDING_STRIDE + 1];
  for (gputd_binding_number which = GPUTD_BINDING_SET; which < COUNT_OF(numbers); which++)
    numbers[which] = gputd_shader_reflect_binding(shader, index, which);
  /* A name that is not UTF-8 is null. */
  return json_pack("{s:I, s:I, s:o?, s:s, s:I, s:b, s:I, s:I}", "set", numbers[GPUTD_BINDING_SET],
                   "binding", numbers[GPUTD_BINDING_NUMBER], "name",
                   json_string(gputd_shader_binding_name(shader, index)), "kind",
                   kinds[numbers[GPUTD_BINDING_KIND]], "count", numbers[GPUTD_BINDING_COUNT],
                   "is_written", (int)numbers[GPUTD_BINDING_IS_WRITTEN], "offset",
                   numbers[GPUTD_BINDING_OFFSET], "stride", numbers[GPUTD_BINDING_STRIDE]);
}

json_t *reflect_shader(const ShaderRequest *wanted, const gputd_module *module) {
  const gputd_shader *shader = wanted->shader;
  const gputd_kernel *kernel = gputd_module_kernel(module, 0);
  json_t *size = json_array(), *bindings = json_array(), *settings = json_array();
  for (unsigned i = 0; i < 3; i++) {
    json_array_append_new(
        size, json_integer(gputd_shader_reflect(shader, GPUTD_SHADER_WORKGROUP_SIZE_X + i)));
    json_array_append_new(
        settings, json_integer(gputd_kernel_setting(kernel, GPUTD_SETTING_COMPUTE_PGM_RSRC1 + i)));
  }
  for (size_t i = 0; i < gputd_shader_reflect(shader, GPUTD_SHADER_BINDINGS); i++)
    json_array_append_new(bindings, reflect_binding(shader, i));
  return json_pack("{s:o, s:i, s:b, s:o, s:o}", "workgroup_size", size, "push_constant_bytes",
                   (int)gputd_shader_reflect(shader, GPUTD_SHADER_PUSH_CONSTANT_BYTES),
                   "uses_group_count",
                   (int)gputd_shader_reflect(shader, GPUTD_SHADER_USES_GROUP_COUNT), "bindings",
                   bindings, "compute_pgm_rsrc", settings);
}
