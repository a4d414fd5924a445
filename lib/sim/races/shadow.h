/* The past accesses to memory, as a short list for each line of 64 bytes. The lanes of a wave
 * mostly share a few lines, so a footprint costs less than the bytes that it describes. Only pages
 * that are touched and can be written have any. */
#ifndef GPUTD_SIM_RACES_SHADOW_H
#define GPUTD_SIM_RACES_SHADOW_H

#include "sim/memory.h"

enum { SHADOW_LINE_BYTES = 64, SHADOW_PAGE_BYTES = GPUTD_SEEDED_PAGE_BYTES };

/* What one wave did to some bytes of a line, at times from `first` to `last`. */
typedef struct Footprint {
  struct Footprint *next;
  uint64_t bytes; /* A bit for each. */
  uint32_t group, first, last, site;
  uint32_t passes_on; /* To whoever acquires it: a store's `latest`, or an atomic's horizon. */
  uint16_t wave, traits;
} Footprint;

typedef struct ShadowPage {
  MemorySpan span;
  const Region *region; /* NULL for LDS, which is all one page. */
  bool is_written;
  Footprint *lines[];
} ShadowPage;

typedef struct Shadow {
  Arena *arena;
  Memory *memory;
  ShadowPage **slots; /* A hash table, at most half full. */
  uint32_t num_slots, num_pages;
  ShadowPage *recent; /* Or NULL. */
  Footprint *unused;
} Shadow;

ShadowPage *gt_shadow_create_page(Arena *arena, MemorySpan span, const Region *region);
/* NULL unless the kernel can write to that address. */
ShadowPage *gt_shadow_look_up(Shadow *shadow, uint64_t address);
/* The page that starts there, or NULL. */
ShadowPage *gt_shadow_find(const Shadow *shadow, uint64_t address);

static inline ShadowPage *shadow_page_at(Shadow *shadow, uint64_t address) {
  bool is_recent = shadow->recent && span_holds(&shadow->recent->span, address, 1);
  return is_recent ? shadow->recent : gt_shadow_look_up(shadow, address);
}

static inline size_t count_lines(const ShadowPage *page) {
  return divide_up(page->span.size, SHADOW_LINE_BYTES);
}

static inline Footprint *shadow_add(Shadow *shadow, Footprint **line, Footprint contents) {
  Footprint *footprint = shadow->unused;
  if (footprint)
    shadow->unused = footprint->next;
  else
    footprint = NEW_UNINITIALIZED(shadow->arena, Footprint, 1);
  *footprint = contents;
  footprint->next = *line;
  return *line = footprint;
}

static inline void shadow_remove(Shadow *shadow, Footprint **link) {
  Footprint *footprint = *link;
  *link = footprint->next;
  footprint->next = shadow->unused;
  shadow->unused = footprint;
}

#endif
