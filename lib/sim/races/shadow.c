#include "sim/races/shadow.h"

enum { FIRST_SLOTS = 64 };

ShadowPage *gt_shadow_create_page(Arena *arena, MemorySpan span, const Region *region) {
  size_t lines = divide_up(span.size, SHADOW_LINE_BYTES);
  ShadowPage *page = arena_zeroed(arena, 1, sizeof *page + lines * sizeof(Footprint *));
  page->span = span;
  page->region = region;
  return page;
}

static ShadowPage **slot_for(const Shadow *shadow, uint64_t address) {
  for (uint64_t hash = address / SHADOW_PAGE_BYTES * UINT64_C(0x9e3779b97f4a7c15) >> 32;; hash++) {
    ShadowPage **slot = &shadow->slots[hash & (shadow->num_slots - 1)];
    if (!*slot || (*slot)->span.address == address)
      return slot;
  }
}

static void grow(Shadow *shadow) {
  Shadow old = *shadow;
  shadow->num_slots = MAX(2 * old.num_slots, FIRST_SLOTS);
  shadow->slots = NEW_ARRAY(shadow->arena, ShadowPage *, shadow->num_slots);
  for (uint32_t i = 0; i < old.num_slots; i++)
    if (old.slots[i])
      *slot_for(shadow, old.slots[i]->span.address) = old.slots[i];
}

ShadowPage *gt_shadow_find(const Shadow *shadow, uint64_t address) {
  return shadow->num_slots ? *slot_for(shadow, address) : NULL;
}

static ShadowPage *add_page(Shadow *shadow, const Region *region, uint64_t start) {
  MemorySpan whole = gt_memory_span(shadow->memory, start, false);
  uint64_t offset = start - whole.address;
  MemorySpan span = {start, MIN(whole.size - offset, SHADOW_PAGE_BYTES), whole.data + offset,
                     whole.written ? whole.written + offset / 4 : NULL};
  if (++shadow->num_pages > shadow->num_slots / 2)
    grow(shadow);
  return *slot_for(shadow, start) = gt_shadow_create_page(shadow->arena, span, region);
}

ShadowPage *gt_shadow_look_up(Shadow *shadow, uint64_t address) {
  const Region *region = shadow->recent ? shadow->recent->region : NULL;
  if (!region || address - region->address >= region->size)
    region = gt_memory_region_near(shadow->memory, address);
  if (!region || !region->writable || region->is_freed ||
      !(region->seeded || address - region->address < region->size))
    return NULL;
  uint64_t start = region->address + align_down(address - region->address, SHADOW_PAGE_BYTES);
  ShadowPage *page = gt_shadow_find(shadow, start);
  return shadow->recent = page ? page : add_page(shadow, region, start);
}
