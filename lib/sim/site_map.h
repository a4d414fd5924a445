/* What is known of each site that a run has reached. A program may have millions of sites, and a
 * launch must not pay for those of other kernels. */
#ifndef GPUTD_SIM_SITE_MAP_H
#define GPUTD_SIM_SITE_MAP_H

#include "support/arena.h"

typedef struct SiteEntry {
  uint32_t site;
  void *value; /* NULL in an empty slot. */
} SiteEntry;

/* A hash table, at most half full. All zeros is empty. */
typedef struct SiteMap {
  SiteEntry *slots;
  uint32_t num_slots, count;
} SiteMap;

static inline SiteEntry *site_entry(const SiteMap *map, uint32_t site) {
  for (uint64_t hash = site * UINT64_C(0x9e3779b97f4a7c15) >> 32;; hash++) {
    SiteEntry *entry = &map->slots[hash & (map->num_slots - 1)];
    if (entry->site == site || !entry->value)
      return entry;
  }
}

static inline void *site_value(const SiteMap *map, uint32_t site) {
  return map->count ? site_entry(map, site)->value : NULL;
}

/* The site must have no value yet. Returns `value`. */
void *gt_site_map_add(Arena *arena, SiteMap *map, uint32_t site, void *value);
/* The map's `count` entries, by rising site. */
const SiteEntry *gt_site_map_sorted(Arena *arena, const SiteMap *map);

#endif
