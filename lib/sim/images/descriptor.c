/* Writes image and sampler descriptors as the ROCm runtime does, and reads them as the chip does.
 */
#include "sim/images/image.h"
#include "support/diagnostic.h"
#include "support/suggest.h"
#include "target/properties.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { NUMBERING_SPLIT, NUMBERING_GFX10, NUMBERING_GFX11, NUM_NUMBERINGS };
enum { SPLIT_KIND_SHIFT = 6 };
enum { FIRST_IMAGE_TYPE = 8, SELECT_BITS = 3, FILTER_LINEAR = 1 };
enum { WORD_CHANNEL_TYPE = IMAGE_DWORDS, WORD_CHANNEL_ORDER, WORD_WIDTH };

typedef struct BitRange {
  uint8_t first, count;
} BitRange;

typedef struct ImageLayout {
  BitRange address, format, size[3], pitch, first_layer, last_layer, selects, type;
  BitRange base_level, last_level, last_stored_level, least_level;
  BitRange level_clamps[2]; /* In a sampler: the least and the most. */
  uint8_t numbering;
} ImageLayout;

typedef struct BufferLayout {
  BitRange address, stride, records, selects, format, split_kind, split_shape;
} BufferLayout;

typedef struct SamplerLayout {
  BitRange edges[3], compare, unnormalized, truncates, has_seams, bias, filters[2], mip_filter,
      border;
} SamplerLayout;

typedef struct TexelFormat {
  uint8_t bits[4], kind;
  uint16_t numbers[NUM_NUMBERINGS];
} TexelFormat;

typedef struct ChannelType {
  const char *name;
  uint8_t number, kind, bits[4];
} ChannelType;

typedef struct ChannelOrder {
  const char *name;
  uint8_t number, channels, selects[4];
  bool is_srgb;
} ChannelOrder;

#include "td/amdgcn/images.def"

static uint64_t get_bits(const uint32_t *words, BitRange range) {
  unsigned word = range.first / 32;
  unsigned shift = range.first % 32;
  uint64_t high = shift + range.count > 32 ? words[word + 1] : 0;
  return (words[word] | high << 32) >> shift & low_mask(range.count);
}

static void set_bits(uint32_t *words, BitRange range, uint64_t value) {
  uint64_t placed = (value & low_mask(range.count)) << range.first % 32;
  words[range.first / 32] |= (uint32_t)placed;
  if (placed >> 32)
    words[range.first / 32 + 1] |= (uint32_t)(placed >> 32);
}

static BitRange size_field(const ImageLayout *layout, const Image *image, unsigned axis) {
  bool counts_layers = has_layers(image) && axis == num_coordinates(image) - 1;
  return counts_layers ? layout->last_layer : layout->size[axis];
}

static const ChannelOrder *find_order(const char *name, gputd_diagnostic *diagnostic) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < COUNT_OF(channel_orders); i++) {
    if (strcmp(channel_orders[i].name, name) == 0)
      return &channel_orders[i];
    gt_suggest_offer(&suggestion, channel_orders[i].name);
  }
  gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED, "the channel order '%s' is not supported%s",
              name, gt_suggest_hint(&suggestion));
  return NULL;
}

static const ChannelType *find_type(const char *name, gputd_diagnostic *diagnostic) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < COUNT_OF(channel_types); i++) {
    if (strcmp(channel_types[i].name, name) == 0)
      return &channel_types[i];
    gt_suggest_offer(&suggestion, channel_types[i].name);
  }
  gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED, "the channel type '%s' is not supported%s", name,
              gt_suggest_hint(&suggestion));
  return NULL;
}

const char *gputd_image_channel_order(size_t index) {
  return index < COUNT_OF(channel_orders) ? channel_orders[index].name : NULL;
}

const char *gputd_image_channel_type(size_t index) {
  return index < COUNT_OF(channel_types) ? channel_types[index].name : NULL;
}

