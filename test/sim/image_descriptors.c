/* <gputd/image.h>: layouts, refusals, and descriptors. The expected words were worked out by hand
 * from the register definitions of the ROCm runtime's image managers.
 *
 * RUN: sim-image_descriptors
 * END. */
#include "unit.h"

#include <gputd/image.h>
#include <math.h>

static const uint64_t address = 0x123456789a00;

typedef struct Expected {
  const char *target;
  uint32_t cubes[5];   /* Words 1 to 5, for 12 faces of 32x32 "r" floats, with levels 2 to 5. */
  uint32_t pitch;      /* Word 4, for a pitch of 256 texels. */
  uint32_t level_span; /* A sampler's word 1, for levels from 1 to 2.5. */
} Expected;

static const Expected expected[] = {
    {"gfx803", {0x1c400012, 0x0007c01f, 0xb0052204, 0, 0x00016000}, 0x001fe000, 0x00280100},
    {"gfx906", {0x1c400012, 0x0007c01f, 0xb0052204, 11, 0x50000000}, 0x001fe000, 0x00280100},
    {"gfx1030", {0xc1600012, 0x0007c007, 0xb0052204, 11, 0x00000050}, 0xff, 0x00280100},
    {"gfx1100", {0xc1650012, 0x0007c007, 0xb0052204, 11, 0}, 0xff, 0x00280100},
    {"gfx1201", {0xc42c5012, 0x0007c007, 0xb0028204, 11, 0}, 0xff, 0x00500100}};

static gputd_status make(const gputd_subtarget *st, gputd_image_shape shape, uint32_t width,
                         uint32_t height, uint32_t depth, unsigned levels, gputd_image *image) {
  const uint32_t extent[] = {width, height, depth};
  return gputd_image_make(st, shape, extent, "r", "float", levels, image, NULL);
}

static void check_words(const gputd_subtarget *st, const Expected *wanted) {
  gputd_image image;
  uint32_t words[GPUTD_IMAGE_DWORDS];
  CHECK_EQUAL(make(st, GPUTD_IMAGE_CUBE, 32, 32, 12, 6, &image), GPUTD_OK);
  CHECK_EQUAL(gputd_image_set_base_level(&image, 2, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_image_write_descriptor(st, &image, address, words, NULL), GPUTD_OK);
  CHECK_EQUAL(words[0], 0x3456789a);
  for (unsigned i = 1; i <= COUNT_OF(wanted->cubes); i++)
    CHECK_THAT(words[i] == wanted->cubes[i - 1], "word %u on %s is %#x", i, wanted->target,
               words[i]);

  CHECK_EQUAL(make(st, GPUTD_IMAGE_2D, 100, 3, 0, 1, &image), GPUTD_OK);
  CHECK_EQUAL(gputd_image_set_row_pitch(st, &image, 1024, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_image_bytes(&image), 2 * 1024 + 400);
  CHECK_EQUAL(gputd_image_write_descriptor(st, &image, address, words, NULL), GPUTD_OK);
  CHECK_EQUAL(words[4], wanted->pitch);

  gputd_sampler sampler;
  CHECK_EQUAL(gputd_sampler_make(true, GPUTD_ADDRESS_CLAMP_TO_EDGE, true, &sampler, NULL), 0);
  CHECK_EQUAL(gputd_sampler_set_levels(&sampler, GPUTD_MIP_LINEAR, -1, 1, 2.5F, NULL), GPUTD_OK);
  gputd_sampler_write_descriptor(st, &sampler, words);
  CHECK_EQUAL(words[0], 0x92);
  CHECK_EQUAL(words[1], wanted->level_span);
  CHECK_EQUAL(words[2], 0x08503f00);
}

static void check_layout(const gputd_subtarget *st) {
  static const uint64_t second[] = {5, 3, 3, 4, 20, 60, 1024};
  gputd_image image;
  CHECK_EQUAL(make(st, GPUTD_IMAGE_2D_ARRAY, 11, 6, 3, 4, &image), GPUTD_OK);
  for (unsigned which = 0; which < COUNT_OF(second); which++)
    CHECK_EQUAL(gputd_image_level(&image, 1, which), second[which]);
  CHECK_EQUAL(gputd_image_level(&image, 4, GPUTD_LEVEL_WIDTH), 0);
  CHECK_EQUAL(gputd_image_bytes(&image), 1024 + 256 + 256 + 12);
  CHECK_EQUAL(gputd_image_max_extent(st, GPUTD_IMAGE_2D, 2), 0);
}

static void check_refusals(const gputd_subtarget *st) {
  gputd_image image;
  uint32_t words[GPUTD_IMAGE_DWORDS], widest = gputd_image_max_extent(st, GPUTD_IMAGE_1D, 0);
  CHECK_EQUAL(make(st, GPUTD_IMAGE_1D, widest + 1, 0, 0, 1, &image), GPUTD_ERROR_INVALID);
  CHECK_EQUAL(make(st, GPUTD_IMAGE_1D_ARRAY, 7, 64, 0, 4, &image), GPUTD_ERROR_INVALID);
  CHECK_EQUAL(make(st, GPUTD_IMAGE_CUBE, 4, 4, 7, 1, &image), GPUTD_ERROR_INVALID);
  CHECK_EQUAL(make(st, GPUTD_IMAGE_CUBE, 4, 5, 6, 1, &image), GPUTD_ERROR_INVALID);
  CHECK_EQUAL(make(st, GPUTD_IMAGE_2D, widest, 2, 0, 1, &image), GPUTD_OK);
  CHECK_EQUAL(gputd_image_set_row_pitch(st, &image, 256, NULL), GPUTD_ERROR_INVALID);
  CHECK_EQUAL(gputd_image_set_base_level(&image, 1, NULL), GPUTD_ERROR_INVALID);
  CHECK_EQUAL(gputd_image_write_descriptor(st, &image, 128, words, NULL), GPUTD_ERROR_INVALID);
  gputd_sampler sampler;
  CHECK_EQUAL(gputd_sampler_make(true, GPUTD_ADDRESS_NONE, false, &sampler, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sampler_set_addressing(&sampler, 3, 0, NULL), GPUTD_ERROR_INVALID);
  CHECK_EQUAL(gputd_sampler_set_levels(&sampler, 0, 0, NAN, 1, NULL), GPUTD_ERROR_INVALID);
}

int main(void) {
  for (size_t i = 0; i < COUNT_OF(expected); i++) {
    gputd_subtarget *st;
    CHECK_EQUAL(gputd_subtarget_create(expected[i].target, NULL, &st, NULL), GPUTD_OK);
    check_words(st, &expected[i]);
    check_layout(st);
    check_refusals(st);
    gputd_subtarget_destroy(st);
  }
  return 0;
}
