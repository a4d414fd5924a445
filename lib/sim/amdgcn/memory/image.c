/* The image instructions. */
#include "sim/images/access.h"

#include "isa/amdgcn/encoding/format.h"
#include "sim/amdgcn/alu/rows.h"
#include "sim/amdgcn/memory/access.h"
#include "sim/arithmetic.h"
#include "target/properties.h"

#include <assert.h>

enum { USE_ADDRESS, USE_IMAGE, USE_SAMPLER, USE_DATA };
enum { MAX_ADDRESS_REGS = 10 };

typedef struct ImageAccess {
  Wave *wave;
  const McInst *inst;
  Image image;
  unsigned first_reg; /* The one with the first coordinate. */
  unsigned num_words; /* The coordinates, and any level. */
  uint16_t address_regs[MAX_ADDRESS_REGS];
} ImageAccess;

static void read_descriptor(Wave *wave, const McOperand *operand, uint32_t *words) {
  for (unsigned i = 0; i < operand->dwords; i++) {
    McOperand word = mc_register(operand->reg + i, 1);
    words[i] = (uint32_t)defined_scalar(wave, &word, "a descriptor");
  }
}

/* A bias and gradients come first. Before gfx10, only the descriptor tells how many. */
static unsigned dwords_before_coordinates(const ImageAccess *access) {
  McInst shaped = *access->inst;
  shaped.image.dim = access->image.dim & 7;
  return gt_mc_dwords_before_coordinates(access->wave->st, &shaped);
}

static void find_address_regs(ImageAccess *access, unsigned count) {
  const McInst *inst = access->inst;
  Wave *wave = access->wave;
  access->num_words = count;
  access->first_reg = dwords_before_coordinates(access);
  unsigned num_regs = access->first_reg + (inst->flags & MC_A16 ? (count + 1) / 2 : count);
  assert(num_regs <= MAX_ADDRESS_REGS && "six gradients, three coordinates and a level");
  for (unsigned i = 0; i < num_regs; i++) {
    unsigned reg = REG_VGPR0 + gt_mc_address_register(inst, i);
    if (reg >= REG_AGPR0 || !gt_is_allocated(wave->dispatch, reg, 1))
      gt_fault(&wave->state, NO_LANE, "has a coordinate outside the kernel's registers");
    access->address_regs[i] = (uint16_t)reg;
    McOperand word = mc_register(reg, 1);
    gt_check_read(wave, reg);
    require_defined_lanes(wave, &word, "a coordinate");
  }
}

/* Older instructions say only whether they have a layer, and leave the rest to the descriptor. */
static bool suits_image(const ImageAccess *access) {
  unsigned dim = access->inst->image.dim;
  if (images_name_their_shape(access->wave->st))
    return dim == access->image.dim;
  return (dim == DIM_1D_ARRAY) == has_layers(&access->image);
}

static ImageAccess begin(Wave *wave, const Op *op) {
  ImageAccess access = {.wave = wave, .inst = &op->inst};
  uint32_t words[IMAGE_DWORDS] = {0};
  read_descriptor(wave, &op->inst.uses[USE_IMAGE], words);
  const char *problem = gt_image_read(wave->st, words, &access.image);
  if (problem)
    gt_fault(&wave->state, NO_LANE, "cannot use its image: %s", problem);
  bool is_query = op->desc->kind == KIND_IMAGE_QUERY;
  if (!is_query && !suits_image(&access))
    gt_fault(&wave->state, NO_LANE, "has other dimensions than its image");
  find_address_regs(&access, (is_query ? 0 : num_coordinates(&access.image)) +
                                 (op->desc->flags & INST_TAKES_LEVEL ? 1 : 0));
  return access;
}

/* Counts from one of the address's registers, in words of 16 bits or 32. */
static uint32_t word_from(const ImageAccess *access, unsigned lane, unsigned reg, unsigned index,
                          bool are_halves) {
  if (!are_halves)
    return lanes_of(access->wave, access->address_regs[reg + index])[lane];
  uint32_t pair = lanes_of(access->wave, access->address_regs[reg + index / 2])[lane];
  return pair >> index % 2 * 16 & 0xffff;
}

static uint32_t address_word(const ImageAccess *access, unsigned lane, unsigned index) {
  if (index >= access->num_words)
    return 0;
  return word_from(access, lane, access->first_reg, index, access->inst->flags & MC_A16);
}

/* False if the lane names a level that the image lacks. */
static bool read_position(const ImageAccess *access, unsigned lane, Image *level,
                          int64_t position[3]) {
  unsigned count = num_coordinates(&access->image);
  for (unsigned axis = 0; axis < 3; axis++)
    position[axis] = axis < count ? address_word(access, lane, axis) : 0;
  uint32_t number = address_word(access, lane, count);
  if (number >= num_levels(&access->image))
    return false;
  *level = gt_image_level(&access->image, number);
  return true;
}

