/* Image instructions, as the builder's intrinsics. Source: AMD's instruction set manuals, "Image
 * Operations", and Vulkan's chapter of the same name. */
#include "front/spirv/arithmetic/arithmetic.h"
#include "front/spirv/memory/memory.h"
#include "target/properties.h"

#include <stdio.h>

enum { CHANNELS = 4, ALL_CHANNELS = 15, MOST_OPERANDS = 32 };

typedef struct Image {
  const Pointer *place, *sampler;
  const Type *type;
  uint32_t dim;
  unsigned axes; /* Of its coordinates, without the layer. */
  bool is_arrayed, is_multisampled;
} Image;

static Image describe(Importer *im, const Pointer *place, const Pointer *sampler) {
  static const uint8_t axes[] = {
      [SpvDim1D] = 1, [SpvDim2D] = 2, [SpvDim3D] = 3, [SpvDimCube] = 3, [SpvDimBuffer] = 1};
  const Type *type = place->type->kind == KIND_SAMPLED_IMAGE ? place->type->element : place->type;
  expect(im,
         place->memory == IN_DESCRIPTORS && type->kind == KIND_IMAGE && type->element->bits >= 16,
         "its operand is not an image");
  Instruction inst = type->inst;
  Image image = {
      place, sampler, type, inst[IMAGE_DIM], 0, inst[IMAGE_ARRAYED], inst[IMAGE_MULTISAMPLED]};
  image.axes = image.dim < COUNT_OF(axes) ? axes[image.dim] : 0;
  if (!image.axes || (image.is_multisampled && image.dim != SpvDim2D) ||
      (image.is_arrayed && (image.dim == SpvDim3D || image.dim == SpvDimBuffer)))
    UNSUPPORTED(im, "a compute shader can have no image of this shape");
  return image;
}

static Image image_at(Importer *im, uint32_t index) {
  const Object *object = object_at(im, index);
  expect(im, is_handle(object->type), "%%%u is not an image", im->inst[index]);
  return describe(im, object->pointer, object->sampler);
}

static const char *shape_of(const Image *image) {
  static const char *const shapes[][2] = {[SpvDim1D] = {"1d", "1darray"},
                                          [SpvDim2D] = {"2d", "2darray"},
                                          [SpvDim3D] = {"3d", "3d"},
                                          [SpvDimCube] = {"cube", "cube"}};
  if (image->is_multisampled)
    return image->is_arrayed ? "2darraymsaa" : "2dmsaa";
  return shapes[image->dim][image->is_arrayed];
}

const Object *gt_sp_sampled_image(Importer *im) {
  const Object *sampler = object_at(im, 4);
  expect(im, sampler->type->kind == KIND_SAMPLER && result_type(im)->kind == KIND_SAMPLED_IMAGE,
         "it needs an image and a sampler");
  Object *both = (Object *)gt_sp_pointer_object(im, result_type(im), image_at(im, 3).place);
  both->sampler = sampler->pointer;
  return both;
}

/* Optional operands */

/* The word of each, or 0. */
typedef struct ImageOperands {
  uint32_t bias, level, gradients, offset, offsets, sample, least_level;
  bool is_coherent, extends_sign;
} ImageOperands;

static ImageOperands operands_from(Importer *im, uint32_t index) {
  uint32_t mask = has_word(im, index) ? im->inst[index++] : 0;
  ImageOperands o = {0};
  uint32_t *const words[] = {&o.bias,   &o.level,   &o.gradients, &o.offset,
                             &o.offset, &o.offsets, &o.sample,    &o.least_level};
  for (unsigned bit = 0; bit < COUNT_OF(words); bit++) {
    if (mask >> bit & 1) {
      *words[bit] = index;
      index += words[bit] == &o.gradients ? 2 : 1;
    }
  }
  if (mask & SpvImageOperandsOffsetsMask)
    o.offsets = length_of(im->inst) - 1;
  o.is_coherent = mask & (SpvImageOperandsMakeTexelAvailableMask |
                          SpvImageOperandsMakeTexelVisibleMask | SpvImageOperandsVolatileTexelMask);
  o.extends_sign = mask & SpvImageOperandsSignExtendMask;
  return o;
}

