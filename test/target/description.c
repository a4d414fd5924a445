/* GPUs described outside the tables, through the public API alone.
 * RUN: target-description
 */
#include "target/subtargets.h"

#include <gputd/description.h>
#include <gputd/occupancy.h>

#define DESCRIBE(...) (&(gputd_description){GPUTD_DESCRIPTION_HEADER, .name = "mine", __VA_ARGS__})
#define GIVEN(...)                                                                                 \
  .facts = (const gputd_fact[]) {                                                                  \
    __VA_ARGS__, {0}                                                                               \
  }

static gputd_subtarget *create(const gputd_description *description) {
  gputd_subtarget *st;
  gputd_diagnostic diagnostic;
  CHECK_THAT(gputd_subtarget_from_description(description, &st, &diagnostic) == GPUTD_OK, "%s",
             gputd_diagnostic_message(&diagnostic));
  return st;
}

static void check_refused(const gputd_description *description, const char *part) {
  gputd_subtarget *st;
  gputd_diagnostic diagnostic;
  CHECK(gputd_subtarget_from_description(description, &st, &diagnostic) != GPUTD_OK && !st);
  CHECK_CONTAINS(gputd_diagnostic_message(&diagnostic), part);
}

static void check_from_a_processor(void) {
  gputd_subtarget *st =
      create(DESCRIBE(.base = "gfx1102", GIVEN({"regs-per-simd", "2048"}, {"fp64-ratio", "1/2"},
                                               {"units", "64"}, {"clock-mhz", "2000"})));
  CHECK_STRING(gputd_subtarget_name(st), "mine");
  CHECK_STRING(gputd_subtarget_target_id(st), "gfx1102");
  CHECK_EQUAL(gputd_get_max_num_vgprs(st, 16), 128);
  CHECK_EQUAL(number_of(st, "peak-fp64-gflops"), 8192);
  CHECK_EQUAL(number_of(st, "busy:fp64"), 2);
  /* Its facts scale with the wave size, as the tables' do. */
  CHECK_EQUAL(gputd_subtarget_change_features(st, "+wavefrontsize64", NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_get_total_num_vgprs(st), 1024);
  gputd_subtarget_destroy(st);
}

static void check_from_a_family(void) {
  gputd_fact facts[] = {{"simd-width", "8"},           {"alus-per-cu", "2"},
                        {"cus-per-unit", "4"},         {"pipeline", "gen"},
                        {"issue-cycles", "1"},         {"regs-per-simd", "1280"},
                        {"max-waves-per-simd", "10"},  {"max-workgroup-size", "512"},
                        {"lds-bytes-per-unit", "96K"}, {0}};
  gputd_subtarget *st = create(DESCRIBE(.base = "intel", .facts = facts));
  CHECK_STRING(gputd_subtarget_processor(st), "mine");
  gputd_launch launch = gputd_launch_make(64, 100);
  CHECK_EQUAL(gputd_workgroups_per_unit(st, &launch), 10);
  gputd_launch_set(&launch, GPUTD_LDS, 20000);
  CHECK_EQUAL(gputd_workgroups_per_unit(st, &launch), 3);
  gputd_subtarget_destroy(st);

  /* Whichever fact is left out, the message names it. */
  for (size_t i = 0; facts[i].field; i++) {
    gputd_fact kept = facts[i];
    facts[i] = (gputd_fact){"units", "1"};
    check_refused(DESCRIBE(.base = "intel", .facts = facts), kept.field);
    facts[i] = kept;
  }
}

static void check_mistakes(void) {
  check_refused(NULL, "GPUTD_DESCRIPTION_HEADER");
  check_refused(&(gputd_description){.name = "mine", .base = "gfx900"}, "GPUTD_DESCRIPTION_HEADER");
  check_refused(&(gputd_description){.version = 2, .size = 1000}, "'version' is 2");
  check_refused(&(gputd_description){GPUTD_DESCRIPTION_HEADER, .name = "a\"b"}, "'name'");
  check_refused(DESCRIBE(.base = NULL), "needs a 'base'");
  check_refused(DESCRIBE(.base = "gfx9999"), "unknown processor");
  check_refused(DESCRIBE(.base = "amdgcn", .features = "+wavefrontsize64"), "needs a value for");
  check_refused(DESCRIBE(.base = "sm_80", GIVEN({"simd-widht", "8"})), "did you mean 'simd-width'");
  check_refused(DESCRIBE(.base = "sm_80", GIVEN({"simd-width", "0"})), "'simd-width' must be");
  check_refused(DESCRIBE(.base = "sm_80", GIVEN({"simd-width", NULL})), "a name and a value");
  check_refused(DESCRIBE(.base = "sm_80", GIVEN({"units", "1"}, {"units", "2"})), "'units' twice");
  check_refused(DESCRIBE(.base = "sm_80", GIVEN({"level", "native"})), "cannot change the 'level'");
  check_refused(DESCRIBE(.base = "sm_80", GIVEN({"reg-granule", "1024"})),
                "cannot exceed 'regs-per-simd'");
  check_refused(DESCRIBE(.base = "sm_80", GIVEN({"sgprs-per-simd", "800"})), "'sgpr-granule'");
  check_refused(DESCRIBE(.base = "gfx900", GIVEN({"wave-size", "32"})), "'wave-size' of 64");
  check_refused(DESCRIBE(.base = "gfx900", GIVEN({"max-regs-per-wave", "512"})), "at most 256");
}

int main(void) {
  check_from_a_processor();
  check_from_a_family();
  check_mistakes();
  return 0;
}
