/* Arrays, and the textures and surfaces through which kernels reach them. */
#ifndef GPUTD_RUNTIME_HIP_TEXTURES_TEXTURES_H
#define GPUTD_RUNTIME_HIP_TEXTURES_TEXTURES_H

#include "runtime/hip/memory.h"

static inline void require_images(void) {
  require(gputd_has_images(gt_hip.session.st), hipErrorNotSupported);
}

/* ---- formats.c. A format that does not exist fails the call. ---- */

typedef struct TexelFormat {
  hipArray_Format type;
  unsigned channels;
} TexelFormat;

TexelFormat gt_hip_format_of_channels(const hipChannelFormatDesc *channels);
TexelFormat gt_hip_format_of_view(hipResourceViewFormat view);
hipChannelFormatDesc gt_hip_channels_of(TexelFormat format);
hipResourceViewFormat gt_hip_view_of(TexelFormat format);
size_t gt_hip_texel_bytes(TexelFormat format);

/* All about an image but how its texels are read. */
typedef struct Geometry {
  gputd_image_shape shape;
  size_t extent[3];
  unsigned levels;
} Geometry;

gputd_image gt_hip_make_image(const Geometry *geometry, TexelFormat format,
                              hipTextureReadMode mode);

/* ---- arrays.c ---- */

/* An array or a mipmapped one. Its handle points to HIP's own struct, which programs may read. */
typedef struct Array {
  Object object;
  HIP_ARRAY3D_DESCRIPTOR description;
  Geometry geometry;
  char *texels;   /* On the device. */
  Buffer *memory; /* NULL for a level of a mipmapped array. */
} Array;

static inline TexelFormat format_of(const Array *array) {
  return (TexelFormat){array->description.Format, array->description.NumChannels};
}

/* ---- objects.c ---- */

/* A texture or a surface. */
typedef struct Texture {
  Object object;
  Buffer *descriptors;
  hipResourceDesc resource;
  hipTextureDesc settings;
  struct hipResourceViewDesc view;
  size_t offset; /* From its first texel to the address that a reference was bound to. */
} Texture;

/* `view` may be NULL. */
Texture *gt_hip_create_texture(const hipResourceDesc *resource, const hipTextureDesc *settings,
                               const struct hipResourceViewDesc *view);
void gt_hip_destroy_texture(Texture *texture);
const Texture *gt_hip_texture(hipTextureObject_t handle);

/* ---- driver.c ---- */

/* The HIP_TRSF_ flags. */
unsigned gt_hip_texture_flags(hipTextureReadMode mode, bool is_normalized, bool is_srgb);

static inline hipTextureReadMode read_mode_of(unsigned flags) {
  return flags & HIP_TRSF_READ_AS_INTEGER ? hipReadModeElementType : hipReadModeNormalizedFloat;
}

#endif