/* Calls */

typedef struct Call {
  char name[64];
  unsigned count;
  Scalar operands[MOST_OPERANDS];
} Call;

static void push(Call *call, Scalar operand) {
  assert(call->count < MOST_OPERANDS);
  call->operands[call->count++] = operand;
}

static void push_number(Importer *im, Call *call, uint32_t number) {
  push(call, imm(&im->fe, 32, number));
}

static void push_descriptor(Importer *im, Call *call, const Image *image) {
  unsigned count = image->dim == SpvDimBuffer ? BUFFER_DWORDS : IMAGE_DWORDS;
  assert(call->count + count <= MOST_OPERANDS);
  gt_sp_image_descriptor(im, image->place, count, call->operands + call->count);
  call->count += count;
}

/* A coherent access passes the caches that the device does not share. */
static uint32_t policy_of(const Importer *im, bool is_coherent, bool loads) {
  enum { GLC = 1, DLC = 4, DEVICE_SCOPE = 16 };
  static const uint32_t in_order = UINT32_C(1) << 31;
  if (!is_coherent)
    return 0;
  return in_order | (accesses_take_scope(im->st) ? DEVICE_SCOPE : loads ? GLC | DLC : 0);
}

static Scalar as_single(Importer *im, Scalar number) {
  return float_convert(&im->fe, 32, number);
}

static Scalar as_dword(Importer *im, Scalar number) {
  return gt_fe_resize(&im->fe, GPUTD_OP_SEXT, 32, number);
}

static ScalarSpan at_least(Importer *im, uint32_t index, uint64_t count) {
  ScalarSpan span = components_at(im, index);
  expect(im, span.count >= count, "an operand has too few components for its image");
  return span;
}

/* A texel of 64 bits is two channels of 32. */
static const Object *texel_result(Importer *im, Scalar *channels) {
  Frontend *fe = &im->fe;
  const Type *type = result_type(im);
  expect(im, is_numeric(type) && type->count <= CHANNELS, "its type is not that of a texel");
  if (type->bits == 64) {
    channels[0] = concatenate(fe, (ScalarSpan){channels, 2, 32});
    for (unsigned i = 1; i < CHANNELS; i++)
      channels[i] = imm(fe, 64, i == CHANNELS - 1);
  }
  for (uint32_t i = 0; i < type->count; i++)
    channels[i] = type->is_float ? float_convert(fe, type->bits, channels[i])
                                 : zext_or_trunc(fe, type->bits, channels[i]);
  return result_of_components(im, (ScalarSpan){channels, type->count, type->bits});
}

/* The extents with the layers last, and in the fourth channel the levels. */
static void ask_size(Importer *im, const Image *image, Scalar level, Scalar *channels) {
  Call call = {0};
  snprintf(call.name, sizeof call.name, "image.getresinfo.%s", shape_of(image));
  push_number(im, &call, ALL_CHANNELS);
  push(&call, level);
  push_descriptor(im, &call, image);
  push_number(im, &call, 0);
  push_number(im, &call, 0);
  gt_sp_intrinsic(im, call.name, call.count, call.operands, CHANNELS, channels);
  if (image->dim == SpvDimCube)
    channels[2] = binary_imm(&im->fe, GPUTD_OP_UDIV, channels[2], 6);
}

/* Texels, by their coordinates */

typedef struct Texel {
  unsigned count;
  Scalar coordinates[CHANNELS];
  bool has_level;
} Texel;

