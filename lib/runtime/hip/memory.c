/* The life of allocations, and the check of what the host names in them. */
#include "runtime/hip/memory.h"

#include "sim/device/device.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define FINDING_INVALID_FREE "invalid free"

enum { MAX_QUARANTINED = 256 };

static uint64_t used_bytes;
static unsigned num_allocations;

/* The shared memory that was freed last keeps its addresses, which the host would otherwise use
 * again at once. So a stale pointer crashes the host, as it does with a GPU, or can be named. */
static struct {
  void *start;
  size_t size;
} quarantine[MAX_QUARANTINED];
static size_t num_quarantined;

/* With a page to spare, so that an overrun reaches no other allocation. */
static size_t mapped_size(size_t size) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  return align_up(size, page) + page;
}

static void *map(void *start, size_t size, int protection, int flags) {
  return mmap(start, mapped_size(size), protection,
              flags | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void *gt_hip_map(size_t size) {
  void *start = size <= SIZE_MAX / 2 ? map(NULL, size, PROT_READ | PROT_WRITE, 0) : MAP_FAILED;
  require(start != MAP_FAILED, hipErrorOutOfMemory);
  return start;
}

static void unmap(void *start, size_t size) {
  size_t index = num_quarantined++ % MAX_QUARANTINED;
  if (quarantine[index].start)
    munmap(quarantine[index].start, mapped_size(quarantine[index].size));
  map(start, size, PROT_NONE, MAP_FIXED);
  quarantine[index].start = start;
  quarantine[index].size = size;
}

static bool is_quarantined(uint64_t address) {
  for (size_t i = 0; i < MAX_QUARANTINED; i++)
    if (address - (uintptr_t)quarantine[i].start < quarantine[i].size)
      return true;
  return false;
}

uint64_t gt_hip_free_bytes(void) {
  return device_memory_bytes(gt_hip.session.st) - used_bytes;
}

Buffer *gt_hip_allocate(MemoryKind kind, size_t size, void *data, const char *name) {
  bool is_shared = kind != MEMORY_DEVICE, maps = is_shared && !data;
  require(is_shared || size <= gt_hip_free_bytes(), hipErrorOutOfMemory);
  char numbered[96];
  snprintf(numbered, sizeof numbered, "allocation %u (%s)", num_allocations + 1,
           gt_hip_call()->name);
  if (maps)
    data = gt_hip_map(size);
  gputd_sim_allocation *allocation;
  gputd_status status = gputd_sim_allocate(gt_hip.session.device,
                                           is_shared ? GPUTD_MEMORY_SHARED : GPUTD_MEMORY_DEVICE,
                                           size, data, name ? name : numbered, &allocation, NULL);
  if (status != GPUTD_OK && maps)
    unmap(data, size);
  require(status != GPUTD_ERROR_INVALID, hipErrorHostMemoryAlreadyRegistered);
  require(status == GPUTD_OK, hipErrorOutOfMemory);
  Buffer *memory = gt_hip_create(OBJECT_MEMORY, sizeof *memory,
                                 as_pointer(gputd_sim_allocation_address(allocation)));
  *memory =
      (Buffer){.object = memory->object,
               .allocation = allocation,
               .kind = kind,
               .size = size,
               .number = name ? 0 : ++num_allocations,
               .advice = {.preferred = hipInvalidDeviceId, .last_prefetch = hipInvalidDeviceId},
               .is_allocated = true};
  gputd_sim_set_allocation_tag(allocation, memory);
  used_bytes += is_shared ? 0 : size;
  return memory;
}

void gt_hip_free(Buffer *memory) {
  memory->is_allocated = false;
  if (memory->num_nodes)
    return;
  gt_hip_leave_pool(memory);
  gputd_sim_free(gt_hip.session.device, memory->allocation);
  if (memory->kind == MEMORY_DEVICE)
    used_bytes -= memory->size;
  else if (memory->kind != MEMORY_REGISTERED)
    unmap(memory->object.handle, memory->size);
  gt_hip_destroy(memory);
}

Buffer *gt_hip_memory_at(const void *pointer) {
  const gputd_sim_allocation *allocation =
      gputd_sim_find_allocation(gt_hip.session.device, (uintptr_t)pointer);
  return allocation ? gputd_sim_allocation_tag(allocation) : NULL;
}

/* The freed allocation that held this address, if it cannot be the host's own by now. */
static const Region *freed_at(uint64_t address) {
  const Region *region = gt_device_region_near(gt_hip.session.device, address);
  bool was_held = region && region->is_freed && address - region->address < region->size;
  return was_held && (gputd_sim_is_device_address(address) || is_quarantined(address)) ? region
                                                                                       : NULL;
}

/* Programs free a pointer of the host's to see the error, so that is no finding. */
Buffer *gt_hip_memory_to_free(void *pointer) {
  uint64_t address = (uintptr_t)pointer;
  Buffer *memory = gt_hip_memory_at(pointer);
  if (memory && memory->object.handle == pointer && memory->is_allocated) {
    require_value(memory->kind != MEMORY_REGISTERED && !memory->is_internal);
    return memory;
  }
  const Region *region = memory ? &memory->allocation->region : freed_at(address);
  require_value(region);
  if (region->address == address)
    gt_hip_report(hipErrorInvalidValue, FINDING_INVALID_FREE, "frees %s a second time",
                  region->name);
  gt_hip_report(hipErrorInvalidValue, FINDING_INVALID_FREE,
                "is given byte %zu of %s, not its start", (size_t)(address - region->address),
                region->name);
}

gputd_sim_allocation *gt_hip_holder(const void *pointer, size_t size, bool writes) {
  gputd_sim_device *device = gt_hip.session.device;
  uint64_t address = (uintptr_t)pointer;
  gputd_sim_allocation *allocation = gputd_sim_find_allocation(device, address);
  if (allocation && size <= allocation->region.size - (address - allocation->region.address))
    return allocation;
  bool is_freed = !allocation && freed_at(address);
  if (!allocation && !is_freed && !gputd_sim_is_device_address(address))
    return NULL;
  gputd_diagnostic why;
  void *unused;
  gputd_sim_access(device, address, size, writes, &unused, &why);
  gt_hip_report(
      hipErrorInvalidValue,
      gputd_finding_name(is_freed ? GPUTD_FINDING_USE_AFTER_FREE : GPUTD_FINDING_OUT_OF_BOUNDS),
      "%s", gputd_diagnostic_message(&why));
}
