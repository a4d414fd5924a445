/* Executes each line of mc-samples: every instruction of a target, with random operands. Whatever
 * they are, the simulator must run the instruction or blame the kernel, and an ALU instruction on
 * allocated registers must run. Usage: sim-every_instruction SLOT.o < SAMPLES
 *
 * RUN: for target in gfx700 gfx803 gfx950 gfx1030 gfx1100 gfx1201; do \
 * RUN:   bash %S/Inputs/every_instruction.sh $target "" 1 %t.o sim-every_instruction \
 * RUN:   | FileCheck %s || exit 1; done
 * CHECK: {{^[1-9][0-9][0-9]+}} instructions ran
 * END. */
#include "Inputs/slot.h"

#include <gputd/sim.h>

static gputd_status run(const SmallFile *file, gputd_diagnostic *diagnostic) {
  gputd_sim_program *program;
  gputd_sim_launch *launch;
  const uint32_t work_items = 29;
  CHECK_EQUAL(gputd_sim_load(file->bytes, file->size, &program, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_create_launch(program, NULL, &launch, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_set(launch, GPUTD_SIM_ALLOW_UNDEFINED, true, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_set(launch, GPUTD_SIM_ALLOW_LLVM_22_HAZARDS, true, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_set(launch, GPUTD_SIM_MAX_STEPS, 100, NULL), GPUTD_OK);
  CHECK_EQUAL(gputd_sim_set(launch, GPUTD_SIM_TIMING, true, NULL), GPUTD_OK);
  gputd_status status = gputd_sim_run(launch, 1, &work_items, &work_items, NULL, diagnostic);
  CHECK((status == GPUTD_OK) == (gputd_sim_cycles(launch) > 0));
  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(program);
  return status;
}

static bool may_stop(const char *line, gputd_status status, const char *message) {
  if (strncmp(line, "v_", 2) == 0)
    return strstr(line, "v_interp") || strstr(line, "ld_scale") || strstr(line, "v_screen") ||
           strstr(message, "allocat") || strstr(message, "broadcasts") ||
           strstr(message, "overlaps a source");
  /* Such as messages to the host, named barriers and arbitrary descriptors. */
  if (status == GPUTD_ERROR_UNSUPPORTED)
    return !strstr(message, "meets") || strstr(line, "branch");
  return status == GPUTD_ERROR_FAULT || status == GPUTD_ERROR_LIMIT;
}

int main(int argc, char **argv) {
  static SmallFile file;
  CHECK(argc == 2);
  read_small_file(argv[1], &file);
  uint8_t *slot = &file.bytes[find_slot(&file)], empty[SLOT_BYTES];
  memcpy(empty, slot, sizeof empty);
  unsigned ran = 0;
  for (char line[512]; fgets(line, sizeof line, stdin);) {
    memcpy(slot, empty, sizeof empty);
    put_instruction(slot, line);
    gputd_diagnostic diagnostic;
    gputd_status status = run(&file, &diagnostic);
    ran += status == GPUTD_OK;
    CHECK_THAT(status == GPUTD_OK || may_stop(line, status, gputd_diagnostic_message(&diagnostic)),
               "%s%s", line, gputd_diagnostic_message(&diagnostic));
  }
  printf("%u instructions ran\n", ran);
  return 0;
}
