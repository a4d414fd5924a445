#include "object/dwarf/frames.h"

#include "object/dwarf/encoding.h"

typedef struct FrameFinder {
  Arena *arena;
  const Sources *sources;
  FrameNode *root, **nodes;
} FrameFinder;

/* Adds the range to the frame and to its callers. A frame that has no call, and is not the root's,
 * was inlined at an unknown place. */
static FrameNode *add_range(const FrameFinder *f, uint32_t frame, CodeRange range) {
  if (!frame || frame == f->root->frame)
    return f->root;
  Location call = source_location(f->sources, source_frame(f->sources, frame).call);
  FrameNode *caller = add_range(f, call.frame, range), *node = f->nodes[frame];
  if (!node) {
    node = f->nodes[frame] = NEW(f->arena, FrameNode);
    node->frame = frame;
    LIST_PUSH(f->arena, caller->callees, node);
  }
  if (node->ranges.count && LIST_LAST(node->ranges).end == range.start)
    LIST_LAST(node->ranges).end = range.end;
  else
    LIST_PUSH(f->arena, node->ranges, range);
  return node;
}

static void forget(FrameNode **nodes, const FrameNode *node) {
  nodes[node->frame] = NULL;
  for (uint32_t i = 0; i < node->callees.count; i++)
    forget(nodes, node->callees.items[i]);
}

FrameNode *gt_find_frames(Arena *arena, const Sources *sources, const McKernel *kernel,
                          FrameNode **nodes) {
  FrameFinder f = {arena, sources, NEW(arena, FrameNode), nodes};
  f.root->frame = source_location(sources, kernel->opening).frame;
  for (uint32_t i = 0; i < kernel->num_insts; i++)
    if (has_bytes(kernel, i))
      add_range(&f, source_location(sources, kernel->locations[i]).frame,
                (CodeRange){inst_offset(kernel, i), inst_offset(kernel, i + 1)});
  forget(nodes, f.root);
  return f.root;
}
