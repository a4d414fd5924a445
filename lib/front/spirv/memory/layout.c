/* Where descriptors, push constants and the number of workgroups arrive: as the kernel's arguments,
 * or where a driver says. docs/spirv.md describes both. */
#include "front/spirv/memory/memory.h"

#include <stdio.h>

enum { MOST_PUSH_BYTES = 4096, MOST_ARGUMENTS = 4096, GROUP_COUNT_BYTES = 12 };
enum { POINTER_BYTES = 8, BUFFER_ARGUMENT_BYTES = 16 };

/* Some input's bytes: at an address, or else in user SGPRs. */
typedef struct Source {
  Scalar address;
  uint32_t offset; /* From that; or four times the first SGPR. */
} Source;

struct Inputs {
  uint32_t push_offset, group_count_offset; /* Among the arguments. */
  Scalar *push_dwords;                      /* Those that have been loaded. */
};

static unsigned descriptor_bytes(gputd_descriptor_kind kind) {
  if (kind == GPUTD_DESCRIPTOR_COMBINED_IMAGE)
    return 4 * (IMAGE_DWORDS + SAMPLER_DWORDS);
  bool is_image = kind == GPUTD_DESCRIPTOR_SAMPLED_IMAGE || kind == GPUTD_DESCRIPTOR_STORAGE_IMAGE;
  return 4 * (is_image ? IMAGE_DWORDS : BUFFER_DWORDS);
}

static uint32_t length_of_binding(const Importer *im, const Binding *binding) {
  return binding->count ? binding->count : im->shader->options[GPUTD_SHADER_UNSIZED_DESCRIPTORS];
}

/* The default layout */

static const char *name_of_image(Instruction image) {
  static const char *const names[][2] = {[SpvDim1D] = {"image1d_t", "image1d_array_t"},
                                         [SpvDim2D] = {"image2d_t", "image2d_array_t"},
                                         [SpvDim3D] = {"image3d_t", "image3d_t"},
                                         [SpvDimCube] = {"imagecube_t", "imagecube_array_t"},
                                         [SpvDimRect] = {"image2d_msaa_t", "image2d_array_msaa_t"},
                                         [SpvDimBuffer] = {"image1d_buffer_t", "image1d_buffer_t"}};
  uint32_t row = image[IMAGE_MULTISAMPLED] ? SpvDimRect : MIN(image[IMAGE_DIM], SpvDimBuffer);
  return names[row][image[IMAGE_ARRAYED] != 0];
}

static uint32_t add_pointer(Importer *im, const char *name, const char *kind, const char *type) {
  gputd_kernel *kernel = im->fe.kernel;
  uint32_t offset =
      gputd_add_pointer_argument(kernel, name, kind ? GPUTD_SPACE_CONSTANT : GPUTD_SPACE_GLOBAL, 0);
  if (kind)
    gputd_describe_argument(kernel, "value_kind", kind);
  gputd_describe_argument(kernel, "type_name", type);
  return offset;
}

/* Returns the offset of the first. */
static uint32_t add_descriptor_arguments(Importer *im, const Binding *binding, uint32_t element) {
  char name[48];
  snprintf(name, sizeof name, binding->is_array ? "%u.%u[%u]" : "%u.%u", binding->set,
           binding->number, element);
  char *suffix = name + strlen(name);
  if (binding->kind == GPUTD_DESCRIPTOR_SAMPLER)
    return add_pointer(im, name, "sampler", "sampler_t");
  if (is_buffer_kind(binding->kind)) {
    bool is_storage = binding->kind == GPUTD_DESCRIPTOR_STORAGE_BUFFER;
    uint32_t offset = add_pointer(im, name, NULL, is_storage ? "storage_buffer" : "uniform_buffer");
    memcpy(suffix, ".size", sizeof ".size");
    gputd_add_value_argument(im->fe.kernel, name, 4, 4);
    return offset;
  }
  uint32_t offset = add_pointer(im, name, "image", name_of_image(binding->image));
  gputd_describe_argument(im->fe.kernel, "access",
                          binding->image[IMAGE_SAMPLED] == 2 ? "read_write" : "read_only");
  memcpy(suffix, ".sampler", sizeof ".sampler");
  if (binding->kind == GPUTD_DESCRIPTOR_COMBINED_IMAGE)
    add_pointer(im, name, "sampler", "sampler_t");
  return offset;
}

