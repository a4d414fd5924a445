/* Hints about managed memory. It lies on the host and never moves, so they are only remembered,
 * each for the whole of its allocation. */
#include "runtime/hip/streams.h"

static Buffer *memory_of_range(const void *pointer, size_t size, hipError_t if_unknown) {
  require_value(pointer && size);
  Buffer *memory = gt_hip_memory_at(pointer);
  require(memory, if_unknown);
  require_value(size <= memory->size - ((uintptr_t)pointer - (uintptr_t)memory->object.handle));
  return memory;
}

static int location_of(int device) {
  if (device != hipCpuDeviceId)
    require_device(device);
  return device;
}

void gt_hipMemPrefetchAsync(const void *pointer, size_t size, int device, hipStream_t stream) {
  gt_hip_stream(stream, hipErrorContextIsDestroyed);
  Buffer *memory = memory_of_range(pointer, size, hipErrorNotSupported);
  memory->advice.last_prefetch = location_of(device);
}

void gt_hipMemAdvise(const void *pointer, size_t size, hipMemoryAdvise which, int device) {
  Advice *advice = &memory_of_range(pointer, size, hipErrorInvalidValue)->advice;
  switch (which) {
  case hipMemAdviseSetReadMostly:
  case hipMemAdviseUnsetReadMostly:
    advice->is_read_mostly = which == hipMemAdviseSetReadMostly;
    return;
  case hipMemAdviseSetPreferredLocation:
    advice->preferred = location_of(device);
    return;
  case hipMemAdviseUnsetPreferredLocation:
    location_of(device);
    advice->preferred = hipInvalidDeviceId;
    return;
  case hipMemAdviseSetAccessedBy:
  case hipMemAdviseUnsetAccessedBy:
    *(location_of(device) == hipCpuDeviceId ? &advice->is_used_by_host
                                            : &advice->is_used_by_device) =
        which == hipMemAdviseSetAccessedBy;
    return;
  case hipMemAdviseSetCoarseGrain:
  case hipMemAdviseUnsetCoarseGrain:
    location_of(device);
    advice->is_coarse = which == hipMemAdviseSetCoarseGrain;
    return;
  }
  gt_hip_fail(hipErrorInvalidValue);
}

static void list_users(const Advice *advice, int *users, size_t room) {
  size_t count = 0;
  if (advice->is_used_by_device)
    users[count++] = 0;
  if (advice->is_used_by_host && count < room)
    users[count++] = hipCpuDeviceId;
  while (count < room)
    users[count++] = hipInvalidDeviceId;
}

static int attribute_of(const Advice *advice, hipMemRangeAttribute which) {
  switch (which) {
  case hipMemRangeAttributeReadMostly:
    return advice->is_read_mostly;
  case hipMemRangeAttributePreferredLocation:
    return advice->preferred;
  case hipMemRangeAttributeLastPrefetchLocation:
    return advice->last_prefetch;
  case hipMemRangeAttributeCoherencyMode:
    return advice->is_coarse ? hipMemRangeCoherencyModeCoarseGrain
                             : hipMemRangeCoherencyModeFineGrain;
  default:
    gt_hip_fail(hipErrorInvalidValue);
  }
}

void gt_hipMemRangeGetAttribute(void *value, size_t value_bytes, hipMemRangeAttribute which,
                                const void *pointer, size_t size) {
  const Buffer *memory = memory_of_range(pointer, size, hipErrorInvalidValue);
  bool is_list = which == hipMemRangeAttributeAccessedBy;
  require_value(value && value_bytes && value_bytes % sizeof(int) == 0 &&
                (is_list || value_bytes == sizeof(int)));
  if (is_list)
    list_users(&memory->advice, value, value_bytes / sizeof(int));
  else
    *(int *)value = attribute_of(&memory->advice, which);
}

void gt_hipMemRangeGetAttributes(void **values, size_t *value_bytes, hipMemRangeAttribute *which,
                                 size_t count, const void *pointer, size_t size) {
  require_value(values && value_bytes && which && count);
  for (size_t i = 0; i < count; i++)
    gt_hipMemRangeGetAttribute(values[i], value_bytes[i], which[i], pointer, size);
}

void gt_hipStreamAttachMemAsync(hipStream_t stream, void *pointer, size_t size, unsigned flags) {
  gt_hip_stream(stream, hipErrorContextIsDestroyed);
  require_value(flags == hipMemAttachGlobal || flags == hipMemAttachHost ||
                (flags == hipMemAttachSingle && stream));
  const Buffer *memory = gt_hip_memory_at(pointer);
  require_value(memory && (!size || size == memory->size));
}
