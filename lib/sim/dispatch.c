/* The waves of a workgroup take turns, so one can spin on another. */
#include "sim/dispatch.h"

#include "sim/races/races.h"
#include "sim/services/services.h"

#include <assert.h>
#include <inttypes.h>

enum { STEPS_PER_TURN = 4096, STEPS_PER_TICK = 1 << 16 };
/* A loop that waits is short, and has gone round this often for nothing. */
enum { LONGEST_POLLING_LOOP = 512, FRUITLESS_POLLS = 8 };

void gt_local_ids(const WaveState *wave, uint32_t ids[3][MAX_LANES]) {
  assert(wave->group->launch->st.wave_size <= MAX_LANES);
  uint32_t width = wave->group->size[0], height = wave->group->size[1];
  uint32_t lanes = wave->group->launch->st.wave_size, first = wave->index * lanes;
  uint32_t x = first % width, y = first / width % height, z = first / width / height;
  for (unsigned lane = 0; lane < lanes; lane++) {
    ids[0][lane] = x;
    ids[1][lane] = y;
    ids[2][lane] = z;
    if (++x < width)
      continue;
    x = 0;
    y = y + 1 < height ? y + 1 : 0;
    z += y == 0;
  }
}

static const WaveState *first_arrival(const Workgroup *group) {
  for (unsigned i = 0; i < group->num_waves; i++)
    if (group->waves[i]->arrived > group->barrier)
      return group->waves[i];
  return NULL;
}

/* As on the hardware, a wave that has ended holds nothing up. */
static void open_barrier_if_full(Workgroup *group) {
  const WaveState *first = first_arrival(group), *ended = NULL;
  if (!first)
    return;
  for (unsigned i = 0; i < group->num_waves; i++) {
    const WaveState *wave = group->waves[i];
    if (wave->arrived > group->barrier)
      continue;
    if (wave->status != WAVE_ENDED)
      return;
    ended = wave;
  }
  if (ended && !is_allowed(first, GPUTD_SIM_ALLOW_DIVERGENT_BARRIERS) &&
      !is_allowed(first, GPUTD_SIM_ALLOW_EARLY_EXITS))
    gt_report(first, FINDING(DIVERGENT_BARRIER, NO_LANE),
              "is at a barrier that wave %u ended without: barrier divergence", ended->index);
  group->barrier++;
  if (group->history)
    gt_note_open_barrier(group);
}

void gt_report_late_lanes(WaveState *wave, uint64_t lanes) {
  Finding finding = FINDING(DIVERGENT_BARRIER, count_trailing_zeros(lanes));
  finding.related = "the barrier";
  finding.related_site = wave->missed_barrier;
  wave->absent_lanes = 0;
  gt_report(wave, finding, "goes on after it was inactive at a barrier: barrier divergence");
}

static void check_arrival(WaveState *wave, uint64_t active_lanes, uint64_t site) {
  const Workgroup *group = wave->group;
  const WaveState *first = first_arrival(group);
  uint64_t absent = wave->lanes & ~active_lanes;
  if (wave->absent_lanes & active_lanes)
    gt_report_late_lanes(wave, wave->absent_lanes & active_lanes);
  if (absent && is_allowed(wave, GPUTD_SIM_ALLOW_EARLY_EXITS) && group->executor->site) {
    wave->absent_lanes = absent;
    wave->missed_barrier = group->executor->site(wave);
  } else if (absent) {
    gt_report(wave, FINDING(DIVERGENT_BARRIER, count_trailing_zeros(absent)),
              "is inactive at a barrier: barrier divergence");
  }
  if (first && site != group->barrier_site)
    gt_report(wave, FINDING(DIVERGENT_BARRIER, NO_LANE),
              "is at another barrier than wave %u: barrier divergence", first->index);
}

void gt_barrier_arrive(WaveState *wave, uint64_t active_lanes, uint64_t site) {
  Workgroup *group = wave->group;
  if (wave->arrived != wave->passed)
    gt_fault(wave, NO_LANE, "signals a barrier before it has waited for the last");
  if (!is_allowed(wave, GPUTD_SIM_ALLOW_DIVERGENT_BARRIERS))
    check_arrival(wave, active_lanes, site);
  group->barrier_site = site;
  wave->arrived++;
  if (group->history)
    gt_order_arrive(&group->history->order, wave->index);
}

