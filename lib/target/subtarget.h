/* A resolved subtarget: every feature and field of one GPU, each a single load away. */
#ifndef GPUTD_TARGET_SUBTARGET_H
#define GPUTD_TARGET_SUBTARGET_H

#include "target/features.h"
#include "target/machine.h"
#include "target/names/target_id.h"

#include <gputd/target.h>

/* Marks the struct that lives in the storage of an opaque public type. */
#define OPAQUE_CONTENTS __attribute__((may_alias))

enum { MAX_PROCESSOR_NAME_BYTES = 48 };

/* It points only into the tables, so it can be copied. */
struct gputd_subtarget {
  /* Each row of td/fields.def is a member: st->wave_size, st->encoding, st->level, ...
   * One that the tables do not give is 0. Register counts are for this wave size. */
  union {
    struct {
      uint32_t no_field;
#define FIELD(member, ...) uint32_t member;
#include "td/fields.def"
    };
    uint32_t values[NUM_FIELDS];
  };
  uint8_t sources[NUM_FIELDS]; /* NO_SOURCE where a field is not described. */
  FeatureSet features;
  bool has_unaligned_mode_off; /* It is on unless the user says so, as under every HSA runtime. */
  Machine machine[1]; /* An array, so that it is used as a pointer and copied as a value. */

  TargetId id;
  char name[MAX_PROCESSOR_NAME_BYTES];     /* The processor's. */
  char own_name[MAX_PROCESSOR_NAME_BYTES]; /* An out-of-tree description's, or empty. */
  char target_id[MAX_PROCESSOR_NAME_BYTES + sizeof ":sramecc+:xnack+"];
  uint32_t elf_flags; /* The e_flags of a version 6 code object. */

  /* What an out-of-tree description or the user gave, which outlives every resolution. */
  uint32_t given_values[NUM_FIELDS];
  uint8_t given_sources[NUM_FIELDS];
};

static inline bool gt_has_feature(const gputd_subtarget *st, Feature feature) {
  return feature_set_has(&st->features, feature);
}

/* Whether it only mirrors the field `wave-size`. */
bool gt_is_wave_size_feature(Feature feature);

/* Code for "any" XNACK setting must be as careful as code for "on". */
static inline bool gt_xnack_may_be_on(const gputd_subtarget *st) {
  return st->id.xnack == SETTING_ON || st->id.xnack == SETTING_ANY;
}

static inline unsigned simds_per_unit(const gputd_subtarget *st) {
  return st->simds_per_cu * st->cus_per_unit;
}

/* The most private memory that one lane can have, spills included. */
static inline uint32_t gt_max_scratch_bytes(const gputd_subtarget *st) {
  return st->max_scratch_per_wave ? st->max_scratch_per_wave / st->wave_size : UINT32_MAX;
}

/* gputd_subtarget_create, into the caller's storage. */
gputd_status gt_subtarget_init(gputd_subtarget *st, const char *target, const char *features,
                               gputd_diagnostic *diagnostic);
/* Its three steps, between which an out-of-tree description adds its own facts. */
void gt_subtarget_start(gputd_subtarget *st, const TargetId *id);
gputd_status gt_subtarget_add_features(gputd_subtarget *st, const char *features,
                                       gputd_diagnostic *diagnostic);
gputd_status gt_subtarget_resolve(gputd_subtarget *st, gputd_diagnostic *diagnostic);
/* Hands a resolved subtarget to a caller of the public API. */
gputd_status gt_subtarget_publish(const gputd_subtarget *st, gputd_subtarget **subtarget,
                                  gputd_diagnostic *diagnostic);

/* Gives `device` the xnack and sramecc settings of `code`, where its own target ID leaves them
 * open. Fails with GPUTD_ERROR_UNSUPPORTED if the code does not run on it then. */
gputd_status gt_set_up_for_code(gputd_subtarget *device, const gputd_subtarget *code,
                                gputd_diagnostic *diagnostic);

/* The canonical name of the processor with this EF_AMDGPU_MACH, or NULL. */
const char *gt_processor_for_elf_mach(unsigned mach);

/* What llc prints as "; Occupancy:". `vgprs` includes AGPRs, and `sgprs` the extras. */
unsigned gt_llvm_occupancy(const gputd_subtarget *st, unsigned vgprs, unsigned sgprs,
                           unsigned lds_bytes, unsigned min_workgroup, unsigned max_workgroup);

/* What a wave takes of its SIMD's SGPRs, where they are shared. LLVM counts less. */
static inline uint64_t gt_allocated_sgprs(const gputd_subtarget *st, unsigned sgprs) {
  return align_up(MAX(sgprs, MAX(st->fixed_sgprs, 1)), st->sgpr_granule) + st->trap_sgprs;
}

#endif
