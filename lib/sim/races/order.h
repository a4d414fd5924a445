/* Which accesses happen before which, as the workgroups of one thread run in turn.
 *
 * Within a workgroup each wave has a vector clock. Between workgroups it has only a horizon: it
 * comes after whatever the workgroups below that number have published. That costs one number a
 * wave however long a chain of locks grows. Every approximation here adds order, so it may hide a
 * race, and never invents one.
 *
 * A workgroup that is set aside publishes all that it has done, and goes on under a new number. So
 * a `group` here is a stretch of a workgroup's run, and the numbers always rise. */
#ifndef GPUTD_SIM_RACES_ORDER_H
#define GPUTD_SIM_RACES_ORDER_H

#include "support/arena.h"

/* Times count a workgroup's stores, atomics and barriers, from 1. */
typedef struct WaveOrder {
  uint32_t *known;  /* For each wave, the last time that happens before this one's present. */
  uint32_t latest;  /* The greatest of those. */
  uint32_t horizon; /* The number of a workgroup. */
  uint32_t arrived_at, stored_at, synchronized_at; /* The last is by a barrier or an atomic. */
  bool is_at_barrier;
} WaveOrder;

typedef struct Order {
  Arena *arena;
  unsigned max_waves;
  uint32_t group, now;
  WaveOrder *waves;
  uint32_t *settled, settled_horizon;   /* What the last barrier gives to those who pass it. */
  uint32_t *released, released_horizon; /* What this workgroup's atomics have passed on. */
  IndexList published;                  /* What each workgroup passed on: `max_waves` entries. */
  /* Whose each stretch is, from the first that was set aside. Until then the numbers agree. */
  IndexList workgroups;
  uint32_t first_set_aside;
  bool is_resumed;
} Order;

/* A point in one wave's run. */
typedef struct Epoch {
  uint32_t group, wave, time;
} Epoch;

void gt_order_init(Order *order, Arena *arena, unsigned max_waves);
void gt_order_start_workgroup(Order *order, uint32_t workgroup);
/* Returns the horizon with which it resumes, once it has been started again. */
uint32_t gt_order_suspend(Order *order);
void gt_order_resume(Order *order, uint32_t horizon);

void gt_order_arrive(Order *order, unsigned wave);
void gt_order_open_barrier(Order *order);
void gt_order_pass_barrier(Order *order, unsigned wave);

/* An atomic passes on all that its wave knows. A later one takes that up with the time and the
 * horizon that the location then has. */
void gt_order_release(Order *order, unsigned wave, bool is_global);
void gt_order_acquire_update(Order *order, unsigned wave, Epoch update, uint32_t horizon);
/* A store is known to be a release only once it is read. `latest` is what its wave's was. */
void gt_order_acquire_store(Order *order, unsigned wave, Epoch store, uint32_t latest);

static inline uint32_t order_tick(Order *order) {
  return order->now += order->now != UINT32_MAX;
}

static inline bool is_published(const Order *order, Epoch past) {
  uint64_t index = (uint64_t)past.group * order->max_waves + past.wave;
  return index < order->published.count && past.time <= order->published.items[index];
}

static inline uint32_t workgroup_of(const Order *order, uint32_t group) {
  uint32_t index = group - order->first_set_aside;
  return index < order->workgroups.count ? order->workgroups.items[index] : group;
}

static inline bool is_earlier_stretch(const Order *order, uint32_t group) {
  return order->is_resumed && group != order->group &&
         workgroup_of(order, group) == workgroup_of(order, order->group);
}

static inline bool happens_before(const Order *order, Epoch past, unsigned wave) {
  if (past.group != order->group)
    return (past.group < order->waves[wave].horizon && is_published(order, past)) ||
           is_earlier_stretch(order, past.group);
  return past.wave == wave || past.time <= order->waves[wave].known[past.wave];
}

#endif
