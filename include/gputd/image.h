/* Images and samplers, for a runtime: where an image's texels lie, and the descriptors that kernels
 * read. Nothing here allocates.
 *
 * Make an image, give it gputd_image_bytes of device memory, and write its descriptor. Put those
 * words in device memory too, and pass their address with gputd_sim_add_address.
 *
 * The layout is the simulator's, which tiles nothing. Each level holds all its layers. Rows and
 * slices follow each other with no padding, unless a row pitch is set. The samples of a texel lie
 * together. */
#ifndef GPUTD_IMAGE_H
#define GPUTD_IMAGE_H

#include <gputd/target.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gputd_image_shape {
  GPUTD_IMAGE_1D = 1,
  GPUTD_IMAGE_2D,
  GPUTD_IMAGE_3D,
  GPUTD_IMAGE_1D_ARRAY,
  GPUTD_IMAGE_2D_ARRAY,
  GPUTD_IMAGE_1D_BUFFER,
  GPUTD_IMAGE_CUBE, /* Its layers are square faces: +X, -X, +Y, -Y, +Z and -Z of each cube. */
  GPUTD_IMAGE_2D_MSAA,
  GPUTD_IMAGE_2D_ARRAY_MSAA
} gputd_image_shape;

enum {
  GPUTD_IMAGE_ALIGNMENT = 256, /* Of the texels' address, except for GPUTD_IMAGE_1D_BUFFER. */
  GPUTD_IMAGE_DWORDS = 12,     /* The hardware's 8, and what ROCm adds for OpenCL's queries. */
  GPUTD_SAMPLER_DWORDS = 4
};

/* Whether the chip has image instructions. */
GPUTD_API bool gputd_has_images(const gputd_subtarget *st);
/* The most that a descriptor holds along an axis from 0 to 2, or 0 if the shape lacks the axis. */
GPUTD_API uint32_t gputd_image_max_extent(const gputd_subtarget *st, gputd_image_shape shape,
                                          unsigned axis);

/* OpenCL's names in lower case, such as "rgba" and "unorm_int8", then those of Vulkan's other
 * formats, and NULL past the last. gputd_sim_texel_size tells which go together. */
GPUTD_API const char *gputd_image_channel_order(size_t index);
GPUTD_API const char *gputd_image_channel_type(size_t index);

/* An image without its memory. It is a plain value, to be copied freely. */
typedef struct gputd_image {
  uint64_t opaque[8];
} gputd_image;

/* `extent` has one number for each coordinate, with the layers last. `levels` is 1 without mip
 * maps. GPUTD_ERROR_UNSUPPORTED means the format, and GPUTD_ERROR_INVALID the rest. */
GPUTD_API gputd_status gputd_image_make(const gputd_subtarget *st, gputd_image_shape shape,
                                        const uint32_t *extent, const char *channel_order,
                                        const char *channel_type, unsigned levels,
                                        gputd_image *image, gputd_diagnostic *diagnostic);
/* For a GPUTD_IMAGE_2D of one level, whose rows start this many bytes apart: whole texels. */
GPUTD_API gputd_status gputd_image_set_row_pitch(const gputd_subtarget *st, gputd_image *image,
                                                 uint64_t bytes, gputd_diagnostic *diagnostic);
/* For a multisampled image, which is made with 1: a power of two, up to 16. */
GPUTD_API gputd_status gputd_image_set_samples(gputd_image *image, unsigned samples,
                                               gputd_diagnostic *diagnostic);
/* Kernels see this level as level 0, and none before it. The layout stays the same. */
GPUTD_API gputd_status gputd_image_set_base_level(gputd_image *image, unsigned level,
                                                  gputd_diagnostic *diagnostic);

/* Up to the last texel of the last level. */
GPUTD_API uint64_t gputd_image_bytes(const gputd_image *image);

typedef enum gputd_level_number {
  /* Along each coordinate, and 1 along those that the shape lacks. */
  GPUTD_LEVEL_WIDTH = 0,
  GPUTD_LEVEL_HEIGHT,
  GPUTD_LEVEL_DEPTH,
  /* The bytes from one texel to the next along each. */
  GPUTD_LEVEL_TEXEL_BYTES,
  GPUTD_LEVEL_ROW_PITCH,
  GPUTD_LEVEL_SLICE_PITCH,
  /* A multiple of GPUTD_IMAGE_ALIGNMENT, so a level can also be an image of its own. */
  GPUTD_LEVEL_OFFSET
} gputd_level_number;

