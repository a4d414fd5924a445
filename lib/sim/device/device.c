/* The life of a device and of its allocations, and the host's access to them. */
#include "sim/device/device.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum { HOST_ALIGNMENT = 4096 };

static void *allocate_zeros(void *context, size_t size) {
  (void)context;
  return calloc(1, size);
}

static void release(void *context, void *memory, size_t size) {
  (void)context;
  (void)size;
  free(memory);
}

gputd_status gputd_sim_create_device(const gputd_subtarget *st, const gputd_allocator *memory,
                                     gputd_sim_device **device, gputd_diagnostic *diagnostic) {
  *device = NULL;
  if (st->level != LEVEL_NATIVE)
    return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                       "a device runs machine code, and the simulator does not know that of %s",
                       st->name);
  if (memory && (!memory->allocate || !memory->release))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "an allocator needs both its functions");
  *device = calloc(1, sizeof **device);
  if (!*device)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  (*device)->st = *st;
  (*device)->allocator = memory ? *memory : (gputd_allocator){allocate_zeros, release, NULL};
  return GPUTD_OK;
}

static void release_block(const gputd_sim_device *device, void *block, size_t bytes) {
  if (block)
    device->allocator.release(device->allocator.context, block, bytes);
}

void gputd_sim_destroy_device(gputd_sim_device *device) {
  if (!device)
    return;
  for (size_t i = 0; i < device->count; i++) {
    gputd_sim_allocation *allocation = device->placed[i].allocation;
    release_block(device, allocation->block, allocation->block_bytes);
    free(allocation);
  }
  for (size_t i = 0; i < COUNT_OF(device->spare_arenas); i++)
    gt_arena_free(&device->spare_arenas[i]);
  free(device->placed);
  free(device);
}

/* ---- Freeing ---- */

static void forget_freed(gputd_sim_device *device, gputd_sim_allocation *freed) {
  *(freed->newer ? &freed->newer->older : &device->newest_freed) = freed->older;
  *(freed->older ? &freed->older->newer : &device->oldest_freed) = freed->newer;
  device->num_freed--;
  gt_device_remove(device, freed);
}

void gputd_sim_free(gputd_sim_device *device, gputd_sim_allocation *allocation) {
  if (!allocation)
    return;
  assert(!allocation->region.is_freed && allocation->kind != GPUTD_MEMORY_PROGRAM);
  if (device->num_freed == MAX_REMEMBERED_FREES)
    forget_freed(device, device->oldest_freed);
  release_block(device, allocation->block, allocation->block_bytes);
  allocation->block = allocation->region.data = allocation->region.written = NULL;
  allocation->region.is_freed = true;
  allocation->older = device->newest_freed;
  *(allocation->older ? &allocation->older->newer : &device->oldest_freed) = allocation;
  device->newest_freed = allocation;
  device->num_freed++;
}

/* ---- Allocating ---- */

/* The host uses its addresses again at once. False if a live allocation has some of these. */
static bool clear_host_range(gputd_sim_device *device, const Region *wanted) {
  uint64_t size = MAX(wanted->size, 1);
  for (size_t i = gt_device_count_up_to(device, wanted->address + size - 1); i-- > 0;) {
    gputd_sim_allocation *other = device->placed[i].allocation;
    if (other->region.address + MAX(other->region.size, 1) <= wanted->address)
      break;
    if (!other->region.is_freed)
      return false;
    forget_freed(device, other);
  }
  return true;
}

static gputd_status place(gputd_sim_device *device, gputd_memory_kind kind, size_t alignment,
                          Region *region, gputd_diagnostic *diagnostic) {
  if (kind != GPUTD_MEMORY_SHARED) {
    region->address =
        align_up(gt_device_find_room(device, region->size + alignment - 1), alignment);
    return region->address ? GPUTD_OK
                           : gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY,
                                         "the device has no addresses left for %s", region->name);
  }
  region->address = (uintptr_t)region->data;
  if (gputd_sim_is_device_address(region->address) || !clear_host_range(device, region))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "%s overlaps another allocation",
                       region->name);
  return GPUTD_OK;
}

/* The marks of what is written follow the data. Shared memory has room to be aligned instead. */
static size_t block_bytes_for(gputd_memory_kind kind, size_t size) {
  return size + (kind == GPUTD_MEMORY_SHARED ? HOST_ALIGNMENT : size / 4 + 1);
}

static void lay_out_block(gputd_memory_kind kind, uint8_t *block, Region *region) {
  if (kind == GPUTD_MEMORY_SHARED) {
    region->data = block + (-(uintptr_t)block & (HOST_ALIGNMENT - 1));
  } else {
    region->data = block;
    region->written = block + region->size;
  }
}

