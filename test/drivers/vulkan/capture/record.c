/* In the folder $GPUTD_CAPTURE, writes each module as N.spv, and a line of JSON for each event to
 * the file log. */
#include "capture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *log_file;

static FILE *create_file(const char *name) {
  char path[4096];
  const char *folder = getenv("GPUTD_CAPTURE");
  snprintf(path, sizeof path, "%s/%s", folder ? folder : ".", name);
  FILE *file = fopen(path, "wb");
  if (!file) {
    perror(path);
    _Exit(1);
  }
  return file;
}

__attribute__((constructor)) static void open_log(void) {
  log_file = create_file("log");
}

static void log_bytes(const void *bytes, size_t size) {
  fputc('"', log_file);
  for (size_t i = 0; i < size; i++)
    fprintf(log_file, "%02x", ((const uint8_t *)bytes)[i]);
  fputc('"', log_file);
}

static const void *find_in_chain(const void *chain, VkStructureType type) {
  const VkBaseInStructure *link = chain;
  while (link && link->sType != type)
    link = link->pNext;
  return link;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module) {
  *module = new_handle();
  char name[32];
  snprintf(name, sizeof name, "%" PRIuPTR ".spv", (uintptr_t)*module);
  FILE *file = create_file(name);
  bool is_written = fwrite(info->pCode, 1, info->codeSize, file) == info->codeSize;
  return !fclose(file) && is_written ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void log_constants(const VkSpecializationInfo *constants) {
  for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
    const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];
    fprintf(log_file, "%s\"%u\": ", i ? ", " : "", entry->constantID);
    log_bytes((const char *)constants->pData + entry->offset, entry->size);
  }
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
  for (uint32_t i = 0; i < count; i++) {
    const VkPipelineShaderStageCreateInfo *stage = &infos[i].stage;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required = find_in_chain(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    pipelines[i] = new_handle();
    fprintf(log_file, "{\"pipeline\": %" PRIuPTR ", \"module\": %" PRIuPTR, (uintptr_t)pipelines[i],
            (uintptr_t)stage->module);
    fprintf(log_file, ", \"wave_size\": %u, \"constants\": {",
            required ? required->requiredSubgroupSize : 0);
    log_constants(stage->pSpecializationInfo);
    fputs("}}\n", log_file);
  }
  return VK_SUCCESS;
}

static VkResult set_name(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info) {
  if (info->objectType == VK_OBJECT_TYPE_PIPELINE)
    fprintf(log_file, "{\"pipeline\": %" PRIu64 ", \"name\": \"%s\"}\n", info->objectHandle,
            info->pObjectName);
  return VK_SUCCESS;
}

static VkResult get_statistics(VkDevice device, const VkPipelineExecutableInfoKHR *info,
                               uint32_t *count, VkPipelineExecutableStatisticKHR *statistics) {
  *count = 0;
  return VK_SUCCESS;
}

/* ggml sets all of this anew for each dispatch. */
static struct {
  VkPipeline pipeline;
  uint8_t push[PUSH_BYTES];
  VkDeviceSize buffers[MAX_BINDINGS];
  uint32_t push_bytes, num_buffers;
} bound;

static void update_sets(VkDevice device, uint32_t count, const VkWriteDescriptorSet *writes,
                        uint32_t num_copies, const VkCopyDescriptorSet *copies) {
  bound.num_buffers = 0;
  for (const VkWriteDescriptorSet *write = writes; write < writes + count; write++)
    for (uint32_t i = 0; i < write->descriptorCount && bound.num_buffers < MAX_BINDINGS; i++)
      bound.buffers[bound.num_buffers++] = write->pBufferInfo[i].range;
}

static void push_constants(VkCommandBuffer commands, VkPipelineLayout layout,
                           VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                           const void *bytes) {
  bound.push_bytes = offset + size;
  memcpy(bound.push + offset, bytes, size);
}

static void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                          VkPipeline pipeline) {
  bound.pipeline = pipeline;
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  fprintf(log_file, "{\"pipeline\": %" PRIuPTR ", \"groups\": [%u, %u, %u], \"push\": ",
          (uintptr_t)bound.pipeline, x, y, z);
  log_bytes(bound.push, bound.push_bytes);
  fputs(", \"buffers\": [", log_file);
  for (uint32_t i = 0; i < bound.num_buffers; i++)
    fprintf(log_file, "%s%" PRIu64, i ? ", " : "", bound.buffers[i]);
  fputs("]}\n", log_file);
}

const Replacement recorders[] = {
    REPLACE(vkCreateShaderModule, create_module),
    REPLACE(vkCreateComputePipelines, create_pipelines),
    REPLACE(vkSetDebugUtilsObjectNameEXT, set_name),
    REPLACE(vkGetPipelineExecutableStatisticsKHR, get_statistics),
    REPLACE(vkUpdateDescriptorSets, update_sets),
    REPLACE(vkCmdPushConstants, push_constants),
    REPLACE(vkCmdBindPipeline, bind_pipeline),
    REPLACE(vkCmdDispatch, dispatch),
    {NULL, NULL},
};
