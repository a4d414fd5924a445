#include "sim/site_map.h"

#include <assert.h>
#include <stdlib.h>

enum { FIRST_SLOTS = 64 };

static void grow(Arena *arena, SiteMap *map) {
  SiteMap larger = {.num_slots = MAX(2 * map->num_slots, FIRST_SLOTS), .count = map->count};
  larger.slots = NEW_ARRAY(arena, SiteEntry, larger.num_slots);
  for (uint32_t i = 0; i < map->num_slots; i++)
    if (map->slots[i].value)
      *site_entry(&larger, map->slots[i].site) = map->slots[i];
  *map = larger;
}

void *gt_site_map_add(Arena *arena, SiteMap *map, uint32_t site, void *value) {
  assert(value && !site_value(map, site));
  if (map->count >= map->num_slots / 2)
    grow(arena, map);
  *site_entry(map, site) = (SiteEntry){site, value};
  map->count++;
  return value;
}

static int compare_entries(const void *left, const void *right) {
  uint32_t a = ((const SiteEntry *)left)->site, b = ((const SiteEntry *)right)->site;
  return (a > b) - (a < b);
}

const SiteEntry *gt_site_map_sorted(Arena *arena, const SiteMap *map) {
  SiteEntry *entries = NEW_UNINITIALIZED(arena, SiteEntry, map->count), *next = entries;
  for (uint32_t i = 0; i < map->num_slots; i++)
    if (map->slots[i].value)
      *next++ = map->slots[i];
  qsort(entries, map->count, sizeof *entries, compare_entries);
  return entries;
}
