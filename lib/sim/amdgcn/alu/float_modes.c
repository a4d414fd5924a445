/* What the hardware does around a float operation: denormals, rounding, NaNs and output modifiers.
 * Each step first looks whether any lane needs it, which is seldom and which the host does fast. */
#include "sim/amdgcn/alu/alu.h"
#include "sim/amdgcn/alu/fast_path.h"
#include "sim/arithmetic.h"
#include "target/properties.h"

#include <fenv.h>

enum { KEEPS_INPUTS = 1, KEEPS_RESULTS = 2 };
enum { MOST_TURNS = 256 };

/* The masks are for the dword that has the sign. */
typedef struct FloatFormat {
  uint32_t sign, exponent, quiet;
  unsigned top; /* From a lane's first dword to that one. */
} FloatFormat;

static FloatFormat format_of(unsigned type) {
  if (type == TYPE_F16)
    return (FloatFormat){0x8000, 0x7c00, 0x200, 0};
  if (type == TYPE_F32)
    return (FloatFormat){0x80000000, 0x7f800000, 0x400000, 0};
  return (FloatFormat){0x80000000, 0x7ff00000, 0x80000, MAX_LANES};
}

static unsigned mode_for(const Wave *wave, unsigned field, unsigned type) {
  return wave->mode >> field >> (type == TYPE_F32 ? 0 : 2) & 3;
}

static void flush(uint32_t *to, const uint32_t *from, unsigned count, unsigned type) {
  FloatFormat format = format_of(type);
  for (unsigned lane = 0; lane < count; lane++) {
    uint32_t top = from[format.top + lane];
    to[lane] = top & format.exponent ? from[lane] : 0;
    to[format.top + lane] = top & format.exponent ? top : top & format.sign;
  }
}

static bool chooses_a_source(const InstDesc *row) {
  switch (row - gt_inst_descs) {
  case AMD_v_min_f32:
  case AMD_v_max_f32:
  case AMD_v_min3_f32:
  case AMD_v_max3_f32:
  case AMD_v_med3_f32:
  case AMD_v_min_f64:
  case AMD_v_max_f64:
    return true;
  default:
    return false;
  }
}

unsigned gt_denormal_mode(const Wave *wave, const InstDesc *row, unsigned type) {
  /* v_div_scale exists to lift denormals. */
  if ((row->flags & INST_MOVES_BITS) || row->defs[1] == TYPE_MASK)
    return DENORMALS_KEPT;
  if ((row->kind == KIND_DOT && dot_keeps_all_denormals(wave->st)) ||
      (chooses_a_source(row) && !maximum_flushes_denormals(wave->st)))
    return DENORMALS_KEPT;
  if (row->flags & INST_FLUSHES)
    return DENORMALS_FLUSHED;
  return mode_for(wave, MODE_DENORM, type) | (row->kind == KIND_DIV_FMAS ? KEEPS_INPUTS : 0);
}

static void flush_sources(const Wave *wave, const InstDesc *row, Alu *alu) {
  for (unsigned i = 0; i < MAX_ALU_SOURCES; i++) {
    unsigned type = row->uses[i];
    if (is_float_type(type) && !(gt_denormal_mode(wave, row, type) & KEEPS_INPUTS)) {
      const uint32_t *source = alu->in.sources[i];
      flush(own_copy(alu, i), source, lane_count(alu), type);
    }
  }
}

static void flush_pairs(uint32_t *to, const uint32_t *from, unsigned count, unsigned type) {
  uint32_t exponent = type == TYPE_V2F16 ? 0x7c00 : 0x7f80;
  for (unsigned lane = 0; lane < count; lane++)
    to[lane] = from[lane] & pack16(from[lane] & exponent ? 0xffff : 0x8000,
                                   from[lane] >> 16 & exponent ? 0xffff : 0x8000);
}

/* A dot product's factors do not follow the modes. */
static bool flushes_factors(const Wave *wave, const InstDesc *row) {
  if (row->kind != KIND_DOT)
    return false;
  return row->uses[0] == TYPE_V2F16
             ? dot_flushes_narrow_denormals(wave->st)
             : row->uses[0] == TYPE_V2BF16 && dot_flushes_bfloat_denormals(wave->st);
}

/* An addend of 16 bits is flushed with the factors. */
static void flush_factors(const InstDesc *row, Alu *alu) {
  unsigned count = row->defs[0] == TYPE_F32 ? 2 : 3;
  for (unsigned i = 0; i < count; i++) {
    const uint32_t *source = alu->in.sources[i];
    flush_pairs(own_copy(alu, i), source, lane_count(alu), row->uses[0]);
  }
}

bool gt_has_short_range(const Wave *wave, unsigned opcode) {
  return (opcode == AMD_v_sin_f32 || opcode == AMD_v_cos_f32) && sine_has_short_range(wave->st);
}

/* Outside its range a sine is 0, and a cosine 1. */
static void limit_angles(Alu *alu) {
  const uint32_t *from = alu->in.sources[0];
  uint32_t *to = own_copy(alu, 0);
  for (unsigned lane = 0; lane < lane_count(alu); lane++) {
    float turns = float_of_bits(from[lane]);
    to[lane] = isfinite(turns) && fabsf(turns) > MOST_TURNS ? 0 : from[lane];
  }
}

static bool is_nan(const uint32_t *lane, FloatFormat format) {
  uint32_t size = lane[format.top] & (format.sign - 1);
  return size > format.exponent || (size == format.exponent && format.top && lane[0]);
}

static bool any_not_finite(const Alu *alu, FloatFormat format) {
  const uint32_t *tops = alu->results + format.top;
  uint32_t found = 0;
  for (unsigned lane = 0; lane < lane_count(alu); lane++)
    found |= (tops[lane] & format.exponent) == format.exponent;
  return found;
}

