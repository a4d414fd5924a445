/* Converts texels between memory's formats and numbers. */
#include "sim/arithmetic.h"
#include "sim/images/image.h"

#include <math.h>
#include <string.h>

enum { EXTRA_PRECISION = F64_PRECISION - F32_PRECISION };

/* Programs keep any bits in float images, and the host's conversions would make a NaN quiet. */
static double widened(uint32_t bits) {
  if (!isnan(float_of_bits(bits)))
    return float_of_bits(bits);
  return double_of_bits((uint64_t)(bits >> 31) << 63 | bits_of_double(INFINITY) |
                        (uint64_t)(bits & INT32_MAX) << EXTRA_PRECISION);
}

static uint32_t narrowed(double value) {
  if (!isnan(value))
    return bits_of_float((float)value);
  uint64_t bits = bits_of_double(value);
  return (uint32_t)(bits >> 63 << 31 | (bits >> EXTRA_PRECISION & INT32_MAX));
}

double gt_channel_value(uint32_t bits, unsigned width, ChannelKind kind) {
  switch (kind) {
  case CHANNEL_UNORM:
    return bits / (double)low_mask(width);
  case CHANNEL_SNORM:
    return fmax(-1, (double)sign_extend(bits, width) / (double)low_mask(width - 1));
  case CHANNEL_UINT:
    return bits;
  case CHANNEL_SINT:
    return (double)sign_extend(bits, width);
  default:
    return width == 16 ? gt_half_value(bits) : widened(bits);
  }
}

uint32_t gt_channel_bits(double value, unsigned width, ChannelKind kind) {
  bool is_signed = kind == CHANNEL_SNORM || kind == CHANNEL_SINT;
  double most = (double)low_mask(width - is_signed);
  switch (kind) {
  case CHANNEL_UNORM:
  case CHANNEL_SNORM:
    return saturate_and_round(value * most, is_signed ? -most : 0, most) & low_mask(width);
  case CHANNEL_UINT:
  case CHANNEL_SINT:
    return saturate_and_round(value, is_signed ? -most - 1 : 0, most) & low_mask(width);
  default:
    return width == 16 ? gt_half_bits(value) : narrowed(value);
  }
}

Texel gt_texel_unpack(const Image *image, const uint8_t *bytes) {
  Texel channels = {0};
  size_t size = image->channel_bits / 8;
  for (unsigned i = 0; i < image->channels; i++) {
    uint32_t bits = 0;
    memcpy(&bits, bytes + i * size, size);
    channels.values[i] = gt_channel_value(bits, image->channel_bits, image->kind);
  }
  return channels;
}

void gt_texel_pack(const Image *image, Texel channels, uint8_t *bytes) {
  size_t size = image->channel_bits / 8;
  for (unsigned i = 0; i < image->channels; i++) {
    uint32_t bits = gt_channel_bits(channels.values[i], image->channel_bits, image->kind);
    memcpy(bytes + i * size, &bits, size);
  }
}

Texel gt_texel_to_colour(const Image *image, Texel channels) {
  Texel colour;
  for (unsigned i = 0; i < 4; i++) {
    unsigned select = image->selects[i];
    colour.values[i] = select >= SELECT_X ? channels.values[select - SELECT_X] : select == SELECT_1;
  }
  return colour;
}

/* Where several components come from one channel, the first is stored. */
Texel gt_texel_from_colour(const Image *image, Texel colour) {
  Texel channels = {0};
  for (unsigned i = 4; i-- > 0;) {
    if (image->selects[i] >= SELECT_X)
      channels.values[image->selects[i] - SELECT_X] = colour.values[i];
  }
  return channels;
}

Texel gt_texel_border(const Image *image, const Sampler *sampler) {
  double grey = sampler->border == BORDER_WHITE;
  return gt_texel_from_colour(image, (Texel){{grey, grey, grey, sampler->border != BORDER_CLEAR}});
}
