/* A source language's values, each flattened into scalars. */
#ifndef GPUTD_FRONT_COMMON_VALUES_H
#define GPUTD_FRONT_COMMON_VALUES_H

#include "front/common/scalars.h"

/* What is known of the memory behind a pointer. */
typedef struct Provenance {
  uint8_t space; /* For a flat pointer, the space that it is known to point into, or flat. */
  bool is_invariant;
  bool is_null_or_undef; /* Merging it with another provenance gives the other. */
  uint16_t alias_class;
} Provenance;

typedef struct FrontValue {
  const FrontType *type;
  Provenance provenance;
  Scalar scalars[];
} FrontValue;

/* Its scalars are not set. */
static inline FrontValue *new_value(Frontend *fe, const FrontType *type) {
  enum { MAX_UNCOUNTED_SCALARS = 64 };
  if (type->count > MAX_UNCOUNTED_SCALARS)
    gt_fe_add_work(fe, type->count);
  FrontValue *value = arena_alloc(&fe->arena, 1, sizeof(FrontValue) + type->count * sizeof(Scalar));
  value->type = type;
  value->provenance = (Provenance){.space = (uint8_t)type->space};
  return value;
}

static inline FrontValue *scalar_value(Frontend *fe, const FrontType *type, Scalar scalar) {
  assert(type->count == 1);
  FrontValue *value = new_value(fe, type);
  value->scalars[0] = scalar;
  return value;
}

/* A scalar counts as a vector that holds it in every element. */
static inline Scalar element_of(const FrontValue *value, uint64_t index) {
  return value->scalars[value->type->count == 1 ? 0 : index];
}

static inline ScalarSpan scalars_of(const FrontValue *value) {
  return (ScalarSpan){(Scalar *)value->scalars, value->type->count, value->type->bits};
}

/* values.c */

/* All zeros, or all undefined. */
FrontValue *gt_fe_filled(Frontend *fe, const FrontType *type, bool is_defined);
/* The scalar or vector that holds `bits`, cut short or padded with zeros. */
FrontValue *gt_fe_bit_cast(Frontend *fe, const FrontType *type, ScalarSpan bits);
/* Extracting and inserting the part of `whole` that starts at its scalar `first`. */
FrontValue *gt_fe_extract(Frontend *fe, const FrontValue *whole, uint64_t first,
                          const FrontType *type);
FrontValue *gt_fe_insert(Frontend *fe, const FrontValue *whole, uint64_t first,
                         const FrontValue *part);
/* Extracting and inserting a vector's element whose index is known only at run time. */
FrontValue *gt_fe_extract_dynamic(Frontend *fe, const FrontValue *vector, Scalar index);
FrontValue *gt_fe_insert_dynamic(Frontend *fe, const FrontValue *vector, Scalar index,
                                 Scalar element);
/* Whether it is a vector of bytes or of 16-bit values that fills whole dwords. Such a vector goes
 * through phis and selects as those dwords. */
static inline bool packs_into_dwords(const FrontType *type) {
  return !is_aggregate(type) && (type->bits == 8 || type->bits == 16) &&
         type->count * type->bits % 32 == 0;
}

FrontValue *gt_fe_as_dwords(Frontend *fe, const FrontValue *vector);
const FrontType *gt_fe_dwords_type(Frontend *fe, const FrontType *vector);
/* An operation on each element of vectors of one type, which must not be bfloat. The last operands
 * may be NULL. */
FrontValue *gt_fe_elementwise(Frontend *fe, gputd_op op, unsigned flags, const FrontValue *a,
                              const FrontValue *b, const FrontValue *c);

/* `provenance` matters only for a pointer. It must be the merge of all the incoming ones. */
FrontValue *gt_fe_value_phi(Frontend *fe, const FrontType *type, Provenance provenance);
/* `value` comes from the current block. */
void gt_fe_add_incoming_value(Frontend *fe, const FrontValue *phi, const FrontValue *value);

/* pointers.c */

/* Only a lone pointer's provenance is tracked. Any other says no more than the type does. */
static inline bool has_provenance(const FrontType *type) {
  return type->kind == TYPE_POINTER && !type->element && type->space <= GPUTD_SPACE_FLAT;
}

/* A flat pointer that is known to point into local or private memory is "narrowed": its scalar is
 * the 32-bit address in that memory. Widen it before anything looks at its bits. */
static inline bool is_narrowed(const FrontValue *value) {
  return value->type->space == GPUTD_SPACE_FLAT && pointer_bits(value->provenance.space) == 32;
}

const FrontValue *gt_fe_widen_pointer(Frontend *fe, const FrontValue *pointer);
/* The pointer as an address in `space`. */
Scalar gt_fe_address_in(Frontend *fe, const FrontValue *pointer, unsigned space);
/* Whether a 64-bit flat address lies in local or in private memory. */
Scalar gt_fe_is_in_aperture(Frontend *fe, Scalar address, unsigned space);
const FrontValue *gt_fe_cast_space(Frontend *fe, const FrontType *type, const FrontValue *pointer);
/* Between a pointer's scalar and its bits, which differ only in a buffer: those start with the
 * offset. The scalar ends with it, so that no value mixes it with the descriptor, which is uniform.
 */
Scalar gt_fe_pointer_to_bits(Frontend *fe, unsigned space, Scalar pointer);
Scalar gt_fe_pointer_from_bits(Frontend *fe, unsigned space, Scalar bits);
/* The offset of a pointer into a buffer, and that pointer with another. */
Scalar gt_fe_buffer_offset(Frontend *fe, Scalar pointer);
Scalar gt_fe_with_buffer_offset(Frontend *fe, Scalar pointer, Scalar offset);
Provenance gt_fe_cast_provenance(Provenance provenance, unsigned to);
Provenance gt_fe_merge_provenance(Provenance a, Provenance b);

#endif