/* A cube's faces count as its layers. */
static Texel find_texel(Importer *im, const Image *image, uint32_t index, const ImageOperands *o) {
  Texel texel = {.count = image->axes + (image->is_arrayed && image->dim != SpvDimCube)};
  ScalarSpan given = at_least(im, index, texel.count);
  for (unsigned i = 0; i < texel.count; i++) {
    texel.coordinates[i] = as_dword(im, given.scalars[i]);
    if (o->offset && i < image->axes)
      texel.coordinates[i] = binary(&im->fe, GPUTD_OP_IADD, texel.coordinates[i],
                                    as_dword(im, at_least(im, o->offset, image->axes).scalars[i]));
  }
  uint64_t known = 1;
  if (image->is_multisampled) {
    expect(im, o->sample, "it names no sample");
    texel.coordinates[texel.count++] = as_dword(im, scalar_at(im, o->sample));
  } else if (o->level && image->dim != SpvDimBuffer &&
             !(is_known(im, scalar_at(im, o->level), &known) && !known)) {
    texel.coordinates[texel.count++] = as_dword(im, scalar_at(im, o->level));
    texel.has_level = true;
  }
  return texel;
}

/* All but the data, which comes first. `verb` is "load", "store", or "atomic." and an operation. */
static void finish_call(Importer *im, Call *call, const Image *image, const Texel *texel,
                        const char *verb, uint32_t policy) {
  bool is_atomic = strchr(verb, '.');
  if (image->dim == SpvDimBuffer) {
    snprintf(call->name, sizeof call->name, "struct.buffer.%s%s", verb, is_atomic ? "" : ".format");
    push_descriptor(im, call, image);
    push(call, texel->coordinates[0]);
    push_number(im, call, 0);
  } else {
    snprintf(call->name, sizeof call->name, "image.%s%s.%s", verb, texel->has_level ? ".mip" : "",
             shape_of(image));
    if (!is_atomic)
      push_number(im, call, ALL_CHANNELS);
    for (unsigned i = 0; i < texel->count; i++)
      push(call, texel->coordinates[i]);
    push_descriptor(im, call, image);
  }
  push_number(im, call, 0);
  push_number(im, call, policy);
}

const Object *gt_sp_read_image(Importer *im) {
  Image image = image_at(im, 3);
  ImageOperands o = operands_from(im, 5);
  Texel texel = find_texel(im, &image, 4, &o);
  Call call = {0};
  Scalar channels[CHANNELS];
  finish_call(im, &call, &image, &texel, "load",
              policy_of(im, o.is_coherent || (image.place->access & IS_COHERENT), true));
  gt_sp_intrinsic(im, call.name, call.count, call.operands, CHANNELS, channels);
  return texel_result(im, channels);
}

static void push_data(Importer *im, Call *call, const Object *data, bool extends_sign) {
  ScalarSpan given = gt_sp_components(im, data);
  if (given.bits == 64) {
    gt_fe_repack(&im->fe, (ScalarSpan){given.scalars, 1, 64},
                 (ScalarSpan){call->operands, CHANNELS, 32});
    call->count = CHANNELS;
    return;
  }
  for (unsigned i = 0; i < CHANNELS; i++) {
    Scalar channel = i < given.count ? given.scalars[i] : imm(&im->fe, given.bits, 0);
    push(call, data->type->is_float
                   ? as_single(im, channel)
                   : gt_fe_resize(&im->fe, extension_for(extends_sign), 32, channel));
  }
}

const Object *gt_sp_write_image(Importer *im) {
  Image image = image_at(im, 1);
  ImageOperands o = operands_from(im, 4);
  Texel texel = find_texel(im, &image, 2, &o);
  Call call = {0};
  push_data(im, &call, object_at(im, 3), o.extends_sign || image.type->element->is_signed);
  finish_call(im, &call, &image, &texel, "store",
              policy_of(im, o.is_coherent || (image.place->access & IS_COHERENT), false));
  gt_sp_intrinsic(im, call.name, call.count, call.operands, 0, NULL);
  image.place->binding->is_written = true;
  return NULL;
}

