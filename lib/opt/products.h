/* For a rewrite that makes products from earlier ones. */
#ifndef GPUTD_OPT_PRODUCTS_H
#define GPUTD_OPT_PRODUCTS_H

#include "ir/emit.h"

/* (row + step) * width */
typedef struct KnownProduct {
  Value row, width;
  uint64_t step;
  Value product;
} KnownProduct;

/* It starts as zeros. */
typedef struct KnownProducts {
  KnownProduct entries[37];
} KnownProducts;

/* As gt_keep, for a product of two variables. */
void gt_keep_product(Emitter *e, KnownProducts *known, Inst *product);

#endif
