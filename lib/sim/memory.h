/* The memory that a launch reaches, on any family. Each region of its own sits alone in a wide
 * window of addresses, so a stray access lands in no other region and can be blamed on the one that
 * it left. Outside those windows lie the allocations of its device, if it has one. */
#ifndef GPUTD_SIM_MEMORY_H
#define GPUTD_SIM_MEMORY_H

#include "support/text.h"

#include <gputd/device.h>

enum { WINDOW_BITS = 37, MAX_WINDOWS = 1024 /* Addresses have 47 bits. */ };

/* What fills the registers and the memory that nothing has written. */
enum { POISON_BYTE = 0xcd };

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC_READ, ACCESS_ATOMIC_WRITE } AccessKind;

static inline bool is_write(AccessKind kind) {
  return kind == ACCESS_WRITE || kind == ACCESS_ATOMIC_WRITE;
}

typedef struct Page {
  int64_t offset;
  bool written;
  uint8_t bytes[GPUTD_SEEDED_PAGE_BYTES];
} Page;

typedef struct SeededPages {
  uint64_t seed;
  gputd_seeded_values values;
  Page **slots; /* A hash table, at most half full. */
  uint32_t num_slots, num_pages;
  LIST(Page *) written;
} SeededPages;

typedef struct Region {
  const char *name;
  uint64_t address, size;
  uint8_t *data;
  uint8_t *written; /* Non-zero for each dword of which some is. NULL if that is not followed. */
  bool writable, is_freed;
  bool is_mailbox;     /* It carries requests to the host, and gives waves no order. */
  SeededPages *seeded; /* If set, the region has no size and no data. */
  struct Region *next; /* In the same window: the sections of a program. */
} Region;

enum { RECENT_REGIONS = 16 };

/* Start one as `(Memory){.arena = arena}`. */
typedef struct Memory {
  Arena *arena;
  Region *windows[MAX_WINDOWS];
  uint32_t num_windows; /* Not counting window 0, where null points. */
  uint32_t num_pages;
  const gputd_sim_device *device;
  const gputd_sim_device *own_device;   /* The program's, which stands in if that is NULL. */
  const Region *recent[RECENT_REGIONS]; /* Of the device. They hold only during one run. */
} Memory;

static inline uint64_t distance_to(const Region *region, uint64_t address) {
  if (address < region->address)
    return region->address - address;
  return address - region->address < region->size ? 0
                                                  : address - region->address - region->size + 1;
}

/* The middle of a window. It is a multiple of 4 GiB. */
static inline uint64_t window_center(unsigned window) {
  return (2 * (uint64_t)window + 1) << (WINDOW_BITS - 1);
}

/* Gives the region a window of its own, and an address aligned to 256 bytes. */
Region *gt_memory_map(Memory *memory, Region region);
/* Adds a region that has its address. Windows must be taken in order. */
Region *gt_memory_map_at(Memory *memory, Region region);
Region *gt_memory_map_seeded(Memory *memory, const char *name, uint64_t seed,
                             gputd_seeded_values values);
void gt_memory_unmap_after(Memory *memory, uint32_t window);
void gt_memory_sort_written(Region *region);
/* The region that holds `address`, or else one close by, or NULL. */
const Region *gt_memory_region_near(Memory *memory, uint64_t address);

/* Addresses that lie together on the host too. Neighbouring lanes mostly share one. */
typedef struct MemorySpan {
  uint64_t address, size;
  uint8_t *data, *written;
} MemorySpan;

static inline MemorySpan span_of(const Region *region) {
  return (MemorySpan){region->address, region->size, region->data, region->written};
}

/* These two take bytes within the span. */
static inline void mark_span_written(MemorySpan span, uint64_t address, uint64_t bytes) {
  uint64_t offset = address - span.address;
  if (span.written && bytes)
    memset(span.written + offset / 4, 1, (offset + bytes - 1) / 4 - offset / 4 + 1);
}

static inline bool is_unwritten(MemorySpan span, uint64_t address) {
  return span.written && !span.written[(address - span.address) / 4];
}

/* The span around `address` that may be read, or written. Empty if there is none. */
MemorySpan gt_memory_span(Memory *memory, uint64_t address, bool writes);

static inline bool span_holds(const MemorySpan *span, uint64_t address, unsigned bytes) {
  uint64_t offset = address - span->address;
  return offset < span->size && bytes <= span->size - offset;
}

/* Copies to or from `data`. False, with nothing copied, if the access is not allowed. */
bool gt_memory_copy(Memory *memory, uint64_t address, void *data, unsigned bytes, bool writes);
/* Says why not: "writes 4 bytes at offset 256 of argument 1, which has 256 bytes". */
void gt_explain_refusal(const Region *nearest, uint64_t address, uint64_t bytes, bool writes,
                        gputd_diagnostic *why);

/* The usual sizes need no call. */
static inline void copy_bytes(void *to, const void *from, unsigned bytes) {
  if (bytes == 4)
    memcpy(to, from, 4);
  else if (bytes == 8)
    memcpy(to, from, 8);
  else if (bytes == 16)
    memcpy(to, from, 16);
  else if (bytes == 1)
    memcpy(to, from, 1);
  else
    memcpy(to, from, bytes);
}

static inline void copy_either_way(void *memory, void *data, unsigned bytes, bool writes) {
  copy_bytes(writes ? memory : data, writes ? data : memory, bytes);
}

#endif
