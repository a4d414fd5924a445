#include "sim/memory.h"

#include "sim/device/device.h"
#include "support/writer.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
  PAGE_BYTES = GPUTD_SEEDED_PAGE_BYTES,
  MAX_SEEDED_PAGES = 1 << 17,
  FIRST_SLOTS = 64,
  /* A buffer starts this far below a multiple of 4 GiB, so an address that loses a carry faults. */
  CARRY_DISTANCE = 256
};

Region *gt_memory_map_at(Memory *memory, Region region) {
  uint64_t window = region.address >> WINDOW_BITS;
  unsigned most = memory->device ? FIRST_DEVICE_ADDRESS >> WINDOW_BITS : MAX_WINDOWS;
  if (window >= most)
    gt_fail(memory->arena->trap, GPUTD_ERROR_LIMIT, "a launch can have about %u buffers at most",
            most);
  if (region.size >> (WINDOW_BITS - 1))
    gt_fail(memory->arena->trap, GPUTD_ERROR_LIMIT, "%s must be smaller than 64 GiB", region.name);
  assert(window >= memory->num_windows && "windows are taken in order");
  Region *mapped = NEW(memory->arena, Region);
  *mapped = region;
  mapped->next = memory->windows[window];
  memory->windows[window] = mapped;
  memory->num_windows = (uint32_t)window;
  return mapped;
}

Region *gt_memory_map(Memory *memory, Region region) {
  region.address = window_center(memory->num_windows + 1) - CARRY_DISTANCE;
  return gt_memory_map_at(memory, region);
}

Region *gt_memory_map_seeded(Memory *memory, const char *name, uint64_t seed,
                             gputd_seeded_values values) {
  SeededPages *pages = NEW(memory->arena, SeededPages);
  *pages = (SeededPages){.seed = seed,
                         .values = values,
                         .slots = NEW_ARRAY(memory->arena, Page *, FIRST_SLOTS),
                         .num_slots = FIRST_SLOTS};
  return gt_memory_map(memory, (Region){.name = name, .writable = true, .seeded = pages});
}

void gt_memory_unmap_after(Memory *memory, uint32_t window) {
  for (; memory->num_windows > window; memory->num_windows--)
    memory->windows[memory->num_windows] = NULL;
}

/* SplitMix64's finalizer. */
static uint64_t mix(uint64_t value) {
  value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
  return value ^ value >> 31;
}

static void fill_eight_bytes(uint8_t *bytes, uint64_t random, gputd_seeded_values values) {
  if (values == GPUTD_SEEDED_FLOATS) {
    float pair[] = {(float)(random & 0xffffff) * 0x1p-24F, (float)(random >> 40) * 0x1p-24F};
    memcpy(bytes, pair, sizeof pair);
  } else if (values == GPUTD_SEEDED_DOUBLES) {
    double value = (double)(random >> 11) * 0x1p-53;
    memcpy(bytes, &value, sizeof value);
  } else {
    random &= values == GPUTD_SEEDED_INDICES ? UINT64_C(0xf0000000f) : UINT64_MAX;
    memcpy(bytes, &random, sizeof random);
  }
}

static Page **slot_for(const SeededPages *pages, int64_t offset) {
  for (uint64_t hash = mix((uint64_t)offset);; hash++) {
    Page **slot = &pages->slots[hash & (pages->num_slots - 1)];
    if (!*slot || (*slot)->offset == offset)
      return slot;
  }
}

static void grow_slots(Arena *arena, SeededPages *pages) {
  Page **old = pages->slots;
  uint32_t count = pages->num_slots;
  pages->slots = NEW_ARRAY(arena, Page *, 2 * (size_t)count);
  pages->num_slots *= 2;
  for (uint32_t i = 0; i < count; i++)
    if (old[i])
      *slot_for(pages, old[i]->offset) = old[i];
}

static Page *touch_page(Memory *memory, SeededPages *pages, int64_t offset) {
  Page *page = *slot_for(pages, offset);
  if (page)
    return page;
  if (++memory->num_pages > MAX_SEEDED_PAGES)
    gt_fail(memory->arena->trap, GPUTD_ERROR_LIMIT,
            "the kernel touches over %d MiB of seeded memory", MAX_SEEDED_PAGES * PAGE_BYTES >> 20);
  page = NEW_UNINITIALIZED(memory->arena, Page, 1);
  page->offset = offset;
  page->written = false;
  uint64_t stream = mix(pages->seed + 1) + (uint64_t)offset;
  for (unsigned i = 0; i < PAGE_BYTES; i += 8)
    fill_eight_bytes(&page->bytes[i], mix(stream + i), pages->values);
  if (++pages->num_pages > pages->num_slots / 2)
    grow_slots(memory->arena, pages);
  *slot_for(pages, offset) = page;
  return page;
}

