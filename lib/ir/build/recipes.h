/* Shorthands for the parts of the builder that are its clients too. After an error every value is
 * 0, and nothing more is built. */
#ifndef GPUTD_IR_BUILD_RECIPES_H
#define GPUTD_IR_BUILD_RECIPES_H

#include "ir/build/composites.h"

static inline Value apply(Function *fn, gputd_op op, Value a, Value b) {
  return gputd_build_op(fn, op, 0, a, b, 0);
}

static inline Value number_like(Function *fn, Value model, uint64_t number) {
  return gputd_constant(fn, gputd_value_bits(fn, model), number);
}

static inline Value apply_number(Function *fn, gputd_op op, Value a, uint64_t number) {
  bool is_count = op == GPUTD_OP_SHL || op == GPUTD_OP_LSHR || op == GPUTD_OP_FCLASS;
  return apply(fn, op, a, is_count ? gputd_constant(fn, 32, number) : number_like(fn, a, number));
}

static inline Value pick(Function *fn, Value condition, Value if_true, Value if_false) {
  return gputd_build_op(fn, GPUTD_OP_SELECT, 0, condition, if_true, if_false);
}

static inline Value cut(Function *fn, unsigned bits, Value value) {
  return gputd_build_convert(fn, GPUTD_OP_TRUNC, bits, value);
}

/* An intrinsic with one result. `b` may be 0. */
static inline Value call(Function *fn, const char *name, Value a, Value b) {
  Value result;
  gputd_build_intrinsic(fn, gputd_find_intrinsic(name), b ? 2 : 1, (Value[]){a, b}, 1, &result);
  return result;
}

#endif
