/* The middle end. One walk copies structured code, and on the way folds branches, unrolls and
 * rotates loops, simplifies arithmetic, and forwards and hoists loads. Unrolling turns indexes into
 * constants, so arrays are split into values after it, and then a second walk cleans up.
 *
 * Inlining has come before, and "expand" hoists arithmetic later, when its cost is known. */
#include "opt/simplify/simplify.h"

#include "ir/intrinsics.h"
#include "opt/passes.h"

/* The walk recurses, so a deeper nest is left as it is. */
enum { DEEPEST_NEST = 256 };
/* The instructions that unrolling may add to a function. */
enum { MOST_GROWTH = 1 << 17 };

static bool asks_about_lanes(const Function *fn, gputd_intrinsic ballot) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      if (inst->op == OP_KNOWN_UNIFORM ||
          (inst->op == OP_INTRINSIC && inst->intrinsic == ballot && is_constant(use_of(inst, 0))))
        return true;
  return false;
}

static bool starts_with_every_lane(const Function *fn) {
  const KernelInfo *info = &fn->code.info;
  const uint32_t *size = info->required_workgroup_size;
  uint32_t items = size[0] * size[1] * size[2];
  return fn->is_kernel && info->uniform_workgroups && items && items % fn->st->wave_size == 0;
}

/* The blocks that no divergent branch leads to. */
static const bool *find_whole_waves(const Function *fn, Arena *scratch) {
  if (!starts_with_every_lane(fn))
    return NULL;
  bool *is_whole = NEW_UNINITIALIZED(scratch, bool, fn->blocks.count);
  is_whole[0] = true;
  for (uint32_t b = 1; b < fn->blocks.count; b++) {
    uint32_t before = pred_of(fn, b, 0);
    Value condition = 0;
    if (is_join(fn, b))
      before = fork_of(fn, b);
    else if (is_loop_exit(fn, b))
      before = preheader_of_exit(fn, b);
    else if (is_loop_header(fn, b))
      condition = condition_of(fn, latch_of(fn, b));
    else if (is_fork(fn, before))
      condition = condition_of(fn, before);
    is_whole[b] = is_whole[before] && uniformity_of(fn, condition) != DIVERGENT;
  }
  return is_whole;
}

static Value apply_identities(Emitter *e, const Expr *x) {
  bool is_float = has_trait(x->op, FLOAT) || x->op == OP_PK_FADD;
  return is_float ? gt_simplify_float(e, x) : gt_simplify_integer(e, x);
}

/* Returns what is left of `spare_size`. */
static uint64_t walk(Function *fn, Arena *scratch, uint64_t spare_size) {
  Simplifier s = {.e = {.fn = fn, .scratch = scratch, .lower = apply_identities},
                  .copies = NEW_ARRAY(scratch, Value, fn->values.count),
                  .loops = gt_summarize_loops(fn, scratch),
                  .ballot = gt_find_intrinsic_row("ballot"),
                  .memory = gt_new_known_memory(scratch),
                  .spare_size = spare_size};
  if (asks_about_lanes(fn, s.ballot)) {
    gt_find_uniformity(fn, scratch);
    s.has_every_lane = find_whole_waves(fn, scratch);
  }
  s.old = *fn;
  memset(&fn->values, 0, sizeof fn->values);
  memset(&fn->blocks, 0, sizeof fn->blocks);
  LIST_RESERVE(&fn->arena, fn->values, 2 * (size_t)s.old.values.count);
  LIST_RESERVE(&fn->arena, fn->blocks, s.old.blocks.count);
  gt_hash_reserve(&s.e.numbers, scratch, s.old.values.count);
  new_value(fn, 0, UNCLASSIFIED);
  gt_copy_function(&s);
  fn->location = 0;
  gt_remove_dead_code(fn, scratch);
  return s.spare_size;
}

void gt_simplify(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_STRUCTURED);
  if (!fn->simplifies || gt_deepest_nest(fn) > DEEPEST_NEST)
    return;
  gt_split_variables(fn, scratch);
  uint64_t spare_size = walk(fn, scratch, MOST_GROWTH);
  if (gt_split_variables(fn, scratch) && gt_deepest_nest(fn) <= DEEPEST_NEST)
    walk(fn, scratch, spare_size);
}
