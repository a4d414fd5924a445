/* Strength reduction. An address that a loop computes from its counters in every iteration, and
 * that grows by the same step each time, becomes a counter itself: one addition replaces
 * extensions, products and sums. So does a product of a counter and a variable. */
#include "ir/emit.h"
#include "ir/structure.h"
#include "opt/passes.h"

/* Each new counter holds registers through the whole loop. */
enum { MAX_COUNTERS = 4, MAX_DEPTH = 8, PRODUCT_COST = 4, NOT_LINEAR = 1000 };

typedef struct StrengthReducer {
  Emitter e; /* Emits before the loop. */
  uint32_t header, latch;
  unsigned num_counters;
  Value addresses[MAX_COUNTERS], counters[MAX_COUNTERS];
} StrengthReducer;

static bool is_invariant(const StrengthReducer *r, Value value) {
  return is_constant(value) || info_of(r->e.fn, value)->block < r->header;
}

/* The amount that a phi of the header gains in each iteration, or 0 if it is no counter. */
static Value increment_of(const StrengthReducer *r, const Inst *phi, unsigned extension) {
  const Inst *sum = info_of(r->e.fn, result_of(phi))->block == r->header
                        ? defined_by(r->e.fn, use_of(phi, 1), OP_IADD)
                        : NULL;
  if (!sum || (no_wrap_flag_for(extension) & ~sum->flags))
    return 0;
  Value amount = use_beside(sum, result_of(phi));
  return amount && is_invariant(r, amount) ? amount : 0;
}

static bool is_linear_operation(const StrengthReducer *r, const Inst *inst, unsigned extension) {
  if (inst->op == OP_OR)
    return inst->flags & GPUTD_NO_UNSIGNED_WRAP;
  if (no_wrap_flag_for(extension) & ~inst->flags)
    return false;
  if (inst->op == OP_IMUL)
    return is_invariant(r, use_of(inst, 0)) || is_invariant(r, use_of(inst, 1));
  return inst->op == OP_IADD || inst->op == OP_ISUB ||
         (inst->op == OP_SHL && is_constant(use_of(inst, 1)));
}

/* Roughly the instructions that a value costs in each iteration; at least NOT_LINEAR if it is not a
 * linear function of the counters. `extension` is the one around it, or OP_NONE. */
static unsigned cost_of(const StrengthReducer *r, Value value, unsigned extension, unsigned depth) {
  if (is_invariant(r, value))
    return 0;
  const ValueInfo *info = info_of(r->e.fn, value);
  const Inst *inst = info->def;
  if (inst->op == OP_PHI)
    return increment_of(r, inst, extension) ? 0 : NOT_LINEAR;
  if (depth < MAX_DEPTH && !extension && (inst->op == OP_SEXT || inst->op == OP_ZEXT))
    return 1 + cost_of(r, use_of(inst, 0), inst->op, depth + 1);
  if (depth == MAX_DEPTH || !is_linear_operation(r, inst, extension))
    return NOT_LINEAR;
  return (inst->op == OP_IMUL ? PRODUCT_COST : 1) +
         cost_of(r, use_of(inst, 0), extension, depth + 1) +
         cost_of(r, use_of(inst, 1), extension, depth + 1);
}

/* Whether a linear value relies on no flag, which holds only where the program gets to use it. */
static bool is_plain_sum(const StrengthReducer *r, Value value) {
  const Inst *inst = is_invariant(r, value) ? NULL : info_of(r->e.fn, value)->def;
  if (!inst || inst->op == OP_PHI)
    return true;
  return inst->num_uses == 2 && inst->op != OP_OR && is_plain_sum(r, use_of(inst, 0)) &&
         is_plain_sum(r, use_of(inst, 1));
}

/* The value in the first iteration. */
static Value start_of(StrengthReducer *r, Value value) {
  if (is_invariant(r, value))
    return value;
  const Inst *inst = info_of(r->e.fn, value)->def;
  if (inst->op == OP_PHI)
    return use_of(inst, 0);
  Expr x = expr_of(r->e.fn, inst);
  for (unsigned i = 0; i < inst->num_uses; i++)
    x.use[i] = start_of(r, x.use[i]);
  return gt_emit(&r->e, x);
}

