/* Access chains, and the pointers that are data. */
#include "front/spirv/memory/memory.h"

static const Pointer *keep(Importer *im, const Pointer *pointer) {
  return memcpy(NEW_UNINITIALIZED(&im->fe.arena, Pointer, 1), pointer, sizeof *pointer);
}

const Object *gt_sp_pointer_object(Importer *im, const Type *type, const Pointer *pointer) {
  Object *object = NEW(&im->fe.arena, Object);
  *object = (Object){.type = type, .pointer = keep(im, pointer)};
  return object;
}

static unsigned address_width(const Pointer *pointer) {
  return pointer->memory == IN_PHYSICAL || pointer->memory == IN_TABLE ? 64 : 32;
}

Scalar gt_sp_address_of(Importer *im, const Pointer *pointer) {
  if (pointer->base && !pointer->offset)
    return pointer->base;
  Scalar offset = imm(&im->fe, address_width(pointer), (int64_t)pointer->offset);
  return pointer->base ? binary(&im->fe, GPUTD_OP_IADD, pointer->base, offset) : offset;
}

/* Pointers as data */

void gt_sp_pointer_scalars(Importer *im, const Pointer *pointer, Object *data) {
  bool is_in_buffer = pointer->memory == IN_BUFFER;
  if (data->type->kind != KIND_POINTER || (data->type->count > 1) != is_in_buffer ||
      (!is_in_buffer && pointer->memory != IN_LOCAL && pointer->memory != IN_PHYSICAL))
    UNSUPPORTED(im, "a pointer of this kind cannot be chosen at run time");
  data->scalars[0] = gt_sp_address_of(im, pointer);
  for (unsigned i = 0; is_in_buffer && i < BUFFER_DWORDS; i++)
    data->scalars[1 + i] = pointer->descriptor[i];
  /* There is no telling what becomes of it. */
  if (is_in_buffer && pointer->binding && !(pointer->access & IS_READ_ONLY))
    pointer->binding->is_written = true;
}

/* Its alignment is the least that its contents can have. Accesses of physical memory say more. */
static Pointer pointer_from_data(Importer *im, const Object *data) {
  Pointer pointer = {.type = gt_sp_pointee(im, data->type), .base = data->scalars[0]};
  pointer.alignment =
      pointer.type->bits ? stored_bits(pointer.type) / 8 : MIN(pointer.type->alignment, 4);
  switch (storage_of(data->type)) {
  case SpvStorageClassWorkgroup:
    pointer.memory = IN_LOCAL;
    pointer.layout = im->aliased_local ? LAYOUT_EXPLICIT : LAYOUT_NATURAL;
    break;
  case SpvStorageClassStorageBuffer:
    pointer.memory = IN_BUFFER;
    for (unsigned i = 0; i < BUFFER_DWORDS; i++)
      pointer.descriptor[i] = (gputd_value)data->scalars[1 + i];
    break;
  default:
    pointer.memory = IN_PHYSICAL;
  }
  return pointer;
}

Pointer gt_sp_pointer_at(Importer *im, uint32_t index) {
  const Object *object = object_at(im, index);
  expect(im, object->type->kind == KIND_POINTER, "%%%u is not a pointer", im->inst[index]);
  return object->pointer ? *object->pointer : pointer_from_data(im, object);
}

/* Layouts */

uint32_t gt_sp_stride_of(Importer *im, const Type *element, Layout layout, uint32_t decorated) {
  expect(im, decorated || layout != LAYOUT_EXPLICIT,
         "an array or a matrix in a block has no stride");
  return layout == LAYOUT_EXPLICIT ? decorated : element->size[layout];
}

static uint64_t extent_of(Importer *im, const Type *type, const Member *member) {
  gt_fe_add_work(&im->fe, 1);
  if (type->kind == KIND_ARRAY)
    return type->length
               ? (type->length - 1ULL) * type->array_stride + extent_of(im, type->element, member)
               : 0;
  if (type->kind == KIND_MATRIX && member) {
    uint32_t rows = type->element->length, lines = member->is_row_major ? rows : type->length;
    return (lines - 1ULL) * member->matrix_stride + type->count / lines * type->bits / 8;
  }
  return type->kind == KIND_STRUCT ? gt_sp_extent_of(im, type) : type->size[LAYOUT_NATURAL];
}

