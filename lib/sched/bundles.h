/* List scheduling for a machine that issues bundles. The caller knows which nodes fit together. */
#ifndef GPUTD_SCHED_BUNDLES_H
#define GPUTD_SCHED_BUNDLES_H

#include "sched/graph.h"

typedef struct BundleRules {
  void *context;
  /* Adds the node to the open bundle, if it fits. */
  bool (*try_member)(void *context, uint32_t node);
  /* The bundle may be empty. Returns a node that has to start the next one, plus 1, or 0. */
  uint32_t (*close_bundle)(void *context);
  /* For a node on the memory or the branch pipe, which is never in a bundle. */
  void (*issue_alone)(void *context, uint32_t node);
} BundleRules;

/* An edge with no latency lets both its nodes be in one bundle. Without `reorders`, every node
 * issues by itself, in order. */
void gt_schedule_bundles(const SchedGraph *g, const BundleRules *rules, bool reorders,
                         Arena *scratch);

#endif
