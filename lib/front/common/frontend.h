/* This folder lowers what source languages have and the builder lacks: wide integers, bfloat,
 * vectors, aggregates and generic pointers. It is a client of the builder, like any front end. */
#ifndef GPUTD_FRONT_COMMON_FRONTEND_H
#define GPUTD_FRONT_COMMON_FRONTEND_H

#include "support/arena.h"

#include <assert.h>
#include <gputd/builder.h>

/* An integer, float or address of any width. The lower half holds a gputd_value, or else the upper
 * half holds 1 plus an index into Frontend.wides. 0 is none. */
typedef uint64_t Scalar;

/* An integer of more than 64 bits. The width of `low` is the largest power of two below `bits`. */
typedef struct WideInt {
  Scalar low, high;
  unsigned bits;
} WideInt;

/* Its owner sets `module` and `arena.trap`, arms the trap, and frees the arena in the end. */
typedef struct Frontend {
  Trap trap;
  gputd_module *module;
  gputd_kernel *kernel;
  Arena arena; /* For the current kernel's values. */
  LIST(WideInt) wides;
  uint64_t work;
  bool has_far_addresses; /* Global memory may lie above 4 GiB. */
  uint32_t upper_address; /* What a constant address of 32 bits leaves out. */
} Frontend;

/* Fails on input that gputd does not support. */
#define REFUSE(fe, ...) gt_fail(&(fe)->trap, GPUTD_ERROR_UNSUPPORTED, __VA_ARGS__)

/* For a pointer of `bits` bits that passes through memory or an integer with only `kept_bits`. */
static inline void check_pointer_width(Frontend *fe, unsigned bits, unsigned kept_bits) {
  if (fe->has_far_addresses && kept_bits < bits)
    REFUSE(fe, "it keeps a pointer in %u bits, and this target's addresses need %u", kept_bits,
           bits);
}

/* Goes on with a new kernel or function, and frees the values of the previous one. */
void gt_fe_begin_kernel(Frontend *fe, gputd_kernel *kernel);
/* Fails if the builder has. */
void gt_fe_check_module(Frontend *fe);
/* Counts towards a limit on the kernel's size, which inlining could make exponential. */
void gt_fe_add_work(Frontend *fe, uint64_t operations);

#endif
