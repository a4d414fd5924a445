#include "sim/dataflow.h"

/* Paths take turns, so that a long one does not hide a short loop. A search ends after MAX_STEPS in
 * all, and much sooner if the value decides nothing. */
enum { MAX_STEPS = 2048, MAX_UNDECIDED_STEPS = 96, STEPS_PER_TURN = 64 };
enum { MAX_TRAILS = 128, MAX_GUARDED_LOADS = 4 };

typedef struct RegisterSet {
  uint64_t words[MAX_FOLLOWED_REGISTERS / 64];
} RegisterSet;

typedef struct Marks {
  RegisterSet derived; /* From the value. */
  RegisterSet written;
  RegisterSet live_in;  /* Read before it was written. */
  RegisterSet computed; /* By arithmetic. */
  RegisterSet counted;  /* From a loop counter: a live-in register that got a computed value. */
} Marks;

/* The state on one path. It has no padding, so that trails compare as bytes. */
typedef struct Trail {
  Marks marks;
  uint32_t site;
  bool has_decided, has_stored;
  bool has_accessed, has_accessed_since_deciding;
  uint64_t laps; /* 1 once it has come back to the origin. */
} Trail;

/* Each of these holds on some path. */
typedef struct Uses {
  bool is_read, is_narrowed;
  bool is_lost;     /* The search gave up while the value was still live. */
  bool escapes;     /* Into memory or an address. */
  bool is_combined; /* With another variable. */
  bool is_returned; /* Straight away, as by a library's atomic_load. */
  bool decides, is_polled, is_fenced, is_checked, guards_atomic;
  uint32_t guarded_loads[MAX_GUARDED_LOADS], num_guarded_loads;
} Uses;

typedef struct KnownNode {
  FlowNode node;
  Role role;
  bool has_role;
} KnownNode;

typedef struct UseSearch {
  Workgroup *group;
  Trail *trails;
  uint32_t origin;
  unsigned num_trails, steps;
  Uses uses;
} UseSearch;

static bool has(const RegisterSet *set, unsigned reg) {
  return set->words[reg % MAX_FOLLOWED_REGISTERS / 64] >> reg % 64 & 1;
}

static void assign(RegisterSet *set, unsigned reg, bool value) {
  uint64_t *word = &set->words[reg % MAX_FOLLOWED_REGISTERS / 64];
  *word = (*word & ~(UINT64_C(1) << reg % 64)) | (uint64_t)value << reg % 64;
}

static bool is_empty(const RegisterSet *set) {
  uint64_t any = 0;
  for (unsigned i = 0; i < COUNT_OF(set->words); i++)
    any |= set->words[i];
  return !any;
}

static unsigned end_of(Registers range) {
  return (unsigned)range.first + range.count;
}

/* How many of these operands have a register in the set. */
static unsigned count_in(const RegisterSet *set, const Registers *operands, unsigned count) {
  unsigned found = 0;
  for (unsigned i = 0; i < count; i++) {
    bool is_in = false;
    for (unsigned reg = operands[i].first; reg < end_of(operands[i]); reg++)
      is_in |= has(set, reg);
    found += is_in;
  }
  return found;
}

static KnownNode *known_node(const Workgroup *group, uint32_t site) {
  CodeCache *code = group->launch->code;
  KnownNode *known = site_value(&code->nodes, site);
  if (known)
    return known;
  known = NEW(&code->arena, KnownNode);
  group->executor->find_node(group->executor, site, &known->node);
  return gt_site_map_add(&code->arena, &code->nodes, site, known);
}

static const FlowNode *node_at(const UseSearch *s, uint32_t site) {
  static const FlowNode nowhere = {.effect = EFFECT_UNKNOWN};
  return site < s->group->executor->num_sites ? &known_node(s->group, site)->node : &nowhere;
}

static void add_trail(UseSearch *s, const Trail *trail, uint32_t site) {
  if (s->num_trails == MAX_TRAILS) {
    s->uses.is_lost = true;
    return;
  }
  Trail *added = &s->trails[s->num_trails];
  *added = *trail;
  added->site = site;
  for (const Trail *other = s->trails; other < added; other++)
    if (other->site == site && memcmp(other, added, sizeof *added) == 0)
      return;
  s->num_trails++;
}

