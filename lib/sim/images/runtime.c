/* <gputd/image.h>: checks what a runtime asks for, and keeps it in that header's plain values. */
#include "sim/images/image.h"
#include "support/diagnostic.h"
#include "target/properties.h"

#include <gputd/sim.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ADDRESS_BITS = 48 };

_Static_assert(sizeof(Image) <= sizeof(gputd_image), "the public value holds it");
_Static_assert(sizeof(Sampler) <= sizeof(gputd_sampler), "the public value holds it");

Image gt_opened_image(const gputd_image *value) {
  Image image;
  memcpy(&image, value, sizeof image);
  return image;
}

static gputd_status keep_image(gputd_image *value, const Image *image) {
  *value = (gputd_image){0};
  memcpy(value, image, sizeof *image);
  return GPUTD_OK;
}

static bool set_shape(Image *image, gputd_image_shape shape) {
  static const uint8_t dims[] = {[GPUTD_IMAGE_1D] = DIM_1D,
                                 [GPUTD_IMAGE_2D] = DIM_2D,
                                 [GPUTD_IMAGE_3D] = DIM_3D,
                                 [GPUTD_IMAGE_1D_ARRAY] = DIM_1D_ARRAY,
                                 [GPUTD_IMAGE_2D_ARRAY] = DIM_2D_ARRAY,
                                 [GPUTD_IMAGE_1D_BUFFER] = DIM_1D,
                                 [GPUTD_IMAGE_CUBE] = DIM_CUBE,
                                 [GPUTD_IMAGE_2D_MSAA] = DIM_MSAA,
                                 [GPUTD_IMAGE_2D_ARRAY_MSAA] = DIM_MSAA_ARRAY};
  if (shape < GPUTD_IMAGE_1D || shape >= COUNT_OF(dims))
    return false;
  image->dim = dims[shape];
  image->is_buffer = shape == GPUTD_IMAGE_1D_BUFFER;
  return true;
}

bool gputd_has_images(const gputd_subtarget *st) {
  return gt_has_feature(st, FEATURE_IMAGE_INSTS);
}

uint32_t gputd_image_max_extent(const gputd_subtarget *st, gputd_image_shape shape, unsigned axis) {
  Image widest = {.bits = {32, 32, 32, 32}};
  if (!set_shape(&widest, shape) || axis >= num_coordinates(&widest))
    return 0;
  return gt_image_max_size(st, &widest, axis);
}

size_t gputd_sim_texel_size(const char *channel_order, const char *channel_type) {
  Image image = {0};
  return gt_image_set_format(&image, channel_order, channel_type, NULL) ? 0 : texel_bytes(&image);
}

static gputd_status set_extent(const gputd_subtarget *st, Image *image, const uint32_t *extent,
                               gputd_diagnostic *diagnostic) {
  for (unsigned axis = 0; axis < num_coordinates(image); axis++) {
    uint32_t most = gt_image_max_size(st, image, axis);
    if (extent[axis] == 0 || extent[axis] > most)
      return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                         "the image has a side of %u, and %s allows 1 to %u", extent[axis],
                         st->name, most);
    image->size[axis] = extent[axis];
  }
  if (image->dim == DIM_CUBE && (extent[0] != extent[1] || extent[2] % CUBE_FACES))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "a cube map's faces must be square, and a multiple of six in number");
  return GPUTD_OK;
}

static gputd_status set_levels(Image *image, unsigned levels, gputd_diagnostic *diagnostic) {
  if (is_multisampled(image) && levels != 1)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "a multisampled image has one level");
  uint32_t longest = image->is_buffer ? 1 : image->size[0];
  for (unsigned axis = 1; axis < COUNT_OF(image->size); axis++)
    longest = MAX(longest, axis < num_axes(image) ? image->size[axis] : 1);
  unsigned most = 1;
  while (longest >> most)
    most++;
  if (levels == 0 || levels > most)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "the image has %u levels, and its size allows 1 to %u", levels, most);
  image->last_level = (uint8_t)(levels - 1);
  return GPUTD_OK;
}

