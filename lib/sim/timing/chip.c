/* Times a grid: deals its workgroups to the units as places come free, and advances the clock from
 * one cycle in which something can happen to the next. */
#include "sim/timing/chip.h"

#include <assert.h>

/* A workgroup is recorded from start to end. One that polls for longer needs a later one. */
enum { MOST_IDLE_STEPS = 1 << 20 };

typedef struct Schedule {
  Chip chip;
  gputd_sim_launch *launch;
  Workgroup *workgroup; /* Where each runs, to be recorded. */
  bool is_abandoned;    /* That one waits for a later one. */
  Recorder *recorder;
  uint64_t started;
  Unit *units;
  uint32_t num_units, num_recordings;
  unsigned waves_per_group;
} Schedule;

/* SIMDs that share a scalar unit share the whole sequencer, which visits them in turn. */
static unsigned ports_per_simd(const gputd_subtarget *st) {
  bool takes_turns = st->scalar_units && st->scalar_units < st->simds_per_cu;
  unsigned ports = takes_turns ? st->issue_width : st->issue_width / st->simds_per_cu;
  return MIN(MAX(ports, 1), MAX_PORTS);
}

static uint32_t find_occupancy(gputd_sim_launch *launch, gputd_launch resources) {
  unsigned workgroups = gputd_workgroups_per_unit(&launch->st, &resources);
  char why[256];
  if (!workgroups) {
    gputd_explain_occupancy(&launch->st, &resources, GPUTD_EXPLAIN_REFUSAL, why, sizeof why);
    gt_fail(&launch->trap, GPUTD_ERROR_LIMIT, "a workgroup does not fit %s: %s", launch->st.name,
            why);
  }
  return workgroups;
}

/* A description can ask for more than the host could hold. */
static void check_size(gputd_sim_launch *launch, const Timing *timing, uint64_t units,
                       const Executor *executor, unsigned waves_per_group) {
  const gputd_subtarget *st = &timing->st;
  uint64_t waves = MIN(units * timing->workgroups_per_unit, timing->workgroups) * waves_per_group;
  uint64_t each_unit = (uint64_t)st->l1_bytes / st->segment_bytes * st->cus_per_unit * 16 +
                       simds_per_unit(st) * (sizeof(Simd) + sizeof(Candidate) * waves_per_group *
                                                                timing->workgroups_per_unit);
  uint64_t each_wave = sizeof(TimedWave) + sizeof(Deadline) * executor->num_registers;
  if (units * each_unit + waves * each_wave > UINT64_C(1) << 31)
    gt_fail(&launch->trap, GPUTD_ERROR_LIMIT, "%s is too large to time; give it fewer units",
            st->name);
}

static void create_unit(Schedule *schedule, uint32_t number) {
  const gputd_subtarget *st = schedule->chip.st;
  Arena *arena = &schedule->launch->run_arena;
  uint32_t groups = schedule->chip.timing->workgroups_per_unit;
  Unit *unit = &schedule->units[number];
  unit->simds = NEW_ARRAY(arena, Simd, simds_per_unit(st));
  unit->groups = NEW_ARRAY(arena, TimedGroup, groups);
  for (unsigned i = 0; i < simds_per_unit(st); i++) {
    /* Neighbours are in different CUs, so that a few waves spread over them. */
    Simd *simd = &unit->simds[i], *first_of_cu = &unit->simds[i % st->cus_per_unit];
    simd->wakes_at = NEVER;
    simd->index = (uint16_t)i;
    simd->cu = number * st->cus_per_unit + i % st->cus_per_unit;
    simd->candidates = NEW_ARRAY(arena, Candidate, (size_t)groups * schedule->waves_per_group);
    for (unsigned pipe = 0; pipe < NUM_PIPES; pipe++)
      simd->free_at[pipe] = &(is_shared_pipe(pipe) ? first_of_cu : simd)->own_pipes[pipe];
  }
  unit->retires_at = NEVER;
  for (uint32_t i = 0; i < groups; i++)
    unit->groups[i].ends_at = NEVER;
}

