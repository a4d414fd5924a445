/* Runs a grid of workgroups on any family: their waves, barriers and LDS. What a wave's
 * instructions do is up to an Executor. */
#ifndef GPUTD_SIM_DISPATCH_H
#define GPUTD_SIM_DISPATCH_H

#include "sim/findings.h"
#include "sim/timing/recording.h"

enum { MAX_LANES = 64 };

#define FOR_EACH_LANE(lane, mask)                                                                  \
  for (uint64_t lanes_left = (mask), lane; lane = count_trailing_zeros(lanes_left), lanes_left;    \
       lanes_left &= lanes_left - 1)

typedef struct Grid {
  unsigned dimensions;
  uint32_t global[3], local[3];
  uint64_t offset[3];
} Grid;

static inline unsigned work_items_of(const Grid *grid) {
  return grid->local[0] * grid->local[1] * grid->local[2];
}

typedef struct Executor Executor;
typedef struct History History;
typedef struct Member Member;
typedef struct Site Site;
typedef struct FlowNode FlowNode;
typedef struct Workgroup Workgroup;

typedef enum { WAVE_RUNNING, WAVE_POLLING, WAVE_AT_BARRIER, WAVE_ENDED } WaveStatus;

/* A wave's last few reads of what other workgroups may change. */
typedef struct Polls {
  uint64_t digests[4], last_time;
  unsigned count, repeats;
} Polls;

/* The first member of each executor's wave. */
struct WaveState {
  Workgroup *group;
  unsigned index;
  uint64_t lanes; /* The lanes that hold a work-item. */
  WaveStatus status;
  /* The numbers of the last barriers that it reached and that it got past. */
  uint32_t arrived, passed;
  uint64_t absent_lanes;   /* They have missed a barrier, so must have ended. */
  uint32_t missed_barrier; /* Its site. */
  uint32_t grid_barrier;   /* Which one it waits at, counted from 1, or 0. */
  Polls polls;
  Recording *recording; /* NULL unless the run is timed. */
};

struct Workgroup {
  gputd_sim_launch *launch;
  Executor *executor;
  const Grid *grid;
  uint64_t number, steps;
  uint32_t id[3], size[3];
  WaveState **waves;
  unsigned num_waves;
  /* The number of the last barrier that opened. It keeps rising from one workgroup to the next. */
  uint32_t barrier;
  uint64_t barrier_site; /* Where the first wave reached the next one. */
  MemorySpan lds;
  History *history;     /* NULL if races are not looked for. */
  struct Trail *trails; /* Room for dataflow.c, or NULL until it is needed. */
  Member *member;       /* The thread that runs it, if there may be several. */
  bool has_turn;
  bool has_progressed; /* It has done more than poll since it was last started or resumed. */
  uint32_t horizon;    /* What the race check keeps of it while others run. */
  uint64_t last_tick;
};

struct Executor {
  uint64_t lds_bytes;
  WaveState *(*create_wave)(Executor *executor);
  /* Puts a wave, whose WaveState is filled in, at the kernel's entry. */
  void (*start)(WaveState *wave);
  /* Runs until the status changes, or for `steps` instructions. Returns how many it ran. */
  uint64_t (*run)(WaveState *wave, uint64_t steps);
  /* Describes the last instruction that the wave began. Returns its address, or 0 in a listing. */
  uint64_t (*locate)(const WaveState *wave, Text *out);

  /* That instruction's site, and a site's address. A listing's executor has neither. */
  uint32_t (*site)(const WaveState *wave);
  uint64_t (*address_of)(const Executor *executor, uint32_t site);

  /* Fills in a zeroed FlowNode, for any number below num_sites. */
  void (*find_node)(const Executor *executor, uint32_t site, FlowNode *node);

  /* For the timing model. */
  gputd_launch resources; /* A wave's registers, and its barriers. */
  uint32_t num_sites, num_registers;
  /* Asked only about sites that have run. Its text goes in `arena`. */
  void (*describe)(const Executor *executor, uint32_t number, Arena *arena, Site *site);
};

/* What the occupancy of this run follows from. */
static inline gputd_launch resources_of(const Grid *grid, const Executor *executor) {
  gputd_launch resources = executor->resources;
  gputd_launch_set(&resources, GPUTD_WORKGROUP_SIZE, work_items_of(grid));
  gputd_launch_set(&resources, GPUTD_LDS, (unsigned)executor->lds_bytes);
  return resources;
}

