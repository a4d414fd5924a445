#include "front/common/types.h"

FrontType gt_fe_scalar_type(TypeKind kind, unsigned bits) {
  FrontType type = {.kind = kind, .bits = bits, .stored_bits = bits, .count = 1, .length = 1};
  type.alignment = MIN(natural_alignment(bits), 8);
  type.size = align_up(divide_up(bits, 8), type.alignment);
  return type;
}

FrontType gt_fe_pointer_type(unsigned space, unsigned stored_bits) {
  FrontType type = gt_fe_scalar_type(TYPE_POINTER, stored_bits);
  type.bits = pointer_bits(space);
  type.space = space;
  if (space >= FE_SPACE_DESCRIPTOR)
    type.size = type.alignment = natural_alignment(type.bits);
  return type;
}

FrontType gt_fe_vector_type(const FrontType *element, uint64_t length) {
  assert(!is_aggregate(element) && !element->element && "a vector holds scalars");
  FrontType type = *element;
  type.element = element;
  type.stride = element->size;
  type.count = type.length = length;
  type.alignment = natural_alignment(length * type.stored_bits);
  type.size = align_up(divide_up(length * type.stored_bits, 8), type.alignment);
  return type;
}

FrontType gt_fe_array_type(const FrontType *element, uint64_t length, uint64_t stride) {
  return (FrontType){.kind = TYPE_ARRAY,
                     .alignment = element->alignment,
                     .size = length * stride,
                     .stride = stride,
                     .count = length * element->count,
                     .length = length,
                     .element = element};
}

FrontType gt_fe_struct_type(Arena *arena, uint64_t max_members) {
  TypeMember *members = NEW_ARRAY(arena, TypeMember, max_members);
  return (FrontType){.kind = TYPE_STRUCT, .alignment = 1, .members = members};
}

void gt_fe_add_member(FrontType *structure, const FrontType *type, uint64_t offset) {
  structure->members[structure->length++] = (TypeMember){type, offset, structure->count};
  structure->count += type->count;
  structure->size = MAX(structure->size, offset + type->size);
}

/* Finds the last member that starts at or before the scalar, so as to pass over empty ones. */
static uint64_t member_holding(const FrontType *type, uint64_t index) {
  if (!type->members)
    return index / type->element->count;
  uint64_t low = 0, high = type->length;
  while (high - low > 1) {
    uint64_t middle = (low + high) / 2;
    if (type->members[middle].first <= index)
      low = middle;
    else
      high = middle;
  }
  return low;
}

unsigned gt_fe_scalar_bits(const FrontType *type, uint64_t index) {
  assert(index < type->count);
  while (is_aggregate(type)) {
    TypeMember member = member_of(type, member_holding(type, index));
    type = member.type;
    index -= member.first;
  }
  return type->bits;
}
