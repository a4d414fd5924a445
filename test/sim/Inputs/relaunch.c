/* relaunch PROGRAM KERNEL...: runs each kernel with one work-item and a buffer of one word, which
 * it prints. It does all that without a device, and again on one. */
#include <gputd/device.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static gputd_diagnostic diagnostic;

static void require(gputd_status status) {
  if (status == GPUTD_OK)
    return;
  fprintf(stderr, "%s\n", gputd_diagnostic_message(&diagnostic));
  exit(1);
}

static void run_all(gputd_sim_program *program, char **kernels, const char *ending) {
  for (; *kernels; kernels++) {
    const uint32_t one = 1;
    uint64_t word = 0;
    gputd_sim_launch *launch;
    require(gputd_sim_create_launch(program, *kernels, &launch, &diagnostic));
    require(gputd_sim_add_buffer(launch, &word, sizeof word, &diagnostic));
    require(gputd_sim_run(launch, 1, &one, &one, NULL, &diagnostic));
    gputd_sim_destroy_launch(launch);
    printf("%" PRIu64 "%s", word, kernels[1] ? " " : ending);
  }
}

int main(int argc, char **argv) {
  static char bytes[1 << 22];
  FILE *file = argc > 2 ? fopen(argv[1], "rb") : NULL;
  if (!file)
    return 2;
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  gputd_sim_program *alone, *loaded;
  gputd_sim_device *device;
  require(gputd_sim_load(bytes, size, &alone, &diagnostic));
  run_all(alone, argv + 2, " ");
  require(gputd_sim_create_device(gputd_sim_subtarget(alone), NULL, &device, &diagnostic));
  require(gputd_sim_load_on(device, bytes, size, &loaded, &diagnostic));
  run_all(loaded, argv + 2, "\n");
  gputd_sim_unload(loaded);
  gputd_sim_destroy_device(device);
  gputd_sim_unload(alone);
  return 0;
}
