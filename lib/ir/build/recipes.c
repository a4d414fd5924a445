/* What each row of td/composites.def is made of. These are clients of the builder: after an error
 * every value is 0, and nothing more is built. */
#include "ir/build/composites.h"

#include <float.h>

static Value apply(Function *fn, gputd_op op, Value a, Value b) {
  return gputd_build_op(fn, op, 0, a, b, 0);
}

static Value number_like(Function *fn, Value model, uint64_t number) {
  return gputd_constant(fn, gputd_value_bits(fn, model), number);
}

static Value apply_number(Function *fn, gputd_op op, Value a, uint64_t number) {
  bool is_count = op == GPUTD_OP_SHL || op == GPUTD_OP_LSHR || op == GPUTD_OP_FCLASS;
  return apply(fn, op, a, is_count ? gputd_constant(fn, 32, number) : number_like(fn, a, number));
}

static Value pick(Function *fn, Value condition, Value if_true, Value if_false) {
  return gputd_build_op(fn, GPUTD_OP_SELECT, 0, condition, if_true, if_false);
}

static Value cut(Function *fn, unsigned bits, Value value) {
  return gputd_build_convert(fn, GPUTD_OP_TRUNC, bits, value);
}

/* An intrinsic with one result. `b` may be 0. */
static Value call(Function *fn, const char *name, Value a, Value b) {
  Value result;
  gputd_build_intrinsic(fn, gputd_find_intrinsic(name), b ? 2 : 1, (Value[]){a, b}, 1, &result);
  return result;
}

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

/* Across lanes */

static Value lane_number(Function *fn) {
  Value all = gputd_constant(fn, 32, UINT32_MAX);
  Value below = call(fn, "mbcnt.lo", all, gputd_constant(fn, 32, 0));
  return fn->st->wave_size == 32 ? below : call(fn, "mbcnt.hi", all, below);
}

static Value ballot(Function *fn, Value condition) {
  Value holds = gputd_build_convert(fn, GPUTD_OP_ZEXT, 32, condition), mask[2];
  gputd_build_intrinsic(fn, gputd_find_intrinsic("ballot"), 1, &holds, fn->st->wave_size / 32,
                        mask);
  return gt_from_dwords(fn, mask, fn->st->wave_size);
}

/* By LLVM's numbers for its predicates. */
static Value compare(Function *fn, uint64_t predicate, Value a, Value b) {
  enum { ALWAYS = 15, SWAPPED = 1 << 8 };
  /* clang-format off */
  static const uint16_t ops[] = {
      [1] = GPUTD_OP_FOEQ, GPUTD_OP_FOLT | SWAPPED, GPUTD_OP_FOLE | SWAPPED, GPUTD_OP_FOLT,
      GPUTD_OP_FOLE, GPUTD_OP_FONE, GPUTD_OP_FORD,
      [8] = GPUTD_OP_FUNO, GPUTD_OP_FUEQ, GPUTD_OP_FULT | SWAPPED, GPUTD_OP_FULE | SWAPPED,
      GPUTD_OP_FULT, GPUTD_OP_FULE, GPUTD_OP_FUNE,
      [32] = GPUTD_OP_IEQ, GPUTD_OP_INE,
      [34] = GPUTD_OP_ULT | SWAPPED, GPUTD_OP_ULE | SWAPPED, GPUTD_OP_ULT, GPUTD_OP_ULE,
      [38] = GPUTD_OP_SLT | SWAPPED, GPUTD_OP_SLE | SWAPPED, GPUTD_OP_SLT, GPUTD_OP_SLE};
  /* clang-format on */
  assert(predicate < COUNT_OF(ops));
  unsigned op = ops[predicate];
  if (!op)
    return gputd_constant(fn, 1, predicate == ALWAYS);
  return op & SWAPPED ? apply(fn, op - SWAPPED, b, a) : apply(fn, op, a, b);
}

void gt_compose_compare_lanes(Composition *c) {
  uint64_t predicate = c->in[2] ? constant_value(c->fn, c->in[2]) : 0;
  c->out[0] = ballot(c->fn, compare(c->fn, predicate, c->in[0], c->in[1]));
}

void gt_compose_inverse_ballot(Composition *c) {
  c->out[0] = cut(c->fn, 1, apply(c->fn, GPUTD_OP_LSHR, c->in[0], lane_number(c->fn)));
}

