/* Each server takes its work in order and at its own rate, so a queue is only the time at which it
 * will be empty. Caches start empty. L1 is written through, and the last cache pays for a write
 * when the line first gets dirty. */
#include "sim/timing/hierarchy.h"

enum { WAYS = 8, MAX_SETS = 1 << 18 };

typedef struct Server {
  double free_at, busy;
} Server;

typedef struct CacheLine {
  uint64_t tag; /* The line's number plus 1. */
  uint64_t filled_at : 63, is_dirty : 1;
} CacheLine;

/* Each set is ordered from the most recently used. */
typedef struct Cache {
  CacheLine *lines;
  uint32_t sets, latency;
} Cache;

typedef struct CuMemory {
  Cache l1;
  Server banks, texture, bus; /* Where a whole unit shares one, it is its first CU's. */
} CuMemory;

struct Hierarchy {
  Timing *timing;
  const gputd_subtarget *st;
  CuMemory *cus;
  uint32_t num_cus, cus_per_lds;
  Cache shared[NUM_CACHE_LEVELS];
  Server dram;
  unsigned line_bits; /* A line is a transaction, which makes NVIDIA's a sector. */
  unsigned outside_latency;
  double bus_bytes_per_cycle;
};

static Cache create_cache(const Hierarchy *hierarchy, Arena *arena, uint64_t bytes,
                          uint32_t latency) {
  uint32_t sets = (uint32_t)MIN((bytes >> hierarchy->line_bits) / WAYS, MAX_SETS);
  return (Cache){NEW_ARRAY(arena, CacheLine, (size_t)sets * WAYS), sets,
                 latency ? latency : hierarchy->st->vmem_latency};
}

static uint64_t l2_bytes_of(const gputd_subtarget *st) {
  uint64_t per_slice =
      st->l3_data_bytes_per_slice ? st->l3_data_bytes_per_slice : st->l3_bytes_per_slice;
  uint64_t cus_per_slice = st->units_per_slice ? st->units_per_slice * st->cus_per_unit : st->units;
  return st->l2_bytes ? st->l2_bytes : per_slice * divide_up(st->units, cus_per_slice);
}

Hierarchy *gt_create_hierarchy(Arena *arena, Timing *timing, uint32_t cus) {
  const gputd_subtarget *st = &timing->st;
  Hierarchy *hierarchy = NEW(arena, Hierarchy);
  *hierarchy = (Hierarchy){
      .timing = timing,
      .st = st,
      .cus = NEW_ARRAY(arena, CuMemory, cus),
      .num_cus = cus,
      .cus_per_lds = st->machine->classes[SCHED_LDS].pipe == PIPE_LDS ? 1 : st->cus_per_unit,
      .line_bits = count_trailing_zeros(st->segment_bytes),
      .outside_latency = has_board(st) && st->dram_latency ? st->dram_latency : st->vmem_latency,
      .bus_bytes_per_cycle = MAX(st->unit_bus_bytes, st->segment_bytes)};
  for (uint32_t cu = 0; cu < cus; cu++)
    hierarchy->cus[cu].l1 = create_cache(hierarchy, arena, st->l1_bytes, st->l1_latency);
  if (has_board(st)) {
    hierarchy->shared[CACHE_L2] = create_cache(hierarchy, arena, l2_bytes_of(st), st->l2_latency);
    hierarchy->shared[CACHE_INFINITY] =
        create_cache(hierarchy, arena, st->infinity_cache_bytes, st->infinity_cache_latency);
  }
  return hierarchy;
}

/* Returns the cycle in which the last of the work is done. */
static uint64_t queue_for(Server *server, uint64_t now, double cycles) {
  server->free_at = MAX(server->free_at, (double)now) + cycles;
  server->busy += cycles;
  return MAX((uint64_t)(server->free_at - 1e-6), now);
}

/* Moves the line to the front of its set. If it was missing, it takes the oldest's place. */
static CacheLine *touch(const Cache *cache, uint64_t number, bool *hits) {
  /* Consecutive lines fill the sets evenly, and distant ones are scattered. */
  uint64_t scatter = number / cache->sets * UINT64_C(0x9e3779b97f4a7c15) >> 40;
  CacheLine *set = &cache->lines[(number + scatter) % cache->sets * WAYS];
  unsigned way = 0;
  while (way < WAYS - 1 && set[way].tag != number + 1)
    way++;
  *hits = set[way].tag == number + 1;
  CacheLine line = *hits ? set[way] : (CacheLine){.tag = number + 1};
  memmove(set + 1, set, way * sizeof *set);
  set[0] = line;
  return set;
}

