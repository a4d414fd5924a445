/* The figures are those of `gputd inspect`, whichever compiler made the object. */
#include "plugin/advice.h"

#include "support/util.h"

#include <stdio.h>

enum { LONGEST_TEXT = 512 };

typedef struct Subject {
  const Adviser *adviser;
  const gputd_artifact *artifact;
  size_t index;
  const gputd_subtarget *st;
  gputd_launch launch;
  char limiters[LONGEST_TEXT], next_step[LONGEST_TEXT];
} Subject;

static uint32_t fact(const Subject *s, gputd_kernel_fact which) {
  uint32_t value;
  gputd_artifact_fact(s->artifact, s->index, which, &value);
  return value;
}

static void find_limiters(Subject *s) {
  size_t length = 0;
  for (gputd_resource resource = 0; resource < GPUTD_NUM_RESOURCES; resource++)
    if (gputd_is_limiter(s->st, &s->launch, resource))
      length += (size_t)snprintf(s->limiters + length, LONGEST_TEXT - length, "%s%s",
                                 length ? " and " : "", gputd_resource_name(s->st, resource));
  if (!gputd_explain_occupancy(s->st, &s->launch, GPUTD_EXPLAIN_NEXT_STEP, s->next_step,
                               LONGEST_TEXT))
    gputd_explain_occupancy(s->st, &s->launch, GPUTD_EXPLAIN_REFUSAL, s->next_step, LONGEST_TEXT);
}

static void say(const Subject *s, const char *before, const char *key, const char *text) {
  if (*before)
    s->adviser->piece(s->adviser->context, NULL, before);
  s->adviser->piece(s->adviser->context, key, text);
}

static void say_number(const Subject *s, const char *before, const char *key, double number) {
  char text[32];
  snprintf(text, sizeof text, "%.10g", number);
  say(s, before, key, text);
}

static void remark(const Subject *s) {
  say(s, "", "Kernel", gputd_artifact_demangled_name(s->artifact, s->index));
  say(s, " on ", "Target", gputd_artifact_target(s->artifact, s->index));
  say_number(s, ": ", "VGPRs", fact(s, GPUTD_FACT_REGS));
  const char *unit = " VGPRs, ";
  if (fact(s, GPUTD_FACT_AGPRS)) {
    say_number(s, unit, "AGPRs", fact(s, GPUTD_FACT_AGPRS));
    unit = " AGPRs, ";
  }
  say_number(s, unit, "SGPRs", fact(s, GPUTD_FACT_SGPRS));
  say_number(s, " SGPRs, ", "LDSBytes", fact(s, GPUTD_FACT_LDS_BYTES));
  say_number(s, " bytes of LDS, ", "ScratchBytes", fact(s, GPUTD_FACT_SCRATCH_BYTES));
  say_number(s, " bytes of scratch; ", "WavesPerSIMD", gputd_waves_per_simd(s->st, &s->launch));
  say_number(s, " waves per SIMD in workgroups of ", "WorkgroupSize",
             gputd_launch_get(&s->launch, GPUTD_WORKGROUP_SIZE));
  say(s, ", limited by ", "Limiter", s->limiters);
  if (*s->next_step)
    say(s, "; ", "NextStep", s->next_step);
  s->adviser->end_remark(s->adviser->context, gputd_artifact_name(s->artifact, s->index));
}

static void warn(const Subject *s) {
  const Adviser *adviser = s->adviser;
  const char *symbol = gputd_artifact_name(s->artifact, s->index);
  const char *name = gputd_artifact_demangled_name(s->artifact, s->index);
  double waves = gputd_waves_per_simd(s->st, &s->launch);
  char text[4 * LONGEST_TEXT];
  if (waves < adviser->min_waves) {
    snprintf(text, sizeof text, "%.500s has %g waves per SIMD, fewer than %u, limited by %s%s%s",
             name, waves, adviser->min_waves, s->limiters, *s->next_step ? "; " : "", s->next_step);
    adviser->warn(adviser->context, symbol, "FewWaves", text);
  }
  bool is_dynamic = fact(s, GPUTD_FACT_HAS_DYNAMIC_STACK);
  if (adviser->warns_of_scratch && (fact(s, GPUTD_FACT_SCRATCH_BYTES) || is_dynamic)) {
    snprintf(text, sizeof text, "%.500s uses %u bytes of scratch for each work-item%s", name,
             fact(s, GPUTD_FACT_SCRATCH_BYTES), is_dynamic ? ", and a stack of unknown size" : "");
    adviser->warn(adviser->context, symbol, "Scratch", text);
  }
}

gputd_status gt_advise(const Adviser *adviser, const void *object, size_t size,
                       gputd_diagnostic *diagnostic) {
  gputd_artifact *artifact = NULL;
  gputd_status status = gputd_artifact_create(&artifact, diagnostic);
  if (status == GPUTD_OK)
    status = gputd_artifact_read(artifact, object, size, diagnostic);
  for (size_t i = 0; status == GPUTD_OK && i < gputd_artifact_num_kernels(artifact); i++) {
    Subject s = {.adviser = adviser,
                 .artifact = artifact,
                 .index = i,
                 .st = gputd_artifact_subtarget(artifact, i),
                 .launch = gputd_artifact_launch(artifact, i)};
    if (!s.st)
      continue;
    find_limiters(&s);
    remark(&s);
    warn(&s);
  }
  gputd_artifact_destroy(artifact);
  return status;
}
