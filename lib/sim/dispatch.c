/* The waves of a workgroup take turns, so one can spin on another. */
#include "sim/dispatch.h"

#include "sim/races/races.h"

#include <assert.h>
#include <inttypes.h>

enum { STEPS_PER_TURN = 4096, STEPS_PER_TICK = 1 << 16 };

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

static _Noreturn void stop(const WaveState *wave, int lane, gputd_status status, const char *what) {
  const Workgroup *group = wave->group;
  Text text = {.arena = &group->launch->run_arena};
  group->launch->fault_address = group->executor->locate(wave, &text);
  gt_text_string(&text, ": ");
  if (lane != NO_LANE)
    gt_text_format(&text, "lane %d of ", lane);
  gt_fail(&group->launch->trap, status, "%swave %u in workgroup %u,%u,%u %s", text.data,
          wave->index, group->id[0], group->id[1], group->id[2], what);
}

void gt_fault(const WaveState *wave, int lane, const char *format, ...) {
  gputd_diagnostic what;
  va_list arguments;
  va_start(arguments, format);
  gt_diagnose_list(&what, GPUTD_ERROR_FAULT, format, arguments);
  va_end(arguments);
  stop(wave, lane, GPUTD_ERROR_FAULT, gputd_diagnostic_message(&what));
}

void gt_unsupported(const WaveState *wave, const char *format, ...) {
  gputd_diagnostic what;
  va_list arguments;
  va_start(arguments, format);
  gt_diagnose_list(&what, GPUTD_ERROR_UNSUPPORTED, format, arguments);
  va_end(arguments);
  Text text = {.arena = &wave->group->launch->run_arena};
  gt_text_format(&text, "%s, which the simulator does not support",
                 gputd_diagnostic_message(&what));
  stop(wave, NO_LANE, GPUTD_ERROR_UNSUPPORTED, text.data);
}

void gt_fault_out_of_bounds(const WaveState *wave, unsigned lane, const char *memory, uint64_t size,
                            uint64_t offset, unsigned bytes, bool writes) {
  gt_fault(wave, (int)lane,
           "%s %u byte%s at offset %d of %s, which has %" PRIu64 " bytes: out of bounds",
           writes ? "writes" : "reads", bytes, plural(bytes), (int32_t)offset, memory, size);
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
  if (ended && !is_allowed(first, GPUTD_SIM_ALLOW_DIVERGENT_BARRIERS))
    gt_fault(first, NO_LANE, "is at a barrier that wave %u ended without: barrier divergence",
             ended->index);
  group->barrier++;
  if (group->history)
    gt_order_open_barrier(&group->history->order);
}

