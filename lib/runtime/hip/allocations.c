/* The calls that allocate and free memory at once. */
#include "runtime/hip/streams.h"

#include <unistd.h>

enum { HOST_ALLOC_FLAGS = 7, HOST_REGISTER_FLAGS = 15 };

static void allocate(MemoryKind kind, void **pointer, size_t size, unsigned flags) {
  require_value(pointer);
  *pointer = NULL;
  if (!size)
    return;
  Buffer *memory = gt_hip_allocate(kind, size, NULL, NULL);
  memory->flags = flags;
  *pointer = memory->object.handle;
}

void gt_hipMalloc(void **pointer, size_t size) {
  gt_hip_refuse_in_strict_capture();
  allocate(MEMORY_DEVICE, pointer, size, 0);
}

/* The other flags choose how memory is cached, and it is always coherent here. */
void gt_hipExtMallocWithFlags(void **pointer, size_t size, unsigned flags) {
  bool is_signal = flags == hipMallocSignalMemory;
  require_value(flags <= hipDeviceMallocContiguous && (!is_signal || size == sizeof(uint64_t)));
  allocate(is_signal ? MEMORY_PINNED : MEMORY_DEVICE, pointer, size, flags);
}

void gt_hipMallocManaged(void **pointer, size_t size, unsigned flags) {
  require_value(size && (flags == hipMemAttachGlobal || flags == hipMemAttachHost));
  allocate(MEMORY_MANAGED, pointer, size, 0);
}

void gt_hipFree(void *pointer) {
  gt_hip_refuse_in_strict_capture();
  if (pointer)
    gt_hip_free(gt_hip_memory_to_free(pointer));
}

void gt_hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  if (free_bytes)
    *free_bytes = gt_hip_free_bytes();
  if (total_bytes)
    *total_bytes = device_memory_bytes(gt_hip.session.st);
}

/* ---- Pitched memory ---- */

void gt_hipMalloc3D(hipPitchedPtr *pointer, hipExtent extent) {
  require_value(pointer && extent.width <= SIZE_MAX - PITCH_ALIGNMENT);
  size_t pitch = align_up(extent.width, PITCH_ALIGNMENT), size;
  require(!__builtin_mul_overflow(pitch, extent.height, &size) &&
              !__builtin_mul_overflow(size, extent.depth, &size),
          hipErrorOutOfMemory);
  *pointer = (hipPitchedPtr){NULL, size ? pitch : 0, extent.width, extent.height};
  gt_hipMalloc(&pointer->ptr, size);
}

void gt_hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  require_value(pointer && pitch);
  hipPitchedPtr memory;
  gt_hipMalloc3D(&memory, (hipExtent){width, height, 1});
  *pointer = memory.ptr;
  *pitch = memory.pitch;
}

void gt_hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch, size_t width, size_t height,
                         unsigned element_bytes) {
  require_value(width && height);
  require_value(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
  gt_hipMallocPitch(pointer, pitch, width, height);
}

/* ---- The host's memory ---- */

void gt_hipHostMalloc(void **pointer, size_t size, unsigned flags) {
  gt_hip_refuse_in_strict_capture();
  require_value(!(flags & hipHostMallocCoherent) || !(flags & hipHostMallocNonCoherent));
  require(size / (size_t)sysconf(_SC_PAGESIZE) <= (size_t)sysconf(_SC_PHYS_PAGES),
          hipErrorOutOfMemory);
  allocate(MEMORY_PINNED, pointer, size, flags);
}

void gt_hipHostAlloc(void **pointer, size_t size, unsigned flags) {
  require_value(HIP_MAJOR < 6 || flags <= HOST_ALLOC_FLAGS);
  gt_hipHostMalloc(pointer, size, flags);
}

void gt_hipMallocHost(void **pointer, size_t size) {
  gt_hipHostMalloc(pointer, size, 0);
}

void gt_hipHostRegister(void *pointer, size_t size, unsigned flags) {
  gt_hip_refuse_in_strict_capture();
  require_value(pointer && size && size <= SIZE_MAX / 2 && flags <= HOST_REGISTER_FLAGS);
  require_value(!gputd_sim_is_device_address((uintptr_t)pointer));
  gt_hip_allocate(MEMORY_REGISTERED, size, pointer, NULL)->flags = flags;
}

void gt_hipHostUnregister(void *pointer) {
  gt_hip_refuse_in_strict_capture();
  require_value(pointer);
  Buffer *memory = gt_hip_get(OBJECT_MEMORY, pointer, hipErrorHostMemoryNotRegistered);
  require(memory->kind == MEMORY_REGISTERED, hipErrorHostMemoryNotRegistered);
  gt_hip_free(memory);
}
