#include "heap.h"

#include "support/util.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>

enum {
  HEAP_PER_INPUT_BYTE = 160, /* Of bitcode, at worst. */
  HUGE_PAGE_BYTES = 2 << 20,
  SMALLEST_HEAP_BYTES = 4 * HUGE_PAGE_BYTES,
  LARGEST_HEAP_BYTES = 1 << 30,
};

/* A block that is freed at once leaves its addresses, and the advice on them, in the heap. What
 * lies before the first huge page is kept, so that nothing is allocated there. */
void prepare_heap(size_t input_bytes) {
  size_t bytes = MIN(input_bytes, LARGEST_HEAP_BYTES / HEAP_PER_INPUT_BYTE) * HEAP_PER_INPUT_BYTE;
  /* Each kernel's memory serves the next, without a trip through the operating system. */
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_ARENA_MAX, 1); /* Threads allocate seldom, and so may share it. */
  bytes += SMALLEST_HEAP_BYTES;
  char *block = malloc(bytes);
  if (!block)
    return;
  size_t skipped = HUGE_PAGE_BYTES - (uintptr_t)block % HUGE_PAGE_BYTES;
  madvise(block + skipped, bytes - skipped, MADV_HUGEPAGE);
  static void *volatile kept;
  kept = realloc(block, skipped);
  (void)kept;
}
#else
void prepare_heap(size_t input_bytes) {
  (void)input_bytes;
}
#endif