/* A descriptor counts texels, or on some chips bytes. */
static unsigned records_for_each_texel(const gputd_subtarget *st, const Image *image) {
  return records_count_bytes(st) ? texel_bytes(image) : 1;
}

uint32_t gt_image_max_pitch(const gputd_subtarget *st) {
  return 1U << image_layouts[st->encoding]->pitch.count;
}

uint32_t gt_image_max_size(const gputd_subtarget *st, const Image *image, unsigned axis) {
  if (image->is_buffer)
    return UINT32_MAX / records_for_each_texel(st, image);
  return 1U << size_field(image_layouts[st->encoding], image, axis).count;
}

static const TexelFormat *find_format(const Image *image) {
  for (size_t i = 0; i < COUNT_OF(texel_formats); i++) {
    const TexelFormat *format = &texel_formats[i];
    if (format->kind == image->kind && memcmp(format->bits, image->bits, sizeof image->bits) == 0)
      return format;
  }
  return NULL;
}

/* False if the two do not go together. */
static bool set_channels(Image *image, const ChannelOrder *order, const ChannelType *type) {
  bool is_packed = type->bits[1], is_wide = type->bits[0] == 64;
  for (unsigned i = 0; i < COUNT_OF(image->bits); i++) {
    if (is_packed && (type->bits[i] != 0) != (i < order->channels))
      return false;
    uint8_t bits = i < order->channels ? type->bits[is_packed ? i : 0] : 0;
    image->bits[i] = is_wide ? 32 * (i < 2) : bits;
  }
  image->kind = order->is_srgb ? CHANNEL_SRGB : type->kind;
  memcpy(image->selects, is_wide ? wide_selects : order->selects, sizeof image->selects);
  return (!is_wide || strcmp(order->name, "r") == 0) &&
         (!order->is_srgb || type->kind == CHANNEL_UNORM) && find_format(image);
}

gputd_status gt_image_set_format(Image *image, const char *order_name, const char *type_name,
                                 gputd_diagnostic *diagnostic) {
  const ChannelOrder *order = find_order(order_name, diagnostic);
  const ChannelType *type = order ? find_type(type_name, diagnostic) : NULL;
  if (!type)
    return GPUTD_ERROR_UNSUPPORTED;
  if (!set_channels(image, order, type))
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                       "the channel order '%s' does not go with the type '%s'", order_name,
                       type_name);
  if (image->is_buffer && order->is_srgb)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED, "a buffer's texels cannot be in sRGB");
  image->runtime_order = order->number;
  image->runtime_type = type->number;
  return GPUTD_OK;
}

static unsigned format_of(const ImageLayout *layout, const Image *image) {
  const TexelFormat *format = find_format(image);
  assert(format && "an image is only made with one of them");
  return format->numbers[layout->numbering];
}

static void write_selects(uint32_t *words, BitRange range, const Image *image) {
  for (unsigned i = 0; i < 4; i++)
    set_bits(words, range, (uint64_t)image->selects[i] << SELECT_BITS * i);
}

static void read_selects(const uint32_t *words, BitRange range, Image *image) {
  for (unsigned i = 0; i < 4; i++)
    image->selects[i] = get_bits(words, range) >> SELECT_BITS * i & low_mask(SELECT_BITS);
}

static void write_image(const ImageLayout *layout, const Image *image, uint32_t *words) {
  set_bits(words, layout->address, image->address / GPUTD_IMAGE_ALIGNMENT);
  set_bits(words, layout->type, FIRST_IMAGE_TYPE + image->dim);
  for (unsigned axis = 0; axis < num_coordinates(image); axis++)
    set_bits(words, size_field(layout, image, axis), image->size[axis] - 1);
  write_selects(words, layout->selects, image);
  set_bits(words, layout->format, format_of(layout, image));
  if (image->pitch)
    set_bits(words, layout->pitch, image->pitch - 1);
  set_bits(words, layout->base_level, image->base_level);
  unsigned last = is_multisampled(image) ? image->log2_samples : image->last_level;
  set_bits(words, layout->last_level, last);
  set_bits(words, layout->last_stored_level, last);
}

