/* What a program can ask of a kernel: its attributes and its occupancy. */
#include "runtime/hip/modules.h"

static Function *function_of(const void *handle) {
  return gt_hip_function(handle, hipErrorInvalidDeviceFunction);
}

static int amount_of(const Function *function, gputd_resource resource) {
  return (int)gputd_launch_get(&function->resources, resource);
}

void gt_hipFuncGetAttributes(hipFuncAttributes *attributes, const void *handle) {
  require_value(attributes);
  const Function *function = function_of(handle);
  const gputd_subtarget *st = gt_hip.session.st;
  int version = (int)(10 * major_version(st) + minor_version(st));
  *attributes = (hipFuncAttributes){.binaryVersion = version,
                                    .localSizeBytes = function->scratch_bytes,
                                    .maxDynamicSharedSizeBytes = (int)function->max_dynamic_lds,
                                    .maxThreadsPerBlock = amount_of(function, GPUTD_WORKGROUP_SIZE),
                                    .numRegs = amount_of(function, GPUTD_REGS),
                                    .ptxVersion = version,
                                    .sharedSizeBytes = (size_t)amount_of(function, GPUTD_LDS)};
}

void gt_hipFuncGetAttribute(int *value, hipFunction_attribute which, hipFunction_t function) {
  require_value(value);
  gt_hip_get(OBJECT_FUNCTION, function, hipErrorInvalidHandle);
  hipFuncAttributes all;
  gt_hipFuncGetAttributes(&all, function);
  const int values[] = {
      [HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
      [HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)all.sharedSizeBytes,
      [HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)all.constSizeBytes,
      [HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)all.localSizeBytes,
      [HIP_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
      [HIP_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
      [HIP_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
      [HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA] = all.cacheModeCA,
      [HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
      [HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = all.preferredShmemCarveout};
  require_value((unsigned)which < COUNT_OF(values));
  *value = values[which];
}

/* AMD's GPUs have nothing that these three could set. */

void gt_hipFuncSetAttribute(const void *handle, hipFuncAttribute which, int value) {
  Function *function = function_of(handle);
  require_value((unsigned)which <= hipFuncAttributeMax);
  if (which == hipFuncAttributePreferredSharedMemoryCarveout)
    require_value(value >= -1 && value <= 100);
  if (which != hipFuncAttributeMaxDynamicSharedMemorySize)
    return;
  require_value(value >= 0 && (int64_t)value + amount_of(function, GPUTD_LDS) <=
                                  gt_hip.session.st->max_lds_per_workgroup);
  function->max_dynamic_lds = (uint32_t)value;
}

void gt_hipFuncSetCacheConfig(const void *function, hipFuncCache_t config) {
  require(function, hipErrorInvalidDeviceFunction);
  gt_hipDeviceSetCacheConfig(config);
}

void gt_hipFuncSetSharedMemConfig(const void *function, hipSharedMemConfig config) {
  require(function, hipErrorInvalidDeviceFunction);
  gt_hipDeviceSetSharedMemConfig(config);
}

static char *name_of(hipFunction_t handle) {
  Function *function = gt_hip_get(OBJECT_FUNCTION, handle, hipErrorInvalidHandle);
  return function->name;
}

const char *hipKernelNameRef(hipFunction_t function) {
  Call call;
  RUN_CALL(&call, 0, call.result = name_of(function));
  return call.result;
}

const char *hipKernelNameRefByPtr(const void *stub, hipStream_t stream) {
  (void)stream;
  return hipKernelNameRef((hipFunction_t)stub);
}

/* ---- Occupancy ---- */

unsigned gt_hip_occupancy(const Function *function, unsigned workgroup_size, size_t dynamic_lds) {
  const gputd_subtarget *device = gt_hip.session.st;
  if (dynamic_lds > device->max_lds_per_workgroup)
    return 0;
  gputd_launch launch = function->resources;
  gputd_launch_set(&launch, GPUTD_WORKGROUP_SIZE, workgroup_size);
  gputd_launch_set(&launch, GPUTD_LDS,
                   gputd_launch_get(&launch, GPUTD_LDS) + (unsigned)dynamic_lds);
  /* In CU mode, the kernel's unit is one of a multiprocessor's two CUs. */
  const gputd_subtarget *st = gputd_sim_launch_subtarget(gt_hip_launch_of(function));
  return gputd_workgroups_per_unit(st, &launch) * device->cus_per_unit / st->cus_per_unit;
}

void gt_hipOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *function,
                                                     int workgroup_size, size_t dynamic_lds) {
  require_value(count && workgroup_size > 0);
  *count = (int)gt_hip_occupancy(function_of(function), (unsigned)workgroup_size, dynamic_lds);
}

void gt_hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, const void *function,
                                                              int workgroup_size,
                                                              size_t dynamic_lds, unsigned flags) {
  require_value(flags <= hipOccupancyDisableCachingOverride);
  gt_hipOccupancyMaxActiveBlocksPerMultiprocessor(count, function, workgroup_size, dynamic_lds);
}

/* The largest size that keeps the most waves resident, and the grid that fills the device. */
void gt_hipOccupancyMaxPotentialBlockSize(int *grid, int *workgroup_size, const void *handle,
                                          size_t dynamic_lds, int size_limit) {
  require_value(grid && workgroup_size);
  const Function *function = function_of(handle);
  unsigned wave_size = gputd_sim_launch_subtarget(gt_hip_launch_of(function))->wave_size;
  int largest = amount_of(function, GPUTD_WORKGROUP_SIZE);
  unsigned limit = (unsigned)(size_limit > 0 ? MIN(size_limit, largest) : largest), best = 0;
  *grid = *workgroup_size = 0;
  for (unsigned waves = (unsigned)divide_up(limit, wave_size); waves > 0; waves--) {
    unsigned size = MIN(waves * wave_size, limit);
    unsigned count = gt_hip_occupancy(function, size, dynamic_lds);
    if (count * waves <= best)
      continue;
    best = count * waves;
    *workgroup_size = (int)size;
    *grid = (int)(count * num_multiprocessors(gt_hip.session.st));
  }
}

void gt_hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *workgroup_size,
                                                         hipFunction_t function, size_t dynamic_lds,
                                                         int size_limit, unsigned flags) {
  require_value(function && flags <= hipOccupancyDisableCachingOverride);
  gt_hipOccupancyMaxPotentialBlockSize(grid, workgroup_size, function, dynamic_lds, size_limit);
}
