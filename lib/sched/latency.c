/* Top-down list scheduling against a clock. Among the nodes that would not stall, it takes the one
 * with the most memory latency still behind it; ties keep the source order. The oldest unscheduled
 * node, the head, may always go. Any other may go only if the registers it takes leave room for
 * what the source order will need before reaching it. */
#include "sched/graph.h"
#include "sched/ready_set.h"

enum { CHUNK = 16, LONG_LATENCY_CYCLES = 16 };

typedef struct TimedNode {
  uint32_t first_succ, preds_left, ready_cycle;
  uint32_t urgency;               /* The long latencies on the worst chain that starts here. */
  uint32_t most_urgent_from_here; /* Among this node and all later ones. */
  uint32_t height_cycles;         /* Of the longest chain that starts here. */
  bool done;
} TimedNode;

typedef struct TopDownScheduler {
  const SchedGraph *g;
  TimedNode *nodes;
  SchedEdge *succs;
  uint32_t *uses_left;
  uint64_t *ready;
  Demand *before, *chunk_peak; /* In source order: before each node, and for every CHUNK nodes. */
  Demand budget, pressure;
  bool is_roomy; /* No order can exceed the budget, so the pressure is not followed. */
  uint32_t head, cycle, pipe_free_cycle[NUM_PIPES];
} TopDownScheduler;

static const SchedInfo *info_of_node(const TopDownScheduler *s, uint32_t node) {
  return &s->g->machine->classes[s->g->nodes.items[node].sched_class];
}

/* What scheduling a node now would add. */
static inline Demand growth_of(const TopDownScheduler *s, uint32_t node) {
  const SchedGraph *g = s->g;
  Demand growth = {0};
  FOR_EACH_OF_NODE (i, g, node, first_def) {
    const SchedValue *value = &g->values.items[g->defs.items[i]];
    growth.in[value->rc] += value->num_uses ? value->size : 0;
  }
  FOR_EACH_OF_NODE (i, g, node, first_use) {
    const SchedValue *value = &g->values.items[g->uses.items[i]];
    growth.in[value->rc] -= s->uses_left[g->uses.items[i]] == 1 ? value->size : 0;
  }
  return growth;
}

static void account_for(TopDownScheduler *s, uint32_t node) {
  const SchedGraph *g = s->g;
  FOR_EACH_OF_NODE (i, g, node, first_def) {
    const SchedValue *value = &g->values.items[g->defs.items[i]];
    s->pressure.in[value->rc] += value->num_uses ? value->size : 0;
  }
  FOR_EACH_OF_NODE (i, g, node, first_use) {
    const SchedValue *value = &g->values.items[g->uses.items[i]];
    assert(s->uses_left[g->uses.items[i]]);
    s->pressure.in[value->rc] -= --s->uses_left[g->uses.items[i]] ? 0 : value->size;
  }
}

static void restart_pressure(TopDownScheduler *s) {
  s->pressure = s->g->at_start;
  for (uint32_t i = 0; i < s->g->values.count; i++)
    s->uses_left[i] = s->g->values.items[i].num_uses;
}

static void measure_source_order(TopDownScheduler *s, Arena *scratch) {
  s->before = NEW_UNINITIALIZED(scratch, Demand, s->g->num_nodes);
  s->chunk_peak = NEW_ARRAY(scratch, Demand, s->g->num_nodes / CHUNK + 1);
  restart_pressure(s);
  for (uint32_t node = 0; node < s->g->num_nodes; node++) {
    for (unsigned rc = 0; rc < s->g->num_classes; rc++)
      s->before[node].in[rc] = s->pressure.in[rc];
    account_for(s, node);
    Demand *peak = &s->chunk_peak[node / CHUNK];
    for (unsigned rc = 0; rc < s->g->num_classes; rc++)
      peak->in[rc] = MAX(peak->in[rc], s->pressure.in[rc]);
  }
  restart_pressure(s);
}

/* Builds the successor lists, and the urgencies with them, from the last node to the first. */
static void link_successors(const TopDownScheduler *s) {
  const SchedGraph *g = s->g;
  for (uint32_t i = 0; i < g->preds.count; i++)
    s->nodes[g->preds.items[i].node].first_succ++;
  for (uint32_t node = 1; node <= g->num_nodes; node++)
    s->nodes[node].first_succ += s->nodes[node - 1].first_succ;
  for (uint32_t node = g->num_nodes; node-- > 0;) {
    TimedNode *state = &s->nodes[node];
    state->most_urgent_from_here = MAX(state->urgency, state[1].most_urgent_from_here);
    FOR_EACH_OF_NODE (i, g, node, first_pred) {
      SchedEdge edge = g->preds.items[i];
      TimedNode *pred = &s->nodes[edge.node];
      s->succs[--pred->first_succ] = (SchedEdge){node, edge.latency_cycles};
      uint32_t wait = edge.latency_cycles > LONG_LATENCY_CYCLES ? edge.latency_cycles : 0;
      pred->urgency = MAX(pred->urgency, state->urgency + wait);
      pred->height_cycles = MAX(pred->height_cycles, state->height_cycles + edge.latency_cycles);
      state->preds_left++;
    }
    if (!state->preds_left)
      flip_ready(s->ready, node);
  }
}

static bool fits_budget(const TopDownScheduler *s, uint32_t node) {
  Demand growth = growth_of(s, node);
  for (unsigned rc = 0; rc < s->g->num_classes; rc++) {
    if (growth.in[rc] <= 0)
      continue;
    int32_t peak = s->before[s->head].in[rc];
    for (uint32_t chunk = s->head / CHUNK; chunk <= node / CHUNK; chunk++)
      peak = MAX(peak, s->chunk_peak[chunk].in[rc]);
    int32_t rise = peak - s->before[s->head].in[rc];
    if (s->pressure.in[rc] + growth.in[rc] + rise > s->budget.in[rc])
      return false;
  }
  return true;
}

