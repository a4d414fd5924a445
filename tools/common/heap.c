#include "heap.h"

#include "support/util.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>

enum {
  HEAP_PER_INPUT_BYTE = 160, /* Of bitcode, at worst. */
  HUGE_PAGE_BYTES = 2 << 20,
  SMALL_HEAP_BYTES = 16 << 20, /* Rounding less than this up to huge pages would waste much. */
  LARGEST_HEAP_BYTES = 1 << 30,
};

/* A block that is freed at once leaves its addresses, and the advice on them, in the heap. */
void prepare_heap(size_t input_bytes) {
  size_t bytes = MIN(input_bytes, LARGEST_HEAP_BYTES / HEAP_PER_INPUT_BYTE) * HEAP_PER_INPUT_BYTE;
  /* Each kernel's memory serves the next, without a trip through the operating system. */
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_MMAP_THRESHOLD, SMALL_HEAP_BYTES);
  if (bytes < 2 * (size_t)SMALL_HEAP_BYTES)
    return;
  mallopt(M_MMAP_MAX, 0);
  char *block = malloc(bytes);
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
