/* A SIMD's arbiter. Waves issue in order, and of those that are ready the one that has gone longest
 * without an issue is first. */
#include "sim/timing/chip.h"

#include <assert.h>

static SiteTiming *site_at(Chip *chip, uint32_t number) {
  SiteTiming *site = site_value(&chip->sites, number);
  if (site)
    return site;
  site = gt_site_map_add(chip->arena, &chip->sites, number, NEW(chip->arena, SiteTiming));
  chip->executor->describe(chip->executor, number, chip->arena, &site->site);
  return site;
}

static Deadline counters_allow(const TimedWave *wave, const Site *site) {
  Deadline ready = 0;
  for (unsigned left = site->awaited; left; left &= left - 1) {
    unsigned counter = count_trailing_zeros(left), pending = site->wait.count[counter];
    if (pending < MIN(wave->raised[counter], COUNTER_DEPTH))
      ready =
          MAX(ready, wave->lowered[counter][(wave->raised[counter] - pending - 1) % COUNTER_DEPTH]);
  }
  return ready;
}

static void fetch(Chip *chip, TimedWave *wave, Deadline ready) {
  assert(wave->recording->steps && "a wave ends with its recording");
  wave->step = gt_take_entry(wave->recording).step;
  wave->recording->steps--;
  wave->site = site_at(chip, wave->step.site);
  const Site *site = &wave->site->site;
  for (const RegisterRange *range = site->reads; range < site->reads + site->num_reads; range++)
    for (unsigned i = 0; i < range->count; i++)
      ready = MAX(ready, wave->registers[range->first + i]);
  Deadline counted = counters_allow(wave, site);
  wave->ready = MAX(ready, counted);
}

static Candidate candidate_of(TimedWave *wave) {
  return (Candidate){cycle_of(wave->ready), &wave->site->site, wave};
}

void gt_admit_wave(Chip *chip, TimedWave *wave) {
  Simd *simd = wave->simd;
  wave->free_at = wave->drained_at = chip->now;
  wave->arrivals = 0;
  fetch(chip, wave, deadline(chip->now, STALL_DEPENDENCY));
  simd->candidates[simd->num_candidates++] = candidate_of(wave);
  simd->wakes_at = chip->now;
}

static bool is_held_by_barrier(const TimedWave *wave) {
  return cycle_of(wave->ready) == NEVER;
}

static void release(Chip *chip, TimedWave *wave) {
  Simd *simd = wave->simd;
  uint64_t cycle = MAX(wave->free_at, wave->group->opened_at);
  fetch(chip, wave, deadline(cycle, STALL_BARRIER));
  for (unsigned i = 0; i < simd->num_candidates; i++)
    if (simd->candidates[i].wave == wave)
      simd->candidates[i] = candidate_of(wave);
  simd->wakes_at = MIN(simd->wakes_at, cycle);
}

/* A wave that has ended holds nothing up. */
static void open_barrier_if_full(Chip *chip, TimedGroup *group) {
  TimedWave *end = group->waves + group->num_waves;
  for (const TimedWave *wave = group->waves; wave < end; wave++)
    if (wave->site && wave->arrivals <= group->barriers_opened)
      return;
  group->barriers_opened++;
  group->opened_at = chip->now + chip->st->issue_cycles;
  for (TimedWave *wave = group->waves; wave < end; wave++)
    if (wave->site && is_held_by_barrier(wave))
      release(chip, wave);
}

static unsigned freest_pipe(const Simd *simd, const PipeUse *use) {
  bool takes_other = use->other_pipe && *simd->free_at[use->other_pipe] < *simd->free_at[use->pipe];
  return takes_other ? use->other_pipe : use->pipe;
}

static uint64_t first_free_cycle(const Simd *simd, const Site *site) {
  uint64_t cycle = site->takes_port ? simd->ports[simd->next_port] : 0;
  for (unsigned i = 0; i < site->num_pipes; i++)
    cycle = MAX(cycle, *simd->free_at[freest_pipe(simd, &site->pipes[i])] / TICKS_PER_CYCLE);
  return cycle;
}

static void occupy(Chip *chip, Unit *unit, Simd *simd, const Site *site) {
  if (site->takes_port) {
    simd->ports[simd->next_port] = chip->now + chip->st->issue_cycles;
    simd->next_port = simd->next_port + 1 == chip->ports ? 0 : simd->next_port + 1;
  }
  for (const PipeUse *use = site->pipes; use < site->pipes + site->num_pipes; use++) {
    unsigned pipe = freest_pipe(simd, use);
    *simd->free_at[pipe] = MAX(*simd->free_at[pipe], chip->now * TICKS_PER_CYCLE) + use->ticks;
    chip->busy_ticks[pipe] += use->ticks;
    if (is_shared_pipe(pipe))
      unit->first_simd = simd->index + 1U;
  }
}

/* Without a recorded address, as with no active lane, the pipe tells what kind of access it is. */
static Stall stall_without_transfers(const Site *site) {
  unsigned pipe = site->num_pipes ? site->pipes[site->num_pipes - 1].pipe : NO_PIPE;
  return pipe == PIPE_VMEM ? STALL_MEMORY : pipe == PIPE_LDS ? STALL_LDS : STALL_SCALAR_MEMORY;
}

