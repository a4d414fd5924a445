/* Random programs of variables, ifs and loops compute what the host does.
 * RUN: codegen-structured 40
 */
#include "Inputs/programs.h"

#include <gputd/sim.h>

#define REQUIRE(call)                                                                              \
  CHECK_THAT((call) == GPUTD_OK, "seed %u on %s: %s", seed, gputd_subtarget_name(st),              \
             gputd_diagnostic_message(&diagnostic))

static void check_seed(const gputd_subtarget *st, unsigned seed) {
  static Program program;
  invent_program(&program, seed, 8);
  gputd_diagnostic diagnostic;
  gputd_module *module;
  const void *code;
  size_t size;
  REQUIRE(gputd_module_create(st, NULL, &module, &diagnostic));
  gputd_set_compile_option(module, GPUTD_COMPILE_VERIFY, 1);
  gputd_set_compile_option(module, GPUTD_COMPILE_OPTIMIZE, seed % 4 != 0);
  build_kernel(module, "k", &program);
  REQUIRE(gputd_compile(module, &diagnostic));
  REQUIRE(gputd_module_write(module, runnable_format(module), &code, &size, &diagnostic));

  gputd_sim_program *loaded;
  gputd_sim_launch *launch;
  uint32_t results[WORK_ITEMS] = {0}, count = WORK_ITEMS;
  REQUIRE(gputd_sim_load(code, size, &loaded, &diagnostic));
  REQUIRE(gputd_sim_create_launch(loaded, NULL, &launch, &diagnostic));
  REQUIRE(gputd_sim_add_buffer(launch, results, sizeof results, &diagnostic));
  REQUIRE(gputd_sim_run(launch, 1, &count, &count, NULL, &diagnostic));
  for (uint32_t id = 0; id < WORK_ITEMS; id++)
    CHECK_THAT(results[id] == expected_result(&program, id), "seed %u on %s: work-item %u is wrong",
               seed, gputd_subtarget_name(st), id);
  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(loaded);
  gputd_module_destroy(module);
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  for (size_t i = 0; i < COUNT_OF(program_targets); i++) {
    gputd_subtarget *st;
    CHECK_EQUAL(gputd_subtarget_create(program_targets[i], NULL, &st, NULL), GPUTD_OK);
    for (unsigned seed = 0; seed < strtoul(argv[1], NULL, 10); seed++)
      check_seed(st, seed);
    gputd_subtarget_destroy(st);
  }
  return 0;
}