static TexelAccess by_lane(const ImageAccess *access, const Image *image, unsigned lane) {
  const Wave *wave = access->wave;
  return (TexelAccess){&wave->state, image, site_of(wave, wave->op), lane};
}

static bool has_trait(const ImageAccess *access, unsigned traits) {
  return desc_of(access->inst)->image_traits & traits;
}

static unsigned component_bits(const ImageAccess *access) {
  return access->inst->flags & MC_D16 ? 16 : 32;
}

static unsigned components_per_register(const ImageAccess *access) {
  return gt_has_feature(access->wave->st, FEATURE_UNPACKED_D16_VMEM) ? 1
                                                                     : 32 / component_bits(access);
}

/* The registers hold only the components that the mask names, or all four that were gathered. */
static void write_result(const ImageAccess *access, unsigned lane, Texel colour, ChannelKind kind) {
  const McOperand *result = &access->inst->defs[0];
  unsigned bits = component_bits(access), per_register = components_per_register(access);
  uint32_t words[4] = {0};
  for (unsigned i = 0, slot = 0; i < 4; i++) {
    if (!(access->inst->image.dmask >> i & 1) && !has_trait(access, IMAGE_GATHERS))
      continue;
    words[slot / per_register] |= gt_channel_bits(colour.values[i], bits, kind)
                                  << slot % per_register * bits;
    slot++;
  }
  for (unsigned i = 0; i < result->dwords; i++) {
    lanes_of(access->wave, result->reg + i)[lane] = words[i];
    mark_written(access->wave, result->reg + i, UINT64_C(1) << lane, 0);
  }
}

static void write_channels(const ImageAccess *access, unsigned lane, Texel channels) {
  write_result(access, lane, gt_texel_to_colour(&access->image, channels),
               register_kind(&access->image));
}

static Texel read_colour(const ImageAccess *access, unsigned lane) {
  unsigned bits = component_bits(access), per_register = components_per_register(access);
  bool repeats_first = gt_has_feature(access->wave->st, FEATURE_DEFAULT_COMPONENT_BROADCAST);
  Texel colour = {0};
  for (unsigned i = 0, slot = 0; i < 4; i++) {
    bool is_given = access->inst->image.dmask >> i & 1;
    if (!is_given && !repeats_first)
      continue;
    unsigned from = is_given ? slot++ : 0;
    uint32_t word =
        lanes_of(access->wave, access->inst->uses[USE_DATA].reg + from / per_register)[lane];
    colour.values[i] = gt_channel_value(word >> from % per_register * bits & low_mask(bits), bits,
                                        register_kind(&access->image));
  }
  return colour;
}

void gt_sim_image_load(Wave *wave, const Op *op) {
  if (!wave->exec)
    return;
  ImageAccess access = begin(wave, op);
  FOR_EACH_LANE (lane, wave->exec) {
    int64_t position[3];
    Image level;
    Texel channels = {0};
    if (read_position(&access, lane, &level, position))
      channels = gt_load_texel(by_lane(&access, &level, lane), position, channels);
    write_channels(&access, lane, channels);
  }
}

void gt_sim_image_store(Wave *wave, const Op *op) {
  if (!wave->exec)
    return;
  ImageAccess access = begin(wave, op);
  FOR_EACH_LANE (lane, wave->exec) {
    int64_t position[3];
    Image level;
    if (read_position(&access, lane, &level, position))
      gt_store_texel(by_lane(&access, &level, lane), position, read_colour(&access, lane));
  }
}

/* Returns the old value, which is 0 outside the image. */
static uint32_t update_texel(const ImageAccess *access, unsigned lane) {
  Wave *wave = access->wave;
  const InstDesc *desc = desc_of(access->inst);
  int64_t position[3];
  uint64_t address;
  Image level;
  if (!read_position(access, lane, &level, position) ||
      !gt_texel_address(&level, position, &address))
    return 0;
  const uint32_t *data = &lanes_of(wave, access->inst->uses[USE_DATA].reg)[lane];
  uint32_t old, expected = is_compare_and_swap(desc) ? data[MAX_LANES] : 0;
  copy_memory(wave, (int)lane, address, &old, sizeof old, false);
  uint32_t updated = (uint32_t)gt_atomic_rows[desc->atomic](old, data[0], expected);
  copy_memory(wave, (int)lane, address, &updated, sizeof updated, true);
  record_lane(&wave->state, PATH_TEXTURE, lane, address, sizeof old, ACCESS_WRITE);
  return old;
}

/* The race check does not see these. */
void gt_sim_image_atomic(Wave *wave, const Op *op) {
  if (!wave->exec)
    return;
  ImageAccess access = begin(wave, op);
  if (op->inst.uses[USE_DATA].dwords != 1U + is_compare_and_swap(op->desc))
    gt_sim_unsupported(wave, op); /* No image here has texels of 64 bits. */
  if (texel_bytes(&access.image) != sizeof(uint32_t))
    gt_fault(&wave->state, NO_LANE, "updates a texel that does not have 32 bits");
  gt_await_turn(&wave->state);
  LaneData results = {0};
  FOR_EACH_LANE (lane, wave->exec) {
    results.dwords[lane] = update_texel(&access, lane);
  }
  if (op->inst.num_defs)
    gt_write_loaded(wave, &(McOperand){.reg = op->inst.defs[0].reg, .dwords = 1}, &results);
}

