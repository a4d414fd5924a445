/* What must hold for every launch and access, on the tables and on hardware changed at random.
 * RUN: analysis-properties
 */
#include "target/fields.h"
#include "target/subtargets.h"

#include <gputd/memory.h>
#include <gputd/occupancy.h>

/* Mostly plausible, sometimes 0 and sometimes huge. */
static unsigned amount(uint64_t *seed, unsigned usual_most) {
  unsigned kind = random_between(seed, 0, 39);
  if (kind < 2)
    return kind ? UINT32_MAX - random_between(seed, 0, 3) : 0;
  return random_between(seed, 0, (usual_most + usual_most / 16) >> kind % 4);
}

static gputd_launch random_launch(const gputd_subtarget *st, uint64_t *seed) {
  unsigned size = amount(seed, st->max_workgroup_size);
  gputd_launch launch = gputd_launch_make(size, amount(seed, st->max_regs_per_wave));
  gputd_launch_set(&launch, GPUTD_AGPRS, amount(seed, st->agprs ? 256 : 0));
  gputd_launch_set(&launch, GPUTD_SGPRS, amount(seed, st->max_sgprs));
  gputd_launch_set(&launch, GPUTD_LDS, amount(seed, st->max_lds_per_workgroup));
  gputd_launch_set(&launch, GPUTD_BARRIERS, amount(seed, 4));
  return launch;
}

static bool explains(const gputd_subtarget *st, const gputd_launch *launch, gputd_topic topic) {
  char text[8]; /* Too short on purpose. */
  size_t length = gputd_explain_occupancy(st, launch, topic, text, sizeof text);
  CHECK_EQUAL(strlen(text), MIN(length, sizeof text - 1));
  return length > 0;
}

/* It is a real gain, and a smaller change to any one amount is not. */
static void check_next_step(const gputd_subtarget *st, const gputd_launch *launch) {
  gputd_launch better;
  bool has_step = gputd_next_step(st, launch, &better);
  CHECK_EQUAL(explains(st, launch, GPUTD_EXPLAIN_NEXT_STEP), has_step);
  if (!has_step)
    return;
  double waves = gputd_waves_per_simd(st, launch);
  CHECK(gputd_waves_per_simd(st, &better) > waves);
  for (gputd_resource resource = GPUTD_REGS; resource <= GPUTD_BARRIERS; resource++) {
    unsigned asked = gputd_launch_get(&better, resource);
    CHECK(asked <= gputd_launch_get(launch, resource));
    if (asked == gputd_launch_get(launch, resource))
      continue;
    gputd_launch almost = better;
    gputd_launch_set(&almost, resource, asked + 1);
    CHECK_THAT(gputd_waves_per_simd(st, &almost) < gputd_waves_per_simd(st, &better), "%s",
               st->name);
  }
}

/* What a launch uses is within the budget for the waves that it gets, and the budget is tight. */
static void check_budgets(const gputd_subtarget *st, const gputd_launch *launch) {
  double waves = gputd_waves_per_simd(st, launch);
  for (gputd_resource resource = GPUTD_REGS; resource <= GPUTD_LDS; resource++) {
    unsigned budget = 0;
    bool has_budget = gputd_budget(st, launch, resource, waves, &budget);
    CHECK(gputd_launch_get(launch, resource) <= budget);
    if (!has_budget)
      continue;
    gputd_launch trial = *launch;
    gputd_launch_set(&trial, resource, budget);
    CHECK(gputd_waves_per_simd(st, &trial) >= waves);
    gputd_launch_set(&trial, resource, budget + 1);
    CHECK(gputd_waves_per_simd(st, &trial) < waves);
  }
}

static void check_launch(const gputd_subtarget *st, const gputd_launch *launch) {
  double waves = gputd_waves_per_simd(st, launch);
  CHECK(waves >= 0 && waves <= st->max_waves_per_simd);
  bool has_limiter = false;
  for (gputd_resource resource = 0; resource < GPUTD_NUM_RESOURCES; resource++)
    has_limiter |= gputd_is_limiter(st, launch, resource);
  CHECK(has_limiter);
  CHECK_EQUAL(explains(st, launch, GPUTD_EXPLAIN_REFUSAL), waves == 0);
  unsigned llvm = gputd_llvm_occupancy(st, launch);
  CHECK_EQUAL(explains(st, launch, GPUTD_EXPLAIN_LLVM), st->encoding && llvm != waves);
  explains(st, launch, GPUTD_EXPLAIN_NOTES);
  check_next_step(st, launch);
  if (waves == 0)
    return;
  check_budgets(st, launch);
  gputd_launch best = *launch;
  gputd_launch_set(&best, GPUTD_WORKGROUP_SIZE, gputd_best_workgroup_size(st, launch));
  CHECK(gputd_waves_per_simd(st, &best) >= waves);
}

