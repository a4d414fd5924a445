/* The rules that every description must keep, so that no query divides by zero or answers
 * nonsense. They hold for the tables, for out-of-tree descriptions and after every --set. */
#include "support/diagnostic.h"
#include "target/fields.h"
#include "target/subtarget.h"

typedef struct FieldPair {
  uint8_t first, second;
} FieldPair;

/* The first, if it is not 0, needs the second. */
static const FieldPair dependences[] = {
    {FIELD_sgprs_per_simd, FIELD_sgpr_granule},
    {FIELD_sgprs_per_simd, FIELD_max_sgprs},
    {FIELD_max_sgprs, FIELD_addressable_sgprs},
    {FIELD_workgroup_reg_granule, FIELD_wave_granule},
    {FIELD_max_regs_per_workgroup, FIELD_wave_granule},
    {FIELD_max_waves_per_slice, FIELD_units_per_slice},
    {FIELD_llvm_sgpr_step, FIELD_llvm_sgpr_min_waves},
};

/* The first cannot exceed the second. */
static const FieldPair bounds[] = {
    {FIELD_reg_granule, FIELD_regs_per_simd},
    {FIELD_reserved_regs, FIELD_regs_per_simd},
    {FIELD_min_segment_bytes, FIELD_segment_bytes},
    {FIELD_addressable_sgprs, FIELD_max_sgprs},
};

/* A required choice cannot be "none", and neither can a rate that every GPU has. */
static bool lacks(const gputd_subtarget *st, Field field) {
  if (!(gt_fields[field].flags & REQUIRED))
    return false;
  bool needs_value = gt_fields[field].type == VALUE_CHOICE || field == FIELD_trans_ratio ||
                     field == FIELD_int_mul_ratio;
  return needs_value ? !st->values[field] : !st->sources[field];
}

static gputd_status check_complete(const gputd_subtarget *st, gputd_diagnostic *diagnostic) {
  for (Field field = 1; field < NUM_FIELDS; field++) {
    if (lacks(st, field))
      return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "%s needs a value for '%s'", st->name,
                         gt_fields[field].key);
  }
  if (!st->reg_lane_bytes && !st->grf_bytes)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "%s needs a value for 'reg-lane-bytes' or 'grf-bytes'", st->name);
  if (gt_has_feature(st, FEATURE_FP64) && !st->fp64_ratio)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "%s has no FP64 rate; set 'fp64-ratio' instead of the feature", st->name);
  for (size_t i = 0; i < COUNT_OF(dependences); i++) {
    FieldPair pair = dependences[i];
    if (st->values[pair.first] && !st->values[pair.second])
      return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "with '%s', %s needs a value for '%s'",
                         gt_fields[pair.first].key, st->name, gt_fields[pair.second].key);
  }
  return GPUTD_OK;
}

static gputd_status check_bounds(const gputd_subtarget *st, gputd_diagnostic *diagnostic) {
  if (st->wave_size < st->min_wave_size || st->wave_size > st->max_wave_size) {
    char offered[32];
    Writer writer = writer_for(offered, sizeof offered);
    for (unsigned lanes = st->min_wave_size; lanes <= st->max_wave_size; lanes *= 2)
      gt_write(&writer, "%s%u", writer.length ? " or " : "", lanes);
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "%s has a 'wave-size' of %s, not %u",
                       st->name, offered, st->wave_size);
  }
  if (gt_has_feature(st, FEATURE_LARGE_GRF) && !gt_has_feature(st, FEATURE_LARGE_GRF_SUPPORT))
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "%s has no large-GRF mode", st->name);
  for (size_t i = 0; i < COUNT_OF(bounds); i++) {
    FieldPair pair = bounds[i];
    if (st->values[pair.first] > st->values[pair.second])
      return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "'%s' (%u) cannot exceed '%s' (%u)",
                         gt_fields[pair.first].key, st->values[pair.first],
                         gt_fields[pair.second].key, st->values[pair.second]);
  }
  return GPUTD_OK;
}

static gputd_status check_encodable(const gputd_subtarget *st, gputd_diagnostic *diagnostic) {
  for (Field field = 1; st->encoding && field < NUM_FIELDS; field++) {
    if (!(gt_fields[field].flags & ENCODED) || !st->given_sources[field])
      continue;
    uint32_t limit = gt_record_value(st->id.record, field);
    if (st->values[field] > limit)
      return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                         "the instruction encoding of %s keeps '%s' to at most %u", st->name,
                         gt_fields[field].key, limit);
  }
  return GPUTD_OK;
}

gputd_status gt_check_description(const gputd_subtarget *st, gputd_diagnostic *diagnostic) {
  gputd_status status = check_complete(st, diagnostic);
  if (status == GPUTD_OK)
    status = check_bounds(st, diagnostic);
  return status == GPUTD_OK ? check_encodable(st, diagnostic) : status;
}
