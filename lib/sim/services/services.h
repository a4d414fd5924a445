/* What a runtime does for a kernel while it runs: printf, assert, malloc and grid barriers. The
 * kernel's side is in ROCm's device libraries, and finds this one through hidden arguments.
 *
 * Nothing here can be undone. So a workgroup leaves its team when it first touches the host's
 * memory, and until then a kernel pays nothing. A team that cannot undo goes on: each request
 * begins with an atomic, which waits for its turn. */
#ifndef GPUTD_SIM_SERVICES_SERVICES_H
#define GPUTD_SIM_SERVICES_SERVICES_H

#include "sim/device/device.h"
#include "sim/dispatch.h"

/* One work-item's call of printf, which arrives in parts. */
typedef struct Message {
  Text words;
  bool is_open;
} Message;

/* The hardware's barrier across the chip. */
typedef struct GridBarrier {
  uint32_t missing; /* The waves that have yet to arrive, but for one. */
  uint32_t opened;  /* How often it has. */
  uint32_t horizon; /* What the race check gives to those who pass it. */
} GridBarrier;

/* Of one run, and all zeros between runs. Its threads share it. */
struct Services {
  gputd_sim_device *device; /* It has the host's memory. NULL if the kernel asks for none. */
  bool has_hostcalls, has_printf_buffer, has_grid_sync;
  LIST(Message) messages;
  IndexList closed_messages;
  Text output;
  const char *failed_assertion; /* The first one's message, or NULL. */
  gputd_sim_allocation *freed;  /* By the kernel. They are linked by `older`. */
  GridBarrier grid_barrier;
};

/* services.c */
/* Prepares what the kernel's hidden arguments ask for. It fails through the launch's trap. */
void gt_start_services(gputd_sim_launch *launch, const Grid *grid);
/* False if the argument is no service's, or cannot be given. */
bool gt_service_argument(const gputd_sim_launch *launch, ArgKind kind, uint64_t *value);
/* Ends a run that has given `status`, and returns the status that stands. */
gputd_status gt_finish_services(gputd_sim_launch *launch, gputd_status status,
                                gputd_diagnostic *diagnostic);
/* An empty text, which lasts until this is next called. */
Text *gt_start_output(gputd_sim_launch *launch);
void gt_deliver_output(const gputd_sim_launch *launch, bool is_error);

/* hostcall.c */
size_t gt_hostcall_buffer_bytes(void);
void gt_reset_hostcall_buffer(const Region *region);
/* Answers the requests that are ready, when a wave interrupts the host. */
void gt_serve_hostcalls(const WaveState *wave);

/* printf_buffer.c */
enum { PRINTF_BUFFER_BYTES = 4 << 20 }; /* As in ROCm. */
void gt_reset_printf_buffer(const Region *region);
/* A run that has not ended well may leave a record unfinished. */
void gt_drain_printf_buffer(gputd_sim_launch *launch, const Region *region, bool is_complete);

/* heap.c */
enum { HEAP_STATE_BYTES = 128 << 10 };
/* Frees `address`, or if that is 0 allocates `size` bytes. Returns their address, or 0. */
uint64_t gt_serve_heap(const WaveState *wave, unsigned lane, uint64_t address, uint64_t size);
void gt_release_freed_blocks(Services *services);

/* grid_sync.c */
size_t gt_grid_sync_bytes(void);
void gt_reset_grid_sync(Services *services, const Region *region, const Grid *grid);
/* `others` is how many more waves the next barrier takes, beside the first. */
void gt_set_grid_barrier(const WaveState *wave, uint32_t others);
void gt_arrive_at_grid_barrier(WaveState *wave, uint32_t others);
/* For a wave that has arrived. False if it must still wait. */
bool gt_pass_grid_barrier(WaveState *wave);
/* What to add to the message about a bad access, if a grid barrier would make just that one. */
const char *gt_grid_sync_hint(const gputd_sim_launch *launch, uint64_t address);

#endif