/* The sizes, and the number of levels. */
void gt_sim_image_size(Wave *wave, const Op *op) {
  if (!wave->exec)
    return;
  ImageAccess access = begin(wave, op);
  unsigned levels = num_levels(&access.image);
  FOR_EACH_LANE (lane, wave->exec) {
    uint32_t number = address_word(&access, lane, 0);
    if (number >= levels)
      gt_fault(&wave->state, (int)lane, "asks for the size of a level that its image lacks");
    Image level = gt_image_level(&access.image, number);
    write_result(&access, lane, (Texel){{level.size[0], level.size[1], level.size[2], levels}},
                 CHANNEL_UINT);
  }
}

static float float_of_word(uint32_t bits, bool is_half) {
  return is_half ? (float)gt_half_value(bits) : float_of_bits(bits);
}

static float address_float(const ImageAccess *access, unsigned lane, unsigned index) {
  return float_of_word(address_word(access, lane, index), access->inst->flags & MC_A16);
}

/* Each direction has half of the registers before the coordinates. */
static Gradients read_gradients(const ImageAccess *access, unsigned lane) {
  bool are_halves = gt_mc_has_half_gradients(access->wave->st, access->inst);
  Gradients gradients = {0};
  for (unsigned direction = 0; direction < COUNT_OF(gradients.along); direction++) {
    for (unsigned axis = 0; axis < num_axes(&access->image); axis++) {
      uint32_t bits = word_from(access, lane, direction * access->first_reg / 2, axis, are_halves);
      gradients.along[direction][axis] = float_of_word(bits, are_halves);
    }
  }
  return gradients;
}

/* After the coordinates comes the level, or with gradients the least level. */
static void sample(const ImageAccess *access, Sampler sampler, unsigned lane) {
  const Image *image = &access->image;
  SamplePoint point = {0};
  for (unsigned axis = 0; axis < num_coordinates(image); axis++)
    point.coordinates[axis] = address_float(access, lane, axis);
  float last = address_float(access, lane, num_coordinates(image));
  if (has_trait(access, IMAGE_GRADIENTS)) {
    Gradients gradients = read_gradients(access, lane);
    point.level = gt_level_of_gradients(image, &sampler, &gradients);
    sampler.least_level = fmaxf(sampler.least_level, last);
  } else if (has_trait(access, IMAGE_AT_LEVEL)) {
    point.level = last;
  }
  TexelAccess texels = by_lane(access, image, lane);
  if (!has_trait(access, IMAGE_GATHERS)) {
    write_channels(access, lane, gt_sample_texel(texels, &sampler, point));
    return;
  }
  unsigned component = count_trailing_zeros(access->inst->image.dmask | 1U << 3);
  write_result(access, lane, gt_gather_texels(texels, &sampler, point, component),
               register_kind(image));
}

/* A chip with no other kind of sample reads level 0. Elsewhere the level of detail changes nothing
 * if one level is read, with one filter. */
static bool needs_derivatives(const ImageAccess *access, const Sampler *sampler) {
  if (has_trait(access, IMAGE_AT_LEVEL | IMAGE_GRADIENTS) ||
      !gt_has_feature(access->wave->st, FEATURE_EXTENDED_IMAGE_INSTS))
    return false;
  return (num_levels(&access->image) > 1 && sampler->mip_filter != GPUTD_MIP_NONE) ||
         sampler->is_linear[0] != sampler->is_linear[1];
}

/* Gathers too. */
void gt_sim_image_sample(Wave *wave, const Op *op) {
  if (!wave->exec)
    return;
  ImageAccess access = begin(wave, op);
  uint32_t words[GPUTD_SAMPLER_DWORDS] = {0};
  read_descriptor(wave, &op->inst.uses[USE_SAMPLER], words);
  Sampler sampler;
  const char *problem = gt_sampler_read(wave->st, words, &sampler);
  if (problem)
    gt_fault(&wave->state, NO_LANE, "cannot use its sampler: %s", problem);
  if (needs_derivatives(&access, &sampler))
    gt_fault(&wave->state, NO_LANE, "needs implicit derivatives, which are not supported");
  if (has_trait(&access, IMAGE_GATHERS) && num_axes(&access.image) != 2)
    gt_fault(&wave->state, NO_LANE, "gathers from an image that does not have two dimensions");
  sampler.is_unnormalized |= (op->inst.flags & MC_UNNORMALIZED) != 0;
  FOR_EACH_LANE (lane, wave->exec) {
    sample(&access, sampler, lane);
  }
}
