/* What the image instructions find in their registers, and leave in them. */
#ifndef GPUTD_SIM_AMDGCN_MEMORY_IMAGE_OPERANDS_H
#define GPUTD_SIM_AMDGCN_MEMORY_IMAGE_OPERANDS_H

#include "sim/amdgcn/memory/access.h"
#include "sim/images/access.h"

enum { USE_ADDRESS, USE_IMAGE, USE_SAMPLER, USE_DATA };
enum { MAX_ADDRESS_REGS = 13 };

typedef struct ImageAccess {
  Wave *wave;
  const McInst *inst;
  Image image;
  unsigned first_reg; /* The one with the first coordinate. */
  unsigned num_words; /* The coordinates, and any sample or level. */
  uint16_t address_regs[MAX_ADDRESS_REGS];
} ImageAccess;

/* False if there is nothing left to do: no lane is active, or the image is null. */
bool gt_begin_image_access(ImageAccess *access, Wave *wave, const Op *op);
void gt_read_descriptor_words(Wave *wave, const McOperand *operand, uint32_t *words);

/* Counts from one of the address's registers, in words of 16 bits or 32. */
uint32_t gt_address_word_from(const ImageAccess *access, unsigned lane, unsigned reg,
                              unsigned index, bool are_halves);
/* Counts from the first coordinate, and gives 0 past the last word. */
uint32_t gt_address_word(const ImageAccess *access, unsigned lane, unsigned index);

Texel gt_read_colour(const ImageAccess *access, unsigned lane);
/* The registers hold only the components that the mask names, or all four that were gathered. */
void gt_write_colour(const ImageAccess *access, unsigned lane, Texel colour, ChannelKind kind);

/* Whether it gives one component of four texels or samples. */
bool gt_gathers(const ImageAccess *access);

static inline unsigned gathered_component(const ImageAccess *access) {
  return count_trailing_zeros(access->inst->image.dmask | 1U << 3);
}

static inline bool has_trait(const ImageAccess *access, unsigned traits) {
  return desc_of(access->inst)->image_traits & traits;
}

static inline TexelAccess by_lane(const ImageAccess *access, const Image *image, unsigned lane) {
  const Wave *wave = access->wave;
  return (TexelAccess){&wave->state, image, site_of(wave, wave->op), lane,
                       gt_scope_traits(wave->st, access->inst)};
}

#endif