const Object *gt_sp_texel_pointer(Importer *im) {
  const Object *variable = object_at(im, 3);
  expect(im, variable->pointer && variable->type->kind == KIND_POINTER, "%%%u is not an image",
         im->inst[3]);
  Image image = describe(im, variable->pointer, NULL);
  Texel texel = find_texel(im, &image, 4, &(ImageOperands){.sample = 5});
  Pointer pointer = {.type = gt_sp_pointee(im, result_type(im)),
                     .memory = IN_TEXEL,
                     .whole = image.place,
                     .binding = image.place->binding,
                     .offset = texel.count};
  for (unsigned i = 0; i < texel.count; i++)
    pointer.descriptor[i] = (gputd_value)texel.coordinates[i];
  return gt_sp_pointer_object(im, result_type(im), &pointer);
}

Scalar gt_sp_image_atomic(Importer *im, const Pointer *pointer, const char *operation, Scalar value,
                          Scalar expected) {
  Frontend *fe = &im->fe;
  Image image = describe(im, pointer->whole, NULL);
  Texel texel = {.count = (unsigned)pointer->offset};
  for (unsigned i = 0; i < texel.count; i++)
    texel.coordinates[i] = pointer->descriptor[i];
  unsigned bits = pointer->type->bits, dwords = bits / 32;
  expect(im, width_of(fe, value) == bits && (!expected || width_of(fe, expected) == bits),
         "its value has another type than its texel");
  Call call = {.count = expected ? 2 * dwords : dwords};
  gt_fe_repack(fe, (ScalarSpan){(Scalar[]){value, expected}, expected ? 2 : 1, bits},
               (ScalarSpan){call.operands, call.count, 32});
  char verb[24];
  snprintf(verb, sizeof verb, "atomic.%s", operation);
  finish_call(im, &call, &image, &texel, verb, policy_of(im, true, false) & INT32_MAX);
  Scalar old[2];
  gt_sp_intrinsic(im, call.name, call.count, call.operands, dwords, old);
  return concatenate(fe, (ScalarSpan){old, dwords, 32});
}

/* Sampling */

typedef struct Sampling {
  Image image;
  Math m;
  Scalar coordinates[CHANNELS], gradients[2][3], reference;
  unsigned num_coordinates, num_axes;
} Sampling;

static Scalar cube_part(Importer *im, const char *name, const Scalar *direction) {
  return call_intrinsic(im, name, 3, direction);
}

const Object *gt_sp_cube_face(Importer *im, bool wants_place) {
  const Scalar *direction = exact_components_at(im, 5, 3).scalars;
  if (!wants_place)
    return scalar_result(im, cube_part(im, "cubeid", direction));
  Math m = gt_sp_math(im, 32);
  Scalar major = unary(m.fe, GPUTD_OP_FABS, cube_part(im, "cubema", direction));
  ScalarSpan place = new_scalars(m.fe, 2, 32);
  for (unsigned i = 0; i < 2; i++) {
    Scalar centred = quotient(&m, cube_part(im, i ? "cubetc" : "cubesc", direction), major);
    place.scalars[i] = add(&m, centred, real_like(&m, major, 0.5));
  }
  return result_of_components(im, place);
}

/* How a direction's place on its face changes with it: the quotient rule. */
static void project_gradient(const Math *m, Scalar *gradient, Scalar face, Scalar major,
                             const Scalar *place) {
  Frontend *fe = m->fe;
  Scalar x = gradient[0], y = gradient[1], z = gradient[2], one = real_like(m, x, 1);
  Scalar is_x = is_less(m, face, real_like(m, x, 2)), is_z = is_less(m, real_like(m, x, 3), face);
  Scalar sign = binary(fe, GPUTD_OP_FCOPYSIGN, one, major), signed_z = multiply(m, sign, z);
  Scalar changes[2] = {
      select_if(fe, is_x, negated(m, signed_z), select_if(fe, is_z, multiply(m, sign, x), x)),
      select_if(fe, binary(fe, GPUTD_OP_OR, is_x, is_z), negated(m, y), signed_z)};
  Scalar growth = scale(m, multiply(m, sign, select_if(fe, is_x, x, select_if(fe, is_z, z, y))), 2);
  for (unsigned i = 0; i < 2; i++)
    gradient[i] = quotient(m, multiply_add(m, negated(m, place[i]), growth, changes[i]),
                           unary(fe, GPUTD_OP_FABS, major));
}

