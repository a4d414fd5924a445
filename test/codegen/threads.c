/* Threads that share subtargets compile at once, and get the bytes that one thread does.
 * RUN: codegen-threads
 */
#include "Inputs/programs.h"

#include <pthread.h>

enum { THREADS = 4, JOBS = 20 };

static gputd_subtarget *subtargets[COUNT_OF(program_targets)];

/* Compiles and destroys it, and returns a hash of its code. */
static uint64_t consume(gputd_module *module) {
  const void *code;
  size_t size;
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
    gputd_module *module;
    CHECK(!gputd_module_create(subtargets[job % COUNT_OF(subtargets)], NULL, &module, NULL));
    build_kernel(module, "k", program);
    ((uint64_t *)hashes)[job] = consume(module);
  }
  free(program);
  return NULL;
}

static void *compile_kernel(void *kernel) {
  CHECK_EQUAL(gputd_compile_kernel(kernel, NULL), GPUTD_OK);
  return NULL;
}

static void kernels_of_one_module_compile_at_once(const gputd_subtarget *st) {
  static Program program;
  gputd_module *modules[2];
  for (unsigned m = 0; m < 2; m++) {
    CHECK_EQUAL(gputd_module_create(st, NULL, &modules[m], NULL), GPUTD_OK);
    for (unsigned i = 0; i < THREADS; i++) {
      invent_program(&program, i, 8);
      build_kernel(modules[m], (char[]){(char)('a' + i), 0}, &program);
    }
  }
  pthread_t threads[THREADS];
  for (unsigned i = 0; i < THREADS; i++)
    CHECK(!pthread_create(&threads[i], NULL, compile_kernel, gputd_module_kernel(modules[0], i)));
  for (unsigned i = 0; i < THREADS; i++)
    CHECK(!pthread_join(threads[i], NULL));
  CHECK(consume(modules[0]) == consume(modules[1]));
}

static void kernels_compile_while_others_are_built(const gputd_subtarget *st) {
  static Program program;
  gputd_module *modules[2];
  pthread_t threads[THREADS];
  for (unsigned m = 0; m < 2; m++) {
    CHECK_EQUAL(gputd_module_create(st, NULL, &modules[m], NULL), GPUTD_OK);
    for (unsigned i = 0; i < THREADS; i++) {
      invent_program(&program, i, 8);
      build_kernel(modules[m], (char[]){(char)('a' + i), 0}, &program);
      gputd_kernel *kernel = gputd_module_kernel(modules[m], i);
      CHECK(m == 0 || (gputd_detach_kernel(kernel) &&
                       !pthread_create(&threads[i], NULL, compile_kernel, kernel)));
    }
  }
  for (unsigned i = 0; i < THREADS; i++)
    CHECK(!pthread_join(threads[i], NULL));
  CHECK(consume(modules[0]) == consume(modules[1]));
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
  for (size_t i = 0; i < COUNT_OF(subtargets); i++) {
    kernels_of_one_module_compile_at_once(subtargets[i]);
    kernels_compile_while_others_are_built(subtargets[i]);
    gputd_subtarget_destroy(subtargets[i]);
  }
  return 0;
}
