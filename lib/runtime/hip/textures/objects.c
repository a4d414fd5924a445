/* Texture and surface objects. Each is a small allocation with the descriptors that kernels read,
 * so one that was destroyed is found like any other use after free. */
#include "runtime/hip/textures/textures.h"

#include <float.h>

_Static_assert((int)HIP_SAMPLER_OBJECT_OFFSET_DWORD == (int)GPUTD_IMAGE_DWORDS,
               "the sampler follows the image");

typedef struct Descriptors {
  uint32_t words[HIP_TEXTURE_OBJECT_SIZE_DWORD];
} Descriptors;

/* ---- Images ---- */

static void place_image(const gputd_image *image, const void *texels, Descriptors *descriptors) {
  require_value(gputd_image_write_descriptor(gt_hip.session.st, image, (uintptr_t)texels,
                                             descriptors->words, NULL) == GPUTD_OK);
}

static const Array *array_in(const hipResourceDesc *resource) {
  if (resource->resType == hipResourceTypeArray)
    return gt_hip_get(OBJECT_ARRAY, resource->res.array.array, hipErrorInvalidValue);
  require_value(resource->resType == hipResourceTypeMipmappedArray);
  return gt_hip_get(OBJECT_MIPMAP, resource->res.mipmap.mipmap, hipErrorInvalidValue);
}

/* As in ROCm, a view changes only the format. */
static void describe_array(const Array *array, const struct hipResourceViewDesc *view,
                           hipTextureReadMode mode, Descriptors *descriptors) {
  TexelFormat format =
      view && view->format ? gt_hip_format_of_view(view->format) : format_of(array);
  require_value(gt_hip_texel_bytes(format) == gt_hip_texel_bytes(format_of(array)));
  gputd_image image = gt_hip_make_image(&array->geometry, format, mode);
  place_image(&image, array->texels, descriptors);
}

static void describe_memory(const gputd_image *image, const void *start, Descriptors *descriptors) {
  require_value((uintptr_t)start % GPUTD_IMAGE_ALIGNMENT == 0);
  require_value(gt_hip_holder(start, gputd_image_bytes(image), false));
  place_image(image, start, descriptors);
}

static void describe_linear(const hipResourceDesc *resource, hipTextureReadMode mode,
                            Descriptors *descriptors) {
  TexelFormat format = gt_hip_format_of_channels(&resource->res.linear.desc);
  size_t count = resource->res.linear.sizeInBytes / gt_hip_texel_bytes(format);
  gputd_image image =
      gt_hip_make_image(&(Geometry){GPUTD_IMAGE_1D_BUFFER, {count}, 1}, format, mode);
  describe_memory(&image, resource->res.linear.devPtr, descriptors);
}

static void describe_pitched(const hipResourceDesc *resource, hipTextureReadMode mode,
                             Descriptors *descriptors) {
  Geometry plane = {GPUTD_IMAGE_2D, {resource->res.pitch2D.width, resource->res.pitch2D.height}, 1};
  gputd_image image =
      gt_hip_make_image(&plane, gt_hip_format_of_channels(&resource->res.pitch2D.desc), mode);
  size_t pitch = resource->res.pitch2D.pitchInBytes;
  require_value(pitch % PITCH_ALIGNMENT == 0 &&
                gputd_image_set_row_pitch(gt_hip.session.st, &image, pitch, NULL) == GPUTD_OK);
  describe_memory(&image, resource->res.pitch2D.devPtr, descriptors);
}

/* ---- Samplers ---- */

/* Only normalized coordinates can repeat. */
static gputd_addressing addressing_of(const hipTextureDesc *settings, unsigned axis) {
  static const gputd_addressing modes[] = {[hipAddressModeWrap] = GPUTD_ADDRESS_REPEAT,
                                           [hipAddressModeClamp] = GPUTD_ADDRESS_CLAMP_TO_EDGE,
                                           [hipAddressModeMirror] = GPUTD_ADDRESS_MIRRORED_REPEAT,
                                           [hipAddressModeBorder] = GPUTD_ADDRESS_CLAMP};
  enum hipTextureAddressMode mode = settings->addressMode[axis];
  require_value((unsigned)mode < COUNT_OF(modes));
  return modes[settings->normalizedCoords || mode == hipAddressModeBorder ? mode
                                                                          : hipAddressModeClamp];
}

static bool is_linear(enum hipTextureFilterMode filter) {
  require_value((unsigned)filter <= hipFilterModeLinear);
  return filter == hipFilterModeLinear;
}

/* ROCm ignores the clamps, so programs leave the upper one at 0 and still expect every level. */
static void set_levels(const hipTextureDesc *settings, gputd_sampler *sampler) {
  require_value(settings->normalizedCoords);
  gputd_mip_filter filter =
      is_linear(settings->mipmapFilterMode) ? GPUTD_MIP_LINEAR : GPUTD_MIP_NEAREST;
  float most = settings->maxMipmapLevelClamp > 0 ? settings->maxMipmapLevelClamp : FLT_MAX;
  require_value(gputd_sampler_set_levels(sampler, filter, settings->mipmapLevelBias,
                                         settings->minMipmapLevelClamp, most, NULL) == GPUTD_OK);
}

