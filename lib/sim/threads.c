/* Spreads a grid's workgroups over threads. Each helper has its own copy of the launch and its own
 * executor, so they share only the kernel's memory and the Team.
 *
 * Workgroups start in order. Atomics wait for all earlier workgroups, and the earliest failure is
 * the one reported. Each thread looks for races alone. If workgroups turn out to share written
 * memory in any other way, the run is undone and left to one thread, so the number of threads
 * changes nothing. A short run ends before any helper starts. */
#include "sim/device/device.h"
#include "sim/races/races.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

#define IDLE UINT64_MAX

typedef struct Team Team;

struct Member {
  Team *team;
  gputd_sim_launch launch;
  const History *history; /* NULL if it has run nothing, or races are allowed. */
  uint64_t running;       /* The number of its workgroup, or IDLE. */
  bool has_left;
  Departure departure;
  pthread_t thread;
};

struct Team {
  pthread_mutex_t lock;
  pthread_cond_t progress, quiet;
  const Grid *grid;
  Checkpoint *checkpoint; /* NULL if races are allowed. */
  uint64_t next, end;     /* A failure moves the end to its own workgroup. */
  const Member *failed;   /* There. */
  Member *members;        /* The first is the caller's thread. */
  unsigned num_members, num_threads;
  unsigned num_parked; /* The threads that wait for their turn, or have no more work. */
  bool has_helpers;
};

static uint64_t earliest_running(const Team *team) {
  uint64_t earliest = IDLE;
  for (unsigned i = 0; i < team->num_members; i++)
    earliest = MIN(earliest, team->members[i].running);
  return earliest;
}

static void *work(void *argument);

/* If a thread cannot be had, the others do its share. */
static void start_helpers(Team *team) {
  team->has_helpers = true;
  for (; team->num_threads < team->num_members; team->num_threads++) {
    Member *member = &team->members[team->num_threads];
    if (pthread_create(&member->thread, NULL, work, member) != 0)
      return;
  }
}

static void park(Team *team) {
  team->num_parked++;
  pthread_cond_signal(&team->quiet);
}

void gt_await_team(const Workgroup *group) {
  if (!group->member)
    return;
  Team *team = group->member->team;
  pthread_mutex_lock(&team->lock);
  while (team->num_parked + 1 < team->num_threads)
    pthread_cond_wait(&team->quiet, &team->lock);
  pthread_mutex_unlock(&team->lock);
}

void gt_check_team(Member *member, bool awaits_turn) {
  Team *team = member->team;
  pthread_mutex_lock(&team->lock);
  if (!awaits_turn && !team->has_helpers)
    start_helpers(team);
  while (awaits_turn && earliest_running(team) < member->running) {
    park(team);
    pthread_cond_wait(&team->progress, &team->lock);
    team->num_parked--;
  }
  bool is_abandoned = member->running > team->end;
  pthread_mutex_unlock(&team->lock);
  if (is_abandoned)
    gt_fail(&member->launch.trap, GPUTD_ERROR_FAULT, "an earlier workgroup has failed");
}

void gt_leave_team(const Workgroup *group, Departure departure) {
  Member *member = group->member;
  if (!member || !member->team->checkpoint)
    return;
  member->has_left = true;
  member->departure = departure;
  gt_fail(&member->launch.trap, GPUTD_ERROR_FAULT, "the run needs one thread");
}

/* A team that cannot start again can only wait for its earlier workgroups. */
static void wait_for_others(Workgroup *group) {
  gt_leave_team(group, FOR_GOOD);
  gt_await_turn(group->waves[0]);
  if (!gt_wait_out(group, GPUTD_SIM_DEFAULT_MAX_STEPS))
    gt_stop_waiting(group, "; if races are allowed, only a run on one thread can wait for a later "
                           "workgroup");
}

/* Ends the member's workgroup, and gives it the next. False if there is none. */
static bool take_workgroup(Member *member, bool has_failed) {
  Team *team = member->team;
  pthread_mutex_lock(&team->lock);
  if (has_failed && member->running < team->end) {
    team->end = member->running;
    team->failed = member;
  }
  member->running = !has_failed && team->next < team->end ? team->next++ : IDLE;
  if (member->running == IDLE)
    park(team);
  pthread_cond_broadcast(&team->progress);
  pthread_mutex_unlock(&team->lock);
  return member->running != IDLE;
}

static void *work(void *argument) {
  Member *member = argument;
  gputd_sim_launch *launch = &member->launch;
  fesetenv(FE_DFL_ENV);
  if (!take_workgroup(member, false))
    return NULL;
  if (TRAPPED(&launch->trap)) {
    take_workgroup(member, true);
    return NULL;
  }
  const Grid *grid = member->team->grid;
  Workgroup *group = gt_create_workgroup(launch, grid, gt_create_executor(launch, grid));
  group->member = member;
  member->history = group->history;
  if (group->history)
    group->history->checkpoint = member->team->checkpoint;
  do {
    if (!gt_run_workgroup(group, member->running, NULL))
      wait_for_others(group);
  } while (take_workgroup(member, false));
  return NULL;
}

