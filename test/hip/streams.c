/* Streams, events and host threads.
 *
 * RUN: %device --offload-arch=gfx1100 %S/Inputs/kernels.hip -o %t.co && %host -o %t
 * RUN: gputd exec --set host-link-mbps=1 -- %t %t.co 2>&1 | count 0
 */
#include "Inputs/host.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 50 };

static hipFunction_t add;

static void streams(void) {
  hipStream_t stream;
  int priority;
  OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, -5));
  OK(hipStreamGetPriority(stream, &priority));
  CHECK_EQUAL(priority, -1);
  OK(hipStreamDestroy(stream));
  FAILS(hipStreamSynchronize(stream), hipErrorContextIsDestroyed);
  FAILS(hipPeekAtLastError(), hipErrorContextIsDestroyed);
  FAILS(hipGetLastError(), hipErrorContextIsDestroyed);
  OK(hipGetLastError());
  FAILS(hipStreamDestroy(hipStreamPerThread), hipErrorInvalidHandle);
  OK(hipStreamQuery(hipStreamPerThread));
  OK(hipGetLastError());
}

/* At a megabyte a second, a byte takes a microsecond. */
static void events(void) {
  hipEvent_t start, stop, untimed;
  float milliseconds;
  int *data = device_ints(0), host[COUNT];
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
  OK(hipEventRecord(start, NULL));
  FAILS(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
  OK(hipMemcpyAsync(host, data, BYTES, hipMemcpyDeviceToHost, NULL));
  OK(hipEventRecord(stop, NULL));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  CHECK_EQUAL(milliseconds * 1000 + 0.5, BYTES);
  OK(hipEventRecord(untimed, NULL));
  FAILS(hipEventElapsedTime(&milliseconds, start, untimed), hipErrorInvalidHandle);
}

static void *work(void *data) {
  for (int round = 0; round < ROUNDS; round++) {
    int *own = device_ints(round);
    OK(launch(add, hipStreamPerThread, own, 1));
    CHECK_EQUAL(last_of(own), round + 1);
    OK(hipFree(own));
    FAILS(hipSetDevice(1), hipErrorInvalidDevice);
    FAILS(hipGetLastError(), hipErrorInvalidDevice);
    OK(launch(add, NULL, data, 1));
  }
  return NULL;
}

/* A callback may wait for threads that make calls. */
static void run_threads(hipStream_t stream, hipError_t status, void *data) {
  CHECK(!stream && status == hipSuccess);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, work, data) == 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}

int main(int argc, char **argv) {
  add = kernel_named(load_module(argv[argc - 1]), "add");
  streams();
  events();
  int *data = device_ints(0);
  OK(hipStreamAddCallback(NULL, run_threads, data, 0));
  CHECK_EQUAL(last_of(data), THREADS * ROUNDS);
  return 0;
}
