/* A code object or a listing, loaded and run. The kernel's buffers are small blocks of the heap, so
 * ASan sees any access to the host's memory outside them. */
#include "fuzz/fuzz.h"

#include <gputd/sim.h>

enum { MAX_ARGUMENTS = 8, BUFFER_BYTES = 512, MAX_STEPS = 500 };

/* Tries each kind of argument, since only the kernel knows which is next. */
static bool add_argument(gputd_sim_launch *launch, void *buffer) {
  static const uint64_t value = 3;
  return gputd_sim_add_buffer(launch, buffer, BUFFER_BYTES, NULL) == GPUTD_OK ||
         gputd_sim_add_value(launch, &value, sizeof(uint32_t), NULL) == GPUTD_OK ||
         gputd_sim_add_value(launch, &value, sizeof(uint64_t), NULL) == GPUTD_OK ||
         gputd_sim_add_local(launch, BUFFER_BYTES, NULL) == GPUTD_OK;
}

static void run(gputd_sim_launch *launch) {
  void *buffers[MAX_ARGUMENTS] = {0};
  for (unsigned i = 0; i < MAX_ARGUMENTS; i++) {
    buffers[i] = calloc(BUFFER_BYTES, 1);
    if (!add_argument(launch, buffers[i]))
      break;
  }
  /* With these checks off, damaged code gets further. */
  gputd_sim_set(launch, GPUTD_SIM_ALLOW_UNDEFINED, 1, NULL);
  gputd_sim_set(launch, GPUTD_SIM_ALLOW_RACES, 1, NULL);
  gputd_sim_set(launch, GPUTD_SIM_MAX_STEPS, MAX_STEPS, NULL);
  gputd_sim_set(launch, GPUTD_SIM_TIMING, 1, NULL);
  const uint32_t work_items = 64;
  gputd_diagnostic why;
  accepted(gputd_sim_run(launch, 1, &work_items, &work_items, NULL, &why), &why);
  for (unsigned i = 0; i < MAX_ARGUMENTS; i++)
    free(buffers[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gputd_sim_program *program;
  gputd_sim_launch *launch;
  gputd_diagnostic why;
  if (!accepted(gputd_sim_load(data, size, &program, &why), &why))
    return 0;
  if (accepted(gputd_sim_create_launch(program, gputd_sim_kernel(program, 0), &launch, &why), &why))
    run(launch);
  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(program);
  return 0;
}
