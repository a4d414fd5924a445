/* The calls that were inlined into one kernel or function, and the bytes that each became. */
#ifndef GPUTD_OBJECT_DWARF_FRAMES_H
#define GPUTD_OBJECT_DWARF_FRAMES_H

#include "mc/program.h"

typedef struct CodeRange {
  uint32_t start, end;
} CodeRange;

typedef struct FrameNode {
  uint32_t frame;
  LIST(struct FrameNode *) callees;
  LIST(CodeRange) ranges; /* Ascending, and apart. They include those of its callees. */
} FrameNode;

/* The root stands for the code itself, and has no ranges. `nodes` has room for each frame's number,
 * and is all NULL before and after. */
FrameNode *gt_find_frames(Arena *arena, const Sources *sources, const McKernel *kernel,
                          FrameNode **nodes);

#endif