static uint32_t issue_cycle(const TopDownScheduler *s, uint32_t node) {
  uint32_t cycle = MAX(s->cycle, s->nodes[node].ready_cycle);
  return MAX(cycle, s->pipe_free_cycle[info_of_node(s, node)->pipe]);
}

/* A short stall is worth taking on the way to a load. */
static bool is_better(const TopDownScheduler *s, uint32_t node, uint32_t cycle, uint32_t best,
                      uint32_t best_cycle) {
  uint32_t urgency = s->nodes[node].urgency, best_urgency = s->nodes[best].urgency;
  if (urgency > best_urgency)
    return cycle <= best_cycle + LONG_LATENCY_CYCLES;
  return cycle + (urgency < best_urgency ? LONG_LATENCY_CYCLES : 0) < best_cycle;
}

/* Its result would only hold a register that a longer chain could use. */
static bool is_premature(const TopDownScheduler *s, uint32_t node) {
  enum { NEAR = 24, SPARE_CYCLES = 128 };
  return node > s->head + NEAR && !s->nodes[node].urgency &&
         s->nodes[node].height_cycles + SPARE_CYCLES < s->nodes[s->head].height_cycles;
}

static uint32_t pick(const TopDownScheduler *s) {
  enum { MAX_CANDIDATES = 32 };
  uint32_t best = s->head, best_cycle = issue_cycle(s, best), left = MAX_CANDIDATES;
  /* Hash functions have independent chains of thousands of instructions, one after the other. */
  uint32_t end = MIN(s->g->num_nodes, s->head + 16 * SCHED_WINDOW);
  FOR_EACH_READY (node, s->ready, s->head + 1, end) {
    if (best_cycle == s->cycle && s->nodes[best].urgency >= s->nodes[node].most_urgent_from_here)
      break;
    uint32_t cycle = issue_cycle(s, node);
    if (is_better(s, node, cycle, best, best_cycle) && !is_premature(s, node) &&
        (s->is_roomy || fits_budget(s, node))) {
      best = node;
      best_cycle = cycle;
    }
    if (--left == 0)
      break;
  }
  return best;
}

static void issue(TopDownScheduler *s, uint32_t node) {
  assert(!s->nodes[node].done && !s->nodes[node].preds_left && "only a ready node issues");
  const SchedInfo *info = info_of_node(s, node);
  uint32_t cycle = issue_cycle(s, node);
  s->cycle = cycle + (info->busy_cycles ? s->g->machine->issue_cycles : 0);
  s->pipe_free_cycle[info->pipe] = cycle + info->busy_cycles;
  if (!s->is_roomy)
    account_for(s, node);
  s->nodes[node].done = true;
  flip_ready(s->ready, node);
  for (uint32_t i = s->nodes[node].first_succ; i < s->nodes[node + 1].first_succ; i++) {
    TimedNode *succ = &s->nodes[s->succs[i].node];
    succ->ready_cycle = MAX(succ->ready_cycle, cycle + s->succs[i].latency_cycles);
    if (--succ->preds_left == 0)
      flip_ready(s->ready, s->succs[i].node);
  }
  while (s->nodes[s->head].done)
    s->head++;
}

static TopDownScheduler start(const SchedGraph *g, Arena *scratch) {
  TopDownScheduler s = {.g = g,
                        .nodes = NEW_ARRAY(scratch, TimedNode, g->num_nodes + 1),
                        .succs = NEW_UNINITIALIZED(scratch, SchedEdge, g->preds.count),
                        .uses_left = NEW_UNINITIALIZED(scratch, uint32_t, g->values.count),
                        .ready = NEW_ARRAY(scratch, uint64_t, g->num_nodes / 64 + 1)};
  link_successors(&s);
  return s;
}

static bool has_room_for_all(const SchedGraph *g, Demand budget) {
  Demand all = g->at_start;
  for (uint32_t i = 0; i < g->defs.count; i++)
    all.in[g->values.items[g->defs.items[i]].rc] += g->values.items[g->defs.items[i]].size;
  for (unsigned rc = 0; rc < g->num_classes; rc++)
    if (all.in[rc] > budget.in[rc])
      return false;
  return true;
}

void gt_order_for_latency(const SchedGraph *g, Demand budget, Arena *scratch, uint32_t *order) {
  TopDownScheduler s = start(g, scratch);
  s.budget = budget;
  s.is_roomy = has_room_for_all(g, budget);
  if (!s.is_roomy)
    measure_source_order(&s, scratch);
  for (uint32_t i = 0; i < g->num_nodes; i++) {
    order[i] = pick(&s);
    issue(&s, order[i]);
  }
}

static uint32_t pick_releasing(const TopDownScheduler *s, unsigned rc) {
  enum { MAX_CANDIDATES = 24 };
  uint32_t end = MIN(s->g->num_nodes, s->head + 4 * SCHED_WINDOW), left = MAX_CANDIDATES;
  FOR_EACH_READY (node, s->ready, s->head, end) {
    if (growth_of(s, node).in[rc] <= 0)
      return node;
    if (--left == 0)
      break;
  }
  return s->head;
}

void gt_order_for_early_release(const SchedGraph *g, unsigned rc, Arena *scratch, uint32_t *order) {
  TopDownScheduler s = start(g, scratch);
  restart_pressure(&s);
  for (uint32_t i = 0; i < g->num_nodes; i++) {
    order[i] = pick_releasing(&s, rc);
    issue(&s, order[i]);
  }
}
