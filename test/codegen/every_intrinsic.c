/* The builder has every intrinsic that the manual lists for the importer: each can be built, and
 * compiles for some chip. The counts of operands and results are found from the builder's errors.
 *
 * RUN: %python %drivers/manual.py > %t
 * RUN: codegen-every_intrinsic < %t | FileCheck %s
 * CHECK: {{^[0-9][0-9][0-9]+}} intrinsics, of which 0 are out of reach
 *
 * RUN: echo no.such.intrinsic | %status 1 codegen-every_intrinsic */
#include <gputd/builder.h>
#include <gputd/codegen.h>
#include <stdio.h>
#include <string.h>

enum { MOST_VALUES = 64, NUM_CHIPS = 5 };

typedef struct Call {
  gputd_intrinsic intrinsic;
  unsigned num_operands, num_results;
  uint32_t fill[2]; /* The first operand, and all the others. */
} Call;

typedef enum { COMPILES, LACKED, WRONG_RESULTS, WRONG_OPERANDS, REFUSED } Outcome;

static Outcome classify(const char *message) {
  if (strstr(message, "lacks it"))
    return LACKED;
  if (strstr(message, "its result"))
    return WRONG_RESULTS;
  return strstr(message, "its operands") ? WRONG_OPERANDS : REFUSED;
}

static Outcome attempt(const gputd_subtarget *chip, Call call) {
  gputd_module *module;
  gputd_diagnostic problem;
  if (gputd_module_create(chip, NULL, &module, NULL) != GPUTD_OK)
    return REFUSED;
  gputd_kernel *kernel = gputd_add_kernel(module, "k");
  gputd_value operands[MOST_VALUES], results[MOST_VALUES];
  for (unsigned i = 0; i < call.num_operands; i++)
    operands[i] = gputd_constant(kernel, 32, call.fill[i > 0]);
  gputd_build_intrinsic(kernel, call.intrinsic, call.num_operands, operands, call.num_results,
                        results);
  if (call.num_results)
    gputd_build_store(kernel, GPUTD_SPACE_GLOBAL, gputd_constant(kernel, 64, 0), 4, 0,
                      call.num_results, results);
  gputd_build_return(kernel);
  gputd_status status = gputd_compile(module, &problem);
  gputd_module_destroy(module);
  return status == GPUTD_OK ? COMPILES : classify(gputd_diagnostic_message(&problem));
}

/* Zeros suit most constants. A gather needs a channel, a load to LDS a size, and icmp a predicate.
 */
static bool compiles_on(const gputd_subtarget *chip, gputd_intrinsic intrinsic) {
  static const uint32_t fills[][2] = {{0, 0}, {1, 0}, {4, 4}, {32, 32}};
  Call call = {.intrinsic = intrinsic};
  for (unsigned fill = 0; fill < sizeof fills / sizeof *fills;) {
    memcpy(call.fill, fills[fill], sizeof call.fill);
    Outcome outcome = attempt(chip, call);
    if (outcome == COMPILES || outcome == LACKED || call.num_operands == MOST_VALUES)
      return outcome == COMPILES;
    call.num_results += outcome == WRONG_RESULTS;
    call.num_operands += outcome == WRONG_OPERANDS;
    fill += outcome == REFUSED;
  }
  return false;
}

int main(void) {
  static const char *const names[NUM_CHIPS] = {"gfx1010", "gfx1201", "gfx950", "gfx908", "gfx942"};
  gputd_subtarget *chips[NUM_CHIPS];
  for (unsigned i = 0; i < NUM_CHIPS; i++)
    if (gputd_subtarget_create(names[i], NULL, &chips[i], NULL) != GPUTD_OK)
      return 1;
  unsigned count = 0, missing = 0;
  for (char name[80]; scanf("%79s", name) == 1; count++) {
    gputd_intrinsic intrinsic = gputd_find_intrinsic(name);
    bool compiles = false;
    for (unsigned i = 0; intrinsic && i < NUM_CHIPS && !compiles; i++)
      compiles = compiles_on(chips[i], intrinsic);
    if (!compiles)
      printf("%s %s\n", name, intrinsic ? "does not compile" : "is unknown");
    missing += !compiles;
  }
  printf("%u intrinsics, of which %u are out of reach\n", count, missing);
  for (unsigned i = 0; i < NUM_CHIPS; i++)
    gputd_subtarget_destroy(chips[i]);
  return missing != 0;
}
