/* Gathers a shader's variables into bindings. */
#include "front/spirv/memory/memory.h"

#include <stdlib.h>

static bool is_resource(uint32_t storage) {
  return storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
         storage == SpvStorageClassStorageBuffer;
}

static gputd_descriptor_kind kind_of_image(Instruction image, bool has_sampler) {
  bool is_storage = image[IMAGE_SAMPLED] == 2;
  if (image[IMAGE_DIM] == SpvDimBuffer)
    return is_storage ? GPUTD_DESCRIPTOR_STORAGE_TEXELS : GPUTD_DESCRIPTOR_UNIFORM_TEXELS;
  if (has_sampler)
    return GPUTD_DESCRIPTOR_COMBINED_IMAGE;
  return is_storage ? GPUTD_DESCRIPTOR_STORAGE_IMAGE : GPUTD_DESCRIPTOR_SAMPLED_IMAGE;
}

static bool has_writable_member(const Type *block) {
  for (uint32_t i = 0; i < block->length; i++)
    if (!(block->members[i].access & IS_READ_ONLY))
      return true;
  return false;
}

static void describe_contents(Importer *im, Binding *binding, const Type *type) {
  if (type->kind == KIND_STRUCT) {
    bool is_storage = im->inst[3] == SpvStorageClassStorageBuffer ||
                      gt_sp_find_decoration(im->shader, type->inst[1], SpvDecorationBufferBlock);
    binding->kind = is_storage ? GPUTD_DESCRIPTOR_STORAGE_BUFFER : GPUTD_DESCRIPTOR_UNIFORM_BUFFER;
    binding->is_writable = is_storage && has_writable_member(type) &&
                           !(gt_sp_access_of(im->shader, im->inst[2]) & IS_READ_ONLY);
    if (!*binding->name)
      binding->name = gt_sp_name_of(im->shader, type->inst[1]);
    return;
  }
  expect(im, is_handle(type), "a uniform must be in a block, unless it is an image or a sampler");
  if (type->kind == KIND_SAMPLER)
    return;
  binding->image = type->kind == KIND_IMAGE ? type->inst : type->element->inst;
  binding->kind = kind_of_image(binding->image, type->kind == KIND_SAMPLED_IMAGE);
}

static Binding name_binding(Importer *im, uint32_t variable) {
  const Decoration *set = gt_sp_find_decoration(im->shader, variable, SpvDecorationDescriptorSet);
  const Decoration *number = gt_sp_find_decoration(im->shader, variable, SpvDecorationBinding);
  expect(im, number, "it has no Binding");
  return (Binding){.set = set ? set->value : 0, .number = number->value};
}

/* Of the current OpVariable. */
static Binding describe(Importer *im) {
  enum { MOST_DESCRIPTORS = 1 << 20 };
  uint32_t id = im->inst[2];
  Binding binding = name_binding(im, id);
  const Type *type = gt_sp_pointee(im, result_type(im));
  uint64_t count = 1;
  binding.is_array = type->kind == KIND_ARRAY;
  for (; type->kind == KIND_ARRAY; type = type->element) {
    count *= type->length;
    if (count > MOST_DESCRIPTORS)
      TOO_LARGE(im, "it has more than %d descriptors", MOST_DESCRIPTORS);
  }
  if (binding.set >= MAX_SETS)
    TOO_LARGE(im, "its set is %u, and there are %d", binding.set, MAX_SETS);
  binding.count = (uint32_t)count;
  binding.name = gt_sp_name_of(im->shader, id);
  binding.variable = id;
  binding.num_variables = 1;
  binding.is_used = im->uses[id].is_used;
  describe_contents(im, &binding, type);
  return binding;
}

/* One descriptor serves the variables of a group. HLSL may give a texture and a sampler one
 * binding. */
static int group_of(gputd_descriptor_kind kind) {
  if (is_buffer_kind(kind))
    return GPUTD_DESCRIPTOR_STORAGE_BUFFER;
  return (int)MAX(kind, GPUTD_DESCRIPTOR_SAMPLED_IMAGE);
}

static int compare_bindings(const void *first, const void *second) {
  const Binding *a = first, *b = second;
  if (a->set != b->set)
    return a->set < b->set ? -1 : 1;
  if (a->number != b->number)
    return a->number < b->number ? -1 : 1;
  return group_of(a->kind) - group_of(b->kind);
}

/* The first that is used comes first. */
static int compare_variables(const void *first, const void *second) {
  const Binding *a = first, *b = second;
  int order = compare_bindings(a, b);
  order = order ? order : b->is_used - a->is_used;
  return order ? order : (a->variable > b->variable) - (a->variable < b->variable);
}

static void merge(Binding *binding, const Binding *other) {
  if (binding->is_used && !other->is_used)
    return;
  if (is_buffer_kind(binding->kind))
    binding->kind = MAX(binding->kind, other->kind);
  else if (binding->kind != other->kind)
    binding->kind = GPUTD_DESCRIPTOR_COMBINED_IMAGE;
  binding->image = binding->image ? binding->image : other->image;
  binding->count = binding->count && other->count ? MAX(binding->count, other->count) : 0;
  binding->is_array |= other->is_array;
  binding->is_writable |= other->is_writable;
  binding->num_variables++;
}

void gt_sp_find_bindings(Importer *im) {
  gputd_shader *shader = im->shader;
  Reflection *reflection = &shader->reflection;
  for (uint32_t i = 0; i < shader->variables.count; i++) {
    uint32_t id = shader->variables.items[i];
    im->inst = definition_of(shader, id);
    if (is_resource(word_at(im, 3)) && (im->uses[id].is_used || shader->has_driver_layout)) {
      Binding binding = describe(im);
      LIST_PUSH(&shader->arena, reflection->bindings, binding);
    }
  }
  Binding *bindings = reflection->bindings.items;
  uint32_t count = reflection->bindings.count, kept = 0;
  if (count)
    qsort(bindings, count, sizeof *bindings, compare_variables);
  for (uint32_t i = 0; i < count; i++) {
    if (kept && !compare_bindings(&bindings[kept - 1], &bindings[i]))
      merge(&bindings[kept - 1], &bindings[i]);
    else
      bindings[kept++] = bindings[i];
  }
  reflection->bindings.count = kept;
}

Binding *gt_sp_current_binding(Importer *im) {
  const Reflection *reflection = &im->shader->reflection;
  Binding key = describe(im), *found = NULL;
  if (key.is_used && reflection->bindings.count)
    found = bsearch(&key, reflection->bindings.items, reflection->bindings.count, sizeof key,
                    compare_bindings);
  expect(im, found && found->is_used, "it is used as no resource can be");
  return found;
}

void gt_sp_keep_used_bindings(Importer *im) {
  Reflection *reflection = &im->shader->reflection;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < reflection->bindings.count; i++)
    if (reflection->bindings.items[i].is_used)
      reflection->bindings.items[kept++] = reflection->bindings.items[i];
  reflection->bindings.count = kept;
}
