/* Usage: bench-hip_launch CODE_OBJECT ROUNDS
 *
 * Prints, for each round, the microseconds of processor time that the stand-in for HIP takes to
 * launch the kernel `k` on one wave and wait for it. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LAUNCHES = 20000 };

int hipModuleLoad(void **module, const char *path);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned block_x, unsigned block_y, unsigned block_z,
                          unsigned dynamic_lds, void *stream, void **arguments, void **extra);
int hipDeviceSynchronize(void);

int main(int argc, char **argv) {
  void *module, *function;
  if (argc != 3 || hipModuleLoad(&module, argv[1]) || hipModuleGetFunction(&function, module, "k"))
    return EXIT_FAILURE;
  for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--) {
    clock_t start = clock();
    for (int i = 0; i < LAUNCHES; i++)
      if (hipModuleLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, NULL) ||
          hipDeviceSynchronize())
        return EXIT_FAILURE;
    printf("%f\n", 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / LAUNCHES);
  }
  return EXIT_SUCCESS;
}