/* The hardware takes a place from 1 to 2 on a face, and the face plus 8 for each layer. */
static void project_onto_cube(Importer *im, Sampling *s) {
  const Math *m = &s->m;
  Scalar *c = s->coordinates, major = cube_part(im, "cubema", c), face = cube_part(im, "cubeid", c);
  Scalar place[2] = {cube_part(im, "cubesc", c), 0};
  place[1] = cube_part(im, "cubetc", c);
  for (unsigned i = 0; i < 2; i++) {
    place[i] = quotient(m, place[i], unary(m->fe, GPUTD_OP_FABS, major));
    c[i] = add(m, place[i], real_like(m, face, 1.5));
  }
  for (unsigned i = 0; i < 2 && s->gradients[i][0]; i++)
    project_gradient(m, s->gradients[i], face, major, place);
  if (s->num_coordinates > 3) {
    Scalar layer = binary(m->fe, GPUTD_OP_FMAX, c[3], real_like(m, face, 0));
    face = multiply_add(m, layer, real_like(m, face, 8), face);
  }
  c[2] = face;
  s->num_coordinates = 3;
  s->num_axes = 2;
}

static Sampling begin_sampling(Importer *im, bool projects, bool has_layer, uint32_t reference,
                               uint32_t gradients) {
  Sampling s = {.image = image_at(im, 3), .m = {im, &im->fe, GPUTD_CONTRACT}};
  expect(im, s.image.sampler && s.image.dim != SpvDimBuffer && !s.image.is_multisampled,
         "its image cannot be sampled");
  s.num_axes = s.image.axes;
  s.num_coordinates = s.num_axes + (s.image.is_arrayed && has_layer);
  ScalarSpan given = at_least(im, 4, s.num_coordinates + projects);
  Scalar divisor = projects ? as_single(im, given.scalars[s.num_coordinates]) : 0;
  for (unsigned i = 0; i < s.num_coordinates; i++) {
    Scalar coordinate = as_single(im, given.scalars[i]);
    coordinate = divisor ? quotient(&s.m, coordinate, divisor) : coordinate;
    s.coordinates[i] = i < s.num_axes ? coordinate : unary(&im->fe, GPUTD_OP_FRINT, coordinate);
  }
  s.reference = reference ? as_single(im, scalar_at(im, reference)) : 0;
  s.reference = reference && divisor ? quotient(&s.m, s.reference, divisor) : s.reference;
  for (unsigned i = 0; gradients && i < 2 * s.num_axes; i++)
    s.gradients[i % 2][i / 2] =
        as_single(im, at_least(im, gradients + i % 2, s.num_axes).scalars[i / 2]);
  if (s.image.dim == SpvDimCube)
    project_onto_cube(im, &s);
  else if (s.image.is_arrayed && !has_layer)
    s.coordinates[s.num_coordinates++] = imm(&im->fe, 32, 0);
  return s;
}

/* Six bits for each axis, a byte apart. */
static Scalar pack_offsets(Importer *im, const Scalar *offsets, unsigned count) {
  Frontend *fe = &im->fe;
  Scalar packed = imm(fe, 32, 0);
  for (unsigned i = 0; i < count; i++) {
    Scalar field = binary_imm(fe, GPUTD_OP_AND, as_dword(im, offsets[i]), 63);
    packed = binary(fe, GPUTD_OP_OR, packed, binary_imm(fe, GPUTD_OP_SHL, field, (int64_t)8 * i));
  }
  return packed;
}

