/* Moves between lanes: DPP, permutes, swizzles, and access to single lanes. */
#include "sim/amdgcn/alu/alu.h"
#include "target/properties.h"

enum { ROW_LANES = 16, NO_SOURCE_LANE = -1 };

static int within(int lane, int first, int count) {
  return lane >= first && lane < first + count ? lane : NO_SOURCE_LANE;
}

static int quad_source(unsigned selectors, int lane) {
  return (lane & ~3) | (int)(selectors >> 2 * (lane & 3) & 3);
}

static int wave_source(unsigned control, int lane) {
  switch (control) {
  case DPP_WAVE_SHL:
    return within(lane + 1, 0, MAX_LANES);
  case DPP_WAVE_ROL:
    return (lane + 1) % MAX_LANES;
  case DPP_WAVE_SHR:
    return within(lane - 1, 0, MAX_LANES);
  case DPP_WAVE_ROR:
    return (lane + MAX_LANES - 1) % MAX_LANES;
  case DPP_ROW_MIRROR:
    return lane ^ 15;
  case DPP_ROW_HALF_MIRROR:
    return lane ^ 7;
  case DPP_ROW_BCAST15:
    return within((lane & -ROW_LANES) - 1, 0, MAX_LANES);
  default:
    return lane >= 32 ? 31 : NO_SOURCE_LANE;
  }
}

static int dpp_source(const McInst *inst, int lane) {
  unsigned control = inst->dpp.control;
  int row = lane & -ROW_LANES, count = (int)control % ROW_LANES;
  if (inst->extension == EXTENSION_DPP8)
    return (lane & ~7) | (int)(control >> 3 * (lane & 7) & 7);
  if (control < DPP_ROW_SHL)
    return quad_source(control, lane);
  switch (control - (unsigned)count) {
  case DPP_ROW_SHL:
    return within(lane + count, row, ROW_LANES);
  case DPP_ROW_SHR:
    return within(lane - count, row, ROW_LANES);
  case DPP_ROW_ROR:
    return row | ((lane + ROW_LANES - count) % ROW_LANES);
  case DPP_ROW_SHARE:
    return row | count;
  case DPP_ROW_XMASK:
    return lane ^ count;
  default:
    return wave_source(control, lane);
  }
}

static uint64_t readable_lanes(const Wave *wave, const McInst *inst) {
  return inst->flags & MC_FETCH_INACTIVE ? wave->all_lanes : wave->exec;
}

struct DppRoutes {
  uint64_t with_source, enabled; /* Lanes. */
  uint8_t sources[MAX_LANES];
};

const DppRoutes *gt_plan_dpp(Arena *arena, const McInst *inst) {
  DppRoutes *routes = NEW(arena, DppRoutes);
  for (unsigned lane = 0; lane < MAX_LANES; lane++) {
    int source = dpp_source(inst, (int)lane);
    uint64_t is_enabled =
        inst->dpp.row_mask >> lane / ROW_LANES & inst->dpp.bank_mask >> lane / 4 % 4 & 1;
    routes->sources[lane] = (uint8_t)MAX(source, 0);
    routes->with_source |= (uint64_t)(source != NO_SOURCE_LANE) << lane;
    routes->enabled |= is_enabled << lane;
  }
  return routes;
}

/* The lanes whose source is in `set`. */
static uint64_t fed_by(const DppRoutes *routes, uint64_t set, uint64_t lanes) {
  uint64_t fed = 0;
  FOR_EACH_LANE (lane, lanes) {
    fed |= (set >> routes->sources[lane] & 1) << lane;
  }
  return fed;
}

void gt_apply_dpp(const Wave *wave, const Op *op, Alu *alu) {
  const McInst *inst = &op->inst;
  const DppRoutes *routes = op->dpp;
  uint64_t readable = readable_lanes(wave, inst), valid = alu->lanes & routes->with_source;
  if (readable != UINT64_MAX)
    valid = fed_by(routes, readable, valid);
  if (inst->extension != EXTENSION_DPP8)
    alu->lanes &= routes->enabled & (inst->flags & MC_BOUND_CTRL ? UINT64_MAX : valid);
  const uint32_t *from = alu->in.sources[0];
  uint32_t *to = own_copy(alu, 0);
  uint64_t undefined[2] = {0, 0};
  for (size_t i = 0; i < MIN(inst->uses[0].dwords, 2); i++) {
    memset(to + i * MAX_LANES, 0, MAX_LANES * sizeof *to);
    FOR_EACH_LANE (lane, valid) {
      to[i * MAX_LANES + lane] = from[i * MAX_LANES + routes->sources[lane]];
    }
    if (alu->undefined[0][i])
      undefined[i] = fed_by(routes, alu->undefined[0][i], valid);
  }
  alu->undefined[0][0] = undefined[0];
  alu->undefined[0][1] = undefined[inst->uses[0].dwords > 1];
}

