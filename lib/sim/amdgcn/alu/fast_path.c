/* The fast path through a vector instruction. Most have whole registers for operands, read only
 * what was written and give no NaN. What that takes is worked out once, and anything else is left
 * to vector.c before a register has changed, so the two ways cannot disagree on hard cases.
 *
 * This file is compiled once for each kind of host; see rows.h. */
#include "sim/amdgcn/alu/fast_path.h"

typedef struct LaneResults {
  _Alignas(64) uint32_t results[2 * MAX_LANES];
  uint32_t flags[MAX_LANES];
} LaneResults;

#define FOR_LANES(lane, count) for (size_t lane = 0; lane < ((count) & -(size_t)LANE_BLOCK); lane++)

static inline void broadcast(uint32_t *restrict to, uint32_t value, unsigned count) {
  FOR_LANES(lane, count)
  to[lane] = value;
}

static inline void change_signs(uint32_t *restrict to, const uint32_t *restrict from,
                                const FastSource *source, unsigned count) {
  uint32_t kept = ~source->cleared, flipped = source->flipped;
  unsigned top = source->dwords > 1 ? MAX_LANES : 0;
  if (top)
    memcpy(to, from, MAX_LANES * sizeof *to);
  FOR_LANES(lane, count)
  to[top + lane] = (from[top + lane] & kept) ^ flipped;
}

static inline bool has_denormal(const uint32_t *lanes, unsigned count, const uint32_t *active) {
  uint32_t found = 0;
  FOR_LANES(lane, count)
  found |= (lanes[lane] & INT32_MAX) - 1 < 0x7fffff ? active[lane] : 0;
  return found;
}

static inline bool has_nan(const FastPath *fast, const uint32_t *results, unsigned count,
                           const uint32_t *active) {
  const uint32_t *tops = results + (fast->result_dwords > 1 ? MAX_LANES : 0);
  int32_t largest = fast->largest_result;
  uint32_t found = 0;
  FOR_LANES(lane, count)
  found |= (int32_t)(tops[lane] & INT32_MAX) > largest ? active[lane] : 0;
  return found;
}

/* NULL if an active lane would read what was never written. */
static inline const uint32_t *fetch(Wave *wave, const FastSource *source, unsigned count,
                                    uint32_t *room) {
  if (source->kind == FAST_VECTOR) {
    unsigned reg = source->reg;
    if ((undefined_in(wave, reg) | undefined_in(wave, reg + source->dwords - 1)) & wave->exec)
      return NULL;
    if (!(source->cleared | source->flipped))
      return lanes_of(wave, reg);
    change_signs(room, lanes_of(wave, reg), source, count);
    return room;
  }
  if (source->kind == FAST_CONSTANT)
    return source->constant;
  ScalarValue value = read_sgprs(wave, source->reg, source->dwords);
  if (source->kind == FAST_MASK) {
    expand_mask(room, value.bits, count);
    return value.undefined & wave->exec ? NULL : room;
  }
  uint64_t bits = with_signs(source, value.bits);
  broadcast(room, (uint32_t)bits, count);
  if (source->dwords > 1)
    broadcast(room + MAX_LANES, (uint32_t)(bits >> 32), count);
  return value.undefined ? NULL : room;
}

static inline bool compute(Wave *wave, const FastPath *fast, unsigned count, LaneResults *outcome) {
  _Alignas(64) uint32_t rooms[4][2 * MAX_LANES];
  LaneInputs in = fast->inputs;
  in.count = count;
  for (unsigned i = 0; i < fast->num_sources; i++) {
    in.sources[i] = fetch(wave, &fast->sources[i], count, rooms[i]);
    if (!in.sources[i] ||
        (fast->sources[i].flushes && has_denormal(in.sources[i], count, wave->active)))
      return false;
  }
  fast->row(&in, outcome->results, outcome->flags);
  return !(fast->largest_result && has_nan(fast, outcome->results, count, wave->active)) &&
         !(fast->flushes && has_denormal(outcome->results, count, wave->active));
}

static inline void merge(uint32_t *restrict to, const uint32_t *restrict from,
                         const uint32_t *restrict active, unsigned count) {
  FOR_LANES(lane, count)
  to[lane] = (from[lane] & active[lane]) | (to[lane] & ~active[lane]);
}

static inline void commit(Wave *wave, const Op *op, unsigned count, const LaneResults *outcome) {
  const FastPath *fast = op->fast;
  for (unsigned i = 0; i < fast->result_dwords; i++) {
    merge(lanes_of(wave, fast->result_reg + i), outcome->results + i * MAX_LANES, wave->active,
          count);
    mark_written(wave, fast->result_reg + i, wave->exec, 0);
  }
  if (!fast->mask_result)
    return;
  ScalarValue mask = {gather_mask(outcome->flags, count) & wave->exec, 0};
  write_scalar(wave, fast->mask_result, mask);
  if (op->desc->flags & INST_WRITES_EXEC)
    write_sgprs(wave, REG_EXEC, wave->st->wave_size / 32, mask);
}

/* Returns how many lanes to compute. */
static inline unsigned begin(Wave *wave) {
  if (wave->expanded_exec != wave->exec) {
    wave->expanded_exec = wave->exec;
    wave->active_count = (bit_length(wave->exec) + LANE_BLOCK - 1) & -(unsigned)LANE_BLOCK;
    expand_mask(wave->active, wave->exec, wave->active_count);
  }
  return wave->active_count;
}

static inline bool try_one(Wave *wave, const Op *op, unsigned count) {
  LaneResults outcome;
  if (!compute(wave, op->fast, count, &outcome))
    return false;
  commit(wave, op, count, &outcome);
  return true;
}

static inline bool try_pair(Wave *wave, const Op *op, unsigned count) {
  LaneResults x, y;
  if (!compute(wave, op->fast, count, &x) || !compute(wave, op->partner->fast, count, &y))
    return false;
  commit(wave, op, count, &x);
  commit(wave, op->partner, count, &y);
  return true;
}

/* With the usual counts as constants, the loops become a few vector instructions each. */
#define WITH_COUNT(function, wave, op, count)                                                      \
  ((count) == 32   ? function(wave, op, 32)                                                        \
   : (count) == 64 ? function(wave, op, 64)                                                        \
                   : function(wave, op, count))

__attribute__((flatten)) static void run_one(Wave *wave, const Op *op) {
  unsigned count = begin(wave);
  if (wave->mode != op->fast->mode || !WITH_COUNT(try_one, wave, op, count))
    gt_sim_lanes(wave, op);
}

__attribute__((flatten)) static void run_pair(Wave *wave, const Op *op) {
  unsigned count = begin(wave);
  if (wave->mode != op->fast->mode || !WITH_COUNT(try_pair, wave, op, count))
    gt_sim_pair(wave, op);
}

const HostCode FOR_HOST(gt_host_code) = {FOR_HOST(gt_lane_rows), run_one, run_pair,
                                         &FOR_HOST(gt_span_code)};
