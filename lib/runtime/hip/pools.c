/* Stream-ordered memory. A pool only counts: it keeps nothing that was freed, since memory that
 * came back at the same address would hide a use after free. */
#include "runtime/hip/streams.h"

typedef struct Pool {
  Object object;
  uint64_t max_bytes; /* 0 for no limit. */
  uint64_t attributes[hipMemPoolAttrUsedMemHigh + 1];
} Pool;

static hipMemPool_t default_pool, current_pool;

static hipMemPool_t create_pool(uint64_t max_bytes) {
  Pool *pool = gt_hip_create(OBJECT_POOL, sizeof *pool, NULL);
  pool->max_bytes = max_bytes;
  for (unsigned i = hipMemPoolReuseFollowEventDependencies; i < hipMemPoolAttrReleaseThreshold; i++)
    pool->attributes[i] = true;
  return pool->object.handle;
}

static Pool *pool_of(hipMemPool_t handle) {
  return gt_hip_get(OBJECT_POOL, handle, hipErrorInvalidValue);
}

static void set_use(Pool *pool, uint64_t bytes) {
  uint64_t *values = pool->attributes;
  values[hipMemPoolAttrUsedMemCurrent] = values[hipMemPoolAttrReservedMemCurrent] = bytes;
  values[hipMemPoolAttrUsedMemHigh] = MAX(values[hipMemPoolAttrUsedMemHigh], bytes);
  values[hipMemPoolAttrReservedMemHigh] = MAX(values[hipMemPoolAttrReservedMemHigh], bytes);
}

void gt_hip_leave_pool(const Buffer *memory) {
  Pool *pool = gt_hip_find(OBJECT_POOL, memory->pool);
  if (pool)
    set_use(pool, pool->attributes[hipMemPoolAttrUsedMemCurrent] - memory->size);
}

void gt_hip_reset_pools(void) {
  FOR_EACH_OBJECT (Pool, pool, OBJECT_POOL)
    gt_hip_destroy(pool);
  default_pool = current_pool = NULL;
}

/* ---- Pools ---- */

void gt_hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) {
  require_value(pool);
  require_device(device);
  if (!default_pool)
    default_pool = create_pool(0);
  *pool = default_pool;
}

void gt_hipDeviceGetMemPool(hipMemPool_t *pool, int device) {
  require_value(pool && device == 0);
  if (!gt_hip_find(OBJECT_POOL, current_pool))
    gt_hipDeviceGetDefaultMemPool(&current_pool, device);
  *pool = current_pool;
}

void gt_hipDeviceSetMemPool(int device, hipMemPool_t pool) {
  require_value(device == 0);
  current_pool = pool_of(pool)->object.handle;
}

void gt_hip_check_pool_properties(const hipMemPoolProps *properties) {
  require_value(properties && properties->allocType == hipMemAllocationTypePinned &&
                properties->location.type == hipMemLocationTypeDevice &&
                properties->location.id == 0);
}

void gt_hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties) {
  require_value(pool);
  gt_hip_check_pool_properties(properties);
#if HIP_MAJOR == 5
  *pool = create_pool(0);
#else
  *pool = create_pool(properties->maxSize);
#endif
}

void gt_hipMemPoolDestroy(hipMemPool_t pool) {
  require_value(pool != default_pool);
  gt_hip_destroy(pool_of(pool));
}

void gt_hipMemPoolTrimTo(hipMemPool_t pool, size_t bytes_to_keep) {
  (void)bytes_to_keep;
  pool_of(pool);
}

static uint64_t *attribute_of(hipMemPool_t pool, hipMemPoolAttr which, const void *value) {
  require_value(value && which && (unsigned)which <= hipMemPoolAttrUsedMemHigh);
  return &pool_of(pool)->attributes[which];
}

void gt_hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr which, void *value) {
  const uint64_t *attribute = attribute_of(pool, which, value);
  if (which < hipMemPoolAttrReleaseThreshold)
    *(int *)value = (int)*attribute;
  else
    *(uint64_t *)value = *attribute;
}

/* Of the counts, only the highest can be set, and only to 0. */
void gt_hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr which, void *value) {
  uint64_t *attribute = attribute_of(pool, which, value);
  bool is_highest = which == hipMemPoolAttrReservedMemHigh || which == hipMemPoolAttrUsedMemHigh;
  require_value(which <= hipMemPoolAttrReleaseThreshold || (is_highest && !*(uint64_t *)value));
  *attribute = which < hipMemPoolAttrReleaseThreshold ? *(int *)value != 0 : *(uint64_t *)value;
}

/* A pool's own device can always read and write it. */
void gt_hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *accesses, size_t count) {
  require_value(pool_of(pool) && accesses);
  for (size_t i = 0; i < count; i++) {
    require_value(accesses[i].location.type == hipMemLocationTypeDevice &&
                  (unsigned)accesses[i].flags <= hipMemAccessFlagsProtReadWrite);
    require_device(accesses[i].location.id);
    require(accesses[i].flags != hipMemAccessFlagsProtNone, hipErrorInvalidDevice);
  }
}

void gt_hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t pool, hipMemLocation *location) {
  require_value(pool_of(pool) && flags && location && location->type == hipMemLocationTypeDevice &&
                location->id == 0);
  *flags = hipMemAccessFlagsProtReadWrite;
}

/* ---- Their memory ---- */

void gt_hipMallocFromPoolAsync(void **pointer, size_t size, hipMemPool_t pool_handle,
                               hipStream_t stream_handle) {
  require_value(pointer);
  Pool *pool = pool_of(pool_handle);
  Stream *stream = gt_hip_stream(stream_handle, hipErrorInvalidHandle);
  *pointer = NULL;
  if (!size)
    return;
  if (gt_hip_is_captured(&stream->point)) {
    hipMemAllocNodeParams wanted = {.poolProps = {.allocType = hipMemAllocationTypePinned,
                                                  .location = {hipMemLocationTypeDevice, 0}},
                                    .bytesize = size};
    gt_hip_enqueue(stream, gt_hip_allocation_operation(&wanted));
    *pointer = wanted.dptr;
    return;
  }
  uint64_t used = pool->attributes[hipMemPoolAttrUsedMemCurrent];
  require(!pool->max_bytes || size <= pool->max_bytes - used, hipErrorOutOfMemory);
  Buffer *memory = gt_hip_allocate(MEMORY_DEVICE, size, NULL, NULL);
  memory->pool = pool_handle;
  set_use(pool, used + size);
  *pointer = memory->object.handle;
}

void gt_hipMallocAsync(void **pointer, size_t size, hipStream_t stream) {
  hipMemPool_t pool;
  gt_hipDeviceGetMemPool(&pool, 0);
  gt_hipMallocFromPoolAsync(pointer, size, pool, stream);
}

void gt_hipFreeAsync(void *pointer, hipStream_t handle) {
  Stream *stream = gt_hip_stream(handle, hipErrorInvalidHandle);
  require_value(pointer);
  if (gt_hip_is_captured(&stream->point))
    gt_hip_enqueue(stream, gt_hip_free_operation(pointer));
  else
    gt_hip_free(gt_hip_memory_to_free(pointer));
}
