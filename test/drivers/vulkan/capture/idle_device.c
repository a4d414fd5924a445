/* With no GPU, RADV describes the chip but has no memory, commands or queue. These stand in. */
#include "capture.h"

#include <stdlib.h>

enum { BUFFER_ALIGNMENT = 256 };

void *new_handle(void) {
  static uintptr_t handles;
  return (void *)++handles; /* NOLINT(performance-no-int-to-ptr): it is never followed. */
}

static void describe_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties *memory) {
  VkMemoryPropertyFlags flags =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  *memory = (VkPhysicalDeviceMemoryProperties){
      1, {{flags, 0}}, 1, {{(VkDeviceSize)24 << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDeviceSize **buffer) {
  *buffer = malloc(sizeof **buffer);
  if (!*buffer)
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  **buffer = info->size;
  return VK_SUCCESS;
}

static void get_requirements(VkDevice device, const VkDeviceSize *buffer,
                             VkMemoryRequirements *requirements) {
  *requirements = (VkMemoryRequirements){*buffer, BUFFER_ALIGNMENT, 1};
}

static VkDeviceAddress get_address(VkDevice device, const VkBufferDeviceAddressInfo *info) {
  return (VkDeviceAddress)1 << 40;
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, void **memory) {
  *memory = calloc(1, info->allocationSize);
  return *memory ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult map(VkDevice device, char *memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void **address) {
  *address = memory + offset;
  return VK_SUCCESS;
}

static void release(VkDevice device, void *object, const VkAllocationCallbacks *allocator) {
  free(object);
}

static VkResult create_nothing(VkDevice device, const void *info,
                               const VkAllocationCallbacks *allocator, void **handle) {
  *handle = new_handle();
  return VK_SUCCESS;
}

static VkResult allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *commands) {
  for (uint32_t i = 0; i < info->commandBufferCount; i++)
    commands[i] = new_handle();
  return VK_SUCCESS;
}

static VkResult succeed(void) {
  return VK_SUCCESS;
}

static void ignore(void) {
}

const Replacement idle_device[] = {
    REPLACE(vkGetDeviceProcAddr, vkGetDeviceProcAddr),
    REPLACE(vkGetPhysicalDeviceMemoryProperties, describe_memory),
    REPLACE(vkCreateBuffer, create_buffer),
    REPLACE(vkGetBufferMemoryRequirements, get_requirements),
    REPLACE(vkGetBufferDeviceAddress, get_address),
    REPLACE(vkAllocateMemory, allocate),
    REPLACE(vkMapMemory, map),
    REPLACE(vkDestroyBuffer, release),
    REPLACE(vkFreeMemory, release),
    REPLACE(vkCreateFence, create_nothing),
    REPLACE(vkCreateSemaphore, create_nothing),
    REPLACE(vkAllocateCommandBuffers, allocate_commands),
    REPLACE(vkBeginCommandBuffer, succeed),
    REPLACE(vkEndCommandBuffer, succeed),
    REPLACE(vkResetCommandBuffer, succeed),
    REPLACE(vkBindBufferMemory, succeed),
    REPLACE(vkQueueSubmit, succeed),
    REPLACE(vkGetFenceStatus, succeed),
    REPLACE(vkWaitForFences, succeed),
    REPLACE(vkResetFences, succeed),
    REPLACE(vkWaitSemaphores, succeed),
    REPLACE(vkQueueBeginDebugUtilsLabelEXT, ignore),
    REPLACE(vkQueueEndDebugUtilsLabelEXT, ignore),
    REPLACE(vkDestroyFence, ignore),
    REPLACE(vkDestroySemaphore, ignore),
    REPLACE(vkDestroyShaderModule, ignore),
    REPLACE(vkDestroyPipeline, ignore),
    {NULL, NULL},
};

static PFN_vkVoidFunction replaced(const char *name, PFN_vkVoidFunction original) {
  const Replacement *tables[] = {recorders, idle_device};
  for (size_t i = 0; original && i < sizeof tables / sizeof *tables; i++)
    for (const Replacement *entry = tables[i]; entry->name; entry++)
      if (!strcmp(name, entry->name))
        return entry->function;
  return strncmp(name, "vkCmd", strlen("vkCmd")) ? original : ignore;
}

static void *loader(void) {
  return dlopen("libvulkan.so.1", RTLD_NOW);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *pName) {
  PFN_vkGetInstanceProcAddr original;
  find_function(loader(), __func__, (void *)&original);
  return replaced(pName, original(instance, pName));
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *pName) {
  PFN_vkGetDeviceProcAddr original;
  find_function(loader(), __func__, (void *)&original);
  return replaced(pName, original(device, pName));
}

/* ggml also calls this one by its symbol. */
void vkCmdCopyBuffer(VkCommandBuffer commandBuffer, VkBuffer srcBuffer, VkBuffer dstBuffer,
                     uint32_t regionCount, const VkBufferCopy *pRegions) {
}
