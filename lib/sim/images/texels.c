/* Converts texels between memory's formats and numbers, and finds the ones that a sample blends. */
#include "sim/arithmetic.h"
#include "sim/images/image.h"

#include <math.h>
#include <string.h>

/* The texture unit holds a coordinate as fixed point, with this many steps to a texel. */
enum { SUBTEXELS = 256 };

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

static int64_t saturate_and_round(double value, double low, double high) {
  return isnan(value) ? 0 : (int64_t)nearbyint(fmin(fmax(value, low), high));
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

static int64_t modulo(int64_t value, int64_t period) {
  return (value % period + period) % period;
}

static int64_t apply_edge(int64_t position, int64_t size, unsigned edge) {
  switch (edge) {
  case EDGE_REPEAT:
    return modulo(position, size);
  case EDGE_MIRROR:
    return MIN(modulo(position, 2 * size), modulo(-1 - position, 2 * size));
  case EDGE_CLAMP:
    return MIN(MAX(position, 0), size - 1);
  default:
    return position;
  }
}

/* Along one axis: two neighbours, and the second one's share. */
typedef struct Neighbours {
  int64_t positions[2];
  double share;
} Neighbours;

static Neighbours neighbours_of(const Sampler *sampler, unsigned axis, uint32_t size,
                                float coordinate) {
  double scale = sampler->is_unnormalized ? 1 : size;
  int64_t steps = saturate_and_round(coordinate * scale * SUBTEXELS, -0x1p60, 0x1p60);
  if (sampler->is_linear[0])
    steps -= SUBTEXELS / 2;
  int64_t fraction = modulo(steps, SUBTEXELS);
  int64_t first = (steps - fraction) / SUBTEXELS;
  return (Neighbours){{apply_edge(first, size, sampler->edges[axis]),
                       apply_edge(first + 1, size, sampler->edges[axis])},
                      sampler->is_linear[0] ? (double)fraction / SUBTEXELS : 0};
}

unsigned gt_sample_taps(const Image *image, const Sampler *sampler, const float coordinates[3],
                        Tap taps[MAX_TAPS]) {
  unsigned num_taps = 1;
  unsigned filtered = num_coordinates(image) - has_layers(image);
  taps[0] = (Tap){.weight = 1};
  if (has_layers(image))
    taps[0].position[filtered] =
        saturate_and_round(coordinates[filtered], 0, image->size[filtered] - 1);
  for (unsigned axis = 0; axis < filtered; axis++) {
    Neighbours neighbours = neighbours_of(sampler, axis, image->size[axis], coordinates[axis]);
    for (unsigned i = 0, count = num_taps; i < count; i++) {
      taps[i].position[axis] = neighbours.positions[0];
      if (neighbours.share == 0)
        continue;
      Tap *second = &taps[num_taps++];
      *second = taps[i];
      second->position[axis] = neighbours.positions[1];
      second->weight *= neighbours.share;
      taps[i].weight *= 1 - neighbours.share;
    }
  }
  return num_taps;
}
