#include "heap.h"

#include "support/util.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>

enum {
  HEAP_PER_INPUT_BYTE = 160, /* Of bitcode, at worst. */
  HUGE_PAGE_BYTES = 2 << 20,
  SMALL_HEAP_BYTES = 2 * HUGE_PAGE_BYTES, /* One huge page can cost more than a small job. */
  LARGEST_HEAP_BYTES = 1 << 30,
};

/* A block that is freed at once leaves its addresses, and the advice on them, in the heap. */
void prepare_heap(size_t input_bytes) {
  size_t bytes = MIN(input_bytes, LARGEST_HEAP_BYTES / HEAP_PER_INPUT_BYTE) * HEAP_PER_INPUT_BYTE;
  /* Each kernel's memory serves the next, without a trip through the operating system. */
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_ARENA_MAX, 1); /* Threads allocate seldom, and so may share it. */
  char *block = bytes > SMALL_HEAP_BYTES ? malloc(bytes) : NULL;
  if (!block)
    return;
  size_t skipped = SMALL_HEAP_BYTES - (uintptr_t)block % HUGE_PAGE_BYTES;
  madvise(block + skipped, bytes - skipped, MADV_HUGEPAGE);
  free(block);
}
#else
void prepare_heap(size_t input_bytes) {
  (void)input_bytes;
}
#endif