uint32_t gt_sp_extent_of(Importer *im, const Type *block) {
  uint64_t end = 0;
  for (uint32_t i = 0; block->members && i < block->length; i++) {
    const Member *member = &block->members[i];
    uint64_t extent = extent_of(im, member->type, member);
    end = MAX(end, member->offset[LAYOUT_EXPLICIT] + MIN(extent, MAX_SIZE + 1));
  }
  return (uint32_t)MIN(end, MAX_SIZE + 1);
}

/* Steps */

/* An index that is a constant need not be a value. */
typedef struct Index {
  Scalar value; /* 0 for `number`. */
  int64_t number;
} Index;

static Index index_of(Importer *im, Scalar value) {
  uint64_t number;
  return is_known(im, value, &number) ? (Index){0, sign_extend(number, width_of(&im->fe, value))}
                                      : (Index){value, 0};
}

static Scalar as_dword(Importer *im, Index index) {
  return index.value ? gt_fe_resize(&im->fe, GPUTD_OP_SEXT, 32, index.value)
                     : imm(&im->fe, 32, index.number);
}

static void advance(Importer *im, Pointer *pointer, Index index, uint64_t stride) {
  Frontend *fe = &im->fe;
  pointer->offset += (uint64_t)index.number * stride;
  if (!index.value)
    return;
  unsigned bits = address_width(pointer);
  /* No table is so large that its offsets need more than 32 bits. */
  Scalar distance =
      gt_fe_resize(fe, GPUTD_OP_SEXT, pointer->memory == IN_TABLE ? 32 : bits, index.value);
  distance = zext_or_trunc(fe, bits, binary_imm(fe, GPUTD_OP_IMUL, distance, (int64_t)stride));
  pointer->base = pointer->base ? binary(fe, GPUTD_OP_IADD, pointer->base, distance) : distance;
  pointer->alignment = 1U << count_trailing_zeros(stride | pointer->alignment);
}

void gt_sp_advance(Importer *im, Pointer *pointer, Scalar index, uint64_t stride) {
  advance(im, pointer, index_of(im, index), stride);
}

void gt_sp_enter_buffer(Importer *im, Pointer *pointer) {
  if (pointer->type->kind != KIND_STRUCT)
    return;
  gt_sp_buffer_descriptor(im, pointer->binding, pointer->base, pointer->descriptor);
  pointer->memory = IN_BUFFER;
  pointer->base = 0;
}

static void step_to_descriptor(Importer *im, Pointer *pointer, Index index) {
  Frontend *fe = &im->fe;
  expect(im, pointer->type->kind == KIND_ARRAY, "it indexes an image or a sampler");
  Scalar row =
      pointer->base ? binary_imm(fe, GPUTD_OP_IMUL, pointer->base, pointer->type->length) : 0;
  pointer->base = row ? binary(fe, GPUTD_OP_IADD, row, as_dword(im, index)) : as_dword(im, index);
  pointer->type = pointer->type->element;
  gt_sp_enter_buffer(im, pointer);
}

static void step_to_member(Importer *im, Pointer *pointer, Index index) {
  expect(im,
         !index.value && (uint64_t)index.number < pointer->type->length &&
             pointer->memory != IN_BUILTIN,
         "a structure has no such member");
  const Member *member = &pointer->type->members[index.number];
  expect(im, member->has_offset || pointer->layout != LAYOUT_EXPLICIT,
         "a member of a block has no offset");
  pointer->offset +=
      pointer->memory == IN_VALUES ? member->first_slot : member->offset[pointer->layout];
  pointer->type = member->type;
  pointer->access |= member->access;
  pointer->array_stride = 0;
  pointer->matrix_stride = member->matrix_stride;
  pointer->is_row_major = member->is_row_major;
}

/* Whether a component or a column has no place of its own. */
static bool is_only_part(const Pointer *pointer, Index index) {
  const Type *type = pointer->type;
  if (type->kind == KIND_COOPERATIVE || pointer->memory == IN_PART || pointer->memory == IN_BUILTIN)
    return true;
  if (pointer->memory == IN_VALUES)
    return index.value || is_packed(type) || (uint64_t)index.number >= type->length;
  return pointer->memory == IN_PRIVATE && type->kind == KIND_VECTOR && stored_bits(type) < 32;
}

static uint32_t stride_within(Importer *im, Pointer *pointer) {
  const Type *type = pointer->type;
  if (type->kind == KIND_ARRAY)
    return gt_sp_stride_of(im, type->element, pointer->layout, type->array_stride);
  if (type->kind == KIND_VECTOR)
    return pointer->component_stride ? pointer->component_stride : stored_bits(type) / 8;
  uint32_t stride = gt_sp_stride_of(im, type->element, pointer->layout, pointer->matrix_stride);
  if (pointer->layout != LAYOUT_EXPLICIT || !pointer->is_row_major)
    return stride;
  pointer->component_stride = stride;
  return type->bits / 8;
}

