/* Prints the mnemonics of the table's instructions that a target lacks, in every generation's
 * spelling, for round_trip.test to see that llvm-mc refuses them too.
 * Usage: mc-absent TARGET FEATURES
 *
 * RUN: mc-absent gfx600 "" | FileCheck %s --implicit-check-not=v_add_f32
 * CHECK: v_add_f16
 * CHECK: flat_load_dword
 */
#include "isa/amdgcn/encoding/format.h"
#include "isa/amdgcn/syntax/statement.h"
#include "unit.h"

/* By this name or as an alias. */
static bool has_spelling(const gputd_subtarget *st, const char *mnemonic) {
  static Trap trap;
  Arena arena = {.trap = &trap};
  StatementReader reader = {.st = st, .arena = &arena, .reader = &(Reader){.depth = 0}};
  bool is_found = gt_find_mnemonic(&reader, mnemonic, &(Mnemonic){.asks = 0});
  gt_arena_free(&arena);
  return is_found;
}

int main(int argc, char **argv) {
  static gputd_subtarget st;
  CHECK(argc == 3 && gt_subtarget_init(&st, argv[1], argv[2], NULL) == GPUTD_OK);
  for (unsigned opcode = 1; opcode < NUM_OPCODES; opcode++) {
    const char *last = "";
    for (unsigned i = ENCODING_GFX6; i <= ENCODING_GFX12 && !gt_mc_has_opcode(&st, opcode); i++) {
      const char *mnemonic = gt_encodings[i]->spelling(opcode);
      if (strcmp(mnemonic, last) != 0 && !has_spelling(&st, mnemonic))
        puts(mnemonic);
      last = mnemonic;
    }
  }
  return 0;
}
