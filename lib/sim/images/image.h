/* Images and samplers: their descriptors, and the arithmetic of reading and writing texels.
 * <gputd/image.h> describes the layout. */
#ifndef GPUTD_SIM_IMAGES_IMAGE_H
#define GPUTD_SIM_IMAGES_IMAGE_H

#include "mc/inst.h"

#include <gputd/image.h>
#include <math.h>

enum {
  IMAGE_DWORDS = 8, /* What the hardware reads. */
  CUBE_FACES = 6,
  MAX_TEXEL_BYTES = 16,
  MAX_LOG2_SAMPLES = 4,
  LEVEL_STEPS = 256 /* A level of detail is fixed point, with this many steps to a level. */
};

typedef enum {
  CHANNEL_UNORM,
  CHANNEL_SNORM,
  CHANNEL_UINT,
  CHANNEL_SINT,
  CHANNEL_FLOAT,
  CHANNEL_SRGB /* The first three. The fourth is a UNORM. */
} ChannelKind;

/* Channel selects and edge modes, numbered as in the descriptors. */
enum { SELECT_0, SELECT_1, SELECT_X = 4, SELECT_Y, SELECT_Z, SELECT_W };
enum { EDGE_REPEAT, EDGE_MIRROR, EDGE_CLAMP, EDGE_MIRROR_ONCE, EDGE_BORDER = 6 };

typedef struct Image {
  uint64_t address;
  uint32_t size[3]; /* In the order of the coordinates, so layers are last. The rest are 1. */
  uint32_t pitch;   /* In texels. Less than the width means the width. */
  uint8_t base_level, last_level, log2_samples;
  uint8_t dim;     /* DIM_* */
  bool is_buffer;  /* One dimension, behind a buffer's descriptor. */
  uint8_t bits[4]; /* Of each channel from the lowest up, and 0 past the last. */
  uint8_t kind;
  uint8_t selects[4];                  /* Where red, green, blue and alpha come from. */
  uint8_t runtime_order, runtime_type; /* Not in the hardware's descriptor. */
} Image;

typedef struct Sampler {
  uint8_t edges[3];
  bool is_unnormalized, has_seams, truncates;
  bool is_linear[2];                      /* When it magnifies, and when it minifies. */
  uint8_t mip_filter, border, depth_test; /* <gputd/image.h> numbers them as descriptors do. */
  float bias, least_level, most_level;
} Sampler;

static inline bool has_layers(const Image *image) {
  return dim_has_layers(image->dim);
}

static inline bool is_multisampled(const Image *image) {
  return image->dim == DIM_MSAA || image->dim == DIM_MSAA_ARRAY;
}

/* A descriptor of zeros gives it. Whatever is read from it is 0, and nothing is written. */
static inline bool is_null(const Image *image) {
  return !image->bits[0];
}

/* Without the number of a sample. */
static inline unsigned num_coordinates(const Image *image) {
  return coordinates_of_dim(image->dim) - is_multisampled(image);
}

/* Of one sample. */
static inline unsigned texel_bytes(const Image *image) {
  return (image->bits[0] + image->bits[1] + image->bits[2] + image->bits[3]) / 8U;
}

/* Those that are filtered, and that shrink from level to level. */
static inline unsigned num_axes(const Image *image) {
  return num_coordinates(image) - has_layers(image);
}

static inline unsigned num_levels(const Image *image) {
  return image->last_level - image->base_level + 1U;
}

/* What the public values hold. */
Image gt_opened_image(const gputd_image *value);
Sampler gt_opened_sampler(const gputd_sampler *value);

/* ---- Layout ---- */

/* The bytes from a texel of the first level in memory to its neighbour along an axis. */
uint64_t gt_image_stride(const Image *image, unsigned axis);
/* One level, counted from the base level, as an image of its own. */
Image gt_image_level(const Image *image, unsigned level);
/* What an access names after its coordinates: a level, or a sample. False if there is none such. */
bool gt_image_part(const Image *image, uint32_t number, Image *part);
/* In the first level in memory. False if the position is outside it. */
bool gt_texel_address(const Image *image, const int64_t position[3], uint64_t *address);

/* ---- Descriptors ---- */

/* Takes OpenCL's names for the channels' order and type. */
gputd_status gt_image_set_format(Image *image, const char *order_name, const char *type_name,
                                 gputd_diagnostic *diagnostic);
uint32_t gt_image_max_size(const gputd_subtarget *st, const Image *image, unsigned axis);
uint32_t gt_image_max_pitch(const gputd_subtarget *st);
void gt_image_write_object(const gputd_subtarget *st, const Image *image,
                           uint32_t words[GPUTD_IMAGE_DWORDS]);
void gt_sampler_write(const gputd_subtarget *st, const Sampler *sampler,
                      uint32_t words[GPUTD_SAMPLER_DWORDS]);
/* These return NULL, or what about the descriptor cannot be simulated. */
const char *gt_image_read(const gputd_subtarget *st, const uint32_t words[IMAGE_DWORDS],
                          Image *image);
const char *gt_texel_buffer_read(const gputd_subtarget *st, const uint32_t *words, Image *image);
const char *gt_sampler_read(const gputd_subtarget *st, const uint32_t words[GPUTD_SAMPLER_DWORDS],
                            Sampler *sampler);

/* ---- Texels ---- */

/* Channels in the order of memory, or red, green, blue and alpha. A double holds any of them. */
typedef struct Texel {
  double values[4];
} Texel;

static inline int64_t saturate_and_round(double value, double low, double high) {
  return isnan(value) ? 0 : (int64_t)nearbyint(fmin(fmax(value, low), high));
}

/* These two take every kind but CHANNEL_SRGB. */
double gt_channel_value(uint32_t bits, unsigned width, ChannelKind kind);
/* Rounds to nearest, and saturates what is not a float. */
uint32_t gt_channel_bits(double value, unsigned width, ChannelKind kind);
Texel gt_texel_unpack(const Image *image, const uint8_t *bytes);
void gt_texel_pack(const Image *image, Texel channels, uint8_t *bytes);
Texel gt_texel_to_colour(const Image *image, Texel channels);
Texel gt_texel_from_colour(const Image *image, Texel colour);
Texel gt_texel_border(const Image *image, const Sampler *sampler);

#endif
