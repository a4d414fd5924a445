#include "sim/amdgcn/alu/matrix_layout.h"

/* BLGP: the group of 16 lanes from which each group takes its B. */
static unsigned permuted_lane(unsigned lane, unsigned pattern) {
  static const uint8_t groups[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                       {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
  return groups[pattern % 8][lane / GROUP_LANES] * GROUP_LANES + lane % GROUP_LANES;
}

static ElementPlace mfma_input(const Multiply *m, unsigned source, unsigned block, unsigned line,
                               unsigned k) {
  MatrixShape shape = m->shape;
  bool moves = shape.input != ELEMENT_F64 && shape.input != ELEMENT_CHOSEN && !shape.is_sparse;
  if (moves && source == SOURCE_A)
    block = (block & ~(unsigned)low_mask(m->inst->matrix.cbsz)) | m->inst->matrix.abid;
  unsigned per_lane = shape.side * shape.depth * shape.blocks / MAX_LANES;
  /* An operand of eight registers is laid out as two of four, each with half of the depth. */
  unsigned run = m->inst->uses[source].dwords == 8 ? per_lane / 2 : per_lane;
  unsigned groups = shape.depth / per_lane;
  unsigned lane = (k / run % groups * shape.blocks + block) * shape.side + line;
  if (moves && source == SOURCE_B)
    lane = permuted_lane(lane, m->inst->matrix.blgp);
  return (ElementPlace){lane, k / run / groups * run + k % run};
}

/* A lane holds a column of a band of rows. Small blocks lie side by side, then bands do, and what
 * the lanes have no room for follows in further registers. */
static ElementPlace mfma_sum(const Multiply *m, unsigned block, unsigned row, unsigned column) {
  unsigned side = m->shape.side;
  unsigned height = m->shape.output == ELEMENT_F64 ? 1 : 4;
  unsigned blocks_abreast = MAX(MAX_LANES * height / (side * side), 1);
  unsigned bands_abreast = MAX_LANES / side / blocks_abreast;
  unsigned band = row / height;
  return (ElementPlace){(band % bands_abreast * blocks_abreast + block % blocks_abreast) * side +
                            column,
                        block / blocks_abreast * side * side / MAX_LANES +
                            band / bands_abreast * height + row % height};
}

/* RDNA4 deals out the quarters of a line to the halves of a wave32, two to each. A wave64 has the
 * second of those 32 lanes later, unless that would leave less than a dword in each lane. */
static ElementPlace dense_place(unsigned line, unsigned k, unsigned depth, bool alternates,
                                bool is_wide) {
  unsigned run = depth / 4, quarter = k / run;
  unsigned half = alternates ? quarter % 2 : quarter / 2;
  unsigned second = alternates ? quarter / 2 : quarter % 2;
  return (ElementPlace){line + GROUP_LANES * half + (is_wide ? 32 * second : 0),
                        (is_wide ? 0 : run * second) + k % run};
}

static bool is_wave64(const Multiply *m) {
  return m->wave->st->wave_size == MAX_LANES;
}

static ElementPlace wmma_input(const Multiply *m, unsigned source, unsigned line, unsigned k) {
  if (!m->is_dense)
    return (ElementPlace){m->copy * GROUP_LANES + line, k};
  bool is_small = desc_of(m->inst)->uses[source] == TYPE_TILE_4;
  return dense_place(line, k, m->shape.depth, gt_mc_element_bits(m->shape.input) == 16,
                     is_wave64(m) && !is_small);
}

ElementPlace gt_input_place(const Multiply *m, unsigned source, unsigned block, unsigned line,
                            unsigned k) {
  return m->is_mfma ? mfma_input(m, source, block, line, k) : wmma_input(m, source, line, k);
}

static ElementPlace wmma_sum(const Multiply *m, unsigned row, unsigned column) {
  if (m->is_dense)
    return dense_place(column, row, m->shape.side, false, is_wave64(m));
  unsigned groups = m->wave->st->wave_size / GROUP_LANES;
  ElementPlace place = {row % groups * GROUP_LANES + column, row / groups};
  if (gt_mc_element_bits(m->shape.output) == 16)
    place.slot = 2 * place.slot + (m->inst->defs[0].mods & MOD_HIGH ? 1 : 0);
  return place;
}

ElementPlace gt_sum_place(const Multiply *m, unsigned index) {
  unsigned side = m->shape.side;
  unsigned row = index / side % side;
  return m->is_mfma ? mfma_sum(m, index / side / side, row, index % side)
                    : wmma_sum(m, row, index % side);
}
