#include "front/common/values.h"

FrontValue *gt_fe_filled(Frontend *fe, const FrontType *type, bool is_defined) {
  FrontValue *value = new_value(fe, type);
  for (uint64_t i = 0; i < type->count; i++) {
    unsigned bits = gt_fe_scalar_bits(type, i);
    value->scalars[i] = is_defined ? imm(fe, bits, 0) : gt_fe_undefined(fe, bits);
  }
  /* Address 0 of local and private memory is an ordinary one. */
  value->provenance.is_null_or_undef = !is_defined || pointer_bits(type->space) == 64;
  return value;
}

FrontValue *gt_fe_bit_cast(Frontend *fe, const FrontType *type, ScalarSpan bits) {
  FrontValue *result = new_value(fe, type);
  gt_fe_repack(fe, bits, scalars_of(result));
  return result;
}

FrontValue *gt_fe_extract(Frontend *fe, const FrontValue *whole, uint64_t first,
                          const FrontType *type) {
  assert(first + type->count <= whole->type->count);
  FrontValue *part = new_value(fe, type);
  memcpy(part->scalars, whole->scalars + first, type->count * sizeof(Scalar));
  return part;
}

FrontValue *gt_fe_insert(Frontend *fe, const FrontValue *whole, uint64_t first,
                         const FrontValue *part) {
  assert(first + part->type->count <= whole->type->count && !is_narrowed(part));
  FrontValue *result = gt_fe_extract(fe, whole, 0, whole->type);
  memcpy(result->scalars + first, part->scalars, part->type->count * sizeof(Scalar));
  return result;
}

/* The low or the high parts of wide integers. */
static ScalarSpan parts_of(Frontend *fe, ScalarSpan wides, bool high) {
  ScalarSpan parts = new_scalars(fe, wides.count, 0);
  for (uint64_t i = 0; i < wides.count; i++)
    parts.scalars[i] =
        high ? wide_of(fe, wides.scalars[i]).high : wide_of(fe, wides.scalars[i]).low;
  return parts;
}

static gputd_value *builder_values(Frontend *fe, ScalarSpan span) {
  gputd_value *values = NEW_UNINITIALIZED(&fe->arena, gputd_value, span.count);
  for (uint64_t i = 0; i < span.count; i++)
    values[i] = (gputd_value)span.scalars[i];
  return values;
}

static Scalar extract_at(Frontend *fe, ScalarSpan span, Scalar index) {
  if (!is_wide(span.scalars[0]))
    return checked(fe, gputd_build_extract(fe->kernel, (unsigned)span.count,
                                           builder_values(fe, span), (gputd_value)index));
  Scalar low = extract_at(fe, parts_of(fe, span, false), index);
  return gt_fe_join(fe, low, extract_at(fe, parts_of(fe, span, true), index));
}

static void insert_at(Frontend *fe, ScalarSpan span, Scalar index, Scalar element) {
  if (is_wide(element)) {
    for (uint64_t i = 0; i < span.count; i++)
      span.scalars[i] =
          select_if(fe, binary_imm(fe, GPUTD_OP_IEQ, index, (int64_t)i), element, span.scalars[i]);
    return;
  }
  gputd_value *values = builder_values(fe, span);
  gputd_build_insert(fe->kernel, (unsigned)span.count, values, (gputd_value)index,
                     (gputd_value)element);
  gt_fe_check_module(fe);
  for (uint64_t i = 0; i < span.count; i++)
    span.scalars[i] = values[i];
}

FrontValue *gt_fe_extract_dynamic(Frontend *fe, const FrontValue *vector, Scalar index) {
  Scalar element = extract_at(fe, scalars_of(vector), zext_or_trunc(fe, 32, index));
  return scalar_value(fe, vector->type->element, element);
}

FrontValue *gt_fe_insert_dynamic(Frontend *fe, const FrontValue *vector, Scalar index,
                                 Scalar element) {
  FrontValue *result = new_value(fe, vector->type);
  memcpy(result->scalars, vector->scalars, vector->type->count * sizeof(Scalar));
  insert_at(fe, scalars_of(result), zext_or_trunc(fe, 32, index), element);
  return result;
}

const FrontType *gt_fe_dwords_type(Frontend *fe, const FrontType *vector) {
  assert(packs_into_dwords(vector));
  FrontType *types = NEW_UNINITIALIZED(&fe->arena, FrontType, 2);
  types[0] = gt_fe_scalar_type(TYPE_INTEGER, 32);
  types[1] = gt_fe_vector_type(&types[0], vector->count * vector->bits / 32);
  return &types[1];
}

FrontValue *gt_fe_as_dwords(Frontend *fe, const FrontValue *vector) {
  return gt_fe_bit_cast(fe, gt_fe_dwords_type(fe, vector->type), scalars_of(vector));
}

static const gputd_value *pair_at(const FrontValue *vector, uint64_t first, gputd_value pair[2]) {
  for (unsigned i = 0; vector && i < 2; i++)
    pair[i] = (gputd_value)vector->scalars[first + i];
  return vector ? pair : NULL;
}

FrontValue *gt_fe_elementwise(Frontend *fe, gputd_op op, unsigned flags, const FrontValue *a,
                              const FrontValue *b, const FrontValue *c) {
  assert(a->type->kind != TYPE_BFLOAT);
  FrontValue *result = new_value(fe, a->type);
  uint64_t i = 0;
  for (; i + 1 < a->type->count && a->type->bits <= 32; i += 2) {
    gputd_value pairs[4][2];
    gputd_build_pair_op(fe->kernel, op, flags, pair_at(a, i, pairs[0]), pair_at(b, i, pairs[1]),
                        pair_at(c, i, pairs[2]), pairs[3]);
    result->scalars[i] = checked(fe, pairs[3][0]);
    result->scalars[i + 1] = checked(fe, pairs[3][1]);
  }
  for (; i < a->type->count; i++)
    result->scalars[i] =
        flagged_op(fe, op, flags, a->scalars[i], b ? b->scalars[i] : 0, c ? c->scalars[i] : 0);
  return result;
}

FrontValue *gt_fe_value_phi(Frontend *fe, const FrontType *type, Provenance provenance) {
  FrontValue *phi = new_value(fe, type);
  if (has_provenance(type)) {
    phi->provenance = provenance;
    phi->scalars[0] = gt_fe_phi(fe, pointer_bits(provenance.space));
    return phi;
  }
  for (uint64_t i = 0; i < type->count; i++)
    phi->scalars[i] = gt_fe_phi(fe, gt_fe_scalar_bits(type, i));
  return phi;
}

void gt_fe_add_incoming_value(Frontend *fe, const FrontValue *phi, const FrontValue *value) {
  gputd_block from = gputd_current_block(fe->kernel);
  if (has_provenance(phi->type)) {
    Scalar address = gt_fe_address_in(fe, value, phi->provenance.space);
    gt_fe_add_incoming(fe, phi->scalars[0], from, address);
    return;
  }
  if (phi->type->count != value->type->count)
    value = gt_fe_bit_cast(fe, phi->type, scalars_of(value));
  for (uint64_t i = 0; i < phi->type->count; i++)
    gt_fe_add_incoming(fe, phi->scalars[i], from, value->scalars[i]);
}
