/* The driver's forms of the texture objects, which say the same in other structs. */
#include "runtime/hip/textures/textures.h"

/* What the two forms have in common. `from` is the other one. */
#define SAME(field) .field = from->field
#define SAME_VIEW                                                                                  \
  SAME(format), SAME(width), SAME(height), SAME(depth), SAME(firstMipmapLevel),                    \
      SAME(lastMipmapLevel), SAME(firstLayer), SAME(lastLayer)
#define SAME_SETTINGS                                                                              \
  SAME(addressMode[0]), SAME(addressMode[1]), SAME(addressMode[2]), SAME(filterMode),              \
      SAME(borderColor[0]), SAME(borderColor[1]), SAME(borderColor[2]), SAME(borderColor[3]),      \
      SAME(maxAnisotropy), SAME(mipmapFilterMode), SAME(mipmapLevelBias),                          \
      SAME(minMipmapLevelClamp), SAME(maxMipmapLevelClamp)
#define SAME_LINEAR SAME(resType), SAME(res.linear.devPtr), SAME(res.linear.sizeInBytes)
#define SAME_PITCHED                                                                               \
  SAME(resType), SAME(res.pitch2D.devPtr), SAME(res.pitch2D.width), SAME(res.pitch2D.height),      \
      SAME(res.pitch2D.pitchInBytes)

static hipResourceDesc resource_of(const HIP_RESOURCE_DESC *from) {
  TexelFormat format;
  switch (from->resType) {
  case hipResourceTypeLinear:
    format = (TexelFormat){from->res.linear.format, from->res.linear.numChannels};
    return (hipResourceDesc){SAME_LINEAR, .res.linear.desc = gt_hip_channels_of(format)};
  case hipResourceTypePitch2D:
    format = (TexelFormat){from->res.pitch2D.format, from->res.pitch2D.numChannels};
    return (hipResourceDesc){SAME_PITCHED, .res.pitch2D.desc = gt_hip_channels_of(format)};
  case hipResourceTypeMipmappedArray:
    return (hipResourceDesc){SAME(resType), .res.mipmap = {from->res.mipmap.hMipmappedArray}};
  default:
    return (hipResourceDesc){SAME(resType), .res.array = {from->res.array.hArray}};
  }
}

static HIP_RESOURCE_DESC drivers_resource(const hipResourceDesc *from) {
  TexelFormat format;
  switch (from->resType) {
  case hipResourceTypeLinear:
    format = gt_hip_format_of_channels(&from->res.linear.desc);
    return (HIP_RESOURCE_DESC){SAME_LINEAR, .res.linear.format = format.type,
                               .res.linear.numChannels = format.channels};
  case hipResourceTypePitch2D:
    format = gt_hip_format_of_channels(&from->res.pitch2D.desc);
    return (HIP_RESOURCE_DESC){SAME_PITCHED, .res.pitch2D.format = format.type,
                               .res.pitch2D.numChannels = format.channels};
  case hipResourceTypeMipmappedArray:
    return (HIP_RESOURCE_DESC){SAME(resType), .res.mipmap = {from->res.mipmap.mipmap}};
  default:
    return (HIP_RESOURCE_DESC){SAME(resType), .res.array = {from->res.array.array}};
  }
}

static hipTextureDesc settings_of(const HIP_TEXTURE_DESC *from) {
  return (hipTextureDesc){SAME_SETTINGS, .readMode = read_mode_of(from->flags),
                          .sRGB = (from->flags & HIP_TRSF_SRGB) != 0,
                          .normalizedCoords = (from->flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0};
}

unsigned gt_hip_texture_flags(hipTextureReadMode mode, bool is_normalized, bool is_srgb) {
  return (mode == hipReadModeElementType ? HIP_TRSF_READ_AS_INTEGER : 0) |
         (is_normalized ? HIP_TRSF_NORMALIZED_COORDINATES : 0) | (is_srgb ? HIP_TRSF_SRGB : 0);
}

void gt_hipTexObjectCreate(hipTextureObject_t *texture, const HIP_RESOURCE_DESC *given_resource,
                           const HIP_TEXTURE_DESC *given_settings,
                           const HIP_RESOURCE_VIEW_DESC *from) {
  require(texture, hipErrorNotInitialized);
  require(given_resource && given_settings, hipErrorInvalidContext);
  hipResourceDesc resource = resource_of(given_resource);
  hipTextureDesc settings = settings_of(given_settings);
  gt_hipCreateTextureObject(texture, &resource, &settings,
                            from ? &(struct hipResourceViewDesc){SAME_VIEW} : NULL);
}

void gt_hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC *resource, hipTextureObject_t texture) {
  require_value(resource);
  *resource = drivers_resource(&gt_hip_texture(texture)->resource);
}

void gt_hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC *view, hipTextureObject_t texture) {
  require_value(view);
  const struct hipResourceViewDesc *from = &gt_hip_texture(texture)->view;
  *view = (HIP_RESOURCE_VIEW_DESC){SAME_VIEW};
}

void gt_hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC *settings, hipTextureObject_t texture) {
  require_value(settings);
  const hipTextureDesc *from = &gt_hip_texture(texture)->settings;
  unsigned flags = gt_hip_texture_flags(from->readMode, from->normalizedCoords, from->sRGB);
  *settings = (HIP_TEXTURE_DESC){SAME_SETTINGS, .flags = flags};
}
