/* Creates a compute pipeline, and prints what the driver made as "NAME: VALUE" lines. Then it times
 * creating the pipeline again, in this thread's CPU time, with nothing captured.
 * usage: compile FILE SUBGROUP-SIZE ROUNDS [--disassemble]. A size of 0 leaves it to the driver. */
#include "device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_STATISTICS = 64, MAX_REPRESENTATIONS = 8 };

#define FUNCTION(device, name) ((PFN_##name)vkGetDeviceProcAddr((device)->handle, #name))

static double milliseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

static void print_subgroup_size(const Device *device, VkPipeline pipeline) {
  VkPipelineInfoKHR info = {TYPE(PIPELINE_INFO_KHR), .pipeline = pipeline};
  VkPipelineExecutablePropertiesKHR properties = {TYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
  uint32_t count = 1;
  CHECK(FUNCTION(device, vkGetPipelineExecutablePropertiesKHR)(device->handle, &info, &count,
                                                               &properties));
  printf("Subgroup size: %u\n", properties.subgroupSize);
}

static void print_statistics(const Device *device, const VkPipelineExecutableInfoKHR *info) {
  VkPipelineExecutableStatisticKHR all[MAX_STATISTICS];
  uint32_t count = MAX_STATISTICS;
  for (uint32_t i = 0; i < count; i++)
    all[i] = (VkPipelineExecutableStatisticKHR){TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
  CHECK(FUNCTION(device, vkGetPipelineExecutableStatisticsKHR)(device->handle, info, &count, all));
  for (uint32_t i = 0; i < count; i++)
    if (all[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
      printf("%s: %" PRIu64 "\n", all[i].name, all[i].value.u64);
}

static void print_assembly(const Device *device, const VkPipelineExecutableInfoKHR *info) {
  PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
      FUNCTION(device, vkGetPipelineExecutableInternalRepresentationsKHR);
  VkPipelineExecutableInternalRepresentationKHR all[MAX_REPRESENTATIONS];
  uint32_t count = MAX_REPRESENTATIONS;
  for (uint32_t i = 0; i < count; i++)
    all[i] = (VkPipelineExecutableInternalRepresentationKHR){
        TYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR)};
  CHECK(get(device->handle, info, &count, all));
  uint32_t index = 0;
  while (index < count && strcmp(all[index].name, "Assembly") != 0)
    index++;
  char *text = index < count ? calloc(all[index].dataSize + 1, 1) : NULL;
  if (!text)
    fail("the driver gives no assembly");
  all[index].pData = text;
  CHECK(get(device->handle, info, &count, all));
  puts(text);
  free(text);
}

static void describe(const Device *device, const Shader *shader, const Layout *layout,
                     uint32_t subgroup_size, bool disassemble) {
  VkPipelineCreateFlags flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  if (disassemble)
    flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  VkPipelineExecutableInfoKHR info = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR)};
  CHECK(create_pipeline(device, shader, layout, subgroup_size, flags, &info.pipeline));
  if (disassemble)
    print_assembly(device, &info);
  print_subgroup_size(device, info.pipeline);
  print_statistics(device, &info);
  vkDestroyPipeline(device->handle, info.pipeline, NULL);
}

int main(int argc, char **argv) {
  bool disassemble = argc == 5 && !strcmp(argv[4], "--disassemble");
  if (argc != 4 + disassemble)
    fail("usage: %s FILE SUBGROUP-SIZE ROUNDS [--disassemble]", argv[0]);
  uint32_t subgroup_size = (uint32_t)strtoul(argv[2], NULL, 10);
  static Shader shader;
  read_shader(argv[1], &shader);
  Device device = open_device(false);
  if (!device.has_statistics)
    fail("the driver gives no statistics");
  Layout layout = create_layout(&device, &shader);
  describe(&device, &shader, &layout, subgroup_size, disassemble);
  for (unsigned long rounds = strtoul(argv[3], NULL, 10); rounds > 0; rounds--) {
    VkPipeline pipeline;
    double start = milliseconds();
    CHECK(create_pipeline(&device, &shader, &layout, subgroup_size, 0, &pipeline));
    printf("Milliseconds: %.4f\n", milliseconds() - start);
    vkDestroyPipeline(device.handle, pipeline, NULL);
  }
  destroy_layout(&device, &layout);
  close_device(&device);
  free_shader(&shader);
  return 0;
}
