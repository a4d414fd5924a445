/* Finds a module's bindings and specialization constants, with no help from gputd. */
#include "device.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

enum { HEADER_WORDS = 5, BOUND_WORD = 3 };

typedef struct {
  const uint32_t *definition;
  uint32_t set, binding, spec_id;
  bool has_binding, has_spec_id, is_buffer_block;
} Id;

static SpvOp opcode(const uint32_t *instruction) {
  return (SpvOp)(instruction[0] & SpvOpCodeMask);
}

static const uint32_t *definition(const Id *ids, uint32_t id) {
  if (!ids[id].definition)
    fail("cannot reflect %%%u", id);
  return ids[id].definition;
}

static void decorate(Id *id, SpvDecoration decoration, const uint32_t *operands) {
  if (decoration == SpvDecorationDescriptorSet)
    id->set = operands[0];
  if (decoration == SpvDecorationBinding)
    id->binding = operands[0];
  if (decoration == SpvDecorationSpecId)
    id->spec_id = operands[0];
  id->has_binding |= decoration == SpvDecorationBinding;
  id->has_spec_id |= decoration == SpvDecorationSpecId;
  id->is_buffer_block |= decoration == SpvDecorationBufferBlock;
}

static VkDescriptorType image_descriptor(const uint32_t *image, VkDescriptorType if_sampled) {
  bool is_storage = image[7] == 2;
  if (image[3] == SpvDimBuffer)
    return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                      : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : if_sampled;
}

static VkDescriptorType descriptor_type(const Id *ids, const uint32_t *type, uint32_t storage) {
  switch (opcode(type)) {
  case SpvOpTypeSampler:
    return VK_DESCRIPTOR_TYPE_SAMPLER;
  case SpvOpTypeImage:
    return image_descriptor(type, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
  case SpvOpTypeSampledImage:
    return image_descriptor(definition(ids, type[2]), VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
  default:
    return storage == SpvStorageClassStorageBuffer || ids[type[1]].is_buffer_block
               ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
               : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  }
}

const Binding *find_binding(const Shader *shader, uint32_t set, uint32_t number) {
  for (uint32_t i = 0; i < shader->num_bindings; i++)
    if (shader->bindings[i].set == set && shader->bindings[i].number == number)
      return &shader->bindings[i];
  return NULL;
}

static void add_variable(Shader *shader, const Id *ids, const uint32_t *variable) {
  const Id *id = &ids[variable[2]];
  if (!id->has_binding || find_binding(shader, id->set, id->binding))
    return;
  if (id->set >= MAX_SETS || shader->num_bindings == MAX_BINDINGS)
    fail("the shader has too many sets or bindings");
  const uint32_t *type = definition(ids, definition(ids, variable[1])[3]);
  uint32_t count = 1;
  for (; opcode(type) == SpvOpTypeArray || opcode(type) == SpvOpTypeRuntimeArray;
       type = definition(ids, type[2])) {
    const uint32_t *length = opcode(type) == SpvOpTypeArray ? ids[type[3]].definition : NULL;
    count *= length ? length[3] : UNSIZED_DESCRIPTORS;
  }
  shader->bindings[shader->num_bindings++] =
      (Binding){id->set, id->binding, count, descriptor_type(ids, type, variable[3])};
  if (id->set >= shader->num_sets)
    shader->num_sets = id->set + 1;
}

static void add_constant(Shader *shader, const Id *ids, const uint32_t *constant) {
  if (!ids[constant[2]].has_spec_id)
    return;
  if (shader->num_constants == MAX_CONSTANTS)
    fail("the shader has too many specialization constants");
  const uint32_t *type = definition(ids, constant[1]);
  shader->constants[shader->num_constants++] =
      (Constant){.id = ids[constant[2]].spec_id,
                 .bytes = opcode(type) == SpvOpTypeBool ? sizeof(VkBool32) : type[2] / 8};
}

static void reflect(Shader *shader, Id *ids, const uint32_t *instruction) {
  SpvOp op = opcode(instruction);
  if (op == SpvOpEntryPoint && instruction[1] == SpvExecutionModelGLCompute && !shader->entry)
    shader->entry = (const char *)&instruction[3];
  if (op == SpvOpDecorate)
    decorate(&ids[instruction[1]], (SpvDecoration)instruction[2], &instruction[3]);
  if (op >= SpvOpTypeVoid && op <= SpvOpTypeFunction)
    ids[instruction[1]].definition = instruction;
  if (op == SpvOpConstant || op == SpvOpSpecConstant)
    ids[instruction[2]].definition = instruction;
  if (op >= SpvOpSpecConstantTrue && op <= SpvOpSpecConstant)
    add_constant(shader, ids, instruction);
  if (op == SpvOpVariable)
    add_variable(shader, ids, instruction);
}

void read_shader(const char *path, Shader *shader) {
  *shader = (Shader){0};
  shader->words = read_file(path, &shader->size);
  size_t count = shader->size / sizeof *shader->words;
  if (count < HEADER_WORDS || shader->words[0] != SpvMagicNumber)
    fail("%s is not SPIR-V", path);
  Id *ids = calloc(shader->words[BOUND_WORD], sizeof *ids);
  for (size_t at = HEADER_WORDS, length; at < count; at += length) {
    length = shader->words[at] >> SpvWordCountShift;
    if (!ids || !length || at + length > count)
      fail("%s is damaged", path);
    reflect(shader, ids, &shader->words[at]);
  }
  free(ids);
  if (!shader->entry)
    fail("%s has no compute shader", path);
}

void free_shader(Shader *shader) {
  free(shader->words);
}

void specialize(Shader *shader, const char *text) {
  char *end;
  unsigned long id = strtoul(text, &end, 10);
  bool has_value = *end == '=';
  uint64_t bits = has_value ? strtoull(end + 1, &end, 0) : 0;
  if (!has_value || *end)
    fail("expected ID=BITS, not '%s'", text);
  for (Constant *c = shader->constants; c < shader->constants + shader->num_constants; c++)
    if (c->id == id)
      *c = (Constant){c->id, c->bytes, bits, true};
}
