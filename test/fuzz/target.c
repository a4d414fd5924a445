/* Lines: a target, features, a key, a condition, then pairs of a field and a value. Whatever
 * description comes of them must answer every question. */
#include "fuzz/fuzz.h"

#include <gputd/memory.h>
#include <gputd/occupancy.h>
#include <gputd/query.h>

static void ask_about_occupancy(const gputd_subtarget *st, unsigned seed) {
  gputd_launch launch = gputd_launch_make(1 + seed % 1100, seed / 7 % 300);
  gputd_launch_set(&launch, GPUTD_LDS, seed / 11 % 70000);
  gputd_launch_set(&launch, GPUTD_SGPRS, seed / 13 % 110);
  char text[512];
  for (gputd_topic topic = GPUTD_EXPLAIN_REFUSAL; topic <= GPUTD_EXPLAIN_NEXT_STEP; topic++)
    gputd_explain_occupancy(st, &launch, topic, text, sizeof text);
  unsigned amount;
  gputd_budget(st, &launch, GPUTD_REGS, 4, &amount);
  gputd_llvm_occupancy(st, &launch);
  gputd_best_workgroup_size(st, &launch);
}

static void ask_about_memory(const gputd_subtarget *st, unsigned seed) {
  enum { LANES = 16 };
  uint64_t addresses[LANES];
  unsigned size = 1U << seed % 5;
  for (unsigned lane = 0; lane < LANES; lane++)
    addresses[lane] = (uint64_t)size * lane * (seed / 5 % 40);
  gputd_diagnostic why;
  gputd_transactions transactions;
  gputd_bank_steps steps;
  char picture[4096];
  if (accepted(gputd_coalesce(st, addresses, LANES, size, &transactions, &why), &why))
    gputd_draw_transactions(&transactions, picture, sizeof picture);
  if (accepted(gputd_find_bank_conflicts(st, addresses, LANES, size, &steps, &why), &why))
    gputd_draw_banks(&steps, picture, sizeof picture);
}

static void ask(gputd_subtarget *st, char *rest, unsigned seed) {
  gputd_diagnostic why;
  const char *key = take_line(&rest), *condition = take_line(&rest);
  while (*rest) {
    const char *field = take_line(&rest);
    accepted(gputd_subtarget_set(st, field, take_line(&rest), &why), &why);
  }
  gputd_answer answer;
  bool matches;
  accepted(gputd_query(st, key, &answer, &why), &why);
  accepted(gputd_matches(st, condition, &matches, &why), &why);
  for (unsigned index = seed % 16; gputd_query_at(st, index, &answer); index += 16)
    expect(gputd_answer_text(&answer), "a key has a value");
  gputd_is_compatible(st, st, &why);
  ask_about_occupancy(st, seed);
  ask_about_memory(st, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  unsigned seed = 0;
  for (size_t i = 0; i < size; i++)
    seed = 31 * seed + data[i];
  char *text = as_string(data, size), *rest = text;
  const char *name = take_line(&rest), *features = take_line(&rest);
  gputd_subtarget *st;
  gputd_diagnostic why;
  if (accepted(gputd_subtarget_create(name, features, &st, &why), &why))
    ask(st, rest, seed);
  gputd_subtarget_destroy(st);
  free(text);
  return 0;
}
