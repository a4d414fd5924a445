/* Top-down list scheduling that lets a node go early only if that takes no register. So a value's
 * users follow it as soon as they can, and the given order decides only what is started next. */
#include "sched/ready_set.h"
#include "sched/regions.h"

typedef struct Scheduler {
  const SchedGraph *g;
  uint32_t *uses_seen;
  uint32_t *first_succ, *succs, *preds_left;
  uint64_t *ready;
  Pressure pressure, free_up_to;
} Scheduler;

static void link_successors(const Scheduler *s) {
  const SchedGraph *g = s->g;
  for (uint32_t i = 0; i < g->preds.count; i++)
    s->first_succ[g->preds.items[i].node]++;
  for (uint32_t node = 1; node <= g->num_nodes; node++)
    s->first_succ[node] += s->first_succ[node - 1];
  for (uint32_t node = 0; node < g->num_nodes; node++) {
    FOR_EACH_OF_NODE (i, g, node, first_pred) {
      s->succs[--s->first_succ[g->preds.items[i].node]] = node;
      s->preds_left[node]++;
    }
    if (!s->preds_left[node])
      flip_ready(s->ready, node);
  }
}

static Pressure pressure_after(const Scheduler *s, uint32_t node) {
  const SchedGraph *g = s->g;
  Pressure after = s->pressure;
  FOR_EACH_OF_NODE (i, g, node, first_def) {
    const SchedValue *value = &g->values.items[g->defs.items[i]];
    after.in[value->file] += value->num_uses ? value->size : 0;
  }
  FOR_EACH_OF_NODE (i, g, node, first_use) {
    const SchedValue *value = &g->values.items[g->uses.items[i]];
    after.in[value->file] -=
        s->uses_seen[g->uses.items[i]] + 1 == value->num_uses ? value->size : 0;
  }
  return after;
}

static uint32_t pick(const Scheduler *s, uint32_t head) {
  enum { MAX_CANDIDATES = 64 };
  uint32_t end = MIN(s->g->num_nodes, head + 8 * SCHED_WINDOW), left = MAX_CANDIDATES;
  Pressure most = larger(s->pressure, s->free_up_to);
  for (uint32_t node = head; left-- && (node = next_ready(s->ready, node, end)) < end; node++)
    if (is_within(pressure_after(s, node), most))
      return node;
  return head;
}

static void issue(Scheduler *s, uint32_t node) {
  s->pressure = pressure_after(s, node);
  FOR_EACH_OF_NODE (i, s->g, node, first_use)
    s->uses_seen[s->g->uses.items[i]]++;
  flip_ready(s->ready, node);
  for (uint32_t i = s->first_succ[node]; i < s->first_succ[node + 1]; i++)
    if (--s->preds_left[s->succs[i]] == 0)
      flip_ready(s->ready, s->succs[i]);
}

void gt_order_eagerly(const SchedGraph *g, Pressure free_up_to, Arena *scratch, uint32_t *order) {
  uint32_t count = g->num_nodes;
  Scheduler s = {.g = g,
                 .uses_seen = NEW_ARRAY(scratch, uint32_t, g->values.count),
                 .first_succ = NEW_ARRAY(scratch, uint32_t, count + 1),
                 .succs = NEW_UNINITIALIZED(scratch, uint32_t, g->preds.count),
                 .preds_left = NEW_ARRAY(scratch, uint32_t, count),
                 .ready = NEW_ARRAY(scratch, uint64_t, count / 64 + 1),
                 .pressure = g->at_start,
                 .free_up_to = free_up_to};
  link_successors(&s);
  for (uint32_t at = 0, head = 0; at < count; at++) {
    head = next_ready(s.ready, head, count);
    order[at] = pick(&s, head);
    issue(&s, order[at]);
  }
}
