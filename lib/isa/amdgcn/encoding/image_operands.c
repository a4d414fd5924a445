/* The sizes of an image instruction's address and data. */
#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

static unsigned packed(unsigned count, bool are_halves) {
  return are_halves ? (count + 1) / 2 : count;
}

/* A node, an extent, the ray's origin and direction, and then the inverse direction or a node's
 * offsets. With halves, the two directions share their registers. */
static AddressGroups ray_groups(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  bool has_instance_mask = desc->defs[0] == TYPE_B320;
  return (AddressGroups){inst->flags & MC_A16 ? 4 : 5,
                         {desc->bytes / 4, 1 + has_instance_mask, 3, 3, desc->stride}};
}

bool gt_mc_has_half_gradients(const gputd_subtarget *st, const McInst *inst) {
  return (desc_of(inst)->image_traits & IMAGE_G16) ||
         ((inst->flags & MC_A16) && !gt_has_feature(st, FEATURE_G16));
}

/* Along X and along Y, each on its own. */
static unsigned gradient_dwords(const gputd_subtarget *st, const McInst *inst) {
  unsigned traits = desc_of(inst)->image_traits, dim = inst->image.dim;
  unsigned axes = dim == DIM_3D ? 3 : dim == DIM_1D || dim == DIM_1D_ARRAY ? 1 : 2;
  bool are_halves = gt_mc_has_half_gradients(st, inst);
  return traits & IMAGE_GRADIENTS ? 2 * packed(axes, are_halves) : 0;
}

static unsigned single_dwords(const InstDesc *desc) {
  return count_ones(desc->image_traits & (IMAGE_OFFSETS | IMAGE_BIAS | IMAGE_COMPARES));
}

unsigned gt_mc_dwords_before_coordinates(const gputd_subtarget *st, const McInst *inst) {
  return single_dwords(desc_of(inst)) + gradient_dwords(st, inst);
}

unsigned gt_mc_image_coordinates(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  unsigned count = (desc->flags & INST_TAKES_LEVEL ? 1 : 0) +
                   (desc->kind == KIND_IMAGE_QUERY ? 0 : coordinates_of_dim(inst->image.dim));
  return packed(count, inst->flags & MC_A16);
}

unsigned gt_mc_address_dwords(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  unsigned count = single_dwords(desc);
  if (desc->kind == KIND_RAY) {
    AddressGroups groups = ray_groups(inst);
    for (unsigned i = 0; i < groups.count; i++)
      count += groups.dwords[i];
    return count;
  }
  if (!images_name_their_shape(st))
    return count + (desc->image_traits & IMAGE_GRADIENTS ? 2 : 1);
  return count + gradient_dwords(st, inst) + gt_mc_image_coordinates(inst);
}

unsigned gt_mc_image_data_dwords(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  if (desc->kind == KIND_RAY)
    return gt_mc_type_dwords(st, desc->defs[0]);
  bool gathers = (desc->image_traits & IMAGE_GATHERS) ||
                 (desc->kind == KIND_MULTISAMPLE && multisample_loads_gather(st));
  unsigned channels = gathers ? 4 : MAX(count_ones(inst->image.dmask), 1);
  bool are_halves = (inst->flags & MC_D16) && !gt_has_feature(st, FEATURE_UNPACKED_D16_VMEM);
  return packed(channels, are_halves) + (all_flags(inst) & MC_TFE ? 1 : 0);
}

static unsigned most_groups(const gputd_subtarget *st, const McInst *inst) {
  if (!gt_has_feature(st, FEATURE_NSA_ENCODING))
    return 0;
  if (encoding_of(st)->numbers[inst->opcode].format == FORMAT_SAMPLE)
    return 4;
  return gt_has_feature(st, FEATURE_PARTIAL_NSA_ENCODING) ? 5 : 1 + MAX_SCATTERED;
}

AddressGroups gt_mc_address_groups(const gputd_subtarget *st, const McInst *inst) {
  if (desc_of(inst)->kind == KIND_RAY && gt_has_feature(st, FEATURE_PARTIAL_NSA_ENCODING))
    return ray_groups(inst);
  unsigned dwords = gt_mc_address_dwords(st, inst), most = most_groups(st, inst);
  AddressGroups groups = {.count = MIN(dwords, most)};
  for (unsigned i = 0; i < groups.count; i++)
    groups.dwords[i] = (uint8_t)(i + 1 < groups.count ? 1 : dwords - i);
  return groups;
}

unsigned gt_mc_address_register(const McInst *inst, unsigned index) {
  return index && inst->num_scattered ? inst->image.scattered[index - 1]
                                      : inst->uses[0].reg - REG_VGPR0 + index;
}