void gt_barrier_wait(WaveState *wave) {
  if (wave->arrived == wave->passed)
    gt_fault(wave, NO_LANE, "waits for a barrier that it has not signalled");
  wave->status = WAVE_AT_BARRIER;
}

static void pass_barrier(WaveState *wave) {
  wave->status = WAVE_RUNNING;
  wave->passed = wave->arrived;
  if (wave->group->history)
    gt_order_pass_barrier(&wave->group->history->order, wave->index);
}

bool gt_lds_copy(WaveState *wave, unsigned lane, uint32_t address, void *data, unsigned bytes,
                 AccessKind kind) {
  MemorySpan lds = wave->group->lds;
  if (!span_holds(&lds, address, bytes)) {
    gt_report_out_of_bounds(wave, lane, "LDS", lds.size, address, bytes, kind != ACCESS_READ);
    return false;
  }
  record_lane(wave, PATH_LDS, lane, address, bytes, kind);
  copy_either_way(lds.data + address, data, bytes, is_write(kind));
  if (is_write(kind))
    mark_span_written(lds, address, bytes);
  return true;
}

void gt_note_poll(WaveState *wave, uint64_t address, uint32_t value, uint64_t time) {
  Polls *polls = &wave->polls;
  uint64_t digest = address * UINT64_C(0x9e3779b97f4a7c15) + value;
  bool is_repeat = false;
  for (unsigned i = 0; i < MIN(polls->count, COUNT_OF(polls->digests)); i++)
    is_repeat |= polls->digests[i] == digest;
  if (!is_repeat || time - polls->last_time > LONGEST_POLLING_LOOP) {
    polls->digests[polls->count++ % COUNT_OF(polls->digests)] = digest;
    polls->repeats = 0;
    wave->group->has_progressed = true;
  } else if (++polls->repeats % FRUITLESS_POLLS == 0) {
    wave->status = WAVE_POLLING;
  }
  polls->last_time = time;
}

void gt_workgroup_id(const Grid *grid, uint64_t number, uint32_t id[3]) {
  for (unsigned axis = 0; axis < 3; axis++) {
    uint64_t count = divide_up(grid->global[axis], grid->local[axis]);
    id[axis] = (uint32_t)(number % count);
    number /= count;
  }
}

static void start_workgroup(Workgroup *group, uint64_t number, Recording *recordings) {
  const Grid *grid = group->grid;
  unsigned work_items = 1, wave_size = group->launch->st.wave_size;
  gt_workgroup_id(grid, number, group->id);
  for (unsigned axis = 0; axis < 3; axis++) {
    uint32_t left = grid->global[axis] - group->id[axis] * grid->local[axis];
    group->size[axis] = MIN(grid->local[axis], left);
    work_items *= group->size[axis];
  }
  group->num_waves = (unsigned)divide_up(work_items, wave_size);
  group->barrier++;
  group->number = number;
  group->steps = 0;
  group->has_turn = number == 0;
  if (group->history)
    gt_start_history(group);
  memset(group->lds.data, POISON_BYTE, group->lds.size);
  if (group->lds.written)
    memset(group->lds.written, 0, divide_up(group->lds.size, 4));
  for (unsigned i = 0; i < group->num_waves; i++) {
    *group->waves[i] = (WaveState){.group = group,
                                   .index = i,
                                   .lanes = low_mask(MIN(wave_size, work_items - i * wave_size)),
                                   .arrived = group->barrier,
                                   .passed = group->barrier,
                                   .recording = recordings ? &recordings[i] : NULL};
    group->executor->start(group->waves[i]);
  }
  group->launch->waves += group->num_waves;
}

/* What is due only now and then. */
static void tick(Workgroup *group) {
  gputd_sim_launch *launch = group->launch;
  group->last_tick = launch->instructions;
  if (launch->watcher)
    launch->watcher(launch->watcher_context, group->number, gt_count_workgroups(group->grid));
  if (group->member)
    gt_check_team(group->member, false);
}

static void take_turn(Workgroup *group, WaveState *wave) {
  gputd_sim_launch *launch = group->launch;
  uint64_t limit = launch->options[GPUTD_SIM_MAX_STEPS];
  if (wave->grid_barrier && !gt_pass_grid_barrier(wave)) {
    wave->status = WAVE_POLLING;
    return;
  }
  if (group->steps == limit)
    gt_stop_at_limit(wave, "is still running at the step limit of %" PRIu64 " instructions", limit);
  uint64_t steps = group->executor->run(wave, MIN(limit - group->steps, STEPS_PER_TURN));
  assert(steps <= limit - group->steps && "an executor keeps to its budget");
  group->steps += steps;
  launch->instructions += steps;
  open_barrier_if_full(group);
  if (launch->instructions - group->last_tick >= STEPS_PER_TICK)
    tick(group);
}