/* The copy maps its own arguments, in the windows that the original used for them. Only the
 * caller's own thread reports progress. */
static void enlist(Member *member, Team *team, const gputd_sim_launch *original) {
  *member = (Member){.team = team, .launch = *original, .running = IDLE};
  gputd_sim_launch *launch = &member->launch;
  unsigned index = (unsigned)(member - team->members);
  launch->arena = launch->argument_arena = launch->run_arena = (Arena){.trap = &launch->trap};
  gt_borrow_run_arena(launch, index + 1);
  launch->code = original->caches.items[index];
  launch->code->arena.trap = &launch->trap;
  launch->memory.arena = &launch->run_arena;
  gt_memory_unmap_after(&launch->memory, launch->own_windows);
  launch->waves = launch->instructions = 0;
  if (index)
    launch->watcher = NULL;
}

static bool is_entangled(const Team *team) {
  const Member *end = team->members + team->num_threads;
  for (const Member *member = team->members; member < end; member++) {
    if (member->has_left && member->departure == FOR_GOOD)
      return true;
    if (!member->history)
      continue;
    for (const Member *other = team->members; other < end; other++)
      if (other != member && other->history && gt_disturbs(member->history, other->history))
        return true;
  }
  return false;
}

/* Returns whether the run stands. */
static bool gather(Team *team, gputd_sim_launch *launch) {
  for (unsigned i = 1; i < team->num_threads; i++)
    pthread_join(team->members[i].thread, NULL);
  launch->needs_one_thread = is_entangled(team);
  bool is_undone = launch->needs_one_thread;
  for (unsigned i = 0; i < team->num_threads; i++)
    is_undone |= team->members[i].has_left;
  if (is_undone) {
    gt_checkpoint_restore(team->checkpoint);
    return false;
  }
  for (unsigned i = 0; i < team->num_threads; i++) {
    launch->waves += team->members[i].launch.waves;
    launch->instructions += team->members[i].launch.instructions;
  }
  return true;
}

static void disband(Team *team) {
  for (unsigned i = 0; i < team->num_members; i++) {
    gt_return_run_arena(&team->members[i].launch, i + 1);
    gt_arena_free(&team->members[i].launch.run_arena);
  }
  pthread_cond_destroy(&team->progress);
  pthread_cond_destroy(&team->quiet);
  pthread_mutex_destroy(&team->lock);
  free(team->members);
}

/* Seeded memory grows as it is touched, and a trace must come in order. */
unsigned gt_count_threads(const gputd_sim_launch *launch, const Grid *grid) {
  for (uint32_t i = 0; i < launch->arguments.count; i++)
    if (launch->arguments.items[i].region && launch->arguments.items[i].region->seeded)
      return 1;
  uint64_t wanted = MIN(launch->options[GPUTD_SIM_THREADS], MAX_THREADS);
  if (launch->tracer || launch->options[GPUTD_SIM_COOPERATIVE] ||
      (launch->needs_one_thread && !launch->options[GPUTD_SIM_ALLOW_RACES]))
    return 1;
  return (unsigned)MIN(wanted, gt_count_workgroups(grid));
}

bool gt_run_on_threads(gputd_sim_launch *launch, const Grid *grid, unsigned threads) {
  Checkpoint *checkpoint = NULL;
  if (!launch->options[GPUTD_SIM_ALLOW_RACES]) {
    checkpoint = gt_create_checkpoint(&launch->run_arena, &launch->memory, launch->own_windows);
    if (!checkpoint)
      return false;
  }
  gt_code_cache(launch, threads - 1);
  Team team = {.lock = PTHREAD_MUTEX_INITIALIZER,
               .progress = PTHREAD_COND_INITIALIZER,
               .quiet = PTHREAD_COND_INITIALIZER,
               .grid = grid,
               .checkpoint = checkpoint,
               .end = gt_count_workgroups(grid),
               .members = calloc(threads, sizeof(Member)),
               .num_members = threads,
               .num_threads = 1};
  if (!team.members)
    gt_fail(&launch->trap, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  for (unsigned i = 0; i < threads; i++)
    enlist(&team.members[i], &team, launch);
  work(&team.members[0]);
  bool stands = gather(&team, launch);
  gputd_diagnostic diagnostic;
  gputd_status status =
      stands && team.failed ? gt_trap_report(&team.failed->launch.trap, &diagnostic) : GPUTD_OK;
  if (status != GPUTD_OK)
    launch->fault_address = team.failed->launch.fault_address;
  disband(&team);
  launch->code->arena.trap = &launch->trap;
  if (status != GPUTD_OK)
    gt_fail(&launch->trap, status, "%s", gputd_diagnostic_message(&diagnostic));
  return stands;
}