static bool is_served(const gputd_transactions *result, unsigned lane, uint64_t byte) {
  for (unsigned i = 0; i < gputd_transaction_count(result); i++) {
    uint64_t offset = byte - gputd_transaction_address(result, i);
    if (gputd_transaction_lanes(result, i) >> lane & 1 &&
        offset < gputd_transaction_bytes(result, i))
      return true;
  }
  return false;
}

static void check_access(const gputd_subtarget *st, uint64_t *seed) {
  unsigned size = 1U << random_between(seed, 0, 4);
  unsigned lanes = random_between(seed, 1, st->max_wave_size);
  unsigned spread = 1U << random_between(seed, 0, 12);
  uint64_t addresses[64];
  for (unsigned lane = 0; lane < lanes; lane++) {
    uint64_t slot = spread > 2 ? random_between(seed, 0, spread) : lane;
    addresses[lane] = slot * size + (st->aligned_accesses ? 0 : spread % 3);
    if (lane > 0 && random_between(seed, 0, 7) == 0)
      addresses[lane] = GPUTD_IDLE_LANE;
  }
  gputd_transactions result;
  CHECK_EQUAL(gputd_coalesce(st, addresses, lanes, size, &result, NULL), GPUTD_OK);
  CHECK(gputd_coalescing_efficiency(&result) > 0 && gputd_coalescing_efficiency(&result) <= 1);
  for (unsigned i = 0; i < gputd_transaction_count(&result); i++)
    CHECK_EQUAL(gputd_transaction_address(&result, i) % gputd_transaction_bytes(&result, i), 0);
  for (unsigned lane = 0; lane < lanes; lane++)
    CHECK(addresses[lane] == GPUTD_IDLE_LANE ||
          (is_served(&result, lane, addresses[lane]) &&
           is_served(&result, lane, addresses[lane] + size - 1)));
  CHECK(gputd_draw_transactions(&result, NULL, 0) > 0);

  gputd_bank_steps steps;
  CHECK_EQUAL(gputd_find_bank_conflicts(st, addresses, lanes, size, &steps, NULL) == GPUTD_OK,
              st->lds_per_unit > 0);
  unsigned total = gputd_bank_total_steps(&steps);
  CHECK(total >= gputd_bank_phases(&steps) &&
        total <= gputd_bank_phases(&steps) * gputd_bank_ways(&steps));
  CHECK(gputd_draw_banks(&steps, NULL, 0) > 0);
}

/* Sets a field to one of its extremes or to something between. Refusing that is fine. */
static void change_at_random(gputd_subtarget *st, uint64_t *seed) {
  Field field = random_between(seed, 1, NUM_FIELDS - 1);
  const FieldDesc *desc = &gt_fields[field];
  unsigned choices[] = {desc->min, desc->max, 1U << random_between(seed, 0, 7),
                        random_between(seed, 0, 5)};
  unsigned value = choices[random_between(seed, 0, 3)];
  char text[32];
  if (desc->type == VALUE_CHOICE)
    snprintf(text, sizeof text, "%s", choice_name(field, choices[3] % 4 * !(desc->flags & FIXED)));
  else if (desc->type == VALUE_RATIO)
    snprintf(text, sizeof text, "%u/%u", value, 1U << random_between(seed, 0, 10));
  else
    snprintf(text, sizeof text, "%u", value);
  gputd_subtarget before = *st;
  if (gputd_subtarget_set(st, desc->key, text, NULL) != GPUTD_OK)
    CHECK(memcmp(before.values, st->values, sizeof before.values) == 0);
}

static void check_subtarget(const gputd_subtarget *st, uint64_t *seed) {
  for (unsigned i = 0; i < 30; i++) {
    gputd_launch launch = random_launch(st, seed);
    check_launch(st, &launch);
  }
  check_access(st, seed);
}

int main(int argc, char **argv) {
  uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
  FOR_EACH_RECORD (record) {
    if (record->kind != RECORD_PROCESSOR && record->kind != RECORD_CHIP)
      continue;
    gputd_subtarget st = subtarget(record->name, NULL);
    check_subtarget(&st, &seed);
    for (unsigned i = 0; i < 30; i++)
      change_at_random(&st, &seed);
    check_subtarget(&st, &seed);
  }
  return 0;
}
