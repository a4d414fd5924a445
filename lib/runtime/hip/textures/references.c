/* Texture references. One is a struct of the host's, with a twin among the program's variables.
 * Binding it makes a texture object from its settings, and copies it to the twin. */
#include "runtime/hip/modules.h"
#include "runtime/hip/textures/textures.h"

#include <limits.h>

void __hipRegisterTexture(void **module, const void *symbol, const char *name) {
  __hipRegisterVar(module, symbol, name);
}

void __hipRegisterSurface(void **module, const void *symbol, const char *name) {
  __hipRegisterVar(module, symbol, name);
}

void gt_hipGetTextureReference(const textureReference **reference, const void *symbol) {
  require_value(reference);
  require_images();
  *reference = symbol;
}

/* The host's struct for a reference in a module that the program loaded. */
typedef struct ModuleReference {
  Object object;
  textureReference reference;
} ModuleReference;

void gt_hipModuleGetTexRef(textureReference **reference, hipModule_t module, const char *name) {
  require_value(reference);
  require_images();
  size_t size;
  gt_hipModuleGetGlobal(NULL, &size, module, name);
  require(size == sizeof **reference, hipErrorNotFound);
  ModuleReference *own = gt_hip_create(OBJECT_REFERENCE, sizeof *own, NULL);
  own->reference = (textureReference){
      .addressMode = {hipAddressModeClamp, hipAddressModeClamp, hipAddressModeClamp}};
  gt_hip_add_variable(gt_hip_find(OBJECT_MODULE, module), name, &own->reference);
  *reference = &own->reference;
}

static void require_reference(const textureReference *reference) {
  require_value(reference);
  require_images();
}

/* ---- Binding. HIP's functions take the reference as const, and change it. ---- */

static void unbind(const textureReference *reference) {
  Texture *texture = gt_hip_find(OBJECT_TEXTURE, reference->textureObject);
  if (texture)
    gt_hip_destroy_texture(texture);
  ((textureReference *)reference)->textureObject = NULL;
}

/* The twin keeps the old object, so a kernel that reads it is found out. */
void gt_hipUnbindTexture(const textureReference *reference) {
  require_reference(reference);
  unbind(reference);
}

static hipTextureDesc settings_of(const textureReference *reference) {
  hipTextureDesc settings = {.filterMode = reference->filterMode,
                             .readMode = reference->readMode,
                             .sRGB = reference->sRGB,
                             .normalizedCoords = reference->normalized,
                             .maxAnisotropy = reference->maxAnisotropy,
                             .mipmapFilterMode = reference->mipmapFilterMode,
                             .mipmapLevelBias = reference->mipmapLevelBias,
                             .minMipmapLevelClamp = reference->minMipmapLevelClamp,
                             .maxMipmapLevelClamp = reference->maxMipmapLevelClamp};
  memcpy(settings.addressMode, reference->addressMode, sizeof settings.addressMode);
  return settings;
}

static Texture *bind_to(const textureReference *reference, hipResourceDesc resource,
                        const struct hipResourceViewDesc *view) {
  require_reference(reference);
  const Variable *twin = gt_hip_variable(reference);
  require(twin->size == sizeof *reference, hipErrorInvalidSymbol);
  hipTextureDesc settings = settings_of(reference);
  Texture *texture = gt_hip_create_texture(&resource, &settings, view);
  unbind(reference);
  ((textureReference *)reference)->textureObject = texture->object.handle;
  gt_hipMemcpy(twin->address, reference, sizeof *reference, hipMemcpyHostToDevice);
  return texture;
}

/* A texture starts at an aligned address. The program adds the offset to its own indices. */
static size_t misalignment(const void *start, const size_t *offset) {
  size_t bytes = (uintptr_t)start % GPUTD_IMAGE_ALIGNMENT;
  require_value(start && (offset || !bytes));
  return bytes;
}

static void note_offset(Texture *texture, size_t bytes, size_t *offset) {
  texture->offset = bytes;
  if (offset)
    *offset = bytes;
}

