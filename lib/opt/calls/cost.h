/* When a call is worth inlining. A front end that inlines for reasons of its own asks this too. */
#ifndef GPUTD_OPT_CALLS_COST_H
#define GPUTD_OPT_CALLS_COST_H

#include "support/util.h"

typedef struct InlineCandidate {
  uint32_t size;     /* Of the function, in operations. */
  uint32_t num_uses; /* Its calls, and all else that keeps its own code alive. */
} InlineCandidate;

/* A call costs about as much as the first, with its waits, moves and saved registers. The second is
 * what all the copies of one function may add to a module. */
enum { CALL_COST = 40, MOST_GROWTH = 1000 };

static inline bool is_worth_inlining(InlineCandidate callee) {
  return callee.size <= CALL_COST || (uint64_t)callee.size * (callee.num_uses - 1) <= MOST_GROWTH;
}

/* What copies may add to one caller in all. Small functions that call each other several times
 * would grow exponentially. */
static inline uint64_t inlining_budget(uint32_t caller_size) {
  return 4 * (uint64_t)MOST_GROWTH + 8 * (uint64_t)caller_size;
}

#endif
