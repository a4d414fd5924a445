/* The vector ALU: fetches and modifies the sources, has a row computed, and merges the results. */
#include "sim/amdgcn/alu/alu.h"
#include "sim/arithmetic.h"
#include "target/properties.h"

typedef struct Slice {
  unsigned shift, bits;
} Slice;

static const Slice parts[] = {
    [PART_DWORD] = {0, 32}, [PART_BYTE0] = {0, 8},  [PART_BYTE1] = {8, 8},  [PART_BYTE2] = {16, 8},
    [PART_BYTE3] = {24, 8}, [PART_WORD0] = {0, 16}, [PART_WORD1] = {16, 16}};

static void start(const Wave *wave, const McInst *inst, uint64_t lanes, Alu *alu) {
  alu->lanes = lanes;
  alu->in.count = (bit_length(lanes) + LANE_BLOCK - 1) & -(unsigned)LANE_BLOCK;
  alu->in.imm = inst->imm;
  alu->in.clamp = inst->flags & MC_CLAMP;
  alu->in.ieee = wave->mode & MODE_IEEE;
}

static void broadcast(uint32_t *to, uint32_t value, unsigned count) {
  for (unsigned lane = 0; lane < count; lane++)
    to[lane] = value;
}

static inline void fetch(Wave *wave, const McOperand *operand, unsigned source, Alu *alu) {
  uint64_t *undefined = alu->undefined[source];
  if (is_vector_operand(operand)) {
    alu->in.sources[source] = lanes_of(wave, operand->reg);
    undefined[0] = undefined_in(wave, operand->reg);
    undefined[1] = undefined_in(wave, operand->reg + (operand->dwords > 1));
    return;
  }
  ScalarValue value = read_scalar(wave, operand);
  uint32_t *copy = own_copy(alu, source);
  broadcast(copy, (uint32_t)value.bits, lane_count(alu));
  undefined[0] = undefined[1] = dword_is_undefined(value, 0) ? UINT64_MAX : 0;
  if (operand->dwords > 1) {
    broadcast(copy + MAX_LANES, (uint32_t)(value.bits >> 32), lane_count(alu));
    undefined[1] = dword_is_undefined(value, 1) ? UINT64_MAX : 0;
  }
}

static void fetch_mask(Wave *wave, const McOperand *operand, unsigned source, Alu *alu) {
  ScalarValue mask = read_scalar(wave, operand);
  alu->mask = mask.bits;
  expand_mask(own_copy(alu, source), mask.bits, lane_count(alu));
  alu->undefined[source][0] = alu->undefined[source][1] = mask.undefined;
}

static void select_part(Alu *alu, unsigned source, Slice part, bool extends_sign) {
  const uint32_t *from = alu->in.sources[source];
  uint32_t *to = own_copy(alu, source);
  uint32_t mask = (uint32_t)low_mask(part.bits), sign = extends_sign ? mask / 2 + 1 : 0;
  for (unsigned lane = 0; lane < lane_count(alu); lane++)
    to[lane] = ((from[lane] >> part.shift & mask) ^ sign) - sign;
}

static void change_signs(Alu *alu, unsigned source, unsigned type, uint32_t cleared,
                         uint32_t flipped) {
  const uint32_t *from = alu->in.sources[source];
  uint32_t *to = own_copy(alu, source);
  unsigned top = type == TYPE_F64 ? MAX_LANES : 0;
  if (top)
    memmove(to, from, lane_count(alu) * sizeof *to);
  for (unsigned lane = top; lane < top + lane_count(alu); lane++)
    to[lane] = (from[lane] & ~cleared) ^ flipped;
}

static void apply_signs(Alu *alu, unsigned source, unsigned type, bool absolute, bool negates) {
  bool is_pair = type == TYPE_V2F16 || type == TYPE_V2BF16;
  uint32_t sign = is_pair ? 0x80008000 : is_16_bit_type(type) ? 0x8000 : 0x80000000;
  if (absolute || negates)
    change_signs(alu, source, type, absolute ? sign : 0, negates ? sign : 0);
}

/* A source of a dot product, whose two halves each have their own modifiers. */
static void arrange_pair(Alu *alu, unsigned source, unsigned type, unsigned mods) {
  const uint32_t *from = alu->in.sources[source];
  uint32_t *to = own_copy(alu, source);
  uint32_t signs = (mods & MOD_NEG ? 0x8000 : 0) | (mods & MOD_NEG_HIGH ? 0x80000000 : 0);
  for (unsigned lane = 0; lane < lane_count(alu); lane++)
    to[lane] =
        pack16(from[lane] >> (mods & MOD_HIGH ? 16 : 0), from[lane] >> (mods & MOD_LOW ? 0 : 16)) ^
        (type == TYPE_V2B16 ? 0 : signs);
}