/* (value, lane, old) */
void gt_compose_write_lane(Composition *c) {
  Function *fn = c->fn;
  Value lane = call(fn, "readfirstlane", c->in[1], 0);
  lane = apply_number(fn, GPUTD_OP_AND, lane, fn->st->wave_size - 1);
  Value is_written = apply(fn, GPUTD_OP_IEQ, lane_number(fn), lane);
  c->out[0] = pick(fn, is_written, call(fn, "readfirstlane", c->in[0], 0), c->in[2]);
}

void gt_compose_quad_vote(Composition *c) {
  Function *fn = c->fn;
  Value first = apply_number(fn, GPUTD_OP_AND, lane_number(fn), ~3U);
  Value quad = cut(fn, 4, apply(fn, GPUTD_OP_LSHR, ballot(fn, c->in[0]), first));
  c->out[0] = apply_number(fn, GPUTD_OP_INE, quad, 0);
}

/* It is update.dpp with its source as the old value too. */
void gt_compose_move_dpp(Composition *c) {
  Value operands[] = {c->in[0], c->in[0], c->in[1], c->in[2], c->in[3], c->in[4]};
  gputd_build_intrinsic(c->fn, gputd_find_intrinsic("update.dpp"), COUNT_OF(operands), operands, 1,
                        c->out);
}

/* A loop over the active lanes, from the lowest up. All lanes run it together. */
typedef struct LaneLoop {
  gputd_block header;
  Value left, lane; /* The lanes that remain, and the first of them. */
  Value total;      /* What it has gathered so far, */
  Value value;      /* and what this lane brings. */
} LaneLoop;

static LaneLoop begin_lanes(Function *fn, Value value, Value initial) {
  Value active = ballot(fn, gputd_constant(fn, 1, 1)), dwords[2];
  unsigned count = gt_to_dwords(fn, value, dwords), bits = gputd_value_bits(fn, value);
  gputd_block before = gputd_current_block(fn);
  LaneLoop loop = {.header = gputd_add_block(fn)};
  gputd_build_jump(fn, loop.header);
  gputd_set_block(fn, loop.header);
  loop.left = gputd_build_phi(fn, fn->st->wave_size);
  loop.total = gputd_build_phi(fn, bits);
  gputd_add_incoming(fn, loop.left, before, active);
  gputd_add_incoming(fn, loop.total, before, initial);
  loop.lane = cut(fn, 32, gputd_build_op(fn, GPUTD_OP_CTTZ, GPUTD_NOT_ZERO, loop.left, 0, 0));
  for (unsigned i = 0; i < count; i++)
    dwords[i] = call(fn, "readlane", dwords[i], loop.lane);
  loop.value = gt_from_dwords(fn, dwords, bits);
  return loop;
}

static Value end_lanes(Function *fn, const LaneLoop *loop, Value total) {
  Value fewer = apply_number(fn, GPUTD_OP_IADD, loop->left, UINT64_MAX);
  Value left = apply(fn, GPUTD_OP_AND, loop->left, fewer);
  gputd_add_incoming(fn, loop->left, loop->header, left);
  gputd_add_incoming(fn, loop->total, loop->header, total);
  gputd_block after = gputd_add_block(fn);
  gputd_build_branch(fn, apply_number(fn, GPUTD_OP_INE, left, 0), loop->header, after);
  gputd_set_block(fn, after);
  return total;
}

void gt_compose_reduce(Composition *c) {
  Function *fn = c->fn;
  uint64_t identity = gt_identity_of(c->variant, gputd_value_bits(fn, c->in[0]));
  LaneLoop loop = begin_lanes(fn, c->in[0], number_like(fn, c->in[0], identity));
  c->out[0] = end_lanes(fn, &loop, apply(fn, c->variant, loop.total, loop.value));
}

/* Where lanes come in rows that permlane16 can cross, ds.bpermute may reach only 32 of them. */
void gt_compose_shuffle(Composition *c) {
  Function *fn = c->fn;
  bool is_halved =
      fn->st->wave_size == 64 && gputd_has_intrinsic(fn, gputd_find_intrinsic("permlane16"));
  if (!is_halved && gputd_has_intrinsic(fn, gputd_find_intrinsic("ds.bpermute"))) {
    c->out[0] = call(fn, "ds.bpermute", apply_number(fn, GPUTD_OP_SHL, c->in[1], 2), c->in[0]);
    return;
  }
  LaneLoop loop = begin_lanes(fn, c->in[0], number_like(fn, c->in[0], 0));
  Value is_wanted = apply(fn, GPUTD_OP_IEQ, c->in[1], loop.lane);
  c->out[0] = end_lanes(fn, &loop, pick(fn, is_wanted, loop.value, loop.total));
}