void gt_barrier_arrive(WaveState *wave, uint64_t active_lanes, uint64_t site) {
  Workgroup *group = wave->group;
  if (wave->arrived != wave->passed)
    gt_fault(wave, NO_LANE, "signals a barrier before it has waited for the last");
  const WaveState *first = first_arrival(group);
  if (!is_allowed(wave, GPUTD_SIM_ALLOW_DIVERGENT_BARRIERS)) {
    if (wave->lanes & ~active_lanes)
      gt_fault(wave, (int)count_trailing_zeros(wave->lanes & ~active_lanes),
               "is inactive at a barrier: barrier divergence");
    if (first && site != group->barrier_site)
      gt_fault(wave, NO_LANE, "is at another barrier than wave %u: barrier divergence",
               first->index);
  }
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

void gt_lds_copy(WaveState *wave, unsigned lane, uint32_t address, void *data, unsigned bytes,
                 AccessKind kind) {
  uint64_t size = wave->group->executor->lds_bytes;
  if ((uint64_t)address + bytes > size)
    gt_fault_out_of_bounds(wave, lane, "LDS", size, address, bytes, kind != ACCESS_READ);
  record_lane(wave, PATH_LDS, lane, address, bytes, kind);
  copy_either_way(wave->group->lds + address, data, bytes, is_write(kind));
}

void gt_workgroup_id(const Grid *grid, uint64_t number, uint32_t id[3]) {
  for (unsigned axis = 0; axis < 3; axis++) {
    uint64_t count = divide_up(grid->global[axis], grid->local[axis]);
    id[axis] = (uint32_t)(number % count);
    number /= count;
  }
}

static void start_workgroup(Workgroup *group, const Grid *grid, uint64_t number,
                            Recording *recordings) {
  unsigned work_items = 1, wave_size = group->launch->st.wave_size;
  gt_workgroup_id(grid, number, group->id);
  for (unsigned axis = 0; axis < 3; axis++) {
    uint32_t left = grid->global[axis] - group->id[axis] * grid->local[axis];
    group->size[axis] = MIN(grid->local[axis], left);
    work_items *= group->size[axis];
  }
  group->num_waves = (unsigned)divide_up(work_items, wave_size);
  group->barrier++;
  group->has_turn = number == 0;
  if (group->history)
    gt_start_history(group->history, number);
  memset(group->lds, POISON_BYTE, group->executor->lds_bytes);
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

static _Noreturn void stop_at_limit(const WaveState *wave, uint64_t limit) {
  Text text = {.arena = &wave->group->launch->run_arena};
  gt_text_format(&text, "is still running at the step limit of %" PRIu64 " instructions", limit);
  stop(wave, NO_LANE, GPUTD_ERROR_LIMIT, text.data);
}

/* What is due only now and then. */
static void tick(Workgroup *group, const Grid *grid, uint64_t number) {
  gputd_sim_launch *launch = group->launch;
  group->last_tick = launch->instructions;
  if (launch->watcher)
    launch->watcher(launch->watcher_context, number, gt_count_workgroups(grid));
  if (group->member)
    gt_check_team(group->member, false);
}

void gt_run_workgroup(Workgroup *group, const Grid *grid, uint64_t number, Recording *recordings) {
  start_workgroup(group, grid, number, recordings);
  gputd_sim_launch *launch = group->launch;
  uint64_t limit = launch->options[GPUTD_SIM_MAX_STEPS], steps_left = limit;
  for (unsigned running = group->num_waves, i = 0; running; i = (i + 1) % group->num_waves) {
    WaveState *wave = group->waves[i];
    if (wave->status == WAVE_AT_BARRIER && wave->arrived <= group->barrier)
      pass_barrier(wave);
    if (wave->status != WAVE_RUNNING)
      continue;
    if (steps_left == 0)
      stop_at_limit(wave, limit);
    uint64_t steps = group->executor->run(wave, MIN(steps_left, STEPS_PER_TURN));
    assert(steps <= steps_left && "an executor keeps to its budget");
    steps_left -= steps;
    launch->instructions += steps;
    running -= wave->status == WAVE_ENDED;
    open_barrier_if_full(group);
    if (launch->instructions - group->last_tick >= STEPS_PER_TICK)
      tick(group, grid, number);
  }
}

uint64_t gt_count_workgroups(const Grid *grid) {
  uint64_t count = 1;
  for (unsigned axis = 0; axis < 3; axis++)
    if (__builtin_mul_overflow(count, divide_up(grid->global[axis], grid->local[axis]), &count))
      return UINT64_MAX;
  return count;
}

Workgroup *gt_create_workgroup(gputd_sim_launch *launch, const Grid *grid, Executor *executor) {
  Arena *arena = &launch->run_arena;
  size_t max_waves = divide_up(work_items_of(grid), launch->st.wave_size);
  Workgroup *group = NEW(arena, Workgroup);
  *group = (Workgroup){.launch = launch,
                       .executor = executor,
                       .waves = NEW_ARRAY(arena, WaveState *, max_waves),
                       .lds = NEW_UNINITIALIZED(arena, uint8_t, executor->lds_bytes)};
  for (size_t i = 0; i < max_waves; i++)
    group->waves[i] = executor->create_wave(executor);
  if (!launch->options[GPUTD_SIM_ALLOW_RACES])
    group->history = gt_create_history(group, grid, (unsigned)max_waves);
  return group;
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
  for (uint64_t number = 0; number < gt_count_workgroups(grid); number++)
    gt_run_workgroup(group, grid, number, NULL);
}