static void describe_sampler(hipResourceType type, const hipTextureDesc *settings,
                             Descriptors *descriptors) {
  gputd_sampler sampler;
  gputd_sampler_make(settings->normalizedCoords, GPUTD_ADDRESS_NONE,
                     is_linear(settings->filterMode), &sampler, NULL);
  for (unsigned axis = 0; axis < COUNT_OF(settings->addressMode); axis++)
    gputd_sampler_set_addressing(&sampler, axis, addressing_of(settings, axis), NULL);
  if (type == hipResourceTypeMipmappedArray)
    set_levels(settings, &sampler);
  else
    require(settings->mipmapLevelBias == 0, hipErrorNotSupported);
  gputd_sampler_write_descriptor(gt_hip.session.st, &sampler,
                                 &descriptors->words[HIP_SAMPLER_OBJECT_OFFSET_DWORD]);
}

/* ROCm refuses to filter an array with a depth on the chips that have only the plainest samples. */
static bool can_filter(const Array *array, const hipTextureDesc *settings) {
  return settings->filterMode != hipFilterModeLinear || !array->description.Depth ||
         gt_has_feature(gt_hip.session.st, FEATURE_EXTENDED_IMAGE_INSTS);
}

/* ---- Objects ---- */

static Texture *add_object(ObjectKind kind, const hipResourceDesc *resource,
                           const Descriptors *descriptors) {
  const char *name = kind == OBJECT_TEXTURE ? "a texture object" : "a surface object";
  Buffer *memory = gt_hip_allocate(MEMORY_DEVICE, sizeof *descriptors, NULL, name);
  memory->is_internal = true;
  void *words;
  gputd_sim_access(gt_hip.session.device, (uintptr_t)memory->object.handle, sizeof *descriptors,
                   true, &words, NULL);
  memcpy(words, descriptors, sizeof *descriptors);
  Texture *texture = gt_hip_create(kind, sizeof *texture, memory->object.handle);
  texture->descriptors = memory;
  texture->resource = *resource;
  return texture;
}

Texture *gt_hip_create_texture(const hipResourceDesc *resource, const hipTextureDesc *settings,
                               const struct hipResourceViewDesc *view) {
  require_images();
  require_value(resource && settings);
  require(settings->maxAnisotropy == 0, hipErrorNotSupported);
  if (settings->sRGB)
    gt_hip_unsupported("of an sRGB texture");
  Descriptors descriptors = {0};
  if (resource->resType == hipResourceTypeLinear) {
    require_value(!view);
    describe_linear(resource, settings->readMode, &descriptors);
  } else if (resource->resType == hipResourceTypePitch2D) {
    require_value(!view);
    describe_pitched(resource, settings->readMode, &descriptors);
  } else {
    require(can_filter(array_in(resource), settings), hipErrorNotSupported);
    describe_array(array_in(resource), view, settings->readMode, &descriptors);
  }
  if (resource->resType != hipResourceTypeLinear)
    describe_sampler(resource->resType, settings, &descriptors);
  Texture *texture = add_object(OBJECT_TEXTURE, resource, &descriptors);
  texture->settings = *settings;
  if (view)
    texture->view = *view;
  return texture;
}

void gt_hip_destroy_texture(Texture *texture) {
  gt_hip_free(texture->descriptors);
  gt_hip_destroy(texture);
}

void gt_hip_reset_textures(void) {
  FOR_EACH_OBJECT (Texture, texture, OBJECT_TEXTURE) {
    gt_hip_destroy_texture(texture);
  }
  FOR_EACH_OBJECT (Texture, surface, OBJECT_SURFACE) {
    gt_hip_destroy_texture(surface);
  }
}

const Texture *gt_hip_texture(hipTextureObject_t handle) {
  return gt_hip_get(OBJECT_TEXTURE, handle, hipErrorInvalidValue);
}

void gt_hipCreateTextureObject(hipTextureObject_t *texture, const hipResourceDesc *resource,
                               const hipTextureDesc *settings,
                               const struct hipResourceViewDesc *view) {
  require_images();
  require_value(texture);
  *texture = gt_hip_create_texture(resource, settings, view)->object.handle;
}

void gt_hipDestroyTextureObject(hipTextureObject_t texture) {
  if (texture)
    gt_hip_destroy_texture(gt_hip_get(OBJECT_TEXTURE, texture, hipErrorInvalidValue));
}

void gt_hipGetTextureObjectResourceDesc(hipResourceDesc *resource, hipTextureObject_t texture) {
  require_value(resource);
  *resource = gt_hip_texture(texture)->resource;
}

void gt_hipGetTextureObjectResourceViewDesc(struct hipResourceViewDesc *view,
                                            hipTextureObject_t texture) {
  require_value(view);
  *view = gt_hip_texture(texture)->view;
}

void gt_hipGetTextureObjectTextureDesc(hipTextureDesc *settings, hipTextureObject_t texture) {
  require_value(settings);
  *settings = gt_hip_texture(texture)->settings;
}

void gt_hipCreateSurfaceObject(hipSurfaceObject_t *surface, const hipResourceDesc *resource) {
  require_images();
  require_value(surface && resource && resource->resType == hipResourceTypeArray);
  const Array *array = array_in(resource);
  unsigned flags = array->description.Flags;
  require_value(!flags || (flags & hipArraySurfaceLoadStore));
  Descriptors descriptors = {0};
  describe_array(array, NULL, hipReadModeElementType, &descriptors);
  *surface = add_object(OBJECT_SURFACE, resource, &descriptors)->object.handle;
}

void gt_hipDestroySurfaceObject(hipSurfaceObject_t surface) {
  if (surface)
    gt_hip_destroy_texture(gt_hip_get(OBJECT_SURFACE, surface, hipErrorInvalidValue));
}
