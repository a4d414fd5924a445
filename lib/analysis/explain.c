/* Puts an occupancy into words, in each vendor's own terms. */
#include "analysis/occupancy.h"

typedef struct Story {
  Writer out;
  const gputd_subtarget *st;
  const gputd_launch *launch;
  const Terms *terms;
  const char *unit;
  unsigned groups;
} Story;

static void separate(Story *story, const char *separator) {
  if (story->out.length)
    gt_write(&story->out, "%s", separator);
}

static bool binds(const Story *story, gputd_resource resource) {
  return gputd_workgroups_allowed_by(story->st, story->launch, resource) == story->groups;
}

/* "3 VGPRs", "1 byte of LDS". `qualifier` goes after the counted noun. */
static void write_amount(Story *story, gputd_resource resource, unsigned amount,
                         const char *qualifier) {
  const char *nouns[] = {[GPUTD_WORKGROUP_SIZE] = story->terms->work_item,
                         [GPUTD_REGS] = story->terms->reg,
                         [GPUTD_AGPRS] = "AGPR",
                         [GPUTD_SGPRS] = "SGPR",
                         [GPUTD_LDS] = "byte",
                         [GPUTD_BARRIERS] = "barrier"};
  gt_write(&story->out, "%u %s%s%s", amount, nouns[resource], plural(amount), qualifier);
  if (resource == GPUTD_LDS)
    gt_write(&story->out, " of %s", story->terms->lds);
}

static void write_waves(Story *story, double waves) {
  gt_write_decimal(&story->out, waves, 2);
  gt_write(&story->out, " %s%s", story->terms->wave, waves == 1 ? "" : "s");
}

static void explain_cap(Story *story, gputd_resource resource, unsigned cap) {
  bool is_per_wave = resource >= GPUTD_REGS && resource <= GPUTD_SGPRS;
  gt_write(&story->out, "it asks for ");
  write_amount(story, resource, asked(story->launch, resource), "");
  if (cap)
    gt_write(&story->out, ", and a %s on %s can have at most %u",
             is_per_wave ? story->terms->wave : story->terms->workgroup, story->st->name, cap);
  else
    gt_write(&story->out, ", and %s has none", story->st->name);
}

static void explain_shortage(Story *story, gputd_resource resource) {
  const gputd_subtarget *st = story->st;
  unsigned waves = waves_per_group(st, story->launch);
  unsigned each = gputd_allocated(st, story->launch, resource);
  if (resource == GPUTD_LDS || resource == GPUTD_BARRIERS) {
    gt_write(&story->out, "one %s takes ", story->terms->workgroup);
    write_amount(story, resource, each, "");
    gt_write(&story->out, ", and the whole %s has %u", story->unit,
             resource == GPUTD_LDS ? st->lds_per_unit : st->barriers_per_unit);
    return;
  }
  gt_write(&story->out, "a %s of %u is ", story->terms->workgroup,
           asked(story->launch, GPUTD_WORKGROUP_SIZE));
  write_waves(story, waves);
  gt_write(&story->out, ", but ");
  gputd_launch fewer = *story->launch;
  do
    gputd_launch_set(&fewer, GPUTD_WORKGROUP_SIZE, --waves * st->wave_size);
  while (waves > 0 && gputd_workgroups_allowed_by(st, &fewer, resource) == 0);
  if (resource != GPUTD_WAVE_SLOTS) {
    gt_write(&story->out, "at ");
    write_amount(story, resource, each, " each ");
  }
  if (resource == GPUTD_REGS && !gt_workgroup_regs_fit(st, story->launch))
    gt_write(&story->out, "one %s can have only %u", story->terms->workgroup, waves);
  else
    gt_write(&story->out, "one %s of %s holds only %u", story->unit, st->name, waves);
}

