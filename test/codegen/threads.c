/* Threads that share subtargets compile at once, and get the bytes that one thread does.
 * RUN: codegen-threads */
#include "Inputs/programs.h"

#include <pthread.h>

enum { THREADS = 4, JOBS = 20 };

static gputd_subtarget *subtargets[COUNT_OF(program_targets)];

static uint64_t hash_of_code(const Program *program, const gputd_subtarget *st) {
  gputd_module *module;
  const void *code;
  size_t size;
  CHECK_EQUAL(gputd_module_create(st, NULL, &module, NULL), GPUTD_OK);
  build_kernel(module, "k", program);
  CHECK_EQUAL(gputd_compile(module, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_module_write(module, runnable_format(module), &code, &size, NULL), GPUTD_OK);
  uint64_t hash = 0;
  for (size_t i = 0; i < size; i++)
    hash = hash * 131 + ((const uint8_t *)code)[i];
  gputd_module_destroy(module);
  return hash;
}

static void *compile_all(void *hashes) {
  Program *program = malloc(sizeof *program);
  CHECK(program);
  for (unsigned job = 0; job < JOBS; job++) {
    invent_program(program, job, 8);
    ((uint64_t *)hashes)[job] = hash_of_code(program, subtargets[job % COUNT_OF(subtargets)]);
  }
  free(program);
  return NULL;
}

int main(void) {
  for (size_t i = 0; i < COUNT_OF(subtargets); i++)
    CHECK_EQUAL(gputd_subtarget_create(program_targets[i], NULL, &subtargets[i], NULL), GPUTD_OK);
  pthread_t threads[THREADS];
  uint64_t hashes[THREADS][JOBS], alone[JOBS];
  for (unsigned i = 0; i < THREADS; i++)
    CHECK_EQUAL(pthread_create(&threads[i], NULL, compile_all, hashes[i]), 0);
  for (unsigned i = 0; i < THREADS; i++)
    CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
  compile_all(alone);
  for (unsigned i = 0; i < THREADS; i++)
    CHECK(memcmp(hashes[i], alone, sizeof alone) == 0);
  for (size_t i = 0; i < COUNT_OF(subtargets); i++)
    gputd_subtarget_destroy(subtargets[i]);
  return 0;
}