static void modify_source(const Op *op, unsigned source, Alu *alu) {
  const McOperand *operand = &op->inst.uses[source];
  unsigned type = op->desc->uses[source], mods = operand->mods;
  if (op->desc->flags & INST_NEG_IS_SIGN) {
    alu->in.imm |= (mods & MOD_NEG ? 1 : 0) << source;
    return;
  }
  if (is_packed_operand_type(type) && op->desc->kind == KIND_DOT &&
      !is_16_bit_type(op->desc->defs[0]) && !op->inst.extension) {
    arrange_pair(alu, source, type, mods);
    return;
  }
  if (operand->part)
    select_part(alu, source, parts[operand->part], mods & MOD_SEXT);
  else if ((mods & MOD_HIGH) && is_16_bit_type(type))
    select_part(alu, source, parts[PART_WORD1], false);
  /* The addend of a dot product takes its absolute value from neg_hi. */
  bool absolute = mods & (is_float_type(type) ? MOD_ABS | MOD_NEG_HIGH : MOD_ABS);
  apply_signs(alu, source, type, absolute, mods & MOD_NEG);
}

void gt_fetch_sources(Wave *wave, const Op *op, uint64_t lanes, Alu *alu) {
  const McInst *inst = &op->inst;
  start(wave, inst, lanes, alu);
  for (unsigned i = 0; i < inst->num_uses; i++) {
    const McOperand *use = &inst->uses[i];
    if (op->desc->uses[i] == TYPE_MASK) {
      fetch_mask(wave, use, i, alu);
      continue;
    }
    fetch(wave, use, i, alu);
    if (i == 0 && extends_with_dpp(inst))
      gt_apply_dpp(wave, op, alu);
    if ((use->mods & ~MOD_LITERAL) || use->part)
      modify_source(op, i, alu);
  }
}

/* The lanes in which one dword of the result comes from undefined sources. */
static uint64_t undefined_result(const InstDesc *row, const Alu *alu, unsigned dword) {
  const uint64_t (*source)[2] = alu->undefined;
  if (row->kind == KIND_SELECT)
    return (source[0][0] & ~alu->mask) | (source[1][0] & alu->mask) |
           (source[2][0] & (source[0][0] | source[1][0]));
  /* A shift's amount is no meaningful source. */
  if (row->kind == KIND_SHIFT_64)
    return (source[0][0] & source[0][1]) | (source[1][0] & source[1][1]);
  /* Two copies may have become one. */
  if (row == &gt_inst_descs[AMD_v_mov_b64])
    return source[0][dword];
  bool ignores_high = dword == 0 && (row->flags & INST_LOW_FIRST);
  uint64_t any = 0, all = UINT64_MAX;
  for (unsigned i = 0; i < MAX_ALU_SOURCES && row->uses[i]; i++) {
    any |= source[i][0] | (ignores_high ? 0 : source[i][1]);
    all &= source[i][0] & source[i][1];
  }
  return row->flags & INST_MERGES_BITS ? all : any;
}

static void write_lanes(Wave *wave, unsigned reg, const uint32_t *values, uint64_t lanes,
                        uint64_t undefined) {
  uint32_t *to = lanes_of(wave, reg);
  for (unsigned first = 0; first < MAX_LANES && lanes >> first; first += LANE_BLOCK) {
    uint64_t block = lanes >> first & low_mask(LANE_BLOCK);
    if (block == low_mask(LANE_BLOCK)) {
      memcpy(&to[first], &values[first], LANE_BLOCK * sizeof *to);
      continue;
    }
    FOR_EACH_LANE (lane, block << first) {
      to[lane] = values[lane];
    }
  }
  mark_written(wave, reg, lanes, undefined);
}

static void write_part(Wave *wave, unsigned reg, Alu *alu, Slice part, unsigned unused,
                       uint64_t undefined) {
  const uint32_t *old = lanes_of(wave, reg);
  uint32_t mask = (uint32_t)low_mask(part.bits), sign = unused == UNUSED_SEXT ? mask / 2 + 1 : 0;
  uint32_t kept = unused == UNUSED_PRESERVE ? ~(mask << part.shift) : 0;
  for (unsigned lane = 0; lane < lane_count(alu); lane++)
    alu->results[lane] =
        (((alu->results[lane] & mask) ^ sign) - sign) << part.shift | (old[lane] & kept);
  write_lanes(wave, reg, alu->results, alu->lanes,
              kept ? undefined & undefined_in(wave, reg) : undefined);
}

