/* Where an image's levels and texels lie. */
#include "sim/images/image.h"

uint64_t gt_image_stride(const Image *image, unsigned axis) {
  uint64_t stride = (uint64_t)texel_bytes(image) << image->log2_samples;
  for (unsigned i = 0; i < axis; i++)
    stride *= i == 0 ? MAX(image->pitch, image->size[0]) : image->size[i];
  return stride;
}

Image gt_image_level(const Image *image, unsigned level) {
  Image part = *image;
  part.base_level = part.last_level = 0;
  for (unsigned i = 0; i < image->base_level + level; i++) {
    uint64_t bytes = gt_image_stride(&part, COUNT_OF(part.size));
    part.address += (bytes + GPUTD_IMAGE_ALIGNMENT - 1) & -(uint64_t)GPUTD_IMAGE_ALIGNMENT;
    part.pitch = 0;
    for (unsigned axis = 0; axis < num_axes(image); axis++)
      part.size[axis] = MAX(part.size[axis] / 2, 1);
  }
  return part;
}

bool gt_image_part(const Image *image, uint32_t number, Image *part) {
  if (!is_multisampled(image)) {
    *part = number < num_levels(image) ? gt_image_level(image, number) : (Image){0};
    return number < num_levels(image);
  }
  *part = *image;
  part->address += (uint64_t)number * texel_bytes(image);
  return number >> image->log2_samples == 0;
}

bool gt_texel_address(const Image *image, const int64_t position[3], uint64_t *address) {
  *address = image->address;
  for (unsigned axis = 0; axis < 3; axis++) {
    if (position[axis] < 0 || position[axis] >= image->size[axis])
      return false;
    *address += (uint64_t)position[axis] * gt_image_stride(image, axis);
  }
  return true;
}
