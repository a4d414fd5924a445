#include "support/arena.h"

#include <stdlib.h>

struct ArenaChunk {
  ArenaChunk *older;
  size_t bytes;
};

/* Chunks double, so that a small job touches few pages and a large one makes few calls. */
enum { FIRST_CHUNK_BYTES = 16 << 10, LARGEST_DOUBLED_BYTES = 2 << 20 };

static void *allocate(void *context, size_t size) {
  (void)context;
  return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
  (void)context;
  (void)size;
  free(memory);
}

static const gputd_allocator *or_malloc(const gputd_allocator *allocator) {
  static const gputd_allocator heap = {allocate, release, NULL};
  return allocator ? allocator : &heap;
}

gputd_status gt_object_create(const gputd_allocator *allocator, size_t size, void **object,
                              gputd_diagnostic *diagnostic) {
  allocator = or_malloc(allocator);
  *object = NULL;
  if (!allocator->allocate || !allocator->release)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "an allocator needs both its functions");
  *object = allocator->allocate(allocator->context, size);
  if (!*object)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  memset(*object, 0, size);
  memcpy(*object, allocator, sizeof *allocator);
  return GPUTD_OK;
}

void gt_object_destroy(void *object, size_t size) {
  const gputd_allocator *allocator = object;
  allocator->release(allocator->context, object, size);
}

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
  const gputd_allocator *allocator = or_malloc(arena->allocator);
  ArenaChunk *chunk = allocator->allocate(allocator->context, sizeof *chunk + chunk_bytes);
  if (!chunk)
    out_of_memory(arena);
  *chunk = (ArenaChunk){.older = arena->chunks, .bytes = chunk_bytes};
  arena->chunks = chunk;
  arena->next = (char *)(chunk + 1) + bytes;
  arena->room = chunk_bytes - bytes;
  return chunk + 1;
}

static void free_chunks(const Arena *arena, ArenaChunk *chunk) {
  const gputd_allocator *allocator = or_malloc(arena->allocator);
  while (chunk) {
    ArenaChunk *older = chunk->older;
    allocator->release(allocator->context, chunk, sizeof *chunk + chunk->bytes);
    chunk = older;
  }
}

void gt_arena_reset(Arena *arena) {
  ArenaChunk *newest = arena->chunks;
  if (!newest)
    return;
  free_chunks(arena, newest->older);
  newest->older = NULL;
  arena->next = (char *)(newest + 1);
  arena->room = newest->bytes;
}

void gt_arena_free(Arena *arena) {
  free_chunks(arena, arena->chunks);
  *arena = empty_arena_like(arena);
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
