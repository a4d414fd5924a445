/* HIP's types for arrays, textures and surfaces. */
#ifndef GPUTD_RUNTIME_HIP_ABI_TEXTURES_H
#define GPUTD_RUNTIME_HIP_ABI_TEXTURES_H

#include "runtime/hip/abi/types.h"

#include <stdbool.h>

/* What HIP's headers make macros of. */
enum {
  hipArrayLayered = 1,
  hipArraySurfaceLoadStore = 2,
  hipArrayCubemap = 4,
  hipArrayTextureGather = 8,
  HIP_TRSA_OVERRIDE_FORMAT = 1,
  HIP_TRSF_READ_AS_INTEGER = 1,
  HIP_TRSF_NORMALIZED_COORDINATES = 2,
  HIP_TRSF_SRGB = 16,
  HIP_SAMPLER_OBJECT_OFFSET_DWORD = 12,
  HIP_TEXTURE_OBJECT_SIZE_DWORD = 20
};

/* ---- Formats ---- */

typedef enum {
  hipChannelFormatKindSigned,
  hipChannelFormatKindUnsigned,
  hipChannelFormatKindFloat
} hipChannelFormatKind;

typedef struct hipChannelFormatDesc {
  int x, y, z, w;
  hipChannelFormatKind f;
} hipChannelFormatDesc;

typedef enum {
  HIP_AD_FORMAT_UNSIGNED_INT8 = 1,
  HIP_AD_FORMAT_UNSIGNED_INT16,
  HIP_AD_FORMAT_UNSIGNED_INT32,
  HIP_AD_FORMAT_SIGNED_INT8 = 8,
  HIP_AD_FORMAT_SIGNED_INT16,
  HIP_AD_FORMAT_SIGNED_INT32,
  HIP_AD_FORMAT_HALF = 16,
  HIP_AD_FORMAT_FLOAT = 32
} hipArray_Format;

/* Each type of channel has three in a row, for 1, 2 and 4 channels. */
typedef enum {
  hipResViewFormatNone,
  hipResViewFormatUnsignedChar1,
  hipResViewFormatSignedChar1 = 4,
  hipResViewFormatUnsignedShort1 = 7,
  hipResViewFormatSignedShort1 = 10,
  hipResViewFormatUnsignedInt1 = 13,
  hipResViewFormatSignedInt1 = 16,
  hipResViewFormatHalf1 = 19,
  hipResViewFormatFloat1 = 22,
  hipResViewFormatUnsignedBlockCompressed1 = 25,
  hipResViewFormatUnsignedBlockCompressed7 = 34
} hipResourceViewFormat;

/* ---- Arrays ---- */

/* HIP 6 hides its members. */
typedef struct hipArray {
  void *data;
  hipChannelFormatDesc desc;
  unsigned type, width, height, depth;
  hipArray_Format Format;
  unsigned NumChannels;
  bool isDrv;
  unsigned textureType, flags;
} hipArray;

typedef struct hipMipmappedArray {
  void *data;
  hipChannelFormatDesc desc;
  unsigned type, width, height, depth, min_mipmap_level, max_mipmap_level, flags;
  hipArray_Format format;
  unsigned num_channels;
} hipMipmappedArray;

typedef const hipArray *hipArray_const_t;
typedef hipMipmappedArray *hipMipmappedArray_t;
typedef const hipMipmappedArray *hipMipmappedArray_const_t;

typedef struct HIP_ARRAY_DESCRIPTOR {
  size_t Width, Height;
  hipArray_Format Format;
  unsigned NumChannels;
} HIP_ARRAY_DESCRIPTOR;

typedef struct HIP_ARRAY3D_DESCRIPTOR {
  size_t Width, Height, Depth;
  hipArray_Format Format;
  unsigned NumChannels, Flags;
} HIP_ARRAY3D_DESCRIPTOR;

/* ---- Textures and surfaces ---- */

/* The address on the device of an image's descriptor. A texture's is followed by a sampler's. */
typedef void *hipTextureObject_t, *hipSurfaceObject_t;

typedef enum {
  hipResourceTypeArray,
  hipResourceTypeMipmappedArray,
  hipResourceTypeLinear,
  hipResourceTypePitch2D
} hipResourceType;

typedef struct hipResourceDesc {
  hipResourceType resType;
  union {
    struct {
      hipArray_t array;
    } array;
    struct {
      hipMipmappedArray_t mipmap;
    } mipmap;
    struct {
      void *devPtr;
      hipChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void *devPtr;
      hipChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
} hipResourceDesc;

/* HIP's headers give these three no typedef. */
struct hipResourceViewDesc {
  hipResourceViewFormat format;
  size_t width, height, depth;
  unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
};

enum hipTextureAddressMode {
  hipAddressModeWrap,
  hipAddressModeClamp,
  hipAddressModeMirror,
  hipAddressModeBorder
};

enum hipTextureFilterMode { hipFilterModePoint, hipFilterModeLinear };

typedef enum { hipReadModeElementType, hipReadModeNormalizedFloat } hipTextureReadMode;

typedef struct hipTextureDesc {
  enum hipTextureAddressMode addressMode[3];
  enum hipTextureFilterMode filterMode;
  hipTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  enum hipTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
} hipTextureDesc;

typedef struct textureReference {
  int normalized;
  hipTextureReadMode readMode;
  enum hipTextureFilterMode filterMode;
  enum hipTextureAddressMode addressMode[3];
  hipChannelFormatDesc channelDesc;
  int sRGB;
  unsigned maxAnisotropy;
  enum hipTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  hipTextureObject_t textureObject;
  int numChannels;
  hipArray_Format format;
} textureReference;

/* ---- The driver's forms. Their enumerations have the same numbers as those above. ---- */

/* NOLINTNEXTLINE(bugprone-tagged-union-member-count): one member only keeps room. */
typedef struct HIP_RESOURCE_DESC {
  hipResourceType resType;
  union {
    struct {
      hipArray_t hArray;
    } array;
    struct {
      hipMipmappedArray_t hMipmappedArray;
    } mipmap;
    struct {
      hipDeviceptr_t devPtr;
      hipArray_Format format;
      unsigned numChannels;
      size_t sizeInBytes;
    } linear;
    struct {
      hipDeviceptr_t devPtr;
      hipArray_Format format;
      unsigned numChannels;
      size_t width, height, pitchInBytes;
    } pitch2D;
    struct {
      int reserved[32];
    } reserved;
  } res;
  unsigned flags;
} HIP_RESOURCE_DESC;

typedef struct HIP_RESOURCE_VIEW_DESC {
  hipResourceViewFormat format;
  size_t width, height, depth;
  unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer, reserved[16];
} HIP_RESOURCE_VIEW_DESC;

typedef struct HIP_TEXTURE_DESC {
  enum hipTextureAddressMode addressMode[3];
  enum hipTextureFilterMode filterMode;
  unsigned flags, maxAnisotropy;
  enum hipTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp, borderColor[4];
  int reserved[12];
} HIP_TEXTURE_DESC;

#endif
