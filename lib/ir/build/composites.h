/* The intrinsics of td/composites.def. The builder spells each out in its other operations, so the
 * IR never holds one. */
#ifndef GPUTD_IR_BUILD_COMPOSITES_H
#define GPUTD_IR_BUILD_COMPOSITES_H

#include "ir/build/building.h"

typedef struct IntrinsicCall {
  gputd_intrinsic intrinsic;
  unsigned num_operands, num_results;
  const Value *operands;
  Value *results;
} IntrinsicCall;

/* composites.c */

gputd_intrinsic gt_find_composite(const char *name);
/* Of any intrinsic. NULL for a number that is none. */
const char *gt_intrinsic_name(gputd_intrinsic intrinsic);
bool gt_has_composite(const Function *fn, gputd_intrinsic intrinsic);
/* What is wrong with a call of one, or NULL. */
const char *gt_composite_fault(const Function *fn, const IntrinsicCall *call);
void gt_build_composite(Function *fn, const IntrinsicCall *call);

/* recipes.c */

enum { MOST_INGREDIENTS = 6, MOST_PRODUCTS = 4 };

/* A call whose values have their own widths, and are no longer dwords. */
typedef struct Composition {
  Function *fn;
  unsigned variant;
  Value in[MOST_INGREDIENTS], out[MOST_PRODUCTS];
} Composition;

#define COMPOSITE(name, signature, recipe, ...) void gt_compose_##recipe(Composition *c);
// NOLINTBEGIN(readability-redundant-declaration): rows share recipes.
#include "td/composites.def"
// NOLINTEND(readability-redundant-declaration)

/* Values of any width, from and to the dwords that hold them. */
Value gt_from_dwords(Function *fn, const Value *dwords, unsigned bits);
/* Returns how many it wrote. */
unsigned gt_to_dwords(Function *fn, Value value, Value *dwords);

#endif
