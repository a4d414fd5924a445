/* Gathers the lanes of an instruction into lines of memory. */
#include "sim/races/check.h"

#include "sim/dataflow.h"

History *gt_create_history(const Workgroup *group, unsigned max_waves) {
  Arena *arena = &group->launch->run_arena;
  History *history = NEW(arena, History);
  history->shadow = (Shadow){.arena = arena, .memory = &group->launch->memory};
  gt_order_init(&history->order, arena, max_waves);
  if (max_waves > 1)
    history->lds = gt_shadow_create_page(arena, group->lds, NULL);
  return history;
}

/* Forgets the past of LDS, but for the reads that have any of the traits `kept`. */
static void forget_lds(History *history, unsigned kept) {
  IndexList *lines = &history->lds_lines;
  uint32_t count = 0;
  for (uint32_t i = 0; i < lines->count; i++) {
    Footprint **line = &history->lds->lines[lines->items[i]];
    for (Footprint **link = line; *link;) {
      if (((*link)->traits & READS) && ((*link)->traits & kept))
        link = &(*link)->next;
      else
        shadow_remove(&history->shadow, link);
    }
    if (*line)
      lines->items[count++] = lines->items[i];
  }
  lines->count = count;
}

void gt_start_history(const Workgroup *group) {
  History *history = group->history;
  gt_order_start_workgroup(&history->order, (uint32_t)group->number);
  history->invalidated_at = 0;
  history->lds_is_settled = history->has_late_access = false;
  history->pending_reads.count = 0;
  if (history->lds)
    history->lds->span = group->lds;
  forget_lds(history, 0);
}

void gt_suspend_history(Workgroup *group) {
  group->horizon = gt_order_suspend(&group->history->order);
}

/* It may have emptied the scalar cache before, so it is taken to have. */
void gt_resume_history(const Workgroup *group) {
  gt_start_history(group);
  gt_order_resume(&group->history->order, group->horizon);
  group->history->invalidated_at = 1;
}

uint32_t gt_publish_history(Workgroup *group) {
  gt_suspend_history(group);
  gt_resume_history(group);
  return group->history->order.group;
}

void gt_acquire_horizon(const WaveState *wave, uint32_t horizon) {
  WaveOrder *own = &wave->group->history->order.waves[wave->index];
  own->horizon = MAX(own->horizon, horizon);
}

void gt_note_device_fence(const WaveState *wave) {
  History *history = wave->group->history;
  if (history)
    history->fenced_below = history->order.group + 1;
}

void gt_note_scalar_invalidation(const WaveState *wave) {
  History *history = wave->group->history;
  if (history)
    history->invalidated_at = order_tick(&history->order);
}

/* ---- Lines ---- */

static bool has_one_address(const LaneAccesses *accesses) {
  FOR_EACH_LANE (lane, accesses->lanes) {
    if (accesses->addresses[lane] != accesses->addresses[count_trailing_zeros(accesses->lanes)])
      return false;
  }
  return true;
}

static void find_traits(RaceCheck *c) {
  static const uint16_t of_role[] = {[ROLE_GUARD] = IS_GUARD,
                                     [ROLE_GUESS] = IS_GUESS,
                                     [ROLE_POLLED_GUESS] = IS_GUESS | IS_FLAG,
                                     [ROLE_TEST] = IS_TEST,
                                     [ROLE_FLAG] = IS_FLAG};
  const LaneAccesses *accesses = c->accesses;
  c->traits = accesses->traits | (accesses->bytes < 4 ? IS_NARROW : 0);
  if (c->traits & CHANGES)
    order_tick(c->order);
  if (c->traits & WRITES) {
    c->traits |= c->own->stored_at > c->own->arrived_at ? FOLLOWS_STORE : 0;
    return;
  }
  Role role = gt_role_at(c->wave->group, accesses->site);
  if (role != ROLE_TEST || has_one_address(accesses))
    c->traits |= of_role[role];
  c->acquires = role != ROLE_UNUSED;
}

