/* Compiles the kernels of a module on several threads, while the module is still being read. */
#ifndef GPUTD_TOOLS_COMMON_PARALLEL_H
#define GPUTD_TOOLS_COMMON_PARALLEL_H

#include <gputd/codegen.h>
#include <pthread.h>

enum { MAX_HELPERS = 255, MAX_QUEUED = 1024 };

typedef struct KernelQueue {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  gputd_kernel *kernels[MAX_QUEUED];
  size_t added, taken;
  bool is_closed;
  unsigned most_helpers, num_helpers;
  pthread_t helpers[MAX_HELPERS];
} KernelQueue;

/* `threads` counts the caller's. */
void open_queue(KernelQueue *queue, unsigned threads);
/* Takes a kernel that is complete, and a KernelQueue. Without helpers it compiles the kernel at
 * once, while its IR is in the cache. */
void queue_kernel(void *argument, gputd_kernel *kernel);
/* Returns when all are compiled. gputd_compile must follow: it reports what failed. */
void close_queue(KernelQueue *queue);

#endif