/* The part of the name that says where the level comes from. */
static const char *level_suffix(Importer *im, const ImageOperands *o, bool is_implicit) {
  uint64_t known = 1;
  if (o->gradients)
    return o->least_level ? ".d.cl" : ".d";
  if (o->level)
    return is_known(im, scalar_at(im, o->level), &known) && !known ? ".lz" : ".l";
  if (o->bias)
    return o->least_level ? ".b.cl" : ".b";
  return !is_implicit ? ".lz" : o->least_level ? ".cl" : "";
}

typedef struct Sample {
  const char *stem, *suffix;
  uint32_t mask;
  Scalar offsets; /* Packed, or 0. */
} Sample;

static void sample(Importer *im, const Sampling *s, const ImageOperands *o, Sample how,
                   Scalar *channels) {
  Call call = {0};
  snprintf(call.name, sizeof call.name, "image.%s%s%s%s.%s", how.stem, s->reference ? ".c" : "",
           how.suffix, how.offsets ? ".o" : "", shape_of(&s->image));
  push_number(im, &call, how.mask);
  if (how.offsets)
    push(&call, how.offsets);
  if (strstr(how.suffix, ".b"))
    push(&call, as_single(im, scalar_at(im, o->bias)));
  if (s->reference)
    push(&call, s->reference);
  for (unsigned i = 0; o->gradients && i < 2 * s->num_axes; i++)
    push(&call, s->gradients[i / s->num_axes][i % s->num_axes]);
  for (unsigned i = 0; i < s->num_coordinates; i++)
    push(&call, s->coordinates[i]);
  if (strcmp(how.suffix, ".l") == 0 || strstr(how.suffix, ".cl"))
    push(&call, as_single(im, scalar_at(im, how.suffix[1] == 'l' ? o->level : o->least_level)));
  push_descriptor(im, &call, &s->image);
  gt_sp_sampler_descriptor(im, s->image.sampler, call.operands + call.count);
  call.count += SAMPLER_DWORDS;
  for (unsigned i = 0; i < 3; i++)
    push_number(im, &call, 0);
  gt_sp_intrinsic(im, call.name, call.count, call.operands, CHANNELS, channels);
}

/* Each texel is the last of a gather of its own, which is the one at the offset. */
static void gather_at_offsets(Importer *im, const Sampling *s, const ImageOperands *o, Sample how,
                              Scalar *channels) {
  const Object *offsets = data_at(im, o->offsets);
  expect(im, offsets->type->count == 2 * CHANNELS, "it does not have four offsets");
  for (size_t i = 0; i < CHANNELS; i++) {
    Scalar gathered[CHANNELS];
    how.offsets = pack_offsets(im, offsets->scalars + 2 * i, 2);
    sample(im, s, o, how, gathered);
    channels[i] = gathered[CHANNELS - 1];
  }
}

/* Such a chip starts from the nearest texel, so the point moves back by half of one. On a cube it
 * could then leave its face. */
static void prepare_integer_gather(Importer *im, Sampling *s) {
  if (s->image.dim == SpvDimCube)
    UNSUPPORTED(im, "%s gathers a cube's integers from the wrong texels",
                gputd_subtarget_name(im->st));
  Scalar sizes[CHANNELS];
  ask_size(im, &s->image, imm(&im->fe, 32, 0), sizes);
  for (unsigned i = 0; i < s->num_axes; i++) {
    Scalar size = convert(&im->fe, GPUTD_OP_UITOFP, 32, sizes[i]);
    Scalar half_texel = quotient(&s->m, real_like(&s->m, size, 0.5), size);
    s->coordinates[i] = subtract(&s->m, s->coordinates[i], half_texel);
  }
}

