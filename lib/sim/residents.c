/* Workgroups that wait for each other. One that only polls is set aside, and others start, as many
 * as the chip holds at once. Then those that were set aside take turns. */
#include "sim/races/races.h"

#include <inttypes.h>

/* For a processor with no board, which has no number of units. */
enum { ASSUMED_RESIDENT_WAVES = 16384 };

/* What a turn counts for, since a wave at the grid's barrier runs no instructions. */
enum { LEAST_IDLE_STEPS = 128 };

typedef struct Residents {
  Workgroup **waiting; /* A ring. */
  uint32_t first, count, capacity;
  LIST(Workgroup *) ended; /* Their room is used again. */
  uint64_t idle_steps;     /* Since any of them last did more than poll. */
} Residents;

static uint32_t count_places(const Workgroup *group) {
  const gputd_subtarget *st = &group->launch->st;
  uint64_t places = ASSUMED_RESIDENT_WAVES / divide_up(work_items_of(group->grid), st->wave_size);
  if (st->units) {
    gputd_launch resources = resources_of(group->grid, group->executor);
    places = gputd_workgroups_per_unit(st, &resources) * divide_up(st->units, st->cus_per_unit);
  }
  return (uint32_t)MAX(MIN(places, gt_count_workgroups(group->grid)), 1);
}

void gt_stop_waiting(const Workgroup *group, const char *why) {
  const WaveState *wave = group->waves[0];
  for (unsigned i = 1; wave->status != WAVE_POLLING; i++)
    wave = group->waves[i];
  gt_stop_at_limit(wave, "waits %s: a deadlock%s",
                   wave->grid_barrier ? "at a grid barrier that others do not reach"
                                      : "for memory that nothing changes",
                   why);
}

/* Adds to `idle_steps`, or clears it. */
static bool resume_and_count(Workgroup *group, uint64_t *idle_steps) {
  uint64_t before = group->steps;
  bool has_ended = gt_resume_workgroup(group);
  *idle_steps =
      group->has_progressed ? 0 : *idle_steps + MAX(group->steps - before, LEAST_IDLE_STEPS);
  return has_ended;
}

bool gt_wait_out(Workgroup *group, uint64_t patience) {
  for (uint64_t idle_steps = 0; idle_steps < patience;)
    if (resume_and_count(group, &idle_steps))
      return true;
  return false;
}

static void put_away(Residents *residents, Workgroup *group, bool has_ended) {
  if (has_ended) {
    LIST_PUSH(&group->launch->run_arena, residents->ended, group);
    return;
  }
  if (group->history)
    gt_suspend_history(group);
  residents->waiting[(residents->first + residents->count++) % residents->capacity] = group;
}

static _Noreturn void report_deadlock(const Residents *residents, const Workgroup *group,
                                      uint64_t started) {
  Text why = {.arena = &group->launch->run_arena};
  gt_text_string(&why, "");
  if (started < gt_count_workgroups(group->grid))
    gt_text_format(&why, "; only %u of the %" PRIu64 " workgroups fit at once", residents->capacity,
                   gt_count_workgroups(group->grid));
  gt_stop_waiting(group, why.data);
}

static void resume_next(Residents *residents, uint64_t started) {
  Workgroup *group = residents->waiting[residents->first];
  residents->first = (residents->first + 1) % residents->capacity;
  residents->count--;
  if (group->history)
    gt_resume_history(group);
  bool has_ended = resume_and_count(group, &residents->idle_steps);
  if (residents->idle_steps >= GPUTD_SIM_DEFAULT_MAX_STEPS)
    report_deadlock(residents, group, started);
  put_away(residents, group, has_ended);
}

void gt_finish_grid(Workgroup *waiting) {
  Residents residents = {.capacity = count_places(waiting)};
  residents.waiting = NEW_ARRAY(&waiting->launch->run_arena, Workgroup *, residents.capacity);
  uint64_t started = waiting->number + 1, total = gt_count_workgroups(waiting->grid);
  put_away(&residents, waiting, false);
  while (started < total || residents.count) {
    if (started == total || residents.count == residents.capacity) {
      resume_next(&residents, started);
      continue;
    }
    Workgroup *group = residents.ended.count ? residents.ended.items[--residents.ended.count]
                                             : gt_create_neighbour(waiting);
    put_away(&residents, group, gt_run_workgroup(group, started++, NULL));
    residents.idle_steps = 0;
  }
}