/* A NaN result is the first NaN source made quiet, or the default one, whatever the host gives. A
 * conversion keeps what it can of the payload. */
static void choose_nan(const InstDesc *row, Alu *alu, unsigned lane) {
  FloatFormat format = format_of(row->defs[0]);
  uint32_t *result = &alu->results[lane];
  if (!row->uses[1] && row->uses[0] != row->defs[0]) {
    result[format.top] |= format.quiet;
    return;
  }
  result[0] = 0;
  result[format.top] = format.exponent | format.quiet;
  for (unsigned i = 0; i < MAX_ALU_SOURCES; i++) {
    if (row->uses[i] != row->defs[0] || !is_nan(&alu->in.sources[i][lane], format))
      continue;
    const uint32_t *source = &alu->in.sources[i][lane];
    result[0] = source[0];
    result[format.top] = (source[format.top] & (2 * format.sign - 1)) | format.quiet;
    return;
  }
}

static void choose_nans(const InstDesc *row, Alu *alu) {
  FloatFormat format = format_of(row->defs[0]);
  if ((row->flags & INST_MOVES_BITS) || !any_not_finite(alu, format))
    return;
  FOR_EACH_LANE (lane, alu->lanes) {
    if (is_nan(&alu->results[lane], format))
      choose_nan(row, alu, (unsigned)lane);
  }
}

static double value_of(const uint32_t *lane, unsigned type) {
  if (type == TYPE_F64)
    return double_of_bits(lane[0] | (uint64_t)lane[MAX_LANES] << 32);
  return type == TYPE_F32 ? float_of_bits(lane[0]) : gt_half_value(lane[0]);
}

static void set_value(uint32_t *lane, unsigned type, double value) {
  if (type == TYPE_F64) {
    lane[0] = (uint32_t)bits_of_double(value);
    lane[MAX_LANES] = (uint32_t)(bits_of_double(value) >> 32);
  } else {
    lane[0] = type == TYPE_F32 ? bits_of_float((float)value) : gt_half_bits(value);
  }
}

void gt_modify_results(const Wave *wave, const McInst *inst, unsigned type, const Alu *alu,
                       uint32_t *results) {
  static const double factors[] = {
      [OMOD_NONE] = 1, [OMOD_TIMES_2] = 2, [OMOD_TIMES_4] = 4, [OMOD_HALVED] = 0.5};
  bool scales = inst->omod && !(wave->mode & MODE_IEEE) &&
                !(mode_for(wave, MODE_DENORM, type) & KEEPS_RESULTS);
  FOR_EACH_LANE (lane, alu->lanes) {
    double value = value_of(&results[lane], type);
    if (isnan(value) && !(alu->in.clamp && (wave->mode & MODE_DX10_CLAMP)))
      continue;
    if (scales)
      value = value == 0 ? 0 : value * factors[inst->omod];
    if (alu->in.clamp)
      value = value > 0 ? MIN(value, 1) : 0;
    set_value(&results[lane], type, value);
  }
}

/* False if the host rounds that way already. */
static bool start_rounding(const Wave *wave, unsigned type) {
  static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  unsigned mode = mode_for(wave, MODE_ROUND, type);
  return mode && fesetround(directions[mode]) == 0;
}

void gt_evaluate(const Wave *wave, const McInst *inst, unsigned opcode, Alu *alu) {
  const InstDesc *row = &gt_inst_descs[opcode];
  unsigned type = row->defs[0];
  if ((row->flags & INST_FLUSHES) || (~wave->mode >> MODE_DENORM & 15))
    flush_sources(wave, row, alu);
  if (flushes_factors(wave, row))
    flush_factors(row, alu);
  if (gt_has_short_range(wave, opcode))
    limit_angles(alu);
  bool rounds = is_float_type(type) && start_rounding(wave, type);
  wave->dispatch->host->lane_rows[opcode](&alu->in, alu->results, alu->flags);
  if (rounds)
    fesetround(FE_TONEAREST);
  if (type != TYPE_F32 && flushes_factors(wave, row))
    flush_pairs(alu->results, alu->results, lane_count(alu), row->uses[0]);
  if (!is_float_type(type))
    return;
  choose_nans(row, alu);
  if (inst->omod || alu->in.clamp)
    gt_modify_results(wave, inst, type, alu, alu->results);
  if (!(gt_denormal_mode(wave, row, type) & KEEPS_RESULTS))
    flush(alu->results, alu->results, lane_count(alu), type);
}

void gt_narrow_results(const Wave *wave, const InstDesc *row, Alu *alu) {
  bool rounds = start_rounding(wave, TYPE_F16);
  for (unsigned lane = 0; lane < lane_count(alu); lane++)
    alu->results[lane] = gt_half_bits(float_of_bits(alu->results[lane]));
  if (rounds)
    fesetround(FE_TONEAREST);
  if (!(gt_denormal_mode(wave, row, TYPE_F16) & KEEPS_RESULTS))
    flush(alu->results, alu->results, lane_count(alu), TYPE_F16);
}

void gt_widen_source(const Wave *wave, const InstDesc *row, Alu *alu, unsigned source) {
  const uint32_t *halves = alu->in.sources[source];
  uint32_t *floats = own_copy(alu, source);
  if (!(gt_denormal_mode(wave, row, TYPE_F16) & KEEPS_INPUTS)) {
    flush(floats, halves, lane_count(alu), TYPE_F16);
    halves = floats;
  }
  for (unsigned lane = 0; lane < lane_count(alu); lane++)
    floats[lane] = bits_of_float((float)gt_half_value(halves[lane]));
}
