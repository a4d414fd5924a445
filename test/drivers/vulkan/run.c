/* Runs one dispatch of a compute shader on lavapipe, from raw files to raw files. */
#include "resources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: drivers-vulkan-run MODULE [OPTION VALUE]...\n"
    "  --groups X[,Y,Z]   --entry NAME   --spec ID=BITS   --subgroup LANES   --robust 0|1\n"
    "  --push PATH                          the bytes of the push constants\n"
    "  --address OFFSET=KEYS                a buffer whose address goes there in them\n"
    "  --bind SET.BINDING[.ELEMENT]=KEYS    of the kind that the module declares\n"
    "KEYS is KEY=VALUE,... with the numbers of Vulkan's enumerations:\n"
    "  all but samplers  file=PATH, and save=PATH for the contents afterwards\n"
    "  texel buffers     format\n"
    "  images            format view width height depth layers levels samples\n"
    "  samplers          filter min_filter mip_filter address address_v address_w border\n"
    "                    compare unnormalized bias min_lod max_lod\n"
    "An image's file holds level after level, each with all its layers and no padding. A cube has\n"
    "six layers. A multisampled image has no file, and starts as zeros.\n";

enum { MAX_RESOURCES = 512 };

typedef struct {
  Shader shader;
  uint32_t groups[3], subgroup_size;
  bool robust;
  unsigned char push[PUSH_BYTES];
  size_t push_size;
  Device device;
  Layout layout;
  VkDescriptorPool descriptor_pool;
  VkDescriptorSet sets[MAX_SETS];
  VkCommandPool command_pool;
  VkCommandBuffer commands;
  Resource resources[MAX_RESOURCES];
  size_t num_resources;
} Dispatch;

/* Reads up to three numbers, and returns what follows them. */
static const char *read_numbers(const char *text, char separator, uint32_t numbers[3]) {
  char *end;
  for (int i = 0;; i++, text = end + 1) {
    numbers[i] = (uint32_t)strtoul(text, &end, 10);
    if (i == 2 || *end != separator)
      return end;
  }
}

static void read_push_constants(Dispatch *d, const char *path) {
  void *bytes = read_file(path, &d->push_size);
  if (d->push_size > PUSH_BYTES)
    fail("%s has over %d bytes", path, PUSH_BYTES);
  memcpy(d->push, bytes, d->push_size);
  free(bytes);
}

static void read_option(Dispatch *d, const char *name, const char *value) {
  if (!strcmp(name, "--groups"))
    read_numbers(value, ',', d->groups);
  else if (!strcmp(name, "--entry"))
    d->shader.entry = value;
  else if (!strcmp(name, "--spec"))
    specialize(&d->shader, value);
  else if (!strcmp(name, "--subgroup"))
    d->subgroup_size = (uint32_t)strtoul(value, NULL, 10);
  else if (!strcmp(name, "--robust"))
    d->robust = strcmp(value, "0") != 0;
  else if (!strcmp(name, "--push"))
    read_push_constants(d, value);
  else if (strcmp(name, "--bind") != 0 && strcmp(name, "--address") != 0)
    fail("there is no option %s", name);
}

static void allocate_sets(Dispatch *d) {
  VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1];
  uint32_t count = sizeof sizes / sizeof *sizes;
  for (uint32_t type = 0; type < count; type++)
    sizes[type] = (VkDescriptorPoolSize){(VkDescriptorType)type, MAX_RESOURCES};
  VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = MAX_SETS,
                                     .poolSizeCount = count, .pPoolSizes = sizes};
  CHECK(vkCreateDescriptorPool(d->device.handle, &pool, NULL, &d->descriptor_pool));
  VkDescriptorSetAllocateInfo sets = {
      TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = d->descriptor_pool,
      .descriptorSetCount = d->layout.num_sets, .pSetLayouts = d->layout.sets};
  if (d->layout.num_sets)
    CHECK(vkAllocateDescriptorSets(d->device.handle, &sets, d->sets));
}

static void begin_commands(Dispatch *d) {
  VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO)};
  CHECK(vkCreateCommandPool(d->device.handle, &pool, NULL, &d->command_pool));
  VkCommandBufferAllocateInfo buffer = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                        .commandPool = d->command_pool, .commandBufferCount = 1};
  CHECK(vkAllocateCommandBuffers(d->device.handle, &buffer, &d->commands));
  VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
  CHECK(vkBeginCommandBuffer(d->commands, &begin));
}

static Resource *add_resource(Dispatch *d, VkDescriptorType type, const char *keys) {
  if (d->num_resources == MAX_RESOURCES || *keys != '=')
    fail("cannot bind '%s'", keys);
  d->resources[d->num_resources] = create_resource(&d->device, type, keys + 1, d->commands);
  return &d->resources[d->num_resources++];
}

