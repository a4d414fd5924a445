/* Arrays and mipmapped arrays. Each is one allocation, laid out as <gputd/image.h> says. */
#include "runtime/hip/streams.h"
#include "runtime/hip/textures/textures.h"

#include <stdlib.h>

enum {
  CUBE_FACES = 6,
  ARRAY_FLAGS = hipArrayLayered | hipArraySurfaceLoadStore | hipArrayCubemap | hipArrayTextureGather
};

/* A side of 0 is one that the array lacks. The depth counts the layers, even with no height. */
static Geometry geometry_of(const HIP_ARRAY3D_DESCRIPTOR *description, unsigned levels) {
  size_t width = description->Width, height = description->Height, depth = description->Depth;
  bool is_layered = description->Flags & hipArrayLayered;
  require_value(!(description->Flags & ~(unsigned)ARRAY_FLAGS));
  Geometry geometry = {.extent = {width, height, depth}, .levels = levels};
  if (description->Flags & hipArrayCubemap) {
    require_value(is_layered || depth == CUBE_FACES);
    geometry.shape = GPUTD_IMAGE_CUBE;
  } else if (is_layered && !height) {
    geometry = (Geometry){GPUTD_IMAGE_1D_ARRAY, {width, depth}, levels};
  } else if (is_layered) {
    geometry.shape = GPUTD_IMAGE_2D_ARRAY;
  } else {
    geometry.shape = depth ? GPUTD_IMAGE_3D : height ? GPUTD_IMAGE_2D : GPUTD_IMAGE_1D;
  }
  return geometry;
}

static gputd_image image_of(const Array *array) {
  return gt_hip_make_image(&array->geometry, format_of(array), hipReadModeElementType);
}

/* `shown` is HIP's struct for it. */
static void *add_array(ObjectKind kind, const Array *model, const void *shown, size_t size) {
  void *handle = memcpy(gt_hip_resize(NULL, 1, size), shown, size);
  Array *array = gt_hip_create(kind, sizeof *array, handle);
  Object object = array->object;
  *array = *model;
  array->object = object;
  return handle;
}

static hipArray_t add_plain_array(const Array *model) {
  const HIP_ARRAY3D_DESCRIPTOR *description = &model->description;
  hipArray shown = {.data = model->texels,
                    .desc = gt_hip_channels_of(format_of(model)),
                    .width = (unsigned)description->Width,
                    .height = (unsigned)description->Height,
                    .depth = (unsigned)description->Depth,
                    .Format = description->Format,
                    .NumChannels = description->NumChannels,
                    .flags = description->Flags};
  return add_array(OBJECT_ARRAY, model, &shown, sizeof shown);
}

static Array allocate(const HIP_ARRAY3D_DESCRIPTOR *description, unsigned levels) {
  require_value(description);
  gt_hip_refuse_in_strict_capture();
  require_images();
  Array array = {.description = *description, .geometry = geometry_of(description, levels)};
  gputd_image image = image_of(&array);
  array.memory = gt_hip_allocate(MEMORY_DEVICE, gputd_image_bytes(&image), NULL, NULL);
  array.memory->is_internal = true;
  array.texels = array.memory->object.handle;
  return array;
}

static void destroy(Array *array) {
  void *shown = array->object.handle;
  if (array->memory)
    gt_hip_free(array->memory);
  gt_hip_destroy(array);
  free(shown);
}

void gt_hip_reset_arrays(void) {
  FOR_EACH_OBJECT (Array, array, OBJECT_ARRAY) {
    destroy(array);
  }
  FOR_EACH_OBJECT (Array, array, OBJECT_MIPMAP) {
    destroy(array);
  }
}

static HIP_ARRAY3D_DESCRIPTOR describe(const hipChannelFormatDesc *channels, hipExtent extent,
                                       unsigned flags) {
  TexelFormat format = gt_hip_format_of_channels(channels);
  return (HIP_ARRAY3D_DESCRIPTOR){extent.width, extent.height,   extent.depth,
                                  format.type,  format.channels, flags};
}

/* ---- Arrays ---- */

void gt_hipArray3DCreate(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *description) {
  require_value(array);
  Array model = allocate(description, 1);
  *array = add_plain_array(&model);
}

void gt_hipArrayCreate(hipArray_t *array, const HIP_ARRAY_DESCRIPTOR *flat) {
  require_value(flat);
  gt_hipArray3DCreate(array, &(HIP_ARRAY3D_DESCRIPTOR){flat->Width, flat->Height, 0, flat->Format,
                                                       flat->NumChannels, 0});
}

void gt_hipMalloc3DArray(hipArray_t *array, const hipChannelFormatDesc *channels, hipExtent extent,
                         unsigned flags) {
  HIP_ARRAY3D_DESCRIPTOR description = describe(channels, extent, flags);
  gt_hipArray3DCreate(array, &description);
}