gputd_status gputd_image_make(const gputd_subtarget *st, gputd_image_shape shape,
                              const uint32_t *extent, const char *channel_order,
                              const char *channel_type, unsigned levels, gputd_image *image,
                              gputd_diagnostic *diagnostic) {
  Image made = {.size = {1, 1, 1}};
  if (!set_shape(&made, shape))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown image shape %d", shape);
  gputd_status status = gt_image_set_format(&made, channel_order, channel_type, diagnostic);
  if (!status)
    status = set_extent(st, &made, extent, diagnostic);
  if (!status)
    status = set_levels(&made, levels, diagnostic);
  return status ? status : keep_image(image, &made);
}

gputd_status gputd_image_set_row_pitch(const gputd_subtarget *st, gputd_image *image,
                                       uint64_t bytes, gputd_diagnostic *diagnostic) {
  Image pitched = gt_opened_image(image);
  if (pitched.dim != DIM_2D || pitched.last_level)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "only a 2D image of one level can have a row pitch");
  uint64_t texels = bytes / texel_bytes(&pitched);
  if (bytes % texel_bytes(&pitched) || texels < pitched.size[0] || texels > gt_image_max_pitch(st))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "a row pitch of %" PRIu64 " bytes is not %u to %u whole texels", bytes,
                       pitched.size[0], gt_image_max_pitch(st));
  pitched.pitch = (uint32_t)texels;
  return keep_image(image, &pitched);
}

gputd_status gputd_image_set_samples(gputd_image *image, unsigned samples,
                                     gputd_diagnostic *diagnostic) {
  Image changed = gt_opened_image(image);
  if (!is_multisampled(&changed))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "only a multisampled image has samples");
  if (count_ones(samples) != 1 || samples > 1U << MAX_LOG2_SAMPLES)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "a texel can have 1, 2, 4, 8 or 16 samples, not %u", samples);
  changed.log2_samples = (uint8_t)count_trailing_zeros(samples);
  return keep_image(image, &changed);
}

gputd_status gputd_image_set_base_level(gputd_image *image, unsigned level,
                                        gputd_diagnostic *diagnostic) {
  Image view = gt_opened_image(image);
  if (level > view.last_level)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "the image has no level %u", level);
  view.base_level = (uint8_t)level;
  return keep_image(image, &view);
}

uint64_t gputd_image_bytes(const gputd_image *image) {
  Image whole = gt_opened_image(image);
  Image last = gt_image_level(&whole, num_levels(&whole) - 1);
  int64_t corner[3] = {last.size[0] - 1, last.size[1] - 1, last.size[2] - 1};
  uint64_t offset;
  gt_texel_address(&last, corner, &offset);
  return offset + gt_image_stride(&last, 0);
}

uint64_t gputd_image_level(const gputd_image *image, unsigned level, gputd_level_number which) {
  Image whole = gt_opened_image(image);
  whole.base_level = 0;
  if (level > whole.last_level || (unsigned)which > GPUTD_LEVEL_OFFSET)
    return 0;
  Image part = gt_image_level(&whole, level);
  if (which <= GPUTD_LEVEL_DEPTH)
    return part.size[which];
  return which == GPUTD_LEVEL_OFFSET ? part.address
                                     : gt_image_stride(&part, which - GPUTD_LEVEL_TEXEL_BYTES);
}

gputd_status gputd_image_write_descriptor(const gputd_subtarget *st, const gputd_image *image,
                                          uint64_t address, uint32_t words[GPUTD_IMAGE_DWORDS],
                                          gputd_diagnostic *diagnostic) {
  Image placed = gt_opened_image(image);
  unsigned element = placed.bits[0] % 8 ? texel_bytes(&placed) : placed.bits[0] / 8U;
  unsigned alignment = placed.is_buffer ? element : GPUTD_IMAGE_ALIGNMENT;
  if (address % alignment || address >> ADDRESS_BITS)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "the image's address 0x%" PRIx64 " is not a multiple of %u within %d bits",
                       address, alignment, ADDRESS_BITS);
  placed.address = address;
  gt_image_write_object(st, &placed, words);
  return GPUTD_OK;
}

/* ---- Samplers ---- */

Sampler gt_opened_sampler(const gputd_sampler *value) {
  Sampler sampler;
  memcpy(&sampler, value, sizeof sampler);
  return sampler;
}

