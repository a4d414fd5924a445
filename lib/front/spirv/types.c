/* Makes each type when it is first needed. */
#include "front/spirv/importer.h"

/* The specification's limit for structures. */
enum { DEEPEST = 255 };

Instruction gt_sp_descend(Importer *im, Instruction definition) {
  Instruction back = im->inst;
  if (++im->depth > DEEPEST)
    TOO_LARGE(im, "types or constants nest more than %d deep, or hold themselves", DEEPEST);
  im->inst = definition;
  return back;
}

void gt_sp_ascend(Importer *im, Instruction back) {
  im->depth--;
  im->inst = back;
}

static uint32_t capped(uint64_t number, uint32_t most) {
  return (uint32_t)MIN(number, most + 1);
}

/* A type in another. Types that are made one by one never go deep, so each also counts its own. */
static const Type *part_at(Importer *im, Type *whole, uint32_t index) {
  const Type *part = type_at(im, index);
  expect(im, part->kind != KIND_VOID, "a part of it is void");
  if (part->depth == DEEPEST)
    TOO_LARGE(im, "types nest more than %d deep", DEEPEST);
  whole->depth = MAX(whole->depth, part->depth + 1);
  whole->has_array |= part->has_array;
  return part;
}

static void set_leaf_size(Type *type, uint32_t bytes, uint32_t alignment) {
  type->size[LAYOUT_NATURAL] = bytes;
  type->size[LAYOUT_PRIVATE] = (uint32_t)align_up(bytes, 4);
  type->alignment = alignment;
}

static void make_scalar(Importer *im, Type *type, uint32_t opcode) {
  uint32_t bits = opcode == SpvOpTypeBool ? 1 : word_at(im, 2);
  type->is_float = opcode == SpvOpTypeFloat;
  bool is_usual = is_power_of_two(bits) && bits >= (type->is_float ? 16 : 8) && bits <= 64;
  if (opcode != SpvOpTypeBool && (!is_usual || (type->is_float && has_word(im, 3))))
    UNSUPPORTED(im, "this kind of number of %u bits is not supported", bits);
  type->kind = KIND_SCALAR;
  type->bits = (uint8_t)bits;
  type->is_signed = opcode == SpvOpTypeInt && word_at(im, 3);
  type->count = type->slots = 1;
  set_leaf_size(type, stored_bits(type) / 8, stored_bits(type) / 8);
}

static void repeat_element(Type *type, uint64_t length) {
  const Type *element = type->element;
  type->length = capped(length, UINT32_MAX - 1);
  type->count = capped((uint64_t)element->count * type->length, MAX_SCALARS);
  type->slots = capped((uint64_t)element->slots * type->length, MAX_SCALARS);
  for (Layout layout = LAYOUT_NATURAL; layout < NUM_LAYOUTS; layout++)
    type->size[layout] = capped((uint64_t)element->size[layout] * type->length, MAX_SIZE);
  type->alignment = element->alignment;
}

static void take_components(Importer *im, Type *type, Kind kind, Kind of_element) {
  const Type *element = type->element = part_at(im, type, 2);
  expect(im, element->kind == of_element, "its components have the wrong kind of type");
  type->kind = (uint8_t)kind;
  type->bits = element->bits;
  type->is_float = element->is_float;
  type->is_signed = element->is_signed;
}

static void make_vector_or_matrix(Importer *im, Type *type, bool is_matrix) {
  take_components(im, type, is_matrix ? KIND_MATRIX : KIND_VECTOR,
                  is_matrix ? KIND_VECTOR : KIND_SCALAR);
  uint32_t length = word_at(im, 3);
  expect(im, length >= 2 && length <= 4, "it has %u components, and not 2, 3 or 4", length);
  expect(im, !is_matrix || type->is_float, "a matrix must be of floats");
  repeat_element(type, length);
  if (is_matrix)
    return;
  uint32_t bytes = type->size[LAYOUT_NATURAL];
  set_leaf_size(type, bytes, is_power_of_two(bytes) ? MIN(bytes, 16) : type->alignment);
  if (stored_bits(type) < 32 && bytes % 4 == 0)
    type->slots = bytes / 4;
}

static void make_cooperative(Importer *im, Type *type) {
  take_components(im, type, KIND_COOPERATIVE, KIND_SCALAR);
  gt_sp_lay_out_cooperative(im, type);
  type->slots = type->count;
  set_leaf_size(type, 4 * type->count, 4);
}

static void make_array(Importer *im, Type *type, bool has_length) {
  type->kind = KIND_ARRAY;
  type->element = part_at(im, type, 2);
  type->has_array = true;
  uint64_t length = has_length ? gt_sp_number_at(im, 3) : 0;
  expect(im, length || !has_length,
         "its length is 0; does a specialization constant lack a value?");
  repeat_element(type, length);
  /* No value can hold these. */
  if (!length || !type->element->count)
    type->count = type->slots = MAX_SCALARS + 1;
}

static uint8_t access_of(uint32_t decoration) {
  switch (decoration) {
  case SpvDecorationNonWritable:
    return IS_READ_ONLY;
  case SpvDecorationCoherent:
  case SpvDecorationVolatile:
    return IS_COHERENT;
  default:
    return decoration == SpvDecorationAliased ? IS_ALIASED : 0;
  }
}

uint8_t gt_sp_access_of(const gputd_shader *shader, uint32_t id) {
  uint8_t access = 0;
  for (uint32_t next = shader->ids[id].first_decoration; next;) {
    const Decoration *decoration = &shader->decorations.items[next - 1];
    access |= access_of(decoration->kind);
    next = decoration->next;
  }
  return access;
}

