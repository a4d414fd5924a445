/* The composites that cross lanes, and scans. */
#include "ir/build/recipes.h"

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

/* Whole waves. Lanes can pass values on only if none is missing, so the quick way has a loop
 * beside it. The middle end drops that where it can tell. */

static bool has(const Function *fn, const char *name) {
  return gputd_has_intrinsic(fn, gputd_find_intrinsic(name));
}

typedef struct TwoWays {
  gputd_block quick_end, slow, join;
  Value quick_result;
} TwoWays;

/* At most, in one wave. */
static uint32_t count_lanes(const Function *fn) {
  const uint32_t *size = fn->code.info.required_workgroup_size;
  uint32_t items = size[0] * size[1] * size[2];
  return items ? MIN(items, fn->st->wave_size) : fn->st->wave_size;
}

static Value is_whole_wave(Function *fn) {
  return apply_number(fn, GPUTD_OP_IEQ, ballot(fn, boolean(true)), UINT64_MAX);
}

static TwoWays begin_quick_way(Function *fn, Value suits) {
  gputd_block quick = gputd_add_block(fn);
  TwoWays ways = {.slow = gputd_add_block(fn), .join = gputd_add_block(fn)};
  gputd_build_branch(fn, suits, quick, ways.slow);
  gputd_set_block(fn, quick);
  return ways;
}

static void begin_slow_way(Function *fn, TwoWays *ways, Value quick_result) {
  ways->quick_end = gputd_current_block(fn);
  ways->quick_result = quick_result;
  gputd_build_jump(fn, ways->join);
  gputd_set_block(fn, ways->slow);
}

static Value join_ways(Function *fn, const TwoWays *ways, Value slow_result) {
  gputd_block slow_end = gputd_current_block(fn);
  gputd_build_jump(fn, ways->join);
  gputd_set_block(fn, ways->join);
  Value result = gputd_build_phi(fn, gputd_value_bits(fn, slow_result));
  gputd_add_incoming(fn, result, ways->quick_end, ways->quick_result);
  gputd_add_incoming(fn, result, slow_end, slow_result);
  return result;
}

static Value permute(Function *fn, Value value, Value lane) {
  return call(fn, "ds.bpermute", apply_number(fn, GPUTD_OP_SHL, lane, 2), value);
}

static Value shuffle_in_turn(Function *fn, Value value, Value lane) {
  LaneLoop loop = begin_lanes(fn, value, number_like(fn, value, 0));
  Value is_wanted = apply(fn, GPUTD_OP_IEQ, lane, loop.lane);
  return end_lanes(fn, &loop, pick(fn, is_wanted, loop.value, loop.total));
}

static Value shuffle_between_halves(Function *fn, Value value, Value lane) {
  TwoWays ways = begin_quick_way(fn, is_whole_wave(fn));
  Value half = apply_number(fn, GPUTD_OP_AND, apply(fn, GPUTD_OP_XOR, lane, lane_number(fn)), 32);
  Value near = permute(fn, value, lane), far = permute(fn, call(fn, "permlane64", value, 0), lane);
  begin_slow_way(fn, &ways, pick(fn, apply_number(fn, GPUTD_OP_IEQ, half, 0), near, far));
  return join_ways(fn, &ways, shuffle_in_turn(fn, value, lane));
}

void gt_compose_shuffle(Composition *c) {
  Function *fn = c->fn;
  const Target *target = fn->module->target;
  bool is_halved = count_lanes(fn) > 32 && target->permutes_within_32_lanes &&
                   target->permutes_within_32_lanes(fn->st);
  if (!is_halved && has(fn, "ds.bpermute"))
    c->out[0] = permute(fn, c->in[0], c->in[1]);
  else if (is_halved && has(fn, "permlane64"))
    c->out[0] = shuffle_between_halves(fn, c->in[0], c->in[1]);
  else
    c->out[0] = shuffle_in_turn(fn, c->in[0], c->in[1]);
}

/* Scans */

/* From the group of `size` lanes beside this lane's. All in a group must have the same dword. */
static Value from_neighbours(Function *fn, Value dword, unsigned size) {
  enum { ROW_LANES = 16, SWIZZLE_KEEPS = 0x1f, SWIZZLE_XOR_SHIFT = 10 };
  /* Swap neighbours, swap pairs, mirror half a row, and mirror a row. */
  static const uint16_t controls[] = {0xb1, 0x4e, 0x141, 0x140};
  Value zero = gputd_constant(fn, 32, 0), all = gputd_constant(fn, 32, 15), result;
  if (size < ROW_LANES && has(fn, "update.dpp")) {
    Value control = gputd_constant(fn, 32, controls[count_trailing_zeros(size)]);
    Value operands[] = {undefined(32), dword, control, all, all, gputd_constant(fn, 32, 1)};
    gputd_build_intrinsic(fn, gputd_find_intrinsic("update.dpp"), 6, operands, 1, &result);
  } else if (size == ROW_LANES && has(fn, "permlanex16")) {
    Value operands[] = {undefined(32), dword, zero, zero, zero, zero};
    gputd_build_intrinsic(fn, gputd_find_intrinsic("permlanex16"), 6, operands, 1, &result);
  } else if (size == 32 && has(fn, "permlane64")) {
    result = call(fn, "permlane64", dword, 0);
  } else if (size == 32) {
    Value low = call(fn, "readlane", dword, zero);
    Value high = call(fn, "readlane", dword, gputd_constant(fn, 32, 32));
    result = pick(fn, apply_number(fn, GPUTD_OP_ULT, lane_number(fn), 32), high, low);
  } else if (has(fn, "ds.swizzle")) {
    uint32_t pattern = size << SWIZZLE_XOR_SHIFT | SWIZZLE_KEEPS;
    result = call(fn, "ds.swizzle", dword, gputd_constant(fn, 32, pattern));
  } else {
    result = permute(fn, dword, apply_number(fn, GPUTD_OP_XOR, lane_number(fn), size));
  }
  return result;
}