static void note_access(Uses *uses, Trail *trail, const FlowNode *node, bool reads_value) {
  bool is_guarded = trail->has_decided && !trail->has_accessed_since_deciding;
  if (is_guarded && node->effect == EFFECT_LOAD && uses->num_guarded_loads < MAX_GUARDED_LOADS)
    uses->guarded_loads[uses->num_guarded_loads++] = trail->site;
  uses->guards_atomic |=
      is_guarded && (node->effect == EFFECT_ATOMIC || node->effect == EFFECT_COMPARE_EXCHANGE);
  uses->is_checked |= reads_value && node->effect == EFFECT_COMPARE_EXCHANGE;
  uses->escapes |= reads_value;
  trail->has_stored |= node->effect == EFFECT_STORE || node->effect == EFFECT_BARRIER;
  trail->has_accessed = true;
  trail->has_accessed_since_deciding = trail->has_decided;
}

/* A wave that may skip a step of its counter may also ask again at the same address. */
static void write_results(Trail *trail, const FlowNode *node, const Marks *before,
                          bool is_derived) {
  Marks *marks = &trail->marks;
  bool is_certain = !node->effect && !node->is_partial && !is_derived;
  bool may_step = !(node->is_masked && trail->has_decided);
  bool is_counted = is_certain && count_in(&before->counted, node->reads, node->num_reads);
  bool is_computed =
      is_certain &&
      (node->copies ? count_in(&before->computed, node->reads, node->num_reads) : node->num_reads);
  for (unsigned i = 0; i < node->num_writes; i++) {
    for (unsigned reg = node->writes[i].first; reg < end_of(node->writes[i]); reg++) {
      assign(&marks->derived, reg, is_derived || (node->is_partial && has(&before->derived, reg)));
      assign(&marks->written, reg, true);
      assign(&marks->computed, reg, is_computed);
      assign(&marks->counted, reg,
             is_counted || (is_computed && may_step && has(&marks->live_in, reg)));
    }
  }
}

static void read_sources(Uses *uses, Trail *trail, const FlowNode *node, const Marks *before) {
  for (unsigned i = 0; i < node->num_reads; i++) {
    for (unsigned reg = node->reads[i].first; reg < end_of(node->reads[i]); reg++) {
      if (has(&before->written, reg))
        continue;
      if (has(&before->derived, reg))
        uses->is_narrowed |= node->narrows;
      else
        assign(&trail->marks.live_in, reg, true);
    }
  }
}

/* An address may be made before its counter steps, and then only a second lap shows it. */
static bool polls_again(Trail *trail, const FlowNode *node, const Marks *before) {
  bool is_settled = trail->laps || is_empty(&before->counted) ||
                    !count_in(&before->written, node->reads, node->num_address_reads);
  trail->laps = 1;
  return is_settled && !count_in(&before->counted, node->reads, node->num_address_reads);
}

static void take_step(UseSearch *s, Trail *trail, const FlowNode *node, const Marks *before) {
  Uses *uses = &s->uses;
  unsigned derived = count_in(&before->derived, node->reads, node->num_reads);
  if (trail->site == s->origin && trail->has_decided && !trail->has_stored)
    uses->is_polled |= polls_again(trail, node, before);
  read_sources(uses, trail, node, before);
  uses->is_read |= derived != 0;
  uses->is_combined |= derived && derived < node->num_reads && !node->joins_masks && !node->copies;
  if (node->effect == EFFECT_FENCE)
    uses->is_fenced |= !trail->has_accessed;
  else if (node->effect)
    note_access(uses, trail, node, derived);
  if (derived && node->decides)
    uses->decides = trail->has_decided = true;
  write_results(trail, node, before, derived);
}

static bool is_exhausted(const UseSearch *s, const Trail *trail) {
  if (s->uses.is_polled)
    return true;
  if (trail->has_decided && !trail->has_stored)
    return false;
  if (!trail->has_decided && s->uses.is_read &&
      (trail->has_stored || (s->steps > MAX_UNDECIDED_STEPS && !s->uses.decides)))
    return true;
  return trail->has_accessed && is_empty(&trail->marks.derived);
}

