/* The assembler: a text of many statements to instructions. docs/assembly.md says what it takes. */
#ifndef GPUTD_ISA_AMDGCN_ASSEMBLER_H
#define GPUTD_ISA_AMDGCN_ASSEMBLER_H

#include "isa/amdgcn/inst.h"
#include "support/arena.h"

enum { MAX_ASSEMBLED_INSTS = 1 << 16 };

/* X(name, what follows the symbol's '@') */
#define ASM_RELOCATIONS(X)                                                                         \
  X(PLAIN, "")                                                                                     \
  X(ABS32_LO, "abs32@lo")                                                                          \
  X(ABS32_HI, "abs32@hi")                                                                          \
  X(REL32_LO, "rel32@lo")                                                                          \
  X(REL32_HI, "rel32@hi")                                                                          \
  X(GOTPCREL, "gotpcrel")                                                                          \
  X(GOTPCREL32_LO, "gotpcrel32@lo")                                                                \
  X(GOTPCREL32_HI, "gotpcrel32@hi")

#define AS_RELOCATION(name, text) ASM_##name,
typedef enum { ASM_RELOCATIONS(AS_RELOCATION) NUM_ASM_RELOCATIONS } AsmRelocation;
#undef AS_RELOCATION

/* A symbol in the literal of an instruction, whose operand has MOD_LITERAL and the value 0. The
 * addend is as written, so it counts from the literal's own address. */
typedef struct AsmReference {
  uint32_t inst;
  const char *name;
  AsmRelocation relocation;
  int64_t addend;
  uint32_t line, column;
} AsmReference;

typedef struct Assembly {
  /* Each has its format and its line. A branch's imm is the index of its target, which may be
   * num_insts. The first half of a dual-issue pair has issues_with_next. */
  McInst *insts;
  uint32_t num_insts;
  AsmReference *references; /* Ascending by inst. */
  uint32_t num_references;
  /* After a failure. Lines and columns count from 1. */
  const char *problem;
  uint32_t line, column;
} Assembly;

/* False if the text has a problem. Everything goes in `arena`, through whose trap it fails only for
 * want of memory. */
bool gt_amdgcn_assemble(Arena *arena, const gputd_subtarget *st, const char *text, size_t size,
                        Assembly *assembly);

#endif