static gputd_status allocate(gputd_sim_device *device, gputd_memory_kind kind, size_t size,
                             size_t alignment, void *data, const char *name,
                             gputd_sim_allocation **allocation, gputd_diagnostic *diagnostic) {
  Region region = {.name = name ? name : "an allocation",
                   .size = size,
                   .data = data,
                   .writable = kind != GPUTD_MEMORY_CONSTANT};
  size_t block_bytes = block_bytes_for(kind, size);
  void *block = NULL;
  if (!data && size <= SIZE_MAX / 2)
    block = device->allocator.allocate(device->allocator.context, block_bytes);
  if (block)
    lay_out_block(kind, block, &region);
  if (!region.data || size > SIZE_MAX / 2)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "the host has no %zu bytes for %s",
                       size, region.name);
  gputd_status status = place(device, kind, alignment, &region, diagnostic);
  *allocation = status == GPUTD_OK ? gt_device_add(device, kind, region) : NULL;
  if (!*allocation) {
    release_block(device, block, block_bytes);
    return status ? status : gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  }
  (*allocation)->block = block;
  (*allocation)->block_bytes = block_bytes;
  return GPUTD_OK;
}

gputd_sim_allocation *gt_device_allocate(gputd_sim_device *device, gputd_memory_kind kind,
                                         size_t size, size_t alignment, const char *name) {
  gputd_sim_allocation *allocation = NULL;
  allocate(device, kind, size, alignment, NULL, name, &allocation, NULL);
  return allocation;
}

gputd_status gputd_sim_allocate(gputd_sim_device *device, gputd_memory_kind kind, size_t size,
                                void *data, const char *name, gputd_sim_allocation **allocation,
                                gputd_diagnostic *diagnostic) {
  *allocation = NULL;
  if ((unsigned)kind > GPUTD_MEMORY_SHARED)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "memory of kind %d cannot be allocated",
                       kind);
  return allocate(device, kind, size, 1, data, name, allocation, diagnostic);
}

uint64_t gputd_sim_allocation_address(const gputd_sim_allocation *allocation) {
  return allocation->region.address;
}

size_t gputd_sim_allocation_size(const gputd_sim_allocation *allocation) {
  return allocation->region.size;
}

gputd_memory_kind gputd_sim_allocation_kind(const gputd_sim_allocation *allocation) {
  return allocation->kind;
}

void *gputd_sim_allocation_tag(const gputd_sim_allocation *allocation) {
  return allocation->tag;
}

void gputd_sim_set_allocation_tag(gputd_sim_allocation *allocation, void *tag) {
  allocation->tag = tag;
}

/* ---- The host's access ---- */

static Region *holder_of(const gputd_sim_device *device, uint64_t address, size_t size, bool writes,
                         gputd_diagnostic *diagnostic) {
  gputd_sim_allocation *allocation = gputd_sim_find_allocation(device, address);
  if (allocation && size <= allocation->region.size - (address - allocation->region.address))
    return &allocation->region;
  gt_explain_refusal(gt_device_region_near(device, address), address, size, writes, diagnostic);
  return NULL;
}

/* Once all is written, kernels need not look. */
static void note_written(Region *region, uint64_t address, size_t size) {
  if (size == region->size)
    region->written = NULL;
  mark_span_written(span_of(region), address, size);
}

gputd_status gputd_sim_access(gputd_sim_device *device, uint64_t address, size_t size, bool writes,
                              void **data, gputd_diagnostic *diagnostic) {
  Region *region = holder_of(device, address, size, writes, diagnostic);
  *data = region ? region->data + (address - region->address) : NULL;
  if (region && writes)
    note_written(region, address, size);
  return region ? GPUTD_OK : GPUTD_ERROR_FAULT;
}

/* A dword that the copy covers only in part counts as written. */
static void copy_marks(Region *target, uint64_t to, const Region *source, uint64_t from,
                       size_t size) {
  uint64_t target_offset = to - target->address, source_offset = from - source->address;
  if (!source->written || !target->written || (target_offset | source_offset) % 4) {
    note_written(target, to, size);
    return;
  }
  memmove(target->written + target_offset / 4, source->written + source_offset / 4, size / 4);
  mark_span_written(span_of(target), to + align_down(size, 4), size % 4);
}

gputd_status gputd_sim_copy(gputd_sim_device *device, uint64_t to, uint64_t from, size_t size,
                            gputd_diagnostic *diagnostic) {
  const Region *source = holder_of(device, from, size, false, diagnostic);
  Region *target = source ? holder_of(device, to, size, true, diagnostic) : NULL;
  if (!target)
    return GPUTD_ERROR_FAULT;
  memmove(target->data + (to - target->address), source->data + (from - source->address), size);
  copy_marks(target, to, source, from, size);
  return GPUTD_OK;
}
