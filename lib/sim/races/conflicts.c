/* Holds an access against the past of its line, and words the verdict. */
#include "sim/races/check.h"

#include <inttypes.h>

/* ---- Reports ---- */

static const char *verb_of(unsigned traits, bool is_past) {
  if (traits & READS)
    return is_past ? "read" : "reads";
  if (traits & UPDATES)
    return is_past ? "updated" : "updates";
  return is_past ? "wrote" : "writes";
}

static void name_author(const RaceCheck *c, const Footprint *past, Text *out) {
  if (!is_foreign(c, past)) {
    gt_text_format(out, "wave %u", past->wave);
    return;
  }
  uint32_t id[3];
  gt_workgroup_id(c->wave->group->grid, workgroup_of(c->order, past->group), id);
  gt_text_format(out, "workgroup %u,%u,%u", id[0], id[1], id[2]);
}

static void report(const RaceCheck *c, const Footprint *past, uint64_t bytes, const char *why) {
  if (!gt_is_new_finding(c->wave, FINDING(RACE, NO_LANE)))
    return;
  const LaneAccesses *accesses = c->accesses;
  uint64_t address = c->address + count_trailing_zeros(bytes), left = accesses->lanes;
  while (address - accesses->addresses[count_trailing_zeros(left)] - accesses->offset >=
         accesses->bytes)
    left &= left - 1;
  unsigned lane = count_trailing_zeros(left);
  address = MAX(align_down(address, 4), accesses->addresses[lane] + accesses->offset);
  Text what = {.arena = c->history->shadow.arena};
  const Region *region = c->page->region;
  if (region)
    gt_text_format(&what, "byte %" PRId64 " of %s, which ", (int64_t)(address - region->address),
                   region->name);
  else
    gt_text_format(&what, "LDS byte %" PRIu64 ", which ", address);
  name_author(c, past, &what);
  Finding finding = FINDING(RACE, accesses->is_scalar ? NO_LANE : (int)lane);
  finding.related = "the other access";
  finding.related_site = past->site;
  gt_report(c->wave, finding, "%s %s %s with no %s", verb_of(c->traits, false), what.data,
            verb_of(past->traits, true), why);
}

/* ---- Conflicts ---- */

/* The bytes that several waves gave the same value, if the reader is one of them or may be. */
static uint64_t agreed_bytes(const RaceCheck *c) {
  uint64_t once = 0, agreed = 0;
  for (const Footprint *past = *c->footprints; past; past = past->next) {
    if (!(past->traits & REWRITES))
      continue;
    agreed |= is_ordered(c, past) ? past->bytes : once & past->bytes;
    once |= past->bytes;
  }
  return agreed;
}

static uint64_t bytes_with(const RaceCheck *c, unsigned traits) {
  uint64_t bytes = 0;
  for (const Footprint *past = *c->footprints; past; past = past->next)
    bytes |= (past->traits & traits) == traits ? past->bytes : 0;
  return bytes;
}

/* A load and a store do not make an update, even if both are atomic. */
static uint64_t bytes_read_since(const RaceCheck *c, const Footprint *write) {
  uint64_t read = 0;
  for (const Footprint *past = *c->footprints; past; past = past->next)
    if ((past->traits & READS) && is_own(c, past) &&
        (is_foreign(c, write) || past->last > write->first))
      read |= past->bytes;
  return read;
}

/* Stores to what a wave polls or loads atomically are taken to be atomic too. */
static uint64_t clashing_stores(const RaceCheck *c, const Footprint *past, unsigned traits) {
  uint64_t atomic = may_meet(past->traits, traits, scope_of(c, past))
                        ? UINT64_MAX
                        : bytes_with(c, READS | IS_MARKED);
  return ~bytes_with(c, IS_FLAG) & (~atomic | bytes_read_since(c, past));
}

static uint64_t racing_bytes(const RaceCheck *c, const Footprint *past, unsigned traits) {
  if ((past->traits & STORES) && (traits & WRITES))
    return clashing_stores(c, past, traits);
  if (may_meet(past->traits, traits, scope_of(c, past)))
    return 0;
  return (traits & READS) && (past->traits & WRITES) ? ~agreed_bytes(c) : UINT64_MAX;
}

/* Order alone does not bring a write to a load that caches. */
static void check_caches(const RaceCheck *c, const Footprint *past, uint64_t bytes) {
  const History *history = c->history;
  if (c->accesses->skips_caches || (c->traits & (IS_GUARD | IS_GUESS)) ||
      is_earlier_stretch(c->order, past->group))
    return;
  if (is_foreign(c, past) && history->fenced_below <= past->group && (past->traits & WRITES) &&
      (bytes & ~agreed_bytes(c)))
    report(c, past, bytes, "fence since: a race");
  if (c->accesses->is_scalar && !is_allowed(c->wave, GPUTD_SIM_ALLOW_LLVM_22_HAZARDS) &&
      history->invalidated_at <= (is_foreign(c, past) ? 0 : past->first))
    report(c, past, bytes,
           "s_dcache_inv since: the scalar cache may be stale; recompile with gputd or allow "
           "llvm-22-hazards");
}

static void check_against(const RaceCheck *c, const Footprint *past, uint64_t bytes,
                          unsigned traits) {
  if (c->history->checkpoint && is_foreign(c, past) && are_entangled(past->traits, traits))
    gt_leave_team(c->wave->group, FOR_GOOD);
  uint64_t racing = is_ordered(c, past) ? 0 : bytes & racing_bytes(c, past, traits);
  if (racing)
    report(c, past, racing,
           is_foreign(c, past) ? "synchronization since: a race" : "barrier since: a race");
  if ((traits & READS) && !c->accesses->in_lds)
    check_caches(c, past, bytes);
}

void gt_check_bytes(const RaceCheck *c, uint64_t bytes, unsigned traits) {
  for (const Footprint *past = *c->footprints; past; past = past->next)
    if ((past->bytes & bytes) && ((past->traits | traits) & CHANGES) &&
        !(past->traits & traits & UPDATES))
      check_against(c, past, past->bytes & bytes, traits);
}
