/* A listing's addresses have 32 bits. Each region gets an equal share of the room around it, so a
 * stray access is blamed on the region that it left, unless it strays very far. */
#include "sim/simt/executor.h"
#include "sim/simt/wave.h"

enum { FIRST_FREE_ADDRESS = 0x20000000, GRANULE = 1 << 16, ALIAS_MARGIN = 1 << 20 };

void gt_map_addresses(Dispatch *dispatch, uint64_t first, uint64_t bytes, uint64_t address) {
  LIST_PUSH(&dispatch->launch->run_arena, dispatch->mappings,
            (Mapping){first, first + bytes, address - first});
}

static _Noreturn void fail_to_fit(gputd_sim_launch *launch) {
  gt_fail(&launch->trap, GPUTD_ERROR_LIMIT,
          "the buffers of a launch on the model of %s must fit in 3.5 GiB", launch->st.name);
}

/* Aliases come first, with a fixed share, since they are given out before the rest is known. */
static uint64_t end_of(const Alias *alias) {
  return alias->address + align_up(alias->region->size, GRANULE) + ALIAS_MARGIN;
}

static uint64_t end_of_aliases(const gputd_sim_launch *launch) {
  return launch->aliases.count ? end_of(&LIST_LAST(launch->aliases)) : FIRST_FREE_ADDRESS;
}

uint64_t gt_listed_address(gputd_sim_launch *launch, const Region *region) {
  for (uint32_t i = 0; i < launch->aliases.count; i++)
    if (launch->aliases.items[i].region == region)
      return launch->aliases.items[i].address;
  Alias alias = {region, end_of_aliases(launch) + ALIAS_MARGIN};
  if (end_of(&alias) >> 32)
    fail_to_fit(launch);
  LIST_PUSH(&launch->argument_arena, launch->aliases, alias);
  return alias.address;
}

static void map_aliases(Dispatch *dispatch) {
  for (uint32_t i = 0; i < dispatch->launch->aliases.count; i++) {
    const Alias *alias = &dispatch->launch->aliases.items[i];
    uint64_t first = alias->address - ALIAS_MARGIN;
    gt_map_addresses(dispatch, first, end_of(alias) - first, alias->region->address - ALIAS_MARGIN);
  }
}

void gt_map_regions(Dispatch *dispatch, const Region *const *regions, unsigned count,
                    uint64_t *addresses) {
  map_aliases(dispatch);
  uint64_t first = end_of_aliases(dispatch->launch), spare = (UINT64_C(1) << 32) - first;
  for (unsigned i = 0; i < count; i++)
    spare -= MIN(spare, align_up(regions[i]->size, GRANULE));
  uint64_t margin = align_down(spare / (2 * (uint64_t)MAX(count, 1)), GRANULE);
  if (!margin)
    fail_to_fit(dispatch->launch);
  for (uint64_t i = 0, next = first; i < count; i++) {
    uint64_t bytes = align_up(regions[i]->size, GRANULE) + 2 * margin;
    gt_map_addresses(dispatch, next, bytes, regions[i]->address - margin);
    addresses[i] = next + margin;
    next += bytes;
  }
}

uint64_t gt_translate(const Dispatch *dispatch, uint64_t address) {
  for (uint32_t low = 0, high = dispatch->mappings.count; low < high;) {
    const Mapping *mapping = &dispatch->mappings.items[(low + high) / 2];
    if (address < mapping->begin)
      high = (low + high) / 2;
    else if (address >= mapping->end)
      low = (low + high) / 2 + 1;
    else
      return address + mapping->distance;
  }
  return 0;
}
