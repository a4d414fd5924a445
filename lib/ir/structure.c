#include "ir/structure.h"

uint32_t gt_next_at_depth(const Function *fn, uint32_t b) {
  if (!block_at(fn, b)->succs[LANE].count || is_back_block(fn, b))
    return 0;
  if (is_fork(fn, b))
    return join_of(fn, b);
  uint32_t next = succ_of(fn, b, 0);
  if (is_loop_header(fn, next))
    return exit_of_loop(fn, next);
  return is_join(fn, next) ? 0 : next;
}

void gt_find_scopes(Function *fn) {
  for (uint32_t b = fn->blocks.count; b-- > 0;) {
    uint32_t next = gt_next_at_depth(fn, b);
    assert(!next || next > b);
    block_at(fn, b)->scope_end = next ? block_at(fn, next)->scope_end : b + 1;
  }
}

/* An open construct: the block that opened it, and the end of its first arm once that is known. */
typedef struct OpenRange {
  uint32_t first, then_end;
  bool is_loop;
} OpenRange;

typedef LIST(OpenRange) OpenRanges;

static bool has_preds(const Function *fn, uint32_t b, unsigned count, uint32_t first) {
  return block_at(fn, b)->preds[LANE].count == count && pred_of(fn, b, 0) == first;
}

/* Whether block `b` can come next, given the constructs that are open before it. */
static bool follows(const Function *fn, uint32_t b, OpenRanges *open, Arena *scratch) {
  const Block *previous = block_at(fn, b - 1);
  OpenRange *inner = open->count ? &LIST_LAST(*open) : NULL;
  if (previous->succs[LANE].count == 2) {
    if (succ_of(fn, b - 1, 0) != b || !has_preds(fn, b, 1, b - 1))
      return false;
    if (!is_back_block(fn, b))
      LIST_PUSH(scratch, *open, (OpenRange){.first = b - 1});
    return true;
  }
  if (previous->succs[LANE].count != 1)
    return false;
  uint32_t target = succ_of(fn, b - 1, 0);
  if (target < b) {
    if (!inner || !inner->is_loop || inner->first != target || b < 2)
      return false;
    open->count--;
    return has_preds(fn, b, 1, b - 2) && is_latch(fn, b - 2);
  }
  if (target > b) {
    if (!inner || inner->is_loop || inner->then_end)
      return false;
    inner->then_end = b - 1;
    return has_preds(fn, b, 1, inner->first);
  }
  if (is_loop_header(fn, b)) {
    LIST_PUSH(scratch, *open, (OpenRange){.first = b, .is_loop = true});
    return true;
  }
  if (has_preds(fn, b, 1, b - 1))
    return true;
  if (!inner || !inner->then_end)
    return false;
  open->count--;
  return has_preds(fn, b, 2, inner->then_end);
}

uint32_t gt_find_unstructured_block(const Function *fn, Arena *scratch) {
  OpenRanges open = {0};
  uint32_t last = fn->blocks.count - 1;
  for (uint32_t b = 1; b <= last; b++)
    if (!follows(fn, b, &open, scratch))
      return b;
  return open.count || block_at(fn, last)->succs[LANE].count ? last : last + 1;
}

uint32_t *gt_find_preheaders(const Function *fn, Arena *scratch) {
  assert(is_structured(fn));
  uint32_t *preheaders = NEW_ARRAY(scratch, uint32_t, fn->blocks.count);
  for (uint32_t b = 1; b < fn->blocks.count; b++) {
    uint32_t beside = is_loop_exit(fn, b) ? preheader_of_exit(fn, b) : b - 1;
    preheaders[b] = is_loop_header(fn, b) ? b : preheaders[beside];
  }
  return preheaders;
}

uint32_t gt_deepest_nest(const Function *fn) {
  uint32_t depth = 1, deepest = 1;
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    if (is_loop_exit(fn, b) || is_join(fn, b))
      depth--;
    if (is_loop_header(fn, b))
      depth++;
    if (is_fork(fn, b))
      depth++;
    deepest = MAX(deepest, depth);
  }
  assert(depth == 1 && "every construct closes");
  return deepest;
}