static Value read_lane(Function *fn, Value dword, unsigned lane) {
  return call(fn, "readlane", dword, gputd_constant(fn, 32, lane));
}

static Value move_value(Function *fn, Value move(Function *, Value, unsigned), Value value,
                        unsigned how) {
  Value dwords[2] = {0};
  for (unsigned i = 0, count = gt_to_dwords(fn, value, dwords); i < count; i++)
    dwords[i] = move(fn, dwords[i], how);
  return gt_from_dwords(fn, dwords, gputd_value_bits(fn, value));
}

typedef struct Scan {
  gputd_scan kind;
  gputd_op op;
  unsigned cluster_size;
  Value value, identity;
} Scan;

static uint64_t identity_of(gputd_op op, unsigned bits) {
  unsigned fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
  uint64_t infinity = low_mask(bits - 1) & ~low_mask(fraction_bits);
  switch (op) {
  case GPUTD_OP_IMUL:
    return 1;
  case GPUTD_OP_FADD:
    return 0;
  case GPUTD_OP_FMUL:
    return infinity >> 1 & infinity;
  case GPUTD_OP_FMIN:
    return infinity;
  case GPUTD_OP_FMAX:
    return infinity | UINT64_C(1) << (bits - 1);
  default:
    return gt_identity_of(op, bits);
  }
}

/* Groups of twice the size form at each step. A lane knows its group's total, and its own share. */
static Value scan_as_tree(Function *fn, const Scan *scan) {
  bool is_uniform = scan->kind == GPUTD_SCAN_TOTAL && scan->cluster_size == fn->st->wave_size;
  Value total = scan->value, share = scan->kind == GPUTD_SCAN_INCLUSIVE ? total : scan->identity;
  Value lane = scan->kind == GPUTD_SCAN_TOTAL ? 0 : lane_number(fn);
  for (unsigned size = 1; size < scan->cluster_size; size *= 2) {
    if (is_uniform && size == 32 && !has(fn, "permlane64")) {
      Value low = move_value(fn, read_lane, total, 0);
      return apply(fn, scan->op, low, move_value(fn, read_lane, total, size));
    }
    Value other = move_value(fn, from_neighbours, total, size);
    if (lane) {
      Value is_first =
          apply_number(fn, GPUTD_OP_IEQ, apply_number(fn, GPUTD_OP_AND, lane, size), 0);
      share = pick(fn, is_first, share, apply(fn, scan->op, other, share));
    }
    total = apply(fn, scan->op, other, total);
  }
  return is_uniform ? move_value(fn, read_lane, total, 0) : lane ? share : total;
}

static Value scan_in_turn(Function *fn, const Scan *scan) {
  Value own = lane_number(fn), counts = boolean(true);
  LaneLoop loop = begin_lanes(fn, scan->value, scan->identity);
  if (scan->cluster_size < fn->st->wave_size)
    counts =
        apply_number(fn, GPUTD_OP_ULT, apply(fn, GPUTD_OP_XOR, own, loop.lane), scan->cluster_size);
  if (scan->kind != GPUTD_SCAN_TOTAL) {
    gputd_op precedes = scan->kind == GPUTD_SCAN_INCLUSIVE ? GPUTD_OP_ULE : GPUTD_OP_ULT;
    counts = apply(fn, GPUTD_OP_AND, counts, apply(fn, precedes, loop.lane, own));
  }
  Value next = apply(fn, scan->op, loop.total, loop.value);
  return end_lanes(fn, &loop, pick(fn, counts, next, loop.total));
}

static Value scan_any(Function *fn, const Scan *scan) {
  if (count_lanes(fn) < fn->st->wave_size)
    return scan_in_turn(fn, scan);
  TwoWays ways = begin_quick_way(fn, is_whole_wave(fn));
  begin_slow_way(fn, &ways, scan_as_tree(fn, scan));
  return join_ways(fn, &ways, scan_in_turn(fn, scan));
}

