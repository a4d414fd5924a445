/* Finds the name that someone probably meant. Allocates nothing. */
#ifndef GPUTD_SUPPORT_SUGGEST_H
#define GPUTD_SUPPORT_SUGGEST_H

/* Start one as `(Suggestion){.typed = text}`, then offer every valid name. */
typedef struct Suggestion {
  const char *typed;
  const char *best;  /* NULL while nothing is near enough. The first of equals wins. */
  unsigned distance; /* Only its order has a meaning. */
  char hint[96];
} Suggestion;

void gt_suggest_offer(Suggestion *suggestion, const char *name);
/* "; did you mean 'NAME'?", or "" when nothing was near: the end of an error message. */
const char *gt_suggest_hint(Suggestion *suggestion);

#endif