static void write_buffer(const gputd_subtarget *st, const Image *image, uint32_t *words) {
  const ImageLayout *layout = image_layouts[st->encoding];
  unsigned format = format_of(layout, image);
  set_bits(words, buffer_layout.address, image->address);
  set_bits(words, buffer_layout.stride, texel_bytes(image));
  set_bits(words, buffer_layout.records,
           (uint64_t)image->size[0] * records_for_each_texel(st, image));
  write_selects(words, buffer_layout.selects, image);
  if (layout->numbering == NUMBERING_SPLIT) {
    set_bits(words, buffer_layout.split_shape, format);
    set_bits(words, buffer_layout.split_kind, format >> SPLIT_KIND_SHIFT);
  } else {
    set_bits(words, buffer_layout.format, format);
  }
}

void gt_image_write_object(const gputd_subtarget *st, const Image *image,
                           uint32_t words[GPUTD_IMAGE_DWORDS]) {
  memset(words, 0, GPUTD_IMAGE_DWORDS * sizeof *words);
  if (image->is_buffer)
    write_buffer(st, image, words);
  else
    write_image(image_layouts[st->encoding], image, words);
  words[WORD_CHANNEL_TYPE] = image->runtime_type;
  words[WORD_CHANNEL_ORDER] = image->runtime_order;
  words[WORD_WIDTH] = image->size[0];
}

static bool read_format(const ImageLayout *layout, uint64_t number, Image *image) {
  for (size_t i = 0; i < COUNT_OF(texel_formats); i++) {
    if (texel_formats[i].numbers[layout->numbering] == number) {
      memcpy(image->bits, texel_formats[i].bits, sizeof image->bits);
      image->kind = texel_formats[i].kind;
      return true;
    }
  }
  return false;
}

const char *gt_image_read(const gputd_subtarget *st, const uint32_t words[IMAGE_DWORDS],
                          Image *image) {
  const ImageLayout *layout = image_layouts[st->encoding];
  uint64_t type = get_bits(words, layout->type);
  *image = (Image){0};
  if (memcmp(words, (const uint32_t[IMAGE_DWORDS]){0}, IMAGE_DWORDS * sizeof *words) == 0)
    return NULL;
  if (type < FIRST_IMAGE_TYPE)
    return "the descriptor is not an image's";
  *image = (Image){.address = get_bits(words, layout->address) * GPUTD_IMAGE_ALIGNMENT,
                   .size = {1, 1, 1},
                   .dim = (uint8_t)(type - FIRST_IMAGE_TYPE)};
  if (get_bits(words, layout->first_layer) || get_bits(words, layout->least_level))
    return "a first layer or a least level of detail is not supported";
  image->base_level = (uint8_t)get_bits(words, layout->base_level);
  uint8_t last = (uint8_t)get_bits(words, layout->last_level);
  *(is_multisampled(image) ? &image->log2_samples : &image->last_level) = last;
  if (image->log2_samples > MAX_LOG2_SAMPLES)
    return "it has more samples than any chip";
  if (image->base_level > image->last_level)
    return "its base level is past its last";
  if (image->dim == DIM_2D)
    image->pitch = (uint32_t)get_bits(words, layout->pitch) + 1;
  for (unsigned axis = 0; axis < num_coordinates(image); axis++)
    image->size[axis] = (uint32_t)get_bits(words, size_field(layout, image, axis)) + 1;
  read_selects(words, layout->selects, image);
  if (!read_format(layout, get_bits(words, layout->format), image))
    return "the image's format is not supported";
  return NULL;
}