static void write_vector(Wave *wave, const Op *op, const InstDesc *row, Alu *alu) {
  const McInst *inst = &op->inst;
  const McOperand *def = &inst->defs[0];
  uint64_t undefined[] = {undefined_result(row, alu, 0),
                          def->dwords > 1 ? undefined_result(row, alu, 1) : 0};
  bool is_half = is_16_bit_type(op->desc->defs[0]);
  if (inst->extension == EXTENSION_SDWA) {
    write_part(wave, def->reg, alu, parts[def->part], inst->unused, undefined[0]);
  } else if (is_half && (def->mods & MOD_HIGH)) {
    write_part(wave, def->reg, alu, parts[PART_WORD1], UNUSED_PRESERVE, undefined[0]);
  } else if (is_half && !gt_mc_clears_high_half(wave->st, inst->opcode)) {
    write_part(wave, def->reg, alu, parts[PART_WORD0], UNUSED_PRESERVE, undefined[0]);
  } else {
    for (unsigned i = 0; i < MIN(def->dwords, 2); i++)
      write_lanes(wave, def->reg + i, alu->results + i * MAX_LANES, alu->lanes, undefined[i]);
  }
}

/* An idle lane's bit is 0. */
static ScalarValue mask_result(const InstDesc *row, const Alu *alu) {
  uint64_t mask = gather_mask(alu->flags, lane_count(alu));
  return (ScalarValue){mask & alu->lanes, undefined_result(row, alu, 1) & alu->lanes};
}

static void compute(Wave *wave, const Op *op, uint64_t lanes, Alu *alu) {
  gt_fetch_sources(wave, op, lanes, alu);
  gt_evaluate(wave, &op->inst, row_of(op), alu);
}

static void write_results(Wave *wave, const Op *op, Alu *alu) {
  const InstDesc *row = &gt_inst_descs[row_of(op)];
  bool has_vector_result = row->defs[0] != TYPE_MASK;
  unsigned mask_index = has_vector_result ? 1 : 0;
  if (has_vector_result)
    write_vector(wave, op, row, alu);
  if (row->defs[mask_index] != TYPE_MASK)
    return;
  ScalarValue mask = mask_result(row, alu);
  write_scalar(wave, &op->inst.defs[mask_index], mask);
  if (op->desc->flags & INST_WRITES_EXEC)
    write_sgprs(wave, REG_EXEC, wave->st->wave_size / 32, mask);
}

void gt_sim_lanes(Wave *wave, const Op *op) {
  Alu alu;
  compute(wave, op, wave->exec, &alu);
  write_results(wave, op, &alu);
}

/* Both halves read before either writes. */
void gt_sim_pair(Wave *wave, const Op *op) {
  Alu x, y;
  compute(wave, op, wave->exec, &x);
  compute(wave, op->partner, wave->exec, &y);
  write_results(wave, op, &x);
  write_results(wave, op->partner, &y);
}

void gt_sim_one_lane(Wave *wave, const Op *op) {
  Alu alu;
  gt_fetch_sources(wave, op, 1, &alu);
  if (op->desc->flags & INST_HIGH_HALF)
    select_part(&alu, 0, parts[PART_WORD1], false);
  gt_evaluate(wave, &op->inst, row_of(op), &alu);
  bool undefined = undefined_result(&gt_inst_descs[row_of(op)], &alu, 0) & 1;
  if (op->inst.num_defs)
    write_scalar(wave, &op->inst.defs[0],
                 (ScalarValue){alu.results[0], undefined ? UINT32_MAX : 0});
  else
    wave->scc = (ScalarValue){alu.flags[0], undefined};
}

void gt_sim_wide_differences(Wave *wave, const Op *op) {
  enum { NUM_SUMS = 4 };
  Alu alu;
  gt_fetch_sources(wave, op, wave->exec, &alu);
  const uint32_t *const *sources = alu.in.sources;
  uint32_t sums[NUM_SUMS][MAX_LANES] = {{0}};
  FOR_EACH_LANE (lane, wave->exec) {
    uint64_t a = sources[0][lane] | (uint64_t)sources[0][MAX_LANES + lane] << 32;
    uint32_t b = sources[1][lane];
    for (size_t i = 0; i < NUM_SUMS; i++) {
      int64_t sum = gt_differences((uint32_t)(a >> 8 * i) & nonzero_bytes(b), b, 8);
      sums[i][lane] = fit_unsigned(sum + sources[2][i * MAX_LANES + lane], 32, alu.in.clamp);
    }
  }
  for (unsigned i = 0; i < NUM_SUMS; i++)
    write_lanes(wave, op->inst.defs[0].reg + i, sums[i], wave->exec,
                undefined_result(op->desc, &alu, 0));
}

/* Narrows a source of two elements to one of them. */
static void select_element(Alu *alu, unsigned source, unsigned type, bool high) {
  if (type == TYPE_V2F32) {
    alu->in.sources[source] += high ? MAX_LANES : 0;
    alu->undefined[source][!high] = alu->undefined[source][high];
  } else if (high) {
    select_part(alu, source, parts[PART_WORD1], false);
  }
}

