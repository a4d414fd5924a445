/* HIP's three ways to name the format of a texel, and the image that has it. */
#include "runtime/hip/textures/textures.h"

enum { MAX_CHANNELS = 4 };

typedef struct ChannelType {
  hipArray_Format type;
  hipChannelFormatKind kind;
  int bits;
  hipResourceViewFormat first_view;
  const char *names[2]; /* OpenCL's, by hipTextureReadMode. Only narrow integers are normalized. */
} ChannelType;

#define TYPE(type, kind, bits, view, plain, normalized)                                            \
  {                                                                                                \
    HIP_AD_FORMAT_##type, hipChannelFormatKind##kind, bits, hipResViewFormat##view##1, {           \
      #plain, #normalized                                                                          \
    }                                                                                              \
  }

static const ChannelType types[] = {
    TYPE(UNSIGNED_INT8, Unsigned, 8, UnsignedChar, unsigned_int8, unorm_int8),
    TYPE(SIGNED_INT8, Signed, 8, SignedChar, signed_int8, snorm_int8),
    TYPE(UNSIGNED_INT16, Unsigned, 16, UnsignedShort, unsigned_int16, unorm_int16),
    TYPE(SIGNED_INT16, Signed, 16, SignedShort, signed_int16, snorm_int16),
    TYPE(UNSIGNED_INT32, Unsigned, 32, UnsignedInt, unsigned_int32, unsigned_int32),
    TYPE(SIGNED_INT32, Signed, 32, SignedInt, signed_int32, signed_int32),
    TYPE(HALF, Float, 16, Half, half_float, half_float),
    TYPE(FLOAT, Float, 32, Float, float, float)};

static const char *const orders[] = {[1] = "r", [2] = "rg", [MAX_CHANNELS] = "rgba"};

static const ChannelType *type_of(TexelFormat format) {
  require_value(format.channels <= MAX_CHANNELS && orders[format.channels]);
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (types[i].type == format.type)
      return &types[i];
  gt_hip_fail(hipErrorInvalidValue);
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return (hipChannelFormatDesc){x, y, z, w, kind};
}

hipChannelFormatDesc gt_hip_channels_of(TexelFormat format) {
  const ChannelType *type = type_of(format);
  int bits[MAX_CHANNELS] = {0};
  for (unsigned i = 0; i < format.channels; i++)
    bits[i] = type->bits;
  return (hipChannelFormatDesc){bits[0], bits[1], bits[2], bits[3], type->kind};
}

TexelFormat gt_hip_format_of_channels(const hipChannelFormatDesc *channels) {
  require_value(channels);
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    for (unsigned count = 1; count <= MAX_CHANNELS; count *= 2) {
      TexelFormat format = {types[i].type, count};
      hipChannelFormatDesc described = gt_hip_channels_of(format);
      if (memcmp(&described, channels, sizeof described) == 0)
        return format;
    }
  }
  gt_hip_fail(hipErrorInvalidValue);
}

hipResourceViewFormat gt_hip_view_of(TexelFormat format) {
  return type_of(format)->first_view + format.channels / 2;
}

TexelFormat gt_hip_format_of_view(hipResourceViewFormat view) {
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    unsigned place = view - types[i].first_view;
    if (place <= MAX_CHANNELS / 2)
      return (TexelFormat){types[i].type, 1U << place};
  }
  require_value(view >= hipResViewFormatUnsignedBlockCompressed1 &&
                view <= hipResViewFormatUnsignedBlockCompressed7);
  gt_hip_unsupported("of a compressed format");
}

size_t gt_hip_texel_bytes(TexelFormat format) {
  return (size_t)type_of(format)->bits / 8 * format.channels;
}

gputd_image gt_hip_make_image(const Geometry *geometry, TexelFormat format,
                              hipTextureReadMode mode) {
  const ChannelType *type = type_of(format);
  require_value((unsigned)mode < COUNT_OF(type->names));
  uint32_t extent[3];
  for (unsigned axis = 0; axis < COUNT_OF(extent); axis++) {
    require_value(geometry->extent[axis] <= UINT32_MAX);
    extent[axis] = (uint32_t)geometry->extent[axis];
  }
  gputd_image image;
  require_value(gputd_image_make(gt_hip.session.st, geometry->shape, extent,
                                 orders[format.channels], type->names[mode], geometry->levels,
                                 &image, NULL) == GPUTD_OK);
  return image;
}