static void read_one_lane(Wave *wave, const Op *op, unsigned lane) {
  const McOperand *source = &op->inst.uses[0];
  ScalarValue value =
      !is_vector_operand(source)
          ? read_scalar(wave, source)
          : (ScalarValue){lanes_of(wave, source->reg)[lane],
                          undefined_in(wave, source->reg) >> lane & 1 ? UINT32_MAX : 0};
  write_scalar(wave, &op->inst.defs[0], value);
}

static unsigned selected_lane(Wave *wave, const Op *op) {
  return defined_scalar(wave, &op->inst.uses[1], "a lane number") % wave->st->wave_size;
}

void gt_sim_read_first_lane(Wave *wave, const Op *op) {
  read_one_lane(wave, op, wave->exec ? count_trailing_zeros(wave->exec) : 0);
}

void gt_sim_read_lane(Wave *wave, const Op *op) {
  read_one_lane(wave, op, selected_lane(wave, op));
}

void gt_sim_write_lane(Wave *wave, const Op *op) {
  unsigned lane = selected_lane(wave, op), reg = op->inst.defs[0].reg;
  ScalarValue value = read_scalar(wave, &op->inst.uses[0]);
  lanes_of(wave, reg)[lane] = (uint32_t)value.bits;
  mark_written(wave, reg, UINT64_C(1) << lane, dword_is_undefined(value, 0) ? UINT64_MAX : 0);
}

typedef struct Gather {
  int8_t sources[MAX_LANES]; /* A lane with NO_SOURCE_LANE gets 0. */
  uint64_t lanes, undefined;
} Gather;

static void gather(Wave *wave, const Op *op, unsigned from_reg, Gather *plan) {
  uint32_t old[MAX_LANES];
  memcpy(old, lanes_of(wave, from_reg), sizeof old);
  unsigned reg = op->inst.defs[0].reg;
  FOR_EACH_LANE (lane, plan->lanes) {
    int source = (int)plan->sources[lane];
    lanes_of(wave, reg)[lane] = source == NO_SOURCE_LANE ? 0 : old[source];
    if (source != NO_SOURCE_LANE)
      plan->undefined |= (undefined_in(wave, from_reg) >> source & 1) << lane;
  }
  mark_written(wave, reg, plan->lanes, plan->undefined);
}

static int8_t if_among(uint64_t lanes, unsigned lane) {
  return (int8_t)(lanes >> lane & 1 ? (int)lane : NO_SOURCE_LANE);
}

static unsigned row_selector(Wave *wave, const McInst *inst, unsigned lane) {
  if (is_vector_operand(&inst->uses[1]))
    return lanes_of(wave, inst->uses[1].reg)[lane] % ROW_LANES;
  uint64_t nibbles = defined_scalar(wave, &inst->uses[1 + lane / 8 % 2], "lane numbers");
  return (nibbles >> 4 * (lane % 8)) % ROW_LANES;
}

void gt_sim_permute_rows(Wave *wave, const Op *op) {
  const McInst *inst = &op->inst;
  unsigned other_row = op->desc->flags & INST_REVERSED ? ROW_LANES : 0;
  Gather plan = {.lanes = wave->exec};
  FOR_EACH_LANE (lane, wave->exec) {
    unsigned row = (lane - lane % ROW_LANES) ^ other_row;
    plan.sources[lane] = if_among(readable_lanes(wave, inst), row | row_selector(wave, inst, lane));
    if (plan.sources[lane] == NO_SOURCE_LANE && !(inst->flags & MC_BOUND_CTRL))
      plan.lanes &= ~(UINT64_C(1) << lane);
  }
  gather(wave, op, inst->uses[0].reg, &plan);
}

/* In wave32 it does nothing. */
void gt_sim_swap_wave_halves(Wave *wave, const Op *op) {
  Gather plan = {.lanes = wave->st->wave_size == MAX_LANES ? wave->exec : 0};
  FOR_EACH_LANE (lane, plan.lanes) {
    plan.sources[lane] = (int8_t)(lane ^ 32);
  }
  gather(wave, op, op->inst.uses[0].reg, &plan);
}

static unsigned swizzle_source(const Wave *wave, unsigned pattern, unsigned lane) {
  enum { QUADS = 0x8000, ROTATION = 0xc000, FFT = 0xe000, RIGHTWARDS = 0x400 };
  unsigned low = pattern & 31, middle = pattern >> 5 & 31, half = lane & 32;
  if (pattern < QUADS)
    return half | (((lane & low) | middle) ^ pattern >> 10);
  if (pattern < ROTATION || !has_rotating_swizzles(wave->st))
    return (unsigned)quad_source(pattern, (int)lane);
  if (pattern >= FFT)
    gt_unsupported(&wave->state, "uses the FFT swizzle");
  unsigned rotated = pattern & RIGHTWARDS ? lane - middle : lane + middle;
  return half | (lane & low) | (rotated & ~low & 31);
}

