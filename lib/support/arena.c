#include "support/arena.h"

#include <stdlib.h>

struct ArenaChunk {
  ArenaChunk *older;
  size_t bytes;
};

/* Chunks double, so that a small job touches few pages and a large one makes few calls. */
enum { FIRST_CHUNK_BYTES = 16 << 10, LARGEST_DOUBLED_BYTES = 2 << 20 };

static _Noreturn void out_of_memory(const Arena *arena) {
  gt_fail(arena->trap, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
}

void *gt_arena_alloc_slow(Arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
    out_of_memory(arena);
  bytes = align_up(bytes, ARENA_ALIGNMENT);

  size_t usual =
      arena->chunks ? 2 * MIN(arena->chunks->bytes, LARGEST_DOUBLED_BYTES) : FIRST_CHUNK_BYTES;
  size_t chunk_bytes = MAX(usual, bytes);
  ArenaChunk *chunk = malloc(sizeof *chunk + chunk_bytes);
  if (!chunk)
    out_of_memory(arena);
  *chunk = (ArenaChunk){.older = arena->chunks, .bytes = chunk_bytes};
  arena->chunks = chunk;
  arena->next = (char *)(chunk + 1) + bytes;
  arena->room = chunk_bytes - bytes;
  return chunk + 1;
}

static void free_chunks(ArenaChunk *chunk) {
  while (chunk) {
    ArenaChunk *older = chunk->older;
    free(chunk);
    chunk = older;
  }
}

void gt_arena_reset(Arena *arena) {
  ArenaChunk *newest = arena->chunks;
  if (!newest)
    return;
  free_chunks(newest->older);
  newest->older = NULL;
  arena->next = (char *)(newest + 1);
  arena->room = newest->bytes;
}

void gt_arena_free(Arena *arena) {
  free_chunks(arena->chunks);
  *arena = (Arena){.trap = arena->trap};
}

char *gt_arena_string(Arena *arena, const char *text, size_t length) {
  char *copy = arena_alloc(arena, length + 1, 1);
  memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

void *gt_arena_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t size) {
  if (needed > INT32_MAX)
    out_of_memory(arena);
  size_t larger = MAX(needed, MAX(2 * (size_t)*capacity, 4));
  void *moved = arena_alloc(arena, larger, size);
  if (*capacity)
    memcpy(moved, items, *capacity * size);
  *capacity = (uint32_t)larger;
  return moved;
}
