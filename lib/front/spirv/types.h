/* SPIR-V's types: how each flattens into scalars, and how it lies in each kind of memory. */
#ifndef GPUTD_FRONT_SPIRV_TYPES_H
#define GPUTD_FRONT_SPIRV_TYPES_H

#include "front/spirv/shader.h"

typedef enum {
  KIND_VOID,
  KIND_SCALAR,
  KIND_VECTOR,
  KIND_MATRIX,
  KIND_COOPERATIVE, /* Its scalars are the dwords that one lane holds. */
  KIND_ARRAY,
  KIND_STRUCT,
  KIND_POINTER,
  KIND_IMAGE,
  KIND_SAMPLER,
  KIND_SAMPLED_IMAGE
} Kind;

typedef enum {
  LAYOUT_EXPLICIT, /* By the decorations. */
  LAYOUT_NATURAL,  /* As in C, but a vector of 2 or 4 is aligned to its size. */
  LAYOUT_PRIVATE,  /* Each scalar and vector fills whole dwords, so that it can become values. */
  NUM_LAYOUTS
} Layout;

/* What decorations say of the accesses to a variable or a member. */
enum { IS_READ_ONLY = 1 << 0, IS_COHERENT = 1 << 1, IS_ALIASED = 1 << 2, IS_NONTEMPORAL = 1 << 3 };

typedef struct Type Type;

typedef struct Member {
  const Type *type;
  uint32_t first_scalar, first_slot;
  uint32_t offset[NUM_LAYOUTS];
  uint32_t matrix_stride;
  bool has_offset, is_row_major;
  uint8_t access;
} Member;

/* Of a value, and of a variable in memory. Counts and sizes stop just above these. */
enum { MAX_SCALARS = 1 << 16, MAX_SIZE = 1 << 30 };

struct Type {
  Instruction inst;
  uint8_t kind;
  uint8_t bits; /* Of a scalar, or of the components of the next three kinds. 1 for a boolean. */
  bool is_float, is_signed;
  uint8_t depth;
  bool has_array;  /* Anywhere within it. */
  uint32_t length; /* In components, columns, elements or members. 0 for a runtime array. */
  uint32_t count;  /* Of scalars. */
  uint32_t slots;  /* Of the values that carry it through a phi or a variable. */
  uint32_t size[NUM_LAYOUTS], alignment; /* Not the explicit size; and the natural alignment. */
  uint32_t array_stride;                 /* The decoration, or 0. */
  const Type *element; /* Also an image's sampled type, and a sampled image's image. */
  Member *members;
};

/* Words of an OpTypeImage. */
enum { IMAGE_DIM = 3, IMAGE_ARRAYED = 5, IMAGE_MULTISAMPLED, IMAGE_SAMPLED, IMAGE_FORMAT };

static inline bool is_numeric(const Type *type) {
  return type->kind >= KIND_SCALAR && type->kind <= KIND_COOPERATIVE;
}

static inline bool is_handle(const Type *type) {
  return type->kind >= KIND_IMAGE;
}

/* Vectors of narrow values travel as the dwords that they fill. */
static inline bool is_packed(const Type *type) {
  return type->kind == KIND_VECTOR && type->slots != type->count;
}

static inline SpvStorageClass storage_of(const Type *pointer) {
  assert(pointer->kind == KIND_POINTER);
  return (SpvStorageClass)pointer->inst[2];
}

/* The width of a number in memory, where a boolean takes a dword. */
static inline unsigned stored_bits(const Type *type) {
  return type->bits == 1 ? 32 : type->bits;
}

#endif