static void add_arguments(Importer *im) {
  const Reflection *reflection = &im->shader->reflection;
  uint64_t total = 0;
  for (uint32_t i = 0; i < reflection->bindings.count; i++) {
    Binding *binding = &reflection->bindings.items[i];
    bool has_two =
        is_buffer_kind(binding->kind) || binding->kind == GPUTD_DESCRIPTOR_COMBINED_IMAGE;
    im->inst = definition_of(im->shader, binding->variable);
    total += length_of_binding(im, binding);
    if (total > MOST_ARGUMENTS)
      TOO_LARGE(im, "more than %d descriptors need a driver's layout", MOST_ARGUMENTS);
    binding->offset = add_descriptor_arguments(im, binding, 0);
    binding->stride = has_two ? BUFFER_ARGUMENT_BYTES : POINTER_BYTES;
    for (uint32_t element = 1; element < length_of_binding(im, binding); element++)
      add_descriptor_arguments(im, binding, element);
  }
  if (reflection->push_constant_bytes)
    im->inputs->push_offset =
        gputd_add_value_argument(im->fe.kernel, "push", reflection->push_constant_bytes, 8);
  if (reflection->uses_group_count)
    im->inputs->group_count_offset =
        gputd_add_value_argument(im->fe.kernel, "groups", GROUP_COUNT_BYTES, 4);
}

/* A driver's layout */

/* The kinds of a mutable descriptor share a place, which fits each. Returns how many there are. */
static uint32_t share_place(Binding *first, uint32_t most, uint32_t offset) {
  uint32_t count = 0, stride = 0;
  while (count < most && first[count].set == first->set && first[count].number == first->number) {
    stride = MAX(stride, descriptor_bytes(first[count].kind));
    count++;
  }
  for (uint32_t i = 0; i < count; i++) {
    first[i].offset = offset;
    first[i].stride = stride;
  }
  return count;
}

static void place_binding(Importer *im, Binding *binding, uint64_t *end_of_set) {
  const gputd_shader *shader = im->shader;
  bool is_set_explicit = false, is_placed = false;
  for (uint32_t i = 0; i < shader->binding_places.count; i++) {
    BindingPlace place = shader->binding_places.items[i];
    is_set_explicit |= place.set == binding->set;
    if (place.set == binding->set && place.binding == binding->number) {
      binding->offset = place.offset;
      binding->stride = place.stride;
      is_placed = true;
    }
  }
  im->inst = definition_of(shader, binding->variable);
  expect(im,
         !binding->is_used || (shader->sets[binding->set].place && is_placed == is_set_explicit),
         "the layout has no place for binding %u.%u", binding->set, binding->number);
  uint64_t end = binding->offset +
                 (uint64_t)binding->stride * (length_of_binding(im, binding) - 1) +
                 descriptor_bytes(binding->kind);
  if (end > MAX_SIZE)
    TOO_LARGE(im, "its set has more than %d MiB", MAX_SIZE >> 20);
  if (binding->is_used || !is_set_explicit)
    *end_of_set = MAX(*end_of_set, end);
}

/* The first user SGPR after an input of this size. */
static uint64_t end_of_sgprs(Placement placement, uint64_t bytes) {
  switch (placement.place) {
  case GPUTD_PLACE_SGPRS:
    return placement.where + divide_up(bytes, 4);
  case GPUTD_PLACE_ADDRESS:
  case GPUTD_PLACE_SHORT_ADDRESS:
    return placement.where + (placement.place == GPUTD_PLACE_ADDRESS ? 2 : 1);
  default:
    return 0;
  }
}

