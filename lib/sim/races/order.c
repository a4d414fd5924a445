#include "sim/races/order.h"

void gt_order_init(Order *order, Arena *arena, unsigned max_waves) {
  *order = (Order){.arena = arena,
                   .max_waves = max_waves,
                   .waves = NEW_ARRAY(arena, WaveOrder, max_waves),
                   .settled = NEW_ARRAY(arena, uint32_t, max_waves),
                   .released = NEW_ARRAY(arena, uint32_t, max_waves)};
  for (unsigned i = 0; i < max_waves; i++)
    order->waves[i].known = NEW_ARRAY(arena, uint32_t, max_waves);
}

void gt_order_start_workgroup(Order *order, uint32_t workgroup) {
  size_t bytes = order->max_waves * sizeof(uint32_t);
  order->group = order->workgroups.count ? order->group + 1 : workgroup;
  if (order->workgroups.count)
    LIST_PUSH(order->arena, order->workgroups, workgroup);
  order->is_resumed = false;
  order->now = 1;
  order->settled_horizon = order->released_horizon = 0;
  memset(order->released, 0, bytes);
  for (WaveOrder *wave = order->waves; wave < order->waves + order->max_waves; wave++)
    *wave = (WaveOrder){.known = memset(wave->known, 0, bytes)};
}

static inline void advance(uint32_t *value, uint32_t to) {
  *value = MAX(*value, to);
}

/* Takes in a vector clock, as far as `limit`. */
static void learn(const Order *order, WaveOrder *wave, const uint32_t *times, uint32_t limit) {
  uint32_t latest = wave->latest;
  for (unsigned i = 0; i < order->max_waves; i++) {
    advance(&wave->known[i], MIN(times[i], limit));
    advance(&latest, wave->known[i]);
  }
  wave->latest = latest;
}

void gt_order_arrive(Order *order, unsigned wave) {
  WaveOrder *own = &order->waves[wave];
  own->arrived_at = own->synchronized_at = order->now;
  own->is_at_barrier = true;
  order_tick(order);
}

/* A wave that is not there has ended. */
void gt_order_open_barrier(Order *order) {
  for (unsigned i = 0; i < order->max_waves; i++) {
    WaveOrder *wave = &order->waves[i];
    order->settled[i] = wave->is_at_barrier ? wave->arrived_at : order->now;
    advance(&order->settled_horizon, wave->horizon);
    wave->is_at_barrier = false;
  }
}

void gt_order_pass_barrier(Order *order, unsigned wave) {
  learn(order, &order->waves[wave], order->settled, UINT32_MAX);
  advance(&order->waves[wave].horizon, order->settled_horizon);
}

static uint32_t *published_by(Order *order, uint32_t group) {
  IndexList *published = &order->published;
  size_t end = ((size_t)group + 1) * order->max_waves;
  if (end > published->count) {
    LIST_RESERVE(order->arena, *published, end);
    memset(published->items + published->count, 0, (end - published->count) * sizeof(uint32_t));
    published->count = (uint32_t)end;
  }
  return published->items + (end - order->max_waves);
}

uint32_t gt_order_suspend(Order *order) {
  if (!order->workgroups.count) {
    order->first_set_aside = order->group;
    LIST_PUSH(order->arena, order->workgroups, order->group);
  }
  memset(published_by(order, order->group), 0xff, order->max_waves * sizeof(uint32_t));
  uint32_t horizon = 0;
  for (unsigned i = 0; i < order->max_waves; i++)
    advance(&horizon, order->waves[i].horizon);
  return horizon;
}

void gt_order_resume(Order *order, uint32_t horizon) {
  order->is_resumed = true;
  for (unsigned i = 0; i < order->max_waves; i++)
    order->waves[i].horizon = horizon;
}

static void pass_on(const Order *order, unsigned wave, uint32_t *times) {
  for (unsigned i = 0; i < order->max_waves; i++)
    advance(&times[i], order->waves[wave].known[i]);
  times[wave] = order->now;
}

void gt_order_release(Order *order, unsigned wave, bool is_global) {
  pass_on(order, wave, order->released);
  advance(&order->released_horizon, order->waves[wave].horizon);
  if (is_global)
    pass_on(order, wave, published_by(order, order->group));
  order->waves[wave].synchronized_at = order->now;
}

void gt_order_acquire_update(Order *order, unsigned wave, Epoch update, uint32_t horizon) {
  WaveOrder *own = &order->waves[wave];
  if (update.group != order->group) {
    advance(&own->horizon, update.group + 1);
    return;
  }
  learn(order, own, order->released, update.time);
  advance(&own->horizon, MAX(horizon, order->released_horizon));
}

void gt_order_acquire_store(Order *order, unsigned wave, Epoch store, uint32_t latest) {
  WaveOrder *own = &order->waves[wave];
  if (store.group == order->group) {
    const WaveOrder *writer = &order->waves[store.wave];
    advance(&own->known[store.wave], store.time);
    learn(order, own, writer->known, latest);
    advance(&own->horizon, writer->horizon);
    return;
  }
  uint32_t *published = published_by(order, store.group);
  for (unsigned i = 0; i < order->max_waves; i++)
    advance(&published[i], i == store.wave ? store.time : latest);
  advance(&own->horizon, store.group + 1);
}