/* The size that HIP's headers give by default stands for the rest of the allocation. */
void gt_hipBindTexture(size_t *offset, const textureReference *reference, const void *start,
                       const hipChannelFormatDesc *channels, size_t size) {
  size_t skipped = misalignment(start, offset);
  require_value(channels && size <= SIZE_MAX - skipped);
  const Buffer *memory = gt_hip_memory_at(start);
  if (size == UINT_MAX && memory)
    size = memory->size - ((uintptr_t)start - (uintptr_t)memory->object.handle);
  hipResourceDesc resource = {hipResourceTypeLinear,
                              .res.linear = {(char *)start - skipped, *channels, size + skipped}};
  note_offset(bind_to(reference, resource, NULL), skipped, offset);
}

void gt_hipBindTexture2D(size_t *offset, const textureReference *reference, const void *start,
                         const hipChannelFormatDesc *channels, size_t width, size_t height,
                         size_t pitch) {
  size_t skipped = misalignment(start, offset);
  size_t texels = skipped / gt_hip_texel_bytes(gt_hip_format_of_channels(channels));
  require_value(width && width <= SIZE_MAX - texels);
  hipResourceDesc resource = {
      hipResourceTypePitch2D,
      .res.pitch2D = {(char *)start - skipped, *channels, width + texels, height, pitch}};
  note_offset(bind_to(reference, resource, NULL), skipped, offset);
}

static hipResourceDesc array_resource(hipArray_const_t array) {
  return (hipResourceDesc){hipResourceTypeArray, .res.array = {(hipArray_t)array}};
}

static hipResourceDesc mipmap_resource(hipMipmappedArray_const_t array) {
  return (hipResourceDesc){hipResourceTypeMipmappedArray,
                           .res.mipmap = {(hipMipmappedArray_t)array}};
}

static void bind_as(const textureReference *reference, hipResourceDesc resource,
                    const hipChannelFormatDesc *channels) {
  hipResourceViewFormat format = gt_hip_view_of(gt_hip_format_of_channels(channels));
  bind_to(reference, resource, &(struct hipResourceViewDesc){.format = format});
}

void gt_hipBindTextureToArray(const textureReference *reference, hipArray_const_t array,
                              const hipChannelFormatDesc *channels) {
  bind_as(reference, array_resource(array), channels);
}

void gt_hipBindTextureToMipmappedArray(const textureReference *reference,
                                       hipMipmappedArray_const_t array,
                                       const hipChannelFormatDesc *channels) {
  bind_as(reference, mipmap_resource(array), channels);
}

void gt_hipTexRefSetArray(textureReference *reference, hipArray_const_t array, unsigned flags) {
  require_value(flags == HIP_TRSA_OVERRIDE_FORMAT);
  bind_to(reference, array_resource(array), NULL);
}

void gt_hipTexRefSetMipmappedArray(textureReference *reference, hipMipmappedArray_t array,
                                   unsigned flags) {
  require_value(flags == HIP_TRSA_OVERRIDE_FORMAT);
  bind_to(reference, mipmap_resource(array), NULL);
}

void gt_hipTexRefSetAddress(size_t *offset, textureReference *reference, hipDeviceptr_t start,
                            size_t size) {
  require_reference(reference);
  hipChannelFormatDesc channels =
      gt_hip_channels_of((TexelFormat){reference->format, (unsigned)reference->numChannels});
  gt_hipBindTexture(offset, reference, start, &channels, size);
}

void gt_hipTexRefSetAddress2D(textureReference *reference, const HIP_ARRAY_DESCRIPTOR *plane,
                              hipDeviceptr_t start, size_t pitch) {
  require_value(plane);
  hipChannelFormatDesc channels =
      gt_hip_channels_of((TexelFormat){plane->Format, plane->NumChannels});
  gt_hipBindTexture2D(NULL, reference, start, &channels, plane->Width, plane->Height, pitch);
}

/* ---- What it is bound to ---- */

static const hipResourceDesc *resource_of(const textureReference *reference) {
  require_reference(reference);
  return &gt_hip_texture(reference->textureObject)->resource;
}

