#include "parallel.h"

void open_queue(KernelQueue *queue, unsigned threads) {
  pthread_mutex_init(&queue->lock, NULL);
  pthread_cond_init(&queue->changed, NULL);
  queue->added = queue->taken = queue->num_helpers = 0;
  queue->is_closed = false;
  queue->most_helpers = threads > MAX_HELPERS ? MAX_HELPERS : threads - 1;
}

/* NULL once the queue is closed and empty. */
static gputd_kernel *take(KernelQueue *queue) {
  pthread_mutex_lock(&queue->lock);
  while (queue->taken == queue->added && !queue->is_closed)
    pthread_cond_wait(&queue->changed, &queue->lock);
  gputd_kernel *kernel =
      queue->taken < queue->added ? queue->kernels[queue->taken++ % MAX_QUEUED] : NULL;
  pthread_mutex_unlock(&queue->lock);
  return kernel;
}

static void *work(void *queue) {
  for (gputd_kernel *kernel; (kernel = take(queue));)
    (void)gputd_compile_kernel(kernel, NULL);
  return NULL;
}

/* A thread that cannot be started only leaves more work for the others. */
static void add_helper(KernelQueue *queue) {
  if (pthread_create(&queue->helpers[queue->num_helpers], NULL, work, queue) == 0)
    queue->num_helpers++;
  else
    queue->most_helpers = queue->num_helpers;
}

/* False if the helpers are too far behind. */
static bool hand_over(KernelQueue *queue, gputd_kernel *kernel) {
  pthread_mutex_lock(&queue->lock);
  bool has_room = queue->added - queue->taken < MAX_QUEUED;
  if (has_room)
    queue->kernels[queue->added++ % MAX_QUEUED] = kernel;
  pthread_mutex_unlock(&queue->lock);
  pthread_cond_signal(&queue->changed);
  return has_room;
}

void queue_kernel(void *argument, gputd_kernel *kernel) {
  KernelQueue *queue = argument;
  if (!gputd_detach_kernel(kernel))
    return;
  if (queue->num_helpers < queue->most_helpers)
    add_helper(queue);
  if (!queue->num_helpers || !hand_over(queue, kernel))
    (void)gputd_compile_kernel(kernel, NULL);
}

void close_queue(KernelQueue *queue) {
  pthread_mutex_lock(&queue->lock);
  queue->is_closed = true;
  pthread_mutex_unlock(&queue->lock);
  pthread_cond_broadcast(&queue->changed);
  work(queue);
  while (queue->num_helpers)
    pthread_join(queue->helpers[--queue->num_helpers], NULL);
  pthread_cond_destroy(&queue->changed);
  pthread_mutex_destroy(&queue->lock);
}