static void decorate_members(Importer *im, const Type *type) {
  const gputd_shader *shader = im->shader;
  for (uint32_t next = shader->ids[im->inst[1]].first_decoration; next;) {
    const Decoration *decoration = &shader->decorations.items[next - 1];
    next = decoration->next;
    if (decoration->member == WHOLE_OBJECT)
      continue;
    expect(im, (uint32_t)decoration->member < type->length,
           "its member %d has a decoration, and does not exist", decoration->member);
    Member *member = &type->members[decoration->member];
    member->access |= access_of(decoration->kind);
    member->is_row_major |= decoration->kind == SpvDecorationRowMajor;
    member->has_offset |= decoration->kind == SpvDecorationOffset;
    if (decoration->kind == SpvDecorationOffset)
      member->offset[LAYOUT_EXPLICIT] = decoration->value;
    if (decoration->kind == SpvDecorationMatrixStride)
      member->matrix_stride = decoration->value;
  }
}

static void make_struct(Importer *im, Type *type) {
  type->kind = KIND_STRUCT;
  type->length = length_of(im->inst) - 2;
  type->members = NEW_ARRAY(&im->fe.arena, Member, type->length);
  for (uint32_t i = 0; i < type->length; i++) {
    const Type *part = part_at(im, type, 2 + i);
    Member *member = &type->members[i];
    *member = (Member){.type = part, .first_scalar = type->count, .first_slot = type->slots};
    member->offset[LAYOUT_NATURAL] =
        (uint32_t)align_up(type->size[LAYOUT_NATURAL], part->alignment);
    member->offset[LAYOUT_PRIVATE] = type->size[LAYOUT_PRIVATE];
    for (Layout layout = LAYOUT_NATURAL; layout < NUM_LAYOUTS; layout++)
      type->size[layout] = capped((uint64_t)member->offset[layout] + part->size[layout], MAX_SIZE);
    type->count = capped((uint64_t)type->count + part->count, MAX_SCALARS);
    type->slots = capped((uint64_t)type->slots + part->slots, MAX_SCALARS);
    type->alignment = MAX(type->alignment, part->alignment);
  }
  type->size[LAYOUT_NATURAL] = (uint32_t)align_up(type->size[LAYOUT_NATURAL], type->alignment);
  /* An empty one takes a place too, so that no type has more parts than scalars. */
  if (!type->length) {
    type->count = type->slots = 1;
    set_leaf_size(type, 4, 4);
  }
  decorate_members(im, type);
}

/* Only some can be chosen at run time, and so be data: an address, or a descriptor and an offset.
 */
static void make_pointer(Importer *im, Type *type) {
  uint32_t storage = word_at(im, 2);
  id_at(im, 3);
  type->kind = KIND_POINTER;
  type->bits = storage == SpvStorageClassPhysicalStorageBuffer ? 64 : 32;
  if (storage == SpvStorageClassPhysicalStorageBuffer || storage == SpvStorageClassWorkgroup)
    type->count = 1;
  else
    type->count = storage == SpvStorageClassStorageBuffer ? 5 : MAX_SCALARS + 1;
  type->slots = type->count;
  set_leaf_size(type, type->count * type->bits / 8, type->bits / 8U);
}

static void make_handle(Importer *im, Type *type, Kind kind) {
  type->kind = (uint8_t)kind;
  type->count = type->slots = MAX_SCALARS + 1;
  if (kind == KIND_SAMPLER)
    return;
  type->element = part_at(im, type, 2);
  expect(im, type->element->kind == (kind == KIND_IMAGE ? KIND_SCALAR : KIND_IMAGE),
         "it is made of the wrong kind of type");
  if (kind == KIND_IMAGE)
    word_at(im, IMAGE_FORMAT);
}

static void make_type(Importer *im, Type *type) {
  uint32_t opcode = opcode_of(im->inst);
  switch (opcode) {
  case SpvOpTypeVoid:
    break;
  case SpvOpTypeBool:
  case SpvOpTypeInt:
  case SpvOpTypeFloat:
    make_scalar(im, type, opcode);
    break;
  case SpvOpTypeVector:
  case SpvOpTypeMatrix:
    make_vector_or_matrix(im, type, opcode == SpvOpTypeMatrix);
    break;
  case NewOpTypeCooperativeMatrixKHR:
    make_cooperative(im, type);
    break;
  case SpvOpTypeArray:
  case SpvOpTypeRuntimeArray:
    make_array(im, type, opcode == SpvOpTypeArray);
    break;
  case SpvOpTypeStruct:
    make_struct(im, type);
    break;
  case SpvOpTypePointer:
    make_pointer(im, type);
    break;
  case SpvOpTypeImage:
  case SpvOpTypeSampler:
  case SpvOpTypeSampledImage:
    make_handle(im, type, KIND_IMAGE + (opcode - SpvOpTypeImage));
    break;
  default:
    UNSUPPORTED(im, "this type is not supported here");
  }
}

const Type *gt_sp_type(Importer *im, uint32_t id) {
  Instruction definition = definition_of(im->shader, id);
  expect(im, definition && declares_type(opcode_of(definition)), "%%%u is not a supported type",
         id);
  if (im->made[id])
    return im->made[id];
  Type *type = NEW(&im->fe.arena, Type);
  const Decoration *stride = gt_sp_find_decoration(im->shader, id, SpvDecorationArrayStride);
  *type = (Type){.inst = definition, .alignment = 1, .array_stride = stride ? stride->value : 0};
  Instruction back = gt_sp_descend(im, definition);
  make_type(im, type);
  gt_sp_ascend(im, back);
  return im->made[id] = type;
}

/* A structure may point to itself, so this waits until it is asked. */
const Type *gt_sp_pointee(Importer *im, const Type *pointer) {
  expect(im, pointer->kind == KIND_POINTER, "a type that should be a pointer is not");
  return gt_sp_type(im, pointer->inst[3]);
}