/* What a value gains in each iteration. That is computed in `bits` bits, because the difference of
 * two narrow values may wrap. */
static Value step_of(StrengthReducer *r, Value value, unsigned extension, unsigned bits) {
  Emitter *e = &r->e;
  if (is_invariant(r, value))
    return constant(e->fn, bits, 0);
  const Inst *inst = info_of(e->fn, value)->def;
  Op resize = extension ? extension : OP_ZEXT;
  if (inst->op == OP_PHI)
    return convert(e, resize, bits, increment_of(r, inst, extension));
  if (inst->num_uses == 1)
    return step_of(r, use_of(inst, 0), inst->op, bits);
  assert(is_linear_operation(r, inst, extension) && "cost_of has accepted it");
  unsigned varying = inst->op == OP_IMUL && is_invariant(r, use_of(inst, 0)) ? 1 : 0;
  Value step = step_of(r, use_of(inst, varying), extension, bits), other = other_use(inst, varying);
  if (inst->op == OP_SHL)
    return op2(e, OP_SHL, step, other);
  if (inst->op == OP_IMUL)
    return op2(e, OP_IMUL, step, convert(e, resize, bits, other));
  return op2(e, inst->op == OP_ISUB ? OP_ISUB : OP_IADD, step, step_of(r, other, extension, bits));
}

static void insert(Function *fn, uint32_t block, uint32_t position, Inst *inst, unsigned bits) {
  defs_of(inst)->value = new_value(fn, bits, UNCLASSIFIED);
  append_inst(fn, block, inst);
  InstList *insts = &block_at(fn, block)->insts;
  memmove((void *)&insts->items[position + 1], (void *)&insts->items[position],
          (insts->count - 1 - position) * sizeof(Inst *));
  insts->items[position] = inst;
}

static Value add_counter(StrengthReducer *r, Value address) {
  Function *fn = r->e.fn;
  unsigned bits = bits_of(fn, address);
  Value start = start_of(r, address), step = step_of(r, address, OP_NONE, bits);
  if (is_number(fn, step, 0))
    return start;
  Inst *phi = new_inst(fn, OP_PHI, 1, 2), *sum = new_inst(fn, OP_IADD, 1, 2);
  sum->location = info_of(fn, address)->def->location;
  insert(fn, r->header, 0, phi, bits);
  insert(fn, r->latch, block_at(fn, r->latch)->insts.count - 1, sum, bits);
  uses_of(phi)[0].value = start;
  uses_of(phi)[1].value = result_of(sum);
  uses_of(sum)[0].value = result_of(phi);
  uses_of(sum)[1].value = step;
  return result_of(phi);
}

/* A scaled index and a base in 32 bits are one instruction anyway. */
static void reduce(StrengthReducer *r, Operand *address) {
  unsigned index = 0;
  while (index < r->num_counters && r->addresses[index] != address->value)
    index++;
  if (index == r->num_counters) {
    unsigned cost = index < MAX_COUNTERS ? cost_of(r, address->value, OP_NONE, 0) : NOT_LINEAR;
    if (cost >= NOT_LINEAR || cost < (bits_of(r->e.fn, address->value) == 64 ? 2U : 4U))
      return;
    r->addresses[r->num_counters++] = address->value;
    r->counters[index] = add_counter(r, address->value);
  }
  address->value = r->counters[index];
}

/* Only accesses that every iteration makes count: their no-wrap flags hold from the start. */
static void reduce_loop(StrengthReducer *r) {
  const Function *fn = r->e.fn;
  for (uint32_t b = r->header;; b = gt_next_at_depth(fn, b)) {
    assert(b >= r->header && b <= r->latch && "the latch is at the header's depth");
    /* A new phi shifts the header, so an access may come twice. By then it costs nothing. */
    for (uint32_t i = 0; i < block_at(fn, b)->insts.count; i++) {
      const Inst *inst = block_at(fn, b)->insts.items[i];
      if (inst->op == OP_LOAD || inst->op == OP_STORE)
        reduce(r, uses_of(inst));
    }
    if (b == r->latch)
      return;
  }
}

