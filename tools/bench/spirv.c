/* Times gputd from a shader's SPIR-V to its machine code, in one thread's CPU time.
 *
 *   bench-spirv PROCESSOR FEATURES ROUNDS FILE.spv [--assembly]
 *
 * The layout is like RADV's, and buffers are not robust. The description of the target is made
 * before the clock starts, as a driver's device is. A first round is not timed, and gives the
 * statistics. Prints "NAME VALUE" lines. */
#include <gputd/codegen.h>
#include <gputd/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PUSH_SGPR = 0, GROUP_COUNT_SGPR = 1, FIRST_SET_SGPR = 4, SETS = 8 };

typedef enum Output { NOTHING, STATISTICS, ASSEMBLY } Output;

typedef struct Job {
  gputd_subtarget *subtarget;
  const char *path;
  void *bytes;
  size_t size;
} Job;

static _Noreturn void fail(const char *what, const char *why) {
  fprintf(stderr, "bench: error: %s: %s\n", what, why);
  exit(1);
}

static double milliseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

static void read_module(Job *job) {
  FILE *file = fopen(job->path, "rb");
  long end = file && !fseek(file, 0, SEEK_END) ? ftell(file) : 0;
  job->size = (size_t)end;
  job->bytes = end > 0 && !fseek(file, 0, SEEK_SET) ? malloc(job->size) : NULL;
  if (!job->bytes || fread(job->bytes, 1, job->size, file) != job->size)
    fail(job->path, "cannot read it");
  fclose(file);
}

static void lay_out(gputd_shader *shader) {
  gputd_shader_set_option(shader, GPUTD_SHADER_ROBUST_BUFFERS, 0);
  gputd_shader_place(shader, GPUTD_INPUT_PUSH_CONSTANTS, 0, GPUTD_PLACE_SHORT_ADDRESS, PUSH_SGPR);
  gputd_shader_place(shader, GPUTD_INPUT_GROUP_COUNT, 0, GPUTD_PLACE_SGPRS, GROUP_COUNT_SGPR);
  for (uint32_t set = 0; set < SETS; set++)
    gputd_shader_place(shader, GPUTD_INPUT_SET, set, GPUTD_PLACE_SHORT_ADDRESS,
                       FIRST_SET_SGPR + set);
}

static void print_statistics(const gputd_shader *shader, const gputd_kernel *kernel) {
  static const struct {
    const char *name;
    gputd_statistic statistic;
  } shown[] = {
      {"wave_size", GPUTD_STATISTIC_WAVE_SIZE},   {"instructions", GPUTD_STATISTIC_INSTRUCTIONS},
      {"vgprs", GPUTD_STATISTIC_VGPRS},           {"sgprs", GPUTD_STATISTIC_SGPRS},
      {"scratch", GPUTD_STATISTIC_SCRATCH_BYTES}, {"lds", GPUTD_STATISTIC_LDS_BYTES}};
  for (size_t i = 0; i < sizeof shown / sizeof *shown; i++)
    printf("%s %u\n", shown[i].name, gputd_kernel_statistic(kernel, shown[i].statistic));
  printf("workgroup %u\n", gputd_shader_reflect(shader, GPUTD_SHADER_WORKGROUP_SIZE_X) *
                               gputd_shader_reflect(shader, GPUTD_SHADER_WORKGROUP_SIZE_Y) *
                               gputd_shader_reflect(shader, GPUTD_SHADER_WORKGROUP_SIZE_Z));
}

static void compile(const Job *job, Output output) {
  gputd_shader *shader;
  gputd_module *module;
  gputd_kernel *kernel;
  gputd_diagnostic diagnostic;
  const void *code;
  size_t size;
  if (gputd_shader_open(job->bytes, job->size, NULL, &shader, &diagnostic) ||
      gputd_module_create(job->subtarget, NULL, &module, &diagnostic))
    fail(job->path, gputd_diagnostic_message(&diagnostic));
  lay_out(shader);
  gputd_set_compile_option(module, GPUTD_COMPILE_KEEP_ASSEMBLY, output == ASSEMBLY);
  gputd_set_compile_option(module, GPUTD_COMPILE_CHECK_INPUT, 0);
  gputd_format format = output == ASSEMBLY ? GPUTD_FORMAT_ASSEMBLY : GPUTD_FORMAT_BINARY;
  if (gputd_shader_build(shader, module, NULL, &kernel, &diagnostic) ||
      gputd_compile(module, &diagnostic) ||
      gputd_module_write(module, format, &code, &size, &diagnostic))
    fail(job->path, gputd_diagnostic_message(&diagnostic));
  if (output == ASSEMBLY)
    fputs(code, stdout);
  if (output != NOTHING)
    print_statistics(shader, kernel);
  gputd_module_destroy(module);
  gputd_shader_close(shader);
}

int main(int argc, char **argv) {
  bool shows_assembly = argc == 6 && !strcmp(argv[5], "--assembly");
  if (argc != 5 + shows_assembly)
    fail("usage", "bench-spirv PROCESSOR FEATURES ROUNDS FILE.spv [--assembly]");
  Job job = {.path = argv[4]};
  gputd_diagnostic diagnostic;
  if (gputd_subtarget_create(argv[1], argv[2], &job.subtarget, &diagnostic))
    fail(argv[1], gputd_diagnostic_message(&diagnostic));
  read_module(&job);
  compile(&job, shows_assembly ? ASSEMBLY : STATISTICS);
  for (unsigned long rounds = strtoul(argv[3], NULL, 10); rounds > 0; rounds--) {
    double start = milliseconds();
    compile(&job, NOTHING);
    printf("ms %.4f\n", milliseconds() - start);
  }
  free(job.bytes);
  gputd_subtarget_destroy(job.subtarget);
  return 0;
}