static void create_waves(Schedule *schedule, const Unit *unit, TimedGroup *group) {
  Arena *arena = &schedule->launch->run_arena;
  unsigned count = schedule->waves_per_group;
  group->waves = NEW_ARRAY(arena, TimedWave, count);
  group->recordings = NEW_ARRAY(arena, Recording, count);
  for (unsigned i = 0; i < count; i++) {
    TimedWave *wave = &group->waves[i];
    group->recordings[i] = gt_start_recording(schedule->recorder, schedule->num_recordings++);
    wave->recording = &group->recordings[i];
    wave->group = group;
    wave->slot = (uint16_t)((group - unit->groups) * count + i);
    wave->registers = NEW_ARRAY(arena, Deadline, schedule->chip.executor->num_registers);
  }
}

static Simd *emptiest_simd(const gputd_subtarget *st, const Unit *unit) {
  Simd *emptiest = unit->simds;
  for (Simd *simd = unit->simds; simd < unit->simds + simds_per_unit(st); simd++)
    if (simd->num_candidates < emptiest->num_candidates)
      emptiest = simd;
  return emptiest;
}

/* Runs the next workgroup, if there is one, and gives its recording this place. */
static void fill_place(Schedule *schedule, Unit *unit, TimedGroup *group) {
  Chip *chip = &schedule->chip;
  group->ends_at = NEVER;
  if (schedule->started == chip->timing->workgroups || schedule->is_abandoned)
    return;
  if (!group->waves)
    create_waves(schedule, unit, group);
  schedule->is_abandoned =
      !gt_run_workgroup(schedule->workgroup, schedule->started++, group->recordings) &&
      !gt_wait_out(schedule->workgroup, MOST_IDLE_STEPS);
  if (schedule->is_abandoned)
    return;
  assert(!group->running && "the place is free");
  group->num_waves = group->running = schedule->workgroup->num_waves;
  group->started_at = group->ends_at = unit->wakes_at = chip->now;
  group->barriers_opened = 0;
  for (unsigned i = 0; i < group->num_waves; i++) {
    group->waves[i].simd = emptiest_simd(chip->st, unit);
    gt_admit_wave(chip, &group->waves[i]);
  }
}

static void retire_groups(Schedule *schedule, Unit *unit) {
  Timing *timing = schedule->chip.timing;
  timing->cycles = MAX(timing->cycles, schedule->chip.now);
  unit->retires_at = NEVER;
  for (uint32_t i = 0; i < timing->workgroups_per_unit; i++) {
    TimedGroup *group = &unit->groups[i];
    if (!group->running && group->ends_at <= schedule->chip.now)
      fill_place(schedule, unit, group);
    if (!group->running)
      unit->retires_at = MIN(unit->retires_at, group->ends_at);
  }
}

static void step_unit(Schedule *schedule, Unit *unit) {
  Chip *chip = &schedule->chip;
  Simd *end = unit->simds + simds_per_unit(chip->st);
  if (unit->retires_at <= chip->now)
    retire_groups(schedule, unit);
  Simd *next = unit->simds + unit->first_simd;
  for (unsigned i = 0; i < simds_per_unit(chip->st); i++, next++) {
    next = next == end ? unit->simds : next;
    if (next->wakes_at <= chip->now)
      gt_step_simd(chip, unit, next);
  }
  unit->wakes_at = unit->retires_at;
  for (const Simd *simd = unit->simds; simd < end; simd++)
    unit->wakes_at = MIN(unit->wakes_at, simd->wakes_at);
}

static void run_clock(Schedule *schedule) {
  Chip *chip = &schedule->chip;
  Unit *end = schedule->units + schedule->num_units;
  for (uint32_t place = 0; place < chip->timing->workgroups_per_unit; place++)
    for (Unit *unit = schedule->units; unit < end; unit++)
      fill_place(schedule, unit, &unit->groups[place]);
  while (chip->now != NEVER) {
    uint64_t next = NEVER;
    for (Unit *unit = schedule->units; unit < end; unit++) {
      if (unit->wakes_at <= chip->now)
        step_unit(schedule, unit);
      next = MIN(next, unit->wakes_at);
    }
    assert(next >= chip->now && "nothing wakes in the past");
    chip->now = next;
  }
}