static void step(Importer *im, Pointer *pointer, Index index) {
  const Type *type = pointer->type;
  expect(im, type->kind >= KIND_VECTOR && type->kind <= KIND_STRUCT && pointer->memory != IN_TEXEL,
         "it has too many indexes");
  if (pointer->memory == IN_DESCRIPTORS) {
    step_to_descriptor(im, pointer, index);
  } else if (type->kind == KIND_STRUCT) {
    step_to_member(im, pointer, index);
  } else if (is_only_part(pointer, index)) {
    *pointer = (Pointer){.type = type->element,
                         .memory = IN_PART,
                         .whole = keep(im, pointer),
                         .base = as_dword(im, index)};
  } else {
    advance(im, pointer, index,
            pointer->memory == IN_VALUES ? type->element->slots : stride_within(im, pointer));
    pointer->type = type->element;
    pointer->array_stride = type->array_stride;
  }
}

void gt_sp_step_by_number(Importer *im, Pointer *pointer, uint32_t index) {
  step(im, pointer, (Index){0, index});
}

/* Instructions */

static uint32_t element_stride(Importer *im, const Pointer *pointer, uint32_t index) {
  expect(im, pointer->memory >= IN_PRIVATE, "its pointer is into no array in memory");
  uint32_t decorated = object_at(im, index)->type->array_stride;
  return gt_sp_stride_of(im, pointer->type, pointer->layout,
                         decorated ? decorated : pointer->array_stride);
}

const Object *gt_sp_access_chain(Importer *im) {
  uint32_t opcode = opcode_of(im->inst), index = 4;
  Pointer pointer = gt_sp_pointer_at(im, 3);
  if (opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain) {
    Index element = index_of(im, scalar_at(im, index++));
    if (element.value || element.number)
      advance(im, &pointer, element, element_stride(im, &pointer, 3));
  }
  for (; has_word(im, index); index++)
    step(im, &pointer, index_of(im, scalar_at(im, index)));
  expect(im, result_type(im)->kind == KIND_POINTER, "its type is not a pointer");
  return gt_sp_pointer_object(im, result_type(im), &pointer);
}

const Object *gt_sp_array_length(Importer *im) {
  enum { SIZE_DWORD = 2 };
  Frontend *fe = &im->fe;
  Pointer array = gt_sp_pointer_at(im, 3);
  gt_sp_step_by_number(im, &array, word_at(im, 4));
  expect(im, array.memory == IN_BUFFER && array.type->kind == KIND_ARRAY,
         "it names no array in a buffer");
  uint32_t stride =
      gt_sp_stride_of(im, array.type->element, array.layout, array.type->array_stride);
  Scalar bytes = array.descriptor[SIZE_DWORD];
  if (array.base || array.offset)
    bytes = binary(fe, GPUTD_OP_USUB_SAT, bytes, gt_sp_address_of(im, &array));
  return scalar_result(im, zext_or_trunc(fe, MAX(result_type(im)->bits, 1),
                                         binary_imm(fe, GPUTD_OP_UDIV, bytes, stride)));
}

const Object *gt_sp_compare_pointers(Importer *im) {
  Frontend *fe = &im->fe;
  const Object *a = data_at(im, 3), *b = data_at(im, 4);
  expect(im, a->type->kind == KIND_POINTER && a->type->count == b->type->count,
         "its operands are not pointers of one kind");
  if (opcode_of(im->inst) == SpvOpPtrDiff) {
    Pointer first = gt_sp_pointer_at(im, 3);
    Scalar bytes = binary(fe, GPUTD_OP_ISUB, a->scalars[0], b->scalars[0]);
    Scalar elements = binary_imm(fe, GPUTD_OP_SDIV, bytes, element_stride(im, &first, 3));
    return scalar_result(im,
                         gt_fe_resize(fe, GPUTD_OP_SEXT, MAX(result_type(im)->bits, 1), elements));
  }
  /* An offset and the two halves of an address say where a pointer leads. */
  Scalar equal = imm(fe, 1, 1);
  for (uint32_t i = 0; i < MIN(a->type->count, 3); i++)
    equal = binary(fe, GPUTD_OP_AND, equal, binary(fe, GPUTD_OP_IEQ, a->scalars[i], b->scalars[i]));
  return scalar_result(im, opcode_of(im->inst) == SpvOpPtrEqual ? equal : bit_not(fe, equal));
}