static void bind_descriptor(Dispatch *d, const char *text) {
  uint32_t place[3] = {0};
  const char *keys = read_numbers(text, '.', place);
  const Binding *binding = find_binding(&d->shader, place[0], place[1]);
  if (!binding) { /* Compilers drop what is not used, and the caller still wants its file. */
    add_resource(d, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, keys);
    return;
  }
  if (place[2] >= binding->count)
    fail("the shader has no place for %s", text);
  const Resource *resource = add_resource(d, binding->type, keys);
  VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                .dstSet = d->sets[binding->set],
                                .dstBinding = binding->number,
                                .dstArrayElement = place[2],
                                .descriptorCount = 1,
                                .descriptorType = binding->type,
                                .pImageInfo = &resource->view,
                                .pBufferInfo = &resource->buffer,
                                .pTexelBufferView = &resource->texels};
  vkUpdateDescriptorSets(d->device.handle, 1, &write, 0, NULL);
}

static void push_address(Dispatch *d, const char *text) {
  char *keys;
  size_t offset = strtoul(text, &keys, 10);
  if (offset > PUSH_BYTES - sizeof(VkDeviceAddress))
    fail("the push constants have no place for %s", text);
  const Resource *resource = add_resource(d, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, keys);
  VkBufferDeviceAddressInfo info = {TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                    .buffer = resource->buffer.buffer};
  VkDeviceAddress address = vkGetBufferDeviceAddress(d->device.handle, &info);
  memcpy(d->push + offset, &address, sizeof address);
  if (d->push_size < offset + sizeof address)
    d->push_size = offset + sizeof address;
}

static void order_all(VkCommandBuffer commands) {
  VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                             .dstAccessMask =
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vkCmdPipelineBarrier(commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                       NULL, 0, NULL);
}

static void record_dispatch(const Dispatch *d, VkPipeline pipeline) {
  order_all(d->commands);
  vkCmdBindPipeline(d->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  if (d->layout.num_sets)
    vkCmdBindDescriptorSets(d->commands, VK_PIPELINE_BIND_POINT_COMPUTE, d->layout.handle, 0,
                            d->layout.num_sets, d->sets, 0, NULL);
  if (d->push_size > d->device.properties.limits.maxPushConstantsSize)
    fail("the device takes fewer push constants");
  if (d->push_size)
    vkCmdPushConstants(d->commands, d->layout.handle, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       (d->push_size + 3) / 4 * 4, d->push);
  vkCmdDispatch(d->commands, d->groups[0], d->groups[1], d->groups[2]);
  order_all(d->commands);
  for (size_t i = 0; i < d->num_resources; i++)
    fetch_resource(&d->resources[i], d->commands);
  order_all(d->commands);
  CHECK(vkEndCommandBuffer(d->commands));
}

static void execute(Dispatch *d) {
  VkPipeline pipeline;
  CHECK(create_pipeline(&d->device, &d->shader, &d->layout, d->subgroup_size, 0, &pipeline));
  record_dispatch(d, pipeline);
  VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                         .pCommandBuffers = &d->commands};
  CHECK(vkQueueSubmit(d->device.queue, 1, &submit, VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(d->device.queue));
  vkDestroyPipeline(d->device.handle, pipeline, NULL);
}

static void finish(Dispatch *d) {
  vkDestroyCommandPool(d->device.handle, d->command_pool, NULL);
  vkDestroyDescriptorPool(d->device.handle, d->descriptor_pool, NULL);
  for (size_t i = 0; i < d->num_resources; i++) {
    save_resource(&d->resources[i]);
    destroy_resource(&d->device, &d->resources[i]);
  }
  destroy_layout(&d->device, &d->layout);
  close_device(&d->device);
  free_shader(&d->shader);
}

int main(int argc, char **argv) {
  static Dispatch d = {.groups = {1, 1, 1}, .robust = true};
  if (argc % 2 || argv[1][0] == '-') {
    fputs(usage, stderr);
    return 2;
  }
  read_shader(argv[1], &d.shader);
  for (int i = 2; i < argc; i += 2)
    read_option(&d, argv[i], argv[i + 1]);
  d.device = open_device(d.robust);
  d.layout = create_layout(&d.device, &d.shader);
  allocate_sets(&d);
  begin_commands(&d);
  for (int i = 2; i < argc; i += 2) {
    if (!strcmp(argv[i], "--bind"))
      bind_descriptor(&d, argv[i + 1]);
    if (!strcmp(argv[i], "--address"))
      push_address(&d, argv[i + 1]);
  }
  execute(&d);
  printf("%s, subgroups of %u\n", d.device.properties.deviceName, d.device.subgroup_size);
  finish(&d);
  return 0;
}
