/* shade SOURCE TARGET SIDE > PICTURE.ppm    compiles a shader, and runs it in the simulator
 * shade SOURCE TARGET                       times the way from its source to its code */
#include "shade.h"

#include <gputd/codegen.h>
#include <gputd/sim.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LONGEST_SOURCE = 1 << 20, LARGEST_SIDE = 4096, ROUNDS = 201 };

static gputd_diagnostic diagnostic;

static _Noreturn void quit(const char *place, const char *problem) {
  fprintf(stderr, "shade: %s: %s\n", place, problem);
  _Exit(EXIT_FAILURE);
}

static void require(gputd_status status) {
  if (status != GPUTD_OK)
    quit("error", gputd_diagnostic_message(&diagnostic));
}

static const char *read_source(const char *path) {
  static char source[LONGEST_SOURCE + 1];
  FILE *file = fopen(path, "rb");
  if (!file || fread(source, 1, LONGEST_SOURCE, file) == LONGEST_SOURCE || ferror(file))
    quit(path, "cannot be read, or is too long");
  fclose(file);
  return source;
}

typedef struct Code {
  gputd_module *module; /* It owns the bytes. */
  const void *bytes;
  size_t size;
} Code;

static Code compile(const char *path, const char *source, const gputd_subtarget *target) {
  Code code;
  char message[LONGEST_MESSAGE];
  require(gputd_module_create(target, NULL, &code.module, &diagnostic));
  if (!shade_compile(source, code.module, message))
    quit(path, message);
  require(gputd_compile(code.module, &diagnostic));
  bool is_native = gputd_module_has_format(code.module, GPUTD_FORMAT_LOADABLE);
  require(gputd_module_write(code.module, is_native ? GPUTD_FORMAT_LOADABLE : GPUTD_FORMAT_ASSEMBLY,
                             &code.bytes, &code.size, &diagnostic));
  return code;
}

static void draw(Code code, uint32_t side) {
  size_t count = (size_t)side * side;
  uint32_t *pixels = calloc(count, sizeof *pixels);
  if (!pixels)
    quit("error", "out of memory");
  gputd_sim_program *program;
  gputd_sim_launch *launch;
  require(gputd_sim_load(code.bytes, code.size, &program, &diagnostic));
  require(gputd_sim_create_launch(program, "shade", &launch, &diagnostic));
  require(gputd_sim_add_buffer(launch, pixels, count * sizeof *pixels, &diagnostic));
  require(gputd_sim_add_value(launch, &side, sizeof side, &diagnostic));
  require(gputd_sim_run(launch, 2, (uint32_t[]){side, side}, (uint32_t[]){TILE, TILE}, NULL,
                        &diagnostic));
  printf("P6\n%u %u\n255\n", side, side);
  for (size_t i = 0; i < count; i++)
    fwrite(&pixels[i], 1, 3, stdout);
  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(program);
  free(pixels);
}

static double microseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_latency(const char *path, const char *source, const gputd_subtarget *target) {
  double times[ROUNDS];
  for (unsigned i = 0; i < ROUNDS; i++) {
    double start = microseconds();
    gputd_module_destroy(compile(path, source, target).module);
    times[i] = microseconds() - start;
  }
  qsort(times, ROUNDS, sizeof *times, ascending);
  return times[ROUNDS / 2];
}

int main(int argc, char **argv) {
  unsigned long side = argc == 4 ? strtoul(argv[3], NULL, 10) : TILE;
  if (argc < 3 || argc > 4 || !side || side % TILE || side > LARGEST_SIDE)
    quit("usage", "shade SOURCE TARGET [SIDE], where SIDE is a multiple of 8 up to 4096");
  const char *source = read_source(argv[1]);
  gputd_subtarget *target;
  require(gputd_subtarget_create(argv[2], NULL, &target, &diagnostic));
  Code code = compile(argv[1], source, target);
  const gputd_kernel *kernel = gputd_module_kernel(code.module, 0);
  if (argc == 4)
    draw(code, (uint32_t)side);
  else
    printf("%u instructions, %u registers, %.0f microseconds\n",
           gputd_kernel_statistic(kernel, GPUTD_STATISTIC_INSTRUCTIONS),
           gputd_kernel_statistic(kernel, GPUTD_STATISTIC_VGPRS),
           median_latency(argv[1], source, target));
  gputd_module_destroy(code.module);
  gputd_subtarget_destroy(target);
  if (fflush(stdout) || ferror(stdout))
    quit("error", "the output cannot be written");
  return 0;
}
