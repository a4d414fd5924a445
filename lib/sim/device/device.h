/* A device's allocations, in order of address. */
#ifndef GPUTD_SIM_DEVICE_DEVICE_H
#define GPUTD_SIM_DEVICE_DEVICE_H

#include "sim/memory.h"
#include "target/subtarget.h"

#include <gputd/device.h>

/* The addresses that a device gives out. No usual host has anything there, even under ASan. The
 * windows of a launch lie below. */
#define FIRST_DEVICE_ADDRESS (UINT64_C(1) << 45)
#define END_OF_DEVICE_ADDRESSES (UINT64_C(1) << 46)

enum { MAX_THREADS = 256, MAX_REMEMBERED_FREES = 4096 };

struct gputd_sim_allocation {
  Region region;
  gputd_memory_kind kind;
  void *tag;
  void *block; /* From the device's allocator, or NULL. */
  size_t block_bytes;
  gputd_sim_allocation *newer, *older; /* Among those that are freed. */
  char name[];
};

typedef struct PlacedAllocation {
  uint64_t address;
  gputd_sim_allocation *allocation;
} PlacedAllocation;

/* What a runtime keeps for all the kernels of a device. */
typedef enum {
  HOST_HOSTCALLS,
  HOST_PRINTF_BUFFER,
  HOST_HEAP,
  HOST_GRID_SYNC,
  NUM_HOST_PARTS
} HostPart;

struct gputd_sim_device {
  gputd_subtarget st;
  gputd_allocator allocator;
  /* Those that were freed last stay, so that a stale pointer can be told from a wild one. */
  PlacedAllocation *placed;
  size_t count, capacity;
  gputd_sim_allocation *newest_freed, *oldest_freed;
  size_t num_freed;
  uint64_t next_address;
  Region *host_parts[NUM_HOST_PARTS]; /* NULL until one is needed. */
  uint64_t heap_bytes;                /* What kernels have allocated, and not freed. */
  /* What the last run, and each thread of its team, had for itself. Its pages are warm. */
  Arena spare_arenas[1 + MAX_THREADS];
};

/* How many allocations start at or before `address`. */
size_t gt_device_count_up_to(const gputd_sim_device *device, uint64_t address);
/* The allocation that holds `address`, live or freed, or else one close by, or NULL. */
const Region *gt_device_region_near(const gputd_sim_device *device, uint64_t address);

/* An address with nothing in the next `size` bytes, nor close to them. 0 if there is none. */
uint64_t gt_device_find_room(const gputd_sim_device *device, uint64_t size);
/* Adds a region that lies in such room, and whose data the caller owns. NULL if memory runs out. */
gputd_sim_allocation *gt_device_add(gputd_sim_device *device, gputd_memory_kind kind,
                                    Region region);
/* New memory at an address of the device's. NULL if memory runs out. */
gputd_sim_allocation *gt_device_allocate(gputd_sim_device *device, gputd_memory_kind kind,
                                         size_t size, size_t alignment, const char *name);
/* Forgets an allocation altogether. */
void gt_device_remove(gputd_sim_device *device, gputd_sim_allocation *allocation);

#endif