static Deadline access_memory(Chip *chip, TimedWave *wave) {
  const Site *site = &wave->site->site;
  uint64_t least = chip->now + site->least_latency;
  Deadline done = wave->step.transfers ? 0 : deadline(least, stall_without_transfers(site));
  for (unsigned i = 0; i < wave->step.transfers; i++) {
    Transfer transfer = gt_take_entry(wave->recording).transfer;
    uint64_t cycle =
        gt_serve(chip->hierarchy, wave->simd->cu, chip->now, transfer, &wave->site->traffic);
    done = MAX(done, deadline(MAX(cycle, least),
                              transfer.kind == TRANSFER_LDS ? STALL_LDS : STALL_MEMORY));
  }
  chip->timing->cycles = MAX(chip->timing->cycles, cycle_of(done));
  if (!site->outlives_wave)
    wave->drained_at = MAX(wave->drained_at, cycle_of(done));
  return done;
}

/* A counter drops in the order in which it was raised. */
static void raise_counters(TimedWave *wave, unsigned counters, Deadline done) {
  for (; counters; counters &= counters - 1) {
    unsigned counter = count_trailing_zeros(counters), number = wave->raised[counter]++;
    Deadline *ring = wave->lowered[counter];
    ring[number % COUNTER_DEPTH] = MAX(done, ring[(number - 1) % COUNTER_DEPTH]);
  }
}

static void write_results(Chip *chip, TimedWave *wave, const Site *site) {
  Deadline loaded = site->least_latency || wave->step.transfers ? access_memory(chip, wave) : 0;
  raise_counters(wave, site->counters, loaded);
  for (const RegisterRange *range = site->writes; range < site->writes + site->num_writes;
       range++) {
    Deadline written = range->latency == WHEN_LOADED
                           ? loaded
                           : deadline(chip->now + range->latency, STALL_DEPENDENCY);
    for (unsigned i = 0; i < range->count; i++)
      wave->registers[range->first + i] = written;
  }
}

static void account(Chip *chip, const TimedWave *wave) {
  SiteTiming *site = wave->site;
  uint64_t ready = cycle_of(wave->ready);
  assert(wave->free_at <= ready && ready <= chip->now && "a wave is free, then ready, then issues");
  Stall stall = wave->ready & low_mask(STALL_BITS);
  site->issues++;
  site->lanes += wave->step.lanes;
  site->stalls[stall] += ready - wave->free_at;
  site->stalls[STALL_PIPE] += chip->now - ready;
  Timing *timing = chip->timing;
  if (chip->keeps_timeline && wave->simd->cu < chip->st->cus_per_unit &&
      timing->timeline.count < MAX_TIMELINE_EVENTS)
    LIST_PUSH(chip->arena, timing->timeline,
              (TimelineEvent){wave->free_at, ready, chip->now, &site->site, wave->simd->index,
                              wave->slot, (uint8_t)stall});
}

static void end_wave(Chip *chip, Unit *unit, TimedWave *wave) {
  TimedGroup *group = wave->group;
  uint64_t end = MAX(wave->free_at, wave->drained_at);
  wave->site = NULL;
  chip->timing->wave_cycles += end - group->started_at;
  group->ends_at = MAX(group->ends_at, end);
  if (--group->running)
    open_barrier_if_full(chip, group);
  else
    unit->retires_at = MIN(unit->retires_at, group->ends_at);
}

static void issue(Chip *chip, Unit *unit, TimedWave *wave) {
  const Site *site = &wave->site->site;
  TimedGroup *group = wave->group;
  account(chip, wave);
  occupy(chip, unit, wave->simd, site);
  write_results(chip, wave, site);
  wave->free_at = chip->now + site->cycles;
  if (!wave->recording->steps) {
    end_wave(chip, unit, wave);
    return;
  }
  wave->arrivals += site->arrives_at_barrier;
  if (site->waits_at_barrier && wave->arrivals > group->barriers_opened) {
    wave->ready = deadline(NEVER, STALL_BARRIER);
  } else {
    bool is_slow = (wave->step.jumps || site->changes_clause) && site->jump_cycles > site->cycles;
    fetch(chip, wave,
          deadline(is_slow ? chip->now + site->jump_cycles : wave->free_at,
                   is_slow ? STALL_BRANCH : STALL_DEPENDENCY));
  }
  if (site->arrives_at_barrier)
    open_barrier_if_full(chip, group);
}

void gt_step_simd(Chip *chip, Unit *unit, Simd *simd) {
  Candidate *list = simd->candidates;
  /* A wave that issues goes to the back, where it is not yet due. */
  for (unsigned i = 0; i < simd->num_candidates;) {
    TimedWave *wave = list[i].wave;
    if (list[i].cycle <= chip->now)
      list[i].cycle = first_free_cycle(simd, list[i].site);
    if (list[i].cycle > chip->now) {
      i++;
      continue;
    }
    issue(chip, unit, wave);
    memmove(&list[i], &list[i + 1], (--simd->num_candidates - i) * sizeof *list);
    if (wave->site)
      list[simd->num_candidates++] = candidate_of(wave);
  }
  simd->wakes_at = NEVER;
  for (unsigned i = 0; i < simd->num_candidates; i++)
    simd->wakes_at = MIN(simd->wakes_at, list[i].cycle);
}
