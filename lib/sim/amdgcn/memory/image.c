/* The image instructions that take no sampler. */
#include "sim/amdgcn/alu/rows.h"
#include "sim/amdgcn/memory/image_operands.h"
#include "sim/races/races.h"

typedef struct TexelPlace {
  int64_t position[3];
  uint32_t part; /* A level, or a sample. */
} TexelPlace;

static TexelPlace read_place(const ImageAccess *access, unsigned lane) {
  unsigned count = num_coordinates(&access->image);
  TexelPlace place = {.part = gt_address_word(access, lane, count)};
  for (unsigned axis = 0; axis < count; axis++)
    place.position[axis] = gt_address_word(access, lane, axis);
  return place;
}

static Texel load_colour(const ImageAccess *access, unsigned lane, TexelPlace place) {
  Image part;
  Texel channels = {0};
  if (gt_image_part(&access->image, place.part, &part))
    channels = gt_load_texel(by_lane(access, &part, lane), place.position, channels);
  return gt_texel_to_colour(&access->image, channels);
}

/* Of the aligned group of four that holds the sample named, as LLVM's
 * AMDGPUImageIntrinsicOptimizer takes it. */
static Texel gather_samples(const ImageAccess *access, unsigned lane, TexelPlace place) {
  Texel gathered;
  uint32_t first = (uint32_t)align_down(place.part, COUNT_OF(gathered.values));
  for (unsigned i = 0; i < COUNT_OF(gathered.values); i++) {
    place.part = first + i;
    gathered.values[i] = load_colour(access, lane, place).values[gathered_component(access)];
  }
  return gathered;
}

void gt_sim_image_load(Wave *wave, const Op *op) {
  ImageAccess access;
  if (!gt_begin_image_access(&access, wave, op))
    return;
  FOR_EACH_LANE (lane, wave->exec) {
    TexelPlace place = read_place(&access, lane);
    Texel colour = (gt_gathers(&access) ? gather_samples : load_colour)(&access, lane, place);
    gt_write_colour(&access, lane, colour, register_kind(&access.image));
  }
}

void gt_sim_image_store(Wave *wave, const Op *op) {
  ImageAccess access;
  if (!gt_begin_image_access(&access, wave, op))
    return;
  FOR_EACH_LANE (lane, wave->exec) {
    TexelPlace place = read_place(&access, lane);
    Image part;
    if (gt_image_part(&access.image, place.part, &part))
      gt_store_texel(by_lane(&access, &part, lane), place.position, gt_read_colour(&access, lane));
  }
}

/* A row names the operation on 32 bits. Those on 64 follow them, in the same order. */
static AtomicRow *atomic_row(Wave *wave, const Op *op, unsigned dwords) {
  unsigned atomic = op->desc->atomic;
  if (dwords != 1 && (dwords != 2 || atomic >= ATOMIC_swap_b64))
    gt_sim_unsupported(wave, op);
  return gt_atomic_rows[dwords == 1 ? atomic : atomic - ATOMIC_swap_b32 + ATOMIC_swap_b64];
}

/* Returns the old value, which is 0 outside the image. The expected one follows the data. */
static uint64_t update_texel(const ImageAccess *access, unsigned lane, AtomicRow *row) {
  Wave *wave = access->wave;
  TexelPlace place = read_place(access, lane);
  uint64_t address, old = 0, expected = 0;
  Image part;
  if (!gt_image_part(&access->image, place.part, &part) ||
      !gt_texel_address(&part, place.position, &address))
    return 0;
  unsigned bytes = texel_bytes(&part);
  McOperand operand = mc_register(access->inst->uses[USE_DATA].reg, bytes / 4);
  uint64_t data = lane_value(wave, &operand, lane);
  operand.reg += operand.dwords;
  if (is_compare_and_swap(desc_of(access->inst)))
    expected = lane_value(wave, &operand, lane);
  gt_check_texel_races(&wave->state, lane, site_of(wave, wave->op), UPDATES, address, NULL, bytes);
  copy_memory(wave, (int)lane, address, &old, bytes, false);
  uint64_t updated = row(old, data, expected);
  copy_memory(wave, (int)lane, address, &updated, bytes, true);
  record_lane(&wave->state, PATH_TEXTURE, lane, address, bytes, ACCESS_WRITE);
  return old;
}

void gt_sim_image_atomic(Wave *wave, const Op *op) {
  ImageAccess access;
  if (!gt_begin_image_access(&access, wave, op))
    return;
  unsigned dwords = op->inst.uses[USE_DATA].dwords >> is_compare_and_swap(op->desc);
  AtomicRow *row = atomic_row(wave, op, dwords);
  if (texel_bytes(&access.image) != 4 * dwords)
    gt_fault(&wave->state, NO_LANE, "updates a texel that does not have %u bits", 32 * dwords);
  gt_await_turn(&wave->state);
  LaneData results = {0};
  FOR_EACH_LANE (lane, wave->exec) {
    uint64_t old = update_texel(&access, lane, row);
    results.dwords[lane] = (uint32_t)old;
    results.dwords[MAX_LANES + lane] = (uint32_t)(old >> 32);
  }
  McOperand result = mc_register(op->inst.defs[0].reg, dwords);
  if (op->inst.num_defs)
    gt_write_loaded(wave, &result, &results);
}

/* The sizes, which are 0 for a level that the image lacks, and the number of levels. */
void gt_sim_image_size(Wave *wave, const Op *op) {
  ImageAccess access;
  if (!gt_begin_image_access(&access, wave, op))
    return;
  unsigned levels = num_levels(&access.image);
  FOR_EACH_LANE (lane, wave->exec) {
    uint32_t number = gt_address_word(&access, lane, 0);
    Image level = number < levels ? gt_image_level(&access.image, number) : (Image){0};
    gt_write_colour(&access, lane, (Texel){{level.size[0], level.size[1], level.size[2], levels}},
                    CHANNEL_UINT);
  }
}