void gt_hipGetTextureAlignmentOffset(size_t *offset, const textureReference *reference) {
  require_value(offset);
  require_reference(reference);
  const Texture *texture = gt_hip_find(OBJECT_TEXTURE, reference->textureObject);
  *offset = texture ? texture->offset : 0;
}

void gt_hipTexRefGetAddress(hipDeviceptr_t *start, const textureReference *reference) {
  const hipResourceDesc *resource = resource_of(reference);
  bool is_linear = resource->resType == hipResourceTypeLinear;
  require_value(start && (is_linear || resource->resType == hipResourceTypePitch2D));
  *start = is_linear ? resource->res.linear.devPtr : resource->res.pitch2D.devPtr;
}

void gt_hipTexRefGetArray(hipArray_t *array, const textureReference *reference) {
  const hipResourceDesc *resource = resource_of(reference);
  require_value(array && resource->resType == hipResourceTypeArray);
  *array = resource->res.array.array;
}

void gt_hipTexRefGetMipMappedArray(hipMipmappedArray_t *array, const textureReference *reference) {
  const hipResourceDesc *resource = resource_of(reference);
  require_value(array && resource->resType == hipResourceTypeMipmappedArray);
  *array = resource->res.mipmap.mipmap;
}

/* ---- Settings, which take effect at the next binding ---- */

#define SETTING(Name, field, Given, Asked)                                                         \
  void gt_hipTexRefSet##Name(textureReference *reference, Given value) {                           \
    require_reference(reference);                                                                  \
    reference->field = value;                                                                      \
  }                                                                                                \
  void gt_hipTexRefGet##Name(Asked value, const textureReference *reference) {                     \
    require_value(value);                                                                          \
    require_reference(reference);                                                                  \
    *value = reference->field;                                                                     \
  }

SETTING(FilterMode, filterMode, enum hipTextureFilterMode, enum hipTextureFilterMode *)
SETTING(MipmapFilterMode, mipmapFilterMode, enum hipTextureFilterMode, enum hipTextureFilterMode *)
SETTING(MipmapLevelBias, mipmapLevelBias, float, float *)
SETTING(MaxAnisotropy, maxAnisotropy, unsigned, int *)

void gt_hipTexRefSetAddressMode(textureReference *reference, int axis,
                                enum hipTextureAddressMode mode) {
  require_value((unsigned)axis < COUNT_OF(reference->addressMode));
  require_reference(reference);
  reference->addressMode[axis] = mode;
}

/* It gives only two of the three. */
void gt_hipTexRefGetAddressMode(enum hipTextureAddressMode *mode, const textureReference *reference,
                                int axis) {
  require_value(mode && (axis == 0 || axis == 1));
  require_reference(reference);
  *mode = reference->addressMode[axis];
}

void gt_hipTexRefSetFlags(textureReference *reference, unsigned flags) {
  require_reference(reference);
  reference->readMode = read_mode_of(flags);
  reference->normalized = (flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0;
  reference->sRGB = (flags & HIP_TRSF_SRGB) != 0;
}

void gt_hipTexRefGetFlags(unsigned *flags, const textureReference *reference) {
  require_value(flags);
  require_reference(reference);
  *flags = gt_hip_texture_flags(reference->readMode, reference->normalized, reference->sRGB);
}

void gt_hipTexRefSetFormat(textureReference *reference, hipArray_Format format, int channels) {
  require_reference(reference);
  reference->format = format;
  reference->numChannels = channels;
}

void gt_hipTexRefGetFormat(hipArray_Format *format, int *channels,
                           const textureReference *reference) {
  require_value(format && channels);
  require_reference(reference);
  *format = reference->format;
  *channels = reference->numChannels;
}

void gt_hipTexRefSetMipmapLevelClamp(textureReference *reference, float least, float most) {
  require_reference(reference);
  reference->minMipmapLevelClamp = least;
  reference->maxMipmapLevelClamp = most;
}

void gt_hipTexRefGetMipmapLevelClamp(float *least, float *most, const textureReference *reference) {
  require_value(least && most);
  require_reference(reference);
  *least = reference->minMipmapLevelClamp;
  *most = reference->maxMipmapLevelClamp;
}
