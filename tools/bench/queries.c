/* Times the queries of gputd::target on a resolved subtarget, and prints nanoseconds for each.
 *
 *   bench-queries TARGET */
#include <gputd/occupancy.h>
#include <gputd/query.h>
#include <stdio.h>
#include <time.h>

enum { BATCHES = 20 };

typedef struct Subject {
  const char *target;
  const gputd_subtarget *st;
  unsigned key;
} Subject;

/* Each takes a running number, so that no two neighbouring calls have the same arguments. */
typedef unsigned Query(const Subject *subject, unsigned n);

static unsigned total_vgprs(const Subject *subject, unsigned n) {
  return n + gputd_get_total_num_vgprs(subject->st);
}

static unsigned granule(const Subject *subject, unsigned n) {
  return gputd_get_vgpr_alloc_granule(subject->st, n % 2 ? GPUTD_WAVE32 : GPUTD_WAVE_DEFAULT);
}

static unsigned waves_for_vgprs(const Subject *subject, unsigned n) {
  return gputd_get_num_waves_per_eu_with_num_vgprs(subject->st, n % 256);
}

static unsigned max_vgprs(const Subject *subject, unsigned n) {
  return gputd_get_max_num_vgprs(subject->st, 1 + n % 8);
}

static unsigned max_sgprs(const Subject *subject, unsigned n) {
  return gputd_get_max_num_sgprs(subject->st, 1 + n % 8, true);
}

static unsigned workgroups(const Subject *subject, unsigned n) {
  return gputd_get_max_work_groups_per_cu(subject->st, 1 + n % 1024);
}

static unsigned field(const Subject *subject, unsigned n) {
  return n + (unsigned)gputd_number_at(subject->st, subject->key);
}

static unsigned occupancy(const Subject *subject, unsigned n) {
  gputd_launch launch = gputd_launch_make(256, 1 + n % 256);
  gputd_launch_set(&launch, GPUTD_LDS, n % 32768);
  return gputd_workgroups_per_unit(subject->st, &launch);
}

static unsigned resolve(const Subject *subject, unsigned n) {
  gputd_subtarget *st;
  gputd_status status = gputd_subtarget_create(subject->target, NULL, &st, NULL);
  gputd_subtarget_destroy(st);
  return n + status;
}

static const struct {
  const char *name;
  Query *ask;
  unsigned calls; /* In a batch. */
} queries[] = {
    {"getTotalNumVGPRs", total_vgprs, 100000},
    {"getVGPRAllocGranule", granule, 100000},
    {"getNumWavesPerEUWithNumVGPRs", waves_for_vgprs, 100000},
    {"getMaxNumVGPRs", max_vgprs, 100000},
    {"getMaxNumSGPRs", max_sgprs, 100000},
    {"getMaxWorkGroupsPerCU", workgroups, 100000},
    {"a field, by its key's number", field, 100000},
    {"a launch's whole occupancy", occupancy, 10000},
    {"creating the subtarget", resolve, 100},
};

static double nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The mean over the fastest batch, which other programs disturbed least. */
static double time_query(const Subject *subject, Query *ask, unsigned calls) {
  double best = 0;
  for (unsigned batch = 0; batch < BATCHES; batch++) {
    volatile unsigned answer = 0;
    double start = nanoseconds();
    for (unsigned n = 0; n < calls; n++)
      answer = ask(subject, n);
    double each = (nanoseconds() - start) / calls;
    best = batch == 0 || each < best ? each : best;
    (void)answer;
  }
  return best;
}

int main(int argc, char **argv) {
  gputd_subtarget *st;
  Subject subject = {.target = argv[argc - 1]};
  if (argc != 2 || gputd_find_key("simd-width", &subject.key, NULL) != GPUTD_OK ||
      gputd_subtarget_create(subject.target, NULL, &st, NULL) != GPUTD_OK)
    return 2;
  subject.st = st;
  for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
    printf("%.1f %s\n", time_query(&subject, queries[i].ask, queries[i].calls), queries[i].name);
  gputd_subtarget_destroy(st);
  return 0;
}