/* Returns when DRAM has moved the bytes, leaving its latency aside. */
static uint64_t go_outside(Hierarchy *hierarchy, uint64_t now, unsigned bytes) {
  hierarchy->timing->outside_bytes += bytes;
  if (!has_board(hierarchy->st))
    return now;
  return queue_for(&hierarchy->dram, now, bytes / dram_bytes_per_cycle(hierarchy->st));
}

static uint64_t load(Hierarchy *hierarchy, const CuMemory *cu, unsigned level, uint64_t now,
                     Transfer transfer) {
  if (level == NUM_CACHE_LEVELS)
    return go_outside(hierarchy, now, transfer.amount) + hierarchy->outside_latency;
  const Cache *cache = level == CACHE_L1 ? &cu->l1 : &hierarchy->shared[level];
  if (!cache->sets)
    return load(hierarchy, cu, level + 1, now, transfer);
  bool hits;
  CacheLine *line = touch(cache, (uint64_t)transfer.address >> hierarchy->line_bits, &hits);
  hierarchy->timing->lookups[level]++;
  hierarchy->timing->hits[level] += hits;
  if (!hits)
    line->filled_at = load(hierarchy, cu, level + 1, now, transfer);
  return MAX((uint64_t)line->filled_at, now + cache->latency);
}

/* A store is done when the first shared cache has it, but it cannot outrun DRAM. */
static uint64_t store(Hierarchy *hierarchy, uint64_t now, Transfer transfer) {
  unsigned latency = 0;
  bool was_dirty = false;
  for (unsigned level = CACHE_L2; level < NUM_CACHE_LEVELS && !was_dirty; level++) {
    const Cache *cache = &hierarchy->shared[level];
    if (!cache->sets)
      continue;
    bool hits;
    CacheLine *line = touch(cache, (uint64_t)transfer.address >> hierarchy->line_bits, &hits);
    latency = latency ? latency : cache->latency;
    was_dirty = line->is_dirty;
    line->is_dirty = true;
  }
  uint64_t moved = was_dirty ? now : go_outside(hierarchy, now, transfer.amount);
  return moved + (latency ? latency : hierarchy->outside_latency);
}

static uint64_t transact(Hierarchy *hierarchy, const CuMemory *cu, uint64_t now,
                         Transfer transfer) {
  if (transfer.kind == TRANSFER_STORE)
    return store(hierarchy, now, transfer);
  bool skips_l1 = transfer.kind == TRANSFER_ATOMIC ||
                  (transfer.kind == TRANSFER_LOAD && hierarchy->st->loads_skip_l1);
  uint64_t loaded = load(hierarchy, cu, skips_l1 ? CACHE_L2 : CACHE_L1, now, transfer);
  if (transfer.kind != TRANSFER_ATOMIC)
    return loaded;
  uint64_t stored = store(hierarchy, now, transfer);
  return MAX(loaded, stored);
}

uint64_t gt_serve(Hierarchy *hierarchy, uint32_t cu, uint64_t now, Transfer transfer,
                  Traffic *traffic) {
  const gputd_subtarget *st = hierarchy->st;
  CuMemory *unit = &hierarchy->cus[cu - cu % st->cus_per_unit];
  unsigned amount = transfer.amount;
  switch (transfer.kind) {
  case TRANSFER_LDS:
    traffic->bank_steps += amount;
    traffic->conflict_steps += amount - (uint64_t)transfer.address;
    return queue_for(&hierarchy->cus[cu - cu % hierarchy->cus_per_lds].banks, now,
                     (double)amount * MAX(st->lds_step_cycles, 1)) +
           st->lds_latency;
  case TRANSFER_FILTER:
    return queue_for(&unit->texture, now, amount) + MAX(st->sampler_latency, st->l1_latency);
  case TRANSFER_UPDATES:
    return queue_for(&unit->bus, now, amount);
  default:
    traffic->transactions++;
    traffic->bytes += amount;
    /* The levels see it at once, to keep their order, and its wait for the bus is added. */
    uint64_t sent = queue_for(&unit->bus, now, amount / hierarchy->bus_bytes_per_cycle);
    uint64_t done = transact(hierarchy, &hierarchy->cus[cu], now, transfer);
    return MAX(done, sent + MIN(done - now, hierarchy->outside_latency));
  }
}

void gt_total_hierarchy(const Hierarchy *hierarchy) {
  Timing *timing = hierarchy->timing;
  double *busy = timing->busy_cycles, units = timing->units;
  for (uint32_t cu = 0; cu < hierarchy->num_cus; cu++) {
    const CuMemory *memory = &hierarchy->cus[cu];
    busy[SERVER_BANKS] +=
        memory->banks.busy * hierarchy->cus_per_lds / (units * hierarchy->st->cus_per_unit);
    busy[SERVER_TEXTURE] += memory->texture.busy / units;
    busy[SERVER_BUS] += memory->bus.busy / units;
  }
  busy[SERVER_DRAM] = hierarchy->dram.busy;
}