const char *gt_texel_buffer_read(const gputd_subtarget *st, const uint32_t *words, Image *image) {
  const ImageLayout *layout = image_layouts[st->encoding];
  *image = (Image){.address = get_bits(words, buffer_layout.address),
                   .size = {(uint32_t)get_bits(words, buffer_layout.records), 1, 1},
                   .is_buffer = true};
  read_selects(words, buffer_layout.selects, image);
  uint64_t format = get_bits(words, buffer_layout.format);
  if (layout->numbering == NUMBERING_SPLIT)
    format = get_bits(words, buffer_layout.split_shape) | get_bits(words, buffer_layout.split_kind)
                                                              << SPLIT_KIND_SHIFT;
  if (!read_format(layout, format, image) ||
      get_bits(words, buffer_layout.stride) != texel_bytes(image))
    return "the buffer's format or stride is not supported";
  image->size[0] /= records_for_each_texel(st, image);
  return NULL;
}

static void write_level(uint32_t *words, BitRange range, bool is_signed, float level) {
  double most = (double)low_mask(range.count - is_signed);
  double steps = fmin(fmax(level * (double)LEVEL_STEPS, is_signed ? -most - 1 : 0), most);
  set_bits(words, range, (uint64_t)(int64_t)steps);
}

void gt_sampler_write(const gputd_subtarget *st, const Sampler *sampler,
                      uint32_t words[GPUTD_SAMPLER_DWORDS]) {
  const BitRange *clamps = image_layouts[st->encoding]->level_clamps;
  memset(words, 0, GPUTD_SAMPLER_DWORDS * sizeof *words);
  for (unsigned axis = 0; axis < 3; axis++)
    set_bits(words, sampler_layout.edges[axis], sampler->edges[axis]);
  set_bits(words, sampler_layout.compare, sampler->depth_test);
  set_bits(words, sampler_layout.unnormalized, sampler->is_unnormalized);
  set_bits(words, sampler_layout.truncates, sampler->truncates);
  for (unsigned i = 0; i < COUNT_OF(sampler->is_linear); i++)
    set_bits(words, sampler_layout.filters[i], sampler->is_linear[i]);
  set_bits(words, sampler_layout.border, sampler->border);
  set_bits(words, sampler_layout.mip_filter, sampler->mip_filter);
  write_level(words, sampler_layout.bias, true, sampler->bias);
  write_level(words, clamps[0], false, sampler->least_level);
  write_level(words, clamps[1], false, sampler->most_level);
}

const char *gt_sampler_read(const gputd_subtarget *st, const uint32_t words[GPUTD_SAMPLER_DWORDS],
                            Sampler *sampler) {
  const BitRange *clamps = image_layouts[st->encoding]->level_clamps;
  int64_t bias = sign_extend(get_bits(words, sampler_layout.bias), sampler_layout.bias.count);
  *sampler = (Sampler){.border = (uint8_t)get_bits(words, sampler_layout.border),
                       .is_unnormalized = get_bits(words, sampler_layout.unnormalized),
                       .truncates = get_bits(words, sampler_layout.truncates),
                       .depth_test = (uint8_t)get_bits(words, sampler_layout.compare),
                       .has_seams = get_bits(words, sampler_layout.has_seams),
                       .mip_filter = (uint8_t)get_bits(words, sampler_layout.mip_filter),
                       .bias = (float)bias / LEVEL_STEPS,
                       .least_level = (float)get_bits(words, clamps[0]) / LEVEL_STEPS,
                       .most_level = (float)get_bits(words, clamps[1]) / LEVEL_STEPS};
  for (unsigned axis = 0; axis < 3; axis++) {
    sampler->edges[axis] = (uint8_t)get_bits(words, sampler_layout.edges[axis]);
    if (sampler->edges[axis] > EDGE_MIRROR_ONCE && sampler->edges[axis] != EDGE_BORDER)
      return "the sampler's addressing mode is not supported";
  }
  for (unsigned i = 0; i < COUNT_OF(sampler->is_linear); i++) {
    uint64_t filter = get_bits(words, sampler_layout.filters[i]);
    if (filter > FILTER_LINEAR || sampler->mip_filter > GPUTD_MIP_LINEAR)
      return "anisotropic filters are not supported";
    sampler->is_linear[i] = filter == FILTER_LINEAR;
  }
  return sampler->border > GPUTD_BORDER_WHITE ? "a table of border colours is not supported" : NULL;
}