static gputd_status keep_sampler(gputd_sampler *value, const Sampler *sampler) {
  *value = (gputd_sampler){0};
  memcpy(value, sampler, sizeof *sampler);
  return GPUTD_OK;
}

gputd_status gputd_sampler_make(bool is_normalized, gputd_addressing addressing, bool is_linear,
                                gputd_sampler *sampler, gputd_diagnostic *diagnostic) {
  Sampler made = {.is_unnormalized = !is_normalized, .is_linear = {is_linear, is_linear}};
  gputd_status status = keep_sampler(sampler, &made);
  for (unsigned axis = 0; axis < COUNT_OF(made.edges) && !status; axis++)
    status = gputd_sampler_set_addressing(sampler, axis, addressing, diagnostic);
  return status;
}

gputd_status gputd_sampler_set_addressing(gputd_sampler *sampler, unsigned axis,
                                          gputd_addressing addressing,
                                          gputd_diagnostic *diagnostic) {
  static const uint8_t edges[] = {[GPUTD_ADDRESS_NONE] = EDGE_BORDER,
                                  [GPUTD_ADDRESS_CLAMP_TO_EDGE] = EDGE_CLAMP,
                                  [GPUTD_ADDRESS_CLAMP] = EDGE_BORDER,
                                  [GPUTD_ADDRESS_REPEAT] = EDGE_REPEAT,
                                  [GPUTD_ADDRESS_MIRRORED_REPEAT] = EDGE_MIRROR,
                                  [GPUTD_ADDRESS_MIRRORED_CLAMP_TO_EDGE] = EDGE_MIRROR_ONCE};
  Sampler changed = gt_opened_sampler(sampler);
  if ((unsigned)addressing >= COUNT_OF(edges))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown addressing mode %d", addressing);
  if (axis >= COUNT_OF(changed.edges))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "a sampler has no axis %u", axis);
  changed.edges[axis] = edges[addressing];
  return keep_sampler(sampler, &changed);
}

gputd_status gputd_sampler_set_levels(gputd_sampler *sampler, gputd_mip_filter filter, float bias,
                                      float least, float most, gputd_diagnostic *diagnostic) {
  if ((unsigned)filter > GPUTD_MIP_LINEAR)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown mip filter %d", filter);
  if (isnan(bias) || !(least <= most))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "a sampler cannot have a bias of %g and levels from %g to %g", bias, least,
                       most);
  Sampler changed = gt_opened_sampler(sampler);
  changed.mip_filter = (uint8_t)filter;
  changed.bias = bias;
  changed.least_level = least;
  changed.most_level = most;
  return keep_sampler(sampler, &changed);
}

void gputd_sampler_set_filters(gputd_sampler *sampler, bool magnifies_linearly,
                               bool minifies_linearly) {
  Sampler changed = gt_opened_sampler(sampler);
  changed.is_linear[0] = magnifies_linearly;
  changed.is_linear[1] = minifies_linearly;
  keep_sampler(sampler, &changed);
}

void gputd_sampler_set_truncation(gputd_sampler *sampler, bool truncates) {
  Sampler changed = gt_opened_sampler(sampler);
  changed.truncates = truncates;
  keep_sampler(sampler, &changed);
}

gputd_status gputd_sampler_set_border(gputd_sampler *sampler, gputd_border border,
                                      gputd_diagnostic *diagnostic) {
  if ((unsigned)border > GPUTD_BORDER_WHITE)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown border colour %d", border);
  Sampler changed = gt_opened_sampler(sampler);
  changed.border = (uint8_t)border;
  return keep_sampler(sampler, &changed);
}

gputd_status gputd_sampler_set_depth_test(gputd_sampler *sampler, gputd_depth_test test,
                                          gputd_diagnostic *diagnostic) {
  if ((unsigned)test > GPUTD_DEPTH_ALWAYS)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "unknown depth test %d", test);
  Sampler changed = gt_opened_sampler(sampler);
  changed.depth_test = (uint8_t)test;
  return keep_sampler(sampler, &changed);
}

void gputd_sampler_write_descriptor(const gputd_subtarget *st, const gputd_sampler *sampler,
                                    uint32_t words[GPUTD_SAMPLER_DWORDS]) {
  Sampler opened = gt_opened_sampler(sampler);
  gt_sampler_write(st, &opened, words);
}
