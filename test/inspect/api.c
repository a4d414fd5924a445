/* Inspecting, checking and charting through the public headers alone. */
// RUN: inspect-api
#include "unit.h"

#include <gputd/chart.h>
#include <gputd/check.h>

static gputd_artifact *read_kernel(unsigned regs) {
  char text[256];
  int length = snprintf(text, sizeof text,
                        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n.amdhsa_kernel _Z1kPf\n"
                        ".amdhsa_next_free_vgpr %u\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n",
                        regs);
  gputd_artifact *artifact;
  CHECK_EQUAL(gputd_artifact_create(&artifact, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_artifact_read(artifact, text, (size_t)length, NULL), GPUTD_OK);
  return artifact;
}

static double waves_of(const gputd_artifact *artifact) {
  gputd_launch launch = gputd_artifact_launch(artifact, 0);
  return gputd_waves_per_simd(gputd_artifact_subtarget(artifact, 0), &launch);
}

static void test_artifact(void) {
  gputd_artifact *artifact = read_kernel(96);
  CHECK_EQUAL(gputd_artifact_read(artifact, "nothing", 7, NULL), GPUTD_ERROR_INVALID);
  CHECK_EQUAL(gputd_artifact_num_kernels(artifact), 1);
  CHECK_STRING(gputd_artifact_demangled_name(artifact, 0), "k(float*)");
  CHECK(!gputd_artifact_name(artifact, 1) && !gputd_artifact_subtarget(artifact, 1));
  uint32_t value;
  CHECK(gputd_artifact_fact(artifact, 0, GPUTD_FACT_SGPRS, &value) && value == 10);
  CHECK(!gputd_artifact_fact(artifact, 0, GPUTD_FACT_REG_SPILLS, &value));
  CHECK(waves_of(artifact) == 16);

  gputd_subtarget *device;
  CHECK_EQUAL(gputd_subtarget_create("gfx1102", NULL, &device, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_artifact_use_device(artifact, device, NULL), GPUTD_OK);
  gputd_subtarget_destroy(device);
  CHECK(gputd_artifact_objection(artifact, 0) && waves_of(artifact) == 10);
  gputd_artifact_set_launch(artifact, 64, 65536);
  CHECK(waves_of(artifact) == 1);
  gputd_artifact_destroy(artifact);
}

static void test_check(void) {
  gputd_artifact *before = read_kernel(96);
  gputd_artifact *after = read_kernel(97);
  const char *baseline;
  gputd_check *check;
  CHECK_EQUAL(gputd_artifact_write(before, GPUTD_REPORT_BASELINE, NULL, &baseline, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_check_create(&check, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_check_read_baseline(check, baseline, strlen(baseline), NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_check_run(check, before, NULL), GPUTD_OK);
  CHECK(gputd_check_passed(check) && !gputd_check_verdict(check, 0));
  CHECK_EQUAL(gputd_check_run(check, after, NULL), GPUTD_OK);
  gputd_artifact_destroy(before);
  gputd_artifact_destroy(after);
  CHECK(!gputd_check_passed(check));
  CHECK_EQUAL(gputd_check_verdict(check, 0), GPUTD_VERDICT_FAILED);
  CHECK_STRING(gputd_check_finding(check, 0, GPUTD_FINDING_MESSAGE), "waves per SIMD: 16 -> 12");
  gputd_check_destroy(check);
}

/* Bisection must find every step that trying each amount would. */
static void check_curve(const gputd_chart *chart, size_t curve, const gputd_subtarget *st,
                        gputd_launch launch, gputd_resource axis) {
  unsigned amount = 1;
  unsigned last;
  double waves;
  for (size_t step = 0; gputd_chart_step(chart, curve, axis, step, &last, &waves); step++) {
    for (; amount <= last; amount += axis == GPUTD_LDS ? 127 : 1) {
      gputd_launch_set(&launch, axis, amount);
      CHECK_THAT(gputd_waves_per_simd(st, &launch) == waves, "%s: %s %u", gputd_subtarget_name(st),
                 gputd_resource_name(st, axis), amount);
    }
  }
  CHECK(amount > 64);
}

static void test_chart(void) {
  static const char *const targets[GPUTD_CHART_MAX_CURVES] = {
      "gfx1100", "gfx942", "gfx600", "cypress", "sm_13", "sm_90", "gen9", "xe-hpc"};
  gputd_chart *chart;
  const char *text;
  CHECK_EQUAL(gputd_chart_create(&chart, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_chart_draw(chart, GPUTD_PICTURE_SVG, NULL, &text, NULL), GPUTD_ERROR_INVALID);
  gputd_launch launch = gputd_launch_make(128, 24);
  for (size_t i = 0; i < COUNT_OF(targets); i++) {
    gputd_subtarget *st;
    CHECK_EQUAL(gputd_subtarget_create(targets[i], NULL, &st, NULL), GPUTD_OK);
    CHECK_EQUAL(gputd_chart_add(chart, st, &launch, NULL), GPUTD_OK);
    check_curve(chart, i, st, launch, GPUTD_REGS);
    check_curve(chart, i, st, launch, GPUTD_LDS);
    check_curve(chart, i, st, launch, GPUTD_WORKGROUP_SIZE);
    if (i + 1 == COUNT_OF(targets))
      CHECK_EQUAL(gputd_chart_add(chart, st, &launch, NULL), GPUTD_ERROR_LIMIT);
    gputd_subtarget_destroy(st);
  }
  CHECK_EQUAL(gputd_chart_draw(chart, GPUTD_PICTURE_SVG, "a<b", &text, NULL), GPUTD_OK);
  CHECK(strstr(text, "a&lt;b") && strstr(text, "sm_90"));
  gputd_chart_destroy(chart);
}

int main(void) {
  test_artifact();
  test_check();
  test_chart();
  return 0;
}