static bool is_plain_product(const StrengthReducer *r, const Inst *inst) {
  return inst->op == OP_IMUL && bits_of(r->e.fn, result_of(inst)) >= 32 &&
         !is_constant(use_of(inst, 1)) &&
         !(is_invariant(r, use_of(inst, 0)) && is_invariant(r, use_of(inst, 1))) &&
         cost_of(r, result_of(inst), OP_NONE, 0) < NOT_LINEAR && is_plain_sum(r, result_of(inst));
}

static void reduce_plain_address(StrengthReducer *r, Inst *inst) {
  if (inst->op != OP_LOAD && inst->op != OP_STORE)
    return;
  unsigned cost = cost_of(r, use_of(inst, 0), OP_NONE, 0);
  if (cost > PRODUCT_COST && cost < NOT_LINEAR && is_plain_sum(r, use_of(inst, 0)))
    reduce(r, uses_of(inst));
}

/* It becomes a freeze of its counter. */
static void reduce_product(StrengthReducer *r, Inst *inst) {
  if (r->num_counters == MAX_COUNTERS || !is_plain_product(r, inst))
    return;
  uses_of(inst)[0].value = add_counter(r, result_of(inst));
  uses_of(inst)[1].value = like(&r->e, result_of(inst), 0);
  inst->op = OP_UMAX;
  inst->flags = 0;
  r->num_counters++;
}

/* Sums and products are linear even if they wrap, so they need not be made in every iteration. */
static void reduce_anywhere(StrengthReducer *r, void (*reduce_one)(StrengthReducer *, Inst *)) {
  Function *fn = r->e.fn;
  for (uint32_t b = r->header; b <= r->latch;) {
    for (uint32_t i = 0; i < block_at(fn, b)->insts.count; i++)
      reduce_one(r, block_at(fn, b)->insts.items[i]);
    b = is_loop_header(fn, b + 1) ? exit_of_loop(fn, b + 1) : b + 1;
  }
}

/* A test of a counter's old value keeps it alive beside the new one, which then needs a copy. */
static void test_next_value(StrengthReducer *r) {
  Function *fn = r->e.fn;
  const InstList *insts = &block_at(fn, r->latch)->insts;
  Inst *branch = LIST_LAST(*insts);
  const Inst *test = is_variable(use_of(branch, 0)) ? info_of(fn, use_of(branch, 0))->def : NULL;
  for (unsigned i = 0; test && is_equality(test->op) && i < 2; i++) {
    const Inst *phi = defined_by(fn, use_of(test, i), OP_PHI);
    Value step = phi ? increment_of(r, phi, OP_NONE) : 0, end = other_use(test, i);
    if (!step || !is_invariant(r, end) || info_of(fn, use_of(phi, 1))->block != r->latch)
      continue;
    Inst *later = new_inst(fn, test->op, 1, 2);
    later->location = test->location;
    uses_of(later)[0].value = use_of(phi, 1);
    uses_of(later)[1].value = op2(&r->e, OP_IADD, end, step);
    /* The last step may wrap, since nothing used its result. */
    info_of(fn, use_of(phi, 1))->def->flags = 0;
    insert(fn, r->latch, insts->count - 1, later, 1);
    uses_of(branch)->value = result_of(later);
    return;
  }
}

void gt_reduce_strength(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_STRUCTURED);
  StrengthReducer r = {.e = {.fn = fn, .scratch = scratch}};
  for (r.header = 1; r.header < fn->blocks.count; r.header++) {
    if (!is_loop_header(fn, r.header))
      continue;
    r.e.block = r.header - 1;
    r.latch = latch_of(fn, r.header);
    r.num_counters = 0;
    reduce_loop(&r);
    reduce_anywhere(&r, reduce_plain_address);
    r.num_counters = 0;
    reduce_anywhere(&r, reduce_product);
    test_next_value(&r);
  }
}
