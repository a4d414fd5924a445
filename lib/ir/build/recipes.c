/* What each row of td/composites.def is made of. These are clients of the builder: after an error
 * every value is 0, and nothing more is built. */
#include "ir/build/recipes.h"

#include <float.h>

void gt_compose_nothing(Composition *c) {
  (void)c;
}

void gt_compose_identity(Composition *c) {
  c->out[0] = c->in[0];
}

void gt_compose_constant(Composition *c) {
  c->out[0] = gputd_constant(c->fn, 1, c->variant);
}

void gt_compose_operation(Composition *c) {
  c->out[0] = gputd_build_op(c->fn, c->variant, 0, c->in[0], c->in[1], c->in[2]);
}

/* The launch, and memory */

void gt_compose_builtin(Composition *c) {
  c->out[0] = gputd_build_builtin(c->fn, c->variant);
}

void gt_compose_wave_size(Composition *c) {
  c->out[0] = gputd_constant(c->fn, 32, c->fn->st->wave_size);
}

void gt_compose_barrier(Composition *c) {
  gputd_build_barrier(c->fn);
}

/* A wave's fence keeps accesses in order. */
void gt_compose_wave_barrier(Composition *c) {
  gputd_build_fence(c->fn, GPUTD_FENCE_RELEASE, GPUTD_SCOPE_WAVE);
}

void gt_compose_is_in_aperture(Composition *c) {
  Value halves[2] = {0};
  gt_to_dwords(c->fn, c->in[0], halves);
  c->out[0] = apply(c->fn, GPUTD_OP_IEQ, halves[1], gputd_build_builtin(c->fn, c->variant));
}

void gt_compose_leave_aperture(Composition *c) {
  c->out[0] = cut(c->fn, 32, c->in[0]);
}

void gt_compose_enter_aperture(Composition *c) {
  Value halves[2] = {c->in[0], gputd_build_builtin(c->fn, c->variant)};
  c->out[0] = gt_from_dwords(c->fn, halves, 64);
}

/* (address, stride, records, flags). The stride lies above the address's 48 bits. */
void gt_compose_buffer_resource(Composition *c) {
  Function *fn = c->fn;
  gt_to_dwords(fn, c->in[0], c->out);
  Value stride = gputd_build_convert(fn, GPUTD_OP_ZEXT, 32, c->in[1]);
  c->out[1] = apply(fn, GPUTD_OP_OR, apply_number(fn, GPUTD_OP_AND, c->out[1], UINT16_MAX),
                    apply_number(fn, GPUTD_OP_SHL, stride, 16));
  c->out[2] = cut(fn, 32, c->in[2]);
  c->out[3] = c->in[3];
}

/* Floats */

enum { FCLASS_INFINITE = 0x204, FCLASS_DENORMAL = 0x90 };

void gt_compose_fast_quotient(Composition *c) {
  c->out[0] = gputd_build_op(c->fn, GPUTD_OP_FDIV, GPUTD_RELAXED, c->in[0], c->in[1], 0);
}

/* Gives the floats of some classes another magnitude. */
static Value replace_class(Function *fn, Value value, unsigned classes, Value magnitude) {
  return pick(fn, apply_number(fn, GPUTD_OP_FCLASS, value, classes),
              apply(fn, GPUTD_OP_FCOPYSIGN, magnitude, value), value);
}

void gt_compose_finite(Composition *c) {
  unsigned bits = gputd_value_bits(c->fn, c->in[0]);
  double largest = bits == 64 ? DBL_MAX : FLT_MAX;
  Value result = apply(c->fn, c->variant, c->in[0], 0);
  result = apply(c->fn, GPUTD_OP_FMIN, result, gputd_float_constant(c->fn, bits, largest));
  c->out[0] = apply(c->fn, GPUTD_OP_FMAX, result, gputd_float_constant(c->fn, bits, -largest));
}

void gt_compose_zero_for_infinity(Composition *c) {
  Value result = apply(c->fn, c->variant, c->in[0], 0);
  c->out[0] = replace_class(c->fn, result, FCLASS_INFINITE, number_like(c->fn, result, 0));
}

static Value flushed(Function *fn, Value value) {
  return replace_class(fn, value, FCLASS_DENORMAL, number_like(fn, value, 0));
}

void gt_compose_flushed_multiply_add(Composition *c) {
  Function *fn = c->fn;
  Value factor = flushed(fn, c->in[0]);
  Value product = flushed(fn, apply(fn, GPUTD_OP_FMUL, factor, flushed(fn, c->in[1])));
  c->out[0] = flushed(fn, apply(fn, GPUTD_OP_FADD, product, flushed(fn, c->in[2])));
}

/* Bits and bytes */

/* The variant is the operands' extension. */
void gt_compose_wide_product_24(Composition *c) {
  Value a = gputd_build_convert(c->fn, c->variant, 64, cut(c->fn, 24, c->in[0]));
  Value b = gputd_build_convert(c->fn, c->variant, 64, cut(c->fn, 24, c->in[1]));
  c->out[0] = apply(c->fn, GPUTD_OP_IMUL, a, b);
}

void gt_compose_high_product_24(Composition *c) {
  gt_compose_wide_product_24(c);
  c->out[0] = cut(c->fn, 32, apply_number(c->fn, GPUTD_OP_LSHR, c->out[0], 32));
}

/* (value, offset, width). The variant is the shift that extends the field. */
void gt_compose_bit_field(Composition *c) {
  Function *fn = c->fn;
  unsigned bits = gputd_value_bits(fn, c->in[0]);
  Value width = apply_number(fn, GPUTD_OP_AND, c->in[2], bits - 1);
  Value field = apply(fn, c->variant, c->in[0], apply_number(fn, GPUTD_OP_AND, c->in[1], bits - 1));
  Value spare = apply(fn, GPUTD_OP_ISUB, number_like(fn, width, bits), width);
  field = apply(fn, c->variant, apply(fn, GPUTD_OP_SHL, field, spare), spare);
  c->out[0] = pick(fn, apply_number(fn, GPUTD_OP_IEQ, width, 0), number_like(fn, field, 0), field);
}

void gt_compose_align_bytes(Composition *c) {
  Value bits = apply_number(c->fn, GPUTD_OP_SHL, c->in[2], 3);
  c->out[0] = gputd_build_op(c->fn, GPUTD_OP_FSHR, 0, c->in[0], c->in[1], bits);
}