/* 0 for a level that the image lacks. */
GPUTD_API uint64_t gputd_image_level(const gputd_image *image, unsigned level,
                                     gputd_level_number which);

/* `st` is the one that the image was made for, and `address` that of its texels. */
GPUTD_API gputd_status gputd_image_write_descriptor(const gputd_subtarget *st,
                                                    const gputd_image *image, uint64_t address,
                                                    uint32_t words[GPUTD_IMAGE_DWORDS],
                                                    gputd_diagnostic *diagnostic);

/* ---- Samplers ---- */

typedef enum gputd_addressing {
  GPUTD_ADDRESS_NONE = 0,
  GPUTD_ADDRESS_CLAMP_TO_EDGE,
  GPUTD_ADDRESS_CLAMP,
  GPUTD_ADDRESS_REPEAT,
  GPUTD_ADDRESS_MIRRORED_REPEAT,
  GPUTD_ADDRESS_MIRRORED_CLAMP_TO_EDGE
} gputd_addressing;

typedef enum gputd_mip_filter {
  GPUTD_MIP_NONE = 0, /* Only the base level is read. */
  GPUTD_MIP_NEAREST,
  GPUTD_MIP_LINEAR
} gputd_mip_filter;

/* What GPUTD_ADDRESS_CLAMP finds outside the image. */
typedef enum gputd_border {
  GPUTD_BORDER_CLEAR = 0,
  GPUTD_BORDER_BLACK,
  GPUTD_BORDER_WHITE
} gputd_border;

/* How a sample's own value must stand to a texel, for the texel to count as 1 and not 0. */
typedef enum gputd_depth_test {
  GPUTD_DEPTH_NEVER = 0,
  GPUTD_DEPTH_LESS,
  GPUTD_DEPTH_EQUAL,
  GPUTD_DEPTH_LESS_OR_EQUAL,
  GPUTD_DEPTH_GREATER,
  GPUTD_DEPTH_NOT_EQUAL,
  GPUTD_DEPTH_GREATER_OR_EQUAL,
  GPUTD_DEPTH_ALWAYS
} gputd_depth_test;

/* A plain value too. */
typedef struct gputd_sampler {
  uint64_t opaque[8];
} gputd_sampler;

/* As OpenCL's clCreateSampler makes one, with GPUTD_MIP_NONE. */
GPUTD_API gputd_status gputd_sampler_make(bool is_normalized, gputd_addressing addressing,
                                          bool is_linear, gputd_sampler *sampler,
                                          gputd_diagnostic *diagnostic);
/* Along one axis, from 0 to 2. */
GPUTD_API gputd_status gputd_sampler_set_addressing(gputd_sampler *sampler, unsigned axis,
                                                    gputd_addressing addressing,
                                                    gputd_diagnostic *diagnostic);
/* The bias is added to a sample's level of detail, and the sum is kept from `least` to `most`. */
GPUTD_API gputd_status gputd_sampler_set_levels(gputd_sampler *sampler, gputd_mip_filter filter,
                                                float bias, float least, float most,
                                                gputd_diagnostic *diagnostic);
GPUTD_API void gputd_sampler_set_filters(gputd_sampler *sampler, bool magnifies_linearly,
                                         bool minifies_linearly);
/* Whether the nearest texel is found from the exact coordinate, as Vulkan asks. Otherwise that is
 * first rounded to a 256th of a texel. */
GPUTD_API void gputd_sampler_set_truncation(gputd_sampler *sampler, bool truncates);
GPUTD_API gputd_status gputd_sampler_set_border(gputd_sampler *sampler, gputd_border border,
                                                gputd_diagnostic *diagnostic);
/* Only the instructions that compare use it. */
GPUTD_API gputd_status gputd_sampler_set_depth_test(gputd_sampler *sampler, gputd_depth_test test,
                                                    gputd_diagnostic *diagnostic);
GPUTD_API void gputd_sampler_write_descriptor(const gputd_subtarget *st,
                                              const gputd_sampler *sampler,
                                              uint32_t words[GPUTD_SAMPLER_DWORDS]);

#ifdef __cplusplus
}
#endif

#endif
