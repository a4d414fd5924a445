/* Conversions to and from small floats. They keep denormals and round to nearest in every mode. */
#include "sim/amdgcn/alu/alu.h"
#include "sim/amdgcn/alu/elements.h"

enum { MAX_RESULT_DWORDS = 32 };

typedef struct Converter {
  Wave *wave;
  const McInst *inst;
  Conversion shape;
  unsigned num_data;                  /* The sources that hold elements. */
  unsigned first_read, first_written; /* Slots. */
  Alu alu;                            /* Its sources, and the lanes that get a result. */
} Converter;

static void find_slots(Converter *c) {
  unsigned part = (unsigned)c->inst->imm;
  switch (desc_of(c->inst)->imm_syntax) {
  case IMM_BYTE_TO_WORD:
    c->first_read = part % 4;
    c->first_written = part / 4;
    break;
  case IMM_RESULT_BYTE:
  case IMM_RESULT_WORD:
    c->first_written = part * c->shape.count;
    break;
  default:
    c->first_read = part * c->shape.count;
  }
}

static uint32_t source_dword(const Converter *c, unsigned source, unsigned lane) {
  return c->alu.in.sources[source][lane];
}

static uint32_t result_bits(const Converter *c, double value, uint32_t random) {
  if (c->shape.to == ELEMENT_F32)
    return bits_of_float((float)value);
  Narrowing how = {c->wave->mode & MODE_SATURATES, c->shape.is_stochastic, random};
  return gt_small_bits(value, small_format(c->wave->st, c->shape.to), how);
}

static void convert_lane(const Converter *c, unsigned lane, uint32_t *result) {
  Conversion shape = c->shape;
  unsigned from_bits = gt_mc_element_bits(shape.from), to_bits = gt_mc_element_bits(shape.to);
  uint32_t random = shape.is_stochastic ? source_dword(c, c->num_data, lane) : 0;
  double scale = 1;
  if (shape.is_scaled)
    scale = gt_scale_value(source_dword(c, c->num_data + shape.is_stochastic, lane) >> 23 & 255);
  for (unsigned i = 0; i < shape.count; i++, random = next_random(random)) {
    const uint32_t *source = &c->alu.in.sources[i % c->num_data][lane];
    double value = element_value(
        c->wave->st, read_slot(source, c->first_read + i / c->num_data, from_bits), shape.from);
    value = to_bits > from_bits ? value * scale : value / scale;
    write_slot(result, c->first_written + i, to_bits, result_bits(c, value, random));
  }
}

/* One element that was never written does not spoil its neighbours. */
static uint64_t undefined_lanes(const Converter *c) {
  uint64_t undefined = c->shape.count <= 2 ? UINT64_MAX : 0;
  for (unsigned i = 0; i < c->num_data; i++)
    undefined &= c->alu.undefined[i][0] & c->alu.undefined[i][1];
  if (desc_of(c->inst)->flags & INST_ACCUMULATES)
    undefined &= undefined_in(c->wave, c->inst->defs[0].reg);
  return undefined;
}

void gt_sim_convert(Wave *wave, const Op *op) {
  const McOperand *def = &op->inst.defs[0];
  Converter c = {.wave = wave, .inst = &op->inst, .shape = op->desc->conversion};
  c.num_data = op->inst.num_uses - c.shape.is_scaled - c.shape.is_stochastic -
               (op->desc->flags & INST_ACCUMULATES ? 1U : 0U);
  find_slots(&c);
  gt_fetch_sources(wave, op, wave->exec, &c.alu);
  uint32_t results[MAX_RESULT_DWORDS][MAX_LANES];
  memcpy(results, lanes_of(wave, def->reg), def->dwords * sizeof results[0]);
  FOR_EACH_LANE (lane, c.alu.lanes) {
    convert_lane(&c, lane, &results[0][0] + lane);
  }
  if (op->inst.omod || c.alu.in.clamp)
    gt_modify_results(wave, &op->inst, TYPE_F32, &c.alu, results[0]);
  uint64_t undefined = undefined_lanes(&c);
  memcpy(lanes_of(wave, def->reg), results, def->dwords * sizeof results[0]);
  for (unsigned i = 0; i < def->dwords; i++)
    mark_written(wave, def->reg + i, c.alu.lanes, undefined);
}