static void start_line(RaceCheck *c, uint64_t address) {
  History *history = c->history;
  ShadowPage *page = c->accesses->in_lds ? history->lds : shadow_page_at(&history->shadow, address);
  c->room = c->touched = c->changed = 0;
  if (!page || !span_holds(&page->span, address, 1))
    return;
  if (page->region && page->region->is_mailbox) {
    gt_leave_team(c->wave->group, FOR_THIS_RUN);
    return;
  }
  if (!c->traits)
    find_traits(c);
  if ((c->traits & CHANGES) && !page->is_written) {
    if (history->checkpoint && page->region)
      gt_checkpoint_save(history->checkpoint, history->shadow.arena, page);
    page->is_written = true;
  }
  uint64_t offset = align_down(address - page->span.address, SHADOW_LINE_BYTES);
  c->page = page;
  c->address = page->span.address + offset;
  c->room = MIN(page->span.size - offset, SHADOW_LINE_BYTES);
  c->data = page->span.data + offset;
  c->footprints = &page->lines[offset / SHADOW_LINE_BYTES];
  if (c->accesses->in_lds && !*c->footprints)
    LIST_PUSH(history->shadow.arena, history->lds_lines, (uint32_t)(offset / SHADOW_LINE_BYTES));
}

/* A bit for each of a lane's bytes, from `first` on, that differs from `memory`. */
static inline uint64_t differences(const LaneAccesses *accesses, unsigned lane, unsigned first,
                                   unsigned count, const uint8_t *memory) {
  const uint32_t *data = accesses->data + lane;
  uint64_t found = 0;
  if ((first | count) % 4) {
    for (unsigned i = 0, at = first; i < count; i++, at++)
      found |= (uint64_t)(memory[i] !=
                          (uint8_t)(data[at / 4 * MAX_LANES] >> accesses->shift >> at % 4 * 8))
               << i;
    return found;
  }
  for (unsigned i = 0; i < count; i += 4) {
    uint32_t bits;
    memcpy(&bits, memory + i, sizeof bits);
    bits ^= data[(first + i) / 4 * MAX_LANES];
    uint32_t tops = (((bits & 0x7f7f7f7f) + 0x7f7f7f7f) | bits) & 0x80808080;
    found |= (uint64_t)(tops * 0x00204081 >> 28) << i;
  }
  return found;
}

/* For a lane that leaves the current line. */
static void add_lane(RaceCheck *c, unsigned lane, uint64_t address) {
  const LaneAccesses *accesses = c->accesses;
  for (unsigned done = 0, count; done < accesses->bytes; done += count) {
    if (address + done - c->address >= c->room) {
      gt_finish_line(c);
      start_line(c, address + done);
    }
    if (!c->room)
      return;
    unsigned place = (unsigned)(address + done - c->address);
    count = MIN(accesses->bytes - done, (unsigned)c->room - place);
    c->touched |= low_mask(count) << place;
    if (accesses->data)
      c->changed |= differences(accesses, lane, done, count, c->data + place) << place;
  }
}

/* Takes the lanes that stay within the current line, and returns the rest. Most waves are whole, so
 * it goes from one lane to the next rather than look for each. */
static inline uint64_t add_neighbours(RaceCheck *c, uint64_t lanes) {
  const LaneAccesses *accesses = c->accesses;
  unsigned bytes = accesses->bytes;
  if (c->room < bytes)
    return lanes;
  const uint64_t *addresses = accesses->addresses;
  uint64_t start = c->address - accesses->offset, last = c->room - bytes, each = low_mask(bytes);
  uint64_t touched = 0, changed = 0;
  unsigned end = count_trailing_zeros(lanes),
           gap = count_trailing_zeros(~lanes & -(lanes & -lanes));
  for (uint64_t place; end < gap && (place = addresses[end] - start) <= last; end++)
    touched |= each << place;
  uint64_t left = lanes & ~low_mask(end);
  FOR_EACH_LANE (lane, accesses->data ? lanes & ~left : 0) {
    uint64_t place = addresses[lane] - start;
    changed |= differences(accesses, (unsigned)lane, 0, bytes, c->data + place) << place;
  }
  c->touched |= touched;
  c->changed |= changed;
  return left;
}

static void check_now(const WaveState *wave, const LaneAccesses *accesses) {
  History *history = wave->group->history;
  RaceCheck c = {.wave = wave,
                 .accesses = accesses,
                 .history = history,
                 .order = &history->order,
                 .own = &history->order.waves[wave->index]};
  for (uint64_t lanes = accesses->lanes; lanes; lanes = add_neighbours(&c, lanes & (lanes - 1))) {
    unsigned lane = count_trailing_zeros(lanes);
    add_lane(&c, lane, accesses->addresses[lane] + accesses->offset);
  }
  gt_finish_line(&c);
  if (c.traits & UPDATES)
    gt_order_release(c.order, wave->index, !accesses->in_lds);
  if (c.traits & CHANGES) {
    c.own->stored_at = c.order->now;
    order_tick(c.order);
  }
}

/* ---- Reads of settled LDS ---- */

