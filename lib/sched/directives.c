#include "sched/directives.h"

#include <string.h>

/* Barriers */

static void follow(SchedGraph *g, uint32_t node_plus_1) {
  if (node_plus_1)
    sched_add_order(g, node_plus_1 - 1, 0);
}

void gt_add_barrier_order(SchedGraph *g, Barriers *barriers, const SchedRole *roles,
                          uint16_t kinds_held) {
  uint32_t node = g->num_nodes - 1;
  if (roles[node].kind) {
    follow(g, barriers->of_kind[count_trailing_zeros(roles[node].kind)]);
    return;
  }
  follow(g, barriers->last);
  barriers->last = node + 1;
  for (unsigned left = kinds_held; left; left &= left - 1) {
    unsigned kind = count_trailing_zeros(left);
    for (uint32_t earlier = barriers->of_kind[kind]; earlier < node; earlier++)
      if (roles[earlier].kind == 1U << kind)
        sched_add_order(g, earlier, 0);
    barriers->of_kind[kind] = node + 1;
  }
}

/* Groups */

typedef struct Grouper {
  const SchedGraph *g;
  const SchedRole *roles;
  uint32_t *order, count;
  bool *is_placed;
  uint32_t *stack, *next_pred;
  uint32_t first_of_kind[NUM_SCHED_KINDS]; /* All of that kind before it are placed. */
} Grouper;

/* Places a node after all that it depends on. */
static void place(Grouper *p, uint32_t root) {
  uint32_t depth = 0;
  if (!p->is_placed[root])
    p->stack[depth++] = root;
  while (depth) {
    uint32_t node = p->stack[depth - 1];
    if (p->next_pred[node] == p->g->nodes.items[node + 1].first_pred) {
      p->is_placed[node] = true;
      p->order[p->count++] = node;
      depth--;
      continue;
    }
    uint32_t pred = p->g->preds.items[p->next_pred[node]++].node;
    if (!p->is_placed[pred])
      p->stack[depth++] = pred;
  }
}

/* The first node of these kinds that is not placed, or else `end`. */
static uint32_t next_member(Grouper *p, unsigned kinds, uint32_t end) {
  uint32_t first = end;
  for (; kinds; kinds &= kinds - 1) {
    unsigned kind = count_trailing_zeros(kinds);
    uint32_t *at = &p->first_of_kind[kind];
    while (*at < end && (p->is_placed[*at] || p->roles[*at].kind != 1U << kind))
      ++*at;
    first = MIN(first, *at);
  }
  return first;
}

void gt_order_for_groups(const SchedGraph *g, const SchedRole *roles, Arena *scratch,
                         uint32_t *order) {
  Grouper p = {.g = g,
               .roles = roles,
               .order = order,
               .is_placed = NEW_ARRAY(scratch, bool, g->num_nodes),
               .stack = NEW_UNINITIALIZED(scratch, uint32_t, g->num_nodes),
               .next_pred = NEW_UNINITIALIZED(scratch, uint32_t, g->num_nodes)};
  for (uint32_t node = 0; node < g->num_nodes; node++)
    p.next_pred[node] = g->nodes.items[node].first_pred;
  for (uint32_t node = 0; node < g->num_nodes; node++) {
    Directive directive = roles[node].directive;
    for (unsigned i = 0; i < directive.size && !p.is_placed[node]; i++)
      place(&p, next_member(&p, directive.kinds, node));
    if (!roles[node].kind)
      place(&p, node);
  }
  for (uint32_t node = 0; node < g->num_nodes; node++)
    place(&p, node);
  assert(p.count == g->num_nodes);
}