void gt_hipMallocArray(hipArray_t *array, const hipChannelFormatDesc *channels, size_t width,
                       size_t height, unsigned flags) {
  gt_hipMalloc3DArray(array, channels, (hipExtent){width, height, 0}, flags);
}

void gt_hipFreeArray(hipArray_t array) {
  gt_hip_refuse_in_strict_capture();
  require_value(array);
  destroy(gt_hip_get(OBJECT_ARRAY, array, hipErrorContextIsDestroyed));
}

static const Array *array_of(hipArray_const_t handle) {
  return gt_hip_get(OBJECT_ARRAY, handle, hipErrorInvalidHandle);
}

void gt_hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *description, hipArray_t handle) {
  const Array *array = array_of(handle);
  require_value(description);
  *description = array->description;
}

void gt_hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *flat, hipArray_t handle) {
  const HIP_ARRAY3D_DESCRIPTOR *whole = &array_of(handle)->description;
  require_value(flat);
  *flat = (HIP_ARRAY_DESCRIPTOR){whole->Width, whole->Height, whole->Format, whole->NumChannels};
}

void gt_hipArrayGetInfo(hipChannelFormatDesc *channels, hipExtent *extent, unsigned *flags,
                        hipArray_t handle) {
  const Array *array = array_of(handle);
  const HIP_ARRAY3D_DESCRIPTOR *description = &array->description;
  if (channels)
    *channels = gt_hip_channels_of(format_of(array));
  if (extent)
    *extent = (hipExtent){description->Width, description->Height, description->Depth};
  if (flags)
    *flags = description->Flags;
}

void gt_hipGetChannelDesc(hipChannelFormatDesc *channels, hipArray_const_t array) {
  require_value(channels);
  *channels = gt_hip_channels_of(format_of(array_of(array)));
}

ArrayLayout gt_hip_array_layout(hipArray_const_t handle) {
  const Array *array = array_of(handle);
  const HIP_ARRAY3D_DESCRIPTOR *description = &array->description;
  hipExtent extent = {description->Width, MAX(description->Height, 1), MAX(description->Depth, 1)};
  size_t texel_bytes = gt_hip_texel_bytes(format_of(array));
  size_t row_bytes = extent.width * texel_bytes;
  return (ArrayLayout){{array->texels, row_bytes, row_bytes, extent.height}, extent, texel_bytes};
}

/* ---- Mipmapped arrays ---- */

void gt_hipMipmappedArrayCreate(hipMipmappedArray_t *array, HIP_ARRAY3D_DESCRIPTOR *description,
                                unsigned levels) {
  require_value(array);
  Array model = allocate(description, MAX(levels, 1));
  hipMipmappedArray shown = {.data = model.texels,
                             .desc = gt_hip_channels_of(format_of(&model)),
                             .width = (unsigned)description->Width,
                             .height = (unsigned)description->Height,
                             .depth = (unsigned)description->Depth,
                             .max_mipmap_level = model.geometry.levels - 1,
                             .flags = description->Flags,
                             .format = description->Format,
                             .num_channels = description->NumChannels};
  *array = add_array(OBJECT_MIPMAP, &model, &shown, sizeof shown);
}

void gt_hipMallocMipmappedArray(hipMipmappedArray_t *array, const hipChannelFormatDesc *channels,
                                hipExtent extent, unsigned levels, unsigned flags) {
  HIP_ARRAY3D_DESCRIPTOR description = describe(channels, extent, flags);
  gt_hipMipmappedArrayCreate(array, &description, levels);
}

void gt_hipFreeMipmappedArray(hipMipmappedArray_t array) {
  gt_hip_refuse_in_strict_capture();
  destroy(gt_hip_get(OBJECT_MIPMAP, array, hipErrorInvalidValue));
}

/* As in ROCm, each call gives a new array, which the program may free. */
void gt_hipGetMipmappedArrayLevel(hipArray_t *array, hipMipmappedArray_const_t handle,
                                  unsigned level) {
  const Array *whole = gt_hip_get(OBJECT_MIPMAP, handle, hipErrorInvalidValue);
  require_value(array && level < whole->geometry.levels);
  gputd_image image = image_of(whole);
  Array part = {.description = whole->description,
                .texels = whole->texels + gputd_image_level(&image, level, GPUTD_LEVEL_OFFSET)};
  part.description.Width = gputd_image_level(&image, level, GPUTD_LEVEL_WIDTH);
  if (part.description.Height)
    part.description.Height = gputd_image_level(&image, level, GPUTD_LEVEL_HEIGHT);
  if (whole->geometry.shape == GPUTD_IMAGE_3D)
    part.description.Depth = gputd_image_level(&image, level, GPUTD_LEVEL_DEPTH);
  part.geometry = geometry_of(&part.description, 1);
  *array = add_plain_array(&part);
}