static void explain_refusal(Story *story) {
  if (!asked(story->launch, GPUTD_WORKGROUP_SIZE)) {
    gt_write(&story->out, "the %s is empty", story->terms->workgroup);
    return;
  }
  for (gputd_resource resource = 0; !story->groups && resource <= GPUTD_BARRIERS; resource++) {
    unsigned cap = gt_resource_cap(story->st, story->launch, resource);
    if (asked(story->launch, resource) > cap) {
      separate(story, "; ");
      explain_cap(story, resource, cap);
    }
  }
  for (gputd_resource resource = GPUTD_REGS; !story->groups && !story->out.length; resource++) {
    if (binds(story, resource))
      explain_shortage(story, resource);
  }
}

static void explain_next_step(Story *story) {
  gputd_launch better;
  if (!gputd_next_step(story->st, story->launch, &better))
    return;
  unsigned size = asked(&better, GPUTD_WORKGROUP_SIZE);
  if (size != asked(story->launch, GPUTD_WORKGROUP_SIZE))
    gt_write(&story->out, "a %s of %u", story->terms->workgroup, size);
  for (gputd_resource resource = GPUTD_REGS; resource <= GPUTD_BARRIERS; resource++) {
    unsigned saved = asked(story->launch, resource) - asked(&better, resource);
    if (saved) {
      separate(story, " and ");
      write_amount(story, resource, saved, resource == GPUTD_LDS ? " less" : " fewer");
    }
  }
  gt_write(&story->out, story->groups ? " gives " : " lets it launch, with ");
  write_waves(story, gputd_waves_per_simd(story->st, &better));
  if (story->groups) {
    gt_write(&story->out, ", up from ");
    gt_write_decimal(&story->out, gputd_waves_per_simd(story->st, story->launch), 2);
  }
}

static void explain_llvm_sgprs(Story *story) {
  const gputd_subtarget *st = story->st;
  unsigned with_trap = gputd_allocated(st, story->launch, GPUTD_SGPRS);
  unsigned without_trap = with_trap - st->trap_sgprs;
  if (st->sgprs_per_simd / without_trap > st->sgprs_per_simd / with_trap) {
    separate(story, "; ");
    gt_write(&story->out, "LLVM leaves out the trap handler's %u SGPRs", st->trap_sgprs);
  }
  unsigned sgprs = MAX(asked(story->launch, GPUTD_SGPRS), st->fixed_sgprs);
  if (gputd_get_occupancy_with_num_sgprs(st, sgprs) > st->sgprs_per_simd / without_trap) {
    separate(story, "; ");
    gt_write(&story->out, "LLVM's SGPR table ignores that %u are allocated as %u", sgprs,
             without_trap);
  }
}

static void explain_llvm_lds(Story *story) {
  const gputd_subtarget *st = story->st;
  unsigned bytes = asked(story->launch, GPUTD_LDS);
  unsigned llvm_groups = gputd_get_local_memory_size(st) / bytes;
  if (llvm_groups < story->groups) {
    separate(story, "; ");
    gt_write(&story->out, "LLVM counts %u of the %s's %u bytes of LDS",
             gputd_get_local_memory_size(st), story->unit, st->lds_per_unit);
  } else if (llvm_groups > story->groups && binds(story, GPUTD_LDS)) {
    separate(story, "; ");
    gt_write(&story->out, "LLVM does not round %u bytes of LDS up to the %u that are allocated",
             bytes, gputd_allocated(st, story->launch, GPUTD_LDS));
  }
}

static void explain_llvm(Story *story) {
  const gputd_subtarget *st = story->st;
  unsigned llvm = gputd_llvm_occupancy(st, story->launch);
  if (!llvm || llvm == gputd_waves_per_simd(st, story->launch))
    return;
  if (!story->groups) {
    gt_write(&story->out, "LLVM's occupancy does not ask whether a workgroup fits");
    return;
  }
  if (binds(story, GPUTD_SGPRS))
    explain_llvm_sgprs(story);
  if (asked(story->launch, GPUTD_LDS))
    explain_llvm_lds(story);
  if (llvm > st->max_waves_per_simd) {
    separate(story, "; ");
    gt_write(&story->out, "LLVM counts %u wave slots on a SIMD that has %u",
             gputd_get_max_waves_per_eu(st), st->max_waves_per_simd);
  }
  if (!story->out.length)
    gt_write(&story->out,
             "only whole workgroups are resident, and LLVM does not round down to them");
}

