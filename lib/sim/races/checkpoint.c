#include "sim/races/checkpoint.h"

#include <stdatomic.h>

enum { NUM_BUCKETS = 2048 };

typedef struct SavedPage {
  const struct SavedPage *next;
  MemorySpan span;
  const uint8_t *data, *written;
} SavedPage;

/* A hash table whose lists only grow, at their heads, so that it needs no lock. */
struct Checkpoint {
  _Atomic(const SavedPage *) buckets[NUM_BUCKETS];
};

static const uint8_t zeros[SHADOW_PAGE_BYTES];

static bool overlap(const Region *a, const Region *b) {
  return (uintptr_t)a->data - (uintptr_t)b->data < b->size ||
         (uintptr_t)b->data - (uintptr_t)a->data < a->size;
}

Checkpoint *gt_create_checkpoint(Arena *arena, const Memory *memory, uint32_t last_window) {
  LIST(const Region *) regions = {0};
  for (uint32_t window = 1; window <= last_window; window++) {
    for (const Region *region = memory->windows[window]; region; region = region->next) {
      if (!region->writable || !region->size)
        continue;
      for (uint32_t i = 0; i < regions.count; i++)
        if (overlap(region, regions.items[i]))
          return NULL;
      LIST_PUSH(arena, regions, region);
    }
  }
  return NEW(arena, Checkpoint);
}

static size_t bucket_of(const ShadowPage *page) {
  uint64_t number = page->span.address / SHADOW_PAGE_BYTES;
  return (number * UINT64_C(0x9e3779b97f4a7c15) >> 32) % NUM_BUCKETS;
}

static bool is_in(const SavedPage *saved, const ShadowPage *page) {
  while (saved && saved->span.address != page->span.address)
    saved = saved->next;
  return saved;
}

bool gt_checkpoint_has(const Checkpoint *checkpoint, const ShadowPage *page) {
  return is_in(atomic_load(&checkpoint->buckets[bucket_of(page)]), page);
}

static const uint8_t *copy_of(Arena *arena, const uint8_t *bytes, size_t size) {
  if (memcmp(bytes, zeros, size) == 0)
    return zeros;
  return memcpy(NEW_UNINITIALIZED(arena, uint8_t, size), bytes, size);
}

/* No thread writes to a page that lacks a copy, so the first copy to arrive is a true one. */
void gt_checkpoint_save(Checkpoint *checkpoint, Arena *arena, const ShadowPage *page) {
  _Atomic(const SavedPage *) *bucket = &checkpoint->buckets[bucket_of(page)];
  const SavedPage *head = atomic_load(bucket);
  if (is_in(head, page))
    return;
  MemorySpan span = page->span;
  SavedPage *saved = NEW(arena, SavedPage);
  *saved = (SavedPage){.next = head, .span = span, .data = copy_of(arena, span.data, span.size)};
  if (span.written)
    saved->written = copy_of(arena, span.written, divide_up(span.size, 4));
  while (!atomic_compare_exchange_strong(bucket, &saved->next, saved) && !is_in(saved->next, page))
    continue;
}

void gt_checkpoint_restore(const Checkpoint *checkpoint) {
  for (size_t i = 0; i < NUM_BUCKETS; i++) {
    for (const SavedPage *saved = atomic_load(&checkpoint->buckets[i]); saved;
         saved = saved->next) {
      memcpy(saved->span.data, saved->data, saved->span.size);
      if (saved->written)
        memcpy(saved->span.written, saved->written, divide_up(saved->span.size, 4));
    }
  }
}
