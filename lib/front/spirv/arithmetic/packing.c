/* GLSL.std.450's functions that pack numbers into a dword, and unpack them. */
#include "front/spirv/arithmetic/arithmetic.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef struct Packing {
  uint8_t pack, unpack, count, bits;
  enum { AS_BITS, AS_HALVES, AS_UNORM, AS_SNORM } kind;
} Packing;

#define PACKING(name, count, bits, kind)                                                           \
  {GLSLstd450Pack##name, GLSLstd450Unpack##name, count, bits, kind}
static const Packing packings[] = {
    PACKING(Snorm4x8, 4, 8, AS_SNORM),   PACKING(Unorm4x8, 4, 8, AS_UNORM),
    PACKING(Snorm2x16, 2, 16, AS_SNORM), PACKING(Unorm2x16, 2, 16, AS_UNORM),
    PACKING(Half2x16, 2, 16, AS_HALVES), PACKING(Double2x32, 2, 32, AS_BITS)};

static double largest_of(const Packing *row) {
  return (double)low_mask(row->bits - (row->kind == AS_SNORM));
}

static Scalar pack_one(const Math *m, const Packing *row, Scalar number) {
  if (row->kind <= AS_HALVES)
    return row->kind == AS_HALVES ? float_convert(m->fe, 16, number) : number;
  Scalar scaled = scale(m, clamped(m, number, row->kind == AS_SNORM ? -1 : 0, 1), largest_of(row));
  Scalar rounded = convert(m->fe, GPUTD_OP_FPTOSI, 32, unary(m->fe, GPUTD_OP_FRINT, scaled));
  return zext_or_trunc(m->fe, row->bits, rounded);
}

/* The largest number times the rounded reciprocal is exactly 1, at each of these widths. */
static Scalar unpack_one(const Math *m, const Packing *row, Scalar field) {
  if (row->kind <= AS_HALVES)
    return row->kind == AS_HALVES ? float_convert(m->fe, 32, field) : field;
  Scalar number =
      convert(m->fe, row->kind == AS_SNORM ? GPUTD_OP_SITOFP : GPUTD_OP_UITOFP, 32, field);
  number = scale(m, number, 1 / largest_of(row));
  return row->kind == AS_SNORM ? binary(m->fe, GPUTD_OP_FMAX, number, real_like(m, number, -1))
                               : number;
}

const Object *gt_sp_packing(Importer *im, uint32_t which) {
  const Packing *row = packings;
  while (row->pack != which && row->unpack != which)
    row++;
  Math m = {im, &im->fe, 0};
  ScalarSpan fields = new_scalars(m.fe, row->count, row->bits);
  if (which == row->unpack) {
    gt_fe_repack(m.fe, exact_components_at(im, 5, 1), fields);
    for (unsigned i = 0; i < row->count; i++)
      fields.scalars[i] = unpack_one(&m, row, fields.scalars[i]);
    return result_of_components(im, fields);
  }
  ScalarSpan numbers = exact_components_at(im, 5, row->count);
  for (unsigned i = 0; i < row->count; i++)
    fields.scalars[i] = pack_one(&m, row, numbers.scalars[i]);
  return scalar_result(im, concatenate(m.fe, fields));
}
