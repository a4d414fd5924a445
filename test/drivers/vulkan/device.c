/* The device and its pipelines. */
#include "device.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  fflush(NULL);
  _Exit(1);
}

void check_result(VkResult result, const char *call) {
  if (result < VK_SUCCESS)
    fail("%.*s gives %d", (int)strcspn(call, "("), call, result);
}

void *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  long end = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
  if (end < 0 || fseek(file, 0, SEEK_SET))
    fail("cannot read %s", path);
  *size = (size_t)end;
  void *bytes = malloc(*size + 1);
  if (!bytes || fread(bytes, 1, *size, file) != *size)
    fail("cannot read %s", path);
  fclose(file);
  return bytes;
}

/* The number in the registry gives the type of the extension's features. Debian 12's headers lack
 * the newer ones. */
static const struct {
  const char *name;
  uint32_t number;
} extensions[] = {
    {"VK_KHR_shader_clock", 182},
    {"VK_EXT_shader_image_atomic_int64", 235},
    {"VK_EXT_shader_atomic_float", 261},
    {"VK_KHR_pipeline_executable_properties", 270},
    {"VK_EXT_shader_atomic_float2", 274},
    {"VK_EXT_robustness2", 287},
    {"VK_KHR_workgroup_memory_explicit_layout", 337},
    {"VK_KHR_shader_subgroup_rotate", 417},
    {"VK_KHR_shader_maximal_reconvergence", 435},
    {"VK_KHR_cooperative_matrix", 507},
    {"VK_KHR_shader_float_controls2", 529},
    {"VK_KHR_shader_expect_assume", 545},
};
enum { NUM_EXTENSIONS = sizeof extensions / sizeof *extensions };

/* Has room for the features of any of them. */
typedef struct {
  VkStructureType type;
  void *next;
  VkBool32 flags[16];
} AnyFeatures;

typedef struct {
  const char *names[NUM_EXTENSIONS];
  AnyFeatures features[NUM_EXTENSIONS];
  uint32_t count;
} Extensions;

/* Returns the head of the chain of their features. */
static void *choose_extensions(Device *device, bool robust, Extensions *chosen) {
  static VkExtensionProperties offered[1024];
  uint32_t count = sizeof offered / sizeof *offered;
  CHECK(vkEnumerateDeviceExtensionProperties(device->physical, NULL, &count, offered));
  void *chain = NULL;
  for (size_t i = 0; i < NUM_EXTENSIONS; i++) {
    const char *name = extensions[i].name;
    for (uint32_t j = 0; j < count; j++) {
      if (strcmp(name, offered[j].extensionName) != 0 || (!robust && strstr(name, "robustness")))
        continue;
      device->has_statistics |= strstr(name, "executable_properties") != NULL;
      VkStructureType type = (VkStructureType)(1000000000 + 1000 * (extensions[i].number - 1));
      chosen->names[chosen->count] = name;
      chosen->features[chosen->count] = (AnyFeatures){.type = type, .next = chain};
      chain = &chosen->features[chosen->count++];
    }
  }
  return chain;
}

static void create_logical_device(Device *device, bool robust) {
  Extensions chosen = {0};
  VkPhysicalDeviceVulkan13Features third = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                            .pNext = choose_extensions(device, robust, &chosen)};
  VkPhysicalDeviceVulkan12Features second = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                             .pNext = &third};
  VkPhysicalDeviceVulkan11Features first = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                            .pNext = &second};
  VkPhysicalDeviceFeatures2 all = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &first};
  vkGetPhysicalDeviceFeatures2(device->physical, &all);
  all.features.robustBufferAccess &= robust;
  third.robustImageAccess &= robust;

  float priority = 1;
  VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                   .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                             .pNext = &all,
                             .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queue,
                             .enabledExtensionCount = chosen.count,
                             .ppEnabledExtensionNames = chosen.names};
  CHECK(vkCreateDevice(device->physical, &info, NULL, &device->handle));
  vkGetDeviceQueue(device->handle, 0, 0, &device->queue);
}

Device open_device(bool robust) {
  Device device = {0};
  VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
  CHECK(vkCreateInstance(&info, NULL, &device.instance));
  uint32_t count = 1;
  CHECK(vkEnumeratePhysicalDevices(device.instance, &count, &device.physical));
  if (!count)
    fail("Vulkan has no device");

  VkPhysicalDeviceSubgroupProperties subgroups = {TYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)};
  VkPhysicalDeviceProperties2 all = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &subgroups};
  vkGetPhysicalDeviceProperties2(device.physical, &all);
  device.properties = all.properties;
  device.subgroup_size = subgroups.subgroupSize;
  create_logical_device(&device, robust);
  return device;
}

void close_device(Device *device) {
  vkDestroyDevice(device->handle, NULL);
  vkDestroyInstance(device->instance, NULL);
}

static VkDescriptorSetLayout create_set_layout(const Device *device, const Shader *shader,
                                               uint32_t set) {
  VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
  VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                          .pBindings = bindings};
  for (const Binding *b = shader->bindings; b < shader->bindings + shader->num_bindings; b++)
    if (b->set == set)
      bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
          b->number, b->type, b->count, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  VkDescriptorSetLayout layout;
  CHECK(vkCreateDescriptorSetLayout(device->handle, &info, NULL, &layout));
  return layout;
}

Layout create_layout(const Device *device, const Shader *shader) {
  Layout layout = {.num_sets = shader->num_sets};
  for (uint32_t set = 0; set < layout.num_sets; set++)
    layout.sets[set] = create_set_layout(device, shader, set);
  uint32_t limit = device->properties.limits.maxPushConstantsSize;
  VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                              limit < PUSH_BYTES ? limit : PUSH_BYTES};
  VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                     .setLayoutCount = layout.num_sets, .pSetLayouts = layout.sets,
                                     .pushConstantRangeCount = 1, .pPushConstantRanges = &push};
  CHECK(vkCreatePipelineLayout(device->handle, &info, NULL, &layout.handle));
  return layout;
}

void destroy_layout(const Device *device, Layout *layout) {
  vkDestroyPipelineLayout(device->handle, layout->handle, NULL);
  for (uint32_t set = 0; set < layout->num_sets; set++)
    vkDestroyDescriptorSetLayout(device->handle, layout->sets[set], NULL);
}

static VkSpecializationInfo given_constants(const Shader *shader,
                                            VkSpecializationMapEntry *entries) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < shader->num_constants; i++) {
    const Constant *constant = &shader->constants[i];
    uint32_t offset = i * sizeof *constant + offsetof(Constant, bits);
    if (constant->is_given)
      entries[count++] = (VkSpecializationMapEntry){constant->id, offset, constant->bytes};
  }
  return (VkSpecializationInfo){count, entries, shader->num_constants * sizeof(Constant),
                                shader->constants};
}

VkResult create_pipeline(const Device *device, const Shader *shader, const Layout *layout,
                         uint32_t subgroup_size, VkPipelineCreateFlags flags,
                         VkPipeline *pipeline) {
  VkSpecializationMapEntry entries[MAX_CONSTANTS];
  VkSpecializationInfo constants = given_constants(shader, entries);
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
      TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
      .requiredSubgroupSize = subgroup_size};
  VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = flags, .layout = layout->handle,
      .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .pNext = subgroup_size ? &required : NULL,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = shader->entry,
                .pSpecializationInfo = &constants}};
  VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = shader->size,
                                     .pCode = shader->words};
  CHECK(vkCreateShaderModule(device->handle, &module, NULL, &info.stage.module));
  VkResult result =
      vkCreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
  vkDestroyShaderModule(device->handle, info.stage.module, NULL);
  return result;
}
