/* What the device is like, from its description. */
#include "runtime/hip/runtime.h"

#include <stdio.h>

/* The rate of the counter that wall_clock64() reads. */
enum { WALL_CLOCK_KHZ = 100000 };
/* A simulated card is in no slot, but programs tell cards apart by theirs. */
enum { PCI_BUS = 1 };

static int at_most_int(uint64_t value) {
  return (int)MIN(value, INT32_MAX);
}

static void describe_units(const gputd_subtarget *st, hipDeviceProp_tR0600 *p) {
  int wave_size = (int)st->wave_size, simds = (int)simds_per_unit(st);
  p->multiProcessorCount = (int)num_multiprocessors(st);
  p->clockRate = p->clockInstructionRate = (int)st->clock_mhz * 1000;
  p->warpSize = wave_size;
  p->maxThreadsPerBlock = (int)st->max_workgroup_size;
  for (unsigned axis = 0; axis < 3; axis++) {
    p->maxThreadsDim[axis] = p->maxThreadsPerBlock;
    p->maxGridSize[axis] = axis ? MAX_GRID_HEIGHT : INT32_MAX;
  }
  p->maxThreadsPerMultiProcessor = (int)st->max_waves_per_simd * simds * wave_size;
  p->maxBlocksPerMultiProcessor = (int)gputd_get_max_work_groups_per_cu(st, 1);
  p->regsPerBlock = p->regsPerMultiprocessor = (int)st->regs_per_simd * simds * wave_size;
  p->sharedMemPerBlock = p->sharedMemPerBlockOptin = st->max_lds_per_workgroup;
  p->sharedMemPerMultiprocessor = p->maxSharedMemoryPerMultiProcessor = st->lds_per_unit;
}

static void describe_memory(const gputd_subtarget *st, hipDeviceProp_tR0600 *p) {
  p->totalGlobalMem = device_memory_bytes(st);
  p->totalConstMem = p->memPitch = (size_t)at_most_int(p->totalGlobalMem);
  /* Programs take two transfers for each cycle. */
  p->memoryClockRate = (int)st->memory_mtps * 500;
  p->memoryBusWidth = (int)st->memory_bus_bits;
  p->l2CacheSize = p->persistingL2CacheMaxSize = (int)st->l2_bytes;
  p->asyncEngineCount = (int)st->copy_engines;
  p->deviceOverlap = st->copy_engines > 0;
  p->ECCEnabled = st->id.sramecc == SETTING_ON;
}

static void describe_shape(const gputd_subtarget *st, gputd_image_shape shape, int *texture,
                           int *surface, unsigned count) {
  for (unsigned axis = 0; axis < count; axis++)
    texture[axis] = surface[axis] = at_most_int(gputd_image_max_extent(st, shape, axis));
}

static void describe_images(const gputd_subtarget *st, hipDeviceProp_tR0600 *p) {
  p->textureAlignment = p->surfaceAlignment = GPUTD_IMAGE_ALIGNMENT;
  p->texturePitchAlignment = PITCH_ALIGNMENT;
  if (!gputd_has_images(st))
    return;
  describe_shape(st, GPUTD_IMAGE_1D, &p->maxTexture1D, &p->maxSurface1D, 1);
  describe_shape(st, GPUTD_IMAGE_2D, p->maxTexture2D, p->maxSurface2D, 2);
  describe_shape(st, GPUTD_IMAGE_3D, p->maxTexture3D, p->maxSurface3D, 3);
  describe_shape(st, GPUTD_IMAGE_1D_ARRAY, p->maxTexture1DLayered, p->maxSurface1DLayered, 2);
  describe_shape(st, GPUTD_IMAGE_2D_ARRAY, p->maxTexture2DLayered, p->maxSurface2DLayered, 3);
  describe_shape(st, GPUTD_IMAGE_CUBE, &p->maxTextureCubemap, &p->maxSurfaceCubemap, 1);
  p->maxTexture1DMipmap = p->maxTexture1D;
  for (unsigned axis = 0; axis < 2; axis++)
    p->maxTexture2DMipmap[axis] = p->maxTexture2DLinear[axis] = p->maxTexture2DGather[axis] =
        p->maxTexture2D[axis];
  p->maxTexture1DLinear = at_most_int(gputd_image_max_extent(st, GPUTD_IMAGE_1D_BUFFER, 0));
}