void gt_sim_swizzle(Wave *wave, const Op *op) {
  Gather plan = {.lanes = wave->exec};
  FOR_EACH_LANE (lane, wave->exec) {
    plan.sources[lane] = if_among(wave->exec, swizzle_source(wave, (uint16_t)op->inst.imm, lane));
  }
  gather(wave, op, op->inst.uses[0].reg, &plan);
}

/* Where the crossbar is 32 lanes wide, each half of a wave64 permutes by itself. */
static unsigned addressed_lane(const Wave *wave, const McInst *inst, unsigned lane) {
  unsigned width = permutes_within_32_lanes(wave->st) ? 32 : wave->st->wave_size;
  uint32_t address = lanes_of(wave, inst->uses[0].reg)[lane] + (uint32_t)inst->imm;
  return lane - lane % width + address / 4 % width;
}

static void pull(Wave *wave, const Op *op, uint64_t readable) {
  Gather plan = {.lanes = wave->exec, .undefined = undefined_in(wave, op->inst.uses[0].reg)};
  FOR_EACH_LANE (lane, wave->exec) {
    plan.sources[lane] = if_among(readable, addressed_lane(wave, &op->inst, lane));
  }
  gather(wave, op, op->inst.uses[1].reg, &plan);
}

void gt_sim_pull_from_lanes(Wave *wave, const Op *op) {
  pull(wave, op, wave->exec);
}

void gt_sim_pull_from_any_lanes(Wave *wave, const Op *op) {
  pull(wave, op, wave->all_lanes);
}

/* Of several lanes that push to one, the highest wins. */
void gt_sim_push_to_lanes(Wave *wave, const Op *op) {
  require_defined_lanes(wave, &op->inst.uses[0], "a lane number");
  Gather plan = {.lanes = wave->exec};
  memset(plan.sources, NO_SOURCE_LANE, sizeof plan.sources);
  FOR_EACH_LANE (lane, wave->exec) {
    plan.sources[addressed_lane(wave, &op->inst, lane)] = (int8_t)lane;
  }
  gather(wave, op, op->inst.uses[1].reg, &plan);
}

/* A lane whose partner may not be read keeps its value, or with MC_BOUND_CTRL gets 0. */
void gt_sim_swap_rows(Wave *wave, const Op *op) {
  const McInst *inst = &op->inst;
  unsigned distance = op->desc->stride;
  uint32_t old[2][MAX_LANES];
  uint64_t undefined[2];
  for (unsigned i = 0; i < 2; i++) {
    memcpy(old[i], lanes_of(wave, inst->defs[i].reg), sizeof old[i]);
    undefined[i] = undefined_in(wave, inst->defs[i].reg);
  }
  FOR_EACH_LANE (lane, wave->exec) {
    unsigned partner = lane ^ distance, to = lane & distance ? 0 : 1;
    bool is_valid = readable_lanes(wave, inst) >> partner & 1;
    if (!is_valid && !(inst->flags & MC_BOUND_CTRL))
      continue;
    lanes_of(wave, inst->defs[to].reg)[lane] = is_valid ? old[!to][partner] : 0;
    mark_written(wave, inst->defs[to].reg, UINT64_C(1) << lane,
                 is_valid && (undefined[!to] >> partner & 1) ? UINT64_MAX : 0);
  }
}

void gt_sim_swap(Wave *wave, const Op *op) {
  const McOperand *x = &op->inst.defs[0], *y = &op->inst.defs[1];
  bool halves = is_16_bit_type(op->desc->defs[0]);
  uint32_t mask = halves ? 0xffff : UINT32_MAX;
  unsigned x_shift = x->mods & MOD_HIGH ? 16 : 0, y_shift = y->mods & MOD_HIGH ? 16 : 0;
  uint32_t *xs = lanes_of(wave, x->reg), *ys = lanes_of(wave, y->reg);
  FOR_EACH_LANE (lane, wave->exec) {
    uint32_t difference = (xs[lane] >> x_shift ^ ys[lane] >> y_shift) & mask;
    xs[lane] ^= difference << x_shift;
    ys[lane] ^= difference << y_shift;
  }
  uint64_t from_x = undefined_in(wave, x->reg), from_y = undefined_in(wave, y->reg);
  mark_written(wave, x->reg, wave->exec, halves ? from_x & from_y : from_y);
  mark_written(wave, y->reg, wave->exec, halves ? from_x & from_y : from_x);
}