/* They are recorded as of their own time. None can race, as nothing was written meanwhile. */
static void unsettle(History *history) {
  uint32_t now = history->order.now;
  for (uint32_t i = 0; i < history->pending_reads.count; i++) {
    const PendingRead *read = &history->pending_reads.items[i];
    uint64_t addresses[MAX_LANES];
    for (unsigned lane = 0; lane < bit_length(read->lanes); lane++)
      addresses[lane] = read->addresses[lane];
    history->order.now = read->time;
    check_now(read->wave, &(LaneAccesses){.traits = read->traits,
                                          .in_lds = true,
                                          .site = read->site,
                                          .lanes = read->lanes,
                                          .addresses = addresses,
                                          .bytes = read->bytes});
  }
  history->order.now = now;
  history->pending_reads.count = 0;
  history->lds_is_settled = false;
}

/* False if it must be checked now. A flag's read must be remembered even past a barrier. */
static bool put_off(const WaveState *wave, const LaneAccesses *accesses) {
  enum { MAX_PENDING_READS = 4096 };
  History *history = wave->group->history;
  history->has_late_access |= history->order.waves[wave->index].is_at_barrier;
  if (!history->lds_is_settled)
    return false;
  if (!(accesses->traits & READS) || history->pending_reads.count == MAX_PENDING_READS) {
    unsettle(history);
    return false;
  }
  if (gt_role_at(wave->group, accesses->site) != ROLE_DATA ||
      wave->group->launch->takes_no_shortcuts)
    return false;
  LIST_RESERVE(history->shadow.arena, history->pending_reads, history->pending_reads.count + 1);
  PendingRead *read = &history->pending_reads.items[history->pending_reads.count++];
  read->wave = wave;
  read->lanes = accesses->lanes;
  read->site = accesses->site;
  read->time = history->order.now;
  read->traits = (uint16_t)accesses->traits;
  read->bytes = (uint16_t)accesses->bytes;
  for (unsigned lane = 0, count = bit_length(accesses->lanes); lane < count; lane++)
    read->addresses[lane] = (uint32_t)accesses->addresses[lane] + accesses->offset;
  return true;
}

/* A wave that has signalled a barrier, and does not wait yet, is not ordered by it. */
void gt_note_open_barrier(const Workgroup *group) {
  History *history = group->history;
  bool orders_all = !history->has_late_access;
  for (unsigned i = 0; i < group->num_waves; i++)
    orders_all &=
        group->waves[i]->status == WAVE_AT_BARRIER || group->waves[i]->status == WAVE_ENDED;
  if (orders_all)
    forget_lds(history, IS_FLAG | IS_MARKED);
  else
    unsettle(history);
  history->pending_reads.count = 0;
  history->lds_is_settled = orders_all;
  history->has_late_access = false;
  gt_order_open_barrier(&history->order);
}

void gt_check_races(const WaveState *wave, const LaneAccesses *accesses) {
  const History *history = wave->group->history;
  if (history && !(accesses->in_lds && (!history->lds || put_off(wave, accesses))))
    check_now(wave, accesses);
}

void gt_check_texel_races(const WaveState *wave, unsigned lane, uint32_t site, unsigned traits,
                          uint64_t address, const uint8_t *data, unsigned bytes) {
  uint64_t addresses[MAX_LANES];
  uint32_t dwords[4][MAX_LANES];
  addresses[lane] = address;
  for (unsigned i = 0; data && i < bytes; i += 4) {
    dwords[i / 4][lane] = 0;
    memcpy(&dwords[i / 4][lane], data + i, MIN(bytes - i, 4));
  }
  gt_check_races(wave, &(LaneAccesses){.traits = traits,
                                       .skips_caches = true,
                                       .site = site,
                                       .lanes = UINT64_C(1) << lane,
                                       .addresses = addresses,
                                       .bytes = bytes,
                                       .data = data ? (const uint32_t *)dwords : NULL});
}

/* ---- Between threads ---- */

static bool line_is_entangled(const Footprint *own, const Footprint *others) {
  for (; own; own = own->next)
    for (const Footprint *other = others; other; other = other->next)
      if ((own->bytes & other->bytes) && are_entangled(own->traits, other->traits))
        return true;
  return false;
}

bool gt_disturbs(const History *writer, const History *other) {
  for (uint32_t i = 0; i < writer->shadow.num_slots; i++) {
    const ShadowPage *page = writer->shadow.slots[i];
    const ShadowPage *twin =
        page && page->is_written ? gt_shadow_find(&other->shadow, page->span.address) : NULL;
    for (size_t line = 0; twin && line < count_lines(page); line++)
      if (line_is_entangled(page->lines[line], twin->lines[line]))
        return true;
  }
  return false;
}