static MemorySpan seeded_span(Memory *memory, const Region *region, uint64_t address, bool writes) {
  uint64_t offset = align_down(address - region->address, PAGE_BYTES);
  Page *page = touch_page(memory, region->seeded, (int64_t)offset);
  if (writes && !page->written) {
    LIST_PUSH(memory->arena, region->seeded->written, page);
    page->written = true;
  }
  return (MemorySpan){.address = region->address + offset, .size = PAGE_BYTES, .data = page->bytes};
}

static int compare_pages(const void *left, const void *right) {
  int64_t a = (*(Page *const *)left)->offset, b = (*(Page *const *)right)->offset;
  return (a > b) - (a < b);
}

void gt_memory_sort_written(Region *region) {
  SeededPages *pages = region->seeded;
  if (pages && pages->written.count)
    qsort((void *)pages->written.items, pages->written.count, sizeof(Page *), compare_pages);
}

static const Region *device_region_near(Memory *memory, uint64_t address) {
  enum { USUAL_SPACING_BITS = 26 };
  const gputd_sim_device *device = memory->device ? memory->device : memory->own_device;
  if (!device)
    return NULL;
  const Region **recent = &memory->recent[(address >> USUAL_SPACING_BITS) % RECENT_REGIONS];
  if (!*recent || address - (*recent)->address >= (*recent)->size)
    *recent = gt_device_region_near(device, address);
  return *recent;
}

const Region *gt_memory_region_near(Memory *memory, uint64_t address) {
  uint64_t window = address >> WINDOW_BITS;
  const Region *nearest = window < MAX_WINDOWS ? memory->windows[window] : NULL;
  if (!nearest)
    return device_region_near(memory, address);
  for (const Region *other = nearest->next; other; other = other->next)
    if (distance_to(other, address) < distance_to(nearest, address))
      nearest = other;
  return nearest;
}

MemorySpan gt_memory_span(Memory *memory, uint64_t address, bool writes) {
  const Region *region = gt_memory_region_near(memory, address);
  if (!region || region->is_freed || (writes && !region->writable))
    return (MemorySpan){0};
  if (region->seeded)
    return seeded_span(memory, region, address, writes);
  return span_of(region);
}

bool gt_memory_copy(Memory *memory, uint64_t address, void *data, unsigned bytes, bool writes) {
  MemorySpan span = gt_memory_span(memory, address, writes);
  if (!span_holds(&span, address, 1))
    return false;
  uint64_t offset = address - span.address;
  unsigned part = (unsigned)MIN(bytes, span.size - offset);
  /* Only seeded memory goes on from one span into the next. */
  if (part < bytes &&
      !(gt_memory_region_near(memory, address)->seeded &&
        gt_memory_copy(memory, address + part, (char *)data + part, bytes - part, writes)))
    return false;
  copy_either_way(span.data + offset, data, part, writes);
  if (writes)
    mark_span_written(span, address, part);
  return true;
}

/* That is, what is wrong with an access in or near it. */
static void describe_region(Writer *out, const Region *region, uint64_t address, uint64_t bytes) {
  uint64_t offset = address - region->address;
  gt_write(out, "offset %" PRId64 " of %s, which ", (int64_t)offset, region->name);
  if (region->is_freed)
    gt_write(out, "has been freed");
  else if (!region->data)
    gt_write(out, "the simulator does not provide");
  else if (offset < region->size && bytes <= region->size - offset)
    gt_write(out, "is read-only");
  else
    gt_write(out, "has %" PRIu64 " bytes: out of bounds", region->size);
}

void gt_explain_refusal(const Region *nearest, uint64_t address, uint64_t bytes, bool writes,
                        gputd_diagnostic *why) {
  char place[sizeof *why];
  Writer out = writer_for(place, sizeof place);
  if (nearest && (nearest->data || !(distance_to(nearest, address) >> 32)))
    describe_region(&out, nearest, address, bytes);
  else
    gt_write(&out, "address 0x%" PRIx64 ", which is %s", address,
             address >> 32 ? "in no buffer" : "null or near it");
  gt_diagnose(why, GPUTD_ERROR_FAULT, "%s %" PRIu64 " byte%s at %s", writes ? "writes" : "reads",
              bytes, plural(bytes), place);
}