static void add_user_sgprs(Importer *im) {
  enum { USER_SGPRS = 16 };
  const gputd_shader *shader = im->shader;
  const Reflection *reflection = &shader->reflection;
  uint64_t set_bytes[MAX_SETS] = {0}, count = MAX(gputd_first_user_sgpr(im->fe.module), 1);
  for (uint32_t i = 0, end = 0; i < reflection->bindings.count; i++) {
    Binding *binding = &reflection->bindings.items[i];
    if (i == end)
      end +=
          share_place(binding, reflection->bindings.count - i, (uint32_t)set_bytes[binding->set]);
    place_binding(im, binding, &set_bytes[binding->set]);
  }
  im->inst = NULL;
  const uint32_t input_bytes[COUNT_OF(shader->inputs)] = {
      [GPUTD_INPUT_PUSH_CONSTANTS] = reflection->push_constant_bytes,
      [GPUTD_INPUT_GROUP_COUNT] = GROUP_COUNT_BYTES};
  for (unsigned set = 0; set < MAX_SETS; set++)
    count = MAX(count, end_of_sgprs(shader->sets[set], set_bytes[set]));
  for (unsigned input = 0; input < COUNT_OF(shader->inputs); input++)
    count = MAX(count, end_of_sgprs(shader->inputs[input], input_bytes[input]));
  expect(im, count <= USER_SGPRS, "the layout needs %u user SGPRs, and there are %d",
         (unsigned)count, USER_SGPRS);
  expect(im, shader->inputs[GPUTD_INPUT_TABLE].place != GPUTD_PLACE_SGPRS,
         "the table must be at an address");
  gputd_kernel_set_option(im->fe.kernel, GPUTD_KERNEL_USER_SGPRS, (uint32_t)count);
}

static void survey_inputs(Importer *im) {
  gputd_shader *shader = im->shader;
  for (uint32_t i = 0; i < shader->variables.count; i++) {
    uint32_t id = shader->variables.items[i];
    im->inst = definition_of(shader, id);
    if (!im->uses[id].is_used)
      continue;
    const Decoration *builtin = result_decoration(im, SpvDecorationBuiltIn);
    shader->reflection.uses_group_count |= builtin && builtin->value == SpvBuiltInNumWorkgroups;
    if (word_at(im, 3) != SpvStorageClassPushConstant)
      continue;
    uint32_t bytes = gt_sp_extent_of(im, gt_sp_pointee(im, result_type(im)));
    if (bytes > MOST_PUSH_BYTES)
      TOO_LARGE(im, "its push constants have more than %d bytes", MOST_PUSH_BYTES);
    shader->reflection.push_constant_bytes = MAX(shader->reflection.push_constant_bytes, bytes);
  }
}

void gt_sp_lay_out_inputs(Importer *im) {
  survey_inputs(im);
  gt_sp_find_bindings(im);
  im->inputs = NEW(&im->fe.arena, Inputs);
  im->inputs->push_dwords =
      NEW_ARRAY(&im->fe.arena, Scalar, im->shader->reflection.push_constant_bytes / 4);
  if (im->shader->has_driver_layout)
    add_user_sgprs(im);
  else
    add_arguments(im);
  gt_fe_check_module(&im->fe);
}

/* Sources */

static Scalar user_sgpr(Importer *im, uint32_t number) {
  return checked(&im->fe, gputd_build_user_sgpr(im->fe.kernel, number));
}

static void load_constants(Importer *im, Scalar address, uint32_t alignment, ScalarSpan numbers) {
  gputd_value values[2 * IMAGE_DWORDS];
  assert(numbers.count <= COUNT_OF(values));
  gputd_build_load(im->fe.kernel, GPUTD_SPACE_CONSTANT, (gputd_value)address, alignment, 0,
                   numbers.bits, (unsigned)numbers.count, values);
  for (uint64_t i = 0; i < numbers.count; i++)
    numbers.scalars[i] = checked(&im->fe, values[i]);
}

static Source driver_source(Importer *im, Placement placement, const char *what) {
  Frontend *fe = &im->fe;
  expect(im, placement.place, "the layout has no place for %s", what);
  if (placement.place == GPUTD_PLACE_SGPRS)
    return (Source){0, 4 * placement.where};
  if (placement.place < GPUTD_PLACE_TABLE) {
    Scalar halves[] = {user_sgpr(im, placement.where), 0};
    halves[1] = placement.place == GPUTD_PLACE_ADDRESS
                    ? user_sgpr(im, placement.where + 1)
                    : imm(fe, 32, im->shader->options[GPUTD_SHADER_HIGH_ADDRESS]);
    return (Source){concatenate(fe, (ScalarSpan){halves, 2, 32}), 0};
  }
  Source table = driver_source(im, im->shader->inputs[GPUTD_INPUT_TABLE], "the table");
  if (placement.place == GPUTD_PLACE_TABLE)
    return (Source){table.address, placement.where};
  Scalar address;
  load_constants(im, binary_imm(fe, GPUTD_OP_IADD, table.address, placement.where), 4,
                 (ScalarSpan){&address, 1, 64});
  return (Source){address, 0};
}

