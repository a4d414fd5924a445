/* What a program may ask of the order of its instructions. They come in kinds, such as loads from
 * local memory, which a target numbers; a set of kinds has a bit for each. */
#ifndef GPUTD_SCHED_DIRECTIVES_H
#define GPUTD_SCHED_DIRECTIVES_H

#include "sched/graph.h"

enum { NUM_SCHED_KINDS = 16, ALL_SCHED_KINDS = (1 << NUM_SCHED_KINDS) - 1 };

/* With no size, a barrier that these kinds must not cross. With one, a group: that many earlier
 * instructions of these kinds are to come next, after those of the last group. */
typedef struct Directive {
  uint16_t kinds, size;
} Directive;

/* The part that a node plays. A directive has no kind. */
typedef struct SchedRole {
  uint16_t kind;
  Directive directive;
} SchedRole;

/* An order in which each group's members, and then its directive, come as early as they can. */
void gt_order_for_groups(const SchedGraph *g, const SchedRole *roles, Arena *scratch,
                         uint32_t *order);

/* Adds the edges of barriers to a graph as it is built. It starts as zeros. */
typedef struct Barriers {
  uint32_t last;                     /* A node, plus 1. */
  uint32_t of_kind[NUM_SCHED_KINDS]; /* The last that holds each kind, likewise. */
} Barriers;

/* For the newest node. `roles` has one for each node so far. */
void gt_add_barrier_order(SchedGraph *g, Barriers *barriers, const SchedRole *roles,
                          uint16_t kinds_held);

#endif