/* The fields that each resource's limit rests on. */
static const uint8_t limit_fields[GPUTD_NUM_RESOURCES][4] = {
    [GPUTD_WORKGROUP_SIZE] = {FIELD_max_workgroup_size},
    [GPUTD_REGS] = {FIELD_regs_per_simd, FIELD_reg_granule, FIELD_max_regs_per_workgroup},
    [GPUTD_SGPRS] = {FIELD_sgprs_per_simd, FIELD_trap_sgprs},
    [GPUTD_LDS] = {FIELD_lds_per_unit, FIELD_max_lds_per_workgroup, FIELD_lds_granule},
    [GPUTD_BARRIERS] = {FIELD_barriers_per_unit},
    [GPUTD_WAVE_SLOTS] = {FIELD_max_waves_per_simd},
    [GPUTD_WORKGROUP_SLOTS] = {FIELD_max_workgroups_per_unit},
};

static void note_estimates(Story *story) {
  for (gputd_resource resource = 0; resource < GPUTD_NUM_RESOURCES; resource++) {
    if (!gputd_is_limiter(story->st, story->launch, resource))
      continue;
    for (const uint8_t *field = limit_fields[resource]; *field; field++) {
      if (gt_sources[story->st->sources[*field]].is_estimate) {
        separate(story, "\n");
        gt_write(&story->out, "this rests on an estimate: %s = %u", gt_fields[*field].key,
                 story->st->values[*field]);
      }
    }
  }
}

static void note_conditions(Story *story) {
  const gputd_subtarget *st = story->st;
  if (st->default_lds_per_workgroup &&
      asked(story->launch, GPUTD_LDS) > st->default_lds_per_workgroup) {
    separate(story, "\n");
    gt_write(&story->out, "over %u bytes, %s must be dynamic and the host must opt in to it",
             st->default_lds_per_workgroup, story->terms->lds);
  }
  unsigned regs = gputd_allocated(st, story->launch, GPUTD_REGS);
  if (gt_has_feature(st, FEATURE_LARGE_GRF_SUPPORT) && regs == st->max_regs_per_wave) {
    separate(story, "\n");
    gt_write(&story->out, "this is large-GRF mode, which halves the threads");
  }
  double waves = gputd_waves_per_simd(st, story->launch);
  if (st->max_waves_per_slice && waves * st->units_per_slice > st->max_waves_per_slice) {
    separate(story, "\n");
    gt_write(&story->out, "the %u %ss of a shader engine share %u wave slots, so they average ",
             st->units_per_slice, story->unit, st->max_waves_per_slice);
    write_waves(story, (double)st->max_waves_per_slice / st->units_per_slice);
    gt_write(&story->out, " at most");
  }
}

size_t gputd_explain_occupancy(const gputd_subtarget *st, const gputd_launch *launch,
                               gputd_topic topic, char *buffer, size_t size) {
  Story story = {
      .out = writer_for(buffer, size),
      .st = st,
      .launch = launch,
      .terms = &gt_terms[st->family],
      .unit = choice_name(FIELD_unit_name, st->unit_name),
      .groups = gputd_workgroups_per_unit(st, launch),
  };
  switch (topic) {
  case GPUTD_EXPLAIN_REFUSAL:
    explain_refusal(&story);
    break;
  case GPUTD_EXPLAIN_NEXT_STEP:
    explain_next_step(&story);
    break;
  case GPUTD_EXPLAIN_LLVM:
    explain_llvm(&story);
    break;
  case GPUTD_EXPLAIN_NOTES:
    if (story.groups)
      note_conditions(&story);
    note_estimates(&story);
    break;
  }
  return story.out.length;
}
