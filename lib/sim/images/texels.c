/* Converts texels between memory's formats and numbers. */
#include "sim/arithmetic.h"
#include "sim/images/image.h"

#include <assert.h>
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

/* A float of 10 or 11 bits is a half with no sign, and less of its fraction. */
static double float_value(uint32_t bits, unsigned width) {
  if (width < 16)
    return gt_half_value(bits << (15 - width));
  return width == 16 ? gt_half_value(bits) : widened(bits);
}

static uint32_t float_bits(double value, unsigned width) {
  if (width < 16)
    return (gt_truncated_half_bits(value < 0 ? 0 : value) & INT16_MAX) >> (15 - width);
  return width == 16 ? gt_half_bits(value) : narrowed(value);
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
    assert(kind == CHANNEL_FLOAT);
    return float_value(bits, width);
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
    assert(kind == CHANNEL_FLOAT);
    return float_bits(value, width);
  }
}

/* Source: IEC 61966-2-1. */
static double light_of_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double srgb_of_light(double light) {
  return light > 0.0031308 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : light * 12.92;
}

static ChannelKind stored_kind(const Image *image) {
  return image->kind == CHANNEL_SRGB ? CHANNEL_UNORM : image->kind;
}

/* No channel crosses from one dword into the next. */
Texel gt_texel_unpack(const Image *image, const uint8_t *bytes) {
  uint32_t words[4] = {0};
  memcpy(words, bytes, texel_bytes(image));
  Texel channels = {0};
  for (unsigned i = 0, position = 0; i < 4 && image->bits[i]; position += image->bits[i++]) {
    uint32_t field = words[position / 32] >> position % 32 & (uint32_t)low_mask(image->bits[i]);
    double value = gt_channel_value(field, image->bits[i], stored_kind(image));
    channels.values[i] = image->kind == CHANNEL_SRGB && i < 3 ? light_of_srgb(value) : value;
  }
  return channels;
}

void gt_texel_pack(const Image *image, Texel channels, uint8_t *bytes) {
  uint32_t words[4] = {0};
  for (unsigned i = 0, position = 0; i < 4 && image->bits[i]; position += image->bits[i++]) {
    double value = channels.values[i];
    value = image->kind == CHANNEL_SRGB && i < 3 ? srgb_of_light(value) : value;
    words[position / 32] |= gt_channel_bits(value, image->bits[i], stored_kind(image))
                            << position % 32;
  }
  memcpy(bytes, words, texel_bytes(image));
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
  double grey = sampler->border == GPUTD_BORDER_WHITE;
  return gt_texel_from_colour(image,
                              (Texel){{grey, grey, grey, sampler->border != GPUTD_BORDER_CLEAR}});
}
