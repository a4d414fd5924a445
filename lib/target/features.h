/* Sets of features, and llc's -mattr strings. */
#ifndef GPUTD_TARGET_FEATURES_H
#define GPUTD_TARGET_FEATURES_H

#include "target/tables.h"

#include <gputd/status.h>

typedef struct FeatureSet {
  uint64_t words[(NUM_FEATURES + 63) / 64];
} FeatureSet;

static inline bool feature_set_has(const FeatureSet *set, Feature feature) {
  return set->words[feature / 64] >> (feature % 64) & 1;
}

/* Changes one bit, whatever it implies. */
static inline void feature_set_put(FeatureSet *set, Feature feature, bool on) {
  uint64_t bit = UINT64_C(1) << (feature % 64);
  set->words[feature / 64] = on ? set->words[feature / 64] | bit : set->words[feature / 64] & ~bit;
}

static inline bool family_knows(Family family, Feature feature) {
  unsigned families = gt_features[feature].families;
  return families ? families & FAMILY_BIT(family) : family == FAMILY_AMDGCN;
}

/* The features of a record and its bases, with all that they imply. */
FeatureSet gt_record_features(const Record *record);

/* Finds a feature by any of its names. With NO_FAMILY, every family's are searched. */
gputd_status gt_find_feature(const char *name, Family family, Feature *feature,
                             gputd_diagnostic *diagnostic);

/* What a feature string asked for in so many words. The last mention of a feature wins. */
typedef struct FeatureRequests {
  FeatureSet on, off;
} FeatureRequests;

/* As in LLVM, "+f" also adds what f implies, and "-f" also removes what implies f. */
gputd_status gt_apply_feature_string(FeatureSet *set, FeatureRequests *requests, Family family,
                                     const char *string, gputd_diagnostic *diagnostic);

#endif
