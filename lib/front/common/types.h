/* A source language's types: how each lies in memory, and how it flattens into scalars. */
#ifndef GPUTD_FRONT_COMMON_TYPES_H
#define GPUTD_FRONT_COMMON_TYPES_H

#include "front/common/frontend.h"

typedef enum {
  TYPE_INTEGER,
  TYPE_FLOAT,
  TYPE_BFLOAT,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_STRUCT /* Also void, as an empty one. */
} TypeKind;

/* Address spaces that only a front end has, after those of gputd_space. Their pointers have no
 * provenance. One into a buffer holds the descriptor, and above it the offset and any index. */
enum {
  FE_SPACE_CONSTANT_32 = GPUTD_SPACE_FLAT + 1, /* The lower half of a constant address. */
  FE_SPACE_REGION,     /* AMD's global data share, which no runtime gives a kernel. */
  FE_SPACE_DESCRIPTOR, /* A buffer's descriptor, and no place in it. */
  FE_SPACE_BUFFER,
  FE_SPACE_STRIDED_BUFFER
};
enum { DESCRIPTOR_BITS = 128 };

typedef struct FrontType FrontType;

typedef struct TypeMember {
  const FrontType *type;
  uint64_t offset; /* In bytes. */
  uint64_t first;  /* The index of its first scalar. */
} TypeMember;

/* A vector has the kind, widths and space of its elements, which are packed in memory. */
struct FrontType {
  TypeKind kind;
  unsigned bits;
  unsigned stored_bits; /* The width in memory. It differs from `bits` only for some pointers. */
  unsigned space;
  uint32_t alignment;
  uint64_t size;            /* In bytes, with padding. */
  uint64_t stride;          /* In bytes, between an array's elements. */
  uint64_t count;           /* Of scalars. */
  uint64_t length;          /* Of elements or members. */
  const FrontType *element; /* Of a vector or an array. */
  TypeMember *members;
};

/* Scalars and vectors get OpenCL's size and alignment, which the caller may then change. */
FrontType gt_fe_scalar_type(TypeKind kind, unsigned bits);
FrontType gt_fe_pointer_type(unsigned space, unsigned stored_bits);
FrontType gt_fe_vector_type(const FrontType *element, uint64_t length);
FrontType gt_fe_array_type(const FrontType *element, uint64_t length, uint64_t stride);
/* An empty structure with room for `max_members`. Its alignment and tail padding are the caller's.
 */
FrontType gt_fe_struct_type(Arena *arena, uint64_t max_members);
void gt_fe_add_member(FrontType *structure, const FrontType *type, uint64_t offset);

/* The width of the scalar at `index` in a value of this type. */
unsigned gt_fe_scalar_bits(const FrontType *type, uint64_t index);

static inline bool is_aggregate(const FrontType *type) {
  return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
}

/* Of a structure, an array or a vector. */
static inline TypeMember member_of(const FrontType *type, uint64_t index) {
  if (type->members)
    return type->members[index];
  return (TypeMember){type->element, index * type->stride, index * type->element->count};
}

/* The least power of two of bytes that holds `bits`. */
static inline uint32_t natural_alignment(uint64_t bits) {
  return 1U << MIN(bit_length(divide_up(bits, 8) - 1), 31);
}

static inline unsigned pointer_bits(unsigned space) {
  if (space >= FE_SPACE_DESCRIPTOR)
    return DESCRIPTOR_BITS + 32 * (space - FE_SPACE_DESCRIPTOR);
  return space == GPUTD_SPACE_LOCAL || space == GPUTD_SPACE_PRIVATE || space > GPUTD_SPACE_FLAT
             ? 32
             : 64;
}

static inline bool is_buffer_space(unsigned space) {
  return space >= FE_SPACE_BUFFER;
}

#endif