/* The opcodes that sample have a bit each for an explicit level, a reference and a projection. */
const Object *gt_sp_sample(Importer *im) {
  enum { IS_EXPLICIT = 1, COMPARES = 2, PROJECTS = 4 };
  uint32_t opcode = opcode_of(im->inst), traits = opcode - SpvOpImageSampleImplicitLod;
  bool gathers = opcode >= SpvOpImageGather;
  if (gathers)
    traits = IS_EXPLICIT | (opcode == SpvOpImageDrefGather ? COMPARES : 0);
  ImageOperands o = operands_from(im, gathers || (traits & COMPARES) ? 6 : 5);
  Sampling s = begin_sampling(im, traits & PROJECTS, true, traits & COMPARES ? 5 : 0, o.gradients);
  if (!(traits & IS_EXPLICIT) && samples_only_level_0(im->st))
    UNSUPPORTED(im, "%s has no implicit derivatives", gputd_subtarget_name(im->st));
  if (gathers && !s.image.type->element->is_float && gathers_of_integers_round(im->st))
    prepare_integer_gather(im, &s);
  Sample how = {gathers ? "gather4" : "sample", level_suffix(im, &o, !(traits & IS_EXPLICIT)),
                s.reference ? 1
                : gathers   ? 1U << gt_sp_number_at(im, 5) % CHANNELS
                            : ALL_CHANNELS,
                0};
  if (o.offset)
    how.offsets = pack_offsets(im, at_least(im, o.offset, s.num_axes).scalars, s.num_axes);
  if (!(traits & IS_EXPLICIT) || o.bias)
    gt_sp_stay_in_loop(im);
  Scalar channels[CHANNELS];
  (o.offsets ? gather_at_offsets : sample)(im, &s, &o, how, channels);
  return texel_result(im, channels);
}

/* Queries */

static Scalar descriptor_field(Importer *im, Scalar dword, unsigned lowest, unsigned bits) {
  return binary_imm(&im->fe, GPUTD_OP_AND, binary_imm(&im->fe, GPUTD_OP_LSHR, dword, lowest),
                    (int64_t)low_mask(bits));
}

static Scalar count_texels(Importer *im, const Image *image) {
  Scalar dwords[BUFFER_DWORDS];
  gt_sp_image_descriptor(im, image->place, BUFFER_DWORDS, dwords);
  if (!records_count_bytes(im->st))
    return dwords[2];
  Scalar stride = descriptor_field(im, dwords[1], 16, 14);
  return binary(&im->fe, GPUTD_OP_UDIV, dwords[2], binary_imm(&im->fe, GPUTD_OP_UMAX, stride, 1));
}

/* Their logarithm takes the place of the last level. */
static Scalar count_samples(Importer *im, const Image *image) {
  Scalar dwords[BUFFER_DWORDS];
  gt_sp_image_descriptor(im, image->place, BUFFER_DWORDS, dwords);
  Scalar log2 = descriptor_field(im, dwords[3], image_levels_have_5_bits(im->st) ? 15 : 16, 4);
  return binary(&im->fe, GPUTD_OP_SHL, imm(&im->fe, 32, 1), log2);
}

const Object *gt_sp_query_image(Importer *im) {
  uint32_t opcode = opcode_of(im->inst);
  Image image = image_at(im, 3);
  Scalar zero = imm(&im->fe, 32, 0), channels[CHANNELS] = {zero, zero, zero, zero};
  if (opcode == SpvOpImageQueryLod) {
    Sampling s = begin_sampling(im, false, false, 0, 0);
    sample(im, &s, &(ImageOperands){0}, (Sample){"getlod", "", 3, 0}, channels);
  } else if (image.dim == SpvDimBuffer) {
    channels[0] = count_texels(im, &image);
  } else if (opcode == SpvOpImageQuerySamples) {
    channels[0] = count_samples(im, &image);
  } else {
    ask_size(im, &image, opcode == SpvOpImageQuerySizeLod ? as_dword(im, scalar_at(im, 4)) : zero,
             channels);
    channels[0] = channels[opcode == SpvOpImageQueryLevels ? CHANNELS - 1 : 0];
  }
  const Type *type = result_type(im);
  expect(im, is_numeric(type) && type->count < CHANNELS, "its type is not that of a size");
  for (uint32_t i = 0; i < type->count && !type->is_float; i++)
    channels[i] = zext_or_trunc(&im->fe, type->bits, channels[i]);
  return result_of_components(im, (ScalarSpan){channels, type->count, type->bits});
}
