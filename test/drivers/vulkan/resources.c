#include "resources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_BYTES = 4096 };

static const char *find_value(const char *keys, const char *key) {
  size_t length = strlen(key);
  for (const char *at = keys; *at; at += strcspn(at, ","), at += *at == ',')
    if (!strncmp(at, key, length) && at[length] == '=')
      return at + length + 1;
  return NULL;
}

static uint32_t number(const char *keys, const char *key, uint32_t otherwise) {
  const char *value = find_value(keys, key);
  return value ? (uint32_t)strtoul(value, NULL, 0) : otherwise;
}

static float real(const char *keys, const char *key, float otherwise) {
  const char *value = find_value(keys, key);
  return value ? strtof(value, NULL) : otherwise;
}

static bool find_path(const char *keys, const char *key, char path[PATH_BYTES]) {
  const char *value = find_value(keys, key);
  if (value)
    snprintf(path, PATH_BYTES, "%.*s", (int)strcspn(value, ","), value);
  return value != NULL;
}

/* lavapipe has one type of memory, which the host sees. */
static VkDeviceMemory allocate(const Device *device, VkDeviceSize size) {
  VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                     .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags, .allocationSize = size};
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(device->handle, &info, NULL, &memory));
  return memory;
}

static void create_buffer(const Device *device, Resource *resource) {
  char path[PATH_BYTES];
  size_t size;
  if (!find_path(resource->keys, "file", path))
    fail("'%s' names no file", resource->keys);
  void *contents = read_file(path, &size);
  VkBufferCreateInfo info = {
      TYPE(BUFFER_CREATE_INFO), .size = size,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  resource->buffer.range = size;
  CHECK(vkCreateBuffer(device->handle, &info, NULL, &resource->buffer.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device->handle, resource->buffer.buffer, &needs);
  resource->buffer_memory = allocate(device, needs.size);
  CHECK(vkBindBufferMemory(device->handle, resource->buffer.buffer, resource->buffer_memory, 0));
  CHECK(vkMapMemory(device->handle, resource->buffer_memory, 0, size, 0, &resource->bytes));
  memcpy(resource->bytes, contents, size);
  free(contents);
}

static VkFormat format_of(const char *keys) {
  return (VkFormat)number(keys, "format", VK_FORMAT_R32G32B32A32_SFLOAT);
}

static void create_texel_view(const Device *device, Resource *resource) {
  VkBufferViewCreateInfo info = {TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = resource->buffer.buffer,
                                 .format = format_of(resource->keys), .range = VK_WHOLE_SIZE};
  CHECK(vkCreateBufferView(device->handle, &info, NULL, &resource->texels));
}

static VkImageSubresourceRange whole_image(const char *keys) {
  bool is_depth = format_of(keys) >= VK_FORMAT_D16_UNORM && format_of(keys) <= VK_FORMAT_D32_SFLOAT;
  return (VkImageSubresourceRange){is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
                                   0, number(keys, "levels", 1), 0, number(keys, "layers", 1)};
}

static uint32_t side(const char *keys, const char *key, uint32_t level) {
  uint32_t length = number(keys, key, 1) >> level;
  return length ? length : 1;
}

static VkExtent3D extent_of(const char *keys, uint32_t level) {
  return (VkExtent3D){side(keys, "width", level), side(keys, "height", level),
                      side(keys, "depth", level)};
}

static VkDeviceSize texels_before(const char *keys, uint32_t level) {
  VkDeviceSize count = 0;
  while (level--) {
    VkExtent3D extent = extent_of(keys, level);
    count += (VkDeviceSize)extent.width * extent.height * extent.depth;
  }
  return count * number(keys, "layers", 1);
}

static VkBufferImageCopy level_region(const Resource *resource, uint32_t level) {
  VkImageSubresourceRange whole = whole_image(resource->keys);
  VkDeviceSize texels = texels_before(resource->keys, whole.levelCount);
  if (!texels || resource->buffer.range % texels)
    fail("the file of '%s' has the wrong size", resource->keys);
  return (VkBufferImageCopy){.bufferOffset = texels_before(resource->keys, level) *
                                             (resource->buffer.range / texels),
                             .imageSubresource = {whole.aspectMask, level, 0, whole.layerCount},
                             .imageExtent = extent_of(resource->keys, level)};
}

static void fill_image(const Resource *resource, VkCommandBuffer commands) {
  VkImageSubresourceRange whole = whole_image(resource->keys);
  VkImageMemoryBarrier barrier = {
      TYPE(IMAGE_MEMORY_BARRIER), .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = resource->image, .subresourceRange = whole};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       0, 0, NULL, 0, NULL, 1, &barrier);
  if (!resource->bytes) {
    vkCmdClearColorImage(commands, resource->image, VK_IMAGE_LAYOUT_GENERAL,
                         &(VkClearColorValue){{0}}, 1, &whole);
    return;
  }
  for (uint32_t level = 0; level < whole.levelCount; level++) {
    VkBufferImageCopy region = level_region(resource, level);
    vkCmdCopyBufferToImage(commands, resource->buffer.buffer, resource->image,
                           VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  }
}

static VkImageType image_type(VkImageViewType view) {
  if (view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
    return VK_IMAGE_TYPE_1D;
  return view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

static void create_image(const Device *device, Resource *resource, VkImageUsageFlags usage) {
  const char *keys = resource->keys;
  VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO),
                                .viewType =
                                    (VkImageViewType)number(keys, "view", VK_IMAGE_VIEW_TYPE_2D),
                                .format = format_of(keys), .subresourceRange = whole_image(keys)};
  bool is_cube =
      view.viewType == VK_IMAGE_VIEW_TYPE_CUBE || view.viewType == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO),
                            .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                            .imageType = image_type(view.viewType),
                            .format = view.format,
                            .extent = extent_of(keys, 0),
                            .mipLevels = view.subresourceRange.levelCount,
                            .arrayLayers = view.subresourceRange.layerCount,
                            .samples = (VkSampleCountFlagBits)number(keys, "samples", 1),
                            .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                     VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  CHECK(vkCreateImage(device->handle, &info, NULL, &resource->image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device->handle, resource->image, &needs);
  resource->image_memory = allocate(device, needs.size);
  CHECK(vkBindImageMemory(device->handle, resource->image, resource->image_memory, 0));
  view.image = resource->image;
  CHECK(vkCreateImageView(device->handle, &view, NULL, &resource->view.imageView));
  resource->view.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
}

static void create_sampler(const Device *device, Resource *resource) {
  const char *keys = resource->keys;
  uint32_t filter = number(keys, "filter", 0), address = number(keys, "address", 0);
  bool unnormalized = number(keys, "unnormalized", 0);
  VkSamplerCreateInfo info = {
      TYPE(SAMPLER_CREATE_INFO),
      .magFilter = (VkFilter)filter,
      .minFilter = (VkFilter)number(keys, "min_filter", filter),
      .mipmapMode = (VkSamplerMipmapMode)number(keys, "mip_filter", 0),
      .addressModeU = (VkSamplerAddressMode)address,
      .addressModeV = (VkSamplerAddressMode)number(keys, "address_v", address),
      .addressModeW = (VkSamplerAddressMode)number(keys, "address_w", address),
      .mipLodBias = real(keys, "bias", 0),
      .compareEnable = find_value(keys, "compare") != NULL,
      .compareOp = (VkCompareOp)number(keys, "compare", 0),
      .minLod = real(keys, "min_lod", 0),
      .maxLod = real(keys, "max_lod", unnormalized ? 0 : VK_LOD_CLAMP_NONE),
      .borderColor = (VkBorderColor)number(keys, "border", 0),
      .unnormalizedCoordinates = unnormalized};
  CHECK(vkCreateSampler(device->handle, &info, NULL, &resource->view.sampler));
}

Resource create_resource(const Device *device, VkDescriptorType type, const char *keys,
                         VkCommandBuffer commands) {
  Resource resource = {.keys = keys};
  if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
    create_sampler(device, &resource);
  if (type != VK_DESCRIPTOR_TYPE_SAMPLER && number(keys, "samples", 1) == 1)
    create_buffer(device, &resource);
  if (type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
      type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
    create_texel_view(device, &resource);
  if (type != VK_DESCRIPTOR_TYPE_SAMPLER && type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
    create_image(device, &resource,
                 type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT
                                                          : VK_IMAGE_USAGE_SAMPLED_BIT);
    fill_image(&resource, commands);
  }
  return resource;
}

void fetch_resource(const Resource *resource, VkCommandBuffer commands) {
  if (!resource->image || !resource->bytes)
    return;
  for (uint32_t level = 0; level < whole_image(resource->keys).levelCount; level++) {
    VkBufferImageCopy region = level_region(resource, level);
    vkCmdCopyImageToBuffer(commands, resource->image, VK_IMAGE_LAYOUT_GENERAL,
                           resource->buffer.buffer, 1, &region);
  }
}

void save_resource(const Resource *resource) {
  char path[PATH_BYTES];
  if (!find_path(resource->keys, "save", path))
    return;
  FILE *file = resource->bytes ? fopen(path, "wb") : NULL;
  if (!file || fwrite(resource->bytes, resource->buffer.range, 1, file) != 1 || fclose(file))
    fail("cannot write %s", path);
}

void destroy_resource(const Device *device, Resource *resource) {
  vkDestroySampler(device->handle, resource->view.sampler, NULL);
  vkDestroyImageView(device->handle, resource->view.imageView, NULL);
  vkDestroyImage(device->handle, resource->image, NULL);
  vkDestroyBufferView(device->handle, resource->texels, NULL);
  vkDestroyBuffer(device->handle, resource->buffer.buffer, NULL);
  vkFreeMemory(device->handle, resource->image_memory, NULL);
  vkFreeMemory(device->handle, resource->buffer_memory, NULL);
}