/* `offset` is the input's among the arguments. */
static Source source_of(Importer *im, Placement placement, uint32_t offset, const char *what) {
  gputd_block block = gt_sp_enter_prologue(im);
  Source source = im->shader->has_driver_layout
                      ? driver_source(im, placement, what)
                      : (Source){builtin(&im->fe, GPUTD_BUILTIN_ARGUMENTS), offset};
  gputd_set_block(im->fe.kernel, block);
  return source;
}

/* The dword of the user SGPRs that holds some byte of an input, shifted down to that. */
static Scalar pick_sgpr(Importer *im, Source source, uint32_t size, Scalar offset) {
  Frontend *fe = &im->fe;
  gputd_value dwords[4 * BUFFER_DWORDS];
  uint32_t count = (uint32_t)divide_up(size, 4);
  for (uint32_t i = 0; i < count; i++)
    dwords[i] = (gputd_value)user_sgpr(im, source.offset / 4 + i);
  Scalar index = binary_imm(fe, GPUTD_OP_LSHR, offset, 2);
  return checked(fe, gputd_build_extract(fe->kernel, count, dwords, (gputd_value)index));
}

/* Reads numbers at a dword's offset into an input that has `size` bytes. */
static void read_source(Importer *im, Source source, uint32_t size, Scalar offset,
                        ScalarSpan numbers) {
  Frontend *fe = &im->fe;
  if (source.address) {
    Scalar start = binary_imm(fe, GPUTD_OP_IADD, source.address, source.offset);
    load_constants(im, binary(fe, GPUTD_OP_IADD, start, zext_or_trunc(fe, 64, offset)),
                   MIN(numbers.bits / 8, 4), numbers);
    return;
  }
  for (uint64_t i = 0; i < numbers.count; i++) {
    Scalar at = binary_imm(fe, GPUTD_OP_IADD, offset, (int64_t)i * numbers.bits / 8), dwords[2];
    dwords[0] = pick_sgpr(im, source, size, at);
    if (numbers.bits < 32)
      dwords[0] = binary(fe, GPUTD_OP_LSHR, dwords[0],
                         binary_imm(fe, GPUTD_OP_SHL, binary_imm(fe, GPUTD_OP_AND, at, 3), 3));
    dwords[1] =
        numbers.bits > 32 ? pick_sgpr(im, source, size, binary_imm(fe, GPUTD_OP_IADD, at, 4)) : 0;
    gt_fe_repack(fe, (ScalarSpan){dwords, dwords[1] ? 2 : 1, 32},
                 (ScalarSpan){&numbers.scalars[i], 1, numbers.bits});
  }
}

/* Descriptors */

/* An index beyond the array reads its last descriptor, where buffers are robust. */
static void read_binding(Importer *im, const Binding *binding, Scalar index, uint32_t skipped,
                         ScalarSpan numbers) {
  Frontend *fe = &im->fe;
  Source set = source_of(im, im->shader->sets[binding->set], 0, "its set");
  uint32_t last = length_of_binding(im, binding) - 1;
  index = index ? index : imm(fe, 32, 0);
  if (is_robust(im) && (binding->count || !im->shader->has_driver_layout))
    index = binary_imm(fe, GPUTD_OP_UMIN, index, last);
  set.offset += binding->offset + skipped;
  read_source(im, set, last * binding->stride + (uint32_t)numbers.count * numbers.bits / 8,
              binary_imm(fe, GPUTD_OP_IMUL, index, binding->stride), numbers);
}

