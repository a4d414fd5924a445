/* One atomic operation for a whole wave. The lanes combine their values, the first of them goes to
 * memory, and each then works out what it would have found after the lanes before it. */
#include "backend/amdgcn/atomics/atomics.h"
#include "backend/amdgcn/machine.h"
#include "ir/waterfall.h"

enum { ROW_LANES = 16 };

typedef struct WaveAtomic {
  Subdivision *parts;
  Emitter *e;
  Op op;        /* How the values combine. Those of a subtraction add up. */
  Value value;  /* This lane's. */
  Value active; /* A bit for each lane. */
  Value rank;   /* How many active lanes come before this one. */
} WaveAtomic;

/* The values of all the lanes combined, and of those before this one. */
typedef struct Totals {
  Value all, before;
} Totals;

static Inst *append_intrinsic(Emitter *e, const char *name, unsigned num_defs, const Value *uses,
                              unsigned num_uses) {
  Inst *inst = new_inst(e->fn, OP_INTRINSIC, num_defs, num_uses);
  inst->intrinsic = gputd_find_intrinsic(name);
  FOR_EACH_DEF (def, inst)
    def->value = new_value(e->fn, 32, UNCLASSIFIED);
  for (unsigned i = 0; i < num_uses; i++)
    uses_of(inst)[i].value = uses[i];
  append_inst(e->fn, e->block, inst);
  return inst;
}

static Value call(Emitter *e, const char *name, Value a, Value b) {
  return result_of(append_intrinsic(e, name, 1, (Value[]){a, b}, 2));
}

static Value active_lanes(Emitter *e) {
  const Inst *ballot = append_intrinsic(e, "ballot", mask_dwords(e->fn), (Value[]){dword(e, 1)}, 1);
  return ballot->num_defs == 1 ? result_of(ballot)
                               : pack(e, result_of(ballot), defs_of(ballot)[1].value);
}

static Value count_before(Emitter *e, Value lanes) {
  if (mask_dwords(e->fn) == 1)
    return call(e, "mbcnt.lo", lanes, dword(e, 0));
  Value below = call(e, "mbcnt.lo", low_half(e, lanes), dword(e, 0));
  return call(e, "mbcnt.hi", high_half(e, lanes), below);
}

static Value read_lane(Emitter *e, Value value, Value lane) {
  if (bits_of(e->fn, value) == 32)
    return call(e, "readlane", value, lane);
  Value low = read_lane(e, low_half(e, value), lane);
  return pack(e, low, read_lane(e, high_half(e, value), lane));
}

static Value exchange_in_row(Emitter *e, Value value, unsigned control) {
  enum { ALL = 15 };
  if (bits_of(e->fn, value) == 64) {
    Value low = exchange_in_row(e, low_half(e, value), control);
    return pack(e, low, exchange_in_row(e, high_half(e, value), control));
  }
  Value uses[] = {undefined(32), value,         dword(e, control),
                  dword(e, ALL), dword(e, ALL), dword(e, 1)};
  return result_of(append_intrinsic(e, "update.dpp", 1, uses, COUNT_OF(uses)));
}

static Value identity(const WaveAtomic *w) {
  return like(w->e, w->value, gt_identity_of(w->op, bits_of(w->e->fn, w->value)));
}

/* The value combined `count` times, which is at least once if `count` is uniform. */
static Value repeated(const WaveAtomic *w, Value count) {
  Emitter *e = w->e;
  unsigned bits = bits_of(e->fn, w->value);
  if (w->op == OP_FADD)
    return op2(e, OP_FMUL, w->value, convert(e, OP_UITOFP, bits, count));
  if (w->op != OP_IADD && w->op != OP_XOR)
    return w->value;
  count = w->op == OP_XOR ? op2k(e, OP_AND, count, 1) : count;
  return op2(e, OP_IMUL, w->value, convert(e, OP_ZEXT, bits, count));
}

static Totals combine_equal_values(const WaveAtomic *w) {
  Value all = repeated(w, convert(w->e, OP_TRUNC, 32, op1(w->e, OP_CTPOP, w->active)));
  return (Totals){all, repeated(w, w->rank)};
}

/* A loop that all the lanes run together, over the 32 from `base` on. `active` is not 0. */
static Totals combine_some(const WaveAtomic *w, Value own_lane, Value active, Value base,
                           Totals start) {
  Emitter *e = w->e;
  enter_new_part(w->parts, e);
  Inst *left = append_phi(e, active, 0), *total = append_phi(e, start.all, 0);
  Inst *before = append_phi(e, start.before, 0);
  Value lanes = result_of(left);
  Value lane = op2(e, OP_OR, gt_emit(e, (Expr){OP_CTTZ, GPUTD_NOT_ZERO, 32, {lanes}}), base);
  uses_of(before)[1].value =
      choose(e, op2(e, OP_IEQ, lane, own_lane), result_of(total), result_of(before));
  uses_of(total)[1].value = op2(e, w->op, result_of(total), read_lane(e, w->value, lane));
  uses_of(left)[1].value = op2(e, OP_AND, lanes, op2k(e, OP_IADD, lanes, UINT32_MAX));
  repeat_while(w->parts, e, op2k(e, OP_INE, use_of(left, 1), 0));
  return (Totals){use_of(total, 1), use_of(before, 1)};
}

