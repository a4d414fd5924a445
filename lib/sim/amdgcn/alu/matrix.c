/* Matrix multiply-add: MFMA and WMMA. Both use every lane, whatever EXEC holds.
 * Sums of FP32 and FP64 inputs are chains of fused multiply-adds. Narrower products are summed in
 * FP64 and rounded once, since AMD does not say how the hardware rounds them. WMMA with 16-bit sums
 * rounds after every few products, and truncates BF16, as measured for AMD's rocjitsu
 * (ROCm/rocm-systems#12056). */
#include "sim/amdgcn/alu/elements.h"
#include "sim/amdgcn/alu/matrix_layout.h"

#include <assert.h>

enum { MAX_INPUTS = 2048, MAX_SUMS = 2048 };
enum { SOURCE_POSITIONS = 2, FIRST_SCALE = 3, SCALED_RUN = 32 };

/* ---- Elements ---- */

static uint64_t read_bits(const Wave *wave, const McOperand *operand, ElementPlace place,
                          unsigned bits) {
  if (operand->kind == MC_IMM)
    return operand->imm & low_mask(bits);
  return read_slot(&lanes_of(wave, operand->reg)[place.lane], place.slot, bits);
}

static uint64_t result_bits(const Multiply *m, double sum) {
  switch (m->shape.output) {
  case ELEMENT_I32:
    return fit_signed((int64_t)sum, 32, m->inst->flags & MC_CLAMP);
  case ELEMENT_F16:
    return gt_half_bits(sum);
  case ELEMENT_BF16:
    return truncated_bfloat_bits(sum);
  case ELEMENT_F32:
    return bits_of_float((float)sum);
  default:
    return bits_of_double(sum);
  }
}

static bool has_16_bit_inputs(const Multiply *m) {
  return m->shape.input == ELEMENT_F16 || m->shape.input == ELEMENT_BF16;
}

/* Whether denormal factors become zero. CDNA2 flushes those of 16 bits, and RDNA3 those of BF16. */
static bool flushes_input(const Multiply *m) {
  const gputd_subtarget *st = m->wave->st;
  if (m->shape.input == ELEMENT_F32)
    return !(m->wave->mode >> MODE_DENORM & 1);
  return (has_16_bit_inputs(m) && mfma_flushes_narrow_denormals(st)) ||
         (m->shape.input == ELEMENT_BF16 && dot_flushes_bfloat_denormals(st));
}

/* Whether a denormal addend or result becomes zero. */
static bool flushes_sum(const Multiply *m) {
  if (!has_16_bit_inputs(m) || m->shape.output == ELEMENT_F16)
    return false;
  return m->is_mfma ? mfma_flushes_narrow_denormals(m->wave->st)
                    : !dot_keeps_all_denormals(m->wave->st);
}

static double flushed(double value, unsigned element) {
  return fabs(value) < (element == ELEMENT_F16 ? 0x1p-14 : 0x1p-126) ? copysign(0, value) : value;
}

/* With FP64, CDNA3 reads the bits of BLGP as the signs of the sources. */
static bool negates(const Multiply *m, unsigned source, unsigned slot) {
  if (m->is_mfma)
    return m->shape.input == ELEMENT_F64 && mfma_negates_doubles(m->wave->st) &&
           m->inst->matrix.blgp >> source & 1;
  return m->inst->uses[source == SOURCE_C ? sum_use(desc_of(m->inst)) : source].mods &
         (source != SOURCE_C && slot % 2 ? MOD_NEG_HIGH : MOD_NEG);
}

static double read_input(const Multiply *m, unsigned source, ElementPlace place) {
  const McOperand *operand = &m->inst->uses[source];
  unsigned element = gt_mc_input_element(m->inst, source);
  uint64_t bits = read_bits(m->wave, operand, place, gt_mc_element_bits(element));
  if (m->shape.output == ELEMENT_I32)
    return m->is_mfma || operand->mods & MOD_NEG
               ? (double)sign_extend(bits, gt_mc_element_bits(element))
               : (double)bits;
  double value = element_value(m->wave->st, bits, element);
  if (m->flushes_inputs)
    value = flushed(value, element);
  return negates(m, source, place.slot) ? -value : value;
}

static double read_addend(const Multiply *m, ElementPlace place) {
  const McOperand *operand = &m->inst->uses[sum_use(desc_of(m->inst))];
  uint64_t bits = read_bits(m->wave, operand, place, gt_mc_element_bits(m->shape.output));
  if (m->shape.output == ELEMENT_I32)
    return (double)sign_extend(bits, 32);
  double value = element_value(m->wave->st, bits, m->shape.output);
  if (flushes_sum(m))
    value = flushed(value, ELEMENT_F32);
  if (operand->mods & MOD_NEG_HIGH)
    value = fabs(value);
  return negates(m, SOURCE_C, place.slot) ? -value : value;
}

/* ---- The product ---- */

/* An index register has room for several sets of positions. MFMA heeds abid only if cbsz is 0. */
static unsigned first_position(const Multiply *m) {
  unsigned set =
      m->is_mfma ? (m->inst->matrix.cbsz ? 0 : m->inst->matrix.abid) : (unsigned)m->inst->imm;
  unsigned per_lane = 32 * m->inst->uses[SOURCE_A].dwords / gt_mc_element_bits(m->shape.input);
  return set * per_lane % 16;
}

