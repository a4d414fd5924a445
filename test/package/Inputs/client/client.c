/* The main job, through the public API: query a GPU, build a kernel, compile it and run it. */
#include <gputd/codegen.h>
#include <gputd/sim.h>
#include <stdio.h>
#include <stdlib.h>

static gputd_diagnostic diagnostic;

static void require(gputd_status status) {
  if (status != GPUTD_OK) {
    fprintf(stderr, "%s\n", gputd_diagnostic_message(&diagnostic));
    exit(EXIT_FAILURE);
  }
}

static void build_square(gputd_module *module) {
  gputd_kernel *k = gputd_add_kernel(module, "square");
  gputd_add_pointer_argument(k, "number", GPUTD_SPACE_GLOBAL, 0);
  gputd_value arguments = gputd_build_builtin(k, GPUTD_BUILTIN_ARGUMENTS), address, number;
  gputd_build_load(k, GPUTD_SPACE_CONSTANT, arguments, 8, 0, 64, 1, &address);
  gputd_build_load(k, GPUTD_SPACE_GLOBAL, address, 4, 0, 32, 1, &number);
  number = gputd_build_op(k, GPUTD_OP_IMUL, 0, number, number, 0);
  gputd_build_store(k, GPUTD_SPACE_GLOBAL, address, 4, 0, 1, &number);
  gputd_build_return(k);
}

static uint32_t run(const void *code, size_t size, uint32_t number) {
  gputd_sim_program *program;
  gputd_sim_launch *launch;
  const uint32_t one = 1;
  require(gputd_sim_load(code, size, &program, &diagnostic));
  require(gputd_sim_create_launch(program, "square", &launch, &diagnostic));
  require(gputd_sim_add_buffer(launch, &number, sizeof number, &diagnostic));
  require(gputd_sim_run(launch, 1, &one, &one, NULL, &diagnostic));
  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(program);
  return number;
}

int main(void) {
  gputd_subtarget *st;
  gputd_module *module;
  const void *code;
  size_t size;
  require(gputd_subtarget_create("RX 7900 XTX", NULL, &st, &diagnostic));
  require(gputd_module_create(st, NULL, &module, &diagnostic));
  build_square(module);
  require(gputd_compile(module, &diagnostic));
  require(gputd_module_write(module, GPUTD_FORMAT_LOADABLE, &code, &size, &diagnostic));
  printf("%s has %u VGPRs, and squares 12 to %u\n", gputd_subtarget_processor(st),
         gputd_get_total_num_vgprs(st), run(code, size, 12));
  gputd_module_destroy(module);
  gputd_subtarget_destroy(st);
  return 0;
}
