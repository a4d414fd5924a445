/* Variables, pointers, and the accesses through them. A pointer is followed while the shader is
 * read, so only its indexes become code. */
#ifndef GPUTD_FRONT_SPIRV_MEMORY_MEMORY_H
#define GPUTD_FRONT_SPIRV_MEMORY_MEMORY_H

#include "front/spirv/importer.h"

typedef enum {
  IN_VALUES,      /* The builder's variables, one for each slot. */
  IN_PART,        /* A component or a column of `whole`, which is read and written as one. */
  IN_BUILTIN,     /* `offset` says which. */
  IN_DESCRIPTORS, /* `base` is the index within the binding. */
  IN_TEXEL,       /* For an atomic operation on the image `whole`. */
  /* The rest have addresses or offsets, in bytes. */
  IN_PRIVATE,
  IN_TABLE, /* A variable that only ever holds one constant. */
  IN_LOCAL,
  IN_PHYSICAL,
  IN_BUFFER,
  IN_PUSH_CONSTANTS
} Memory;

enum { BUFFER_DWORDS = 4, IMAGE_DWORDS = 8, SAMPLER_DWORDS = 4, WIDEST_ALIGNMENT = 16 };

struct Pointer {
  const Type *type; /* Of what it points to. */
  uint8_t memory, layout, access;
  bool is_row_major;
  uint32_t alignment;    /* Of `base`. */
  uint32_t array_stride; /* Of the last array that it went into. */
  uint32_t matrix_stride;
  uint32_t component_stride; /* 0 if they follow each other. */
  Scalar base;               /* What is not known yet; 0 for nothing. Also a part's index. */
  uint64_t offset;           /* Added to that; or the first variable. */
  const Pointer *whole;
  Binding *binding;
  /* Of a buffer, or a texel's coordinates. On a target that has no buffers, a descriptor is the two
   * halves of an address and a size. */
  gputd_value descriptor[BUFFER_DWORDS];
};

/* usage.c */

struct VariableUse {
  uint32_t root;      /* Of a pointer: the variable that it leads into, or 0. */
  uint32_t constant;  /* The one that is stored in the whole variable, or 0. */
  gputd_global table; /* Of such a constant, once it has one. */
  bool is_used;       /* Also of a function. */
  bool is_written;    /* In any other way. */
};

/* Fills in `im->uses`, for all that a function can reach. */
void gt_sp_find_uses(Importer *im, uint32_t function);

/* variables.c */

/* The current OpVariable. */
const Object *gt_sp_make_variable(Importer *im);
void gt_sp_clear_local_memory(Importer *im);

/* pointers.c */

const Object *gt_sp_pointer_object(Importer *im, const Type *type, const Pointer *pointer);
Pointer gt_sp_pointer_at(Importer *im, uint32_t index);
/* Fills in the scalars of `data`, for a pointer that is chosen at run time. */
void gt_sp_pointer_scalars(Importer *im, const Pointer *pointer, Object *data);
/* Goes on to a member, an element, a column or a component. */
void gt_sp_step_by_number(Importer *im, Pointer *pointer, uint32_t index);
/* Adds `index` times `stride` bytes. */
void gt_sp_advance(Importer *im, Pointer *pointer, Scalar index, uint64_t stride);
/* From one element of an array of this type to the next. */
uint32_t gt_sp_stride_of(Importer *im, const Type *element, Layout layout, uint32_t decorated);
/* The bytes that a block of explicit layout spans. */
uint32_t gt_sp_extent_of(Importer *im, const Type *block);
/* `base` and `offset` together. */
Scalar gt_sp_address_of(Importer *im, const Pointer *pointer);
/* Turns a pointer to a buffer's descriptor into one to its contents. */
void gt_sp_enter_buffer(Importer *im, Pointer *pointer);
const Object *gt_sp_access_chain(Importer *im);
const Object *gt_sp_array_length(Importer *im);
const Object *gt_sp_compare_pointers(Importer *im);

/* accesses.c */

/* Follows the memory operands from word `index` on. Returns the index after them. */
uint32_t gt_sp_apply_memory_operands(Importer *im, Pointer *pointer, uint32_t index);
const Object *gt_sp_load(Importer *im, const Pointer *pointer);
void gt_sp_store(Importer *im, const Pointer *pointer, const Object *object);
/* Moves numbers that follow each other, whatever the pointer's type is. */
void gt_sp_move_numbers(Importer *im, const Pointer *pointer, ScalarSpan numbers, bool stores);
/* For an access to a buffer through its address, which no hardware checks. The guard has no blocks
 * unless buffers are robust. */
Guard gt_sp_guard_buffer(Importer *im, const Pointer *pointer, uint32_t bytes, Scalar *address);

/* atomics.c */

const Object *gt_sp_atomic(Importer *im);
const Object *gt_sp_barrier(Importer *im);

/* builtins.c */

const Object *gt_sp_load_builtin(Importer *im, const Type *type, uint32_t which);
Scalar gt_sp_local_index(Importer *im);
Scalar gt_sp_lane(Importer *im);
/* A bit for each lane. */
Scalar gt_sp_lanes_below(Importer *im, bool includes_own);
/* A uvec4 that holds a bit for each lane. */
const Object *gt_sp_ballot_object(Importer *im, const Type *type, Scalar mask);

/* bindings.c */

/* Lists them in the reflection: those that are used, and for a driver's layout the others too. */
void gt_sp_find_bindings(Importer *im);
void gt_sp_keep_used_bindings(Importer *im);
/* Of the current OpVariable. */
Binding *gt_sp_current_binding(Importer *im);

/* layout.c */

/* Finds the bindings, and gives the kernel its arguments or its user SGPRs. */
void gt_sp_lay_out_inputs(Importer *im);
/* `index` is within the binding's array, or 0. */
void gt_sp_buffer_descriptor(Importer *im, Binding *binding, Scalar index, gputd_value *descriptor);
/* `place` is IN_DESCRIPTORS. */
void gt_sp_image_descriptor(Importer *im, const Pointer *place, unsigned count, Scalar *dwords);
void gt_sp_sampler_descriptor(Importer *im, const Pointer *place, Scalar *dwords);
void gt_sp_load_push_constants(Importer *im, const Pointer *pointer, ScalarSpan numbers);
Scalar gt_sp_group_count(Importer *im, unsigned axis);

static inline uint32_t alignment_of(const Pointer *pointer) {
  return 1U << count_trailing_zeros(pointer->offset | pointer->alignment);
}

static inline bool is_robust(const Importer *im) {
  return im->shader->options[GPUTD_SHADER_ROBUST_BUFFERS];
}

#endif
