/* Casts between address spaces, and the provenance that avoids them. */
#include "front/common/values.h"

static Scalar aperture_of(Frontend *fe, unsigned space) {
  assert(space == GPUTD_SPACE_LOCAL || space == GPUTD_SPACE_PRIVATE);
  return builtin(fe, space == GPUTD_SPACE_LOCAL ? GPUTD_BUILTIN_LOCAL_APERTURE
                                                : GPUTD_BUILTIN_PRIVATE_APERTURE);
}

/* Pointers into buffers */

static Scalar rotate_right(Frontend *fe, Scalar value, unsigned distance) {
  unsigned bits = width_of(fe, value), count = bits / 32;
  ScalarSpan dwords = new_scalars(fe, count, 32), rotated = new_scalars(fe, count, 32);
  gt_fe_repack(fe, (ScalarSpan){&value, 1, bits}, dwords);
  for (unsigned i = 0; i < count; i++)
    rotated.scalars[i] = dwords.scalars[(i + distance / 32) % count];
  return concatenate(fe, rotated);
}

Scalar gt_fe_pointer_to_bits(Frontend *fe, unsigned space, Scalar pointer) {
  return is_buffer_space(space) ? rotate_right(fe, pointer, DESCRIPTOR_BITS) : pointer;
}

Scalar gt_fe_pointer_from_bits(Frontend *fe, unsigned space, Scalar bits) {
  return is_buffer_space(space) ? rotate_right(fe, bits, pointer_bits(space) - DESCRIPTOR_BITS)
                                : bits;
}

Scalar gt_fe_buffer_offset(Frontend *fe, Scalar pointer) {
  return zext_or_trunc(fe, 32, wide_of(fe, pointer).high);
}

Scalar gt_fe_with_buffer_offset(Frontend *fe, Scalar pointer, Scalar offset) {
  WideInt parts = wide_of(fe, pointer);
  if (width_of(fe, parts.high) == 64) {
    Scalar index = zext_or_trunc(fe, 32, binary_imm(fe, GPUTD_OP_LSHR, parts.high, 32));
    offset = concatenate(fe, (ScalarSpan){(Scalar[]){offset, index}, 2, 32});
  }
  return gt_fe_join(fe, parts.low, offset);
}

/* Casts */

static Scalar cast_front_address(Frontend *fe, Scalar address, unsigned from, unsigned to) {
  if ((from >= FE_SPACE_DESCRIPTOR) != (to >= FE_SPACE_DESCRIPTOR))
    REFUSE(fe, "a cast between a buffer and another address space is not supported");
  if (from == FE_SPACE_REGION || to == FE_SPACE_REGION)
    REFUSE(fe, "a cast between GDS and another address space is not supported");
  if (from != FE_SPACE_CONSTANT_32 || pointer_bits(to) == 32)
    return zext_or_trunc(fe, pointer_bits(to), address);
  Scalar halves[2] = {address, imm(fe, 32, fe->upper_address)};
  return concatenate(fe, (ScalarSpan){halves, 2, 32});
}

/* Local and private memory have an address 0, so their null pointer is all ones. */
static Scalar cast_address(Frontend *fe, Scalar address, unsigned from, unsigned to) {
  if (pointer_bits(from) == pointer_bits(to))
    return address;
  if (from > GPUTD_SPACE_FLAT || to > GPUTD_SPACE_FLAT)
    return cast_front_address(fe, address, from, to);
  if (pointer_bits(to) == 32) {
    Scalar is_null = binary_imm(fe, GPUTD_OP_IEQ, address, 0);
    return select_if(fe, is_null, imm(fe, 32, -1), zext_or_trunc(fe, 32, address));
  }
  Scalar halves[2] = {address, aperture_of(fe, from)};
  Scalar flat = concatenate(fe, (ScalarSpan){halves, 2, 32});
  return select_if(fe, binary_imm(fe, GPUTD_OP_IEQ, address, -1), imm(fe, 64, 0), flat);
}

Scalar gt_fe_address_in(Frontend *fe, const FrontValue *pointer, unsigned space) {
  return cast_address(fe, pointer->scalars[0], pointer->provenance.space, space);
}

const FrontValue *gt_fe_widen_pointer(Frontend *fe, const FrontValue *pointer) {
  return scalar_value(fe, pointer->type, gt_fe_address_in(fe, pointer, GPUTD_SPACE_FLAT));
}

Scalar gt_fe_is_in_aperture(Frontend *fe, Scalar address, unsigned space) {
  Scalar high = zext_or_trunc(fe, 32, binary_imm(fe, GPUTD_OP_LSHR, address, 32));
  return binary(fe, GPUTD_OP_IEQ, high, aperture_of(fe, space));
}

Provenance gt_fe_cast_provenance(Provenance provenance, unsigned to) {
  if (provenance.space > GPUTD_SPACE_FLAT)
    provenance = (Provenance){.space = GPUTD_SPACE_CONSTANT};
  provenance.is_invariant |= provenance.space == GPUTD_SPACE_CONSTANT;
  if (to != GPUTD_SPACE_FLAT)
    provenance.space = (uint8_t)to;
  return provenance;
}

const FrontValue *gt_fe_cast_space(Frontend *fe, const FrontType *type, const FrontValue *pointer) {
  FrontValue *result = new_value(fe, type);
  if (has_provenance(type))
    result->provenance = gt_fe_cast_provenance(pointer->provenance, type->space);
  unsigned from = pointer->provenance.space, to = result->provenance.space;
  for (uint64_t i = 0; i < type->count; i++)
    result->scalars[i] = cast_address(fe, pointer->scalars[i], from, to);
  return result;
}

static bool is_global_memory(unsigned space) {
  return space == GPUTD_SPACE_GLOBAL || space == GPUTD_SPACE_CONSTANT;
}

Provenance gt_fe_merge_provenance(Provenance a, Provenance b) {
  if (a.is_null_or_undef || b.is_null_or_undef)
    return a.is_null_or_undef ? b : a;
  if (a.space != b.space)
    a.space = is_global_memory(a.space) && is_global_memory(b.space) ? GPUTD_SPACE_GLOBAL
                                                                     : GPUTD_SPACE_FLAT;
  a.is_invariant &= b.is_invariant;
  a.alias_class = a.alias_class == b.alias_class ? a.alias_class : 0;
  return a;
}
