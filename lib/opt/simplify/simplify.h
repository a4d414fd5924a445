/* The pass "simplify": the middle end, for code that has been through none. */
#ifndef GPUTD_OPT_SIMPLIFY_SIMPLIFY_H
#define GPUTD_OPT_SIMPLIFY_SIMPLIFY_H

#include "ir/aliasing.h"
#include "ir/emit.h"
#include "ir/structure.h"

/* What is in a loop, those within it included. */
typedef struct LoopSummary {
  uint32_t size;
  MemoryRegions written;
  bool uses_private_memory;
  enum { UNROLL_IF_SHORT, UNROLL_NEVER, UNROLL_IF_POSSIBLE } hint; /* Its own. */
} LoopSummary;

/* The innermost loop of the copy that is still open. */
typedef struct OpenLoop {
  uint32_t header; /* 0 for none. */
  uint32_t open_ifs;
  uint32_t hoisted_dwords;
  MemoryRegions written;
} OpenLoop;

typedef struct KnownCondition {
  Value condition;
  bool holds;
} KnownCondition;

typedef struct KnownMemory KnownMemory;

/* The function is built anew from `old`, so that any part can be left out or repeated. */
typedef struct Simplifier {
  Emitter e;
  Function old;
  Value *copies;              /* For each old value: its latest copy. */
  const LoopSummary *loops;   /* By old header. */
  const bool *has_every_lane; /* By old block. NULL if nothing asks. */
  gputd_intrinsic ballot;
  IndexList in_scope;              /* The new blocks whose values can be used here. */
  LIST(KnownCondition) conditions; /* Of the open ifs. */
  OpenLoop loop;
  KnownMemory *memory;
  uint64_t spare_size; /* What unrolling may still add. */
} Simplifier;

static inline Value copy_of(const Simplifier *s, Value old) {
  assert(is_constant(old) || s->copies[old]);
  return is_constant(old) ? old : s->copies[old];
}

/* copy.c */

void gt_copy_function(Simplifier *s);

/* instructions.c */

/* All but the phis and the branch of an old block. */
void gt_copy_instructions(Simplifier *s, uint32_t old_block);
/* A condition's copy, or what the ifs around it have settled. */
Value gt_copy_condition(const Simplifier *s, Value old);

/* loops.c */

const LoopSummary *gt_summarize_loops(const Function *fn, Arena *scratch);
/* How many copies of its body replace an old loop at this point of the copy; 0 if it stays. */
uint32_t gt_plan_unrolling(Simplifier *s, uint32_t header);

/* memory.c */

KnownMemory *gt_new_known_memory(Arena *scratch);
void gt_forget_memory(Simplifier *s, MemoryRegions regions);
/* Takes a new instruction that is not pure, whose uses are set. It appends it and gives it results;
 * or else sets its results to values that it would have found. */
void gt_append_unless_known(Simplifier *s, Inst *inst, const Inst *old);

/* integers.c and floats.c: identities beyond those of gt_fold. Each gives a replacement, or 0. */

Value gt_simplify_integer(Emitter *e, const Expr *x);
Value gt_simplify_float(Emitter *e, const Expr *x);

#endif