/* What this runtime, or HIP's headers, can do on any chip. */
static const hipDeviceProp_tR0600 abilities = {.uuid = {"gputd-simulated"},
                                               .pciBusID = PCI_BUS,
                                               .canMapHostMemory = true,
                                               .concurrentKernels = true,
                                               .unifiedAddressing = true,
                                               .streamPrioritiesSupported = true,
                                               .globalL1CacheSupported = true,
                                               .localL1CacheSupported = true,
                                               .managedMemory = true,
                                               .hostNativeAtomicSupported = true,
                                               .concurrentManagedAccess = true,
                                               .canUseHostPointerForRegisteredMem = true,
                                               .cooperativeLaunch = true,
                                               .hostRegisterSupported = true,
                                               .memoryPoolsSupported = true,
                                               .arch = {.hasGlobalInt32Atomics = true,
                                                        .hasGlobalFloatAtomicExch = true,
                                                        .hasSharedInt32Atomics = true,
                                                        .hasSharedFloatAtomicExch = true,
                                                        .hasFloatAtomicAdd = true,
                                                        .hasGlobalInt64Atomics = true,
                                                        .hasSharedInt64Atomics = true,
                                                        .hasDoubles = true,
                                                        .hasWarpVote = true,
                                                        .hasWarpBallot = true,
                                                        .hasWarpShuffle = true,
                                                        .hasThreadFenceSystem = true,
                                                        .has3dGrid = true}};

void gt_hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *p, int device) {
  require_value(p);
  require_device(device);
  const gputd_subtarget *st = gt_hip.session.st;
  *p = abilities;
  snprintf(p->name, sizeof p->name, "%s", gputd_subtarget_name(st));
  snprintf(p->gcnArchName, sizeof p->gcnArchName, "%s", gputd_subtarget_target_id(st));
  p->major = (int)major_version(st);
  p->minor = (int)minor_version(st);
  describe_units(st, p);
  describe_memory(st, p);
  describe_images(st, p);
}

static hipDeviceProp_tR0600 properties_of(int device) {
  hipDeviceProp_tR0600 properties;
  gt_hipGetDevicePropertiesR0600(&properties, device);
  return properties;
}

/* What both forms have, apart from what is always 0. */
#define SHARED_PROPERTIES(X)                                                                       \
  X(name), X(totalGlobalMem), X(sharedMemPerBlock), X(regsPerBlock), X(warpSize),                  \
      X(maxThreadsPerBlock), X(maxThreadsDim), X(maxGridSize), X(clockRate), X(memoryClockRate),   \
      X(memoryBusWidth), X(totalConstMem), X(major), X(minor), X(multiProcessorCount),             \
      X(l2CacheSize), X(maxThreadsPerMultiProcessor), X(clockInstructionRate), X(arch),            \
      X(concurrentKernels), X(pciBusID), X(maxSharedMemoryPerMultiProcessor), X(canMapHostMemory), \
      X(gcnArchName), X(cooperativeLaunch), X(maxTexture1DLinear), X(maxTexture1D),                \
      X(maxTexture2D), X(maxTexture3D), X(memPitch), X(textureAlignment),                          \
      X(texturePitchAlignment), X(ECCEnabled), X(managedMemory), X(concurrentManagedAccess)

void gt_hipGetDeviceProperties(hipDeviceProp_tR0000 *old, int device) {
  require_value(old);
  hipDeviceProp_tR0600 new = properties_of(device);
  int stepping = (int)(gt_hip.session.st->version % VERSION(0, 1, 0));
  *old = (hipDeviceProp_tR0000){.gcnArch = 100 * new.major + 10 * new.minor + stepping};
#define COPY(field) memcpy(&old->field, &new.field, sizeof old->field)
  SHARED_PROPERTIES(COPY);
}

static uint64_t attribute_of(const hipDeviceProp_tR0600 *p, hipDeviceAttribute_t which) {
  switch (which) {
#define ATTRIBUTE(name, number, value)                                                             \
  case number:                                                                                     \
    return (uint64_t)(value);
#include "runtime/hip/abi/attributes.def"
  }
  gt_hip_fail(hipErrorInvalidValue);
}

void gt_hipDeviceGetAttribute(int *value, hipDeviceAttribute_t which, int device) {
  require_value(value);
  hipDeviceProp_tR0600 properties = properties_of(device);
  *value = at_most_int(attribute_of(&properties, which));
}

/* ---- Single properties ---- */

void gt_hipDeviceGetName(char *name, int room, hipDevice_t device) {
  hipDeviceProp_tR0600 properties = properties_of(device);
  require_value(name && room > 0);
  snprintf(name, (size_t)room, "%s", properties.name);
}

void gt_hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) {
  require_value(uuid);
  *uuid = properties_of(device).uuid;
}

void gt_hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
  require_value(bytes);
  *bytes = properties_of(device).totalGlobalMem;
}

void gt_hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device) {
  gt_hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device);
  gt_hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

void gt_hipDeviceGetPCIBusId(char *id, int room, int device) {
  require_device(device);
  require_value(id && room > 0);
  require_value(snprintf(id, (size_t)room, "0000:%02x:00.0", PCI_BUS) < room);
}

void gt_hipDeviceGetByPCIBusId(int *device, const char *id) {
  char own[sizeof "0000:00:00.0"];
  gt_hipDeviceGetPCIBusId(own, sizeof own, 0);
  require_value(id && strcmp(id, own) == 0);
  gt_hipGetDevice(device);
}
