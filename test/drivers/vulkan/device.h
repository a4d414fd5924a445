/* A small Vulkan host, through which the drivers run shaders on lavapipe and compile them with
 * RADV. The loader's environment chooses between the two. Any failure ends the program. */
#ifndef GPUTD_TEST_VULKAN_DEVICE_H
#define GPUTD_TEST_VULKAN_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) check_result(call, #call)

enum {
  MAX_SETS = 8,
  MAX_BINDINGS = 128,
  MAX_CONSTANTS = 128,
  PUSH_BYTES = 256,
  UNSIZED_DESCRIPTORS = 16 /* As in gputd's default layout. */
};

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void check_result(VkResult result, const char *call);
/* The caller frees what it returns. */
void *read_file(const char *path, size_t *size);

typedef struct {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkPhysicalDeviceProperties properties;
  VkDevice handle;
  VkQueue queue; /* Of family 0. */
  uint32_t subgroup_size;
  bool has_statistics; /* VK_KHR_pipeline_executable_properties */
} Device;

/* The first device, with every feature that a compute shader can use. */
Device open_device(bool robust);
void close_device(Device *device);

typedef struct {
  uint32_t set, number, count;
  VkDescriptorType type;
} Binding;

typedef struct {
  uint32_t id, bytes;
  uint64_t bits;
  bool is_given;
} Constant;

typedef struct {
  uint32_t *words;
  size_t size;       /* In bytes. */
  const char *entry; /* At first, the first compute shader. */
  Binding bindings[MAX_BINDINGS];
  Constant constants[MAX_CONSTANTS];
  uint32_t num_bindings, num_constants, num_sets;
} Shader;

/* The module must be valid. */
void read_shader(const char *path, Shader *shader);
void free_shader(Shader *shader);
const Binding *find_binding(const Shader *shader, uint32_t set, uint32_t number);
/* `text` is ID=BITS, with the constant's bits as an integer. An unknown ID is ignored. */
void specialize(Shader *shader, const char *text);

typedef struct {
  VkDescriptorSetLayout sets[MAX_SETS];
  uint32_t num_sets;
  VkPipelineLayout handle;
} Layout;

Layout create_layout(const Device *device, const Shader *shader);
void destroy_layout(const Device *device, Layout *layout);

/* All the work from the module's bytes on. `subgroup_size` may be 0, which leaves it open. */
VkResult create_pipeline(const Device *device, const Shader *shader, const Layout *layout,
                         uint32_t subgroup_size, VkPipelineCreateFlags flags, VkPipeline *pipeline);

#endif