/* How many lanes' values go into this one's result. */
static Value count_terms(Function *fn, const Scan *scan) {
  Value lanes = ballot(fn, boolean(true)), halves[2];
  if (scan->cluster_size < fn->st->wave_size) {
    Value first = apply_number(fn, GPUTD_OP_AND, lane_number(fn), 0U - scan->cluster_size);
    Value cluster = number_like(fn, lanes, low_mask(scan->cluster_size));
    lanes = apply(fn, GPUTD_OP_AND, lanes, apply(fn, GPUTD_OP_SHL, cluster, first));
  }
  if (scan->kind == GPUTD_SCAN_TOTAL)
    return cut(fn, 32, gputd_build_op(fn, GPUTD_OP_CTPOP, 0, lanes, 0, 0));
  Value count = gputd_constant(fn, 32, scan->kind == GPUTD_SCAN_INCLUSIVE);
  for (unsigned i = 0, dwords = gt_to_dwords(fn, lanes, halves); i < dwords; i++)
    count = call(fn, i ? "mbcnt.hi" : "mbcnt.lo", halves[i], count);
  return count;
}

static Value read_first_lane(Function *fn, Value dword, unsigned unused) {
  (void)unused;
  return call(fn, "readfirstlane", dword, 0);
}

/* All lanes have one value, and the operation is no product. Reading it from the first keeps a
 * total uniform even before this way is ruled out. */
static Value scan_uniform(Function *fn, const Scan *scan) {
  unsigned bits = gputd_value_bits(fn, scan->value);
  Value count = count_terms(fn, scan), result = move_value(fn, read_first_lane, scan->value, 0);
  if (scan->op == GPUTD_OP_IADD || scan->op == GPUTD_OP_XOR) {
    count = scan->op == GPUTD_OP_XOR ? apply_number(fn, GPUTD_OP_AND, count, 1) : count;
    gputd_op resize = bits < 32 ? GPUTD_OP_TRUNC : GPUTD_OP_ZEXT;
    return apply(fn, GPUTD_OP_IMUL, result, gputd_build_convert(fn, resize, bits, count));
  }
  if (scan->op == GPUTD_OP_FADD)
    result =
        apply(fn, GPUTD_OP_FMUL, result, gputd_build_convert(fn, GPUTD_OP_UITOFP, bits, count));
  if (scan->kind != GPUTD_SCAN_EXCLUSIVE)
    return result;
  return pick(fn, apply_number(fn, GPUTD_OP_IEQ, count, 0), scan->identity, result);
}

gputd_value gputd_build_known_uniform(gputd_kernel *kernel, gputd_value value) {
  GUARD_KERNEL(kernel, 0);
  if (is_constant(checked_value(kernel, value)) || !kernel->module->target->has_scalar_form)
    return boolean(is_constant(value));
  Inst *question = new_inst(kernel, OP_KNOWN_UNIFORM, 1, 1);
  uses_of(question)->value = value;
  return gt_emit_result(open_builder(kernel), question, 1);
}

/* Returns the value's width, or 0 after an error. */
static unsigned check_scan(Function *fn, const Scan *scan) {
  GUARD_KERNEL(fn, 0);
  if (!has(fn, "ballot"))
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "the model of %s has no operations across lanes",
               fn->st->name);
  gputd_op op = scan->op;
  bool combines = op == GPUTD_OP_IADD || op == GPUTD_OP_IMUL || op == GPUTD_OP_FADD ||
                  op == GPUTD_OP_FMUL || op == GPUTD_OP_FMIN || op == GPUTD_OP_FMAX ||
                  (op >= GPUTD_OP_UMIN && op <= GPUTD_OP_XOR);
  require(fn, combines, "a scan does not take the operation %d", (int)op);
  require(fn, scan->kind >= GPUTD_SCAN_TOTAL && scan->kind <= GPUTD_SCAN_EXCLUSIVE,
          "%d is not a gputd_scan", (int)scan->kind);
  require(fn, !scan->cluster_size || is_power_of_two(scan->cluster_size),
          "a cluster of %u lanes is no power of two", scan->cluster_size);
  return checked_bits(fn, scan->value);
}

gputd_value gputd_build_scan(gputd_kernel *kernel, gputd_scan scan, gputd_op op,
                             unsigned cluster_size, gputd_value value) {
  Scan job = {scan, op, cluster_size, value, 0};
  unsigned bits = check_scan(kernel, &job);
  if (!bits)
    return 0;
  if (!cluster_size || cluster_size > kernel->st->wave_size)
    job.cluster_size = kernel->st->wave_size;
  job.identity = gputd_constant(kernel, bits, identity_of(op, bits));
  if (job.cluster_size == 1)
    return scan == GPUTD_SCAN_EXCLUSIVE ? job.identity : value;
  if (op == GPUTD_OP_IMUL || op == GPUTD_OP_FMUL)
    return scan_any(kernel, &job);
  TwoWays ways = begin_quick_way(kernel, gputd_build_known_uniform(kernel, value));
  begin_slow_way(kernel, &ways, scan_uniform(kernel, &job));
  return join_ways(kernel, &ways, scan_any(kernel, &job));
}
