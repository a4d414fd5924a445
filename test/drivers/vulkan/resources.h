/* Buffers, images and samplers, each made from a list of KEY=VALUE that run.c describes. */
#ifndef GPUTD_TEST_VULKAN_RESOURCES_H
#define GPUTD_TEST_VULKAN_RESOURCES_H

#include "device.h"

typedef struct {
  const char *keys;
  VkDescriptorBufferInfo buffer; /* An image's texels pass through it. */
  VkDeviceMemory buffer_memory, image_memory;
  void *bytes;
  VkBufferView texels;
  VkImage image;
  VkDescriptorImageInfo view;
} Resource;

/* Adds to `commands` what fills it. */
Resource create_resource(const Device *device, VkDescriptorType type, const char *keys,
                         VkCommandBuffer commands);
/* Adds to `commands` what brings an image back to the host. */
void fetch_resource(const Resource *resource, VkCommandBuffer commands);
void save_resource(const Resource *resource);
void destroy_resource(const Device *device, Resource *resource);

#endif
