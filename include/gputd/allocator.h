/* Memory from the caller, for programs that do not want gputd to call malloc. */
#ifndef GPUTD_ALLOCATOR_H
#define GPUTD_ALLOCATOR_H

#include <stddef.h>

/* gputd asks for few and large blocks. It calls both functions only on a thread that has called
 * gputd, so an allocator needs a lock only if threads share it or call gputd_compile_kernel at
 * once. Wherever a function takes an allocator it keeps a copy, and NULL means malloc and free. */
typedef struct gputd_allocator {
  /* `size` bytes, aligned as malloc's are; or NULL, which becomes GPUTD_ERROR_OUT_OF_MEMORY. */
  void *(*allocate)(void *context, size_t size);
  /* Takes back a block, never NULL, with the size that was asked for. */
  void (*release)(void *context, void *memory, size_t size);
  void *context;
} gputd_allocator;

#endif