static void add_site(Chip *chip, const gputd_sim_launch *launch, SiteTiming *totals) {
  Timing *timing = chip->timing;
  const Site *site = &totals->site;
  const char *source = gt_source_at(launch, site->address);
  if (source)
    totals->source = gt_arena_string(chip->arena, source, strlen(source));
  LIST_PUSH(chip->arena, timing->sites, totals);
  timing->issues += site->takes_port ? totals->issues : 0;
  timing->instructions += totals->issues * site->instructions;
  timing->alu_issues += site->alu_slots ? totals->issues : 0;
  timing->alu_lanes += site->alu_slots ? totals->lanes : 0;
  timing->alu_slots += totals->issues * site->alu_slots;
  for (WorkKind kind = 0; kind < NUM_WORK_KINDS; kind++)
    timing->work[kind] += totals->lanes * site->work[kind];
  for (Stall stall = 0; stall < NUM_STALLS; stall++)
    timing->stalls[stall] += totals->stalls[stall];
  timing->traffic.transactions += totals->traffic.transactions;
  timing->traffic.bytes += totals->traffic.bytes;
  timing->traffic.bank_steps += totals->traffic.bank_steps;
  timing->traffic.conflict_steps += totals->traffic.conflict_steps;
}

static void add_totals(Schedule *schedule) {
  Chip *chip = &schedule->chip;
  Timing *timing = chip->timing;
  const gputd_subtarget *st = chip->st;
  const SiteEntry *sites = gt_site_map_sorted(&schedule->launch->run_arena, &chip->sites);
  for (uint32_t i = 0; i < chip->sites.count; i++)
    add_site(chip, schedule->launch, sites[i].value);
  double cus = (double)timing->units * st->cus_per_unit, simds = cus * st->simds_per_cu;
  for (unsigned pipe = 0; pipe < NUM_PIPES; pipe++)
    timing->busy_cycles[pipe] =
        (double)chip->busy_ticks[pipe] / TICKS_PER_CYCLE / (is_shared_pipe(pipe) ? cus : simds);
  timing->busy_cycles[SERVER_ISSUE] =
      (double)timing->issues * st->issue_cycles / (simds * chip->ports);
  gt_total_hierarchy(chip->hierarchy);
  timing->waves = schedule->launch->waves;
  timing->upload_bytes = gt_buffer_bytes_used(schedule->recorder, false);
  timing->download_bytes = gt_buffer_bytes_used(schedule->recorder, true);
}

static void finish_untimed(Workgroup *waiting) {
  for (unsigned i = 0; i < waiting->num_waves; i++)
    waiting->waves[i]->recording = NULL;
  gt_finish_grid(waiting);
}

Timing *gt_time_grid(gputd_sim_launch *launch, const Grid *grid, Executor *executor) {
  Arena *scratch = &launch->run_arena;
  Timing *timing = NEW(&launch->timing_arena, Timing);
  timing->st = launch->st;
  const gputd_subtarget *st = &timing->st;
  timing->kernel = launch->kernel->name;
  timing->units = (uint32_t)MAX(divide_up(st->units, st->cus_per_unit), 1);
  timing->resources = resources_of(grid, executor);
  timing->workgroups_per_unit = find_occupancy(launch, timing->resources);
  timing->workgroups = gt_count_workgroups(grid);
  uint32_t used_units = (uint32_t)MIN(timing->units, timing->workgroups);
  unsigned waves_per_group = (unsigned)divide_up(work_items_of(grid), st->wave_size);
  check_size(launch, timing, used_units, executor, waves_per_group);
  Schedule schedule = {
      .chip = {.timing = timing,
               .st = st,
               .arena = &launch->timing_arena,
               .executor = executor,
               .hierarchy = gt_create_hierarchy(scratch, timing, used_units * st->cus_per_unit),
               .ports = ports_per_simd(st),
               .keeps_timeline = launch->options[GPUTD_SIM_TIMELINE]},
      .launch = launch,
      .workgroup = gt_create_workgroup(launch, grid, executor),
      .recorder = gt_create_recorder(launch),
      .units = NEW_ARRAY(scratch, Unit, used_units),
      .num_units = used_units,
      .waves_per_group = waves_per_group};
  for (uint32_t i = 0; i < used_units; i++)
    create_unit(&schedule, i);
  run_clock(&schedule);
  if (schedule.is_abandoned) {
    finish_untimed(schedule.workgroup);
    return NULL;
  }
  add_totals(&schedule);
  return timing;
}
