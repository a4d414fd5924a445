/* Machine code, after a byte that chooses the processor. What decodes must print, must encode to
 * something that decodes to the same text, and must parse back. The parser also gets each text cut
 * short and damaged, and whatever it accepts must print. */
#include "fuzz/fuzz.h"
#include "isa/amdgcn/encoding/decode.h"
#include "isa/amdgcn/syntax/syntax.h"

static Trap trap;

typedef struct Machine {
  gputd_subtarget *st;
  const Decoder *decoder;
} Machine;

static const Machine *machine_for(unsigned choice) {
  static Arena arena = {.trap = &trap};
  static Machine machines[NUM_NATIVE_PROCESSORS];
  Machine *machine = &machines[choice];
  if (!machine->st) {
    machine->st = choose_subtarget(choice);
    machine->decoder = gt_mc_create_decoder(&arena, machine->st);
  }
  return machine;
}

static const char *text_of(Arena *arena, const gputd_subtarget *st, const DecodedInst *decoded) {
  Text text = {.arena = arena};
  if (decoded->num_insts == 2)
    gt_amdgcn_print_pair(&text, st, &decoded->insts[0], &decoded->insts[1]);
  else
    gt_amdgcn_print(&text, st, &decoded->insts[0], NULL);
  return text.data;
}

/* NULL if the parser refuses the text. */
static const char *reprinted(Arena *arena, const gputd_subtarget *st, const char *text) {
  Reader words = {.depth = 0};
  StatementReader reader = {.st = st, .arena = arena, .reader = &words};
  Statement read;
  if (!gt_amdgcn_read_statement(&reader, text, &read))
    return NULL;
  return text_of(
      arena, st,
      &(DecodedInst){.insts = {read.insts[0], read.insts[1]}, .num_insts = read.num_insts});
}

/* The instruction's own bits choose the damage. */
static void parse_back(Arena *arena, const gputd_subtarget *st, const char *text, uint32_t bits) {
  const char *again = reprinted(arena, st, text);
  expect(again && strcmp(text, again) == 0, text);
  size_t length = strlen(text), place = bits % length;
  reprinted(arena, st, gt_arena_string(arena, text, place));
  char *damaged = gt_arena_string(arena, text, length);
  damaged[place] = text[bits / length % length];
  reprinted(arena, st, damaged);
}

static void round_trip(Arena *arena, const Machine *machine, const DecodedInst *decoded) {
  const gputd_subtarget *st = machine->st;
  uint32_t words[MAX_INST_DWORDS];
  unsigned dwords = decoded->num_insts == 2
                        ? gt_mc_encode_pair(st, &decoded->insts[0], &decoded->insts[1], words)
                        : gt_mc_encode(st, &decoded->insts[0], words);
  const char *text = text_of(arena, st, decoded);
  DecodedInst again;
  DecodeResult result =
      gt_mc_decode(machine->decoder, (const uint8_t *)words, dwords * sizeof *words, &again);
  expect(result == DECODE_OK && strcmp(text, text_of(arena, st, &again)) == 0, text);
  parse_back(arena, st, text, words[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0)
    return 0;
  if (TRAPPED(&trap))
    expect(false, gputd_diagnostic_message(&trap.diagnostic));
  const Machine *machine = machine_for(data[0] % NUM_NATIVE_PROCESSORS);
  Arena arena = {.trap = &trap};
  for (size_t at = 1; at < size; at += sizeof(uint32_t)) {
    DecodedInst decoded;
    if (gt_mc_decode(machine->decoder, data + at, size - at, &decoded) == DECODE_OK)
      round_trip(&arena, machine, &decoded);
  }
  gt_arena_free(&arena);
  return 0;
}