/* The executor of the launch's family. It lives in the launch's run_arena. */
Executor *gt_create_executor(gputd_sim_launch *launch, const Grid *grid);
void gt_dispatch(gputd_sim_launch *launch, const Grid *grid, Executor *executor);

/* The steps of gt_dispatch, for callers that choose the order. Workgroups are numbered with X
 * fastest. `recordings` has one for each wave, or is NULL. */
uint64_t gt_count_workgroups(const Grid *grid);
void gt_workgroup_id(const Grid *grid, uint64_t number, uint32_t id[3]);
Workgroup *gt_create_workgroup(gputd_sim_launch *launch, const Grid *grid, Executor *executor);
/* One more of the same run, which may be resident beside it. */
Workgroup *gt_create_neighbour(const Workgroup *group);
/* These return false if it has not ended, because it only waits for another workgroup. */
bool gt_run_workgroup(Workgroup *group, uint64_t number, Recording *recordings);
bool gt_resume_workgroup(Workgroup *group);

/* residents.c */
/* Runs the rest of the grid, when `waiting` is the last workgroup that was started. */
void gt_finish_grid(Workgroup *waiting);
/* Resumes a workgroup until it ends, or has only polled for `patience` steps. */
bool gt_wait_out(Workgroup *group, uint64_t patience);
_Noreturn void gt_stop_waiting(const Workgroup *group, const char *why);

/* threads.c */
unsigned gt_count_threads(const gputd_sim_launch *launch, const Grid *grid);
/* False, with memory as it was, if the workgroups must run on one thread after all. */
bool gt_run_on_threads(gputd_sim_launch *launch, const Grid *grid, unsigned threads);
/* Leaves through the trap if an earlier workgroup has failed. */
void gt_check_team(Member *member, bool awaits_turn);

/* For a workgroup that has its turn. It returns once no other thread can go on before it ends. */
void gt_await_team(const Workgroup *group);

typedef enum { FOR_THIS_RUN, FOR_GOOD } Departure;
/* Has one thread run the grid again, by leaving through the trap. It returns if the workgroup is in
 * no team, or in one that cannot undo its work. */
void gt_leave_team(const Workgroup *group, Departure departure);

/* Runs the grid under the timing model. The result lives in the launch's timing_arena. It is NULL
 * if a workgroup waited for a later one. */
Timing *gt_time_grid(gputd_sim_launch *launch, const Grid *grid, Executor *executor);

/* An executor calls this for each lane's access outside LDS. */
static inline void record_lane(const WaveState *wave, AccessPath path, unsigned lane,
                               uint64_t address, unsigned bytes, AccessKind kind) {
  if (wave->recording)
    gt_record_lane(wave->recording, path, lane, address, bytes, kind);
}

/* An executor calls this for each issue, after it has recorded the lanes. */
static inline void record_step(const WaveState *wave, uint32_t site, uint64_t lanes, bool jumps) {
  if (wave->recording)
    gt_record_step(wave->recording, site, lanes, jumps);
}

/* Call before an atomic outside LDS. It returns once all earlier workgroups have ended, so that
 * threads change no result. */
void gt_await_turn(const WaveState *wave);

/* Call after a load or an atomic that sees other workgroups' stores. `time` counts the wave's
 * instructions. A wave that keeps getting the same answers gives way. */
void gt_note_poll(WaveState *wave, uint64_t address, uint32_t value, uint64_t time);

/* For each axis, the positions of the lanes' work-items within their workgroup. */
void gt_local_ids(const WaveState *wave, uint32_t ids[3][MAX_LANES]);

/* A barrier in its two halves. `site` tells the barriers of a program apart. */
void gt_barrier_arrive(WaveState *wave, uint64_t active_lanes, uint64_t site);
void gt_barrier_wait(WaveState *wave);

/* Reports lanes that access shared memory although they have missed a barrier. */
void gt_report_late_lanes(WaveState *wave, uint64_t lanes);

/* Copies to or from LDS. False, after a report, if that is out of bounds. */
bool gt_lds_copy(WaveState *wave, unsigned lane, uint32_t address, void *data, unsigned bytes,
                 AccessKind kind);

static inline bool is_allowed(const WaveState *wave, gputd_sim_option option) {
  return wave->group->launch->options[option] != 0;
}

#endif