static void read_buffer_descriptor(Importer *im, const Binding *binding, Scalar index,
                                   gputd_value *descriptor) {
  Frontend *fe = &im->fe;
  Scalar dwords[BUFFER_DWORDS] = {[BUFFER_DWORDS - 1] = imm(fe, 32, 0)};
  bool is_whole = im->shader->has_driver_layout;
  read_binding(im, binding, index, 0, (ScalarSpan){dwords, BUFFER_DWORDS - !is_whole, 32});
  for (unsigned i = 0; i < BUFFER_DWORDS; i++)
    descriptor[i] = (gputd_value)dwords[i];
  if (!is_whole && gputd_module_has_buffers(fe->module))
    gputd_build_buffer_descriptor(fe->kernel,
                                  (gputd_value)concatenate(fe, (ScalarSpan){dwords, 2, 32}),
                                  descriptor[2], descriptor);
  gt_fe_check_module(fe);
}

void gt_sp_buffer_descriptor(Importer *im, Binding *binding, Scalar index,
                             gputd_value *descriptor) {
  expect(im, is_buffer_kind(binding->kind), "binding %u.%u is no buffer", binding->set,
         binding->number);
  if (index) {
    read_buffer_descriptor(im, binding, index, descriptor);
    return;
  }
  if (!binding->descriptor[0])
    read_buffer_descriptor(im, binding, 0, binding->descriptor);
  memcpy(descriptor, binding->descriptor, sizeof binding->descriptor);
}

/* As an argument, an image or a sampler is the address of its descriptor. */
static void read_handle(Importer *im, const Pointer *place, bool is_second, ScalarSpan dwords) {
  if (im->shader->has_driver_layout) {
    read_binding(im, place->binding, place->base, is_second ? 4 * IMAGE_DWORDS : 0, dwords);
    return;
  }
  Scalar address;
  read_binding(im, place->binding, place->base, is_second ? POINTER_BYTES : 0,
               (ScalarSpan){&address, 1, 64});
  load_constants(im, address, WIDEST_ALIGNMENT, dwords);
}

void gt_sp_image_descriptor(Importer *im, const Pointer *place, unsigned count, Scalar *dwords) {
  read_handle(im, place, false, (ScalarSpan){dwords, count, 32});
}

void gt_sp_sampler_descriptor(Importer *im, const Pointer *place, Scalar *dwords) {
  read_handle(im, place, place->binding->kind == GPUTD_DESCRIPTOR_COMBINED_IMAGE,
              (ScalarSpan){dwords, SAMPLER_DWORDS, 32});
}

/* The other inputs */

static Source push_source(Importer *im) {
  return source_of(im, im->shader->inputs[GPUTD_INPUT_PUSH_CONSTANTS], im->inputs->push_offset,
                   "the push constants");
}

static Scalar push_dword(Importer *im, uint32_t index) {
  Scalar *dword = &im->inputs->push_dwords[index];
  if (!*dword) {
    Source source = push_source(im);
    gputd_block block = gt_sp_enter_prologue(im);
    source.offset += 4 * index;
    read_source(im, source, 4, imm(&im->fe, 32, 0), (ScalarSpan){dword, 1, 32});
    gputd_set_block(im->fe.kernel, block);
  }
  return *dword;
}

/* Those at known places are loaded once, at the start, where the loads can be merged. */
void gt_sp_load_push_constants(Importer *im, const Pointer *pointer, ScalarSpan numbers) {
  uint32_t size = im->shader->reflection.push_constant_bytes;
  uint64_t count = divide_up(numbers.count * numbers.bits, 32);
  expect(im, size, "it reads push constants, and their block is empty");
  if (pointer->base || pointer->offset % 4 || pointer->offset / 4 + count > size / 4) {
    read_source(im, push_source(im), size, gt_sp_address_of(im, pointer), numbers);
    return;
  }
  ScalarSpan dwords = new_scalars(&im->fe, count, 32);
  for (uint32_t i = 0; i < count; i++)
    dwords.scalars[i] = push_dword(im, (uint32_t)pointer->offset / 4 + i);
  gt_fe_repack(&im->fe, dwords, numbers);
}

Scalar gt_sp_group_count(Importer *im, unsigned axis) {
  expect(im, im->shader->reflection.uses_group_count, "NumWorkgroups is used as no builtin can be");
  Source source = source_of(im, im->shader->inputs[GPUTD_INPUT_GROUP_COUNT],
                            im->inputs->group_count_offset, "the number of workgroups");
  Scalar count;
  read_source(im, source, GROUP_COUNT_BYTES, imm(&im->fe, 32, (int64_t)4 * axis),
              (ScalarSpan){&count, 1, 32});
  return count;
}