/* Until all have ended, or each that can run has twice done nothing but poll. */
static bool run_waves(Workgroup *group) {
  unsigned running = 0, idle_turns = 0;
  for (unsigned i = 0; i < group->num_waves; i++)
    running += group->waves[i]->status != WAVE_ENDED;
  for (unsigned i = 0; running && idle_turns < 2 * running; i = (i + 1) % group->num_waves) {
    WaveState *wave = group->waves[i];
    if (wave->status == WAVE_AT_BARRIER && wave->arrived <= group->barrier)
      pass_barrier(wave);
    if (wave->status != WAVE_RUNNING && wave->status != WAVE_POLLING)
      continue;
    wave->status = WAVE_RUNNING;
    take_turn(group, wave);
    running -= wave->status == WAVE_ENDED;
    idle_turns = wave->status == WAVE_POLLING ? idle_turns + 1 : 0;
    group->has_progressed |= !idle_turns;
  }
  return !running;
}

bool gt_run_workgroup(Workgroup *group, uint64_t number, Recording *recordings) {
  start_workgroup(group, number, recordings);
  return run_waves(group);
}

bool gt_resume_workgroup(Workgroup *group) {
  group->has_progressed = false;
  return run_waves(group);
}

uint64_t gt_count_workgroups(const Grid *grid) {
  uint64_t count = 1;
  for (unsigned axis = 0; axis < 3; axis++)
    if (__builtin_mul_overflow(count, divide_up(grid->global[axis], grid->local[axis]), &count))
      return UINT64_MAX;
  return count;
}

static unsigned waves_of(const gputd_sim_launch *launch, const Grid *grid) {
  return (unsigned)divide_up(work_items_of(grid), launch->st.wave_size);
}

/* Only on a device is it followed what has been written. */
static Workgroup *allocate_workgroup(gputd_sim_launch *launch, const Grid *grid,
                                     Executor *executor) {
  Arena *arena = &launch->run_arena;
  Workgroup *group = NEW(arena, Workgroup);
  *group = (Workgroup){.launch = launch,
                       .executor = executor,
                       .grid = grid,
                       .waves = NEW_ARRAY(arena, WaveState *, waves_of(launch, grid)),
                       .lds = {.size = executor->lds_bytes,
                               .data = NEW_UNINITIALIZED(arena, uint8_t, executor->lds_bytes)}};
  if (launch->memory.device)
    group->lds.written = NEW_UNINITIALIZED(arena, uint8_t, divide_up(executor->lds_bytes, 4));
  for (unsigned i = 0; i < waves_of(launch, grid); i++)
    group->waves[i] = executor->create_wave(executor);
  return group;
}

Workgroup *gt_create_workgroup(gputd_sim_launch *launch, const Grid *grid, Executor *executor) {
  Workgroup *group = allocate_workgroup(launch, grid, executor);
  if (!launch->options[GPUTD_SIM_ALLOW_RACES])
    group->history = gt_create_history(group, waves_of(launch, grid));
  return group;
}

Workgroup *gt_create_neighbour(const Workgroup *group) {
  Workgroup *neighbour = allocate_workgroup(group->launch, group->grid, group->executor);
  neighbour->history = group->history;
  neighbour->trails = group->trails;
  return neighbour;
}

void gt_await_turn(const WaveState *wave) {
  Workgroup *group = wave->group;
  if (group->member && !group->has_turn)
    gt_check_team(group->member, true);
  group->has_turn = true;
}

void gt_dispatch(gputd_sim_launch *launch, const Grid *grid, Executor *executor) {
  if (launch->options[GPUTD_SIM_TIMING] || launch->options[GPUTD_SIM_TIMELINE]) {
    launch->timing = gt_time_grid(launch, grid, executor);
    return;
  }
  unsigned threads = gt_count_threads(launch, grid);
  if (threads > 1 && gt_run_on_threads(launch, grid, threads))
    return;
  Workgroup *group = gt_create_workgroup(launch, grid, executor);
  bool has_ended = true;
  for (uint64_t number = 0; has_ended && number < gt_count_workgroups(grid); number++)
    has_ended = gt_run_workgroup(group, number, NULL);
  if (!has_ended)
    gt_finish_grid(group);
}
