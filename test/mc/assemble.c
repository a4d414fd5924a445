/* Runs the assembler for the tests and for assembler.py.
 *
 *   mc-assemble TARGET FEATURES text    assembles standard input, and lists it with its bytes
 *   mc-assemble TARGET FEATURES lines   answers each line with its bytes, or with a problem
 *   mc-assemble TARGET FEATURES bytes   answers each line of hexadecimal digits with its text
 *
 * RUN: echo 's_nop 1' | mc-assemble gfx900 "" text | FileCheck %s
 * CHECK: 1: s_nop 1 ; 010080bf
 */
#include "isa/amdgcn/assembler.h"
#include "isa/amdgcn/encoding/decode.h"
#include "isa/amdgcn/syntax/syntax.h"
#include "target/subtarget.h"
#include "unit.h"

enum { LONGEST_LINE = 4096 };

static gputd_subtarget st;
static Trap trap;
static Arena arena = {.trap = &trap};

static unsigned encode(const McInst *insts, bool is_pair, uint32_t *words) {
  return is_pair ? gt_mc_encode_pair(&st, &insts[0], &insts[1], words)
                 : gt_mc_encode(&st, insts, words);
}

static void print_bytes(const McInst *insts, bool is_pair) {
  uint32_t words[MAX_INST_DWORDS];
  for (unsigned i = 0, count = encode(insts, is_pair, words); i < 4 * count; i++)
    printf("%02x", ((const uint8_t *)words)[i]);
}

static void print_text(const McInst *insts, bool is_pair, const char *symbolic) {
  char storage[512];
  Text text = {storage, 0, sizeof storage, &arena};
  if (is_pair)
    gt_amdgcn_print_pair(&text, &st, &insts[0], &insts[1]);
  else
    gt_amdgcn_print(&text, &st, insts, symbolic);
  fputs(text.data, stdout);
}

/* The first dword of each instruction, and then their number. */
static uint32_t *lay_out(const Assembly *assembly) {
  uint32_t *starts = NEW_ARRAY(&arena, uint32_t, assembly->num_insts + 1), words[MAX_INST_DWORDS];
  for (uint32_t i = 0; i < assembly->num_insts; i++) {
    McInst insts[2] = {assembly->insts[i], assembly->insts[MIN(i + 1, assembly->num_insts - 1)]};
    bool is_second_half = i && assembly->insts[i - 1].issues_with_next;
    insts[0].imm = desc_of(insts)->flags & INST_HAS_TARGET ? 0 : insts[0].imm;
    starts[i + 1] =
        starts[i] + (is_second_half ? 0 : encode(insts, insts->issues_with_next, words));
  }
  return starts;
}

static void list(const Assembly *assembly) {
#define AS_SPECIFIER(name, text) text,
  static const char *const specifiers[] = {ASM_RELOCATIONS(AS_SPECIFIER)};
  const uint32_t *starts = lay_out(assembly);
  for (uint32_t i = 0; i < assembly->num_insts; i += 1 + assembly->insts[i].issues_with_next) {
    McInst *inst = &assembly->insts[i];
    if (desc_of(inst)->flags & INST_HAS_TARGET)
      inst->imm = (int32_t)(starts[inst->imm] - starts[i + 1]);
    printf("%u: ", inst->line);
    print_text(inst, inst->issues_with_next, NULL);
    printf(" ; ");
    print_bytes(inst, inst->issues_with_next);
    printf("\n");
  }
  for (uint32_t i = 0; i < assembly->num_references; i++) {
    const AsmReference *use = &assembly->references[i];
    printf("instruction %u refers to %s, by '%s', plus %lld\n", use->inst, use->name,
           specifiers[use->relocation], (long long)use->addend);
  }
}

static int assemble_text(void) {
  Text text = {.arena = &arena};
  char block[LONGEST_LINE];
  for (size_t size = 1; size; gt_text_bytes(&text, block, size))
    size = fread(block, 1, sizeof block, stdin);
  Assembly assembly;
  if (!gt_amdgcn_assemble(&arena, &st, text.data, text.length, &assembly)) {
    printf("%u:%u: %s\n", assembly.line, assembly.column, assembly.problem);
    return 1;
  }
  list(&assembly);
  return 0;
}

static void assemble_line(StatementReader *reader, const char *line) {
  Statement statement;
  const char *text = gt_arena_string(&arena, line, strcspn(line, "\n"));
  if (gt_amdgcn_read_statement(reader, text, &statement))
    print_bytes(statement.insts, statement.num_insts == 2);
  else
    printf("error: %d: %s", (int)(reader->reader->problem_at - text) + 1, reader->reader->problem);
}

static void decode_line(const Decoder *decoder, const char *line) {
  uint8_t bytes[4 * MAX_INST_DWORDS] = {0};
  size_t size = MIN(strlen(line) / 2, sizeof bytes);
  for (size_t i = 0; i < size; i++)
    bytes[i] = (uint8_t)strtoul((char[]){line[2 * i], line[2 * i + 1], '\0'}, NULL, 16);
  DecodedInst decoded;
  if (gt_mc_decode(decoder, bytes, size, &decoded) == DECODE_OK && 4U * decoded.dwords == size)
    print_text(decoded.insts, decoded.num_insts == 2, NULL);
  else
    printf("error: these bytes are not one instruction");
}

static void answer_lines(bool are_bytes) {
  StatementReader reader = {.st = &st, .arena = &arena, .reader = &(Reader){.depth = 0}};
  const Decoder *decoder = gt_mc_create_decoder(&arena, &st);
  for (char line[LONGEST_LINE]; fgets(line, sizeof line, stdin); printf("\n")) {
    if (are_bytes)
      decode_line(decoder, line);
    else
      assemble_line(&reader, line);
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 4 && gt_subtarget_init(&st, argv[1], argv[2], NULL) == GPUTD_OK);
  int status = 0;
  if (strcmp(argv[3], "text") == 0)
    status = assemble_text();
  else
    answer_lines(strcmp(argv[3], "bytes") == 0);
  gt_arena_free(&arena);
  return status;
}