/* Of each four elements, two are there, and two bits for each say which they are. */
static void read_sparse_line(const Multiply *m, unsigned line, double *out) {
  for (unsigned k = 0; k < m->shape.depth; k += 2) {
    ElementPlace place = gt_input_place(m, SOURCE_A, 0, line, k);
    place.slot /= 2;
    ElementPlace of_position = {place.lane, first_position(m) + place.slot};
    uint64_t position = read_bits(m->wave, &m->inst->uses[SOURCE_POSITIONS], of_position, 2);
    out[k / 4 * 4 + position] += read_input(m, SOURCE_A, place);
  }
}

static double scale_of(const Multiply *m, unsigned source, unsigned line, unsigned k) {
  ElementPlace place = {k / SCALED_RUN * m->shape.side + line,
                        m->inst->matrix.abid >> 2 * source & 3};
  return gt_scale_value(
      (uint32_t)read_bits(m->wave, &m->inst->uses[FIRST_SCALE + source], place, 8));
}

static void read_line(const Multiply *m, unsigned source, unsigned block, unsigned line,
                      double *out) {
  bool is_scaled = m->inst->num_uses > FIRST_SCALE + 1;
  for (unsigned k = 0; k < m->shape.depth; k++) {
    out[k] = read_input(m, source, gt_input_place(m, source, block, line, k));
    if (is_scaled)
      out[k] *= scale_of(m, source, line, k);
  }
}

/* `out` starts as zeros, and gets each line's elements in turn, block after block. */
static void read_inputs(const Multiply *m, unsigned source, double out[MAX_INPUTS]) {
  for (unsigned i = 0; i < m->shape.blocks * m->shape.side; i++, out += m->shape.depth) {
    if (m->shape.is_sparse && source == SOURCE_A)
      read_sparse_line(m, i, out);
    else
      read_line(m, source, i / m->shape.side, i % m->shape.side, out);
  }
}

static double add_products(const Multiply *m, const double *row, const double *column, double sum) {
  bool is_narrow = gt_mc_element_bits(m->shape.output) == 16;
  unsigned products_per_step = m->is_dense ? 4 : 2;
  for (unsigned k = 0; k < m->shape.depth; k++) {
    if (m->shape.input == ELEMENT_F64)
      sum = fma(row[k], column[k], sum);
    else if (m->shape.input == ELEMENT_F32)
      sum = fmaf((float)row[k], (float)column[k], (float)sum);
    else
      sum += row[k] * column[k];
    if (is_narrow && (k + 1) % products_per_step == 0)
      sum = element_value(m->wave->st, result_bits(m, sum), m->shape.output);
  }
  return flushes_sum(m) ? flushed(sum, ELEMENT_F32) : sum;
}

/* On RDNA3 each group of 16 lanes makes its sums from its own copy of the inputs. The manual wants
 * the copies equal, but rocWMMA gives each its own order of the depth, and rocjitsu reads them so.
 */
static unsigned count_copies(const Multiply *m) {
  return m->is_mfma || m->is_dense ? 1 : m->wave->st->wave_size / GROUP_LANES;
}

static void find_sums_of_copy(const Multiply *m, double sums[MAX_SUMS]) {
  double a[MAX_INPUTS] = {0}, b[MAX_INPUTS] = {0};
  size_t side = m->shape.side, depth = m->shape.depth, count = side * side * m->shape.blocks;
  assert(side * depth * m->shape.blocks <= MAX_INPUTS && count <= MAX_SUMS);
  read_inputs(m, SOURCE_A, a);
  read_inputs(m, SOURCE_B, b);
  for (unsigned i = 0; i < count; i++) {
    ElementPlace place = gt_sum_place(m, i);
    size_t column = i / side / side * side + i % side;
    if (place.lane / GROUP_LANES % count_copies(m) == m->copy)
      sums[i] = add_products(m, &a[i / side * depth], &b[column * depth], read_addend(m, place));
  }
}

static void multiply(Multiply *m) {
  m->flushes_inputs = flushes_input(m);
  double sums[MAX_SUMS] = {0};
  for (m->copy = 0; m->copy < count_copies(m); m->copy++)
    find_sums_of_copy(m, sums);
  unsigned count = (unsigned)m->shape.side * m->shape.side * m->shape.blocks;
  const McOperand *result = &m->inst->defs[0];
  for (unsigned i = 0; i < count; i++) {
    ElementPlace place = gt_sum_place(m, i);
    write_slot(&lanes_of(m->wave, result->reg)[place.lane], place.slot,
               gt_mc_element_bits(m->shape.output), result_bits(m, sums[i]));
  }
  for (unsigned i = 0; i < result->dwords; i++)
    mark_written(m->wave, result->reg + i, m->wave->all_lanes, 0);
}

void gt_sim_mfma(Wave *wave, const Op *op) {
  const McInst *inst = &op->inst;
  MatrixShape shape = op->desc->matrix;
  bool can_broadcast = !shape.is_sparse && shape.input != ELEMENT_CHOSEN;
  if (can_broadcast &&
      (1U << inst->matrix.cbsz > shape.blocks || inst->matrix.abid >> inst->matrix.cbsz))
    gt_fault(&wave->state, NO_LANE, "broadcasts block %u of each %u, and has %u", inst->matrix.abid,
             1U << inst->matrix.cbsz, shape.blocks);
  multiply(&(Multiply){wave, inst, shape, .is_mfma = true});
}

void gt_sim_wmma(Wave *wave, const Op *op) {
  multiply(
      &(Multiply){wave, &op->inst, op->desc->matrix, .is_dense = has_dense_wmma_tiles(wave->st)});
}
