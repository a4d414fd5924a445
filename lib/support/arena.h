/* Bump allocation with one bulk free, and growable arrays on top of it. */
#ifndef GPUTD_SUPPORT_ARENA_H
#define GPUTD_SUPPORT_ARENA_H

#include "support/diagnostic.h"

#include <gputd/allocator.h>
#include <string.h>

typedef struct ArenaChunk ArenaChunk;

/* Start one as `(Arena){.trap = trap}`. Running out of memory fails through the trap. */
typedef struct Arena {
  char *next;
  size_t room;
  ArenaChunk *chunks;
  Trap *trap;
  const gputd_allocator *allocator; /* NULL for malloc. */
} Arena;

enum { ARENA_ALIGNMENT = 8 };

/* Starts a public object that owns arenas: zeroed memory that begins with a copy of `allocator`,
 * which may be NULL. Sets `*object` to NULL on failure. */
gputd_status gt_object_create(const gputd_allocator *allocator, size_t size, void **object,
                              gputd_diagnostic *diagnostic);
void gt_object_destroy(void *object, size_t size);

void *gt_arena_alloc_slow(Arena *arena, size_t count, size_t size);
/* Forgets every allocation, but keeps the newest chunk for the next user. */
void gt_arena_reset(Arena *arena);
void gt_arena_free(Arena *arena);
char *gt_arena_string(Arena *arena, const char *text, size_t length);
/* Moves an array into a larger allocation of at least `needed` items. */
void *gt_arena_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t size);

/* One that fails and allocates in the same way. */
static inline Arena empty_arena_like(const Arena *arena) {
  return (Arena){.trap = arena->trap, .allocator = arena->allocator};
}

/* Uninitialized room for `count` items of `size` bytes. Never NULL. */
static inline void *arena_alloc(Arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes >= arena->room)
    return gt_arena_alloc_slow(arena, count, size);
  void *result = arena->next;
  bytes = (bytes + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
  arena->next += bytes;
  arena->room -= bytes;
  return result;
}

static inline void *arena_zeroed(Arena *arena, size_t count, size_t size) {
  /* Zeroing more than is asked takes a few stores, where an exact size would take a call. */
  enum { SMALL_BYTES = 64 };
  if (count == 1 && size <= SMALL_BYTES && arena->room > SMALL_BYTES)
    return memset(arena_alloc(arena, 1, size), 0, SMALL_BYTES);
  void *result = arena_alloc(arena, count, size);
  return memset(result, 0, count * size);
}

#define NEW(arena, type) ((type *)arena_zeroed(arena, 1, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))
#define NEW_UNINITIALIZED(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* A growable array; all zeros is empty. Growing it moves the items. */
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    type *items;                                                                                   \
    uint32_t count, capacity;                                                                      \
  }

#define LIST_RESERVE(arena, list, needed)                                                          \
  ((size_t)(needed) > (list).capacity                                                              \
       ? (void)((list).items = gt_arena_grow(arena, (void *)(list).items, &(list).capacity,        \
                                             needed, sizeof *(list).items))                        \
       : (void)0)

/* The item must not itself push to the same list. */
#define LIST_PUSH(arena, list, ...)                                                                \
  (LIST_RESERVE(arena, list, (size_t)(list).count + 1),                                            \
   (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

#define LIST_LAST(list) ((list).items[(list).count - 1])

typedef LIST(uint32_t) IndexList;

#endif
