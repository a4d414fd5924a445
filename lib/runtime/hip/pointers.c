/* What a program can ask of a pointer. */
#include "runtime/hip/memory.h"

static gputd_sim_allocation *allocation_at(const void *pointer, hipError_t error) {
  gputd_sim_allocation *allocation =
      gputd_sim_find_allocation(gt_hip.session.device, (uintptr_t)pointer);
  require(allocation, error);
  return allocation;
}

/* A program's variable counts as device memory. */
static Buffer describe(const void *pointer) {
  const Buffer *memory = gputd_sim_allocation_tag(allocation_at(pointer, hipErrorInvalidValue));
  return memory ? *memory : (Buffer){.kind = MEMORY_DEVICE};
}

static hipMemoryType location_of(const Buffer *memory) {
  return memory->kind == MEMORY_DEVICE ? hipMemoryTypeDevice : hipMemoryTypeHost;
}

void gt_hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t pointer) {
  const gputd_sim_allocation *allocation = allocation_at(pointer, hipErrorNotFound);
  if (start)
    *start = as_pointer(gputd_sim_allocation_address(allocation));
  if (size)
    *size = gputd_sim_allocation_size(allocation);
}

void gt_hipMemPtrGetInfo(void *pointer, size_t *size) {
  require_value(size);
  *size = gputd_sim_allocation_size(allocation_at(pointer, hipErrorInvalidValue));
}

void gt_hipHostGetDevicePointer(void **on_device, void *pointer, unsigned flags) {
  require_value(on_device && !flags);
  allocation_at(pointer, hipErrorInvalidValue);
  *on_device = pointer;
}

void gt_hipHostGetFlags(unsigned *flags, void *pointer) {
  Buffer memory = describe(pointer);
  require_value(flags && (memory.kind == MEMORY_PINNED || memory.kind == MEMORY_MANAGED));
  *flags = memory.flags;
}

/* Memory that HIP does not know is an error before HIP 6, and a type of its own from then on. */
void gt_hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
  require_value(attributes && pointer);
  *attributes = (hipPointerAttribute_t){0};
  if (HIP_MAJOR >= 6 && !gputd_sim_find_allocation(gt_hip.session.device, (uintptr_t)pointer)) {
    attributes->device = hipInvalidDeviceId;
    return;
  }
  Buffer memory = describe(pointer);
  bool is_managed = memory.kind == MEMORY_MANAGED;
  *attributes = (hipPointerAttribute_t){
      .type = is_managed && gt_hip.version != HIP_5_2 ? hipMemoryTypeManaged : location_of(&memory),
      .devicePointer = (void *)pointer,
      .hostPointer = memory.kind == MEMORY_DEVICE ? NULL : (void *)pointer,
      .isManaged = is_managed,
      .allocationFlags = memory.flags};
}

/* Each answer has the width that HIP writes, which for a size is only 32 bits. */
static hipError_t answer(void *value, hipPointer_attribute which, void *pointer) {
  Buffer memory = describe(pointer);
  size_t size;
  switch (which) {
  case HIP_POINTER_ATTRIBUTE_CONTEXT:
    gt_hipCtxGetCurrent(value);
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
    *(uint32_t *)value = location_of(&memory);
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
    *(void **)value = pointer;
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
    *(void **)value = memory.kind == MEMORY_DEVICE ? NULL : pointer;
    return memory.kind == MEMORY_DEVICE ? hipErrorInvalidValue : hipSuccess;
  case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    *(bool *)value = memory.syncs_operations;
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
    *(uint32_t *)value = memory.number;
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
    *(bool *)value = memory.kind == MEMORY_MANAGED;
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    gt_hipGetDevice(value);
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    gt_hipMemGetAddressRange(value, NULL, pointer);
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
    gt_hipMemPtrGetInfo(pointer, &size);
    *(uint32_t *)value = (uint32_t)size;
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_MAPPED:
    *(bool *)value = true;
    return hipSuccess;
  case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
    *(uint32_t *)value = memory.flags;
    return hipSuccess;
  default: /* HIP itself lacks the rest. */
    return which && which <= HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE ? hipErrorNotSupported
                                                                  : hipErrorInvalidValue;
  }
}

void gt_hipPointerGetAttribute(void *value, hipPointer_attribute which, hipDeviceptr_t pointer) {
  require_value(value);
  hipError_t error = answer(value, which, pointer);
  require(error == hipSuccess, error);
}

/* It passes over what it cannot answer, and gives type 0 for the host's own memory. */
void gt_hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute *which, void **values,
                                   hipDeviceptr_t pointer) {
  require_value(count && which && values && pointer);
  bool is_known = gputd_sim_find_allocation(gt_hip.session.device, (uintptr_t)pointer);
  for (unsigned i = 0; i < count; i++) {
    require_value(values[i]);
    if (is_known)
      answer(values[i], which[i], pointer);
    else if (which[i] == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE)
      *(uint32_t *)values[i] = 0;
  }
}

void gt_hipPointerSetAttribute(const void *value, hipPointer_attribute which,
                               hipDeviceptr_t pointer) {
  require_value(value && pointer && which == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS);
  Buffer *memory = gt_hip_memory_at(pointer);
  require(memory, hipErrorInvalidDevicePointer);
  memory->syncs_operations = *(const bool *)value;
}
