/* Where a device's allocations lie. */
#include "sim/device/device.h"

#include <assert.h>
#include <stdlib.h>

/* Allocations lie this far apart, so that a stray access hits no other, unless room is short. */
#define WIDE_GAP (UINT64_C(64) << 20)
enum { NARROW_GAP = 1 << 16, HOST_NEARNESS = 4096, FIRST_CAPACITY = 64 };

bool gputd_sim_is_device_address(uint64_t address) {
  return address >= FIRST_DEVICE_ADDRESS && address < END_OF_DEVICE_ADDRESSES;
}

size_t gt_device_count_up_to(const gputd_sim_device *device, uint64_t address) {
  size_t low = 0, high = device->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (device->placed[middle].address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static const Region *region_at(const gputd_sim_device *device, size_t index) {
  return index < device->count ? &device->placed[index].allocation->region : NULL;
}

const Region *gt_device_region_near(const gputd_sim_device *device, uint64_t address) {
  size_t index = gt_device_count_up_to(device, address);
  const Region *nearest = region_at(device, index - 1), *above = region_at(device, index);
  if (!nearest || (above && distance_to(above, address) < distance_to(nearest, address)))
    nearest = above;
  uint64_t reach = gputd_sim_is_device_address(address) ? UINT64_C(1) << 36 : HOST_NEARNESS;
  return nearest && distance_to(nearest, address) <= reach ? nearest : NULL;
}

gputd_sim_allocation *gputd_sim_find_allocation(const gputd_sim_device *device, uint64_t address) {
  size_t index = gt_device_count_up_to(device, address);
  const Region *region = region_at(device, index - 1);
  bool holds = region && !region->is_freed && address - region->address < MAX(region->size, 1);
  return holds ? device->placed[index - 1].allocation : NULL;
}

static uint64_t first_fit(const gputd_sim_device *device, uint64_t start, uint64_t size,
                          uint64_t gap) {
  size_t index = gt_device_count_up_to(device, start);
  for (index -= index != 0; index < device->count; index++) {
    const Region *region = region_at(device, index);
    if (region->address >= start + size + gap)
      break;
    start = MAX(start, align_up(region->address + region->size + gap, NARROW_GAP));
  }
  return gputd_sim_is_device_address(start + size + gap) ? start : 0;
}

/* Addresses rise, and come round only at the end, long after what they held was freed. */
uint64_t gt_device_find_room(const gputd_sim_device *device, uint64_t size) {
  const uint64_t first = FIRST_DEVICE_ADDRESS + WIDE_GAP;
  if (size >= END_OF_DEVICE_ADDRESSES - FIRST_DEVICE_ADDRESS)
    return 0;
  uint64_t next = MAX(device->next_address, first);
  /* Past a quarter of a million allocations, wide gaps would soon fill the space. */
  uint64_t gap =
      device->count < (END_OF_DEVICE_ADDRESSES - first) / WIDE_GAP / 2 ? WIDE_GAP : NARROW_GAP;
  uint64_t address = first_fit(device, next, size, gap);
  return address ? address : first_fit(device, first, size, gap);
}

static bool reserve_one(gputd_sim_device *device) {
  if (device->count < device->capacity)
    return true;
  size_t capacity = MAX(2 * device->capacity, FIRST_CAPACITY);
  PlacedAllocation *placed = realloc(device->placed, capacity * sizeof *placed);
  if (placed) {
    device->placed = placed;
    device->capacity = capacity;
  }
  return placed;
}

gputd_sim_allocation *gt_device_add(gputd_sim_device *device, gputd_memory_kind kind,
                                    Region region) {
  size_t name_bytes = strlen(region.name) + 1;
  gputd_sim_allocation *allocation =
      reserve_one(device) ? calloc(1, sizeof *allocation + name_bytes) : NULL;
  if (!allocation)
    return NULL;
  region.name = memcpy(allocation->name, region.name, name_bytes);
  allocation->region = region;
  allocation->kind = kind;
  size_t index = gt_device_count_up_to(device, region.address);
  PlacedAllocation *place = &device->placed[index];
  memmove(place + 1, place, (device->count++ - index) * sizeof *place);
  *place = (PlacedAllocation){region.address, allocation};
  if (gputd_sim_is_device_address(region.address))
    device->next_address = align_up(region.address + region.size, NARROW_GAP);
  return allocation;
}

void gt_device_remove(gputd_sim_device *device, gputd_sim_allocation *allocation) {
  size_t index = gt_device_count_up_to(device, allocation->region.address);
  do {
    assert(index > 0 && "it is one of the device's");
    index--;
  } while (device->placed[index].allocation != allocation);
  PlacedAllocation *place = &device->placed[index];
  memmove(place, place + 1, (--device->count - index) * sizeof *place);
  free(allocation);
}