/* Goes on until the code branches, and leaves new paths there. */
static void follow(UseSearch *s, Trail trail) {
  Marks at_issue;
  const Marks *before = &trail.marks;
  for (unsigned steps = 0; !is_exhausted(s, &trail); steps++) {
    const FlowNode *node = node_at(s, trail.site);
    if (++s->steps > MAX_STEPS || node->effect == EFFECT_UNKNOWN || node->effect == EFFECT_RETURN) {
      bool is_alive = !is_empty(&trail.marks.derived);
      s->uses.is_lost |= is_alive;
      s->uses.is_returned |= is_alive && node->effect == EFFECT_RETURN && !trail.has_accessed;
      return;
    }
    if (node->is_with_next && before != &at_issue) {
      at_issue = trail.marks;
      before = &at_issue;
    }
    take_step(s, &trail, node, before);
    before = node->is_with_next ? before : &trail.marks;
    if (node->num_successors != 1 || node->successors[0] <= trail.site ||
        (steps >= STEPS_PER_TURN && !node->is_with_next)) {
      for (unsigned i = 0; i < node->num_successors; i++)
        add_trail(s, &trail, node->successors[i]);
      return;
    }
    trail.site = node->successors[0];
  }
}

/* Of one register that the site writes, or of them all if `only` is NULL. */
static Uses find_uses(Workgroup *group, uint32_t site, const Registers *only) {
  if (!group->trails)
    group->trails = NEW_UNINITIALIZED(&group->launch->run_arena, Trail, MAX_TRAILS);
  UseSearch s = {.group = group, .trails = group->trails, .origin = site};
  const FlowNode *node = node_at(&s, site);
  Trail start = {0};
  const Registers *results = only ? only : node->writes;
  unsigned num_results = only ? 1 : node->num_writes;
  for (unsigned i = 0; i < num_results; i++)
    for (unsigned reg = results[i].first; reg < end_of(results[i]); reg++)
      assign(&start.marks.derived, reg, true);
  if (is_empty(&start.marks.derived))
    return s.uses;
  add_trail(&s, &start, node->successors[0]);
  for (unsigned i = 0; i < s.num_trails; i++)
    follow(&s, s.trails[i]);
  return s.uses;
}

/* Compilers peel the first round off a loop. */
static bool starts_polling(Workgroup *group, const Uses *uses) {
  for (unsigned i = 0; i < uses->num_guarded_loads; i++)
    if (find_uses(group, uses->guarded_loads[i], NULL).is_polled)
      return true;
  return false;
}

static Role find_role(Workgroup *group, uint32_t site) {
  Uses uses = find_uses(group, site, NULL);
  bool is_load = known_node(group, site)->node.effect == EFFECT_LOAD;
  bool only_decides = uses.decides && !uses.escapes;
  if (!is_load && !uses.is_read && !uses.is_lost)
    return ROLE_UNUSED;
  if (is_load && uses.is_checked)
    return uses.is_polled ? ROLE_POLLED_GUESS : ROLE_GUESS;
  if (uses.is_polled || uses.is_returned || (is_load ? uses.is_fenced : only_decides) ||
      starts_polling(group, &uses))
    return ROLE_FLAG;
  if (only_decides && !uses.is_combined && uses.num_guarded_loads)
    return ROLE_TEST;
  return uses.guards_atomic ? ROLE_GUARD : ROLE_DATA;
}

Role gt_role_at(Workgroup *group, uint32_t site) {
  KnownNode *known = known_node(group, site);
  if (!known->has_role)
    known->role = find_role(group, site);
  known->has_role = true;
  return known->role;
}

Demand gt_demand_on(Workgroup *group, uint32_t site, unsigned reg) {
  Uses uses = find_uses(group, site, &(Registers){(uint16_t)reg, 1});
  return uses.is_narrowed ? DEMAND_PART : uses.is_read || uses.is_lost ? DEMAND_ALL : DEMAND_NONE;
}