static bool is_repeated_float(const Wave *wave, const McInst *inst, unsigned source) {
  const McOperand *use = &inst->uses[source];
  return inst->opcode == AMD_v_pk_fmac_f16 && packed_fmac_repeats_floats(wave->st) &&
         use->kind == MC_IMM && !(use->mods & MOD_LITERAL) && use->imm > 64 &&
         use->imm <= UINT16_MAX;
}

static void compute_element(Wave *wave, const Op *op, bool high, Alu *alu) {
  const InstDesc *row = &gt_inst_descs[op->desc->base];
  start(wave, &op->inst, wave->exec, alu);
  for (unsigned i = 0; i < op->inst.num_uses; i++) {
    unsigned mods = op->inst.uses[i].mods | (is_repeated_float(wave, &op->inst, i) ? MOD_LOW : 0);
    fetch(wave, &op->inst.uses[i], i, alu);
    if (i == 0 && extends_with_dpp(&op->inst))
      gt_apply_dpp(wave, op, alu);
    select_element(alu, i, op->desc->uses[i], high ? !(mods & MOD_LOW) : mods & MOD_HIGH);
    apply_signs(alu, i, row->uses[i], false, mods & (high ? MOD_NEG_HIGH : MOD_NEG));
  }
  gt_evaluate(wave, &op->inst, op->desc->base, alu);
}

void gt_sim_packed(Wave *wave, const Op *op) {
  const InstDesc *row = &gt_inst_descs[op->desc->base];
  unsigned reg = op->inst.defs[0].reg;
  Alu low, high;
  compute_element(wave, op, false, &low);
  compute_element(wave, op, true, &high);
  if (op->desc->defs[0] == TYPE_V2F32) {
    write_lanes(wave, reg + 1, high.results, high.lanes, undefined_result(row, &high, 0));
  } else {
    for (unsigned lane = 0; lane < lane_count(&low); lane++)
      low.results[lane] = pack16(low.results[lane], high.results[lane]);
  }
  write_lanes(wave, reg, low.results, low.lanes, undefined_result(row, &low, 0));
}

void gt_sim_packed_move(Wave *wave, const Op *op) {
  Alu alu;
  start(wave, &op->inst, wave->exec, &alu);
  for (unsigned i = 0; i < 2; i++) {
    fetch(wave, &op->inst.uses[i], i, &alu);
    select_element(&alu, i, TYPE_V2F32, op->inst.uses[i].mods & MOD_HIGH);
    memcpy(alu.results + i * MAX_LANES, alu.in.sources[i], lane_count(&alu) * sizeof(uint32_t));
  }
  for (unsigned i = 0; i < 2; i++)
    write_lanes(wave, op->inst.defs[0].reg + i, alu.results + i * MAX_LANES, alu.lanes,
                alu.undefined[i][0]);
}

void gt_sim_mixed(Wave *wave, const Op *op) {
  const InstDesc *row = &gt_inst_descs[op->desc->base];
  const McInst *inst = &op->inst;
  Alu alu;
  start(wave, inst, wave->exec, &alu);
  for (unsigned i = 0; i < 3; i++) {
    unsigned mods = inst->uses[i].mods;
    McOperand use = inst->uses[i];
    /* An inline float constant takes the width that the source is read at. */
    if (use.kind == MC_IMM && (mods & (MOD_HALF | MOD_LITERAL)) == MOD_HALF &&
        isnormal(float_of_bits((uint32_t)use.imm)))
      use.imm = gt_half_bits(float_of_bits((uint32_t)use.imm));
    fetch(wave, &use, i, &alu);
    if (i == 0 && extends_with_dpp(inst))
      gt_apply_dpp(wave, op, &alu);
    if (mods & MOD_HALF) {
      select_element(&alu, i, TYPE_V2F16, mods & MOD_HIGH);
      gt_widen_source(wave, row, &alu, i);
    }
    apply_signs(&alu, i, TYPE_F32, mods & MOD_ABS, mods & MOD_NEG);
  }
  gt_evaluate(wave, inst, op->desc->base, &alu);
  uint64_t undefined = undefined_result(row, &alu, 0);
  if (op->desc->defs[0] == TYPE_F32) {
    write_lanes(wave, inst->defs[0].reg, alu.results, alu.lanes, undefined);
    return;
  }
  gt_narrow_results(wave, row, &alu);
  Slice half = parts[op->desc->flags & INST_HIGH_HALF ? PART_WORD1 : PART_WORD0];
  write_part(wave, inst->defs[0].reg, &alu, half, UNUSED_PRESERVE, undefined);
}
