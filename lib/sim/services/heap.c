/* The host's part of malloc and free. The device's allocator, dm.cl in ROCm's device libraries,
 * asks for each large block, and for slabs that it cuts into the small ones. */
#include "sim/services/services.h"

#include <inttypes.h>

/* It finds a small block's slab by rounding down. */
enum { SLAB_BYTES = 2 << 20 };
/* For a processor with no board. */
enum { ASSUMED_MEMORY_MIB = 4096 };

static uint64_t allocate(const WaveState *wave, uint64_t size) {
  gputd_sim_device *device = wave->group->launch->services->device;
  uint64_t mib = device->st.memory_mib ? device->st.memory_mib : ASSUMED_MEMORY_MIB;
  if (!size || size > (mib << 20) - device->heap_bytes)
    return 0;
  gputd_sim_allocation *block =
      gt_device_allocate(device, GPUTD_MEMORY_HEAP, size, size == SLAB_BYTES ? SLAB_BYTES : 1,
                         size == SLAB_BYTES ? "a slab of the heap" : "a block of the heap");
  if (!block)
    return 0;
  device->heap_bytes += size;
  return block->region.address;
}

/* The race check may still point into the block, so its memory stays until the run ends. */
static void release(const WaveState *wave, unsigned lane, uint64_t address) {
  gputd_sim_device *device = wave->group->launch->services->device;
  gputd_sim_allocation *block = gputd_sim_find_allocation(device, address);
  if (!block || block->kind != GPUTD_MEMORY_HEAP || block->region.address != address) {
    const Region *near = gt_device_region_near(device, address);
    bool was_freed = near && near->is_freed && near->address == address;
    gt_fault(wave, (int)lane, "frees address 0x%" PRIx64 ", which %s", address,
             was_freed ? "has been freed already" : "malloc has not given");
  }
  Services *services = wave->group->launch->services;
  block->older = services->freed;
  services->freed = block;
  block->region.is_freed = true;
  device->heap_bytes -= block->region.size;
}

uint64_t gt_serve_heap(const WaveState *wave, unsigned lane, uint64_t address, uint64_t size) {
  gt_await_team(wave->group);
  if (!address)
    return allocate(wave, size);
  release(wave, lane, address);
  return 0;
}

void gt_release_freed_blocks(Services *services) {
  while (services->freed) {
    gputd_sim_allocation *block = services->freed;
    services->freed = block->older;
    block->region.is_freed = false;
    gputd_sim_free(services->device, block);
  }
}
