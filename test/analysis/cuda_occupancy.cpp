// NVIDIA's occupancy, against the CUDA toolkit's cuda_occupancy.h, on seeded launches.
// REQUIRES: cuda-occupancy
// RUN: analysis-cuda_occupancy

#include <gputd/occupancy.h>

#include <cuda_occupancy.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

namespace {
// What cudaGetDeviceProperties reports, from the CUDA C++ Programming Guide. Sizes are in KiB.
struct Device {
  int major, minor, threads, regs_per_sm, regs_per_block, shared_per_sm, shared_per_block;
};

constexpr Device devices[] = {
    {3, 0, 2048, 64, 64, 48, 48},    {3, 2, 2048, 64, 32, 48, 48},
    {3, 5, 2048, 64, 64, 48, 48},    {3, 7, 2048, 128, 64, 112, 48},
    {5, 0, 2048, 64, 64, 64, 48},    {5, 2, 2048, 64, 64, 96, 48},
    {5, 3, 2048, 64, 32, 64, 48},    {6, 0, 2048, 64, 64, 64, 48},
    {6, 1, 2048, 64, 64, 96, 48},    {6, 2, 2048, 64, 32, 64, 48},
    {7, 0, 2048, 64, 64, 96, 96},    {7, 2, 2048, 64, 64, 96, 96},
    {7, 5, 1024, 64, 64, 64, 64},    {8, 0, 2048, 64, 64, 164, 163},
    {8, 6, 1536, 64, 64, 100, 99},   {8, 7, 1536, 64, 64, 164, 163},
    {8, 8, 1536, 64, 64, 100, 99},   {8, 9, 1536, 64, 64, 100, 99},
    {9, 0, 2048, 64, 64, 228, 227},  {10, 0, 2048, 64, 64, 228, 227},
    {10, 3, 2048, 64, 64, 228, 227}, {11, 0, 1536, 64, 64, 228, 227},
    {12, 0, 1536, 64, 64, 100, 99},  {12, 1, 1536, 64, 64, 100, 99},
};

constexpr int LAUNCHES_PER_DEVICE = 2000;

cudaOccDeviceProp properties_of(const Device &device) {
  cudaOccDeviceProp properties;
  properties.computeMajor = device.major;
  properties.computeMinor = device.minor;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiprocessor = device.threads;
  properties.regsPerBlock = device.regs_per_block * 1024;
  properties.regsPerMultiprocessor = device.regs_per_sm * 1024;
  properties.warpSize = 32;
  properties.sharedMemPerBlock = 48 * 1024;
  properties.sharedMemPerMultiprocessor = device.shared_per_sm * 1024;
  properties.sharedMemPerBlockOptin = device.shared_per_block * 1024;
  properties.reservedSharedMemPerBlock = device.major >= 8 ? 1024 : 0;
  properties.numSms = 1;
  return properties;
}

// Small amounts come more often, or one resource would hide the others.
unsigned amount_up_to(std::mt19937 &random, unsigned most) {
  unsigned halvings = random() % 4;
  return 1 + random() % (most >> halvings);
}

bool agrees(const Device &device, const gputd_subtarget *st, std::mt19937 &random) {
  unsigned size = amount_up_to(random, 1100);
  // The header lets 3.0 have 255 registers, though its instructions can name only 63.
  unsigned regs = amount_up_to(random, device.major == 3 && device.minor == 0 ? 63 : 255);
  unsigned shared = random() % 3 ? amount_up_to(random, (device.shared_per_block + 2) * 1024) : 0;
  unsigned barriers = random() % 2 ? amount_up_to(random, 16) : 0;

  cudaOccDeviceProp properties = properties_of(device);
  cudaOccDeviceState state;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = regs;
  kernel.numBlockBarriers = barriers;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = shared;
  cudaOccResult result;
  int grid = 0;
  int best_size = 0;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state, size,
                                              shared) ||
      cudaOccMaxPotentialOccupancyBlockSize(&grid, &best_size, &properties, &kernel, &state,
                                            shared))
    return false;

  gputd_launch launch = gputd_launch_make(size, regs);
  gputd_launch_set(&launch, GPUTD_LDS, shared);
  gputd_launch_set(&launch, GPUTD_BARRIERS, barriers);
  int blocks = gputd_workgroups_per_unit(st, &launch);
  int our_best_size = gputd_best_workgroup_size(st, &launch);
  if (blocks == result.activeBlocksPerMultiprocessor && our_best_size == best_size)
    return true;
  std::printf("--workgroup %u --regs %u --shared %u --barriers %u: gputd has %d blocks and is best "
              "at %d, CUDA %d and %d\n",
              size, regs, shared, barriers, blocks, our_best_size,
              result.activeBlocksPerMultiprocessor, best_size);
  return false;
}
} // namespace

int main() {
  int status = EXIT_SUCCESS;
  for (const Device &device : devices) {
    std::string name = "sm_" + std::to_string(10 * device.major + device.minor);
    std::mt19937 random(10 * device.major + device.minor);
    gputd_subtarget *st;
    bool same = gputd_subtarget_create(name.c_str(), nullptr, &st, nullptr) == GPUTD_OK;
    for (int i = 0; same && i < LAUNCHES_PER_DEVICE; i++)
      same = agrees(device, st, random);
    gputd_subtarget_destroy(st);
    std::printf("%s: %s\n", name.c_str(), same ? "the same" : "differs");
    status = same ? status : EXIT_FAILURE;
  }
  return status;
}