/* A wave of 64 goes half by half, since a round on the whole mask would be twice as long. */
static Totals combine_one_by_one(const WaveAtomic *w) {
  Emitter *e = w->e;
  Value own_lane = count_before(e, like(e, w->active, UINT64_MAX)), zero = dword(e, 0);
  if (mask_dwords(e->fn) == 1)
    return combine_some(w, own_lane, w->active, zero, (Totals){identity(w), identity(w)});
  Value low = low_half(e, w->active), high = high_half(e, w->active);
  Value first_base = choose(e, op2k(e, OP_IEQ, low, 0), dword(e, 32), zero);
  enter_new_part(w->parts, e);
  uint32_t header = e->block;
  Value base = result_of(append_phi(e, first_base, dword(e, 32)));
  Inst *total = append_phi(e, identity(w), 0), *before = append_phi(e, identity(w), 0);
  Value is_low = op2k(e, OP_IEQ, base, 0);
  Totals totals = combine_some(w, own_lane, choose(e, is_low, low, high), base,
                               (Totals){result_of(total), result_of(before)});
  uses_of(total)[1].value = totals.all;
  uses_of(before)[1].value = totals.before;
  uint32_t after = gt_add_part(w->parts, e->block);
  gt_branch_to(e->fn, e->block, op2(e, OP_AND, is_low, op2k(e, OP_INE, high, 0)), header, after);
  e->block = after;
  return totals;
}

/* Every lane must be active. */
static Value combine_as_tree(const WaveAtomic *w) {
  enum { SWAP_NEIGHBOURS = 0xb1, SWAP_PAIRS = 0x4e };
  static const uint16_t steps[] = {SWAP_NEIGHBOURS, SWAP_PAIRS, DPP_ROW_HALF_MIRROR,
                                   DPP_ROW_MIRROR};
  Emitter *e = w->e;
  Value row = w->value;
  for (unsigned i = 0; i < COUNT_OF(steps); i++)
    row = op2(e, w->op, row, exchange_in_row(e, row, steps[i]));
  Value total = read_lane(e, row, dword(e, 0));
  for (unsigned lane = ROW_LANES; lane < e->fn->st->wave_size; lane += ROW_LANES)
    total = op2(e, w->op, total, read_lane(e, row, dword(e, lane)));
  return total;
}

/* Goes on in a new block, where the current one meets one that has a smaller number. */
static Value join(const WaveAtomic *w, uint32_t other, Value from_other, Value from_here) {
  assert(other < w->e->block && "predecessors ascend");
  enter_new_part(w->parts, w->e);
  gt_add_successor(w->e->fn, LANE, other, w->e->block);
  return result_of(append_phi(w->e, from_other, from_here));
}

static Value combine_without_order(const WaveAtomic *w) {
  Emitter *e = w->e;
  uint32_t full = gt_add_part(w->parts, e->block), partial = gt_add_part(w->parts, e->block);
  gt_branch_to(e->fn, e->block, op2k(e, OP_IEQ, w->active, UINT64_MAX), full, partial);
  e->block = full;
  Value by_tree = combine_as_tree(w);
  e->block = partial;
  return join(w, full, by_tree, combine_one_by_one(w).all);
}

static Totals combine(const WaveAtomic *w, bool needs_order) {
  const Function *fn = w->e->fn;
  if (uniformity_of(fn, w->value) != DIVERGENT)
    return combine_equal_values(w);
  if (needs_order || !gt_has_feature(fn->st, FEATURE_DPP))
    return combine_one_by_one(w);
  return (Totals){combine_without_order(w), 0};
}

Value gt_append_wave_atomic(Subdivision *parts, Emitter *e, Inst *atomic, bool is_result_used) {
  Op op = gt_atomic_operation(atomic->atomic);
  WaveAtomic w = {parts, e, op == OP_ISUB ? OP_IADD : op, use_of(atomic, 1), active_lanes(e), 0};
  w.rank = count_before(e, w.active);
  Totals totals = combine(&w, is_result_used);

  Value is_first = op2k(e, OP_IEQ, w.rank, 0), nothing = undefined(8U * atomic->bytes);
  uint32_t fork = e->block;
  gt_append_branch(e->fn, fork, is_first);
  enter_new_part(parts, e);
  uses_of(atomic)[1].value = totals.all;
  Value old = join(&w, fork, nothing, gt_append_atomic(parts, e, atomic));
  if (!is_result_used)
    return nothing;
  old = gt_emit_first_lane(e, old);
  Value later = op2(e, op, old, totals.before);
  return w.op == OP_IADD || w.op == OP_XOR ? later : choose(e, is_first, old, later);
}
