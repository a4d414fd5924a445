#include "sim/amdgcn/memory/image_operands.h"

#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

#include <assert.h>

void gt_read_descriptor_words(Wave *wave, const McOperand *operand, uint32_t *words) {
  for (unsigned i = 0; i < operand->dwords; i++) {
    McOperand word = mc_register(operand->reg + i, 1);
    words[i] = (uint32_t)defined_scalar(wave, &word, "a descriptor");
  }
}

/* Offsets, a bias, a value to compare with and gradients come first. Before gfx10, only the
 * descriptor tells how many. */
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
  assert(num_regs <= MAX_ADDRESS_REGS &&
         "three values, six gradients, three coordinates and a level");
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

/* Without a sampler, the faces of cubes are layers like any others. */
static unsigned dim_as_accessed(const ImageAccess *access, unsigned dim) {
  return dim == DIM_CUBE && desc_of(access->inst)->kind != KIND_SAMPLE ? DIM_2D_ARRAY : dim;
}

/* Older instructions say only whether they have a layer, and leave the rest to the descriptor. */
static bool suits_image(const ImageAccess *access) {
  unsigned dim = access->inst->image.dim;
  if (desc_of(access->inst)->kind == KIND_SAMPLE && is_multisampled(&access->image))
    return false;
  if (images_name_their_shape(access->wave->st))
    return dim_as_accessed(access, dim) == dim_as_accessed(access, access->image.dim);
  return (dim == DIM_1D_ARRAY) == has_layers(&access->image);
}

bool gt_begin_image_access(ImageAccess *access, Wave *wave, const Op *op) {
  if (!wave->exec)
    return false;
  *access = (ImageAccess){.wave = wave, .inst = &op->inst};
  uint32_t words[IMAGE_DWORDS] = {0};
  gt_read_descriptor_words(wave, &op->inst.uses[USE_IMAGE], words);
  const char *problem = gt_image_read(wave->st, words, &access->image);
  if (problem)
    gt_fault(&wave->state, NO_LANE, "cannot use its image: %s", problem);
  if (is_null(&access->image)) {
    if (op->inst.num_defs)
      gt_write_loaded(wave, &op->inst.defs[0], &(LaneData){0});
    return false;
  }
  bool is_query = op->desc->kind == KIND_IMAGE_QUERY;
  if (!is_query && !suits_image(access))
    gt_fault(&wave->state, NO_LANE, "has other dimensions than its image");
  bool takes_level = (op->desc->flags & INST_TAKES_LEVEL) != 0;
  if (takes_level && !is_query && is_multisampled(&access->image))
    gt_fault(&wave->state, NO_LANE, "names a level of a multisampled image");
  find_address_regs(access, (is_query ? 0 : coordinates_of_dim(access->image.dim)) + takes_level);
  return true;
}

uint32_t gt_address_word_from(const ImageAccess *access, unsigned lane, unsigned reg,
                              unsigned index, bool are_halves) {
  if (!are_halves)
    return lanes_of(access->wave, access->address_regs[reg + index])[lane];
  uint32_t pair = lanes_of(access->wave, access->address_regs[reg + index / 2])[lane];
  return pair >> index % 2 * 16 & 0xffff;
}

uint32_t gt_address_word(const ImageAccess *access, unsigned lane, unsigned index) {
  if (index >= access->num_words)
    return 0;
  return gt_address_word_from(access, lane, access->first_reg, index, access->inst->flags & MC_A16);
}

bool gt_gathers(const ImageAccess *access) {
  return has_trait(access, IMAGE_GATHERS) || (desc_of(access->inst)->kind == KIND_MULTISAMPLE &&
                                              multisample_loads_gather(access->wave->st));
}

static unsigned component_bits(const ImageAccess *access) {
  return access->inst->flags & MC_D16 ? 16 : 32;
}

static unsigned components_per_register(const ImageAccess *access) {
  return gt_has_feature(access->wave->st, FEATURE_UNPACKED_D16_VMEM) ? 1
                                                                     : 32 / component_bits(access);
}

void gt_write_colour(const ImageAccess *access, unsigned lane, Texel colour, ChannelKind kind) {
  const McOperand *result = &access->inst->defs[0];
  unsigned bits = component_bits(access), per_register = components_per_register(access);
  uint32_t words[4] = {0};
  for (unsigned i = 0, slot = 0; i < 4; i++) {
    if (!(access->inst->image.dmask >> i & 1) && !gt_gathers(access))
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

Texel gt_read_colour(const ImageAccess *access, unsigned lane) {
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
