/* Straight-line strength reduction. Neighbouring rows of an array start at (y + k) * width for
 * several constants k, and each is the last such product plus a multiple of the width. That is
 * usually scalar, and a vector product takes four times as long as a sum. */
#include "opt/products.h"

/* An OR of disjoint bits is a sum too. */
static KnownProduct split(const Emitter *e, Value factor, Value width) {
  const Inst *sum = info_of(e->fn, factor)->def;
  bool is_sum = sum->op == OP_IADD || (sum->op == OP_OR && (sum->flags & GPUTD_NO_UNSIGNED_WRAP));
  if (!is_sum || !is_constant(use_of(sum, 1)) || !is_variable(use_of(sum, 0)))
    return (KnownProduct){rewritten(e, factor), rewritten(e, width), 0, 0};
  return (KnownProduct){use_of(sum, 0), rewritten(e, width), constant_value(e->fn, use_of(sum, 1)),
                        0};
}

static KnownProduct *entry_for(KnownProducts *known, KnownProduct key) {
  return &known->entries[(key.row * 31 + key.width) % COUNT_OF(known->entries)];
}

static Value from_earlier(Emitter *e, const KnownProduct *earlier, KnownProduct key) {
  if (earlier->row != key.row || earlier->width != key.width || !in_scope(e, earlier->product))
    return 0;
  return op2(e, OP_IADD, earlier->product, op2k(e, OP_IMUL, key.width, key.step - earlier->step));
}

void gt_keep_product(Emitter *e, KnownProducts *known, Inst *product) {
  Value a = use_of(product, 0), b = use_of(product, 1), result = result_of(product), made = 0;
  assert(product->op == OP_IMUL && is_variable(a) && is_variable(b));
  KnownProduct keys[] = {split(e, a, b), split(e, b, a)};
  for (unsigned i = 0; i < 2 && !made; i++)
    made = from_earlier(e, entry_for(known, keys[i]), keys[i]);
  if (made) {
    replace_value(e, result, made);
    return;
  }
  gt_keep(e, product);
  for (unsigned i = 0; i < 2; i++) {
    keys[i].product = rewritten(e, result);
    *entry_for(known, keys[i]) = keys[i];
  }
}
